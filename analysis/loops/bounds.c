#include "analysis/loops/bounds.h"

#include "analysis/loops/reduction.h"

/* A smaller gain is within the estimate's own error. */
static const double CLEARLY_SLOWER = 1.05;

const char *limit_name(LimitKind kind) {
    static const char *const names[LIMIT_COUNT] = {"ports",     "width", "chain",
                                                   "front_end", "cache", "in_order"};
    return names[kind];
}

static bool is_followed(const LoopBody *body, const BodyLine *line) {
    if (!line->canonical || !line->cost || !line->execution)
        return false;
    unsigned accesses = ACCESS_NONE;
    USES_EACH(use, body, line)
    accesses |= use->carrier == CARRIER_MEMORY ? ACCESS_NONE : use->access;
    return line->cost->has_paths || (line->cost->best.latency_from && !line->cost->has_address) ||
           accesses != ACCESS_READ_WRITE;
}

/* Whether the line makes the expected chain longer than the bound's by a figure that is only an upper bound.
 */
static bool has_upper_bound(const LoopBounds *bounds, const BodyLine *line, size_t *link) {
    const Chain *const chain = &bounds->chains[FOR_ESTIMATE];
    if (!(chain->cycles > bounds->chains[FOR_BOUND].cycles + SAME_CYCLES))
        return false;
    while (*link < chain->links.count && !chain->links.items[*link].cost.is_upper_bound)
        ++*link;
    for (size_t i = *link; i < chain->links.count; i++)
        if (chain->links.items[i].line == line && chain->links.items[i].cost.is_upper_bound)
            return true;
    return false;
}

static const Timing *find_borrowed(const BodyLine *line) {
    const Timing *const ports = line->execution ? line->execution->ports_row : NULL;
    if (line->execution && line->cost && line->cost->borrowed_row)
        return line->cost->borrowed_row;
    return ports && timing_is_borrowed(ports) ? ports : NULL;
}

static void note_first(const BodyLine **first, const BodyLine *line, bool holds) {
    *first = !*first && holds ? line : *first;
}

static bool note_gaps(const LoopBody *body, LoopBounds *bounds) {
    size_t link = 0;
    ARRAY_EACH (const BodyLine, line, &body->lines) {
        const FormExecution *const execution = line->execution;
        const bool is_bounded = has_upper_bound(bounds, line, &link);
        const bool is_unsupported = line->cost && line->cost->best.row.cost.status == STATUS_UNSUPPORTED;
        const bool has_chain = is_followed(body, line);
        const bool is_missing[BOUND_COUNT] = {
            !execution || !(execution->has_ports[FOR_BOUND] || line->takes_no_port),
            isnan(line->slots[FOR_BOUND]) || isnan(bounds->bound.width.cycles), is_bounded || !has_chain};
        for (size_t kind = 0; kind < BOUND_COUNT; kind++)
            if (is_missing[kind] && !ARRAY_PUSH(&bounds->missing[kind], line->line))
                return false;
        if ((is_unsupported && !ARRAY_PUSH(&bounds->unsupported, line->line)) ||
            (!is_unsupported && (!execution || (!has_chain && line->flow == FLOW_NEXT)) &&
             !ARRAY_PUSH(&bounds->unknown, line->line)))
            return false;
        note_first(&bounds->first_unsupported, line, is_unsupported);
        note_first(&bounds->call, line, line->flow == FLOW_CALL);
        note_first(&bounds->upper_bound, line, is_bounded);
        note_first(&bounds->data_dependent, line, execution && execution->depends_on_data);
        note_first(&bounds->mispriced, line, line->cost && line->cost->is_mispriced);
        bounds->lacks_port_groups |= execution && execution->lacks_groups;
        const Timing *const borrowed = find_borrowed(line);
        bounds->borrowed_lines += borrowed != NULL;
        bounds->borrowed_row = borrowed ? borrowed : bounds->borrowed_row;
    }
    return true;
}

static bool find_limits(const LoopBody *body, Purpose purpose, const Chain *chain, LoopLimits *limits) {
    if (!port_limit_find(body, purpose, false, &limits->ports))
        return false;
    limits->width = issue_limit(body, purpose, false);
    for (size_t kind = 0; kind < LIMIT_COUNT; kind++)
        limits->limits[kind] = NAN;
    limits->limits[LIMIT_PORTS] = limits->ports.cycles;
    limits->limits[LIMIT_WIDTH] = limits->width.cycles;
    limits->limits[LIMIT_CHAIN] = chain->cycles;
    return true;
}

static void find_bottleneck(LoopLimits *limits) {
    limits->cycles = NAN;
    for (LimitKind kind = LIMIT_PORTS; kind <= LIMIT_IN_ORDER; kind++) {
        if (isnan(limits->cycles) || limits->limits[kind] > limits->cycles + SAME_CYCLES) {
            limits->cycles = limits->limits[kind];
            limits->bottleneck = kind;
        }
    }
}

static void finish_estimate(LoopBody *body, LoopBounds *bounds) {
    LoopLimits *const estimate = &bounds->estimate;
    bounds->front_end = front_end_limit(body);
    bounds->in_order = body->costs->is_in_order ? in_order_estimate(body) : (InOrderEstimate){.cycles = NAN};
    estimate->limits[LIMIT_FRONT_END] = bounds->front_end.cycles;
    bounds->cache = memory_cache_limit(body);
    estimate->limits[LIMIT_CACHE] = bounds->cache.cycles;
    estimate->limits[LIMIT_IN_ORDER] = bounds->in_order.cycles;
    /* The two may rest on different sources, and the bound is the surer. */
    for (size_t kind = 0; kind < BOUND_COUNT; kind++)
        estimate->limits[kind] = fmax(estimate->limits[kind], bounds->bound.limits[kind]);
    find_bottleneck(estimate);
    bool has_costs = false;
    ARRAY_EACH (const BodyLine, line, &body->lines)
        has_costs |= line->execution && (line->flow == FLOW_NEXT || bounds->unknown.count == 0);
    if (bounds->first_unsupported || !has_costs)
        estimate->cycles = bounds->in_order.cycles = NAN;
}

static void find_next(LoopBounds *bounds) {
    const LoopLimits *const estimate = &bounds->estimate;
    /* Stalls in order take in all the other limits. */
    for (LimitKind kind = LIMIT_PORTS; kind < LIMIT_IN_ORDER; kind++) {
        const PortUse ports = kind != LIMIT_PORTS ? (PortUse){0, estimate->limits[kind]}
                              : estimate->bottleneck == kind
                                  ? port_limit_next(&estimate->ports)
                                  : (PortUse){estimate->ports.busiest_ports, estimate->limits[kind]};
        if ((kind == LIMIT_PORTS || kind != estimate->bottleneck) &&
            ports.cycles > bounds->next_cycles + SAME_CYCLES) {
            bounds->next_cycles = ports.cycles;
            bounds->next = kind;
            bounds->next_ports = ports.ports;
        }
    }
}

static int compare_lines(const void *left, const void *right) {
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

static bool is_responsible(const LoopBounds *bounds, const BodyLine *line) {
    switch (bounds->estimate.bottleneck) {
    case LIMIT_PORTS:
        return port_limit_includes(&bounds->estimate.ports, line, FOR_ESTIMATE);
    case LIMIT_FRONT_END:
        return line == bounds->front_end.boundary_branch ||
               (bounds->front_end.part == FRONT_END_MICROCODE && line->execution &&
                line->execution->is_microcoded) ||
               (bounds->front_end.part == FRONT_END_PREDECODER && line->encoding.has_length_changing_prefix);
    case LIMIT_CACHE:
        if (bounds->cache.part == CACHE_LOCKS)
            return line->effects.is_locked;
        return bounds->cache.part == CACHE_FAILED_FORWARDING ? memory_forwarding_fails(line)
                                                             : line->effects.memory != MEMORY_NONE;
    case LIMIT_IN_ORDER:
        return line == bounds->in_order.stalled;
    case LIMIT_WIDTH:
    case LIMIT_CHAIN:
        break;
    }
    return false;
}

static bool find_responsible(const LoopBody *body, LoopBounds *bounds) {
    LineNumbers *const lines = &bounds->responsible;
    ARRAY_EACH (const BodyLine, line, &body->lines)
        if (is_responsible(bounds, line) && !ARRAY_PUSH(lines, line->line))
            return false;
    ARRAY_EACH (const ChainLink, link, &bounds->chains[FOR_ESTIMATE].links)
        if (bounds->estimate.bottleneck == LIMIT_CHAIN && !ARRAY_PUSH(lines, link->line->line))
            return false;
    if (bounds->estimate.bottleneck == LIMIT_CHAIN)
        ARRAY_SORT(lines, compare_lines);
    size_t count = 0;
    ARRAY_EACH (const size_t, line, lines)
        if (count == 0 || *line != lines->items[count - 1])
            lines->items[count++] = *line;
    lines->count = count;
    return true;
}

bool loop_has_gain(const LoopBounds *bounds) {
    return bounds->estimate.cycles > CLEARLY_SLOWER * bounds->next_cycles;
}

/* More accumulators come with unrolling, which leaves the counters and the branch as they are. So the chain
 * is lifted once it is no longer than the rest of the work. */
static bool count_accumulators(LoopBody *body, LoopBounds *bounds) {
    const Chain *const chain = &bounds->chains[FOR_ESTIMATE];
    const LoopLimits *const estimate = &bounds->estimate;
    const bool binds = estimate->bottleneck == LIMIT_CHAIN
                           ? loop_has_gain(bounds)
                           : estimate->bottleneck == LIMIT_IN_ORDER && bounds->next == LIMIT_CHAIN;
    if (isnan(estimate->cycles) || !binds || !chain_is_reduction(chain, body))
        return true;
    mark_data_lines(chain, body);
    if (!port_limit_find(body, FOR_ESTIMATE, true, &bounds->scratch))
        return false;
    const double work = fmax(bounds->scratch.cycles, issue_limit(body, FOR_ESTIMATE, true).cycles);
    if (work > SAME_CYCLES)
        bounds->accumulators =
            (size_t)fmin(ceil((double)chain->copies * chain->cycles / work - 0.01), UINT32_MAX);
    bounds->accumulators = bounds->accumulators > chain->copies ? bounds->accumulators : 0;
    return true;
}

static bool share_out_ports(LoopBounds *bounds) {
    const PortLoad *const load = &bounds->estimate.ports.load;
    while (bounds->port_shares.count < load->count)
        if (!ARRAY_PUSH(&bounds->port_shares, (PortShares){0}))
            return false;
    ports_balance(load->items, load->count, bounds->port_shares.items, &bounds->port_loads);
    PortShares even = {0};
    bounds->spread_pressure = isnan(bounds->estimate.ports.cycles) ? NAN : 0;
    ARRAY_EACH (const PortUse, use, load) {
        PORT_SET_EACH (port, use->ports) {
            even.cycles[port] += use->cycles / port_set_size(use->ports);
            bounds->spread_pressure = fmax(bounds->spread_pressure, even.cycles[port]);
        }
    }
    return true;
}

/* Keeps the storage. */
static void clear(LoopBounds *bounds) {
    for (size_t kind = 0; kind < BOUND_COUNT; kind++)
        bounds->missing[kind].count = 0;
    bounds->responsible.count = bounds->unknown.count = bounds->unsupported.count = 0;
    bounds->first_unsupported = bounds->call = bounds->upper_bound = bounds->data_dependent = NULL;
    bounds->mispriced = NULL;
    bounds->borrowed_row = NULL;
    bounds->borrowed_lines = bounds->accumulators = 0;
    bounds->next_cycles = 0;
    bounds->lacks_port_groups = false;
}

bool loop_bounds_find(LoopBody *body, LoopBounds *bounds, Error *error) {
    clear(bounds);
    issue_lines(body);
    if (!memory_trace(body))
        return FAIL_MEMORY(error);
    if (!chains_find(body, bounds->chains, error))
        return false;
    if (!find_limits(body, FOR_BOUND, &bounds->chains[FOR_BOUND], &bounds->bound) ||
        !find_limits(body, FOR_ESTIMATE, &bounds->chains[FOR_ESTIMATE], &bounds->estimate) ||
        !note_gaps(body, bounds))
        return FAIL_MEMORY(error);
    if (bounds->chains[FOR_ESTIMATE].links.count == 0 && bounds->missing[LIMIT_CHAIN].count > 0)
        bounds->bound.limits[LIMIT_CHAIN] = NAN;
    find_bottleneck(&bounds->bound);
    finish_estimate(body, bounds);
    find_next(bounds);
    bounds->bytes = memory_bytes_per_iteration(body);
    return ((find_responsible(body, bounds) && count_accumulators(body, bounds) && share_out_ports(bounds)) ||
            FAIL_MEMORY(error)) &&
           arena_check(&body->costs->arena, error);
}

void loop_bounds_release(LoopBounds *bounds) {
    for (size_t kind = 0; kind < BOUND_COUNT; kind++)
        ARRAY_RELEASE(&bounds->missing[kind]);
    ARRAY_RELEASE(&bounds->responsible);
    ARRAY_RELEASE(&bounds->unknown);
    ARRAY_RELEASE(&bounds->unsupported);
    ARRAY_RELEASE(&bounds->port_shares);
    port_limit_release(&bounds->bound.ports);
    port_limit_release(&bounds->estimate.ports);
    port_limit_release(&bounds->scratch);
    chain_release(&bounds->chains[FOR_BOUND]);
    chain_release(&bounds->chains[FOR_ESTIMATE]);
}
