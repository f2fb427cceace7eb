/* Elementwise ops on vectors. What has no vector form is done a lane at a time, by the scalar's. */
#include "accel/backend/c/vector_value.h"

enum { MAX_LISTED_LANES = 8 };

typedef struct operation {
    tp_c_writer *w;
    tp_value value;
    const tp_node *node;
    const tp_type *from, *to; /* leaves: of the first argument, and of the result */
    tp_c_shape given, held;
    const char *args[3];
} operation;

static const char *const operators[TP_OP_COUNT] = {
    [TP_OP_ADD] = "+", [TP_OP_SUB] = "-",  [TP_OP_MUL] = "*",  [TP_OP_DIV] = "/",
    [TP_OP_MOD] = "%", [TP_OP_AND] = "&",  [TP_OP_OR] = "|",   [TP_OP_XOR] = "^",
    [TP_OP_EQ] = "==", [TP_OP_NEQ] = "!=", [TP_OP_LESS] = "<", [TP_OP_LEQ] = "<=",
};

static const char *cast(const operation *o, tp_c_shape shape, char letter, const char *x) {
    return TP_C(o->w, "(%s)%s", tp_c_shape_type(o->w, tp_c_shape_as(shape, letter)), x);
}

/* An integer argument with its own signedness. */
static const char *as_number(const operation *o, int arg) {
    return tp_is(o->from, TP_SIGNED_KINDS) ? cast(o, o->given, 'i', o->args[arg]) : o->args[arg];
}

static const char *as_result(const operation *o, const char *expression) {
    return cast(o, o->held, o->held.letter, TP_C(o->w, "(%s)", expression));
}

/* Compilers know this form as a blend. */
static const char *blend(const operation *o, const char *mask, const char *yes, const char *no) {
    return as_result(o, TP_C(o->w, "(%s & %s) | (~%s & %s)", mask, cast(o, o->held, 'i', yes), mask,
                             cast(o, o->held, 'i', no)));
}

static const char *one_lane(const operation *o, const char *lane) {
    tp_c_writer *w = o->w;
    const char *lanes[3] = {};
    for (uint32_t i = 0; i < o->node->arg_count; i++)
        lanes[i] = TP_C(w, tp_c_is_mask(o->from) ? "(%s[%s] != 0)" : "%s[%s]", o->args[i], lane);
    const char *result = tp_c_scalar_op(w, o->node->op, o->to, o->from, lanes);
    return tp_c_is_mask(o->to) ? TP_C(w, "-(%s)", result) : result;
}

/* A loop goes through memory, and the vector then waits for its lanes to leave the store buffer.
 * Its shorter text is profitable only where each lane is a call. */
static const char *by_lane(const operation *o) {
    tp_c_writer *w = o->w;
    const char *type = tp_c_shape_type(w, o->held);
    if (!tp_op_is(o->node->op, TP_MATH) && o->held.lanes <= MAX_LISTED_LANES) {
        const char *list = one_lane(o, "0");
        for (int lane = 1; lane < o->held.lanes; lane++)
            list = TP_C(w, "%s, %s", list, one_lane(o, TP_C(w, "%d", lane)));
        return TP_C(w, "(%s){%s}", type, list);
    }
    const char *name = TP_C(w, "v%u_lanes", o->value.id);
    tp_c_line(w, "%s %s = {0};", type, name);
    tp_c_line(w, "for (int i = 0; i < %d; i++)", o->held.lanes);
    tp_c_line(w, "    %s[i] = %s;", name, one_lane(o, "i"));
    return name;
}

static bool is_uniform_constant(const tp_c_writer *w, tp_value value, uint64_t *bits) {
    return tp_op_of(w->fn, value) != TP_OP_CONST_DATA && tp_c_constant_lane(w->fn, value, 0, bits);
}

static const char *shifted(const operation *o) {
    tp_c_writer *w = o->w;
    int width = 8 * o->held.size;
    tp_op op = o->node->op;
    const char *x = o->args[0], *count = o->args[1], *sign = op == TP_OP_SHR ? ">>" : "<<";
    uint64_t known;
    bool is_known =
        is_uniform_constant(w, o->node->args[1], &known) && known && known < (uint64_t)width;
    if (op == TP_OP_ROTATE_LEFT)
        return is_known ? TP_C(w, "%s << %d | %s >> %d", x, (int)known, x, width - (int)known)
                        : TP_C(w, "%s << (%s & %d) | %s >> (-%s & %d)", x, count, width - 1, x,
                               count, width - 1);
    bool keeps_sign = op == TP_OP_SHR && tp_is(o->from, TP_SIGNED_KINDS);
    if (is_known)
        return as_result(o,
                         TP_C(w, "%s %s %d", keeps_sign ? as_number(o, 0) : x, sign, (int)known));
    if (keeps_sign)
        return as_result(o, TP_C(w, "%s >> ((%s | (%s >= %d)) & %d)", as_number(o, 0),
                                 as_number(o, 1), count, width, width - 1));
    return TP_C(w, "(%s %s (%s & %d)) & %s", x, sign, count, width - 1,
                as_result(o, TP_C(w, "%s < %d", count, width)));
}

static const char *on_integers(const operation *o) {
    tp_c_writer *w = o->w;
    tp_op op = o->node->op;
    uint64_t divisor;
    switch (op) {
    case TP_OP_NEG: return TP_C(w, "-%s", o->args[0]);
    case TP_OP_NOT: return TP_C(w, "~%s", o->args[0]);
    case TP_OP_ABS:
        return tp_is(o->from, TP_SIGNED_KINDS) ? blend(o, TP_C(w, "(%s < 0)", as_number(o, 0)),
                                                       TP_C(w, "-%s", o->args[0]), o->args[0])
                                               : o->args[0];
    case TP_OP_MIN:
    case TP_OP_MAX:
        return blend(
            o, TP_C(w, "(%s %c %s)", as_number(o, 0), op == TP_OP_MIN ? '<' : '>', as_number(o, 1)),
            o->args[0], o->args[1]);
    case TP_OP_SHL:
    case TP_OP_SHR:
    case TP_OP_ROTATE_LEFT: return shifted(o);
    case TP_OP_DIV:
    case TP_OP_MOD:
        if (!is_uniform_constant(w, o->node->args[1], &divisor) || !divisor ||
            divisor >> (8 * o->held.size - 1))
            return by_lane(o);
        [[fallthrough]];
    case TP_OP_LESS:
    case TP_OP_LEQ:
        return as_result(o, TP_C(w, "%s %s %s", as_number(o, 0), operators[op], as_number(o, 1)));
    default:
        return operators[op] ? TP_C(w, "%s %s %s", o->args[0], operators[op], o->args[1])
                             : by_lane(o);
    }
}

static const char *on_floats(const operation *o) {
    tp_c_writer *w = o->w;
    tp_op op = o->node->op;
    const char *magnitude = o->given.size == 4 ? "0x7fffffffu" : "0x7fffffffffffffffu";
    if (operators[op] && op != TP_OP_MOD)
        return TP_C(w, "%s %s %s", o->args[0], operators[op], o->args[1]);
    if (op == TP_OP_NEG)
        return TP_C(w, "-%s", o->args[0]);
    if (op == TP_OP_ABS)
        return as_result(o, TP_C(w, "%s & %s", cast(o, o->given, 'u', o->args[0]), magnitude));
    if (op == TP_OP_COPYSIGN)
        return as_result(o, TP_C(w, "(%s & %s) | (%s & ~%s)", cast(o, o->given, 'u', o->args[0]),
                                 magnitude, cast(o, o->given, 'u', o->args[1]), magnitude));
    const char *helper = tp_c_float_helper(w, op, o->given), *list = o->args[0];
    for (uint32_t i = 1; i < o->node->arg_count; i++)
        list = TP_C(w, "%s, %s", list, o->args[i]);
    return helper ? TP_C(w, "%s(%s)", helper, list) : by_lane(o);
}

/* C leaves what does not fit undefined, so only the lanes that do are converted. */
static const char *saturated(const operation *o) {
    tp_c_writer *w = o->w;
    bool is_signed = tp_is(o->to, TP_SIGNED_KINDS);
    int digits = 8 * o->held.size - is_signed;
    const char *x = o->args[0], *suffix = o->given.size == 4 ? "f" : "",
               *name = TP_C(w, "v%u", o->value.id);
    tp_c_shape mask = tp_c_shape_as(o->given, 'i');
    const char *lowest = is_signed ? TP_C(w, "-0x1p%d%s", digits, suffix) : "0";
    tp_c_line(w, "%s %s_high = %s >= 0x1p%d%s, %s_low = %s <= %s;", tp_c_shape_type(w, mask), name,
              x, digits, suffix, name, x, lowest);
    const char *inside =
        cast(o, o->given, 'f',
             TP_C(w, "(%s & (%s > %s) & ~%s_high)", cast(o, mask, 'i', x), x, lowest, name));
    const char *number =
        tp_c_convert_lanes(w, inside, o->given, tp_c_shape_as(o->held, is_signed ? 'i' : 'u'));
    const char *high = tp_c_convert_lanes(w, TP_C(w, "%s_high", name), mask, o->held);
    const char *low = tp_c_convert_lanes(w, TP_C(w, "%s_low", name), mask, o->held);
    return TP_C(w, "%s | %s >> %d | (%s & %d) << %d", as_result(o, number), high, is_signed, low,
                is_signed, 8 * o->held.size - 1);
}

static const char *converted(const operation *o) {
    tp_c_writer *w = o->w;
    tp_c_shape from = o->given;
    const char *x = o->args[0];
    if (tp_c_is_mask(o->to))
        return TP_C(w, "%s != 0", x);
    if (tp_c_is_mask(o->from)) {
        from = tp_c_shape_as(o->held, 'i');
        x = TP_C(w, "(-%s)", tp_c_vector(w, o->node->args[0], from.size));
    } else if (tp_is(o->from, TP_SIGNED_KINDS)) {
        from.letter = 'i';
        x = as_number(o, 0);
    } else if (from.letter == 'f' && o->held.letter != 'f') {
        return saturated(o);
    }
    return tp_c_convert_lanes(w, x, from, o->held);
}

/* Compilers lose sight of a blend whose mask is not a comparison. */
static const char *chosen(const operation *o) {
    tp_c_writer *w = o->w;
    const tp_value *args = o->node->args;
    const tp_node *test = tp_node_of(w->fn, args[0]);
    uint64_t bits;
    tp_op pick = o->held.letter == 'f' ? tp_match_pick(w->fn, o->node) : TP_OP_INVALID;
    if (pick != TP_OP_INVALID)
        return TP_C(w, "%s(%s, %s)", tp_c_pick_helper(w, pick, o->held), o->args[1], o->args[2]);
    for (int side = 0; side < 2; side++) {
        const tp_node *sum = tp_node_of(w->fn, args[1 + side]);
        if (sum->op == TP_OP_ADD && o->held.letter == 'u' && sum->args[0].id == args[2 - side].id &&
            is_uniform_constant(w, sum->args[1], &bits) && bits == 1)
            return TP_C(w, side ? "%s + %s" : "%s - %s", o->args[2], as_result(o, o->args[0]));
    }
    bool is_plain = test->op == TP_OP_LESS || test->op == TP_OP_LEQ || test->op == TP_OP_EQ;
    for (int side = 1; side <= 2; side++)
        is_plain |= is_uniform_constant(w, args[side], &bits) && !bits;
    if (is_plain)
        return blend(o, o->args[0], o->args[1], o->args[2]);
    tp_c_shape mask = tp_c_shape_as(o->held, 'i');
    return as_result(o, TP_C(w, "%s(%s, %s, %s)", tp_c_blend_helper(w, mask), o->args[0],
                             cast(o, mask, 'i', o->args[1]), cast(o, mask, 'i', o->args[2])));
}

const char *tp_c_vector_arithmetic(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    operation o = {w,
                   value,
                   node,
                   tp_leaf_of(tp_type_of(w->fn, node->args[0])),
                   tp_leaf_of(node->type),
                   tp_c_held_shape(w, node->args[0]),
                   tp_c_held_shape(w, value),
                   {}};
    for (uint32_t i = 0; i < node->arg_count; i++)
        o.args[i] = tp_c_vector(w, node->args[i], o.held.size);
    if (node->op == TP_OP_COND_SELECT)
        return chosen(&o);
    /* A comparison of two constants has no width of its own to give its mask. */
    bool fits = !tp_c_is_mask(o.to) || tp_c_is_mask(o.from) || o.given.size == o.held.size;
    if (node->op == TP_OP_BITCAST && !tp_c_is_mask(o.from) && !tp_c_is_mask(o.to))
        return as_result(&o, o.args[0]);
    if (node->op == TP_OP_CONVERT &&
        (TP_KIND_BIT(tp_kind_of(o.from)) | TP_KIND_BIT(tp_kind_of(o.to))) ==
            (TP_KIND_BIT(TP_FLOAT16) | TP_KIND_BIT(TP_FLOAT32)))
        return TP_C(w, "%s(%s)", tp_c_float16_helper(w, o.given, o.held), o.args[0]);
    if (tp_op_is_packed_dot(node->op))
        return TP_C(w, "%s(%s, %s, %s)", tp_c_dot_helper(w, node->op, o.held), o.args[0], o.args[1],
                    o.args[2]);
    if (node->op == TP_OP_BITCAST || !fits || tp_is(o.from, TP_HALF_KINDS) ||
        tp_is(o.to, TP_HALF_KINDS))
        return by_lane(&o);
    if (node->op == TP_OP_CONVERT)
        return converted(&o);
    return o.given.letter == 'f' ? on_floats(&o) : on_integers(&o);
}
