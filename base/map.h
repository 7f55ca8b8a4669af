/* A hash table from bytes to a number, usually an index into an array. Start from {0}.
 * It keeps its own copies of the keys; map_release frees them. */
#ifndef PERFDB_BASE_MAP_H
#define PERFDB_BASE_MAP_H

#include "base/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    Arena arena;
    unsigned doublings; /* of its first table */
} Map;

/* `value` may be NULL. */
bool map_find(const Map *map, Span key, size_t *value);
/* Sizes an empty map for `count` keys. It only saves time. */
void map_expect(Map *map, size_t count);
/* Adds or replaces. False when memory ran out. */
bool map_put(Map *map, Span key, size_t value);
/* The same for a key that is not there, without the search. */
bool map_add(Map *map, Span key, size_t value);
size_t map_count(const Map *map);
void map_release(Map *map);

#endif
