/* What the parsers of the three ISAs share. Private to isa/. */
#ifndef PERFDB_ISA_SCAN_H
#define PERFDB_ISA_SCAN_H

#include "isa/instruction.h"

/* ASCII only, whatever the locale. */
static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char to_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool is_letter(char c) {
    return (unsigned)((c | ' ') - 'a') <= 'z' - 'a';
}

/* A table, because a test of several ranges is mispredicted at every other digit of an address. */
enum { CHARACTER_HEX_DIGIT = 1, CHARACTER_OF_NAME = 2 };
extern const uint8_t CHARACTER_CLASSES[256];

static inline bool is_hex_digit(char c) {
    return CHARACTER_CLASSES[(unsigned char)c] & CHARACTER_HEX_DIGIT;
}

static inline bool is_name_character(char c) {
    return CHARACTER_CLASSES[(unsigned char)c] & CHARACTER_OF_NAME;
}

/* `c` is a hexadecimal digit. */
static inline unsigned hex_digit_value(char c) {
    return ((unsigned)c & 15) + 9 * ((unsigned)c >> 6);
}

/* The first character, or NUL at the end. */
static inline char scan_peek(Span rest) {
    return (char)(rest.size ? rest.data[0] : '\0');
}

static inline Span scan_advance(Span *rest, size_t size) {
    Span taken = {rest->data, size};
    rest->data += size;
    rest->size -= size;
    return taken;
}

static inline Span scan_while(Span *rest, bool (*accepts)(char)) {
    size_t size = 0;
    while (size < rest->size && accepts(rest->data[size]))
        size++;
    return scan_advance(rest, size);
}

/* The offset of the first character from `at` on that the table marks, or the size. */
static inline size_t scan_to_mark(Span text, size_t at, const bool is_mark[static 256]) {
    const unsigned char *const bytes = (const unsigned char *)text.data;
    while (at + 4 <= text.size &&
           !(is_mark[bytes[at]] | is_mark[bytes[at + 1]] | is_mark[bytes[at + 2]] | is_mark[bytes[at + 3]]))
        at += 4;
    while (at < text.size && !is_mark[bytes[at]])
        at++;
    return at;
}

static inline void scan_blanks(Span *rest) {
    scan_while(rest, is_blank);
}

static inline Span scan_trim_end(Span text) {
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline Span scan_trim(Span text) {
    scan_blanks(&text);
    return scan_trim_end(text);
}

/* Takes `c`, and the blanks after it, if it comes next. */
static inline bool scan_take(Span *rest, char c) {
    if (rest->size == 0 || rest->data[0] != c)
        return false;
    scan_advance(rest, 1);
    scan_blanks(rest);
    return true;
}

/* Takes a name, which may be empty, and the blanks after it. */
static inline Span scan_name(Span *rest) {
    Span name = scan_while(rest, is_name_character);
    scan_blanks(rest);
    return name;
}

/* Whether `text`, in any letter case, starts with the lower-case `prefix`. For a literal the compiler knows
 * the length, and unrolls the loop. */
static inline bool scan_starts(Span text, const char *prefix) {
    const size_t size = strlen(prefix);
    if (text.size < size)
        return false;
    for (size_t i = 0; i < size; i++)
        if ((is_letter(prefix[i]) ? text.data[i] | ' ' : text.data[i]) != prefix[i])
            return false;
    return true;
}

static inline bool scan_is(Span text, const char *word) {
    return text.size == strlen(word) && scan_starts(text, word);
}

/* The index of `text` among `count` lower-case words, or -1. */
static inline int scan_find(Span text, const char *const *words, size_t count) {
    const char first = to_lower(scan_peek(text));
    for (size_t i = 0; i < count; i++) {
        size_t size = 0;
        if (words[i][0] != first)
            continue;
        while (size < text.size && words[i][size] && words[i][size] == to_lower(text.data[size]))
            size++;
        if (size == text.size && !words[i][size])
            return (int)i;
    }
    return -1;
}

/* Whether `name` is `prefix` and then a number from 0 to `last`. */
bool scan_numbered(Span name, const char *prefix, unsigned last, uint8_t *number);
/* Takes the mnemonic of an ISA that has no prefixes. */
Span scan_mnemonic(Span *rest, unsigned *prefixes);
/* Takes the text up to the next comma outside brackets, and that comma. */
Span scan_field(Span *rest);

typedef enum { EXPRESSION_INVALID, EXPRESSION_INTEGER, EXPRESSION_OTHER } ExpressionKind;
/* Works out an integer expression. Fractions, and expressions with symbols, are EXPRESSION_OTHER. */
ExpressionKind expression_evaluate(Span text, int64_t *value);

/* A full pattern is noticed once, at the end of the line. */
static inline void pattern_add_char(Instruction *instruction, char c) {
    if (instruction->pattern_size < MAX_PATTERN)
        instruction->pattern[instruction->pattern_size++] = to_lower(c);
}

static inline void pattern_add(Instruction *instruction, const char *text) {
    while (*text)
        pattern_add_char(instruction, *text++);
}

void pattern_add_span(Instruction *instruction, Span text);

/* Adds a register to the operand that is being read. */
bool operand_add_register(Instruction *instruction, Register reg, RegisterPlace place);
bool operand_set_value(Operand *operand, Span text);
/* An operand that is a number, a relocation or a name. */
bool operand_read_constant(Instruction *instruction, Operand *operand, Span text);

#endif
