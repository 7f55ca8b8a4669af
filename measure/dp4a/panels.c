#include "measure/vector.h"

#if HAVE_VECTORS
#include "measure/dp4a/panels.h"

#include <stdlib.h>

static size_t panel_count(const Dp4aProblem *problem) {
    return dp4a_weight_bytes(problem) / DP4A_BLOCK / LANES;
}

VECTOR_TARGET Dp4aPanel *dp4a_make_panels(const Dp4aProblem *problem) {
    const size_t blocks = problem->size / DP4A_BLOCK;
    Dp4aPanel *panels = aligned_alloc(CACHE_LINE, panel_count(problem) * sizeof *panels);
    for (size_t i = 0; panels && i < panel_count(problem); i++)
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t block = (i / blocks * LANES + lane) * blocks + i % blocks;
            int32_t words[QUADS];
            memcpy(words, problem->weights + block * DP4A_BLOCK, sizeof words);
            for (size_t quad = 0; quad < QUADS; quad++)
                panels[i].quads[quad][lane] = words[quad];
            panels[i].scales[lane] = problem->scales[block];
        }
    return panels;
}

VECTOR_INLINE void read_panels(const Dp4aPanel *panels, size_t count, size_t streams, float *result) {
    enum { VECTORS = 8 };
    const char *bytes = (const char *)panels;
    const size_t apart = count * sizeof *panels / streams, each = VECTORS / streams;
    Integers seen[VECTORS] = {{0}};
    for (size_t at = 0; at < apart; at += each * sizeof(Integers)) {
        UNROLLED
        for (size_t i = 0; i < VECTORS; i++)
            seen[i] ^= vector_load_bits(bytes + i / each * apart + at + i % each * sizeof(Integers));
    }
    UNROLLED
    for (size_t i = 1; i < VECTORS; i++)
        seen[0] ^= seen[i];
    vector_store_bits(result, seen[0]);
}

VECTOR_TARGET void dp4a_read_linear(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    read_panels(panels, panel_count(problem), 1, result);
}

VECTOR_TARGET void dp4a_read_streams(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    read_panels(panels, panel_count(problem), STREAMS, result);
}
#endif
