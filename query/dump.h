/* Streams a database's timings as CSV or JSON, in constant memory. */
#ifndef PERFDB_QUERY_DUMP_H
#define PERFDB_QUERY_DUMP_H

#include "query/report.h"
#include "store/reader.h"

/* Core by core, in the order of forms. */
bool dump_timings(const Reader *reader, const CoreList *cores, bool keeps_best, FILE *stream,
                  ReportFormat format, Error *error);

#endif
