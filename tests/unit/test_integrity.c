/* The checks of a whole file, with each of SQLite's allocations failing in turn. */
#include "unit.h"

#include "store/integrity.h"
#include "store/reader.h"
#include "store/results.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char path[] = "/tmp/perfdb-integrity-XXXXXX";
static sqlite3_mem_methods usual;
static long until_failure; /* 0 for never */

static void *allocate(int size) {
    return until_failure > 0 && --until_failure == 0 ? NULL : usual.xMalloc(size);
}

/* Its long note needs overflow pages, which SQLite checks by another path. */
static int make_database(void **state) {
    (void)state;
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual) != SQLITE_OK)
        return -1;
    sqlite3_mem_methods faulty = usual;
    faulty.xMalloc = allocate;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty) != SQLITE_OK)
        return -1;
    static char note[200000];
    memset(note, 'x', sizeof note - 1);
    const Source source = {.id = "paper", .name = "paper", .kind = KIND_MEASURED, .rank = RANK_IMPORTED};
    const ResultRow row = {
        .core = "apple-m1", .form = {ISA_AARCH64, "RET", "", "ret"}, .cost = cost_unknown(), .note = note};
    Error error = {0};
    const int descriptor = mkstemp(path);
    Store *const store = descriptor >= 0 && close(descriptor) == 0 ? store_begin(path, NULL, &error) : NULL;
    const bool made = store &&
                      store_save_results(
                          store, &(SourceRows){.source = &source, .rows = &row, .row_count = 1}, 1, &error) &&
                      store_commit(store, &error);
    store_close(store);
    return made ? 0 : -1;
}

static int remove_database(void **state) {
    (void)state;
    return unlink(path);
}

static void fail_each_allocation(bool (*check)(Store *, Error *)) {
    long refusals = 0;
    bool has_failed = true;
    for (long allocation = 1; has_failed; allocation++) {
        Reader reader;
        Error error = {0};
        assert_true(reader_open(&reader, path, &error));
        until_failure = allocation;
        const bool passed = check(reader.store, &error);
        has_failed = until_failure == 0;
        until_failure = 0;
        reader_close(&reader);
        if (passed)
            continue;
        refusals++;
        assert_true(has_failed);
        assert_int_equal(error.kind, ERROR_ENVIRONMENT);
        assert_non_null(strstr(error.message, "out of memory"));
    }
    assert_true(refusals > 0);
}

TEST(a_lack_of_memory_is_not_called_damage) {
    fail_each_allocation(store_check_pages);
    fail_each_allocation(store_check_integrity);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_lack_of_memory_is_not_called_damage)};
    return cmocka_run_group_tests(tests, make_database, remove_database);
}
