/* Compiling a batch, and linking it with the earlier ones. */
#include "accel/backend/backend.h"
#include "accel/driver/compile.h"
#include "accel/driver/jit/jit.h"
#include "ssa/core/calls.h"
#include "ssa/core/clone.h"
#include "ssa/rt/heap.h"

typedef struct linker {
    tp_jit *jit;
    tp_jit_batch *batch;
    tp_arena *scratch;
    TP_VEC(tp_func *) exports;
    char **global_addresses; /* by index in the batch */
} linker;

static tp_jit_function *find_function(const tp_jit *jit, const char *name) {
    tp_jit_function *known = tp_map_get(&jit->functions, name, strlen(name));
    return known && known->address ? known : NULL;
}

static bool has_function(void *jit, const tp_func *fn) {
    return find_function(jit, fn->name);
}

static bool has_global(void *jit, const tp_global *global) {
    return tp_map_get(&((const tp_jit *)jit)->globals, global->name, strlen(global->name));
}

/* Gives the declaration of an earlier function a body that calls it. */
static tp_status define_import(linker *l, tp_func *fn, const void *address) {
    tp_value *values =
        TP_NEW(l->scratch, tp_value, 1 + fn->signature.param_count + fn->signature.result_count);
    tp_builder *b = tp_builder_new(fn);
    tp_value number = tp_build_int(b, tp_basic(fn->ctx, TP_UINTPTR), (intptr_t)address);
    values[0] = tp_build_bitcast(b, tp_basic(fn->ctx, TP_UNSAFE_POINTER), number);
    for (size_t i = 0; i < fn->signature.param_count; i++)
        values[1 + i] = tp_build_arg(b, i);
    tp_value call = tp_build(b, TP_OP_CALL_INDIRECT, fn->call_type, values,
                             1 + fn->signature.param_count, TP_NO_AUX);
    for (size_t i = 0; i < fn->signature.result_count; i++)
        values[i] = tp_build_select(b, call, i);
    tp_build_return(b, values, fn->signature.result_count);
    fn->flags |= TP_FUNC_ALWAYS_INLINE;
    return tp_builder_finish(b);
}

/* Later batches call the entry, a function that is not private, and one whose address is taken. A
 * global that holds their addresses keeps them, and their signatures, through the passes. */
static tp_status declare_exports(linker *l) {
    tp_module *module = l->batch->module;
    tp_call_graph graph = tp_call_graph_new(module, l->scratch);
    TP_EACH(each, module->funcs) {
        tp_func *fn = *each;
        const tp_call_node *uses = &graph.nodes[fn->index];
        const tp_jit_function *known = find_function(l->jit, fn->name);
        uint32_t flags = tp_module_find(l->jit->module, fn->name)->flags;
        if (known && !tp_has_body(fn))
            TP_TRY(define_import(l, fn, known->direct_address));
        else if (!known && !(flags & (TP_FUNC_KERNEL | TP_FUNC_BUFFERS)) &&
                 (fn == l->batch->entry || uses->has_address ||
                  (!(flags & TP_FUNC_PRIVATE) && !fn->native && !uses->is_applied)))
            TP_PUSH(l->scratch, &l->exports, fn);
    }
    const tp_type *pointer = tp_basic(module->ctx, TP_UNSAFE_POINTER);
    tp_global *anchor = tp_global_new(module, "tp_jit exports",
                                      tp_type_array(module->ctx, pointer, l->exports.count), true);
    for (uint32_t i = 0; i < l->exports.count; i++)
        TP_TRY(tp_global_add_reloc(
            anchor, (tp_reloc){8 * (int64_t)i, TP_OP_FUNC_ADDR, {.func = l->exports.at[i]}, 0}));
    return TP_OK;
}

static void *allocate_block(tp_jit *jit, size_t size) {
    TP_RESERVE(&jit->arena, &jit->blocks, jit->blocks.count + (size_t)1);
    void *block = tp_heap_alloc(&jit->ctx->heap, 1, size);
    return jit->blocks.at[jit->blocks.count++] = block;
}

static bool is_new_global(const linker *l, const tp_global *global) {
    return strcmp(global->name, "tp_jit exports") != 0 && !has_global(l->jit, global);
}

static tp_status allocate_globals(linker *l) {
    tp_jit *jit = l->jit;
    const tp_module *module = l->batch->module;
    l->global_addresses = TP_NEW(l->scratch, char *, module->globals.count);
    TP_EACH(each, module->globals) {
        const tp_global *global = *each;
        size_t size = (size_t)tp_size_of(global->type);
        char **address = &l->global_addresses[global->index];
        *address = tp_map_get(&jit->globals, global->name, strlen(global->name));
        if (!is_new_global(l, global))
            continue;
        if (size > jit->options.memory_limit - jit->global_bytes)
            return tp_error(jit->ctx, TP_ERR_LIMIT, TP_NO_POS,
                            "with %s, the globals take more than the memory limit of %zu bytes",
                            global->name, jit->options.memory_limit);
        jit->global_bytes += size;
        *address = allocate_block(jit, size ? size : 1);
    }
    return TP_OK;
}

/* The address that a FuncAddr or GlobalAddr stands for, if that is known before compiling. */
static char *get_constant_address(const linker *l, tp_op op, tp_aux aux) {
    if (op == TP_OP_GLOBAL_ADDR)
        return l->global_addresses[aux.global->index];
    const tp_jit_function *known =
        op == TP_OP_FUNC_ADDR ? find_function(l->jit, aux.func->name) : NULL;
    return known ? known->address : NULL;
}

static void replace_addresses(const linker *l, tp_func *fn) {
    TP_EACH_NODE(value, fn) {
        tp_node node = *tp_node_of(fn, value);
        const char *address = get_constant_address(l, node.op, node.aux);
        if (!address)
            continue;
        tp_value number = tp_node_add(fn, TP_OP_CONST, tp_basic(fn->ctx, TP_UINTPTR), NULL, 0,
                                      (tp_aux){.bits = (uintptr_t)address}, node.pos);
        tp_node_link(fn, number, node.block, node.previous);
        tp_node_reset(fn, value, TP_OP_BITCAST, &number, 1, TP_NO_AUX);
    }
}

static tp_status generate_code(const linker *l) {
    tp_jit *jit = l->jit;
    tp_jit_batch *batch = l->batch;
    if (jit->options.device == TP_DEVICE_INTERP)
        return tp_interp_load(&jit->instance, batch->module, &jit->arena, jit->options.cancellable,
                              &batch->interp, &batch->code.functions);
    return tp_backend_compile(&(tp_backend_request){.entry = batch->entry,
                                                    .target = tp_target_find(jit->options.target),
                                                    .options = &jit->options,
                                                    .arena = &jit->arena,
                                                    .processor_count = 1,
                                                    .instance = &jit->instance},
                              &batch->code);
}

/* A call in progress may be using the old workspace, so that stays. */
static void reserve_workspace(tp_jit *jit, const tp_module *module) {
    int64_t shared = jit->shared_bytes, scratch = jit->scratch_bytes;
    TP_EACH(fn, module->funcs) {
        shared = (*fn)->shared_bytes > shared ? 2 * (*fn)->shared_bytes : shared;
        scratch = (*fn)->scratch_bytes > scratch ? 2 * (*fn)->scratch_bytes : scratch;
    }
    if (shared == jit->shared_bytes && scratch == jit->scratch_bytes)
        return;
    tp_rt_call *call = &jit->instance.call;
    call->workspace =
        tp_buffer_in(allocate_block(jit, (size_t)(shared + scratch) + 2 * TP_BUFFER_ALIGN));
    call->scratch = tp_buffer_in(call->workspace + shared);
    jit->shared_bytes = shared;
    jit->scratch_bytes = scratch;
}

static tp_status reserve_stacks(tp_jit *jit, const tp_jit_batch *batch) {
    if (batch->code.stack_bytes > jit->stack_reserve) {
        jit->stack_reserve = batch->code.stack_bytes;
        jit->instance.call.stack_base = NULL;
    }
    if (jit->instance.stack || !(batch->interp || batch->code.frame_bytes))
        return TP_OK;
    return tp_instance_map_frames(&jit->instance,
                                  jit->options.stack_limit + batch->code.frame_bytes);
}

static void initialize_global(const linker *l, const tp_global *global) {
    char *storage = l->global_addresses[global->index];
    if (global->data && global->data->size)
        memcpy(storage, global->data->bytes, global->data->size);
    TP_EACH(reloc, global->relocs) {
        const void *target = reloc->op == TP_OP_DATA_ADDR
                                 ? reloc->target.blob->bytes
                                 : get_constant_address(l, reloc->op, reloc->target);
        uintptr_t address =
            (uintptr_t)(target ?: l->batch->code.functions[reloc->target.func->index]) +
            reloc->addend;
        memcpy(storage + reloc->offset, &address, sizeof address);
    }
}

static tp_jit_function *add_function(tp_jit *jit, const char *name) {
    tp_map_entry *entry = tp_map_entry_for(&jit->functions, &jit->arena, name, strlen(name));
    return entry->pointer = entry->pointer ?: TP_NEW(&jit->arena, tp_jit_function, 1);
}

/* The first phase only allocates, so a failure leaves no half of the batch visible. */
static void publish(const linker *l) {
    tp_jit *jit = l->jit;
    const tp_jit_batch *batch = l->batch;
    for (int is_final = 0; is_final < 2; is_final++) {
        TP_EACH(each, batch->module->globals) {
            const tp_global *global = *each;
            if (!is_new_global(l, global))
                continue;
            char *storage = l->global_addresses[global->index];
            tp_map_entry_for(&jit->globals, &jit->arena, global->name, strlen(global->name))
                ->pointer = is_final ? storage : NULL;
            if (is_final)
                initialize_global(l, global);
            else if (!global->read_only && tp_ptrdata_of(global->type))
                TP_PUSH(&jit->arena, &jit->roots, {storage, (size_t)tp_ptrdata_of(global->type)});
        }
        TP_EACH(fn, l->exports) {
            tp_jit_function *record = add_function(jit, (*fn)->name);
            char *address = is_final ? batch->code.functions[(*fn)->index] : NULL;
            bool has_prefix = address && address != (char *)(*fn)->native;
            *record = (tp_jit_function){
                address, has_prefix ? address + batch->code.direct_offset : address, NULL};
        }
    }
}

static tp_status link_batch(linker *l, const tp_func *fn, tp_jit_function **out) {
    tp_jit *jit = l->jit;
    tp_jit_batch *batch = l->batch;
    TP_GUARD_HERE(jit->ctx, TP_ERR_MEMORY);
    batch->entry =
        tp_func_clone_within(fn, batch->module, (tp_clone_boundary){has_function, has_global, jit});
    if (!batch->entry)
        return TP_ERR_USAGE;
    *out = add_function(jit, fn->name);
    TP_TRY(declare_exports(l));
    TP_TRY(tp_prepare_for_cpu(batch->entry, &jit->options));
    TP_TRY(allocate_globals(l));
    TP_EACH(each, batch->module->funcs)
        replace_addresses(l, *each);
    reserve_workspace(jit, batch->module);
    TP_TRY(generate_code(l));
    TP_TRY(reserve_stacks(jit, batch));
    publish(l);
    (*out)->entry_batch = batch;
    /* Machine code needs only the bytes of constants. */
    TP_EACH(each, batch->module->funcs)
        if (!batch->interp)
            tp_func_drop_body(*each);
    return TP_OK;
}

tp_status tp_jit_compile(tp_jit *jit, const tp_func *fn, tp_jit_function **out) {
    TP_SCRATCH(scratch, &jit->ctx->heap);
    tp_jit_batch *batch = TP_NEW(&jit->arena, tp_jit_batch, 1);
    batch->module = tp_module_new(jit->ctx);
    tp_status status = link_batch(&(linker){jit, batch, .scratch = &scratch}, fn, out);
    if (status == TP_OK) {
        batch->older = jit->newest;
        jit->newest = batch;
        return TP_OK;
    }
    if (batch->code.unload)
        batch->code.unload(&batch->code);
    tp_module_free(batch->module);
    return status;
}
