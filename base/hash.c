#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

/* Inlined, so that no command pays for loading one more library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_span(Span bytes) {
    return XXH3_64bits(bytes.size ? bytes.data : "", bytes.size);
}

Digest hash_digest(Span bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.size ? bytes.data : "", bytes.size);
    Digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
             (uint64_t)hash.low64);
    return digest;
}
