/* A thread that cancels an executable's launches at their deadlines. */
#ifndef TP_RUNTIME_WATCHDOG_H
#define TP_RUNTIME_WATCHDOG_H

#include <tupelo/launch.h>

#include "accel/runtime/process.h"
#include "ssa/rt/routines.h"

typedef struct tp_watchdog {
    int64_t timeout; /* in nanoseconds; 0: there is no watchdog */
    /* Atomic. 1 + the fork generation in which the thread was created, or 0. */
    uint32_t started_generation;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop_requested;
    bool is_stopping;
} tp_watchdog;

void tp_watchdog_init(tp_watchdog *watchdog, double timeout_seconds);

/* Sets the deadline of a call that starts now, unless it has one. Any thread may call this. */
tp_status tp_watchdog_arm(tp_executable *executable, tp_rt_call *call, tp_context *ctx);
void tp_watchdog_stop(tp_watchdog *watchdog);

#endif
