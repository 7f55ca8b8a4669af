/* The reports of `cores` and `sources`: what a database holds. */
#ifndef PERFDB_QUERY_INVENTORY_H
#define PERFDB_QUERY_INVENTORY_H

#include "query/report.h"
#include "store/reader.h"

typedef struct {
    const TextList *names; /* names, aliases or globs; none for every core */
    bool has_isa;
    Isa isa;
    bool keeps_held; /* only cores that the database has */
} CoreSelection;

/* Every known core. `reader` may be {0}, when there is no database. */
bool inventory_print_cores(const Reader *reader, const CoreSelection *selection, FILE *stream,
                           ReportFormat format, Error *error);

bool inventory_print_sources(const Reader *reader, bool shows_credit, FILE *stream, ReportFormat format,
                             Error *error);

#endif
