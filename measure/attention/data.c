#include "measure/attention/data.h"

#include "measure/machine.h"
#include "measure/random.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "snapshots are read as they lie");

enum { SNAPSHOT_MAGIC = 0x31414C4D };
static const float LARGEST_HALF = 65504;

typedef struct {
    uint32_t magic;
    uint32_t rows;
    uint32_t history;
    uint32_t heads;
} SnapshotHeader;

static size_t query_bytes(AttentionShape shape) {
    return shape.rows * QUERY_STRIDE * sizeof(float);
}

static size_t key_bytes(AttentionShape shape) {
    return shape.history * QUERY_STRIDE * sizeof(uint16_t);
}

static size_t value_bytes(AttentionShape shape) {
    return shape.history * VALUE_STRIDE * sizeof(uint16_t);
}

static bool allocate(AttentionData *data, AttentionShape shape, Error *error) {
    *data = (AttentionData){shape, aligned_alloc(CACHE_LINE, query_bytes(shape)),
                            aligned_alloc(CACHE_LINE, key_bytes(shape)),
                            aligned_alloc(CACHE_LINE, value_bytes(shape))};
    return (data->queries && data->keys && data->values) || FAIL_MEMORY(error);
}

void attention_data_release(AttentionData *data) {
    free(data->queries);
    free(data->keys);
    free(data->values);
    *data = (AttentionData){0};
}

/* BF16 has so few values that drawing from a table of Gaussians loses nothing, and is far quicker. */
static void fill_gaussian(uint16_t *numbers, size_t count, uint64_t seed) {
    enum { TABLE_SIZE = 1 << 14 };
    Random random = {seed};
    uint16_t table[TABLE_SIZE];
    for (size_t i = 0; i < TABLE_SIZE; i += 2) {
        const float value = random_gaussian(&random);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        table[i] = (uint16_t)((bits + 0x8000) >> 16);
        table[i + 1] = table[i] ^ 0x8000; /* so that the mean is 0 */
    }
    for (size_t i = 0; i < count; i += 4) {
        const uint64_t draws = random_next(&random);
        for (size_t j = 0; j < 4; j++)
            numbers[i + j] = table[(draws >> 16 * j) % TABLE_SIZE];
    }
}

static void generate_history(AttentionData *data, uint64_t key_seed, uint64_t value_seed) {
    fill_gaussian(data->keys, data->shape.history * QUERY_STRIDE, key_seed);
    fill_gaussian(data->values, data->shape.history * VALUE_STRIDE, value_seed);
}

bool attention_data_generate(AttentionData *data, AttentionShape shape, Error *error) {
    if (!allocate(data, shape, error))
        return false;
    Random random = {1};
    for (size_t i = 0; i < shape.rows * QUERY_STRIDE; i++)
        data->queries[i] = random_gaussian(&random);
    generate_history(data, 2, 3);
    return true;
}

void attention_data_replace_history(AttentionData *data) {
    generate_history(data, 4, 5);
}

static bool read_exactly(int file, void *to, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(file, (char *)to + done, size - done);
        if (count <= 0)
            return FAIL(error, ERROR_INPUT, "cannot read it: %s", count < 0 ? strerror(errno) : "it shrank");
        done += (size_t)count;
    }
    return true;
}

static bool check_header(const SnapshotHeader *header, Error *error) {
    if (header->magic != SNAPSHOT_MAGIC)
        return FAIL(error, ERROR_INPUT,
                    "its magic number (byte 0) is 0x%08" PRIx32 ", not 0x%08x; snapshots are little-endian",
                    header->magic, SNAPSHOT_MAGIC);
    if (header->rows < 1 || header->rows > ATTENTION_MAX_ROWS)
        return FAIL(error, ERROR_INPUT, "rows (byte 4) is %" PRIu32 "; it must be from 1 to %d", header->rows,
                    ATTENTION_MAX_ROWS);
    if (header->history < header->rows || header->history > ATTENTION_MAX_HISTORY)
        return FAIL(error, ERROR_INPUT,
                    "history (byte 8) is %" PRIu32 "; it must be from the rows, %" PRIu32 ", to %d",
                    header->history, header->rows, ATTENTION_MAX_HISTORY);
    return header->heads == HEADS ||
           FAIL(error, ERROR_INPUT, "heads (byte 12) is %" PRIu32 "; it must be %d", header->heads, HEADS);
}

static bool read_header(int file, AttentionShape *shape, Error *error) {
    struct stat status;
    SnapshotHeader header;
    if (file < 0 || fstat(file, &status) != 0)
        return FAIL(error, ERROR_INPUT, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, ERROR_INPUT, "it is not a regular file");
    const size_t size = (size_t)status.st_size;
    if (size < sizeof header)
        return FAIL(error, ERROR_INPUT, "it is too short: %zu bytes, and the header alone takes %zu", size,
                    sizeof header);
    if (!read_exactly(file, &header, sizeof header, error) || !check_header(&header, error))
        return false;
    *shape = (AttentionShape){header.rows, header.history};
    const size_t wanted = sizeof header + query_bytes(*shape) + key_bytes(*shape) + value_bytes(*shape);
    return size == wanted ||
           FAIL(error, ERROR_INPUT,
                "it is too %s: %zu bytes, where %zu rows and a history of %zu take %zu; write it again",
                size < wanted ? "short" : "long", size, shape->rows, shape->history, wanted);
}

static bool refuse_number(const char *tensor, size_t index, size_t width, float value, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s[%zu][%zu][%zu] is %g; every number must %s", tensor,
                index / width / HEADS, index / width % HEADS, index % width, (double)value,
                isfinite(value) ? "fit the NPU's FP16, which ends at 65504" : "be finite");
}

static bool check_bf16(const char *tensor, const uint16_t *numbers, size_t positions, size_t width,
                       float limit, Error *error) {
    for (size_t i = 0; i < positions * HEADS * width; i++)
        if (!(fabsf(bf16_value(numbers[i])) <= limit))
            return refuse_number(tensor, i, width, bf16_value(numbers[i]), error);
    return true;
}

static bool check_numbers(const AttentionData *data, float limit, Error *error) {
    for (size_t i = 0; i < data->shape.rows * QUERY_STRIDE; i++)
        if (!(fabsf(data->queries[i]) <= limit))
            return refuse_number("Q", i, KEY_WIDTH, data->queries[i], error);
    return check_bf16("K", data->keys, data->shape.history, KEY_WIDTH, limit, error) &&
           check_bf16("V", data->values, data->shape.history, VALUE_WIDTH, limit, error);
}

/* `data` may be NULL. */
static bool read_snapshot(const char *path, AttentionShape *shape, float limit, AttentionData *data,
                          Error *error) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO must not hang the open */
    bool ok = read_header(file, shape, error);
    if (ok && data)
        ok = allocate(data, *shape, error) && read_exactly(file, data->queries, query_bytes(*shape), error) &&
             read_exactly(file, data->keys, key_bytes(*shape), error) &&
             read_exactly(file, data->values, value_bytes(*shape), error) &&
             check_numbers(data, limit, error);
    if (file >= 0)
        close(file);
    if (!ok)
        error_add_context(error, "snapshot %s", path);
    return ok;
}

bool attention_snapshot_shape(const char *path, AttentionShape *shape, Error *error) {
    return read_snapshot(path, shape, FLT_MAX, NULL, error);
}

bool attention_snapshot_read(const char *path, bool half_range, AttentionData *data, Error *error) {
    AttentionShape shape;
    return read_snapshot(path, &shape, half_range ? LARGEST_HALF : FLT_MAX, data, error);
}
