#include "store/timings.h"

#include "store/sql.h"

#include <string.h>

/* The two halves of `timings` are read directly: the view searches them again for each row's `best`, which
 * here is just the lowest standing. */
static const char rows_sql[] =
    "SELECT standing, source, status, reason, latency, bypass_latency, latency_paths, rthroughput, NULL,"
    " uops, ports, memory, written_for, borrowed, dispatch_width, asm, NULL"
    " FROM model_rows WHERE form = ?1 AND core = ?2 UNION ALL "
    "SELECT standing, source, status, reason, latency, bypass_latency, latency_paths, rthroughput, spread,"
    " uops, ports, memory, model, borrowed, NULL, NULL, note"
    " FROM result_rows WHERE form = ?1 AND core = ?2";

enum {
    AT_STANDING,
    AT_SOURCE,
    AT_STATUS,
    AT_REASON,
    AT_LATENCY,
    AT_BYPASS,
    AT_PATHS,
    AT_RTHROUGHPUT,
    AT_SPREAD,
    AT_UOPS,
    AT_PORTS,
    AT_MEMORY,
    AT_MODEL,
    AT_BORROWED,
    AT_DISPATCH_WIDTH,
    AT_ASSEMBLY,
    AT_NOTE,
};

static bool read_cost(Cursor *cursor, Arena *arena, Cost *cost) {
    *cost = (Cost){
        .reason = sql_copy_at(cursor, AT_REASON, arena),
        .latency = sql_real_at(cursor, AT_LATENCY),
        .bypass_latency = sql_real_at(cursor, AT_BYPASS),
        .latency_paths = sql_copy_at(cursor, AT_PATHS, arena),
        .rthroughput = sql_real_at(cursor, AT_RTHROUGHPUT),
        .spread = sql_real_at(cursor, AT_SPREAD),
        .uops = sql_real_at(cursor, AT_UOPS),
        .ports = sql_copy_at(cursor, AT_PORTS, arena),
    };
    const char *const status = sql_text_at(cursor, AT_STATUS);
    return status && status_from_name(status, &cost->status) &&
           memory_from_name(sql_text_at(cursor, AT_MEMORY), &cost->memory);
}

static bool read_row(Cursor *cursor, Arena *arena, Timing *row) {
    const char *const assembly = sql_copy_at(cursor, AT_ASSEMBLY, arena);
    if (assembly)
        row->form.assembly = assembly;
    row->model = sql_copy_at(cursor, AT_MODEL, arena);
    row->borrowed = timings_borrowing(sql_real_at(cursor, AT_BORROWED));
    row->dispatch_width = sql_real_at(cursor, AT_DISPATCH_WIDTH);
    row->note = sql_copy_at(cursor, AT_NOTE, arena);
    return read_cost(cursor, arena, &row->cost);
}

/* Rows are few, and SQLite's sorter would cost more than the lookup. */
static bool insert_in_order(TimingList *rows, const Timing *row) {
    if (!ARRAY_PUSH(rows, *row))
        return false;
    size_t at = rows->count - 1;
    for (; at > 0 && rows->items[at - 1].standing > row->standing; at--)
        rows->items[at] = rows->items[at - 1];
    rows->items[at] = *row;
    return true;
}

bool timings_read(const Reader *reader, const StoredForm *form, const StoredCore *core, Arena *arena,
                  TimingList *rows, Error *error) {
    rows->count = 0;
    int64_t lowest = NEVER_BEST;
    bool taken = true;
    Cursor cursor =
        sql_query(reader->store, rows_sql, SQL_VALUES(sql_integer(form->id), sql_integer(core->id)));
    while (taken && sql_next(&cursor)) {
        const StoredSource *const source = reader_find_source(reader, sql_integer_at(&cursor, AT_SOURCE));
        Timing row = {.core = core, .form_id = form->id, .form = form->form, .standing = NEVER_BEST};
        if (!sql_is_null_at(&cursor, AT_STANDING))
            row.standing = sql_integer_at(&cursor, AT_STANDING);
        lowest = row.standing < lowest ? row.standing : lowest;
        if (!source || !read_row(&cursor, arena, &row)) {
            taken = reader_fail(reader, "row", error);
        } else if (!source->is_hidden) {
            row.source = &source->source;
            taken = insert_in_order(rows, &row) || FAIL_MEMORY(error);
        }
    }
    if (rows->count > 0)
        rows->items[0].is_best = lowest != NEVER_BEST && rows->items[0].standing == lowest;
    return sql_finish(&cursor, error) && arena_check(arena, error) && taken;
}

static void fill_from(BestTiming *best, const Timing *row) {
    Cost *const merged = &best->row.cost;
    if (!best->paths_from && !best->latency_from && row->cost.latency_paths) {
        best->paths_from = row;
        merged->latency_paths = row->cost.latency_paths;
    }
    if (!best->latency_from && !isnan(row->cost.latency)) {
        best->latency_from = row;
        merged->latency = row->cost.latency;
        merged->bypass_latency = row->cost.bypass_latency;
    }
    if (!best->rthroughput_from && !isnan(row->cost.rthroughput)) {
        best->rthroughput_from = row;
        merged->rthroughput = row->cost.rthroughput;
    }
    if (!best->uops_from && !isnan(row->cost.uops)) {
        best->uops_from = row;
        merged->uops = row->cost.uops;
    }
    if (!best->ports_from && row->cost.ports) {
        best->ports_from = row;
        merged->ports = row->cost.ports;
    }
    if (merged->memory == MEMORY_NONE)
        merged->memory = row->cost.memory;
}

bool timings_merge(const TimingList *rows, BestTiming *best) {
    if (rows->count == 0 || rows->items[0].standing == NEVER_BEST)
        return false;
    *best = (BestTiming){.row = rows->items[0], .rows = *rows};
    for (size_t i = 0; i < rows->count && rows->items[i].cost.status == STATUS_OK; i++)
        fill_from(best, &rows->items[i]);
    return true;
}

void timings_describe_absence(const TimingList *rows, const StoredForm *form, const StoredCore *core,
                              BestTiming *best) {
    *best = (BestTiming){.row = {.core = core,
                                 .form_id = form->id,
                                 .form = form->form,
                                 .cost = cost_unknown(),
                                 .dispatch_width = NAN,
                                 .standing = NEVER_BEST}};
    best->row.cost.status = rows->count ? rows->items[0].cost.status : STATUS_UNMODELED;
    best->row.cost.reason = rows->count && rows->items[0].cost.reason
                                ? rows->items[0].cost.reason
                                : "no source in use has a row for this form on this core";
}

bool timings_read_best(const Reader *reader, RowId form, const StoredCore *core, Arena *arena,
                       BestTiming *best, Error *error) {
    StoredForm stored;
    TimingList rows = {0};
    bool read = forms_get(reader, form, arena, &stored, error) &&
                timings_read(reader, &stored, core, arena, &rows, error);
    TimingList kept = {.items = ARENA_NEW(arena, Timing, rows.count + 1), .count = rows.count};
    read = read && (kept.items || FAIL_MEMORY(error));
    if (read && rows.count > 0)
        memcpy(kept.items, rows.items, rows.count * sizeof *rows.items);
    if (read && !timings_merge(&kept, best))
        timings_describe_absence(&kept, &stored, core, best);
    ARRAY_RELEASE(&rows);
    return read;
}
