/* The lines that tell a table's reader whose figures it holds. */
#ifndef PERFDB_QUERY_LEGEND_H
#define PERFDB_QUERY_LEGEND_H

#include "base/buffer.h"
#include "query/report.h"
#include "store/timings.h"

/* Start from {0}; the holder calls legend_release. */
typedef struct {
    ARRAY(const Source *) sources;
    CoreList warned;
    bool failed;
} Legend;

/* Notes the row's source for legend_print. */
void legend_add(Legend *legend, const Timing *row);

/* Prints a warning the first time that a core shows a borrowed model. */
void legend_warn(Legend *legend, Report *report, const StoredCore *core, const char *model);

/* A line for each source noted. */
bool legend_print(const Legend *legend, Report *report, bool shows_credit, Error *error);

/* Indented lines: a source's identity, method, credit, licence, citation and checksum. */
void legend_print_credit(Report *report, const Source *source);

void legend_release(Legend *legend);

#endif
