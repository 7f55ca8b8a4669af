/* Borrowed stretches of text. A Span owns nothing and need not end in NUL. */
#ifndef PERFDB_BASE_SPAN_H
#define PERFDB_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *data;
    size_t size;
} Span;

/* For printf: printf("%.*s", SPAN_ARGS(span)). */
#define SPAN_ARGS(span) (int)(span).size, (span).data

/* NULL gives the empty span. */
Span span_of(const char *text);
/* Both clamp `offset` to the size. */
Span span_from(Span span, size_t offset);
Span span_before(Span span, size_t offset);
Span span_trim(Span span);

bool span_equal(Span left, Span right);
bool span_is(Span span, const char *text);
bool span_starts(Span span, const char *prefix);
bool span_ends(Span span, const char *suffix);
/* The offset of `needle`, or span.size when it is absent. */
size_t span_find(Span span, const char *needle);
bool span_contains(Span span, const char *needle);

/* Removes `prefix` from the front, if it is there. */
bool span_consume(Span *span, const char *prefix);
/* Splits round the first `separator`. Without one, returns false with everything in `before`. */
bool span_cut(Span span, const char *separator, Span *before, Span *after);

/* Each takes the next piece off `rest`, and returns false when nothing is left. */
bool span_next_field(Span *rest, char separator, Span *field);
bool span_next_line(Span *rest, Span *line); /* drops the LF or CRLF */
bool span_next_word(Span *rest, Span *word); /* words are parted by white space */

/* The whole span must be the number. Integers are decimal or 0x hexadecimal; reals are finite. */
bool span_to_integer(Span span, int64_t *value);
bool span_to_real(Span span, double *value);

#endif
