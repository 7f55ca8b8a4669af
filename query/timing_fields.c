#include "query/timing_fields.h"

#include "cores/models.h"
#include "isa/extensions.h"

#include <string.h>

void report_borrowing(Report *report, Borrowing borrowed) {
    if (borrowed == BORROWED_UNKNOWN)
        report_null(report);
    else
        report_flag(report, borrowed == BORROWED_YES);
}

static void report_origin(Report *report, const Timing *row) {
    const Source *const source = row->source;
    report_text(report, source ? kind_name(source->kind) : NULL);
    report_text(report, source ? source->name : NULL);
    report_text(report, source ? source->version : NULL);
    report_text(report, source ? source->id : NULL);
    report_text(report, row->model);
    report_borrowing(report, row->borrowed);
}

void report_timing_names(Report *report, const Timing *row) {
    report_text(report, row->core->name);
    report_text(report, isa_name(row->core->isa));
    report_text(report, row->form.opcode);
    report_text(report, row->form.variant);
    report_text(report, row->form.assembly);
}

void report_cost_field(Report *report, const Cost *cost, CostField field) {
    if (cost_field_is_number(field))
        report_number(report, cost_number(cost, field));
    else
        (cost_field_is_json(field) ? report_own_json
                                   : report_text)(report, cost_text(cost, field, report_scratch(report)));
}

static void report_exactness(Report *report, Figure figure) {
    if (figure_is_known(figure))
        report_flag(report, figure_is_exact(figure));
    else
        report_null(report);
}

static void report_step(Report *report, const Timing *row) {
    report_number(report, row && row->step != STEP_NONE ? (double)row->step : (double)NAN);
}

static void report_note(Report *report, const Timing *row) {
    Buffer *const text = report_scratch(report);
    describe_note(text, row);
    report_text(report, text->size ? buffer_text(text) : NULL);
}

void report_timing_figures(Report *report, const Timing *row) {
    const Cost *const cost = &row->cost;
#define FILL(id, ...) report_cost_field(report, cost, id);
    report_text(report, row->form.opcode ? status_name(cost->status) : NULL);
    report_text(report, cost->reason);
    report_origin(report, row);
    COST_MAIN_FIELDS(FILL)
    report_flag(report, row->is_best);
    COST_FURTHER_FIELDS(FILL)
#undef FILL
    report_number(report, row->dispatch_width);
    report_note(report, row);
    report_exactness(report, cost->latency);
    report_exactness(report, cost->rthroughput);
    report_step(report, row);
    report_text(report, row->measured_on ? row->measured_on->name : NULL);
    report_flag(report, row->has_best_latency);
    report_flag(report, row->has_best_rthroughput);
}

void report_timing_class(Report *report, const Timing *row) {
    report_text(report, row->sched_class);
    Buffer *const json = report_scratch(report);
    extensions_write(json, span_of(row->extensions));
    report_own_json(report, row->extensions ? buffer_text(json) : NULL);
}

void report_figure_origins(Report *report, const BestTiming *best) {
    const Timing *const origins[] = {best->latency_from, best->rthroughput_from};
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        report_step(report, origins[i]);
        report_text(report, origins[i] ? timing_other_core(origins[i]) : NULL);
    }
}

void report_timing(Report *report, const Timing *row) {
    report_timing_names(report, row);
    report_timing_figures(report, row);
    report_timing_class(report, row);
}

void report_no_timing(Report *report, const StoredCore *core, const char *reason) {
    Timing row = {.core = core, .cost = cost_unknown(), .dispatch_width = NAN};
    row.cost.reason = reason;
    report_timing(report, &row);
}

void describe_source(Buffer *text, const Source *source) {
    buffer_add_text(text, source->name);
    if (source->version && source->version[0]) {
        buffer_add_char(text, ' ');
        buffer_add_text(text, source->version);
    }
}

void describe_model(Buffer *text, Isa isa, const char *model) {
    const Span description = model ? core_model_description(isa, model) : span_of("");
    buffer_add_text(text, model ? model : "another core");
    if (description.size > 0)
        buffer_format(text, " (%.*s)", SPAN_ARGS(description));
}

void describe_borrowing(Buffer *text, const StoredCore *core, const char *model) {
    buffer_format(text, "BORROWED: LLVM has no model of %s. Its modeled figures are those of ", core->name);
    describe_model(text, core->isa, model);
    buffer_add_text(text, ", and may be far off.");
}

void describe_note(Buffer *text, const Timing *row) {
    const char *const warnings[] = {
        row->is_optional ? "optional extension: some chips with this core lack it"
        : row->needs_vex ? "write {vex} before it: assemblers otherwise pick EVEX, which this core lacks"
                         : NULL,
        timing_is_mispriced(row) ? MISPRICED_NOTE : NULL};
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        /* A row that was exported and imported again may say so already. */
        if (warnings[i] && !span_contains(span_of(row->note), warnings[i])) {
            buffer_format(text, "%s%s", separator, warnings[i]);
            separator = "; ";
        }
    }
    buffer_add_text(text, row->note ? separator : "");
    buffer_add_text(text, row->note);
}

const char *step_meaning(OriginStep step) {
    static const char *const meanings[STEP_COUNT] = {
        [STEP_NONE] = "nothing",
        [STEP_MEASURED] = "measured on this core",
        [STEP_SAME_CORE] = "measured on the same core under another name",
        [STEP_OWN_MODEL] = "a model written for this core",
        [STEP_RELATIVE_MEASURED] = "measured on a relative",
        [STEP_RELATIVE_MODEL] = "a relative's model",
        [STEP_LENT_MODEL] = "the model that LLVM lends it",
    };
    return meanings[step];
}

void describe_other_core(Buffer *text, const Timing *row) {
    const char *const other = timing_other_core(row);
    if (other || timing_is_borrowed(row))
        buffer_format(text, " %s %s (step %d)",
                      timing_is_borrowed(row) ? "BORROWED from"
                      : row->measured_on      ? "on"
                                              : "for",
                      other ? other : "another core", (int)row->step);
}

void describe_origin(Buffer *text, const Timing *row, const TimingList *rows) {
    bool shares_name = false;
    bool shares_version = false;
    ARRAY_EACH (const Timing, other, rows) {
        if (other->source == row->source || other->measured_on != row->measured_on ||
            strcmp(other->source->name, row->source->name) != 0)
            continue;
        shares_name = true;
        shares_version |= span_equal(span_of(other->source->version), span_of(row->source->version));
    }
    if (shares_name && !shares_version)
        describe_source(text, row->source);
    else
        buffer_add_text(text, shares_name ? row->source->id : row->source->name);
    describe_other_core(text, row);
}
