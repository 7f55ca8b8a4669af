#include "measure/sweep/dialect.h"

static uint64_t in_every_element(uint64_t value, unsigned bits) {
    for (; bits < 64; bits *= 2)
        value |= value << bits;
    return value;
}

void dialect_fill(Subject *subject, Bank bank, uint64_t value) {
    for (Slot *slot = subject->slots; slot < subject->slots + subject->slot_count; slot++)
        if (slot->bank == bank && slot->use == USE_DATA)
            slot->value = value;
}

/* The largest number below 1 is its own square root, and so the end of a chain of roots. Each operand is a
 * little smaller than the one before, so that no quotient is exact and none drifts far. */
void dialect_use_fractions(Subject *subject, Element element) {
    static const struct {
        unsigned bits;
        uint64_t below_one, step;
    } formats[] = {[ELEMENT_16] = {16, 0x3bff, 1},
                   [ELEMENT_32] = {32, 0x3f7fffff, 0x2a},
                   [ELEMENT_64] = {64, 0x3fefffffffffffff, 0x2aaaaaaa},
                   [ELEMENT_BF16] = {16, 0x3f7f, 0}};
    const unsigned bits = formats[element].bits;
    uint64_t value = formats[element].below_one;
    subject->memory_value = in_every_element(value, bits);
    for (Slot *slot = subject->slots; slot < subject->slots + subject->slot_count; slot++) {
        if (slot->use != USE_DATA || (slot->bank != BANK_VECTOR && slot->bank != BANK_FLOAT))
            continue;
        value -= formats[element].step;
        /* RISC-V wants ones above a narrow number in a scalar register. */
        slot->value = slot->bank == BANK_FLOAT && bits < 64 ? value | UINT64_MAX << bits
                                                            : in_every_element(value, bits);
    }
    subject->values = "operands just below 1.0, with full significands";
}

void dialect_use_quotient(Subject *subject, unsigned bits, size_t dividend_slot) {
    if (dividend_slot == NO_SLOT)
        return;
    Slot *const dividend = &subject->slots[dividend_slot];
    const uint64_t largest = UINT64_MAX >> (65 - bits);
    if (dividend->bank == BANK_GENERAL) {
        dialect_fill(subject, BANK_GENERAL, subject->memory_value = 3);
        dividend->value = largest;
        subject->values = "the largest signed number of the operand size, divided by 3";
        return;
    }
    /* Chains cannot put a whole vector's value back, so this divisor leaves it alone. */
    dialect_fill(subject, BANK_GENERAL, 1);
    dialect_fill(subject, BANK_VECTOR, in_every_element(1, bits));
    dividend->value = in_every_element(largest, bits);
    subject->values = "the largest signed number of the element size, divided by 1";
}

size_t dialect_slot_at(const Subject *subject, size_t operand) {
    const Instruction *const line = &subject->line;
    return operand < line->operand_count && line->operands[operand].register_count
               ? subject->slot_of[line->operands[operand].first_register]
               : NO_SLOT;
}

void dialect_each_register(const Subject *subject, Bank bank, const char *pattern, Buffer *text) {
    if (bank != BANK_GENERAL && !subject_uses(subject, bank))
        return;
    for (unsigned number = 0; number < BANK_SIZE; number++)
        for (const char *c = pattern; *c && (subject->free[bank] >> number & 1U); c++) {
            if (*c == '@' || *c == '?')
                buffer_format(text, "%zu", *c == '@' ? number : state_offset(bank, number));
            else if (*c == '~')
                buffer_add_text(text, subject->dialect->general_names[number]);
            else
                buffer_add_char(text, *c);
        }
}

void dialect_replace(Span text, Span part, const char *replacement, Buffer *result) {
    const size_t start = (size_t)(part.data - text.data);
    buffer_add(result, span_before(text, start));
    buffer_add_text(result, replacement);
    buffer_add(result, span_from(text, start + part.size));
}

void dialect_add_word(uint32_t word, Buffer *code) {
    for (unsigned shift = 0; shift < 32; shift += 8)
        buffer_add_char(code, (char)(word >> shift));
}
