/* LLVM as --llvm, --cache and --jobs ask for it. */
#ifndef PERFDB_CLI_LLVM_OPTION_H
#define PERFDB_CLI_LLVM_OPTION_H

#include "cli/command.h"
#include "cli/console.h"
#include "llvm/tools.h"

/* The caller calls llvm_close, whatever this returned. */
static inline bool open_chosen_llvm(const Invocation *call, Llvm *llvm, Error *error) {
    return llvm_open(
        llvm, &(LlvmSettings){call->llvm_folder, call->cache_folder, call->jobs, console_progress}, error);
}

#endif
