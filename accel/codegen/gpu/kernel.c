/* A GPU kernel's function and its launch, and its collective operations. */
#include "accel/codegen/gpu/gpu.h"

static const tp_type *get_word_type(const tp_vector_builder *vb) {
    return tp_basic(vb->ctx, TP_UINT64);
}

static bool is_address(const tp_vector_builder *vb, tp_value x) {
    return tp_is(tp_type_of(vb->fn, x), TP_POINTER_KINDS);
}

tp_value tp_convert_to_word(tp_vector_builder *vb, tp_value x) {
    const tp_type *type = tp_type_of(vb->fn, x);
    if (tp_is(type, TP_FLOAT_KINDS | TP_POINTER_KINDS))
        x = tp_build_bitcast(vb->b, tp_get_integer_type(vb, tp_size_of(type), false), x);
    return tp_lower_cast(vb, TP_OP_CONVERT, get_word_type(vb), x);
}

static tp_value convert_from_word(tp_vector_builder *vb, const tp_type *type, tp_value word) {
    if (!tp_is(type, TP_FLOAT_KINDS))
        return tp_lower_cast(vb, TP_OP_CONVERT, type, word);
    return tp_lower_cast(
        vb, TP_OP_BITCAST, type,
        tp_lower_cast(vb, TP_OP_CONVERT, tp_get_integer_type(vb, tp_size_of(type), false), word));
}

tp_value tp_convert_to_i64(tp_vector_builder *vb, tp_value x) {
    return tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), x);
}

tp_value tp_build_global_thread_id(tp_gpu_kernel_builder *g) {
    tp_vector_builder *vb = &g->vb;
    return tp_add_i64(vb, tp_scale_i64(vb, tp_convert_to_i64(vb, g->block_id), TP_BLOCK_THREADS),
                      tp_convert_to_i64(vb, g->thread_id));
}

tp_value tp_delinearize_index(tp_vector_builder *vb, tp_value *number, int64_t divisor) {
    tp_value digit = tp_lower_immediate(vb, TP_OP_MOD, *number, divisor);
    *number = tp_lower_immediate(vb, TP_OP_DIV, *number, divisor);
    return digit;
}

/* The emitter's prelude defines these, on uint32s. */
static tp_value call_intrinsic(tp_vector_builder *vb, const char *name, const tp_value *args,
                               size_t count, size_t results) {
    tp_module *module = vb->fn->module;
    const tp_type *type = tp_basic(vb->ctx, TP_UINT32);
    tp_param words[] = {{.type = type}, {.type = type}};
    tp_func *fn = tp_module_find(module, name)
                      ?: tp_func_new(module, name, (tp_signature){words, count, words, results});
    return tp_build_call(vb->b, fn, args, count);
}

void tp_build_barrier(tp_vector_builder *vb, uint32_t threads_per_tile) {
    if (threads_per_tile > 1)
        call_intrinsic(vb, "tp_barrier",
                       TP_ARGS(tp_build_int(vb->b, tp_basic(vb->ctx, TP_UINT32), threads_per_tile)),
                       0);
}

static tp_value shuffle_scalar(tp_vector_builder *vb, tp_value x, tp_value distance) {
    tp_value word = tp_convert_to_word(vb, x), other = tp_build_zero(vb->b, get_word_type(vb));
    for (int shift = 0; shift < 8 * tp_size_of(tp_get_element_type(vb, x)); shift += 32) {
        tp_value half = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT32),
                                      tp_lower_immediate(vb, TP_OP_SHR, word, shift));
        half = tp_build_select(vb->b,
                               call_intrinsic(vb, "tp_shuffle_xor", TP_ARGS(half, distance), 1), 0);
        other =
            tp_lower_binary(vb, TP_OP_OR, other,
                            tp_lower_immediate(vb, TP_OP_SHL, tp_convert_to_word(vb, half), shift));
    }
    return convert_from_word(vb, tp_get_element_type(vb, x), other);
}

tp_value tp_build_shuffle_xor(tp_vector_builder *vb, tp_value x, tp_value distance) {
    uint32_t lanes = tp_count_lanes(vb, x);
    tp_value others[TP_MAX_LANES];
    distance = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT32), distance);
    for (uint32_t lane = 0; lane < lanes; lane++)
        others[lane] = shuffle_scalar(
            vb, lanes == 1 ? x : tp_build_strided_shuffle(vb, x, x, lane, 0, 1), distance);
    return tp_build_vector(vb, others, lanes);
}

/* The indices of the operands that are used, addresses first. */
static uint32_t order_operands(const tp_gpu_kernel_builder *g, uint32_t *order) {
    uint32_t count = 0;
    for (int addresses = 1; addresses >= 0; addresses--)
        for (uint32_t i = 0; i < g->count; i++)
            if (g->operands[i].id && is_address(g->host, g->operands[i]) == addresses)
                order[count++] = i;
    return count;
}

bool tp_begin_gpu_kernel(tp_gpu_kernel_builder *g, tp_codegen_frame *host, const tp_value *operands,
                         uint32_t count) {
    tp_context *ctx = host->vb->ctx;
    tp_arena *arena = host->vb->lowering->arena;
    *g = (tp_gpu_kernel_builder){.frame = {&g->vb, host->plan, .state = host->state},
                                 .params = TP_NEW(arena, tp_value, count),
                                 .host = host->vb,
                                 .operands = TP_COPY(arena, operands, count),
                                 .count = count};
    uint32_t *order = TP_NEW(arena, uint32_t, count), needed = order_operands(g, order);
    if (needed > TP_GPU_MAX_OPERANDS)
        return !tp_error(ctx, TP_ERR_UNSUPPORTED, host->vb->b->pos,
                         "a GPU kernel cannot have more than %d operands", TP_GPU_MAX_OPERANDS);
    tp_param params[TP_KERNEL_FIXED_PARAM_COUNT + TP_GPU_MAX_OPERANDS] = {
        [TP_BLOCK_ID_PARAM] = {tp_basic(ctx, TP_UINT32), .name = "block_id"},
        [TP_THREAD_ID_PARAM] = {tp_basic(ctx, TP_UINT32), .name = "thread_id"},
        [TP_SHARED_PARAM] = {tp_type_pointer(ctx, tp_basic(ctx, TP_UINT8)), .name = "shared"}};
    for (uint32_t i = 0; i < needed; i++)
        params[TP_KERNEL_FIXED_PARAM_COUNT + i].type =
            is_address(g->host, operands[order[i]]) ? tp_type_of(g->host->fn, operands[order[i]])
                                                    : get_word_type(g->host);
    g->vb = tp_begin_kernel_function(host->vb->lowering->device, "kernel", params,
                                     TP_KERNEL_FIXED_PARAM_COUNT + needed);
    g->block_id = tp_build_arg(g->vb.b, TP_BLOCK_ID_PARAM);
    g->thread_id = tp_build_arg(g->vb.b, TP_THREAD_ID_PARAM);
    g->shared = tp_build_arg(g->vb.b, TP_SHARED_PARAM);
    for (uint32_t i = 0; i < needed; i++) {
        tp_value arg = tp_build_arg(g->vb.b, TP_KERNEL_FIXED_PARAM_COUNT + i);
        g->params[order[i]] =
            is_address(&g->vb, arg)
                ? arg
                : convert_from_word(&g->vb, tp_get_element_type(g->host, operands[order[i]]), arg);
    }
    return true;
}

bool tp_begin_dispatch_kernel(tp_gpu_kernel_builder *g, tp_codegen_frame *host, tp_tensors tensors,
                              tp_value extra) {
    const tp_plan *plan = host->plan;
    tp_value *operands = TP_NEW(host->state->arena, tp_value, tensors.count + 1);
    for (uint32_t i = 0; i < tensors.count; i++) {
        const tp_tensor *tensor = tensors.at[i];
        if (!tensor->is_tile_local)
            operands[i] = (tensor->storage == TP_STORAGE_REGISTER ? host->registers
                                                                  : host->addresses)[tensor->id];
    }
    operands[tensors.count] = extra;
    if (!tp_begin_gpu_kernel(g, host, operands, tensors.count + 1))
        return false;
    g->frame.addresses = host->inner;
    g->frame.registers = host->inner + plan->tensors.count;
    for (uint32_t i = 0; i < tensors.count; i++) {
        bool is_register = tensors.at[i]->storage == TP_STORAGE_REGISTER;
        g->frame.addresses[tensors.at[i]->id] = is_register ? TP_NO_VALUE : g->params[i];
        g->frame.registers[tensors.at[i]->id] = is_register ? g->params[i] : TP_NO_VALUE;
    }
    return true;
}

void tp_end_gpu_kernel(tp_gpu_kernel_builder *g, int64_t shared_bytes) {
    g->vb.fn = tp_end_kernel_function(&g->vb);
    g->vb.fn->shared_bytes = tp_max(g->vb.fn->shared_bytes, shared_bytes);
}

void tp_build_kernel_launch(const tp_gpu_kernel_builder *g, int64_t block_count) {
    tp_vector_builder *vb = g->host;
    uint32_t order[TP_GPU_MAX_OPERANDS], count = order_operands(g, order);
    tp_value ordered[TP_GPU_MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        ordered[i] = g->operands[order[i]];
    tp_call_gpu_runtime(vb, TP_GPU_LAUNCH_KERNEL, tp_build_i64(vb, g->vb.fn->index),
                        tp_build_word_array(vb, ordered, count), tp_build_i64(vb, block_count));
}
