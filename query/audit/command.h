/* The shell command that shows a finding's modeled figures with LLVM alone. */
#ifndef PERFDB_QUERY_AUDIT_COMMAND_H
#define PERFDB_QUERY_AUDIT_COMMAND_H

#include "base/buffer.h"
#include "query/audit/verdict.h"

void verdict_add_command(const Verdict *verdict, Buffer *command);

/* Appends an end of its latency path as its line writes it: "v0.4s", "flags". */
void verdict_add_end(const Verdict *verdict, const char *end, Buffer *text);

#endif
