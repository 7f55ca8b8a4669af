/* A growing run of bytes that always ends in NUL. Start from {0}; the holder calls buffer_release.
 * When memory runs out, `failed` is set and appends do nothing, so one check at the end is enough. */
#ifndef PERFDB_BASE_BUFFER_H
#define PERFDB_BASE_BUFFER_H

#include "base/error.h"
#include "base/span.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} Buffer;

/* For buffer_reserve. */
bool buffer_grow(Buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and the NUL. */
static inline bool buffer_reserve(Buffer *buffer, size_t extra) {
    return !buffer->failed && (extra < buffer->capacity - buffer->size || buffer_grow(buffer, extra));
}

static inline void buffer_add_char(Buffer *buffer, char c) {
    if (!buffer_reserve(buffer, 1))
        return;
    char *const end = buffer->data + buffer->size++;
    end[0] = c;
    end[1] = '\0';
}

void buffer_add(Buffer *buffer, Span span);
static inline void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, span_of(text));
}

/* In decimal, and several times faster than buffer_format. */
void buffer_add_integer(Buffer *buffer, uint64_t value);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vformat(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* Adds `separator` unless the buffer is empty. */
void buffer_separate(Buffer *buffer, const char *separator);
/* Adds `text` up to `part`, which lies in it, and gives what follows that part. */
Span buffer_add_until(Buffer *buffer, Span text, Span part);

static inline void buffer_truncate(Buffer *buffer, size_t size) {
    if (size >= buffer->size)
        return;
    buffer->size = size;
    buffer->data[size] = '\0';
}

/* Both borrow from the buffer until its next change, and are never NULL. */
const char *buffer_text(const Buffer *buffer);
Span buffer_span(const Buffer *buffer);

/* False, with an error, if any append failed. */
bool buffer_check(const Buffer *buffer, Error *error);
void buffer_release(Buffer *buffer);

#endif
