/* Fast hashes for tables and cache keys. They do not resist an attacker. */
#ifndef PERFDB_BASE_HASH_H
#define PERFDB_BASE_HASH_H

#include "base/span.h"

typedef struct {
    char hex[33];
} Digest;

uint64_t hash_span(Span bytes);
Digest hash_digest(Span bytes);

#endif
