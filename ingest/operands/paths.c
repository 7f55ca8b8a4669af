#include "ingest/operands/paths.h"

#include "base/map.h"
#include "ingest/operands/path_probes.h"

#define NO_CLASS SIZE_MAX

typedef struct {
    size_t form; /* the first, which is probed */
    size_t first_sequence;
    const char *paths;
} PathClass;

typedef struct {
    const Catalogue *catalogue;
    const LearntRoles *roles;
    Cost *costs;
    bool is_in_order;
    ARRAY(PathClass) classes;
    size_t *class_of; /* for each form */
    Buffer text;
    Timeline timeline;
} Prober;

/* An in-order core issues an instruction in the cycle that it dispatches it. */
static bool check_order(const Llvm *llvm, const Target *target, bool *is_in_order, Error *error) {
    Timeline timeline = {0};
    const size_t sequence = timeline_begin(&timeline);
    helpers_add_consumer(&timeline, target->isa, (Carrier){.file = REGISTER_GENERAL, .number = 1});
    const bool has_run = timeline_run(llvm, target, NULL, &timeline, error);
    const Moments *const moments = has_run ? timeline_moments(&timeline, sequence) : NULL;
    *is_in_order = !moments || moments->issued == moments->dispatched;
    timeline_release(&timeline);
    return has_run;
}

static bool gather_classes(Prober *prober) {
    Map index = {0};
    bool is_gathered = true;
    for (size_t i = 0; is_gathered && i < prober->catalogue->forms.count; i++) {
        const Cost *const cost = &prober->costs[i];
        const LearntForm *const form = &prober->roles->forms.items[i];
        prober->class_of[i] = NO_CLASS;
        if (cost->status != STATUS_OK || isnan(cost->latency) || !form->roles)
            continue;
        const double figures[] = {form->layout,      cost->latency, cost->bypass_latency,
                                  cost->rthroughput, cost->uops,    cost->memory};
        buffer_truncate(&prober->text, 0);
        buffer_add(&prober->text, (Span){(const char *)figures, sizeof figures});
        buffer_add(&prober->text, span_of(cost->ports));
        if (map_find(&index, buffer_span(&prober->text), &prober->class_of[i]))
            continue;
        prober->class_of[i] = prober->classes.count;
        is_gathered = map_put(&index, buffer_span(&prober->text), prober->classes.count) &&
                      ARRAY_PUSH(&prober->classes, (PathClass){.form = i});
    }
    map_release(&index);
    return is_gathered && !prober->text.failed;
}

static bool names_an_implicit_register(const Instruction *line, const Roles *roles) {
    for (size_t i = 0; i < line->register_count; i++)
        for (size_t k = 0; k < roles->implicit_count; k++)
            if (line->registers[i].file == roles->implicit[k].file &&
                line->registers[i].number == roles->implicit[k].number)
                return true;
    return false;
}

/* `line` may borrow from the prober's text. */
static bool pose(Prober *prober, size_t index, Instruction *line, Roles *roles, PathQuestion *question) {
    const CatalogueForm *const form = &prober->catalogue->forms.items[index];
    *question = (PathQuestion){line, roles, form->setup, &prober->costs[index], prober->is_in_order};
    if (!instruction_parse(form->form.isa, SYNTAX_DEFAULT, span_of(form->form.assembly), line) ||
        !roles_read(span_of(prober->roles->forms.items[index].roles), line, roles))
        return false;
    if (!names_an_implicit_register(line, roles))
        return true;
    buffer_truncate(&prober->text, 0);
    helpers_avoid_implicit(line, &prober->text);
    return instruction_parse(form->form.isa, SYNTAX_DEFAULT, buffer_span(&prober->text), line);
}

static void ask(Prober *prober) {
    Instruction line;
    Roles roles;
    PathQuestion question;
    ARRAY_EACH (PathClass, class, &prober->classes) {
        class->first_sequence = prober->timeline.sequences.count;
        if (pose(prober, class->form, &line, &roles, &question))
            path_probes_ask(&question, &prober->timeline);
    }
}

static bool answer(Prober *prober, Arena *arena, Error *error) {
    Instruction line;
    Roles roles;
    PathQuestion question;
    Buffer json = {0};
    ARRAY_EACH (PathClass, class, &prober->classes) {
        buffer_truncate(&json, 0);
        if (pose(prober, class->form, &line, &roles, &question) &&
            path_probes_answer(&question, &prober->timeline, class->first_sequence, &json))
            class->paths = arena_copy(arena, buffer_span(&json));
    }
    const bool is_whole =
        buffer_check(&json, error) && buffer_check(&prober->text, error) && arena_check(arena, error);
    buffer_release(&json);
    for (size_t i = 0; i < prober->catalogue->forms.count; i++)
        if (prober->class_of[i] < prober->classes.count)
            prober->costs[i].latency_paths = prober->classes.items[prober->class_of[i]].paths;
    return is_whole;
}

bool paths_learn(const Llvm *llvm, const Target *target, const Catalogue *catalogue, const LearntRoles *roles,
                 Cost *costs, Arena *arena, Error *error) {
    Prober prober = {.catalogue = catalogue, .roles = roles, .costs = costs};
    prober.class_of = calloc(catalogue->forms.count + 1, sizeof *prober.class_of);
    bool is_learnt = ((prober.class_of && gather_classes(&prober)) || FAIL_MEMORY(error)) &&
                     check_order(llvm, target, &prober.is_in_order, error);
    if (is_learnt)
        ask(&prober);
    is_learnt = is_learnt && buffer_check(&prober.text, error) &&
                timeline_run(llvm, target, NULL, &prober.timeline, error) && answer(&prober, arena, error);
    ARRAY_RELEASE(&prober.classes);
    free(prober.class_of);
    buffer_release(&prober.text);
    timeline_release(&prober.timeline);
    return is_learnt;
}
