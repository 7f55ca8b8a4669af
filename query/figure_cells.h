/* Hundreds of forms share each cost, so a long report formats the cells of its figures once. */
#ifndef PERFDB_QUERY_FIGURE_CELLS_H
#define PERFDB_QUERY_FIGURE_CELLS_H

#include "base/map.h"
#include "query/report.h"
#include "store/timings.h"

/* For one run of cells in one report, on the rows that timings_read gives from one reader. Start from {0},
 * and call figure_cells_release after report_finish. */
typedef struct {
    Map places;
    ARRAY(ReportCells) cells;
    Arena arena;
} FigureCells;

/* Fills the cells as they were for an earlier row that differs only in its form. False if there was none. */
bool figure_cells_repeat(const FigureCells *known, Report *report, const Timing *row);
/* Remembers the cells filled since `mark`, if there is room. */
void figure_cells_keep(FigureCells *known, const Report *report, ReportMark mark, const Timing *row);

/* report_timing, through those two. */
void figure_cells_report_timing(FigureCells *known, Report *report, const Timing *row);

void figure_cells_release(FigureCells *known);

#endif
