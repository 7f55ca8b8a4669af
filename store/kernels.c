#include "store/kernels.h"

#include "store/sql.h"

static const char *text_at(Cursor *cursor, int column, Arena *arena) {
    return arena_copy_text(arena, sql_text_at(cursor, column));
}

static const char *required_text_at(Cursor *cursor, int column, Arena *arena) {
    return arena_copy(arena, span_of(sql_text_at(cursor, column)));
}

static const Source *source_at(Cursor *cursor, int column, Arena *arena) {
    Source *source = ARENA_NEW(arena, Source, 1);
    if (source)
        *source = (Source){.id = required_text_at(cursor, column, arena),
                           .credit = text_at(cursor, column + 1, arena),
                           .details = text_at(cursor, column + 2, arena)};
    return source;
}

bool store_read_kernels(Store *store, Arena *arena, KernelFigures *figures, Error *error) {
    Cursor cursor = sql_query(
        store,
        "SELECT k.suite, k.kernel, k.stage, k.parameters, k.metric, k.unit, k.value, k.spread, k.samples,"
        " k.device, c.name, s.source_id, s.credit, s.details, c.isa"
        " FROM kernel_results k JOIN sources s ON s.id = k.source LEFT JOIN cores c ON c.id = k.core"
        " ORDER BY k.suite, s.recency DESC, s.source_id, k.rowid",
        SQL_NO_VALUES);
    const Source *source = NULL;
    while (!arena->failed && sql_next(&cursor)) {
        if (!source || !span_is(span_of(sql_text_at(&cursor, 11)), source->id))
            source = source_at(&cursor, 11, arena);
        KernelRow row = {.suite = required_text_at(&cursor, 0, arena),
                         .kernel = required_text_at(&cursor, 1, arena),
                         .stage = text_at(&cursor, 2, arena),
                         .parameters = text_at(&cursor, 3, arena),
                         .metric = required_text_at(&cursor, 4, arena),
                         .unit = required_text_at(&cursor, 5, arena),
                         .value = sql_real_at(&cursor, 6),
                         .spread = sql_real_at(&cursor, 7),
                         .samples = sql_real_at(&cursor, 8),
                         .device = text_at(&cursor, 9, arena),
                         .core = text_at(&cursor, 10, arena)};
        if (row.core)
            isa_from_name(required_text_at(&cursor, 14, arena), &row.isa);
        if (!ARRAY_PUSH(figures, (KernelFigure){row, source}))
            arena->failed = true;
    }
    return sql_finish(&cursor, error) && arena_check(arena, error);
}
