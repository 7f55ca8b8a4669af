#include "llvm/target.h"

#include "llvm/stage.h"

ToolCall target_call(const Target *target, Tool tool, Arena *arena) {
    return (ToolCall){.tool = tool,
                      .arguments = {
                          arena_format(arena, "--%s=%s-linux-gnu", tool == TOOL_MC ? "triple" : "mtriple",
                                       isa_name(target->isa)),
                          target->cpu ? arena_format(arena, "--mcpu=%s", target->cpu) : NULL,
                          target->features ? arena_format(arena, "--mattr=%s", target->features) : NULL,
                          target->option,
                      }};
}

const char *plain_line(Isa isa) {
    static const char *const lines[ISA_COUNT] = {"add x0, x1, #1", "add a0, a1, a2", "addl %esi, %ebx"};
    return lines[isa];
}

const char *target_comment_mark(Isa isa) {
    return isa == ISA_AARCH64 ? "//" : "#";
}

const char *target_guard_after(const char *line) {
    return span_starts(span_of(line), "movprfx") ? "brk #0" : NULL;
}

typedef struct {
    const Llvm *llvm;
    Isa isa;
    Arena *arena;
    const char *help;
} HelpText;

static bool ask_for_help(void *context, Error *error) {
    HelpText *const text = context;
    const ToolCall call = target_call(&(Target){text->isa, .cpu = "help"}, TOOL_MC, text->arena);
    ProcessResult result = {0};
    bool asked = arena_check(text->arena, error) && llvm_run(text->llvm, &call, &result, error);
    const Span help = buffer_span(&result.diagnostics);
    if (asked && !span_contains(help, "Available features") && !span_contains(help, "unable to get target"))
        asked = llvm_fail(text->llvm, &call, &result, error);
    text->help = arena_copy(text->arena, help);
    process_result_release(&result);
    return asked && arena_check(text->arena, error);
}

static void transfer_help(void *context, Archive *archive) {
    HelpText *const text = context;
    archive_text(archive, &text->help);
}

bool target_list_names(const Llvm *llvm, Isa isa, Arena *arena, TextList *cpus, TextList *features,
                       Error *error) {
    HelpText text = {llvm, isa, arena, NULL};
    if (!stage_run(llvm, &(Stage){"names", span_of(isa_name(isa)), ask_for_help, transfer_help, &text, arena},
                   error))
        return false;
    TextList *list = NULL;
    Span line;
    for (Span rest = span_of(text.help); span_next_line(&rest, &line);) {
        Span name;
        if (span_starts(line, "Available "))
            list = span_starts(line, "Available CPUs") ? cpus : features;
        else if (list && span_starts(line, "  ") && span_next_word(&line, &name) &&
                 !ARRAY_PUSH(list, arena_copy(arena, name)))
            return FAIL_MEMORY(error);
    }
    return arena_check(arena, error);
}
