#include "measure/dp4a/cpu.h"

#if defined(__x86_64__)
#include "measure/dp4a/panels.h"

#define AVX_VNNI __attribute__((target(VECTOR_FEATURES ",avxvnni")))
#define AVX512_VNNI __attribute__((target(VECTOR_FEATURES ",avx512f,avx512vl,avx512vnni")))

/* VPMADDUBSW wants one side unsigned, so the vector's signs move to the weights. Negating them with VPSIGNB
 * would be wrong for -128; the complement, -w - 1, always fits, and only adds a bias. The sum of a pair
 * lies in -32768..32512, so nothing saturates. */
VECTOR_TARGET static inline Integers dot_avx2(Integers sums, Integers weights, Integers vector) {
    const __m256i x = (__m256i)vector, negative = _mm256_cmpgt_epi8(_mm256_setzero_si256(), x);
    const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x), (__m256i)weights ^ negative);
    return sums + (Integers)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

VECTOR_INLINE Integers dot_odd_bytes(__m256i weights, __m256i vector) {
    return (Integers)_mm256_madd_epi16(_mm256_srai_epi16(weights, 8), _mm256_srai_epi16(vector, 8));
}

VECTOR_TARGET static inline Integers dot_widened(Integers sums, Integers weights, Integers vector) {
    const __m256i w = (__m256i)weights, x = (__m256i)vector;
    return sums + dot_odd_bytes(w, x) + dot_odd_bytes(_mm256_slli_epi16(w, 8), _mm256_slli_epi16(x, 8));
}

/* VPDPBUSD multiplies unsigned by signed, so the weights get a bias of 128. */
VECTOR_INLINE __m256i raised(Integers weights) {
    return (__m256i)weights ^ _mm256_set1_epi8(-128);
}

AVX_VNNI static inline Integers dot_avx_vnni(Integers sums, Integers weights, Integers vector) {
    return (Integers)_mm256_dpbusd_avx_epi32((__m256i)sums, raised(weights), (__m256i)vector);
}

AVX512_VNNI static inline Integers dot_avx512_vnni(Integers sums, Integers weights, Integers vector) {
    return (Integers)_mm256_dpbusd_epi32((__m256i)sums, raised(weights), (__m256i)vector);
}

VECTOR_TARGET static void multiply_avx2(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    multiply_panels(problem, panels, result, dot_avx2);
}

VECTOR_TARGET static void multiply_widened(const Dp4aProblem *problem, const Dp4aPanel *panels,
                                           float *result) {
    multiply_panels(problem, panels, result, dot_widened);
}

AVX_VNNI static void multiply_avx_vnni(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    multiply_panels(problem, panels, result, dot_avx_vnni);
}

AVX512_VNNI static void multiply_avx512_vnni(const Dp4aProblem *problem, const Dp4aPanel *panels,
                                             float *result) {
    multiply_panels(problem, panels, result, dot_avx512_vnni);
}

size_t dp4a_find_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]) {
    size_t count = 0;
    sets[count++] = (Dp4aKernelSet){"avx2", "VPMADDUBSW", multiply_avx2, "VPMADDWD", multiply_widened};
    if (cpu_has(FEATURE_AVX_VNNI))
        sets[count++] =
            (Dp4aKernelSet){"avx-vnni", "VPDPBUSD", multiply_avx_vnni, "VPMADDWD", multiply_widened};
    if (cpu_has(FEATURE_AVX512_VNNI))
        sets[count++] =
            (Dp4aKernelSet){"avx512-vnni", "VPDPBUSD", multiply_avx512_vnni, "VPMADDWD", multiply_widened};
    return count;
}
#endif
