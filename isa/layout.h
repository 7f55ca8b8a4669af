/* Which registers of one spelling of an instruction stand where in another.
 *
 * A line's parts are its addresses and its other registers, in order. A layout has a word for each part of
 * the instruction as LLVM prints it without aliases: the index of the spelling's part that stands there, or
 * the name of a register that the spelling implies. `cmp x1, x2` has the layout "xzr 0 1". The empty layout
 * keeps the order. */
#ifndef PERFDB_ISA_LAYOUT_H
#define PERFDB_ISA_LAYOUT_H

#include "isa/instruction.h"

/* Appends the layout of `spelled`, whose registers should differ wherever the instruction lets them. */
void layout_describe(const Instruction *spelled, const Instruction *plain, Buffer *layout);

typedef struct {
    const Instruction *instruction;
    const char *layout;
} LaidOut;

/* Gives the registers of `user` in the order of `canonical`, another spelling of the same opcode, each with
 * the operand and place that it takes there. Returns how many. */
size_t layout_bind(LaidOut user, LaidOut canonical, Register registers[MAX_REGISTERS]);

#endif
