/* Runs one suite and prints its result file, emulated times included: run_suite SUITE [--OPTION VALUE]...
 * It stands in for `perfdb measure` on ISAs for which the tests have no SQLite. Why perfdb would not store
 * the run goes to standard error, as do errors; the exit statuses are perfdb's.
 * With no arguments it only starts the harness. */
#include "measure/result_file.h"
#include "measure/suite.h"

#include <stdio.h>

static bool prepare(int count, char **words, SuiteCall *call, Error *error) {
    SuiteArgument arguments[SUITE_MAX_OPTIONS];
    size_t used = 0;
    if (count < 2 || count % 2 != 0 || count / 2 > SUITE_MAX_OPTIONS)
        return FAIL(error, ERROR_INPUT, "usage: run_suite SUITE [--OPTION VALUE]...");
    for (int i = 2; i < count; i += 2)
        arguments[used++] = (SuiteArgument){span_from(span_of(words[i]), 2).data, words[i + 1]};
    const Suite *const suite = suite_find(words[1], error);
    return suite && suite_prepare(suite, arguments, used, call, error);
}

static bool run_named_suite(int count, char **words, Run *run, Error *error) {
    SuiteCall call;
    Buffer found = {0};
    const bool ok = prepare(count, words, &call, error) && suite_available(&call, &found, error) &&
                    suite_run(&call, run, error);
    buffer_release(&found);
    return ok;
}

int main(int count, char **words) {
    static Machine machine;
    Error error = {0};
    Run run;
    Buffer json = {0};
    bool ok = machine_identify(&machine, &error);
    run_start(&run, &machine);
    if (ok && count == 1)
        run_enter(&run, machine.kinds);
    ok = ok && (count == 1 || run_named_suite(count, words, &run, &error)) &&
         run_finish(&run, NULL, NULL, &error);
    if (ok) {
        result_file_format(&run.result, &json);
        fputs(buffer_text(&json), stdout);
        if (run.disqualified)
            fprintf(stderr, "disqualified: %s\n", run.disqualified);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    buffer_release(&json);
    run_release(&run);
    return ok ? 0 : (int)error.kind;
}
