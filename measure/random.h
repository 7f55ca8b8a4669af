/* Seeded test data that is the same on every machine. */
#ifndef PERFDB_MEASURE_RANDOM_H
#define PERFDB_MEASURE_RANDOM_H

#include <stdint.h>

/* Start from {seed}. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
/* Uniform in [-1, 1). */
float random_signed(Random *random);
/* Mean 0, deviation 1. */
float random_gaussian(Random *random);

#endif
