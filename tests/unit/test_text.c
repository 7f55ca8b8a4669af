#include "base/text.h"
#include "tests/unit/unit.h"

TEST(one_byte_anywhere_decides_whether_text_is_plain) {
    char text[26];
    for (size_t size = 1; size <= sizeof text; size++)
        for (size_t at = 0; at < size; at++)
            for (int byte = 0; byte < 256; byte++) {
                memset(text, byte % 2 ? ' ' : '~', sizeof text);
                text[at] = (char)byte;
                const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
                assert_int_equal(text_is_plain((Span){text, size}), is_plain);
            }
    assert_true(text_is_plain((Span){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_byte_anywhere_decides_whether_text_is_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
