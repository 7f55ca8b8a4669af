/* The extensions of each x86 core, against Clang's predefined macros. */
#include "llvm_tool.h"

#include "base/arena.h"
#include "base/rows.h"
#include "base/text.h"
#include "cores/x86_support.h"

#include <ctype.h>

extern const unsigned char cores_x86_cores_table[];
extern const unsigned char cores_x86_rules_table[];

enum { CORE_NAMES, CORE_PARENT, CORE_EXTENSIONS, CORE_COLUMNS };
enum { RULE_ENCODING, RULE_NEEDS, RULE_COLUMNS };

static Span cores_table(void) {
    return span_of((const char *)cores_x86_cores_table);
}

static bool has(const char *core, const char *needs) {
    Span missing;
    return x86_core_support(core, needs, &missing) == X86_SUPPORTED;
}

/* The distinct words of one column. */
static TextList column_words(Span table, size_t column, Arena *arena) {
    TextList list = {0};
    for (Span row[CORE_COLUMNS]; rows_next(&table, row, CORE_COLUMNS);) {
        for (Span word; span_next_word(&row[column], &word);) {
            span_consume(&word, "-");
            const char *text = arena_copy(arena, word);
            assert_true(text_list_has(&list, text) || ARRAY_PUSH(&list, text));
        }
    }
    return list;
}

static TextList rule_extensions(Arena *arena) {
    TextList list = column_words(span_of((const char *)cores_x86_rules_table), RULE_NEEDS, arena);
    assert_true(ARRAY_PUSH(&list, "avx512vl"));
    return list;
}

TEST(the_first_missing_extension_is_named) {
    Span missing = {0};
    assert_int_equal(x86_core_support("knl", "avx512f avx512vl", &missing), X86_LACKING);
    assert_true(span_is(missing, "avx512vl"));
    assert_true(has("skx", "avx512f avx512vl") && has("k8", "") && has("bdver4", "xop"));
    assert_false(has("znver1", "xop"));
}

TEST(what_the_tables_lack_is_not_guessed) {
    Span missing;
    assert_int_equal(x86_core_support("znver9", "avx", &missing), X86_SUPPORT_UNKNOWN);
    assert_int_equal(x86_core_support("skylake", X86_NEEDS_UNKNOWN, &missing), X86_SUPPORT_UNKNOWN);
    assert_true(has("znver9", "") && x86_core_is_64_bit("znver9"));
}

/* Only a row that goes on may repeat names, a parent stands below, and each change changes something. */
TEST(the_core_table_does_not_contradict_itself) {
    Arena arena = {0};
    TextList known = rule_extensions(&arena);
    Span row[CORE_COLUMNS];
    for (Span rest = cores_table(); rows_next(&rest, row, CORE_COLUMNS);) {
        Span parent = row[CORE_PARENT];
        bool parent_below = false;
        Span later[CORE_COLUMNS];
        for (Span after = rest; rows_next(&after, later, CORE_COLUMNS);) {
            parent_below |= text_matches_any(later[CORE_NAMES], parent);
            if (parent.size == 0 && span_equal(later[CORE_NAMES], row[CORE_NAMES])) {
                parent = later[CORE_PARENT];
                continue;
            }
            for (Span names = row[CORE_NAMES], name; span_next_word(&names, &name);)
                if (text_matches_any(later[CORE_NAMES], name))
                    fail_msg("%.*s has two rows", SPAN_ARGS(name));
        }
        assert_true(parent.size == 0 || parent_below);
        for (Span word; parent.size > 0 && span_next_word(&row[CORE_EXTENSIONS], &word);) {
            const bool dropped = span_consume(&word, "-");
            const char *extension = arena_copy(&arena, word);
            if (!text_list_has(&known, extension) || has(arena_copy(&arena, parent), extension) != dropped)
                fail_msg("%.*s: %s is unknown or changes nothing", SPAN_ARGS(row[CORE_NAMES]), extension);
        }
    }
    ARRAY_RELEASE(&known);
    arena_release(&arena);
}

/* Clang 22 has no macro for these, or one that no -march sets. */
static const char *const beyond_clang =
    "3dnow 3dnowa avx5124* avx512er avx512pf prefetchwt1 rtm monitor rdtscp sysenter64 smap padlock vmx ept "
    "vmfunc smx tdx svm invlpgb snp rmpquery fred lkgs msrlist wrmsrns msr-imm pbndkb";

/* Where real parts differ from Clang, which leaves out what some of them lack, or is behind. */
static const struct {
    const char *cores;
    const char *extensions;
} despite_clang[] = {
    {"westmere sandybridge ivybridge haswell broadwell corei7-avx core-avx*", "aes"},
    {"silvermont slm", "aes"},
    {"tremont", "cldemote movdiri movdir64b waitpkg"},
    {"sierraforest grandridge clearwaterforest", "wbnoinvd"},
    {"knl knm", "invpcid"},
    {"*-sse3", "cx16"},
    {"znver3", "shstk"},
};

static bool is_exception(const char *core, const char *extension) {
    for (size_t i = 0; i < COUNT_OF(despite_clang); i++)
        if (text_matches_any(span_of(despite_clang[i].cores), span_of(core)) &&
            text_matches_any(span_of(despite_clang[i].extensions), span_of(extension)))
            return true;
    return false;
}

static bool defines(Span macros, const char *extension) {
    static const char *const odd[][2] = {
        {"cx16", "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 "}, {"sahf", "__LAHF_SAHF__ "}, {"apxf", "__APX_F__ "}};
    for (size_t i = 0; i < COUNT_OF(odd); i++)
        if (span_is(span_of(extension), odd[i][0]))
            return span_contains(macros, odd[i][1]);
    Buffer macro = {0};
    buffer_add_text(&macro, "#define __");
    for (const char *c = extension; *c; c++)
        buffer_add_char(&macro, (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_'));
    buffer_add_text(&macro, "__ ");
    const bool found = span_contains(macros, buffer_text(&macro));
    buffer_release(&macro);
    return found;
}

static size_t count_differences(const char *core, Span macros, const TextList *extensions) {
    size_t count = 0;
    for (size_t i = 0; i < extensions->count; i++) {
        const char *extension = extensions->items[i];
        const bool expected = defines(macros, extension) != is_exception(core, extension);
        if (!text_matches_any(span_of(beyond_clang), span_of(extension)) &&
            has(core, extension) != expected) {
            print_error("%s should %s %s\n", core, expected ? "have" : "lack", extension);
            count++;
        }
    }
    return count;
}

TEST(every_core_agrees_with_clang) {
    Arena arena = {0};
    TextList extensions = rule_extensions(&arena);
    TextList cores = column_words(cores_table(), CORE_NAMES, &arena);
    size_t compared = 0;
    size_t differences = 0;
    for (size_t i = 0; i < cores.count; i++) {
        const char *core = cores.items[i];
        /* Clang keeps these names for function multiversioning and tuning. */
        if (text_matches_any(span_of("*_* generic"), span_of(core)))
            continue;
        const char *arguments[] = {
            NULL, "--target=x86_64-linux-gnu", arena_format(&arena, "-march=%s", core), "-dM", "-E", "-",
            NULL};
        ProcessResult result = run_llvm_tool("clang", arguments, span_of(""));
        if (process_succeeded(&result) != x86_core_is_64_bit(core))
            fail_msg("Clang disagrees on whether %s is 64-bit: %s", core, buffer_text(&result.diagnostics));
        if (process_succeeded(&result)) {
            differences += count_differences(core, buffer_span(&result.output), &extensions);
            compared++;
        }
        process_result_release(&result);
    }
    assert_int_equal(differences, 0);
    assert_true(compared > 70);
    ARRAY_RELEASE(&cores);
    ARRAY_RELEASE(&extensions);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_missing_extension_is_named),
        cmocka_unit_test(what_the_tables_lack_is_not_guessed),
        cmocka_unit_test(the_core_table_does_not_contradict_itself),
        cmocka_unit_test(every_core_agrees_with_clang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
