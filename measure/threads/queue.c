#include "measure/threads/queue.h"

#include "measure/threads/counter.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_CAPACITY = 16 };

struct JobQueue {
    _Alignas(THREADS_LINE) Counter admitted;
    _Alignas(THREADS_LINE) Counter finished;
    _Alignas(THREADS_LINE) pthread_mutex_t admission;
    Job slots[QUEUE_CAPACITY]; /* by ticket; a job without a function ends the server */
    const Machine *machine;
    pthread_t server;
};

static void *serve(void *argument) {
    JobQueue *queue = argument;
    machine_pin(queue->machine, 1 % queue->machine->cpu_count);
    for (uint64_t ticket = 1;; ticket++) {
        counter_wait(&queue->admitted, ticket, false);
        const Job job = queue->slots[ticket % QUEUE_CAPACITY];
        if (!job.run)
            return NULL;
        job.run(job.context);
        counter_raise(&queue->finished);
    }
}

JobQueue *queue_start(const Machine *machine, Error *error) {
    JobQueue *queue = aligned_alloc(_Alignof(JobQueue), sizeof *queue);
    if (!queue) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    *queue = (JobQueue){.admitted = COUNTER_INIT,
                        .finished = COUNTER_INIT,
                        .admission = PTHREAD_MUTEX_INITIALIZER,
                        .machine = machine};
    machine_pin(machine, 0);
    const int failure = pthread_create(&queue->server, NULL, serve, queue);
    if (!failure)
        return queue;
    error_set(error, ERROR_ENVIRONMENT, "cannot start the queue's thread: %s", strerror(failure));
    free(queue);
    return NULL;
}

uint64_t queue_submit(JobQueue *queue, Job job) {
    pthread_mutex_lock(&queue->admission);
    const uint64_t ticket = atomic_load(&queue->admitted.value) + 1;
    if (ticket > QUEUE_CAPACITY)
        counter_wait(&queue->finished, ticket - QUEUE_CAPACITY, false);
    queue->slots[ticket % QUEUE_CAPACITY] = job;
    counter_raise(&queue->admitted);
    pthread_mutex_unlock(&queue->admission);
    return ticket;
}

void queue_wait(JobQueue *queue, uint64_t ticket) {
    counter_wait(&queue->finished, ticket, queue->machine->cpu_count > 1);
}

void queue_run(JobQueue *queue, Job job) {
    counter_wait(&queue->finished, queue_submit(queue, job), false);
}

void queue_stop(JobQueue *queue) {
    if (!queue)
        return;
    queue_submit(queue, (Job){0});
    pthread_join(queue->server, NULL);
    counter_release(&queue->admitted);
    counter_release(&queue->finished);
    pthread_mutex_destroy(&queue->admission);
    free(queue);
}
