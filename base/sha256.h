/* SHA-256, for checksums that people compare with sha256sum's. */
#ifndef PERFDB_BASE_SHA256_H
#define PERFDB_BASE_SHA256_H

#include "base/span.h"

typedef struct {
    char hex[65];
} Sha256;

Sha256 sha256_of(Span bytes);

#endif
