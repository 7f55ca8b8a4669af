/* The instruction sweep of `perfdb measure`: it takes forms from the database and hands them to measure/. */
#ifndef PERFDB_CLI_SWEEP_H
#define PERFDB_CLI_SWEEP_H

#include "cli/command.h"
#include "measure/run.h"

/* Everything is borrowed. */
typedef struct {
    const TextList *globs; /* none means every form */
    /* Stores an unfinished run. */
    bool (*save)(void *context, Run *run, Error *error);
    void *context;
} SweepRequest;

/* Adds the rows to `run`, which is new. It first builds the catalogue if the database lacks it, and takes
 * over the rows of the same sweep if that was cut short. */
bool sweep_instructions(Invocation *call, const SweepRequest *request, Run *run, Error *error);

/* Prints the instruction rows of a run that has been stored, as `perfdb query` would. */
bool sweep_print(const Invocation *call, const Run *run, Error *error);

#endif
