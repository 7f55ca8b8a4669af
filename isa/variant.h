/* The operand values that give an opcode another cost in some model. The rules depend on no core. */
#ifndef PERFDB_ISA_VARIANT_H
#define PERFDB_ISA_VARIANT_H

#include "isa/instruction.h"

/* The variant of `opcode` that the line is, "" in the ordinary case. Static. The line may be any spelling,
 * with x86 operands in AT&T order. On RISC-V the vector type is not included: see riscv_vector.h. */
const char *variant_of(Span opcode, const Instruction *instruction);

/* The same in two steps, for many lines of one opcode: the rules that concern it, then their verdict. */
typedef uint64_t VariantRules;
VariantRules variant_rules_of(Isa isa, Span opcode);
const char *variant_by_rules(VariantRules rules, const Instruction *instruction);

#endif
