#include "query/answer.h"

#include "base/text.h"
#include "query/timing_fields.h"

enum { CREDIT_COLUMNS = 4 };

static const ReportColumn data_columns[] = {
    TIMING_COLUMNS,      {.name = "term"},     {.name = "disagrees"}, {.name = "credit"},
    {.name = "license"}, {.name = "citation"}, {.name = "checksum"},
};

static const ReportColumn table_columns[] = {
    {.name = "core", .traits = COLUMN_SPARSE | COLUMN_WRAPS},
    {.name = "opcode", .traits = COLUMN_SPARSE},
    {.name = "variant", .traits = COLUMN_SPARSE | COLUMN_WRAPS},
    {.name = "asm", .traits = COLUMN_SPARSE | COLUMN_WRAPS | COLUMN_OPTIONAL},
    {.name = "latency", .traits = COLUMN_WRAPS},
    {.name = "rthroughput", .traits = COLUMN_WRAPS},
    {.name = "uops", .traits = COLUMN_SPARSE | COLUMN_OPTIONAL},
    {.name = "ports", .traits = COLUMN_WRAPS},
    {.name = "memory", .traits = COLUMN_SPARSE | COLUMN_OPTIONAL},
    {.name = "spread", .traits = COLUMN_SPARSE | COLUMN_OPTIONAL},
    {.name = "kind", .traits = COLUMN_OPTIONAL},
    {.name = "source", .traits = COLUMN_WRAPS},
};

bool answer_begin(Answer *answer, FILE *stream, ReportFormat format, Error *error) {
    const size_t data_count = COUNT_OF(data_columns) - (answer->shows_credit ? 0 : CREDIT_COLUMNS);
    answer->report = format == FORMAT_TABLE
                         ? report_begin(stream, format, table_columns, COUNT_OF(table_columns), error)
                         : report_begin(stream, format, data_columns, data_count, error);
    return answer->report != NULL;
}

void answer_start_form(Answer *answer, const Form *form) {
    if (answer->layout != LAYOUT_BY_FORM)
        return;
    report_break(answer->report);
    report_line(answer->report, STYLE_STRONG, "%s%s%s (%s)%s%s", form->opcode, form->variant[0] ? " " : "",
                form->variant, isa_name(form->isa), form->assembly ? ": " : "",
                form->assembly ? form->assembly : "");
}

static Disagreement contrast_with_best(const AnswerRow *shown) {
    const Timing *const best = shown->rivals->items;
    return shown->row == best ? (Disagreement){0} : timings_contrast(shown->row, best);
}

static bool add_data(Answer *answer, const AnswerRow *shown, Error *error) {
    Report *const report = answer->report;
    const Source *const source = shown->row->source;
    figure_cells_report_timing(&answer->figures, report, shown->row);
    report_text(report, shown->term);
    const Disagreement disagreement = contrast_with_best(shown);
    report_flag(report, disagreement.on_latency || disagreement.on_rthroughput);
    if (answer->shows_credit) {
        report_text(report, source->credit);
        report_text(report, source->license);
        report_text(report, source->citation);
        report_text(report, source->checksum);
    }
    return report_end_row(report, error);
}

static void add_names(Answer *answer, const AnswerRow *shown) {
    const Form *const form = &shown->row->form;
    const bool names_form = answer->layout != LAYOUT_BY_FORM;
    const TextStyle style = shown->follows_rival ? STYLE_FAINT : STYLE_PLAIN;
    if (answer->layout != LAYOUT_ONE_CORE)
        buffer_add_text(&answer->cell, core_label(shown->row->core));
    if (shown->alike && shown->alike->count > 0)
        buffer_format(&answer->cell, " +%zu", shown->alike->count);
    report_buffer(answer->report, &answer->cell, style);
    report_style(answer->report, style);
    report_text(answer->report, names_form ? form->opcode : NULL);
    report_style(answer->report, style);
    report_text(answer->report, names_form ? form->variant : NULL);
    report_text(answer->report, names_form && !shown->follows_rival ? form->assembly : NULL);
}

static void note_origin(Answer *answer, const AnswerRow *shown, const Timing *origin) {
    legend_add(&answer->legend, origin);
    if (!timing_is_borrowed(origin) || origin->measured_on)
        return;
    if (shown->alike)
        answer->has_grouped_borrower = true;
    else
        legend_warn(&answer->legend, answer->report, origin->core, origin->model);
}

/* Ends a figure's cell: it says so if it came from another row, or disagrees with the best one. */
static void put_figure(Answer *answer, const AnswerRow *shown, const Timing *origin, bool disagrees) {
    if (origin->source != shown->row->source) {
        buffer_add_text(&answer->cell, " [");
        describe_origin(&answer->cell, origin, shown->rivals);
        buffer_add_char(&answer->cell, ']');
        answer->has_filled_figure = true;
    }
    buffer_add_text(&answer->cell, disagrees ? " !" : "");
    answer->has_disagreement |= disagrees;
    report_buffer(answer->report, &answer->cell, disagrees ? STYLE_BAD : STYLE_PLAIN);
}

static void add_ports(Answer *answer, const Cost *cost) {
    if (cost->status == STATUS_OK)
        describe_ports(&answer->cell, cost->ports);
    else
        buffer_format(&answer->cell, "%s%s%s", status_name(cost->status), cost->reason ? ": " : "",
                      cost->reason ? cost->reason : "");
    report_buffer(answer->report, &answer->cell, cost->status == STATUS_OK ? STYLE_PLAIN : STYLE_BAD);
}

/* True when they name one of the form's operands. */
static bool add_figures(Answer *answer, const AnswerRow *shown, const Timing *latency,
                        const Timing *throughput) {
    const Timing *const row = shown->row;
    const Disagreement disagreement = contrast_with_best(shown);
    const bool names_operand = describe_latency(&answer->cell, &latency->form, &latency->cost);
    put_figure(answer, shown, latency, disagreement.on_latency);
    figure_describe(&answer->cell, throughput->cost.rthroughput);
    put_figure(answer, shown, throughput, disagreement.on_rthroughput);
    report_number(answer->report, row->cost.uops);
    add_ports(answer, &row->cost);
    report_text(answer->report, memory_name(row->cost.memory));
    if (!isnan(row->cost.spread))
        buffer_format(&answer->cell, "%.1f%%", 100 * row->cost.spread);
    report_buffer(answer->report, &answer->cell, STYLE_PLAIN);
    report_text(answer->report, kind_name(row->source->kind));
    describe_origin(&answer->cell, row, shown->rivals);
    report_buffer(answer->report, &answer->cell, timing_is_borrowed(row) ? STYLE_WARNING : STYLE_PLAIN);
    return names_operand;
}

static void add_footnotes(Answer *answer, const AnswerRow *shown) {
    const Timing *const row = shown->row;
    if (shown->alike && timing_is_borrowed(row) && !row->measured_on) {
        buffer_add_text(&answer->cell, "on the model of ");
        describe_model(&answer->cell, row->core->isa, row->model);
    }
    for (size_t i = 0; shown->alike && !shown->follows_rival && i < shown->alike->count; i++) {
        buffer_separate(&answer->cell, i == 0 ? "; " : ", ");
        buffer_format(&answer->cell, "%s%s", i == 0 ? "also " : "", core_label(shown->alike->items[i]));
    }
    Timing noted = *row;
    noted.is_optional &= !shown->follows_rival;
    noted.needs_vex &= !shown->follows_rival;
    if (noted.note || noted.is_optional || noted.needs_vex || timing_is_mispriced(row)) {
        buffer_separate(&answer->cell, "; ");
        describe_note(&answer->cell, &noted);
    }
    if (answer->cell.size > 0)
        report_line(answer->report, STYLE_FAINT, "    %s", buffer_text(&answer->cell));
    buffer_truncate(&answer->cell, 0);
}

/* Where every row has a line, each shows the figures that it has itself. */
static const Timing *choose_origin(const Answer *answer, const Timing *row, Figure own, const Timing *best) {
    return best && (answer->keeps_best || !figure_is_known(own)) ? best : row;
}

static bool add_line(Answer *answer, const AnswerRow *shown, Error *error) {
    const Timing *const row = shown->row;
    const bool is_alone = shown->rivals->count == 1;
    BestTiming best = {0};
    if (!is_alone && row->source == shown->rivals->items[0].source)
        (void)timings_merge(shown->rivals, &best);
    const Timing *const latency = choose_origin(answer, row, row->cost.latency, best.latency_from);
    const Timing *const throughput = choose_origin(answer, row, row->cost.rthroughput, best.rthroughput_from);
    if (answer->layout == LAYOUT_ONE_CORE && answer->row_count == 0)
        report_line(answer->report, STYLE_STRONG, row->core->label ? "%s, %s" : "%s (%s)",
                    core_label(row->core), isa_name(row->core->isa));
    note_origin(answer, shown, row);
    if (!is_alone) {
        note_origin(answer, shown, latency);
        note_origin(answer, shown, throughput);
    }
    answer->has_rivals |= shown->follows_rival;
    answer->has_outranked_bound |= latency == row && best.latency_from &&
                                   best.latency_from->source != row->source &&
                                   !figure_is_exact(row->cost.latency);
    add_names(answer, shown);
    /* Rivals leave their marks on each other's figures. */
    if (!is_alone || !figure_cells_repeat(&answer->figures, answer->report, row)) {
        const ReportMark mark = report_mark(answer->report);
        if (!add_figures(answer, shown, latency, throughput) && is_alone)
            figure_cells_keep(&answer->figures, answer->report, mark, row);
    }
    if (!report_end_row(answer->report, error))
        return false;
    add_footnotes(answer, shown);
    return buffer_check(&answer->cell, error);
}

bool answer_add(Answer *answer, const AnswerRow *shown, Error *error) {
    const bool added =
        report_is_table(answer->report) ? add_line(answer, shown, error) : add_data(answer, shown, error);
    answer->row_count++;
    return added;
}

void answer_end_grid(Answer *answer) {
    report_switch_columns(answer->report, table_columns, COUNT_OF(table_columns));
    answer->has_grid = true;
}

static void explain_marks(const Answer *answer) {
    Report *const report = answer->report;
    if (answer->has_grid)
        report_line(report, STYLE_FAINT,
                    "A grid has the best figures. --variant '*masked*' gives other variants, --vtype e32,m1 "
                    "one type's "
                    "ports and sources, and --all every row.");
    if (answer->has_grouped_borrower)
        report_line(report, STYLE_WARNING,
                    "BORROWED: LLVM has no model of these cores. The figures are another core's, and may be "
                    "far off.");
    if (answer->has_rivals)
        report_line(report, STYLE_FAINT, "Of a form's rows on one core, the best comes first.");
    if (answer->has_outranked_bound)
        report_line(report, STYLE_FAINT,
                    "A bound (<=) gives way to an exact figure that agrees with it; see --best.");
    if (answer->has_disagreement)
        report_line(report, STYLE_FAINT, "! disagrees with the best row by " FIGURES_DISAGREE_BY ".");
    if (answer->has_filled_figure)
        report_line(report, STYLE_FAINT, "[source] gave a figure that the best row lacks, or a better one.");
}

bool answer_finish(Answer *answer, bool succeeded, Error *error) {
    report_break(answer->report);
    succeeded = origin_key_print(&answer->key, answer->report, "--all shows it", error) && succeeded;
    origin_key_release(&answer->key);
    explain_marks(answer);
    succeeded = legend_print(&answer->legend, answer->report, answer->shows_credit, error) && succeeded;
    legend_release(&answer->legend);
    buffer_release(&answer->cell);
    succeeded = report_finish(answer->report, succeeded, error);
    figure_cells_release(&answer->figures);
    return succeeded;
}
