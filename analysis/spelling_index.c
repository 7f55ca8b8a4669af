#include "analysis/spelling_index.h"

#include "isa/flow.h"

#include <stdio.h>
#include <string.h>

/* Text that is no assembly has no end of shapes, so past this many the misses are not kept. */
enum { MAX_KEPT_MISSES = 50000 };

/* False when memory ran out. */
static bool keep_shape(SpellingIndex *index, ShapePart *part, Span shape, IndexRows rows) {
    return ARRAY_PUSH(&index->rows, rows) && map_add(&part->places, shape, index->rows.count - 1);
}

/* The spellings are in the order of their shapes. */
static bool keep_spellings(SpellingIndex *index, ShapePart *part, const Spellings *found) {
    IndexRow *const rows = ARENA_NEW(&index->arena, IndexRow, found->count);
    bool has_room = rows != NULL;
    for (size_t start = 0, end = 0; has_room && start < found->count; start = end) {
        const char *const shape = found->items[start].shape;
        for (; end < found->count && strcmp(found->items[end].shape, shape) == 0; end++)
            rows[end].spelling = found->items[end];
        has_room = keep_shape(index, part, span_of(shape), (IndexRows){rows + start, end - start});
    }
    return has_room;
}

static bool read_part(SpellingIndex *index, bool has_mark, Error *error) {
    ShapePart *const part = &index->parts[has_mark];
    Spellings found = {0};
    const bool ok =

        index->dataset->list_shapes(index->dataset->context, index->isa, has_mark, &index->arena, &found,
                                    error);
    map_release(&part->places);
    map_expect(&part->places, found.count);
    part->is_whole = ok && (keep_spellings(index, part, &found) || FAIL_MEMORY(error));
    ARRAY_RELEASE(&found);
    return part->is_whole;
}

static bool search_shape(SpellingIndex *index, ShapePart *part, Span shape, Error *error) {
    Spellings found = {0};
    const bool ok = index->dataset->find_shape(index->dataset->context, index->isa, shape, &index->arena,
                                               &found, error) &&
                    ((found.count ? keep_spellings(index, part, &found)
                                  : index->rows.count > MAX_KEPT_MISSES ||
                                        keep_shape(index, part, shape, (IndexRows){0})) ||
                     FAIL_MEMORY(error));
    ARRAY_RELEASE(&found);
    part->misses++;
    return ok;
}

static bool read_rows(SpellingIndex *index, Span shape, IndexRows *rows, Error *error) {
    const bool has_mark = span_contains(shape, SHAPE_INTEL_MARK);
    ShapePart *const part = &index->parts[has_mark];
    size_t place = 0;
    part->lookups++;
    bool is_known = map_find(&part->places, shape, &place);
    if (!is_known && !part->is_whole) {
        const bool reads_all =
            index->dataset->list_shapes && is_worth_reading_all(part->lookups, part->misses);
        if (reads_all ? !read_part(index, has_mark, error) : !search_shape(index, part, shape, error))
            return false;
        is_known = map_find(&part->places, shape, &place);
    }
    *rows = is_known ? index->rows.items[place] : (IndexRows){0};
    return true;
}

static int compare_traits(const void *traits, const void *row) {
    return strcmp(traits, ((const IndexRow *)row)->spelling.traits);
}

static bool match_exactly(SpellingIndex *index, const Instruction *instruction, IndexMatch *match,
                          Error *error) {
    Shape shape;
    IndexRows rows;
    shape_of(instruction, &shape);
    *match = (IndexMatch){0};
    if (!read_rows(index, shape_span(&shape), &rows, error))
        return false;
    if (rows.count == 0)
        return true;
    match->plain = rows.items->spelling.traits[0] ? NULL : rows.items;
    match->row = bsearch(shape.traits, rows.items, rows.count, sizeof *rows.items, compare_traits);
    if (!match->row)
        match->row = match->plain;
    if (index->isa == ISA_X86_64 && !shape.traits[0])
        match->vex = bsearch("v", rows.items, rows.count, sizeof *rows.items, compare_traits);
    return true;
}

/* A way to fill in what a line leaves out: the address's part of its pattern, replaced by each choice. */
typedef struct {
    size_t start, end;
    const char *stem;
    const char *const *choices;
    size_t count;
} Completion;

static bool match_completed(SpellingIndex *index, const Instruction *instruction,
                            const Completion *completion, IndexMatch *match, Error *error) {
    Instruction completed = *instruction;
    for (size_t i = 0; i < completion->count; i++) {
        IndexMatch found;
        int size = snprintf(completed.pattern, MAX_PATTERN, "%.*s%s%s%s", (int)completion->start,
                            instruction->pattern, completion->stem, completion->choices[i],
                            instruction->pattern + completion->end);
        if (size < 0 || size >= MAX_PATTERN)
            continue;
        completed.pattern_size = (size_t)size;
        if (!match_exactly(index, &completed, &found, error))
            return false;
        if (!found.row || !found.row->spelling.opcode)
            continue;
        if (match->row && strcmp(match->row->spelling.opcode, found.row->spelling.opcode) != 0) {
            *match = (IndexMatch){.size_is_unclear = true};
            return true;
        }
        *match = found;
    }
    return true;
}

static bool defaults_to_64_bits(const Instruction *instruction) {
    Span target;
    return flow_of(instruction->isa, instruction->text, &target) != FLOW_NEXT ||
           strcmp(instruction->mnemonic, "push") == 0 || strcmp(instruction->mnemonic, "pop") == 0;
}

/* LLVM prints an Intel address with its size and a broadcast with its count. Assemblers take the line without
 * them if only one would do, and take a size on an address that has none. */
static bool match_intel_address(SpellingIndex *index, const Instruction *instruction, IndexMatch *match,
                                Error *error) {
    static const char *const sizes[] = {"64", "8", "16", "32", "48", "80", "128", "256", "512"};
    static const char *const counts[] = {"{1to2}", "{1to4}", "{1to8}", "{1to16}", "{1to32}"};
    static const char *const nothing[] = {""};
    Span rest = {instruction->pattern, instruction->pattern_size};
    for (Span field; span_next_field(&rest, ',', &field);) {
        size_t start = (size_t)(field.data - instruction->pattern);
        bool is_broadcast = span_consume(&field, "bcst");
        if (!is_broadcast && (span_is(field, "mm") || !span_consume(&field, "m")))
            continue;
        size_t digits = strspn(field.data, "0123456789");
        char stem[8];
        snprintf(stem, sizeof stem, "m%.*s", is_broadcast ? (int)digits : 0, field.data);
        Completion completion = {start, (size_t)(field.data - instruction->pattern) + digits, stem, nothing,
                                 1};
        if (is_broadcast && !span_contains(field, "{")) {
            completion.choices = counts;
            completion.count = COUNT_OF(counts);
        } else if (digits == 0) {
            completion.choices = sizes;
            completion.count = defaults_to_64_bits(instruction) ? 1 : COUNT_OF(sizes);
        }
        return match_completed(index, instruction, &completion, match, error);
    }
    return true;
}

bool spelling_index_match(SpellingIndex *index, const Instruction *instruction, IndexMatch *match,
                          Error *error) {
    return match_exactly(index, instruction, match, error) &&
           (match->row || instruction->syntax != SYNTAX_INTEL ||
            match_intel_address(index, instruction, match, error));
}

bool spelling_index_read_variants(SpellingIndex *index, IndexRow *row, Error *error) {
    if (row->has_variants)
        return true;
    if (!index->dataset->find_forms(index->dataset->context, index->isa, row->spelling.opcode, &row->variants,
                                    error))
        return false;
    /* All the forms of an opcode have a vector type, or none has. */
    row->needs_vtype = row->variants.count && variant_parse(row->variants.items->form.variant).vtype;
    ARRAY_EACH (const StoredForm, form, &row->variants)
        if (!row->plain_form && !form->form.variant[0])
            row->plain_form = form;
    return row->has_variants = true;
}

bool spelling_index_knows_mnemonic(SpellingIndex *index, const Instruction *instruction, bool *is_known,
                                   Error *error) {
    Shape shape;
    size_t known = 0;
    shape_of(instruction, &shape);
    Span mnemonic = shape_mnemonic(&shape);
    bool ok = true;
    if (!map_find(&index->mnemonics, mnemonic, &known)) {
        Arena arena = {0};
        Spellings found = {0};
        ok = index->dataset->find_mnemonic(index->dataset->context, index->isa, mnemonic, &arena, &found,
                                           error) &&
             (map_count(&index->mnemonics) > MAX_KEPT_MISSES ||
              map_put(&index->mnemonics, mnemonic, found.count) || FAIL_MEMORY(error));
        known = found.count;
        ARRAY_RELEASE(&found);
        arena_release(&arena);
    }
    *is_known = known > 0;
    return ok;
}

bool spelling_index_list_forms(SpellingIndex *index, const Instruction *instruction, FormList *forms,
                               Error *error) {
    Shape shape;
    Spellings found = {0};
    Arena arena = {0};
    shape_of(instruction, &shape);
    bool ok = index->dataset->find_mnemonic(index->dataset->context, index->isa, shape_mnemonic(&shape),
                                            &arena, &found, error);
    for (size_t i = 0; ok && i < found.count; i++) {
        OpcodeForms variants = {0};
        ok = !found.items[i].opcode || index->dataset->find_forms(index->dataset->context, index->isa,
                                                                  found.items[i].opcode, &variants, error);
        ARRAY_EACH (const StoredForm, form, &variants)
            ok = ok && (ARRAY_PUSH(forms, *form) || FAIL_MEMORY(error));
    }
    ARRAY_RELEASE(&found);
    arena_release(&arena);
    return ok;
}

void spelling_index_release(SpellingIndex *index) {
    for (size_t i = 0; i < COUNT_OF(index->parts); i++)
        map_release(&index->parts[i].places);
    map_release(&index->mnemonics);
    ARRAY_RELEASE(&index->rows);
    arena_release(&index->arena);
}
