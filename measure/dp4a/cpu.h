/* The CPU's dp4a kernels. Each ISA's file offers sets of them. */
#ifndef PERFDB_MEASURE_DP4A_CPU_H
#define PERFDB_MEASURE_DP4A_CPU_H

#include "measure/dp4a/problem.h"

/* Rows that a kernel works on at once, to share the loads of the vector. They are taken a quarter of the
 * matrix apart, so that each is one unbroken stream for the prefetcher. */
enum { DP4A_STREAMS = 4, DP4A_MAX_KERNEL_SETS = 3 };

typedef void (*Dp4aKernel)(const Dp4aProblem *problem, float *result);

typedef struct {
    const char *backend;
    const char *packed_instruction;
    Dp4aKernel packed; /* NULL where the CPU has no dot of bytes */
    const char *unpacked_instruction;
    Dp4aKernel unpacked;
    Dp4aKernel read_linear;
    Dp4aKernel read_streams;
} Dp4aKernelSet;

/* Fills in the sets that this CPU can run, and gives their number. */
size_t dp4a_x86_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]);
size_t dp4a_arm_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]);

#endif
