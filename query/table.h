/* Lays out a report's table. Rows are held until a block is full, so that memory stays bounded. */
#ifndef PERFDB_QUERY_TABLE_H
#define PERFDB_QUERY_TABLE_H

#include "base/array.h"
#include "base/buffer.h"
#include "query/report.h"

enum { COLUMN_GAP = 2 };

/* Small, since a block of them is walked three times. */
typedef struct TableCell {
    union {
        size_t start;     /* in the table's text */
        const char *kept; /* the text of a cell that rows share */
    };
    uint32_t size;
    uint32_t width;
    TextStyle style;
    bool is_kept;
    bool is_prose; /* a line of its own, between rows */
    bool is_filler;
} TableCell;

typedef struct {
    ReportColumn column;
    size_t width; /* 0 while it is left out */
    size_t word;  /* the width of its longest word, once the table has proved too wide */
    Span rest;    /* what is still to be printed of a wrapped cell */
} TableColumn;

/* Start from {0}, add the columns, and call table_release in the end. */
typedef struct {
    ARRAY(TableColumn) columns;
    ARRAY(TableCell) cells;
    Buffer text;
    Arena titles;
    size_t line_width; /* SIZE_MAX off a terminal */
    bool has_colour;
    bool failed;
} Table;

/* Takes the width and the use of colour from the stream, COLUMNS, NO_COLOR and TERM. */
void table_fit_to(Table *table, FILE *stream);

/* False when memory ran out. */
bool table_add_column(Table *table, ReportColumn column);

/* A filler, such as "-", does not keep a sparse column in the table. */
void table_add_cell(Table *table, Span text, TextStyle style, bool is_filler);
void table_add_prose(Table *table, Span text, TextStyle style);

/* Copies the cells from `first` on into `arena`, for table_repeat_cells. NULL when memory ran out. */
const TableCell *table_keep_cells(const Table *table, size_t first, Arena *arena);
void table_repeat_cells(Table *table, const TableCell *cells, size_t count);

/* Appends printable text between a terminal's codes for the style. */
void text_add_styled(Buffer *output, Span text, TextStyle style);

bool table_is_full(const Table *table);
/* Appends the rows held, under a header, and forgets them. */
void table_flush(Table *table, Buffer *output);
void table_release(Table *table);

#endif
