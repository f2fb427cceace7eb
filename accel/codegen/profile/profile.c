/* A profile's life and totals, and the functions that timed code calls. */
#include "accel/codegen/profile/profile.h"

#include "ssa/core/builder.h"
#include "types/base/clock.h"

tp_profile *tp_profile_new(tp_context *ctx, bool is_timed) {
    if (!ctx)
        return NULL;
    TP_GUARD(ctx, NULL);
    tp_profile *profile = tp_heap_alloc(&ctx->heap, 1, sizeof *profile);
    *profile = (tp_profile){ctx, {.heap = &ctx->heap}, .is_timed = is_timed};
    return profile;
}

void tp_profile_free(tp_profile *profile) {
    if (!profile)
        return;
    tp_arena_clear(&profile->arena);
    tp_heap_free(&profile->ctx->heap, profile);
}

tp_kernel_profile tp_profile_get_kernel(const tp_profile *profile, size_t index) {
    if (!profile || index >= profile->records.count)
        return (tp_kernel_profile){};
    const tp_kernel_record *record = profile->records.at[index];
    tp_kernel_profile kernel = record->kernel;
    kernel.run_count = record->run_count;
    kernel.iteration_count = record->iteration_count;
    kernel.seconds = 1e-9 * (double)record->nanoseconds;
    return kernel;
}

void tp_profile_reset(tp_profile *profile) {
    if (!profile)
        return;
    TP_EACH(record, profile->records)
        (*record)->run_count = (*record)->iteration_count = (*record)->nanoseconds = 0;
}

static int64_t read_nanoseconds(void) {
    return (int64_t)(1e9 * tp_read_clock_seconds());
}

static void add_run(tp_kernel_record *record, int64_t start, int64_t iteration_count) {
    record->nanoseconds += read_nanoseconds() - start;
    record->run_count++;
    record->iteration_count += iteration_count;
}

/* The functions have only int64 parameters and results. */
static tp_func *get_timer_function(tp_module *module, const char *name, void (*address)(void),
                                   size_t param_count, size_t result_count) {
    tp_func *fn = tp_module_find(module, name);
    if (fn && fn->native == address)
        return fn;
    tp_param word = {.type = tp_basic(module->ctx, TP_INT64)}, words[] = {word, word, word};
    fn = tp_func_new_private(module, name, (tp_signature){words, param_count, words, result_count});
    tp_func_bind(fn, address);
    return fn;
}

tp_value tp_build_timer_start(tp_builder *b, const tp_profile *profile) {
    if (!profile || !profile->is_timed)
        return TP_NO_VALUE;
    tp_func *read = get_timer_function(b->fn->module, "tupelo.timer.start",
                                       (void (*)(void))read_nanoseconds, 0, 1);
    return tp_build_select(b, tp_build_call(b, read, NULL, 0), 0);
}

void tp_build_timer_stop(tp_builder *b, tp_kernel_record *record, tp_value start,
                         tp_value iteration_count) {
    if (!start.id)
        return;
    tp_func *add =
        get_timer_function(b->fn->module, "tupelo.timer.stop", (void (*)(void))add_run, 3, 0);
    tp_value address = tp_build_int(b, tp_basic(b->fn->ctx, TP_INT64), (intptr_t)record);
    tp_build_call(b, add, TP_ARGS(address, start, iteration_count));
}
