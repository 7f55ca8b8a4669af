/* The instructions that a probe puts round the one under test: a producer, which writes one register late,
 * and a consumer, which reads one and gains nothing from forwarding. */
#ifndef PERFDB_INGEST_OPERANDS_HELPERS_H
#define PERFDB_INGEST_OPERANDS_HELPERS_H

#include "isa/roles.h"
#include "llvm/timeline.h"

/* A register, or the flags. */
typedef struct {
    bool is_flags;
    RegisterFile file;
    uint8_t number;
} Carrier;

static inline Carrier carrier_of(const Register *reg) {
    return (Carrier){.file = reg->file, .number = reg->number};
}

/* False for those that LLVM does not follow or that no helper can name: the x87 stack, segments, ZA, xzr. */
bool helpers_reach(Isa isa, const Register *reg);
bool helpers_reach_flags(Isa isa);

/* Each adds a line to the last sequence. A store waits for any load before it, so its producer may not load.
 * `numbers` are as for instruction_renumber, or NULL. */
void helpers_add_producer(Timeline *timeline, Isa isa, Carrier carrier, bool may_load);
void helpers_add_tested(Timeline *timeline, const Instruction *line, const uint8_t *numbers);
void helpers_add_consumer(Timeline *timeline, Isa isa, Carrier carrier);

/* The registers that a line like this one might use without naming them, parted by spaces. Static. */
Span helpers_implicit_candidates(const Instruction *line);

/* Appends the line with those registers replaced by others, so that a use without a name would show. */
void helpers_avoid_implicit(const Instruction *line, Buffer *text);

#endif
