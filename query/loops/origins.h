/* Short marks for where figures come from, and the legend that explains them. */
#ifndef PERFDB_QUERY_LOOPS_ORIGINS_H
#define PERFDB_QUERY_LOOPS_ORIGINS_H

#include "analysis/annotator.h"
#include "query/report.h"

#define MARK_FACT '='
#define MARK_NONE '-'
#define MARK_BORROWED '!'
#define MARK_OPTIONAL '+'
#define MARK_MISPRICED '?'

/* Start from {0}; the holder calls origins_release. The rows are borrowed. */
typedef struct {
    ARRAY(const Timing *) rows; /* one for each source and core of origin */
    bool has_fact;
    bool has_optional;
    bool has_mispriced;
    bool failed;
} Origins;

/* A letter for the row's origin, which is added if it is new. Takes NULL. */
char origins_mark(Origins *origins, const Timing *row);

/* Appends "uops.info" or "llvm-mca 22.1.8 BORROWED from cyclone (step 6)". */
void origins_describe(const Timing *row, Buffer *text);

/* Leaves in `origins` those of the loop's figures. */
void origins_of_loop(Origins *origins, const AnnotatedLoop *result);

/* Appends sentences, each ending in a line feed: whose figures the loop has, and any optional extension. */
void origins_describe_loop(const AnnotatedLoop *result, Buffer *text);

bool origins_print(const Origins *origins, Report *report, Error *error);

void origins_release(Origins *origins);

#endif
