#include "base/text.h"

#include "base/json.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { NEAREST_COUNT = 5, COMPARED_LENGTH = 64 };

size_t text_character_size(Span text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size == 0 || bytes[0] < 0x80)
        return text.size > 0;
    const size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > text.size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    return overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : size;
}

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

/* Tests eight bytes at once: one that is below the bound borrows, which sets its top bit. */
static bool is_printable_word(uint64_t word) {
    const uint64_t ones = UINT64_MAX / 0xff;
    return !((word | (word + ones) | (word - ' ' * ones)) & 0x80 * ones);
}

static bool is_plain_word(uint64_t word) {
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t quotes = (word ^ '"' * ones) - ones;
    const uint64_t backslashes = (word ^ '\\' * ones) - ones;
    return is_printable_word(word) && !((quotes | backslashes) & 0x80 * ones);
}

bool text_is_plain(Span text) {
    uint64_t word = UINT64_MAX / 0xff * 'a';
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++)
            word = word << 8 | (unsigned char)text.data[i];
        return is_plain_word(word);
    }
    for (size_t at = 0; at + sizeof word < text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if (!is_plain_word(word))
            return false;
    }
    memcpy(&word, text.data + text.size - sizeof word, sizeof word);
    return is_plain_word(word);
}

/* Copies eight bytes at a time, with spaces for tabs. False, having added nothing, unless the rest is
 * printable ASCII. */
static bool add_ascii(Buffer *buffer, Span text) {
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    if (text.size < sizeof word || !buffer_reserve(buffer, text.size))
        return false;
    char *const to = buffer->data + buffer->size;
    for (size_t next = 0; next < text.size; next += sizeof word) {
        const size_t at = smaller(next, text.size - sizeof word);
        memcpy(&word, text.data + at, sizeof word);
        const uint64_t tabs = ~(((word ^ '\t' * ones) & 0x7f * ones) + 0x7f * ones) & 0x80 * ones;
        word ^= (tabs >> 7) * ('\t' ^ ' ');
        if (!is_printable_word(word)) {
            to[0] = '\0';
            return false;
        }
        memcpy(to + at, &word, sizeof word);
    }
    to[text.size] = '\0';
    buffer->size += text.size;
    return true;
}

size_t text_add_printable(Buffer *buffer, Span text) {
    const size_t start = buffer->size;
    if (add_ascii(buffer, text))
        return text.size;
    while (text.size > 0) {
        const unsigned char first = (unsigned char)text.data[0];
        size_t size = 0;
        while (size < text.size && text.data[size] >= ' ' && text.data[size] < 0x7f)
            size++;
        size = size ? size : text_character_size(text);
        const bool c1_control = size == 2 && first == 0xc2 && (unsigned char)text.data[1] < 0xa0;
        if (first == '\t') {
            buffer_add_char(buffer, ' ');
        } else if (size == 0 || first < ' ' || first == 0x7f || c1_control) {
            buffer_format(buffer, "\\x%02x", first);
            size = 1;
        } else {
            buffer_add(buffer, span_before(text, size));
        }
        text = span_from(text, size);
    }
    return text_width(span_from(buffer_span(buffer), start));
}

size_t text_width(Span text) {
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++)
        width += ((unsigned char)text.data[i] & 0xc0) != 0x80;
    return width;
}

static bool same_letter(char left, char right) {
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Edits that turn one into the other; swapping neighbours is one edit, and letter case is none. */
static size_t edit_distance(Span left, Span right) {
    size_t rows[3][COMPARED_LENGTH + 1] = {{0}};
    left = span_before(left, COMPARED_LENGTH);
    right = span_before(right, COMPARED_LENGTH);
    for (size_t j = 0; j <= right.size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= left.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= right.size; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !same_letter(left.data[i - 1], right.data[j - 1]));
            if (i > 1 && j > 1 && same_letter(left.data[i - 1], right.data[j - 2]) &&
                same_letter(left.data[i - 2], right.data[j - 1]))
                row[j] = smaller(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[left.size % 3][right.size];
}

/* A name that starts with `wanted` is near, however long it is. */
static size_t nearness(Span wanted, Span name) {
    const size_t whole = edit_distance(wanted, name);
    const bool begun = wanted.size >= 3 && edit_distance(wanted, span_before(name, wanted.size)) == 0;
    return begun ? smaller(whole, 2) : whole;
}

void text_add_nearest(Buffer *buffer, const char *wanted, const TextList *names) {
    struct {
        const char *name;
        size_t distance;
    } nearest[NEAREST_COUNT + 1];
    size_t count = 0;
    const size_t farthest = smaller(1 + strlen(wanted) / 3, 4);
    for (size_t i = 0; i < names->count; i++) {
        const size_t distance = nearness(span_of(wanted), span_of(names->items[i]));
        bool skip = distance > farthest;
        for (size_t j = 0; j < count; j++)
            skip |= strcmp(nearest[j].name, names->items[i]) == 0;
        if (skip)
            continue;
        size_t at = count;
        for (; at > 0 && nearest[at - 1].distance > distance; at--)
            nearest[at] = nearest[at - 1];
        nearest[at].name = names->items[i];
        nearest[at].distance = distance;
        count = smaller(count + 1, NEAREST_COUNT);
    }
    for (size_t i = 0; i < count && nearest[i].distance <= nearest[0].distance + 1; i++)
        buffer_format(buffer, "%s%s", i ? ", " : "", nearest[i].name);
}

/* How much of the pattern's front the one character `c` satisfies, or 0. */
static size_t match_character(Span pattern, char c) {
    if (pattern.data[0] != '[')
        return pattern.data[0] == '?' || pattern.data[0] == c;
    const size_t end = span_find(pattern, "]");
    for (size_t i = 1; end < pattern.size && i < end; i++) {
        const bool is_range = pattern.data[i] == '-' && i > 1 && i + 1 < end;
        if (is_range ? pattern.data[i - 1] <= c && c <= pattern.data[i + 1] : pattern.data[i] == c)
            return end + 1;
    }
    return 0;
}

bool text_matches(Span pattern, Span text) {
    size_t at = 0;
    size_t after_star = 0;
    size_t star_end = 0;
    for (size_t position = 0; position < text.size;) {
        if (at < pattern.size && pattern.data[at] == '*') {
            after_star = ++at;
            star_end = position;
            continue;
        }
        const size_t used =
            at < pattern.size ? match_character(span_from(pattern, at), text.data[position]) : 0;
        if (!used && !after_star)
            return false;
        at = used ? at + used : after_star;
        position = used ? position + 1 : ++star_end;
    }
    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

bool text_matches_any(Span patterns, Span text) {
    for (Span pattern; span_next_word(&patterns, &pattern);)
        if (text_matches(pattern, text))
            return true;
    return false;
}

void text_add_figure(Buffer *buffer, double value) {
    if (!isfinite(value))
        buffer_add_char(buffer, '-');
    else if (fabs(value) < 0.1 || fabs(value) >= 1e12)
        buffer_format(buffer, "%.3g", value);
    else
        json_add_number(buffer, round(value * 100) / 100);
}
