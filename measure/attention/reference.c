#include "measure/attention/reference.h"

#include <math.h>

size_t attention_reference_stride(AttentionShape shape) {
    const size_t affordable_products = (size_t)1 << 30;
    return shape.rows * shape.history * (QUERY_STRIDE + VALUE_STRIDE) / affordable_products | 1;
}

static double score(const float *query, const uint16_t *key) {
    double sum = 0;
    for (size_t i = 0; i < KEY_WIDTH; i++)
        sum += (double)query[i] * bf16_value(key[i]);
    return sum / sqrt(KEY_WIDTH);
}

static void attend(const AttentionData *data, size_t row, size_t head, float *output) {
    const float *query = data->queries + row * QUERY_STRIDE + head * KEY_WIDTH;
    double sums[VALUE_WIDTH] = {0}, total = 0, highest = -INFINITY;
    for (size_t position = 0; position <= data->shape.history - data->shape.rows + row; position++) {
        const uint16_t *value = data->values + position * VALUE_STRIDE + head * VALUE_WIDTH;
        const double own = score(query, data->keys + position * QUERY_STRIDE + head * KEY_WIDTH);
        const double fade = exp(fmin(highest - own, 0)), weight = exp(fmin(own - highest, 0));
        highest = fmax(highest, own);
        total = total * fade + weight;
        for (size_t i = 0; i < VALUE_WIDTH; i++)
            sums[i] = sums[i] * fade + weight * bf16_value(value[i]);
    }
    for (size_t i = 0; i < VALUE_WIDTH; i++)
        output[i] = (float)(sums[i] / total);
}

void attention_reference(const AttentionData *data, size_t stride, float *output) {
    const size_t vectors = data->shape.rows * HEADS;
    for (size_t head = 0; head < HEADS; head++) /* head by head, so that its keys stay in the cache */
        for (size_t vector = head; vector < vectors; vector += HEADS)
            if ((vectors - 1 - vector) % stride == 0)
                attend(data, vector / HEADS, head, output + vector * VALUE_WIDTH);
}

Agreement attention_compare(const float *expected, const float *actual, size_t rows, size_t stride) {
    double product = 0, expected_square = 0, actual_square = 0, error_square = 0, largest = 0;
    for (size_t vector = (rows * HEADS - 1) % stride; vector < rows * HEADS; vector += stride)
        for (size_t i = vector * VALUE_WIDTH; i < (vector + 1) * VALUE_WIDTH; i++) {
            const double want = expected[i], got = actual[i];
            if (!isfinite(want) || !isfinite(got))
                return (Agreement){0, INFINITY, INFINITY};
            product += want * got;
            expected_square += want * want;
            actual_square += got * got;
            error_square += (got - want) * (got - want);
            largest = fmax(largest, fabs(got - want));
        }
    if (largest == 0)
        return (Agreement){1, 0, 0}; /* two outputs of zeros have no angle, but agree */
    return (Agreement){product == 0 ? 0 : product / sqrt(expected_square * actual_square),
                       sqrt(error_square / expected_square), largest};
}
