#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 2048, LARGEST_BLOCK_SIZE = 256 * 1024 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t used;
    size_t capacity;
    alignas(max_align_t) unsigned char bytes[];
};

static void *take(Arena *arena, size_t size, size_t alignment) {
    ArenaBlock *block = arena->newest;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start + size > block->capacity) {
        size_t capacity = block ? 2 * block->capacity : FIRST_BLOCK_SIZE;
        if (capacity > LARGEST_BLOCK_SIZE)
            capacity = LARGEST_BLOCK_SIZE;
        if (capacity < size)
            capacity = size;
        block = calloc(1, sizeof *block + capacity);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
        start = 0;
    }
    block->used = start + size;
    return block->bytes + start;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    if (size != 0 && count > SIZE_MAX / 4 / size) {
        arena->failed = true;
        return NULL;
    }
    return take(arena, count * size, alignof(max_align_t));
}

const char *arena_copy(Arena *arena, Span text) {
    char *copy = text.size > 0 ? take(arena, text.size + 1, 1) : NULL;
    if (!copy)
        return "";
    memcpy(copy, text.data, text.size);
    return copy;
}

const char *arena_copy_text(Arena *arena, const char *text) {
    return text ? arena_copy(arena, span_of(text)) : NULL;
}

const char *arena_take(Arena *arena, Buffer *text) {
    const char *const copy = arena_copy(arena, buffer_span(text));
    arena->failed |= text->failed;
    buffer_release(text);
    return copy;
}

const char *arena_format(Arena *arena, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return arena_take(arena, &text);
}

bool arena_check(const Arena *arena, Error *error) {
    return !arena->failed || FAIL_MEMORY(error);
}

void arena_release(Arena *arena) {
    while (arena->newest) {
        ArenaBlock *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->failed = false;
}
