/* The system's cblas_sgemm on one thread: Accelerate or OpenBLAS. */
#ifndef PERFDB_MEASURE_GEMM_BLAS_H
#define PERFDB_MEASURE_GEMM_BLAS_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int a_step, const float *b, int b_step, float beta, float *c, int c_step);
    /* Only OpenBLAS has the rest. */
    void (*set_threads)(int count);
    const char *(*configuration)(void);
    const char *(*kernel_name)(void);
    void (*forget_kernel)(void);
    void (*choose_kernel)(void);
} Blas;

bool blas_load(Blas *blas, Error *error);
/* Its name, version and kernel. The library owns the text. */
const char *blas_describe(const Blas *blas);
/* C += A * B for square row-major matrices. */
void blas_multiply(const Blas *blas, const float *a, const float *b, float *c, size_t size);

#endif
