/* Puts the core into the state in which it has its best throughput. */
#ifndef PERFDB_MEASURE_SWEEP_SETTLE_H
#define PERFDB_MEASURE_SWEEP_SETTLE_H

#include "measure/machine.h"

typedef void (*Settler)(void);

/* NULL for a core that needs none. */
Settler settler_for(const CoreKind *core);

#endif
