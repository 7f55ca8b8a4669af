#include "measure/dp4a/cpu.h"

#if defined(__x86_64__)
#include "measure/dp4a/cpu_loops.h"

#define AVX_VNNI __attribute__((target(VECTOR_FEATURES ",avxvnni")))
#define AVX512_VNNI __attribute__((target(VECTOR_FEATURES ",avx512f,avx512vl,avx512vnni")))

VECTOR_INLINE __m256i load_block(const int8_t *bytes) {
    return (__m256i)vector_load_bits(bytes);
}

/* VPMADDUBSW wants one side unsigned and saturates at 16 bits, and the usual way round that (moving the
 * sign across with VPSIGNB) is wrong for -128. So the vector is split into its positive and negative
 * parts. The negated sum of a pair lies in -32768..32512, which just fits. */
VECTOR_TARGET static inline Integers dot_avx2(const int8_t *weights, const int8_t *vector) {
    const __m256i w = load_block(weights), x = load_block(vector);
    const __m256i positive = _mm256_max_epi8(x, _mm256_setzero_si256());
    const __m256i negative = _mm256_sub_epi8(positive, x);
    const __m256i negated =
        _mm256_sub_epi16(_mm256_maddubs_epi16(negative, w), _mm256_maddubs_epi16(positive, w));
    return (Integers)_mm256_madd_epi16(negated, _mm256_set1_epi16(-1));
}

VECTOR_INLINE __m256i load_widened(const int8_t *bytes) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)bytes));
}

VECTOR_TARGET static inline Integers dot_widened(const int8_t *weights, const int8_t *vector) {
    return (Integers)_mm256_madd_epi16(load_widened(weights), load_widened(vector)) +
           (Integers)_mm256_madd_epi16(load_widened(weights + 16), load_widened(vector + 16));
}

/* VPDPBUSD multiplies unsigned by signed, so the weights get 128 added, and the sum starts from -128
 * times the vector, which the rows share. The two encodings differ only in the intrinsic's name. */
#define DEFINE_VNNI_KERNEL(name, TARGET, dpbusd)                                                             \
    TARGET static inline Integers dot_##name(const int8_t *weights, const int8_t *vector) {                  \
        const __m256i bias = _mm256_set1_epi8(-128), x = load_block(vector), zero = _mm256_setzero_si256();  \
        const __m256i start = _mm256_sub_epi32(zero, dpbusd(zero, bias, x));                                 \
        return (Integers)dpbusd(start, _mm256_xor_si256(load_block(weights), bias), x);                      \
    }                                                                                                        \
    TARGET static void multiply_##name(const Dp4aProblem *problem, float *result) {                          \
        multiply_blocks(problem, result, dot_##name);                                                        \
    }

DEFINE_VNNI_KERNEL(avx_vnni, AVX_VNNI, _mm256_dpbusd_avx_epi32)
DEFINE_VNNI_KERNEL(avx512_vnni, AVX512_VNNI, _mm256_dpbusd_epi32)

VECTOR_TARGET static void multiply_avx2(const Dp4aProblem *problem, float *result) {
    multiply_blocks(problem, result, dot_avx2);
}

VECTOR_TARGET static void multiply_widened(const Dp4aProblem *problem, float *result) {
    multiply_blocks(problem, result, dot_widened);
}

static Dp4aKernelSet kernel_set(const char *backend, const char *instruction, Dp4aKernel packed) {
    return (Dp4aKernelSet){backend,          instruction, packed,      "VPMADDWD",
                           multiply_widened, read_linear, read_streams};
}

size_t dp4a_x86_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]) {
    size_t count = 0;
    if (!vector_available())
        return 0;
    sets[count++] = kernel_set("avx2", "VPMADDUBSW", multiply_avx2);
    if (cpu_has(FEATURE_AVX_VNNI))
        sets[count++] = kernel_set("avx-vnni", "VPDPBUSD", multiply_avx_vnni);
    if (cpu_has(FEATURE_AVX512_VNNI))
        sets[count++] = kernel_set("avx512-vnni", "VPDPBUSD", multiply_avx512_vnni);
    return count;
}
#endif
