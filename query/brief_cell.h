/* A form's best figures in one short cell, "4 / 0.5 a", where a letter stands for their origin. */
#ifndef PERFDB_QUERY_BRIEF_CELL_H
#define PERFDB_QUERY_BRIEF_CELL_H

#include "query/legend.h"

/* The origins that have letters. Start from {0}; the holder calls origin_key_release. */
typedef struct {
    TextList origins;
    bool is_tight; /* set it for "4/0.5", where columns are many */
    bool has_bypass;
    bool has_disagreement;
    bool has_mispriced;
    Arena arena;
} OriginKey;

/* The most trusted row that disagrees with the best figures, or NULL. Another core's does not count against a
 * core's own. */
const Timing *best_find_rival(const BestTiming *best);

/* Appends the figures of an ok row, and notes their sources in the legend. Without `has_letters`, the caller
 * names their origins. */
void brief_cell_describe(Buffer *text, const BestTiming *best, bool has_letters, OriginKey *key,
                         Legend *legend);

/* Explains the letters and signs that were used. `advice` says how to see a disagreement. */
bool origin_key_print(const OriginKey *key, Report *report, const char *advice, Error *error);
void origin_key_release(OriginKey *key);

#endif
