#include "measure/instruction.h"

enum { MAX_TRIES = 5 };

static const double SECONDS_PER_TRY = 0.07;
static const double STEADY_SPREAD = 0.01;

Figure instruction_cycles(const Run *run, Probe probe, size_t steps) {
    Figure best = harness_cycles(&run->counter, probe, SECONDS_PER_TRY);
    for (int tries = 1; tries < MAX_TRIES && !run->disqualified && !(best.spread <= STEADY_SPREAD); tries++) {
        const Figure next = harness_cycles(&run->counter, probe, SECONDS_PER_TRY);
        if (isnan(best.spread) || next.spread < best.spread)
            best = next;
    }
    return figure_scaled(best, 1.0 / (double)steps);
}

static double rounded(double value, double steps_per_unit) {
    return round(value * steps_per_unit) / steps_per_unit;
}

void instruction_report(Run *run, const InstructionFacts *facts, Figure latency, const char *latency_paths,
                        Figure rthroughput) {
    const KernelLabel label = {.kernel = facts->opcode};
    Cost cost = cost_unknown();
    cost.memory = facts->memory;
    cost.latency_paths = latency_paths;
    cost.rthroughput = rounded(rthroughput.value, 1000);
    cost.spread = rthroughput.spread;
    bool stable = rthroughput.spread <= INSTRUCTION_STABLE_SPREAD;
    if (latency.samples) {
        run_add_kernel(run, label, "latency", "cycles", latency);
        cost.latency = rounded(latency.value, 100);
        cost.spread = fmax(cost.spread, latency.spread);
        stable = stable && latency.spread <= INSTRUCTION_STABLE_SPREAD;
    }
    cost.spread = rounded(cost.spread, 10000);
    if (!stable) {
        cost.status = STATUS_NOISY;
        cost.reason = "repeated measurements disagreed; try again on an idle machine";
    }
    run_add_kernel(run, label, "rthroughput", "cycles", rthroughput);
    if (facts->work > 0)
        run_add_kernel(run, label, "rate", facts->rate_unit,
                       figure_scaled(figure_ratio(harness_clock(), rthroughput), facts->work));
    run_add_instruction(run, (Form){run->machine->isa, facts->opcode, "", facts->assembly}, cost,
                        facts->note);
}
