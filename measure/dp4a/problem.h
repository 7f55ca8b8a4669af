/* A square quantised matrix-vector product, with the answer of the scalar reference. */
#ifndef PERFDB_MEASURE_DP4A_PROBLEM_H
#define PERFDB_MEASURE_DP4A_PROBLEM_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    DP4A_BLOCK = 32,      /* weights to a scale */
    DP4A_SIZE_STEP = 512, /* the bytes that a GPU's lanes take in one turn; sizes are multiples of it */
    DP4A_GROUP_ROWS = 4,  /* rows to a GPU's workgroup */
    DP4A_PROBE_SIZE = 1024,
    DP4A_MAX_SIZE = 16384,
};

/* Start from {0}; the holder calls dp4a_problem_release. The arrays are aligned to a cache line. */
typedef struct {
    size_t size;      /* rows, and columns */
    int8_t *weights;  /* [size][size] */
    float *scales;    /* [size][size / DP4A_BLOCK] */
    int8_t *vector;   /* [size] */
    double *expected; /* [size] */
} Dp4aProblem;

/* Seeded data over the whole range of a byte. */
bool dp4a_problem_make(Dp4aProblem *problem, size_t size, Error *error);

/* The lowering probe. Each row has four weights and scales of 1, so its result is one four-lane dot and
 * must be exact. Being a product like any other, it tests the very code that is then timed. */
bool dp4a_problem_make_probe(Dp4aProblem *problem, Error *error);

void dp4a_problem_release(Dp4aProblem *problem);

size_t dp4a_weight_bytes(const Dp4aProblem *problem);
size_t dp4a_scale_bytes(const Dp4aProblem *problem);

/* The largest relative error of `result` and its row. Infinite when a value is not finite. */
double dp4a_largest_error(const Dp4aProblem *problem, const float *result, size_t *row);

#endif
