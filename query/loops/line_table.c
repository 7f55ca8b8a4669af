#include "query/loops/line_table.h"

#include "base/text.h"
#include "query/timing_fields.h"

enum { PORTS_WIDTH = 36, FORM_WIDTH = 18, MOST_GAPS = 4096 };

/* Moves the scratch text into the arena. Figures and names may come from a user's file too. */
static Span keep(LineTable *table) {
    Buffer printable = {0};
    text_add_printable(&printable, buffer_span(&table->text));
    table->arena.failed |= table->text.failed;
    buffer_truncate(&table->text, 0);
    return span_of(arena_take(&table->arena, &printable));
}

static void cut_to(Buffer *text, size_t width) {
    if (text->size <= width || text_width(buffer_span(text)) <= width)
        return;
    size_t size = 0;
    for (size_t kept = 0; kept + 2 < width; kept++)
        size += (size_t)fmax(1, (double)text_character_size(span_from(buffer_span(text), size)));
    buffer_truncate(text, size);
    buffer_add_text(text, "..");
}

static void add_range(Figure range, Buffer *text) {
    text_add_figure(text, range.min);
    if (range.max > range.min) {
        buffer_add_text(text, "..");
        text_add_figure(text, range.max);
    }
}

static void add_marks(Origins *origins, const FormCost *cost, const FormExecution *execution, Buffer *text) {
    const bool is_fact = execution && (execution->elimination ||
                                       (!execution->ports_row && execution->has_ports[FOR_ESTIMATE]));
    const Timing *const ports = execution ? execution->ports_row : cost->best.ports_from;
    char marks[] = {origins_mark(origins, cost->best.latency_from),
                    origins_mark(origins, cost->best.rthroughput_from), MARK_FACT, '\0'};
    if (!is_fact)
        marks[2] = origins_mark(origins, ports);
    if (marks[1] == marks[2] && (marks[0] == marks[1] || marks[0] == MARK_NONE))
        buffer_add_char(text, marks[1]);
    else
        buffer_add_text(text, marks);
    if (cost->borrowed_row || (ports && !is_fact && timing_is_borrowed(ports)))
        buffer_add_char(text, MARK_BORROWED);
    if (cost->best.row.is_optional)
        buffer_add_char(text, MARK_OPTIONAL);
    if (cost->is_mispriced)
        buffer_add_char(text, MARK_MISPRICED);
    origins->has_mispriced |= cost->is_mispriced;
    origins->has_fact |= is_fact;
    origins->has_optional |= cost->best.row.is_optional;
}

/* "p0,1 + 2*p2,3" */
static void add_ports(const PortNames *names, const FormExecution *execution, Buffer *text) {
    if (execution->elimination)
        return;
    ARRAY_EACH (const PortUse, use, &execution->ports[FOR_ESTIMATE]) {
        buffer_separate(text, " ");
        if (use->cycles != 1) {
            text_add_figure(text, use->cycles);
            buffer_add_char(text, '*');
        }
        port_names_describe(names, use->ports, text);
    }
    cut_to(text, PORTS_WIDTH);
}

static void format_cost(LineTable *table, const AnnotatedLine *line, size_t core_index, FormCells *cells) {
    const Timing *const row = &line->cost->best.row;
    Buffer *const text = &table->text;
    buffer_truncate(text, 0);
    const bool has_range = line->status == RESOLVED_BUT_VTYPE;
    (has_range ? add_range(line->latency_range, text) : figure_describe(text, row->cost.latency));
    cells->texts[CELL_LATENCY] = keep(table);
    (has_range ? add_range(line->rthroughput_range, text) : figure_describe(text, row->cost.rthroughput));
    cells->texts[CELL_RTHROUGHPUT] = keep(table);
    text_add_figure(text, has_range ? NAN : row->cost.uops);
    cells->texts[CELL_UOPS] = keep(table);
    if (line->cost->source_count > 0)
        add_marks(&table->origins, line->cost, line->execution, text);
    cells->texts[CELL_ORIGIN] = keep(table);
    if (line->execution)
        add_ports(&annotator_costs(table->annotator, core_index)->ports, line->execution, text);
    cells->texts[CELL_PORTS] = keep(table);
    buffer_add_text(text, row->form.opcode);
    cut_to(text, FORM_WIDTH);
    cells->texts[CELL_FORM] = keep(table);
    if (row->cost.status != STATUS_OK)
        buffer_format(text, "%s: %s", status_name(row->cost.status),
                      row->cost.reason ? row->cost.reason : "");
    else if (has_range)
        buffer_add_text(text, line->reason);
    cells->remark = keep(table);
    cells->is_borrowed = line->cost->borrowed_row != NULL;
    for (size_t i = 0; i < CELL_COUNT; i++)
        cells->widths.of[i] = (uint8_t)span_before(cells->texts[i], UINT8_MAX).size;
}

static FormCells *form_cells(LineTable *table, const AnnotatedLine *line, size_t core_index) {
    while (table->forms.count <= core_index)
        if (!ARRAY_PUSH(&table->forms, (FormCellList){0}))
            return NULL;
    FormCellList *const forms = &table->forms.items[core_index];
    const size_t index = 2 * line->cost->index + (line->status == RESOLVED_BUT_VTYPE);
    while (forms->count <= index)
        if (!ARRAY_PUSH(forms, NULL))
            return NULL;
    if (!forms->items[index] && (forms->items[index] = ARENA_NEW(&table->arena, FormCells, 1)))
        format_cost(table, line, core_index, forms->items[index]);
    return forms->items[index];
}

/* A file of nothing but distinct faults must not fill the memory with their reasons. */
static FormCells *gap_cells(LineTable *table, const char *reason) {
    size_t index = 0;
    if (table->gap_cells.count >= MOST_GAPS && !map_find(&table->gaps, span_of(reason), NULL))
        reason = "--json gives the reason";
    if (map_find(&table->gaps, span_of(reason), &index))
        return table->gap_cells.items[index];
    FormCells *const cells = ARENA_NEW(&table->arena, FormCells, 1);
    if (!cells || !ARRAY_PUSH(&table->gap_cells, cells) ||
        !map_put(&table->gaps, span_of(reason), table->gap_cells.count - 1))
        return NULL;
    buffer_truncate(&table->text, 0);
    buffer_format(&table->text, "not resolved: %s", reason);
    *cells = (FormCells){.texts = {span_of("?"), span_of("?"), span_of("?")}, .remark = keep(table)};
    return cells;
}

static void hold_text(LineTable *table, Span text, HeldLine *held) {
    held->text.start = table->held_text.size;
    held->width = text_add_printable(&table->held_text, text);
    held->text.size = table->held_text.size - held->text.start;
}

bool line_table_add(LineTable *table, const Annotation *next, Error *error) {
    enum { MOST_TEXT = 16 * 1024 * 1024, BLOCK = 4000 };
    const AnnotatedLine *const line = &next->line;
    HeldLine held = {.ordinal = table->held.count ? table->held.items[table->held.count - 1].ordinal : 0};
    if (next->kind == ANNOTATION_LINE) {
        held = (HeldLine){line->number, line->ordinal, next->core_index,
                          .cells = line->cost ? form_cells(table, line, next->core_index)
                                              : gap_cells(table, line->reason)};
        if (!held.cells || table->arena.failed)
            return FAIL_MEMORY(error);
    } else if (table->held.count > BLOCK && !line_table_flush(table, SIZE_MAX, error)) {
        return false;
    }
    hold_text(table, next->kind == ANNOTATION_LINE ? line->text : next->function, &held);
    if (table->held_text.failed || !ARRAY_PUSH(&table->held, held))
        return FAIL_MEMORY(error);
    if (table->held_text.size > MOST_TEXT)
        return line_table_flush(table, SIZE_MAX, error);
    return table->held.count < 2 * table->cores->count * LONGEST_LOOP ||
           line_table_flush(table, table->held.items[table->held.count / 2].ordinal + 1, error);
}

void line_table_start_block(LineTable *table) {
    if (table->has_printed)
        report_line(table->report, STYLE_PLAIN, "%s", "");
    table->has_printed = true;
}

static size_t larger(size_t left, size_t right) {
    return left > right ? left : right;
}

LineWidths line_table_measure(const LineTable *table, size_t count, size_t core_index) {
    LineWidths widths = {.number = strlen("line"), .text = strlen("in all, for each port")};
    CellWidths cells = {{3, 5, 4, 4, 4, 5}};
    size_t last_number = 0;
    for (const HeldLine *line = table->held.items; line < table->held.items + count; line++) {
        if (!line->cells || (core_index != SIZE_MAX && line->core_index != core_index))
            continue;
        last_number = larger(last_number, line->number);
        widths.text = larger(widths.text, line->width);
        for (size_t i = 0; i < COUNT_OF(cells.of); i++)
            cells.of[i] = line->cells->widths.of[i] > cells.of[i] ? line->cells->widths.of[i] : cells.of[i];
    }
    for (size_t i = 0; i < CELL_COUNT; i++)
        widths.cells[i] = cells.of[i];
    for (last_number /= 10000; last_number > 0; last_number /= 10)
        widths.number++;
    return widths;
}

void line_table_lay_text(LineTable *table, const HeldLine *line, size_t width, LaidRow *row) {
    Span text = {buffer_text(&table->held_text) + line->text.start, line->text.size};
    if (line->width > width) {
        buffer_truncate(&table->text, 0);
        buffer_add(&table->text, text);
        cut_to(&table->text, width);
        text = buffer_span(&table->text);
    }
    laid_row_left(row, text, line->width, width, STYLE_PLAIN);
}

typedef struct {
    LineWidths widths;
    size_t core; /* 0 with one core */
} PlainLayout;

/* On a narrow terminal the form goes first, and then the instruction is cut. */
static PlainLayout plan_layout(const LineTable *table, size_t count) {
    enum { LEAST_TEXT = 32 };
    PlainLayout layout = {line_table_measure(table, count, SIZE_MAX), 0};
    for (size_t i = 0; table->cores->count > 1 && i < table->cores->count; i++)
        layout.core = larger(larger(layout.core, strlen("core")), strlen(core_label(table->cores->items[i])));
    size_t used = layout.widths.number + COLUMN_GAP + (layout.core ? layout.core + COLUMN_GAP : 0);
    for (size_t i = 0; i < CELL_COUNT; i++)
        used += layout.widths.cells[i] + COLUMN_GAP;
    if (used + (layout.widths.text < LEAST_TEXT ? layout.widths.text : LEAST_TEXT) > table->width) {
        used -= layout.widths.cells[CELL_FORM] + COLUMN_GAP;
        layout.widths.cells[CELL_FORM] = 0;
    }
    if (used + layout.widths.text > table->width)
        layout.widths.text = larger(used < table->width ? table->width - used : 0, LEAST_TEXT / 2);
    return layout;
}

static bool finish_row(LineTable *table, const PlainLayout *layout, LaidRow *row, Span core,
                       const FormCells *cells, TextStyle style, Error *error) {
    const size_t *const widths = layout->widths.cells;
    if (layout->core)
        laid_row_left(row, core, core.size, layout->core, style);
    for (size_t i = CELL_LATENCY; i <= CELL_UOPS; i++)
        laid_row_right(row, cells->texts[i], widths[i], style);
    laid_row_left(row, cells->texts[CELL_ORIGIN], cells->texts[CELL_ORIGIN].size, widths[CELL_ORIGIN],
                  style != STYLE_PLAIN ? style
                  : cells->is_borrowed ? STYLE_WARNING
                                       : STYLE_FAINT);
    if (widths[CELL_FORM])
        laid_row_left(row, cells->texts[CELL_FORM], cells->texts[CELL_FORM].size, widths[CELL_FORM], style);
    laid_row_left(row, cells->remark.size ? cells->remark : cells->texts[CELL_PORTS], 0, 0,
                  cells->remark.size ? STYLE_BAD : style);
    return report_end_laid_row(table->report, error);
}

static bool print_header(LineTable *table, const PlainLayout *layout, Error *error) {
    const FormCells titles = {.texts = {span_of("lat"), span_of("rthru"), span_of("uops"), span_of("from"),
                                        span_of("form"), span_of("ports")}};
    LaidRow row = report_start_laid_row(table->report);
    laid_row_right(&row, span_of("line"), layout->widths.number, STYLE_STRONG);
    laid_row_left(&row, span_of("instruction"), strlen("instruction"), layout->widths.text, STYLE_STRONG);
    return finish_row(table, layout, &row, span_of("core"), &titles, STYLE_STRONG, error);
}

static bool print_rows(LineTable *table, size_t count, Error *error) {
    const PlainLayout layout = plan_layout(table, count);
    bool has_header = false;
    for (const HeldLine *line = table->held.items; line < table->held.items + count; line++) {
        if (!line->cells) {
            report_line(table->report, STYLE_STRONG, "%.*s:", (int)line->text.size,
                        buffer_text(&table->held_text) + line->text.start);
            continue;
        }
        if (!has_header && !print_header(table, &layout, error))
            return false;
        has_header = true;
        LaidRow row = line_table_start_row(table, line, layout.widths.number);
        line_table_lay_text(table, line, layout.widths.text, &row);
        const Span core = span_of(layout.core ? core_label(table->cores->items[line->core_index]) : NULL);
        if (!finish_row(table, &layout, &row, core, line->cells, STYLE_PLAIN, error))
            return false;
    }
    return true;
}

static void forget(LineTable *table, size_t count) {
    const size_t start =
        count < table->held.count ? table->held.items[count].text.start : table->held_text.size;
    for (size_t i = count; i < table->held.count; i++) {
        table->held.items[i - count] = table->held.items[i];
        table->held.items[i - count].text.start -= start;
    }
    table->held.count -= count;
    if (start > 0)
        memmove(table->held_text.data, table->held_text.data + start, table->held_text.size - start);
    buffer_truncate(&table->held_text, table->held_text.size - start);
    buffer_truncate(&table->text, 0);
}

bool line_table_flush(LineTable *table, size_t ordinal, Error *error) {
    size_t count = 0;
    while (count < table->held.count &&
           (!table->held.items[count].cells || table->held.items[count].ordinal < ordinal))
        count++;
    if (count == 0)
        return true;
    line_table_start_block(table);
    const bool is_printed = print_rows(table, count, error);
    forget(table, count);
    return is_printed && buffer_check(&table->text, error);
}

void line_table_drop(LineTable *table) {
    forget(table, table->held.count);
}

void line_table_switch(LineTable *table, const Annotator *annotator, const CoreList *cores) {
    table->annotator = annotator;
    table->cores = cores;
    ARRAY_EACH (FormCellList, forms, &table->forms)
        ARRAY_RELEASE(forms);
    ARRAY_RELEASE(&table->forms);
}

void line_table_release(LineTable *table) {
    line_table_switch(table, NULL, NULL);
    ARRAY_RELEASE(&table->held);
    ARRAY_RELEASE(&table->gap_cells);
    map_release(&table->gaps);
    buffer_release(&table->held_text);
    buffer_release(&table->text);
    origins_release(&table->origins);
    arena_release(&table->arena);
}
