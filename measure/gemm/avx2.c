#include "measure/gemm/backend.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define INLINE_AVX2 inline __attribute__((always_inline, target("avx2,fma")))

enum { MAX_TILE_ROWS = 6 };

/* Four values of one row, beside those of the row four below it. */
static INLINE_AVX2 __m256 load_two_rows(const float *a, size_t size) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_load_ps(a)), _mm_load_ps(a + 4 * size), 1);
}

/* Eight rows by four columns: a 4x4 transpose in each half of the registers. */
static INLINE_AVX2 void transpose_block(const float *a, size_t size, float *packed) {
    const __m256 row0 = load_two_rows(a, size), row1 = load_two_rows(a + size, size);
    const __m256 row2 = load_two_rows(a + 2 * size, size), row3 = load_two_rows(a + 3 * size, size);
    const __m256 low01 = _mm256_unpacklo_ps(row0, row1), high01 = _mm256_unpackhi_ps(row0, row1);
    const __m256 low23 = _mm256_unpacklo_ps(row2, row3), high23 = _mm256_unpackhi_ps(row2, row3);
    const size_t step = GEMM_STRIP;
    _mm256_store_ps(packed, _mm256_shuffle_ps(low01, low23, 0x44));
    _mm256_store_ps(packed + step, _mm256_shuffle_ps(low01, low23, 0xee));
    _mm256_store_ps(packed + 2 * step, _mm256_shuffle_ps(high01, high23, 0x44));
    _mm256_store_ps(packed + 3 * step, _mm256_shuffle_ps(high01, high23, 0xee));
}

static AVX2 void pack_a(const float *a, float *packed, size_t size) {
    for (size_t row = 0; row < size; row += GEMM_STRIP)
        for (size_t k = 0; k < size; k += 4, packed += (size_t)4 * GEMM_STRIP) {
            transpose_block(a + row * size + k, size, packed);
            transpose_block(a + (row + 8) * size + k, size, packed + 8);
        }
}

static AVX2 void pack_b(const float *b, float *packed, size_t size) {
    for (size_t column = 0; column < size; column += GEMM_STRIP)
#pragma GCC unroll 4
        for (size_t k = 0; k < size; k++, packed += GEMM_STRIP) {
            _mm256_store_ps(packed, _mm256_load_ps(b + k * size + column));
            _mm256_store_ps(packed + 8, _mm256_load_ps(b + k * size + column + 8));
        }
}

/* `rows` by 16 of C, held in registers. Inlined with a constant `rows`. */
static INLINE_AVX2 void multiply_tile(size_t rows, const float *a, const float *b, size_t b_step, float *c,
                                      size_t size) {
    __m256 left[MAX_TILE_ROWS], right[MAX_TILE_ROWS];
#pragma GCC unroll 6
    for (size_t i = 0; i < rows; i++) {
        left[i] = _mm256_load_ps(c + i * size);
        right[i] = _mm256_load_ps(c + i * size + 8);
    }
    for (size_t k = 0; k < size; k += 4) {
#pragma GCC unroll 4
        for (size_t step = 0; step < 4; step++, a += GEMM_STRIP, b += b_step) {
            const __m256 b_left = _mm256_load_ps(b), b_right = _mm256_load_ps(b + 8);
#pragma GCC unroll 6
            for (size_t i = 0; i < rows; i++) {
                const __m256 factor = _mm256_set1_ps(a[i]);
                left[i] = _mm256_fmadd_ps(factor, b_left, left[i]);
                right[i] = _mm256_fmadd_ps(factor, b_right, right[i]);
            }
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < rows; i++) {
        _mm256_store_ps(c + i * size, left[i]);
        _mm256_store_ps(c + i * size + 8, right[i]);
    }
}

/* A strip is split 6 + 5 + 5: every tile then has the ten sums that keep two FMA pipes full. */
static AVX2 void compute(const float *packed_a, GemmB b, float *c, size_t size) {
    for (size_t row = 0; row < size; row += GEMM_STRIP)
        for (size_t strip = 0; strip < size / GEMM_STRIP; strip++) {
            const float *const a = packed_a + row * size, *const columns = b.data + strip * b.strip_step;
            float *const tile = c + row * size + strip * GEMM_STRIP;
            multiply_tile(6, a, columns, b.row_step, tile, size);
            multiply_tile(5, a + 6, columns, b.row_step, tile + 6 * size, size);
            multiply_tile(5, a + 11, columns, b.row_step, tile + 11 * size, size);
        }
}

const GemmBackend gemm_avx2 = {.name = "avx2", .pack_a = pack_a, .pack_b = pack_b, .compute = compute};

#endif
