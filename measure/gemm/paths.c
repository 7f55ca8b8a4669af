#include "measure/gemm/paths.h"

#include <limits.h>
#include <string.h>

float *gemm_allocate(size_t size, size_t count) {
    return aligned_alloc(GEMM_ALIGNMENT, count * size * size * sizeof(float));
}

static size_t matrices_packed(GemmPath path) {
    return path.direct_b ? 1 : 2;
}

static void zero_buffers(const GemmJob *job, float *packed) {
    const size_t size = job->problem->size;
    memset(packed, 0, matrices_packed(job->path) * size * size * sizeof(float));
    harness_keep(packed);
}

static float *heap_buffers(const GemmJob *job) {
    float *const packed = gemm_allocate(job->problem->size, matrices_packed(job->path));
    job->problem->out_of_memory |= !packed;
    return packed;
}

static float *packed_b(const GemmProblem *problem, float *packed) {
    return packed + problem->size * problem->size;
}

static void compute(const GemmJob *job, float *packed, size_t repeats) {
    const GemmProblem *const problem = job->problem;
    const GemmBackend *const backend = problem->backend;
    const size_t size = problem->size;
    const GemmB b = job->path.direct_b ? (GemmB){problem->b, size, GEMM_STRIP}
                                       : (GemmB){packed_b(problem, packed), GEMM_STRIP, GEMM_STRIP * size};
    if (backend->switch_on)
        backend->switch_on();
    while (repeats--)
        backend->compute(packed, b, problem->c, size);
    if (backend->switch_off)
        backend->switch_off();
}

void gemm_run_allocate(void *job, size_t repeats) {
    for (float *packed; repeats-- && (packed = heap_buffers(job)); free(packed))
        zero_buffers(job, packed);
}

void gemm_run_pack_a(void *job, size_t repeats) {
    const GemmProblem *const problem = ((GemmJob *)job)->problem;
    while (repeats--)
        problem->backend->pack_a(problem->a, problem->packed, problem->size);
}

void gemm_run_pack_b(void *job, size_t repeats) {
    const GemmProblem *const problem = ((GemmJob *)job)->problem;
    while (repeats--)
        problem->backend->pack_b(problem->b, packed_b(problem, problem->packed), problem->size);
}

void gemm_run_switch(void *job, size_t repeats) {
    const GemmBackend *const backend = ((GemmJob *)job)->problem->backend;
    while (repeats--) {
        backend->switch_on();
        backend->switch_off();
    }
}

void gemm_run_compute(void *job, size_t repeats) {
    compute(job, ((GemmJob *)job)->problem->packed, repeats);
}

static inline __attribute__((always_inline)) void pack_and_compute(const GemmJob *job, float *packed) {
    const GemmProblem *const problem = job->problem;
    if (job->path.zeroed)
        zero_buffers(job, packed);
    problem->backend->pack_a(problem->a, packed, problem->size);
    if (!job->path.direct_b)
        problem->backend->pack_b(problem->b, packed_b(problem, packed), problem->size);
    compute(job, packed, 1);
}

static __attribute__((noinline)) void multiply(const GemmJob *job) {
    const size_t size = job->problem->size;
    if (job->path.buffers == BUFFERS_REUSED) {
        pack_and_compute(job, job->problem->packed);
    } else if (job->path.buffers == BUFFERS_STACK) {
        /* No larger than needed, since compilers touch every page of a frame. */
        const size_t bytes = matrices_packed(job->path) * size * size * sizeof(float);
        pack_and_compute(job, __builtin_alloca_with_align(bytes, (size_t)GEMM_ALIGNMENT * CHAR_BIT));
    } else {
        float *const packed = heap_buffers(job);
        if (packed)
            pack_and_compute(job, packed);
        free(packed);
    }
}

void gemm_run_whole(void *job, size_t repeats) {
    while (repeats--)
        multiply(job);
}

void gemm_run_by_hand(void *job, size_t repeats) {
    for (float *packed; repeats-- && (packed = heap_buffers(job)); free(packed))
        pack_and_compute(job, packed);
}

void gemm_run_blas(void *job, size_t repeats) {
    const GemmProblem *const problem = ((GemmJob *)job)->problem;
    while (repeats--)
        blas_multiply(&problem->blas, problem->a, problem->b, problem->c, problem->size);
}
