/* Pieces of Intel-syntax lines, for the sets that label x86 operands by their class. All text is static. */
#ifndef PERFDB_INGEST_IMPORT_INTEL_H
#define PERFDB_INGEST_IMPORT_INTEL_H

#include "base/buffer.h"

/* Vector registers from here on select the EVEX encoding. */
enum { INTEL_FIRST_EVEX = 16 };

/* Appends a general register of 8, 16, 32 or 64 bits. Different numbers below 4 give different registers,
 * none of which has a short encoding or a fixed use. False for another width. */
bool intel_add_general(Buffer *line, int64_t bits, size_t number);

/* Appends "dword ptr [rdi]", or a bare address for a width that has no name. */
void intel_add_memory(Buffer *line, int64_t bits);

/* Appends a number that needs all of 8, 16, 32 or 64 bits. */
void intel_add_immediate(Buffer *line, int64_t bits);

/* Takes the digits off the front of `text`; 0 when there are none. */
int64_t intel_take_number(Span *text);

#endif
