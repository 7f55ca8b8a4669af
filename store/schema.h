/* Holds a file's schema against schema.sql, since a file from elsewhere may define anything. */
#ifndef PERFDB_STORE_SCHEMA_H
#define PERFDB_STORE_SCHEMA_H

#include "base/array.h"
#include "store/store.h"

/* A table, index or view that a user added. */
typedef struct {
    const char *type;
    const char *name;
    const char *sql;
} Addition;

typedef ARRAY(Addition) Additions;

/* Makes everything that schema.sql defines, in an empty database. */
bool schema_create(Store *store, Error *error);

/* Every table, index and view of schema.sql must be there as it is written, comments and spacing aside, and
 * there may be no trigger. What else the file defines goes into the store's `additions`. */
bool schema_check(Store *store, Error *error);

/* Appends the names of schema.sql's tables, in its order. They live in `arena`. */
bool schema_list_tables(Arena *arena, TextList *names, Error *error);

#endif
