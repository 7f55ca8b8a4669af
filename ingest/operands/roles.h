/* Learns what each form reads and writes from llvm-mca's timeline. It depends on no core that is built. */
#ifndef PERFDB_INGEST_OPERANDS_ROLES_H
#define PERFDB_INGEST_OPERANDS_ROLES_H

#include "ingest/catalogue.h"
#include "store/roles.h"

typedef struct {
    const char *roles; /* as roles_write gives them; NULL where no model schedules the form */
    uint32_t slots;
    /* Equal for forms whose operands have the same places, register files and roles. They also need the same
     * extensions, so that a build prices all of them or none, whichever cores are in it. */
    uint32_t layout;
} LearntForm;

/* Start from {0}; the holder calls learnt_roles_release. */
typedef struct {
    ARRAY(LearntForm) forms; /* in the catalogue's order */
    Arena arena;
} LearntRoles;

/* Probes, or reads the stage cache. `cpus` are all that LLVM names. */
bool roles_learn(const Llvm *llvm, const Catalogue *catalogue, const TextList *cpus, LearntRoles *learnt,
                 Error *error);

bool learnt_roles_save(const LearntRoles *learnt, const Catalogue *catalogue, Store *store, Error *error);

void learnt_roles_release(LearntRoles *learnt);

#endif
