#include "store/spellings.h"

#include "store/sql.h"

bool store_save_spellings(Store *store, Isa isa, const Spellings *spellings, Error *error) {
    SqlValue name = sql_text(isa_name(isa));
    if (!sql_run(store, "DELETE FROM spellings WHERE isa = ?", SQL_VALUES(name), error))
        return false;
    ARRAY_EACH (const Spelling, row, spellings)
        if (!sql_run(store, "INSERT INTO spellings VALUES (?, ?, ?, ?, ?)",
                     SQL_VALUES(name, sql_text(row->shape), sql_text(row->traits), sql_text(row->opcode),
                                sql_text(row->layout)),
                     error))
            return false;
    return true;
}

bool store_has_spellings(Store *store, Isa isa, bool *has_any, Error *error) {
    int64_t found = 0;
    bool ok = sql_get_integer(store, "SELECT 1 FROM spellings WHERE isa = ? LIMIT 1",
                              SQL_VALUES(sql_text(isa_name(isa))), &found, error);
    *has_any = found != 0;
    return ok;
}

static bool read_spellings(Cursor *cursor, Arena *arena, Spellings *found, Error *error) {
    bool has_room = true;
    while (has_room && sql_next(cursor)) {
        Spelling row = {sql_required_at(cursor, 0, arena), sql_required_at(cursor, 1, arena),
                        sql_copy_at(cursor, 2, arena), sql_required_at(cursor, 3, arena)};
        has_room = ARRAY_PUSH(found, row);
    }
    return sql_finish(cursor, error) && (has_room || FAIL_MEMORY(error)) && arena_check(arena, error);
}

bool store_find_spellings(Store *store, Isa isa, Span shape, Arena *arena, Spellings *found, Error *error) {
    Cursor cursor = sql_query(
        store,
        "SELECT shape, traits, opcode, layout FROM spellings WHERE isa = ? AND shape = ? ORDER BY traits",
        SQL_VALUES(sql_text(isa_name(isa)), sql_span(shape)));
    return read_spellings(&cursor, arena, found, error);
}

bool store_find_mnemonic(Store *store, Isa isa, Span mnemonic, Arena *arena, Spellings *found, Error *error) {
    /* A space ends the mnemonic, and '!' is the character after it. */
    Cursor cursor = sql_query(store,
                              "SELECT shape, traits, opcode, layout FROM spellings"
                              " WHERE isa = ?1 AND shape >= ?2 || ' ' AND shape < ?2 || '!'",
                              SQL_VALUES(sql_text(isa_name(isa)), sql_span(mnemonic)));
    return read_spellings(&cursor, arena, found, error);
}

bool store_find_marked(Store *store, Isa isa, const char *mark, bool has_mark, Arena *arena, Spellings *found,
                       Error *error) {
    Cursor cursor = sql_query(store,
                              "SELECT shape, traits, opcode, layout FROM spellings"
                              " WHERE isa = ? AND (instr(shape, ?) > 0) = ? ORDER BY shape, traits",
                              SQL_VALUES(sql_text(isa_name(isa)), sql_text(mark), sql_integer(has_mark)));
    return read_spellings(&cursor, arena, found, error);
}

bool store_list_mnemonics(Store *store, Isa isa, Arena *arena, TextList *mnemonics, Error *error) {
    return sql_get_texts(
        store, "SELECT DISTINCT substr(shape, 1, instr(shape, ' ') - 1) FROM spellings WHERE isa = ?",
        SQL_VALUES(sql_text(isa_name(isa))), arena, mnemonics, error);
}
