/* A hash table from bytes to a number, usually an index into an array. Start from {0}.
 * It keeps its own copies of the keys; map_release frees them. */
#ifndef PERFDB_BASE_MAP_H
#define PERFDB_BASE_MAP_H

#include "base/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    Arena arena;
} Map;

/* `value` may be NULL. */
bool map_find(const Map *map, Span key, size_t *value);
/* Adds or replaces. False when memory ran out. */
bool map_put(Map *map, Span key, size_t value);
size_t map_count(const Map *map);
void map_release(Map *map);

#endif
