/* What is true of an ISA on every core. Each ISA fills in one table, in the facts.c of its folder. */
#ifndef PERFDB_ISA_FACTS_H
#define PERFDB_ISA_FACTS_H

#include "isa/effects.h"
#include "isa/flow.h"
#include "isa/shape.h"
#include "isa/variant.h"

/* The associative operation by which an instruction can fold a value into an accumulator. */
typedef enum {
    FOLD_NONE,
    FOLD_COPY,
    FOLD_SUM,
    FOLD_PRODUCT,
    FOLD_MAXIMUM,
    FOLD_MINIMUM,
    FOLD_AND,
    FOLD_OR,
    FOLD_XOR
} Fold;

/* Which input must be the accumulator: a multiplicand of a multiply-add makes a recurrence. */
typedef enum { INPUT_ANY, INPUT_FIRST, INPUT_SECOND, INPUT_LAST, INPUT_TIED } Accumulator;

typedef struct {
    Fold fold;
    Accumulator accumulator;
    const char *mnemonics;
} FoldRule;

typedef struct {
    unsigned traits; /* VariantTrait bits */
    const char *opcodes;
    bool (*holds)(const Instruction *line);
} VariantRule;

/* How much of a compiled program's time an instruction can be expected to take. */
typedef enum {
    USAGE_HOT,    /* compilers emit it in loops */
    USAGE_RARE,   /* legacy, hand-written or outside loops; or a branch, whose cost is the predictor's */
    USAGE_SYSTEM, /* privileged, serialising or atomic; or a call or return */
} Usage;

typedef struct {
    Usage usage;
    const char *mnemonics;
    const char *opcodes;
} UsageRule;

/* Mnemonics and opcodes are lists of patterns for text_matches_any, in LLVM's spelling. A table of rules ends
 * in {0}, and the first rule that matches decides. */
typedef struct {
    uint32_t callee_saved[REGISTER_FILE_COUNT]; /* a bit for each register number */
    uint8_t zero_register;                      /* its number, where there is one */
    uint8_t least_size;                         /* of an instruction, in bytes */
    const char *stack_mnemonics;                /* those that work on a register stack, or NULL */
    const char *data_dependent_opcodes;
    const FoldRule *folds;
    const VariantRule *variants;
    const UsageRule *usages; /* what no rule matches, and that is no branch, is hot */

    /* How a line is written, in the default syntax. */
    char register_mark; /* before a register's name, or NUL */
    char immediate_mark;
    bool destination_is_last;
    bool attaches_masks;          /* a mask is part of another operand: %zmm0{%k1} */
    bool branches_to_address;     /* a branch has one operand, and a number there is no immediate */
    const char *implied_register; /* what LLVM leaves out of a line even without aliases, or NULL */

    Syntax (*guess_syntax)(Span text, Syntax otherwise); /* NULL where there is one syntax */
    /* Takes the prefixes, the mnemonic and the blanks after it. */
    Span (*take_mnemonic)(Span *rest, unsigned *prefixes);
    bool (*read_register)(Span name, Register *reg);
    void (*write_register)(const Register *reg, uint8_t number, Buffer *line);
    /* `operand` is the last of instruction->operands, with only its text set. */
    bool (*read_operand)(Instruction *instruction, Operand *operand);
    void (*shape)(const Instruction *instruction, Shape *shape);
    void (*shape_choices)(const Instruction *instruction, ShapeChoices *choices);
    Flow (*flow)(Span mnemonic, Span operands);
    /* For a branch or a call. Leaves `target` alone when that is indirect. */
    void (*find_target)(Span mnemonic, Span operands, Span *target);

    /* Completes `effects`, in which what all ISAs share is set. */
    void (*read_effects)(const Form *form, const Instruction *line, Effects *effects);
    LineEncoding (*encode)(const Form *form, const Instruction *line); /* NULL where all have four bytes */
    unsigned (*register_span)(const Form *form, const Instruction *line, const Register *reg); /* or NULL */
    /* Appends the opcode that does to a register what this one does to the value that it loads, if there may
     * be one. NULL where loads are instructions of their own. */
    void (*name_register_form)(Span opcode, Buffer *name);
} IsaFacts;

extern const IsaFacts AARCH64_FACTS, RISCV_FACTS, X86_FACTS;

static inline const IsaFacts *isa_facts(Isa isa) {
    static const IsaFacts *const facts[ISA_COUNT] = {
        [ISA_AARCH64] = &AARCH64_FACTS, [ISA_RISCV64] = &RISCV_FACTS, [ISA_X86_64] = &X86_FACTS};
    return facts[isa];
}

bool mnemonic_matches(const Instruction *line, const char *patterns);

/* Whether a call leaves the register as it was. */
bool register_is_callee_saved(Isa isa, const Register *reg);

/* The operand that usually takes the result. The line has at least one. */
size_t destination_index(const Instruction *line);

/* True of x87 instructions. LLVM does not follow their stack, so their roles would give wrong chains. */
bool uses_register_stack(const Instruction *line);

/* How a line in LLVM's spelling can be part of a reduction, or NULL. Static. */
const FoldRule *fold_rule_of(const Instruction *line);

/* For a line in LLVM's spelling. */
Usage usage_of(const char *opcode, const Instruction *line);

#endif
