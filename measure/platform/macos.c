#include "measure/harness.h"
#include "measure/host.h"

#include <pthread.h>
#include <pthread/qos.h>
#include <sys/sysctl.h>
#include <time.h>

double harness_now(void) {
    return (double)clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

/* User-interactive work prefers the performance cores, and background work keeps to the others. */
bool machine_pin(const Machine *machine, size_t index) {
    const bool fastest = index < machine->kinds[0].cpu_count;
    return pthread_set_qos_class_self_np(fastest ? QOS_CLASS_USER_INTERACTIVE : QOS_CLASS_BACKGROUND, 0) == 0;
}

void machine_unpin(const Machine *machine) {
    (void)machine;
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}

static uint32_t sysctl_number(const char *name) {
    uint32_t value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) == 0 ? value : 0;
}

static CoreIdentity level_identity(size_t level) {
#ifdef __aarch64__
    return identity_from_cpufamily(sysctl_number("hw.cpufamily"), level);
#else
    (void)level;
    return arch_identity(0);
#endif
}

size_t platform_list_cpus(CpuFacts *cpus) {
    /* Quality of service reaches only the fastest and the slowest level. macOS 11 lists no levels. */
    const uint32_t levels = sysctl_number("hw.nperflevels");
    const size_t total = sysctl_number("hw.logicalcpu");
    const size_t fastest = levels > 1 ? sysctl_number("hw.perflevel0.logicalcpu") : total;
    size_t count = 0;
    for (; count < total && count < MACHINE_MAX_CPUS; count++)
        cpus[count] = (CpuFacts){.number = (int)count, .identity = level_identity(count < fastest ? 0 : 1)};
    return count;
}

void platform_describe(Machine *machine) {
    size_t size = sizeof machine->cpu - 1;
    if (!machine->cpu[0] && sysctlbyname("machdep.cpu.brand_string", machine->cpu, &size, NULL, 0) != 0)
        machine->cpu[0] = '\0';
    if (sysctl_number("sysctl.proc_translated"))
        machine->emulator = "Rosetta";
}

int platform_open_cycles(void) {
    return -1;
}
