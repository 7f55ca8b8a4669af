/* Attention with its two matmuls on the NPU, and the softmax on the CPU. Call it only where
 * vector_available. */
#ifndef PERFDB_MEASURE_ATTENTION_NPU_H
#define PERFDB_MEASURE_ATTENTION_NPU_H

#include "measure/attention/data.h"
#include "measure/attention/rknn.h"
#include "measure/threads/pool.h"

typedef enum {
    STAGING_REPACK, /* whole row-major matrices, repacked to and from the native layouts */
    STAGING_DIRECT, /* converted straight into the native layouts, a few rows at a time */
} Staging;

typedef enum {
    PHASE_STAGING,
    PHASE_SYNC,
    PHASE_BIND_B,
    PHASE_QK,
    PHASE_AV,
    PHASE_SOFTMAX,
    PHASE_MERGE,
} NpuPhase;

enum { NPU_CORES = 3, STAGING_COUNT = 2, PHASE_COUNT = 7 };

typedef struct {
    double nanoseconds[NPU_CORES][PHASE_COUNT];
} NpuProfile;

typedef struct Npu Npu;

/* `rknn` must outlive it. The caller ends it with npu_destroy, which takes NULL. */
Npu *npu_create(const Rknn *rknn, size_t rows, size_t tile, Staging staging, Error *error);
void npu_destroy(Npu *npu);

/* Whether this runtime needs each new B bound again. */
bool npu_rebinds_b(const Npu *npu);

/* `pool` has at least NPU_CORES members. */
bool npu_run(Npu *npu, Pool *pool, const AttentionData *data, float *output, NpuProfile *profile,
             Error *error);

#endif
