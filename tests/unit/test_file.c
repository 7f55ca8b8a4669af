#include "base/file.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/perfdb-test-XXXXXX";
static Buffer syncs;

/* Takes the place of the C library's, and notes what was synced and whether the rename had happened. */
int fsync(int fd) {
    struct stat status;
    assert_int_equal(fstat(fd, &status), 0);
    buffer_separate(&syncs, ", ");
    buffer_format(&syncs, "%s %s", S_ISDIR(status.st_mode) ? "folder" : "file",
                  access("file", F_OK) == 0 ? "after" : "before");
    return 0;
}

static void replace(const char *path, const char *text, bool durable) {
    Error error = {0};
    assert_true(file_replace(path, span_of(text), durable, &error));
    Buffer contents = {0};
    assert_true(file_read("file", 100, &contents, &error));
    assert_string_equal(buffer_text(&contents), text);
    buffer_release(&contents);
}

TEST(a_durable_file_is_synced_and_then_its_new_name) {
#ifdef F_FULLFSYNC
    skip();
#endif
    replace("file", "old", true);
    replace("file", "new", false);
    assert_string_equal(buffer_text(&syncs), "file before, folder after");
}

TEST(a_replaced_file_keeps_its_links_and_permissions) {
    replace("file", "old", false);
    assert_int_equal(chmod("file", 0600), 0);
    assert_int_equal(symlink("file", "link"), 0);
    replace("link", "new", false);
    struct stat status;
    assert_true(file_is_same("link", "file"));
    assert_int_equal(stat("file", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static int enter_folder(void **state __attribute__((unused))) {
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state __attribute__((unused))) {
    buffer_release(&syncs);
    unlink("file");
    unlink("link");
    return rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_durable_file_is_synced_and_then_its_new_name),
                                       cmocka_unit_test(a_replaced_file_keeps_its_links_and_permissions)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
