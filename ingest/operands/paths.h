/* Learns one model's latency paths from llvm-mca's timeline. */
#ifndef PERFDB_INGEST_OPERANDS_PATHS_H
#define PERFDB_INGEST_OPERANDS_PATHS_H

#include "ingest/operands/roles.h"

/* Sets latency_paths in `costs`, which has an entry for each form of the catalogue, as priced on `target`.
 * Forms that agree in every figure and in the layout of their operands share the probes of the first of them.
 * The text lives in `arena`. */
bool paths_learn(const Llvm *llvm, const Target *target, const Catalogue *catalogue, const LearntRoles *roles,
                 Cost *costs, Arena *arena, Error *error);

#endif
