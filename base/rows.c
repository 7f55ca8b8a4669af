#include "base/rows.h"

#include <string.h>

bool rows_next(Span *rest, Span *cells, size_t count) {
    Span line;
    do {
        if (!span_next_line(rest, &line))
            return false;
        line = span_trim(line);
    } while (line.size == 0 || line.data[0] == '#');
    for (size_t i = 0; i < count; i++) {
        const char *bar = memchr(line.data, '|', line.size);
        const size_t end = bar ? (size_t)(bar - line.data) : line.size;
        cells[i] = span_trim(span_before(line, end));
        line = span_from(line, end + 1);
    }
    return true;
}
