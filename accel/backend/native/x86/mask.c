/* Vectors of bools: comparisons, logic, blends, and conversions between their representations. */
#include "accel/backend/native/x86/select.h"

static bool has_mask_registers(const tp_selector *s) {
    return s->level == TP_X86_AVX512;
}

static unsigned get_size_index(unsigned size) {
    return (unsigned)__builtin_ctz(size);
}

static tp_vreg set_lane_size(tp_selector *s, tp_vreg mask, unsigned lane_size) {
    tp_x86_info(s, mask)->lane_size = (uint8_t)lane_size;
    return mask;
}

static tp_vreg make_constant_lanes(tp_selector *s, uint64_t bits, unsigned lanes,
                                   unsigned lane_size) {
    uint8_t bytes[64] = {};
    for (unsigned lane = 0; lane < lanes; lane++)
        memset(bytes + lane * lane_size, bits >> lane & 1 ? 0xff : 0, lane_size);
    return tp_x86_data(s, TP_CLASS_VECTOR, bytes, tp_x86_round_vector_size(lanes * lane_size));
}

/* Without mask registers a constant is never loaded as it is, but expanded for each use. */
tp_vreg tp_x86_mask_constant(tp_selector *s, uint64_t bits, unsigned lanes) {
    bits &= UINT64_MAX >> (64 - lanes);
    return tp_x86_data(s, TP_CLASS_MASK, &bits, sizeof bits);
}

bool tp_x86_get_mask_bits(const tp_selector *s, tp_vreg mask, uint64_t *bits) {
    uint8_t bytes[64];
    if (!tp_x86_get_data(s, mask, bytes))
        return false;
    memcpy(bits, bytes, sizeof *bits);
    return true;
}

tp_vreg tp_x86_expand_mask(tp_selector *s, tp_vreg mask, unsigned lanes, unsigned lane_size) {
    uint64_t bits;
    if (tp_x86_get_mask_bits(s, mask, &bits))
        return make_constant_lanes(s, bits, lanes, lane_size);
    if (has_mask_registers(s))
        return tp_x86_unary(s, TP_X86_PMOVM2B + get_size_index(lane_size),
                            tp_x86_round_vector_size(lanes * lane_size), mask);
    unsigned held = tp_x86_info(s, mask)->lane_size;
    if (held == TP_ANY_LANE_SIZE || held == lane_size)
        return mask;
    return tp_x86_resize_lanes(s, (tp_x86_shape){tp_kind_get_integer(held, true), lanes}, lane_size,
                               mask, true);
}

tp_vreg tp_x86_mask_from_lanes(tp_selector *s, tp_vreg vector, unsigned lanes, unsigned lane_size) {
    unsigned size = tp_x86_round_vector_size(lanes * lane_size);
    if (has_mask_registers(s))
        return tp_x86_binary(s, TP_X86_PTESTMB + get_size_index(lane_size), size, vector, vector);
    /* A constant, or a mask with another lane size, is shared. */
    const tp_vreg_info *info = tp_x86_info(s, vector);
    if (info->constant || (info->lane_size && info->lane_size != lane_size))
        vector = tp_x86_unary(s, TP_X86_MOVAPS, size, vector);
    return set_lane_size(s, vector, lane_size);
}

tp_vreg tp_x86_mask_to_bytes(tp_selector *s, tp_vreg mask, unsigned lanes) {
    unsigned size = tp_x86_round_vector_size(lanes);
    return tp_x86_binary(s, TP_X86_PAND, size, tp_x86_expand_mask(s, mask, lanes, 1),
                         tp_x86_splat(s, 1, 1, size));
}

tp_vreg tp_x86_mask_from_bytes(tp_selector *s, tp_vreg bytes, unsigned lanes) {
    tp_x86_shape shape = {TP_UINT8, lanes};
    return tp_x86_compare_vectors(s, TP_OP_NEQ, shape, bytes, tp_x86_splat_shape(s, shape, 0));
}

tp_vreg tp_x86_mask_to_general(tp_selector *s, tp_vreg mask, unsigned lanes, unsigned *stride) {
    *stride = 1;
    if (has_mask_registers(s))
        return tp_x86_unary(s, TP_X86_KMOVQ_OUT, 8, mask);
    *stride = tp_x86_get_lane_size(s, mask) ?: 1;
    return tp_x86_unary(s, TP_X86_PMOVMSKB, tp_x86_round_vector_size(lanes * *stride),
                        tp_x86_expand_mask(s, mask, lanes, *stride));
}

tp_vreg tp_x86_test_any_lane(tp_selector *s, tp_vreg mask, unsigned lanes) {
    unsigned stride;
    tp_vreg bits = tp_x86_mask_to_general(s, mask, lanes, &stride);
    unsigned count = lanes * stride;
    if (count < 32)
        tp_x86_with_immediate(s, TP_X86_TEST_IMM, 4, bits, (1 << count) - 1);
    else
        tp_x86_binary(s, TP_X86_TEST, count / 8, bits, bits);
    return tp_x86_boolean(s, TP_CC_NE);
}

static tp_vreg invert_lanes(tp_selector *s, unsigned size, tp_vreg x) {
    return tp_x86_binary(s, TP_X86_PXOR, size, x, tp_x86_splat(s, UINT64_MAX, 8, size));
}

/* Before AVX-512, integers have only equal and signed greater. */
static tp_vreg compare_integer_lanes(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                     tp_vreg y) {
    unsigned size = tp_shape_get_register_size(shape),
             index = get_size_index(tp_kind_get_size(shape.kind));
    bool is_equality = op == TP_OP_EQ || op == TP_OP_NEQ;
    tp_x86_form form = (is_equality ? TP_X86_PCMPEQB : TP_X86_PCMPGTB) + index;
    if (!tp_x86_has(s, form))
        return 0;
    if (!is_equality && !tp_kind_is_signed(shape.kind)) {
        tp_vreg sign = tp_x86_splat_shape(s, shape, UINT64_C(1) << (tp_kind_bits(shape.kind) - 1));
        x = tp_x86_binary(s, TP_X86_PXOR, size, x, sign);
        y = tp_x86_binary(s, TP_X86_PXOR, size, y, sign);
    }
    tp_vreg result =
        op == TP_OP_LESS ? tp_x86_binary(s, form, size, y, x) : tp_x86_binary(s, form, size, x, y);
    return op == TP_OP_NEQ || op == TP_OP_LEQ ? invert_lanes(s, size, result) : result;
}

tp_vreg tp_x86_compare_vectors(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x, tp_vreg y) {
    /* The same four immediates serve floats and integers. */
    int predicate = op == TP_OP_EQ ? 0 : op == TP_OP_LESS ? 1 : op == TP_OP_LEQ ? 2 : 4;
    unsigned size = tp_shape_get_register_size(shape), lane_size = tp_kind_get_size(shape.kind);
    bool is_real = tp_kind_is_real(shape.kind);
    if (has_mask_registers(s)) {
        tp_x86_form form = is_real
                               ? TP_X86_CMPPS_MASK + (lane_size == 8)
                               : (tp_kind_is_signed(shape.kind) ? TP_X86_PCMPB : TP_X86_PCMPUB) +
                                     get_size_index(lane_size);
        return tp_x86_build(s, form, size, x, y, 0, predicate);
    }
    tp_vreg mask = is_real
                       ? tp_x86_build(s, TP_X86_CMPPS + (lane_size == 8), size, x, y, 0, predicate)
                       : compare_integer_lanes(s, op, shape, x, y);
    return mask ? set_lane_size(s, mask, lane_size) : 0;
}

static unsigned get_common_lane_size(const tp_selector *s, tp_vreg x, tp_vreg y) {
    unsigned first = tp_x86_get_lane_size(s, x), second = tp_x86_get_lane_size(s, y);
    return first > second ? first : second ? second : 1;
}

/* The operand of a mask that is a negation, or 0. */
static tp_vreg match_negation(const tp_selector *s, tp_vreg mask) {
    const tp_instruction *negation = tp_x86_match(s, mask, TP_X86_KNOTQ);
    return negation ? negation->operands[TP_RIGHT] : 0;
}

tp_vreg tp_x86_select_mask_op(tp_selector *s, tp_op op, unsigned lanes, tp_vreg x, tp_vreg y) {
    if (op == TP_OP_EQ)
        return tp_x86_select_mask_op(s, TP_OP_NOT, lanes,
                                     tp_x86_select_mask_op(s, TP_OP_XOR, lanes, x, y), 0);
    if (has_mask_registers(s)) {
        if (op == TP_OP_AND && match_negation(s, y))
            return tp_x86_binary(s, TP_X86_KANDNQ, 8, match_negation(s, y), x);
        return tp_x86_binary(s,
                             op == TP_OP_NOT   ? TP_X86_KNOTQ
                             : op == TP_OP_AND ? TP_X86_KANDQ
                             : op == TP_OP_OR  ? TP_X86_KORQ
                                               : TP_X86_KXORQ,
                             8, x, y);
    }
    unsigned lane_size = get_common_lane_size(s, x, y),
             size = tp_x86_round_vector_size(lanes * lane_size);
    x = tp_x86_expand_mask(s, x, lanes, lane_size);
    if (op == TP_OP_NOT)
        return set_lane_size(s, invert_lanes(s, size, x), lane_size);
    y = tp_x86_expand_mask(s, y, lanes, lane_size);
    tp_x86_form form = op == TP_OP_AND ? TP_X86_PAND : op == TP_OP_OR ? TP_X86_POR : TP_X86_PXOR;
    return set_lane_size(s, tp_x86_binary(s, form, size, x, y), lane_size);
}

static bool is_zero(const tp_selector *s, tp_vreg x) {
    return tp_x86_info(s, x)->constant == TP_CONSTANT_ZERO;
}

static tp_vreg add_mask(tp_selector *s, tp_vreg result, tp_vreg mask, unsigned flags) {
    tp_x86_last(s)->operands[TP_MASK] = mask;
    tp_x86_last(s)->flags |= (uint16_t)flags;
    return result;
}

tp_vreg tp_x86_blend(tp_selector *s, tp_x86_shape shape, tp_vreg mask, tp_vreg x, tp_vreg y) {
    unsigned lanes = shape.lanes, lane_size = tp_kind_get_size(shape.kind),
             size = tp_shape_get_register_size(shape);
    if (shape.kind == TP_BOOL) {
        tp_vreg inverse = tp_x86_select_mask_op(s, TP_OP_NOT, lanes, mask, 0);
        tp_vreg unselected = tp_x86_select_mask_op(s, TP_OP_AND, lanes, y, inverse);
        return tp_x86_select_mask_op(s, TP_OP_OR, lanes, unselected,
                                     tp_x86_select_mask_op(s, TP_OP_AND, lanes, x, mask));
    }
    if (match_negation(s, mask))
        return tp_x86_blend(s, shape, match_negation(s, mask), y, x);
    if (has_mask_registers(s)) {
        unsigned index = get_size_index(lane_size);
        return is_zero(s, y)
                   ? add_mask(s, tp_x86_unary(s, TP_X86_MOVDQU8 + index, size, x), mask,
                              TP_X86_ZEROING)
                   : add_mask(s, tp_x86_binary(s, TP_X86_PBLENDMB + index, size, y, x), mask, 0);
    }
    mask = tp_x86_expand_mask(s, mask, lanes, lane_size);
    if (is_zero(s, x) || is_zero(s, y))
        return is_zero(s, y) ? tp_x86_binary(s, TP_X86_PAND, size, mask, x)
                             : tp_x86_binary(s, TP_X86_PANDN, size, mask, y);
    if (tp_x86_has(s, TP_X86_PBLENDVB))
        return add_mask(s, tp_x86_binary(s, TP_X86_PBLENDVB, size, y, x), mask, 0);
    tp_vreg selected = tp_x86_binary(s, TP_X86_PAND, size, x, mask);
    return tp_x86_binary(s, TP_X86_POR, size, selected,
                         tp_x86_binary(s, TP_X86_PANDN, size, mask, y));
}
