/* Calibration: how long a cycle is just now, and whether this thread has its core to itself.
 *
 * On a core with two hardware threads, and so in most virtual machines, the other thread takes up to half of
 * the front end for a second or more at a time. No minimum over short workloads gets past that, and a chain
 * of adds does not feel it. A run of nops does, so a timing counts only between two calibrations at which
 * nops ran as fast as they do at the idle baseline. */
#ifndef PERFDB_MEASURE_TIMING_CALIBRATION_H
#define PERFDB_MEASURE_TIMING_CALIBRATION_H

#include "measure/harness.h"
#include "measure/machine.h"

/* A workload, sized to be just long enough for the clock. */
typedef struct {
    Workload workload;
    size_t repeats;
    double overhead; /* what a run of one repeat counts */
} BatchTimer;

BatchTimer batch_timer_start(const CycleCounter *counter, Workload workload);
/* The first of its runs also warms the caches. */
void batch_timer_update_overhead(const CycleCounter *counter, BatchTimer *timer);
/* The count for one repeat, without the cost of the call. */
double batch_timer_read(const CycleCounter *counter, const BatchTimer *timer);

typedef struct {
    double cycle; /* the count for one cycle */
    double nop;   /* cycles for one nop */
} Calibration;

enum { BASELINE_WINDOW = 32 };

/* The speed of nops on an unshared core, as far as the calibrations so far show it. Start from {0}. */
typedef struct {
    double nop;     /* the lowest steady cycles for one nop; 0 until there is one */
    unsigned epoch; /* goes up when `nop` falls, which shows that earlier timings were disturbed */
    double window[BASELINE_WINDOW];
    size_t window_count;
} IdleBaseline;

void baseline_update(IdleBaseline *baseline, const CoreKind *core, Calibration calibration);
/* Whether a timing between these two calibrations can be trusted. */
bool baseline_accepts(const IdleBaseline *baseline, Calibration before, Calibration after);

typedef enum {
    BASELINE_MISSING, /* there is none yet, or the core is known to be wider */
    BASELINE_UNCONFIRMED,
    BASELINE_CONFIRMED, /* nops have filled the core's known width */
} BaselineQuality;

/* Whether the baseline is that of an unshared core. */
BaselineQuality baseline_quality(const IdleBaseline *baseline, const CoreKind *core);

typedef struct {
    CycleCounter counter;
    BatchTimer chain, nops;
} Calibrator;

/* For the calling thread, which should be pinned. The holder calls calibrator_close. */
Calibrator calibrator_open(void);
Calibration calibrate(Calibrator *calibrator);
void calibrator_close(Calibrator *calibrator);

#endif
