#include "measure/threads/counter.h"

#include "measure/harness.h"

static const double POLL_NANOSECONDS = 1e6;

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool poll_briefly(Counter *counter, uint64_t target) {
    for (int i = 0; i < 256; i++) {
        if (atomic_load_explicit(&counter->value, memory_order_acquire) >= target)
            return true;
        relax();
    }
    return false;
}

static bool poll_for(Counter *counter, uint64_t target) {
    if (poll_briefly(counter, target)) /* the usual wait is over before the clock could be read */
        return true;
    const double deadline = harness_now() + POLL_NANOSECONDS;
    while (harness_now() < deadline)
        if (poll_briefly(counter, target))
            return true;
    return false;
}

/* Each side writes its own number and then reads the other's, in sequential consistency. So either the
 * sleeper sees the new value, or the raiser sees the sleeper. */
void counter_raise(Counter *counter) {
    atomic_fetch_add(&counter->value, 1);
    if (atomic_load(&counter->sleepers) == 0)
        return;
    pthread_mutex_lock(&counter->lock); /* a sleeper holds it until it really sleeps */
    pthread_mutex_unlock(&counter->lock);
    pthread_cond_broadcast(&counter->risen);
}

void counter_wait(Counter *counter, uint64_t target, bool poll) {
    if (atomic_load(&counter->value) >= target || (poll && poll_for(counter, target)))
        return;
    pthread_mutex_lock(&counter->lock);
    atomic_fetch_add(&counter->sleepers, 1);
    while (atomic_load(&counter->value) < target)
        pthread_cond_wait(&counter->risen, &counter->lock);
    atomic_fetch_sub(&counter->sleepers, 1);
    pthread_mutex_unlock(&counter->lock);
}

void counter_release(Counter *counter) {
    pthread_cond_destroy(&counter->risen);
    pthread_mutex_destroy(&counter->lock);
}
