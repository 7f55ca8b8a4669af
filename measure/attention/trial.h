/* Runs, checks and reports attention on the CPU and, given a runtime, on the NPU. Call it only where
 * vector_available. */
#ifndef PERFDB_MEASURE_ATTENTION_TRIAL_H
#define PERFDB_MEASURE_ATTENTION_TRIAL_H

#include "measure/attention/data.h"
#include "measure/attention/rknn.h"

enum { ATTENTION_MAX_REPEATS = 10 };

typedef struct {
    AttentionData *data;
    bool generated;   /* then the second repeat replaces the keys and values */
    size_t repeats;   /* after the first run */
    const Rknn *rknn; /* NULL for the CPU alone */
    size_t tile;
} AttentionPlan;

bool attention_measure(Run *run, const AttentionPlan *plan, Error *error);

#endif
