#include "llvm/mca_output.h"

#include "base/json.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The lines from the one after `heading`'s up to an empty one. Moves `text` past them. */
static Span take_table(Span *text, const char *heading) {
    Span table;
    Span skipped;
    if (!span_cut(*text, heading, &skipped, text) || !span_next_line(text, &skipped))
        return span_of("");
    if (!span_cut(*text, "\n\n", &table, text))
        table = span_trim(table).size ? table : span_of("");
    return table;
}

static size_t count_lines(Span text) {
    size_t count = 0;
    for (Span line; span_next_line(&text, &line);)
        count++;
    return count;
}

Span mca_port_list(Span output) {
    return take_table(&output, "\nResources:");
}

/* "[1.0] - N1UnitD" is unit 0 of N1UnitD. */
static bool read_port(Span line, Span *name, Span *unit) {
    Span index;
    Span group;
    if (!span_cut(line, "- ", &index, name))
        return false;
    *name = span_trim(*name);
    if (!span_cut(span_before(index, span_find(index, "]")), ".", &group, unit))
        *unit = span_of("");
    return name->size > 0;
}

/* The model's own prefix, which all its ports share. */
static size_t shared_prefix_size(const Span *names, size_t count) {
    size_t size = names[0].size - 1;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < size && same + 1 < names[i].size && names[i].data[same] == names[0].data[same])
            same++;
        size = same;
    }
    /* Neither a word nor a number is cut in two. */
    for (size_t i = 0; i < count; i++) {
        while (size && (islower((unsigned char)names[i].data[size]) ||
                        (isdigit((unsigned char)names[i].data[size]) &&
                         isdigit((unsigned char)names[i].data[size - 1]))))
            size--;
    }
    return size;
}

static void name_port(Span name, Span unit, bool needs_dot, char readable[PORT_NAME_SIZE]) {
    const Span whole = name;
    span_consume(&name, "_");
    if (name.size > strlen("Unit") && (span_consume(&name, "Unit") || span_consume(&name, "Port")))
        span_consume(&name, "_");
    name = name.size ? name : whole;
    const bool is_numbered = isdigit((unsigned char)name.data[0]);
    if (is_numbered && name.size == 2 && name.data[0] == '0' && !unit.size)
        name = span_from(name, 1);
    needs_dot = needs_dot || isdigit((unsigned char)name.data[name.size - 1]);
    snprintf(readable, PORT_NAME_SIZE, "%s%.*s%s%.*s", is_numbered ? "p" : "", SPAN_ARGS(name),
             unit.size && needs_dot ? "." : "", SPAN_ARGS(unit));
}

static bool read_ports(Span list, McaRegion *region) {
    Span names[MAX_PORTS];
    Span units[MAX_PORTS];
    size_t count = 0;
    for (Span line; span_next_line(&list, &line); count++) {
        if (count == MAX_PORTS || !read_port(line, &names[count], &units[count]))
            return false;
    }
    const size_t prefix = count ? shared_prefix_size(names, count) : 0;
    for (size_t i = 0; i < count; i++) {
        /* Unit 0 of V must not read as the port V0. */
        bool has_namesake = false;
        for (size_t k = 0; k < count; k++)
            has_namesake = has_namesake || (names[k].size > names[i].size &&
                                            span_equal(span_before(names[k], names[i].size), names[i]) &&
                                            isdigit((unsigned char)names[k].data[names[i].size]));
        name_port(span_from(names[i], prefix), units[i], has_namesake, region->ports[i]);
    }
    region->port_count = count;
    return count > 0;
}

bool mca_next_region(Span *output, McaRegion *region) {
    region->has_bypass_and_opcode = span_contains(take_table(output, "\nInstruction Info:"), "Opcode Name");
    region->info = take_table(output, "Instructions:");
    const Span ports = take_table(output, "\nResources:");
    *output = span_from(*output, span_find(*output, "Resource pressure by instruction:"));
    region->pressure = take_table(output, "Instructions:");
    region->row_count = count_lines(region->info);
    return region->row_count && region->row_count == count_lines(region->pressure) &&
           read_ports(ports, region);
}

/* "-" is unknown. */
static bool take_figure(Span *line, double *figure) {
    Span word;
    *figure = NAN;
    return span_next_word(line, &word) &&
           (span_is(word, "-") || (span_to_real(word, figure) && *figure >= 0));
}

bool mca_next_row(McaRegion *region, McaRow *row) {
    enum { COLUMN_WIDTH = 7 };
    *row = (McaRow){.bypass_latency = NAN};
    Span line;
    if (!span_next_line(&region->info, &line) || !span_next_line(&region->pressure, &row->pressure) ||
        !take_figure(&line, &row->uops) || !take_figure(&line, &row->latency))
        return false;
    const char *const throughput_column = span_trim(line).data;
    if (!take_figure(&line, &row->rthroughput))
        return false;
    /* Only its place tells a load's star from a store's. */
    Span mark;
    for (Span rest = line; span_next_word(&rest, &mark) && (span_is(mark, "*") || span_is(mark, "U"));
         line = rest) {
        if (span_is(mark, "*"))
            row->memory |= mark.data - throughput_column < COLUMN_WIDTH * 3 / 2 ? MEMORY_LOAD : MEMORY_STORE;
    }
    const bool is_whole = !region->has_bypass_and_opcode || take_figure(&line, &row->bypass_latency);
    row->rest = line;
    return is_whole;
}

bool mca_row_is(const McaRow *row, const char *opcode) {
    Span rest = row->rest;
    Span word;
    /* The resources come first, if there are any. */
    return span_next_word(&rest, &word) &&
           (span_is(word, opcode) || (span_next_word(&rest, &word) && span_is(word, opcode)));
}

/* As JSON has them: 0.5 and 12, but not 01, .5 or 1.2.3. */
static bool is_decimal(Span figure) {
    static const char digits[] = "0123456789";
    const size_t whole = strspn(figure.data, digits);
    const size_t size = whole + (figure.data[whole] == '.' ? 1 + strspn(figure.data + whole + 1, digits) : 0);
    return size == figure.size && (whole == 1 || (whole > 1 && figure.data[0] != '0'));
}

void mca_add_ports(const McaRegion *region, const McaRow *row, Buffer *json) {
    Span figures = row->pressure;
    const char *separator = "";
    buffer_add_char(json, '{');
    Span figure;
    for (size_t i = 0; i < region->port_count && span_next_word(&figures, &figure); i++) {
        if (!is_decimal(figure))
            continue;
        while (span_contains(figure, ".") && (span_ends(figure, "0") || span_ends(figure, ".")))
            figure.size--;
        buffer_add_text(json, separator);
        json_add_text(json, region->ports[i]);
        buffer_add_char(json, ':');
        buffer_add(json, figure);
        separator = ",";
    }
    buffer_add_char(json, '}');
}
