#include "query/dump.h"

#include "base/interrupt.h"
#include "query/figure_cells.h"
#include "query/timing_fields.h"

typedef struct {
    const Reader *reader;
    bool keeps_best;
    Report *report;
    TimingList rows;
    FigureCells figures;
} Dump;

static bool dump_form(Dump *dump, const StoredForm *form, const StoredCore *core, Error *error) {
    Arena arena = {0};
    bool dumped =
        interrupt_check(error) && timings_read(dump->reader, form, core, &arena, &dump->rows, error);
    ARRAY_EACH (const Timing, row, &dump->rows) {
        if (!dumped || (dump->keeps_best && !timings_leads(&dump->rows, row)))
            break;
        figure_cells_report_timing(&dump->figures, dump->report, row);
        dumped = report_end_row(dump->report, error);
    }
    arena_release(&arena);
    return dumped;
}

bool dump_timings(const Reader *reader, const CoreList *cores, bool keeps_best, FILE *stream,
                  ReportFormat format, Error *error) {
    static const ReportColumn columns[] = {TIMING_COLUMNS};
    Arena arena = {0};
    FormList forms[ISA_COUNT] = {{0}};
    Dump dump = {.reader = reader,
                 .keeps_best = keeps_best,
                 .report = report_begin(stream, format, columns, COUNT_OF(columns), error)};
    bool dumped = dump.report != NULL;
    for (size_t i = 0; dumped && i < cores->count; i++) {
        const StoredCore *const core = cores->items[i];
        FormList *const own = &forms[core->isa];
        dumped = own->count > 0 || forms_find(reader, FORMS_BY_ISA, isa_name(core->isa), &arena, own, error);
        for (size_t j = 0; dumped && j < own->count; j++)
            dumped = dump_form(&dump, &own->items[j], core, error);
    }
    dumped = report_finish(dump.report, dumped, error);
    for (size_t isa = 0; isa < ISA_COUNT; isa++)
        ARRAY_RELEASE(&forms[isa]);
    ARRAY_RELEASE(&dump.rows);
    figure_cells_release(&dump.figures);
    arena_release(&arena);
    return dumped;
}
