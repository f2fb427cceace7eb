/* A launch only writes its deadline into its call. The watchdog never sleeps longer than the
 * timeout, so it sees each deadline in time without being woken. */
#include "accel/runtime/watchdog.h"

#include <time.h>

#include "accel/runtime/instance.h"

static constexpr int64_t NANOSECONDS_PER_SECOND = 1'000'000'000;
static constexpr int64_t MIN_SLEEP_NANOSECONDS = 1'000'000;
static constexpr double MAX_TIMEOUT_SECONDS = 1e9; /* so that no deadline overflows */

static int64_t read_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

void tp_watchdog_init(tp_watchdog *watchdog, double timeout_seconds) {
    if (timeout_seconds > 0)
        watchdog->timeout =
            (int64_t)((timeout_seconds < MAX_TIMEOUT_SECONDS ? timeout_seconds
                                                             : MAX_TIMEOUT_SECONDS) *
                      NANOSECONDS_PER_SECOND) +
            1;
}

/* Returns the time at which to check again. */
static int64_t cancel_expired_calls(tp_executable *executable) {
    int64_t now = read_clock(), timeout = executable->watchdog.timeout;
    int64_t next = now + (timeout > MIN_SLEEP_NANOSECONDS ? timeout : MIN_SLEEP_NANOSECONDS);
    TP_EACH_INSTANCE(instance, executable) {
        tp_i64 *address = &instance->state.call.deadline;
        tp_i64 deadline = __atomic_load_n(address, __ATOMIC_RELAXED);
        if (deadline > now)
            next = deadline < next ? deadline : next;
        else if (deadline > 0) /* the exchange fails if that launch has ended meanwhile */
            __atomic_compare_exchange_n(address, &deadline, -1, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
    }
    return next;
}

static void *run_watchdog(void *executable) {
    tp_watchdog *watchdog = &((tp_executable *)executable)->watchdog;
    pthread_mutex_lock(&watchdog->lock);
    while (!watchdog->is_stopping) {
        int64_t next = cancel_expired_calls(executable);
        pthread_cond_timedwait(
            &watchdog->stop_requested, &watchdog->lock,
            &(struct timespec){next / NANOSECONDS_PER_SECOND, next % NANOSECONDS_PER_SECOND});
    }
    pthread_mutex_unlock(&watchdog->lock);
    return NULL;
}

static bool is_started(const tp_watchdog *watchdog) {
    return __atomic_load_n(&watchdog->started_generation, __ATOMIC_ACQUIRE) ==
           1 + tp_get_fork_generation();
}

/* Returns an errno. Needs the process lock. */
static int start_watchdog(tp_executable *executable) {
    tp_watchdog *watchdog = &executable->watchdog;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&watchdog->stop_requested, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&watchdog->lock, NULL);
    int error = tp_create_thread(&watchdog->thread, run_watchdog, executable);
    if (!error)
        __atomic_store_n(&watchdog->started_generation, 1 + tp_get_fork_generation(),
                         __ATOMIC_RELEASE);
    return error;
}

tp_status tp_watchdog_arm(tp_executable *executable, tp_rt_call *call, tp_context *ctx) {
    tp_watchdog *watchdog = &executable->watchdog;
    int error = 0;
    if (!is_started(watchdog)) {
        tp_lock_process();
        error = is_started(watchdog) ? 0 : start_watchdog(executable);
        tp_unlock_process();
    }
    if (error)
        return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS,
                        "cannot create the watchdog thread for timeout_seconds=%g: %s",
                        executable->options.timeout_seconds, strerror(error));
    tp_i64 none = 0;
    __atomic_compare_exchange_n(&call->deadline, &none, read_clock() + watchdog->timeout, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return TP_OK;
}

void tp_watchdog_stop(tp_watchdog *watchdog) {
    if (!is_started(watchdog))
        return;
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_stopping = true;
    pthread_cond_signal(&watchdog->stop_requested);
    pthread_mutex_unlock(&watchdog->lock);
    pthread_join(watchdog->thread, NULL);
    pthread_cond_destroy(&watchdog->stop_requested);
    pthread_mutex_destroy(&watchdog->lock);
}
