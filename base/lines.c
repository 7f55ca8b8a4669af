#include "base/lines.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { UTF16_LIMIT = 64 * 1024 * 1024, BINARY_SIGN_SIZE = 128 };

static void stop_reading(Lines *lines) {
    if (lines->descriptor > STDIN_FILENO)
        close(lines->descriptor);
    lines->descriptor = -1;
}

static bool may_need_cleaning(const char *text, size_t size) {
    return memchr(text, '\033', size) || memchr(text, '\xa0', size);
}

/* Looking through a whole chunk costs far less than looking through each of its lines. */
static void survey_pending(Lines *lines) {
    const Span text = buffer_span(&lines->pending);
    lines->is_plain = !may_need_cleaning(text.data, text.size) && !memchr(text.data, '\r', text.size) &&
                      !memchr(text.data, '\0', text.size);
}

static bool read_chunk(Lines *lines, Error *error) {
    bool is_at_end = false;
    if (!file_read_some(lines->descriptor, lines->name, &lines->pending, &is_at_end, error))
        return false;
    if (is_at_end)
        stop_reading(lines);
    return true;
}

bool lines_fail_binary(const Lines *lines, Error *error) {
    return FAIL(error, ERROR_INPUT,
                "%s is a binary file, not text; if it is a program or an object file, give the output of "
                "`objdump -d`",
                lines->name);
}

static bool start_reading(Lines *lines, Error *error) {
    survey_pending(lines);
    Span start = span_before(buffer_span(&lines->pending), BINARY_SIGN_SIZE);
    return !memchr(start.data, '\0', start.size) || lines_fail_binary(lines, error);
}

bool lines_open(Lines *lines, const char *path, size_t limit, Error *error) {
    bool is_input = strcmp(path, "-") == 0;
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    return lines_open_descriptor(lines, descriptor, is_input ? "standard input" : path, limit, error);
}

bool lines_open_descriptor(Lines *lines, int descriptor, const char *name, size_t limit, Error *error) {
    *lines = (Lines){.name = name, .limit = limit, .descriptor = descriptor};
    if (descriptor < 0)
        return file_fail_to_read(name, error);
    while (lines->descriptor >= 0 && lines->pending.size < BINARY_SIGN_SIZE)
        if (!read_chunk(lines, error))
            return false;
    if (!file_is_utf16(buffer_span(&lines->pending))) {
        lines->offset = span_starts(buffer_span(&lines->pending), "\xef\xbb\xbf") ? 3 : 0;
        return start_reading(lines, error);
    }
    while (lines->descriptor >= 0) {
        if (!read_chunk(lines, error))
            return false;
        if (lines->pending.size > UTF16_LIMIT)
            return FAIL(error, ERROR_INPUT, "%s is UTF-16 and larger than 64 MiB; save it as UTF-8",
                        lines->name);
    }
    return file_convert_utf16(lines->name, &lines->pending, error) && start_reading(lines, error);
}

bool lines_open_text(Lines *lines, Span text, const char *name, size_t limit, Error *error) {
    *lines = (Lines){.name = name, .limit = limit, .descriptor = -1};
    span_consume(&text, "\xef\xbb\xbf");
    buffer_add(&lines->pending, text);
    return buffer_check(&lines->pending, error) && start_reading(lines, error);
}

/* Drops what has been given out, and reads on. */
static bool refill(Lines *lines, Error *error) {
    Buffer *pending = &lines->pending;
    size_t kept = pending->size - lines->offset;
    memmove(pending->data, pending->data + lines->offset, kept);
    buffer_truncate(pending, kept);
    lines->offset = 0;
    const bool is_read = read_chunk(lines, error);
    survey_pending(lines);
    return is_read;
}

/* Removes colour codes, and makes a web page's no-break spaces plain, in place. */
static Span clean(char *text, size_t size) {
    if (!may_need_cleaning(text, size))
        return (Span){text, size};
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        size_t code = text[i] == '\033' && text[i + 1] == '[' ? 2 + strspn(text + i + 2, "0123456789;") : 0;
        if (code && i + code < size && (text[i + code] == 'm' || text[i + code] == 'K')) {
            i += code;
        } else if (text[i] == '\xc2' && text[i + 1] == '\xa0') {
            text[kept++] = ' ';
            i++;
        } else {
            text[kept++] = text[i];
        }
    }
    return (Span){text, kept};
}

static bool take_any_line(Lines *lines, Span *line, Error *error) {
    for (;;) {
        size_t left = lines->pending.size - lines->offset;
        bool is_all_read = lines->descriptor < 0;
        if (left == 0 && is_all_read)
            return false;
        char *start = lines->pending.data + lines->offset;
        size_t size = strcspn(start, "\r\n");
        size_t size_to_nul = size;
        while (size < left && start[size] == '\0')
            size += 1 + strcspn(start + size + 1, "\r\n");
        /* A CR at the very end may be half of a CRLF. */
        bool is_whole = is_all_read || size + (start[size] == '\r') < left;
        if (!is_whole && size <= lines->limit) {
            if (!refill(lines, error))
                return false;
            continue;
        }
        lines->offset += size;
        if (is_whole && size < left)
            lines->offset += start[size] == '\r' && start[size + 1] == '\n' ? 2 : 1;
        bool is_excess = lines->is_in_excess;
        lines->is_in_excess = !is_whole;
        if (is_excess)
            continue;
        lines->number++;
        lines->has_nul = size_to_nul < size;
        lines->has_content |= size > strspn(start, " \t");
        lines->is_overlong = size > lines->limit;
        *line = clean(start, lines->is_overlong ? lines->limit : size);
        return true;
    }
}

bool lines_next(Lines *lines, Span *line, Error *error) {
    error->kind = ERROR_NONE;
    const Span rest = span_before(lines_peek(lines), lines->limit);
    const bool is_usual = lines->is_plain && lines->has_content && !lines->is_in_excess;
    const char *const end = is_usual ? memchr(rest.data, '\n', rest.size) : NULL;
    if (!end)
        return take_any_line(lines, line, error);
    *line = (Span){rest.data, (size_t)(end - rest.data)};
    lines->offset += line->size + 1;
    lines->number++;
    lines->has_nul = lines->is_overlong = false;
    return true;
}

void lines_release(Lines *lines) {
    stop_reading(lines);
    buffer_release(&lines->pending);
}
