/* Saves and loads what was measured or imported. */
#ifndef PERFDB_STORE_RESULTS_H
#define PERFDB_STORE_RESULTS_H

#include "isa/result.h"
#include "store/reader.h"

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

/* Removes the measured, imported and kernel rows of `sources`, a JSON list of their keys. */
bool store_drop_results(Store *store, const char *sources, Error *error);

/* One source's measured, imported and kernel rows, but not what a build priced. `set` starts
 * empty, and its source's strings are the reader's. */
bool store_load_results(const Reader *reader, const StoredSource *source, ResultSet *set, Error *error);

#endif
