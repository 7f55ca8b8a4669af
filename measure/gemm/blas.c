#include "measure/gemm/blas.h"

#include "base/array.h"
#include "base/dynamic.h"
#include "measure/machine.h"

#include <strings.h>

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANSPOSE = 111 };

static const char *const FILES[] = {
#ifdef __APPLE__
    "/System/Library/Frameworks/Accelerate.framework/Accelerate",
#else
    "libopenblas.so.0", "libopenblas.so",
#endif
    NULL};

static const DynamicSymbol SYMBOLS[] = {
    DYNAMIC_SYMBOL(Blas, sgemm, "cblas_sgemm"),
    DYNAMIC_OPTIONAL(Blas, set_threads, "openblas_set_num_threads"),
    DYNAMIC_OPTIONAL(Blas, configuration, "openblas_get_config"),
    DYNAMIC_OPTIONAL(Blas, kernel_name, "openblas_get_corename"),
    DYNAMIC_OPTIONAL(Blas, forget_kernel, "gotoblas_dynamic_quit"),
    DYNAMIC_OPTIONAL(Blas, choose_kernel, "gotoblas_dynamic_init"),
};

/* On a CPU newer than itself OpenBLAS falls back to an SSE kernel, against which anything looks fast. */
static void replace_fallback_kernel(const Blas *blas) {
    if (!blas->kernel_name || !blas->forget_kernel || !blas->choose_kernel || !cpu_has(FEATURE_AVX2_FMA))
        return;
    const char *const kernel = blas->kernel_name();
    const bool fallback = strcasecmp(kernel, "Prescott") == 0 || strcasecmp(kernel, "Barcelona") == 0;
    if (fallback &&
        setenv("OPENBLAS_CORETYPE", cpu_has(FEATURE_AVX512_VNNI) ? "SkylakeX" : "Haswell", 1) == 0) {
        blas->forget_kernel();
        blas->choose_kernel();
    }
}

bool blas_load(Blas *blas, Error *error) {
    *blas = (Blas){0};
    /* Both libraries read their thread count as they load. */
    if (setenv("OPENBLAS_NUM_THREADS", "1", 1) != 0 || setenv("VECLIB_MAXIMUM_THREADS", "1", 1) != 0)
        return FAIL_MEMORY(error);
    if (!dynamic_load(FILES, SYMBOLS, COUNT_OF(SYMBOLS), blas, error))
        return false;
    if (blas->set_threads)
        blas->set_threads(1);
    replace_fallback_kernel(blas);
    return true;
}

const char *blas_describe(const Blas *blas) {
    return blas->configuration ? blas->configuration() : "Accelerate";
}

void blas_multiply(const Blas *blas, const float *a, const float *b, float *c, size_t size) {
    const int n = (int)size;
    blas->sgemm(CBLAS_ROW_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_NO_TRANSPOSE, n, n, n, 1, a, n, b, n, 1, c, n);
}
