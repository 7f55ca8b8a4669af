/* The bytes of one instruction. */
#ifndef PERFDB_ISA_ENCODING_H
#define PERFDB_ISA_ENCODING_H

#include "base/array.h"

#include <stdint.h>
#include <string.h>

enum { MAX_ENCODING_SIZE = 15 };

/* Unused bytes are zero. */
typedef struct {
    uint8_t size;
    uint8_t bytes[MAX_ENCODING_SIZE];
} Encoding;

typedef ARRAY(Encoding) Encodings;

/* For the ISAs whose instructions are little-endian words of 2 or 4 bytes. */
static inline Encoding encoding_of_word(uint32_t word, uint8_t size) {
    Encoding encoding = {.size = size};
    for (uint8_t i = 0; i < size; i++)
        encoding.bytes[i] = (uint8_t)(word >> 8 * i);
    return encoding;
}

static inline uint32_t encoding_word(const Encoding *encoding) {
    const uint8_t *const bytes = encoding->bytes;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline int encoding_compare(const Encoding *left, const Encoding *right) {
    return memcmp(left, right, sizeof *left);
}

#endif
