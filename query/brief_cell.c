#include "query/brief_cell.h"

#include "base/text.h"
#include "query/timing_fields.h"

const Timing *best_find_rival(const BestTiming *best) {
    ARRAY_EACH (const Timing, row, &best->rows) {
        const bool is_as_near = !timing_is_borrowed(row) || row->step <= best->row.step;
        if (is_as_near && timings_disagree(&best->row, row))
            return row;
    }
    return NULL;
}

/* a to z, then a2 to z2, and so on. */
static void add_letter(Buffer *text, size_t place) {
    enum { LETTERS = 26 };
    buffer_add_char(text, (char)('a' + place % LETTERS));
    if (place >= LETTERS)
        buffer_format(text, "%zu", place / LETTERS + 1);
}

static void add_origin(Buffer *text, const BestTiming *best, const Timing *row, OriginKey *key) {
    Buffer origin = {0};
    describe_origin(&origin, row, &best->rows);
    size_t place = 0;
    while (place < key->origins.count && !span_is(buffer_span(&origin), key->origins.items[place]))
        place++;
    if (place == key->origins.count)
        key->arena.failed |= !ARRAY_PUSH(&key->origins, arena_copy(&key->arena, buffer_span(&origin)));
    text->failed |= origin.failed;
    buffer_release(&origin);
    add_letter(text, place);
    buffer_add_text(text, timing_is_borrowed(row) ? "*" : "");
}

void brief_cell_describe(Buffer *text, const BestTiming *best, bool has_letters, OriginKey *key,
                         Legend *legend) {
    const Cost *const cost = &best->row.cost;
    figure_describe(text, cost->latency);
    if (cost->bypass_latency < cost->latency.max) {
        buffer_add_char(text, '(');
        text_add_figure(text, cost->bypass_latency);
        buffer_add_char(text, ')');
        key->has_bypass = true;
    }
    buffer_add_text(text, key->is_tight ? "/" : " / ");
    figure_describe(text, cost->rthroughput);
    const Timing *const origins[] = {
        best->latency_from, best->rthroughput_from == best->latency_from ? NULL : best->rthroughput_from};
    const char *separator = " ";
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        if (origins[i])
            legend_add(legend, origins[i]);
        if (origins[i] && has_letters) {
            buffer_add_text(text, separator);
            add_origin(text, best, origins[i], key);
            separator = "/";
        }
    }
    if ((origins[0] && timing_is_mispriced(origins[0])) || (origins[1] && timing_is_mispriced(origins[1]))) {
        buffer_add_text(text, has_letters ? "?" : " ?");
        key->has_mispriced = true;
    }
    if (best_find_rival(best)) {
        buffer_add_text(text, has_letters ? "!" : " !");
        key->has_disagreement = true;
    }
}

bool origin_key_print(const OriginKey *key, Report *report, const char *advice, Error *error) {
    Buffer letter = {0};
    for (size_t i = 0; !key->arena.failed && i < key->origins.count; i++) {
        const bool is_borrowed = span_contains(span_of(key->origins.items[i]), " BORROWED from ");
        buffer_truncate(&letter, 0);
        add_letter(&letter, i);
        report_line(report, is_borrowed ? STYLE_WARNING : STYLE_PLAIN, "%s%s %s", buffer_text(&letter),
                    is_borrowed ? "*" : " ", key->origins.items[i]);
    }
    if (key->has_bypass)
        report_line(report, STYLE_FAINT, "(N) is the latency where the model forwards a result.");
    if (key->has_mispriced)
        report_line(report, STYLE_WARNING, "? " MISPRICED_NOTE ".");
    if (key->has_disagreement)
        report_line(report, STYLE_FAINT, "! another source disagrees by " FIGURES_DISAGREE_BY "; %s.",
                    advice);
    const bool has_memory = !letter.failed && !key->arena.failed;
    buffer_release(&letter);
    return has_memory || FAIL_MEMORY(error);
}

void origin_key_release(OriginKey *key) {
    ARRAY_RELEASE(&key->origins);
    arena_release(&key->arena);
}
