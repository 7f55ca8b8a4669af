/* The timing engine alone, on hand-written loops. Machines that are not at hand are replayed from their
 * readings. */
#include "timing_fixture.h"

#include "base/file.h"
#include "measure/host.h"
#include "measure/timing/slow_states.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>

TEST(visits_that_agree_give_a_figure) {
    Measurement figure;
    const LoopTiming steady = TIMING(3.01, 3.0, 2.99, 3.02), short_of_visits = TIMING(3, 3);
    assert_int_equal(timing_result(&steady, &figure), TIMING_STABLE);
    assert_float_equal(figure.value, 3, 0.011);
    assert_int_equal(timing_result(&short_of_visits, &figure), TIMING_UNSTABLE);
    const LoopTiming disturbed = TIMING(4, 3, 5, 3.01, 9, 3.5, 3, 4, 4, 4, 4, 4, 6, 7, 8);
    assert_int_equal(timing_result(&disturbed, &figure), TIMING_STABLE);
    assert_float_equal(figure.value, 3, 0.011);
}

static const CoreKind UNKNOWN_CORE = {0};

static void feed_on(const CoreKind *core, IdleBaseline *baseline, double nop, size_t count) {
    for (size_t i = 0; i < count; i++)
        baseline_update(baseline, core, (Calibration){1, nop});
}

static void feed(IdleBaseline *baseline, double nop, size_t count) {
    feed_on(&UNKNOWN_CORE, baseline, nop, count);
}

/* A CPU of that identity, which --core has given another core's name. */
static CoreKind misnamed(CoreIdentity identity, const char *name) {
    Machine machine = {.isa = ISA_X86_64};
    machine_group(&machine, &(CpuFacts){.identity = identity}, 1);
    ASSERT_DONE(machine_choose_cores(&machine, &(TextList){&name, 1, 1}, &error));
    assert_string_equal(machine.kinds[0].name, name);
    return machine.kinds[0];
}

static const CoreIdentity ZEN_1 = {"cpuid-amd-17-01-1"}, ZEN_3 = {"cpuid-amd-19-01-1"},
                          ZEN_4 = {"cpuid-amd-19-11-1"}, SANDY_BRIDGE = {"cpuid-intel-06-2a-7"},
                          GRACEMONT = {"cpuid-intel-06-be-0"};

static BaselineQuality quality_on(CoreIdentity identity, double nop) {
    const CoreKind core = misnamed(identity, "alderlake");
    IdleBaseline baseline = {0};
    feed(&baseline, nop, 100);
    return baseline_quality(&baseline, &core);
}

TEST(a_core_is_held_to_its_own_speed_of_nops) {
    assert_int_equal(quality_on(ZEN_1, 0.25), BASELINE_UNCONFIRMED);
    assert_int_equal(quality_on(ZEN_1, 0.5), BASELINE_MISSING);
    assert_int_equal(quality_on(SANDY_BRIDGE, 0.92), BASELINE_UNCONFIRMED);
    assert_int_equal(quality_on(ZEN_3, 0.17), BASELINE_CONFIRMED);
    assert_int_equal(quality_on(ZEN_3, 0.33), BASELINE_MISSING);
    assert_int_equal(quality_on(ZEN_4, 0.085), BASELINE_CONFIRMED);
    assert_int_equal(quality_on(ZEN_4, 0.17), BASELINE_MISSING);
    assert_int_equal(quality_on(GRACEMONT, 0.33), BASELINE_UNCONFIRMED);
}

TEST(a_slow_chain_of_adds_does_not_widen_a_known_core) {
    const CoreKind core = misnamed((CoreIdentity){"cpuid-intel-06-cf-2"}, "mybox");
    const Calibration idle = {1, 1 / 5.95};
    IdleBaseline baseline = {0};
    feed_on(&core, &baseline, idle.nop, 100);
    feed_on(&core, &baseline, 1 / 7.9, 100);
    assert_true(baseline_accepts(&baseline, idle, idle));
    assert_int_equal(baseline.epoch, 0);
    /* A guest that is told of a narrower core than it has still finds a baseline. */
    baseline = (IdleBaseline){0};
    feed_on(&core, &baseline, 1 / 7.9, 100);
    assert_int_equal(baseline_quality(&baseline, &core), BASELINE_CONFIRMED);
}

TEST(slow_states_go_by_the_cpu_and_not_by_its_name) {
    const CoreKind zen_3 = misnamed(ZEN_3, "mybox"), zen_4 = misnamed(ZEN_4, "znver3");
    assert_true(slow_states_occur(&zen_3));
    assert_false(slow_states_occur(&zen_4));
    assert_null(slow_state_warm_up(&zen_4));
}

/* What a batch of 230 ticks reads on a 1 MHz clock, when an interrupt takes 20 of every 4,000. */
static double coarse_reading(double *now) {
    const double start = *now;
    *now += 230.37;
    *now += floor(*now / 4000) > floor(start / 4000) ? 20 : 0;
    return floor(*now) - floor(start);
}

TEST(a_coarse_clock_finds_its_baseline_between_interrupts) {
    IdleBaseline baseline = {0};
    Calibration before = {0};
    double now = 0;
    size_t accepted = 0;
    for (size_t i = 0; i < 200; i++) {
        const double nops = coarse_reading(&now), cycle = coarse_reading(&now);
        const Calibration after = {cycle, 0.5 * nops / cycle};
        baseline_update(&baseline, &UNKNOWN_CORE, after);
        accepted += baseline_accepts(&baseline, before, after);
        before = after;
    }
    assert_float_equal(baseline.nop, 0.5, 0.005);
    assert_in_range(accepted, 100, 160);
}

TEST(only_timings_between_quiet_readings_count) {
    const Calibration shared = {1, 0.33}, alone = {1, 0.17}, slower_clock = {1.1, 0.17};
    IdleBaseline baseline = {0};
    assert_false(baseline_accepts(&baseline, alone, alone));
    feed(&baseline, shared.nop, 100);
    /* An interrupt in the add chain makes nops look fast, but not for long. */
    feed(&baseline, 0.02, 3);
    assert_true(baseline_accepts(&baseline, shared, shared));
    assert_int_equal(baseline.epoch, 0);
    feed(&baseline, alone.nop, 100);
    feed(&baseline, shared.nop, 1000);
    assert_int_equal(baseline.epoch, 1);
    assert_true(baseline_accepts(&baseline, alone, alone));
    assert_false(baseline_accepts(&baseline, shared, shared));
    assert_false(baseline_accepts(&baseline, alone, shared));
    assert_false(baseline_accepts(&baseline, alone, slower_clock));
}

TEST(code_is_not_writable_while_it_can_run) {
    Sandbox sandbox;
    Buffer maps = {0};
    Error error;
    assert_true(sandbox_open(&sandbox) && sandbox_load(&sandbox, &(LoopImage){.code = span_of("never run")}));
    const bool is_told = file_read("/proc/self/maps", 1 << 24, &maps, &error);
    char start[32];
    snprintf(start, sizeof start, "\n%" PRIxPTR "-", (uintptr_t)sandbox.memory);
    Span before, rest, range, access = {0};
    const bool is_found = span_cut(buffer_span(&maps), start, &before, &rest) &&
                          span_next_word(&rest, &range) && span_next_word(&rest, &access);
    const bool is_right = is_found && span_is(access, "r-xp");
    buffer_release(&maps);
    sandbox_close(&sandbox);
    if (!is_told)
        skip();
    assert_true(is_right);
}
static size_t add_loop(LoopSet *set, const char *body, TimedLoop loop) {
    Buffer text = {0};
    buffer_add_text(&text, body);
    loop.body = loop_set_add_lines(set, &text, NULL);
    return loop_set_add(set, loop);
}

static void assemble(LoopSet *set, Isa isa) {
    ASSERT_DONE(loop_set_assemble(
        set, (Assembler){fixture_llvm(), {isa, .features = isa == ISA_RISCV64 ? "+d" : NULL}}, &error));
}

TEST(a_loop_that_cannot_be_made_says_why) {
    LoopSet set = {0};
    const size_t wrong =
        add_loop(&set, "add a0, a0, a1\nfrobnicate a0", (TimedLoop){.frame.isa = ISA_RISCV64});
    const size_t longest =
        add_loop(&set, "add a0, a0, a1", (TimedLoop){.frame.isa = ISA_RISCV64, .unroll = 1023});
    const size_t too_long =
        add_loop(&set, "add a0, a0, a1", (TimedLoop){.frame.isa = ISA_RISCV64, .unroll = 1024});
    assemble(&set, ISA_RISCV64);
    assert_true(
        span_starts(span_of(set.images[wrong].failure), "cannot assemble 'frobnicate a0': unrecognized"));
    assert_null(set.images[longest].failure);
    assert_string_equal(set.images[too_long].failure, "its code is too long");
    loop_set_release(&set);
}

#if defined(__x86_64__) || defined(__aarch64__)
/* Register 1 points to the data, and register 2 to nothing. */
#ifdef __x86_64__
#define HOST ISA_X86_64
static const char *const SUM = "addq (%rcx), %rax\naddq $2, %rax", *const ADD = "addq %rcx, %rax",
                         *const MULTIPLY = "imulq %rax, %rax", *const UNDEFINED = "ud2",
                         *const BAD_LOAD = "movq (%rdx), %rax";
static const Span JUMP_TO_ITSELF = {"\xeb\xfe", 2};
#else
#define HOST ISA_AARCH64
static const char *const SUM = "ldr x3, [x1]\nadd x0, x0, x3\nadd x0, x0, #2", *const ADD = "add x0, x0, x1",
                         *const MULTIPLY = "mul x0, x0, x0", *const UNDEFINED = "udf #0",
                         *const BAD_LOAD = "ldr x0, [x2]";
static const Span JUMP_TO_ITSELF = {"\0\0\0\x14", 4};
#endif

TEST(a_loop_runs_from_the_state_that_it_is_given) {
    LoopSet set = {0};
    Sandbox sandbox;
    const LoopState start = {.values[BANK_GENERAL] = {1000}, .pointers[BANK_GENERAL] = 1U << 1, .memory = 5};
    add_loop(&set, SUM, (TimedLoop){.frame.isa = HOST, .start = start, .unroll = 3});
    assemble(&set, HOST);
    assert_true(sandbox_open(&sandbox) && sandbox_load(&sandbox, set.images));
    sandbox_run(&sandbox, 10);
    assert_int_equal(sandbox.state.values[BANK_GENERAL][0], 1000 + 10 * 3 * (5 + 2));
    sandbox_close(&sandbox);
    loop_set_release(&set);
}

TEST(a_fault_or_a_hang_costs_one_loop) {
    enum { ILLEGAL, SHORT_CHAIN, SEGFAULT, HANG, UNASSEMBLED, LONG_CHAIN, COUNT };
    static const int signals[COUNT] = {[ILLEGAL] = SIGILL, [SEGFAULT] = SIGSEGV, [HANG] = SIGALRM};
    const TimedLoop plain = {.frame.isa = HOST};
    LoopSet set = {0};
    add_loop(&set, UNDEFINED, plain);
    add_loop(&set, ADD, plain);
    add_loop(&set, BAD_LOAD, plain);
    loop_set_add(&set, (TimedLoop){.frame.isa = HOST, .code = JUMP_TO_ITSELF});
    add_loop(&set, "frobnicate", plain);
    Buffer chain = {0};
    for (size_t i = 0; i < 100; i++)
        buffer_format(&chain, "%s\n", MULTIPLY);
    add_loop(&set, buffer_text(&chain), plain);
    buffer_release(&chain);
    assemble(&set, HOST);

    Machine machine;
    ASSERT_DONE(machine_identify(&machine, &error));
    LoopRunner runner = {.machine = &machine, .core = &machine.kinds[0]};
    LoopTiming timings[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        timings[i] = (LoopTiming){.is_wanted = true};
    ASSERT_DONE(runner_time(&runner, set.images, timings, COUNT, &error));
    Measurement cycles[COUNT];
    TimingStatus statuses[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        statuses[i] = timing_result(&timings[i], &cycles[i]);
        assert_int_equal(timings[i].signal, signals[i]);
        assert_int_equal(statuses[i] == TIMING_FAULTED, signals[i] != 0);
    }
    assert_int_equal(statuses[UNASSEMBLED], TIMING_MISSING);
    /* A hundred dependent multiplies against one add: no disturbance is that large and that steady. */
    if (statuses[SHORT_CHAIN] == TIMING_STABLE && statuses[LONG_CHAIN] == TIMING_STABLE)
        assert_true(cycles[LONG_CHAIN].value > cycles[SHORT_CHAIN].value);
    loop_set_release(&set);
}

/* Two instances of two dependent adds. Every core takes a cycle for an add, and load on it adds little. */
TEST(a_native_timing_is_in_cycles_for_one_instance) {
    enum { TRIES = 10 };
    Buffer body = {0};
    buffer_format(&body, "%s\n%s\n%s\n%s", ADD, ADD, ADD, ADD);
    LoopSet set = {0};
    add_loop(&set, buffer_text(&body), (TimedLoop){.frame.isa = HOST, .unroll = 40, .instances = 2});
    buffer_release(&body);
    assemble(&set, HOST);
    Machine machine;
    ASSERT_DONE(machine_identify(&machine, &error));
    LoopRunner runner = {.machine = &machine, .core = &machine.kinds[0], .has_sought_baseline = true};
    LoopTiming timing = {.is_wanted = true};
    for (size_t i = 0; i < TRIES && !timing.visit_count; i++)
        ASSERT_DONE(runner_time(&runner, set.images, &timing, 1, &error));
    Measurement cycles;
    assert_in_range(timing_result(&timing, &cycles), TIMING_STABLE, TIMING_UNSTABLE);
    assert_float_equal(cycles.value, 2.2, 0.8);
    loop_set_release(&set);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visits_that_agree_give_a_figure),
        cmocka_unit_test(a_core_is_held_to_its_own_speed_of_nops),
        cmocka_unit_test(a_slow_chain_of_adds_does_not_widen_a_known_core),
        cmocka_unit_test(slow_states_go_by_the_cpu_and_not_by_its_name),
        cmocka_unit_test(a_coarse_clock_finds_its_baseline_between_interrupts),
        cmocka_unit_test(only_timings_between_quiet_readings_count),
        cmocka_unit_test(code_is_not_writable_while_it_can_run),
        cmocka_unit_test(a_loop_that_cannot_be_made_says_why),
#if defined(__x86_64__) || defined(__aarch64__)
        cmocka_unit_test(a_loop_runs_from_the_state_that_it_is_given),
        cmocka_unit_test(a_fault_or_a_hang_costs_one_loop),
        cmocka_unit_test(a_native_timing_is_in_cycles_for_one_instance),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
