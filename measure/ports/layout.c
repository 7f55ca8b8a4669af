#include "measure/ports/layout.h"

#include <math.h>

enum { LARGEST_POOL = 12 };

static const double EXCEPTIONS = 0.1; /* the share of a set's forms that may miss a set that it lies within */
static const double PRECISE = 2.1;    /* the readings of slower forms may be off by a uop */
static const double CONTENDED = 1.1;  /* a pair this much slower than its parts may share a port */
static const double IMPOSSIBLE = 100; /* the error of a prediction that a timing has beaten */
static const double TIE = 0.02;

bool layout_read_form(const PortLayout *layout, const PortSurvey *survey, size_t form, FormPorts *ports) {
    BlockerSet within[MAX_BLOCKERS] = {0};
    for (size_t inner = 0; inner < survey->blocker_count; inner++)
        for (size_t outer = 0; layout->sets[inner] && outer < inner; outer++)
            within[inner] |= layout->sets[inner] & ~layout->sets[outer] ? 0 : blocker_bit(outer);
    double own[MAX_BLOCKERS];
    survey_split(survey, within, form, own);
    bool is_consistent = true;
    ports->count = 0;
    for (size_t i = 0; i < survey->blocker_count; i++) {
        is_consistent &= own[i] >= 0;
        if (own[i] > 0 && layout->sets[i])
            ports->items[ports->count++] = (PortUse){layout->sets[i], own[i]};
    }
    return is_consistent;
}

double layout_predict(const PortLayout *layout, const PortSurvey *survey, const Mix *mix) {
    PortUse uses[2 * MAX_BLOCKERS];
    size_t count = 0;
    for (size_t side = 0; side < 2; side++) {
        FormPorts ports;
        layout_read_form(layout, survey, mix->forms[side], &ports);
        ARRAY_EACH (const PortUse, use, &ports)
            uses[count++] = (PortUse){use->ports, use->cycles * (double)mix->counts[side]};
    }
    return ports_find_busiest(uses, count).cycles;
}

Mix balanced_mix(const MixedCore *core, size_t first, size_t second) {
    const double one = core->forms[first].rthroughput, other = core->forms[second].rthroughput;
    const double cycles = fmax(1, fmax(one, other));
    return (Mix){
        {first, second}, {(size_t)lround(cycles / one), (size_t)lround(cycles / other)}, .is_careful = true};
}

typedef struct {
    const MixedCore *core;
    const PortSurvey *survey;
    PortLayout *layout;
    const Mix *pairs; /* of each blocker with each earlier one */
} Placer;

/* NULL unless `other` has been placed. */
static const Mix *pair_of(const Placer *placer, size_t blocker, size_t other) {
    const size_t later = blocker > other ? blocker : other, earlier = blocker + other - later;
    return other != blocker && placer->layout->sets[other] ? &placer->pairs[later * (later - 1) / 2 + earlier]
                                                           : NULL;
}

static double expected_cycles(const Placer *placer, const Mix *pair) {
    return fmax(layout_predict(placer->layout, placer->survey, pair),
                (double)(pair->counts[0] + pair->counts[1]) / placer->core->width);
}

/* No set lies within one on which its blocker has no uop. */
static double placement_error(const Placer *placer, size_t blocker, PortSet ports) {
    double error = 0;
    placer->layout->sets[blocker] = ports;
    for (size_t other = 0; other < MAX_BLOCKERS; other++) {
        const Mix *const pair = pair_of(placer, blocker, other);
        const double ratio = pair ? pair->cycles / expected_cycles(placer, pair) : 1;
        const bool lies_within = pair && !(ports & ~placer->layout->sets[other]);
        if (lies_within && !(placer->survey->blockers[blocker].within & blocker_bit(other)))
            return HUGE_VAL;
        error += isnan(ratio) ? 0 : ratio < BOUND_TOLERANCE ? IMPOSSIBLE : fabs(log(ratio));
    }
    return error;
}

/* A memory access passes several stages, so its uop on a wider set may be a second one, as a store's address
 * is. Then other forms have more work on the small set than on the wide one. */
static bool may_lie_within(const Placer *placer, size_t inner, size_t outer) {
    if (!(placer->survey->blockers[inner].domains & DOMAIN_MEMORY))
        return true;
    size_t users = 0, exceptions = 0;
    for (size_t form = 0; form < placer->core->form_count; form++) {
        const FormReadings *const readings = &placer->survey->readings[form];
        if (readings->is_in_doubt || placer->core->forms[form].rthroughput > PRECISE ||
            readings->cycles[inner] == 0 || !(readings->timed & blocker_bit(outer)))
            continue;
        users++;
        exceptions += readings->cycles[inner] > readings->cycles[outer];
    }
    return (double)exceptions <= EXCEPTIONS * (double)users;
}

/* The ports that the set may share with earlier ones. */
static PortSet shared_pool(const Placer *placer, size_t blocker) {
    const BlockerSet within = placer->survey->blockers[blocker].within;
    PortSet pool = within ? ~(PortSet)0 : 0;
    for (size_t other = 0; other < MAX_BLOCKERS; other++) {
        const Mix *const pair = pair_of(placer, blocker, other);
        if (within & blocker_bit(other))
            pool &= may_lie_within(placer, blocker, other) ? placer->layout->sets[other] : 0;
        else if (!within && pair && pair->cycles > CONTENDED * expected_cycles(placer, pair))
            pool |= placer->layout->sets[other];
    }
    return port_set_size(pool) <= (double)LARGEST_POOL ? pool : 0;
}

static PortSet new_ports(const PortLayout *layout, size_t count) {
    return (port_bit(count) - 1) << layout->port_count;
}

/* A set within others takes all its ports from them. Any other needs a port that no earlier set has. */
static void place(const Placer *placer, size_t index) {
    const Blocker *const blocker = &placer->survey->blockers[index];
    PortLayout *const layout = placer->layout;
    if (layout->port_count + blocker->port_count >= MAX_PORTS)
        return;
    PortSet best = new_ports(layout, blocker->port_count);
    double least = placement_error(placer, index, best) + (blocker->within ? 2 * TIE : 0);
    const PortSet pool = blocker->cycles > 1 ? 0 : shared_pool(placer, index);
    for (PortSet shared = -pool & pool; shared; shared = (shared - pool) & pool) {
        const size_t size = (size_t)port_set_size(shared);
        if (blocker->within ? size != blocker->port_count : size >= blocker->port_count)
            continue;
        const PortSet ports = shared | new_ports(layout, blocker->port_count - size);
        const double error = placement_error(placer, index, ports);
        if (error < least - TIE) {
            least = error;
            best = ports;
        }
    }
    layout->sets[index] = best;
    layout->port_count += (size_t)port_set_size(best >> layout->port_count);
}

bool layout_find(const MixedCore *core, const PortSurvey *survey, PortLayout *layout, Error *error) {
    Mix pairs[MAX_BLOCKERS * MAX_BLOCKERS / 2];
    size_t count = 0;
    for (size_t i = 0; i < survey->blocker_count; i++)
        for (size_t other = 0; other < i; other++)
            pairs[count++] = balanced_mix(core, survey->blockers[other].form, survey->blockers[i].form);
    if (!core->time(core->context, pairs, count, error))
        return false;
    for (size_t i = 0, pair = 0; i < survey->blocker_count; i++)
        for (size_t other = 0; other < i; other++, pair++)
            if (survey->readings[survey->blockers[i].form].unmixable & blocker_bit(other))
                pairs[pair].cycles = NAN;
    *layout = (PortLayout){0};
    const Placer placer = {core, survey, layout, pairs};
    /* Among sets of one size, those within others go first: they have less choice. */
    for (size_t first = 0, end = 0; first < survey->blocker_count; first = end) {
        while (end < survey->blocker_count &&
               survey->blockers[end].port_count == survey->blockers[first].port_count)
            end++;
        for (size_t pass = 0; pass < 2; pass++)
            for (size_t i = first; i < end; i++)
                if ((survey->blockers[i].within != 0) == (pass == 0))
                    place(&placer, i);
    }
    return true;
}
