/* The loops round a block's dot, shared by the ISAs. Include it where measure/vector.h has vectors. */
#ifndef PERFDB_MEASURE_DP4A_CPU_LOOPS_H
#define PERFDB_MEASURE_DP4A_CPU_LOOPS_H

#include "measure/dp4a/cpu.h"
#include "measure/vector.h"

/* Lanes that add up to the dot of one block of 32 bytes. */
typedef Integers (*BlockDot)(const int8_t *weights, const int8_t *vector);

VECTOR_INLINE void multiply_blocks(const Dp4aProblem *problem, float *result, BlockDot dot) {
    const size_t size = problem->size, blocks = size / DP4A_BLOCK, apart = size / DP4A_STREAMS;
    for (size_t row = 0; row < apart; row++) {
        const int8_t *weights = problem->weights + row * size;
        const float *scales = problem->scales + row * blocks;
        Floats sums[DP4A_STREAMS] = {{0}};
        for (size_t block = 0; block < blocks; block++) {
            UNROLLED
            for (size_t stream = 0; stream < DP4A_STREAMS; stream++) {
                const size_t at = stream * apart * blocks + block;
                const Integers lanes = dot(weights + at * DP4A_BLOCK, problem->vector + block * DP4A_BLOCK);
                sums[stream] =
                    vector_fma(__builtin_convertvector(lanes, Floats), vector_of(scales[at]), sums[stream]);
            }
        }
        UNROLLED
        for (size_t stream = 0; stream < DP4A_STREAMS; stream++)
            result[stream * apart + row] = vector_sum(sums[stream]);
    }
}

/* Loads every byte and does as little else as keeps the loads alive. */
VECTOR_INLINE Integers read_bytes(const int8_t *bytes, size_t count, size_t streams) {
    enum { VECTORS = 8 };
    const size_t apart = count / streams, each = VECTORS / streams;
    Integers seen[VECTORS] = {{0}};
    for (size_t at = 0; at < apart; at += each * sizeof(Integers)) {
        UNROLLED
        for (size_t i = 0; i < VECTORS; i++)
            seen[i] ^= vector_load_bits(bytes + i / each * apart + at + i % each * sizeof(Integers));
    }
    UNROLLED
    for (size_t i = 1; i < VECTORS; i++)
        seen[0] ^= seen[i];
    return seen[0];
}

VECTOR_INLINE void read_problem(const Dp4aProblem *problem, float *result, size_t streams) {
    vector_store_bits(result,
                      read_bytes(problem->weights, dp4a_weight_bytes(problem), streams) ^
                          read_bytes((const int8_t *)problem->scales, dp4a_scale_bytes(problem), streams));
}

VECTOR_TARGET static void read_linear(const Dp4aProblem *problem, float *result) {
    read_problem(problem, result, 1);
}

VECTOR_TARGET static void read_streams(const Dp4aProblem *problem, float *result) {
    read_problem(problem, result, DP4A_STREAMS);
}

#endif
