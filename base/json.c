#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

void json_add_text(Buffer *json, const char *text) {
    if (!text) {
        buffer_add_text(json, "null");
        return;
    }
    buffer_add_char(json, '"');
    for (Span rest = span_of(text); rest.size;) {
        const unsigned char first = (unsigned char)rest.data[0];
        const size_t size = text_character_size(rest);
        if (first == '"' || first == '\\')
            buffer_format(json, "\\%c", first);
        else if (first < 0x20 || first == 0x7f)
            buffer_format(json, "\\u%04x", first);
        else if (size == 0)
            buffer_add_text(json, "\\ufffd");
        else
            buffer_add(json, span_before(rest, size));
        rest = span_from(rest, size ? size : 1);
    }
    buffer_add_char(json, '"');
}

void json_add_number(Buffer *json, double value) {
    char text[32] = "null";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_add_text(json, text);
}

void json_add_key(Buffer *json, const char *key) {
    if (json->size && json->data[json->size - 1] != '{')
        buffer_add_char(json, ',');
    json_add_text(json, key);
    buffer_add_char(json, ':');
}
