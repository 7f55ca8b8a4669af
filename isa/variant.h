/* The operand values that give an opcode another cost in some model. The rules depend on no core. */
#ifndef PERFDB_ISA_VARIANT_H
#define PERFDB_ISA_VARIANT_H

#include "isa/instruction.h"

/* The variant of `opcode` that the line is, "" in the ordinary case. Static. The line may be any spelling,
 * with x86 operands in AT&T order. On RISC-V the vector type is not included: see riscv_vector.h. */
const char *variant_of(Span opcode, const Instruction *instruction);

/* The same for many lines of one opcode, remembering which rules concern it. Start the memo from {0}. */
typedef struct {
    uint32_t rules; /* a bit for each */
    uint8_t uses;
} VariantMemo;

const char *variant_by_memo(VariantMemo *memo, const char *opcode, const Instruction *instruction);

#endif
