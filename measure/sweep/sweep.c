#include "measure/sweep/sweep.h"

#include "base/clock.h"
#include "measure/sweep/verdict.h"

/* A form that is noisy or in doubt goes to the back of the queue, and is measured anew at another time. */
enum { BATCH_FORMS = 200, ATTEMPTS = 3 };

static const double CHECKPOINT_SECONDS = 5;

typedef struct {
    const Sweep *sweep;
    Run *run;
    Runner runner;
    size_t first_row, first_refusal;
    ARRAY(const SweepForm *) queue;
    size_t next;        /* in the queue */
    size_t attempt;     /* from 1 */
    size_t attempt_end; /* where the next attempt starts in the queue */
} Sweeper;

static bool start_queue(Sweeper *sweeper, Error *error) {
    sweeper->run->result.rows.count = sweeper->first_row;
    sweeper->sweep->refusals->count = sweeper->first_refusal;
    sweeper->queue.count = sweeper->next = 0;
    sweeper->attempt = 1;
    sweeper->attempt_end = sweeper->sweep->count;
    for (size_t i = 0; i < sweeper->sweep->count; i++)
        if (!ARRAY_PUSH(&sweeper->queue, &sweeper->sweep->forms[i]))
            return FAIL_MEMORY(error);
    return true;
}

static bool time_batch(Sweeper *sweeper, const LoopSet *set, const Experiment *experiments, size_t count,
                       Tally *tallies, Error *error) {
    for (size_t round = 0; round < VERDICT_ROUNDS; round++) {
        for (size_t i = 0; i < count; i++)
            verdict_want(&experiments[i], tallies);
        if (!runner_time(&sweeper->runner, set->images, tallies, set->loops.count, error))
            return false;
    }
    return true;
}

static bool add_rows(Sweeper *sweeper, const Experiment *experiments, size_t count, const Tally *tallies,
                     Arena *arena, Error *error) {
    for (size_t i = 0; i < count; i++) {
        const SweepForm *const form = experiments[i].subject.source;
        const char *const refusal = experiments[i].subject.refusal;
        if (refusal && !ARRAY_PUSH(sweeper->sweep->refusals, (Refusal){&form->form, refusal}))
            return FAIL_MEMORY(error);
        if (refusal)
            continue;
        Verdict verdict = verdict_of(&experiments[i], tallies, arena);
        if (quiet_judge(&sweeper->runner.quiet, sweeper->runner.core->name) == QUIET_NOT_YET)
            verdict.note = arena_format(arena, "%s%sanother thread may have shared the core throughout",
                                        verdict.note ? verdict.note : "", verdict.note ? "; " : "");
        if (!arena_check(arena, error))
            return false;
        if (!verdict.is_worth_retrying || sweeper->attempt == ATTEMPTS)
            run_add_instruction(sweeper->run, form->form, verdict.cost, verdict.note);
        else if (!ARRAY_PUSH(&sweeper->queue, form))
            return FAIL_MEMORY(error);
    }
    return true;
}

static bool measure_batch(Sweeper *sweeper, Error *error) {
    const size_t left = sweeper->attempt_end - sweeper->next, count = left < BATCH_FORMS ? left : BATCH_FORMS;
    const unsigned epoch = sweeper->runner.quiet.epoch;
    LoopSet set = {0};
    const Experiment *const experiments = experiments_prepare(&set, sweeper->queue.items + sweeper->next,
                                                              count, sweeper->sweep->assembler, error);
    Tally *const tallies = ARENA_NEW(&set.pool.arena, Tally, set.loops.count + 1);
    bool ok = experiments && (tallies || FAIL_MEMORY(error)) &&
              time_batch(sweeper, &set, experiments, count, tallies, error);
    /* A quieter core than any before shows that all earlier rows were disturbed. */
    if (sweeper->runner.quiet.epoch != epoch && sweeper->next > 0) {
        ok = ok && start_queue(sweeper, error);
    } else if (ok) {
        ok = add_rows(sweeper, experiments, count, tallies, &set.pool.arena, error);
        sweeper->next += count;
    }
    loop_set_release(&set);
    return ok;
}

bool sweep_run(const Sweep *sweep, const CoreKind *core, Run *run, Error *error) {
    /* This records the core's clock. Only the child stays pinned, so the assembler may use every CPU. */
    run_enter(run, core);
    run_leave(run);
    Sweeper sweeper = {sweep,
                       run,
                       {.machine = run->machine, .core = core},
                       .first_row = run->result.rows.count,
                       .first_refusal = sweep->refusals->count};
    bool ok = start_queue(&sweeper, error);
    for (double kept = clock_seconds(); ok && sweeper.next < sweeper.queue.count;) {
        progress_report(sweep->progress, "measuring instructions",
                        run->result.rows.count - sweeper.first_row + sweep->refusals->count -
                            sweeper.first_refusal,
                        sweep->count);
        if (sweeper.next == sweeper.attempt_end) {
            sweeper.attempt++;
            sweeper.attempt_end = sweeper.queue.count;
        }
        ok = measure_batch(&sweeper, error);
        if (ok && sweep->checkpoint && clock_seconds() > kept + CHECKPOINT_SECONDS) {
            ok = sweep->checkpoint(sweep->context, run, error);
            kept = clock_seconds();
        }
    }
    if (sweeper.runner.quiet.level > 0)
        run_add_detail(run, arena_format(&run->result.arena, "%s.nops_per_cycle", core->name), "%.1f",
                       1 / sweeper.runner.quiet.level);
    if (sweeper.runner.has_looked_round && quiet_judge(&sweeper.runner.quiet, core->name) == QUIET_NOT_YET)
        progress_notice(sweep->progress, "the core never ran at its full width, so throughputs may be too "
                                         "slow; measure again when the machine is idle");
    ARRAY_RELEASE(&sweeper.queue);
    return ok;
}
