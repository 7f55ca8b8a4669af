#include "base/span.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_TEXT_SIZE = 64 };

static bool is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Span span_trim(Span span) {
    while (span.size > 0 && is_blank(span.data[0]))
        span = (Span){span.data + 1, span.size - 1};
    while (span.size > 0 && is_blank(span.data[span.size - 1]))
        span.size--;
    return span;
}

size_t span_find_span(Span span, Span needle) {
    const size_t length = needle.size;
    for (size_t at = 0; length > 0 && at + length <= span.size; at++) {
        const char *first = memchr(span.data + at, needle.data[0], span.size - length - at + 1);
        if (!first)
            break;
        at = (size_t)(first - span.data);
        if (memcmp(first, needle.data, length) == 0)
            return at;
    }
    return span.size;
}

bool span_cut(Span span, const char *separator, Span *before, Span *after) {
    const size_t at = span_find(span, separator);
    *before = span_before(span, at);
    *after = span_from(span, at + strlen(separator));
    return at < span.size;
}

bool span_next_field(Span *rest, char separator, Span *field) {
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *field = span_before(*rest, end ? (size_t)(end - rest->data) : rest->size);
    *rest = span_from(*rest, field->size + 1);
    return true;
}

bool span_next_line(Span *rest, Span *line) {
    if (!span_next_field(rest, '\n', line))
        return false;
    if (line->size > 0 && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

bool span_next_word(Span *rest, Span *word) {
    size_t start = 0;
    while (start < rest->size && is_blank(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !is_blank(rest->data[end]))
        end++;
    *word = span_from(span_before(*rest, end), start);
    *rest = span_from(*rest, end);
    return word->size > 0;
}

static bool copy_number(Span span, char text[NUMBER_TEXT_SIZE]) {
    if (span.size == 0 || span.size >= NUMBER_TEXT_SIZE || is_blank(span.data[0]))
        return false;
    memcpy(text, span.data, span.size);
    text[span.size] = '\0';
    return true;
}

bool span_to_integer(Span span, int64_t *value) {
    char text[NUMBER_TEXT_SIZE];
    if (!copy_number(span, text))
        return false;
    const Span digits = span_from(span, text[0] == '-' || text[0] == '+');
    const bool hexadecimal = span_starts(digits, "0x") || span_starts(digits, "0X");
    char *end = NULL;
    errno = 0;
    /* Hexadecimal is read as a bit pattern, so that 0xffffffffffffffff is -1. */
    *value = hexadecimal ? (int64_t)strtoull(text, &end, 16) : strtoll(text, &end, 10);
    return errno == 0 && end == text + span.size;
}

bool span_to_real(Span span, double *value) {
    char text[NUMBER_TEXT_SIZE];
    if (!copy_number(span, text))
        return false;
    char *end = NULL;
    *value = strtod(text, &end);
    return end == text + span.size && isfinite(*value);
}
