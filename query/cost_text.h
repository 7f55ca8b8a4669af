/* A cost's ports and latency in the words of a table. Each function appends to `text`. */
#ifndef PERFDB_QUERY_COST_TEXT_H
#define PERFDB_QUERY_COST_TEXT_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "isa/row.h"

typedef struct PathSummary PathSummary;

/* Spares a long table the parsing of JSON that it has met. Start from {0}; call cost_texts_release. */
typedef struct {
    Map port_places;
    TextList ports;
    Map path_places;
    ARRAY(PathSummary) paths;
    Arena arena;
} CostTexts;

/* "0.50*V0 0.50*V1", from a cost's JSON. Takes NULL. */
void describe_ports(Buffer *text, const char *ports);

/* "4", or with what a chain sees where that is less: "3 (chain 1)", "4 (bypass 2 via v0)". Without a form, no
 * operand is named. */
void describe_latency(Buffer *text, const Form *form, const Cost *cost);

/* The same two, remembering. The second tells whether its words depend on the form. */
void cost_texts_add_ports(CostTexts *known, Buffer *text, const char *ports);
bool cost_texts_add_latency(CostTexts *known, Buffer *text, const Form *form, const Cost *cost);
void cost_texts_release(CostTexts *known);

/* Whether two known figures are further apart than measuring and rounding explain. */
bool figures_disagree(double left, double right);
/* The same for two latencies. One that is below the other's upper bound agrees with it. `known` may be NULL.
 */
bool latencies_disagree(CostTexts *known, const Cost *left, const Cost *right);

#endif
