#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

static bool is_plain(char c) {
    static const bool is_special[128] = {['"'] = true, ['\\'] = true};
    return c >= ' ' && c < 0x7f && !is_special[(unsigned char)c];
}

/* Gives the bytes used. The C1 controls are escaped too, since terminals act on them. */
static size_t add_character(Buffer *json, Span text) {
    const unsigned char first = (unsigned char)text.data[0];
    const size_t size = text_character_size(text);
    const unsigned char last = size ? (unsigned char)text.data[size - 1] : 0;
    if (size == 0)
        buffer_add_text(json, "\\ufffd");
    else if (first < ' ' || first == 0x7f || (first == 0xc2 && last < 0xa0))
        buffer_format(json, "\\u%04x", last);
    else
        buffer_add(json, span_before(text, size));
    return size ? size : 1;
}

static void add_escaped(Buffer *json, Span rest) {
    while (rest.size) {
        size_t used = 0;
        while (is_plain(rest.data[used]))
            used++;
        if (used > 0) {
            buffer_add(json, (Span){rest.data, used});
        } else {
            if (rest.data[0] == '"' || rest.data[0] == '\\')
                buffer_add_char(json, '\\');
            used = add_character(json, rest);
        }
        rest = span_from(rest, used);
    }
}

void json_add_text(Buffer *json, const char *text) {
    if (!text) {
        buffer_add_text(json, "null");
        return;
    }
    const Span span = span_of(text);
    buffer_add_char(json, '"');
    if (text_is_plain(span))
        buffer_add(json, span);
    else
        add_escaped(json, span);
    buffer_add_char(json, '"');
}

/* Nearly every figure is a whole number of thousandths, which needs no printf. */
static bool add_thousandths(Buffer *json, double value) {
    if (!(value >= 0 && value < 1e12))
        return false;
    const int64_t scaled = llrint(value * 1000);
    if ((double)scaled / 1000 != value)
        return false;
    buffer_add_integer(json, (uint64_t)scaled / 1000);
    if (scaled % 1000 != 0)
        buffer_add_char(json, '.');
    for (int64_t rest = scaled % 1000; rest != 0; rest = rest % 100 * 10)
        buffer_add_char(json, (char)('0' + rest / 100));
    return true;
}

void json_add_number(Buffer *json, double value) {
    if (add_thousandths(json, value))
        return;
    /* The rest are mostly thirds and sixths, which come again and again. */
    static _Thread_local struct {
        double value;
        char text[32];
    } recent[64];
    if (!isfinite(value)) {
        buffer_add_text(json, "null");
        return;
    }
    const size_t slot = (size_t)fmod(fmin(fabs(value), 1e9) * 30, 64);
    char *const text = recent[slot].text;
    for (int digits = 15; recent[slot].value != value && digits <= 17; digits++) {
        snprintf(text, sizeof recent[slot].text, "%.*g", digits, value);
        recent[slot].value = strtod(text, NULL);
    }
    buffer_add_text(json, text);
}

void json_add_key(Buffer *json, const char *key) {
    if (json->size && json->data[json->size - 1] != '{')
        buffer_add_char(json, ',');
    json_add_text(json, key);
    buffer_add_char(json, ':');
}
