#include "measure/dp4a/cpu.h"

#if defined(__aarch64__)
#include "measure/dp4a/panels.h"

static inline Integers dot_sdot(Integers sums, Integers weights, Integers vector) {
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, (int8x16_t)weights, (int8x16_t)vector);
#else
    /* In assembly, because compilers disagree on how one function may ask for the extension. */
    __asm__(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(weights), "w"(vector));
    return sums;
#endif
}

/* Even bytes go to the low half and odd ones to the high, so that neighbouring products share a row.
 * SMLAL would save an addition, but two products of -128 overflow its 16 bits. */
static inline Integers dot_widened(Integers sums, Integers weights, Integers vector) {
    static const uint8_t evens_first[16] = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    const int8x16_t w = vqtbl1q_s8((int8x16_t)weights, vld1q_u8(evens_first));
    const int8x16_t x = vqtbl1q_s8((int8x16_t)vector, vld1q_u8(evens_first));
    return vpadalq_s16(vpadalq_s16(sums, vmull_s8(vget_low_s8(w), vget_low_s8(x))), vmull_high_s8(w, x));
}

static void multiply_sdot(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    multiply_panels(problem, panels, result, dot_sdot);
}

static void multiply_widened(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    multiply_panels(problem, panels, result, dot_widened);
}

size_t dp4a_find_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]) {
    if (cpu_has(FEATURE_SDOT))
        sets[0] = (Dp4aKernelSet){"sdot", "SDOT", multiply_sdot, "SMULL", multiply_widened};
    else
        sets[0] = (Dp4aKernelSet){"neon", NULL, NULL, "SMULL", multiply_widened};
    return 1;
}
#endif
