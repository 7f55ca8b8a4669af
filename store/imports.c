#include "store/imports.h"

#include "store/results.h"
#include "store/sql.h"

bool store_forget_import(Store *store, const Source *file, Error *error) {
    static const char find[] = "SELECT json_group_array(id), count(*) FROM sources"
                               " WHERE source_id = ?1 OR substr(source_id, 1, length(?1) + 1) = ?1 || '/'"
                               " OR (checksum = ?2 AND json_valid(details)"
                               "     AND (json_extract(details, '$.file') = json_extract(?3, '$.file')"
                               "          OR json_extract(details, '$.core') = json_extract(?3, '$.core')))";
    Arena arena = {0};
    Cursor cursor = sql_query(
        store, find, SQL_VALUES(sql_text(file->id), sql_text(file->checksum), sql_text(file->details)));
    const char *const ids =
        sql_next(&cursor) && sql_integer_at(&cursor, 1) > 0 ? sql_copy_at(&cursor, 0, &arena) : NULL;
    const bool ok =
        sql_finish(&cursor, error) && arena_check(&arena, error) &&
        (!ids || (store_drop_results(store, ids, error) &&
                  sql_run(store, "DELETE FROM sources WHERE id IN (SELECT value FROM json_each(?))",
                          SQL_VALUES(sql_text(ids)), error)));
    arena_release(&arena);
    return ok;
}

bool store_drop_empty_cores(Store *store, Error *error) {
    return sql_script(store,
                      "DELETE FROM cores WHERE id NOT IN (SELECT core FROM core_models)"
                      " AND id NOT IN (SELECT core FROM kernel_results WHERE core IS NOT NULL)"
                      " AND id NOT IN (SELECT core FROM result_keys)",
                      error);
}

bool store_count_rows(Store *store, size_t *rows, Error *error) {
    static const char count[] =
        "SELECT (SELECT count(*) FROM result_keys) + (SELECT count(*) FROM kernel_results) +"
        " (SELECT coalesce(sum(n), 0) FROM core_models JOIN"
        "  (SELECT c.source, isa, count(*) AS n FROM catalogue c JOIN feature_classes f ON f.id = "
        "feature_class"
        "   GROUP BY 1, 2) USING (source) JOIN cores USING (isa) WHERE cores.id = core)";
    int64_t total = 0;
    if (!sql_get_integer(store, count, SQL_NO_VALUES, &total, error))
        return false;
    *rows = (size_t)total;
    return true;
}
