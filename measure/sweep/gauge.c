#include "measure/sweep/gauge.h"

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

enum { CLOCK_STEPS_PER_PROBE = 200, FIXED_COST_TRIES = 3, STEADY_STREAK = 32 };

static const double SHORTEST_PROBE_NS = 4000;
static const double STEADY = 0.02;      /* how far the readings of a streak may differ */
static const double QUIET = 0.02;       /* and a quiet reading from the level */
static const double SAME_CLOCK = 0.015; /* and the cycles on both sides of a timing */
static const double FALL = 0.1;         /* a fall of the level that is more than noise */

/* The smallest step that the clock shows. */
static double clock_step(void) {
    double step = INFINITY;
    for (size_t i = 0; i < FIXED_COST_TRIES; i++) {
        const double start = harness_now();
        double end = start;
        while (!(end > start))
            end = harness_now();
        step = fmin(step, end - start);
    }
    return step;
}

Meter meter_start(const CycleCounter *counter, Probe probe) {
    const double wanted_ns = fmax(SHORTEST_PROBE_NS, (double)CLOCK_STEPS_PER_PROBE * clock_step());
    Meter meter = {probe, harness_size_batch(probe, wanted_ns), NAN};
    meter_tare(counter, &meter);
    return meter;
}

void meter_tare(const CycleCounter *counter, Meter *meter) {
    meter->fixed = NAN;
    for (size_t i = 0; i < FIXED_COST_TRIES; i++)
        meter->fixed = fmin(meter->fixed, harness_count(counter, meter->probe, 1));
}

double meter_read(const CycleCounter *counter, const Meter *meter) {
    return (harness_count(counter, meter->probe, 1 + meter->repeats) - meter->fixed) / (double)meter->repeats;
}

void quiet_learn(Quiet *quiet, Reading reading) {
    if (!(reading.nop > 0))
        return;
    quiet->streak_low = fmin(quiet->streak_low, reading.nop);
    quiet->streak_high = fmax(quiet->streak_high, reading.nop);
    if (quiet->streak == 0 || quiet->streak_high > quiet->streak_low * (1 + STEADY)) {
        quiet->streak_low = quiet->streak_high = reading.nop;
        quiet->streak = 0;
    }
    if (++quiet->streak < STEADY_STREAK)
        return;
    const double level = (quiet->streak_low + quiet->streak_high) / 2;
    quiet->epoch += level < quiet->level * (1 - FALL);
    quiet->level = quiet->level > 0 ? fmin(quiet->level, level) : level;
    quiet->streak = 0;
}

static bool is_near(double value, double wanted, double share) {
    return fabs(value - wanted) <= share * wanted;
}

bool quiet_between(const Quiet *quiet, Reading before, Reading after) {
    return is_near(before.nop, quiet->level, QUIET) && is_near(after.nop, quiet->level, QUIET) &&
           is_near(before.cycle, after.cycle, SAME_CLOCK);
}

QuietVerdict quiet_judge(const Quiet *quiet, const char *core) {
    /* Instructions renamed in a cycle, by the vendors' optimisation manuals, for cores with two threads.
     * Later Zens are at least as wide as Zen 3, but may be faster still at nops. */
    static const struct {
        const char *cores;
        double width;
        bool is_exact;
    } widths[] = {
        {"sandybridge ivybridge haswell broadwell skylake* cascadelake cooperlake", 4, true},
        {"znver[12] icelake* tigerlake rocketlake", 5, true},
        {"znver3 alderlake raptorlake meteorlake sapphirerapids emeraldrapids graniterapids*", 6, true},
        {"znver[456]", 6, false}};
    if (!(quiet->level > 0))
        return QUIET_NOT_YET;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (text_matches_any(span_of(widths[i].cores), span_of(core))) {
            const double share = 1 / quiet->level / widths[i].width;
            return share < 0.85                         ? QUIET_NOT_YET
                   : share > 0.98 && widths[i].is_exact ? QUIET_SURELY
                                                        : QUIET_PERHAPS;
        }
    return QUIET_PERHAPS;
}

static void run_nops(void *context, size_t repeats) {
    (void)context;
    for (size_t i = 0; i < repeats; i++)
        __asm__ volatile(ASM_REPEAT(NOPS_PER_REPEAT, NOP));
}

Gauge gauge_open(void) {
    Gauge gauge = {.counter = cycle_counter_open()};
    gauge.chain = meter_start(&gauge.counter, (Probe){arch_add_chain, NULL});
    gauge.nops = meter_start(&gauge.counter, (Probe){run_nops, NULL});
    return gauge;
}

Reading gauge_read(Gauge *gauge) {
    meter_tare(&gauge->counter, &gauge->nops);
    meter_tare(&gauge->counter, &gauge->chain);
    const double nop = meter_read(&gauge->counter, &gauge->nops) / NOPS_PER_REPEAT;
    const double cycle = meter_read(&gauge->counter, &gauge->chain) / ARCH_CHAIN_ADDS;
    return (Reading){cycle, nop / cycle};
}

void gauge_close(Gauge *gauge) {
    cycle_counter_close(&gauge->counter);
}
