#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* macOS gives a thread 512 KiB unless asked. */
enum { STACK_SIZE = 4 * 1024 * 1024 };

typedef struct {
    ParallelTask task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    Error *error;
} Queue;

static void *work(void *argument) {
    Queue *queue = argument;
    while (!atomic_load(&queue->failed)) {
        const size_t index = atomic_fetch_add(&queue->next, 1);
        if (index >= queue->count)
            break;
        Error error = {0};
        if (!queue->task(queue->context, index, &error) && !atomic_exchange(&queue->failed, true))
            *queue->error = error;
    }
    return NULL;
}

bool parallel_run(size_t count, size_t jobs, ParallelTask task, void *context, Error *error) {
    Queue queue = {.task = task, .context = context, .count = count, .error = error};
    pthread_t threads[PARALLEL_MAX_JOBS];
    pthread_attr_t attributes;
    size_t started = 0;
    /* The caller works too, so a thread that cannot start only costs time. */
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (started + 1 < jobs && started + 1 < count && started < PARALLEL_MAX_JOBS &&
               pthread_create(&threads[started], &attributes, work, &queue) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return !atomic_load(&queue.failed);
}

size_t parallel_cpu_count(void) {
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : count > PARALLEL_MAX_JOBS ? PARALLEL_MAX_JOBS : (size_t)count;
}
