/* A writer's copy of a file. It lies beside the original and is also the writers' lock, so a killed writer
 * leaves nothing that the next one does not take over. */
#ifndef PERFDB_STORE_DRAFT_H
#define PERFDB_STORE_DRAFT_H

#include "base/arena.h"
#include "base/progress.h"

/* Start from {0}. The paths live in the arena given to draft_open. */
typedef struct {
    const char *target; /* the original, with symbolic links followed */
    const char *path;
    int descriptor;
    bool is_open;
} Draft;

/* Gives an empty draft, waiting while another process holds it. */
bool draft_open(Draft *draft, const char *target, Arena *arena, ProgressFunction progress, Error *error);

bool draft_write(const Draft *draft, Span contents, Error *error);

/* Waits for the disk, then renames the draft over the original and closes it. */
bool draft_publish(Draft *draft, Error *error);

/* Removes the draft, if it is open. */
void draft_discard(Draft *draft);

#endif
