/* The panels, and the loops round a four-lane dot that the ISAs share. Include it where HAVE_VECTORS. */
#ifndef PERFDB_MEASURE_DP4A_PANELS_H
#define PERFDB_MEASURE_DP4A_PANELS_H

#include "measure/dp4a/cpu.h"
#include "measure/vector.h"

enum {
    QUADS = DP4A_BLOCK / 4,
    /* Groups of rows that a kernel works on at once, to share its loads of the vector. They lie a quarter
     * of the matrix apart, so that each is one unbroken stream for the prefetcher. */
    STREAMS = 4,
};

/* One block of LANES rows. Panels are ordered by group of rows, then by block. */
struct Dp4aPanel {
    Integers quads[QUADS];
    Floats scales;
};

/* Adds to each lane the dot of its four bytes of `weights` and `vector`. It may also add a bias that
 * depends on the vector alone, which the loop takes away. */
typedef Integers (*QuadDot)(Integers sums, Integers weights, Integers vector);

VECTOR_INLINE Integers spread_word(const void *from) {
    int32_t word;
    memcpy(&word, from, sizeof word);
    return (Integers){0} + word;
}

/* The bias of a block is what the dot gives for weights of zero. */
VECTOR_INLINE void find_starts(const Dp4aProblem *problem, QuadDot dot, int32_t *starts) {
    for (size_t block = 0; block < problem->size / DP4A_BLOCK; block++) {
        Integers bias = {0};
        for (size_t quad = 0; quad < QUADS; quad++)
            bias = dot(bias, (Integers){0}, spread_word(problem->vector + block * DP4A_BLOCK + 4 * quad));
        starts[block] = -bias[0];
    }
}

VECTOR_INLINE void add_block(Floats sums[STREAMS], const Dp4aPanel *panel, size_t apart, const int8_t *vector,
                             Integers start, QuadDot dot) {
    Integers dots[STREAMS] = {start, start, start, start};
    for (size_t quad = 0; quad < QUADS; quad++) {
        const Integers x = spread_word(vector + 4 * quad);
        UNROLLED
        for (size_t i = 0; i < STREAMS; i++)
            dots[i] = dot(dots[i], panel[i * apart].quads[quad], x);
    }
    UNROLLED
    for (size_t i = 0; i < STREAMS; i++)
        sums[i] = vector_fma(__builtin_convertvector(dots[i], Floats), panel[i * apart].scales, sums[i]);
}

VECTOR_INLINE void multiply_panels(const Dp4aProblem *problem, const Dp4aPanel *panel, float *result,
                                   QuadDot dot) {
    const size_t blocks = problem->size / DP4A_BLOCK, groups = problem->size / LANES / STREAMS;
    int32_t starts[DP4A_MAX_SIZE / DP4A_BLOCK];
    find_starts(problem, dot, starts);
    for (size_t group = 0; group < groups; group++) {
        Floats sums[STREAMS] = {{0}};
        for (size_t block = 0; block < blocks; block++)
            add_block(sums, panel++, groups * blocks, problem->vector + block * DP4A_BLOCK,
                      spread_word(starts + block), dot);
        UNROLLED
        for (size_t i = 0; i < STREAMS; i++)
            vector_store(result + (i * groups + group) * LANES, sums[i]);
    }
}

#endif
