#include "isa/macros.h"

#include "base/text.h"
#include "isa/scan.h"

#include <inttypes.h>

enum { LONGEST_VALUE = 32, LONGEST_KEYWORD = 15 };

typedef enum {
    KEYWORD_MACRO,
    KEYWORD_END_MACRO,
    KEYWORD_OPEN,
    KEYWORD_BRANCH,
    KEYWORD_CLOSE,
    KEYWORD_DEFINE,
    KEYWORD_INCLUDE,
    KEYWORD_CONSTANT,
    KEYWORD_FORGET,
    KEYWORD_IDLE,
    KEYWORD_NONE,
} KeywordKind;

/* By the character before the keyword. MASM has none, and NASM's `times` stands among its words. */
static const struct {
    char mark;
    MacroLanguage language;
    const char *patterns[KEYWORD_NONE];
} KEYWORDS[] = {
    {'.',
     MACROS_GNU,
     {"macro", "endm endmacro", "if* rep rept irp irpc", "else elseif", "endif endr", "", "include",
      "equ set equiv eqv", "unreq"}},
    {'#',
     MACROS_CPP,
     {"", "", "if ifdef ifndef", "else elif elifdef elifndef", "endif", "define", "include", "", "undef"}},
    {'%',
     MACROS_NASM,
     {"macro imacro", "endmacro endm", "if* rep", "el* exitrep", "endif endrep", "*define *assign def*",
      "include use", "", "undef", "*"}},
    {'\0', MACROS_MASM, {"", "endm", "if ifdef ifndef ife rept repeat", "else elseif", "endif"}},
};

static bool is_word_character(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Most statements are instructions or common directives, so a keyword's first letters are tried first. */
static bool may_start_keyword(char mark, Span text) {
    if (text.size < 2)
        return false;
    const char first = to_lower(text.data[0]), second = to_lower(text.data[1]);
    if (mark == '\0')
        return (first == 'i' && second == 'f') || (first == 'e' && (second == 'l' || second == 'n')) ||
               (first == 'r' && second == 'e');
    return mark != '.' || strchr("eimru", first) ||
           (scan_starts(text, "set") && !is_name_character(scan_peek(span_from(text, 3))));
}

static KeywordKind take_keyword(Span *rest, MacroLanguage *language) {
    size_t row = 0;
    while (KEYWORDS[row].mark && KEYWORDS[row].mark != scan_peek(*rest))
        row++;
    const char mark = KEYWORDS[row].mark;
    Span after = span_from(*rest, mark != '\0');
    if (mark == '#')
        scan_blanks(&after);
    const Span word = may_start_keyword(mark, after) ? scan_name(&after) : span_of("");
    if (word.size < 2 || word.size > LONGEST_KEYWORD)
        return KEYWORD_NONE;
    char lower[LONGEST_KEYWORD];
    for (size_t i = 0; i < word.size; i++)
        lower[i] = to_lower(word.data[i]);
    KeywordKind kind = KEYWORD_MACRO;
    while (kind < KEYWORD_NONE &&
           !text_matches_any(span_of(KEYWORDS[row].patterns[kind]), (Span){lower, word.size}))
        kind++;
    *language = KEYWORDS[row].language;
    *rest = kind == KEYWORD_NONE ? *rest : after;
    return kind;
}

bool macros_is_preprocessor_line(const Macros *macros, Span line) {
    MacroLanguage language;
    /* `# if the count is 0` is a comment, unless the file has shown that it is for the preprocessor. */
    const bool is_spaced = is_blank(scan_peek(span_from(line, 1)));
    return scan_peek(line) == '#' && (!is_spaced || macros->languages & MACROS_CPP) &&
           take_keyword(&line, &language) != KEYWORD_NONE;
}

/* `  2f3a0:`, which is too long for a numbered label and not a name. */
static bool has_dumped_address(Span line) {
    scan_blanks(&line);
    const Span digits = scan_while(&line, is_hex_digit);
    return digits.size > 4 && is_digit(digits.data[0]) && scan_peek(line) == ':';
}

bool macros_may_be_in(Span line) {
    static const bool ends_statement[256] = {[':'] = true, [';'] = true};
    MacroLanguage language;
    if (has_dumped_address(line))
        return false;
    for (size_t start = 0; start < line.size;) {
        Span rest = span_from(line, start);
        scan_blanks(&rest);
        if (take_keyword(&rest, &language) <= KEYWORD_INCLUDE || scan_starts(rest, "times"))
            return true;
        start = scan_to_mark(line, start, ends_statement) + 1;
    }
    return false;
}

/* An empty value leaves the name as it stands. */
static void define(Macros *macros, Span name, const char *value) {
    macros->arena.failed |= name.size && (!ARRAY_PUSH(&macros->values, value) ||
                                          !map_put(&macros->names, name, macros->values.count - 1));
}

static bool replace_names(Macros *macros, Span *text, bool has_mnemonic) {
    bool is_whole = true;
    Span unwritten = *text;
    buffer_truncate(&macros->line, 0);
    for (Span rest = *text; rest.size;) {
        const bool is_first = rest.data == text->data;
        /* Not the tail of `.LC0`, `v0.s`, `%rax` or `f@PLT`. */
        const bool is_tail = !is_first && strchr(".%@", rest.data[-1]);
        const Span word = scan_while(&rest, is_word_character);
        size_t index = 0;
        if (word.size == 0)
            scan_advance(&rest, 1);
        if (word.size == 0 || is_tail || !map_find(&macros->names, word, &index))
            continue;
        const char *const value = macros->values.items[index];
        is_whole &= value != NULL;
        if (value && value[0] && !(is_first && has_mnemonic)) {
            unwritten = buffer_add_until(&macros->line, unwritten, word);
            buffer_add_text(&macros->line, value);
        }
    }
    if (unwritten.data != text->data) {
        buffer_add(&macros->line, unwritten);
        macros->arena.failed |= macros->line.failed;
        *text = buffer_span(&macros->line);
    }
    return is_whole;
}

bool macros_substitute(Macros *macros, Span *instruction) {
    return macros->values.count == 0 || replace_names(macros, instruction, true);
}

bool macros_evaluate(Macros *macros, Span expression, int64_t *value) {
    expression = scan_trim(expression);
    return replace_names(macros, &expression, false) &&
           expression_evaluate(expression, value) == EXPRESSION_INTEGER;
}

/* A value that is neither an integer nor a register is an address, and its name stays a symbol. */
static void define_value(Macros *macros, Span name, Span value, bool is_register) {
    int64_t number = 0;
    value = scan_trim(value);
    if (name.size == 0 || scan_while(&(Span){name.data, name.size}, is_word_character).size < name.size)
        return;
    if (!replace_names(macros, &value, false) || macros->block_depth > 0)
        define(macros, name, NULL);
    else if (expression_evaluate(value, &number) == EXPRESSION_INTEGER)
        define(macros, name, arena_format(&macros->arena, "%" PRId64, number));
    else if ((is_register || scan_peek(value) == '%') && value.size <= LONGEST_VALUE)
        define(macros, name, arena_copy(&macros->arena, value));
    else if (map_find(&macros->names, name, NULL))
        define(macros, name, "");
}

static void open_macro(Macros *macros, Span name, MacroLanguage language) {
    macros->languages |= language;
    if (macros->definition_depth++ == 0)
        define(macros, name, NULL);
}

/* `N = 4`, `acc .req v4`, `N equ 4` and MASM's `name MACRO`. */
static MacroStatement read_named(Macros *macros, Span rest) {
    const Span name = scan_name(&rest);
    const char next = to_lower(scan_peek(rest));
    if (name.size == 0 || (next != '=' && next != '.' && next != 'e' && next != 'm' && next != 't'))
        return MACRO_STATEMENT_OTHER;
    const Span word = scan_take(&rest, '=') ? span_of("=") : scan_name(&rest);
    if (scan_is(word, "macro") && !span_starts(rest, "("))
        open_macro(macros, name, MACROS_MASM);
    else if (scan_is(word, "textequ") && rest.size)
        define(macros, name, NULL);
    else if (span_is(word, "=") || ((scan_is(word, ".req") || scan_is(word, "equ")) && rest.size))
        define_value(macros, name, rest,
                     scan_is(word, ".req") || register_parse(ISA_X86_64, rest, &(Register){0}));
    else
        return MACRO_STATEMENT_OTHER;
    return MACRO_STATEMENT_TAKEN;
}

MacroStatement macros_read(Macros *macros, Span statement) {
    MacroLanguage language = MACROS_GNU;
    Span rest = statement;
    const KeywordKind kind = take_keyword(&rest, &language);
    if (kind == KEYWORD_MACRO) {
        open_macro(macros, scan_while(&rest, is_word_character), language);
        return MACRO_STATEMENT_TAKEN;
    }
    if (macros->definition_depth > 0) {
        macros->definition_depth -= kind == KEYWORD_END_MACRO;
        return MACRO_STATEMENT_TAKEN;
    }
    if (kind == KEYWORD_NONE) {
        if (!scan_starts(statement, "times") || !is_blank(scan_peek(span_from(statement, strlen("times")))))
            return read_named(macros, statement);
        macros->languages |= MACROS_NASM;
        return MACRO_STATEMENT_BLOCK;
    }
    macros->languages |= kind <= KEYWORD_INCLUDE ? language : 0;
    macros->has_include |= kind == KEYWORD_INCLUDE;
    if (kind <= KEYWORD_CLOSE) {
        macros->block_depth += kind == KEYWORD_OPEN;
        macros->block_depth -= kind != KEYWORD_OPEN && kind != KEYWORD_BRANCH && macros->block_depth > 0;
        return MACRO_STATEMENT_BLOCK;
    }
    const Span name = scan_name(&rest);
    if (kind == KEYWORD_CONSTANT && scan_take(&rest, ','))
        define_value(macros, name, rest, false);
    else if (kind == KEYWORD_DEFINE || (kind == KEYWORD_FORGET && macros->block_depth == 0))
        define(macros, name, kind == KEYWORD_DEFINE ? NULL : "");
    return MACRO_STATEMENT_TAKEN;
}

void macros_release(Macros *macros) {
    map_release(&macros->names);
    ARRAY_RELEASE(&macros->values);
    buffer_release(&macros->line);
    arena_release(&macros->arena);
}
