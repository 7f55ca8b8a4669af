/* A fuzz target hands one input to a reader, and aborts when the result breaks a promise of that reader. */
#ifndef PERFDB_TESTS_FUZZ_FUZZ_H
#define PERFDB_TESTS_FUZZ_FUZZ_H

#include "query/terms.h"

/* What all inputs of a run share. */
typedef struct {
    const char *folder; /* for scratch files */
    Reader reader;
    Resolver *resolvers[ISA_COUNT];
    TermFinder finder;
    Store *scratch; /* takes imported rows, and is never committed */
} Workbench;

typedef struct {
    Workbench *bench;
    Span text;        /* a NUL follows it, and nothing after that */
    const char *core; /* for a format that names none */
} FuzzInput;

void fuzz_assembly(const FuzzInput *input);
void fuzz_resolver(const FuzzInput *input);
void fuzz_annotate(const FuzzInput *input);
void fuzz_terms(const FuzzInput *input);
void fuzz_import(const FuzzInput *input);
void fuzz_applecpu(const FuzzInput *input);
void fuzz_snapshot(const FuzzInput *input);
void fuzz_mc(const FuzzInput *input);
void fuzz_mca(const FuzzInput *input);
void fuzz_timeline(const FuzzInput *input);
void fuzz_snippets(const FuzzInput *input);

_Noreturn void fuzz_fail(const char *promise, const char *detail);
#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __func__))
/* A step that no input may fail. */
#define REQUIRE_SUCCESS(step, error) ((step) ? (void)0 : fuzz_fail(#step, (error)->message))

/* Passes `ok` on. A failure must blame the input, and say why. */
bool fuzz_accepted(bool ok, const Error *error);

/* Takes NULL. */
void fuzz_require_json(const char *text);

/* Writes a scratch file and gives its path, which lasts until the next call. */
const char *fuzz_write(const Workbench *bench, const char *name, Span contents);

/* libFuzzer's interface. The arguments are --reader=NAME, --db=FILE and --scratch=FOLDER. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
