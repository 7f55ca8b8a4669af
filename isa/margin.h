/* What disassemblers, debuggers and profilers print round an instruction. Private to isa/. */
#ifndef PERFDB_ISA_MARGIN_H
#define PERFDB_ISA_MARGIN_H

#include "isa/instruction.h"
#include "isa/place.h"

typedef enum {
    MARGIN_PLAIN,    /* source assembly; `text` is the whole line */
    MARGIN_DUMPED,   /* `text` is an instruction of a disassembly, with any comment */
    MARGIN_DOUBTFUL, /* `c: fadd s1, s2, s3`, where `name` is an address or a label */
    MARGIN_SYMBOL,   /* `name` starts here */
    MARGIN_FILE,     /* the disassembly of another file starts */
    MARGIN_SECTION,  /* that of another section does */
    MARGIN_ENTRY,    /* `text` is a line of the symbol table */
    MARGIN_GO,       /* Go's own syntax, with no GNU column */
    MARGIN_NOTHING,  /* a heading, a relocation, interleaved source */
} MarginKind;

typedef struct {
    MarginKind kind;
    Span text;
    Span name;
    bool has_address;
    uint64_t address;
    Span source_file;
    size_t source_line; /* 0 unless the line names one */
    SampleShare share;
} Margin;

/* What earlier lines have shown. Start from {0}. */
typedef struct {
    bool needs_address; /* a disassembly, in which a line without an address is source code */
    bool is_profile;
    size_t source_column; /* where source code starts in a profile without addresses */
    unsigned part;        /* as in SampleShare */
    double part_samples;  /* what its heading gives, or 0 */
    bool counts_samples;  /* the first column is a count */
    bool is_otool;
    bool is_go;
    bool is_in_symbols;
} MarginState;

void margin_read(MarginState *state, Isa isa, Span line, Margin *margin);

/* Whether this is objdump's "a.out: file format elf64-x86-64". */
bool margin_is_file_heading(Span line);

/* Whether otool's heading of a section starts the text. The line before it is a file's name, not a label. */
bool margin_is_otool_heading(Span text);

/* Reads hexadecimal digits, with or without 0x, that are all of `text`. */
bool margin_read_address(Span text, uint64_t *address);

#endif
