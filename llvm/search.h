/* Where LLVM's programs are: a named folder, or PATH and the folders that Debian and Homebrew use. */
#ifndef PERFDB_LLVM_SEARCH_H
#define PERFDB_LLVM_SEARCH_H

#include "llvm/tools.h"

/* Fills the programs, version and identity from the newest usable set. */
bool llvm_search(Llvm *llvm, Error *error);

#endif
