/* The online softmax that both paths use. Call it only where vector_available. */
#ifndef PERFDB_MEASURE_ATTENTION_SOFTMAX_H
#define PERFDB_MEASURE_ATTENTION_SOFTMAX_H

#include "measure/attention/data.h"

/* One query row of one head, part-way through the history. */
typedef struct {
    float sums[VALUE_WIDTH]; /* of weight times value */
    float highest;           /* score so far */
    float total;             /* of the weights */
} SoftmaxRow;

void softmax_start(SoftmaxRow *rows, size_t count);

/* Turns `count` unscaled scores (a multiple of 8) into weights, of which all but the first `visible` are
 * 0, and rescales the row to match. The caller then adds weight times value to the sums. */
void softmax_step(SoftmaxRow *row, float *scores, size_t count, size_t visible);

/* Adds VALUE_WIDTH floats to the sums. */
void softmax_merge(SoftmaxRow *row, const float *partial);

void softmax_finish(const SoftmaxRow *row, float *output);

#endif
