/* The scalar reference of attention, and how far one output is from another. */
#ifndef PERFDB_MEASURE_ATTENTION_REFERENCE_H
#define PERFDB_MEASURE_ATTENTION_REFERENCE_H

#include "measure/attention/data.h"

/* An output is a vector per row and head. The reference does every `stride`-th, counting back from the
 * last; the stride is 1 unless that would take many seconds, and is odd so that every head has its turn. */
size_t attention_reference_stride(AttentionShape shape);
void attention_reference(const AttentionData *data, size_t stride, float *output);

typedef struct {
    double cosine;
    double relative_l2;
    double largest_error; /* absolute; infinite when a value is not finite */
} Agreement;

Agreement attention_compare(const float *expected, const float *actual, size_t rows, size_t stride);

#endif
