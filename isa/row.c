#include "isa/row.h"

#include "base/array.h"
#include "base/span.h"

#include <string.h>

static const char *const status_names[STATUS_COUNT] = {
    "ok", "unsupported", "unmodeled", "placeholder", "quarantined", "noisy", "suspect"};
static const char *const kind_names[] = {"modeled", "measured"};
static const char *const memory_names[] = {NULL, "load", "store", "load+store"};

Cost cost_unknown(void) {
    return (Cost){.latency = NAN, .bypass_latency = NAN, .rthroughput = NAN, .spread = NAN, .uops = NAN};
}

Cost cost_of_gap(RowStatus status, const char *reason) {
    Cost cost = cost_unknown();
    cost.status = status;
    cost.reason = reason;
    return cost;
}

bool figures_equal(double left, double right) {
    return left == right || (isnan(left) && isnan(right));
}

bool cost_equal(const Cost *left, const Cost *right) {
    return left->status == right->status && left->memory == right->memory &&
           figures_equal(left->latency, right->latency) &&
           figures_equal(left->bypass_latency, right->bypass_latency) &&
           figures_equal(left->rthroughput, right->rthroughput) &&
           figures_equal(left->spread, right->spread) && figures_equal(left->uops, right->uops) &&
           text_equal(left->ports, right->ports) && text_equal(left->latency_paths, right->latency_paths) &&
           text_equal(left->reason, right->reason);
}

static int index_of(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (name && names[i] ? strcmp(name, names[i]) == 0 : name == names[i])
            return (int)i;
    return -1;
}

const char *status_name(RowStatus status) {
    return status_names[status];
}

bool status_from_name(const char *name, RowStatus *status) {
    const int index = index_of(name, status_names, COUNT_OF(status_names));
    if (index >= 0)
        *status = (RowStatus)index;
    return index >= 0;
}

const char *kind_name(RowKind kind) {
    return kind_names[kind];
}

bool kind_from_name(const char *name, RowKind *kind) {
    const int index = index_of(name, kind_names, COUNT_OF(kind_names));
    if (index >= 0)
        *kind = (RowKind)index;
    return index >= 0;
}

const char *memory_name(MemoryAccess memory) {
    return memory_names[memory];
}

bool memory_from_name(const char *name, MemoryAccess *memory) {
    const int index = index_of(name, memory_names, COUNT_OF(memory_names));
    if (index >= 0)
        *memory = (MemoryAccess)index;
    return index >= 0;
}
