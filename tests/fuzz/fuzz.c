#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <cJSON.h>
#include <limits.h>
#include <stdio.h>

typedef struct {
    const char *name; /* also of its folder in seeds/ */
    void (*run)(const FuzzInput *input);
    const char *core;
} FuzzTarget;

static const FuzzTarget targets[] = {
    {"annotate", fuzz_annotate, NULL},
    {"applecpu", fuzz_applecpu, NULL},
    {"assembly", fuzz_assembly, NULL},
    {"csv", fuzz_import, "neoverse-n1"},
    {"exegesis", fuzz_import, NULL},
    {"insn-bench", fuzz_import, "apple-m1"},
    {"instlatx64", fuzz_import, "znver3"},
    {"llvm-exegesis", fuzz_snippets, NULL},
    {"llvm-mc", fuzz_mc, NULL},
    {"llvm-mca", fuzz_mca, NULL},
    {"resolver", fuzz_resolver, NULL},
    {"result", fuzz_import, NULL},
    {"rvv-bench", fuzz_import, NULL},
    {"snapshot", fuzz_snapshot, NULL},
    {"terms", fuzz_terms, NULL},
    {"timeline", fuzz_timeline, NULL},
    {"uops-info", fuzz_import, "znver3"},
    {"winic", fuzz_import, "neoverse-v2"},
};

static const FuzzTarget *target;
static Workbench workbench;

void fuzz_fail(const char *promise, const char *detail) {
    fprintf(stderr, "broken: %s (%s)\n", promise, detail);
    abort();
}

bool fuzz_accepted(bool ok, const Error *error) {
    REQUIRE_SUCCESS(ok || (error->kind == ERROR_INPUT && error->message[0]), error);
    return ok;
}

void fuzz_require_json(const char *text) {
    cJSON *const json = text ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    if (text && !json)
        fuzz_fail("valid JSON", text);
    cJSON_Delete(json);
}

const char *fuzz_write(const Workbench *bench, const char *name, Span contents) {
    static char path[PATH_MAX];
    Error error;
    snprintf(path, sizeof path, "%s/%s", bench->folder, name);
    REQUIRE_SUCCESS(file_make_parents(path, &error) && file_replace(path, contents, false, &error), &error);
    return path;
}

static const char *find_option(char *const *arguments, const char *prefix) {
    for (; *arguments; arguments++) {
        if (span_starts(span_of(*arguments), prefix))
            return *arguments + strlen(prefix);
    }
    fuzz_fail("an option is missing", prefix);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature. */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count;
    const char *const name = find_option(*arguments, "--reader=");
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        target = strcmp(targets[i].name, name) == 0 ? &targets[i] : target;
    if (!target)
        fuzz_fail("no such reader", name);
    Error error;
    store_tune_process();
    workbench.folder = find_option(*arguments, "--scratch=");
    REQUIRE_SUCCESS(reader_open(&workbench.reader, find_option(*arguments, "--db="), &error), &error);
    for (int isa = 0; isa < ISA_COUNT; isa++) {
        workbench.resolvers[isa] = resolver_open(workbench.reader.store, (Isa)isa, &error);
        REQUIRE_SUCCESS(workbench.resolvers[isa], &error);
    }
    workbench.finder = (TermFinder){.reader = &workbench.reader, .is_wanted = {true, true, true}};
    const char *const scratch = arena_format(&workbench.reader.arena, "%s/scratch.db", workbench.folder);
    workbench.scratch = store_begin(scratch, NULL, &error);
    REQUIRE_SUCCESS(workbench.scratch, &error);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *const text = calloc(size + 1, 1);
    REQUIRE(text);
    if (size > 0)
        memcpy(text, data, size);
    target->run(&(FuzzInput){&workbench, {text, size}, target->core});
    free(text);
    return 0;
}
