#include "measure/attention/softmax.h"

#include "measure/vector.h"

#include <math.h>

#if HAVE_VECTORS
/* log2(e) / sqrt(KEY_WIDTH): the scale of the scores, and the change from e^x to 2^x. */
static const float SCORE_FACTOR = 0.104117546F;

/* 2^x for x <= 0, to 3e-6. It gives 0 well before the denormals, which are slow. NAN stays NAN. */
VECTOR_INLINE Floats power_of_two(Floats exponent) {
    static const float series[] = {1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F, 0.24022651F, 0.69314718F, 1};
    const Floats lowest = vector_of(-80), rounder = vector_of(0x1.8p23F);
    const Floats clamped = vector_max(lowest, exponent);
    const Floats whole = clamped + rounder; /* its low bits are now the nearest integer */
    const Floats fraction = clamped - (whole - rounder);
    Floats power = vector_of(series[0]);
    UNROLLED
    for (size_t i = 1; i < sizeof series / sizeof *series; i++)
        power = vector_fma(power, fraction, vector_of(series[i]));
    power *= (Floats)(((Words)whole + 127) << 23);
    return (Floats)((Integers)power & ~(Integers)(exponent < lowest));
}

void softmax_start(SoftmaxRow *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        rows[i] = (SoftmaxRow){.highest = -INFINITY};
}

VECTOR_INLINE float highest_of(const float *scores, size_t count) {
    Floats lanes = vector_load(scores);
    for (size_t i = LANES; i < count; i += LANES)
        lanes = vector_max(lanes, vector_load(scores + i));
    float highest = lanes[0];
    UNROLLED
    for (size_t i = 1; i < LANES; i++)
        highest = lanes[i] > highest ? lanes[i] : highest;
    return highest;
}

VECTOR_TARGET void softmax_step(SoftmaxRow *row, float *scores, size_t count, size_t visible) {
    for (size_t i = visible; i < count; i++)
        scores[i] = -INFINITY;
    const float highest = highest_of(scores, count);
    if (highest > row->highest) {
        const Floats fade = power_of_two(vector_of((row->highest - highest) * SCORE_FACTOR));
        for (size_t i = 0; i < VALUE_WIDTH; i += LANES)
            vector_store(row->sums + i, vector_load(row->sums + i) * fade);
        row->total *= fade[0];
        row->highest = highest;
    }
    const Floats origin = vector_of(row->highest);
    Floats total = {0};
    for (size_t i = 0; i < count; i += LANES) {
        const Floats weights = power_of_two((vector_load(scores + i) - origin) * SCORE_FACTOR);
        vector_store(scores + i, weights);
        total += weights;
    }
    row->total += vector_sum(total);
}

VECTOR_TARGET void softmax_merge(SoftmaxRow *row, const float *partial) {
    for (size_t i = 0; i < VALUE_WIDTH; i += LANES)
        vector_store(row->sums + i, vector_load(row->sums + i) + vector_load(partial + i));
}

VECTOR_TARGET void softmax_finish(const SoftmaxRow *row, float *output) {
    const Floats share = vector_of(1 / row->total);
    for (size_t i = 0; i < VALUE_WIDTH; i += LANES)
        vector_store(output + i, vector_load(row->sums + i) * share);
}
#endif
