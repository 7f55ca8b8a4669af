/* The classic errors of instruction timing, one test each. llvm-mca stands in for the core where a test needs
 * cycles: its models have zero idioms and move elimination, and it gives the same answer on a loaded machine.
 */
#include "sweep_fixture.h"

static void assert_paths(SweepResult result, const char *expected) {
    Buffer json = {0};
    assert_string_equal(cost_text(&result.cost, COST_PATHS, &json), expected);
    buffer_release(&json);
}

static void assert_near(double value, double wanted) {
    if (!(fabs(value - wanted) <= 0.03 + 0.02 * wanted))
        fail_msg("%g is not %g", value, wanted);
}

static void assert_simulated(Given given, const char *cpu, double latency, double rthroughput) {
    Fixture fixture;
    fixture_open(&fixture, given);
    const SweepResult result = fixture_simulate(&fixture, cpu);
    assert_int_equal(result.cost.status, STATUS_OK);
    assert_near(result.cost.latency.max, latency);
    assert_near(result.cost.rthroughput.max, rthroughput);
    fixture_close(&fixture);
}

static Given x86(const char *line, const char *roles) {
    return (Given){ISA_X86_64, line, roles, MEMORY_NONE, NULL};
}

TEST(a_chain_makes_no_zero_idiom) {
    assert_simulated(x86("xorl %ecx, %ebx", "r rw flags:w"), "skylake", 1, 0.25);
    assert_simulated(x86("vpsubd %ymm1, %ymm2, %ymm3", "r r w"), "skylake", 1, 0.33);
}

TEST(a_zero_idiom_waits_for_nothing) {
    Fixture fixture;
    fixture_open(&fixture, x86("vpxor %ymm1, %ymm1, %ymm0", "r r w"));
    const SweepResult result = fixture_simulate(&fixture, "znver3");
    assert_near(result.cost.latency.max, 0);
    assert_null(result.cost.paths);
    assert_string_equal(result.note, "it does not wait for its sources");
    fixture_close(&fixture);
}

TEST(an_eliminated_move_takes_no_cycle_and_another_takes_one) {
    assert_simulated(x86("movq %rcx, %rbx", "r w"), "znver3", 0, 0.17);
    assert_simulated(x86("movslq %ecx, %rbx", "r w"), "skylake", 1, 0.25);
}

TEST(a_tied_operand_does_not_serialise_throughput) {
    assert_simulated(x86("vfmadd231ps %ymm1, %ymm2, %ymm3", "r r rw"), "skylake", 4, 0.5);
    assert_simulated(x86("vfmadd231ps %zmm1, %zmm2, %zmm3 {%k1}", "r r rw"), "skylake-avx512", 4, 0.5);
    assert_simulated((Given){ISA_AARCH64, "mla v0.4s, v1.4s, v2.4s", "rw r r", MEMORY_NONE, NULL},
                     "neoverse-n1", 5, 2);
}

TEST(a_fixed_register_does_not_serialise_throughput) {
    assert_simulated(x86("mulb %cl", "r flags:w rax:rw"), "skylake", 3, 1);
}

TEST(flags_do_not_serialise_throughput) {
    assert_simulated(x86("adcq %rcx, %rbx", "r rw flags:rw"), "skylake", 1, 0.5);
    assert_simulated((Given){ISA_AARCH64, "adcs x0, x1, x2", "w r r flags:rw", MEMORY_NONE, NULL},
                     "neoverse-n1", 1, 0.42);
}

static size_t percent_upper_loads(const char *line) {
    Fixture fixture;
    fixture_open(&fixture, (Given){ISA_X86_64, line, "r w", MEMORY_LOAD, NULL});
    const size_t plain = fixture.experiment->throughput.loops[THROUGHPUT_PLAIN];
    const LoopLines body = fixture.set.loops.items[plain].body;
    size_t count = 0;
    for (size_t i = body.first; i < body.first + body.count; i++)
        count += span_contains(span_of(loop_set_text(&fixture.set, i)), " 32(");
    fixture_close(&fixture);
    return 100 * count / body.count;
}

TEST(loads_do_not_share_one_cache_bank) {
    assert_in_range(percent_upper_loads("movq (%rdi), %rbx"), 45, 50);
    assert_in_range(percent_upper_loads("vmovaps (%rdi), %ymm0"), 45, 50);
    assert_int_equal(percent_upper_loads("vmovaps (%rdi), %zmm0"), 0);
}

static void assert_every_line(const Fixture *fixture, const TimedLoop *loop, bool (*holds)(Span line)) {
    const LoopLines parts[] = {loop->prologue, loop->body, loop->tail, loop->counter, loop->epilogue};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = parts[part].first; i < parts[part].first + parts[part].count; i++)
            if (!holds(span_of(loop_set_text(&fixture->set, i))))
                fail_msg("a loop of %s has %s", fixture->form.form.assembly, loop_set_text(&fixture->set, i));
}

static void assert_every_loop(Given given, bool (*holds)(Span line)) {
    Fixture fixture;
    fixture_open(&fixture, given);
    assert_true(fixture.set.loops.count > 2);
    ARRAY_EACH (const TimedLoop, loop, &fixture.set.loops)
        assert_every_line(&fixture, loop, holds);
    fixture_close(&fixture);
}

static bool has_no_constant(Span line) {
    return !span_contains(line, "$") && !span_starts(line, "inc") && !span_starts(line, "lea");
}

/* Golden Cove adds small constants at rename, and propagates those that it saw moved into a register. */
TEST(no_helper_has_a_constant_to_fold) {
    assert_every_loop((Given){ISA_X86_64, "adcq (%rcx), %rbx", "r rw flags:rw", MEMORY_LOAD, NULL},
                      has_no_constant);
}

TEST(a_constant_add_that_is_folded_gets_no_fraction_of_a_cycle) {
    Fixture fixture;
    fixture_open(&fixture, x86("addq $3, %rbx", "rw"));
    const LatencyChain *const chain = fixture_chain(&fixture, path_operand(1), path_operand(1));
    LoopTiming timings[4] = {0};
    assert_int_equal(fixture.set.loops.count, COUNT_OF(timings));
    for (size_t visit = 0; visit < MAX_VISITS; visit++)
        for (size_t i = 0; i < COUNT_OF(timings); i++)
            timing_add_visit(&timings[i], i == chain->padded    ? PADDING_HELPERS
                                          : i == chain->padding ? 1
                                                                : 0.2);
    experiment_select_loops(fixture.experiment, timings);
    const SweepResult result = experiment_result(fixture.experiment, timings, &fixture.set.pool.arena);
    assert_paths(result, "[{\"from\":1,\"to\":1,\"min\":0,\"max\":0}]");
    fixture_close(&fixture);
}

static bool is_not_avx(Span line) {
    return !span_starts(line, "v");
}

static bool is_not_sse_or_zmm(Span line) {
    return (span_starts(line, "v") || !span_contains(line, "mm")) && !span_contains(line, "zmm");
}

TEST(no_loop_mixes_sse_and_avx) {
    assert_every_loop(x86("cvtsi2sd %rcx, %xmm1", "r rw"), is_not_avx);
    assert_every_loop(x86("vpmovmskb %ymm1, %ecx", "r w"), is_not_sse_or_zmm);
    Fixture fixture;
    Buffer leave = {0};
    fixture_open(&fixture, x86("vaddps %ymm1, %ymm2, %ymm3", "r r w"));
    fixture_add_lines(&fixture, fixture.set.loops.items[0].epilogue, &leave);
    assert_true(span_contains(buffer_span(&leave), "vzeroupper"));
    buffer_release(&leave);
    fixture_close(&fixture);
}

static size_t body_lines(const Fixture *fixture, size_t index) {
    const TimedLoop *const loop = &fixture->set.loops.items[index];
    return fixture->set.images[index].instances / loop->instances * loop->body.count;
}

TEST(the_count_and_branch_are_under_one_percent_of_a_loop) {
    Fixture fixture;
    fixture_open(&fixture, x86("leaq (%rcx,%rdx), %rbx", "r w"));
    for (size_t i = 0; i < fixture.set.loops.count; i++)
        assert_true(fixture.set.loops.items[i].counter.count * 100 < body_lines(&fixture, i));
    fixture_close(&fixture);
}

static void run_nothing(void *context, size_t repeats) {
    (void)context;
    (void)repeats;
}

TEST(the_cost_of_the_call_is_taken_off) {
    const CycleCounter clock = {-1};
    const BatchTimer timer = {{run_nothing, NULL}, 1000, 1e15};
    assert_float_equal(batch_timer_read(&clock, &timer) / 1e12, -1, 0.01);
}

/* The smallest uop cache, from Sandy Bridge to Skylake, has 1,536 entries, and two threads share it. */
TEST(the_longest_instructions_fit_the_uop_cache) {
    const Given longest[] = {
        {ISA_X86_64, "lock addq $305419896, (%rcx,%rdx)", "r flags:w", MEMORY_LOAD_STORE, NULL},
        {ISA_X86_64, "vpternlogd $3, (%rcx,%rdx), %zmm1, %zmm2 {%k1}", "r r rw", MEMORY_LOAD, NULL}};
    for (size_t given = 0; given < COUNT_OF(longest); given++) {
        Fixture fixture;
        fixture_open(&fixture, longest[given]);
        for (size_t i = 0; i < fixture.set.loops.count; i++) {
            assert_in_range(body_lines(&fixture, i) * 4, 1, 1536 / 2);
            assert_in_range(fixture.set.images[i].code.size, 1, 4096);
        }
        fixture_close(&fixture);
    }
}

TEST(a_helper_is_taken_off_or_leaves_a_range) {
    Fixture fixture;
    fixture_open(&fixture, (Given){ISA_X86_64, "movq (%rcx), %rbx", "r w", MEMORY_LOAD, NULL});
    assert_paths(fixture_simulate(&fixture, "skylake"),
                 "[{\"from\":\"address\",\"to\":1,\"min\":5,\"max\":5}]");
    fixture_close(&fixture);
    /* The model has 2 for this, and 3 for the round trip of the helpers. */
    fixture_open(&fixture, x86("pmovmskb %xmm1, %ecx", "r w"));
    const SweepResult result = fixture_simulate(&fixture, "skylake");
    assert_paths(result, "[{\"from\":0,\"to\":1,\"min\":1,\"max\":2}]");
    assert_true(isnan(result.cost.latency.max));
    fixture_close(&fixture);
}

TEST(each_pair_of_operands_has_its_own_latency) {
    Fixture fixture;
    fixture_open(&fixture, (Given){ISA_AARCH64, "fmla v0.4s, v1.4s, v2.4s", "rw r r", MEMORY_NONE, NULL});
    const SweepResult result = fixture_simulate(&fixture, "neoverse-v2");
    assert_paths(result,
                 "[{\"from\":0,\"to\":0,\"min\":2,\"max\":2},{\"from\":1,\"to\":0,\"min\":4,\"max\":4},"
                 "{\"from\":2,\"to\":0,\"min\":4,\"max\":4}]");
    assert_near(result.cost.latency.max, 4);
    fixture_close(&fixture);
}

TEST(risc_v_loops_chain_as_the_model_says) {
    assert_simulated((Given){ISA_RISCV64, "mul a0, a1, a2", "w r r", MEMORY_NONE, NULL}, "sifive-p670", 2, 1);
    assert_simulated((Given){ISA_RISCV64, "vfadd.vv v8, v16, v24", "w r r", MEMORY_NONE, "e32,m2"},
                     "sifive-p670", 6, 1);
}

#ifdef __x86_64__
static bool is_ordinary(uint64_t bits, bool is_double) {
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    const int class = is_double ? fpclassify(wide) : fpclassify(narrow);
    return class == FP_NORMAL || class == FP_ZERO;
}

/* Ten times as long as a timing runs. */
TEST(no_chain_reaches_a_denormal_an_infinity_or_a_nan) {
    const Given givens[] = {x86("mulps %xmm1, %xmm2", "r rw"),
                            x86("addsd %xmm1, %xmm2", "r rw"),
                            x86("divps %xmm1, %xmm2", "r rw"),
                            x86("divsd %xmm1, %xmm2", "r rw"),
                            x86("sqrtpd %xmm1, %xmm2", "r w"),
                            x86("rcpps %xmm1, %xmm2", "r w"),
                            {ISA_X86_64, "divps (%rcx), %xmm2", "r rw", MEMORY_LOAD, NULL}};
    Sandbox sandbox;
    assert_true(sandbox_open(&sandbox));
    for (const Given *given = givens; given < givens + COUNT_OF(givens); given++) {
        Fixture fixture;
        fixture_open(&fixture, *given);
        const bool is_double = mnemonic_is(&fixture.experiment->tested, "*d");
        for (size_t i = 0; i < fixture.set.loops.count; i++) {
            assert_true(sandbox_load(&sandbox, &fixture.set.images[i]));
            sandbox_run(&sandbox, 200);
            for (size_t number = 0; number < 16; number++)
                if (!is_ordinary(sandbox.state.values[BANK_VECTOR][number], is_double))
                    fail_msg("loop %zu of %s ends with a special value", i, given->line);
        }
        fixture_close(&fixture);
    }
    sandbox_close(&sandbox);
}

TEST(a_division_keeps_the_operands_that_its_row_records) {
    Fixture fixture;
    Sandbox sandbox;
    fixture_open(&fixture, x86("idivl %ecx", "r flags:w rax:rw rdx:rw"));
    assert_string_equal(fixture_simulate(&fixture, "znver3").note,
                        "the largest signed number of the operand size, divided by 3");
    assert_true(sandbox_open(&sandbox));
    assert_true(sandbox_load(
        &sandbox, &fixture.set.images[fixture_chain(&fixture, path_named("rax"), path_named("rdx"))->loop]));
    sandbox_run(&sandbox, 10);
    assert_int_equal(sandbox.state.values[BANK_GENERAL][0], INT32_MAX);
    assert_true(
        sandbox_load(&sandbox, &fixture.set.images[fixture.experiment->throughput.loops[THROUGHPUT_PLAIN]]));
    sandbox_run(&sandbox, 10);
    assert_int_equal(sandbox.state.values[BANK_GENERAL][0], INT32_MAX / 3);
    sandbox_close(&sandbox);
    fixture_close(&fixture);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_makes_no_zero_idiom),
        cmocka_unit_test(loads_do_not_share_one_cache_bank),
        cmocka_unit_test(a_zero_idiom_waits_for_nothing),
        cmocka_unit_test(an_eliminated_move_takes_no_cycle_and_another_takes_one),
        cmocka_unit_test(a_tied_operand_does_not_serialise_throughput),
        cmocka_unit_test(a_fixed_register_does_not_serialise_throughput),
        cmocka_unit_test(flags_do_not_serialise_throughput),
        cmocka_unit_test(no_helper_has_a_constant_to_fold),
        cmocka_unit_test(a_constant_add_that_is_folded_gets_no_fraction_of_a_cycle),
        cmocka_unit_test(no_loop_mixes_sse_and_avx),
        cmocka_unit_test(the_count_and_branch_are_under_one_percent_of_a_loop),
        cmocka_unit_test(the_cost_of_the_call_is_taken_off),
        cmocka_unit_test(the_longest_instructions_fit_the_uop_cache),
        cmocka_unit_test(a_helper_is_taken_off_or_leaves_a_range),
        cmocka_unit_test(each_pair_of_operands_has_its_own_latency),
        cmocka_unit_test(risc_v_loops_chain_as_the_model_says),
#ifdef __x86_64__
        cmocka_unit_test(no_chain_reaches_a_denormal_an_infinity_or_a_nan),
        cmocka_unit_test(a_division_keeps_the_operands_that_its_row_records),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
