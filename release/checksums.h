/* Published SHA-256 checksums. */
#ifndef PERFDB_RELEASE_CHECKSUMS_H
#define PERFDB_RELEASE_CHECKSUMS_H

#include "base/span.h"

enum { CHECKSUM_DIGITS = 64 };

bool checksum_is_valid(Span text);

/* Looks for `file` in what sha256sum or shasum wrote, with or without --tag. A line without a name is for any
 * file. The checksum borrows from `list`. */
bool checksum_find(Span list, Span file, Span *checksum);

#endif
