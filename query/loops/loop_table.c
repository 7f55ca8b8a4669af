#include "query/loops/loop_table.h"

#include "base/json.h"
#include "base/text.h"

enum { LEAST_TEXT_WIDTH = 28, MARKS_WIDTH = 2, SLOTS_WIDTH = 5, LISTED_REMARKS = 12 };

/* Ports that the loop never tells apart share a column, which shows the load on each of them. */
typedef struct {
    PortSet ports;
    Span title;
    double load;
    size_t width;
} PortColumn;

typedef struct {
    LineTable *table;
    const AnnotatedLoop *loop;
    size_t core_index;
    PortColumn columns[MAX_PORTS];
    size_t count;
    size_t left_out;
    LineWidths widths;
    Buffer figure;
    bool *is_on_chain; /* for each line of the body */
    Arena arena;
} LoopTable;

static size_t first_port(PortSet ports) {
    return (size_t)__builtin_ctzll(ports);
}

static void find_columns(LoopTable *view) {
    const PortNames *const names = &view->loop->body->costs->ports;
    const LoopBounds *const bounds = view->loop->bounds;
    PortSet unplaced = 0;
    ARRAY_EACH (const PortUse, use, &bounds->estimate.ports.load)
        unplaced |= use->ports;
    for (size_t i = 0; i < names->count; i++) {
        const size_t port = names->order[i];
        PortSet alike = unplaced;
        if (!(unplaced & port_bit(port)))
            continue;
        ARRAY_EACH (const PortUse, use, &bounds->estimate.ports.load)
            alike &= use->ports & port_bit(port) ? use->ports : ~use->ports;
        unplaced &= ~alike;
        buffer_truncate(&view->table->text, 0);
        port_names_describe(names, alike, &view->table->text);
        buffer_truncate(&view->figure, 0);
        text_add_printable(&view->figure, buffer_span(&view->table->text));
        const Span title = span_of(arena_copy(&view->arena, buffer_span(&view->figure)));
        const double load = bounds->port_loads.cycles[port];
        const size_t figure = strlen("0.25") + (size_t)log10(fmax(1, fmin(load, 1e9)));
        view->columns[view->count++] =
            (PortColumn){alike, title, load, title.size > figure ? title.size : figure};
    }
}

/* Where the columns do not fit, long instructions are cut, and then the idlest columns go. */
static void fit_columns(LoopTable *view) {
    LineWidths *const widths = &view->widths;
    *widths = line_table_measure(view->table, view->table->held.count, view->core_index);
    const size_t least = widths->text < LEAST_TEXT_WIDTH ? widths->text : LEAST_TEXT_WIDTH;
    size_t used = widths->number + MARKS_WIDTH + widths->cells[CELL_LATENCY] +
                  widths->cells[CELL_RTHROUGHPUT] + SLOTS_WIDTH + widths->cells[CELL_ORIGIN] +
                  6 * (size_t)COLUMN_GAP;
    for (size_t i = 0; i < view->count; i++)
        used += view->columns[i].width + COLUMN_GAP;
    while (used + least > view->table->width && view->count > 1) {
        size_t idlest = 0;
        for (size_t i = 0; i < view->count; i++)
            idlest = view->columns[i].load < view->columns[idlest].load ? i : idlest;
        used -= view->columns[idlest].width + COLUMN_GAP;
        memmove(&view->columns[idlest], &view->columns[idlest + 1],
                (--view->count - idlest) * sizeof(PortColumn));
        view->left_out++;
    }
    if (used + widths->text > view->table->width)
        widths->text = used + least > view->table->width ? least : view->table->width - used;
}

/* The line's part of what the balance gave its sets of ports. */
static void add_shares(const LoopTable *view, const BodyLine *line, double *cycles) {
    const LoopBounds *const bounds = view->loop->bounds;
    const PortLoad *const load = &bounds->estimate.ports.load;
    const PortUses uses = line_ports(line, FOR_ESTIMATE);
    ARRAY_EACH (const PortUse, use, &uses) {
        const PortUse used = line_port_use(line, *use, FOR_ESTIMATE);
        size_t set = 0;
        while (load->items[set].ports != used.ports)
            set++;
        for (size_t i = 0; i < view->count; i++) {
            double share = 0;
            for (PortSet rest = view->columns[i].ports; rest; rest &= rest - 1)
                share += bounds->port_shares.items[set].cycles[first_port(rest)];
            cycles[i] +=
                share / port_set_size(view->columns[i].ports) * used.cycles / load->items[set].cycles;
        }
    }
}

/* Ends a row with its slots, its origin and its load on each column's ports. */
static bool finish_row(LoopTable *view, LaidRow *row, double slots, Span origin, TextStyle style,
                       const double *cycles, Error *error) {
    Buffer *const figure = &view->figure;
    buffer_truncate(figure, 0);
    text_add_figure(figure, slots);
    laid_row_right(row, buffer_span(figure), SLOTS_WIDTH, STYLE_PLAIN);
    laid_row_left(row, origin, origin.size, view->widths.cells[CELL_ORIGIN], style);
    for (size_t i = 0; i < view->count; i++) {
        buffer_truncate(figure, 0);
        if (cycles[i] >= 0.005)
            json_add_number(figure, round(cycles[i] * 100) / 100);
        laid_row_right(row, buffer_span(figure), view->columns[i].width, STYLE_PLAIN);
    }
    return report_end_laid_row(view->table->report, error);
}

/* `line` is NULL where the loop's path skips the held line. */
static bool print_row(LoopTable *view, const HeldLine *held, const BodyLine *line, Error *error) {
    const FormCells *const cells = held->cells;
    char marks[MARKS_WIDTH];
    size_t mark_count = 0;
    if (line && view->is_on_chain[line - view->loop->body->lines.items])
        marks[mark_count++] = '*';
    if (!line || line->fusion || line_is_eliminated(line))
        marks[mark_count++] = (char)(!line ? '-' : line->fusion ? 'f' : 'e');
    view->table->has_chain_marks |= mark_count > 0;
    LaidRow row = line_table_start_row(view->table, held, view->widths.number);
    laid_row_left(&row, (Span){marks, mark_count}, mark_count, MARKS_WIDTH, STYLE_STRONG);
    line_table_lay_text(view->table, held, view->widths.text, &row);
    for (size_t i = CELL_LATENCY; i <= CELL_RTHROUGHPUT; i++)
        laid_row_right(&row, cells->texts[i], view->widths.cells[i], STYLE_PLAIN);
    double cycles[MAX_PORTS];
    memset(cycles, 0, view->count * sizeof *cycles);
    if (line)
        add_shares(view, line, cycles);
    return finish_row(view, &row, line && line->execution ? line->slots[FOR_ESTIMATE] : NAN,
                      cells->texts[CELL_ORIGIN], cells->is_borrowed ? STYLE_WARNING : STYLE_FAINT, cycles,
                      error);
}

static void lay_titles(const LoopTable *view, LaidRow *row, const char *const titles[4]) {
    laid_row_right(row, span_of(titles[0]), view->widths.number, STYLE_STRONG);
    row->owed += MARKS_WIDTH + COLUMN_GAP;
    laid_row_left(row, span_of(titles[1]), strlen(titles[1]), view->widths.text, STYLE_STRONG);
    laid_row_right(row, span_of(titles[2]), view->widths.cells[CELL_LATENCY], STYLE_STRONG);
    laid_row_right(row, span_of(titles[3]), view->widths.cells[CELL_RTHROUGHPUT], STYLE_STRONG);
}

static bool print_header(const LoopTable *view, Error *error) {
    LaidRow row = report_start_laid_row(view->table->report);
    lay_titles(view, &row, (const char *const[]){"line", "instruction", "lat", "rthru"});
    laid_row_right(&row, span_of("slots"), SLOTS_WIDTH, STYLE_STRONG);
    laid_row_left(&row, span_of("from"), strlen("from"), view->widths.cells[CELL_ORIGIN], STYLE_STRONG);
    for (size_t i = 0; i < view->count; i++)
        laid_row_right(&row, view->columns[i].title, view->columns[i].width, STYLE_STRONG);
    return report_end_laid_row(view->table->report, error);
}

static bool print_totals(LoopTable *view, Error *error) {
    double slots = 0;
    double cycles[MAX_PORTS] = {0};
    ARRAY_EACH (const BodyLine, line, &view->loop->body->lines)
        slots += line->execution ? line->slots[FOR_ESTIMATE] : 0;
    for (size_t i = 0; i < view->count; i++)
        cycles[i] = view->columns[i].load;
    LaidRow row = report_start_laid_row(view->table->report);
    lay_titles(view, &row, (const char *const[]){"", "in all, for each port", "", ""});
    return finish_row(view, &row, slots, span_of(""), STYLE_PLAIN, cycles, error);
}

static void print_remarks(const LoopTable *view) {
    Report *const report = view->table->report;
    size_t remarks = 0;
    ARRAY_EACH (const HeldLine, held, &view->table->held)
        if (held->cells && held->core_index == view->core_index && held->cells->remark.size &&
            remarks++ < LISTED_REMARKS)
            report_line(report, STYLE_BAD, "  Line %zu: %.*s", held->number, SPAN_ARGS(held->cells->remark));
    if (remarks > LISTED_REMARKS)
        report_line(report, STYLE_BAD, "  --json has the reasons for %zu more lines.",
                    remarks - LISTED_REMARKS);
    if (view->left_out > 0)
        report_line(report, STYLE_FAINT, "  The idlest ports are left out; --summary --json has all.");
}

static bool print_view(LoopTable *view, Error *error) {
    const LoopBody *const body = view->loop->body;
    find_columns(view);
    fit_columns(view);
    view->is_on_chain = ARENA_NEW(&view->arena, bool, body->lines.count);
    if (!arena_check(&view->arena, error))
        return false;
    ARRAY_EACH (const ChainLink, link, &view->loop->bounds->chains[FOR_ESTIMATE].links)
        view->is_on_chain[link->line - body->lines.items] = true;
    line_table_start_block(view->table);
    bool is_printed = print_header(view, error);
    size_t next = 0;
    ARRAY_EACH (const HeldLine, held, &view->table->held) {
        if (!is_printed || !held->cells || held->core_index != view->core_index)
            continue;
        while (next < body->lines.count && body->lines.items[next].ordinal < held->ordinal)
            next++;
        const bool is_run = next < body->lines.count && body->lines.items[next].ordinal == held->ordinal;
        is_printed = print_row(view, held, is_run ? &body->lines.items[next] : NULL, error);
    }
    is_printed = is_printed && print_totals(view, error);
    print_remarks(view);
    return is_printed && buffer_check(&view->figure, error) && buffer_check(&view->table->text, error);
}

bool loop_table_print(LineTable *table, const AnnotatedLoop *loop, size_t core_index, Error *error) {
    LoopTable view = {table, loop, .core_index = core_index};
    const bool is_printed =
        line_table_flush(table, loop->body->lines.items[0].ordinal, error) && print_view(&view, error);
    arena_release(&view.arena);
    buffer_release(&view.figure);
    if (core_index + 1 == table->cores->count)
        line_table_drop(table);
    return is_printed;
}

void loop_table_print_legend(const LineTable *table, Report *report) {
    if (table->has_chain_marks)
        report_line(report, STYLE_FAINT,
                    "In a loop: * on the longest chain, f fused with the line above, e eliminated at rename, "
                    "- not run.");
}
