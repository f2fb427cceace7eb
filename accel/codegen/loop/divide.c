/* Integer division for which vectors have no instruction. The truncated float64 quotient of two
 * integers below 2^53 is exact, so a vector whose operands are all that small is divided as floats.
 */
#include "accel/codegen/loop/widen.h"

/* Whether a lane has a divisor that is not positive, or an operand too large for `narrow`. */
static tp_value build_needs_integers(tp_vector_builder *vb, const tp_type *narrow,
                                     tp_value dividend, tp_value divisor) {
    const tp_type *type = tp_get_element_type(vb, dividend);
    tp_value needs_integers = tp_lower_immediate(vb, TP_OP_LEQ, divisor, 0);
    if (tp_size_of(type) < 8)
        return needs_integers;
    int shift = tp_size_of(narrow) == 8 ? 52 : 31;
    tp_value magnitude = tp_is(type, TP_SIGNED_KINDS)
                             ? tp_lower_binary(vb, TP_OP_XOR, dividend,
                                               tp_lower_immediate(vb, TP_OP_SHR, dividend, 63))
                             : dividend;
    tp_value high_bits =
        tp_lower_immediate(vb, TP_OP_SHR, tp_lower_binary(vb, TP_OP_OR, magnitude, divisor), shift);
    return tp_lower_binary(vb, TP_OP_OR, needs_integers,
                           tp_lower_immediate(vb, TP_OP_NEQ, high_bits, 0));
}

/* A scalar division by a constant is a multiplication. */
static tp_value divide_each_lane(tp_vector_builder *vb, tp_op op, tp_value dividend,
                                 tp_value divisor) {
    uint32_t lane_count = tp_count_lanes(vb, dividend);
    if (tp_op_of(vb->fn, divisor) != TP_OP_CONST)
        return tp_lower_binary(vb, op, dividend, divisor);
    tp_value results[TP_MAX_LANES];
    for (uint32_t lane = 0; lane < lane_count; lane++)
        results[lane] = tp_lower_binary(
            vb, op, tp_build_strided_shuffle(vb, dividend, dividend, lane, 0, 1), divisor);
    return tp_build_vector(vb, results, lane_count);
}

static tp_value convert_to_float64(tp_vector_builder *vb, const tp_type *narrow, tp_value x) {
    return tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_FLOAT64),
                         tp_lower_cast(vb, TP_OP_CONVERT, narrow, x));
}

tp_value tp_widen_division(tp_widener *widener, tp_op op, tp_value dividend, tp_value divisor) {
    tp_vector_builder *vb = widener->vb;
    const tp_type *type = tp_get_element_type(vb, dividend);
    bool is_wide = tp_size_of(type) == 8 ? vb->lowering->target->has_int64_conversion
                                         : tp_size_of(type) == 4 && tp_is(type, TP_UNSIGNED_KINDS);
    const tp_type *narrow = tp_basic(vb->ctx, is_wide ? TP_INT64 : TP_INT32);
    dividend = tp_splat_lanes(vb, dividend, widener->plan->lane_count);
    tp_variable result = tp_builder_new_variable(vb->b, tp_type_of(vb->fn, dividend));
    tp_block otherwise =
        tp_begin_if(vb, tp_build_any_lane(vb, build_needs_integers(vb, narrow, dividend, divisor)));
    tp_build_set(vb->b, result, divide_each_lane(vb, op, dividend, divisor));
    tp_block after = tp_begin_else(vb, otherwise);
    tp_value quotient = tp_lower_binary(vb, TP_OP_DIV, convert_to_float64(vb, narrow, dividend),
                                        convert_to_float64(vb, narrow, divisor));
    quotient =
        tp_lower_cast(vb, TP_OP_CONVERT, type, tp_lower_cast(vb, TP_OP_CONVERT, narrow, quotient));
    tp_build_set(vb->b, result,
                 op == TP_OP_DIV
                     ? quotient
                     : tp_lower_binary(vb, TP_OP_SUB, dividend,
                                       tp_lower_binary(vb, TP_OP_MUL, quotient, divisor)));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, result);
}
