/* The report of `perfdb kernels`. */
#ifndef PERFDB_QUERY_KERNELS_KERNELS_H
#define PERFDB_QUERY_KERNELS_KERNELS_H

#include "query/format.h"
#include "store/kernels.h"

#include <stdio.h>

typedef struct {
    TextList suites;  /* none for all */
    TextList devices; /* each is part of a device's name, a core, or the start of a run's id */
    /* Those that can be measured. A name outside these and the database is bad input. */
    TextList known_suites;
    ReportFormat format;
} KernelsRequest;

/* A suite or device without figures is ERROR_NO_MATCH, after the rest is printed. `printed` gets the number
 * of figures. */
bool kernels_report(Store *store, const KernelsRequest *request, FILE *stream, size_t *printed, Error *error);

/* The tables for one suite's figures, which are in the store's order. */
bool kernels_print_suite(const KernelFigure *figures, size_t count, FILE *stream, Error *error);

#endif
