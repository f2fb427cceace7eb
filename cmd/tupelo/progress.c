/* The clock, and a line on the terminal that says what is taking so long. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

/* The command has one terminal, so it has one of these. */
static struct {
    pthread_mutex_t lock;
    const char *task;
    double since;
    bool started, shown;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

double tp_seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *show_progress(void *unused) {
    while (!usleep(250 * 1000)) {
        pthread_mutex_lock(&progress.lock);
        double seconds = tp_seconds_now() - progress.since;
        if (progress.task && seconds >= 1) {
            fprintf(stderr, "\r\033[K%s... %d s", progress.task, (int)seconds);
            progress.shown = true;
        }
        pthread_mutex_unlock(&progress.lock);
    }
    return unused;
}

void tp_progress(const char *task) {
    pthread_mutex_lock(&progress.lock);
    if (progress.shown)
        fputs("\r\033[K", stderr);
    if (!progress.task)
        progress.since = tp_seconds_now();
    progress.task = task;
    progress.shown = false;
    pthread_t thread;
    if (task && !progress.started && isatty(STDERR_FILENO) &&
        !pthread_create(&thread, NULL, show_progress, NULL))
        progress.started = !pthread_detach(thread);
    pthread_mutex_unlock(&progress.lock);
}
