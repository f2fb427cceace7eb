/* `tupelo check`: builds, optimises and verifies every function of files or of Go packages. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tupelo/pass.h>
#include <tupelo/walk.h>

#include "types/session.h"

typedef struct totals {
    size_t functions, unsupported, values_built, values_left;
    tp_go_times times;
    double optimise_seconds;
    int exit_status;
} totals;

/* Packages are shared out among threads, each with a context and a front end of its own. */
typedef struct worker {
    const tp_invocation *call;
    tp_universe *universe;
    tp_context *ctx;
    tp_go *go;
    const tp_go_list *paths;
    size_t *next;
    totals sums;
    pthread_t thread;
} worker;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void note_status(totals *sums, int exit_status) {
    if (exit_status && sums->exit_status != TP_EXIT_FAILED)
        sums->exit_status = exit_status;
}

static void finish_module(worker *w, tp_module *module, tp_status status) {
    totals *sums = &w->sums;
    if (status == TP_OK) {
        for (size_t i = 0; i < tp_module_func_count(module); i++)
            sums->functions += tp_block_next(tp_module_func_at(module, i), (tp_block){}).id != 0;
        sums->values_built += tp_module_value_count(module);
        double start = now();
        status = tp_optimize(
            module, &(tp_optimize_options){.verify = tp_option_given(w->call, "--verify-each")});
        status = status ? status : tp_module_verify(module);
        sums->optimise_seconds += now() - start;
        sums->values_left += tp_module_value_count(module);
    }
    for (size_t i = 0; i < tp_diagnostic_count(w->ctx); i++)
        sums->unsupported += tp_diagnostic_at(w->ctx, i).status == TP_ERR_UNSUPPORTED;
    if (status != TP_OK)
        note_status(sums, tp_report_status(w->ctx, status));
    tp_module_free(module);
}

static void *check_packages(void *state) {
    worker *w = state;
    for (size_t i; (i = __atomic_fetch_add(w->next, 1, __ATOMIC_RELAXED)) < w->paths->count;) {
        tp_module *module = tp_module_new(w->ctx);
        finish_module(w, module,
                      module ? tp_go_build_package(w->go, module, w->paths->at[i], &w->sums.times)
                             : TP_ERR_MEMORY);
    }
    return NULL;
}

static bool start_worker(worker *w) {
    tp_go_options options = tp_go_options_of(w->call);
    if (!(w->universe = tp_open_universe(w->call)))
        return false;
    if (!(w->ctx = tp_context_new(&(tp_context_options){.universe = w->universe})))
        return !tp_fail("out of memory");
    if (!(w->go = tp_go_new(w->ctx, &options)))
        tp_report_status(w->ctx, tp_context_status(w->ctx));
    return w->go;
}

static void end_worker(worker *w, totals *sums) {
    sums->functions += w->sums.functions;
    sums->unsupported += w->sums.unsupported;
    sums->values_built += w->sums.values_built;
    sums->values_left += w->sums.values_left;
    sums->times.front_seconds += w->sums.times.front_seconds;
    sums->times.build_seconds += w->sums.times.build_seconds;
    sums->optimise_seconds += w->sums.optimise_seconds;
    note_status(sums, w->sums.exit_status);
    tp_context_free(w->ctx);
    tp_universe_free(w->universe);
}

static void check_files(worker *w) {
    tp_go_options go = tp_go_options_of(w->call);
    tp_module *module = tp_module_new(w->ctx);
    tp_load_options options = {.inspect = true, .go = &go, .go_times = &w->sums.times};
    double start = now();
    tp_status status =
        module ? tp_load(module, w->call->words, w->call->word_count, &options) : TP_ERR_MEMORY;
    w->sums.times.front_seconds = now() - start - w->sums.times.build_seconds;
    finish_module(w, module, status);
}

static void check_patterns(worker *first, totals *sums, int64_t threads) {
    enum { PACKAGES_A_THREAD = 16, STACK_SIZE = 8 << 20 };
    const tp_invocation *call = first->call;
    tp_go_list paths;
    size_t next = 0, started = 0;
    double start = now();
    if (tp_go_match(first->go, call->words, call->word_count, &paths) != TP_OK)
        note_status(sums, tp_report_status(first->ctx, tp_context_status(first->ctx)));
    first->sums.times.front_seconds = now() - start;
    first->paths = &paths, first->next = &next;

    size_t helpers = paths.count / PACKAGES_A_THREAD < (size_t)threads - 1
                         ? paths.count / PACKAGES_A_THREAD
                         : (size_t)threads - 1;
    worker *others = calloc(helpers + 1, sizeof *others);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (worker *w = others; others && started < helpers; w++, started++) {
        *w = (worker){call, .paths = &paths, .next = &next};
        bool ready = start_worker(w);
        if (ready)
            tp_go_search_as(w->go, first->go);
        if (!ready || pthread_create(&w->thread, &attributes, check_packages, w)) {
            end_worker(w, sums);
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    check_packages(first);
    for (size_t i = 0; i < started; i++) {
        pthread_join(others[i].thread, NULL);
        end_worker(&others[i], sums);
    }
    free(others);
}

static int run_check(const tp_invocation *call) {
    /* Each thread reads the declarations that it needs for itself, so more would cost much memory.
     */
    enum { USUAL_THREADS = 2 };
    cpu_set_t processors;
    int64_t threads = sched_getaffinity(0, sizeof processors, &processors) ||
                              CPU_COUNT(&processors) < USUAL_THREADS
                          ? 1
                          : USUAL_THREADS;
    if (!call->word_count)
        return tp_usage_error(call, "no file or package given");
    worker first = {.call = call};
    totals sums = {};
    if (!tp_option_integer(call, "--threads", 1, 256, &threads) || !start_worker(&first))
        sums.exit_status = TP_EXIT_FAILED;
    else if (tp_is_program_path(call->words[0]))
        check_files(&first);
    else
        check_patterns(&first, &sums, threads);
    end_worker(&first, &sums);

    bool json = tp_option_given(call, "--json");
    if (json || sums.exit_status != TP_EXIT_FAILED)
        printf(json ? "{\"functions\": %zu, \"unsupported\": %zu, \"values_built\": %zu, "
                      "\"values_left\": %zu, "
                      "\"front_ms\": %.1f, \"build_ms\": %.1f, \"opt_ms\": %.1f}\n"
                    : "%zu functions verified, %zu unsupported; %zu values built, %zu left\n"
                      "%.0f ms reading and checking, %.0f ms building, %.0f ms optimising\n",
               sums.functions, sums.unsupported, sums.values_built, sums.values_left,
               sums.times.front_seconds * 1e3, sums.times.build_seconds * 1e3,
               sums.optimise_seconds * 1e3);
    return sums.exit_status;
}

static const tp_option options[] = {
    {"--json", NULL, "print the counts and times as one object"},
    {"--threads", "N", "how many packages to work on at once (default: 2)"},
    {"--verify-each", NULL, "verify after every pass, and not only at the end"},
    {},
};

const tp_command tp_check_command = {"check",
                                     "FILE... | PACKAGE...",
                                     "Build, optimise and verify every function",
                                     "tupelo check stats.go\ntupelo check --json std\n",
                                     {options, tp_target_options},
                                     run_check};
