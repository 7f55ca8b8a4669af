#include "measure/sweep/settle.h"

#include "base/span.h"
#include "measure/host.h"

#include <math.h>

/* Two vector loads or stores in a cycle, or three scalar loads, are the core's limits. */
static bool is_at_a_limit(double cycles) {
    return cycles < 0.345 || fabs(cycles - 0.5) < 0.01;
}

bool settle_explains(double cycles, double yardstick) {
    return !is_at_a_limit(cycles) && !(fabs(yardstick - 0.5) < 0.01) && !(cycles > 1.15 * yardstick);
}

#ifdef __x86_64__
#define VECTOR_CLOBBERS                                                                                      \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",        \
        "xmm12", "xmm13", "xmm14", "xmm15"
#define ON_TWELVE(line) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" line "\n.endr"
#define BURST(line) "mov $120, %%ecx\n1:\n" ASM_REPEAT(16, ON_TWELVE(line)) "dec %%ecx\njnz 1b\nvzeroupper\n"

enum { YARDSTICK_FMAS = 16 * 12, YARDSTICK_REPEATS = 100 };

static const double SLOWEST_HELD_BACK = 1.3;
static _Alignas(32) const float zeros[8];

/* These bursts at three rates were found by trial. They only run before a timing, so they cannot make one too
 * fast. */
static void settle_zen(void) {
    __asm__ volatile("vzeroall\n" BURST("vaddps (%0), %%ymm15, %%ymm\\n")
                         BURST("vfmadd231ps (%0), %%ymm15, %%ymm\\n\nnop\nnop")
                             BURST("vfmadd231ps (%0), %%ymm15, %%ymm\\n\nnop")
                     :
                     : "r"(zeros)
                     : "cc", "memory", "rcx", VECTOR_CLOBBERS);
}

Settler settler_for(const CoreKind *core) {
    return span_starts(span_of(core->identity), "cpuid-amd") && cpu_has(FEATURE_AVX2_FMA) ? settle_zen : NULL;
}

static void run_yardstick(void *context, size_t repeats) {
    (void)context;
    __asm__ volatile("vzeroall\n1:\n" ASM_REPEAT(
                         16, ON_TWELVE("vfmadd231ps (%1), %%ymm15, %%ymm\\n")) "dec %0\njnz 1b\nvzeroupper"
                     : "+&r"(repeats)
                     : "r"(zeros)
                     : "cc", "memory", VECTOR_CLOBBERS);
}

static double read_yardstick(Gauge *gauge) {
    Meter meter = {.probe = {run_yardstick, NULL}, .repeats = YARDSTICK_REPEATS};
    meter_tare(&gauge->counter, &meter);
    const double counted = meter_read(&gauge->counter, &meter) / (double)YARDSTICK_FMAS;
    return counted / gauge_read(gauge).cycle;
}

bool settle_doubts(const CoreKind *core, Gauge *gauge, double cycles) {
    if (is_at_a_limit(cycles) || cycles > SLOWEST_HELD_BACK || !text_equal(core->name, "znver3") ||
        !settler_for(core))
        return false;
    /* Twice, since one disturbed reading can look like a fast state. */
    const double first = read_yardstick(gauge), second = read_yardstick(gauge);
    return settle_explains(cycles, first) || settle_explains(cycles, second);
}
#else
bool settle_doubts(const CoreKind *core, Gauge *gauge, double cycles) {
    (void)core, (void)gauge, (void)cycles;
    return false;
}

Settler settler_for(const CoreKind *core) {
    (void)core;
    return NULL;
}
#endif
