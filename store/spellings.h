/* The spelling index: which opcode the assembler gives each shape of line (see isa/shape.h). */
#ifndef PERFDB_STORE_SPELLINGS_H
#define PERFDB_STORE_SPELLINGS_H

#include "base/arena.h"
#include "base/array.h"
#include "isa/isa.h"
#include "store/store.h"

typedef struct {
    const char *shape;
    const char *traits;
    /* NULL where the assembler refuses the line; "" where it makes several instructions. */
    const char *opcode;
    const char *layout; /* see isa/layout.h */
} Spelling;

typedef ARRAY(Spelling) Spellings;

/* Replaces the ISA's index. Sorted rows are stored fastest. */
bool store_save_spellings(Store *store, Isa isa, const Spellings *spellings, Error *error);
bool store_has_spellings(Store *store, Isa isa, bool *has_any, Error *error);

/* Appends one shape's rows, in the order of their traits, with the text in `arena`. */
bool store_find_spellings(Store *store, Isa isa, Span shape, Arena *arena, Spellings *found, Error *error);
/* The same for every shape of a mnemonic. */
bool store_find_mnemonic(Store *store, Isa isa, Span mnemonic, Arena *arena, Spellings *found, Error *error);
/* The same for every shape that holds the text `mark`, or for every other, in the order of shapes. */
bool store_find_marked(Store *store, Isa isa, const char *mark, bool has_mark, Arena *arena, Spellings *found,
                       Error *error);
/* Appends every mnemonic once. */
bool store_list_mnemonics(Store *store, Isa isa, Arena *arena, TextList *mnemonics, Error *error);

#endif
