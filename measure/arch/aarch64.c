#include "measure/host.h"

#ifdef __APPLE__

static bool has_dot_product(void) {
    /* The sysctl came with macOS 12, but every Apple silicon Mac has the instructions. */
    return true;
}

#else

#include <sys/auxv.h>

enum { HWCAP_BIT_CPUID = 11, HWCAP_BIT_DOT_PRODUCT = 20 };

static bool has_capability(unsigned index) {
    return (getauxval(AT_HWCAP) >> index) & 1U;
}

static bool has_dot_product(void) {
    return has_capability(HWCAP_BIT_DOT_PRODUCT);
}

CoreIdentity arch_identity(int number) {
    int64_t midr = 0;
    if (has_capability(HWCAP_BIT_CPUID)) {
        /* The kernel traps this and answers for the CPU that the thread is on. */
        __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    } else {
        char line[MACHINE_TEXT_SIZE];
        platform_read_cpu_file(number, "regs/identification/midr_el1", line);
        if (!span_to_integer(span_of(line), &midr))
            midr = 0;
    }
    return identity_from_midr((uint64_t)midr);
}

#endif

bool cpu_has(CpuFeature feature) {
    return feature == FEATURE_NEON || (feature == FEATURE_SDOT && has_dot_product());
}

void arch_describe(Machine *machine) {
    machine->isa = ISA_AARCH64;
#ifndef __APPLE__
    /* QEMU's own CPU model, which also shows where it emulates a whole system. */
    if (span_is(span_of(arch_identity(0).text), "midr-00-051"))
        machine->emulator = "QEMU";
#endif
}

void arch_add_chain(void *context, size_t repeats) {
    static const volatile uint64_t addend = 1;
    uint64_t sum = addend;
    (void)context;
    /* The counter comes first, where an in-order core issues it beside an add. */
    __asm__ volatile(".p2align 4\n1: subs %[left], %[left], #1\n" ASM_REPEAT(
                         ARCH_CHAIN_ADDS, "add %[sum], %[sum], %[addend]") "b.ne 1b"
                     : [sum] "+&r"(sum), [left] "+&r"(repeats)
                     : [addend] "r"(addend)
                     : "cc");
}
