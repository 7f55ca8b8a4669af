/* Zen 3 falls into states in which loops that keep its load and store pipes busy run at up to half speed.
 * They outlast the loop, and change only at interrupts or when the core's other thread runs. AMD does not
 * describe them, and nops do not feel them. */
#ifndef PERFDB_MEASURE_SWEEP_SETTLE_H
#define PERFDB_MEASURE_SWEEP_SETTLE_H

#include "measure/machine.h"
#include "measure/sweep/gauge.h"

/* Makes the fastest state more likely. */
typedef void (*Settler)(void);

/* NULL for a core that needs none. */
Settler settler_for(const CoreKind *core);

/* Whether a loop that goes to memory, and has just taken `cycles` for an instance, may have been held back.
 */
bool settle_doubts(const CoreKind *core, Gauge *gauge, double cycles);

/* Its rule. `yardstick` is the cycles that an FMA from memory, which suffers most, takes at that moment. */
bool settle_explains(double cycles, double yardstick);

#endif
