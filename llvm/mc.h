/* llvm-mc, both ways, with crash bisection. Lines come back with single spaces and no comment. */
#ifndef PERFDB_LLVM_MC_H
#define PERFDB_LLVM_MC_H

#include "isa/encoding.h"
#include "llvm/target.h"

/* What became of one line. The strings live in the caller's arena. */
typedef struct {
    const char *opcode; /* of its last instruction; NULL when it gave none */
    const char *line;   /* that instruction as LLVM prints it */
    Encoding encoding;  /* of that instruction; bytes that wait for a symbol are zero */
    size_t instruction_count;
    const char *rejection; /* the assembler's message */
    const char *crash;     /* the reason for a quarantine */
} Assembled;

/* Fills `results`, which has room for `count`. */
bool mc_assemble(const Llvm *llvm, const Target *target, const char *const *lines, size_t count, Arena *arena,
                 Assembled *results, Error *error);

/* What a rejection says the line needs, borrowed from it; empty when it names nothing. Takes NULL. */
Span mc_required_features(const char *rejection);

/* Borrowed for the call. */
typedef struct {
    Span opcode;
    Span line;
    Encoding encoding; /* as LLVM would encode it */
    size_t run;        /* from mc_disassemble_code: the index of its run */
} Decoded;

/* The functions are called one at a time, and return false when memory ran out. */
typedef struct {
    bool (*take)(void *context, const Decoded *decoded);
    bool (*quarantine)(void *context, Span bytes, const char *reason);
    void *context;
    const char *stage; /* for the progress bar, or NULL */
} Decoder;

/* Decodes each encoding by itself. Invalid ones give nothing, and the order is not fixed. On x86 an encoding
 * may stop short: its immediates are filled in. */
bool mc_disassemble(const Llvm *llvm, const Target *target, const Encoding *encodings, size_t count,
                    const Decoder *decoder, Error *error);

/* Decodes runs of code, each given in hexadecimal. The instructions of a run come in their order. */
bool mc_disassemble_code(const Llvm *llvm, const Target *target, const TextList *runs, const Decoder *decoder,
                         Error *error);

#endif
