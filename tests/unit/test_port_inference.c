/* Port inference on simulated cores whose ports are known, with noise on every timing. */
#include "simulated_core.h"
#include "unit.h"

#include "measure/ports/names.h"

enum { VARIANTS = 3, MOST_FORMS = 40 * VARIANTS, SEEDS = 10 };
enum {
    GPR = DOMAIN_GENERAL,
    VEC = DOMAIN_VECTOR,
    LOAD = DOMAIN_MEMORY,
    STORE = DOMAIN_MEMORY | DOMAIN_STORE,
};

static bool time_mixes(void *context, Mix *mixes, size_t count, Error *error) {
    (void)error;
    for (Mix *mix = mixes; mix < mixes + count; mix++)
        mix->cycles = add_noise(context, mix, simulate(context, mix, VARIANTS));
    return true;
}

static const Ports *ports_of_text(const char *text, Arena *arena) {
    SimulatedUop uops[MOST_UOPS];
    PortGroups groups = {0};
    for (size_t i = 0, count = read_uops(text, uops); i < count; i++) {
        PortUse use = {0, uops[i].hold};
        for (const char *port = uops[i].ports; *port; port++)
            use.ports |= port_groups_name(&groups, arena_copy(arena, (Span){port, 1}));
        port_groups_add(&groups, use);
    }
    return ports_from_groups(&groups, arena);
}

/* In one order, such as "1*(0 1) 2*(5)". */
static const char *describe(const Ports *ports, Arena *arena) {
    const char *groups[MAX_PORTS];
    for (size_t i = 0; ports && i < ports->group_count; i++) {
        const char *names[MAX_PORTS];
        TextList list = {names, 0, MAX_PORTS};
        PORT_SET_EACH (port, ports->groups[i].ports)
            names[list.count++] = ports->items[port].name;
        text_list_sort(&list);
        Buffer text = {0};
        ARRAY_EACH (const char *, name, &list)
            buffer_format(&text, " %s", *name);
        groups[i] = arena_format(arena, "%.0f*(%s) ", ports->groups[i].cycles, arena_take(arena, &text) + 1);
    }
    TextList list = {groups, ports ? ports->group_count : 0, MAX_PORTS};
    text_list_sort(&list);
    Buffer text = {0};
    buffer_add_text(&text, ports ? "" : "?");
    ARRAY_EACH (const char *, group, &list)
        buffer_add_text(&text, *group);
    return arena_take(arena, &text);
}

/* What inference gives each form, under the names of a model. `models` may be NULL for the true one. */
static void infer(SimulatedCore *core, const char *const *models, const char **found, Arena *arena) {
    const size_t count = core->form_count * VARIANTS;
    FormTraits traits[MOST_FORMS];
    const Ports *modeled[MOST_FORMS];
    for (size_t i = 0; i < count; i++) {
        const SimulatedForm *const form = &core->forms[i / VARIANTS];
        const Mix alone = {{i, i}, {1, 0}, .is_careful = true};
        traits[i] =
            (FormTraits){add_noise(core, &alone, simulate(core, &alone, VARIANTS)),
                         .domains = form->domains,
                         .complexity = (unsigned)__builtin_popcount(form->domains) + (form->domains & LOAD),
                         .may_block = true,
                         .may_need_no_port = !form->uops[0] && !form->stall,
                         .upper_halves = form->upper_halves};
        const char *const model = models ? models[i / VARIANTS] : form->uops;
        modeled[i] = model ? ports_of_text(model, arena) : NULL;
    }
    PortInference inference = {0};
    Error error = {0};
    assert_true(
        inference_run(&(MixedCore){traits, count, core->width, time_mixes, core}, &inference, &error));
    PortGroups groups = {.count = inference.layout.port_count};
    assert_true(ports_name(&inference, modeled, count, arena, groups.names));
    for (size_t i = 0; i < count; i++) {
        FormPorts ports = {0};
        const bool is_found = inference_ports(&inference, i, &ports);
        memcpy(groups.groups, ports.items, ports.count * sizeof *ports.items);
        groups.group_count = ports.count;
        found[i] = describe(is_found ? ports_from_groups(&groups, arena) : NULL, arena);
    }
    inference_release(&inference);
}

/* Noise may cost a few forms their ports, but must hardly ever give one the wrong ports. */
static void check(Scheduling scheduling, unsigned width, const SimulatedForm *forms, size_t form_count) {
    size_t wrong = 0, missing = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        SimulatedCore core = {scheduling, width, forms, form_count, {seed}};
        Arena arena = {0};
        const char *found[MOST_FORMS];
        infer(&core, NULL, found, &arena);
        for (size_t i = 0; i < form_count * VARIANTS; i++) {
            const SimulatedForm *const form = &forms[i / VARIANTS];
            const char *const text = form->expected ? form->expected : form->uops;
            const char *const wanted = describe(text[0] == '?' ? NULL : ports_of_text(text, &arena), &arena);
            if (strcmp(found[i], wanted) == 0)
                continue;
            *(found[i][0] == '?' ? &missing : &wrong) += 1;
            print_message("seed %d: %s has %s, not %s\n", (int)seed, form->name, found[i], wanted);
        }
        arena_release(&arena);
    }
    assert_in_range(wrong, 0, SEEDS * form_count * VARIANTS / 200);
    assert_in_range(missing, 0, SEEDS * form_count * VARIANTS / 50);
}

/* Separate integer and vector ports, with sets that overlap and operations that take two turns. */
static const SimulatedForm ZEN[] = {
    {"nop", GPR | VEC, .uops = ""},
    {"add", GPR, .uops = "abcd"},
    {"shl", GPR, .uops = "bc"},
    {"cmov", GPR, .uops = "ad"},
    {"imul", GPR, .uops = "b"},
    {"lea3", GPR, .uops = "abcd abcd"},
    {"load", GPR | LOAD, .uops = "lmn"},
    {"add-load", GPR | LOAD, .uops = "lmn abcd"},
    {"vload", VEC | LOAD, .uops = "lm"},
    {"store", GPR | STORE, .uops = "lmn st"},
    {"vstore", VEC | STORE, .uops = "lmn st st"},
    {"vpadd", VEC, .uops = "0123"},
    {"vunpck", VEC, .uops = "123"},
    {"vmul", VEC, .uops = "01"},
    {"vadd", VEC, .uops = "23"},
    {"vshuf", VEC, .uops = "12"},
    {"vmul-load", VEC | LOAD, .uops = "lm 01"},
    {"vpadd-load", VEC | LOAD, .uops = "lm 0123"},
    {"vcvt", VEC, .uops = "12 23"},
    {"zmul", VEC, .uops = "01 01"},
    {"zpadd", VEC, .uops = "0123 0123"},
    {"vdiv", VEC, .uops = "01 D:3"},
    {"vsqrt", VEC, .uops = "01 D:5"},
    {"microcode", VEC, .uops = "0123 0123 0123 0123 0123 0123", .expected = "?", .stall = 9},
};

TEST(an_x86_core_that_binds_ports_early) {
    check(BINDS_AT_ISSUE, 6, ZEN, COUNT_OF(ZEN));
}

/* After Zen 3: only SSE forms use one unit, and only wide forms another. */
TEST(a_transition_between_sse_and_avx_is_no_shared_port) {
    static const SimulatedForm forms[] = {
        {"nop", GPR | VEC, .uops = ""},
        {"vpadd", VEC, .uops = "0123"},
        {"vmul", VEC, .uops = "01"},
        {"vperm-wide", VEC, .uops = "P", .upper_halves = UPPER_HALVES_USED},
        {"sha", VEC, .uops = "S:3", .upper_halves = UPPER_HALVES_CLEAN},
        {"vdiv", VEC, .uops = "01 D:5"},
        {"vdiv-wide", VEC, .uops = "01 D:5", .upper_halves = UPPER_HALVES_USED},
        {"div", VEC, .uops = "01 D:5", .upper_halves = UPPER_HALVES_CLEAN},
    };
    check(BINDS_AT_ISSUE, 6, forms, COUNT_OF(forms));
}

/* No blocker can fill the four integer ports without filling the core's width, so that set is not seen. */
TEST(an_x86_core_whose_vector_units_share_the_integer_ports) {
    static const SimulatedForm forms[] = {
        {"nop", GPR | VEC, .uops = ""},      {"add", GPR, .uops = "0156", .expected = "?"},
        {"shl", GPR, .uops = "06"},          {"lea", GPR, .uops = "15"},
        {"imul", GPR, .uops = "1"},          {"load", GPR | LOAD, .uops = "23"},
        {"store", GPR | STORE, .uops = "4"}, {"vpadd", VEC, .uops = "015"},
        {"vfma", VEC, .uops = "01"},         {"vshuf", VEC, .uops = "5"},
        {"vmovmsk", VEC | GPR, .uops = "0"}, {"vhadd", VEC, .uops = "01 5 5"},
        {"vpmulld", VEC, .uops = "01 01"},   {"vfma-load", VEC | LOAD, .uops = "01 23"},
        {"vdiv", VEC, .uops = "0 D:5"},
    };
    check(BINDS_AT_ISSUE, 4, forms, COUNT_OF(forms));
}

/* After Neoverse V2. */
TEST(a_wide_arm_core) {
    static const SimulatedForm forms[] = {
        {"mov", GPR, .uops = ""},
        {"add", GPR, .uops = "abcdmn"},
        {"adds", GPR, .uops = "abmn"},
        {"mul", GPR, .uops = "mn"},
        {"madd", GPR, .uops = "m"},
        {"ldr", GPR | LOAD, .uops = "jkl"},
        {"ldr-post", GPR | LOAD, .uops = "jkl abcdmn"},
        {"ldp-q", VEC | LOAD, .uops = "jkl jkl"},
        {"str", GPR | STORE, .uops = "jk"},
        {"fadd", VEC, .uops = "0123"},
        {"mul-v", VEC, .uops = "02"},
        {"shl-v", VEC, .uops = "13"},
        {"tbl", VEC, .uops = "01"},
        {"sha", VEC, .uops = "0"},
        {"addv", VEC, .uops = "13 0123"},
        {"ld2", VEC | LOAD, .uops = "jkl jkl 0123 0123"},
        {"dup", VEC | GPR, .uops = "m 0123"},
        {"fdiv", VEC, .uops = "02 D:7"},
    };
    check(BINDS_WHEN_READY, 8, forms, COUNT_OF(forms));
}

/* After Golden Cove: five integer ports, three of them shared with vectors, on a core that is six wide. */
TEST(an_x86_core_with_sets_that_are_most_of_others) {
    static const SimulatedForm forms[] = {
        {"nop", GPR | VEC, .uops = ""},
        {"add", GPR, .uops = "0156A"},
        {"shl", GPR, .uops = "06"},
        {"andn", GPR, .uops = "15A"},
        {"imul", GPR, .uops = "1"},
        {"load", GPR | LOAD, .uops = "23B"},
        {"add-load", GPR | LOAD, .uops = "23B 0156A"},
        {"store", GPR | STORE, .uops = "49"},
        {"vpadd", VEC, .uops = "015"},
        {"vfma", VEC, .uops = "01"},
        {"vadd", VEC, .uops = "15"},
        {"vperm", VEC, .uops = "5"},
        {"vhadd", VEC, .uops = "15 15 5"},
        {"vfma-load", VEC | LOAD, .uops = "01 23B"},
    };
    check(BINDS_AT_ISSUE, 6, forms, COUNT_OF(forms));
}

/* After Firestorm, where one unit both loads and stores. */
TEST(sets_that_overlap_with_none_around_them) {
    static const SimulatedForm forms[] = {
        {"nop", GPR | VEC, .uops = ""},     {"add", GPR, .uops = "123456"},
        {"adds", GPR, .uops = "123"},       {"mul", GPR, .uops = "56"},
        {"madd", GPR, .uops = "6"},         {"ldr", GPR | LOAD, .uops = "jkl"},
        {"str", GPR | STORE, .uops = "ij"}, {"fadd", VEC, .uops = "wxyz"},
        {"fcsel", VEC | GPR, .uops = "yz"},
    };
    check(BINDS_WHEN_READY, 8, forms, COUNT_OF(forms));
}

/* Three wide, with one unit of most kinds, and a stall for whatever finds its unit busy. */
TEST(an_in_order_core) {
    static const SimulatedForm forms[] = {
        {"nop", GPR | VEC, .uops = ""},
        {"add", GPR, .uops = "ab"},
        {"mul", GPR, .uops = "m"},
        {"ldr", GPR | LOAD, .uops = "kl"},
        {"str", GPR | STORE, .uops = "l"},
        {"fadd", VEC, .uops = "01"},
        {"fadd-q", VEC, .uops = "01 01", .expected = "01 1"}, /* both halves start together */
        {"fmul", VEC, .uops = "1"},
        {"fdiv", VEC, .uops = "D:6"},
    };
    check(RUNS_IN_ORDER, 3, forms, COUNT_OF(forms));
}

TEST(names_come_from_the_model_where_most_of_it_fits) {
    static const SimulatedForm forms[] = {
        {"vpadd", VEC, .uops = "0123"}, {"vmul", VEC, .uops = "01"},  {"vfma", VEC, .uops = "01"},
        {"vshuf", VEC, .uops = "12"},   {"vpack", VEC, .uops = "12"}, {"vadd", VEC, .uops = "23"},
        {"imul", GPR, .uops = "m"},     {"load", LOAD, .uops = "kl"},
    };
    const char *const models[] = {"wxyz", "wx", "wx", "wx", "xy", "yz", NULL, "pqr"};
    const char *const wanted[] = {"1*(w x y z) ", "1*(w x) ", "1*(w x) ", "1*(x y) ",
                                  "1*(x y) ",     "1*(y z) ", "1*(U2) ",  "1*(U0 U1) "};
    Arena arena = {0};
    const char *found[MOST_FORMS];
    infer(&(SimulatedCore){BINDS_WHEN_READY, 6, forms, COUNT_OF(forms), {1}}, models, found, &arena);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(found[i * VARIANTS], wanted[i]);
    arena_release(&arena);
}

static bool time_nothing(void *context, Mix *mixes, size_t count, Error *error) {
    (void)context, (void)error;
    for (size_t i = 0; i < count; i++)
        mixes[i].cycles = NAN;
    return true;
}

TEST(a_core_that_is_never_quiet_gives_no_ports) {
    const FormTraits forms[] = {{0.5, .domains = VEC, .may_block = true},
                                {0.5, .domains = VEC, .may_block = true}};
    PortInference inference = {0};
    Error error = {0};
    assert_true(
        inference_run(&(MixedCore){forms, COUNT_OF(forms), 4, time_nothing, NULL}, &inference, &error));
    assert_false(inference_ports(&inference, 0, &(FormPorts){0}));
    inference_release(&inference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_x86_core_that_binds_ports_early),
        cmocka_unit_test(a_transition_between_sse_and_avx_is_no_shared_port),
        cmocka_unit_test(an_x86_core_whose_vector_units_share_the_integer_ports),
        cmocka_unit_test(a_wide_arm_core),
        cmocka_unit_test(an_x86_core_with_sets_that_are_most_of_others),
        cmocka_unit_test(sets_that_overlap_with_none_around_them),
        cmocka_unit_test(an_in_order_core),
        cmocka_unit_test(names_come_from_the_model_where_most_of_it_fits),
        cmocka_unit_test(a_core_that_is_never_quiet_gives_no_ports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
