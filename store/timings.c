#include "store/timings.h"

#include "store/costs.h"
#include "store/entries.h"

#include <string.h>

/* The best-row rule: ok rows in the order of their sources, then modeled gaps. */
static int64_t standing_of(const Reader *reader, const StoredSource *source, RowStatus status) {
    const int64_t place = source - reader->sources.items;
    if (status == STATUS_OK)
        return place;
    return source->source.kind == KIND_MODELED ? (int64_t)reader->sources.count + place : NEVER_BEST;
}

static bool read_row(const Reader *reader, const Entry *entry, Timing *row, Error *error) {
    const CoreModel *const model = entry->model;
    if (!costs_fill(reader, entry->figures, !model, row, error))
        return false;
    row->source = &entry->source->source;
    row->standing = standing_of(reader, entry->source, row->cost.status);
    row->dispatch_width = model ? model->dispatch_width : (double)NAN;
    if (entry->assembly)
        row->form.assembly = entry->assembly;
    if (model) {
        row->model = model->written_for;
        row->borrowed = model->borrowed;
    }
    return true;
}

static bool insert_in_order(TimingList *rows, const Timing *row) {
    if (!ARRAY_PUSH(rows, *row))
        return false;
    size_t at = rows->count - 1;
    for (; at > 0 && rows->items[at - 1].standing > row->standing; at--)
        rows->items[at] = rows->items[at - 1];
    if (at < rows->count - 1)
        rows->items[at] = *row;
    return true;
}

bool timings_read(const Reader *reader, const StoredForm *form, const StoredCore *core, Arena *arena,
                  TimingList *rows, Error *error) {
    rows->count = 0;
    if (form->form.isa != core->isa)
        return true;
    Entries entries;
    if (!entries_read(reader, form->id, core, arena, &entries, error))
        return false;
    int64_t lowest = NEVER_BEST;
    ARRAY_EACH (const Entry, entry, &entries) {
        Timing row;
        row.core = core;
        row.form_id = form->id;
        row.form = form->form;
        row.is_best = false;
        if (!read_row(reader, entry, &row, error))
            return false;
        if (!entry->source->is_hidden && !insert_in_order(rows, &row))
            return FAIL_MEMORY(error);
        lowest = row.standing < lowest ? row.standing : lowest;
    }
    if (rows->count > 0)
        rows->items[0].is_best = lowest != NEVER_BEST && rows->items[0].standing == lowest;
    return true;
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
