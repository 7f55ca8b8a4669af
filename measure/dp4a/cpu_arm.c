#include "measure/dp4a/cpu.h"

#if defined(__aarch64__)
#include "measure/dp4a/cpu_loops.h"

/* In assembly, because compilers disagree on how one function may ask for the extension. */
VECTOR_INLINE int32x4_t sdot(int32x4_t sum, int8x16_t left, int8x16_t right) {
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sum, left, right);
#else
    __asm__(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(left), "w"(right));
    return sum;
#endif
}

static inline Integers dot_sdot(const int8_t *weights, const int8_t *vector) {
    const int32x4_t first = sdot(vdupq_n_s32(0), vld1q_s8(weights), vld1q_s8(vector));
    return (Integers)sdot(first, vld1q_s8(weights + 16), vld1q_s8(vector + 16));
}

/* SMLAL would save two additions, but two products of -128 overflow its 16 bits. */
static inline Integers dot_widened(const int8_t *weights, const int8_t *vector) {
    int32x4_t halves[2];
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        const int8x16_t w = vld1q_s8(weights + 16 * i), x = vld1q_s8(vector + 16 * i);
        halves[i] = vpadalq_s16(vpaddlq_s16(vmull_s8(vget_low_s8(w), vget_low_s8(x))), vmull_high_s8(w, x));
    }
    return (Integers)vaddq_s32(halves[0], halves[1]);
}

static void multiply_sdot(const Dp4aProblem *problem, float *result) {
    multiply_blocks(problem, result, dot_sdot);
}

static void multiply_widened(const Dp4aProblem *problem, float *result) {
    multiply_blocks(problem, result, dot_widened);
}

size_t dp4a_arm_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]) {
    sets[0] = (Dp4aKernelSet){"neon", NULL, NULL, "SMULL", multiply_widened, read_linear, read_streams};
    if (cpu_has(FEATURE_SDOT)) {
        sets[0].backend = "sdot";
        sets[0].packed_instruction = "SDOT";
        sets[0].packed = multiply_sdot;
    }
    return 1;
}
#endif
