/* Streams typed rows as a table, one JSON array or CSV. Any text may be passed: it is made harmless here.
 *
 *     static const ReportColumn columns[] = {{.name = "core"}, {.name = "cycles", .traits = COLUMN_RIGHT}};
 *     Report *report = report_begin(stdout, call->format, columns, COUNT_OF(columns), error);
 *     report_text(report, "znver3"); report_number(report, 4); ok = report_end_row(report, error);
 *     return report_finish(report, ok, error);
 */
#ifndef PERFDB_QUERY_REPORT_H
#define PERFDB_QUERY_REPORT_H

#include "base/arena.h"
#include "query/format.h"

#include <stdio.h>

typedef enum {
    COLUMN_RIGHT = 1,    /* aligned to the right, as numbers are */
    COLUMN_WRAPS = 2,    /* may go on over several lines to fit the terminal */
    COLUMN_OPTIONAL = 4, /* left out, rightmost first, when the terminal is too narrow even so */
    COLUMN_SPARSE = 8,   /* left out of a table while all its cells are empty */
    COLUMN_TABLE_ONLY = 16,
    COLUMN_DATA_ONLY = 32, /* only in JSON and CSV */
    COLUMN_LAST = 64,      /* in JSON and CSV, after all the columns without this trait */
} ColumnTrait;

typedef struct {
    const char *name;  /* the JSON key and the CSV header */
    const char *title; /* a table's header; NULL for the name */
    unsigned traits;
} ReportColumn;

/* Colour on a terminal. It must never be the only sign of something. */
typedef enum { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_GOOD, STYLE_WARNING, STYLE_BAD } TextStyle;

typedef struct Report Report;

/* The array is copied; its names must outlive the report. NULL on failure; else call report_finish. */
Report *report_begin(FILE *stream, ReportFormat format, const ReportColumn *columns, size_t count,
                     Error *error);

bool report_is_table(const Report *report);

/* Each fills the row's next cell. NULL and NAN are null: empty in CSV, and in a table "-" for a number. */
void report_text(Report *report, const char *text);
void report_format(Report *report, const char *format, ...) PRINTF_LIKE(2);
void report_number(Report *report, double value); /* a table rounds it as text_add_figure does */
void report_flag(Report *report, bool value);
void report_null(Report *report);
/* Nested JSON. Malformed text becomes null, and report_finish then fails as for a damaged database. */
void report_json(Report *report, const char *json);
/* The same for JSON that the caller has just written with base/json.h, which needs no check. */
void report_own_json(Report *report, const char *json);

/* Room for the text of the next cell, whose failure the report checks. */
Buffer *report_scratch(Report *report);

/* A run of cells that many rows share, formatted once. It cannot include a row's first cell. report_keep
 * gives the cells filled since `mark`, in `arena`, which must outlive the report. */
typedef struct {
    size_t field;
    size_t offset;
    size_t tail_offset;
} ReportMark;

typedef struct {
    size_t count;
    Span text;
    Span tail;
    const struct TableCell *shown;
    size_t shown_count;
} ReportCells;

ReportMark report_mark(const Report *report);
ReportCells report_keep(const Report *report, ReportMark mark, Arena *arena);
void report_repeat(Report *report, ReportCells cells);

/* Fills the next cell with the buffer's text, and empties the buffer for the one after. */
void report_buffer(Report *report, Buffer *text, TextStyle style);

/* Styles the next cell. */
void report_style(Report *report, TextStyle style);

/* Cells left unfilled are null. False when memory ran out or the stream failed. */
bool report_end_row(Report *report, Error *error);

/* For JSON and CSV: ends the row that began at `mark` and takes it out, to be put back in another order. The
 * text is in `arena`. */
Span report_hold_row(Report *report, ReportMark mark, Arena *arena);
bool report_put_row(Report *report, Span row, Error *error);

/* A line of prose between a table's rows, wrapped to the terminal; JSON and CSV leave it out. The header
 * comes just before the first row, so earlier lines are a title. */
void report_line(Report *report, TextStyle style, const char *format, ...) PRINTF_LIKE(3);
void report_prose(Report *report, TextStyle style, Span text);

/* Ends a table with an empty line; later rows get a header and widths of their own. */
void report_break(Report *report);

/* Ends a table, and gives the later rows other columns. Not for JSON or CSV. */
void report_switch_columns(Report *report, const ReportColumn *columns, size_t count);

/* The width that a table on this stream must fit; SIZE_MAX where there is no limit. */
size_t report_line_width(FILE *stream);

/* Writes what is left, so that the output is whole, and frees the report. Takes NULL. Returns `succeeded`,
 * leaving its error alone, unless the report itself failed. */
bool report_finish(Report *report, bool succeeded, Error *error);

#endif
