#include "base/map.h"

#include "base/hash.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)hash_span((Span){(const char *)(key), (size)}))
#include <uthash.h>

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

bool map_put(Map *map, Span key, size_t value) {
    MapEntry *entry = find_entry(map, key);
    if (!entry) {
        entry = arena_allocate(&map->arena, 1, sizeof *entry + key.size);
        if (!entry)
            return false;
        if (key.size > 0)
            memcpy(entry->key, key.data, key.size);
        HASH_ADD_KEYPTR(hh, map->entries, entry->key, (unsigned)key.size, entry);
    }
    entry->value = value;
    return entry->hh.tbl != NULL;
}

size_t map_count(const Map *map) {
    return HASH_COUNT(map->entries);
}

void map_release(Map *map) {
    HASH_CLEAR(hh, map->entries);
    arena_release(&map->arena);
}
