#include "store/results.h"

#include "base/buffer.h"
#include "base/map.h"
#include "store/keys.h"
#include "store/sql.h"

#include <stdio.h>

/* The outcomes that one source has so far. */
typedef struct {
    RowId source;
    Map ids;
    Buffer key;
} Outcomes;

static void describe_values(SqlValues values, Buffer *key) {
    buffer_truncate(key, 0);
    for (const SqlValue *value = values.items; value < values.items + values.count; value++) {
        buffer_add_char(key, (char)value->type);
        if (value->type == SQL_INTEGER)
            buffer_add(key, (Span){(const char *)&value->integer, sizeof value->integer});
        if (value->type == SQL_REAL)
            buffer_add(key, (Span){(const char *)&value->real, sizeof value->real});
        if (value->type == SQL_TEXT)
            buffer_add(key, (Span){value->bytes.data, value->bytes.size + 1});
    }
}

static bool put_outcome(Store *store, Outcomes *outcomes, const ResultRow *row, RowId *id, Error *error) {
    const Cost *const cost = &row->cost;
    const SqlValues values =
        SQL_VALUES(sql_id(outcomes->source), sql_text(status_name(cost->status)), sql_text(cost->reason),
                   sql_real(cost->latency), sql_real(cost->bypass_latency), sql_text(cost->latency_paths),
                   sql_real(cost->rthroughput), sql_real(cost->spread), sql_real(cost->uops),
                   sql_text(cost->ports), sql_text(memory_name(cost->memory)), sql_text(row->note),
                   sql_text(row->model), row->model ? sql_integer(row->borrowed) : sql_null());
    describe_values(values, &outcomes->key);
    if (!buffer_check(&outcomes->key, error))
        return false;
    size_t known = 0;
    if (map_find(&outcomes->ids, buffer_span(&outcomes->key), &known)) {
        *id = (RowId)known;
        return true;
    }
    return sql_insert(store, "INSERT INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      values, id, error) &&
           (map_put(&outcomes->ids, buffer_span(&outcomes->key), (size_t)*id) || FAIL_MEMORY(error));
}

static bool save_row(Store *store, Outcomes *outcomes, const ResultRow *row, Error *error) {
    RowId core = 0;
    RowId form = 0;
    RowId outcome = 0;
    return store_put_core(store, row->form.isa, row->core, &core, error) &&
           store_put_form(store, &row->form, &form, error) &&
           put_outcome(store, outcomes, row, &outcome, error) &&
           sql_run(store, "INSERT INTO result_keys VALUES (?, ?, ?, ?)",
                   SQL_VALUES(sql_id(form), sql_id(core), sql_id(outcomes->source), sql_id(outcome)), error);
}

static bool save_kernel(Store *store, RowId source, const KernelRow *row, Error *error) {
    RowId core = 0;
    return (!row->core || store_put_core(store, row->isa, row->core, &core, error)) &&
           sql_run(store, "INSERT INTO kernel_results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   SQL_VALUES(sql_id(source), sql_id(core), sql_text(row->suite), sql_text(row->kernel),
                              sql_text(row->stage), sql_text(row->parameters), sql_text(row->metric),
                              sql_text(row->unit), sql_real(row->value), sql_real(row->spread),
                              sql_real(row->samples), sql_text(row->device)),
                   error);
}

bool store_drop_results(Store *store, const char *sources, Error *error) {
#define DELETE_FROM(table) "DELETE FROM " table " WHERE source IN (SELECT value FROM json_each(?))"
    static const char *const statements[] = {DELETE_FROM("release_sources"), DELETE_FROM("result_keys"),
                                             DELETE_FROM("outcomes"), DELETE_FROM("kernel_results")};
#undef DELETE_FROM
    bool dropped = true;
    for (size_t i = 0; dropped && i < COUNT_OF(statements); i++)
        dropped = sql_run(store, statements[i], SQL_VALUES(sql_text(sources)), error);
    return dropped;
}

bool store_save_results(Store *store, const SourceRows *rows, Error *error) {
    RowId source = 0;
    bool is_known = false;
    bool saved = store_has_source(store, rows->source->id, &is_known, error) &&
                 store_put_source(store, rows->source, &source, error);
    char list[32];
    snprintf(list, sizeof list, "[%lld]", (long long)source);
    /* Dropping reads whole tables, which many new sources must not each pay for. */
    saved = saved && (!is_known || store_drop_results(store, list, error));
    Outcomes outcomes = {.source = source};
    for (size_t i = 0; saved && i < rows->row_count; i++)
        saved = save_row(store, &outcomes, &rows->rows[i], error);
    map_release(&outcomes.ids);
    buffer_release(&outcomes.key);
    for (size_t i = 0; saved && i < rows->kernel_count; i++)
        saved = save_kernel(store, source, &rows->kernels[i], error);
    return saved;
}
