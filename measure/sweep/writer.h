/* Writes the sweep's loops: it gives operands their registers and values, and adds instances and helpers. */
#ifndef PERFDB_MEASURE_SWEEP_WRITER_H
#define PERFDB_MEASURE_SWEEP_WRITER_H

#include "measure/sweep/rules.h"

/* A loop's body has about this many lines. Its count and branch then cost half a percent at most, and even at
 * four uops a line it fits the smallest uop caches. */
enum { BODY_LINES = 192 };

/* One loop at a time. writer_finish reports a step that failed. */
typedef struct {
    LoopSet *set;
    const TestedForm *tested;
    TimedLoop loop;
    uint32_t available[REGISTER_BANKS];
    uint32_t moving;  /* the general registers that hold pointers which move on */
    uint32_t varying; /* the one that writer_vary was given */
    uint8_t step;
    bool has_failed;
} LoopWriter;

/* Any general register, starting from 0. */
extern const Slot GENERAL_SLOT;

/* Takes the form's fixed registers. */
void writer_start(LoopWriter *writer, LoopSet *set, const TestedForm *tested);

/* Whether writer_take would succeed. */
bool writer_has_room(const LoopWriter *writer, const Slot *slot);
/* A register for the slot, which starts with the slot's value. */
uint8_t writer_take(LoopWriter *writer, const Slot *slot);
/* The same for a register that the form's line will not name. */
uint8_t writer_take_spare(LoopWriter *writer, const Slot *slot);

/* The place of the given one of many independent instances. Golden Cove loads from one address only twice in
 * a cycle, so loads take the two halves of a cache line in turn. */
size_t place_of_load(const TestedForm *tested, size_t instance);

/* `place` tells apart the addresses of instances, where the ISA can displace them. */
void writer_add_instance(LoopWriter *writer, const Numbering *numbers, size_t place);
void writer_add_helper(LoopWriter *writer, Helper helper, const Slot *slot, uint8_t from, uint8_t to);

/* Where cores predict the address or the value of a load, this gives a general register another value in each
 * iteration, and each cache line other contents. */
void writer_vary(LoopWriter *writer, uint8_t number);

/* The loop's index, or NO_LOOP if a step failed. */
size_t writer_finish(LoopWriter *writer);

#endif
