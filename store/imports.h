/* What importing needs beyond store_save_results. */
#ifndef PERFDB_STORE_IMPORTS_H
#define PERFDB_STORE_IMPORTS_H

#include "store/reader.h"

/* Removes what an earlier import of this file left: the source with its id, those copied from it (their ids
 * go on after a slash), and those with its checksum and either its file's name or its core. */
bool store_forget_import(Store *store, const Source *file, Error *error);

/* Removes the cores that have no rows left. */
bool store_drop_empty_cores(Store *store, Error *error);

/* Those of the `timings` and `kernels` views. */
bool store_count_rows(Store *store, size_t *rows, Error *error);

/* Copies every source of `other` that is not hidden. Measured and imported sources replace their namesakes.
 * An LLVM version that both have ends up with the cores of both. */
bool store_merge(Store *store, const Reader *other, Error *error);

#endif
