/* Running a job again and again, each time with another of its allocations failing. */
#ifndef TP_TESTS_FAILING_H
#define TP_TESTS_FAILING_H

#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

#include <tupelo/context.h>

typedef tp_status tp_job(tp_context *ctx, const void *state);

typedef struct tp_ration {
    long first_failure, last_failure, calls, live_bytes;
} tp_ration;

static inline void *tp_rationed_resize(void *state, void *block, size_t old_size, size_t new_size) {
    tp_ration *r = state;
    if (new_size && ++r->calls >= r->first_failure && r->calls <= r->last_failure)
        return NULL;
    r->live_bytes += (long)new_size - (long)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static inline int tp_first_free_descriptor(void) {
    int file = dup(STDERR_FILENO);
    close(file);
    return file;
}

/* Gives how many allocations the job asked for. */
static inline long tp_run_rationed(const char *name, tp_job *job, const void *state, tp_ration r) {
    int descriptor = tp_first_free_descriptor();
    tp_context *ctx = tp_context_new(&(tp_context_options){.allocator = {tp_rationed_resize, &r}});
    tp_status status = ctx ? job(ctx, state) : TP_ERR_MEMORY;
    bool failed = r.last_failure && r.calls >= r.first_failure;
    cr_assert_eq(status, failed ? TP_ERR_MEMORY : TP_OK, "%s, allocation %ld: %s: %s", name,
                 r.first_failure, tp_status_text(status), ctx ? tp_diagnostics_text(ctx) : "");
    tp_context_free(ctx);
    cr_assert(!r.live_bytes && descriptor == tp_first_free_descriptor(), "%s, allocation %ld leaks",
              name, r.first_failure);
    return r.calls;
}

/* The job must give TP_ERR_MEMORY and leak nothing, whether one allocation fails or all from it on.
 * Of a job that makes many, about `most` are tried, unless TUPELO_EVERY_ALLOCATION is set. */
static inline void tp_fail_each_allocation(const char *name, tp_job *job, const void *state,
                                           long most) {
    long count = tp_run_rationed(name, job, state, (tp_ration){});
    long step = getenv("TUPELO_EVERY_ALLOCATION") ? 1 : 1 + count / most;
    for (long at = 1; at <= count; at += step) {
        tp_run_rationed(name, job, state, (tp_ration){.first_failure = at, .last_failure = at});
        tp_run_rationed(name, job, state, (tp_ration){.first_failure = at, .last_failure = count});
    }
    cr_log_info("%s: %ld allocations", name, count);
}

#endif
