/* A row's `latency_paths`, taken out of their JSON. */
#ifndef PERFDB_QUERY_PATHS_H
#define PERFDB_QUERY_PATHS_H

#include "isa/row.h"

#include <stddef.h>

enum { END_SIZE = 16 };

/* An end is an operand's index as text, a name such as "flags", or empty where the source does not say. */
typedef struct {
    char from[END_SIZE];
    char to[END_SIZE];
    double min; /* NAN for an upper bound */
    double max;
} Path;

typedef struct {
    Path items[MAX_LATENCY_PATHS];
    size_t count;
} Paths;

/* Leaves out entries without a `max`. False, with no paths, for NULL and for anything but a list; see
 * json_read_check. */
bool paths_read(const char *json, Paths *paths);

#endif
