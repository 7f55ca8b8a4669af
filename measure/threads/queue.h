/* A bounded first-in first-out queue of jobs, served by one thread that sleeps when it is empty.
 * Any thread may give it work. */
#ifndef PERFDB_MEASURE_THREADS_QUEUE_H
#define PERFDB_MEASURE_THREADS_QUEUE_H

#include "measure/machine.h"

#include <stdint.h>

typedef struct JobQueue JobQueue;

typedef struct {
    void (*run)(void *context);
    void *context;
} Job;

/* Pins the server to the machine's second CPU, and the caller to its first. `machine` must outlive the
 * queue. queue_stop finishes what was submitted, frees the queue, and takes NULL. */
JobQueue *queue_start(const Machine *machine, Error *error);
void queue_stop(JobQueue *queue);

/* Waits for room, and gives the job's ticket. */
uint64_t queue_submit(JobQueue *queue, Job job);
/* Polls for a while, then sleeps. */
void queue_wait(JobQueue *queue, uint64_t ticket);

/* A synchronous job: the caller sleeps from admission until it is done. */
void queue_run(JobQueue *queue, Job job);

#endif
