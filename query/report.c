#include "query/report.h"

#include "base/csv.h"
#include "base/json.h"
#include "base/json_read.h"
#include "base/text.h"
#include "query/laid_row.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { FLUSH_BYTES = 32 * 1024 };

typedef struct {
    const char *name;
    bool is_shown;
    Buffer *output; /* the report's output or its tail */
    Span lead;      /* what comes before the value in JSON or CSV */
} Field;

struct Report {
    FILE *stream;
    ReportFormat format;
    bool is_terminal;
    Field *fields;
    size_t field_count;
    size_t next_field;
    size_t row_count;
    TextStyle style;
    Table table;
    Buffer output;
    Buffer tail;  /* the cells of COLUMN_LAST, until the row ends */
    Buffer *cell; /* where the open cell goes */
    Buffer scratch;
    Arena arena;
    const char *malformed_field;
    int write_error;
    bool lacks_memory;
    bool has_printed_table;
};

static void add_tail(Report *report) {
    buffer_add(&report->output, buffer_span(&report->tail));
    report->output.failed |= report->tail.failed;
    buffer_truncate(&report->tail, 0);
}

static void add_fields(Report *report, const ReportColumn *columns) {
    const unsigned hidden = report_is_table(report) ? COLUMN_DATA_ONLY : COLUMN_TABLE_ONLY;
    size_t shown = 0;
    for (size_t i = 0; i < report->field_count; i++) {
        Field *const field = &report->fields[i];
        *field = (Field){.name = columns[i].name,
                         .is_shown = !(columns[i].traits & hidden),
                         .output = columns[i].traits & COLUMN_LAST ? &report->tail : &report->output};
        if (!field->is_shown)
            continue;
        buffer_truncate(&report->scratch, 0);
        buffer_add_text(&report->scratch, shown++ ? "," : "");
        if (report->format == FORMAT_JSON) {
            json_add_text(&report->scratch, field->name);
            buffer_add_char(&report->scratch, ':');
        } else if (report->format == FORMAT_CSV) {
            buffer_add(field->output, buffer_span(&report->scratch));
            csv_add_text(field->output, span_of(field->name));
        } else if (!table_add_column(&report->table, columns[i])) {
            report->lacks_memory = true;
        }
        field->lead = span_of(arena_copy(&report->arena, buffer_span(&report->scratch)));
    }
}

static bool check(const Report *report, Error *error) {
    if (!json_read_check(error))
        return false;
    if (report->lacks_memory || report->table.failed || report->output.failed || report->scratch.failed ||
        report->arena.failed)
        return FAIL_MEMORY(error);
    /* Whoever closed the pipe has all that they wanted. */
    if (report->write_error == EPIPE)
        return FAIL(error, ERROR_NONE, "%s", "");
    return !report->write_error ||
           FAIL(error, ERROR_ENVIRONMENT, "cannot write the output: %s", strerror(report->write_error));
}

static void release(Report *report) {
    table_release(&report->table);
    buffer_release(&report->output);
    buffer_release(&report->scratch);
    arena_release(&report->arena);
    buffer_release(&report->tail);
    free(report);
}

Report *report_begin(FILE *stream, ReportFormat format, const ReportColumn *columns, size_t count,
                     Error *error) {
    Report *const report = malloc(sizeof *report);
    if (!report) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    *report = (Report){.stream = stream, .format = format, .is_terminal = isatty(fileno(stream))};
    report->fields = ARENA_NEW(&report->arena, Field, count);
    report->field_count = report->fields ? count : 0;
    table_fit_to(&report->table, stream);
    add_fields(report, columns);
    add_tail(report);
    buffer_add_text(&report->output, format == FORMAT_JSON ? "[" : format == FORMAT_CSV ? "\n" : "");
    if (check(report, error))
        return report;
    release(report);
    return NULL;
}

bool report_is_table(const Report *report) {
    return report->format == FORMAT_TABLE;
}

void report_style(Report *report, TextStyle style) {
    report->style = style;
}

/* Moves on to the next cell. False when this format leaves it out. */
static bool open_cell(Report *report) {
    if (report->next_field == 0 && report->format == FORMAT_JSON)
        buffer_add_text(&report->output, report->row_count ? ",\n{" : "\n{");
    const Field *const field =
        report->next_field < report->field_count ? &report->fields[report->next_field++] : NULL;
    if (!field || !field->is_shown) {
        report->style = STYLE_PLAIN;
        return false;
    }
    report->cell = field->output;
    if (!report_is_table(report))
        buffer_add(report->cell, field->lead);
    return true;
}

static void add_to_table(Report *report, Span text, bool is_filler) {
    table_add_cell(&report->table, text, report->style, is_filler);
    report->style = STYLE_PLAIN;
}

/* A file may be shown on a terminal later, so it keeps no control character but tabs and line breaks. */
static void add_escaped_csv(Report *report, const char *text) {
    Buffer printable = {0};
    while (*text) {
        const size_t size = strcspn(text, report->is_terminal ? "" : "\t\n");
        text_add_printable(&printable, (Span){text, size});
        text += size;
        if (*text)
            buffer_add_char(&printable, *text++);
    }
    csv_add_text(report->cell, buffer_span(&printable));
    report->lacks_memory |= printable.failed;
    buffer_release(&printable);
}

static void add_text(Report *report, const char *text) {
    if (report->format == FORMAT_JSON) {
        json_add_text(report->cell, text);
    } else if (report_is_table(report)) {
        add_to_table(report, span_of(text), false);
    } else if (!text || text_is_plain(span_of(text))) {
        csv_add_text(report->cell, span_of(text));
    } else {
        add_escaped_csv(report, text);
    }
}

void report_text(Report *report, const char *text) {
    if (open_cell(report))
        add_text(report, text);
}

void report_buffer(Report *report, Buffer *text, TextStyle style) {
    report_style(report, style);
    report_text(report, buffer_text(text));
    buffer_truncate(text, 0);
}

void report_null(Report *report) {
    report_text(report, NULL);
}

void report_format(Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_truncate(&report->scratch, 0);
    buffer_vformat(&report->scratch, format, arguments);
    va_end(arguments);
    report_text(report, buffer_text(&report->scratch));
}

void report_number(Report *report, double value) {
    if (!open_cell(report))
        return;
    if (report_is_table(report)) {
        buffer_truncate(&report->scratch, 0);
        text_add_figure(&report->scratch, value);
        add_to_table(report, buffer_span(&report->scratch), !isfinite(value));
    } else if (report->format == FORMAT_JSON || isfinite(value)) {
        json_add_number(report->cell, value);
    }
}

void report_flag(Report *report, bool value) {
    if (!open_cell(report))
        return;
    if (report_is_table(report))
        add_to_table(report, span_of(value ? "yes" : "no"), !value);
    else
        buffer_add_text(report->cell, value ? "true" : "false");
}

static void add_json(Report *report, const char *json) {
    if (json && report->format == FORMAT_JSON)
        buffer_add_text(report->cell, json);
    else
        add_text(report, json);
}

/* cJSON reads more than JSON allows, so what it read is printed anew. */
void report_json(Report *report, const char *json) {
    if (!open_cell(report))
        return;
    cJSON *const value = json ? json_read(json) : NULL;
    if (value)
        json_add_parsed(report_scratch(report), value);
    else if (json)
        report->malformed_field = report->fields[report->next_field - 1].name;
    add_json(report, value ? buffer_text(&report->scratch) : NULL);
    cJSON_Delete(value);
}

Buffer *report_scratch(Report *report) {
    buffer_truncate(&report->scratch, 0);
    return &report->scratch;
}

void report_own_json(Report *report, const char *json) {
    if (open_cell(report))
        add_json(report, json);
}

ReportMark report_mark(const Report *report) {
    return (ReportMark){report->next_field,
                        report_is_table(report) ? report->table.cells.count : report->output.size,
                        report->tail.size};
}

ReportCells report_keep(const Report *report, ReportMark mark, Arena *arena) {
    ReportCells cells = {
        .count = report->next_field - mark.field,
        .tail = span_of(arena_copy(arena, span_from(buffer_span(&report->tail), mark.tail_offset)))};
    if (!report_is_table(report))
        cells.text = span_of(arena_copy(arena, span_from(buffer_span(&report->output), mark.offset)));
    else
        cells.shown = table_keep_cells(&report->table, mark.offset, arena);
    cells.shown_count = cells.shown ? report->table.cells.count - mark.offset : 0;
    return cells;
}

void report_repeat(Report *report, ReportCells cells) {
    report->next_field += cells.count;
    buffer_add(&report->output, cells.text);
    buffer_add(&report->tail, cells.tail);
    table_repeat_cells(&report->table, cells.shown, cells.shown_count);
}

static void write_output(Report *report) {
    const Span bytes = buffer_span(&report->output);
    errno = 0;
    if (!report->write_error && !report->output.failed &&
        (fwrite(bytes.data, 1, bytes.size, report->stream) < bytes.size || fflush(report->stream) != 0))
        report->write_error = errno ? errno : EIO;
    if (report->write_error == EPIPE)
        clearerr(report->stream);
    buffer_truncate(&report->output, 0);
}

static void fill_row(Report *report) {
    while (report->next_field < report->field_count)
        report_null(report);
    report->next_field = 0;
    add_tail(report);
}

Span report_hold_row(Report *report, ReportMark mark, Arena *arena) {
    fill_row(report);
    Span row = span_from(buffer_span(&report->output), mark.offset);
    if (report->format == FORMAT_JSON)
        span_consume(&row, ",");
    const char *const kept = arena_copy(arena, row);
    buffer_truncate(&report->output, mark.offset);
    return span_of(kept);
}

bool report_put_row(Report *report, Span row, Error *error) {
    buffer_add_text(&report->output, report->format == FORMAT_JSON && report->row_count ? "," : "");
    buffer_add(&report->output, row);
    report->next_field = report->field_count;
    return report_end_row(report, error);
}

bool report_end_row(Report *report, Error *error) {
    fill_row(report);
    report->row_count++;
    if (!report_is_table(report))
        buffer_add_char(&report->output, report->format == FORMAT_JSON ? '}' : '\n');
    else if (table_is_full(&report->table))
        report_break(report);
    if (report->output.size >= FLUSH_BYTES)
        write_output(report);
    return check(report, error);
}

void report_line(Report *report, TextStyle style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_truncate(&report->scratch, 0);
    buffer_vformat(&report->scratch, format, arguments);
    va_end(arguments);
    report_prose(report, style, buffer_span(&report->scratch));
}

void report_prose(Report *report, TextStyle style, Span text) {
    if (report_is_table(report))
        table_add_prose(&report->table, text, style);
}

/* The empty line waits for more to follow, so that none ends the output. */
void report_break(Report *report) {
    if (report->table.cells.count == 0)
        return;
    if (report->has_printed_table)
        buffer_add_char(&report->output, '\n');
    report->has_printed_table = true;
    table_flush(&report->table, &report->output);
}

void report_switch_columns(Report *report, const ReportColumn *columns, size_t count) {
    report_break(report);
    report->table.columns.count = 0;
    report->fields = ARENA_NEW(&report->arena, Field, count);
    report->field_count = report->fields ? count : 0;
    add_fields(report, columns);
}

LaidRow report_start_laid_row(Report *report) {
    if (report->table.cells.count > 0)
        table_flush(&report->table, &report->output);
    return (LaidRow){.output = &report->output, .has_colour = report->table.has_colour};
}

bool report_end_laid_row(Report *report, Error *error) {
    Buffer *const output = &report->output;
    buffer_add_char(output, '\n');
    if (output->size < FLUSH_BYTES)
        return true;
    write_output(report);
    return check(report, error);
}

size_t report_line_width(FILE *stream) {
    Table table = {0};
    table_fit_to(&table, stream);
    return table.line_width;
}

bool report_finish(Report *report, bool succeeded, Error *error) {
    if (!report)
        return false;
    report_break(report);
    if (report->format == FORMAT_JSON)
        buffer_add_text(&report->output, report->row_count ? "\n]\n" : "]\n");
    write_output(report);
    if (succeeded || error->kind == ERROR_NO_MATCH) {
        const bool is_whole =
            check(report, error) &&
            (!report->malformed_field ||
             FAIL(error, ERROR_INPUT,
                  "the database is damaged: a row's %s is not JSON. Build or fetch it again",
                  report->malformed_field));
        succeeded = succeeded && is_whole;
    }
    release(report);
    return succeeded;
}
