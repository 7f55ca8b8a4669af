/* The text of small pieces of a page. Pages run to megabytes, whose whole tree would take a hundred times
 * that, so importers cut out the rows that they want and only those are parsed. */
#ifndef PERFDB_INGEST_IMPORT_HTML_H
#define PERFDB_INGEST_IMPORT_HTML_H

#include "base/arena.h"

enum { HTML_MAX_PIECE = 16384, HTML_MAX_TAGS = 256, HTML_MAX_CELLS = 64 };

/* The cells of one `<tr>`, trimmed, with tags removed and entities decoded. */
typedef struct {
    Span cells[HTML_MAX_CELLS];
    size_t count;
} HtmlRow;

/* The start of `markup` that lies within both limits. A tree can grow with the square of its tags. */
Span html_readable_part(Span markup);

/* Each puts its text in `arena`, and reads only the readable part. */
void html_read_row(Span markup, Arena *arena, HtmlRow *row);
Span html_text(Span markup, Arena *arena);

/* Takes `rest` past the next `open` and the `close` after it, and gives what lies between them. */
bool html_next_between(Span *rest, const char *open, const char *close, Span *inner);

/* Counts lines as a reader moves forward through one text. Start from {text, 1}. */
typedef struct {
    const char *position;
    size_t line;
} LineCounter;

size_t line_at(LineCounter *counter, const char *position);

#endif
