/* Memory that is freed all at once. Start from {0}; arena_release frees everything handed out.
 * When memory runs out, `failed` is set and the text functions give "", so a run of copies needs one
 * arena_check at its end. An arena belongs to one thread at a time. */
#ifndef PERFDB_BASE_ARENA_H
#define PERFDB_BASE_ARENA_H

#include "base/buffer.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
    bool failed;
} Arena;

/* Zeroed room for `count` objects, or NULL. */
void *arena_allocate(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate((arena), (count), sizeof(Type)))

const char *arena_copy(Arena *arena, Span text);
/* NULL stays NULL. */
const char *arena_copy_text(Arena *arena, const char *text);
/* Copies the buffer's text, takes over its failure, and releases it. */
const char *arena_take(Arena *arena, Buffer *text);
const char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

bool arena_check(const Arena *arena, Error *error);
void arena_release(Arena *arena);

#endif
