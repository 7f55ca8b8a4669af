#include "store/costs.h"

#include "base/map.h"
#include "store/sql.h"

typedef struct {
    Cost cost;
    const char *note;
    const char *model;
    Borrowing borrowed;
} Figures;

struct CostCache {
    Map places[2]; /* of costs and of outcomes in `figures`, by their keys */
    ARRAY(Figures) figures;
    Arena arena;
};

#define COST_COLUMNS                                                                                         \
    "status, reason, latency, bypass_latency, latency_paths, rthroughput, uops, ports, memory"

enum {
    AT_STATUS,
    AT_REASON,
    AT_LATENCY,
    AT_BYPASS,
    AT_PATHS,
    AT_RTHROUGHPUT,
    AT_UOPS,
    AT_PORTS,
    AT_MEMORY,
    AT_SPREAD,
    AT_NOTE,
    AT_MODEL,
    AT_BORROWED,
};

CostCache *costs_new(void) {
    return calloc(1, sizeof(CostCache));
}

void costs_free(CostCache *cache) {
    if (!cache)
        return;
    for (size_t i = 0; i < COUNT_OF(cache->places); i++)
        map_release(&cache->places[i]);
    ARRAY_RELEASE(&cache->figures);
    arena_release(&cache->arena);
    free(cache);
}

static bool read_figures(Cursor *cursor, Arena *arena, Figures *figures) {
    *figures = (Figures){
        .cost = {.reason = sql_copy_at(cursor, AT_REASON, arena),
                 .latency = sql_real_at(cursor, AT_LATENCY),
                 .bypass_latency = sql_real_at(cursor, AT_BYPASS),
                 .latency_paths = sql_copy_at(cursor, AT_PATHS, arena),
                 .rthroughput = sql_real_at(cursor, AT_RTHROUGHPUT),
                 .spread = sql_real_at(cursor, AT_SPREAD),
                 .uops = sql_real_at(cursor, AT_UOPS),
                 .ports = sql_copy_at(cursor, AT_PORTS, arena)},
        .note = sql_copy_at(cursor, AT_NOTE, arena),
        .model = sql_copy_at(cursor, AT_MODEL, arena),
        .borrowed = timings_borrowing(sql_real_at(cursor, AT_BORROWED)),
    };
    return status_from_name(sql_text_at(cursor, AT_STATUS), &figures->cost.status) &&
           memory_from_name(sql_text_at(cursor, AT_MEMORY), &figures->cost.memory);
}

static bool load(const Reader *reader, RowId id, bool is_outcome, Error *error) {
    CostCache *const cache = reader->costs;
    Cursor cursor = sql_query(
        reader->store,
        is_outcome ? "SELECT " COST_COLUMNS ", spread, note, model, borrowed FROM outcomes WHERE id = ?"
                   : "SELECT " COST_COLUMNS ", NULL, NULL, NULL, NULL FROM costs WHERE id = ?",
        SQL_VALUES(sql_integer(id)));
    Figures figures;
    const bool is_read = sql_next(&cursor) && read_figures(&cursor, &cache->arena, &figures);
    return sql_finish(&cursor, error) && arena_check(&cache->arena, error) &&
           (is_read || reader_fail(reader, "row", error)) &&
           (ARRAY_PUSH(&cache->figures, figures) || FAIL_MEMORY(error));
}

bool costs_fill(const Reader *reader, RowId id, bool is_outcome, Timing *row, Error *error) {
    CostCache *const cache = reader->costs;
    const Span key = row_key(&id);
    size_t place = cache->figures.count;
    if (!map_find(&cache->places[is_outcome], key, &place) &&
        !(load(reader, id, is_outcome, error) &&
          (map_put(&cache->places[is_outcome], key, place) || FAIL_MEMORY(error))))
        return false;
    const Figures *const figures = &cache->figures.items[place];
    row->cost = figures->cost;
    row->figures_place = place;
    row->note = figures->note;
    row->model = figures->model;
    row->borrowed = figures->borrowed;
    return true;
}
