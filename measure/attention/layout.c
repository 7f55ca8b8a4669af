#include "measure/attention/layout.h"

#include "measure/vector.h"

#if HAVE_VECTORS
typedef uint16_t Halves __attribute__((vector_size(16)));

#if defined(__x86_64__)
VECTOR_INLINE Halves from_f32(const float *numbers) {
    return (Halves)_mm256_cvtps_ph(vector_load(numbers), _MM_FROUND_TO_NEAREST_INT);
}

VECTOR_INLINE Halves from_bf16(Halves bits) {
    const __m256i wide = _mm256_slli_epi32(_mm256_cvtepu16_epi32((__m128i)bits), 16);
    return (Halves)_mm256_cvtps_ph((__m256)wide, _MM_FROUND_TO_NEAREST_INT);
}

VECTOR_INLINE void interleave(Halves left, Halves right, Halves *two) {
    two[0] = (Halves)_mm_unpacklo_epi16((__m128i)left, (__m128i)right);
    two[1] = (Halves)_mm_unpackhi_epi16((__m128i)left, (__m128i)right);
}
#else
VECTOR_INLINE Halves narrow(float32x4_t low, float32x4_t high) {
    return (Halves)vcvt_high_f16_f32(vcvt_f16_f32(low), high);
}

VECTOR_INLINE Halves from_f32(const float *numbers) {
    return narrow(vector_load(numbers), vector_load(numbers + 4));
}

VECTOR_INLINE Halves from_bf16(Halves bits) {
    return narrow((float32x4_t)vshll_n_u16(vget_low_u16(bits), 16), (float32x4_t)vshll_high_n_u16(bits, 16));
}

VECTOR_INLINE void interleave(Halves left, Halves right, Halves *two) {
    two[0] = vzip1q_u16(left, right);
    two[1] = vzip2q_u16(left, right);
}
#endif

VECTOR_INLINE Halves load_eight(const Matrix *from, size_t row, size_t column) {
    const size_t at = row * from->stride + column;
    Halves bits = {0};
    if (row >= from->rows)
        return bits;
    if (from->format == NUMBER_F32)
        return from_f32((const float *)from->numbers + at);
    memcpy(&bits, (const uint16_t *)from->numbers + at, sizeof bits);
    return from->format == NUMBER_BF16 ? from_bf16(bits) : bits;
}

VECTOR_INLINE void store_eight(uint16_t *to, Halves halves) {
    memcpy(to, &halves, sizeof halves);
}

/* Keys and values lie too far apart for hardware prefetchers. */
VECTOR_INLINE void prefetch_row(const Matrix *from, size_t row) {
    if (from->format == NUMBER_BF16 && row < from->rows)
        for (size_t column = 0; column < from->columns; column += 32)
            __builtin_prefetch((const uint16_t *)from->numbers + row * from->stride + column);
}

VECTOR_TARGET Matrix layout_convert(Matrix from, uint16_t *halves) {
    for (size_t row = 0; row < from.rows; row++) {
        prefetch_row(&from, row + 8);
        for (size_t column = 0; column < from.columns; column += 8)
            store_eight(halves + row * from.columns + column, load_eight(&from, row, column));
    }
    return (Matrix){halves, NUMBER_FP16, from.rows, from.columns, from.columns};
}

VECTOR_TARGET void layout_write_a(uint16_t *a, MatmulShape shape, size_t first_row, Matrix from) {
    for (size_t k = 0; k < shape.k; k += 8)
        for (size_t row = 0; row < from.rows; row++)
            store_eight(a + k * shape.m + 8 * (first_row + row), load_eight(&from, row, k));
}

static size_t b_index(MatmulShape shape, size_t k, size_t n) {
    return 512 * (shape.k / 32 * (n / 16) + k / 32) + 32 * (n % 16) + k % 32;
}

/* Three rounds of interleaving row i with row i + 4 transpose eight by eight. */
VECTOR_INLINE void transpose(Halves rows[8]) {
    UNROLLED
    for (size_t round = 0; round < 3; round++) {
        Halves mixed[8];
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            interleave(rows[i], rows[i + 4], mixed + 2 * i);
        UNROLLED
        for (size_t i = 0; i < 8; i++)
            rows[i] = mixed[i];
    }
}

VECTOR_TARGET void layout_write_b(uint16_t *b, MatmulShape shape, Matrix from) {
    for (size_t k = 0; k < shape.k; k += 8) {
        for (size_t i = 0; i < 8; i++)
            prefetch_row(&from, k + 8 + i);
        for (size_t n = 0; n < shape.n; n += 8) {
            Halves square[8];
            UNROLLED
            for (size_t i = 0; i < 8; i++)
                square[i] = load_eight(&from, k + i, n);
            transpose(square);
            UNROLLED
            for (size_t i = 0; i < 8; i++)
                store_eight(b + b_index(shape, k, n) + 32 * i, square[i]);
        }
    }
}

VECTOR_TARGET void layout_write_b_transposed(uint16_t *b, MatmulShape shape, Matrix from) {
    for (size_t n = 0; n < shape.n; n++) {
        prefetch_row(&from, n + 8);
        for (size_t k = 0; k < shape.k; k += 8)
            store_eight(b + b_index(shape, k, n), load_eight(&from, n, k));
    }
}

void layout_read_c(const float *c, MatmulShape shape, size_t first_row, size_t rows, float *to) {
    for (size_t n = 0; n < shape.n; n += 4)
        for (size_t row = 0; row < rows; row++)
            memcpy(to + row * shape.n + n, c + n * shape.m + 4 * (first_row + row), 4 * sizeof *c);
}
#endif
