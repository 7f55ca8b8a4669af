#include "measure/dispatch/work.h"

#include "measure/machine.h"
#include "measure/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Four lanes need no extension on x86-64 or AArch64, so every machine does the same work. */
typedef float Floats4 __attribute__((vector_size(16)));
typedef int32_t Integers4 __attribute__((vector_size(16)));
typedef uint32_t Words4 __attribute__((vector_size(16)));

enum { LINE_FLOATS = CACHE_LINE / sizeof(float), CHANNELS = 4, OCTAVES = 3 };
static const float FACTOR = -1.5F, ADDEND = 0.25F;
static const Floats4 CHANNEL_OFFSETS = {0, 17.25F, 41.625F, 89.375F};
static const uint32_t HASH_STEP = 0x9E3779B1, HASH_MIX = 0x85EBCA6B;

static void multiply_add(const float *input, float *output, size_t count) {
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + 4 <= count; i += 4) {
        Floats4 values;
        memcpy(&values, input + i, sizeof values);
        values = values * FACTOR + ADDEND;
        memcpy(output + i, &values, sizeof values);
    }
    for (; i < count; i++)
        output[i] = input[i] * FACTOR + ADDEND;
}

static double multiply_add_reference(float input, size_t which_output) {
    (void)which_output;
    return (double)input * FACTOR + ADDEND;
}

static Floats4 lattice_values(Words4 hash) {
    hash = (hash ^ hash >> 15) * HASH_MIX;
    return __builtin_convertvector((Integers4)(hash ^ hash >> 13), Floats4) * 0x1p-31F;
}

/* Value noise in four channels, one to a lane. Inputs are not negative, so truncation is the floor. */
static void noise(const float *input, float *output, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Floats4 position = input[i] + CHANNEL_OFFSETS, sum = {0};
        float amplitude = 0.5F;
#pragma GCC unroll 4
        for (uint32_t octave = 0; octave < OCTAVES; octave++) {
            const Integers4 cell = __builtin_convertvector(position, Integers4);
            const Floats4 t = position - __builtin_convertvector(cell, Floats4);
            const Words4 hash = (Words4)cell * HASH_STEP + octave;
            const Floats4 left = lattice_values(hash), right = lattice_values(hash + HASH_STEP);
            sum += amplitude * (left + (right - left) * (t * t * (3 - 2 * t)));
            position += position;
            amplitude /= 2;
        }
        memcpy(output + CHANNELS * i, &sum, sizeof sum);
    }
}

static double lattice_value(uint32_t cell, int octave) {
    uint32_t hash = cell * HASH_STEP + (uint32_t)octave;
    hash = (hash ^ hash >> 15) * HASH_MIX;
    return (int32_t)(hash ^ hash >> 13) * 0x1p-31;
}

static double noise_reference(float input, size_t channel) {
    const float origin = input + CHANNEL_OFFSETS[channel];
    double sum = 0;
    for (int octave = 0; octave < OCTAVES; octave++) {
        const double position = (double)origin * (1 << octave);
        const uint32_t cell = (uint32_t)position;
        const double t = position - cell, blend = t * t * (3 - 2 * t);
        sum += (lattice_value(cell, octave) * (1 - blend) + lattice_value(cell + 1, octave) * blend) /
               (2 << octave);
    }
    return sum;
}

const DispatchKernel dispatch_kernels[DISPATCH_KERNELS] = {
    {"multiply_add", 1, multiply_add, multiply_add_reference},
    {"noise", CHANNELS, noise, noise_reference},
};
const size_t dispatch_sizes[DISPATCH_SIZES] = {1, 16, 64, 256, 1024, 4096, 16384, 65536, DISPATCH_MAX_SIZE};

bool dispatch_work_make(DispatchWork *work, const DispatchKernel *kernel, Error *error) {
    const size_t bytes = DISPATCH_MAX_SIZE * sizeof(float);
    *work = (DispatchWork){.kernel = kernel,
                           .input = aligned_alloc(CACHE_LINE, bytes),
                           .output = aligned_alloc(CACHE_LINE, bytes * kernel->outputs),
                           .expected = malloc(bytes * kernel->outputs)};
    if (!work->input || !work->output || !work->expected)
        return FAIL_MEMORY(error);
    Random random = {0xD15};
    for (size_t i = 0; i < DISPATCH_MAX_SIZE; i++) {
        work->input[i] = 32 * (1 + random_signed(&random));
        for (size_t which = 0; which < kernel->outputs; which++)
            work->expected[i * kernel->outputs + which] = (float)kernel->reference(work->input[i], which);
    }
    return true;
}

void dispatch_work_release(DispatchWork *work) {
    free(work->input);
    free(work->output);
    free(work->expected);
    *work = (DispatchWork){0};
}

void dispatch_work_split(DispatchWork *work, size_t size, size_t threads) {
    /* Whole cache lines, so that no two threads write to one. */
    const size_t lines = (size + threads * LINE_FLOATS - 1) / (threads * LINE_FLOATS);
    work->size = size;
    work->chunk = lines * LINE_FLOATS < size ? lines * LINE_FLOATS : size;
    for (size_t i = 0; i < size * work->kernel->outputs; i++)
        work->output[i] = NAN;
}

void dispatch_work_chunk(void *work, size_t index) {
    const DispatchWork *own = work;
    const size_t first = index * own->chunk;
    if (first < own->size)
        own->kernel->run(own->input + first, own->output + first * own->kernel->outputs,
                         own->size - first < own->chunk ? own->size - first : own->chunk);
}

bool dispatch_work_check(const DispatchWork *work, Error *error) {
    for (size_t i = 0; i < work->size * work->kernel->outputs; i++)
        if (!(fabsf(work->output[i] - work->expected[i]) <= 1e-4F))
            return FAIL(
                error, ERROR_ENVIRONMENT,
                "wrong result from %s: output %zu is %g, not %g; no time is stored. Try another compiler",
                work->kernel->name, i, (double)work->output[i], (double)work->expected[i]);
    return true;
}
