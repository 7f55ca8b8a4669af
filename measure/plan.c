#include "measure/plan.h"

#include <strings.h>

static bool is_named(const TextList *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            return true;
    return false;
}

static bool is_wanted(const TextList *names, const Suite *suite) {
    return is_named(names, "all") || is_named(names, suite->name);
}

static bool check_argument(const TextList *names, const SuiteArgument *argument, Error *error) {
    Buffer owners = {0};
    bool used = false;
    for (size_t i = 0; i < suite_count(); i++)
        if (suite_has_option(suite_at(i), argument->name)) {
            used = used || is_wanted(names, suite_at(i));
            buffer_separate(&owners, ", ");
            buffer_add_text(&owners, suite_at(i)->name);
        }
    if (!used)
        error_set(error, ERROR_INPUT, "--%s belongs to other suites: %s", argument->name,
                  buffer_text(&owners));
    buffer_release(&owners);
    return used;
}

/* Two names for one suite share its function. */
static bool repeats_earlier(const SuiteCall *calls, size_t count, const Suite *suite) {
    for (size_t i = 0; i < count; i++)
        if (calls[i].suite->run == suite->run && calls[i].suite->options == suite->options)
            return true;
    return false;
}

static bool keep_available(const TextList *names, SuitePlan *plan, Error *error) {
    size_t kept = 0;
    ARRAY_EACH (const SuiteCall, call, &plan->calls) {
        Buffer found = {0};
        const bool available = suite_available(call, &found, error);
        buffer_release(&found);
        if (!available && (is_named(names, call->suite->name) || error->kind != ERROR_ENVIRONMENT)) {
            error_add_context(error, "suite %s cannot run here", call->suite->name);
            return false;
        }
        if (repeats_earlier(plan->calls.items, kept, call->suite))
            continue;
        if (available) {
            plan->calls.items[kept++] = *call;
        } else {
            buffer_separate(&plan->skipped, ", ");
            buffer_add_text(&plan->skipped, call->suite->name);
        }
    }
    plan->calls.count = kept;
    return kept > 0 ||
           FAIL(error, ERROR_ENVIRONMENT, "no suite can run here; `perfdb measure --list` says why");
}

bool plan_make(const TextList *names, const SuiteArgument *arguments, size_t count, SuitePlan *plan,
               Error *error) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], "all") != 0 && !suite_find(names->items[i], error))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!check_argument(names, &arguments[i], error))
            return false;
    for (size_t i = 0; i < suite_count(); i++) {
        SuiteCall call;
        if (!is_wanted(names, suite_at(i)))
            continue;
        if (!suite_prepare(suite_at(i), arguments, count, &call, error))
            return false;
        if (!ARRAY_PUSH(&plan->calls, call))
            return FAIL_MEMORY(error);
    }
    return keep_available(names, plan, error);
}

bool plan_run(const SuitePlan *plan, Run *run, ProgressFunction progress, Error *error) {
    for (size_t i = 0; i < plan->calls.count; i++) {
        progress_report(progress, plan->calls.items[i].suite->name, i, plan->calls.count);
        if (!suite_run(&plan->calls.items[i], run, error))
            return false;
    }
    return true;
}

void plan_release(SuitePlan *plan) {
    ARRAY_RELEASE(&plan->calls);
    buffer_release(&plan->skipped);
}
