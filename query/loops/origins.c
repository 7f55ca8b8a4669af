#include "query/loops/origins.h"

#include "query/timing_fields.h"

static char letter(size_t index) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ?";
    return letters[index < sizeof letters - 2 ? index : sizeof letters - 2];
}

/* The legend cannot tell the files of one source apart. */
static bool is_same_source(const Source *left, const Source *right) {
    return left == right ||
           (text_equal(left->name, right->name) && text_equal(left->version, right->version));
}

char origins_mark(Origins *origins, const Timing *row) {
    if (!row)
        return MARK_NONE;
    for (size_t i = 0; i < origins->rows.count; i++) {
        const Timing *const known = origins->rows.items[i];
        if (is_same_source(known->source, row->source) && known->step == row->step &&
            text_equal(timing_other_core(known), timing_other_core(row)))
            return letter(i);
    }
    origins->failed |= !ARRAY_PUSH(&origins->rows, row);
    return letter(origins->rows.count - 1);
}

void origins_describe(const Timing *row, Buffer *text) {
    describe_source(text, row->source);
    describe_other_core(text, row);
}

void origins_of_loop(Origins *origins, const AnnotatedLoop *result) {
    origins->rows.count = 0;
    ARRAY_EACH (const BodyLine, line, &result->body->lines) {
        if (!line->execution)
            continue;
        const Timing *const rows[] = {line->cost->best.latency_from, line->cost->best.rthroughput_from,
                                      line->execution->ports_row};
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            if (i == 0 || rows[i] != rows[i - 1])
                (void)origins_mark(origins, rows[i]);
    }
}

void origins_describe_loop(const AnnotatedLoop *result, Buffer *text) {
    Origins origins = {0};
    origins_of_loop(&origins, result);
    for (size_t i = 0; i < origins.rows.count; i++) {
        buffer_add_text(text, i ? "; " : "Figures from ");
        origins_describe(origins.rows.items[i], text);
    }
    buffer_add_text(text, origins.rows.count ? ".\n" : "");
    text->failed |= origins.failed;
    origins_release(&origins);
    ARRAY_EACH (const BodyLine, line, &result->body->lines) {
        if (line->execution && line->cost->best.row.is_optional) {
            buffer_format(text, "Line %zu needs an optional extension: some chips with this core lack it.\n",
                          line->line);
            return;
        }
    }
}

bool origins_print(const Origins *origins, Report *report, Error *error) {
    Buffer text = {0};
    if (origins->rows.count > 0)
        report_line(report, STYLE_FAINT,
                    "from: the origin of the latency, the throughput and the ports, or of all three.");
    for (size_t i = 0; i < origins->rows.count; i++) {
        const Timing *const row = origins->rows.items[i];
        const bool is_borrowed = timing_is_borrowed(row);
        buffer_truncate(&text, 0);
        origins_describe(row, &text);
        report_line(report, is_borrowed ? STYLE_WARNING : STYLE_FAINT, "  %c%c %s: %s", letter(i),
                    is_borrowed ? MARK_BORROWED : ' ', buffer_text(&text), step_meaning(row->step));
    }
    if (origins->has_fact)
        report_line(report, STYLE_FAINT,
                    "  %c  the core's facts, which `perfdb cores NAME` lists with their sources", MARK_FACT);
    if (origins->has_optional)
        report_line(report, STYLE_WARNING, "  %c  optional extension: some chips with this core lack it",
                    MARK_OPTIONAL);
    if (origins->has_mispriced)
        report_line(report, STYLE_WARNING, "  %c  " MISPRICED_NOTE, MARK_MISPRICED);
    const bool is_printed = buffer_check(&text, error) && (!origins->failed || FAIL_MEMORY(error));
    buffer_release(&text);
    return is_printed;
}

void origins_release(Origins *origins) {
    ARRAY_RELEASE(&origins->rows);
}
