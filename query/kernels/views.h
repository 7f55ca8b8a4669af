/* How each suite is laid out for a reader. A series is what stands side by side: a run on one core and
 * device, and in some suites one back end of it. */
#ifndef PERFDB_QUERY_KERNELS_VIEWS_H
#define PERFDB_QUERY_KERNELS_VIEWS_H

#include "isa/row.h"
#include "query/kernels/grid.h"

#include <cjson/cJSON.h>

/* One figure on its way into a grid. */
typedef struct {
    const KernelRow *row;
    const cJSON *parameters; /* may be NULL */
    const char *letter;      /* of its series */
    const char *variant;     /* the value of the view's `variant_key`, or "" */
    bool alone;              /* no other series shares the table, so there is room for more */
    Grid *grid;
} Placing;

typedef struct {
    const char *suites;  /* patterns */
    const char *purpose; /* a sentence on what they measure */
    const char *caption;
    const char *variant_key;     /* the parameter that splits a run into series, or NULL */
    const char *details;         /* patterns: which of a run's details explain these figures */
    const char *optional_titles; /* patterns: the columns that give way on a narrow terminal */
    size_t series_per_table;
    bool compares_columns; /* the figures of a line have one unit; else those of a column do */
    void (*place)(const Placing *placing);
    void (*place_apart)(const Placing *placing); /* fills a table for one series alone; may be NULL */
} KernelView;

/* Every suite has one: the last resort lists each figure on a line of its own. */
const KernelView *kernel_view(const char *suite);

#endif
