#include "isa/scan.h"

#define IS_DIGIT(c) ((c) >= '0' && (c) <= '9')
#define IS_LETTER_TO(c, last) (((c) | ' ') >= 'a' && ((c) | ' ') <= (last))
#define CLASS_OF(c)                                                                                          \
    (CHARACTER_HEX_DIGIT * (IS_DIGIT(c) || IS_LETTER_TO(c, 'f')) +                                           \
     CHARACTER_OF_NAME *                                                                                     \
         (IS_DIGIT(c) || IS_LETTER_TO(c, 'z') || (c) == '_' || (c) == '.' || (c) == '$' || (c) >= 0x80))
#define CLASSES_4(c) CLASS_OF(c), CLASS_OF((c) + 1), CLASS_OF((c) + 2), CLASS_OF((c) + 3)
#define CLASSES_16(c) CLASSES_4(c), CLASSES_4((c) + 4), CLASSES_4((c) + 8), CLASSES_4((c) + 12)
#define CLASSES_64(c) CLASSES_16(c), CLASSES_16((c) + 16), CLASSES_16((c) + 32), CLASSES_16((c) + 48)

const uint8_t CHARACTER_CLASSES[256] = {CLASSES_64(0), CLASSES_64(64), CLASSES_64(128), CLASSES_64(192)};

bool scan_numbered(Span name, const char *prefix, unsigned last, uint8_t *number) {
    for (; *prefix; prefix++) {
        if (to_lower(scan_peek(name)) != *prefix)
            return false;
        scan_advance(&name, 1);
    }
    Span digits = scan_while(&name, is_digit);
    if (name.size || digits.size == 0 || digits.size > 2 || (digits.size == 2 && digits.data[0] == '0'))
        return false;
    unsigned value = 0;
    for (size_t i = 0; i < digits.size; i++)
        value = value * 10 + (unsigned)(digits.data[i] - '0');
    *number = (uint8_t)value;
    return value <= last;
}

Span scan_mnemonic(Span *rest, unsigned *prefixes) {
    *prefixes = 0;
    return scan_name(rest);
}

Span scan_field(Span *rest) {
    static const bool is_mark[256] = {[','] = true, ['"'] = true, ['('] = true, [')'] = true, ['<'] = true,
                                      ['>'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    int depth = 0;
    int angles = 0; /* of a demangled template */
    bool quoted = false;
    size_t size = 0;
    for (; size < rest->size; size++) {
        char c = rest->data[size];
        if (!is_mark[(unsigned char)c])
            continue;
        quoted ^= c == '"';
        if (quoted)
            continue;
        if (c == ',' && depth == 0 && angles == 0)
            break;
        if (c == '<' && size > 0 && is_letter(rest->data[size - 1]) &&
            !span_starts(span_from(*rest, size), "<<"))
            angles++;
        angles -= c == '>' && angles > 0;
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    }
    Span field = scan_advance(rest, size);
    scan_take(rest, ',');
    return scan_trim(field);
}

void pattern_add_span(Instruction *instruction, Span text) {
    for (size_t i = 0; i < text.size; i++)
        pattern_add_char(instruction, text.data[i]);
}

bool operand_add_register(Instruction *instruction, Register reg, RegisterPlace place) {
    if (instruction->register_count == MAX_REGISTERS)
        return false;
    reg.place = place;
    reg.operand = (uint8_t)(instruction->operand_count - 1);
    instruction->registers[instruction->register_count++] = reg;
    instruction->operands[reg.operand].register_count++;
    return true;
}

bool operand_set_value(Operand *operand, Span text) {
    operand->value_text = scan_trim(text);
    ExpressionKind kind = expression_evaluate(operand->value_text, &operand->value);
    operand->has_value = kind == EXPRESSION_INTEGER;
    return kind != EXPRESSION_INVALID;
}

bool operand_read_constant(Instruction *instruction, Operand *operand, Span text) {
    if (!operand_set_value(operand, text))
        return false;
    char first = scan_peek(operand->value_text);
    bool is_name = (is_name_character(first) && !is_digit(first)) || first == '"';
    operand->kind = is_name && text.data == operand->text.data ? OPERAND_NAME : OPERAND_IMMEDIATE;
    pattern_add_char(instruction, '#');
    return true;
}
