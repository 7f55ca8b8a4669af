/* The inputs of causal attention, generated or read from a snapshot. */
#ifndef PERFDB_MEASURE_ATTENTION_DATA_H
#define PERFDB_MEASURE_ATTENTION_DATA_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    HEADS = 16,
    KEY_WIDTH = 192,
    VALUE_WIDTH = 128,
    QUERY_STRIDE = HEADS * KEY_WIDTH,   /* between rows of the queries, and positions of the keys */
    VALUE_STRIDE = HEADS * VALUE_WIDTH, /* between positions of the values, and rows of an output */
    ATTENTION_MAX_ROWS = 128,
    ATTENTION_MAX_HISTORY = 65536,
};

typedef struct {
    size_t rows;
    size_t history;
} AttentionShape;

/* Start from {0}; the holder calls attention_data_release. An output is float[rows][HEADS][VALUE_WIDTH]. */
typedef struct {
    AttentionShape shape;
    float *queries;   /* [rows][HEADS][KEY_WIDTH] */
    uint16_t *keys;   /* BF16 [history][HEADS][KEY_WIDTH] */
    uint16_t *values; /* BF16 [history][HEADS][VALUE_WIDTH] */
} AttentionData;

/* Seeded Gaussian data. */
bool attention_data_generate(AttentionData *data, AttentionShape shape, Error *error);
/* Gives every key and value a new Gaussian number. */
void attention_data_replace_history(AttentionData *data);

/* Reads only the header, and checks it against the size of the file. */
bool attention_snapshot_shape(const char *path, AttentionShape *shape, Error *error);
/* Numbers that are not finite are refused, and with `half_range` those that FP16 cannot hold. */
bool attention_snapshot_read(const char *path, bool half_range, AttentionData *data, Error *error);

void attention_data_release(AttentionData *data);

/* How many of the `count` positions from `first` a query row sees. */
static inline size_t attention_visible(AttentionShape shape, size_t row, size_t first, size_t count) {
    const size_t end = shape.history - shape.rows + row + 1;
    if (end <= first)
        return 0;
    return end - first < count ? end - first : count;
}

static inline float bf16_value(uint16_t bits) {
    const uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

#endif
