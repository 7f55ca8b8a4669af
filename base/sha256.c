#include "base/sha256.h"

#include <sys/types.h>

#include <sha2.h>

Sha256 sha256_of(Span bytes) {
    Sha256 sum = {{0}};
    SHA256Data((const uint8_t *)bytes.data, bytes.size, sum.hex);
    return sum;
}
