/* Timing one instruction whose loops are compiled in, as the simd and amx suites do. */
#ifndef PERFDB_MEASURE_INSTRUCTION_H
#define PERFDB_MEASURE_INSTRUCTION_H

#include "measure/run.h"

/* Above this relative spread a figure is noisy. */
#define INSTRUCTION_STABLE_SPREAD 0.05

/* Cycles per instruction, where one repeat of `probe` is `steps` of them. An unstable figure is taken
 * again a few times, and the steadiest is kept. */
Figure instruction_cycles(const Run *run, Probe probe, size_t steps);

typedef struct {
    const char *opcode;
    const char *assembly;
    MemoryAccess memory;
    double work;           /* what one instruction does, for its rate; 0 for none */
    const char *rate_unit; /* the unit of `work` per nanosecond */
    const char *note;      /* may be NULL */
} InstructionFacts;

/* Adds the kernel rows and the measured row. `latency` has no samples when it is unknown, and
 * `latency_paths` may be NULL. */
void instruction_report(Run *run, const InstructionFacts *facts, Figure latency, const char *latency_paths,
                        Figure rthroughput);

#endif
