#include "base/file.h"
#include "base/interrupt.h"
#include "cli/console.h"
#include "cli/suites.h"
#include "cli/sweep.h"
#include "measure/plan.h"
#include "measure/result_file.h"
#include "query/kernels/kernels.h"
#include "store/results.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    TextList suites;
    TextList opcodes;
    TextList cores;
    bool only_list;
    const char *output;
    const char *credit;
    const char *license;
    SuiteArgument *arguments;
    size_t argument_count;
} Request;

static bool read_request(Invocation *call, Request *request, Error *error) {
    const Option own[] = {
        {"suite", "NAME", "a suite to run, or `all` for each that can run here", .list = &request->suites},
        {"opcode", "GLOB", "only the instructions with this opcode or mnemonic", .list = &request->opcodes},
        {"list", NULL, "say which suites can run here, and why not", .is_set = &request->only_list},
        {"core", "NAME", "one kind of core of a mixed chip, or a name for this CPU", .list = &request->cores},
        {"output", "FILE", "also write the results as JSON, for `perfdb import`", .text = &request->output},
        {"credit", "TEXT", "who made the measurement", .text = &request->credit},
        {"license", "TEXT", "the terms for sharing it, such as CC0-1.0", .text = &request->license},
    };
    OptionList options = {0};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        ok = ok && ARRAY_PUSH(&options, own[i]);
    request->arguments = suites_add_options(&options, &call->arena, &request->argument_count);
    ok = ok && request->arguments ? options_parse(call, options.items, options.count, error)
                                  : FAIL_MEMORY(error);
    ARRAY_RELEASE(&options);
    if (ok)
        request->argument_count = suites_given_arguments(request->arguments, request->argument_count);
    return ok;
}

static bool check_length(const char *option, const char *text, Error *error) {
    enum { LIMIT = 1000 };
    return span_of(text).size <= LIMIT ||
           FAIL(error, ERROR_INPUT, "--%s takes at most %d bytes", option, LIMIT);
}

static bool check_output(Invocation *call, const char *path, Error *error) {
    struct stat output;
    const bool exists = stat(path, &output) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(output.st_mode)))
        return FAIL(error, ERROR_INPUT, "--output takes the name of an ordinary file, which %s is not", path);
    if (strcmp(path, call->database) == 0 || file_is_same(path, call->database))
        return FAIL(error, ERROR_INPUT, "--output %s would overwrite the database; name another file", path);
    const char *const slash = strrchr(path, '/');
    const char *const folder =
        slash ? arena_copy(&call->arena, (Span){path, (size_t)(slash - path) + 1}) : ".";
    return access(folder, W_OK) == 0 ||
           FAIL(error, ERROR_ENVIRONMENT, "cannot write %s: %s", path, strerror(errno));
}

/* Before the work, so that a run is not lost for want of a place to put it. */
static bool check_destinations(Invocation *call, const Request *request, Error *error) {
    if (request->output && !check_output(call, request->output, error))
        return false;
    Store *const store = store_begin(call->database, console_progress, error);
    const bool writable = store != NULL;
    store_close(store);
    return writable;
}

static bool choose_machine(const Request *request, Machine *machine, Error *error) {
    if (!machine_identify(machine, error))
        return false;
    const Machine detected = *machine;
    if (!machine_choose_cores(machine, &request->cores, error))
        return false;
    for (size_t i = 0; i < machine->kind_count; i++)
        if (detected.kinds[i].known && strcmp(detected.kinds[i].name, machine->kinds[i].name) != 0)
            console_say("this CPU says that it is %s; its results go under %s, as --core asks",
                        detected.kinds[i].name, machine->kinds[i].name);
    return true;
}

static bool write_output(const char *path, const ResultSet *set, Error *error) {
    Buffer json = {0};
    result_file_format(set, &json);
    const bool written = buffer_check(&json, error) && file_replace(path, buffer_span(&json), true, error);
    buffer_release(&json);
    return written;
}

static bool save(const char *database, const ResultSet *set, Error *error) {
    const SourceRows rows = source_rows_of(set);
    Store *const store = store_begin(database, console_progress, error);
    const bool saved = store && store_save_results(store, &rows, 1, error) && store_commit(store, error);
    store_close(store);
    return saved;
}

static bool show_kernels(const Invocation *call, const char *source_id, Error *error) {
    const KernelsRequest request = {.devices = {&source_id, 1, 1}, .format = call->format};
    Store *const store = store_open(call->database, error);
    size_t printed = 0;
    const bool shown = store && kernels_report(store, &request, stdout, &printed, error);
    store_close(store);
    return shown;
}

/* The file comes first: it can be imported if the database then fails. */
static bool keep_run(const Invocation *call, const Request *request, Run *run, Error *error) {
    if (run->disqualified)
        return FAIL(error, ERROR_ENVIRONMENT,
                    "the results are right, but %s, so the times are no measurements and nothing was stored",
                    run->disqualified);
    const ResultSet *const set = &run->result;
    if (!run_finish(run, request->credit, request->license, error) ||
        (request->output && !write_output(request->output, set, error)) || !save(call->database, set, error))
        return false;
    console_say("stored %zu instruction rows and %zu kernel rows as %s in %s", set->rows.count,
                set->kernels.count, set->source.id, call->database);
    if (request->suites.count)
        return set->kernels.count == 0 || show_kernels(call, set->source.id, error);
    if (request->opcodes.count || call->format != FORMAT_TABLE)
        return sweep_print(call, run, error);
    console_say("`perfdb query` shows them, and `perfdb audit` where they disagree with LLVM");
    return true;
}

typedef struct {
    const Invocation *call;
    const Request *request;
} Destination;

static bool save_unfinished(void *context, Run *run, Error *error) {
    const Destination *const to = context;
    return run_finish(run, to->request->credit, to->request->license, error) &&
           save(to->call->database, &run->result, error);
}

/* The sweep forks, so it comes before the suites, whose drivers start threads. */
static bool measure_all(Invocation *call, const Request *request, Run *run, Error *error) {
    const bool has_suites = request->suites.count > 0;
    const SweepRequest sweep = {&request->opcodes, save_unfinished, &(Destination){call, request}};
    SuitePlan plan = {0};
    if (!has_suites && request->argument_count)
        return FAIL(error, ERROR_INPUT, "--%s belongs to a suite; name one with --suite",
                    request->arguments[0].name);
    bool ok = (!has_suites ||
               plan_make(&request->suites, request->arguments, request->argument_count, &plan, error)) &&
              check_destinations(call, request, error);
    if (ok && plan.skipped.size)
        console_say("leaving out %s; `perfdb measure --list` says why", buffer_text(&plan.skipped));
    ok = ok && ((has_suites && !request->opcodes.count) || sweep_instructions(call, &sweep, run, error)) &&
         plan_run(&plan, run, console_progress, error);
    plan_release(&plan);
    return ok;
}

static bool run_measure(Invocation *call, Error *error) {
    Request request = {0};
    if (!read_request(call, &request, error))
        return false;
    if (request.only_list)
        return suites_print(call->format, request.arguments, request.argument_count, error);
    Machine machine;
    if (!check_length("credit", request.credit, error) || !check_length("license", request.license, error) ||
        !choose_machine(&request, &machine, error))
        return false;
    interrupt_catch();
    Run run;
    run_start(&run, &machine);
    const bool ok = measure_all(call, &request, &run, error) && keep_run(call, &request, &run, error);
    run_release(&run);
    return ok;
}

const Command measure_command = {
    .name = "measure",
    .usage = "[--suite NAME] [--opcode GLOB] [--list] [OPTION...]",
    .summary = "Measure this machine and store the results",
    .details = "Without --suite it measures every instruction of this CPU, which takes LLVM; an\n"
               "interrupted sweep goes on when it is run again. Each run is a source of its own.\n"
               "Nothing needs root.",
    .uses = USES_DATABASE | USES_FORMAT | USES_LLVM,
    .run = run_measure,
};
