/* What each opcode reads and writes. */
#ifndef PERFDB_STORE_ROLES_H
#define PERFDB_STORE_ROLES_H

#include "isa/roles.h"
#include "store/store.h"

/* Everything is borrowed. */
typedef struct {
    const char *opcode;
    size_t slots;      /* roles_slot_count of its line */
    const char *roles; /* as roles_write gives them */
} RolesRow;

/* Adds the rows, replacing those that an earlier build gave for the same lines. */
bool store_save_roles(Store *store, Isa isa, const RolesRow *rows, size_t count, Error *error);

/* The roles of `line`, a form's parsed `asm`. `found` is false where no scheduling model knows the opcode. */
bool store_find_roles(Store *store, const char *opcode, const Instruction *line, Roles *roles, bool *found,
                      Error *error);

#endif
