/* What the ISAs' folders share, and the functions that their tables of facts point to. Private to isa/. */
#ifndef PERFDB_ISA_PARTS_H
#define PERFDB_ISA_PARTS_H

#include "base/array.h"
#include "isa/facts.h"
#include "isa/scan.h"

static inline void shape_add_span(Shape *shape, Span text) {
    memcpy(shape->text + shape->size, text.data, text.size);
    shape->size += text.size;
    shape->text[shape->size] = '\0';
}

static inline void shape_add(Shape *shape, const char *text) {
    shape_add_span(shape, (Span){text, strlen(text)});
}

static inline void shape_add_trait(Shape *shape, char trait) {
    size_t size = strlen(shape->traits);
    if (size + 1 < MAX_TRAITS) {
        shape->traits[size] = trait;
        shape->traits[size + 1] = '\0';
    }
}

static inline bool starts_with(const char *text, const char *prefix) {
    return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool mnemonic_starts(const Instruction *instruction, const char *prefix) {
    return starts_with(instruction->mnemonic, prefix);
}

static inline bool mnemonic_is(const Instruction *instruction, const char *name) {
    return instruction->mnemonic[0] == name[0] && strcmp(instruction->mnemonic, name) == 0;
}

/* For reading effects. */
/* NO_REGISTER unless the operand is a general register other than the zero register. */
uint8_t general_register_at(const Instruction *line, size_t operand);
int64_t operand_constant(const Operand *operand);
const Operand *find_address(const Instruction *line);
/* False for a vector of addresses. */
bool read_linear_address(const Instruction *line, const Operand *operand, LinearValue *address);

/* Adds a space and the operands' pattern. */
void shape_add_pattern(Shape *shape, const Instruction *instruction);

void choose_numbers(ShapeChoices *choices, size_t index, const uint8_t *numbers, size_t count);
void choose_values(ShapeChoices *choices, const Operand *operand, const int64_t *values, size_t count);

bool same_registers(const Instruction *line, size_t left, size_t right);
/* Whether the first immediate is 0. */
bool has_zero_immediate(const Instruction *line);
/* What follows the registers and numbers that a branch tests. */
Span flow_last_operand(Isa isa, Span operands);

bool aarch64_is_condition(Span word);
bool aarch64_read_register(Span name, Register *reg);
void aarch64_write_register(const Register *reg, uint8_t number, Buffer *line);
bool aarch64_read_operand(Instruction *instruction, Operand *operand);
void aarch64_shape(const Instruction *instruction, Shape *shape);
void aarch64_choices(const Instruction *instruction, ShapeChoices *choices);
void aarch64_read_effects(const Form *form, const Instruction *line, Effects *effects);
extern const VariantRule AARCH64_VARIANTS[];

bool riscv_read_register(Span name, Register *reg);
void riscv_write_register(const Register *reg, uint8_t number, Buffer *line);
bool riscv_read_operand(Instruction *instruction, Operand *operand);
void riscv_shape(const Instruction *instruction, Shape *shape);
void riscv_choices(const Instruction *instruction, ShapeChoices *choices);
void riscv_read_effects(const Form *form, const Instruction *line, Effects *effects);
LineEncoding riscv_encode(const Form *form, const Instruction *line);
unsigned riscv_register_span(const Form *form, const Instruction *line, const Register *reg);

Span x86_take_mnemonic(Span *rest, unsigned *prefixes);
Syntax x86_guess_syntax(Span text, Syntax otherwise);
bool x86_read_register(Span name, Register *reg);
void x86_write_register(const Register *reg, uint8_t number, Buffer *line);
bool x86_read_operand(Instruction *instruction, Operand *operand);
void x86_shape(const Instruction *instruction, Shape *shape);
void x86_choices(const Instruction *instruction, ShapeChoices *choices);
int64_t x86_operand_bits(const char *opcode);
void x86_read_effects(const Form *form, const Instruction *line, Effects *effects);
LineEncoding x86_encode(const Form *form, const Instruction *line);
extern const VariantRule X86_VARIANTS[];

#endif
