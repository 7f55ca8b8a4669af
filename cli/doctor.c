#include "cli/llvm_option.h"
#include "measure/suite.h"
#include "query/report.h"
#include "store/reader.h"
#include "llvm/target.h"

static bool add_finding(Report *report, const char *item, bool is_ok, const char *detail, Error *error) {
    report_text(report, item);
    report_style(report, is_ok ? STYLE_GOOD : STYLE_WARNING);
    report_text(report, is_ok ? "yes" : "no");
    report_flag(report, is_ok);
    report_text(report, detail);
    return report_end_row(report, error);
}

static bool check_isa(Report *report, const Llvm *llvm, Isa isa, Arena *arena, Error *error) {
    TextList cpus = {0};
    TextList features = {0};
    Error problem = {.message = "this LLVM was built without it"};
    const bool is_ok = target_list_names(llvm, isa, arena, &cpus, &features, &problem) && cpus.count;
    const char *const detail =
        is_ok ? arena_format(arena, "LLVM names %zu CPUs", cpus.count) : problem.message;
    ARRAY_RELEASE(&cpus);
    ARRAY_RELEASE(&features);
    return add_finding(report, isa_name(isa), is_ok, detail, error);
}

static bool check_llvm(Report *report, Invocation *call, bool *is_usable, Error *error) {
    Llvm llvm;
    Error problem = {0};
    *is_usable = open_chosen_llvm(call, &llvm, &problem);
    bool checked = *is_usable || add_finding(report, "LLVM", false, problem.message, error);
    llvm.settings.cache_folder = NULL; /* doctor writes nothing */
    for (int tool = 0; checked && *is_usable && tool < TOOL_COUNT; tool++)
        checked =
            add_finding(report, tool_name((Tool)tool), true,
                        arena_format(&call->arena, "%s at %s", llvm.version, llvm.programs[tool]), error);
    for (int isa = 0; checked && *is_usable && isa < ISA_COUNT; isa++)
        checked = check_isa(report, &llvm, (Isa)isa, &call->arena, error);
    llvm_close(&llvm);
    return checked;
}

static bool check_database(Report *report, Invocation *call, Error *error) {
    Reader reader = {0};
    Error problem = {0};
    const bool is_ok = reader_open(&reader, call->database, &problem);
    const char *const detail = is_ok ? arena_format(&call->arena, "%s (cores: %zu, sources: %zu)",
                                                    call->database, reader.cores.count, reader.sources.count)
                                     : problem.message;
    reader_close(&reader);
    return add_finding(report, "database", is_ok, detail, error) &&
           add_finding(report, "cache", call->cache_folder != NULL,
                       call->cache_folder ? call->cache_folder
                                          : "HOME is not set; name a folder with --cache",
                       error);
}

static bool check_suite(Report *report, const Suite *suite, Arena *arena, Error *error) {
    SuiteCall call;
    Buffer found = {0};
    Error problem = {0};
    const bool is_ok =
        suite_prepare(suite, NULL, 0, &call, &problem) && suite_available(&call, &found, &problem);
    const bool checked = add_finding(report, arena_format(arena, "suite %s", suite->name), is_ok,
                                     is_ok ? buffer_text(&found) : problem.message, error);
    buffer_release(&found);
    return checked;
}

static bool run_doctor(Invocation *call, Error *error) {
    static const ReportColumn columns[] = {{.name = "item"},
                                           {.name = "usable", .traits = COLUMN_TABLE_ONLY},
                                           {.name = "usable", .traits = COLUMN_DATA_ONLY},
                                           {.name = "detail", .traits = COLUMN_WRAPS}};
    if (!options_parse(call, NULL, 0, error))
        return false;
    Report *const report = report_begin(stdout, call->format, columns, COUNT_OF(columns), error);
    bool has_llvm = false;
    bool checked =
        report && check_llvm(report, call, &has_llvm, error) && check_database(report, call, error);
    for (size_t i = 0; checked && i < suite_count(); i++)
        checked = check_suite(report, suite_at(i), &call->arena, error);
    return report_finish(report, checked && arena_check(&call->arena, error), error) &&
           (has_llvm || !call->llvm_folder ||
            FAIL(error, ERROR_ENVIRONMENT, "%s has no usable LLVM", call->llvm_folder));
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "[OPTION...]",
    .summary = "Say which tools, database and suites are at hand, and what is not",
    .details = "Only `build` and the instruction sweep need LLVM, so its lack is a finding, not\n"
               "a failure, unless --llvm names the folder.",
    .uses = USES_DATABASE | USES_FORMAT | USES_LLVM,
    .run = run_doctor,
};
