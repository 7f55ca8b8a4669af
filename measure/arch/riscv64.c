#include "base/file.h"
#include "measure/host.h"

enum { CPUINFO_LIMIT = 4 * 1024 * 1024 };

bool cpu_has(CpuFeature feature) {
    (void)feature;
    return false;
}

void arch_describe(Machine *machine) {
    machine->isa = ISA_RISCV64;
}

CoreIdentity arch_identity(int number) {
    Buffer cpuinfo = {0};
    Error error;
    if (!file_read("/proc/cpuinfo", CPUINFO_LIMIT, &cpuinfo, &error))
        buffer_truncate(&cpuinfo, 0);
    const CoreIdentity identity = identity_from_riscv_cpuinfo(buffer_span(&cpuinfo), number);
    buffer_release(&cpuinfo);
    return identity;
}

void arch_add_chain(void *context, size_t repeats) {
    static const volatile uint64_t addend = 1;
    uint64_t sum = addend;
    (void)context;
    __asm__ volatile("1: addi %[left], %[left], -1\n" ASM_REPEAT(
                         ARCH_CHAIN_ADDS, "add %[sum], %[sum], %[addend]") "bnez %[left], 1b"
                     : [sum] "+&r"(sum), [left] "+&r"(repeats)
                     : [addend] "r"(addend));
}
