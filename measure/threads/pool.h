/* A persistent fork-join pool. The thread that starts it is member 0, and the only one to give it work. */
#ifndef PERFDB_MEASURE_THREADS_POOL_H
#define PERFDB_MEASURE_THREADS_POOL_H

#include "measure/machine.h"

enum { POOL_MAX_MEMBERS = 8 };

typedef struct Pool Pool;
typedef void (*PoolTask)(void *context, size_t member);

/* Pins member i, the caller too, to the machine's i-th fastest CPU, and starts over when CPUs run out.
 * `machine` must outlive the pool. The caller ends it with pool_stop, which takes NULL. */
Pool *pool_start(const Machine *machine, size_t members, Error *error);
void pool_stop(Pool *pool);

/* Runs `task` once on every member, and returns when all have finished. */
void pool_run(Pool *pool, PoolTask task, void *context);

#endif
