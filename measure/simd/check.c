#include "measure/simd/check.h"

#include "measure/random.h"

#include <math.h>
#include <string.h>

/* Both share no factor with the number of steps, so a loop that is too short or too long ends elsewhere. */
enum { RING_LENGTH = 11, SHUFFLE_CYCLE = 13 };
enum { CHECKED_REPEATS = 3 };

static void fill(SimdVector *vector, Random *random, float centre, float width) {
    for (size_t lane = 0; lane < SIMD_LANES; lane++)
        vector->reals[lane] = centre + width * random_signed(random);
}

/* `drift` is how far a step moves a value, relatively. */
static void fill_state(SimdOperation operation, float drift, SimdState *state) {
    Random random = {(uint64_t)operation};
    for (size_t i = 0; i < SIMD_CHAINS; i++) {
        fill(&state->chains[i], &random, i % 2 ? -2.0F : 2.0F, 1);
        fill(&state->memory[i], &random, 0, 1);
        state->memory[i].next = &state->memory[(i + 1) % RING_LENGTH];
    }
    fill(&state->first, &random, operation == SIMD_MULTIPLY ? -1.0F : 0.0F, drift);
    fill(&state->second, &random, 0, 1);
    for (size_t i = 0; operation == SIMD_LOOKUP && i < SIMD_BYTES; i++)
        state->first.bytes[i] = (uint8_t)(i % 16 < SHUFFLE_CYCLE ? (i % 16 + 1) % SHUFFLE_CYCLE : i % 16);
}

void simd_steady_state(SimdOperation operation, SimdState *state) {
    /* Less than half an ulp of the chains, so that every result rounds back. */
    fill_state(operation, 0x1p-30F, state);
}

static void reference_lane(SimdOperation operation, bool chained, const SimdState *state, SimdVector *x,
                           size_t lane) {
    const float first = state->first.reals[lane];
    if (operation == SIMD_ADD)
        x->reals[lane] += first;
    else if (operation == SIMD_MULTIPLY)
        x->reals[lane] *= first;
    else if (operation == SIMD_FMA)
        x->reals[lane] = fmaf(first, chained ? x->reals[lane] : state->second.reals[lane], x->reals[lane]);
    else
        x->words[lane] += state->first.words[lane];
}

static void reference_step(SimdOperation operation, bool chained, SimdState *state, size_t chain,
                           size_t step) {
    SimdVector *const x = &state->chains[chain];
    const SimdVector before = *x;
    switch (operation) {
    case SIMD_LOOKUP:
        for (size_t i = 0; i < SIMD_BYTES; i++)
            x->bytes[i] = before.bytes[i / 16 * 16 + state->first.bytes[i]];
        break;
    case SIMD_LOAD:
        *x = state->memory[chained ? step % RING_LENGTH : chain];
        break;
    case SIMD_STORE:
        state->memory[chain] = before;
        break;
    default:
        for (size_t lane = 0; lane < SIMD_LANES; lane++)
            reference_lane(operation, chained, state, x, lane);
    }
}

static bool loop_agrees(SimdLoop *loop, SimdOperation operation, bool chained) {
    SimdState actual, expected;
    fill_state(operation, 0.01F, &actual);
    expected = actual;
    loop(&actual, CHECKED_REPEATS);
    for (size_t step = 0; step < (size_t)CHECKED_REPEATS * SIMD_STEPS; step++)
        reference_step(operation, chained, &expected, chained ? 0 : step % SIMD_CHAINS, step);
    for (size_t i = 0; i < SIMD_CHAINS; i++)
        if (memcmp(actual.chains[i].bytes, expected.chains[i].bytes, SIMD_BYTES) != 0 ||
            memcmp(actual.memory[i].bytes, expected.memory[i].bytes, SIMD_BYTES) != 0)
            return false;
    return true;
}

bool simd_check(const SimdInstruction *instruction, SimdOperation operation, Error *error) {
    const bool latency_agrees = loop_agrees(instruction->latency, operation, true);
    if (latency_agrees && loop_agrees(instruction->throughput, operation, false))
        return true;
    return FAIL(error, ERROR_ENVIRONMENT, "the %s loop of %s gave a wrong result, so no time is stored",
                latency_agrees ? "throughput" : "latency", instruction->opcode);
}
