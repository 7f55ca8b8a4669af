/* Holds one form's modeled cost against its measured one, like with like. */
#ifndef PERFDB_QUERY_AUDIT_VERDICT_H
#define PERFDB_QUERY_AUDIT_VERDICT_H

#include "query/paths.h"
#include "store/timings.h"

typedef enum { FIGURE_LATENCY, FIGURE_RTHROUGHPUT } AuditedFigure;
enum { FIGURE_COUNT = 2 };

typedef struct {
    const Source *source; /* of the measurement; NULL where there was nothing to compare */
    double modeled;
    double measured; /* of a range or a bound, the end that is nearest to the model */
    bool is_bound;   /* the true figure is at most `measured` */
    bool disagrees;
    double ratio; /* the larger figure over the smaller */
    /* The ends of the model's latency path, as text: "2", "flags". Empty where they are not known. */
    char from[END_SIZE];
    char to[END_SIZE];
} FigureCheck;

typedef struct {
    Timing model;
    FigureCheck figures[FIGURE_COUNT];
    double ratio; /* the worst of those that disagree; 0 when none does */
} Verdict;

/* Compares the first ok modeled row of `rows` with the first ok measurement of each figure. False when there
 * is nothing to compare. The verdict borrows the strings of the rows. */
bool verdict_reach(const TimingList *rows, Verdict *verdict);

#endif
