/* Libraries that are loaded at run time, so that one binary starts everywhere. */
#ifndef PERFDB_BASE_DYNAMIC_H
#define PERFDB_BASE_DYNAMIC_H

#include "base/error.h"

#include <stddef.h>

/* A function to look up, and where its pointer goes in the caller's struct of function pointers. */
typedef struct {
    const char *name;
    size_t offset;
    bool optional; /* left NULL when it is missing */
} DynamicSymbol;

#define DYNAMIC_SYMBOL(Api, member, name) {(name), offsetof(Api, member), false}
#define DYNAMIC_OPTIONAL(Api, member, name) {(name), offsetof(Api, member), true}

/* Fills `api` from the first of `files` (ending in NULL) that loads and has every required symbol.
 * The library stays loaded: drivers keep threads and exit handlers that outlive their users.
 * On failure the error (ERROR_ENVIRONMENT) says why; the caller adds what to install. */
bool dynamic_load(const char *const *files, const DynamicSymbol *symbols, size_t count, void *api,
                  Error *error);

#endif
