/* The parts of the amx suite. They exist only on AArch64. */
#ifndef PERFDB_MEASURE_AMX_AMX_H
#define PERFDB_MEASURE_AMX_AMX_H

#include "measure/gemm/backend.h"

/* A copy of the unit's registers. */
typedef struct {
    _Alignas(128) unsigned char x[8][64];
    unsigned char y[8][64];
    unsigned char z[64][64];
} AmxRegisters;

/* The context of the instruction loops: what they start from, and what they left. */
typedef struct {
    AmxRegisters before, after;
} AmxState;

extern const GemmBackend gemm_amx;

/* Whether an FMA32 computes the right values. It raises SIGILL where there is no unit. */
bool amx_works(void);
/* FMA32 on all four tiles. `state` must outlive the result. */
GemmPeak amx_peak(AmxState *state);
/* Checks each instruction against scalar code, then adds its rows. */
bool amx_measure_instructions(Run *run, Error *error);

#endif
