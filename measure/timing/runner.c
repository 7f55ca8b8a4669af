#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include "measure/timing/runner.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/process.h"
#include "measure/timing/slow_states.h"

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { AGREEING_VISITS = 3, MIN_VISITS = 4, STRAY_VISITS = 1, SAMPLES_PER_VISIT = 3, HANG_SECONDS = 2 };
enum { SIGNAL_STACK_SIZE = 256 * 1024, FAULT_STATUS = 128 };

static const double AGREEMENT = 0.02, AGREEMENT_CYCLES = 0.015;
static const double ALIKE = 0.01;
static const double BASELINE_SECONDS = 1;   /* for a quiet moment, before anything is timed */
static const double HURRIED_SHARE = 0.3;    /* of that wait */
static const double VISIT_SECONDS = 0.01;   /* before another CPU is tried */
static const double GIVE_UP_SECONDS = 5;    /* without one undisturbed visit */
static const double DEADLINE_SECONDS = 120; /* after which the child stops, and twice which it is killed */

void timing_add_visit(LoopTiming *timing, double cycles) {
    size_t at = timing->visit_count++;
    for (; at > 0 && timing->visits[at - 1] > cycles; at--)
        timing->visits[at] = timing->visits[at - 1];
    timing->visits[at] = cycles;
}

static bool visits_agree(const double *visits, size_t count, Measurement *figure) {
    const double range = visits[count - 1] - visits[0], middle = visits[(count - 1) / 2];
    *figure = (Measurement){middle, range / middle, count};
    return range <= fmax(AGREEMENT * middle, AGREEMENT_CYCLES);
}

/* Most loops give the same figure every time. Some have slower states that last a while, so they get all
 * their visits, and the lowest give the figure if they agree. */
static bool is_stable(const LoopTiming *timing, Measurement *figure) {
    const size_t count = timing->visit_count;
    if (count >= MIN_VISITS && visits_agree(timing->visits, count > MIN_VISITS ? count - 1 : count, figure))
        return true;
    LoopTiming copy = *timing;
    *figure = measurement_of(copy.visits, count);
    Measurement lowest;
    for (size_t i = 0; count == MAX_VISITS && i <= STRAY_VISITS; i++)
        if (visits_agree(timing->visits + i, AGREEING_VISITS, &lowest)) {
            figure->value = lowest.value;
            return true;
        }
    return false;
}

TimingStatus timing_result(const LoopTiming *timing, Measurement *cycles) {
    const TimingStatus status = is_stable(timing, cycles) ? TIMING_STABLE : TIMING_UNSTABLE;
    return timing->signal ? TIMING_FAULTED : timing->visit_count ? status : TIMING_MISSING;
}

bool timing_is_doubtful(const LoopTiming *timing) {
    Measurement figure;
    is_stable(timing, &figure);
    return timing->has_slow_state_visit && figure.value > timing->lowest_unaffected * (1 + 2 * AGREEMENT);
}

static bool needs_visit(const LoopImage *image, const LoopTiming *timing) {
    Measurement figure;
    return timing->is_wanted && !image->failure && !timing->signal &&
           timing->visit_count < (image->is_brief ? 1 : MAX_VISITS) &&
           (timing->visit_count < timing->least_visits || !is_stable(timing, &figure));
}

/* Shared with the child, so that its work outlives it. */
typedef struct {
    LoopRunner runner;
    size_t current; /* the loop that is running, or `count` */
    size_t count;
    LoopTiming timings[];
} SharedTimings;

typedef struct {
    SharedTimings *shared;
    const LoopImage *images;
    Calibrator calibrator;
    Calibration latest; /* it also serves as the one before the next timing */
    Sandbox sandbox;
    WarmUp warm_up;
    pid_t parent; /* an orphan stops, since it would disturb the next run */
} TimingChild;

static sigjmp_buf after_fault;

void runner_abandon(int signal) {
    siglongjmp(after_fault, signal);
}

/* A confined loop may have written anywhere, so a new child takes over. The pointer hides that the call does
 * not return, at which AddressSanitizer would make system calls. */
static void leave_at_fault(int signal) {
    void (*const volatile leave)(int status) = _exit;
    leave(FAULT_STATUS + signal);
}

/* On a stack of its own, since loops move the stack pointer. */
static bool catch_faults(void (*handler)(int signal)) {
    static const int signals[] = {SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    static char stack[SIGNAL_STACK_SIZE];
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    bool ok = sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0;
    for (size_t i = 0; ok && i < COUNT_OF(signals); i++)
        ok = sigaction(signals[i], &action, NULL) == 0;
    return ok;
}

static void take_cpu(LoopRunner *runner, size_t turn) {
    runner->turn = turn;
    machine_pin(runner->machine, runner->core->first_cpu + turn % runner->core->cpu_count);
}

static Calibration recalibrate(TimingChild *child) {
    SharedTimings *const shared = child->shared;
    const unsigned epoch = shared->runner.baseline.epoch;
    child->latest = calibrate(&child->calibrator);
    baseline_update(&shared->runner.baseline, shared->runner.core, child->latest);
    if (shared->runner.baseline.epoch != epoch)
        for (size_t i = 0; i < shared->count; i++)
            shared->timings[i] = (LoopTiming){.is_wanted = shared->timings[i].is_wanted,
                                              .least_visits = shared->timings[i].least_visits,
                                              .signal = shared->timings[i].signal};
    return child->latest;
}

/* Where the core's width is known, a quiet moment can be told from a steadily shared one, and is worth a
 * wait. */
static bool has_waited_enough(const LoopRunner *runner, double seconds) {
    const BaselineQuality quality = baseline_quality(&runner->baseline, runner->core);
    const double patience = quality == BASELINE_UNCONFIRMED ? BASELINE_SECONDS : 2 * GIVE_UP_SECONDS;
    return quality == BASELINE_CONFIRMED || seconds > patience * (runner->is_hurried ? HURRIED_SHARE : 1);
}

static void seek_baseline(TimingChild *child) {
    LoopRunner *const runner = &child->shared->runner;
    for (const double start = clock_seconds();
         getppid() == child->parent && !has_waited_enough(runner, clock_seconds() - start);) {
        take_cpu(runner, runner->turn + 1);
        for (const double end = clock_seconds() + VISIT_SECONDS; clock_seconds() < end;)
            recalibrate(child);
    }
    runner->has_sought_baseline = true;
}

static bool are_alike(double one, double other) {
    return fabs(one - other) < ALIKE * one;
}

/* One sample is enough if it confirms the lowest visit. The median of three lies between any two of them,
 * so a third sample adds nothing to two that are alike. */
static bool is_enough(const double *samples, size_t count, const LoopTiming *timing) {
    if (count == 1)
        return timing->visit_count && are_alike(samples[0], timing->visits[0]);
    return count == SAMPLES_PER_VISIT || (count == 2 && are_alike(samples[0], samples[1]));
}

/* Cycles for one instance of the loaded loop, or NAN if no moment was quiet. The loop goes on running while
 * this waits, so that wide vector units stay awake and the clock stays where the loop puts it. */
static double sample(TimingChild *child, const LoopImage *image, LoopTiming *timing) {
    const CycleCounter *const counter = &child->calibrator.counter;
    BatchTimer timer = {image->load ? image->workload : (Workload){sandbox_run, &child->sandbox},
                        timing->repeats, NAN};
    if (!timer.repeats)
        timing->repeats = timer.repeats = batch_timer_start(counter, timer.workload).repeats;
    double samples[SAMPLES_PER_VISIT];
    size_t count = 0;
    const double end = clock_seconds() + VISIT_SECONDS;
    for (size_t turn = 0; !is_enough(samples, count, timing); turn++) {
        if (turn > 2 * (size_t)SAMPLES_PER_VISIT && clock_seconds() > end)
            return NAN;
        if (image->is_throughput && child->warm_up)
            child->warm_up();
        batch_timer_update_overhead(counter, &timer);
        const double counted = batch_timer_read(counter, &timer) / (double)image->instances;
        const Calibration before = child->latest, after = recalibrate(child);
        if (counted > 0 && baseline_accepts(&child->shared->runner.baseline, before, after))
            samples[count++] = 2 * counted / (before.cycle + after.cycle);
    }
    return measurement_of(samples, count).value;
}

/* False if the core was not quiet. */
static bool visit(TimingChild *child, size_t index) {
    LoopTiming *const timing = &child->shared->timings[index];
    child->shared->current = index;
    const int number = sigsetjmp(after_fault, 1); /* NOLINT(cert-msc22-c): every POSIX system allows it */
    if (number) {
        timing->signal = number;
        return true;
    }
    alarm(HANG_SECONDS);
    const LoopImage *const image = &child->images[index];
    const double cycles = sample(child, image, timing);
    if (isnan(cycles))
        return false;
    timing_add_visit(timing, cycles);
    if (image->is_throughput && image->accesses_memory &&
        slow_state_suspected(child->shared->runner.core, &child->calibrator, cycles))
        timing->has_slow_state_visit = true;
    else if (timing->lowest_unaffected == 0 || cycles < timing->lowest_unaffected)
        timing->lowest_unaffected = cycles;
    return true;
}

/* One visit to each loop in turn, so that a loop's visits lie far apart. Gives an errno value. */
static int visit_all(TimingChild *child) {
    SharedTimings *const shared = child->shared;
    const double start = clock_seconds();
    double progressed = start;
    for (size_t index = 0, passed = 0; passed < shared->count; index = (index + 1) % shared->count) {
        passed++;
        const LoopImage *const image = &child->images[index];
        if (!needs_visit(image, &shared->timings[index]))
            continue;
        passed = 0;
        if (!(image->load ? image->load(image->workload.context) : sandbox_load(&child->sandbox, image)))
            return errno;
        const bool has_progressed = visit(child, index);
        alarm(0);
        shared->current = shared->count;
        const double now = clock_seconds();
        if (has_progressed)
            progressed = now;
        else
            take_cpu(&shared->runner, shared->runner.turn + 1);
        if (getppid() != child->parent || now > progressed + GIVE_UP_SECONDS ||
            now > start + DEADLINE_SECONDS)
            break;
    }
    return 0;
}

static int child_main(void *context, int output) {
    TimingChild *const child = context;
    LoopRunner *const runner = &child->shared->runner;
    (void)output;
    take_cpu(runner, runner->turn);
    if (!catch_faults(runner->confine ? leave_at_fault : runner_abandon) || !sandbox_open(&child->sandbox))
        return errno;
    child->calibrator = calibrator_open();
    child->warm_up = slow_state_warm_up(runner->core);
    if (!runner->has_sought_baseline)
        seek_baseline(child);
    const int failure =
        !runner->confine || runner->confine(runner->confine_context) ? visit_all(child) : errno;
    calibrator_close(&child->calibrator);
    sandbox_close(&child->sandbox);
    return failure;
}

/* A loop that kills the child despite its signal handlers is marked as faulted, and a new child goes on. */
static bool run_children(TimingChild *child, Error *error) {
    SharedTimings *const shared = child->shared;
    for (;;) {
        ProcessResult result = {0};
        shared->current = shared->count;
        const bool ran = process_run_function(child_main, child, 2 * DEADLINE_SECONDS, &result, error);
        const ProcessEnd end = result.end;
        const int code = result.code;
        process_result_release(&result);
        if (!ran || (end == PROCESS_EXITED && code == 0))
            return ran;
        if (shared->current == shared->count)
            return FAIL(error, ERROR_ENVIRONMENT,
                        "cannot run generated code: %s; check that this system lets a program make memory "
                        "executable",
                        end == PROCESS_EXITED ? strerror(code) : strsignal(code));
        shared->timings[shared->current].signal = end == PROCESS_SIGNALLED ? code
                                                  : end == PROCESS_EXITED && code > FAULT_STATUS
                                                      ? code - FAULT_STATUS
                                                      : SIGALRM;
    }
}

bool runner_time(LoopRunner *runner, const LoopImage *images, LoopTiming *timings, size_t count,
                 Error *error) {
    bool is_needed = false;
    for (size_t i = 0; i < count; i++)
        is_needed |= needs_visit(&images[i], &timings[i]);
    if (!is_needed)
        return true;
    const size_t size = sizeof(SharedTimings) + count * sizeof *timings;
    SharedTimings *const shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL_MEMORY(error);
    shared->runner = *runner;
    shared->count = count;
    memcpy(shared->timings, timings, count * sizeof *timings);
    const bool ok =
        run_children(&(TimingChild){.shared = shared, .images = images, .parent = getpid()}, error);
    *runner = shared->runner;
    memcpy(timings, shared->timings, count * sizeof *timings);
    munmap(shared, size);
    return ok;
}
