#include "query/loops/summary.h"

#include "base/json.h"
#include "base/text.h"
#include "query/loops/line_table.h"
#include "query/timing_fields.h"

static const char FACTS_SOURCE[] = "core facts";

Report *summary_report_begin(FILE *stream, ReportFormat format, Error *error) {
    static const ReportColumn columns[] = {
        DATA_COLUMN("core"),
        DATA_COLUMN("first_line"),
        DATA_COLUMN("last_line"),
        DATA_COLUMN("port_bound"),
        DATA_COLUMN("width_bound"),
        DATA_COLUMN("chain_bound"),
        DATA_COLUMN("cycles"),
        DATA_COLUMN("bottleneck"),
        DATA_COLUMN("in_order_cycles"),
        DATA_COLUMN("per"),
        DATA_COLUMN("function"),
        DATA_COLUMN("label"),
        DATA_COLUMN("instructions"),
        DATA_COLUMN("busiest_ports"),
        DATA_COLUMN("port_source"),
        DATA_COLUMN("port_pressure"),
        DATA_COLUMN("chain"),
        DATA_COLUMN("accumulators"),
        DATA_COLUMN("borrowed_share"),
        DATA_COLUMN("missing_lines"),
        DATA_COLUMN("verdict"),
        DATA_COLUMN("lacks_port_groups"),
        DATA_COLUMN("estimate"),
        DATA_COLUMN("estimate_bottleneck"),
        DATA_COLUMN("bottleneck_lines"),
        DATA_COLUMN("next_estimate"),
        DATA_COLUMN("next_bottleneck"),
        DATA_COLUMN("limits"),
        DATA_COLUMN("port_loads"),
        DATA_COLUMN("unsupported_lines"),
        DATA_COLUMN("reason"),
        DATA_COLUMN("address"),
        DATA_COLUMN("bytes_per_iteration"),
        DATA_COLUMN("other_cores"),
        DATA_COLUMN("facts_from"),
        SOURCE_COLUMNS(COLUMN_DATA_ONLY),
        DATA_COLUMN("order"),
        DATA_COLUMN("made_by"),
        DATA_COLUMN("baseline"),
        DATA_COLUMN("change"),
    };
    return report_begin(stream, format, columns, COUNT_OF(columns), error);
}

static Buffer *restart(Buffer *text) {
    buffer_truncate(text, 0);
    return text;
}

static void report_span(Report *report, Span text) {
    if (text.size > 0)
        report_format(report, "%.*s", SPAN_ARGS(text));
    else
        report_null(report);
}

static void report_ports(Report *report, const AnnotatedLoop *result, Buffer *json) {
    const PortNames *const names = &result->body->costs->ports;
    const PortLimit *const limit = &result->bounds->bound.ports;
    buffer_add_char(json, '[');
    for (size_t i = 0; i < names->count; i++) {
        if (limit->busiest_ports & port_bit(names->order[i])) {
            buffer_add_text(json, json->size > 1 ? "," : "");
            json_add_text(json, names->names[names->order[i]]);
        }
    }
    buffer_add_char(json, ']');
    report_own_json(report, buffer_text(json));
    const FormExecution *const execution = limit->line ? limit->line->execution : NULL;
    const Timing *const row = !execution             ? NULL
                              : limit->busiest_ports ? execution->ports_row
                                                     : execution->rthroughput_row;
    report_text(report, row ? row->source->name : execution ? FACTS_SOURCE : NULL);
}

static void report_chain(Report *report, const Chain *chain, Buffer *json) {
    buffer_add_char(json, '[');
    ARRAY_EACH (const ChainLink, link, &chain->links) {
        buffer_add_text(json, link == chain->links.items ? "{\"line\":" : ",{\"line\":");
        json_add_number(json, (double)link->line->line);
        json_add_key(json, "cycles");
        json_add_number(json, link->cost.cycles[FOR_BOUND]);
        json_add_key(json, "source");
        json_add_text(json, link->cost.row ? link->cost.row->source->name : FACTS_SOURCE);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
    report_own_json(report, buffer_text(json));
}

static void add_numbers(const LineNumbers *lines, Buffer *json) {
    buffer_add_char(json, '[');
    for (size_t i = 0; i < lines->count; i++) {
        buffer_add_text(json, i ? "," : "");
        json_add_number(json, (double)lines->items[i]);
    }
    buffer_add_char(json, ']');
}

static void report_numbers(Report *report, const LineNumbers *lines, Buffer *json) {
    add_numbers(lines, json);
    report_own_json(report, buffer_text(json));
}

static void report_missing(Report *report, const LoopBounds *bounds, Buffer *json) {
    buffer_add_char(json, '{');
    for (LimitKind kind = LIMIT_PORTS; kind <= LIMIT_CHAIN; kind++) {
        json_add_key(json, limit_name(kind));
        add_numbers(&bounds->missing[kind], json);
    }
    buffer_add_char(json, '}');
    report_own_json(report, buffer_text(json));
}

static void report_verdict(Report *report, const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    loop_describe_headline(result, per, text);
    buffer_add_text(text, ".\n");
    loop_describe_limits(result, per, text);
    loop_describe_remarks(result, per, text);
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '\n')
            text->data[i] = ' ';
    report_span(report, span_trim(buffer_span(text)));
}

static void report_limits(Report *report, const LoopLimits *estimate, double per, Buffer *json) {
    buffer_add_char(json, '{');
    for (LimitKind kind = LIMIT_PORTS; kind <= LIMIT_IN_ORDER; kind++) {
        json_add_key(json, limit_name(kind));
        json_add_number(json, estimate->limits[kind] / per);
    }
    buffer_add_char(json, '}');
    report_own_json(report, isnan(estimate->cycles) ? NULL : buffer_text(json));
}

static void report_port_loads(Report *report, const AnnotatedLoop *result, double per, Buffer *json) {
    const PortNames *const names = &result->body->costs->ports;
    buffer_add_char(json, '{');
    for (size_t i = 0; i < names->count; i++) {
        const double cycles = round(result->bounds->port_loads.cycles[names->order[i]] * 1000) / 1000;
        if (cycles > 0) {
            json_add_key(json, names->names[names->order[i]]);
            json_add_number(json, cycles / per);
        }
    }
    buffer_add_char(json, '}');
    report_own_json(report, buffer_text(json));
}

static void report_other_cores(Report *report, const Origins *origins, Buffer *json) {
    buffer_add_char(json, '[');
    for (size_t i = 0; i < origins->rows.count; i++) {
        const char *const other = timing_other_core(origins->rows.items[i]);
        bool is_new = other != NULL;
        for (size_t k = 0; is_new && k < i; k++)
            is_new = !text_equal(other, timing_other_core(origins->rows.items[k]));
        if (is_new) {
            buffer_add_text(json, json->size > 1 ? "," : "");
            json_add_text(json, other);
        }
    }
    buffer_add_char(json, ']');
    report_own_json(report, buffer_text(json));
}

static void report_estimate(Summary *summary, Report *report, const AnnotatedLoop *result, double per) {
    const LoopBounds *const bounds = result->bounds;
    const bool is_known = !isnan(bounds->estimate.cycles);
    const bool has_next = is_known && bounds->next_cycles > 0;
    report_number(report, bounds->estimate.cycles / per);
    report_text(report, is_known ? limit_name(bounds->estimate.bottleneck) : NULL);
    report_numbers(report, is_known ? &bounds->responsible : &(LineNumbers){0}, restart(&summary->text));
    report_number(report, has_next ? bounds->next_cycles / per : NAN);
    report_text(report, has_next ? limit_name(bounds->next) : NULL);
    report_limits(report, &bounds->estimate, per, restart(&summary->text));
    report_port_loads(report, result, per, restart(&summary->text));
    report_numbers(report, &bounds->unsupported, restart(&summary->text));
    restart(&summary->text);
    if (!is_known)
        loop_describe_obstacle(result, &summary->text);
    report_span(report, buffer_span(&summary->text));
    const Whereabouts where = whereabouts_of_loop(result->loop);
    report_address(report, &where);
    report_number(report, bounds->bytes);
    origins_of_loop(&summary->origins, result);
    report_other_cores(report, &summary->origins, restart(&summary->text));
    report_text(report, result->body->costs->facts.borrowed_from);
    report_source_fields(report, &where);
}

static bool check(const Summary *summary, Error *error) {
    return buffer_check(&summary->text, error) && arena_check(&summary->verdict_text, error) &&
           (!summary->origins.failed || FAIL_MEMORY(error));
}

bool summary_report_loop(Summary *summary, Report *report, const AnnotatedLoop *result,
                         const LoopContext *context, Error *error) {
    const PerUnit per = context->per;
    const LoopBounds *const bounds = result->bounds;
    report_text(report, result->core->name);
    report_number(report, (double)result->loop->first_line);
    report_number(report, (double)result->loop->last_line);
    for (size_t kind = 0; kind < BOUND_COUNT; kind++)
        report_number(report, bounds->bound.limits[kind] / per.count);
    report_number(report, bounds->bound.cycles / per.count);
    report_text(report, isnan(bounds->bound.cycles) ? NULL : limit_name(bounds->bound.bottleneck));
    report_number(report, bounds->in_order.cycles / per.count);
    report_number(report, per.count);
    report_span(report, result->function);
    report_span(report, result->loop->label);
    report_number(report, (double)result->body->lines.count);
    report_ports(report, result, restart(&summary->text));
    report_number(report, bounds->spread_pressure / per.count);
    report_chain(report, &bounds->chains[FOR_BOUND], restart(&summary->text));
    report_number(report, bounds->accumulators ? (double)bounds->accumulators : NAN);
    report_number(report, (double)bounds->borrowed_lines / (double)result->body->lines.count);
    report_missing(report, bounds, restart(&summary->text));
    report_verdict(report, result, per, restart(&summary->text));
    report_flag(report, bounds->lacks_port_groups);
    report_estimate(summary, report, result, per.count);
    report_number(report, (double)context->order);
    report_text(report, context->recipe);
    report_number(report, context->compared ? context->compared->before : NAN);
    report_text(report, context->compared ? loop_change_name(context->compared->change) : NULL);
    return check(summary, error);
}

/* Keeps the sentences of the scratch text, broken into lines that fit a table. */
static bool keep_sentences(Summary *summary, TextStyle style, const char *indent) {
    Span sentence;
    for (Span rest = buffer_span(&summary->text); span_next_line(&rest, &sentence);) {
        for (const char *lead = indent; sentence.size > 0; lead = "    ") {
            size_t end = sentence.size;
            if (end > TABLE_WIDTH - strlen(lead))
                for (end = TABLE_WIDTH - strlen(lead); end > 0 && sentence.data[end] != ' ';)
                    end--;
            end = end ? end : span_find(sentence, " ");
            char *const text = ARENA_NEW(&summary->verdict_text, char, strlen(lead) + end + 1);
            if (!text || !ARRAY_PUSH(&summary->verdicts, (StyledText){text, style}))
                return false;
            memcpy(stpcpy(text, lead), sentence.data, end);
            sentence = span_trim(span_from(sentence, end));
        }
    }
    return !summary->text.failed;
}

bool summary_note_verdict(Summary *summary, const AnnotatedLoop *result, PerUnit per, bool names_sources,
                          Error *error) {
    Buffer *const text = restart(&summary->text);
    buffer_format(text, "%s at lines %zu-%zu", result->body->is_unrolled ? "Block" : "Loop",
                  result->loop->first_line, result->loop->last_line);
    const Whereabouts where = whereabouts_of_loop(result->loop);
    whereabouts_describe(&where, text);
    if (result->function.size > 0)
        buffer_format(text, " in %.*s", SPAN_ARGS(result->function));
    buffer_format(text, " on %s: ", core_label(result->core));
    loop_describe_headline(result, per, text);
    buffer_add_char(text, '.');
    bool is_kept =
        (summary->verdicts.count == 0 || ARRAY_PUSH(&summary->verdicts, (StyledText){"", STYLE_PLAIN})) &&
        keep_sentences(summary, STYLE_STRONG, "");
    loop_describe_limits(result, per, restart(text));
    if (names_sources && !isnan(result->bounds->estimate.cycles))
        origins_describe_loop(result, text);
    is_kept = is_kept && keep_sentences(summary, STYLE_PLAIN, "  ");
    loop_describe_remarks(result, per, restart(text));
    return ((is_kept && keep_sentences(summary, STYLE_WARNING, "  ")) || FAIL_MEMORY(error)) &&
           check(summary, error);
}

void summary_describe_loop(const AnnotatedLoop *result, Buffer *text) {
    Summary summary = {0};
    text->failed |= !summary_note_verdict(&summary, result, PER_ITERATION, true, &(Error){0});
    ARRAY_EACH (const StyledText, line, &summary.verdicts) {
        text_add_printable(text, span_of(line->text));
        buffer_add_char(text, '\n');
    }
    summary_release(&summary);
}

void summary_print_verdicts(Summary *summary, Report *report) {
    ARRAY_EACH (const StyledText, line, &summary->verdicts)
        report_prose(report, line->style, span_of(line->text));
    summary->verdicts.count = 0;
    arena_release(&summary->verdict_text);
}

void summary_release(Summary *summary) {
    ARRAY_RELEASE(&summary->verdicts);
    origins_release(&summary->origins);
    arena_release(&summary->verdict_text);
    buffer_release(&summary->text);
}
