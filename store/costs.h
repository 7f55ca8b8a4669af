/* The figures that rows share, read once per Reader. For the files of this folder alone. */
#ifndef PERFDB_STORE_COSTS_H
#define PERFDB_STORE_COSTS_H

#include "store/timings.h"

/* NULL when memory ran out. costs_free takes NULL. */
CostCache *costs_new(void);
void costs_free(CostCache *cache);

/* Fills the row's cost from the table `costs`. With `is_outcome` it is the table `outcomes`, which also gives
 * the note and the model. The strings are the reader's. */
bool costs_fill(const Reader *reader, RowId id, bool is_outcome, Timing *row, Error *error);

#endif
