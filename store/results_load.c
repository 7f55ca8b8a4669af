#include "store/kernels.h"
#include "store/results.h"
#include "store/sql.h"

static bool take_row(const Reader *reader, Cursor *cursor, ResultSet *set, Error *error) {
    ResultRow row = {.borrowed = sql_integer_at(cursor, 0) != 0};
    Cost *const cost = &row.cost;
    int column = 1;
    double *const figures[] = {&cost->latency, &cost->bypass_latency, &cost->rthroughput, &cost->spread,
                               &cost->uops};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] = sql_real_at(cursor, column++);
    const char **const texts[] = {&row.core,          &row.form.opcode, &row.form.variant,
                                  &row.form.assembly, &cost->reason,    &cost->latency_paths,
                                  &cost->ports,       &row.note,        &row.model};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = sql_copy_at(cursor, column++, &set->arena);
    const char *const isa = sql_text_at(cursor, column++);
    const char *const status = sql_text_at(cursor, column++);
    if (!row.core || !row.form.opcode || !row.form.variant || !isa || !isa_from_name(isa, &row.form.isa) ||
        !status || !status_from_name(status, &cost->status) ||
        !memory_from_name(sql_text_at(cursor, column), &cost->memory))
        return reader_fail(reader, "row", error);
    return ARRAY_PUSH(&set->rows, row) || FAIL_MEMORY(error);
}

static bool load_rows(const Reader *reader, RowId source, ResultSet *set, Error *error) {
    Cursor cursor = sql_query(
        reader->store,
        "SELECT r.borrowed, r.latency, r.bypass_latency, r.rthroughput, r.spread, r.uops, c.name, f.opcode,"
        " f.variant, f.asm, r.reason, r.latency_paths, r.ports, r.note, r.model, f.isa, r.status, r.memory"
        " FROM results r JOIN forms f ON f.id = r.form JOIN cores c ON c.id = r.core WHERE r.source = ?",
        SQL_VALUES(sql_id(source)));
    bool taken = true;
    while (taken && sql_next(&cursor))
        taken = take_row(reader, &cursor, set, error);
    return sql_finish(&cursor, error) && arena_check(&set->arena, error) && taken;
}

bool store_load_results(const Reader *reader, const StoredSource *source, ResultSet *set, Error *error) {
    set->source = source->source;
    KernelFigures figures = {0};
    bool loaded = load_rows(reader, source->id, set, error) &&
                  store_read_kernels(reader->store, source->id, &set->arena, &figures, error);
    ARRAY_EACH (const KernelFigure, figure, &figures)
        loaded = loaded && (ARRAY_PUSH(&set->kernels, figure->row) || FAIL_MEMORY(error));
    ARRAY_RELEASE(&figures);
    return loaded;
}
