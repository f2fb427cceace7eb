/* Any elementwise op on vectors. What has no vector sequence is done a lane at a time. */
#include "accel/backend/native/x86/select.h"

static tp_vreg select_each_lane(tp_selector *s, tp_op op, tp_kind to, tp_x86_shape from,
                                const tp_vreg args[3]) {
    tp_x86_address sources[3];
    tp_vreg results[64];
    unsigned count = (unsigned)tp_ops[op].arity;
    for (unsigned i = 0; i < count; i++)
        sources[i] = tp_x86_spill_lanes(s, from, args[i], i);
    for (unsigned lane = 0; lane < from.lanes; lane++) {
        tp_vreg scalars[3] = {};
        for (unsigned i = 0; i < count; i++)
            scalars[i] = tp_x86_load_lane(s, from.kind, sources[i], lane);
        results[lane] = tp_x86_select_scalar(s, op, to, from.kind, scalars);
    }
    return tp_x86_join_lanes(s, (tp_x86_shape){to, from.lanes}, results);
}

static tp_vreg select_bitcast(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x) {
    if ((to == TP_BOOL) == (from.kind == TP_BOOL))
        return x;
    return (to == TP_BOOL ? tp_x86_mask_from_bytes : tp_x86_mask_to_bytes)(s, x, from.lanes);
}

static tp_vreg select_dot(tp_selector *s, tp_op op, tp_x86_shape shape, const tp_vreg args[3]) {
    const tp_target *target = s->unit->options.target;
    unsigned size = tp_shape_get_register_size(shape);
    tp_x86_form form = op == TP_OP_DOT2_BF16   ? TP_X86_DPBF16PS
                       : op == TP_OP_DOT4_U8I8 ? TP_X86_PDPBUSD
                                               : TP_X86_PDPWSSD;
    if (op == TP_OP_DOT2_BF16 ? target->has_bfloat16_dot : target->has_int8_dot)
        return tp_x86_build(s, form, size, args[2], args[0], args[1], 0);
    return op == TP_OP_DOT2_I16
               ? tp_x86_binary(s, TP_X86_PADDD, size, args[2],
                               tp_x86_binary(s, TP_X86_PMADDWD, size, args[0], args[1]))
               : 0;
}

static tp_vreg select_sequence(tp_selector *s, tp_op op, tp_kind to, tp_x86_shape from,
                               const tp_vreg args[3]) {
    if (op == TP_OP_BITCAST)
        return select_bitcast(s, to, from, args[0]);
    if (op == TP_OP_CONVERT)
        return tp_x86_convert_vector(s, to, from, args[0]);
    if (tp_kind_in(from.kind, TP_HALF_KINDS))
        return 0;
    if (tp_op_is_packed_dot(op))
        return select_dot(s, op, from, args);
    if (from.kind == TP_BOOL)
        return tp_x86_select_mask_op(s, op, from.lanes, args[0], args[1]);
    if (tp_op_is(op, TP_COMPARES))
        return tp_x86_compare_vectors(s, op, from, args[0], args[1]);
    return tp_kind_is_real(from.kind) ? tp_x86_select_float(s, op, from, args)
                                      : tp_x86_select_integer_vector(s, op, from, args[0], args[1]);
}

tp_vreg tp_x86_select_vector(tp_selector *s, tp_op op, tp_kind to, tp_x86_shape from,
                             const tp_vreg args[3]) {
    return select_sequence(s, op, to, from, args) ?: select_each_lane(s, op, to, from, args);
}
