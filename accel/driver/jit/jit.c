/* A JIT's lifetime, and calls into it. */
#include "accel/driver/jit/jit.h"

#include <pthread.h>

#include <tupelo/builder.h>

#include "accel/driver/compile.h"

enum {
    HOST_STACK_BYTES = 64 << 10, /* left below the limit, for C functions and signal handlers */
    /* What recursion may take of a stack whose bounds are not known, such as a coroutine's. */
    FOREIGN_STACK_BYTES = 32 << 10,
};

static void mark_globals(tp_instance *instance) {
    TP_EACH(root, ((const tp_jit *)instance)->roots)
        tp_rt_mark_range(instance->heap, root->start, root->size);
}

/* The collector scans the whole of the thread's stack, and so finds what the host holds there. */
static void attach_stack(tp_rt_call *call) {
    const tp_jit *jit = (const tp_jit *)call;
    char *frame = __builtin_frame_address(0);
    if (frame >= call->stack_limit && frame <= call->stack_base)
        return;
    /* Finding them reads a file, for the main thread. */
    static thread_local struct {
        void *low;
        size_t size;
    } bounds;
    pthread_attr_t attributes;
    if (!bounds.low && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &bounds.low, &bounds.size);
        pthread_attr_destroy(&attributes);
    }
    size_t depth = (uintptr_t)frame - (uintptr_t)bounds.low;
    size_t reserve = HOST_STACK_BYTES + jit->stack_reserve;
    if (depth >= bounds.size) {
        call->stack_base = frame;
        call->stack_limit = frame - FOREIGN_STACK_BYTES;
        return;
    }
    size_t usable = bounds.size - (reserve < bounds.size / 2 ? reserve : bounds.size / 2);
    call->stack_base = (char *)bounds.low + bounds.size;
    call->stack_limit =
        call->stack_base - (usable < jit->options.stack_limit ? usable : jit->options.stack_limit);
}

static void finalize_jit(tp_finalizer *finalizer) {
    tp_jit_free((tp_jit *)((char *)finalizer - offsetof(tp_jit, finalizer)));
}

tp_status tp_jit_new(tp_module *module, const tp_compile_options *options, tp_jit **out) {
    *out = NULL;
    if (!module)
        return TP_ERR_USAGE;
    tp_context *ctx = module->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_compile_options resolved;
    TP_TRY(tp_resolve_compile_options(ctx, options, &resolved));
    if (resolved.device != TP_DEVICE_CPU && resolved.device != TP_DEVICE_INTERP)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "a JIT runs on the cpu or the interp device");
    if (resolved.timeout_seconds > 0)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "a JIT has no timeout_seconds; set `cancellable` and call tp_jit_cancel");
    /* The code holds addresses of this process. */
    resolved.no_cache = true;
    tp_jit *jit = tp_heap_alloc(&ctx->heap, 1, sizeof *jit);
    *jit = (tp_jit){.ctx = ctx, .module = module, .options = resolved, .arena.heap = &ctx->heap};
    jit->empty_module.ctx = ctx;
    tp_finalizer_add(ctx, &jit->finalizer, finalize_jit);
    tp_instance_start(&jit->instance, &jit->empty_module, resolved.memory_limit);
    jit->instance.mark_globals = mark_globals;
    jit->instance.attach_stack = attach_stack;
    *out = jit;
    return TP_OK;
}

void tp_jit_free(tp_jit *jit) {
    if (!jit)
        return;
    tp_heap *heap = &jit->ctx->heap;
    tp_finalizer_remove(jit->ctx, &jit->finalizer);
    tp_instance_release(&jit->instance);
    for (tp_jit_batch *batch = jit->newest; batch; batch = batch->older) {
        if (batch->code.unload)
            batch->code.unload(&batch->code);
        tp_module_free(batch->module);
    }
    TP_EACH(block, jit->blocks)
        tp_heap_free(heap, *block);
    tp_arena_clear(&jit->arena);
    tp_heap_free(heap, jit);
}

static tp_status check_module(const tp_jit *jit, const tp_module *module, const char *name) {
    return module == jit->module
               ? TP_OK
               : tp_error(jit->ctx, TP_ERR_USAGE, TP_NO_POS, "%s is not in the JIT's module", name);
}

static tp_jit_function *find_function(const tp_jit *jit, const tp_func *fn) {
    return tp_map_get(&jit->functions, fn->name, strlen(fn->name));
}

static tp_status compile_function(tp_jit *jit, const tp_func *fn, tp_jit_function **out) {
    TP_GUARD_HERE(jit->ctx, TP_ERR_MEMORY);
    return tp_jit_compile(jit, fn, out);
}

tp_status tp_jit_get_function(tp_jit *jit, tp_func *fn, void (**out)(void)) {
    *out = NULL;
    if (!jit || !fn)
        return TP_ERR_USAGE;
    TP_TRY(check_module(jit, fn->module, fn->name));
    if (!tp_func_has_c_signature(fn) || fn->flags & (TP_FUNC_KERNEL | TP_FUNC_BUFFERS))
        return tp_error(jit->ctx, TP_ERR_USAGE, fn->pos,
                        "C cannot call %s: it must take and return only numbers, bools and "
                        "pointers, and have at most one result; use tp_jit_call",
                        fn->name);
    tp_jit_function *known = find_function(jit, fn);
    if (!known || !known->address)
        TP_TRY(compile_function(jit, fn, &known));
    *out = (void (*)(void))known->address;
    return TP_OK;
}

tp_status tp_jit_check(tp_jit *jit) {
    if (!jit)
        return TP_ERR_USAGE;
    tp_rt_call *call = &jit->instance.call;
    if (call->panic == TP_PANIC_CANCELLED)
        __atomic_store_n(&call->deadline, 0, __ATOMIC_RELAXED);
    return call->panic ? tp_instance_report(&jit->instance) : TP_OK;
}

/* Not inlined, so that the code's frames are below the one that a foreign stack is scanned from. */
static __attribute__((noinline)) void enter_batch(tp_jit *jit, const tp_jit_batch *batch,
                                                  const void *const args[], void *const results[]) {
    TP_UNGUARDED(&jit->ctx->heap);
    if (batch->interp)
        tp_interp_call_back(batch->interp, batch->entry, args, results);
    else
        batch->code.entry(&jit->instance.call, args, results);
}

tp_status tp_jit_call(tp_jit *jit, tp_func *fn, const void *const args[], void *const results[]) {
    if (!jit || !fn)
        return TP_ERR_USAGE;
    TP_TRY(check_module(jit, fn->module, fn->name));
    TP_TRY(tp_jit_check(jit));
    tp_jit_function *known = find_function(jit, fn);
    if (!known || !known->entry_batch)
        TP_TRY(compile_function(jit, fn, &known));
    attach_stack(&jit->instance.call);
    enter_batch(jit, known->entry_batch, args, results);
    return tp_jit_check(jit);
}

/* A global gets its storage and its contents with the first batch that refers to it. */
static tp_status compile_reference(tp_jit *jit, tp_global *global) {
    TP_GUARD_HERE(jit->ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &jit->ctx->heap);
    const char *name = tp_arena_format(&scratch, "address of %s", global->name);
    tp_func *fn = tp_func_new_private(jit->module, name, (tp_signature){});
    tp_builder *b = tp_builder_new(fn);
    tp_builder_set_folding(b, false);
    tp_build_global_addr(b, global);
    tp_build_return(b, NULL, 0);
    tp_jit_function *compiled;
    tp_status status = tp_builder_finish(b) ?: compile_function(jit, fn, &compiled);
    tp_func_delete(fn);
    return status;
}

tp_status tp_jit_get_global(tp_jit *jit, tp_global *global, void **out) {
    *out = NULL;
    if (!jit || !global)
        return TP_ERR_USAGE;
    TP_TRY(check_module(jit, global->module, global->name));
    if (!tp_map_get(&jit->globals, global->name, strlen(global->name)))
        TP_TRY(compile_reference(jit, global));
    *out = tp_map_get(&jit->globals, global->name, strlen(global->name));
    return TP_OK;
}

void tp_jit_cancel(tp_jit *jit) {
    __atomic_store_n(&jit->instance.call.deadline, -1, __ATOMIC_RELAXED);
}
