/* Which lines of a listing are wanted: those of one function, and between LLVM-MCA markers. */
#ifndef PERFDB_QUERY_LOOPS_SELECTION_H
#define PERFDB_QUERY_LOOPS_SELECTION_H

#include "query/loops/input.h"

typedef struct {
    const char *function; /* borrowed; NULL for all */
    bool allows_underscore;
    bool follows_markers;
    bool is_in_function;
    size_t open_regions;
} Selection;

/* Looks for the function and for markers in it. Fails, naming near functions, when there is no such one. */
bool selection_start(Selection *selection, const char *function, AssemblyInput *input, Isa isa, Error *error);

/* Takes each item in turn, and says whether it is wanted. Markers are, where they open or close the outermost
 * region. */
bool selection_takes(Selection *selection, const ListingItem *item);

#endif
