#include "ingest/import/intel.h"

#include "base/array.h"

#include <ctype.h>

bool intel_add_general(Buffer *line, int64_t bits, size_t number) {
    static const char *const names[][4] = {{"bl", "dl", "sil", "bpl"},
                                           {"bx", "dx", "si", "bp"},
                                           {"ebx", "edx", "esi", "ebp"},
                                           {"rbx", "rdx", "rsi", "rbp"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (bits == 8 << i) {
            buffer_add_text(line, names[i][number % COUNT_OF(names[i])]);
            return true;
        }
    }
    return false;
}

void intel_add_memory(Buffer *line, int64_t bits) {
    static const struct {
        int64_t bits;
        const char *name;
    } sizes[] = {{8, "byte"},      {16, "word"},     {32, "dword"},   {64, "qword"},
                 {128, "xmmword"}, {256, "ymmword"}, {512, "zmmword"}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i].bits == bits)
            buffer_format(line, "%s ptr ", sizes[i].name);
    }
    buffer_add_text(line, "[rdi]");
}

void intel_add_immediate(Buffer *line, int64_t bits) {
    buffer_add_text(line, bits == 64   ? "0x123456789a"
                          : bits == 32 ? "0x123456"
                          : bits == 16 ? "0x1234"
                                       : "2");
}

int64_t intel_take_number(Span *text) {
    enum { MAX_DIGITS = 9 };
    int64_t number = 0;
    for (size_t i = 0; i < MAX_DIGITS && text->size > 0 && isdigit((unsigned char)text->data[0]); i++) {
        number = number * 10 + (text->data[0] - '0');
        *text = span_from(*text, 1);
    }
    return number;
}
