#include "query/timing_fields.h"

#include "base/text.h"
#include "cores/models.h"
#include "isa/instruction.h"

#include <cJSON.h>
#include <string.h>

static const double AGREEMENT = 0.1;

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

void describe_borrowing(Buffer *text, const StoredCore *core, const char *model) {
    buffer_format(text, "BORROWED: LLVM has no model of %s. Its modeled figures are those of ", core->name);
    describe_model(text, core->isa, model);
    buffer_add_text(text, ", and may be far off.");
}

static double path_cycles(const cJSON *path, const char *end) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(path, end));
}

/* An operand's index becomes its text in the form's line. */
static void describe_start(Buffer *text, const Form *form, const cJSON *path) {
    const cJSON *const start = cJSON_GetObjectItemCaseSensitive(path, "from");
    Instruction line;
    if (!cJSON_IsNumber(start)) {
        buffer_add_text(text, cJSON_GetStringValue(start));
    } else if (instruction_parse(form->isa, SYNTAX_DEFAULT, span_of(form->assembly), &line) &&
               start->valueint >= 0 && (size_t)start->valueint < line.operand_count) {
        const Operand *const operand = &line.operands[start->valueint];
        const bool is_one = operand->register_count == 1 && line.registers[operand->first_register].name.size;
        buffer_add(text, is_one ? line.registers[operand->first_register].name : operand->text);
    } else {
        buffer_format(text, "operand %d", start->valueint);
    }
}

typedef struct {
    const cJSON *shortest;
    double least;
    double most;
    double most_certain; /* without the paths that are only an upper bound */
} PathRange;

static PathRange range_of(const cJSON *paths) {
    PathRange range = {.least = NAN, .most = NAN, .most_certain = NAN};
    for (const cJSON *path = cJSON_IsArray(paths) ? paths->child : NULL; path; path = path->next) {
        const double least = fmin(path_cycles(path, "min"), path_cycles(path, "max"));
        if (!isnan(least) && !(least >= range.least)) {
            range.shortest = path;
            range.least = least;
        }
        range.most = fmax(range.most, path_cycles(path, "max"));
        if (!isnan(path_cycles(path, "min")))
            range.most_certain = fmax(range.most_certain, path_cycles(path, "max"));
    }
    return range;
}

/* A path without ends, or with a range of its own, says only how low the latency goes. */
static bool is_one_chain(const cJSON *path) {
    const cJSON *const start = cJSON_GetObjectItemCaseSensitive(path, "from");
    return (cJSON_IsNumber(start) || cJSON_IsString(start)) &&
           !(path_cycles(path, "min") < path_cycles(path, "max"));
}

static void describe_shortest(Buffer *text, const Form *form, const PathRange *range) {
    buffer_add_text(text, isnan(path_cycles(range->shortest, "min")) ? "<=" : "");
    text_add_figure(text, range->least);
    if (form && range->least < range->most && is_one_chain(range->shortest)) {
        buffer_add_text(text, " via ");
        describe_start(text, form, range->shortest);
    }
}

void describe_latency(Buffer *text, const Form *form, const Cost *cost) {
    cJSON *const paths = cJSON_Parse(cost->latency_paths);
    const PathRange range = range_of(paths);
    const bool has_bypass = cost->bypass_latency < cost->latency;
    const bool has_chain =
        range.shortest &&
        (isnan(cost->latency) || (range.least < cost->latency &&
                                  (isnan(cost->spread) || figures_disagree(range.least, cost->latency))));
    const bool is_bypass = has_bypass && has_chain && range.least == cost->bypass_latency;
    buffer_add_text(text, range.most == cost->latency && range.most_certain != range.most ? "<=" : "");
    text_add_figure(text, cost->latency);
    buffer_add_text(text, has_bypass ? " (bypass " : has_chain ? " (" : "");
    if (has_bypass && !is_bypass) {
        text_add_figure(text, cost->bypass_latency);
        buffer_add_text(text, has_chain ? ", " : "");
    }
    if (has_chain) {
        buffer_add_text(text, is_bypass ? "" : is_one_chain(range.shortest) ? "chain " : "least ");
        describe_shortest(text, form, &range);
    }
    buffer_add_text(text, has_bypass || has_chain ? ")" : "");
    cJSON_Delete(paths);
}

void describe_origin(Buffer *text, const Timing *row, const TimingList *rows) {
    bool shares_name = false;
    bool shares_version = false;
    ARRAY_EACH (const Timing, other, rows) {
        if (other->source == row->source || strcmp(other->source->name, row->source->name) != 0)
            continue;
        shares_name = true;
        shares_version |= span_equal(span_of(other->source->version), span_of(row->source->version));
    }
    if (shares_name && !shares_version)
        describe_source(text, row->source);
    else
        buffer_add_text(text, shares_name ? row->source->id : row->source->name);
    if (timing_is_borrowed(row))
        buffer_add_text(text, " BORROWED");
}

bool timing_is_borrowed(const Timing *row) {
    return row->borrowed == BORROWED_YES && row->cost.status != STATUS_UNSUPPORTED;
}

bool figures_disagree(double left, double right) {
    return fabs(left - right) > fmax(AGREEMENT * fmax(left, right), 0.02);
}

bool timings_disagree(const Timing *left, const Timing *right) {
    return left->cost.status == STATUS_OK && right->cost.status == STATUS_OK &&
           (figures_disagree(left->cost.latency, right->cost.latency) ||
            figures_disagree(left->cost.rthroughput, right->cost.rthroughput));
}
