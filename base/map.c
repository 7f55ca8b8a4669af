#include "base/map.h"

#include "base/hash.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)hash_span((Span){(const char *)(key), (size)}))
#include <uthash.h>

/* Growing a table visits every entry, so a map starts at the size that map_expect gave it. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS_LOG2 (5U + map->doublings)
#define HASH_INITIAL_NUM_BUCKETS (1U << HASH_INITIAL_NUM_BUCKETS_LOG2)
/* Each step along a chain misses the cache, so the table grows at half the usual length. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

struct MapEntry {
    UT_hash_handle hh;
    size_t value;
    char key[];
};

static MapEntry *find_entry(const Map *map, Span key) {
    MapEntry *entry = NULL;
    HASH_FIND(hh, map->entries, key.size ? key.data : "", (unsigned)key.size, entry);
    return entry;
}

bool map_find(const Map *map, Span key, size_t *value) {
    const MapEntry *entry = find_entry(map, key);
    if (entry && value)
        *value = entry->value;
    return entry != NULL;
}

void map_expect(Map *map, size_t count) {
    enum { MOST_DOUBLINGS = 15 };
    while (map->doublings < MOST_DOUBLINGS && HASH_INITIAL_NUM_BUCKETS / 2 < count)
        map->doublings++;
}

bool map_add(Map *map, Span key, size_t value) {
    MapEntry *const entry = arena_allocate(&map->arena, 1, sizeof *entry + key.size);
    if (!entry)
        return false;
    if (key.size > 0)
        memcpy(entry->key, key.data, key.size);
    entry->value = value;
    HASH_ADD_KEYPTR(hh, map->entries, entry->key, (unsigned)key.size, entry);
    return entry->hh.tbl != NULL;
}

bool map_put(Map *map, Span key, size_t value) {
    MapEntry *const entry = find_entry(map, key);
    if (entry)
        entry->value = value;
    return entry || map_add(map, key, value);
}

size_t map_count(const Map *map) {
    return HASH_COUNT(map->entries);
}

void map_release(Map *map) {
    HASH_CLEAR(hh, map->entries);
    arena_release(&map->arena);
}
