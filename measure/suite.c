#include "measure/suite.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define SUITE(name) extern const Suite name##_suite;
#include "measure/suites.def"
#undef SUITE

static const Suite *const SUITES[] = {
#define SUITE(name) &name##_suite,
#include "measure/suites.def"
#undef SUITE
};

size_t suite_count(void) {
    return COUNT_OF(SUITES);
}

const Suite *suite_at(size_t index) {
    return SUITES[index];
}

const Suite *suite_find(const char *name, Error *error) {
    Buffer names = {0};
    const Suite *found = NULL;
    for (size_t i = 0; i < suite_count(); i++) {
        if (strcasecmp(suite_at(i)->name, name) == 0)
            found = suite_at(i);
        buffer_separate(&names, ", ");
        buffer_add_text(&names, suite_at(i)->name);
    }
    if (!found)
        error_set(error, ERROR_INPUT, "there is no suite '%.80s'; the suites are %s", name,
                  buffer_text(&names));
    buffer_release(&names);
    return found;
}

bool suite_has_option(const Suite *suite, const char *name) {
    for (size_t i = 0; i < suite->option_count; i++)
        if (strcmp(suite->options[i].name, name) == 0)
            return true;
    return false;
}

static bool read_value(const Suite *suite, const SuiteOption *option, const char *text, SuiteValue *value,
                       Error *error) {
    value->given = true;
    if (option->is_file) {
        value->file = text;
        return text[0] || FAIL(error, ERROR_INPUT, "--%s needs the name of a file", option->name);
    }
    if (!span_to_integer(span_of(text), &value->number) || value->number < option->minimum ||
        value->number > option->maximum)
        return FAIL(error, ERROR_INPUT,
                    "--%s of suite %s must be a whole number from %" PRId64 " to %" PRId64 ", not '%.80s'",
                    option->name, suite->name, option->minimum, option->maximum, text);
    if (option->multiple && value->number % option->multiple != 0)
        return FAIL(error, ERROR_INPUT, "--%s of suite %s must be a multiple of %" PRId64 ", not %" PRId64,
                    option->name, suite->name, option->multiple, value->number);
    return true;
}

bool suite_prepare(const Suite *suite, const SuiteArgument *arguments, size_t count, SuiteCall *call,
                   Error *error) {
    *call = (SuiteCall){.suite = suite};
    for (size_t i = 0; i < suite->option_count; i++) {
        const SuiteOption *const option = &suite->options[i];
        call->values[i].number = option->preset;
        for (size_t j = 0; j < count; j++)
            if (strcmp(arguments[j].name, option->name) == 0 &&
                !read_value(suite, option, arguments[j].text, &call->values[i], error))
                return false;
    }
    return !suite->check || suite->check(call->values, error);
}

bool suite_available(const SuiteCall *call, Buffer *found, Error *error) {
    return call->suite->available(call->values, found, error);
}

bool suite_run(const SuiteCall *call, Run *run, Error *error) {
    const Suite *const suite = call->suite;
    const size_t count = suite->each_core_kind ? run->machine->kind_count : 1;
    bool ok = true;
    for (const CoreKind *kind = run->machine->kinds; ok && kind < run->machine->kinds + count; kind++) {
        if (suite->each_core_kind && !machine_measures(run->machine, kind))
            continue;
        run->suite = suite->name;
        run_enter(run, kind);
        ok = suite->run(run, call->values, error) && interrupt_check(error);
        run_leave(run);
    }
    if (!ok && error->kind != ERROR_INTERRUPTED)
        error_add_context(error, "suite %s", suite->name);
    return ok;
}
