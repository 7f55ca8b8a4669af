/* The rows of the `timings` view, typed. Cores, sources, notes and a cost's strings are the reader's; other
 * strings go into the caller's arena. To walk a whole core, read each form of forms_find(FORMS_BY_ISA): a
 * read takes microseconds. */
#ifndef PERFDB_STORE_TIMINGS_H
#define PERFDB_STORE_TIMINGS_H

#include "store/forms.h"

#define NEVER_BEST INT64_MAX

typedef enum { BORROWED_UNKNOWN, BORROWED_NO, BORROWED_YES } Borrowing;

/* From a `borrowed` column, read as a number. */
static inline Borrowing timings_borrowing(double column) {
    return isnan(column) ? BORROWED_UNKNOWN : column > 0 ? BORROWED_YES : BORROWED_NO;
}

/* The model that one LLVM version gives a core. */
typedef struct {
    const StoredSource *source; /* NULL when the core has none */
    RowId id;                   /* equal for cores that share it */
    const char *written_for;
    Borrowing borrowed;
    double dispatch_width;
} CoreModel;

/* That of the newest LLVM that is not hidden. Its text is the reader's. */
bool timings_read_model(const Reader *reader, const StoredCore *core, CoreModel *model, Error *error);

typedef struct {
    const StoredCore *core;
    const Source *source;
    RowId form_id;
    Form form;
    Cost cost;
    const char *model; /* modeled rows: the core that the model was written for, where known */
    Borrowing borrowed;
    double dispatch_width; /* modeled rows; else NAN */
    const char *note;
    size_t figures_place; /* a reader's rows that agree in this have the same cost and note */
    int64_t standing;     /* its place by the best-row rule, or NEVER_BEST */
    bool is_best;         /* among all sources, hidden or not */
} Timing;

typedef ARRAY(Timing) TimingList;

/* Replaces `rows` with those of one form on one core, in the order of the best-row rule. Rows that can never
 * be best come last, and those of hidden sources are left out. They borrow the strings of `form`. */
bool timings_read(const Reader *reader, const StoredForm *form, const StoredCore *core, Arena *arena,
                  TimingList *rows, Error *error);

/* Whether `row` is the best of those that timings_read gave. */
static inline bool timings_leads(const TimingList *rows, const Timing *row) {
    return row == rows->items && row->standing != NEVER_BEST;
}

/* The best row with each figure that it lacks taken from the next ok row that has it. */
typedef struct {
    Timing row;
    /* The row that each figure came from; NULL where it is unknown. Latency brings its bypass. */
    const Timing *latency_from;
    const Timing *paths_from; /* never a row behind latency_from */
    const Timing *rthroughput_from;
    const Timing *uops_from;
    const Timing *ports_from;
    TimingList rows; /* all that were merged; borrowed */
} BestTiming;

/* Merges what timings_read gave; `best` points into `rows`. False when no row may stand as best: there is
 * none, or only measurements that are not ok. */
bool timings_merge(const TimingList *rows, BestTiming *best);

/* What stands in for a merge that failed: a row with no source and no figures, whose status and reason say
 * why. */
void timings_describe_absence(const TimingList *rows, const StoredForm *form, const StoredCore *core,
                              BestTiming *best);

/* forms_get, timings_read and one of those two, with everything in `arena`. */
bool timings_read_best(const Reader *reader, RowId form, const StoredCore *core, Arena *arena,
                       BestTiming *best, Error *error);

#endif
