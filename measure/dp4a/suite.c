/* dp4a: does the 8-bit dot product reach hardware, and what does it gain? */
#include "measure/suite.h"
#include "measure/dp4a/engine.h"

static const SuiteOption options[] = {
    {"matrix", "rows and columns of the weights", false, DP4A_SIZE_STEP, DP4A_MAX_SIZE, DP4A_SIZE_STEP, 4096},
};

/* The scalar method runs on any CPU, so there is always something to measure. */
static bool available(const SuiteValue *values, Buffer *found, Error *error) {
    (void)values;
    dp4a_cpu_list(found);
    dp4a_vulkan_list(found);
    dp4a_cuda_list(found);
    return buffer_check(found, error);
}

static bool measure_gpus(const Dp4aJob *job, Error *error) {
    const Machine *machine = job->run->machine;
    /* Once is enough on a mixed-core chip. */
    for (const CoreKind *kind = machine->kinds; kind < job->run->core; kind++)
        if (machine_measures(machine, kind))
            return true;
    machine_unpin(machine);
    return dp4a_vulkan_measure(job, error) && dp4a_cuda_measure(job, error);
}

static bool run_suite(Run *run, const SuiteValue *values, Error *error) {
    Dp4aJob job = {.run = run};
    const bool ok = dp4a_problem_make_probe(&job.probe, error) &&
                    dp4a_problem_make(&job.product, (size_t)values[0].number, error) &&
                    dp4a_cpu_measure(&job, error) && measure_gpus(&job, error);
    dp4a_problem_release(&job.probe);
    dp4a_problem_release(&job.product);
    return ok;
}

const Suite dp4a_suite = {
    .name = "dp4a",
    .summary = "the 8-bit dot product on the CPU, Vulkan and CUDA",
    .options = options,
    .option_count = COUNT_OF(options),
    .each_core_kind = true,
    .available = available,
    .run = run_suite,
};
