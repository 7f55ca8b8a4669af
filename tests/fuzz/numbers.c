/* Random bytes seldom turn one number into another, and numbers are what the readers are there for. */
#include "base/span.h"

#include <ctype.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char NUMBERS[] = "0 1 -1 -0 0.5 0.001 7 31 32 63 64 77 255 256 4095 65536 999999999 2147483647 "
                              "2147483648 4294967296 9223372036854775807 -9223372036854775808 "
                              "18446744073709551616 0x7f 1e-320 1e308 1e999 nan inf null 1,5 01 1.";

static Span pick_number(unsigned choice) {
    Span words[sizeof NUMBERS / 2];
    size_t count = 0;
    for (Span rest = span_of(NUMBERS); span_next_word(&rest, &words[count]);)
        count++;
    return count ? words[choice % count] : span_of("");
}

static bool is_in_number(uint8_t c) {
    return isdigit(c) || c == '.';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    enum { ONE_IN = 5, CHOICES = 256 };
    size_t start = size && seed % ONE_IN == 0 ? seed / ONE_IN / CHOICES % size : size;
    while (start < size && !isdigit(data[start]))
        start++;
    if (start == size)
        return LLVMFuzzerMutate(data, size, most);
    size_t end = start;
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    while (end < size && is_in_number(data[end]))
        end++;
    const Span number = pick_number(seed / ONE_IN % CHOICES);
    const size_t new_size = size - (end - start) + number.size;
    if (new_size > most)
        return LLVMFuzzerMutate(data, size, most);
    memmove(data + start + number.size, data + end, size - end);
    memcpy(data + start, number.data, number.size);
    return new_size;
}
