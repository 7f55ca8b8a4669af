#include "base/file.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, MEBIBYTE = 1024 * 1024 };

static bool fail_too_large(const char *name, size_t limit, Error *error) {
    const bool small = limit < MEBIBYTE;
    return FAIL(error, ERROR_INPUT,
                "%s is larger than the limit of %zu %s. Check that it is the right file, or split it", name,
                small ? limit : limit / MEBIBYTE, small ? "bytes" : "MiB");
}

static bool read_all(int descriptor, const char *name, size_t limit, Buffer *contents, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((uint64_t)status.st_size > limit)
            return fail_too_large(name, limit, error);
        buffer_reserve(contents, (size_t)status.st_size + READ_SIZE);
    }
    for (size_t total = 0; total <= limit;) {
        if (!buffer_reserve(contents, READ_SIZE))
            return FAIL_MEMORY(error);
        const ssize_t got = read(descriptor, contents->data + contents->size, READ_SIZE);
        if (got == 0)
            return true;
        if (got < 0) {
            if (errno != EINTR)
                return FAIL(error, errno == EISDIR ? ERROR_INPUT : ERROR_ENVIRONMENT, "cannot read %s: %s",
                            name, strerror(errno));
            if (!interrupt_check(error))
                return false;
            continue;
        }
        total += (size_t)got;
        contents->size += (size_t)got;
        contents->data[contents->size] = '\0';
    }
    return fail_too_large(name, limit, error);
}

static const char *display_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, display_name(path), limit, contents, error);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    const bool ok = read_all(descriptor, path, limit, contents, error);
    close(descriptor);
    return ok;
}

bool file_is_utf16(Span start) {
    return span_starts(start, "\xff\xfe") || span_starts(start, "\xfe\xff");
}

bool file_convert_utf16(const char *name, Buffer *contents, Error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return FAIL(error, ERROR_ENVIRONMENT, "cannot convert %s from UTF-16: %s", name, strerror(errno));
    Buffer converted = {0};
    bool ok = buffer_reserve(&converted, 2 * contents->size) || FAIL_MEMORY(error);
    if (ok) {
        char *from = contents->data;
        char *to = converted.data;
        size_t from_left = contents->size;
        size_t to_left = 2 * contents->size;
        if (iconv(converter, &from, &from_left, &to, &to_left) == (size_t)-1)
            ok = FAIL(error, ERROR_INPUT, "%s is broken UTF-16 at byte %zu; save it as UTF-8", name,
                      contents->size - from_left);
        converted.size = (size_t)(to - converted.data);
        *to = '\0';
    }
    iconv_close(converter);
    buffer_release(contents);
    *contents = converted;
    return ok;
}

bool file_read_text(const char *path, size_t limit, Buffer *contents, Error *error) {
    return file_read(path, limit, contents, error) && file_decode_text(path, contents, error);
}

bool file_decode_text(const char *path, Buffer *contents, Error *error) {
    Span text = buffer_span(contents);
    if (file_is_utf16(text)) {
        if (!file_convert_utf16(display_name(path), contents, error))
            return false;
    } else if (span_consume(&text, "\xef\xbb\xbf")) {
        memmove(contents->data, text.data, text.size);
        buffer_truncate(contents, text.size);
    }
    if (strlen(buffer_text(contents)) != contents->size)
        return FAIL(error, ERROR_INPUT, "%s is a binary file, not text (it has a NUL at byte %zu)",
                    display_name(path), strlen(buffer_text(contents)));
    return true;
}

bool file_write_all(int descriptor, Span contents) {
    while (contents.size > 0) {
        const ssize_t written = write(descriptor, contents.data, contents.size);
        if (written < 0 && errno != EINTR)
            return false;
        contents = span_from(contents, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

/* The writer before us may have renamed or removed the file between our open and our lock. */
static bool is_still_at(int descriptor, const char *path) {
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino &&
           held.st_dev == named.st_dev;
}

int file_claim(const char *path) {
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        return -1;
    /* Not fcntl: its locks would go when SQLite closes the same file, and do not part threads. */
    const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    const bool is_ours = is_locked && is_still_at(descriptor, path);
    if (is_ours && ftruncate(descriptor, 0) == 0)
        return descriptor;
    const int cause = is_locked && !is_ours ? EWOULDBLOCK : errno;
    if (is_ours)
        unlink(path);
    close(descriptor);
    errno = cause;
    return -1;
}

/* The next writer of `path` takes over the temporary file that a killed one left. */
static bool write_then_rename(const char *temporary, const char *path, Span contents, bool durable) {
    int descriptor = -1;
    while ((descriptor = file_claim(temporary)) < 0 && errno == EWOULDBLOCK && !interrupt_signal())
        poll(NULL, 0, 1);
    if (descriptor < 0)
        return false;
    const bool written = file_write_all(descriptor, contents) && (!durable || fsync(descriptor) == 0) &&
                         rename(temporary, path) == 0;
    const int cause = errno;
    if (!written)
        unlink(temporary);
    close(descriptor);
    errno = cause;
    return written;
}

bool file_replace(const char *path, Span contents, bool durable, Error *error) {
    Buffer temporary = {0};
    buffer_format(&temporary, "%s.part", path);
    const bool ok = buffer_check(&temporary, error) &&
                    (write_then_rename(buffer_text(&temporary), path, contents, durable) ||
                     (interrupt_check(error) &&
                      FAIL(error, ERROR_ENVIRONMENT, "cannot write %s: %s", path, strerror(errno))));
    buffer_release(&temporary);
    return ok;
}

bool file_make_parents(const char *path, Error *error) {
    Buffer folder = {0};
    bool ok = true;
    for (const char *at = path; ok && *at; at++) {
        struct stat status;
        if (*at == '/' && at != path && !folder.failed && stat(buffer_text(&folder), &status) != 0 &&
            mkdir(buffer_text(&folder), 0777) != 0 && errno != EEXIST)
            ok = FAIL(error, ERROR_ENVIRONMENT, "cannot create the folder %s: %s", buffer_text(&folder),
                      strerror(errno));
        buffer_add_char(&folder, *at);
    }
    ok = ok && buffer_check(&folder, error);
    buffer_release(&folder);
    return ok;
}

const char *file_user_folder(const char *variable, const char *fallback, Arena *arena) {
    /* The XDG specification says to ignore a relative path. */
    const char *base = getenv(variable);
    if (base && base[0] == '/')
        return arena_format(arena, "%s/perfdb", base);
    const char *home = getenv("HOME");
    return home && home[0] ? arena_format(arena, "%s/%s/perfdb", home, fallback) : NULL;
}
