#include "store/roles.h"

#include "store/sql.h"

bool store_save_roles(Store *store, Isa isa, const RolesRow *rows, size_t count, Error *error) {
    for (const RolesRow *row = rows; row < rows + count; row++)
        if (!sql_run(store, "INSERT OR REPLACE INTO operand_roles VALUES (?, ?, ?, ?)",
                     SQL_VALUES(sql_text(row->opcode), sql_text(isa_name(isa)),
                                sql_integer((int64_t)row->slots), sql_text(row->roles)),
                     error))
            return false;
    return true;
}

bool store_find_roles(Store *store, const char *opcode, const Instruction *line, Roles *roles, bool *found,
                      Error *error) {
    Cursor cursor =
        sql_query(store, "SELECT roles FROM operand_roles WHERE opcode = ? AND isa = ? AND slots = ?",
                  SQL_VALUES(sql_text(opcode), sql_text(isa_name(line->isa)),
                             sql_integer((int64_t)roles_slot_count(line))));
    *found = sql_next(&cursor) && roles_read(span_of(sql_text_at(&cursor, 0)), line, roles);
    return sql_finish(&cursor, error);
}
