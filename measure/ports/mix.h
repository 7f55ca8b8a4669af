/* All that port inference sees of a core: a few traits of each form, and the time of two forms in one loop.
 */
#ifndef PERFDB_MEASURE_PORTS_MIX_H
#define PERFDB_MEASURE_PORTS_MIX_H

#include "base/array.h"
#include "base/error.h"

/* Bits for where a form's data is. Masks and floats count as vectors; an address that it only reads does not
 * count. */
enum { DOMAIN_GENERAL = 1, DOMAIN_VECTOR = 2, DOMAIN_MEMORY = 4, DOMAIN_STORE = 8 };

/* What a form asks of the upper halves of x86's vector registers. */
typedef enum { UPPER_HALVES_ANY, UPPER_HALVES_CLEAN, UPPER_HALVES_USED } UpperHalves;

typedef struct {
    double rthroughput; /* NAN for a form that cannot be mixed */
    double spacing;     /* the cycles between two instances at which neither waits for the other */
    unsigned domains;
    unsigned complexity;   /* the lowest makes the best blocker */
    bool may_block;        /* it keeps its throughput with a share of the registers, and no helpers */
    bool may_need_no_port; /* no result takes it a cycle: a nop, or what is done at rename */
    UpperHalves upper_halves;
} FormTraits;

/* Some cores take hundreds of cycles to go between SSE and wide AVX, which says nothing of ports. */
static inline bool may_cause_transition(const FormTraits *one, const FormTraits *other) {
    return one->upper_halves && other->upper_halves && one->upper_halves != other->upper_halves;
}

/* Independent instances of two forms, evenly interleaved. The second count may be 0. */
typedef struct {
    size_t forms[2];
    size_t counts[2];
    bool is_careful; /* repeat the timing until it agrees with itself; else one will do */
    double cycles;   /* the result, for all those instances; NAN if there is none */
} Mix;

typedef ARRAY(Mix) Mixes;

/* Everything is borrowed. Neighbours in `forms` are often alike, which saves timings. */
typedef struct {
    const FormTraits *forms;
    size_t form_count;
    double width; /* instructions issued in a cycle */
    bool (*time)(void *context, Mix *mixes, size_t count, Error *error);
    void *context;
} MixedCore;

#endif
