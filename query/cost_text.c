#include "query/cost_text.h"

#include "base/json_read.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "query/paths.h"

#include <stdio.h>
#include <string.h>

enum { NAMES_SIZE = 48, OPERAND_BITS = 32 };

/* Where some paths start. */
typedef struct {
    uint32_t operands;      /* a bit for each index */
    char names[NAMES_SIZE]; /* the rest, each after a slash: "/address/flags" */
} Starts;

struct PathSummary {
    double least;
    double most;
    double most_certain; /* without the paths that are only an upper bound */

    /* About the shortest paths. */
    bool is_bound;
    bool is_one_chain; /* else they have no ends or a range of their own, and say only how low the latency
                          goes */
    Starts starts;
};

bool figures_disagree(double left, double right) {
    const double share = 0.1;
    const double rounding = 0.02;
    return fabs(left - right) > fmax(share * fmax(left, right), rounding);
}

/* Whether the two have equal shares, and names that differ only in a last digit that counts up. */
static bool is_next_in_run(const cJSON *port, const cJSON *next) {
    const size_t size = strlen(port->string);
    return size && next && strlen(next->string) == size && port->valuedouble == next->valuedouble &&
           strncmp(port->string, next->string, size - 1) == 0 &&
           strchr("012345678", port->string[size - 1]) &&
           next->string[size - 1] == port->string[size - 1] + 1;
}

void describe_ports(Buffer *text, const char *ports) {
    cJSON *const object = json_read(ports);
    const char *separator = "";
    for (const cJSON *port = cJSON_IsObject(object) ? object->child : NULL; port; port = port->next) {
        buffer_format(text, "%s%.2f*%s", separator, cJSON_GetNumberValue(port), port->string);
        separator = " ";
        if (!is_next_in_run(port, port->next) || !is_next_in_run(port->next, port->next->next))
            continue;
        while (is_next_in_run(port, port->next))
            port = port->next;
        buffer_format(text, "..%c", port->string[strlen(port->string) - 1]);
    }
    cJSON_Delete(object);
}

static void add_start(Starts *starts, const char *start) {
    const size_t used = strlen(starts->names);
    int64_t operand = 0;
    if (span_to_integer(span_of(start), &operand) && operand >= 0 && operand < OPERAND_BITS)
        starts->operands |= 1U << operand;
    else if (!strstr(starts->names, start))
        snprintf(starts->names + used, sizeof starts->names - used, "/%s", start);
}

static void summarise_path(const Path *path, PathSummary *summary) {
    summary->most = fmax(summary->most, path->max);
    if (!isnan(path->min))
        summary->most_certain = fmax(summary->most_certain, path->max);
    const double least = fmin(path->min, path->max);
    if (least > summary->least)
        return;
    if (least != summary->least) {
        summary->least = least;
        summary->is_bound = isnan(path->min);
        summary->is_one_chain = path->from[0] && !(path->min < path->max);
        summary->starts = (Starts){0};
    }
    add_start(&summary->starts, path->from);
}

static PathSummary summarise(const char *json) {
    PathSummary summary = {.least = NAN, .most = NAN, .most_certain = NAN};
    Paths paths;
    paths_read(json, &paths);
    ARRAY_EACH (const Path, path, &paths)
        summarise_path(path, &summary);
    return summary;
}

/* An operand's index becomes its text in the form's line. */
static void describe_starts(Buffer *text, const Form *form, const Starts *starts) {
    Instruction line;
    const bool is_parsed =
        starts->operands && instruction_parse(form->isa, SYNTAX_DEFAULT, span_of(form->assembly), &line);
    const size_t empty = text->size;
    for (size_t i = 0; i < OPERAND_BITS; i++) {
        if (!(starts->operands & 1U << i))
            continue;
        buffer_add_text(text, text->size > empty ? "/" : "");
        const Operand *const operand = is_parsed && i < line.operand_count ? &line.operands[i] : NULL;
        if (!operand)
            buffer_format(text, "operand %zu", i);
        else if (operand->register_count == 1 && line.registers[operand->first_register].name.size > 0)
            buffer_add(text, line.registers[operand->first_register].name);
        else
            buffer_add(text, operand->text);
    }
    buffer_add(text, span_from(span_of(starts->names), text->size > empty ? 0 : 1));
}

/* True when it named where the path starts. */
static bool describe_shortest(Buffer *text, const Form *form, const PathSummary *paths) {
    buffer_add_text(text, paths->is_bound ? "<=" : "");
    text_add_figure(text, paths->least);
    if (!form || !(paths->least < paths->most) || !paths->is_one_chain)
        return false;
    buffer_add_text(text, " via ");
    describe_starts(text, form, &paths->starts);
    return true;
}

static bool is_upper_bound(const Cost *cost, const PathSummary *paths) {
    return paths->most == cost->latency && paths->most_certain != paths->most;
}

/* What cannot be remembered for lack of memory is just worked out again. `known` may be NULL. */
static PathSummary recall_paths(CostTexts *known, const char *json) {
    size_t place = 0;
    if (known && map_find(&known->path_places, span_of(json), &place))
        return known->paths.items[place];
    const PathSummary paths = summarise(json);
    if (known && ARRAY_PUSH(&known->paths, paths))
        (void)map_add(&known->path_places, span_of(json), known->paths.count - 1);
    return paths;
}

bool latencies_disagree(CostTexts *known, const Cost *left, const Cost *right) {
    if (!figures_disagree(left->latency, right->latency))
        return false;
    const Cost *const longer = left->latency > right->latency ? left : right;
    const PathSummary paths = recall_paths(known, longer->latency_paths);
    const double shorter = fmin(left->latency, right->latency);
    return !is_upper_bound(longer, &paths) ||
           (paths.most_certain > shorter && figures_disagree(paths.most_certain, shorter));
}

/* A measured path counts as shorter only beyond the noise. */
static bool has_shorter_path(const Cost *cost, const PathSummary *paths) {
    if (isnan(cost->latency))
        return !isnan(paths->least);
    return paths->least < cost->latency &&
           (isnan(cost->spread) || figures_disagree(paths->least, cost->latency));
}

static bool add_latency(Buffer *text, const Form *form, const Cost *cost, const PathSummary *paths) {
    const bool has_bypass = cost->bypass_latency < cost->latency;
    const bool has_chain = has_shorter_path(cost, paths);
    const bool chain_is_bypass = has_bypass && has_chain && paths->least == cost->bypass_latency;
    buffer_add_text(text, is_upper_bound(cost, paths) ? "<=" : "");
    text_add_figure(text, cost->latency);
    if (!has_bypass && !has_chain)
        return false;
    buffer_add_text(text, has_bypass ? " (bypass " : " (");
    if (has_bypass && !chain_is_bypass) {
        text_add_figure(text, cost->bypass_latency);
        buffer_add_text(text, has_chain ? ", " : "");
    }
    if (has_chain && !chain_is_bypass)
        buffer_add_text(text, paths->is_one_chain ? "chain " : "least ");
    const bool names_start = has_chain && describe_shortest(text, form, paths);
    buffer_add_char(text, ')');
    return names_start;
}

void describe_latency(Buffer *text, const Form *form, const Cost *cost) {
    const PathSummary paths = summarise(cost->latency_paths);
    (void)add_latency(text, form, cost, &paths);
}

void cost_texts_add_ports(CostTexts *known, Buffer *text, const char *ports) {
    size_t place = known->ports.count;
    if (map_find(&known->port_places, span_of(ports), &place)) {
        buffer_add_text(text, known->ports.items[place]);
        return;
    }
    const size_t start = text->size;
    describe_ports(text, ports);
    const char *const copy = arena_copy(&known->arena, span_from(buffer_span(text), start));
    if (!known->arena.failed && ARRAY_PUSH(&known->ports, copy))
        (void)map_put(&known->port_places, span_of(ports), place);
}

bool cost_texts_add_latency(CostTexts *known, Buffer *text, const Form *form, const Cost *cost) {
    const PathSummary paths = recall_paths(known, cost->latency_paths);
    return add_latency(text, form, cost, &paths);
}

void cost_texts_release(CostTexts *known) {
    map_release(&known->port_places);
    map_release(&known->path_places);
    ARRAY_RELEASE(&known->ports);
    ARRAY_RELEASE(&known->paths);
    arena_release(&known->arena);
}
