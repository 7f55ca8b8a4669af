/* Finds the roles of lines on one out-of-order model, where an instruction waits only for what it reads. */
#ifndef PERFDB_INGEST_OPERANDS_ROLE_PROBES_H
#define PERFDB_INGEST_OPERANDS_ROLE_PROBES_H

#include "llvm/target.h"

typedef struct {
    const char *line;  /* borrowed */
    const char *setup; /* borrowed; see timeline_begin */
    const char *roles; /* as roles_write gives them; NULL until they are found */
} RoleQuestion;

typedef ARRAY(RoleQuestion) RoleQuestions;

/* Answers those open questions whose lines the target's model schedules. The answers live in `arena`. */
bool role_probes_answer(const Llvm *llvm, const Target *target, RoleQuestions *questions, Arena *arena,
                        Error *error);

#endif
