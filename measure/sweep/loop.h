/* The loops of a batch, first as lines and then as machine code. */
#ifndef PERFDB_MEASURE_SWEEP_LOOP_H
#define PERFDB_MEASURE_SWEEP_LOOP_H

#include "measure/sweep/dialect.h"

/* A loop's body has about this many lines. Its count and branch then cost half a percent at most, and even at
 * four uops a line it fits the smallest uop caches. */
enum { BODY_LINES = 192 };

#define NO_LOOP SIZE_MAX

typedef struct {
    size_t line;     /* in the pool */
    bool is_subject; /* it has to assemble as the subject's opcode */
} Step;

/* A run of LoopSet.steps. */
typedef struct {
    size_t first, count;
} Steps;

typedef struct {
    const Subject *subject;
    Steps enter;
    Steps block; /* repeated to fill the body */
    Steps wrap;  /* once after the body, as is count_down */
    Steps count_down;
    Steps leave;
    size_t instances; /* in one block */
    bool is_throughput;
    State start;
} Loop;

/* Start from {0}; the holder calls loop_set_release. Running out of memory is noticed by loop_set_assemble.
 */
typedef struct {
    LinePool pool;
    ARRAY(Step) steps;
    ARRAY(Loop) loops;
    Map references; /* loops of helpers alone, which subjects share */
    Image *images;  /* one for each loop, after loop_set_assemble */
} LoopSet;

bool loop_set_assemble(LoopSet *set, Assembler assembler, Error *error);
void loop_set_release(LoopSet *set);

/* Writes one loop at a time. A step that cannot be taken spoils the loop, and is noticed by writer_finish. */
typedef struct {
    LoopSet *set;
    Loop loop;
    uint32_t available[REGISTER_BANKS];
    uint32_t moving; /* the general registers that hold pointers which move on */
    bool is_spoilt;
} LoopWriter;

/* Takes the subject's fixed registers. */
void writer_start(LoopWriter *writer, LoopSet *set, const Subject *subject);

/* Whether writer_take would succeed. */
bool writer_has_room(const LoopWriter *writer, const Slot *slot);
/* A register for the slot, which starts with the slot's value. */
uint8_t writer_take(LoopWriter *writer, const Slot *slot);
/* The same for a register that the subject's line will not name. */
uint8_t writer_take_spare(LoopWriter *writer, const Slot *slot);

/* `place` tells apart the addresses of instances, where the dialect can displace them. */
void writer_add_subject(LoopWriter *writer, const Numbering *numbers, size_t place);
void writer_add_helper(LoopWriter *writer, Helper helper, const Slot *slot, uint8_t from, uint8_t to);

/* The loop's index, or NO_LOOP if it is spoilt. */
size_t writer_finish(LoopWriter *writer);

#endif
