#include "store/results.h"

#include "store/keys.h"
#include "store/sql.h"

static bool save_row(Store *store, RowId source, const ResultRow *row, Error *error) {
    const Cost *const cost = &row->cost;
    RowId core = 0;
    RowId form = 0;
    return store_put_core(store, row->form.isa, row->core, &core, error) &&
           store_put_form(store, &row->form, &form, error) &&
           sql_run(store, "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   SQL_VALUES(sql_id(form), sql_id(core), sql_id(source), sql_text(status_name(cost->status)),
                              sql_text(cost->reason), sql_real(cost->latency), sql_real(cost->bypass_latency),
                              sql_text(cost->latency_paths), sql_real(cost->rthroughput),
                              sql_real(cost->spread), sql_real(cost->uops), sql_text(cost->ports),
                              sql_text(memory_name(cost->memory)), sql_text(row->note), sql_text(row->model),
                              row->model ? sql_integer(row->borrowed) : sql_null()),
                   error);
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

bool store_save_results(Store *store, const SourceRows *rows, Error *error) {
    RowId source = 0;
    bool saved =
        store_put_source(store, rows->source, &source, error) &&
        sql_run(store, "DELETE FROM results WHERE source = ?", SQL_VALUES(sql_id(source)), error) &&
        sql_run(store, "DELETE FROM kernel_results WHERE source = ?", SQL_VALUES(sql_id(source)), error);
    for (size_t i = 0; saved && i < rows->row_count; i++)
        saved = save_row(store, source, &rows->rows[i], error);
    for (size_t i = 0; saved && i < rows->kernel_count; i++)
        saved = save_kernel(store, source, &rows->kernels[i], error);
    return saved;
}
