#include "analysis/loops/execution.h"

#include "base/text.h"
#include "isa/facts.h"

/* Pressures and reciprocal throughputs come rounded to two decimals. */
static const double ROUNDING = 0.0051;
/* A timing carries some of its loop's overhead, so only a figure this far above its ports shows a limit. */
static const double CLEARLY_ABOVE = 1.15;

enum { MAX_USES = 2 * MAX_PORTS };

typedef enum { FROM_MEASUREMENT, FROM_MODEL, FROM_FACT, FROM_LIMIT } UseOrigin;

/* The ports of a form as they are gathered. */
typedef struct {
    CoreCosts *costs;
    const FormCost *cost;
    Effects effects;
    PortUse uses[MAX_USES];
    UseOrigin origins[MAX_USES];
    bool is_doubtful[MAX_USES];
    bool was_lowered[MAX_USES];
    size_t count;
    PortSet covered; /* a later origin's ports of these families say nothing new */
} Draft;

double access_bytes(const Effects *effects, const CoreFacts *facts) {
    return (double)effects->size.bytes +
           effects->size.vectors * core_fact_value(facts, FACT_VECTOR_BITS, 128) / 8;
}

static void add_use(Draft *draft, PortUse use, UseOrigin origin, bool is_doubtful) {
    if (!use.ports || draft->count == MAX_USES)
        return;
    draft->uses[draft->count] = use;
    draft->origins[draft->count] = origin;
    draft->is_doubtful[draft->count++] = is_doubtful;
}

static PortSet port_named(Draft *draft, Span name) {
    return port_names_add(&draft->costs->ports, name, &draft->costs->arena);
}

static bool is_replaced(const Draft *draft, PortSet ports) {
    const CoreFact *const memory_ports = draft->costs->facts.first[FACT_MEMORY_PORTS];
    if (!ports)
        return true;
    const size_t port = (size_t)__builtin_ctzll(ports);
    return (draft->costs->ports.families[port] & draft->covered) ||
           (memory_ports && draft->cost->best.row.cost.memory != MEMORY_NONE &&
            text_matches_any(span_of(memory_ports->words), span_of(draft->costs->ports.names[port])));
}

/* Pressure alone does not say which port can stand in for which, so any of them may take all the work. */
static PortUse merge_pressure(const Ports *stored, const PortSet *ports) {
    PortUse all = {0};
    for (size_t i = 0; i < stored->count && i < MAX_PORTS; i++)
        all = (PortUse){all.ports | ports[i], all.cycles + stored->items[i].pressure};
    if (fabs(all.cycles - round(all.cycles)) <= ROUNDING * (double)stored->count)
        all.cycles = round(all.cycles);
    return all;
}

static void add_row(Draft *draft, const Timing *row, bool is_doubtful) {
    const Ports *const stored = row->cost.ports;
    if (!stored)
        return;
    PortSet ports[MAX_PORTS] = {0};
    for (size_t i = 0; i < stored->count && i < MAX_PORTS; i++)
        ports[i] = port_named(draft, span_of(stored->items[i].name));
    const UseOrigin origin = row->source->kind == KIND_MEASURED ? FROM_MEASUREMENT : FROM_MODEL;
    PortSet named = 0;
    for (size_t i = 0; i < (stored->groups ? stored->group_count : 1); i++) {
        PortUse use = stored->groups ? (PortUse){0, stored->groups[i].cycles} : merge_pressure(stored, ports);
        PORT_SET_EACH (port, stored->groups ? stored->groups[i].ports : 0)
            use.ports |= ports[port];
        named |= use.ports;
        if (!is_replaced(draft, use.ports) || (!stored->groups && !(draft->covered & use.ports)))
            add_use(draft, use, origin, is_doubtful || !timing_is_firm(row));
    }
    draft->covered |= named;
}

/* `1*p2,p3 1*p4` */
static void add_fact(Draft *draft, const CoreFact *fact) {
    Span word;
    for (Span rest = span_of(fact->words); span_next_word(&rest, &word);) {
        PortUse use = {0};
        Span name;
        if (!span_cut(word, "*", &name, &word) || !span_to_real(name, &use.cycles))
            continue;
        while (span_next_field(&word, ',', &name))
            use.ports |= port_named(draft, name);
        add_use(draft, use, FROM_FACT, fact->borrowed_from != NULL);
    }
}

/* A limit of n a cycle is one port that each use holds for 1 / n. */
static void add_limit(Draft *draft, FactKind kind, const char *name, double uses) {
    const CoreFact *const fact = draft->costs->facts.first[kind];
    if (fact && uses > 0)
        add_use(draft, (PortUse){port_named(draft, span_of(name)), uses / fact->value}, FROM_LIMIT,
                fact->borrowed_from != NULL);
}

static void add_memory_limits(Draft *draft) {
    const CoreFacts *const facts = &draft->costs->facts;
    const MemoryAccess memory =
        draft->effects.memory ? draft->effects.memory : draft->cost->best.row.cost.memory;
    if (!facts->first[FACT_MEMORY_PORTS] || memory == MEMORY_NONE ||
        (!draft->effects.memory && !draft->cost->has_address))
        return;
    const double parts = fmax(
        1, ceil(access_bytes(&draft->effects, facts) / core_fact_value(facts, FACT_ACCESS_BYTES, HUGE_VAL)));
    const double loads = memory & MEMORY_LOAD ? parts : 0;
    const double stores = memory & MEMORY_STORE ? parts : 0;
    /* An update works out its address once. */
    add_limit(draft, FACT_MEMORY_OPS, "mem", parts);
    add_limit(draft, FACT_LOADS, "load", loads);
    add_limit(draft, FACT_STORES, "store", stores);
    add_limit(draft, FACT_VECTOR_LOADS, "vload", draft->effects.vector_bits ? loads : 0);
    add_limit(draft, FACT_VECTOR_STORES, "vstore", draft->effects.vector_bits ? stores : 0);
}

/* A modeled row with no ports uses none, as an eliminated move does; a measurement just does not say. */
static const Timing *first_with_ports(const FormCost *cost, bool only_modeled) {
    for (size_t i = 0; i < cost->source_count; i++) {
        const Timing *const row = cost->sources[i].row;
        if (row->source->kind == KIND_MODELED || (row->cost.ports && !only_modeled))
            return row;
    }
    return NULL;
}

/* Measured ports come first. The model adds the kinds of port that they leave out, such as a divider,
 * unless the form was found to need none. */
static void gather_ports(Draft *draft, FormExecution *execution) {
    const CoreFacts *const facts = &draft->costs->facts;
    const Form *const form = &draft->cost->best.row.form;
    const Timing *const lead = first_with_ports(draft->cost, false);
    const Timing *const model = execution->model_row;
    const CoreFact *const correction = lead == model ? core_fact_for(facts, FACT_PORTS, form, NULL) : NULL;
    const CoreFact *const unit = core_fact_for(facts, FACT_UNIT, form, NULL);
    const Timing *const timed = draft->cost->best.rthroughput_from;
    /* A model gives a divider's worst case. */
    const bool is_worst_case = execution->depends_on_data && (!timed || timed->source->kind == KIND_MODELED);
    if (correction) {
        add_fact(draft, correction);
    } else if (lead) {
        add_row(draft, lead, is_worst_case);
        if (model && model != lead && lead->cost.ports->count > 0)
            add_row(draft, model, is_worst_case);
        execution->ports_row = lead;
        execution->lacks_groups =
            lead->cost.ports && !lead->cost.ports->groups && lead->cost.ports->count > 1;
    }
    if (unit)
        add_fact(draft, unit);
    if (!execution->lacks_groups)
        add_memory_limits(draft);
    execution->has_ports[FOR_ESTIMATE] = correction || lead;
    execution->has_ports[FOR_BOUND] =
        correction ? !correction->borrowed_from : lead && timing_is_firm(lead) && !is_worst_case;
}

/* Intel issues a load with its operation, and a store's address with its data, in one slot. */
static double count_fused_uops(const Draft *draft) {
    double uops = 0;
    for (size_t i = 0; i < draft->count; i++)
        if (draft->costs->ports.names[__builtin_ctzll(draft->uses[i].ports)][0] == 'p')
            uops += draft->uses[i].cycles;
    const MemoryAccess memory = draft->effects.memory;
    const CoreFact *const extra =
        core_fact_for(&draft->costs->facts, FACT_EXTRA_SLOTS, &draft->cost->best.row.form, NULL);
    return fmax(1, round(uops) - ((memory & MEMORY_LOAD) != 0) - ((memory & MEMORY_STORE) != 0) +
                       (extra ? extra->value : 0));
}

static void count_slots(const Draft *draft, FormExecution *execution) {
    const CoreFacts *const facts = &draft->costs->facts;
    const Timing *row = draft->cost->best.uops_from;
    const bool is_measured = row && row->source->kind == KIND_MEASURED;
    double *const slots = execution->slots;
    execution->uops = row ? fmax(1, row->cost.uops) : 1;
    if (!facts->first[FACT_ISSUE_WIDTH]) {
        /* A model's uops need not be slots, so only whole instructions are sure. */
        row = execution->model_row;
        execution->model_width = row && row->dispatch_width > 0 ? row->dispatch_width : NAN;
        slots[FOR_ESTIMATE] = row ? row->cost.uops : NAN;
        slots[FOR_BOUND] =
            row && !timing_is_borrowed(row) && !isnan(row->cost.uops) ? fmin(1, row->cost.uops) : NAN;
        return;
    }
    if (is_measured || core_fact_is(facts, FACT_ISSUE_COUNTS, "uops"))
        slots[FOR_ESTIMATE] = execution->uops;
    else
        slots[FOR_ESTIMATE] =
            core_fact_is(facts, FACT_ISSUE_COUNTS, "fused-uops") ? count_fused_uops(draft) : 1;
    slots[FOR_BOUND] = is_measured && !timing_is_borrowed(row) ? slots[FOR_ESTIMATE] : 1;
    execution->is_microcoded = slots[FOR_ESTIMATE] > core_fact_value(facts, FACT_MICROCODE, HUGE_VAL);
}

/* A line alone runs at its throughput, whatever its ports add up to. A timing a little below them is noise,
 * except on a divider, whose modeled cycles are a worst case. */
static void lower_to(Draft *draft, const FormExecution *execution, Figure rthroughput, bool is_measured) {
    const double limit = fmin(rthroughput.min, rthroughput.max);
    for (size_t round = 0; round < draft->count; round++) {
        const PortUse busiest = ports_find_busiest(draft->uses, draft->count);
        if (!(busiest.cycles > limit + ROUNDING) ||
            (is_measured && !execution->depends_on_data &&
             !figures_disagree(figure_exact(busiest.cycles), figure_exact(limit))))
            return;
        for (size_t i = 0; i < draft->count; i++) {
            /* A model's own throughput knows nothing of the facts that correct it. */
            if ((draft->uses[i].ports & ~busiest.ports) || (!is_measured && draft->origins[i] != FROM_MODEL))
                continue;
            draft->uses[i].cycles *= limit / busiest.cycles;
            draft->was_lowered[i] |= is_measured;
        }
    }
}

/* Where a form is slower than its ports allow, the unit that the model has busiest is the likeliest cause. */
static bool raise_to(Draft *draft, double rthroughput) {
    PortUse modeled[MAX_USES];
    size_t count = 0;
    for (size_t i = 0; i < draft->count; i++)
        if (draft->origins[i] == FROM_MODEL)
            modeled[count++] = draft->uses[i];
    const PortUse busiest = ports_find_busiest(modeled, count);
    for (size_t i = 0; i < draft->count; i++)
        if (draft->origins[i] == FROM_MODEL && !(draft->uses[i].ports & ~busiest.ports))
            draft->uses[i].cycles *= rthroughput / busiest.cycles;
    return busiest.ports != 0;
}

/* The slowest rate of whole cycles on a few units that is no slower than a timing. */
static double round_down_rthroughput(double cycles) {
    const double generous = cycles + 0.02;
    double best = generous < 0.5 ? 1 / ceil(1 / generous) : 0;
    for (int units = 1; units <= 4; units++)
        best = fmax(best, floor(generous * units) / units);
    return best;
}

/* The fastest that the form was measured on this core itself. */
static const Timing *fastest_measurement(const FormCost *cost) {
    const Timing *fastest = NULL;
    for (size_t i = 0; i < cost->source_count; i++) {
        const Timing *const row = cost->sources[i].row;
        if (row->source->kind == KIND_MEASURED && !timing_is_borrowed(row) &&
            !isnan(row->cost.rthroughput.max) &&
            (!fastest || row->cost.rthroughput.max < fastest->cost.rthroughput.max))
            fastest = row;
    }
    return fastest;
}

static PortUses keep_uses(Draft *draft, Purpose purpose) {
    PortUses kept = {ARENA_NEW(&draft->costs->arena, PortUse, draft->count + 1), 0};
    for (size_t i = 0; kept.items && i < draft->count; i++) {
        PortUse use = draft->uses[i];
        /* Less than a whole uop means that the set of ports is wrong. */
        if (purpose == FOR_BOUND && draft->was_lowered[i] && draft->origins[i] != FROM_LIMIT)
            use.cycles = floor(use.cycles + 0.05);
        if (use.cycles > 0 && (purpose == FOR_ESTIMATE || !draft->is_doubtful[i]))
            kept.items[kept.count++] = use;
    }
    return kept;
}

static bool is_unexplained(const Draft *draft, const FormExecution *execution, Purpose purpose,
                           PortUses ports, double rthroughput) {
    const double width = core_fact_value(&draft->costs->facts, FACT_ISSUE_WIDTH, execution->model_width);
    return rthroughput > CLEARLY_ABOVE * fmax(ports_find_busiest(ports.items, ports.count).cycles,
                                              execution->slots[purpose] / width);
}

static void finish_bound(Draft draft, FormExecution *execution, const CoreFact *fastest) {
    const Timing *row = fastest_measurement(draft.cost);
    if (row)
        lower_to(&draft, execution, row->cost.rthroughput, true);
    if (fastest)
        lower_to(&draft, execution, figure_exact(fastest->least), true);
    execution->ports[FOR_BOUND] = keep_uses(&draft, FOR_BOUND);
    if (!row && execution->lacks_groups && execution->has_ports[FOR_BOUND])
        row = execution->ports_row;
    if (!row || isnan(row->cost.rthroughput.min))
        return;
    const double cycles =
        fmin(round_down_rthroughput(row->cost.rthroughput.min), fastest ? fastest->least : HUGE_VAL);
    if (is_unexplained(&draft, execution, FOR_BOUND, execution->ports[FOR_BOUND], cycles)) {
        execution->rthroughput[FOR_BOUND] = cycles;
        execution->rthroughput_row = row;
    }
}

static void finish_estimate(Draft *draft, FormExecution *execution, const CoreFact *fastest, bool is_branch) {
    const Timing *const row = draft->cost->best.rthroughput_from;
    const bool is_measured = row && row->source->kind == KIND_MEASURED;
    Figure rthroughput =
        is_measured || (row && execution->lacks_groups) ? row->cost.rthroughput : FIGURE_UNKNOWN;
    if (fastest && row && row->cost.rthroughput.max > fastest->value) {
        execution->slowest_rthroughput = row->cost.rthroughput.max;
        rthroughput = figure_exact(fastest->value);
    }
    lower_to(draft, execution, rthroughput, true);
    if (!is_branch && is_unexplained(draft, execution, FOR_ESTIMATE, (PortUses){draft->uses, draft->count},
                                     rthroughput.min)) {
        execution->rthroughput_row = execution->rthroughput_row ? execution->rthroughput_row : row;
        if (execution->is_microcoded || execution->lacks_groups || !raise_to(draft, rthroughput.min))
            execution->rthroughput[FOR_ESTIMATE] = rthroughput.min;
    }
    execution->ports[FOR_ESTIMATE] = keep_uses(draft, FOR_ESTIMATE);
}

static void find_facts(const CoreFacts *facts, const Form *form, FormExecution *execution) {
    execution->elimination = core_fact_for(facts, FACT_ELIMINATES, form, NULL);
    execution->idiom = core_fact_for(facts, FACT_IDIOM, form, NULL);
    execution->false_dependency = core_fact_for(facts, FACT_FALSE_DEPENDENCY, form, NULL);
    execution->memory_renaming = core_fact_for(facts, FACT_MEMORY_RENAMING, form, NULL);
    execution->latency = core_fact_for(facts, FACT_LATENCY, form, NULL);
    const CoreFact *fusion = NULL;
    for (size_t i = 0; i < MAX_FUSIONS && (fusion = core_fact_for(facts, FACT_FUSES, form, fusion)); i++)
        execution->fusions[i] = fusion;
}

static void work_out(CoreCosts *costs, const FormCost *cost, FormExecution *execution) {
    const Form *const form = &cost->best.row.form;
    Draft draft = {.costs = costs, .cost = cost};
    Instruction line;
    Span target;
    *execution = (FormExecution){.model_row = first_with_ports(cost, true),
                                 .model_width = NAN,
                                 .depends_on_data = form_depends_on_data(form)};
    if (instruction_parse(form->isa, SYNTAX_DEFAULT, span_of(form->assembly), &line)) {
        const FoldRule *const fold = fold_rule_of(&line);
        execution->is_copy = fold && fold->fold == FOLD_COPY;
        draft.effects = effects_of(form, &line, cost->best.row.cost.memory);
    }
    find_facts(&costs->facts, form, execution);
    gather_ports(&draft, execution);
    count_slots(&draft, execution);
    /* LLVM counts a resource from the issue even where it is acquired later. */
    if (execution->model_row)
        lower_to(&draft, execution, execution->model_row->cost.rthroughput, false);
    const bool is_branch = flow_of(form->isa, span_of(form->assembly), &target) != FLOW_NEXT;
    const CoreFact *const fastest = core_fact_for(&costs->facts, FACT_FASTEST, form, NULL);
    finish_bound(draft, execution, fastest);
    if (is_branch)
        execution->rthroughput[FOR_BOUND] = 0;
    finish_estimate(&draft, execution, fastest, is_branch);
}

const FormExecution *core_costs_execution(CoreCosts *costs, const FormCost *cost, Error *error) {
    while (costs->executions.count <= cost->index) {
        if (!ARRAY_PUSH(&costs->executions, NULL)) {
            (void)FAIL_MEMORY(error);
            return NULL;
        }
    }
    if (costs->executions.items[cost->index])
        return costs->executions.items[cost->index];
    FormExecution *const execution = ARENA_NEW(&costs->arena, FormExecution, 1);
    if (execution)
        work_out(costs, cost, execution);
    if (!arena_check(&costs->arena, error))
        return NULL;
    costs->executions.items[cost->index] = execution;
    return execution;
}
