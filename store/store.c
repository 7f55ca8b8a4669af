#include "store/store.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "store/handle.h"
#include "store/sql.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

extern const unsigned char perfdb_schema[];

enum { APPLICATION_ID = 0x70657266, BUSY_MILLISECONDS = 5000 };

bool store_fail(const Store *store, int code, Error *error) {
    const char *const cause =
        sqlite3_errcode(store->database) == code ? sqlite3_errmsg(store->database) : sqlite3_errstr(code);
    const int system_code = sqlite3_system_errno(store->database);
    switch (code & 0xff) {
    case SQLITE_NOMEM:
        return FAIL_MEMORY(error);
    case SQLITE_NOTADB:
        return FAIL(error, ERROR_INPUT, "%s is not a perfdb database. Name another file with --db",
                    store->path);
    case SQLITE_AUTH:
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
        return FAIL(error, ERROR_INPUT, "%s is damaged (%s). Build or fetch it again", store->path, cause);
    case SQLITE_CONSTRAINT:
        return FAIL(error, ERROR_INPUT, "%s cannot hold these rows: %s", store->path, cause);
    case SQLITE_FULL:
        return FAIL(error, ERROR_ENVIRONMENT, "cannot write %s: the disk is full. Free some space",
                    store->path);
    default:
        return FAIL(error, ERROR_ENVIRONMENT, "cannot use %s: %s", store->path,
                    system_code ? strerror(system_code) : cause);
    }
}

static Store *store_new(const char *path, Error *error) {
    Store *const store = calloc(1, sizeof *store);
    if (store)
        store->path = arena_copy_text(&store->arena, path);
    if (store && !store->arena.failed)
        return store;
    store_close(store);
    (void)FAIL_MEMORY(error);
    return NULL;
}

/* A view of a foreign file could recurse for ever. None of ours recurses. */
static int refuse_recursion(void *context, int action, const char *first, const char *second,
                            const char *schema, const char *view) {
    (void)context, (void)first, (void)second, (void)schema, (void)view;
    return action == SQLITE_RECURSIVE ? SQLITE_DENY : SQLITE_OK;
}

static bool connect_to(Store *store, const char *path, int flags, const char *vfs, Error *error) {
    /* SQLite gives names such as ":memory:" and "file:x" a meaning of their own. */
    const char *const plain = arena_format(&store->arena, "%s%s", path[0] == '/' ? "" : "./", path);
    if (!arena_check(&store->arena, error))
        return false;
    const int code = sqlite3_open_v2(plain, &store->database, flags | SQLITE_OPEN_NOMUTEX, vfs);
    if (code != SQLITE_OK)
        return store_fail(store, code, error);
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    sqlite3_set_authorizer(store->database, refuse_recursion, NULL);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    return true;
}

static bool check_format(Store *store, Error *error) {
    int64_t application = 0;
    int64_t format = 0;
    if (!sql_get_integer(store, "PRAGMA application_id", SQL_NO_VALUES, &application, error) ||
        !sql_get_integer(store, "PRAGMA user_version", SQL_NO_VALUES, &format, error))
        return false;
    if (application != APPLICATION_ID || format < 1)
        return store_fail(store, SQLITE_NOTADB, error);
    if (format > STORE_FORMAT)
        return FAIL(error, ERROR_INPUT,
                    "%s has format %lld, which is newer than this perfdb's format %d. Upgrade perfdb",
                    store->path, (long long)format, STORE_FORMAT);
    return true;
}

static bool check_file(const char *path, Error *error) {
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode) ||
               FAIL(error, ERROR_INPUT, "%s is not a perfdb database, nor a plain file. Name one with --db",
                    path);
    if (errno == ENOENT)
        return FAIL(
            error, ERROR_ENVIRONMENT,
            "there is no database at %s. Make one with `perfdb build --core NAME`, or name one with --db",
            path);
    return FAIL(error, ERROR_ENVIRONMENT, "cannot read %s: %s", path, strerror(errno));
}

void store_tune_process(void) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

const char *store_default_path(Arena *arena, Error *error) {
    const char *const named = getenv("PERFDB_DB");
    const char *const folder = file_user_folder("XDG_DATA_HOME", ".local/share", arena);
    const char *const path = named && named[0] ? arena_copy_text(arena, named)
                             : folder          ? arena_format(arena, "%s/perfdb.db", folder)
                                               : NULL;
    if (!path)
        error_set(error, ERROR_ENVIRONMENT, "HOME is not set, so name the database with --db or PERFDB_DB");
    return arena_check(arena, error) ? path : NULL;
}

Store *store_open(const char *path, Error *error) {
    Store *const store = check_file(path, error) ? store_new(path, error) : NULL;
    /* One transaction for the store's life spares SQLite a lock and a header check per statement. */
    if (store && connect_to(store, path, SQLITE_OPEN_READONLY, NULL, error) &&
        sql_script(store, "PRAGMA cache_size = -16000; BEGIN", error) && check_format(store, error))
        return store;
    store_close(store);
    return NULL;
}

static bool copy_pages(Store *store, const Store *original, Error *error) {
    sqlite3_backup *const backup = sqlite3_backup_init(store->database, "main", original->database, "main");
    if (!backup)
        return store_fail(store, sqlite3_errcode(store->database), error);
    const int code = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return code == SQLITE_DONE || store_fail(store, code, error);
}

static bool fill_draft(Store *store, Error *error) {
    struct stat file;
    /* An empty file is what mktemp leaves. */
    if (stat(store->draft.target, &file) != 0 || (S_ISREG(file.st_mode) && file.st_size == 0))
        return sql_script(store, (const char *)perfdb_schema, error);
    Store *const original = store_open(store->path, error);
    const bool copied = original && copy_pages(store, original, error);
    store_close(original);
    return copied;
}

static bool connect_to_draft(Store *store, Error *error) {
    /* A draft is thrown away on any failure, so it needs neither a journal nor SQLite's locks. */
    static const char settings[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF;"
                                   "PRAGMA synchronous = OFF; PRAGMA cache_size = -32000;"
                                   "PRAGMA temp_store = MEMORY";
    return connect_to(store, store->draft.path, SQLITE_OPEN_READWRITE, "unix-none", error) &&
           sql_script(store, settings, error);
}

Store *store_begin(const char *path, ProgressFunction progress, Error *error) {
    Store *const store = store_new(path, error);
    if (store && draft_open(&store->draft, path, &store->arena, progress, error) &&
        connect_to_draft(store, error) && fill_draft(store, error) &&
        sql_script(store, "PRAGMA journal_mode = OFF; BEGIN", error))
        return store;
    store_close(store);
    return NULL;
}

Store *store_begin_with(const char *path, Span contents, const char *name, ProgressFunction progress,
                        Error *error) {
    Store *const store = store_new(name, error);
    if (store && draft_open(&store->draft, path, &store->arena, progress, error) &&
        draft_write(&store->draft, contents, error) && connect_to_draft(store, error) &&
        sql_script(store, "BEGIN", error) && check_format(store, error))
        return store;
    store_close(store);
    return NULL;
}

bool store_commit(Store *store, Error *error) {
    return sql_script(store, "COMMIT", error) && interrupt_check(error) &&
           draft_publish(&store->draft, error);
}

void store_close(Store *store) {
    if (!store)
        return;
    ARRAY_EACH (sqlite3_stmt *, statement, &store->statements)
        sqlite3_finalize(*statement);
    ARRAY_RELEASE(&store->statements);
    map_release(&store->statement_index);
    sqlite3_close_v2(store->database);
    draft_discard(&store->draft);
    arena_release(&store->arena);
    free(store);
}

const char *store_path(const Store *store) {
    return store->path;
}
