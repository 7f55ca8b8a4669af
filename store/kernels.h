/* Reads the figures of the microkernel suites. */
#ifndef PERFDB_STORE_KERNELS_H
#define PERFDB_STORE_KERNELS_H

#include "base/arena.h"
#include "base/array.h"
#include "isa/row.h"
#include "store/store.h"

typedef struct {
    KernelRow row;        /* `isa` counts only where there is a core */
    const Source *source; /* one for each run, with its id, credit and details */
} KernelFigure;

typedef ARRAY(KernelFigure) KernelFigures;

/* Appends every figure: by suite, then the newest run first, then as they were measured. What they point to
 * is in `arena`. */
bool store_read_kernels(Store *store, Arena *arena, KernelFigures *figures, Error *error);

#endif
