/* Elementwise ops on scalars and vectors alike. */
#include "accel/codegen/vector/builder.h"

#include "ssa/array/build.h"
#include "ssa/core/clone.h"

static tp_value build_uniformly(tp_vector_builder *vb, tp_op op, const tp_type *element_type,
                                const tp_value *args, size_t count) {
    uint32_t lanes = 1;
    tp_value wide[3];
    for (size_t i = 0; i < count; i++)
        lanes = (uint32_t)tp_max(lanes, tp_count_lanes(vb, args[i]));
    for (size_t i = 0; i < count; i++)
        wide[i] = tp_splat_lanes(vb, args[i], lanes);
    const bool *picked = op == TP_OP_COND_SELECT && tp_op_of(vb->fn, wide[0]) == TP_OP_CONST_DATA
                             ? tp_node_of(vb->fn, wide[0])->aux.blob->bytes
                             : NULL;
    if (picked) {
        int64_t lane_indices[TP_MAX_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++)
            lane_indices[lane] = picked[lane] ? lane : lanes + lane;
        return tp_build_shuffle(vb, wide[1], wide[2], lane_indices, lanes);
    }
    return tp_build(vb->b, op, element_type ? tp_get_vector_type(vb, element_type, lanes) : NULL,
                    wide, count, TP_NO_AUX);
}

static tp_value lower_on_halves(tp_vector_builder *vb, tp_op op, const tp_value *args,
                                size_t count) {
    tp_value floats[3];
    for (size_t i = 0; i < count; i++)
        floats[i] = tp_extend_half(vb, args[i]);
    tp_value result = tp_lower_elementwise(vb, op, NULL, floats, count);
    return tp_is(tp_get_element_type(vb, result), TP_FLOAT_KINDS)
               ? tp_round_to_half(vb, tp_get_element_type(vb, args[0]), result,
                                  !tp_op_is(op, TP_MATH))
               : result;
}

tp_value tp_lower_elementwise(tp_vector_builder *vb, tp_op op, const tp_type *element_type,
                              const tp_value *args, size_t count) {
    tp_value x = args[0];
    bool from_half = tp_is(tp_get_element_type(vb, x), TP_HALF_KINDS);
    if (op == TP_OP_CONVERT) {
        if (tp_same(element_type, tp_get_element_type(vb, x)))
            return x;
        x = from_half ? tp_extend_half(vb, x) : x;
        return tp_is(element_type, TP_HALF_KINDS) ? tp_round_to_half(vb, element_type, x, false)
                                                  : build_uniformly(vb, op, element_type, &x, 1);
    }
    if (from_half && op != TP_OP_BITCAST)
        return lower_on_halves(vb, op, args, count);
    bool is_math = tp_op_is(op, TP_MATH) ||
                   (op == TP_OP_MOD && tp_is(tp_get_element_type(vb, x), TP_FLOAT_KINDS) &&
                    tp_target_has_fma(vb->lowering->target));
    return is_math ? tp_expand_math(vb, op, args)
                   : build_uniformly(vb, op, element_type, args, count);
}

tp_value tp_lower_unary(tp_vector_builder *vb, tp_op op, tp_value x) {
    return tp_lower_elementwise(vb, op, NULL, &x, 1);
}

tp_value tp_lower_binary(tp_vector_builder *vb, tp_op op, tp_value x, tp_value y) {
    return tp_lower_elementwise(vb, op, NULL, TP_ARGS(x, y));
}

tp_value tp_lower_ternary(tp_vector_builder *vb, tp_op op, tp_value x, tp_value y, tp_value z) {
    return tp_lower_elementwise(vb, op, NULL, TP_ARGS(x, y, z));
}

tp_value tp_lower_cast(tp_vector_builder *vb, tp_op op, const tp_type *element_type, tp_value x) {
    return tp_lower_elementwise(vb, op, element_type, &x, 1);
}

tp_value tp_lower_immediate(tp_vector_builder *vb, tp_op op, tp_value x, int64_t number) {
    return tp_lower_binary(vb, op, x, tp_build_int(vb->b, tp_get_element_type(vb, x), number));
}

tp_value tp_build_float_like(tp_vector_builder *vb, tp_value x, double number) {
    return tp_build_float(vb->b, tp_get_element_type(vb, x), number);
}

static tp_value lower_node(void *writer, const tp_node *node, const tp_value *args) {
    tp_vector_builder *vb = writer;
    const tp_type *element_type = tp_basic(vb->ctx, tp_kind_of(node->type));
    return node->arg_count ? tp_lower_elementwise(vb, node->op, element_type, args, node->arg_count)
                           : tp_build(vb->b, node->op, element_type, NULL, 0, node->aux);
}

void tp_lower_function(tp_vector_builder *vb, const tp_func *fn, const tp_value *args,
                       tp_value *results) {
    if (!tp_function_has_control_flow(fn)) {
        tp_apply_function(vb->lowering->arena, fn, args, results, lower_node, vb);
        return;
    }
    tp_module *module = vb->fn->module;
    if (fn->module != module)
        fn = tp_module_find(module, fn->name) ?: tp_func_clone(fn, module, false);
    tp_value call = tp_build_call(vb->b, (tp_func *)fn, args, fn->signature.param_count);
    for (size_t i = 0; i < fn->signature.result_count; i++)
        results[i] = tp_build_select(vb->b, call, i);
}
