/* A row that the caller lays out itself, which is several times faster than a table's own layout. Its cells
 * go straight to the report's output, so their text must be printable. */
#ifndef PERFDB_QUERY_LAID_ROW_H
#define PERFDB_QUERY_LAID_ROW_H

#include "query/table.h"

typedef struct {
    Buffer *output;
    bool has_colour;
    size_t owed; /* spaces, which are written only before more text */
} LaidRow;

/* Prints any prose first. Nothing else may go to the report until report_end_laid_row. */
LaidRow report_start_laid_row(Report *report);
bool report_end_laid_row(Report *report, Error *error);

static inline void laid_row_add(LaidRow *row, Span text, TextStyle style) {
    enum { USUAL_SPACES = 32 };
    Buffer *const output = row->output;
    const size_t owed = row->owed;
    if (text.size == 0 || !buffer_reserve(output, USUAL_SPACES + owed + text.size))
        return;
    char *const start = output->data + output->size;
    row->owed = 0;
    /* A fixed size needs no call. */
    memset(start, ' ', USUAL_SPACES);
    if (owed > USUAL_SPACES)
        memset(start, ' ', owed);
    if (row->has_colour) {
        output->size += owed;
        text_add_styled(output, text, style);
        return;
    }
    output->size += owed + text.size;
    start[owed + text.size] = '\0';
    memcpy(start + owed, text.data, text.size);
}

static inline void laid_row_left(LaidRow *row, Span text, size_t text_width, size_t width, TextStyle style) {
    laid_row_add(row, text, style);
    row->owed += (width > text_width ? width - text_width : 0) + COLUMN_GAP;
}

static inline void laid_row_right(LaidRow *row, Span text, size_t width, TextStyle style) {
    row->owed += width > text.size ? width - text.size : 0;
    laid_row_add(row, text, style);
    row->owed += COLUMN_GAP;
}

#endif
