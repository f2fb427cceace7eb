/* float16 and bfloat16 to and from float32. Where the target has no instruction for it, that takes
 * integer and float32 ops that every device has. */
#include "accel/codegen/vector/builder.h"

#include <float.h>

#include "ssa/fold/fold.h"

enum {
    FLOAT_INFINITY = 0x7F800000,
    FLOAT_MAGNITUDE = 0x7FFFFFFF,
    DROPPED_BITS = 13,               /* of a float32's fraction, in a float16 */
    EXPONENT_GAP = (127 - 15) << 23, /* between the two biases */
    MIN_NORMAL = (127 - 14) << 23,   /* of a float16, as a float32 */
    HALF_INFINITY = 0x7C00,
};

static tp_value bitcast_to(tp_vector_builder *vb, tp_kind kind, tp_value x) {
    return tp_lower_cast(vb, TP_OP_BITCAST, tp_basic(vb->ctx, kind), x);
}

static tp_value convert_to(tp_vector_builder *vb, tp_kind kind, tp_value x) {
    return tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, kind), x);
}

/* The instructions convert vectors only. */
static bool has_conversion(const tp_vector_builder *vb, const tp_type *half, tp_value x) {
    return tp_kind_of(half) == TP_FLOAT16 && vb->lowering->target->has_float16_conversion &&
           tp_count_lanes(vb, x) > 1;
}

static tp_value build_conversion(tp_vector_builder *vb, const tp_type *to, tp_value x) {
    return tp_build_convert(vb->b, tp_get_vector_type(vb, to, tp_count_lanes(vb, x)), x);
}

tp_value tp_extend_half(tp_vector_builder *vb, tp_value half) {
    if (has_conversion(vb, tp_get_element_type(vb, half), half))
        return build_conversion(vb, tp_basic(vb->ctx, TP_FLOAT32), half);
    tp_value bits = bitcast_to(vb, TP_UINT16, half);
    if (tp_kind_of(tp_get_element_type(vb, half)) == TP_BFLOAT16) {
        /* A value that was just rounded need not be narrowed: the shift drops its upper bits. */
        if (tp_op_of(vb->fn, bits) == TP_OP_CONVERT &&
            tp_kind_of(tp_get_element_type(vb, tp_arg_of(vb->fn, bits, 0))) == TP_INT32)
            bits = tp_arg_of(vb->fn, bits, 0);
        uint64_t count;
        if (tp_op_of(vb->fn, bits) == TP_OP_SHR &&
            tp_kind_of(tp_get_element_type(vb, bits)) == TP_INT32 &&
            tp_const_bits(vb->fn, tp_arg_of(vb->fn, bits, 1), &count) && count == 16)
            return bitcast_to(
                vb, TP_FLOAT32,
                tp_lower_immediate(vb, TP_OP_AND, tp_arg_of(vb->fn, bits, 0), -0x10000));
        return bitcast_to(vb, TP_FLOAT32,
                          tp_lower_immediate(vb, TP_OP_SHL, convert_to(vb, TP_INT32, bits), 16));
    }
    bits = convert_to(vb, TP_INT32, bits);
    tp_value magnitude = tp_lower_immediate(vb, TP_OP_AND, bits, 0x7FFF);
    tp_value normal = tp_lower_immediate(
        vb, TP_OP_ADD, tp_lower_immediate(vb, TP_OP_SHL, magnitude, DROPPED_BITS), EXPONENT_GAP);
    tp_value counted = convert_to(vb, TP_FLOAT32, magnitude);
    tp_value subnormal = bitcast_to(
        vb, TP_INT32,
        tp_lower_binary(vb, TP_OP_MUL, counted, tp_build_float_like(vb, counted, 0x1p-24)));
    tp_value result =
        tp_lower_select(vb, tp_lower_immediate(vb, TP_OP_LESS, magnitude, HALF_INFINITY), normal,
                        tp_lower_immediate(vb, TP_OP_OR, normal, FLOAT_INFINITY));
    result = tp_lower_select(vb, tp_lower_immediate(vb, TP_OP_LESS, magnitude, 0x400), subnormal,
                             result);
    tp_value sign =
        tp_lower_immediate(vb, TP_OP_SHL, tp_lower_binary(vb, TP_OP_XOR, bits, magnitude), 16);
    return bitcast_to(vb, TP_FLOAT32, tp_lower_binary(vb, TP_OP_OR, result, sign));
}

/* Rounding twice is right if the first time leaves an odd last bit whenever it was inexact. */
static tp_value round_to_odd(tp_vector_builder *vb, tp_value wide) {
    tp_value nearest = convert_to(vb, TP_FLOAT32, wide), back = convert_to(vb, TP_FLOAT64, nearest);
    tp_value grew = tp_lower_binary(vb, TP_OP_LESS, tp_lower_unary(vb, TP_OP_ABS, wide),
                                    tp_lower_unary(vb, TP_OP_ABS, back));
    tp_value truncated = tp_lower_binary(vb, TP_OP_SUB, bitcast_to(vb, TP_INT32, nearest),
                                         convert_to(vb, TP_INT32, grew));
    return bitcast_to(
        vb, TP_FLOAT32,
        tp_lower_binary(vb, TP_OP_OR, truncated,
                        convert_to(vb, TP_INT32, tp_lower_binary(vb, TP_OP_NEQ, wide, back))));
}

/* Likewise for a 64-bit integer on its way to float64. Only a bfloat16 has the range for that to
 * matter. */
static tp_value convert_integer_to_odd(tp_vector_builder *vb, tp_value x) {
    enum { LOW_BITS = (1 << (64 - DBL_MANT_DIG)) - 1 };
    tp_value sticky =
        tp_lower_immediate(vb, TP_OP_ADD, tp_lower_immediate(vb, TP_OP_AND, x, LOW_BITS), LOW_BITS);
    tp_value odd =
        tp_lower_immediate(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_OR, x, sticky), ~LOW_BITS);
    tp_value nearest = convert_to(vb, TP_FLOAT64, x),
             magnitude = tp_lower_unary(vb, TP_OP_ABS, nearest);
    tp_value is_exact =
        tp_lower_binary(vb, TP_OP_LESS, magnitude, tp_build_float_like(vb, nearest, 0x1p53));
    return tp_lower_select(vb, is_exact, nearest, convert_to(vb, TP_FLOAT64, odd));
}

/* To nearest, ties to even. */
static tp_value drop_bits(tp_vector_builder *vb, tp_value bits, int count) {
    tp_value odd =
        tp_lower_immediate(vb, TP_OP_AND, tp_lower_immediate(vb, TP_OP_SHR, bits, count), 1);
    tp_value nudged = tp_lower_binary(
        vb, TP_OP_ADD, tp_lower_immediate(vb, TP_OP_ADD, bits, (1 << (count - 1)) - 1), odd);
    return tp_lower_immediate(vb, TP_OP_SHR, nudged, count);
}

static tp_value round_float16_magnitude(tp_vector_builder *vb, tp_value magnitude) {
    tp_value normal =
        drop_bits(vb, tp_lower_immediate(vb, TP_OP_SUB, magnitude, EXPONENT_GAP), DROPPED_BITS);
    /* Adding 1/2 leaves the multiples of 2^-24 in the low bits, rounded by the hardware. */
    tp_value size = bitcast_to(vb, TP_FLOAT32, magnitude),
             half = tp_build_float_like(vb, size, 0.5);
    tp_value subnormal = tp_lower_binary(
        vb, TP_OP_SUB, bitcast_to(vb, TP_INT32, tp_lower_binary(vb, TP_OP_ADD, size, half)),
        bitcast_to(vb, TP_INT32, half));
    return tp_lower_select(vb, tp_lower_immediate(vb, TP_OP_LESS, magnitude, MIN_NORMAL), subnormal,
                           tp_lower_immediate(vb, TP_OP_MIN, normal, HALF_INFINITY));
}

tp_value tp_round_to_half(tp_vector_builder *vb, const tp_type *half, tp_value x,
                          bool is_from_halves) {
    const tp_type *from = tp_get_element_type(vb, x);
    bool fits_float = tp_kind_of(from) == TP_FLOAT32 || tp_size_of(from) < 4;
    if (tp_is(from, TP_INTEGER_KINDS) && tp_size_of(from) == 8 && tp_kind_of(half) == TP_BFLOAT16)
        x = convert_integer_to_odd(vb, x);
    x = fits_float ? convert_to(vb, TP_FLOAT32, x)
                   : round_to_odd(vb, convert_to(vb, TP_FLOAT64, x));
    if (has_conversion(vb, half, x))
        return build_conversion(vb, half, x);
    tp_value bits = bitcast_to(vb, TP_INT32, x), top = tp_lower_immediate(vb, TP_OP_SHR, bits, 16),
             rounded, nan;
    if (tp_kind_of(half) == TP_BFLOAT16) {
        bool is_exact = tp_size_of(from) == 1;
        rounded = is_exact ? top : drop_bits(vb, bits, 16);
        /* A CPU's NaN is an operand's or the default one, so its low bits are zero and round down.
         */
        if (is_exact || (is_from_halves && !tp_target_is_gpu(vb->lowering->target)))
            return tp_lower_cast(vb, TP_OP_BITCAST, half, convert_to(vb, TP_UINT16, rounded));
        nan = tp_lower_immediate(vb, TP_OP_OR, top, 0x40);
    } else {
        tp_value sign = tp_lower_immediate(vb, TP_OP_AND, top, 0x8000);
        rounded = tp_lower_binary(
            vb, TP_OP_OR, sign,
            round_float16_magnitude(vb, tp_lower_immediate(vb, TP_OP_AND, bits, FLOAT_MAGNITUDE)));
        nan = tp_lower_immediate(vb, TP_OP_OR, sign, HALF_INFINITY | 0x200);
    }
    rounded = tp_lower_select(vb, tp_lower_binary(vb, TP_OP_NEQ, x, x), nan, rounded);
    return tp_lower_cast(vb, TP_OP_BITCAST, half, convert_to(vb, TP_UINT16, rounded));
}
