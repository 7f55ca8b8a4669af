#include "measure/timing/calibration.h"

#include "base/text.h"
#include "measure/host.h"

#include <math.h>

/* More than a loop buffer holds. One-byte nops would not fit Intel's uop cache. */
#define NOPS_PER_REPEAT 239
#ifdef __x86_64__
#define NOP ".byte 0x0f, 0x1f, 0x40, 0"
#else
#define NOP "nop"
#endif

enum { TICKS_PER_BATCH = 200, READINGS_PER_BATCH = 64, OVERHEAD_TRIES = 3 };

static const double SHORTEST_BATCH_NS = 2000;
static const double STEADY = 0.02;      /* how far the middle half of a window may differ */
static const double QUIET = 0.02;       /* and an accepted calibration from the baseline */
static const double SAME_CLOCK = 0.015; /* and the cycles on both sides of a timing */
static const double FALL = 0.1;         /* a fall of the baseline that is more than noise */

/* A clock that ticks more slowly than it can be read is off by a whole tick. A finer one is off by a part of
 * the time that a reading takes. */
static double shortest_batch(void) {
    double step = INFINITY;
    bool is_coarse = false;
    for (size_t i = 0; i < OVERHEAD_TRIES; i++) {
        const double start = harness_now();
        double end = harness_now();
        is_coarse |= !(end > start);
        while (!(end > start))
            end = harness_now();
        step = fmin(step, end - start);
    }
    return fmax(SHORTEST_BATCH_NS, step * (double)(is_coarse ? TICKS_PER_BATCH : READINGS_PER_BATCH));
}

BatchTimer batch_timer_start(const CycleCounter *counter, Workload workload) {
    BatchTimer timer = {workload, harness_size_batch(workload, shortest_batch()), NAN};
    batch_timer_update_overhead(counter, &timer);
    return timer;
}

void batch_timer_update_overhead(const CycleCounter *counter, BatchTimer *timer) {
    timer->overhead = NAN;
    for (size_t i = 0; i < OVERHEAD_TRIES; i++)
        timer->overhead = fmin(timer->overhead, harness_count(counter, timer->workload, 1));
}

double batch_timer_read(const CycleCounter *counter, const BatchTimer *timer) {
    return (harness_count(counter, timer->workload, 1 + timer->repeats) - timer->overhead) /
           (double)timer->repeats;
}

typedef struct {
    const char *cores;
    double nops;
    bool is_exact; /* else at least */
} NopRate;

/* Four-byte nops in a cycle, on cores with two threads. Mostly that is the width at rename, but Zen 4 runs
 * them in pairs, and InstLatx64 has Zen 1 at 4 or 5 and Sandy Bridge, which decodes them slowly, at 1. */
static const NopRate *find_nop_rate(const CoreKind *core) {
    static const NopRate rates[] = {
        {"sandybridge", 1, false},
        {"znver1", 4, false},
        {"ivybridge haswell broadwell skylake* cascadelake cooperlake", 4, true},
        {"znver2 icelake* tigerlake rocketlake", 5, true},
        {"znver3 alderlake raptorlake meteorlake sapphirerapids emeraldrapids graniterapids*", 6, true},
        {"znver4", 11.7, true},
        {"znver[56]", 6, false}};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (text_matches_any(span_of(rates[i].cores), span_of(core->detected)))
            return &rates[i];
    return NULL;
}

/* On Emerald Rapids the chain of adds is at times a third slower for a whole window, so that nops seem to
 * pass the core's width. No timing would meet such a baseline again. The first is believed, since a guest may
 * be told of a narrower core than it has. */
static bool is_too_wide(const IdleBaseline *baseline, const CoreKind *core, double nop) {
    return baseline_quality(baseline, core) == BASELINE_CONFIRMED &&
           1 / nop > ceil(find_nop_rate(core)->nops);
}

/* The ends of a window do not count: with a coarse clock it lasts longer than the time between interrupts. */
void baseline_update(IdleBaseline *baseline, const CoreKind *core, Calibration calibration) {
    if (!(calibration.nop > 0))
        return;
    baseline->window[baseline->window_count++] = calibration.nop;
    if (baseline->window_count < BASELINE_WINDOW)
        return;
    baseline->window_count = 0;
    const Measurement level = measurement_of(baseline->window, BASELINE_WINDOW);
    if (level.spread > STEADY || (level.value < baseline->nop && is_too_wide(baseline, core, level.value)))
        return;
    baseline->epoch += level.value < baseline->nop * (1 - FALL);
    baseline->nop = baseline->nop > 0 ? fmin(baseline->nop, level.value) : level.value;
}

static bool is_near(double value, double wanted, double share) {
    return fabs(value - wanted) <= share * wanted;
}

bool baseline_accepts(const IdleBaseline *baseline, Calibration before, Calibration after) {
    return is_near(before.nop, baseline->nop, QUIET) && is_near(after.nop, baseline->nop, QUIET) &&
           is_near(before.cycle, after.cycle, SAME_CLOCK);
}

BaselineQuality baseline_quality(const IdleBaseline *baseline, const CoreKind *core) {
    if (!(baseline->nop > 0))
        return BASELINE_MISSING;
    const NopRate *const rate = find_nop_rate(core);
    if (!rate)
        return BASELINE_UNCONFIRMED;
    const double share = 1 / baseline->nop / rate->nops;
    return share < 0.85                     ? BASELINE_MISSING
           : share > 0.98 && rate->is_exact ? BASELINE_CONFIRMED
                                            : BASELINE_UNCONFIRMED;
}

static void run_nops(void *context, size_t repeats) {
    (void)context;
    for (size_t i = 0; i < repeats; i++)
        __asm__ volatile(ASM_REPEAT(NOPS_PER_REPEAT, NOP));
}

Calibrator calibrator_open(void) {
    Calibrator calibrator = {.counter = cycle_counter_open()};
    calibrator.chain = batch_timer_start(&calibrator.counter, (Workload){arch_add_chain, NULL});
    calibrator.nops = batch_timer_start(&calibrator.counter, (Workload){run_nops, NULL});
    return calibrator;
}

Calibration calibrate(Calibrator *calibrator) {
    batch_timer_update_overhead(&calibrator->counter, &calibrator->nops);
    batch_timer_update_overhead(&calibrator->counter, &calibrator->chain);
    const double nop = batch_timer_read(&calibrator->counter, &calibrator->nops) / NOPS_PER_REPEAT;
    const double cycle = batch_timer_read(&calibrator->counter, &calibrator->chain) / ARCH_CHAIN_ADDS;
    return (Calibration){cycle, nop / cycle};
}

void calibrator_close(Calibrator *calibrator) {
    cycle_counter_close(&calibrator->counter);
}
