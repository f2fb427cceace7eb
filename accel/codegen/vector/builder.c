/* Kernel functions, and the vectors and addresses in them. */
#include "accel/codegen/vector/builder.h"

#include "ssa/array/build.h"

tp_vector_builder tp_begin_kernel_function(tp_lowering *lowering, const char *stem,
                                           const tp_param *params, size_t param_count) {
    tp_signature signature = {.params = params, .param_count = param_count};
    tp_func *fn = tp_func_new_private(lowering->module, stem, signature);
    fn->flags |= TP_FUNC_KERNEL | TP_FUNC_NO_INLINE;
    return (tp_vector_builder){lowering, fn->ctx, fn, tp_builder_new(fn)};
}

static void append_function_key(tp_text *key, const tp_func *fn) {
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_text_bytes(key, &fn->signature.params[i].type, sizeof(const tp_type *));
    TP_EACH_BLOCK(block, fn) {
        const tp_block_data *data = tp_block_of(fn, block);
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            uint64_t row[] = {value.id, node->op, (uintptr_t)node->type, node->aux.bits};
            tp_text_bytes(key, row, sizeof row);
            tp_text_bytes(key, node->args, node->arg_count * sizeof(tp_value));
        }
        uint32_t ending[] = {0, data->kind, data->control.id};
        tp_text_bytes(key, ending, sizeof ending);
        tp_text_bytes(key, data->succs, data->succ_count * sizeof(tp_edge));
    }
}

tp_func *tp_end_kernel_function(tp_vector_builder *vb) {
    tp_build_return(vb->b, NULL, 0);
    if (tp_builder_finish(vb->b) != TP_OK)
        return vb->fn;
    TP_TEXT(key, &vb->ctx->heap);
    append_function_key(&key, vb->fn);
    tp_map_entry *cached =
        tp_map_entry_for(&vb->lowering->function_cache, vb->lowering->arena, key.at, key.length);
    if (cached->pointer)
        tp_func_delete(vb->fn);
    else
        cached->pointer = vb->fn;
    return cached->pointer;
}

const tp_type *tp_get_vector_type(const tp_vector_builder *vb, const tp_type *element_type,
                                  uint32_t lanes) {
    return lanes == 1 ? element_type : tp_type_array(vb->ctx, element_type, lanes);
}

const tp_type *tp_get_integer_type(const tp_vector_builder *vb, int64_t size, bool is_signed) {
    static const tp_kind kinds[][2] = {
        {TP_UINT8, TP_INT8}, {TP_UINT16, TP_INT16}, {TP_UINT32, TP_INT32}, {TP_UINT64, TP_INT64}};
    return tp_basic(vb->ctx, kinds[__builtin_ctzll((uint64_t)size)][is_signed]);
}

tp_value tp_build_i64(tp_vector_builder *vb, int64_t number) {
    return tp_build_int(vb->b, tp_basic(vb->ctx, TP_INT64), number);
}

tp_value tp_add_i64(tp_vector_builder *vb, tp_value x, tp_value y) {
    return !x.id ? y : !y.id ? x : tp_build_binary(vb->b, TP_OP_ADD, x, y);
}

tp_value tp_scale_i64(tp_vector_builder *vb, tp_value x, int64_t scale) {
    return x.id ? tp_build_i64_op(vb, TP_OP_MUL, x, scale) : x;
}

tp_value tp_build_i64_op(tp_vector_builder *vb, tp_op op, tp_value x, int64_t number) {
    return tp_build_binary(vb->b, op, x.id ? x : tp_build_i64(vb, 0), tp_build_i64(vb, number));
}

tp_value tp_divide_i64(tp_vector_builder *vb, tp_value x, int64_t divisor, tp_value *remainder) {
    tp_value unsigned_x = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT64), x);
    tp_value quotient = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64),
                                      tp_lower_immediate(vb, TP_OP_DIV, unsigned_x, divisor));
    if (remainder)
        *remainder = tp_lower_binary(vb, TP_OP_SUB, x, tp_scale_i64(vb, quotient, divisor));
    return quotient;
}

tp_value tp_build_element_address(tp_vector_builder *vb, tp_value base, tp_value index,
                                  int64_t constant_index) {
    const tp_type *pointer = tp_type_of(vb->fn, base);
    if (index.id)
        base = tp_build(vb->b, TP_OP_PTR_INDEX, pointer, TP_ARGS(base, index), TP_NO_AUX);
    tp_aux bytes = {.number = constant_index * tp_size_of(tp_elem_of(pointer))};
    return constant_index ? tp_build(vb->b, TP_OP_OFF_PTR, pointer, &base, 1, bytes) : base;
}

tp_value tp_offset_pointer(tp_vector_builder *vb, tp_value base, const tp_type *element_type,
                           int64_t bytes) {
    return tp_build(vb->b, TP_OP_OFF_PTR, tp_type_pointer(vb->ctx, element_type), &base, 1,
                    (tp_aux){.number = bytes});
}

tp_value tp_splat_lanes(tp_vector_builder *vb, tp_value value, uint32_t lanes) {
    if (tp_count_lanes(vb, value) == lanes)
        return value;
    tp_aux no_dims = {.attrs = tp_module_attrs(vb->fn->module, &(tp_attrs){})};
    return tp_build(vb->b, TP_OP_BROADCAST,
                    tp_get_vector_type(vb, tp_get_element_type(vb, value), lanes), &value, 1,
                    no_dims);
}

tp_value tp_build_vector_data(tp_vector_builder *vb, const tp_type *type, const void *bytes) {
    return tp_build_data((tp_arrays){vb->b, vb->fn}, type, bytes);
}

tp_value tp_build_vector_constant(tp_vector_builder *vb, const tp_type *element_type,
                                  const int64_t *numbers, uint32_t lanes) {
    char bytes[TP_MAX_LANES * sizeof *numbers];
    size_t size = (size_t)tp_size_of(element_type);
    for (uint32_t lane = 0; lane < lanes; lane++)
        memcpy(bytes + lane * size, &numbers[lane], size);
    return tp_build_vector_data(vb, tp_get_vector_type(vb, element_type, lanes), bytes);
}

tp_value tp_build_lane_indices(tp_vector_builder *vb, const tp_type *element_type, uint32_t lanes,
                               int64_t first) {
    int64_t numbers[TP_MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++)
        numbers[lane] = first + lane;
    return tp_build_vector_constant(vb, element_type, numbers, lanes);
}

tp_value tp_build_lane_mask(tp_vector_builder *vb, uint64_t set, uint32_t lanes) {
    int64_t flags[TP_MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++)
        flags[lane] = (int64_t)(set >> lane & 1);
    return tp_build_vector_constant(vb, tp_basic(vb->ctx, TP_BOOL), flags, lanes);
}

tp_value tp_build_prefix_mask(tp_vector_builder *vb, tp_value count, uint32_t lanes,
                              uint32_t interleave_count) {
    const tp_type *type = tp_get_integer_type(
        vb, tp_min(vb->lowering->target->vector_bytes * interleave_count / lanes, 8), true);
    count = tp_lower_cast(vb, TP_OP_CONVERT, type, tp_build_i64_op(vb, TP_OP_MIN, count, lanes));
    return tp_lower_binary(vb, TP_OP_LESS, tp_build_lane_indices(vb, type, lanes, 0), count);
}

tp_value tp_build_shuffle(tp_vector_builder *vb, tp_value a, tp_value b,
                          const int64_t *lane_indices, uint32_t lanes) {
    uint32_t source_lanes = tp_count_lanes(vb, a);
    const tp_type *type = tp_get_vector_type(vb, tp_get_element_type(vb, a), lanes);
    bool is_whole = lanes == source_lanes && lane_indices[0] % source_lanes == 0;
    for (uint32_t lane = 1; lane < lanes; lane++)
        is_whole &= lane_indices[lane] == lane_indices[0] + lane;
    if (is_whole)
        return lane_indices[0] ? b : a;
    if (lanes == 1) {
        tp_aux lane = {.number = lane_indices[0] % source_lanes};
        return tp_build(vb->b, TP_OP_LANE, type, lane_indices[0] < source_lanes ? &a : &b, 1, lane);
    }
    tp_attrs attrs = tp_make_dimension_attrs(NULL, (tp_ints){lane_indices, lanes});
    return tp_build(vb->b, TP_OP_SHUFFLE, type, TP_ARGS(a, b),
                    (tp_aux){.attrs = tp_module_attrs(vb->fn->module, &attrs)});
}

tp_value tp_build_strided_shuffle(tp_vector_builder *vb, tp_value a, tp_value b, int64_t first,
                                  int64_t step, uint32_t lanes) {
    int64_t lane_indices[TP_MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++)
        lane_indices[lane] = first + lane * step;
    return tp_build_shuffle(vb, a, b, lane_indices, lanes);
}

/* Shuffles are cheapest within 16 bytes. So each such block is scanned by itself, and then the
 * upper half of ever larger ones takes in the last lane of the lower. */
tp_value tp_scan_lanes(tp_vector_builder *vb, tp_op op, tp_value x, tp_value identity) {
    uint32_t lanes = tp_count_lanes(vb, x),
             block = 16 / (uint32_t)tp_size_of(tp_get_element_type(vb, x));
    identity = tp_splat_lanes(vb, identity, lanes);
    for (uint32_t distance = 1; distance < lanes; distance *= 2) {
        int64_t lane_indices[TP_MAX_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++) {
            if (distance < block)
                lane_indices[lane] = lane % block >= distance ? lanes + lane - distance
                                                              : (lane + block - distance) % lanes;
            else
                lane_indices[lane] = lane & distance ? lanes + (lane & -distance) - 1 : lane;
        }
        x = tp_lower_binary(vb, op, tp_build_shuffle(vb, identity, x, lane_indices, lanes), x);
    }
    return x;
}

tp_value tp_build_vector(tp_vector_builder *vb, const tp_value *scalars, uint32_t lanes) {
    tp_value joined = tp_splat_lanes(vb, scalars[0], lanes);
    for (uint32_t lane = 1; lane < lanes; lane++)
        joined = tp_lower_select(vb, tp_build_lane_mask(vb, UINT64_C(1) << lane, lanes),
                                 scalars[lane], joined);
    return joined;
}
