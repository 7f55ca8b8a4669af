#include "store/timings.h"

#include "store/costs.h"
#include "store/sql.h"

#include <string.h>

/* The rows of `timings`, without what makes the view slow: it reads every figure anew, and searches again for
 * each row's `best`. Tests hold the two equal. */
static const char rows_sql[] =
    "SELECT m.source, coalesce("
    " (SELECT cost FROM core_gaps WHERE core = ?2 AND feature_class = c.feature_class), c.cost,"
    " (SELECT cost FROM model_costs WHERE model = m.model AND form = ?1)) AS cost,"
    " 0, c.asm, m.written_for, m.borrowed, (SELECT dispatch_width FROM models WHERE id = m.model)"
    " FROM core_models m CROSS JOIN catalogue c ON c.form = ?1 AND c.source = m.source WHERE m.core = ?2"
    " UNION ALL SELECT source, outcome, 1, NULL, NULL, NULL, NULL FROM result_keys WHERE form = ?1 AND core "
    "= ?2";

enum { AT_SOURCE, AT_FIGURES, AT_IS_OUTCOME, AT_ASSEMBLY, AT_MODEL, AT_BORROWED, AT_DISPATCH_WIDTH };

/* The best-row rule: ok rows in the order of their sources, then modeled gaps. */
static int64_t standing_of(const Reader *reader, const StoredSource *source, RowStatus status) {
    const int64_t place = source - reader->sources.items;
    if (status == STATUS_OK)
        return place;
    return source->source.kind == KIND_MODELED ? (int64_t)reader->sources.count + place : NEVER_BEST;
}

static bool read_row(const Reader *reader, Cursor *cursor, const StoredSource *source, Arena *arena,
                     Timing *row, Error *error) {
    const bool is_outcome = sql_integer_at(cursor, AT_IS_OUTCOME);
    if (!costs_fill(reader, sql_integer_at(cursor, AT_FIGURES), is_outcome, row, error))
        return false;
    row->source = &source->source;
    row->standing = standing_of(reader, source, row->cost.status);
    row->dispatch_width = sql_real_at(cursor, AT_DISPATCH_WIDTH);
    if (is_outcome)
        return true;
    const char *const assembly = sql_copy_at(cursor, AT_ASSEMBLY, arena);
    if (assembly)
        row->form.assembly = assembly;
    row->model = sql_copy_at(cursor, AT_MODEL, arena);
    row->borrowed = timings_borrowing(sql_real_at(cursor, AT_BORROWED));
    return true;
}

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
    if (form->form.isa != core->isa)
        return true;
    int64_t lowest = NEVER_BEST;
    bool taken = true;
    Cursor cursor =
        sql_query(reader->store, rows_sql, SQL_VALUES(sql_integer(form->id), sql_integer(core->id)));
    while (taken && sql_next(&cursor)) {
        if (sql_is_null_at(&cursor, AT_FIGURES))
            continue;
        const StoredSource *const source = reader_find_source(reader, sql_integer_at(&cursor, AT_SOURCE));
        Timing row = {.core = core, .form_id = form->id, .form = form->form};
        taken = source ? read_row(reader, &cursor, source, arena, &row, error) &&
                             (source->is_hidden || insert_in_order(rows, &row) || FAIL_MEMORY(error))
                       : reader_fail(reader, "reference to a source", error);
        lowest = row.standing < lowest ? row.standing : lowest;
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
