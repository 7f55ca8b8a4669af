#include "cli/sweep_forms.h"

#include "base/map.h"
#include "query/miss.h"
#include "store/catalogued.h"
#include "store/roles.h"

typedef struct {
    const Reader *reader;
    Isa isa;
    const char *core_name;
    const StoredCore *core; /* or NULL */
    Arena *arena;
    SweepForms *forms;
    TermFinder finder;
    Map taken;
    size_t matched, lacking; /* by the term at hand */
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
    Arena *const arena = chooser->arena;
    SweepForm form = {.form = {chooser->isa, arena_copy_text(arena, stored->form.opcode),
                               arena_copy_text(arena, stored->form.variant),
                               arena_copy_text(arena, stored->form.assembly)},
                      .memory = catalogued.memory};
    Instruction line;
    if (instruction_parse(chooser->isa, SYNTAX_DEFAULT, span_of(form.form.assembly), &line) &&
        !store_find_roles(chooser->reader->store, form.form.opcode, &line, &form.roles, &form.has_roles,
                          error))
        return false;
    return (map_put(&chooser->taken, key, 0) && ARRAY_PUSH(chooser->forms, form)) || FAIL_MEMORY(error);
}

static bool fail_unmatched(Chooser *chooser, const char *term, Error *error) {
    Buffer reason = {0};
    if (miss_explain(&chooser->finder, term, true, &reason, error))
        error_set(error, ERROR_NO_MATCH, "%s", buffer_text(&reason));
    buffer_release(&reason);
    return false;
}

static bool take_term(Chooser *chooser, const char *term, Error *error) {
    chooser->matched = chooser->lacking = 0;
    if (!term_find(&chooser->finder, term, error))
        return false;
    ARRAY_EACH (const Match, match, &chooser->finder.matches)
        if (!take_form(chooser, &match->form, error))
            return false;
    if (!chooser->matched)
        return fail_unmatched(chooser, term, error);
    return chooser->lacking < chooser->matched ||
           FAIL(error, ERROR_NO_MATCH,
                "%s lacks every instruction that '%s' matches; `perfdb query` says why", chooser->core_name,
                term);
}

bool sweep_forms_read(const Reader *reader, Isa isa, const char *core, const TextList *globs, Arena *arena,
                      SweepForms *forms, Error *error) {
    Chooser chooser = {reader,
                       isa,
                       core,
                       reader_find_core(reader, isa, core),
                       arena,
                       .forms = forms,
                       .finder.reader = reader};
    chooser.finder.is_wanted[isa] = true;
    bool ok = globs->count || take_term(&chooser, "*", error);
    for (size_t i = 0; ok && i < globs->count; i++)
        ok = take_term(&chooser, globs->items[i], error);
    term_finder_release(&chooser.finder);
    map_release(&chooser.taken);
    return ok && arena_check(arena, error);
}
