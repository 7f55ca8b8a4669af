#include "query/dump.h"

#include "base/interrupt.h"
#include "query/timing_fields.h"

static bool dump_form(const Reader *reader, const StoredForm *form, const StoredCore *core, bool keeps_best,
                      TimingList *rows, Report *report, Error *error) {
    Arena arena = {0};
    bool dumped = interrupt_check(error) && timings_read(reader, form, core, &arena, rows, error);
    for (size_t i = 0; dumped && i < rows->count; i++) {
        if (keeps_best && !timings_leads(rows, &rows->items[i]))
            continue;
        report_timing(report, &rows->items[i]);
        dumped = report_end_row(report, error);
    }
    arena_release(&arena);
    return dumped;
}

bool dump_timings(const Reader *reader, const CoreList *cores, bool keeps_best, FILE *stream,
                  ReportFormat format, Error *error) {
    static const ReportColumn columns[] = {TIMING_COLUMNS};
    Arena arena = {0};
    FormList forms[ISA_COUNT] = {{0}};
    TimingList rows = {0};
    Report *const report = report_begin(stream, format, columns, COUNT_OF(columns), error);
    bool dumped = report != NULL;
    for (size_t i = 0; dumped && i < cores->count; i++) {
        const StoredCore *const core = cores->items[i];
        FormList *const own = &forms[core->isa];
        dumped = own->count > 0 || forms_find(reader, FORMS_BY_ISA, isa_name(core->isa), &arena, own, error);
        for (size_t j = 0; dumped && j < own->count; j++)
            dumped = dump_form(reader, &own->items[j], core, keeps_best, &rows, report, error);
    }
    for (size_t isa = 0; isa < ISA_COUNT; isa++)
        ARRAY_RELEASE(&forms[isa]);
    ARRAY_RELEASE(&rows);
    arena_release(&arena);
    return report_finish(report, dumped, error);
}
