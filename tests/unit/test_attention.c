/* The suites trust the scalar reference, so it is checked here against answers worked out on paper. */
#include "measure/attention/reference.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { ROWS = 2, HISTORY = 3, BF16_ONE = 0x3F80, BF16_TWO = 0x4000, BF16_SIX = 0x40C0 };

static float queries[ROWS][HEADS][KEY_WIDTH], output[ROWS][HEADS][VALUE_WIDTH];
static uint16_t keys[HISTORY][HEADS][KEY_WIDTH], values[HISTORY][HEADS][VALUE_WIDTH];

TEST(the_reference_is_causal_and_scales_its_scores) {
    const AttentionData data = {{ROWS, HISTORY}, (float *)queries, (uint16_t *)keys, (uint16_t *)values};
    const uint16_t by_position[HISTORY] = {BF16_ONE, BF16_TWO, BF16_SIX};
    for (size_t position = 0; position < HISTORY; position++)
        values[position][4][9] = values[position][5][9] = by_position[position];
    /* Head 4 weighs all positions alike. Head 5 gives position 1 three times the weight of the others. */
    keys[1][5][7] = BF16_ONE;
    queries[0][5][7] = queries[1][5][7] = logf(3) * sqrtf(KEY_WIDTH);

    attention_reference(&data, 1, (float *)output);

    assert_true(fabs(output[0][4][9] - (1 + 2) / 2.0) < 1e-5);
    assert_true(fabs(output[1][4][9] - (1 + 2 + 6) / 3.0) < 1e-5);
    assert_true(fabs(output[0][5][9] - (1 + 3 * 2) / 4.0) < 1e-5);
    assert_true(fabs(output[1][5][9] - (1 + 3 * 2 + 6) / 5.0) < 1e-5);
    assert_true(output[1][5][8] == 0 && output[1][6][9] == 0);
}

TEST(comparing_gives_the_angle_the_distance_and_the_largest_error) {
    static float expected[VALUE_STRIDE], actual[VALUE_STRIDE];
    assert_true(attention_compare(expected, actual, 1, 1).cosine == 1);
    expected[0] = actual[VALUE_STRIDE - 1] = 3;
    actual[0] = expected[VALUE_STRIDE - 1] = 4;
    const Agreement found = attention_compare(expected, actual, 1, 1);
    assert_true(fabs(found.cosine - 24.0 / 25) < 1e-12);
    assert_true(fabs(found.relative_l2 - sqrt(2) / 5) < 1e-12);
    assert_true(found.largest_error == 1);
    actual[200] = NAN;
    assert_true(isinf(attention_compare(expected, actual, 1, 1).largest_error));
}

TEST(only_large_problems_are_sampled_and_then_every_head_is) {
    assert_int_equal(attention_reference_stride((AttentionShape){32, 4096}), 1);
    const size_t stride =
        attention_reference_stride((AttentionShape){ATTENTION_MAX_ROWS, ATTENTION_MAX_HISTORY});
    assert_true(stride > 1 && stride <= ATTENTION_MAX_ROWS && stride % 2 == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_is_causal_and_scales_its_scores),
        cmocka_unit_test(comparing_gives_the_angle_the_distance_and_the_largest_error),
        cmocka_unit_test(only_large_problems_are_sampled_and_then_every_head_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
