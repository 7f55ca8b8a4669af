/* Reads the file that `perfdb measure --output` writes. */
#ifndef PERFDB_INGEST_IMPORT_RESULT_H
#define PERFDB_INGEST_IMPORT_RESULT_H

#include "isa/result.h"

/* It claims any JSON object, so that a damaged file gets its fault named: ask it last. */
bool result_file_recognise(Span text);

/* `text` must be followed by a NUL. `core`, unless NULL, renames the file's only core. An error names the
 * place of the fault, but not the file. The caller releases `set` either way. */
bool result_file_read(Span text, const char *core, ResultSet *set, Error *error);

#endif
