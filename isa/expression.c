/* The constant expressions of assembly operands, with the GNU assembler's precedence. */
#include "isa/scan.h"

#include <string.h>

enum { MAX_DEPTH = 32, TIGHTEST_LEVEL = 3 };

typedef struct {
    Span rest;
    int depth;
    size_t brackets; /* that are open */
    bool is_symbolic;
    bool is_invalid;
} Evaluator;

static uint64_t read_level(Evaluator *reader, int level);

static bool read_integer(Span word, uint64_t *value) {
    unsigned base = 10;
    if (to_lower(word.data[word.size - 1]) == 'h') {
        base = 16;
        word.size--;
    } else if (word.size > 2 && word.data[0] == '0' && !is_digit(word.data[1])) {
        char mark = to_lower(word.data[1]);
        if (mark != 'x' && mark != 'b')
            return false;
        base = mark == 'x' ? 16 : 2;
        scan_advance(&word, 2);
    } else if (word.data[0] == '0') {
        base = 8;
    }
    *value = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!is_hex_digit(word.data[i]) || hex_digit_value(word.data[i]) >= base)
            return false;
        *value = *value * base + hex_digit_value(word.data[i]);
    }
    return true;
}

/* Compiler Explorer shows names such as `std::cout`, `f(int)::count` and `vtable for T`. */
static bool continues_demangled(Span rest) {
    return span_starts(rest, "::") || span_starts(rest, "for ") || span_starts(rest, "variable for ") ||
           span_starts(rest, "name for ") || (scan_peek(rest) == '(' && span_contains(rest, ")")) ||
           (scan_peek(rest) == '<' && !span_starts(rest, "<<"));
}

/* A number or a symbol, which may be quoted, demangled or followed by a relocation such as @PLT. */
static uint64_t read_word(Evaluator *reader) {
    Span *rest = &reader->rest;
    if (scan_take(rest, '"')) {
        reader->is_invalid |= !span_cut(*rest, "\"", &(Span){0}, rest);
        scan_blanks(rest);
    } else {
        Span word = scan_name(rest);
        uint64_t value = 0;
        if (is_digit(scan_peek(word)) && read_integer(word, &value))
            return value;
        /* MSVC's `?table@@3PANA` and Rust's `<T as Trait>::f`. */
        reader->is_invalid |= word.size == 0 && scan_peek(*rest) != '?' &&
                              !(scan_peek(*rest) == '<' && span_contains(*rest, ">::"));
        if (continues_demangled(*rest))
            scan_advance(rest, rest->size > reader->brackets ? rest->size - reader->brackets : 0);
    }
    reader->is_symbolic = true;
    while (scan_take(rest, '@') || scan_take(rest, '?'))
        scan_name(rest);
    return 0;
}

static uint64_t read_unary(Evaluator *reader) {
    Span *rest = &reader->rest;
    if (scan_take(rest, '-'))
        return 0 - read_level(reader, TIGHTEST_LEVEL + 1);
    if (scan_take(rest, '~'))
        return ~read_level(reader, TIGHTEST_LEVEL + 1);
    if (scan_take(rest, '+'))
        return read_level(reader, TIGHTEST_LEVEL + 1);
    if (scan_take(rest, '(')) {
        reader->brackets++;
        uint64_t value = read_level(reader, 1);
        reader->brackets--;
        reader->is_invalid |= !scan_take(rest, ')');
        return value;
    }
    if (rest->size >= 3 && rest->data[0] == '\'' && rest->data[2] == '\'')
        return (unsigned char)scan_advance(rest, 3).data[1];
    if (scan_take(rest, ':') || scan_take(rest, '%')) {
        scan_name(rest);
        reader->is_invalid |= !scan_take(rest, ':') && scan_peek(*rest) != '(';
        reader->is_symbolic = true;
        return read_level(reader, TIGHTEST_LEVEL + 1);
    }
    return read_word(reader);
}

static uint64_t apply(char sign, uint64_t left, uint64_t right) {
    switch (sign) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '|':
        return left | right;
    case '&':
        return left & right;
    case '^':
        return left ^ right;
    case '*':
        return left * right;
    case '<':
        return left << (right & 63);
    case '>':
        return left >> (right & 63);
    default:
        if (right == UINT64_MAX)
            return 0 - left;
        return right != 0 ? (uint64_t)((int64_t)left / (int64_t)right) : 0;
    }
}

static int level_of(char sign) {
    if (sign == '+' || sign == '-')
        return 1;
    if (sign == '\0')
        return 0;
    return strchr("|&^", sign) ? 2 : strchr("*/<>", sign) ? TIGHTEST_LEVEL : 0;
}

static uint64_t read_level(Evaluator *reader, int level) {
    if (reader->is_invalid || ++reader->depth > MAX_DEPTH) {
        reader->is_invalid = true;
        return 0;
    }
    uint64_t value = read_unary(reader);
    for (char sign; sign = scan_peek(reader->rest), level_of(sign) >= level && !reader->is_invalid;) {
        scan_take(&reader->rest, sign);
        if (sign == '<' || sign == '>')
            reader->is_invalid |= !scan_take(&reader->rest, sign);
        value = apply(sign, value, read_level(reader, level_of(sign) + 1));
    }
    reader->depth--;
    return value;
}

ExpressionKind expression_evaluate(Span text, int64_t *value) {
    Evaluator reader = {.rest = text};
    uint64_t result = read_level(&reader, 1);
    *value = reader.is_symbolic ? 0 : (int64_t)result;
    if (reader.is_invalid || reader.rest.size)
        return EXPRESSION_INVALID;
    return reader.is_symbolic ? EXPRESSION_OTHER : EXPRESSION_INTEGER;
}
