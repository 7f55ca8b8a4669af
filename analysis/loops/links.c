#include "analysis/loops/links.h"

#include "analysis/loops/issue.h"

static const LinkCost NO_LINK = {{NAN, NAN}, NULL, NULL, false};

/* What a load is taken to cost where nothing says, and how much longer one of a vector takes. */
static const double USUAL_LOAD = 4, VECTOR_LOAD_EXTRA = 2;

static LinkCost exactly(double cycles, const CoreFact *fact) {
    return (LinkCost){{cycles, cycles}, NULL, fact, false};
}

static LinkCost of_fact(const CoreFact *fact) {
    return (LinkCost){{fact->borrowed_from ? 0 : fact->least, fact->value}, NULL, fact, false};
}

/* Of a figure that may be too high for this core, only the one cycle that any operation takes is sure. */
static LinkCost of_path(const BodyLine *line, PathCost path) {
    if (!path.origin)
        return NO_LINK;
    LinkCost link = {
        {path_least(path), path_expected(path)}, path.origin, NULL, figure_is_upper_bound(path.cycles)};
    if (!timing_is_firm(path.origin) ||
        (line->execution->depends_on_data &&
         (path.origin->source->kind == KIND_MODELED || line->execution->slowest_rthroughput > 0)))
        link.cycles[FOR_BOUND] = fmin(link.cycles[FOR_BOUND], line->execution->is_copy ? 0 : 1);
    return link;
}

static bool is_address(const BodyLine *line, const Use *use) {
    return use->end == PATH_END_ADDRESS || (line->effects.is_push_or_pop && use->end >= PATH_END_REGISTER &&
                                            use->carrier == line->effects.target);
}

/* The line's operation alone: a path from a register, or else that from its address less the load. */
static LinkCost operation_cost(const LoopBody *body, const BodyLine *line) {
    LinkCost loaded = NO_LINK;
    /* A row's paths for an update take in the load, and the operations that allow one are all quick. */
    if (line->effects.memory == MEMORY_LOAD_STORE)
        return exactly(1, NULL);
    USES_EACH(output, body, line) {
        USES_EACH(input, body, line) {
            if (!(output->access & ACCESS_WRITE) || !(input->access & ACCESS_READ) ||
                output->end >= PATH_END_MEMORY || input->end >= PATH_END_MEMORY)
                continue;
            const LinkCost link = of_path(line, form_cost_path(line->cost, input->end, output->end));
            if (link.row && (!is_address(line, input) || line->effects.memory == MEMORY_NONE))
                return link;
            loaded = link.row && !loaded.row ? link : loaded;
        }
    }
    if (!loaded.row || line->effects.only_moves_data)
        return exactly(1, NULL);
    const double load = core_fact_value(&body->costs->facts, FACT_L1_LATENCY, USUAL_LOAD);
    loaded.cycles[FOR_ESTIMATE] =
        fmax(1, loaded.cycles[FOR_ESTIMATE] - load - (line->effects.vector_bits ? VECTOR_LOAD_EXTRA : 0));
    loaded.cycles[FOR_BOUND] = line->effects.vector_bits ? 1 : fmax(1, loaded.cycles[FOR_BOUND] - load);
    return loaded;
}

static bool is_renamed(const BodyLine *load) {
    const Effects *const stored = &load->forwarding.store->effects;
    const Effects *const loaded = &load->effects;
    return load->execution->memory_renaming && load->forwarding.is_same_address && !loaded->vector_bits &&
           !stored->vector_bits && loaded->size.bytes >= 4 && loaded->size.bytes <= stored->size.bytes;
}

/* From a store's data to what a load of it delivers. */
static LinkCost forwarding_cost(const LoopBody *body, const BodyLine *load) {
    const CoreFacts *const facts = &body->costs->facts;
    if (is_renamed(load))
        return exactly(0, load->execution->memory_renaming);
    const CoreFact *fact = facts->first[FACT_FORWARD];
    if (load->effects.vector_bits && facts->first[FACT_VECTOR_FORWARD])
        fact = facts->first[FACT_VECTOR_FORWARD];
    if (load->effects.size.bytes >= 32 && facts->first[FACT_WIDE_FORWARD])
        fact = facts->first[FACT_WIDE_FORWARD];
    LinkCost link =
        fact ? of_fact(fact)
             : (LinkCost){{0, core_fact_value(facts, FACT_L1_LATENCY, USUAL_LOAD)}, NULL, NULL, false};
    if (!load->forwarding.is_contained && facts->first[FACT_FAILED_FORWARD]) {
        link.fact = facts->first[FACT_FAILED_FORWARD];
        link.cycles[FOR_ESTIMATE] = link.fact->value;
    }
    /* The sizes of accesses are not sure enough for a bound to rest on an overlap. */
    if (!load->forwarding.is_same_address)
        link.cycles[FOR_BOUND] = NAN;
    return link;
}

static LinkCost from_memory(const LoopBody *body, const BodyLine *line, const Use *output) {
    const CoreFact *const update = body->costs->facts.first[FACT_MEMORY_UPDATE];
    if (is_address(line, output))
        return NO_LINK;
    LinkCost link = forwarding_cost(body, line);
    if (update && line->effects.memory == MEMORY_LOAD_STORE &&
        link.fact == body->costs->facts.first[FACT_FORWARD] && line->forwarding.is_same_address)
        return of_fact(update);
    if (line->effects.only_moves_data)
        return link;
    const LinkCost operation = operation_cost(body, line);
    for (Purpose purpose = FOR_BOUND; purpose <= FOR_ESTIMATE; purpose++)
        link.cycles[purpose] += operation.cycles[purpose];
    return link;
}

/* A row gives one latency for all addresses, and the simplest are faster. */
static LinkCost from_address(const LoopBody *body, const BodyLine *line, const BodyLine *producer,
                             LinkCost link) {
    enum { SMALL_DISPLACEMENT = 2048 };
    const CoreFacts *const facts = &body->costs->facts;
    const Effects *const effects = &line->effects;
    if (effects->vector_bits || !effects->only_moves_data || effects->address.index != NO_REGISTER)
        return link;
    const bool is_chase = producer->effects.memory == MEMORY_LOAD && producer->effects.only_moves_data &&
                          producer->effects.target != effects->address.base && effects->address.bytes >= 0 &&
                          effects->address.bytes < SMALL_DISPLACEMENT;
    const CoreFact *const fact =
        facts->first[is_chase && facts->first[FACT_POINTER_CHASE] ? FACT_POINTER_CHASE : FACT_L1_LATENCY];
    if (!fact || !(fact->value < link.cycles[FOR_ESTIMATE]))
        return link;
    return (LinkCost){{fmin(link.cycles[FOR_BOUND], fact->least), fact->value}, NULL, fact, false};
}

/* A measurement may give a range over all paths without naming them. The short one is usually that through
 * the operand that is overwritten, as for cmov, whatever a model says. */
static LinkCost with_measured_range(const FormCost *cost, LinkCost link) {
    for (size_t i = 0; link.row->source->kind == KIND_MODELED && i < cost->source_count; i++) {
        const Timing *const row = cost->sources[i].row;
        const double least = row->cost.latency.min;
        if (row->source->kind == KIND_MEASURED && row->trust < link.row->trust && least >= 1 &&
            least < link.cycles[FOR_ESTIMATE])
            return (LinkCost){{fmin(least, link.cycles[FOR_BOUND]), least}, row, NULL, false};
    }
    return link;
}

LinkCost link_cost(const LoopBody *body, const BodyLine *line, const Use *input, const Use *output,
                   const BodyLine *producer) {
    if (!line->execution || output->end == PATH_END_NONE)
        return NO_LINK;
    if (input->end == PATH_END_MEMORY)
        return from_memory(body, line, output);
    if (output->end == PATH_END_MEMORY)
        return is_address(line, input) ? NO_LINK : exactly(!line->effects.only_moves_data, NULL);
    if (input->end == PATH_END_FALSE) {
        LinkCost link = operation_cost(body, line);
        link.cycles[FOR_BOUND] =
            line->execution->false_dependency->borrowed_from ? NAN : link.cycles[FOR_BOUND];
        return link;
    }
    LinkCost link = of_path(line, form_cost_path(line->cost, input->end, output->end));
    /* The update of a base is one addition, which does not wait for the access. */
    if (output->end == PATH_END_ADDRESS && line->effects.memory != MEMORY_NONE) {
        if (!is_address(line, input) && input->carrier != line->effects.result.index)
            return NO_LINK;
        return link.cycles[FOR_ESTIMATE] <= 1 ? link : exactly(1, NULL);
    }
    if (!link.row)
        return link;
    if (line_is_eliminated(line))
        return exactly(0, line->execution->elimination);
    if (line->execution->latency && link.row->source->kind == KIND_MODELED)
        return of_fact(line->execution->latency);
    if (line->syncs_stack && input->carrier == output->carrier)
        link.cycles[FOR_ESTIMATE] += 1;
    if (input->carrier == output->carrier && !line->cost->has_address)
        link = with_measured_range(line->cost, link);
    if (line->fusion && producer == line - 1)
        return exactly(0, line->fusion);
    return is_address(line, input) && !is_address(line, output) && line->effects.memory == MEMORY_LOAD
               ? from_address(body, line, producer, link)
               : link;
}
