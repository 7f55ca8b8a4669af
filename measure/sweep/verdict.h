/* From the timings of a form's loops to its row. `tallies` has an entry for each loop of the batch. */
#ifndef PERFDB_MEASURE_SWEEP_VERDICT_H
#define PERFDB_MEASURE_SWEEP_VERDICT_H

#include "measure/sweep/experiment.h"
#include "measure/sweep/runner.h"

/* Marks the loops that are needed, given what is known so far. Each of this many rounds may add some. */
enum { VERDICT_ROUNDS = 2 };
void verdict_want(const Experiment *experiment, Tally *tallies);

/* Its strings are static or in the arena. */
typedef struct {
    Cost cost;
    const char *note;
    bool is_worth_retrying;
} Verdict;

/* For a subject that was not refused. */
Verdict verdict_of(const Experiment *experiment, const Tally *tallies, Arena *arena);

#endif
