/* Saves what was measured or imported. */
#ifndef PERFDB_STORE_RESULTS_H
#define PERFDB_STORE_RESULTS_H

#include "isa/row.h"
#include "store/store.h"

/* Everything is borrowed. */
typedef struct {
    const Source *source;
    const ResultRow *rows; /* at most one per form and core */
    size_t row_count;
    const KernelRow *kernels;
    size_t kernel_count;
} SourceRows;

/* Replaces all that the store holds from this source. Forms and cores are added as needed. */
bool store_save_results(Store *store, const SourceRows *rows, Error *error);

#endif
