/* Elementwise ops as StableHLO. */
#include "ir/stablehlo/write/writer.h"

static const char *const names[TP_OP_COUNT] = {
    [TP_OP_ADD] = "add",
    [TP_OP_SUB] = "subtract",
    [TP_OP_MUL] = "multiply",
    [TP_OP_DIV] = "divide",
    [TP_OP_MOD] = "remainder",
    [TP_OP_NEG] = "negate",
    [TP_OP_MIN] = "minimum",
    [TP_OP_MAX] = "maximum",
    [TP_OP_AND] = "and",
    [TP_OP_OR] = "or",
    [TP_OP_XOR] = "xor",
    [TP_OP_NOT] = "not",
    [TP_OP_SHL] = "shift_left",
    [TP_OP_POP_COUNT] = "popcnt",
    [TP_OP_CLZ] = "count_leading_zeros",
    [TP_OP_COND_SELECT] = "select",
    [TP_OP_CONVERT] = "convert",
    [TP_OP_FLOOR] = "floor",
    [TP_OP_CEIL] = "ceil",
    [TP_OP_ROUND_EVEN] = "round_nearest_even",
    [TP_OP_SQRT] = "sqrt",
    [TP_OP_EXP] = "exponential",
    [TP_OP_EXPM1] = "exponential_minus_one",
    [TP_OP_LOG] = "log",
    [TP_OP_LOG1P] = "log_plus_one",
    [TP_OP_FMA] = "fma",
    [TP_OP_POW] = "power",
    [TP_OP_CBRT] = "cbrt",
    [TP_OP_SIN] = "sine",
    [TP_OP_COS] = "cosine",
    [TP_OP_TAN] = "tan",
    [TP_OP_ATAN2] = "atan2",
    [TP_OP_TANH] = "tanh",
    [TP_OP_ERF] = "chlo.erf",
    [TP_OP_ERFC] = "chlo.erfc",
};

static tp_term unary(const tp_hlo_writer *w, const char *op, tp_term x) {
    return tp_hlo_write_op(w, op, x.type, TP_TERMS(x), NULL);
}

static tp_term binary(const tp_hlo_writer *w, const char *op, tp_term x, tp_term y) {
    return tp_hlo_write_op(w, op, x.type, TP_TERMS(x, y), NULL);
}

static tp_term binary_with_bits(const tp_hlo_writer *w, const char *op, tp_term x, uint64_t y) {
    return binary(w, op, x, tp_hlo_write_bits(w, x.type, y));
}

static tp_term compare(const tp_hlo_writer *w, const char *direction, tp_terms args) {
    return tp_hlo_write_op(
        w, "compare", tp_with_leaf(w->ctx, args.at->type, tp_basic(w->ctx, TP_BOOL)), args,
        tp_arena_format(w->arena, "comparison_direction = #stablehlo<comparison_direction %s>",
                        direction));
}

static tp_term recast(const tp_hlo_writer *w, const tp_type *type, tp_term x) {
    return tp_hlo_write_op(w, "bitcast_convert", type, TP_TERMS(x), NULL);
}

static tp_term copy_sign(const tp_hlo_writer *w, tp_term x, tp_term y, int bits) {
    tp_kind kind = bits == 16 ? TP_UINT16 : bits == 32 ? TP_UINT32 : TP_UINT64;
    const tp_type *words = tp_with_leaf(w->ctx, x.type, tp_basic(w->ctx, kind));
    uint64_t sign = UINT64_C(1) << (bits - 1);
    tp_term size = binary_with_bits(w, "and", recast(w, words, x), ~sign);
    return recast(w, x.type,
                  binary(w, "or", size, binary_with_bits(w, "and", recast(w, words, y), sign)));
}

static tp_term rotate(const tp_hlo_writer *w, tp_term x, tp_term count, int bits) {
    tp_term left =
        binary(w, "shift_left", x, binary_with_bits(w, "and", count, (uint64_t)bits - 1));
    tp_term back = binary_with_bits(w, "and", unary(w, "negate", count), (uint64_t)bits - 1);
    return binary(w, "or", left, binary(w, "shift_right_logical", x, back));
}

tp_term tp_hlo_write_pairs(const tp_hlo_writer *w, tp_term z, const tp_type *type) {
    tp_dims shape = tp_shape_of(type);
    shape.at[shape.rank - 1] = 1;
    tp_term parts[2];
    for (int i = 0; i < 2; i++) {
        tp_term part =
            tp_hlo_write_op(w, i ? "imag" : "real", tp_with_leaf(w->ctx, z.type, tp_leaf_of(type)),
                            TP_TERMS(z), NULL);
        parts[i] = tp_hlo_write_op(w, "reshape", tp_shaped(w->ctx, tp_leaf_of(type), &shape),
                                   TP_TERMS(part), NULL);
    }
    return tp_hlo_write_op(w, "concatenate", type, (tp_terms){parts, 2},
                           tp_arena_format(w->arena, "dimension = %u : i64", shape.rank - 1));
}

tp_term tp_hlo_write_complex(const tp_hlo_writer *w, tp_term pairs, const tp_type *type) {
    const tp_type *leaf = tp_leaf_of(pairs.type);
    tp_dims shape = tp_shape_of(pairs.type), start = tp_dims_filled(shape.rank, 0),
            step = tp_dims_filled(shape.rank, 1);
    shape.at[shape.rank - 1] = 1;
    tp_term parts[2];
    for (int i = 0; i < 2; i++) {
        start.at[shape.rank - 1] = i;
        tp_term part = tp_hlo_write_slice(w, pairs, tp_shaped(w->ctx, leaf, &shape),
                                          tp_dims_list(&start), tp_dims_list(&step));
        parts[i] =
            tp_hlo_write_op(w, "reshape", tp_with_leaf(w->ctx, type, leaf), TP_TERMS(part), NULL);
    }
    return tp_hlo_write_op(w, "complex", type, (tp_terms){parts, 2}, NULL);
}

tp_term tp_hlo_write_elementwise(const tp_hlo_writer *w, tp_terms args) {
    const tp_type *type = w->node->type;
    if (names[w->node->op])
        return tp_hlo_write_op(w, names[w->node->op], type, args, NULL);
    tp_term x = args.at[0], y = args.at[args.count > 1];
    bool is_unsigned = tp_is(tp_leaf_of(type), TP_UNSIGNED_KINDS);
    int bits = 8 * (int)tp_size_of(tp_leaf_of(type));
    switch (w->node->op) {
    case TP_OP_EQ: return compare(w, "EQ", args);
    case TP_OP_NEQ: return compare(w, "NE", args);
    case TP_OP_LESS: return compare(w, "LT", args);
    case TP_OP_LEQ: return compare(w, "LE", args);
    case TP_OP_ABS: return is_unsigned ? x : unary(w, "abs", x);
    case TP_OP_SHR:
        return binary(w, is_unsigned ? "shift_right_logical" : "shift_right_arithmetic", x, y);
    case TP_OP_ROTATE_LEFT: return rotate(w, x, y, bits);
    case TP_OP_CTZ:
        y = binary_with_bits(w, "subtract", x, 1);
        return unary(w, "popcnt", binary(w, "and", unary(w, "not", x), y));
    case TP_OP_COPYSIGN: return copy_sign(w, x, y, bits);
    case TP_OP_TRUNC: return copy_sign(w, unary(w, "floor", unary(w, "abs", x)), x, bits);
    case TP_OP_MUL_ADD: return binary(w, "add", binary(w, "multiply", x, y), args.at[2]);
    case TP_OP_BITCAST:
        return tp_rank_of(type) > tp_rank_of(x.type)   ? tp_hlo_write_pairs(w, x, type)
               : tp_rank_of(type) < tp_rank_of(x.type) ? tp_hlo_write_complex(w, x, type)
                                                       : recast(w, type, x);
    default:
        tp_hlo_cannot_write(w, tp_arena_format(w->arena, "the op %s", tp_ops[w->node->op].text));
    }
}
