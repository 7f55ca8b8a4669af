#include "measure/dp4a/cpu.h"

#include "measure/dp4a/engine.h"

typedef struct {
    Dp4aEngine engine;
    Dp4aKernel kernels[DP4A_METHODS];
} CpuEngine;

static void multiply_scalar(const Dp4aProblem *problem, float *result) {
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

static size_t find_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]) {
#if defined(__x86_64__)
    const size_t count = dp4a_x86_kernels(sets);
#elif defined(__aarch64__)
    const size_t count = dp4a_arm_kernels(sets);
#else
    const size_t count = 0;
#endif
    if (count > 0)
        return count;
    sets[0] = (Dp4aKernelSet){.backend = "scalar"};
    return 1;
}

static bool multiply(Dp4aEngine *engine, const Dp4aProblem *problem, Dp4aMethod method, size_t batch,
                     float *result, double *nanoseconds, Error *error) {
    (void)error;
    const Dp4aKernel kernel = ((CpuEngine *)engine)->kernels[method];
    const double start = harness_now();
    for (size_t i = 0; i < batch; i++)
        kernel(problem, result);
    *nanoseconds = harness_now() - start;
    return true;
}

void dp4a_cpu_list(Buffer *found) {
    Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS];
    const size_t count = find_kernels(sets);
    for (size_t i = 0; i < count; i++)
        buffer_format(found, "%s%s", i == 0 ? "CPU: " : ", ", sets[i].backend);
}

bool dp4a_cpu_measure(const Dp4aJob *job, Error *error) {
    Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS];
    const size_t count = find_kernels(sets);
    for (const Dp4aKernelSet *set = sets; set < sets + count; set++) {
        const char *loads = set->read_linear ? "vector loads" : NULL;
        CpuEngine cpu = {
            .engine = {.backend = set->backend,
                       .instructions = {set->packed_instruction, set->unpacked_instruction, "multiply-add",
                                        loads, loads},
                       .multiply = multiply},
            .kernels = {set->packed, set->unpacked, multiply_scalar, set->read_linear, set->read_streams},
        };
        if (!dp4a_measure(job, &cpu.engine, error))
            return false;
    }
    return true;
}
