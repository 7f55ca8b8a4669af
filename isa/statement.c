#include "isa/statement.h"

size_t statement_size(Isa isa, Span text) {
    static const bool is_mark[256] = {['"'] = true, ['#'] = true, [';'] = true, ['/'] = true,
                                      ['<'] = true, ['{'] = true, ['}'] = true, ['\\'] = true};
    bool is_quoted = false;
    bool has_angles = true;
    int braces = 0;
    for (size_t i = 0; i < text.size; i++) {
        i = scan_to_mark(text, i, is_mark);
        if (i == text.size)
            break;
        const char c = text.data[i];
        is_quoted ^= c == '"';
        braces += (c == '{') - (c == '}');
        if (is_quoted) {
            i += c == '\\';
        } else if (c == '<' && has_angles && i + 1 < text.size && text.data[i + 1] != '<' &&
                   !is_blank(text.data[i + 1]) &&
                   (i == 0 || is_blank(text.data[i - 1]) || text.data[i + 1] == '[')) {
            size_t end = text.size;
            while (end > i && text.data[end - 1] != '>')
                end--;
            /* Without one, no later `<` needs the search. */
            has_angles = end > i;
            i = has_angles ? end - 1 : i;
        } else if (((c == '#' && braces <= 0) || c == ';' || c == '/') &&
                   starts_comment(isa, span_from(text, i), i == 0)) {
            return i;
        }
    }
    return text.size;
}

bool statement_is_separated(Isa isa, Syntax syntax, Span statement, Span after) {
    Instruction next;
    bool is_attached = statement.data + statement.size == after.data;
    if (!scan_take(&after, ';'))
        return false;
    if (scan_peek(statement) == '.' || scan_starts(after, ".end"))
        return is_attached;
    Span label = after;
    if (is_attached && scan_while(&label, is_digit).size && scan_peek(label) == ':')
        return true;
    Span text = span_before(after, statement_size(isa, after));
    syntax = instruction_syntax(isa, text, syntax);
    return instruction_parse(isa, syntax, text, &next) &&
           (is_attached || (next.register_count && syntax != SYNTAX_INTEL && next.operand_count > 1));
}
