/* Figures that llvm-mca prints but that mean nothing. */
#ifndef PERFDB_INGEST_DUMMIES_H
#define PERFDB_INGEST_DUMMIES_H

#include "ingest/pricing.h"

/* Turns each such cost of the list into a gap with its reason. */
void replace_dummy_costs(PriceList *list);

#endif
