/* Runs independent tasks on several threads. */
#ifndef PERFDB_BASE_PARALLEL_H
#define PERFDB_BASE_PARALLEL_H

#include "base/error.h"

#include <stddef.h>

typedef bool (*ParallelTask)(void *context, size_t index, Error *error);

enum { PARALLEL_MAX_JOBS = 256 };

/* Calls `task` for each index below `count`, at most `jobs` at a time. After a failure no further task
 * starts, and that failure is the one reported. */
bool parallel_run(size_t count, size_t jobs, ParallelTask task, void *context, Error *error);

size_t parallel_cpu_count(void);

#endif
