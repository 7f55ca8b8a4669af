#include "analysis/loops/costs.h"

#include "isa/facts.h"

static const PathCost NO_PATH_COST = {{NAN, NAN}, NULL};

/* False for an end that no register carries, such as memory. */
static bool find_end(PathEnd end, const Instruction *line, size_t *place) {
    Register reg;
    if (end.kind == END_OPERAND && end.operand < line->operand_count)
        *place = line->operands[end.operand].kind == OPERAND_MEMORY ? PATH_END_ADDRESS : end.operand;
    else if (end.kind == END_ADDRESS)
        *place = PATH_END_ADDRESS;
    else if (end.kind == END_MASK)
        *place = PATH_END_MASK;
    else if (end.kind == END_FLAGS)
        *place = PATH_END_FLAGS;
    else if (end.kind == END_REGISTER && register_parse(line->isa, span_of(end.name), &reg))
        *place = PATH_END_REGISTER + register_id(&reg);
    else
        return false;
    return true;
}

static bool read_path(const LatencyPath *stored, const Instruction *line, RowKind kind, OperandPath *path) {
    path->cycles = stored->cycles;
    if (!figure_is_known(path->cycles) || !find_end(stored->from, line, &path->from) ||
        !find_end(stored->to, line, &path->to))
        return false;
    if (!figure_is_upper_bound(path->cycles))
        return true;
    /* The update of a base is one addition, which the access hid from the probe. */
    if (path->to == PATH_END_ADDRESS)
        path->cycles = figure_exact(fmin(path->cycles.max, 1));
    /* In a model a busy unit may hide the latency, but a chain still takes that long. */
    else if (kind == KIND_MODELED)
        path->cycles = figure_exact(path->cycles.max);
    return true;
}

/* False where there is no list, or only one whose ends are not named. */
static bool read_paths(SourceCost *source, const Instruction *line, Arena *arena) {
    const LatencyPaths *const stored = source->row->cost.paths;
    if (!stored)
        return false;
    source->paths = ARENA_NEW(arena, OperandPath, stored->count + 1);
    for (size_t i = 0; source->paths && i < stored->count; i++)
        source->path_count +=
            read_path(&stored->items[i], line, source->row->source->kind, &source->paths[source->path_count]);
    return source->path_count > 0 || stored->count == 0;
}

static bool read_sources(CoreCosts *costs, FormCost *cost, Error *error) {
    const TimingList *const rows = &cost->best.rows;
    cost->sources = ARENA_NEW(&costs->arena, SourceCost, rows->count + 1);
    if (!cost->sources)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < rows->count && rows->items[i].cost.status == STATUS_OK; i++) {
        SourceCost *const source = &cost->sources[cost->source_count++];
        source->row = &rows->items[i];
        Instruction line;
        if (instruction_parse(costs->core->isa, SYNTAX_DEFAULT, span_of(source->row->form.assembly), &line)) {
            cost->has_paths |= read_paths(source, &line, &costs->arena);
            for (size_t k = 0; k < line.operand_count; k++)
                cost->has_address |= line.operands[k].kind == OPERAND_MEMORY;
        }
    }
    return arena_check(&costs->arena, error);
}

static const Timing *find_used(const BestTiming *best, bool (*holds)(const Timing *)) {
    const Timing *const used[] = {&best->row, best->latency_from, best->rthroughput_from, best->uops_from,
                                  best->ports_from};
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (used[i] && holds(used[i]))
            return used[i];
    return NULL;
}

static bool read_best(CoreCosts *costs, const StoredForm *form, BestTiming *best, Error *error) {
    if (!costs->dataset->find_timings(costs->dataset->context, form, costs->core, &costs->arena, &costs->rows,
                                      error))
        return false;
    const TimingList kept = {.items = ARENA_NEW(&costs->arena, Timing, costs->rows.count + 1),
                             .count = costs->rows.count};
    if (!kept.items)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < kept.count; i++)
        kept.items[i] = costs->rows.items[i];
    if (!timings_merge(&kept, best))
        timings_describe_absence(&kept, form, costs->core, best);
    return true;
}

static bool read_register_form(CoreCosts *costs, const StoredForm *form, FormCost *cost, Error *error) {
    const IsaFacts *const facts = isa_facts(costs->core->isa);
    if (!facts->name_register_form || !cost->has_paths || cost->best.row.cost.memory != MEMORY_LOAD)
        return true;
    Buffer name = {0};
    OpcodeForms forms = {0};
    facts->name_register_form(span_of(form->form.opcode), &name);
    bool is_read = buffer_check(&name, error) &&
                   (name.size == 0 || costs->dataset->find_forms(costs->dataset->context, costs->core->isa,
                                                                 buffer_text(&name), &forms, error));
    buffer_release(&name);
    BestTiming best = {0};
    ARRAY_EACH (const StoredForm, other, &forms)
        is_read = is_read && (other->form.variant[0] || read_best(costs, other, &best, error));
    cost->register_form = best.latency_from;
    return is_read;
}

static const FormCost *find_form(CoreCosts *costs, const StoredForm *form, Error *error) {
    const FormCost **const recent = &costs->recent[(uint64_t)form->id % RECENT_FORMS];
    const Span key = row_key(&form->id);
    size_t index = 0;
    if (*recent && (*recent)->form_id == form->id)
        return *recent;
    if (map_find(&costs->form_index, key, &index))
        return *recent = costs->forms.items[index];
    FormCost *const cost = ARENA_NEW(&costs->arena, FormCost, 1);
    if (!cost || !ARRAY_PUSH(&costs->forms, cost) ||
        !map_put(&costs->form_index, key, costs->forms.count - 1)) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    cost->form_id = form->id;
    cost->index = costs->forms.count - 1;
    if (!read_best(costs, form, &cost->best, error) || !read_sources(costs, cost, error) ||
        !read_register_form(costs, form, cost, error))
        return NULL;
    cost->borrowed_row = find_used(&cost->best, timing_is_borrowed);
    cost->is_mispriced = find_used(&cost->best, timing_is_mispriced) != NULL;
    return cost;
}

const FormCost *core_costs_find(CoreCosts *costs, const StoredForm *form, const StoredForm *other_encoding,
                                Error *error) {
    const FormCost *const cost = find_form(costs, form, error);
    const bool is_unsupported =
        cost && (cost->best.row.cost.status == STATUS_UNSUPPORTED || !cost->best.row.source);
    if (!is_unsupported || !other_encoding)
        return cost;
    /* An x86 line that runs in neither encoding stays as it was written. */
    const FormCost *const other = find_form(costs, other_encoding, error);
    const bool lacks_both = other && other->best.row.cost.status == STATUS_UNSUPPORTED;
    return lacks_both && costs->core->isa == ISA_X86_64 ? cost : other;
}

static const SourceCost *form_cost_from(const FormCost *cost, const Source *source) {
    for (size_t i = 0; i < cost->source_count; i++)
        if (cost->sources[i].row->source == source)
            return &cost->sources[i];
    return NULL;
}

static const OperandPath *find_path(const SourceCost *source, size_t from, size_t to) {
    for (size_t i = 0; i < source->path_count; i++)
        if (source->paths[i].from == from && source->paths[i].to == to)
            return &source->paths[i];
    return NULL;
}

/* The latency of the best row that has one. */
static PathCost longest_path(const FormCost *cost) {
    const Timing *const row = cost->best.latency_from;
    return row ? (PathCost){row->cost.latency, row} : NO_PATH_COST;
}

/* Without paths, the latency is that of an instruction on registers, and of a load from its address. */
static PathCost plain_path(const FormCost *cost, size_t from, size_t to) {
    const Timing *const row = &cost->best.row;
    const PathCost path = longest_path(cost);
    if (!path.origin || cost->has_paths || to == PATH_END_ADDRESS ||
        span_contains(span_of(row->form.variant), "zero-idiom"))
        return NO_PATH_COST;
    if (from == to && !isnan(row->cost.bypass_latency))
        return (PathCost){figure_exact(row->cost.bypass_latency), path.origin};
    return from != PATH_END_ADDRESS && cost->has_address ? NO_PATH_COST : path;
}

/* `limit` is more trusted. Where the path is above it but the two still agree, they meet at its top. */
static PathCost limit_path(PathCost path, PathCost limit) {
    if (!(path_expected(path) > limit.cycles.max))
        return path;
    if (!figure_is_upper_bound(path.cycles) && !figures_disagree(path.cycles, limit.cycles))
        limit.cycles = figure_exact(limit.cycles.max);
    return limit;
}

/* A model takes a fixed time off a load's latency for its register inputs, and may take too little. A
 * measured shortest path corrects that, if the row is more trusted or agrees on the longest path. */
static PathCost measured_shortest(const FormCost *cost, const SourceCost *model, const OperandPath *path) {
    bool is_shortest = model->row->source->kind == KIND_MODELED && model->row->cost.memory == MEMORY_LOAD &&
                       path->from != PATH_END_ADDRESS && path->to != PATH_END_ADDRESS;
    for (size_t i = 0; is_shortest && i < model->path_count; i++)
        is_shortest = model->paths[i].cycles.max >= path->cycles.max;
    for (const SourceCost *other = cost->sources; is_shortest && other < cost->sources + cost->source_count;
         other++) {
        const Figure shortest = paths_unnamed_shortest(other->row->cost.paths);
        if (figure_is_known(shortest) &&
            (other < model ||
             !figures_disagree(figure_exact(other->row->cost.latency.max), model->row->cost.latency)))
            return shortest.max < path->cycles.max ? (PathCost){shortest, other->row} : NO_PATH_COST;
    }
    return NO_PATH_COST;
}

/* A more trusted row's latency limits every path. Where that row names no path and gives more than an upper
 * bound, it also replaces the longest. */
static PathCost overrule(const FormCost *cost, const SourceCost *source, const OperandPath *path) {
    const PathCost own = {path->cycles, source->row};
    const PathCost trusted = longest_path(cost), shortest = measured_shortest(cost, source, path);
    if (shortest.origin)
        return shortest;
    if (!trusted.origin || trusted.origin >= source->row)
        return own;
    const bool is_same_path = path_expected(own) == source->row->cost.latency.max &&
                              !figure_is_upper_bound(trusted.cycles) &&
                              form_cost_from(cost, trusted.origin->source)->path_count == 0;
    return is_same_path ? trusted : limit_path(own, trusted);
}

/* For thousands of forms a model lets the register inputs wait for the load, wholly or in part. They go to
 * the same unit as in the form that loads nothing, so that form's latency is their limit. A mask does steer
 * the load. */
static PathCost without_load(const FormCost *cost, size_t from, PathCost path) {
    const Timing *const row = cost->register_form;
    const bool is_slower = row && path.origin->source->kind == KIND_MODELED && from != PATH_END_ADDRESS &&
                           from != PATH_END_MASK && row->cost.latency.max >= 1 &&
                           row->cost.latency.max < path_expected(path);
    return is_slower ? (PathCost){row->cost.latency, row} : path;
}

PathCost form_cost_path(const FormCost *cost, size_t from, size_t to) {
    PathCost found = NO_PATH_COST;
    for (size_t i = 0; i < cost->source_count && isnan(found.cycles.min); i++) {
        const OperandPath *const path = find_path(&cost->sources[i], from, to);
        if (path)
            found = limit_path(overrule(cost, &cost->sources[i], path), found);
    }
    return found.origin ? without_load(cost, from, found) : plain_path(cost, from, to);
}

bool core_costs_open(CoreCosts *costs, const Dataset *dataset, const StoredCore *core, Error *error) {
    *costs = (CoreCosts){.dataset = dataset, .core = core};
    return dataset->is_in_order(dataset->context, core, &costs->is_in_order, error) &&
           dataset_read_facts(dataset, core->isa, core->name, &costs->facts, error);
}

void core_costs_release(CoreCosts *costs) {
    map_release(&costs->form_index);
    ARRAY_RELEASE(&costs->forms);
    ARRAY_RELEASE(&costs->executions);
    core_facts_release(&costs->facts);
    ARRAY_RELEASE(&costs->rows);
    arena_release(&costs->arena);
}
