/* What each source says that a form costs on a core, and the rule that merges those rows into a best one. */
#ifndef PERFDB_ANALYSIS_TIMING_H
#define PERFDB_ANALYSIS_TIMING_H

#include "base/array.h"
#include "base/span.h"
#include "isa/row.h"

/* A row's key in its table. 0 is no row. */
typedef int64_t RowId;

/* The same as a Map's key, which borrows from `id`. */
static inline Span row_key(const RowId *id) {
    return (Span){(const char *)id, sizeof *id};
}

typedef struct {
    RowId id;
    Isa isa;
    const char *name;
    const char *label; /* "graviton4 (neoverse-v2)" once a user has chosen it by another name; else NULL */
} StoredCore;

/* What tables call the core. JSON, CSV and commands use its name. */
static inline const char *core_label(const StoredCore *core) {
    return core->label ? core->label : core->name;
}

typedef ARRAY(const StoredCore *) CoreList;

typedef struct {
    RowId id;
    Form form;
} StoredForm;

typedef ARRAY(StoredForm) FormList;

/* Orders StoredForms by ISA, opcode and variant. */
int forms_compare(const void *left, const void *right);

#define NEVER_BEST INT64_MAX

typedef enum { BORROWED_UNKNOWN, BORROWED_NO, BORROWED_YES } Borrowing;

/* Whose number a row is. Each figure comes from the first step that has it. */
typedef enum {
    STEP_NONE, /* there is no row */
    STEP_MEASURED,
    STEP_SAME_CORE, /* measured on the same core under another name */
    STEP_OWN_MODEL,
    STEP_RELATIVE_MEASURED,
    STEP_RELATIVE_MODEL,
    STEP_LENT_MODEL, /* the model that LLVM gives a core that has none */
} OriginStep;
enum { STEP_COUNT = STEP_LENT_MODEL + 1 };

typedef struct {
    const StoredCore *core; /* the one that was asked about */
    const Source *source;
    RowId form_id;
    Form form;
    Cost cost;
    OriginStep step;
    const StoredCore *measured_on; /* where that is another core; else NULL */
    const char *model;             /* modeled rows: the core that the model was written for, where known */
    Borrowing borrowed;
    double dispatch_width;   /* modeled rows; else NAN */
    const char *sched_class; /* modeled rows, where LLVM names it */
    const char *extensions;  /* those that the form needs, parted by spaces; NULL where that is not known */
    const char *note;
    size_t figures_place; /* a reader's rows that agree in this have the same cost and note */
    int64_t trust;        /* the lower, the more trusted; the same on every form of one origin */
    int64_t standing;     /* its place by the best-row rule, or NEVER_BEST */
    bool is_optional;     /* some chips with this core lack the form's extension */
    bool needs_vex;       /* the line that was asked about is this form only after {vex} */
    /* Among all sources, hidden or not: */
    bool is_best;
    bool has_best_latency;
    bool has_best_rthroughput;
} Timing;

typedef ARRAY(Timing) TimingList;

/* The rule of docs/trust.md, which the views of schema.sql repeat. Sets `trust` and `standing` from the row's
 * step and cost. `distance` counts the relatives between the two cores, and `source_place` is the source's
 * place in the order of trust. */
void timing_rank(Timing *row, int distance, size_t source_place);

/* Puts one form's ranked rows in the order of the best-row rule. Where the first one's throughput, or without
 * one its latency, gives way to an exact figure, the row with that figure moves to the front. */
void timings_sort(TimingList *rows);
/* Sets the three flags of sorted rows. */
void timings_mark_best(TimingList *rows);

/* Whether the row's figures are another core's: steps 4 to 6. What a core supports is its own. */
bool timing_is_borrowed(const Timing *row);

/* Whether llvm-mca gave the row's figures from another scheduling class than the model has for the form. */
bool timing_is_mispriced(const Timing *row);

/* Whether a lower bound may rest on the row: it is neither borrowed nor mispriced. */
bool timing_is_firm(const Timing *row);

/* The core that a measurement was taken on or a model was written for. NULL where that is the row's
 * own, or is not known. */
const char *timing_other_core(const Timing *row);

/* Whether `row` is the best of one form's rows, which are in the order of their standing. */
static inline bool timings_leads(const TimingList *rows, const Timing *row) {
    return row == rows->items && row->standing != NEVER_BEST;
}

typedef struct {
    bool on_latency;
    bool on_rthroughput;
} Disagreement;

/* Only ok rows disagree. */
Disagreement timings_contrast(const Timing *left, const Timing *right);
/* Whether they do on either. */
bool timings_disagree(const Timing *left, const Timing *right);

/* The best row, with each figure taken from the most trusted ok row that has it. A bound or a range gives way
 * to the most trusted exact figure, unless the two disagree. */
typedef struct {
    Timing row;
    /* The row that each figure came from; NULL where it is unknown. Latency brings its bypass, unless the
     * paths are another row's. */
    const Timing *latency_from;
    const Timing *paths_from; /* never a less trusted row than latency_from */
    const Timing *rthroughput_from;
    const Timing *uops_from;
    const Timing *ports_from;
    TimingList rows; /* all that were merged; borrowed */
} BestTiming;

/* Merges such rows; `best` points into `rows`. False when no row may stand as best: there is
 * none, or only measurements that are not ok. */
bool timings_merge(const TimingList *rows, BestTiming *best);

/* What stands in for a merge that failed: a row with no source and no figures, whose status and reason say
 * why. */
void timings_describe_absence(const TimingList *rows, const StoredForm *form, const StoredCore *core,
                              BestTiming *best);

#endif
