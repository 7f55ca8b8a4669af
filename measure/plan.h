/* The suites that one `perfdb measure` runs, checked in full before any of them starts. */
#ifndef PERFDB_MEASURE_PLAN_H
#define PERFDB_MEASURE_PLAN_H

#include "base/progress.h"
#include "measure/suite.h"

/* Start from {0}; the holder calls plan_release. It borrows from the arguments. */
typedef struct {
    ARRAY(SuiteCall) calls;
    Buffer skipped; /* the suites that `all` left out, joined by commas */
} SuitePlan;

/* A name may be `all`: every suite that can run here. Fails with ERROR_INPUT for an unknown suite, a bad
 * value or an option that none of the suites has, then with ERROR_ENVIRONMENT for one that cannot run. */
bool plan_make(const TextList *names, const SuiteArgument *arguments, size_t count, SuitePlan *plan,
               Error *error);
bool plan_run(const SuitePlan *plan, Run *run, ProgressFunction progress, Error *error);
void plan_release(SuitePlan *plan);

#endif
