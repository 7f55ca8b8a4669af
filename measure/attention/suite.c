/* npu: attention on the RK3588's NPU against its CPU. attention: that CPU baseline alone. */
#include "measure/suite.h"

#include "measure/attention/trial.h"
#include "measure/vector.h"

/* The CPU alone takes those before TILE. */
typedef enum { HISTORY, ROWS, REPEATS, SNAPSHOT, TILE, RKNN_LIB } AttentionOption;

static const SuiteOption options[] = {
    [HISTORY] = {"history", "positions of keys and values, at least --rows", false, 1, ATTENTION_MAX_HISTORY,
                 0, 4096},
    [ROWS] = {"rows", "query rows", false, 1, ATTENTION_MAX_ROWS, 0, 32},
    [REPEATS] = {"repeats", "timed runs after the first", false, 1, ATTENTION_MAX_REPEATS, 0, 5},
    [SNAPSHOT] = {.name = "snapshot", .help = "queries, keys and values to use", .is_file = true},
    [TILE] = {"tile", "positions in one matmul on the NPU", false, 32, 4096, 32, 1024},
    [RKNN_LIB] = {.name = "rknn-lib", .help = "Rockchip's librknnrt.so", .is_file = true},
};

static bool agrees(const SuiteValue *values, AttentionOption option, size_t in_snapshot, Error *error) {
    return !values[option].given || (size_t)values[option].number == in_snapshot ||
           FAIL(error, ERROR_INPUT, "--%s is %zu, but the snapshot has %zu; leave the option out",
                options[option].name, (size_t)values[option].number, in_snapshot);
}

static bool find_shape(const SuiteValue *values, AttentionShape *shape, Error *error) {
    if (values[SNAPSHOT].given)
        return attention_snapshot_shape(values[SNAPSHOT].file, shape, error) &&
               agrees(values, ROWS, shape->rows, error) && agrees(values, HISTORY, shape->history, error);
    *shape = (AttentionShape){(size_t)values[ROWS].number, (size_t)values[HISTORY].number};
    return shape->history >= shape->rows ||
           FAIL(error, ERROR_INPUT, "--history is %zu; it must be at least --rows, which is %zu",
                shape->history, shape->rows);
}

static bool check(const SuiteValue *values, Error *error) {
    AttentionShape shape;
    return find_shape(values, &shape, error);
}

static bool attention_available(const SuiteValue *values, Buffer *found, Error *error) {
    (void)values;
    if (!vector_available())
        return FAIL(error, ERROR_ENVIRONMENT, "it needs a CPU with NEON, or with AVX2, FMA and F16C");
    buffer_add_text(found, cpu_has(FEATURE_NEON) ? "NEON" : "AVX2");
    return true;
}

static bool npu_available(const SuiteValue *values, Buffer *found, Error *error) {
    Rknn rknn;
    if (!values[RKNN_LIB].given && !rknn_hardware_present())
        return FAIL(
            error, ERROR_ENVIRONMENT,
            "it needs an RK3588's NPU and Rockchip's RKNN runtime; the suite attention runs its CPU half");
    if (!rknn_load(values[RKNN_LIB].file, &rknn, error))
        return false;
    buffer_add_text(found, "RKNN against ");
    return attention_available(values, found, error);
}

static bool measure(Run *run, const SuiteValue *values, const Rknn *rknn, Error *error) {
    AttentionData data = {0};
    AttentionShape shape;
    const AttentionPlan plan = {.data = &data,
                                .generated = !values[SNAPSHOT].given,
                                .repeats = (size_t)values[REPEATS].number,
                                .rknn = rknn,
                                .tile = rknn ? (size_t)values[TILE].number : 0};
    const bool ok = find_shape(values, &shape, error) &&
                    (plan.generated ? attention_data_generate(&data, shape, error)
                                    : attention_snapshot_read(values[SNAPSHOT].file, rknn, &data, error)) &&
                    attention_measure(run, &plan, error);
    attention_data_release(&data);
    return ok;
}

static bool run_attention(Run *run, const SuiteValue *values, Error *error) {
    return measure(run, values, NULL, error);
}

static bool run_npu(Run *run, const SuiteValue *values, Error *error) {
    Rknn rknn;
    if (!rknn_load(values[RKNN_LIB].file, &rknn, error))
        return false;
    rknn_describe(&rknn, run);
    return measure(run, values, &rknn, error);
}

const Suite attention_suite = {
    .name = "attention",
    .summary = "causal attention on four CPU threads",
    .options = options,
    .option_count = TILE,
    .check = check,
    .available = attention_available,
    .run = run_attention,
};

const Suite npu_suite = {
    .name = "npu",
    .summary = "causal attention on the RK3588's NPU, against its CPU",
    .options = options,
    .option_count = COUNT_OF(options),
    .check = check,
    .available = npu_available,
    .run = run_npu,
};
