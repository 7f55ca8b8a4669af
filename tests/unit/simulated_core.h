/* A core with known ports, cycle by cycle, for port inference to time. */
#ifndef PERFDB_TESTS_SIMULATED_CORE_H
#define PERFDB_TESTS_SIMULATED_CORE_H

#include "measure/ports/mix.h"
#include "measure/random.h"

#include <math.h>
#include <string.h>

typedef enum {
    BINDS_AT_ISSUE, /* x86: a uop gets the port with the shortest queue, and waits for that one */
    BINDS_WHEN_READY,
    RUNS_IN_ORDER,
} Scheduling;

typedef struct {
    const char *name;
    unsigned domains;
    /* A word for each uop, a character for each port. "D:4" holds port D for 4 cycles. */
    const char *uops;
    const char *expected; /* as inference should give it; NULL for the same, "?" for none */
    unsigned stall;       /* cycles for which nothing else issues, as with microcode */
    UpperHalves upper_halves;
} SimulatedForm;

typedef struct {
    Scheduling scheduling;
    unsigned width;
    const SimulatedForm *forms;
    size_t form_count;
    Random noise;
} SimulatedCore;

enum { SIMULATED_WINDOW = 60, SIMULATED_PORTS = 128, WARM_LINES = 240, TIMED_LINES = 720, MOST_UOPS = 8 };
enum { TRANSITION_CYCLES = 350 };

typedef struct {
    char ports[MOST_UOPS];
    unsigned hold;
} SimulatedUop;

typedef struct {
    SimulatedUop waiting[SIMULATED_WINDOW];
    size_t count;
    unsigned free_at[SIMULATED_PORTS], queued[SIMULATED_PORTS];
    unsigned cycle;
} Backend;

static inline size_t read_uops(const char *text, SimulatedUop uops[MOST_UOPS]) {
    size_t count = 0;
    for (; *text; text += strcspn(text, " "), text += *text == ' ') {
        const size_t size = strcspn(text, " :");
        uops[count] = (SimulatedUop){.hold = text[size] == ':' ? (unsigned)(text[size + 1] - '0') : 1};
        memcpy(uops[count++].ports, text, size);
    }
    return count;
}

/* Takes the free port that the fewest other uops are waiting for. */
static inline bool try_start(Backend *backend, const SimulatedUop *uop) {
    size_t best = 0;
    for (const char *port = uop->ports; *port; port++)
        if (backend->free_at[(size_t)*port] <= backend->cycle &&
            (!best || backend->queued[(size_t)*port] < backend->queued[best]))
            best = (size_t)*port;
    backend->free_at[best] = backend->cycle + uop->hold;
    return best != 0;
}

static inline void start_waiting(Backend *backend) {
    size_t kept = 0;
    for (const SimulatedUop *uop = backend->waiting; uop < backend->waiting + backend->count; uop++) {
        if (!try_start(backend, uop))
            backend->waiting[kept++] = *uop;
        else
            for (const char *port = uop->ports; *port; port++)
                backend->queued[(size_t)*port]--;
    }
    backend->count = kept;
}

static inline bool try_issue(Backend *backend, Scheduling scheduling, const char *text) {
    SimulatedUop uops[MOST_UOPS];
    const size_t count = read_uops(text, uops);
    if (scheduling == RUNS_IN_ORDER) {
        Backend tried = *backend;
        for (size_t i = 0; i < count; i++)
            if (!try_start(&tried, &uops[i]))
                return false;
        *backend = tried;
        return true;
    }
    if (backend->count + count > SIMULATED_WINDOW)
        return false;
    for (SimulatedUop *uop = uops; uop < uops + count; uop++) {
        char best = uop->ports[0];
        for (const char *port = uop->ports; *port; port++)
            best = backend->queued[(size_t)*port] < backend->queued[(size_t)best] ? *port : best;
        if (scheduling == BINDS_AT_ISSUE)
            *uop = (SimulatedUop){{best}, uop->hold};
        for (const char *port = uop->ports; *port; port++)
            backend->queued[(size_t)*port]++;
        backend->waiting[backend->count++] = *uop;
    }
    return true;
}

/* Each of the core's forms stands for `variants` that are alike, as in a real catalogue. */
static inline double simulate(const SimulatedCore *core, const Mix *mix, size_t variants) {
    const size_t size = mix->counts[0] + mix->counts[1], warm = (WARM_LINES / size + 1) * size;
    const size_t groups = TIMED_LINES / size + 1;
    Backend backend = {0};
    unsigned start = 0, stalled_until = 0;
    for (size_t line = 0; line <= warm + groups * size; backend.cycle++) {
        start_waiting(&backend);
        for (unsigned slot = 0; slot < core->width && backend.cycle >= stalled_until; slot++, line++) {
            const bool is_second = (line + 1) * mix->counts[1] / size > line * mix->counts[1] / size;
            const SimulatedForm *const form = &core->forms[mix->forms[is_second] / variants];
            if (!try_issue(&backend, core->scheduling, form->uops))
                break;
            stalled_until = backend.cycle + form->stall;
            start = line == warm ? backend.cycle : start;
        }
    }
    const unsigned halves = core->forms[mix->forms[0] / variants].upper_halves |
                            core->forms[mix->forms[1] / variants].upper_halves;
    return (double)(backend.cycle - 1 - start) / (double)groups +
           (halves == (UPPER_HALVES_CLEAN | UPPER_HALVES_USED) ? TRANSITION_CYCLES : 0);
}

/* A few in a thousand either way, and one hasty timing in thirty is disturbed. */
static inline double add_noise(SimulatedCore *core, const Mix *mix, double cycles) {
    const bool is_disturbed = !mix->is_careful && random_next(&core->noise) % 30 == 0;
    return cycles * (1 + (mix->is_careful ? 0.001 : 0.002) * (double)random_gaussian(&core->noise) +
                     (is_disturbed ? 0.3 * fabs((double)random_signed(&core->noise)) : 0));
}

#endif
