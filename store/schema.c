#include "store/schema.h"

#include "base/text.h"
#include "store/handle.h"
#include "store/sql.h"

#include <strings.h>

extern const unsigned char perfdb_schema[];

/* One CREATE statement of schema.sql. */
typedef struct {
    Span type;
    Span name;
    Span sql;
    bool is_found;
} Definition;

typedef ARRAY(Definition) Definitions;

static bool is_word_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* A word, a string or one other byte, after any spaces and comments. Empty at the end. */
static Span take_token(Span *rest) {
    const char *at = rest->data;
    const char *const end = at + rest->size;
    while (at < end) {
        if (*at == '-' && at + 1 < end && at[1] == '-') {
            const char *const line_end = memchr(at, '\n', (size_t)(end - at));
            at = line_end ? line_end : end;
        } else if (*at == ' ' || *at == '\n' || *at == '\r') {
            at++;
        } else {
            break;
        }
    }
    const char *const start = at;
    if (at < end && *at == '\'') {
        const char *const closing = memchr(at + 1, '\'', (size_t)(end - at - 1));
        at = closing ? closing + 1 : end;
    } else if (at < end && is_word_byte(*at++)) {
        while (at < end && is_word_byte(*at))
            at++;
    }
    *rest = (Span){at, (size_t)(end - at)};
    return (Span){start, (size_t)(at - start)};
}

static bool says_the_same(Span left, Span right) {
    if (span_equal(left, right))
        return true;
    for (Span token = take_token(&left); span_equal(token, take_token(&right)); token = take_token(&left))
        if (token.size == 0)
            return true;
    return false;
}

static bool read_definitions(Definitions *definitions, Error *error) {
    Span rest = span_of((const char *)perfdb_schema);
    for (Span first = take_token(&rest); first.size; first = take_token(&rest)) {
        Definition definition = {.type = take_token(&rest)};
        if (span_is(definition.type, "UNIQUE"))
            definition.type = take_token(&rest);
        definition.name = take_token(&rest);
        Span last = definition.name;
        while (last.size && last.data[0] != ';')
            last = take_token(&rest);
        definition.sql = (Span){first.data, (size_t)(last.data - first.data)};
        if (span_is(first, "CREATE") && !ARRAY_PUSH(definitions, definition))
            return FAIL_MEMORY(error);
    }
    return true;
}

bool schema_create(Store *store, Error *error) {
    return sql_script(store, (const char *)perfdb_schema, error);
}

static bool fail_schema(const Store *store, Span name, const char *fault, Error *error) {
    enum { LONGEST_QUOTE = 80 };
    return FAIL(error, ERROR_INPUT, "%s is damaged (%.*s %s). Undo that, or build or fetch it again",
                store->path, SPAN_ARGS(span_before(name, LONGEST_QUOTE)), fault);
}

static bool has_prefix(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

static bool take_addition(Store *store, Cursor *cursor, const char *name, Error *error) {
    const char *const type = arena_copy(&store->arena, sql_blob_at(cursor, 0));
    if (has_prefix(type, "trigger"))
        return fail_schema(store, span_of(name), "is a trigger, which perfdb does not allow", error);
    if (has_prefix(name, "pragma_") || has_prefix(name, "json_"))
        return fail_schema(store, span_of(name), "has a name that may hide one of SQLite's own", error);
    const Addition addition = {type, name, arena_copy(&store->arena, sql_blob_at(cursor, 2))};
    /* Only some of the names that SQLite reserves are its own doing. */
    const bool is_statistics =
        text_matches_any(span_of("sqlite_stat[14]"), span_of(name)) && text_equal(type, "table");
    store->has_statistics |= is_statistics;
    if (is_statistics || text_equal(name, "sqlite_sequence") ||
        (has_prefix(name, "sqlite_autoindex_") && !addition.sql[0]))
        return true;
    if (has_prefix(name, "sqlite_"))
        return fail_schema(store, span_of(name), "has a name that SQLite reserves", error);
    return ARRAY_PUSH(&store->additions, addition) || FAIL_MEMORY(error);
}

/* Read as bytes, so that a file in UTF-16 matches nothing. */
static bool take_entry(Store *store, Cursor *cursor, Definitions *definitions, Error *error) {
    const Span name = sql_blob_at(cursor, 1);
    ARRAY_EACH (Definition, definition, definitions) {
        if (!span_equal(definition->name, name))
            continue;
        definition->is_found = true;
        return says_the_same(definition->sql, sql_blob_at(cursor, 2)) ||
               fail_schema(store, name, "is not defined as this format defines it", error);
    }
    return take_addition(store, cursor, arena_copy(&store->arena, name), error);
}

bool schema_check(Store *store, Error *error) {
    Definitions definitions = {0};
    bool is_sound = read_definitions(&definitions, error);
    Cursor cursor = sql_query(store, "SELECT type, name, sql FROM sqlite_schema", SQL_NO_VALUES);
    while (is_sound && sql_next(&cursor))
        is_sound = take_entry(store, &cursor, &definitions, error);
    is_sound = sql_finish(&cursor, error) && arena_check(&store->arena, error) && is_sound;
    ARRAY_EACH (const Definition, definition, &definitions)
        is_sound =
            is_sound && (definition->is_found || fail_schema(store, definition->name, "is missing", error));
    ARRAY_RELEASE(&definitions);
    return is_sound;
}

bool schema_list_tables(Arena *arena, TextList *names, Error *error) {
    Definitions definitions = {0};
    bool listed = read_definitions(&definitions, error);
    ARRAY_EACH (const Definition, definition, &definitions)
        if (listed && span_is(definition->type, "TABLE"))
            listed = ARRAY_PUSH(names, arena_copy(arena, definition->name)) || FAIL_MEMORY(error);
    ARRAY_RELEASE(&definitions);
    return listed && arena_check(arena, error);
}
