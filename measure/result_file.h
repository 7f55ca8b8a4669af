/* Writes a run as the JSON that `perfdb import` reads. docs/kernels.md describes the format. */
#ifndef PERFDB_MEASURE_RESULT_FILE_H
#define PERFDB_MEASURE_RESULT_FILE_H

#include "base/buffer.h"
#include "isa/result.h"

/* Appends the document, a row to a line. The caller checks the buffer. */
void result_file_format(const ResultSet *set, Buffer *json);

#endif
