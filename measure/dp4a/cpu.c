#include "measure/dp4a/cpu.h"

#include "measure/dp4a/engine.h"
#include "measure/vector.h"

typedef struct {
    Dp4aEngine engine;
    Dp4aKernel kernels[DP4A_METHODS];
    Dp4aPanel *panels;
} CpuEngine;

static void multiply_scalar(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result) {
    (void)panels;
    const int8_t *weights = problem->weights;
    const float *scale = problem->scales;
    for (size_t row = 0; row < problem->size; row++) {
        float sum = 0;
        for (size_t column = 0; column < problem->size; column += DP4A_BLOCK, weights += DP4A_BLOCK) {
            int32_t dot = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < DP4A_BLOCK; i++) {
                int32_t product = weights[i] * problem->vector[column + i];
                __asm__("" : "+r"(product)); /* or the compiler would vectorise the baseline */
                dot += product;
            }
            sum += *scale++ * (float)dot;
        }
        result[row] = sum;
    }
}

static bool multiply(Dp4aEngine *engine, const Dp4aProblem *problem, Dp4aMethod method, size_t batch,
                     float *result, double *nanoseconds, Error *error) {
    (void)error;
    const CpuEngine *cpu = (CpuEngine *)engine;
    const double start = harness_now();
    for (size_t i = 0; i < batch; i++)
        cpu->kernels[method](problem, cpu->panels, result);
    *nanoseconds = harness_now() - start;
    return true;
}

#if HAVE_VECTORS
static bool load(Dp4aEngine *engine, const Dp4aProblem *problem, Error *error) {
    CpuEngine *cpu = (CpuEngine *)engine;
    cpu->panels = dp4a_make_panels(problem);
    return cpu->panels || FAIL_MEMORY(error);
}

static void unload(Dp4aEngine *engine) {
    free(((CpuEngine *)engine)->panels);
}

static CpuEngine vector_engine(const Dp4aKernelSet *set) {
    return (CpuEngine){
        .engine = {.backend = set->backend,
                   .instructions = {set->packed_instruction, set->unpacked_instruction, "multiply-add",
                                    "load", "load"},
                   .load = load,
                   .unload = unload,
                   .multiply = multiply},
        .kernels = {set->packed, set->unpacked, multiply_scalar, dp4a_read_linear, dp4a_read_streams},
    };
}
#endif

static size_t find_engines(CpuEngine engines[DP4A_MAX_KERNEL_SETS]) {
#if HAVE_VECTORS
    if (vector_available()) {
        Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS];
        const size_t count = dp4a_find_kernels(sets);
        for (size_t i = 0; i < count; i++)
            engines[i] = vector_engine(&sets[i]);
        return count;
    }
#endif
    engines[0] = (CpuEngine){
        .engine = {.backend = "scalar", .instructions[DP4A_SCALAR] = "multiply-add", .multiply = multiply},
        .kernels[DP4A_SCALAR] = multiply_scalar,
    };
    return 1;
}

void dp4a_cpu_list(Buffer *found) {
    CpuEngine engines[DP4A_MAX_KERNEL_SETS];
    const size_t count = find_engines(engines);
    for (size_t i = 0; i < count; i++)
        buffer_format(found, "%s%s", i == 0 ? "CPU: " : ", ", engines[i].engine.backend);
}

bool dp4a_cpu_measure(const Dp4aJob *job, Error *error) {
    CpuEngine engines[DP4A_MAX_KERNEL_SETS];
    const size_t count = find_engines(engines);
    for (size_t i = 0; i < count; i++)
        if (!dp4a_measure(job, &engines[i].engine, error))
            return false;
    return true;
}
