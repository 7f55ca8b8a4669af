/* One loop on one core: the cycles per iteration that it never beats, and those that we expect. */
#ifndef PERFDB_ANALYSIS_LOOPS_BOUNDS_H
#define PERFDB_ANALYSIS_LOOPS_BOUNDS_H

#include "analysis/loops/chain.h"
#include "analysis/loops/front_end.h"
#include "analysis/loops/in_order.h"
#include "analysis/loops/issue.h"
#include "analysis/loops/memory.h"
#include "analysis/loops/port_limit.h"

/* The first BOUND_COUNT feed the lower bound, and all feed the estimate. */
typedef enum {
    LIMIT_PORTS,
    LIMIT_WIDTH,
    LIMIT_CHAIN,
    LIMIT_FRONT_END,
    LIMIT_CACHE,
    LIMIT_IN_ORDER
} LimitKind;
enum { BOUND_COUNT = LIMIT_CHAIN + 1, LIMIT_COUNT = LIMIT_IN_ORDER + 1 };

/* "ports", "width", "chain", "front_end", "cache" or "in_order". Static. */
const char *limit_name(LimitKind kind);

typedef ARRAY(size_t) LineNumbers;

/* The limits for one purpose, in cycles per iteration. */
typedef struct {
    double limits[LIMIT_COUNT]; /* NAN where no line has what it takes */
    double cycles;              /* the largest */
    LimitKind bottleneck;       /* of equals, the first */
    PortLimit ports;
    WidthLimit width;
} LoopLimits;

/* Start from {0}; the holder calls loop_bounds_release. It borrows from the body and its costs. */
typedef struct {
    LoopLimits bound;
    LoopLimits estimate; /* its cycles are NAN for a loop that cannot run */
    Chain chains[PURPOSE_COUNT];
    FrontEndLimit front_end;
    CacheLimit cache;
    InOrderEstimate in_order; /* its cycles are NAN unless the core issues in order */

    /* What would bind if the estimate's bottleneck were gone. The cycles are 0 where nothing would. */
    double next_cycles;
    LimitKind next;
    PortSet next_ports;
    LineNumbers responsible; /* for the estimate's bottleneck; empty where all lines are */
    size_t accumulators;     /* how many would lift the chain; 0 unless it is a reduction and that pays */

    /* The estimate's work on each port: in all, and for each item of estimate.ports.load. */
    PortShares port_loads;
    ARRAY(PortShares) port_shares;
    double spread_pressure; /* on the busiest port, with each uop spread evenly over its ports */
    bool lacks_port_groups; /* some line has its pressure alone, so the bound is weaker */
    double bytes;           /* see memory_bytes_per_iteration */

    LineNumbers missing[BOUND_COUNT]; /* the lines that each bound leaves out */
    LineNumbers unknown;              /* those of which the estimate too knows nothing, or not enough */
    LineNumbers unsupported;
    /* The first such line, or NULL. */
    const BodyLine *first_unsupported;
    const BodyLine *call;
    const BodyLine *upper_bound;
    const BodyLine *data_dependent;
    const BodyLine *mispriced;
    size_t borrowed_lines;
    const Timing *borrowed_row;

    PortLimit scratch;
} LoopBounds;

bool loop_bounds_find(LoopBody *body, LoopBounds *bounds, Error *error);

/* Whether removing the estimate's bottleneck would make the loop clearly faster. */
bool loop_has_gain(const LoopBounds *bounds);

void loop_bounds_release(LoopBounds *bounds);

#endif
