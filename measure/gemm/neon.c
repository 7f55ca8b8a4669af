#include "measure/gemm/backend.h"

#ifdef __aarch64__

#include <arm_neon.h>

#define INLINE inline __attribute__((always_inline))

static INLINE float32x4_t low_halves(float32x4_t first, float32x4_t second) {
    return vreinterpretq_f32_f64(vzip1q_f64(vreinterpretq_f64_f32(first), vreinterpretq_f64_f32(second)));
}

static INLINE float32x4_t high_halves(float32x4_t first, float32x4_t second) {
    return vreinterpretq_f32_f64(vzip2q_f64(vreinterpretq_f64_f32(first), vreinterpretq_f64_f32(second)));
}

static INLINE void transpose_block(const float *a, size_t size, float *packed) {
    const float32x4_t row0 = vld1q_f32(a), row1 = vld1q_f32(a + size);
    const float32x4_t row2 = vld1q_f32(a + 2 * size), row3 = vld1q_f32(a + 3 * size);
    const float32x4_t even01 = vtrn1q_f32(row0, row1), odd01 = vtrn2q_f32(row0, row1);
    const float32x4_t even23 = vtrn1q_f32(row2, row3), odd23 = vtrn2q_f32(row2, row3);
    const float32x4_t columns[] = {low_halves(even01, even23), low_halves(odd01, odd23),
                                   high_halves(even01, even23), high_halves(odd01, odd23)};
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++)
        vst1q_f32(packed + k * GEMM_STRIP, columns[k]);
}

void gemm_neon_pack_a(const float *a, float *packed, size_t size) {
    for (size_t row = 0; row < size; row += GEMM_STRIP)
        for (size_t k = 0; k < size; k += 4)
#pragma GCC unroll 4
            for (size_t i = 0; i < GEMM_STRIP; i += 4)
                transpose_block(a + (row + i) * size + k, size, packed + row * size + k * GEMM_STRIP + i);
}

void gemm_neon_pack_b(const float *b, float *packed, size_t size) {
    for (size_t column = 0; column < size; column += GEMM_STRIP)
        for (size_t k = 0; k < size; k++)
            __builtin_memcpy(packed + column * size + k * GEMM_STRIP, b + k * size + column,
                             GEMM_STRIP * sizeof(float));
}

/* Four rows of sums gain a column of A times four values of B. */
static INLINE void add_outer_product(float32x4_t sums[4], float32x4_t a, float32x4_t b) {
    sums[0] = vfmaq_laneq_f32(sums[0], b, a, 0);
    sums[1] = vfmaq_laneq_f32(sums[1], b, a, 1);
    sums[2] = vfmaq_laneq_f32(sums[2], b, a, 2);
    sums[3] = vfmaq_laneq_f32(sums[3], b, a, 3);
}

/* 8x8 of C in 16 registers: enough sums for four pipes of latency four, on four loads a step. */
static INLINE void multiply_tile(const float *a, const float *b, size_t b_step, float *c, size_t size) {
    float32x4_t sums[2][8];
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++)
        sums[i % 2][i / 2] = vld1q_f32(c + i / 2 * size + i % 2 * 4);
#pragma GCC unroll 2
    for (const float *const end = a + size * GEMM_STRIP; a != end; a += GEMM_STRIP, b += b_step) {
        const float32x4_t upper = vld1q_f32(a), lower = vld1q_f32(a + 4);
        const float32x4_t left = vld1q_f32(b), right = vld1q_f32(b + 4);
        add_outer_product(sums[0], upper, left);
        add_outer_product(sums[1], upper, right);
        add_outer_product(sums[0] + 4, lower, left);
        add_outer_product(sums[1] + 4, lower, right);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++)
        vst1q_f32(c + i / 2 * size + i % 2 * 4, sums[i % 2][i / 2]);
}

static void compute(const float *packed_a, GemmB b, float *c, size_t size) {
    for (size_t row = 0; row < size; row += 8) {
        const float *const a = packed_a + (row - row % GEMM_STRIP) * size + row % GEMM_STRIP;
        for (size_t column = 0; column < size; column += 8)
            multiply_tile(a, b.data + column / GEMM_STRIP * b.strip_step + column % GEMM_STRIP, b.row_step,
                          c + row * size + column, size);
    }
}

const GemmBackend gemm_neon = {
    .name = "neon", .pack_a = gemm_neon_pack_a, .pack_b = gemm_neon_pack_b, .compute = compute};

#endif
