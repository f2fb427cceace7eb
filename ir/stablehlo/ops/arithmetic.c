/* StableHLO's elementwise ops, comparison and selection. */
#include "ir/stablehlo/ops/math.h"

tp_hlo_value tp_hlo_widen_half(const tp_importer *m, tp_hlo_value x) {
    return leaf_is(m, x.re, TP_HALF_KINDS) ? tp_hlo_of(converted(m, x.re, TP_FLOAT32)) : x;
}

static tp_op op_on_bools(tp_op op) {
    return op == TP_OP_ADD || op == TP_OP_MAX   ? TP_OP_OR
           : op == TP_OP_MUL || op == TP_OP_MIN ? TP_OP_AND
                                                : op;
}

/* Whether the op's result_accuracy needs float64 arithmetic. The math functions are within MAX_ULPS
 * in their own type, so a narrower type is then rounded correctly but for double rounding. */
static bool requires_float64(const tp_importer *m, tp_kind kind) {
    enum { MAX_ULPS = 4 };
    const tp_hlo_attr *accuracy = tp_hlo_attr_of(m, "result_accuracy");
    const tp_hlo_attr *mode = accuracy ? tp_hlo_find_attr(accuracy, "mode") : NULL;
    if (!mode || !mode->text || !strcmp(mode->text, "DEFAULT"))
        return false;
    const tp_hlo_attr *ulps = tp_hlo_find_attr(accuracy, "ulps"),
                      *rtol = tp_hlo_find_attr(accuracy, "rtol");
    const char *end;
    if (kind == TP_FLOAT64 && !strcmp(mode->text, "TOLERANCE") &&
        !(ulps && ulps->integer >= MAX_ULPS) &&
        !(rtol && tp_parse_double(rtol->at, &end) >= MAX_ULPS * 0x1p-52))
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "result_accuracy on f64 must allow %d ulps", MAX_ULPS);
    return true;
}

static tp_hlo_value compute(const tp_importer *m, const tp_hlo_rule *rule, const tp_hlo_value *x) {
    tp_kind kind = leaf_kind(m, x->re), wide = kind;
    TP_HLO_REQUIRE(m, x->im.id ? rule->on_complex != NULL : tp_kind_in(kind, rule->kinds),
                   "it is not defined on %s", tp_hlo_element_name(tp_hlo_leaf(m, *x)));
    int least = requires_float64(m, kind) ? 64
                : x->im.id                ? rule->least_complex_bits
                                          : rule->least_bits;
    if (tp_kind_in(kind, TP_FLOAT_KINDS) && tp_kind_bits(kind) < least)
        wide = least == 64 ? TP_FLOAT64 : TP_FLOAT32;
    tp_hlo_value operands[2], result = {};
    tp_value parts[2];
    for (int i = 0; i < rule->operands; i++) {
        operands[i] = TP_HLO_MAP(part, x[i], converted(m, part, wide));
        parts[i] = operands[i].re;
    }
    if (x->im.id)
        result = rule->on_complex(m, operands);
    else if (rule->real)
        result.re = rule->real(m, parts);
    else
        result.re = tp_build(m->a.b, kind == TP_BOOL ? op_on_bools(rule->op) : rule->op, NULL,
                             parts, (size_t)rule->operands, TP_NO_AUX);
    return wide == kind ? result : TP_HLO_MAP(part, result, converted(m, part, kind));
}

static void require_alike(const tp_importer *m, tp_hlo_value x, tp_hlo_value y) {
    TP_HLO_REQUIRE(m, tp_hlo_same_type(m, x, y), "the operands are a %s and a %s",
                   tp_hlo_describe(m, x), tp_hlo_describe(m, y));
}

/* Whether computing in a wider type and rounding would give another result. */
static bool depends_on_width(const tp_hlo_rule *rule) {
    return rule->op == TP_OP_POP_COUNT || rule->op == TP_OP_CLZ ||
           !strcmp(rule->name, "chlo.mulhi") || !strcmp(rule->name, "chlo.next_after");
}

void tp_hlo_elementwise(const tp_importer *m) {
    require_alike(m, tp_hlo_tensor(m, 0), tp_hlo_tensor(m, m->in_count - 1));
    const tp_hlo_emulation *emulation = tp_hlo_get_operand_type(m, 0)->emulation;
    if (emulation && depends_on_width(m->rule))
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "it is not supported on %s", emulation->storage->name);
    m->out[0] = compute(m, m->rule, m->in);
}

static tp_value shift_as(const tp_importer *m, const tp_value *x, bool is_signed) {
    const tp_hlo_emulation *emulation = tp_hlo_get_operand_type(m, 0)->emulation;
    tp_value bits =
        emulation ? tp_hlo_extend_integer(m, x[0], emulation->storage->bits, is_signed) : x[0];
    return bits_as(m,
                   shift_right(m, as_integer(m, bits, is_signed), as_integer(m, x[1], is_signed)),
                   leaf_kind(m, *x));
}

static tp_value logical_shift(const tp_importer *m, const tp_value *x) {
    return shift_as(m, x, false);
}

static tp_value arithmetic_shift(const tp_importer *m, const tp_value *x) {
    return shift_as(m, x, true);
}

static tp_value sign(const tp_importer *m, const tp_value *x) {
    if (leaf_is(m, *x, TP_FLOAT_KINDS))
        return choose(m, greater_k(m, magnitude(m, *x), 0), with_sign(m, constant(m, *x, 1), *x),
                      *x);
    return minimum_k(m, leaf_is(m, *x, TP_SIGNED_KINDS) ? maximum_k(m, *x, -1) : *x, 1);
}

static tp_value round_away(const tp_importer *m, const tp_value *x) {
    tp_value whole = tp_build_unary(m->a.b, TP_OP_TRUNC, *x);
    return choose(m, at_least_k(m, magnitude(m, sub(m, *x, whole)), 0.5),
                  add(m, whole, with_sign(m, constant(m, *x, 1), *x)), whole);
}

static tp_value rsqrt(const tp_importer *m, const tp_value *x) {
    return k_over(m, 1, root(m, *x));
}

static tp_value logistic(const tp_importer *m, const tp_value *x) {
    return k_over(m, 1, add_k(m, exp_of(m, negated(m, *x)), 1));
}

static int get_mantissa_bits(const tp_importer *m, tp_value x) {
    return leaf_bits(m, x) == 64 ? 52 : 23;
}

static int get_exponent_bias(const tp_importer *m, tp_value x) {
    return leaf_bits(m, x) == 64 ? 1023 : 127;
}

/* 2^n for a whole float `n` in the range of normal exponents. */
static tp_value build_power_of_two(const tp_importer *m, tp_value n) {
    tp_value biased =
        converted(m, add_k(m, n, get_exponent_bias(m, n)), integer_kind(leaf_bits(m, n), true));
    return bits_as(m, shift_left_k(m, biased, get_mantissa_bits(m, n)), leaf_kind(m, n));
}

/* 2^n * e^((x - n) ln 2) for the integer n nearest to x, so whole powers are exact. The scale is
 * applied in two halves, which reaches subnormal results and overflows correctly. */
static tp_value build_exp2(const tp_importer *m, const tp_value *x) {
    double limit = 2 * (get_exponent_bias(m, *x) - 1);
    tp_value clamped = minimum_k(m, maximum_k(m, *x, -limit), limit);
    tp_value n = tp_build_unary(m->a.b, TP_OP_ROUND_EVEN, clamped);
    tp_value half = floor_of(m, mul_k(m, n, 0.5));
    tp_value fraction = exp_of(m, mul_k(m, sub(m, clamped, n), M_LN2));
    return mul(m, mul(m, fraction, build_power_of_two(m, half)),
               build_power_of_two(m, sub(m, n, half)));
}

/* n + log(x / 2^n) / ln 2 with x / 2^n in [sqrt(1/2), sqrt(2)), so powers of two are exact. */
static tp_value build_log2(const tp_importer *m, const tp_value *x) {
    int mantissa_bits = get_mantissa_bits(m, *x);
    tp_kind kind = leaf_kind(m, *x);
    tp_value is_subnormal = less_k(m, *x, ldexp(1, 1 - get_exponent_bias(m, *x)));
    tp_value bits =
        as_integer(m, choose(m, is_subnormal, mul_k(m, *x, ldexp(1, mantissa_bits)), *x), true);
    tp_value n = shift_right_k(m, sub(m, bits, as_integer(m, constant(m, *x, M_SQRT1_2), true)),
                               mantissa_bits);
    tp_value reduced = bits_as(m, sub(m, bits, shift_left_k(m, n, mantissa_bits)), kind);
    tp_value is_regular = both(m, greater_k(m, *x, 0), less_k(m, *x, INFINITY));
    n = converted(m, n, kind);
    return mul_add(m, log_of(m, choose(m, is_regular, reduced, *x)), constant(m, *x, M_LOG2E),
                   choose(m, is_subnormal, sub_k(m, n, mantissa_bits), n));
}

static tp_value is_finite(const tp_importer *m, const tp_value *x) {
    return less_k(m, magnitude(m, *x), INFINITY);
}

/* By squaring. A negative power is zero unless the base is 1 or -1. */
static tp_value integer_power(const tp_importer *m, tp_value base, tp_value exponent) {
    tp_value result = integer(m, base, 1), factor = base;
    for (int bit = 0; bit < leaf_bits(m, base); bit++, factor = squared(m, factor)) {
        tp_value set = unequal_k(m, both(m, exponent, integer(m, base, UINT64_C(1) << bit)), 0);
        result = choose(m, set, mul(m, result, factor), result);
    }
    if (leaf_is(m, base, TP_UNSIGNED_KINDS))
        return result;
    return k_if(m, both(m, less_k(m, exponent, 0), unequal_k(m, magnitude(m, base), 1)), 0, result);
}

static tp_value any_power(const tp_importer *m, const tp_value *x) {
    return leaf_is(m, *x, TP_FLOAT_KINDS) ? power(m, x[0], x[1]) : integer_power(m, x[0], x[1]);
}

/* An integer that is ordered as IEEE's totalOrder puts the float. */
static tp_value total_order_key(const tp_importer *m, tp_value x) {
    tp_value bits = as_integer(m, x, true);
    tp_value flip = integer(m, bits, UINT64_MAX >> (65 - leaf_bits(m, x)));
    return choose(m, less_k(m, bits, 0), differing(m, bits, flip), bits);
}

/* Gives both zeros one bit pattern, and every NaN a positive one, so that the total order of the
 * result is the weak order of `x`. */
static tp_value canonicalize_float(const tp_importer *m, tp_value x) {
    return k_if(m, is_nan(m, x), NAN, k_if(m, equal_k(m, x, 0), 0, x));
}

static void import_compare(const tp_importer *m) {
    enum { EQ, NE, LT, LE, GT, GE };
    enum { TOTAL, WEAK, FLOAT, SIGNED, UNSIGNED };
    static const char *const directions[] = {"EQ", "NE", "LT", "LE", "GT", "GE", NULL};
    static const char *const orders[] = {"TOTALORDER", "WEAKORDER", "FLOAT", "SIGNED",
                                         "UNSIGNED",   "NOTYPE",    NULL};
    int direction = tp_hlo_keyword(m, "0|comparison_direction", directions, -1);
    int order = tp_hlo_keyword(m, "1|compare_type", orders, FLOAT);
    bool swapped = direction >= GT, or_equal = direction == LE || direction == GE;
    tp_hlo_value x = tp_hlo_tensor(m, swapped), y = tp_hlo_tensor(m, !swapped);
    require_alike(m, m->in[0], m->in[1]);
    /* Exporters are careless with compare_type, so it is refused only where it would matter. */
    uint64_t contrary = order == SIGNED     ? TP_UNSIGNED_KINDS
                        : order == UNSIGNED ? TP_SIGNED_KINDS
                                            : 0;
    TP_HLO_REQUIRE(m, direction <= NE || !leaf_is(m, x.re, contrary), "%s cannot be ordered as %s",
                   tp_hlo_element_name(tp_hlo_leaf(m, x)), orders[order]);
    if (order == WEAK && leaf_is(m, x.re, TP_FLOAT_KINDS)) {
        x = TP_HLO_MAP(part, x, canonicalize_float(m, part));
        y = TP_HLO_MAP(part, y, canonicalize_float(m, part));
    }
    if (order <= WEAK && leaf_is(m, x.re, TP_FLOAT_KINDS)) {
        x = TP_HLO_MAP(part, x, total_order_key(m, part));
        y = TP_HLO_MAP(part, y, total_order_key(m, part));
    }
    tp_value result;
    if (direction == EQ) {
        result = equal(m, x.re, y.re);
        result = x.im.id ? both(m, result, equal(m, x.im, y.im)) : result;
    } else if (direction == NE) {
        result = unequal(m, x.re, y.re);
        result = x.im.id ? either(m, result, unequal(m, x.im, y.im)) : result;
    } else if (leaf_kind(m, x.re) == TP_BOOL) {
        result = (or_equal ? either : both)(m, inverted(m, x.re), y.re);
    } else {
        result = tp_hlo_less(m, x, y, or_equal);
    }
    m->out[0] = tp_hlo_of(result);
}

/* Halves are widened so far that their product is exact. */
static void import_fma(const tp_importer *m) {
    tp_value x[3];
    tp_kind kind = leaf_kind(m, tp_hlo_real(m, 0));
    TP_HLO_REQUIRE(m, tp_kind_in(kind, TP_FLOAT_KINDS), "the operands must be of floats");
    for (uint32_t i = 0; i < TP_LENGTH(x); i++) {
        require_alike(m, m->in[0], tp_hlo_tensor(m, i));
        x[i] = converted(m, m->in[i].re, kind == TP_FLOAT32 ? kind : TP_FLOAT64);
    }
    m->out[0] =
        tp_hlo_of(converted(m, tp_build_ternary(m->a.b, TP_OP_FMA, x[0], x[1], x[2]), kind));
}

/* An operand that may be a scalar, in the shape of the second. */
static tp_hlo_value spread(const tp_importer *m, uint32_t index) {
    tp_hlo_value x = tp_hlo_tensor(m, index);
    tp_dims shape = tp_hlo_shape(m, m->in[1].re);
    return tp_hlo_shape(m, x.re).rank ? x : TP_HLO_MAP(part, x, tp_build_splat(m->a, part, &shape));
}

static void import_select(const tp_importer *m) {
    require_alike(m, tp_hlo_tensor(m, 1), tp_hlo_tensor(m, 2));
    m->out[0] = tp_hlo_choose(m, spread(m, 0).re, m->in[1], m->in[2]);
}

static const tp_hlo_rule *rule_in(const tp_importer *m, const char *dialect, const char *stem) {
    return tp_hlo_find_rule(m->func->program, tp_arena_format(m->arena, "%s.%s", dialect, stem));
}

static void import_clamp(const tp_importer *m) {
    tp_hlo_value pair[2] = {tp_hlo_tensor(m, 1)};
    for (uint32_t bound = 0; bound <= 2; bound += 2) {
        pair[1] = spread(m, bound);
        require_alike(m, pair[0], pair[1]);
        pair[0] = compute(m, rule_in(m, "stablehlo", bound ? "minimum" : "maximum"), pair);
    }
    m->out[0] = pair[0];
}

/* CHLO's ops that broadcast as NumPy does, or by `broadcast_dimensions`. */
static void import_broadcasting(const tp_importer *m) {
    tp_dims shapes[3], places[3], shape = {};
    for (uint32_t i = 0; i < m->in_count; i++) {
        shapes[i] = tp_hlo_shape(m, m->in[i].re);
        shape = shapes[i].rank > shape.rank ? tp_dims_filled(shapes[i].rank, 1) : shape;
    }
    tp_dims given = tp_hlo_dims(m, "broadcast_dimensions", shape.rank);
    for (uint32_t i = 0; i < m->in_count; i++) {
        bool is_placed = shapes[i].rank < shape.rank && shapes[i].rank == given.rank;
        places[i] = is_placed ? given : tp_dims_range(shape.rank - shapes[i].rank, shape.rank);
        for (uint32_t d = 0; d < shapes[i].rank; d++)
            if (shapes[i].at[d] != 1)
                shape.at[places[i].at[d]] = shapes[i].at[d];
    }
    tp_hlo_value in[3];
    for (uint32_t i = 0; i < m->in_count; i++)
        in[i] = TP_HLO_MAP(part, m->in[i],
                           tp_build_broadcast(m->a, part, &shape, tp_dims_list(&places[i])));
    const char *stem = m->rule->name + strlen("chlo.broadcast_");
    const tp_hlo_rule *rule = rule_in(m, "stablehlo", stem);
    tp_importer own = *m;
    own.in = in;
    tp_hlo_apply_rule(&own, rule ? rule : rule_in(m, "chlo", stem));
}

#define NUMBERS TP_NUMBER_KINDS
#define SCALARS TP_SCALAR_KINDS
#define FLOATS TP_FLOAT_KINDS
#define INTEGERS TP_INTEGER_KINDS
#define BITS (TP_INTEGER_KINDS | TP_KIND_BIT(TP_BOOL))
#define DIRECT(name, ...) TP_HLO_DIRECT("stablehlo." name, __VA_ARGS__)
#define EXPANDED(name, ...) TP_HLO_EXPANDED("stablehlo." name, __VA_ARGS__)
#define BROADCASTING(stem) {"chlo.broadcast_" stem, import_broadcasting, 2, .results = 1}

// clang-format off
const tp_hlo_rule tp_hlo_arithmetic_rules[] = {
    DIRECT("add",                   2, SCALARS,  ADD,        tp_hlo_cadd,   0),
    DIRECT("subtract",              2, NUMBERS,  SUB,        tp_hlo_csub,   0),
    DIRECT("multiply",              2, SCALARS,  MUL,        tp_hlo_cmul,   0),
    DIRECT("divide",                2, NUMBERS,  DIV,        tp_hlo_cdiv,   0),
    DIRECT("remainder",             2, NUMBERS,  MOD,        NULL,          0),
    DIRECT("negate",                1, NUMBERS,  NEG,        tp_hlo_cneg,   0),
    DIRECT("abs",                   1, NUMBERS,  ABS,        tp_hlo_cabs,   0),
    DIRECT("minimum",               2, SCALARS,  MIN,        tp_hlo_cmin,   0),
    DIRECT("maximum",               2, SCALARS,  MAX,        tp_hlo_cmax,   0),
    DIRECT("and",                   2, BITS,     AND,        NULL,          0),
    DIRECT("or",                    2, BITS,     OR,         NULL,          0),
    DIRECT("xor",                   2, BITS,     XOR,        NULL,          0),
    DIRECT("not",                   1, BITS,     NOT,        NULL,          0),
    DIRECT("shift_left",            2, INTEGERS, SHL,        NULL,          0),
    DIRECT("popcnt",                1, INTEGERS, POP_COUNT,  NULL,          0),
    DIRECT("count_leading_zeros",   1, INTEGERS, CLZ,        NULL,          0),
    DIRECT("floor",                 1, FLOATS,   FLOOR,      NULL,          0),
    DIRECT("ceil",                  1, FLOATS,   CEIL,       NULL,          0),
    DIRECT("round_nearest_even",    1, FLOATS,   ROUND_EVEN, NULL,          0),
    DIRECT("sqrt",                  1, FLOATS,   SQRT,       tp_hlo_csqrt,  64),
    DIRECT("cbrt",                  1, FLOATS,   CBRT,       tp_hlo_ccbrt,  64),
    DIRECT("exponential",           1, FLOATS,   EXP,        tp_hlo_cexp,   0),
    DIRECT("exponential_minus_one", 1, FLOATS,   EXPM1,      tp_hlo_cexpm1, 64),
    DIRECT("log",                   1, FLOATS,   LOG,        tp_hlo_clog,   64),
    DIRECT("log_plus_one",          1, FLOATS,   LOG1P,      tp_hlo_clog1p, 64),
    DIRECT("sine",                  1, FLOATS,   SIN,        tp_hlo_csin,   0),
    DIRECT("cosine",                1, FLOATS,   COS,        tp_hlo_ccos,   0),
    DIRECT("tan",                   1, FLOATS,   TAN,        tp_hlo_ctan,   64),
    DIRECT("tanh",                  1, FLOATS,   TANH,       tp_hlo_ctanh,  64),
    DIRECT("atan2",                 2, FLOATS,   ATAN2,      tp_hlo_catan2, 64),

    EXPANDED("shift_right_logical",    2, INTEGERS, logical_shift,    0,  NULL),
    EXPANDED("shift_right_arithmetic", 2, INTEGERS, arithmetic_shift, 0,  NULL),
    EXPANDED("round_nearest_afz",      1, FLOATS,   round_away,       32, NULL),
    EXPANDED("is_finite",              1, FLOATS,   is_finite,        0,  NULL),
    EXPANDED("sign",                   1, NUMBERS,  sign,             0,  tp_hlo_csign),
    EXPANDED("rsqrt",                  1, FLOATS,   rsqrt,            32, tp_hlo_crsqrt),
    EXPANDED("logistic",               1, FLOATS,   logistic,         32, tp_hlo_clogistic),
    EXPANDED("exp2",                   1, FLOATS,   build_exp2,       32, tp_hlo_cexp2),
    EXPANDED("log2",                   1, FLOATS,   build_log2,       32, tp_hlo_clog2),
    EXPANDED("power",                  2, NUMBERS,  any_power,        0,  tp_hlo_cpow),

    {"stablehlo.compare", import_compare, 2, .results = 1},
    {"stablehlo.select", import_select, 3, .results = 1},
    {"stablehlo.fma", import_fma, 3, .results = 1},
    {"stablehlo.clamp", import_clamp, 3, .results = 1},

    {"chlo.broadcast_select", import_broadcasting, 3, .results = 1},
    BROADCASTING("add"), BROADCASTING("and"), BROADCASTING("atan2"), BROADCASTING("compare"),
    BROADCASTING("complex"), BROADCASTING("divide"), BROADCASTING("maximum"),
    BROADCASTING("minimum"), BROADCASTING("multiply"), BROADCASTING("next_after"),
    BROADCASTING("or"), BROADCASTING("polygamma"), BROADCASTING("power"), BROADCASTING("remainder"),
    BROADCASTING("shift_left"), BROADCASTING("shift_right_arithmetic"),
    BROADCASTING("shift_right_logical"), BROADCASTING("subtract"), BROADCASTING("xor"),
    BROADCASTING("zeta"),
    {},
};
// clang-format on
