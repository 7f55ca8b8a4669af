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

TEST(one_byte_anywhere_is_made_printable) {
    char text[26];
    Buffer got = {0}, wanted = {0};
    for (size_t size = 1; size <= sizeof text; size++)
        for (size_t at = 0; at < size; at++)
            for (int byte = 0; byte < 256; byte++) {
                memset(text, '~', sizeof text);
                text[at] = (char)byte;
                buffer_truncate(&got, 0);
                buffer_truncate(&wanted, 0);
                buffer_add(&wanted, (Span){text, at});
                if (byte == '\t' || (byte >= ' ' && byte <= '~'))
                    buffer_add_char(&wanted, (char)(byte == '\t' ? ' ' : byte));
                else
                    buffer_format(&wanted, "\\x%02x", byte);
                buffer_add(&wanted, (Span){text + at + 1, size - at - 1});
                assert_int_equal(text_add_printable(&got, (Span){text, size}), wanted.size);
                assert_string_equal(buffer_text(&got), buffer_text(&wanted));
            }
    buffer_release(&got);
    buffer_release(&wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_byte_anywhere_decides_whether_text_is_plain),
        cmocka_unit_test(one_byte_anywhere_is_made_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
