/* A number that only rises, and that threads wait on: first by polling, then asleep. */
#ifndef PERFDB_MEASURE_THREADS_COUNTER_H
#define PERFDB_MEASURE_THREADS_COUNTER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Data that different threads write goes this far apart: a line on Apple's cores, a pair on Intel's. */
enum { THREADS_LINE = 128 };

/* Start from COUNTER_INIT. Once no thread uses it, the holder calls counter_release. */
typedef struct {
    _Atomic uint64_t value;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t risen;
} Counter;

#define COUNTER_INIT {.lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER}

/* What the thread wrote before is visible to whoever waited for the new value. */
void counter_raise(Counter *counter);

/* Returns once the value has reached `target`. Poll only when the thread that will raise it has a CPU of
 * its own. */
void counter_wait(Counter *counter, uint64_t target, bool poll);

void counter_release(Counter *counter);

#endif
