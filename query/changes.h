/* The report of `diff`: what changed from one database to another. */
#ifndef PERFDB_QUERY_CHANGES_H
#define PERFDB_QUERY_CHANGES_H

#include "query/report.h"
#include "store/reader.h"

typedef struct {
    const Reader *old;
    const Reader *new;
    const CoreList *cores; /* of either database; NULL for all */
    size_t table_limit;    /* lines per core and per ISA; JSON and CSV are always whole */
} ChangesPlan;

bool changes_print(const ChangesPlan *plan, FILE *stream, ReportFormat format, Error *error);

#endif
