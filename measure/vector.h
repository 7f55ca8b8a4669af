/* One vector type for AVX2 and NEON, so that a kernel is written once. On other ISAs HAVE_VECTORS is 0
 * and only vector_available is defined. Loads and stores need no alignment. */
#ifndef PERFDB_MEASURE_VECTOR_H
#define PERFDB_MEASURE_VECTOR_H

#include "measure/machine.h"

#include <stdint.h>
#include <string.h>

/* Whether functions marked VECTOR_TARGET may be called. */
static inline bool vector_available(void) {
    return cpu_has(FEATURE_NEON) || (cpu_has(FEATURE_AVX2_FMA) && cpu_has(FEATURE_F16C));
}

#if defined(__x86_64__)
#include <immintrin.h>
#define HAVE_VECTORS 1
#define VECTOR_FEATURES "avx2,fma,f16c"
#define VECTOR_TARGET __attribute__((target(VECTOR_FEATURES)))
#define VECTOR_NAME "avx2"
enum { LANES = 8 };
#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAVE_VECTORS 1
#define VECTOR_TARGET
#define VECTOR_NAME "neon"
enum { LANES = 4 };
#else
#define HAVE_VECTORS 0
#endif

#if HAVE_VECTORS
#define VECTOR_INLINE VECTOR_TARGET __attribute__((always_inline)) static inline
/* Before a loop of a few constant turns, so that the arrays that it indexes become registers. */
#if defined(__clang__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Integers __attribute__((vector_size(4 * LANES)));
typedef uint32_t Words __attribute__((vector_size(4 * LANES)));

VECTOR_INLINE Integers vector_load_bits(const void *from) {
    Integers bits;
    memcpy(&bits, from, sizeof bits);
    return bits;
}

VECTOR_INLINE void vector_store_bits(void *to, Integers bits) {
    memcpy(to, &bits, sizeof bits);
}

VECTOR_INLINE Floats vector_load(const float *from) {
    return (Floats)vector_load_bits(from);
}

VECTOR_INLINE void vector_store(float *to, Floats values) {
    vector_store_bits(to, (Integers)values);
}

#if defined(__x86_64__)
VECTOR_INLINE Floats vector_of(float value) {
    return _mm256_set1_ps(value);
}

/* a * b + c */
VECTOR_INLINE Floats vector_fma(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

VECTOR_INLINE Floats vector_max(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

VECTOR_INLINE float vector_sum(Floats values) {
    __m128 sum = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    sum += _mm_movehl_ps(sum, sum);
    return sum[0] + sum[1];
}

/* The sum of each of four vectors. */
VECTOR_INLINE void vector_store_sums(float *to, const Floats four[4]) {
    const __m256 sums = _mm256_hadd_ps(_mm256_hadd_ps(four[0], four[1]), _mm256_hadd_ps(four[2], four[3]));
    _mm_storeu_ps(to, _mm256_castps256_ps128(sums) + _mm256_extractf128_ps(sums, 1));
}
#else
VECTOR_INLINE Floats vector_of(float value) {
    return vdupq_n_f32(value);
}

VECTOR_INLINE Floats vector_fma(Floats a, Floats b, Floats c) {
    return vfmaq_f32(c, a, b);
}

VECTOR_INLINE Floats vector_max(Floats a, Floats b) {
    return vmaxq_f32(a, b);
}

VECTOR_INLINE float vector_sum(Floats values) {
    return vaddvq_f32(values);
}

VECTOR_INLINE void vector_store_sums(float *to, const Floats four[4]) {
    vst1q_f32(to, vpaddq_f32(vpaddq_f32(four[0], four[1]), vpaddq_f32(four[2], four[3])));
}
#endif

#endif
#endif
