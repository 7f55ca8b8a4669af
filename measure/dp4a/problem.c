#include "measure/dp4a/problem.h"

#include "base/array.h"
#include "measure/machine.h"
#include "measure/random.h"

#include <math.h>
#include <string.h>

size_t dp4a_weight_bytes(const Dp4aProblem *problem) {
    return problem->size * problem->size;
}

size_t dp4a_scale_bytes(const Dp4aProblem *problem) {
    return dp4a_weight_bytes(problem) / DP4A_BLOCK * sizeof(float);
}

static bool allocate(Dp4aProblem *problem, size_t size, Error *error) {
    problem->size = size;
    problem->weights = aligned_alloc(CACHE_LINE, dp4a_weight_bytes(problem));
    problem->scales = aligned_alloc(CACHE_LINE, dp4a_scale_bytes(problem));
    problem->vector = aligned_alloc(CACHE_LINE, size);
    problem->expected = aligned_alloc(CACHE_LINE, size * sizeof(double));
    return (problem->weights && problem->scales && problem->vector && problem->expected) ||
           FAIL_MEMORY(error);
}

static void solve(Dp4aProblem *problem) {
    const size_t blocks = problem->size / DP4A_BLOCK;
    for (size_t row = 0; row < problem->size; row++) {
        const int8_t *weights = problem->weights + row * problem->size;
        double sum = 0;
        for (size_t block = 0; block < blocks; block++) {
            int32_t dot = 0;
            for (size_t i = block * DP4A_BLOCK; i < (block + 1) * DP4A_BLOCK; i++)
                dot += weights[i] * problem->vector[i];
            sum += (double)problem->scales[row * blocks + block] * dot;
        }
        problem->expected[row] = sum;
    }
}

static void fill_random(Random *random, int8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i += sizeof(uint64_t)) {
        const uint64_t word = random_next(random);
        memcpy(bytes + i, &word, sizeof word);
    }
}

bool dp4a_problem_make(Dp4aProblem *problem, size_t size, Error *error) {
    if (!allocate(problem, size, error))
        return false;
    Random random = {0xD4A};
    fill_random(&random, problem->weights, dp4a_weight_bytes(problem));
    fill_random(&random, problem->vector, size);
    for (size_t i = 0; i < dp4a_weight_bytes(problem) / DP4A_BLOCK; i++)
        problem->scales[i] = (1.0F + 0.75F * random_signed(&random)) / 128;
    solve(problem);
    return true;
}

bool dp4a_problem_make_probe(Dp4aProblem *problem, Error *error) {
    enum { SIZE = DP4A_PROBE_SIZE, GROUPS = SIZE / 4 };
    static const int8_t edges[][4] = {
        {-128, -128, -128, -128}, {127, 127, 127, 127}, {-128, 127, -128, 127}, {127, 127, -128, -128},
        {-1, -1, -1, -1},         {1, -2, 3, -4},       {0, 0, 0, -128},        {-127, 0, 126, 1},
    };
    if (!allocate(problem, SIZE, error))
        return false;
    Random random = {0x5D07};
    int8_t operands[SIZE][4];
    fill_random(&random, (int8_t *)operands, sizeof operands);
    fill_random(&random, problem->vector, SIZE);
    /* The first rows pair every edge case with every other; the rest stay random. */
    for (size_t pair = 0; pair < COUNT_OF(edges) * COUNT_OF(edges); pair++) {
        memcpy(operands[pair], edges[pair % COUNT_OF(edges)], 4);
        memcpy(problem->vector + 4 * pair, edges[pair / COUNT_OF(edges)], 4);
    }
    memset(problem->weights, 0, dp4a_weight_bytes(problem));
    for (size_t row = 0; row < SIZE; row++)
        memcpy(problem->weights + row * SIZE + 4 * (row % GROUPS), operands[row], 4);
    for (size_t i = 0; i < dp4a_weight_bytes(problem) / DP4A_BLOCK; i++)
        problem->scales[i] = 1;
    solve(problem);
    return true;
}

void dp4a_problem_release(Dp4aProblem *problem) {
    free(problem->weights);
    free(problem->scales);
    free(problem->vector);
    free(problem->expected);
    *problem = (Dp4aProblem){0};
}

double dp4a_largest_error(const Dp4aProblem *problem, const float *result, size_t *row) {
    /* Terms may cancel to nearly zero, where rounding alone would be a large relative error. Typical
     * results are in the thousands. */
    const double least_magnitude = 1;
    double largest = 0;
    *row = 0;
    for (size_t i = 0; i < problem->size; i++) {
        const double expected = problem->expected[i];
        const double relative = isfinite(result[i])
                                    ? fabs(result[i] - expected) / fmax(fabs(expected), least_magnitude)
                                    : INFINITY;
        if (relative > largest) {
            largest = relative;
            *row = i;
        }
    }
    return largest;
}
