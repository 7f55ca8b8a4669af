#include "editor/wording.h"

#include "base/text.h"
#include "query/loops/verdict.h"
#include "query/timing_fields.h"

typedef enum { SHOWN_LATENCY, SHOWN_RTHROUGHPUT, SHOWN_UOPS, SHOWN_PORTS } ShownFigure;
enum { SHOWN_COUNT = SHOWN_PORTS + 1, NAME_WIDTH = 13, FIGURE_END = 30 };

void word_end_line(Buffer *text, const char *indent, Buffer *line) {
    buffer_add_text(text, indent);
    text_add_printable(text, buffer_span(line));
    buffer_add_char(text, '\n');
    text->failed |= line->failed;
    buffer_release(line);
}

void word_form(Buffer *text, Glossary *glossary, const Form *form, bool shows_variant) {
    const char *const description = glossary_describe(glossary, form);
    Buffer part = {0};
    buffer_add_text(&part, form->opcode);
    if (shows_variant && form->variant[0])
        buffer_format(&part, " %s", form->variant);
    if (description)
        buffer_format(&part, ": %s (model-labelled)", description);
    word_end_line(text, "", &part);
}

/* NULL where the figure is unknown. Without a vector type, only the two ranges are known. */
static const Timing *origin_of(const AnnotatedLine *line, ShownFigure figure) {
    const BestTiming *const best = &line->cost->best;
    const Timing *const origins[SHOWN_COUNT] = {best->latency_from, best->rthroughput_from, best->uops_from,
                                                best->ports_from};
    return line->status == RESOLVED || figure <= SHOWN_RTHROUGHPUT ? origins[figure] : NULL;
}

static void add_range(Buffer *text, Figure range) {
    text_add_figure(text, range.min);
    if (range.max > range.min) {
        buffer_add_text(text, "..");
        text_add_figure(text, range.max);
    }
}

static void add_figure(Buffer *text, const AnnotatedLine *line, ShownFigure figure) {
    const Cost *const cost = &line->cost->best.row.cost;
    if (line->status == RESOLVED_BUT_VTYPE)
        add_range(text, figure == SHOWN_LATENCY ? line->latency_range : line->rthroughput_range);
    else if (figure == SHOWN_LATENCY)
        describe_latency(text, NULL, cost);
    else if (figure == SHOWN_RTHROUGHPUT)
        figure_describe(text, cost->rthroughput);
    else if (figure == SHOWN_UOPS)
        text_add_figure(text, cost->uops);
    else if (cost->ports && cost->ports->count > 0)
        describe_ports(text, cost->ports);
    else
        buffer_add_text(text, "none");
}

void word_line_briefly(Buffer *text, const AnnotatedLine *line) {
    if (!line->cost || line->cost->best.row.cost.status != STATUS_OK) {
        buffer_add_text(text, line->cost ? status_name(line->cost->best.row.cost.status) : "not resolved");
        return;
    }
    for (ShownFigure figure = SHOWN_LATENCY; figure <= SHOWN_RTHROUGHPUT; figure++) {
        const Timing *const origin = origin_of(line, figure);
        buffer_add_text(text, figure == SHOWN_LATENCY ? "lat " : ", rthru ");
        add_figure(text, line, figure);
        if (!origin || (figure == SHOWN_LATENCY && origin == origin_of(line, SHOWN_RTHROUGHPUT)))
            continue;
        buffer_format(text, " [%s", origin->source->name);
        describe_other_core(text, origin);
        buffer_add_char(text, ']');
    }
    buffer_add_text(text, line->status == RESOLVED_BUT_VTYPE ? ", by vector type" : "");
}

static void add_origin(Buffer *text, const BestTiming *best, const Timing *row) {
    buffer_format(text, "%s by ", kind_name(row->source->kind));
    describe_origin(text, row, &best->rows);
}

static void add_figures(Buffer *text, const AnnotatedLine *line) {
    static const char *const names[SHOWN_COUNT] = {"latency", "rthroughput", "uops", "ports"};
    for (ShownFigure figure = SHOWN_LATENCY; figure <= SHOWN_PORTS; figure++) {
        const Timing *const origin = origin_of(line, figure);
        if (!origin)
            continue;
        Buffer part = {0};
        buffer_format(&part, "%-*s", NAME_WIDTH, names[figure]);
        add_figure(&part, line, figure);
        buffer_format(&part, "%*s  ", part.size < FIGURE_END ? FIGURE_END - (int)part.size : 0, "");
        add_origin(&part, &line->cost->best, origin);
        word_end_line(text, "  ", &part);
    }
}

static void add_disagreements(Buffer *text, const BestTiming *best) {
    Buffer part = {0};
    ARRAY_EACH (const Timing, row, &best->rows) {
        const Disagreement on = timings_contrast(&best->row, row);
        if ((!on.on_latency && !on.on_rthroughput) || (timing_is_borrowed(row) && row->step > best->row.step))
            continue;
        buffer_format(&part, "%-*s", NAME_WIDTH, "disputed:");
        if (on.on_latency) {
            buffer_add_text(&part, "latency ");
            figure_describe(&part, row->cost.latency);
            buffer_add_text(&part, ", ");
        }
        if (on.on_rthroughput) {
            buffer_add_text(&part, "rthroughput ");
            figure_describe(&part, row->cost.rthroughput);
            buffer_add_text(&part, ", ");
        }
        add_origin(&part, best, row);
        word_end_line(text, "  ", &part);
    }
}

void word_line(Buffer *text, const AnnotatedLine *line) {
    const BestTiming *const best = &line->cost->best;
    const Cost *const cost = &best->row.cost;
    Buffer part = {0};
    buffer_add_text(&part, core_label(best->row.core));
    if (cost->status != STATUS_OK)
        buffer_format(&part, ": %s%s%s", status_name(cost->status), cost->reason ? ", " : "",
                      cost->reason ? cost->reason : "");
    word_end_line(text, "", &part);
    if (cost->status != STATUS_OK)
        return;
    add_figures(text, line);
    if (line->status != RESOLVED)
        return;
    add_disagreements(text, best);
    if (best->row.note || best->row.is_optional || timing_is_mispriced(&best->row)) {
        buffer_format(&part, "%-*s", NAME_WIDTH, "note:");
        describe_note(&part, &best->row);
        if (best->row.note)
            buffer_format(&part, " (%s)", best->row.source->name);
        word_end_line(text, "  ", &part);
    }
}

void word_loop_briefly(Buffer *text, const AnnotatedLoop *loop) {
    const LoopBounds *const bounds = loop->bounds;
    loop_describe_headline(loop, PER_ITERATION, text);
    if (!isnan(bounds->estimate.cycles))
        loop_describe_doubts(bounds, text);
}
