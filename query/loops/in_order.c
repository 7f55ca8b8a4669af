#include "query/loops/in_order.h"

enum { WARM_UP = 4, TIMED = 12 };

typedef struct {
    double ready[CARRIER_COUNT];
    double port_free[MAX_PORTS];
    double now; /* the cycle of the last issue */
    double slots_taken; double last_result; /* results arrive in order too, so a short instruction waits behind a long one */
} Pipeline;

/* The cycles from a line's issue to one of its results. A line that forwards has paths shorter than that. */
static double longest_path(const LoopBody *body, const BodyLine *line, const Use *output) {
    const Cost *const cost = &line->cost->best.row.cost;
    if (!isnan(cost->bypass_latency) && output->end != PATH_END_ADDRESS)
        return cost->latency;
    double longest = NAN;
    const Timing *origin = NULL;
    for (size_t i = line->first_use; i < line->first_use + line->use_count; i++)
        if (body->uses.items[i].access & ACCESS_READ)
            longest = fmax(longest, form_cost_path(line->cost, body->uses.items[i].end, output->end, &origin));
    return isnan(longest) ? fmin(cost->latency, 1) : longest;
}

/* An input with a shorter path than the longest is read that much later. */
static double lead_of(const LoopBody *body, const BodyLine *line, const Use *input) {
    const Timing *origin = NULL;
    for (size_t i = line->first_use; i < line->first_use + line->use_count; i++) {
        const Use *const output = &body->uses.items[i];
        const double path = output->access & ACCESS_WRITE ? form_cost_path(line->cost, input->end, output->end, &origin) : NAN;
        if (!isnan(path))
            return longest_path(body, line, output) - path;
 }
 const Cost *const cost = &line->cost->best.row.cost;
 return fmax(0, cost->latency - cost->bypass_latency);
}

static double inputs_ready(const Pipeline *pipeline, const LoopBody *body, const BodyLine *line) {
    double ready = 0;
    for (size_t i = line->first_use; i < line->first_use + line->use_count; i++) {
        const Use *const use = &body->uses.items[i];
        if ((use->access & ACCESS_READ) && pipeline->ready[use->carrier] > pipeline->now)
            ready = fmax(ready, pipeline->ready[use->carrier] - lead_of(body, line, use));
    }
    return ready;
}

static size_t first_free_port(const Pipeline *pipeline, PortSet ports) {
    size_t first = (size_t)__builtin_ctzll(ports);
    for (size_t port = first; port < MAX_PORTS; port++)
        if ((ports >> port & 1) && pipeline->port_free[port] < pipeline->port_free[first])
            first = port;
    return first;
}

/* Gives the cycles that the line waited for its inputs alone. */
static double issue(Pipeline *pipeline, const LoopBody *body, const BodyLine *line, const SourceCost *cost) {
    const double uops = cost->row->cost.uops;
    const double latency = cost->row->cost.latency;
 const double width = cost->row->dispatch_width;
    const bool fits = pipeline->slots_taken == 0 || pipeline->slots_taken + uops <= width;
    double unhindered = fits ? pipeline->now : pipeline->now + fmax(1, floor(pipeline->slots_taken / width));
    for (size_t i = 0; i < cost->ports.count; i++)
        unhindered = fmax(unhindered, pipeline->port_free[first_free_port(pipeline, cost->ports.items[i].ports)]);
    unhindered = fmax(unhindered, pipeline->last_result - latency);
 const double start = fmax(unhindered, inputs_ready(pipeline, body, line));
    pipeline->last_result = fmax(pipeline->last_result, start + latency);
    pipeline->slots_taken = uops + (start == pipeline->now ? pipeline->slots_taken : 0);
    pipeline->now = start;
    for (size_t i = 0; i < cost->ports.count; i++)
        pipeline->port_free[first_free_port(pipeline, cost->ports.items[i].ports)] = start + cost->ports.items[i].cycles;
    for (size_t i = line->first_use; i < line->first_use + line->use_count; i++)
        if (body->uses.items[i].access & ACCESS_WRITE)
            pipeline->ready[body->uses.items[i].carrier] = start + longest_path(body, line, &body->uses.items[i]);
    return start - unhindered;
}

InOrderPace in_order_pace(const LoopBody *body, const Source *model) {
    Pipeline pipeline = {0};
    InOrderPace pace = {0};
    double start = 0;
    for (size_t iteration = 0; iteration < WARM_UP + TIMED; iteration++) {
        start = iteration == WARM_UP ? pipeline.now : start;
        ARRAY_EACH (const BodyLine, line, &body->lines) {
            const SourceCost *const cost = form_cost_from(line->cost, model);
            const double stall = source_cost_has_uops(cost) ? issue(&pipeline, body, line, cost) : 0;
            if (iteration >= WARM_UP && stall > pace.stall)
                pace = (InOrderPace){.stalled = line, .stall = stall};
        }
    }
    pace.cycles = (pipeline.now - start) / TIMED;
    return pace;
}
