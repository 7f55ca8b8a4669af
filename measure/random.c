#include "measure/random.h"

#include <math.h>

/* SplitMix64. */
uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

float random_signed(Random *random) {
    return (float)(random_next(random) >> 40) * 0x1p-23F - 1.0F;
}

/* Box-Muller. */
float random_gaussian(Random *random) {
    const float above_zero = (1.0F - random_signed(random)) / 2.0F;
    return sqrtf(-2.0F * logf(above_zero)) * cosf((float)M_PI * random_signed(random));
}
