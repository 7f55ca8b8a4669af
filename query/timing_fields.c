#include "query/timing_fields.h"

#include "cores/models.h"

#include <cJSON.h>

static void report_origin(Report *report, const Timing *row) {
    const Source *const source = row->source;
    report_text(report, source ? kind_name(source->kind) : NULL);
    report_text(report, source ? source->name : NULL);
    report_text(report, source ? source->version : NULL);
    report_text(report, source ? source->id : NULL);
    report_text(report, row->model);
    if (row->borrowed == BORROWED_UNKNOWN)
        report_null(report);
    else
        report_flag(report, row->borrowed == BORROWED_YES);
}

void report_timing(Report *report, const Timing *row) {
    const Cost *const cost = &row->cost;
    report_text(report, row->core->name);
    report_text(report, isa_name(row->core->isa));
    report_text(report, row->form.opcode);
    report_text(report, row->form.variant);
    report_text(report, row->form.assembly);
    report_text(report, row->form.opcode ? status_name(cost->status) : NULL);
    report_text(report, cost->reason);
    report_origin(report, row);
    report_number(report, cost->latency);
    report_json(report, cost->latency_paths);
    report_number(report, cost->rthroughput);
    report_number(report, cost->spread);
    report_number(report, cost->uops);
    report_json(report, cost->ports);
    report_text(report, memory_name(cost->memory));
    report_flag(report, row->is_best);
    report_number(report, cost->bypass_latency);
    report_number(report, row->dispatch_width);
    report_text(report, row->note);
}

void report_no_timing(Report *report, const StoredCore *core, const char *reason) {
    Timing row = {.core = core, .cost = cost_unknown(), .dispatch_width = NAN};
    row.cost.reason = reason;
    report_timing(report, &row);
}

void describe_ports(Buffer *text, const char *ports) {
    cJSON *const object = cJSON_Parse(ports);
    const char *separator = "";
    for (const cJSON *port = cJSON_IsObject(object) ? object->child : NULL; port; port = port->next) {
        buffer_format(text, "%s%.2f*%s", separator, cJSON_GetNumberValue(port), port->string);
        separator = " ";
    }
    cJSON_Delete(object);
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
