/* What the tools are told about the machine, and what they say they know. */
#ifndef PERFDB_LLVM_TARGET_H
#define PERFDB_LLVM_TARGET_H

#include "base/array.h"
#include "isa/isa.h"
#include "llvm/tools.h"

/* The strings are borrowed; each may be NULL. */
typedef struct {
    Isa isa;
    const char *cpu;
    const char *features; /* "+v,+zba" */
    const char *option;   /* one more argument, such as "--output-asm-variant=1" */
} Target;

enum { TARGET_ARGUMENT_COUNT = 4 };

/* A call of `tool` with the first TARGET_ARGUMENT_COUNT arguments filled, their text in `arena`. */
ToolCall target_call(const Target *target, Tool tool, Arena *arena);

/* Appends the ISA's CPU and feature names, in `arena`. An LLVM built without the ISA gives none. */
bool target_list_names(const Llvm *llvm, Isa isa, Arena *arena, TextList *cpus, TextList *features,
                       Error *error);

/* The assembler refuses most lines after SVE's movprfx. This gives a line that may follow `line` and ends
 * that state, or NULL when none is needed. Static. */
const char *target_guard_after(const char *line);

/* A line that every model of the ISA prices. Static. */
const char *plain_line(Isa isa);

/* The lines round a region. '#' serves every ISA, and LLVM 19 overlooks these after AArch64's own mark. */
#define MCA_BEGIN "# LLVM-MCA-BEGIN"
#define MCA_END "# LLVM-MCA-END"

/* "//" or "#". Static. */
const char *target_comment_mark(Isa isa);

#endif
