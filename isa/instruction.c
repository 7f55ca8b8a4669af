#include "isa/scan.h"

typedef struct {
    bool (*read_register)(Span name, Register *reg);
    bool (*read_operand)(Instruction *instruction, Operand *operand);
    void (*write_register)(const Register *reg, uint8_t number, Buffer *line);
} Grammar;

static const Grammar grammars[ISA_COUNT] = {
    [ISA_AARCH64] = {aarch64_read_register, aarch64_read_operand, aarch64_write_register},
    [ISA_RISCV64] = {riscv_read_register, riscv_read_operand, riscv_write_register},
    [ISA_X86_64] = {x86_read_register, x86_read_operand, x86_write_register},
};

static bool read_mnemonic(Instruction *instruction, Span *rest) {
    Span name = scan_while(rest, is_name_character);
    if (!is_letter(scan_peek(name)) || name.size >= MAX_MNEMONIC)
        return false;
    for (size_t i = 0; i < name.size; i++)
        instruction->mnemonic[i] = to_lower(name.data[i]);
    instruction->mnemonic[name.size] = '\0';
    instruction->mnemonic_text = name;
    /* GNU objdump writes a branch hint as `jne,pt`. */
    if (instruction->isa == ISA_X86_64 && !span_consume(rest, ",pt"))
        span_consume(rest, ",pn");
    scan_blanks(rest);
    return true;
}

static bool read_operand(Instruction *instruction, Span text) {
    if (text.size == 0 || instruction->operand_count == MAX_OPERANDS)
        return false;
    if (instruction->pattern_size)
        pattern_add_char(instruction, ',');
    Operand *operand = &instruction->operands[instruction->operand_count++];
    *operand = (Operand){.text = text, .first_register = (uint8_t)instruction->register_count};
    if (!grammars[instruction->isa].read_operand(instruction, operand))
        return false;
    /* Some operands, such as a rounding mode, leave no trace in the pattern. */
    if (instruction->pattern_size && instruction->pattern[instruction->pattern_size - 1] == ',' &&
        instruction->pattern_size < MAX_PATTERN)
        instruction->pattern_size--;
    return true;
}

bool instruction_parse(Isa isa, Syntax syntax, Span text, Instruction *instruction) {
    Span rest = scan_trim(text);
    instruction->isa = isa;
    instruction->syntax = isa == ISA_X86_64 ? syntax : SYNTAX_DEFAULT;
    instruction->text = rest;
    instruction->operand_count = instruction->register_count = instruction->pattern_size = 0;
    instruction->mnemonic[0] = instruction->pattern[0] = '\0';
    instruction->prefixes = isa == ISA_X86_64 ? x86_read_prefixes(&rest) : 0;
    if (!read_mnemonic(instruction, &rest) || (rest.size && rest.data[rest.size - 1] == ','))
        return false;
    /* LLVM puts no comma after the {dfv=} of a conditional compare. */
    if (span_starts(rest, "{dfv") &&
        !read_operand(instruction, scan_advance(&rest, span_before(rest, span_find(rest, "}") + 1).size)))
        return false;
    while (rest.size)
        if (!read_operand(instruction, scan_field(&rest)))
            return false;
    if (instruction->pattern_size == MAX_PATTERN)
        return false;
    instruction->pattern[instruction->pattern_size] = '\0';
    return true;
}

void instruction_renumber(const Instruction *instruction, const uint8_t numbers[MAX_REGISTERS],
                          Buffer *line) {
    Span rest = instruction->text;
    for (size_t i = 0; i < instruction->register_count; i++) {
        const Register *reg = &instruction->registers[i];
        if (reg->name.size == 0 || numbers[i] == reg->number)
            continue;
        buffer_add(line, scan_advance(&rest, (size_t)(reg->name.data - rest.data)));
        scan_advance(&rest, reg->name.size);
        grammars[instruction->isa].write_register(reg, numbers[i], line);
    }
    buffer_add(line, rest);
}

bool register_parse(Isa isa, Span name, Register *reg) {
    if (isa == ISA_X86_64)
        scan_take(&name, '%');
    return grammars[isa].read_register(name, reg);
}
