#include "base/interrupt.h"

#include "base/array.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught;

static void remember(int number) {
    atomic_store(&caught, number);
}

void interrupt_catch(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action = {0};
        /* Under nohup the hang-up stays ignored. */
        if (signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = remember};
        sigemptyset(&action.sa_mask);
        sigaction(signals[i], &action, NULL);
    }
    /* Past `ulimit -f` a write then fails, as on a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

int interrupt_signal(void) {
    return atomic_load(&caught);
}

int interrupt_take(void) {
    return atomic_exchange(&caught, 0);
}

bool interrupt_check(Error *error) {
    return interrupt_signal() == 0 || FAIL(error, ERROR_INTERRUPTED, "interrupted");
}
