/* Runs a real LLVM program as an oracle. PERFDB_TEST_LLVM names its folder. */
#ifndef PERFDB_TESTS_LLVM_TOOL_H
#define PERFDB_TESTS_LLVM_TOOL_H

#include "unit.h"

#include "base/process.h"

#include <stdlib.h>

/* `arguments` ends in NULL, and its first item is left free for the path. The caller releases the result. */
static inline ProcessResult run_llvm_tool(const char *tool, const char **arguments, Span input) {
    const char *folder = getenv("PERFDB_TEST_LLVM");
    Buffer path = {0};
    buffer_format(&path, "%s/%s", folder ? folder : "/usr/lib/llvm-22/bin", tool);
    arguments[0] = buffer_text(&path);
    ProcessResult result = {0};
    Error error;
    if (!process_run(&(Process){.arguments = arguments, .input = input, .seconds = 300}, &result, &error))
        fail_msg("%s", error.message);
    arguments[0] = NULL;
    buffer_release(&path);
    return result;
}

#endif
