#include "measure/threads/pool.h"

#include "measure/threads/counter.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Pool *pool;
    size_t index;
    pthread_t thread;
} Worker;

struct Pool {
    /* The task shares a line with its signal, so that one transfer brings a worker both. */
    _Alignas(THREADS_LINE) PoolTask task; /* NULL ends the workers */
    void *context;
    Counter started;
    _Alignas(THREADS_LINE) Counter finished;
    _Alignas(THREADS_LINE) uint64_t expected; /* the value of `finished` when all is done */
    _Alignas(THREADS_LINE) const Machine *machine;
    bool poll;
    size_t worker_count;
    Worker workers[POOL_MAX_MEMBERS - 1];
};

static void *work(void *argument) {
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    machine_pin(pool->machine, worker->index % pool->machine->cpu_count);
    for (uint64_t round = 1;; round++) {
        counter_wait(&pool->started, round, pool->poll);
        if (!pool->task)
            return NULL;
        pool->task(pool->context, worker->index);
        counter_raise(&pool->finished);
    }
}

Pool *pool_start(const Machine *machine, size_t members, Error *error) {
    Pool *pool = aligned_alloc(_Alignof(Pool), sizeof *pool);
    if (!pool) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    *pool = (Pool){.started = COUNTER_INIT,
                   .finished = COUNTER_INIT,
                   .machine = machine,
                   .poll = members <= machine->cpu_count};
    machine_unpin(machine); /* or the workers would wait for the caller's CPU before they could move */
    int failure = 0;
    while (!failure && pool->worker_count + 1 < members) {
        Worker *worker = &pool->workers[pool->worker_count];
        *worker = (Worker){.pool = pool, .index = pool->worker_count + 1};
        failure = pthread_create(&worker->thread, NULL, work, worker);
        pool->worker_count += !failure;
    }
    machine_pin(machine, 0);
    if (!failure)
        return pool;
    error_set(error, ERROR_ENVIRONMENT, "cannot start a thread: %s; check ulimit -u", strerror(failure));
    pool_stop(pool);
    return NULL;
}

void pool_run(Pool *pool, PoolTask task, void *context) {
    pool->task = task;
    pool->context = context;
    counter_raise(&pool->started);
    task(context, 0);
    pool->expected += pool->worker_count;
    counter_wait(&pool->finished, pool->expected, pool->poll);
}

void pool_stop(Pool *pool) {
    if (!pool)
        return;
    pool->task = NULL;
    counter_raise(&pool->started);
    for (size_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i].thread, NULL);
    counter_release(&pool->started);
    counter_release(&pool->finished);
    free(pool);
}
