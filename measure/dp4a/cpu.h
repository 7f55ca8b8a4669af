/* The CPU's dp4a kernels. Each ISA's file offers sets of them. */
#ifndef PERFDB_MEASURE_DP4A_CPU_H
#define PERFDB_MEASURE_DP4A_CPU_H

#include "measure/dp4a/problem.h"

enum { DP4A_MAX_KERNEL_SETS = 3 };

/* The weights and scales, rearranged once so that each lane of a vector has a row of its own. */
typedef struct Dp4aPanel Dp4aPanel;

/* The caller frees them. NULL when memory ran out. */
Dp4aPanel *dp4a_make_panels(const Dp4aProblem *problem);

typedef void (*Dp4aKernel)(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result);

typedef struct {
    const char *backend;
    const char *packed_instruction;
    Dp4aKernel packed; /* NULL where the CPU has no dot of bytes */
    const char *unpacked_instruction;
    Dp4aKernel unpacked;
} Dp4aKernelSet;

/* Fills in the sets that this CPU can run, and gives their number. Call it only where vector_available. */
size_t dp4a_find_kernels(Dp4aKernelSet sets[DP4A_MAX_KERNEL_SETS]);

/* They load every byte of the panels, and do as little else as keeps the loads alive. */
void dp4a_read_linear(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result);
void dp4a_read_streams(const Dp4aProblem *problem, const Dp4aPanel *panels, float *result);

#endif
