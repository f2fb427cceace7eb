
/* One call's state. Nothing else changes, so calls with workspaces of their own may run at once. */
typedef struct tp_state {
    tp_rt_call call;
    @_options options;
    char *region, *region_end; /* for the heap */
    struct tp_rt_heap *heap;   /* 0 until the first allocation */
} tp_state;

#if TP_HEAP_BYTES
/* For testing: collect garbage at every so many allocations. */
#ifndef TP_GC_INTERVAL
#define TP_GC_INTERVAL 0
#endif

static void *tp_allocate(tp_rt_call *call, tp_u64 size, tp_u64 pointer_map) {
    tp_state *state = (tp_state *)call;
    tp_u64 bytes = (tp_u64)(state->region_end - state->region) & ~(tp_u64)7;
    if (bytes >= TP_RT_MIN_REGION_BYTES) {
        tp_rt_heap_options options = {state->region, bytes, bytes, tp_mark_roots, 0, TP_GC_INTERVAL};
        if (!state->heap)
            state->heap = tp_rt_heap_create(call, &options);
        return tp_rt_heap_allocate(state->heap, call, size, pointer_map);
    }
    /* A region too small for pages is used in order, and never collected. */
    if (size >= bytes)
        return 0;
    size = (size + 7) & ~(tp_u64)7;
    state->region += size;
    return __builtin_memset(state->region - size, 0, size);
}
#endif

typedef struct tp_job {
    tp_rt_call *call;
    tp_rt_task *task;
    const void *shared;
    tp_i64 tasks, piece, next;
} tp_job;

static void tp_work(void *state, int worker) {
    tp_job *job = (tp_job *)state;
    char *scratch = job->call->scratch + (size_t)worker * TP_SCRATCH_BYTES;
    for (tp_i64 first; (first = __atomic_fetch_add(&job->next, job->piece, __ATOMIC_RELAXED)) < job->tasks;)
        job->task(job->call, job->shared, first,
                  job->tasks - first > job->piece ? first + job->piece : job->tasks, scratch);
}

static void tp_parallel(tp_rt_call *call, tp_rt_task *task, const void *shared, tp_i64 tasks) {
    const @_options *options = &((tp_state *)call)->options;
    tp_i64 workers = tasks < options->threads ? tasks : options->threads;
    if (workers > 1) {
        tp_job job = {call, task, shared, tasks, tasks / (8 * workers) + 1, 0};
        options->parallel(options->pool, tp_work, &job, (int)workers);
    } else if (tasks > 0) {
        task(call, shared, 0, tasks, call->scratch);
    }
}

static void tp_report(const tp_rt_call *call, @_failure *failure) {
    failure->file = 0;
    failure->line = 0;
    failure->message[0] = 0;
#if TP_CAN_FAIL
    char buffer[TP_RT_TEXT_CAPACITY];
    tp_i64 length;
    const char *text = tp_rt_describe(call->panic, call->x, call->y, buffer, &length);
    snprintf(failure->message, sizeof failure->message, "%.*s", (int)(length < 255 ? length : 255), text);
    for (const struct tp_place *place = tp_places; place->file; place++) {
        if (place->position == call->position) {
            failure->file = place->file;
            failure->line = place->line;
        }
    }
#endif
}

size_t @_workspace_size(void) {
    return `_WORKSPACE_SIZE;
}

int @_run_with(const void *const args[], void *const results[], void *workspace,
    const @_options *options) {
    tp_state state = {.call = {.table = tp_table, .parallel = tp_parallel}};
    tp_rt_call *call = &state.call;
    if (options)
        state.options = *options;
    if (!state.options.parallel || state.options.threads < 1)
        state.options.threads = 1;
    call->globals = (char *)(((uintptr_t)workspace + 63) & ~(uintptr_t)63);
    call->workspace = call->globals + TP_GLOBAL_BYTES;
    call->scratch = call->workspace + TP_SHARED_BYTES;
    call->frames = call->scratch + (size_t)state.options.threads * TP_SCRATCH_BYTES;
    call->frames_end = call->frames + TP_FRAME_BYTES;
#if TP_HEAP_BYTES
    state.region = call->frames_end;
    state.region_end = state.region + TP_HEAP_BYTES;
    if (state.options.heap) {
        size_t skipped = -(uintptr_t)state.options.heap & 7;
        state.region_end = (char *)state.options.heap + state.options.heap_size;
        state.region = skipped < state.options.heap_size ? (char *)state.options.heap + skipped : state.region_end;
    }
    tp_rt_disable_inline_allocation(call);
    call->allocate = tp_allocate;
    call->args = args;
    call->frames_base = call->frames;
    call->stack_base = (char *)__builtin_frame_address(0);
#endif
    uintptr_t stack = (uintptr_t)&state, buffer = state.options.stack_size ? state.options.stack_size : 1 << 20;
    call->stack_limit = (char *)(stack > buffer ? stack - buffer : 0);

    tp_start_globals(call->globals);
#if TP_HEAP_BYTES
    /* Not inlined, so that all of its variables are below the stack base. */
    void (*volatile entry)(tp_rt_call *, const void *const[], void *const[]) = tp_entry;
    entry(call, args, results);
#else
    tp_entry(call, args, results);
#endif
    if (call->panic && state.options.failure)
        tp_report(call, state.options.failure);
    return (int)call->panic;
}

int @_run(const void *const args[], void *const results[], void *workspace) {
    return @_run_with(args, results, workspace, 0);
}
