#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool buffer_grow(Buffer *buffer, size_t extra) {
    const size_t capacity = buffer->size + extra + buffer->capacity + 64;
    char *data = extra < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    data[buffer->size] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_add(Buffer *buffer, Span span) {
    if (span.size == 0 || !buffer_reserve(buffer, span.size))
        return;
    char *const end = buffer->data + buffer->size;
    buffer->size += span.size;
    end[span.size] = '\0';
    memcpy(end, span.data, span.size);
}

void buffer_add_integer(Buffer *buffer, uint64_t value) {
    char digits[INTEGER_DIGITS];
    buffer_add(buffer, span_of_integer(value, digits));
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
    if (!buffer_reserve(buffer, 0))
        return;
    va_list again;
    va_copy(again, arguments);
    const size_t room = buffer->capacity - buffer->size;
    const int length = vsnprintf(buffer->data + buffer->size, room, format, arguments);
    if (length < 0)
        buffer->failed = true;
    else if ((size_t)length >= room && buffer_reserve(buffer, (size_t)length))
        vsnprintf(buffer->data + buffer->size, (size_t)length + 1, format, again);
    va_end(again);
    if (!buffer->failed)
        buffer->size += (size_t)length;
    buffer->data[buffer->size] = '\0';
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_separate(Buffer *buffer, const char *separator) {
    if (buffer->size > 0)
        buffer_add_text(buffer, separator);
}

Span buffer_add_until(Buffer *buffer, Span text, Span part) {
    const size_t start = (size_t)(part.data - text.data);
    buffer_add(buffer, span_before(text, start));
    return span_from(text, start + part.size);
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

Span buffer_span(const Buffer *buffer) {
    return (Span){buffer_text(buffer), buffer->size};
}

bool buffer_check(const Buffer *buffer, Error *error) {
    return !buffer->failed || FAIL_MEMORY(error);
}

void buffer_release(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
