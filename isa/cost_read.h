/* Reads a cost's fields from the text that cost_text gives. What is read lives in `arena`, which also
 * remembers a lack of memory. Read the fields in the order of the list. */
#ifndef PERFDB_ISA_COST_READ_H
#define PERFDB_ISA_COST_READ_H

#include "isa/cost.h"

#include <cjson/cJSON.h>

/* Writing back and flushing all caches takes millions of cycles; nothing takes this long. */
#define COST_CYCLES_LIMIT 1e9

/* For cycles and counts: not negative, and not beyond anything real. */
static inline bool cost_is_possible(double cycles) {
    return cycles >= 0 && cycles <= COST_CYCLES_LIMIT;
}

/* For a field that is not a number. NULL is unknown. False when the text is not what cost_expected says. */
bool cost_read_text(Cost *cost, CostField field, const char *text, Arena *arena);
/* The same for a JSON field that has been parsed. */
bool cost_read_json(Cost *cost, CostField field, const cJSON *value, Arena *arena);

/* What the field must be, for a message. The text is static. */
const char *cost_expected(CostField field);

#endif
