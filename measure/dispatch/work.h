/* The work that the dispatch suite hands to threads. */
#ifndef PERFDB_MEASURE_DISPATCH_WORK_H
#define PERFDB_MEASURE_DISPATCH_WORK_H

#include "base/error.h"

#include <stddef.h>

enum { DISPATCH_KERNELS = 2, DISPATCH_SIZES = 9, DISPATCH_MAX_SIZE = 262144 };

typedef struct {
    const char *name;
    size_t outputs; /* floats written per element */
    void (*run)(const float *input, float *output, size_t count);
    double (*reference)(float input, size_t which_output);
} DispatchKernel;

extern const DispatchKernel dispatch_kernels[DISPATCH_KERNELS];
extern const size_t dispatch_sizes[DISPATCH_SIZES];

/* Start from {0}; the holder calls dispatch_work_release. */
typedef struct {
    const DispatchKernel *kernel;
    float *input;
    float *output;
    float *expected;
    size_t size;
    size_t chunk; /* elements to a thread; the last may get fewer, or none */
} DispatchWork;

bool dispatch_work_make(DispatchWork *work, const DispatchKernel *kernel, Error *error);
void dispatch_work_release(DispatchWork *work);

/* Cuts `size` elements into one chunk per thread, and wipes the output. */
void dispatch_work_split(DispatchWork *work, size_t size, size_t threads);
/* A PoolTask on a DispatchWork. */
void dispatch_work_chunk(void *work, size_t index);
/* False, with the first wrong element, unless all of the output matches the reference. */
bool dispatch_work_check(const DispatchWork *work, Error *error);

#endif
