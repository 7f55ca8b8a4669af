/* What the sweep needs to know of an ISA. All of it is text, so any host can make the loops of any ISA. */
#ifndef PERFDB_MEASURE_SWEEP_RULES_H
#define PERFDB_MEASURE_SWEEP_RULES_H

#include "measure/sweep/tested_form.h"

/* Instructions that loops need beside the one that they measure. None has a constant that a core could fold,
 * and only HELPER_COPY, which is never on a chain, can be removed at rename. */
typedef enum {
    HELPER_TO_GENERAL,   /* from a slot to a general register */
    HELPER_FROM_GENERAL, /* and back */
    HELPER_COPY,     /* gives a slot a value that waits for nothing; flags take a spare general register */
    HELPER_AND,      /* general registers only */
    HELPER_XOR,      /* to ^= from; with a zero it lengthens a chain and keeps the value */
    HELPER_SEPARATE, /* flags; only where cores fuse what writes them with what reads them */
    HELPER_STEP, /* only where cores predict loads: a few bits of the loop's count, as a cache line's offset
                  */
    HELPER_WRAP, /* takes a pointer that has moved on back to the start of the data buffer */
} Helper;

typedef struct BranchRules BranchRules;
typedef struct Experiment Experiment;

struct SweepRules {
    const char *address_only; /* patterns: mnemonics that compute an address and do not go there */
    /* Why the line is not ordinary user-mode computation that fits in a loop, or NULL. */
    const char *(*refusal)(const Instruction *line);
    /* Appends the line as loops need it, with the same opcode and operands. */
    void (*normalise)(const Instruction *line, Buffer *text);
    /* Sets the values, the frame, and whatever else roles do not tell. */
    void (*describe)(TestedForm *tested, Arena *arena);
    /* A line with register 1 for the source and 2 for the destination, or NULL if there is none. */
    const char *(*helper)(const TestedForm *tested, Helper helper, const Slot *slot);
    /* May be NULL. Moves a written line's address to the given one of many places, eight bytes apart. */
    void (*displace)(Buffer *line, size_t place);
    const BranchRules *branches;
    /* May be NULL. Plans loops of their own for some forms that `refusal` refuses, and lifts the refusal. */
    void (*plan_special)(LoopSet *set, Experiment *experiment);
};

extern const SweepRules aarch64_sweep_rules, riscv_sweep_rules, x86_sweep_rules;

#define REFUSAL_NOT_COMPUTATION "it is not ordinary user-mode computation"
#define REFUSAL_BRANCH "it is a far, privileged, signed or 16-bit branch"

/* The rest is for the files that define those rules. */

typedef enum { ELEMENT_16, ELEMENT_32, ELEMENT_64, ELEMENT_BF16 } Element;

/* Operands for division and roots: normal numbers that stay so in a chain, and that take no short cut. */
void use_fraction_operands(TestedForm *tested, Element element);
/* The largest dividend of `bits` bits, and a small divisor in every other operand. */
void use_division_operands(TestedForm *tested, unsigned bits, size_t dividend_slot);
/* Gives every data operand of `bank` this value. */
void fill_operands(TestedForm *tested, Bank bank, uint64_t value);
/* The slot of an operand's first register, or NO_SLOT. */
size_t slot_of_operand(const TestedForm *tested, size_t operand);

/* Appends the line with register 1 as `from` and 2 as `to`. False if it cannot be read. */
bool renumber_pattern(Isa isa, const char *pattern, uint8_t from, uint8_t to, Buffer *text);
/* Appends `text` with its stretch `part` replaced. */
void add_with_replacement(Span text, Span part, const char *replacement, Buffer *result);

#endif
