#include "query/figure_cells.h"

#include "query/timing_fields.h"

enum { MOST_KEPT = 20000 };

typedef struct {
    uintptr_t core;
    uintptr_t source;
    uintptr_t measured_on;
    uintptr_t figures;
    uintptr_t step_and_flags;
} Key;

static Key key_of(const Timing *row) {
    const unsigned flags = 32U * timing_is_mispriced(row) + 16U * row->needs_vex + 8U * row->is_optional +
                           4U * row->has_best_latency + 2U * row->has_best_rthroughput + row->is_best;
    return (Key){(uintptr_t)row->core, (uintptr_t)row->source, (uintptr_t)row->measured_on,
                 row->figures_place, 64U * row->step + flags};
}

bool figure_cells_repeat(const FigureCells *known, Report *report, const Timing *row) {
    const Key key = key_of(row);
    size_t place = 0;
    if (!map_find(&known->places, (Span){(const char *)&key, sizeof key}, &place))
        return false;
    report_repeat(report, known->cells.items[place]);
    return true;
}

void figure_cells_keep(FigureCells *known, const Report *report, ReportMark mark, const Timing *row) {
    const Key key = key_of(row);
    if (known->cells.count == MOST_KEPT)
        return;
    const ReportCells cells = report_keep(report, mark, &known->arena);
    if (!known->arena.failed && ARRAY_PUSH(&known->cells, cells))
        (void)map_put(&known->places, (Span){(const char *)&key, sizeof key}, known->cells.count - 1);
}

void figure_cells_report_timing(FigureCells *known, Report *report, const Timing *row) {
    report_timing_names(report, row);
    if (!figure_cells_repeat(known, report, row)) {
        const ReportMark mark = report_mark(report);
        report_timing_figures(report, row);
        figure_cells_keep(known, report, mark, row);
    }
    report_timing_class(report, row);
}

void figure_cells_release(FigureCells *known) {
    map_release(&known->places);
    ARRAY_RELEASE(&known->cells);
    arena_release(&known->arena);
}
