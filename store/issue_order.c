#include "store/issue_order.h"

#include "store/sql.h"

bool store_set_in_order(Store *store, RowId model, bool is_in_order, Error *error) {
    return sql_run(store, "UPDATE models SET in_order = ? WHERE id = ?",
                   SQL_VALUES(sql_integer(is_in_order), sql_integer(model)), error);
}

bool store_is_in_order(Store *store, RowId core, bool *is_in_order, Error *error) {
    int64_t value = 0;
    const bool is_read =
        sql_get_integer(store,
                        "SELECT m.in_order FROM core_models c JOIN models m ON m.id = c.model"
                        " JOIN sources s ON s.id = c.source WHERE c.core = ? ORDER BY s.precedence",
                        SQL_VALUES(sql_integer(core)), &value, error);
    *is_in_order = value != 0;
    return is_read;
}
