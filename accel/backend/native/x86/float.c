/* float32 and float64 arithmetic. One form serves scalars and vectors, by its suffix. */
#include "accel/backend/native/x86/select.h"

/* `packed_single` is the first of four rows. */
static tp_x86_form get_form(tp_x86_form packed_single, tp_x86_shape shape) {
    return packed_single + (shape.kind == TP_FLOAT64) + (shape.lanes == 1 ? 2 : 0);
}

static tp_vreg build_binary(tp_selector *s, tp_x86_form packed_single, tp_x86_shape shape,
                            tp_vreg x, tp_vreg y) {
    return tp_x86_binary(s, get_form(packed_single, shape), tp_shape_get_register_size(shape), x,
                         y);
}

/* A scalar form merges into its first source, and passing x there adds no false dependence. */
static tp_vreg build_unary(tp_selector *s, tp_x86_form packed_single, tp_x86_shape shape, tp_vreg x,
                           int immediate) {
    tp_x86_form form = get_form(packed_single, shape);
    return tp_x86_has(s, form) ? tp_x86_build(s, form, tp_shape_get_register_size(shape), x,
                                              shape.lanes == 1 ? x : 0, 0, immediate)
                               : 0;
}

static tp_vreg get_sign_bits(tp_selector *s, tp_x86_shape shape, bool inverts) {
    uint64_t sign = UINT64_C(1) << (tp_kind_bits(shape.kind) - 1);
    return tp_x86_splat_shape(s, shape, inverts ? sign - 1 : sign);
}

static tp_vreg copy_sign(tp_selector *s, tp_x86_shape shape, tp_vreg x, tp_vreg y) {
    enum { LEFT_IF_RIGHT_ELSE_TIED = 0xd8 };
    unsigned size = tp_shape_get_register_size(shape);
    tp_vreg sign = get_sign_bits(s, shape, false);
    if (tp_x86_has(s, TP_X86_PTERNLOGD))
        return tp_x86_build(s, TP_X86_PTERNLOGD, size, x, y, sign, LEFT_IF_RIGHT_ELSE_TIED);
    tp_vreg magnitude = tp_x86_binary(s, TP_X86_ANDPS, size, x, get_sign_bits(s, shape, true));
    return tp_x86_binary(s, TP_X86_ORPS, size, magnitude,
                         tp_x86_binary(s, TP_X86_ANDPS, size, y, sign));
}

tp_vreg tp_x86_pick(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x, tp_vreg y) {
    return build_binary(s, op == TP_OP_MIN ? TP_X86_MINPS : TP_X86_MAXPS, shape, x, y);
}

/* As tp_f64_min: equal arguments differ at most in the sign of a zero, and a sum keeps a NaN. */
static tp_vreg select_scalar_extreme(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                     tp_vreg y) {
    tp_x86_compare(s, TP_OP_EQ, shape.kind, x, y);
    tp_x86_diamond diamond = tp_x86_begin_unlikely(s, TP_CC_P, TP_CLASS_VECTOR);
    tp_x86_begin_likely(s, diamond, build_binary(s, TP_X86_ADDPS, shape, x, y));
    tp_vreg first = tp_x86_pick(s, op, shape, x, y), second = tp_x86_pick(s, op, shape, y, x);
    return tp_x86_end_diamond(
        s, diamond,
        tp_x86_binary(s, op == TP_OP_MIN ? TP_X86_ORPS : TP_X86_ANDPS, 16, first, second));
}

/* Joining the bits of both picks keeps any NaN. A minimum is negative if either is, and a maximum
 * if both are. */
static tp_vreg select_vector_extreme(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                     tp_vreg y) {
    enum { MAJORITY = 0xe8 };
    unsigned size = tp_shape_get_register_size(shape);
    tp_vreg first = tp_x86_pick(s, op, shape, x, y), second = tp_x86_pick(s, op, shape, y, x);
    if (op == TP_OP_MAX && tp_x86_has(s, TP_X86_PTERNLOGD))
        return tp_x86_build(s, TP_X86_PTERNLOGD, size, first, second, get_sign_bits(s, shape, true),
                            MAJORITY);
    tp_vreg either = tp_x86_binary(s, TP_X86_ORPS, size, first, second);
    if (op == TP_OP_MIN)
        return either;
    either = tp_x86_binary(s, TP_X86_ANDPS, size, either, get_sign_bits(s, shape, true));
    return tp_x86_binary(s, TP_X86_ORPS, size, either,
                         tp_x86_binary(s, TP_X86_ANDPS, size, first, second));
}

/* How likely it is that the instruction being selected is a value's last use. */
static int get_overwrite_score(const tp_selector *s, tp_vreg vreg) {
    const tp_vreg_info *info = tp_x86_info(s, vreg);
    if (info->constant || info->def_position < s->loop_start)
        return 0;
    return info->has_one_use ? 2 : 1;
}

/* If *vreg is a negation with no other use, replaces it by its operand. */
static bool skip_negation(tp_selector *s, tp_x86_shape shape, tp_vreg *vreg) {
    const tp_vreg_info *info = tp_x86_info(s, *vreg);
    if (info->constant || !info->has_one_use || info->def_position >= s->m->instructions.count ||
        info->def_block + 1 != s->m->blocks.count)
        return false;
    tp_instruction def = s->m->instructions.at[info->def_position];
    if (def.form != TP_X86_XORPS || def.operands[TP_DEF] != *vreg || !def.operands[TP_LEFT] ||
        def.operands[TP_RIGHT] != get_sign_bits(s, shape, false))
        return false;
    *vreg = def.operands[TP_LEFT];
    return true;
}

/* The three forms differ in which operand they overwrite, and which may be in memory. */
static tp_vreg select_fma(tp_selector *s, tp_x86_shape shape, tp_vreg x, tp_vreg y, tp_vreg z) {
    unsigned size = tp_shape_get_register_size(shape), bytes = tp_shape_get_size(shape);
    bool is_negated = skip_negation(s, shape, &x) != skip_negation(s, shape, &y);
    int negation = is_negated ? TP_X86_FNMADD132PS - TP_X86_FMADD132PS : 0;
    int scores[] = {get_overwrite_score(s, x), get_overwrite_score(s, y),
                    get_overwrite_score(s, z)};
    if (tp_x86_match_load(s, x, bytes))
        scores[0] = 0;
    else if (tp_x86_match_load(s, y, bytes))
        scores[1] = 0;
    if (scores[2] >= scores[0] && scores[2] >= scores[1])
        return tp_x86_build(s, get_form(TP_X86_FMADD231PS + negation, shape), size, z, x, y, 0);
    tp_vreg tied = scores[0] >= scores[1] ? x : y, factor = scores[0] >= scores[1] ? y : x;
    bool reads_factor = tp_x86_match_load(s, factor, bytes) ||
                        (tp_x86_info(s, factor)->constant && !tp_x86_info(s, z)->constant);
    return reads_factor ? tp_x86_build(s, get_form(TP_X86_FMADD132PS + negation, shape), size, tied,
                                       z, factor, 0)
                        : tp_x86_build(s, get_form(TP_X86_FMADD213PS + negation, shape), size, tied,
                                       factor, z, 0);
}

tp_vreg tp_x86_select_float(tp_selector *s, tp_op op, tp_x86_shape shape, const tp_vreg args[3]) {
    /* The rounding modes, with bit 3 set so that an inexact result raises nothing. */
    enum { NEAREST = 8, DOWN, UP, TOWARD_ZERO };
    unsigned size = tp_shape_get_register_size(shape);
    tp_vreg x = args[0], y = args[1];
    switch (op) {
    case TP_OP_ADD: return build_binary(s, TP_X86_ADDPS, shape, x, y);
    case TP_OP_SUB: return build_binary(s, TP_X86_SUBPS, shape, x, y);
    case TP_OP_MUL: return build_binary(s, TP_X86_MULPS, shape, x, y);
    case TP_OP_DIV: return build_binary(s, TP_X86_DIVPS, shape, x, y);
    case TP_OP_NEG: return tp_x86_binary(s, TP_X86_XORPS, size, x, get_sign_bits(s, shape, false));
    case TP_OP_ABS: return tp_x86_binary(s, TP_X86_ANDPS, size, x, get_sign_bits(s, shape, true));
    case TP_OP_COPYSIGN: return copy_sign(s, shape, x, y);
    case TP_OP_MIN:
    case TP_OP_MAX:
        return (shape.lanes == 1 ? select_scalar_extreme : select_vector_extreme)(s, op, shape, x,
                                                                                  y);
    case TP_OP_SQRT: return build_unary(s, TP_X86_SQRTPS, shape, x, 0);
    case TP_OP_ROUND_EVEN: return build_unary(s, TP_X86_ROUNDPS, shape, x, NEAREST);
    case TP_OP_FLOOR: return build_unary(s, TP_X86_ROUNDPS, shape, x, DOWN);
    case TP_OP_CEIL: return build_unary(s, TP_X86_ROUNDPS, shape, x, UP);
    case TP_OP_TRUNC: return build_unary(s, TP_X86_ROUNDPS, shape, x, TOWARD_ZERO);
    case TP_OP_MUL_ADD:
        if (!tp_x86_has(s, TP_X86_FMADD231PS))
            return build_binary(s, TP_X86_ADDPS, shape, build_binary(s, TP_X86_MULPS, shape, x, y),
                                args[2]);
        [[fallthrough]];
    case TP_OP_FMA:
        return tp_x86_has(s, TP_X86_FMADD231PS) ? select_fma(s, shape, x, y, args[2]) : 0;
    default: return 0;
    }
}
