/* Which scheduling models issue in order. */
#ifndef PERFDB_STORE_ISSUE_ORDER_H
#define PERFDB_STORE_ISSUE_ORDER_H

#include "store/store.h"

bool store_set_in_order(Store *store, RowId model, bool is_in_order, Error *error);

/* By the most trusted model of the core; false where it has none. */
bool store_is_in_order(Store *store, RowId core, bool *is_in_order, Error *error);

#endif
