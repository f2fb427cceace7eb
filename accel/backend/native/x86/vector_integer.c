/* Arithmetic on vectors of integers. An op that the target lacks for a lane size is composed of
 * others, in the manner of Warren's "Hacker's Delight". */
#include "accel/backend/native/x86/select.h"

/* One op's operands. */
typedef struct lanes {
    tp_selector *s;
    tp_x86_shape shape;
    unsigned size;  /* of the register */
    unsigned index; /* 0 to 3, for lanes of 1 to 8 bytes */
    int bits;
} lanes;

static lanes describe_lanes(tp_selector *s, tp_x86_shape shape) {
    return (lanes){s, shape, tp_shape_get_register_size(shape),
                   (unsigned)__builtin_ctz(tp_kind_get_size(shape.kind)), tp_kind_bits(shape.kind)};
}

static lanes make_unsigned(lanes v) {
    v.shape.kind = tp_kind_get_integer((unsigned)v.bits / 8, false);
    return v;
}

static tp_vreg apply(lanes v, tp_op op, tp_vreg x, tp_vreg y) {
    return tp_x86_lanewise(v.s, op, v.shape, x, y);
}

static tp_vreg splat(lanes v, uint64_t bits) {
    return tp_x86_splat_shape(v.s, v.shape, bits);
}

static tp_vreg apply_constant(lanes v, tp_op op, tp_vreg x, uint64_t bits) {
    return apply(v, op, x, splat(v, bits));
}

/* 0 if the target lacks the form. */
static tp_vreg try_form(lanes v, tp_x86_form form, tp_vreg x, tp_vreg y) {
    return tp_x86_has(v.s, form) ? tp_x86_binary(v.s, form, v.size, x, y) : 0;
}

static tp_vreg shift(lanes v, tp_x86_form form, tp_vreg x, int count) {
    return tp_x86_with_immediate(v.s, form, v.size, x, count);
}

/* Whether all lanes are one constant, which is then given without its sign's extension. */
static bool is_uniform(lanes v, tp_vreg x, uint64_t *bits) {
    uint8_t bytes[64];
    size_t size = (size_t)v.bits / 8;
    if (!tp_x86_get_data(v.s, x, bytes))
        return false;
    *bits = 0;
    memcpy(bits, bytes, size);
    return !memcmp(bytes, bytes + size, size * (v.shape.lanes - 1));
}

static tp_vreg shift_by_constant(lanes v, tp_op op, tp_vreg x, uint64_t amount) {
    bool keeps_sign = op == TP_OP_SHR && tp_kind_is_signed(v.shape.kind);
    if (amount >= (uint64_t)v.bits && !keeps_sign)
        return splat(v, 0);
    int count = amount < (uint64_t)v.bits ? (int)amount : v.bits - 1;
    if (!count)
        return x;
    tp_x86_form words = op == TP_OP_SHL ? TP_X86_PSLLW_IMM
                        : keeps_sign    ? TP_X86_PSRAW_IMM
                                        : TP_X86_PSRLW_IMM;
    if (v.index && tp_x86_has(v.s, words + v.index - 1))
        return shift(v, words + v.index - 1, x, count);
    if (!keeps_sign)
        return apply_constant(v, TP_OP_AND, shift(v, words, x, count),
                              op == TP_OP_SHL ? 0xffu << count : 0xffu >> count);
    uint64_t sign = UINT64_C(1) << (v.bits - 1 - count);
    tp_vreg shifted = shift_by_constant(make_unsigned(v), op, x, (uint64_t)count);
    return apply_constant(v, TP_OP_SUB, apply_constant(v, TP_OP_XOR, shifted, sign), sign);
}

/* The instructions shift every bit out for a large count, as the ops do. */
static tp_vreg select_shift(lanes v, tp_op op, tp_vreg x, tp_vreg y) {
    uint64_t count;
    if (is_uniform(v, y, &count))
        return shift_by_constant(v, op, x, count);
    tp_x86_form words = op == TP_OP_SHL                   ? TP_X86_PSLLVW
                        : tp_kind_is_signed(v.shape.kind) ? TP_X86_PSRAVW
                                                          : TP_X86_PSRLVW;
    if (v.index && tp_x86_has(v.s, words + v.index - 1))
        return try_form(v, words + v.index - 1, x, y);
    if (v.bits > 16)
        return 0;
    /* One blend for each bit of the count, and one for all higher bits. */
    for (int step = 1; step <= v.bits; step *= 2) {
        tp_vreg bit = apply_constant(v, TP_OP_AND, y, (uint64_t)(step < v.bits ? step : -step));
        tp_vreg is_clear = apply_constant(v, TP_OP_EQ, bit, 0);
        x = tp_x86_blend(v.s, v.shape, is_clear, x, shift_by_constant(v, op, x, (uint64_t)step));
    }
    return x;
}

static tp_vreg select_rotation(lanes v, tp_vreg x, tp_vreg y) {
    uint64_t count, mask = (uint64_t)v.bits - 1;
    bool is_constant = is_uniform(v, y, &count);
    if (v.index >= 2 && tp_x86_has(v.s, TP_X86_PROLVD))
        return is_constant ? shift(v, TP_X86_PROLD_IMM + v.index - 2, x, (int)(count & mask))
                           : try_form(v, TP_X86_PROLVD + v.index - 2, x, y);
    v = make_unsigned(v);
    tp_vreg up = is_constant ? splat(v, count & mask) : apply_constant(v, TP_OP_AND, y, mask);
    tp_vreg down = is_constant ? splat(v, (uint64_t)v.bits - (count & mask))
                               : apply(v, TP_OP_SUB, splat(v, (uint64_t)v.bits), up);
    tp_vreg high = apply(v, TP_OP_SHL, x, up);
    return apply(v, TP_OP_OR, high, apply(v, TP_OP_SHR, x, down));
}

/* The 64-bit products of the even lanes of 32 bits, and of the odd ones. */
static void multiply_wide(lanes v, tp_vreg x, tp_vreg y, tp_vreg products[2]) {
    products[0] = try_form(v, TP_X86_PMULUDQ, x, y);
    uint64_t constant;
    tp_vreg odd = is_uniform(v, y, &constant) ? y : shift(v, TP_X86_PSRLQ_IMM, y, 32);
    products[1] = try_form(v, TP_X86_PMULUDQ, shift(v, TP_X86_PSRLQ_IMM, x, 32), odd);
}

/* Interleaves the low or the high halves of what multiply_wide gives. */
static tp_vreg join_products(lanes v, const tp_vreg products[2], bool takes_high) {
    enum { EVEN_LANES = 0x88, ODD_LANES = 0xdd, SWAP_MIDDLE = 0xd8 };
    tp_vreg halves = tp_x86_build(v.s, TP_X86_SHUFPS, v.size, products[0], products[1], 0,
                                  takes_high ? ODD_LANES : EVEN_LANES);
    return shift(v, TP_X86_PSHUFD, halves, SWAP_MIDDLE);
}

static tp_vreg select_product(lanes v, tp_vreg x, tp_vreg y) {
    uint64_t factor;
    if (is_uniform(v, y, &factor) && __builtin_popcountll(factor) == 1)
        return shift_by_constant(v, TP_OP_SHL, x, (uint64_t)__builtin_ctzll(factor));
    if (v.index && tp_x86_has(v.s, TP_X86_PMULLW + v.index - 1))
        return try_form(v, TP_X86_PMULLW + v.index - 1, x, y);
    if (v.bits == 32) {
        tp_vreg products[2];
        multiply_wide(v, x, y, products);
        return join_products(v, products, false);
    }
    if (v.bits == 8) {
        tp_vreg low_bytes = tp_x86_splat(v.s, 0xff, 2, v.size);
        tp_vreg even = try_form(v, TP_X86_PAND, try_form(v, TP_X86_PMULLW, x, y), low_bytes);
        tp_vreg high = try_form(v, TP_X86_PANDN, low_bytes, y);
        return try_form(v, TP_X86_POR, even,
                        try_form(v, TP_X86_PMULLW, shift(v, TP_X86_PSRLW_IMM, x, 8), high));
    }
    tp_vreg first = try_form(v, TP_X86_PMULUDQ, shift(v, TP_X86_PSRLQ_IMM, x, 32), y);
    tp_vreg second = try_form(v, TP_X86_PMULUDQ, shift(v, TP_X86_PSRLQ_IMM, y, 32), x);
    tp_vreg cross = shift(v, TP_X86_PSLLQ_IMM, apply(v, TP_OP_ADD, first, second), 32);
    return apply(v, TP_OP_ADD, cross, try_form(v, TP_X86_PMULUDQ, x, y));
}

static tp_vreg divide_unsigned(lanes v, tp_vreg x, uint64_t divisor) {
    if (__builtin_popcountll(divisor) == 1)
        return shift_by_constant(v, TP_OP_SHR, x, (uint64_t)__builtin_ctzll(divisor));
    tp_vreg multiplier = splat(v, tp_get_division_multiplier(divisor, v.bits)), high, products[2];
    if (v.bits == 16) {
        high = try_form(v, TP_X86_PMULHUW, x, multiplier);
    } else {
        multiply_wide(v, x, multiplier, products);
        high = join_products(v, products, true);
    }
    tp_vreg half = shift_by_constant(v, TP_OP_SHR, apply(v, TP_OP_SUB, x, high), 1);
    return shift_by_constant(v, TP_OP_SHR, apply(v, TP_OP_ADD, half, high),
                             63 - (uint64_t)__builtin_clzll(divisor));
}

/* Only by a constant. Signed lanes divide their magnitudes. */
static tp_vreg select_division(lanes v, tp_op op, tp_vreg x, tp_vreg y) {
    uint64_t divisor;
    if (!is_uniform(v, y, &divisor) || !divisor)
        return 0;
    bool is_signed = tp_kind_is_signed(v.shape.kind),
         is_negative = is_signed && divisor >> (v.bits - 1);
    uint64_t magnitude = is_negative ? -tp_wrap(v.shape.kind, divisor) : divisor;
    if (__builtin_popcountll(magnitude) != 1 && v.bits != 16 && v.bits != 32)
        return 0;
    tp_vreg quotient =
        divide_unsigned(make_unsigned(v), is_signed ? apply(v, TP_OP_ABS, x, 0) : x, magnitude);
    if (is_signed) {
        tp_vreg sign = shift_by_constant(v, TP_OP_SHR, x, (uint64_t)v.bits);
        quotient = apply(v, TP_OP_SUB, apply(v, TP_OP_XOR, quotient, sign), sign);
    }
    if (op == TP_OP_MOD)
        return apply(v, TP_OP_SUB, x, apply_constant(v, TP_OP_MUL, quotient, magnitude));
    return is_negative ? apply(v, TP_OP_NEG, quotient, 0) : quotient;
}

/* Sums adjacent fields of 1, 2 and 4 bits, and then the bytes of each lane. */
static tp_vreg count_ones(lanes v, tp_vreg x) {
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
    for (unsigned i = 0; i < TP_LENGTH(masks); i++) {
        tp_vreg high =
            apply_constant(v, TP_OP_AND, shift(v, TP_X86_PSRLW_IMM, x, 1 << i), masks[i]);
        x = try_form(v, TP_X86_PADDB, apply_constant(v, TP_OP_AND, x, masks[i]), high);
    }
    if (v.bits == 64)
        return try_form(v, TP_X86_PSADBW, x, splat(v, 0));
    for (int width = 8; width < v.bits; width *= 2)
        x = apply(v, TP_OP_ADD, x, shift_by_constant(v, TP_OP_SHR, x, (uint64_t)width));
    return v.bits > 8 ? apply_constant(v, TP_OP_AND, x, 0xff) : x;
}

static tp_vreg count_leading_zeros(lanes v, tp_vreg x) {
    if (v.index >= 2 && tp_x86_has(v.s, TP_X86_PLZCNTD))
        return try_form(v, TP_X86_PLZCNTD + v.index - 2, x, 0);
    for (int width = 1; width < v.bits; width *= 2)
        x = apply(v, TP_OP_OR, x, shift_by_constant(v, TP_OP_SHR, x, (uint64_t)width));
    return count_ones(v, apply(v, TP_OP_NOT, x, 0));
}

static tp_vreg select_extreme(lanes v, tp_op op, tp_vreg x, tp_vreg y) {
    bool is_signed = tp_kind_is_signed(v.shape.kind);
    tp_x86_form bytes = op == TP_OP_MIN ? (is_signed ? TP_X86_PMINSB : TP_X86_PMINUB)
                                        : (is_signed ? TP_X86_PMAXSB : TP_X86_PMAXUB);
    if (tp_x86_has(v.s, bytes + v.index))
        return try_form(v, bytes + v.index, x, y);
    tp_vreg is_less = tp_x86_compare_vectors(v.s, TP_OP_LESS, v.shape, x, y);
    return is_less ? tp_x86_blend(v.s, v.shape, is_less, op == TP_OP_MIN ? x : y,
                                  op == TP_OP_MIN ? y : x)
                   : 0;
}

static tp_vreg select_magnitude(lanes v, tp_vreg x) {
    if (!tp_kind_is_signed(v.shape.kind))
        return x;
    if (tp_x86_has(v.s, TP_X86_PABSB + v.index))
        return try_form(v, TP_X86_PABSB + v.index, x, 0);
    tp_vreg sign = shift_by_constant(v, TP_OP_SHR, x, (uint64_t)v.bits);
    return apply(v, TP_OP_SUB, apply(v, TP_OP_XOR, x, sign), sign);
}

tp_vreg tp_x86_select_integer_vector(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                     tp_vreg y) {
    lanes v = describe_lanes(s, shape);
    switch (op) {
    case TP_OP_ADD: return try_form(v, TP_X86_PADDB + v.index, x, y);
    case TP_OP_SUB: return try_form(v, TP_X86_PSUBB + v.index, x, y);
    case TP_OP_NEG: return apply(v, TP_OP_SUB, splat(v, 0), x);
    case TP_OP_AND: return try_form(v, TP_X86_PAND, x, y);
    case TP_OP_OR: return try_form(v, TP_X86_POR, x, y);
    case TP_OP_XOR: return try_form(v, TP_X86_PXOR, x, y);
    case TP_OP_NOT: return apply_constant(v, TP_OP_XOR, x, UINT64_MAX);
    case TP_OP_MUL:
        return tp_x86_info(s, x)->constant ? select_product(v, y, x) : select_product(v, x, y);
    case TP_OP_DIV:
    case TP_OP_MOD: return select_division(v, op, x, y);
    case TP_OP_ABS: return select_magnitude(v, x);
    case TP_OP_MIN:
    case TP_OP_MAX: return select_extreme(v, op, x, y);
    case TP_OP_SHL:
    case TP_OP_SHR: return select_shift(v, op, x, y);
    case TP_OP_ROTATE_LEFT: return select_rotation(v, x, y);
    case TP_OP_POP_COUNT: return count_ones(make_unsigned(v), x);
    case TP_OP_CLZ: return count_leading_zeros(make_unsigned(v), x);
    case TP_OP_CTZ:
        return count_ones(make_unsigned(v),
                          try_form(v, TP_X86_PANDN, x, apply_constant(v, TP_OP_SUB, x, 1)));
    default: return 0;
    }
}
