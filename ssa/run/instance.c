#include "ssa/run/instance.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "ssa/run/roots.h"

enum {
    LONGEST_MESSAGE = 1 << 16,
    /* Address space for each byte of the limit, as pages in use can be scattered. */
    REGION_BYTES_PER_HEAP_BYTE = 3,
    /* A heap uses huge pages from here on, so that a small one stays small. */
    HUGE_PAGE_THRESHOLD = TP_RT_MIN_BUDGET_BYTES / 2,
};

static int64_t aligned_sum(tp_heap *heap, int64_t at, int64_t size, int64_t align) {
    if (size < 0 || size > INT64_MAX / 2 - at)
        tp_heap_fail(heap);
    return (at + size + align - 1) & -align;
}

int64_t *tp_global_offsets(const tp_module *module, tp_arena *arena) {
    int64_t *offsets = TP_NEW(arena, int64_t, (size_t)module->globals.count + 1);
    for (uint32_t i = 0; i < module->globals.count; i++)
        offsets[i + 1] =
            aligned_sum(arena->heap, offsets[i], tp_global_get_stride(module->globals.at[i]), 1);
    return offsets;
}

static void *reserve_address_space(size_t bytes, int flags) {
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

static void mark_root(void *state, const tp_root *root) {
    tp_instance *instance = state;
    tp_rt_heap *heap = instance->heap;
    if (root->kind == TP_ROOT_GLOBALS) {
        tp_rt_mark_range(heap, instance->call.globals + root->offset, root->size);
    } else if (root->kind == TP_ROOT_ARGUMENT) {
        tp_rt_mark_range(heap, instance->call.args[root->argument_index], root->size);
    } else if (instance->is_between_calls) {
        return;
    } else if (root->kind == TP_ROOT_UNKNOWN) {
        heap->has_unknown_roots = true;
    } else {
        tp_rt_mark_argument(heap,
                            (const char *)instance->call.args[root->argument_index] + root->offset,
                            root->size, root->kind == TP_ROOT_SLICE, root->is_indirect);
    }
}

static void mark_roots(tp_rt_heap *, tp_rt_call *call) {
    tp_instance *instance = (tp_instance *)call;
    const void *const *args = call->args;
    if (instance->mark_globals)
        instance->mark_globals(instance);
    else
        tp_visit_roots(instance->entry, mark_root, instance);
    for (const tp_outer_call *outer = instance->outer_call; outer; outer = outer->outer) {
        call->args = outer->args;
        tp_visit_roots(outer->entry, mark_root, instance);
    }
    call->args = args;
}

/* The system's pages may be larger than the heap's. */
static void release_pages(void *pages, tp_u64 bytes) {
    size_t unaligned_bytes = -(uintptr_t)pages % (size_t)getpagesize();
    memset(pages, 0, unaligned_bytes);
    if (madvise((char *)pages + unaligned_bytes, bytes - unaligned_bytes, MADV_DONTNEED))
        memset(pages, 0, bytes);
}

/* Reserves address space, and less of it where that is limited. Returns false if there is none. */
static bool create_heap(tp_instance *instance) {
    struct sysinfo system;
    size_t max_bytes = instance->heap_limit;
    if (!sysinfo(&system) && (system.totalram + system.totalswap) * system.mem_unit < max_bytes)
        max_bytes = (system.totalram + system.totalswap) * system.mem_unit;
    const char *interval = getenv("TUPELO_GC_INTERVAL");
    tp_rt_heap_options options = {
        .region_bytes = TP_RT_MIN_REGION_BYTES + REGION_BYTES_PER_HEAP_BYTE * max_bytes,
        .max_bytes = max_bytes,
        .mark_roots = mark_roots,
        .release = release_pages,
        .collection_interval = interval ? strtoull(interval, NULL, 10) : 0};
    while ((options.region = reserve_address_space(options.region_bytes, 0)) == MAP_FAILED)
        if ((options.region_bytes /= 2) < TP_RT_MIN_REGION_BYTES)
            return false;
    instance->heap = tp_rt_heap_create(&instance->call, &options);
    size_t skipped = instance->heap->base - options.region + HUGE_PAGE_THRESHOLD;
    skipped -= skipped % (size_t)getpagesize();
    if (skipped < options.region_bytes)
        madvise(options.region + skipped, options.region_bytes - skipped, MADV_HUGEPAGE);
    return true;
}

static void *allocate(tp_rt_call *call, tp_u64 size, tp_u64 pointer_map) {
    tp_instance *instance = (tp_instance *)call;
    if (__builtin_expect(!instance->heap, 0) && !create_heap(instance))
        return NULL;
    return tp_rt_heap_allocate(instance->heap, call, size, pointer_map);
}

static void run_in_order(tp_rt_call *call, tp_rt_task *task, const void *shared, tp_i64 tasks) {
    if (tasks > 0)
        task(call, shared, 0, tasks, call->scratch);
}

static void start_globals(tp_instance *instance) {
    const tp_module *module = instance->module;
    TP_SCRATCH(scratch, &module->ctx->heap);
    const int64_t *offsets = tp_global_offsets(module, &scratch);
    size_t size = offsets[module->globals.count];
    instance->globals_block = tp_heap_alloc(scratch.heap, 1, size + TP_BUFFER_ALIGN);
    char *globals = instance->call.globals = tp_buffer_in(instance->globals_block);
    TP_EACH(each, module->globals) {
        const tp_global *global = *each;
        if (global->data && global->data->size)
            memcpy(globals + offsets[global->index], global->data->bytes, global->data->size);
    }
}

tp_status tp_check_variables_fit(const tp_module *module, size_t limit) {
    size_t room = limit;
    TP_EACH(global, module->globals)
        if (ckd_sub(&room, room, tp_size_of((*global)->type)))
            return tp_error(module->ctx, TP_ERR_LIMIT, TP_NO_POS,
                            "with %s, the globals take more than the memory limit of %zu bytes",
                            (*global)->name, limit);
    TP_EACH(fn, module->funcs) {
        room = limit;
        TP_EACH_NODE(value, *fn) {
            const tp_node *node = tp_node_of(*fn, value);
            if (node->op == TP_OP_LOCAL && ckd_sub(&room, room, tp_size_of(tp_elem_of(node->type))))
                return tp_error(module->ctx, TP_ERR_LIMIT, (*fn)->pos,
                                "the variables of %s take more than the memory limit of %zu bytes",
                                (*fn)->name, limit);
        }
    }
    return TP_OK;
}

void tp_instance_start(tp_instance *instance, tp_module *module, size_t heap_limit) {
    instance->module = module;
    instance->heap_limit = heap_limit < PTRDIFF_MAX / 4 ? heap_limit : PTRDIFF_MAX / 4;
    instance->call.allocate = allocate;
    tp_rt_disable_inline_allocation(&instance->call);
    instance->call.parallel = run_in_order;
    start_globals(instance);
}

void tp_instance_relocate(tp_instance *instance, void *const *code) {
    const tp_module *module = instance->module;
    TP_SCRATCH(scratch, &module->ctx->heap);
    const int64_t *offsets = tp_global_offsets(module, &scratch);
    char *globals = instance->call.globals;
    TP_EACH(global, module->globals) {
        TP_EACH(reloc, (*global)->relocs) {
            const void *target = reloc->op == TP_OP_FUNC_ADDR ? code[reloc->target.func->index]
                                 : reloc->op == TP_OP_DATA_ADDR
                                     ? reloc->target.blob->bytes
                                     : globals + offsets[reloc->target.global->index];
            uintptr_t address = (uintptr_t)target + reloc->addend;
            memcpy(globals + offsets[(*global)->index] + reloc->offset, &address, sizeof address);
        }
    }
}

tp_status tp_instance_map_stack(tp_instance *instance, size_t bytes) {
    void *stack = reserve_address_space(bytes, MAP_STACK);
    if (stack == MAP_FAILED)
        return tp_error(instance->module->ctx, TP_ERR_MEMORY, TP_NO_POS,
                        "cannot reserve %zu bytes for the program's stack: %s", bytes,
                        strerror(errno));
    instance->stack = stack;
    instance->stack_bytes = bytes;
    return TP_OK;
}

tp_status tp_instance_map_frames(tp_instance *instance, size_t bytes) {
    TP_TRY(tp_instance_map_stack(instance, bytes));
    instance->call.frames = instance->call.frames_base = instance->stack;
    instance->call.frames_end = instance->stack + instance->stack_bytes;
    return TP_OK;
}

void tp_instance_collect_between_calls(tp_instance *instance) {
    instance->call.stack_base = __builtin_frame_address(0);
    instance->call.frames_base = NULL;
    instance->is_between_calls = true;
    tp_rt_collect(instance->heap, &instance->call);
    instance->is_between_calls = false;
}

tp_status tp_instance_report(tp_instance *instance) {
    tp_context *ctx = instance->module->ctx;
    tp_rt_call *call = &instance->call;
    tp_i64 kind = call->panic, length;
    tp_pos pos = {(uint32_t)call->position};
    call->panic = TP_PANIC_NONE;
    if (kind == TP_PANIC_CANCELLED)
        return tp_error(ctx, TP_ERR_CANCELLED, pos, "the program was cancelled or ran out of time");
    if (kind == TP_PANIC_MEMORY)
        return tp_error(ctx, TP_ERR_MEMORY, pos,
                        "the program is out of memory: it holds %zu of at most %zu bytes",
                        instance->heap ? (size_t)instance->heap->used_bytes : 0,
                        instance->heap_limit);
    char room[TP_RT_TEXT_CAPACITY];
    const char *text = tp_rt_describe(kind, call->x, call->y, room, &length);
    return tp_error(ctx, TP_ERR_PANIC, pos, "%s: %.*s",
                    tp_rt_can_catch(kind) ? "panic" : "fatal error",
                    (int)(length < LONGEST_MESSAGE ? length : LONGEST_MESSAGE), text);
}

void tp_instance_release(tp_instance *instance) {
    if (!instance->module)
        return;
    tp_instance_free_closures(instance);
    if (instance->heap)
        munmap(instance->heap, instance->heap->options.region_bytes);
    tp_heap_free(&instance->module->ctx->heap, instance->globals_block);
    if (instance->stack)
        munmap(instance->stack, instance->stack_bytes);
}
