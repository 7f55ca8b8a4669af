/* Stands in for libFuzzer's main: runs each file once, and prints how many there were. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <stdio.h>

int main(int count, char **arguments) {
    LLVMFuzzerInitialize(&count, &arguments);
    int replayed = 0;
    for (int i = 1; i < count; i++) {
        if (arguments[i][0] == '-')
            continue;
        Buffer input = {0};
        Error error;
        fprintf(stderr, "%s\n", arguments[i]);
        REQUIRE_SUCCESS(file_read(arguments[i], SIZE_MAX / 2, &input, &error), &error);
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        buffer_release(&input);
        replayed++;
    }
    printf("%d\n", replayed);
    return 0;
}
