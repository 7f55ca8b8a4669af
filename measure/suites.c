/* The table of suites. */
#include "measure/suite.h"

extern const Suite amx_suite, gemm_suite, neon_suite, simd_suite;
extern const Suite attention_suite, dispatch_suite, dp4a_suite, npu_suite;

static const Suite *const SUITES[] = {
    &simd_suite, &neon_suite,      &gemm_suite, &amx_suite,
    &dp4a_suite, &attention_suite, &npu_suite,  &dispatch_suite,
};

size_t suite_count(void) {
    return COUNT_OF(SUITES);
}

const Suite *suite_at(size_t index) {
    return SUITES[index];
}
