/* Attention on the CPU's vector unit. Call it only where vector_available. */
#ifndef PERFDB_MEASURE_ATTENTION_BASELINE_H
#define PERFDB_MEASURE_ATTENTION_BASELINE_H

#include "measure/attention/data.h"
#include "measure/threads/pool.h"

enum { BASELINE_THREADS = 4 };

typedef struct Baseline Baseline;

/* The threads' scratch memory, which the caller frees with free. NULL when memory ran out. */
Baseline *baseline_create(void);

/* `pool` has BASELINE_THREADS members. */
void baseline_run(Baseline *baseline, Pool *pool, const AttentionData *data, float *output);

#endif
