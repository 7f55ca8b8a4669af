/* How long work tells its caller where it stands. The caller decides what to show. */
#ifndef PERFDB_BASE_PROGRESS_H
#define PERFDB_BASE_PROGRESS_H

#include <stddef.h>

/* May be called from any thread. `stage` is borrowed for the call. */
typedef void (*ProgressFunction)(const char *stage, size_t done, size_t total);

/* `function` may be NULL. */
static inline void progress_report(ProgressFunction function, const char *stage, size_t done, size_t total) {
    if (function)
        function(stage, done, total);
}

#endif
