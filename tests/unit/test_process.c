#include "base/process.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static ProcessResult run_script(const char *script, Span input, double seconds) {
    const char *const arguments[] = {"/bin/sh", "-c", script, NULL};
    ProcessResult result = {0};
    Error error = {0};
    assert_true(process_run(&(Process){arguments, input, seconds, false}, &result, &error));
    return result;
}

TEST(serves_three_full_streams_at_once) {
    Buffer input = {0};
    for (int i = 0; i < 300000; i++)
        buffer_format(&input, "line %d\n", i);
    ProcessResult result = run_script("awk '{print; print | \"cat >&2\"}'", buffer_span(&input), 60);
    assert_true(process_succeeded(&result));
    assert_true(span_equal(buffer_span(&result.output), buffer_span(&input)));
    assert_true(span_equal(buffer_span(&result.diagnostics), buffer_span(&input)));
    process_result_release(&result);

    result = run_script("exit 7", buffer_span(&input), 60);
    assert_int_equal(result.end, PROCESS_EXITED);
    assert_int_equal(result.code, 7);
    process_result_release(&result);
    buffer_release(&input);
}

TEST(tells_signals_from_hangs) {
    static const struct {
        const char *script;
        double seconds;
        ProcessEnd end;
    } cases[] = {{"kill -KILL $$", 60, PROCESS_SIGNALLED},
                 {"sleep 600", 0.2, PROCESS_TIMED_OUT},
                 {"exec >&- 2>&-; sleep 600", 0.2, PROCESS_TIMED_OUT}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ProcessResult result = run_script(cases[i].script, span_of(""), cases[i].seconds);
        assert_int_equal(result.end, cases[i].end);
        assert_false(process_succeeded(&result));
        process_result_release(&result);
    }
}

TEST(names_a_missing_program) {
    const char *const arguments[] = {"/no/such/program", NULL};
    ProcessResult result = {0};
    Error error = {0};
    assert_false(process_run(&(Process){arguments, span_of(""), 5, false}, &result, &error));
    assert_int_equal(error.kind, ERROR_ENVIRONMENT);
    assert_non_null(strstr(error.message, "/no/such/program"));
}

TEST(a_quoted_word_survives_the_shell) {
    const char *word = "it's $(a) `b` \"c\" *";
    Buffer script = {0};
    buffer_add_text(&script, "printf %s ");
    process_quote(span_of(word), &script);
    ProcessResult result = run_script(buffer_text(&script), span_of(""), 60);
    assert_string_equal(buffer_text(&result.output), word);
    process_result_release(&result);
    buffer_release(&script);
}

static int write_then_die(void *context, int output) {
    return write(output, context, 2) == 2 ? raise(SIGKILL) : 1;
}

TEST(a_forked_function_keeps_its_output_when_it_dies) {
    char text[] = "hi";
    ProcessResult result = {0};
    Error error = {0};
    assert_true(process_run_function(write_then_die, text, 60, &result, &error));
    assert_int_equal(result.end, PROCESS_SIGNALLED);
    assert_string_equal(buffer_text(&result.output), "hi");
    process_result_release(&result);
}

/* The script ends at once, but its parent is stopped for longer than the deadline. */
static int run_while_stopped(void *context __attribute__((unused)), int output __attribute__((unused))) {
    const ProcessResult result =
        run_script("kill -STOP $PPID; (sleep 3; kill -CONT $PPID) >&- 2>&- &", span_of(""), 2.5);
    return !process_succeeded(&result);
}

TEST(time_in_which_we_are_stopped_is_no_hang) {
    ProcessResult result = {0};
    Error error = {0};
    assert_true(process_run_function(run_while_stopped, NULL, 60, &result, &error));
    assert_true(process_succeeded(&result));
    process_result_release(&result);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(serves_three_full_streams_at_once),
                                       cmocka_unit_test(tells_signals_from_hangs),
                                       cmocka_unit_test(time_in_which_we_are_stopped_is_no_hang),
                                       cmocka_unit_test(names_a_missing_program),
                                       cmocka_unit_test(a_quoted_word_survives_the_shell),
                                       cmocka_unit_test(a_forked_function_keeps_its_output_when_it_dies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
