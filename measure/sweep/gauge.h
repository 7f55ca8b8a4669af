/* Tells how long a cycle is just now, and whether this thread has its core to itself.
 *
 * On a core with two hardware threads, and so in most virtual machines, the other thread takes up to half of
 * the front end for a second or more at a time. No minimum over short probes gets past that, and a chain of
 * adds does not feel it. A run of nops does, so a timing counts only between two readings at which nops ran
 * as fast as they ever steadily have. */
#ifndef PERFDB_MEASURE_SWEEP_GAUGE_H
#define PERFDB_MEASURE_SWEEP_GAUGE_H

#include "measure/harness.h"

/* A probe, sized to be just long enough for the clock. */
typedef struct {
    Probe probe;
    size_t repeats;
    double fixed; /* what a run of one repeat counts */
} Meter;

Meter meter_start(const CycleCounter *counter, Probe probe);
/* Measures `fixed` again. The first of its runs also warms the caches. */
void meter_tare(const CycleCounter *counter, Meter *meter);
/* The count for one repeat, without the cost of the call. */
double meter_read(const CycleCounter *counter, const Meter *meter);

typedef struct {
    double cycle; /* the count for one cycle */
    double nop;   /* cycles for one nop */
} Reading;

/* What the readings so far have shown. Start from {0}. */
typedef struct {
    double level;   /* the lowest steady cycles for one nop; 0 until there is one */
    unsigned epoch; /* goes up when the level falls, which shows that earlier tallies were disturbed */
    double streak_low, streak_high;
    size_t streak;
} Quiet;

void quiet_learn(Quiet *quiet, Reading reading);
/* Whether a timing between these two readings can be trusted. */
bool quiet_between(const Quiet *quiet, Reading before, Reading after);

typedef enum {
    QUIET_NOT_YET, /* there is no level, or the core is known to be wider */
    QUIET_PERHAPS,
    QUIET_SURELY, /* nops have filled the core's known width */
} QuietVerdict;

/* Whether the level is that of an unshared core. `core` is LLVM's name. */
QuietVerdict quiet_judge(const Quiet *quiet, const char *core);

typedef struct {
    CycleCounter counter;
    Meter chain, nops;
} Gauge;

/* For the calling thread, which should be pinned. The holder calls gauge_close. */
Gauge gauge_open(void);
Reading gauge_read(Gauge *gauge);
void gauge_close(Gauge *gauge);

#endif
