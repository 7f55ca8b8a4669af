/* The amx suite: Apple's matrix unit. */
#include "measure/amx/amx.h"

#define NEEDS_APPLE "it needs Apple silicon under macOS, outside a virtual machine"

#ifdef __aarch64__

#include "base/process.h"

#include <signal.h>
#include <unistd.h>

enum { PROBE_WRONG = 1, PROBE_FAULTED = 2, PROBE_SECONDS = 20 };

/* A program that handles SIGILL may be imitating the unit. */
static bool faults_are_handled(void) {
    struct sigaction action;
    return sigaction(SIGILL, NULL, &action) == 0 && (action.sa_flags & SA_SIGINFO);
}

static void leave_quietly(int signal_number) {
    (void)signal_number;
    _exit(PROBE_FAULTED);
}

static int probe(void *context, int output) {
    (void)context;
    (void)output;
    /* Dying of the signal would leave a core file or a crash report. */
    if (!faults_are_handled())
        signal(SIGILL, leave_quietly);
    return amx_works() ? 0 : PROBE_WRONG;
}

/* No feature bit tells of the unit, so a child tries it. */
static bool amx_available(const SuiteValue *values, Buffer *found, Error *error) {
    (void)values;
    (void)found;
    ProcessResult result = {0};
    bool ok = process_run_function(probe, NULL, PROBE_SECONDS, &result, error);
    if (ok && !process_succeeded(&result))
        ok = FAIL(error, ERROR_ENVIRONMENT, "%s; " NEEDS_APPLE,
                  result.end == PROCESS_EXITED && result.code == PROBE_WRONG
                      ? "a trial FMA32 gave a wrong result"
                      : "AMX instructions fault here");
    process_result_release(&result);
    return ok;
}

static bool run_amx(Run *run, const SuiteValue *values, Error *error) {
    AmxState state;
    if (faults_are_handled())
        run_disqualify(run, "a SIGILL handler may be standing in for the AMX unit");
    return amx_measure_instructions(run, error) &&
           gemm_trace(run, &gemm_amx, amx_peak(&state), (size_t)values[GEMM_OPTION_SIZE].number, error);
}

#else

static bool amx_available(const SuiteValue *values, Buffer *found, Error *error) {
    (void)values;
    (void)found;
    return FAIL(error, ERROR_ENVIRONMENT, NEEDS_APPLE "; gemm is the same trace on the vector unit");
}

static bool run_amx(Run *run, const SuiteValue *values, Error *error) {
    (void)run;
    return amx_available(values, NULL, error);
}

#endif

const Suite amx_suite = {.name = "amx",
                         .summary = "Apple's matrix unit: its instructions, and the gemm trace on it",
                         .options = gemm_options,
                         .option_count = GEMM_OPTION_COUNT,
                         .each_core_kind = true,
                         .available = amx_available,
                         .run = run_amx};
