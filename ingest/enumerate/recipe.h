/* All that enumeration needs to know of one ISA. Functions that return bool give false when memory ran out.
 */
#ifndef PERFDB_INGEST_ENUMERATE_RECIPE_H
#define PERFDB_INGEST_ENUMERATE_RECIPE_H

#include "ingest/catalogue.h"
#include "isa/instruction.h"

enum { MAX_DECODERS = 12 };

typedef struct {
    Target everything; /* assembles every form */
    Target baseline;   /* has no extension; its cpu is NULL where the assembler does not check */
    /* Extensions that claim the same encodings need a decoder each. The first is the general one. */
    Target decoders[MAX_DECODERS];
    size_t decoder_count;
} Targets;

typedef enum {
    REGISTERS_USUAL,
    REGISTERS_OTHER, /* where the usual ones select another opcode */
    REGISTERS_AS_FOUND,
} RegisterScheme;

/* One attempt at a canonical line. */
typedef struct {
    RegisterScheme registers;
    const char *immediate; /* for every immediate and displacement; NULL keeps them */
    const char *prefix;    /* or NULL */
} Rewrite;

typedef struct {
    /* `features` are the names that this LLVM knows. */
    bool (*choose_targets)(const TextList *features, Arena *arena, Targets *targets);
    bool (*add_seeds)(size_t decoder, Encodings *seeds);
    /* Encodings near a sample, among which other opcodes, variants and spellings are likely. */
    bool (*add_neighbours)(const Sample *sample, const Instruction *line, Encodings *neighbours);
    /* Lines that are the canonical ones of whatever they assemble to. Ends in NULL. */
    const char *const *preferred_lines;
    const Rewrite *rewrites;
    size_t rewrite_count;
    /* `numbers` arrives with the registers as found. */
    void (*choose_registers)(const Instruction *line, RegisterScheme scheme, uint8_t numbers[MAX_REGISTERS]);
    /* Appends the forms that a canonical line stands for. NULL: just the one. */
    bool (*add_forms)(const CatalogueForm *base, Catalogue *catalogue);
    /* Appends the opcode that a compiler-only name would stand for, and may give a variant token in `arena`.
     */
    void (*guess_opcode)(Span name, Buffer *opcode, Arena *arena, const char **variant_token);
} Recipe;

extern const Recipe AARCH64_RECIPE;
extern const Recipe RISCV_RECIPE;
extern const Recipe X86_RECIPE;

#endif
