#include "query/loops/verdict.h"

#include "base/json.h"
#include "base/text.h"
#include "query/timing_fields.h"

enum { LISTED_LINES = 12 };

static void add_count(double count, const char *noun, Buffer *text) {
    text_add_figure(text, count);
    buffer_add_char(text, ' ');
    buffer_add_text(text, noun);
    buffer_add_text(text, count == 1 ? "" : span_ends(span_of(noun), "ch") ? "es" : "s");
}

static void add_number(const char *before, size_t number, Buffer *text) {
    buffer_add_text(text, before);
    json_add_number(text, (double)number);
}

/* "lines 3, 5-8" */
static void add_lines(const LineNumbers *lines, Buffer *text) {
    buffer_add_text(text, lines->items[0] == lines->items[lines->count - 1] ? "line " : "lines ");
    size_t i = 0;
    for (size_t runs = 0; i < lines->count && runs < LISTED_LINES; runs++, i++) {
        const size_t first = lines->items[i];
        add_number(i ? ", " : "", first, text);
        while (i + 1 < lines->count && lines->items[i + 1] <= lines->items[i] + 1)
            i++;
        if (lines->items[i] > first)
            add_number("-", lines->items[i], text);
    }
    if (i < lines->count)
        buffer_format(text, " and %zu more", lines->count - i);
}

static void add_ports(const AnnotatedLoop *result, PortSet ports, Buffer *text) {
    const BodyLine *const line = result->bounds->estimate.ports.line;
    if (ports) {
        buffer_add_text(text, port_set_size(ports) > 1 ? "ports " : "port ");
        port_names_describe(&result->body->costs->ports, ports, text);
    } else if (line) {
        buffer_add_text(text, "the throughput of ");
        buffer_add_text(text, line->cost->best.row.form.opcode);
    } else {
        buffer_add_text(text, "no port");
    }
}

static void add_register(const Use *use, Buffer *text) {
    buffer_add(text, use->name.size ? use->name : span_of("a listed register"));
}

/* Memory is named where the chain goes through it, since that is the easiest to miss. */
static const Use *chain_carrier(const Chain *chain) {
    ARRAY_EACH (const ChainLink, link, &chain->links)
        if (link->input->carrier == CARRIER_MEMORY)
            return link->input;
    return chain->links.items[0].input;
}

static const char *front_end_name(FrontEndPart part) {
    static const char *const names[] = {
        [FRONT_END_NONE] = "the front end",        [FRONT_END_BRANCH] = "the taken branch",
        [FRONT_END_FETCH] = "instruction fetch",   [FRONT_END_LOOP_BUFFER] = "the loop buffer",
        [FRONT_END_PREDECODER] = "the predecoder", [FRONT_END_DECODERS] = "the decoders",
        [FRONT_END_MICROCODE] = "microcode"};
    return names[part];
}

static void add_limit(const AnnotatedLoop *result, LimitKind kind, PortSet ports, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    switch (kind) {
    case LIMIT_PORTS:
        add_ports(result, ports, text);
        break;
    case LIMIT_WIDTH:
        buffer_add_text(text, bounds->estimate.width.fact &&
                                      bounds->estimate.width.fact->kind == FACT_TAKEN_BRANCHES
                                  ? "the taken branch"
                                  : "the issue width");
        break;
    case LIMIT_CHAIN:
        buffer_add_text(text, "the dependency chain");
        if (bounds->chains[FOR_ESTIMATE].links.count > 0) {
            buffer_add_text(text, " through ");
            add_register(chain_carrier(&bounds->chains[FOR_ESTIMATE]), text);
        }
        break;
    case LIMIT_FRONT_END:
        buffer_add_text(text, front_end_name(bounds->front_end.part));
        break;
    case LIMIT_CACHE:
        buffer_add_text(text, bounds->cache.part == CACHE_FAILED_FORWARDING ? "failed store forwarding"
                              : bounds->cache.part == CACHE_LOCKS           ? "locked updates"
                                                                            : "accesses to cache lines");
        break;
    case LIMIT_IN_ORDER:
        buffer_add_text(text, "stalls, since the core issues in order");
        break;
    }
}

void loop_describe_obstacle(const AnnotatedLoop *result, Buffer *text) {
    const BodyLine *const line = result->bounds->first_unsupported;
    if (result->loop->unexpanded_line) {
        buffer_format(text, "only an assembler can expand line %zu, so the loop's instructions are not known",
                      result->loop->unexpanded_line);
        return;
    }
    if (!line) {
        buffer_add_text(text, "no line has the figures for one");
        return;
    }
    buffer_format(text, "the loop cannot run on %s, since line %zu is unsupported there", result->core->name,
                  line->line);
    if (line->cost->best.row.cost.reason)
        buffer_format(text, " (%s)", line->cost->best.row.cost.reason);
}

void loop_describe_headline(const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    if (isnan(bounds->estimate.cycles)) {
        buffer_add_text(text, "no estimate: ");
        loop_describe_obstacle(result, text);
        return;
    }
    buffer_add_text(text, "about ");
    add_count(bounds->estimate.cycles / per.count, "cycle", text);
    if (per.count == 1 && !per.is_bytes)
        buffer_add_text(text, " per iteration");
    else
        buffer_format(text, " per %s, at %g an iteration", per.is_bytes ? "byte" : "element", per.count);
    buffer_add_text(text, ", bound by ");
    add_limit(result, bounds->estimate.bottleneck, bounds->estimate.ports.busiest_ports, text);
}

void loop_describe_doubts(const LoopBounds *bounds, Buffer *text) {
    buffer_add_text(text, bounds->unknown.count ? " (incomplete)" : "");
    buffer_add_text(text, bounds->borrowed_lines ? " (borrowed)" : "");
}

static void add_links(const Chain *chain, Buffer *text) {
    buffer_add_text(text, "The chain: ");
    for (size_t i = 0; i < chain->links.count && i < LISTED_LINES; i++) {
        const ChainLink *const link = &chain->links.items[i];
        add_number(i ? ", line " : "line ", link->line->line, text);
        buffer_add_text(text, link->cost.is_upper_bound ? " (<=" : " (");
        text_add_figure(text, link->cost.cycles[FOR_ESTIMATE]);
        buffer_add_text(text, link->input->end == PATH_END_FALSE ? ", a false dependency on " : " from ");
        add_register(link->input, text);
        buffer_add_char(text, ')');
    }
    if (chain->links.count > LISTED_LINES)
        buffer_format(text, " and %zu more", chain->links.count - LISTED_LINES);
    if (chain->iterations > 1)
        buffer_format(text, ", over %zu iterations", chain->iterations);
    buffer_add_text(text, ".\n");
}

static void add_responsible(const AnnotatedLoop *result, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    const WidthLimit *const width = &bounds->estimate.width;
    if (bounds->estimate.bottleneck == LIMIT_CHAIN && bounds->chains[FOR_ESTIMATE].links.count > 0) {
        add_links(&bounds->chains[FOR_ESTIMATE], text);
    } else if (bounds->estimate.bottleneck == LIMIT_IN_ORDER && bounds->in_order.stalled) {
        buffer_format(text, "Line %zu waits longest, ", bounds->in_order.stalled->line);
        add_count(bounds->in_order.stall, "cycle", text);
        buffer_add_text(text, " for an input.\n");
    } else if (bounds->responsible.count > 0) {
        buffer_add_text(text, "Responsible: ");
        add_lines(&bounds->responsible, text);
        buffer_add_text(text, ".\n");
    } else if (bounds->estimate.bottleneck == LIMIT_WIDTH && !isnan(width->cycles)) {
        buffer_add_text(text, "All lines together: ");
        add_count(width->slots, width->noun, text);
        buffer_add_text(text, " at ");
        text_add_figure(text, width->width);
        buffer_add_text(text, " a cycle.\n");
    }
}

static void add_next(const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    if (bounds->next_cycles == 0)
        return;
    buffer_add_text(text, "Next would be ");
    add_limit(result, bounds->next, bounds->next_ports, text);
    buffer_add_text(text, ", at ");
    text_add_figure(text, bounds->next_cycles / per.count);
    if (loop_has_gain(bounds)) {
        add_number(": up to ", (size_t)round(100 * (1 - bounds->next_cycles / bounds->estimate.cycles)),
                   text);
        buffer_add_text(text, "% of the time to gain.\n");
    } else {
        buffer_add_text(text, ": there is nothing to gain unless both are eased.\n");
    }
}

static void add_figures(const LoopLimits *limits, PerUnit per, Buffer *text) {
    static const char *const names[LIMIT_COUNT] = {"ports ",     "width ", "chain ",
                                                   "front end ", "cache ", "in order "};
    const char *separator = "";
    for (size_t kind = 0; kind < LIMIT_COUNT; kind++) {
        if (kind >= BOUND_COUNT && !(limits->limits[kind] > 0))
            continue;
        buffer_add_text(text, separator);
        buffer_add_text(text, names[kind]);
        text_add_figure(text, limits->limits[kind] / per.count);
        separator = ", ";
    }
}

void loop_describe_limits(const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    if (isnan(bounds->estimate.cycles))
        return;
    add_responsible(result, text);
    add_next(result, per, text);
    buffer_add_text(text, "Limits: ");
    add_figures(&bounds->estimate, per, text);
    if (bounds->chains[FOR_ESTIMATE].links.count == 0 && bounds->unknown.count == 0)
        buffer_add_text(text, "; no loop-carried dependency");
    if (bounds->bound.cycles > 0) {
        buffer_add_text(text, ". The loop takes at least ");
        add_count(bounds->bound.cycles / per.count, "cycle", text);
    }
    buffer_add_text(text, ".\n");
}

static void add_chain_advice(const LoopBounds *bounds, Buffer *text) {
    ARRAY_EACH (const ChainLink, link, &bounds->chains[FOR_ESTIMATE].links) {
        if (link->input->end == PATH_END_FALSE) {
            buffer_format(text, "Line %zu only seems to need its destination: zero that register first.\n",
                          link->line->line);
            return;
        }
        if (link->input->carrier == CARRIER_MEMORY && link->cost.cycles[FOR_ESTIMATE] > 1) {
            buffer_format(text, "Line %zu loads what line %zu stored%s: keep the value in a register.\n",
                          link->line->line, link->line->forwarding.store->line,
                          link->line->forwarding.is_contained ? "" : ", and more, so forwarding fails");
            return;
        }
    }
}

static void add_advice(const AnnotatedLoop *result, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    if (bounds->accumulators > 0)
        buffer_format(
            text,
            "The chain is a reduction: unrolled to %zu accumulators instead of %zu, the loop would no "
            "longer wait for it.\n",
            bounds->accumulators, bounds->chains[FOR_ESTIMATE].copies);
    if (!loop_has_gain(bounds))
        return;
    const LimitKind kind = bounds->estimate.bottleneck;
    if (kind == LIMIT_CHAIN)
        add_chain_advice(bounds, text);
    if (kind == LIMIT_CACHE && bounds->cache.part == CACHE_FAILED_FORWARDING)
        buffer_add_text(text, "Load no more at once than one recent store wrote.\n");
    if (kind == LIMIT_IN_ORDER && bounds->in_order.stalled)
        buffer_add_text(text, "Put other work between a result and its use.\n");
    if (kind == LIMIT_FRONT_END && bounds->front_end.boundary_branch)
        buffer_format(
            text,
            "Line %zu crosses or ends on a 32-byte boundary, which keeps the loop out of the uop cache: "
            "assemble with -mbranches-within-32B-boundaries.\n",
            bounds->front_end.boundary_branch->line);
    size_t unlaminated = 0;
    ARRAY_EACH (const BodyLine, line, &result->body->lines)
        unlaminated += line->is_unlaminated;
    if (kind == LIMIT_WIDTH && 20 * (double)unlaminated > bounds->estimate.width.slots)
        buffer_format(text, "Addresses with an index cost %zu of those slots: step a pointer instead.\n",
                      unlaminated);
}

static void add_assumptions(const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    if (bounds->unknown.count > 0) {
        buffer_add_text(text, "Not fully known, so the loop may be slower: ");
        add_lines(&bounds->unknown, text);
        buffer_add_text(text, ".\n");
    }
    if (bounds->call)
        buffer_format(text, "Line %zu is a call; what the callee does is not counted.\n", bounds->call->line);
    if (bounds->upper_bound)
        buffer_format(
            text,
            "Only an upper bound is known for line %zu, so the lower bound does not count its latency.\n",
            bounds->upper_bound->line);
    if (bounds->data_dependent) {
        const double slowest = bounds->data_dependent->execution->slowest_rthroughput;
        buffer_format(text, "The time of line %zu may depend on its operands", bounds->data_dependent->line);
        if (slowest > 0) {
            buffer_add_text(text, ". The estimate is for easy ones; others take up to ");
            add_count(slowest, "cycle", text);
        }
        buffer_add_text(text, ".\n");
    }
    if (bounds->mispriced)
        buffer_format(text, "Line %zu is " MISPRICED_NOTE ". The lower bound does not count it.\n",
                      bounds->mispriced->line);
    if (per.lacks_bytes)
        buffer_add_text(text, "The bytes of an iteration are not known, so the figures are per iteration.\n");
}

static void add_path(const AnnotatedLoop *result, Buffer *text) {
    const Loop *const loop = result->loop;
    if (result->body->is_unrolled) {
        buffer_add_text(
            text, loop->is_marked_region ? "" : "The loop is taken as fully unrolled, without its branch.\n");
    } else if (loop->is_marked_region) {
        buffer_add_text(text, "The marked lines hold no loop, so all of them are taken as one iteration.\n");
    } else if (loop->inner_branches > 0 || loop->bypassed_lines > 0) {
        buffer_add_text(
            text, "The loop branches inside; the figures are for the path that falls through where it can");
        if (loop->bypassed_lines > 0) {
            buffer_add_text(text, ", which skips ");
            add_count((double)loop->bypassed_lines, "instruction", text);
        }
        buffer_add_text(text, ".\n");
    }
}

void loop_describe_borrowed_share(size_t borrowed, size_t lines, const Timing *row, Buffer *text) {
    buffer_format(text, "%zu of %zu lines (%.0f%%) rest on ", borrowed, lines,
                  100.0 * (double)borrowed / (double)lines);
    buffer_add_text(text, row->measured_on ? "borrowed figures, such as measurements of "
                                           : "a borrowed model, that of ");
    describe_model(text, row->core->isa, timing_other_core(row));
}

static void add_origins(const AnnotatedLoop *result, Buffer *text) {
    const LoopBounds *const bounds = result->bounds;
    const CoreFacts *const facts = &result->body->costs->facts;
    if (bounds->borrowed_lines > 0) {
        loop_describe_borrowed_share(bounds->borrowed_lines, result->body->lines.count, bounds->borrowed_row,
                                     text);
        buffer_add_text(text, "; the lower bound counts no borrowed figure.\n");
    }
    if (facts->borrowed_from)
        buffer_format(text, "%s has no core facts, so the estimate uses those of %s.\n", result->core->name,
                      facts->borrowed_from);
    else if (!facts->first[FACT_ISSUE_WIDTH])
        buffer_format(
            text,
            "The width and the fused pairs of %s are not known, so the estimate uses its model's uops.\n",
            result->core->name);
    if (result->is_first_without_groups)
        buffer_add_text(
            text, "Some ports are known without their groups, so port bounds may be too low. Format 1 kept "
                  "no groups: building the core or importing the file again brings them, where the source "
                  "has them.\n");
}

void loop_describe_remarks(const AnnotatedLoop *result, PerUnit per, Buffer *text) {
    if (result->bounds->first_unsupported || result->loop->unexpanded_line)
        return;
    add_advice(result, text);
    add_assumptions(result, per, text);
    add_origins(result, text);
    add_path(result, text);
}
