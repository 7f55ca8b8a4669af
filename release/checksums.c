#include "release/checksums.h"

#include <ctype.h>

bool checksum_is_valid(Span text) {
    size_t digits = 0;
    while (digits < text.size && isxdigit((unsigned char)text.data[digits]))
        digits++;
    return digits == text.size && digits == CHECKSUM_DIGITS;
}

/* `SUM  NAME`, `SUM *NAME` or `SHA256 (NAME) = SUM` */
static bool read_line(Span line, Span *name, Span *checksum) {
    if (span_consume(&line, "SHA256 ("))
        return span_cut(line, ") = ", name, checksum);
    const bool has_word = span_next_word(&line, checksum);
    *name = span_trim(line);
    span_consume(name, "*");
    return has_word;
}

bool checksum_find(Span list, Span file, Span *checksum) {
    for (Span line, name; span_next_line(&list, &line);) {
        if (!read_line(span_trim(line), &name, checksum) || !checksum_is_valid(*checksum))
            continue;
        span_consume(&name, "./");
        if (name.size == 0 || span_equal(name, file))
            return true;
    }
    return false;
}
