#include "cores/x86_support.h"
#include "ingest/enumerate/enumeration.h"
#include "llvm/mc.h"

bool find_feature_class(Catalogue *catalogue, const FeatureClass *wanted, size_t *index) {
    for (*index = 0; *index < catalogue->classes.count; ++*index) {
        const FeatureClass *const known = &catalogue->classes.items[*index];
        if (strcmp(known->requires, wanted->requires) == 0 && text_equal(known->extension, wanted->extension))
            return true;
    }
    FeatureClass added = *wanted;
    added.requires = arena_copy_text(&catalogue->arena, wanted->requires);
    return ARRAY_PUSH(&catalogue->classes, added) && !catalogue->arena.failed;
}

static bool classify_by_rules(Enumeration *enumeration, Error *error) {
    X86Rules *const rules = x86_rules_load(error);
    Buffer needs = {0};
    bool classified = rules != NULL;
    ARRAY_EACH (CatalogueForm, base, &enumeration->bases) {
        if (!classified)
            break;
        const X86Form form = {span_of(base->form.opcode),
                              span_of(base->form.assembly),
                              {(const char *)base->encoding.bytes, base->encoding.size}};
        buffer_truncate(&needs, 0);
        x86_form_needs(rules, &form, &needs);
        classified =
            buffer_check(&needs, error) &&
            (find_feature_class(enumeration->catalogue, &(FeatureClass){.requires = buffer_text(&needs)},
                                &base->feature_class) ||
             FAIL_MEMORY(error));
    }
    buffer_release(&needs);
    x86_rules_free(rules);
    return classified;
}

/* Lines that a bare assembler refuses in the same words are on the same cores. Where it does not name what is
 * missing, the opcode is a class of its own. */
static const char *requirement_of(const CatalogueForm *base, const Assembled *result, Arena *arena) {
    if (base->quarantine || text_equal(result->opcode, base->form.opcode))
        return "";
    const Span named = mc_required_features(result->rejection);
    return named.size ? arena_copy(arena, named)
                      : arena_format(arena, "the extension of %s", base->form.opcode);
}

static bool classify_by_assembler(Enumeration *enumeration, Error *error) {
    const size_t count = enumeration->bases.count;
    Arena scratch = {0};
    const char **const lines = ARENA_NEW(&scratch, const char *, count);
    Assembled *const results = ARENA_NEW(&scratch, Assembled, count);
    bool classified = arena_check(&scratch, error);
    for (size_t i = 0; classified && i < count; i++)
        lines[i] = enumeration->bases.items[i].quarantine ? "" : enumeration->bases.items[i].form.assembly;
    classified = classified && mc_assemble(enumeration->llvm, &enumeration->targets.baseline, lines, count,
                                           &scratch, results, error);
    for (size_t i = 0; classified && i < count; i++) {
        CatalogueForm *const base = &enumeration->bases.items[i];
        if (results[i].crash)
            base->quarantine = arena_copy_text(&enumeration->catalogue->arena, results[i].crash);
        FeatureClass class = {.requires = requirement_of(base, &results[i], &scratch)};
        class.probe = class.requires[0] ? base->form.assembly : NULL;
        class.opcode = class.requires[0] ? base->form.opcode : NULL;
        classified = (find_feature_class(enumeration->catalogue, &class, &base->feature_class) ||
                      FAIL_MEMORY(error)) &&
                     arena_check(&scratch, error);
    }
    arena_release(&scratch);
    return classified;
}

bool classify_forms(Enumeration *enumeration, Error *error) {
    Catalogue *const catalogue = enumeration->catalogue;
    if (!(enumeration->targets.baseline.cpu ? classify_by_assembler : classify_by_rules)(enumeration, error))
        return false;
    ARRAY_EACH (const CatalogueForm, base, &enumeration->bases) {
        if (!(enumeration->recipe->add_forms ? enumeration->recipe->add_forms(base, catalogue)
                                             : ARRAY_PUSH(&catalogue->forms, *base)))
            return FAIL_MEMORY(error);
    }
    return arena_check(&catalogue->arena, error);
}
