/* Where an instruction sends control. */
#ifndef PERFDB_ISA_FLOW_H
#define PERFDB_ISA_FLOW_H

#include "base/span.h"
#include "isa/isa.h"

typedef enum { FLOW_NEXT, FLOW_CONDITIONAL, FLOW_JUMP, FLOW_CALL, FLOW_RETURN } Flow;

/* Reads a clean line in any syntax. `target` gets the text of a direct branch's target, such as ".L3" or
 * "1130 <f+0x10>", borrowed from the line; it is empty for any other instruction. */
Flow flow_of(Isa isa, Span line, Span *target);

/* The offset of the `<f+0x10>` that a disassembler puts after an address, or line.size. */
size_t flow_find_annotation(Span line);

#endif
