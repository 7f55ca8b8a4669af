/* Checks of a whole file. A check that could not be made is no finding: it fails with ERROR_ENVIRONMENT. */
#ifndef PERFDB_STORE_INTEGRITY_H
#define PERFDB_STORE_INTEGRITY_H

#include "store/store.h"

/* Reads every page. */
bool store_check_pages(Store *store, Error *error);

/* Also holds each index against its table, and follows every reference. */
bool store_check_integrity(Store *store, Error *error);

#endif
