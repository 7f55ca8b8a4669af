/* The report of `coverage`: counts by status, each gap with its reason, and the opcodes left out. */
#ifndef PERFDB_QUERY_GAPS_H
#define PERFDB_QUERY_GAPS_H

#include "query/report.h"
#include "store/reader.h"

typedef struct {
    const CoreList *cores;
    bool is_brief;    /* a table gives only each core's counts */
    bool lists_names; /* a table names every opcode, not just the first few */
} GapsPlan;

bool gaps_print(const Reader *reader, const GapsPlan *plan, FILE *stream, ReportFormat format, Error *error);

#endif
