#include "measure/sweep/settle.h"

#include "base/span.h"
#include "measure/host.h"

#ifdef __x86_64__
#define ON_TWELVE(line) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" line "\n.endr"
#define BURST(line) "mov $120, %%ecx\n1:\n" ASM_REPEAT(16, ON_TWELVE(line)) "dec %%ecx\njnz 1b\nvzeroupper\n"

/* Zen 3 falls into states in which loops that keep its load pipes busy run up to 70% slower. They outlast the
 * loop, and change at interrupts. AMD does not describe them; these bursts at three rates were found by trial
 * to bring the fastest state back. They only run before a timing, so they cannot make one too fast. */
static void settle_zen(void) {
    static _Alignas(32) const float zeros[8];
    __asm__ volatile("vzeroall\n" BURST("vaddps (%0), %%ymm15, %%ymm\\n")
                         BURST("vfmadd231ps (%0), %%ymm15, %%ymm\\n\nnop\nnop")
                             BURST("vfmadd231ps (%0), %%ymm15, %%ymm\\n\nnop")
                     :
                     : "r"(zeros)
                     : "cc", "memory", "rcx", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

Settler settler_for(const CoreKind *core) {
    return span_starts(span_of(core->identity), "cpuid-amd") && cpu_has(FEATURE_AVX2_FMA) ? settle_zen : NULL;
}
#else
Settler settler_for(const CoreKind *core) {
    (void)core;
    return NULL;
}
#endif
