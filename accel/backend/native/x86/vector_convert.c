/* Conversions between vectors of numbers and bools. */
#include "accel/backend/native/x86/select.h"

/* Among the six rows for bw, bd, bq, wd, wq and dq. */
static unsigned get_resize_index(unsigned narrow, unsigned wide) {
    return (narrow == 1 ? 0 : narrow == 2 ? 3 : 5) + (unsigned)__builtin_ctz(wide / narrow) - 1;
}

/* Spills and moves of a narrowed result need only its own bytes. */
static tp_vreg set_size(tp_selector *s, tp_vreg x, unsigned size) {
    tp_x86_info(s, x)->size = (uint8_t)tp_x86_round_vector_size(size);
    return x;
}

/* SSE2 doubles a lane by interleaving it with its extension. */
static tp_vreg widen_once(tp_selector *s, tp_x86_shape from, tp_vreg x, bool is_mask) {
    unsigned index = (unsigned)__builtin_ctz(tp_kind_get_size(from.kind));
    tp_vreg high = is_mask ? x : tp_x86_splat(s, 0, 8, 16);
    if (!is_mask && tp_kind_is_signed(from.kind))
        high = tp_x86_binary(s, TP_X86_PCMPGTB + index, 16, high, x);
    return tp_x86_binary(s, TP_X86_PUNPCKLBW + index, 16, x, high);
}

/* The packs saturate, so lanes are first extended from their low halves. */
static tp_vreg narrow_once(tp_selector *s, tp_x86_shape from, tp_vreg x, bool is_mask) {
    enum { EVEN_LANES = 0x88 };
    unsigned size = tp_shape_get_register_size(from), lane_size = tp_kind_get_size(from.kind);
    if (!is_mask && lane_size < 8) {
        unsigned index = lane_size / 4;
        x = tp_x86_with_immediate(s, TP_X86_PSLLW_IMM + index, size, x, 4 * lane_size);
        x = tp_x86_with_immediate(s, TP_X86_PSRAW_IMM + index, size, x, 4 * lane_size);
    }
    tp_vreg high =
        size == 32 ? set_size(s, tp_x86_with_immediate(s, TP_X86_EXTRACTF128, 32, x, 1), 16) : x;
    return lane_size == 8 ? tp_x86_build(s, TP_X86_SHUFPS, 16, x, high, 0, EVEN_LANES)
                          : tp_x86_binary(s, TP_X86_PACKSSWB + lane_size / 4, 16, x, high);
}

tp_vreg tp_x86_resize_lanes(tp_selector *s, tp_x86_shape from, unsigned size, tp_vreg x,
                            bool is_mask) {
    unsigned held = tp_kind_get_size(from.kind);
    bool is_signed = tp_kind_is_signed(from.kind);
    if (size == held)
        return x;
    if (size > held && tp_x86_has(s, TP_X86_PMOVSXBW))
        return tp_x86_unary(
            s, (is_signed ? TP_X86_PMOVSXBW : TP_X86_PMOVZXBW) + get_resize_index(held, size),
            tp_x86_round_vector_size(from.lanes * size), x);
    if (size < held && tp_x86_has(s, TP_X86_PMOVWB))
        return set_size(s,
                        tp_x86_unary(s, TP_X86_PMOVWB + get_resize_index(size, held),
                                     tp_shape_get_register_size(from), x),
                        from.lanes * size);
    x = (size > held ? widen_once : narrow_once)(s, from, x, is_mask);
    from.kind = tp_kind_get_integer(size > held ? 2 * held : held / 2, is_signed);
    return tp_x86_resize_lanes(s, from, size, x, is_mask);
}

/* `first` is the first of four rows. 0 if the target lacks the one for these kinds. */
static tp_vreg build_conversion(tp_selector *s, tp_x86_form first, tp_kind real, tp_kind integer,
                                tp_kind to, unsigned lanes, tp_vreg x) {
    unsigned real_size = tp_kind_get_size(real), integer_size = tp_kind_get_size(integer);
    tp_x86_form form = first + (real_size == 8) + (integer_size == 8 ? 2 : 0);
    if (!tp_x86_has(s, form))
        return 0;
    unsigned size = lanes * (real_size > integer_size ? real_size : integer_size);
    return set_size(s, tp_x86_unary(s, form, tp_x86_round_vector_size(size), x),
                    lanes * tp_kind_get_size(to));
}

static tp_vreg splat_float(tp_selector *s, tp_x86_shape shape, double value) {
    return tp_x86_splat_shape(s, shape, tp_float_bits(shape.kind, value));
}

static tp_vreg apply_constant(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                              uint64_t bits) {
    return tp_x86_lanewise(s, op, shape, x, tp_x86_splat_shape(s, shape, bits));
}

/* Each half of the integer is put in the fraction of a power of two, which is then subtracted. The
 * halves convert exactly, so only their sum rounds. The two kinds have one size. */
static tp_vreg convert_by_halves(tp_selector *s, tp_x86_shape real, tp_x86_shape from, tp_vreg x) {
    tp_x86_shape bits = {tp_kind_get_integer(tp_kind_get_size(from.kind), false), from.lanes};
    int half = tp_kind_bits(from.kind) / 2;
    double low_unit = real.kind == TP_FLOAT64 ? 0x1p52 : 0x1p23;
    double high_unit = low_unit * (double)(UINT64_C(1) << half);
    uint64_t bias = tp_kind_is_signed(from.kind) ? UINT64_C(1) << (half - 1) : 0;
    tp_vreg low = apply_constant(s, TP_OP_AND, bits, x, (UINT64_C(1) << half) - 1);
    low = apply_constant(s, TP_OP_OR, bits, low, tp_float_bits(real.kind, low_unit));
    tp_vreg high = apply_constant(s, TP_OP_SHR, bits, x, (uint64_t)half);
    high = apply_constant(s, TP_OP_XOR, bits, high, tp_float_bits(real.kind, high_unit) | bias);
    high = tp_x86_lanewise(s, TP_OP_SUB, real, high,
                           splat_float(s, real, high_unit + (double)(bias << half) + low_unit));
    return tp_x86_lanewise(s, TP_OP_ADD, real, high, low);
}

static tp_vreg convert_to_float(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x) {
    tp_x86_shape real = {to, from.lanes};
    if (tp_kind_bits(from.kind) < 32) {
        x = tp_x86_resize_lanes(s, from, 4, x, false);
        from.kind = TP_INT32;
    }
    tp_vreg result =
        build_conversion(s, tp_kind_is_signed(from.kind) ? TP_X86_CVTDQ2PS : TP_X86_CVTUDQ2PS, to,
                         from.kind, to, from.lanes, x);
    if (result || tp_kind_bits(from.kind) > tp_kind_bits(to))
        return result;
    x = tp_x86_resize_lanes(s, from, tp_kind_get_size(to), x, false);
    from.kind = tp_kind_get_integer(tp_kind_get_size(to), tp_kind_is_signed(from.kind));
    return convert_by_halves(s, real, from, x);
}

/* The instructions give the least signed or the greatest unsigned integer for what does not fit. */
static tp_vreg convert_to_integer(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x) {
    unsigned size = tp_kind_get_size(to);
    tp_x86_shape whole = {size < 4 ? TP_INT32 : to, from.lanes};
    tp_x86_form first = tp_kind_is_signed(whole.kind) ? TP_X86_CVTTPS2DQ : TP_X86_CVTTPS2UDQ;
    if (!tp_x86_has(s, first + (size == 8 ? 2 : 0)))
        return 0;
    bool is_signed = tp_kind_is_signed(to);
    if (is_signed)
        x = tp_x86_blend(s, from, tp_x86_lanewise(s, TP_OP_EQ, from, x, x), x,
                         splat_float(s, from, 0));
    if (!is_signed || size < 4)
        x = tp_x86_pick(s, TP_OP_MAX, from, x,
                        splat_float(s, from, (double)(int64_t)tp_get_kind_minimum(to)));
    if (size < 4)
        x = tp_x86_pick(s, TP_OP_MIN, from, x,
                        splat_float(s, from, (double)tp_get_kind_maximum(to)));
    tp_vreg result = build_conversion(s, first, from.kind, whole.kind, whole.kind, from.lanes, x);
    if (size < 4 || !is_signed)
        return tp_x86_resize_lanes(s, whole, size, result, false);
    tp_vreg limit = splat_float(s, from, -(double)(int64_t)tp_get_kind_minimum(to));
    return tp_x86_blend(s, whole, tp_x86_lanewise(s, TP_OP_LESS, from, x, limit), result,
                        tp_x86_splat_shape(s, whole, tp_get_kind_maximum(to)));
}

static tp_vreg convert_halves(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x) {
    enum { NEAREST = 0 };
    unsigned size = tp_x86_round_vector_size(4 * from.lanes);
    if (!tp_x86_has(s, TP_X86_CVTPH2PS))
        return 0;
    if (from.kind == TP_FLOAT16 && to == TP_FLOAT32)
        return tp_x86_unary(s, TP_X86_CVTPH2PS, size, x);
    return from.kind == TP_FLOAT32 && to == TP_FLOAT16
               ? set_size(s, tp_x86_with_immediate(s, TP_X86_CVTPS2PH, size, x, NEAREST), size / 2)
               : 0;
}

tp_vreg tp_x86_convert_vector(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x) {
    tp_x86_shape result = {to, from.lanes};
    if (to == from.kind)
        return x;
    if (tp_kind_in(to, TP_HALF_KINDS) || tp_kind_in(from.kind, TP_HALF_KINDS))
        return convert_halves(s, to, from, x);
    if (to == TP_BOOL)
        return tp_x86_compare_vectors(s, TP_OP_NEQ, from, x, tp_x86_splat_shape(s, from, 0));
    if (from.kind == TP_BOOL) {
        tp_vreg one = tp_x86_splat_shape(s, result, tp_kind_is_real(to) ? tp_float_bits(to, 1) : 1);
        return tp_x86_blend(s, result, x, one, tp_x86_splat_shape(s, result, 0));
    }
    if (tp_kind_is_real(to) && tp_kind_is_real(from.kind))
        return set_size(s,
                        tp_x86_unary(s, TP_X86_CVTPS2PD + (to == TP_FLOAT32),
                                     tp_x86_round_vector_size(8 * from.lanes), x),
                        tp_shape_get_size(result));
    if (tp_kind_is_real(to))
        return convert_to_float(s, to, from, x);
    return tp_kind_is_real(from.kind)
               ? convert_to_integer(s, to, from, x)
               : tp_x86_resize_lanes(s, from, tp_kind_get_size(to), x, false);
}
