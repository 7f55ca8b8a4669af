#include "analysis/resolve.h"

#include "analysis/spelling_index.h"
#include "base/text.h"
#include "isa/facts.h"
#include "isa/layout.h"

#include <string.h>

/* Finding near names reads every mnemonic, which is only worth it for the odd typing error. */
enum { MAX_SUGGESTIONS = 20 };

typedef struct {
    Instruction instruction;
    const char *layout;
} Canonical;

struct Resolver {
    SpellingIndex index;
    Buffer reason;
    TextList mnemonics;
    size_t suggestion_count;
    Map canonical_index; /* from a form's id to an index in `canonicals` */
    ARRAY(const Canonical *) canonicals;

    const VectorType *assumed_type;
    const VectorType *type;
    unsigned waiting_prefixes;

    size_t lines_like[ISA_COUNT]; /* how many lines have spoken for each ISA */
};

Resolver *resolver_open(const Dataset *dataset, Isa isa, Error *error) {
    bool is_available = false;
    if (!dataset->has_spellings(dataset->context, isa, &is_available, error))
        return NULL;
    if (!is_available) {
        error_set(
            error, ERROR_ENVIRONMENT,
            "%s has no index of %s assembly; `perfdb build --core NAME` makes it, with any core of that ISA",
            dataset->name, isa_name(isa));
        return NULL;
    }
    Resolver *resolver = calloc(1, sizeof *resolver);
    if (resolver)
        resolver->index = (SpellingIndex){.dataset = dataset, .isa = isa};
    else
        (void)FAIL_MEMORY(error);
    return resolver;
}

void resolver_close(Resolver *resolver) {
    if (!resolver)
        return;
    spelling_index_release(&resolver->index);
    buffer_release(&resolver->reason);
    ARRAY_RELEASE(&resolver->mnemonics);
    map_release(&resolver->canonical_index);
    ARRAY_RELEASE(&resolver->canonicals);
    free(resolver);
}

void resolver_skip_suggestions(Resolver *resolver) {
    resolver->suggestion_count = MAX_SUGGESTIONS;
}

bool resolver_assume_vtype(Resolver *resolver, const char *vtype, Error *error) {
    resolver->type = resolver->assumed_type = vector_type_from_text(span_of(vtype));
    return resolver->type || FAIL(error, ERROR_INPUT,
                                  "'%s' is not a vector type; give an element width from e8 to e64 and a "
                                  "grouping from mf8 to m8 "
                                  "that holds an element, such as e32,m1",
                                  vtype);
}

void resolver_reset(Resolver *resolver) {
    resolver->type = resolver->assumed_type;
    resolver->waiting_prefixes = 0;
}

static bool parse_and_match(Resolver *resolver, Span line, Syntax syntax, Instruction *instruction,
                            bool *is_parsed, IndexMatch *match, Error *error) {
    *match = (IndexMatch){0};
    *is_parsed = instruction_parse(resolver->index.isa, syntax, line, instruction);
    if (!*is_parsed)
        return true;
    instruction->prefixes |= resolver->waiting_prefixes;
    return spelling_index_match(&resolver->index, instruction, match, error);
}

static bool find_spelling(Resolver *resolver, Span line, Syntax syntax, Resolution *resolution,
                          IndexMatch *match, Error *error) {
    syntax = instruction_syntax(resolver->index.isa, line, syntax);
    if (!parse_and_match(resolver, line, syntax, &resolution->instruction, &resolution->is_parsed, match,
                         error))
        return false;
    if (match->row || !isa_facts(resolver->index.isa)->guess_syntax ||
        (resolution->is_parsed && resolution->instruction.register_count))
        return true;
    /* A line without registers does not show its syntax: `cqto`, `cqo`. */
    Instruction other;
    IndexMatch other_match;
    bool is_parsed = false;
    if (!parse_and_match(resolver, line, syntax == SYNTAX_INTEL ? SYNTAX_DEFAULT : SYNTAX_INTEL, &other,
                         &is_parsed, &other_match, error))
        return false;
    if (other_match.row && other.operand_count <= 1) {
        *match = other_match;
        resolution->instruction = other;
        resolution->is_parsed = true;
    }
    return true;
}

static bool suggest_mnemonics(Resolver *resolver, const char *mnemonic, Error *error) {
    SpellingIndex *index = &resolver->index;
    if (resolver->suggestion_count++ >= MAX_SUGGESTIONS)
        return true;
    if (resolver->mnemonics.count == 0 &&
        !index->dataset->list_mnemonics(index->dataset->context, index->isa, &index->arena,
                                        &resolver->mnemonics, error))
        return false;
    Buffer nearest = {0};
    text_add_nearest(&nearest, mnemonic, &resolver->mnemonics);
    if (nearest.size)
        buffer_format(&resolver->reason, " (nearest: %s)", buffer_text(&nearest));
    buffer_release(&nearest);
    return true;
}

static bool explain_miss(Resolver *resolver, Span line, const Resolution *resolution, const IndexMatch *match,
                         Error *error) {
    const Instruction *instruction = &resolution->instruction;
    const char *isa = isa_name(resolver->index.isa);
    Buffer *reason = &resolver->reason;
    bool knows_mnemonic = false;
    if (resolution->is_parsed &&
        !spelling_index_knows_mnemonic(&resolver->index, instruction, &knows_mnemonic, error))
        return false;
    if (span_starts(line, ".") || span_contains(line, "(bad)") || span_starts(line, "<unknown>"))
        buffer_add_text(reason,
                        "raw bytes with no mnemonic; disassemble them with a tool that knows the extension");
    else if (!resolution->is_parsed)
        buffer_format(reason, "not written like an instruction of %s", isa);
    else if (!knows_mnemonic)
        buffer_format(reason, "%s has no mnemonic '%s'", isa, instruction->mnemonic);
    else if (match->size_is_unclear)
        buffer_add_text(reason, "the size of the memory operand is unclear; give it, as in 'dword ptr'");
    else if (match->row && match->row->spelling.opcode)
        buffer_add_text(
            reason, "the assembler makes several instructions of this line; llvm-objdump shows them apart");
    else
        buffer_format(reason, "'%s' has no form with these operands", instruction->mnemonic);
    return !resolution->is_parsed || knows_mnemonic ||
           suggest_mnemonics(resolver, instruction->mnemonic, error);
}

/* A line that did not resolve speaks for the ISAs that see more registers in it. */
static void count_foreign(Resolver *resolver, Span line, const Resolution *resolution) {
    size_t own = resolution->is_parsed ? resolution->instruction.register_count : 0;
    for (Isa isa = ISA_AARCH64; isa <= ISA_X86_64; isa++) {
        Instruction other;
        if (isa != resolver->index.isa &&
            instruction_parse(isa, instruction_syntax(isa, line, SYNTAX_DEFAULT), line, &other))
            resolver->lines_like[isa] += other.register_count > own;
    }
}

static Variant variant_in_any_syntax(IndexRow *row, const Instruction *instruction) {
    Instruction reversed;
    if (instruction->syntax == SYNTAX_INTEL) {
        instruction_reverse(instruction, &reversed);
        instruction = &reversed;
    }
    return variant_by_memo(&row->variant_memo, row->spelling.opcode, instruction);
}

static const StoredForm *find_variant(const IndexRow *row, Variant variant) {
    if (!variant.traits && !variant.vtype)
        return row->plain_form;
    const VariantName name = variant_name(variant);
    ARRAY_EACH (const StoredForm, form, &row->variants) {
        if (strcmp(form->form.variant, name.text) == 0)
            return form;
    }
    return NULL;
}

static void choose_variant(Resolver *resolver, IndexRow *row, Resolution *resolution) {
    const char *opcode = row->spelling.opcode;
    Variant variant = variant_in_any_syntax(row, &resolution->instruction);
    const VectorType *const type = variant.vtype = row->needs_vtype ? resolver->type : NULL;
    resolution->form = find_variant(row, variant);
    if (!resolution->form && variant_coarser(variant).traits != variant.traits)
        resolution->form = find_variant(row, variant_coarser(variant));
    if (resolution->form) {
        resolution->status = RESOLVED;
        return;
    }
    ARRAY_EACH (const StoredForm, form, &row->variants) {
        if (row->needs_vtype && !type && resolution->candidate_count < VECTOR_TYPE_COUNT &&
            variant_parse(form->form.variant).traits == variant.traits)
            resolution->candidates[resolution->candidate_count++] = form;
    }
    if (resolution->candidate_count) {
        resolution->status = RESOLVED_BUT_VTYPE;
        buffer_add_text(&resolver->reason,
                        "the vector type is unknown; put a vsetvli before it, or give --vtype e32,m1");
    } else if (type) {
        buffer_format(&resolver->reason, "%s is not legal at the vector type %s,%s", opcode, type->sew_name,
                      type->lmul_name);
    } else {
        buffer_format(&resolver->reason, "the catalogue has no form %s%s%s", opcode,
                      variant.traits ? " with the variant " : "", variant_name(variant).text);
    }
}

static bool find_other_encoding(Resolver *resolver, const IndexMatch *match, Resolution *resolution,
                                Error *error) {
    if (!resolution->form)
        return true;
    const bool is_compressed =
        resolver->index.isa == ISA_RISCV64 && span_starts(span_of(resolution->form->form.opcode), "C_");
    IndexRow *const other = is_compressed ? match->plain : match->vex;
    if (!other || other == match->row || !other->spelling.opcode)
        return true;
    if (!spelling_index_read_variants(&resolver->index, other, error))
        return false;
    if (other->variants.count && other->variants.items != resolution->form)
        resolution->other_encoding = other->variants.items;
    resolution->layouts[1] = other->spelling.layout;
    return true;
}

/* Notes what the line sets for those after it. */
static void follow(Resolver *resolver, const Instruction *instruction) {
    static const unsigned lasting = PREFIX_LOCK | PREFIX_REP | PREFIX_REPNE;
    Span target;
    if (instruction->prefixes & PREFIX_ALONE)
        resolver->waiting_prefixes = instruction->prefixes & lasting;
    /* A call need not keep the vector type. */
    if (!vsetvl_read(instruction, &resolver->type) && resolver->type != resolver->assumed_type &&
        flow_of(instruction->isa, instruction->text, &target) == FLOW_CALL)
        resolver->type = resolver->assumed_type;
}

bool resolver_resolve(Resolver *resolver, Span line, Syntax syntax, Resolution *resolution, Error *error) {
    IndexMatch match;
    resolution->status = UNRESOLVED;
    resolution->reason = NULL;
    resolution->form = resolution->other_encoding = NULL;
    resolution->candidate_count = 0;
    buffer_truncate(&resolver->reason, 0);
    if (!find_spelling(resolver, line, syntax, resolution, &match, error))
        return false;
    resolver->waiting_prefixes = 0;
    if (match.row && match.row->spelling.opcode && *match.row->spelling.opcode) {
        if (!spelling_index_read_variants(&resolver->index, match.row, error))
            return false;
        resolver->lines_like[resolver->index.isa] += resolution->instruction.register_count > 0;
        resolution->layouts[0] = match.row->spelling.layout;
        choose_variant(resolver, match.row, resolution);
        if (!find_other_encoding(resolver, &match, resolution, error))
            return false;
    } else {
        if (!explain_miss(resolver, line, resolution, &match, error))
            return false;
        count_foreign(resolver, line, resolution);
    }
    if (resolution->is_parsed)
        follow(resolver, &resolution->instruction);
    if (resolution->status != RESOLVED)
        resolution->reason = buffer_text(&resolver->reason);
    return buffer_check(&resolver->reason, error);
}

static const Canonical *read_canonical(Resolver *resolver, const StoredForm *form, Error *error) {
    Span key = row_key(&form->id);
    size_t place = 0;
    if (map_find(&resolver->canonical_index, key, &place))
        return resolver->canonicals.items[place];
    Canonical *canonical = ARENA_NEW(&resolver->index.arena, Canonical, 1);
    IndexMatch match = {0};
    if (!canonical || !ARRAY_PUSH(&resolver->canonicals, canonical) ||
        !map_put(&resolver->canonical_index, key, resolver->canonicals.count - 1)) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    canonical->layout = "";
    if (instruction_parse(resolver->index.isa, SYNTAX_DEFAULT, span_of(form->form.assembly),
                          &canonical->instruction) &&
        !spelling_index_match(&resolver->index, &canonical->instruction, &match, error))
        return NULL;
    if (match.row)
        canonical->layout = match.row->spelling.layout;
    return canonical;
}

bool resolver_bind(Resolver *resolver, const Resolution *resolution, const StoredForm *form, Binding *binding,
                   Error *error) {
    const Canonical *canonical = read_canonical(resolver, form, error);
    if (!canonical)
        return false;
    LaidOut user = {&resolution->instruction, resolution->layouts[form == resolution->other_encoding]};
    binding->count =
        layout_bind(user, (LaidOut){&canonical->instruction, canonical->layout}, binding->registers);
    return true;
}

bool resolver_list_mnemonic(Resolver *resolver, const char *mnemonic, FormList *forms, Error *error) {
    Instruction instruction;
    return !instruction_parse(resolver->index.isa, SYNTAX_DEFAULT, span_of(mnemonic), &instruction) ||
           instruction.operand_count > 0 ||
           spelling_index_list_forms(&resolver->index, &instruction, forms, error);
}

bool resolver_check_isa(const Resolver *resolver, const char *name, Error *error) {
    Isa likest = resolver->index.isa;
    for (Isa isa = ISA_AARCH64; isa <= ISA_X86_64; isa++)
        if (resolver->lines_like[isa] > resolver->lines_like[likest])
            likest = isa;
    return likest == resolver->index.isa ||
           FAIL(error, ERROR_INPUT,
                "%s looks like %s assembly, but the core's ISA is %s; name a core of %s (`perfdb cores` "
                "lists them)",
                name, isa_name(likest), isa_name(resolver->index.isa), isa_name(likest));
}
