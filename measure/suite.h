/* Microkernel suites. Each defines one Suite, which measure/suites.def lists. */
#ifndef PERFDB_MEASURE_SUITE_H
#define PERFDB_MEASURE_SUITE_H

#include "measure/run.h"

/* An option of `perfdb measure` that belongs to a suite. Suites may share a name. */
typedef struct {
    const char *name; /* without the dashes */
    const char *help;
    bool is_file; /* else a whole number */
    int64_t minimum;
    int64_t maximum;
    int64_t multiple; /* 0 for any */
    int64_t preset;
} SuiteOption;

typedef struct {
    bool given;
    int64_t number;   /* in range; the preset when not given */
    const char *file; /* NULL when not given */
} SuiteValue;

enum { SUITE_MAX_OPTIONS = 8 };

/* In each function `values` has one entry per option, in their order. */
typedef struct {
    const char *name;
    const char *summary;
    const SuiteOption *options;
    size_t option_count; /* at most SUITE_MAX_OPTIONS */
    /* Run once for each kind of core, else once, on the fastest. Either way `run` starts pinned: a suite
     * that starts threads or drivers calls machine_unpin first, or machine_pin in each thread. */
    bool each_core_kind;
    /* May be NULL. Refuses what ranges cannot (ERROR_INPUT), before anything runs. */
    bool (*check)(const SuiteValue *values, Error *error);
    /* False with the reason and the next step (ERROR_ENVIRONMENT). When true, it may append what it
     * found, such as its back ends, to `found`. */
    bool (*available)(const SuiteValue *values, Buffer *found, Error *error);
    /* Checks its results against a reference, then times them. After a failure nothing is stored. */
    bool (*run)(Run *run, const SuiteValue *values, Error *error);
} Suite;

/* An option as the user typed it. */
typedef struct {
    const char *name;
    const char *text;
} SuiteArgument;

/* A suite with its options read. It borrows from the arguments. */
typedef struct {
    const Suite *suite;
    SuiteValue values[SUITE_MAX_OPTIONS];
} SuiteCall;

size_t suite_count(void);
const Suite *suite_at(size_t index);
/* NULL, with an error that lists the names, when there is none. */
const Suite *suite_find(const char *name, Error *error);
bool suite_has_option(const Suite *suite, const char *name);

/* Reads the arguments that are this suite's, and passes over the others. */
bool suite_prepare(const Suite *suite, const SuiteArgument *arguments, size_t count, SuiteCall *call,
                   Error *error);
bool suite_available(const SuiteCall *call, Buffer *found, Error *error);
bool suite_run(const SuiteCall *call, Run *run, Error *error);

#endif
