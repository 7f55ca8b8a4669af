/* What the forms of a file cost on one core, each looked up once. */
#ifndef PERFDB_ANALYSIS_LOOPS_COSTS_H
#define PERFDB_ANALYSIS_LOOPS_COSTS_H

#include "analysis/loops/ports.h"
#include "analysis/resolve.h"
#include "base/map.h"
#include "cores/facts.h"
#include "isa/roles.h"

typedef struct {
    size_t from; /* see PATH_END_ADDRESS */
    size_t to;
    Figure cycles;
} OperandPath;

/* One source's ok row. */
typedef struct {
    const Timing *row;
    OperandPath *paths;
    size_t path_count;
} SourceCost;

typedef struct {
    BestTiming best;     /* its row has no source where none may stand as best */
    SourceCost *sources; /* the most trusted first */
    size_t source_count;
    bool has_paths; /* from any source */
    bool has_address;
    /* Where the form loads an operand: the row with the latency of the same form on a register. */
    const Timing *register_form;
    const Timing *borrowed_row; /* set when a figure comes from a borrowed model */
    bool is_mispriced;          /* see timing_is_mispriced */
    size_t index;               /* counts the forms met on this core, from 0 */
    int64_t form_id;
} FormCost;

typedef struct FormExecution FormExecution;

enum { RECENT_FORMS = 509 };

/* Start with core_costs_open; the holder calls core_costs_release, whatever that returned. */
typedef struct {
    const Dataset *dataset;
    const StoredCore *core;
    bool is_in_order;
    CoreFacts facts;
    PortNames ports;
    Map form_index;
    const FormCost *recent[RECENT_FORMS]; /* in front of that, by the form's id */
    ARRAY(const FormCost *) forms;
    ARRAY(const FormExecution *) executions; /* by FormCost.index; see execution.h */
    TimingList rows;                         /* scratch */
    Arena arena;
} CoreCosts;

bool core_costs_open(CoreCosts *costs, const Dataset *dataset, const StoredCore *core, Error *error);

/* The cost of `form` or, where the core lacks that and there is one, of `other_encoding`. It lives until
 * core_costs_release. NULL on failure. */
const FormCost *core_costs_find(CoreCosts *costs, const StoredForm *form, const StoredForm *other_encoding,
                                Error *error);

typedef struct {
    Figure cycles;
    const Timing *origin; /* NULL where the result does not wait for that input, or nobody knows */
} PathCost;

/* From one end to another, by the most trusted source that has a figure. An upper bound only checks what a
 * later source says, and is the result where none says anything that fits it. */
PathCost form_cost_path(const FormCost *cost, size_t from, size_t to);

/* What a lower bound may count. */
static inline double path_least(PathCost path) {
    return isnan(path.cycles.min) ? 0 : path.cycles.min;
}
/* What an estimate counts; NAN where there is no path. */
static inline double path_expected(PathCost path) {
    return fmin(path.cycles.min, path.cycles.max);
}

void core_costs_release(CoreCosts *costs);

#endif
