#include "cli/sweep_forms.h"

#include "base/map.h"
#include "base/text.h"
#include "store/catalogued.h"
#include "store/roles.h"
#include "store/timings.h"

typedef struct {
    const Reader *reader;
    Isa isa;
    const char *core_name;
    const StoredCore *core; /* or NULL */
    Arena *arena;
    SweepForms *forms;
    Map taken;
    size_t matched, lacking; /* by the glob at hand */
} Chooser;

/* The newest LLVM has the word. */
static bool core_lacks(const Chooser *chooser, const StoredForm *form, bool *lacks, Error *error) {
    TimingList rows = {0};
    Arena arena = {0};
    const bool ok =
        !chooser->core || timings_read(chooser->reader, form, chooser->core, &arena, &rows, error);
    const Timing *newest = NULL;
    ARRAY_EACH (const Timing, row, &rows)
        if (row->source->kind == KIND_MODELED && (!newest || row->source->recency > newest->source->recency))
            newest = row;
    *lacks = newest && newest->cost.status == STATUS_UNSUPPORTED;
    ARRAY_RELEASE(&rows);
    arena_release(&arena);
    return ok;
}

static bool take_form(Chooser *chooser, const StoredForm *stored, Error *error) {
    Catalogued catalogued = {0};
    bool lacks = false;
    if (stored->form.isa != chooser->isa || !stored->form.assembly)
        return true;
    if (!catalogued_form(chooser->reader, stored->id, &catalogued, error) ||
        !core_lacks(chooser, stored, &lacks, error))
        return false;
    chooser->matched += catalogued.is_listed;
    chooser->lacking += catalogued.is_listed && lacks;
    const Span key = {(const char *)&stored->id, sizeof stored->id};
    if (!catalogued.is_listed || lacks || map_find(&chooser->taken, key, NULL))
        return true;
    SweepForm form = {.form = stored->form, .memory = catalogued.memory};
    Instruction line;
    if (instruction_parse(chooser->isa, SYNTAX_DEFAULT, span_of(form.form.assembly), &line) &&
        !store_find_roles(chooser->reader->store, form.form.opcode, &line, &form.roles, &form.has_roles,
                          error))
        return false;
    return (map_put(&chooser->taken, key, 0) && ARRAY_PUSH(chooser->forms, form)) || FAIL_MEMORY(error);
}

static bool take_forms(Chooser *chooser, FormKey key, const char *text, Error *error) {
    FormList found = {0};
    bool ok = forms_find(chooser->reader, key, text, chooser->arena, &found, error);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = take_form(chooser, &found.items[i], error);
    ARRAY_RELEASE(&found);
    return ok;
}

static bool fail_unmatched(const Chooser *chooser, const char *glob, Error *error) {
    TextList names = {0};
    Buffer nearest = {0};
    if (forms_list_names(chooser->reader, chooser->isa, chooser->arena, &names, error)) {
        text_add_nearest(&nearest, glob, &names);
        error_set(error, ERROR_NO_MATCH, "no %s opcode or mnemonic matches '%s'; %s%s",
                  isa_name(chooser->isa), glob,
                  nearest.size ? "the nearest: " : "`perfdb query` shows their names", buffer_text(&nearest));
    }
    ARRAY_RELEASE(&names);
    buffer_release(&nearest);
    return false;
}

static bool take_glob(Chooser *chooser, const char *glob, Error *error) {
    chooser->matched = chooser->lacking = 0;
    if (!take_forms(chooser, FORMS_BY_GLOB, glob, error) ||
        (!chooser->matched && !take_forms(chooser, FORMS_BY_ALIAS, glob, error)))
        return false;
    if (!chooser->matched)
        return fail_unmatched(chooser, glob, error);
    return chooser->lacking < chooser->matched ||
           FAIL(error, ERROR_NO_MATCH,
                "%s lacks every instruction that '%s' matches; `perfdb query` says why", chooser->core_name,
                glob);
}

bool sweep_forms_read(const Reader *reader, Isa isa, const char *core, const TextList *globs, Arena *arena,
                      SweepForms *forms, Error *error) {
    Chooser chooser = {reader, isa, core, reader_find_core(reader, isa, core), arena, .forms = forms};
    bool ok = globs->count || take_forms(&chooser, FORMS_BY_ISA, isa_name(isa), error);
    for (size_t i = 0; ok && i < globs->count; i++)
        ok = take_glob(&chooser, globs->items[i], error);
    map_release(&chooser.taken);
    return ok && arena_check(arena, error);
}
