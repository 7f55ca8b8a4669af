/* Borrowed slices of text. A Span owns nothing and need not end in NUL. The smallest functions are inline,
 * so that a comparison with a literal costs a few instructions. */
#ifndef PERFDB_BASE_SPAN_H
#define PERFDB_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Span;

/* For printf: printf("%.*s", SPAN_ARGS(span)). */
#define SPAN_ARGS(span) (int)(span).size, (span).data

/* NULL gives the empty span. */
static inline Span span_of(const char *text) {
    return text ? (Span){text, strlen(text)} : (Span){"", 0};
}

/* Both clamp `offset` to the size. */
static inline Span span_from(Span span, size_t offset) {
    if (span.size == 0)
        return span;
    if (offset > span.size)
        offset = span.size;
    return (Span){span.data + offset, span.size - offset};
}

static inline Span span_before(Span span, size_t offset) {
    return (Span){span.data, offset < span.size ? offset : span.size};
}

Span span_trim(Span span);

static inline bool span_equal(Span left, Span right) {
    return left.size == right.size && (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

static inline bool span_is(Span span, const char *text) {
    return span_equal(span, span_of(text));
}

/* NULL equals the empty text. */
static inline bool text_equal(const char *left, const char *right) {
    return strcmp(left ? left : "", right ? right : "") == 0;
}

static inline bool span_starts(Span span, const char *prefix) {
    const Span wanted = span_of(prefix);
    return wanted.size <= span.size && span_equal(wanted, (Span){span.data, wanted.size});
}

static inline bool span_ends(Span span, const char *suffix) {
    const Span wanted = span_of(suffix);
    return wanted.size <= span.size && span_equal(span_from(span, span.size - wanted.size), wanted);
}

/* The offset of `needle`, or span.size when it is absent. */
size_t span_find_span(Span span, Span needle);
static inline size_t span_find(Span span, const char *needle) {
    return span_find_span(span, span_of(needle));
}

static inline bool span_contains(Span span, const char *needle) {
    return span_find(span, needle) < span.size;
}

/* Removes `prefix` from the front, if it is there. */
static inline bool span_consume(Span *span, const char *prefix) {
    if (!span_starts(*span, prefix))
        return false;
    *span = span_from(*span, strlen(prefix));
    return true;
}

/* Splits round the first `separator`. Without one, returns false with everything in `before`. */
bool span_cut(Span span, const char *separator, Span *before, Span *after);

/* Each takes the next piece off `rest`, and returns false when nothing is left. */
bool span_next_field(Span *rest, char separator, Span *field);
bool span_next_line(Span *rest, Span *line); /* drops the LF or CRLF */
bool span_next_word(Span *rest, Span *word); /* words are separated by white space */

/* In decimal, written to the end of `digits`. */
enum { INTEGER_DIGITS = 20 };
static inline Span span_of_integer(uint64_t value, char digits[static INTEGER_DIGITS]) {
    size_t start = INTEGER_DIGITS;
    do
        digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    return (Span){digits + start, INTEGER_DIGITS - start};
}

/* The whole span must be the number. Integers are decimal or 0x hexadecimal; reals are finite. */
bool span_to_integer(Span span, int64_t *value);
bool span_to_real(Span span, double *value);

#endif
