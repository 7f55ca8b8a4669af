/* A user's text file, line by line, in bounded memory. */
#ifndef PERFDB_BASE_LINES_H
#define PERFDB_BASE_LINES_H

#include "base/buffer.h"

/* Start with lines_open or lines_open_text; the holder calls lines_release, whatever they returned. */
typedef struct {
    const char *name; /* borrowed */
    size_t limit;     /* of a line, in bytes */
    int descriptor;   /* -1 once all is read */
    Buffer pending;
    size_t offset;
    bool is_plain;     /* `pending` has no CR, no NUL and nothing to remove */
    size_t number;     /* of the last line given, from 1 */
    bool has_nul;      /* the last line given has one */
    bool is_overlong;  /* the last line given was cut at the limit */
    bool is_in_excess; /* what comes next is the rest of that line */
    bool has_content;
} Lines;

/* "-" is standard input. A byte order mark is dropped, and UTF-16 that has one becomes UTF-8. A NUL near the
 * start is refused as the sign of a binary file; the caller judges later ones. */
bool lines_open(Lines *lines, const char *path, size_t limit, Error *error);
/* Takes over what open or dup just returned, and reports their failure. */
bool lines_open_descriptor(Lines *lines, int descriptor, const char *name, size_t limit, Error *error);
bool lines_open_text(Lines *lines, Span text, const char *name, size_t limit, Error *error);

/* The next line, borrowed until the next call, without its LF, CRLF or CR and without a terminal's colour
 * codes. False at the end, with error->kind ERROR_NONE, or on a failure. */
bool lines_next(Lines *lines, Span *line, Error *error);

/* As much of what follows the last line as has been read, which may be nothing. Borrowed like a line. */
static inline Span lines_peek(const Lines *lines) {
    return span_from(buffer_span(&lines->pending), lines->offset);
}

/* Sets the error for a binary file. Returns false. */
bool lines_fail_binary(const Lines *lines, Error *error);

void lines_release(Lines *lines);

#endif
