/* CSV fields that a spreadsheet shows as text, and that read back unchanged. */
#ifndef PERFDB_BASE_CSV_H
#define PERFDB_BASE_CSV_H

#include "base/buffer.h"

/* Appends one field, quoted where needed. Text that would run as a formula gains a leading apostrophe. */
void csv_add_text(Buffer *csv, Span text);

/* Takes that apostrophe off a field that has been unquoted. */
Span csv_unguard(Span field);

#endif
