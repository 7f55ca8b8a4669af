/* The spelling index and the forms behind it, read from the dataset as they are met and then kept. */
#ifndef PERFDB_ANALYSIS_SPELLING_INDEX_H
#define PERFDB_ANALYSIS_SPELLING_INDEX_H

#include "analysis/dataset.h"
#include "base/map.h"
#include "isa/shape.h"
#include "isa/variant.h"

typedef struct {
    Spelling spelling;
    OpcodeForms variants;
    VariantMemo variant_memo;
    bool has_variants; /* they have been read */
    bool needs_vtype;
    const StoredForm *plain_form; /* the one without a variant, or NULL */
} IndexRow;

typedef struct {
    IndexRow *items; /* in the order of their traits */
    size_t count;
} IndexRows;

/* The shapes with Intel's mark, or the others. An input seldom needs both. */
typedef struct {
    Map places; /* to an index in `rows` */
    size_t lookups;
    size_t misses; /* the lookups that went to the dataset */
    bool is_whole;
} ShapePart;

/* Start from {.dataset, .isa}; the holder calls spelling_index_release. All that it gives lives until then.
 */
typedef struct {
    const Dataset *dataset;
    Isa isa;
    ShapePart parts[2]; /* by whether they have the mark */
    ARRAY(IndexRows) rows;
    Map mnemonics; /* to whether it is known */
    Arena arena;
} SpellingIndex;

typedef struct {
    IndexRow *row;        /* NULL when the index has none for the line */
    IndexRow *plain;      /* the shape's row without traits, or NULL */
    IndexRow *vex;        /* x86: the row that the same line would get after {vex}, where that is another */
    bool size_is_unclear; /* an Intel address has no size, and several would do */
} IndexMatch;

bool spelling_index_match(SpellingIndex *index, const Instruction *instruction, IndexMatch *match,
                          Error *error);

/* Fills row->variants and the fields after it. */
bool spelling_index_read_variants(SpellingIndex *index, IndexRow *row, Error *error);

bool spelling_index_knows_mnemonic(SpellingIndex *index, const Instruction *instruction, bool *is_known,
                                   Error *error);

/* Appends the forms of every opcode that the line's mnemonic can stand for, some more than once. */
bool spelling_index_list_forms(SpellingIndex *index, const Instruction *instruction, FormList *forms,
                               Error *error);

void spelling_index_release(SpellingIndex *index);

#endif
