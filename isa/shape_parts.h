/* Each ISA's part of a shape. Private to isa/. */
#ifndef PERFDB_ISA_SHAPE_PARTS_H
#define PERFDB_ISA_SHAPE_PARTS_H

#include "isa/shape.h"

#include <string.h>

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

static inline bool mnemonic_starts(const Instruction *instruction, const char *prefix) {
    return strncmp(instruction->mnemonic, prefix, strlen(prefix)) == 0;
}

static inline bool mnemonic_is(const Instruction *instruction, const char *name) {
    return strcmp(instruction->mnemonic, name) == 0;
}

/* Adds a space and the operands' pattern. */
void shape_add_pattern(Shape *shape, const Instruction *instruction);

void choose_numbers(ShapeChoices *choices, size_t index, const uint8_t *numbers, size_t count);
void choose_values(ShapeChoices *choices, const Operand *operand, const int64_t *values, size_t count);

void aarch64_shape(const Instruction *instruction, Shape *shape);
void aarch64_choices(const Instruction *instruction, ShapeChoices *choices);
void riscv_shape(const Instruction *instruction, Shape *shape);
void riscv_choices(const Instruction *instruction, ShapeChoices *choices);
void x86_shape(const Instruction *instruction, Shape *shape);
void x86_choices(const Instruction *instruction, ShapeChoices *choices);

#endif
