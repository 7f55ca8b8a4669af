/* The spelling index and the forms behind it, read from the store as they are met and then kept. */
#ifndef PERFDB_QUERY_SPELLING_INDEX_H
#define PERFDB_QUERY_SPELLING_INDEX_H

#include "base/map.h"
#include "isa/shape.h"
#include "isa/variant.h"
#include "store/spellings.h"

typedef struct {
    const KnownForm *items;
    size_t count;
    VariantRules rules;
} Variants;

typedef struct {
    Spelling spelling;
    Variants variants;
    bool has_variants; /* they have been read */
} IndexRow;

typedef struct {
    IndexRow *items; /* in the order of their traits */
    size_t count;
} IndexRows;

/* Set `store` and `isa`; the holder calls spelling_index_release. All that it gives lives until then. */
typedef struct {
    Store *store;
    Isa isa;
    Map shapes; /* to an index in `rows` */
    ARRAY(IndexRows) rows;
    Map opcodes; /* to an index in `variants` */
    ARRAY(Variants) variants;
    Map mnemonics; /* to whether it is known */
    Arena arena;
} SpellingIndex;

typedef struct {
    IndexRow *row;        /* NULL when the index has none for the line */
    IndexRow *plain;      /* the shape's row without traits, or NULL */
    bool size_is_unclear; /* an Intel address has no size, and several would do */
} IndexMatch;

bool spelling_index_match(SpellingIndex *index, const Instruction *instruction, IndexMatch *match,
                          Error *error);

/* Fills row->variants. */
bool spelling_index_read_variants(SpellingIndex *index, IndexRow *row, Error *error);

bool spelling_index_knows_mnemonic(SpellingIndex *index, const Instruction *instruction, bool *is_known,
                                   Error *error);

/* Appends the forms of every opcode that the line's mnemonic can stand for. */
bool spelling_index_list_forms(SpellingIndex *index, const Instruction *instruction, KnownForms *forms,
                               Error *error);

void spelling_index_release(SpellingIndex *index);

#endif
