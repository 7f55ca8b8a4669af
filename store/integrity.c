#include "store/integrity.h"

#include "store/handle.h"
#include "store/sql.h"

#include <stdlib.h>
#include <string.h>

/* SQLite words a page that it had no memory for, or could not read, as one more finding. */
static bool fail_with_finding(const Store *store, const char *finding, Error *error) {
    static const char before_code[] = "unable to get the page. error code=";
    const char *const unread = finding ? strstr(finding, before_code) : NULL;
    if (unread)
        return store_fail(store, (int)strtol(unread + strlen(before_code), NULL, 10), error);
    if (span_contains(span_of(finding), "failed to get page "))
        return FAIL(error, ERROR_ENVIRONMENT, "cannot check %s: out of memory, or the disk fails",
                    store->path);
    return FAIL(error, ERROR_INPUT, "%s is damaged, and fails its integrity check: %.*s", store->path,
                SPAN_ARGS(span_of(finding)));
}

static bool expect_no_finding(Store *store, const char *sql, Error *error) {
    Cursor cursor = sql_query(store, sql, SQL_NO_VALUES);
    const bool is_clean = !sql_next(&cursor) || fail_with_finding(store, sql_text_at(&cursor, 0), error);
    return sql_finish(&cursor, error) && is_clean;
}

bool store_check_pages(Store *store, Error *error) {
    return expect_no_finding(store, "SELECT * FROM pragma_quick_check WHERE quick_check <> 'ok'", error);
}

bool store_check_integrity(Store *store, Error *error) {
    return expect_no_finding(store, "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'",
                             error) &&
           expect_no_finding(
               store,
               "SELECT \"table\" || ' refers to a missing row of ' || parent FROM pragma_foreign_key_check",
               error);
}
