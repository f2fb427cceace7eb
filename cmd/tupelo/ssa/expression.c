/* Random values. They repeat earlier ones and edge constants often, which is what rules match. */
#include "generate.h"

#include <math.h>

uint64_t tp_fuzz_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

uint64_t tp_fuzz_bits(uint64_t *state) {
    uint64_t choice = tp_fuzz_random(state), any = tp_fuzz_random(state);
    switch (choice % 8) {
    case 0: return any;
    case 1: return (UINT64_C(1) << ((8 << any % 4) - (any >> 8 & 1)) % 64) - (any >> 9 & 1);
    case 2: return UINT64_C(1) << any % 64;
    case 3: return any % 70;
    case 4: return -(any % 4);
    default: return any % 5;
    }
}

bool tp_gen_is_float(const tp_type *type) {
    tp_kind kind = tp_type_kind(type);
    return kind == TP_FLOAT32 || kind == TP_FLOAT64 || kind == TP_FLOAT16 || kind == TP_BFLOAT16;
}

static bool is_integer(const tp_type *type) {
    return tp_type_kind(type) <= TP_UINTPTR;
}

int64_t tp_gen_size_of(tp_generator *g, const tp_type *type) {
    tp_layout layout = {};
    tp_type_layout(g->ctx, type, &layout);
    return layout.size;
}

static const tp_type *unsigned_like(tp_generator *g, const tp_type *type) {
    return tp_type_basic(g->ctx, TP_UINT8 + 2 * __builtin_ctzll(tp_gen_size_of(g, type)));
}

const tp_type *tp_gen_type(tp_generator *g) {
    return TP_GEN_PICK(g, g->types);
}

const tp_type *tp_gen_integer_type(tp_generator *g) {
    const tp_type *type = tp_gen_type(g);
    return is_integer(type) ? type : g->types[0];
}

void tp_gen_remember(tp_generator *g, tp_value value) {
    if (g->recent_count < TP_GEN_RECENT)
        g->recent[g->recent_count++] = value;
}

tp_value tp_gen_without_nan(tp_generator *g, tp_value value) {
    const tp_type *type = tp_builder_type_of(g->b, value);
    if (!type || !tp_gen_is_float(type))
        return value;
    tp_value is_number = tp_build_binary(g->b, TP_OP_EQ, value, value);
    return tp_build_ternary(g->b, TP_OP_COND_SELECT, is_number, value, tp_build_int(g->b, type, 7));
}

tp_value tp_gen_constant(tp_generator *g, const tp_type *type) {
    static const double floats[] = {0,     -0.0,  1,        1,         -1,    2,
                                    0.5,   3,     0.1,      -2.5,      1e-40, 1e-320,
                                    1e300, 65504, INFINITY, -INFINITY, NAN,   0x1p63};
    if (tp_gen_is_float(type))
        return tp_build_float(g->b, type, TP_GEN_PICK(g, floats));
    uint64_t bits = tp_fuzz_bits(&g->random);
    return tp_build_int(g->b, type, (int64_t)(tp_type_kind(type) == TP_BOOL ? bits & 1 : bits));
}

static tp_value leaf(tp_generator *g, const tp_type *type) {
    uint32_t choice = tp_gen_below(g, 8), start = tp_gen_below(g, 1000);
    for (size_t i = 0; choice < 3 && i < g->recent_count; i++) {
        tp_value value = g->recent[(start + i) % g->recent_count];
        if (tp_builder_type_of(g->b, value) == type)
            return value;
    }
    for (size_t i = 0; choice < 6 && i < g->variable_count; i++)
        if (g->variable_types[(start + i) % g->variable_count] == type)
            return tp_build_get(g->b, g->variables[(start + i) % g->variable_count]);
    return tp_type_member_count(type) || tp_type_rank(type) ? tp_build_zero(g->b, type)
                                                            : tp_gen_constant(g, type);
}

tp_value tp_gen_offset(tp_generator *g, const tp_type *type, tp_value pointer, int64_t bytes) {
    return tp_build(g->b, TP_OP_OFF_PTR, type, &pointer, 1, (tp_aux){.number = bytes});
}

tp_value tp_gen_address(tp_generator *g, const tp_type *type) {
    tp_builder *b = g->b;
    int64_t size = tp_gen_size_of(g, type), count = TP_GEN_AREA_BYTES / size;
    tp_value area = g->areas[tp_gen_below(g, g->area_count)];
    const tp_type *pointer = tp_type_pointer(g->ctx, type);
    if (tp_gen_below(g, 5))
        return tp_gen_offset(g, pointer, area,
                             tp_gen_below(g, 2) * 8 % (TP_GEN_AREA_BYTES - size + 1));
    const tp_type *index_type = tp_gen_integer_type(g);
    tp_value index = tp_gen_value(g, index_type, 1), limit = tp_build_int(b, index_type, count);
    if (tp_gen_below(g, 12))
        index = tp_build_binary(b, TP_OP_AND, index, tp_build_int(b, index_type, count - 1));
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, (tp_value[]){index, limit}, 2,
             (tp_aux){.number = TP_PANIC_INDEX});
    return tp_build_binary(b, TP_OP_PTR_INDEX, tp_build_bitcast(b, pointer, area), index);
}

static tp_value apply(tp_generator *g, tp_op op, const tp_type *type, size_t count, int depth) {
    tp_value args[3];
    for (size_t i = 0; i < count; i++)
        args[i] = i && !tp_gen_below(g, 10)  ? args[0]
                  : i && !tp_gen_below(g, 3) ? tp_gen_constant(g, type)
                                             : tp_gen_value(g, type, depth);
    if (op == TP_OP_COPYSIGN)
        args[1] = tp_gen_without_nan(g, args[1]);
    /* The product must be exact, since only some targets fuse it. */
    if (op == TP_OP_MUL_ADD)
        args[1] = tp_build_float(g->b, type, tp_gen_below(g, 2) ? 1 : -1);
    return tp_build(g->b, op, NULL, args, count, (tp_aux){});
}

/* Shapes that chance alone would seldom make. */
static tp_value idiom(tp_generator *g, const tp_type *type, int depth) {
    static const tp_op twice[][2] = {{TP_OP_ADD, TP_OP_SUB}, {TP_OP_SUB, TP_OP_ADD},
                                     {TP_OP_XOR, TP_OP_XOR}, {TP_OP_SHL, TP_OP_SHL},
                                     {TP_OP_SHR, TP_OP_SHR}, {TP_OP_MUL, TP_OP_MUL},
                                     {TP_OP_AND, TP_OP_OR},  {TP_OP_OR, TP_OP_AND},
                                     {TP_OP_OR, TP_OP_OR},   {TP_OP_SUB, TP_OP_SUB}};
    tp_builder *b = g->b;
    tp_value x = tp_gen_value(g, type, depth), y = leaf(g, type);
    if (tp_gen_below(g, 3)) {
        const tp_op *ops = TP_GEN_PICK(g, twice);
        bool swaps = tp_gen_below(g, 2);
        tp_value inner = tp_build_binary(b, ops[0], swaps ? y : x, swaps ? x : y);
        return tp_gen_below(g, 2) ? tp_build_binary(b, ops[1], inner, y)
                                  : tp_build_binary(b, ops[1], y, inner);
    }
    int64_t width = 8 * tp_gen_size_of(g, type), up = tp_gen_below(g, width + 1);
    tp_value left = tp_build_binary(b, TP_OP_SHL, x, tp_build_int(b, type, up));
    tp_value right = tp_build_binary(b, TP_OP_SHR, x, tp_build_int(b, type, width - up));
    return tp_build_binary(b, TP_GEN_PICK(g, ((tp_op[]){TP_OP_OR, TP_OP_ADD, TP_OP_XOR})), left,
                           right);
}

static tp_value pair(tp_generator *g, const tp_type *type, int depth) {
    static const tp_op ops[] = {TP_OP_ADD_OVERFLOW, TP_OP_SUB_OVERFLOW, TP_OP_MUL_OVERFLOW,
                                TP_OP_MUL_WIDE,     TP_OP_ADD_CARRY,    TP_OP_SUB_BORROW,
                                TP_OP_DIV_WIDE};
    uint32_t choice = tp_gen_below(g, sizeof ops / sizeof *ops);
    tp_value both = apply(g, ops[choice], choice < 4 ? type : unsigned_like(g, type),
                          choice < 4 ? 2 : 3, depth);
    return tp_build_convert(g->b, type, tp_build_select(g->b, both, tp_gen_below(g, 2)));
}

/* Each class of divisor has a sequence of its own. */
static tp_value divide_by_constant(tp_generator *g, const tp_type *type, int depth) {
    tp_value x = tp_gen_value(g, type, depth);
    uint64_t divisor = tp_gen_below(g, 4) ? tp_fuzz_random(&g->random) : 2;
    divisor >>= divisor == 2 ? 0 : tp_gen_below(g, 64);
    return tp_build_binary(g->b, tp_gen_below(g, 3) ? TP_OP_DIV : TP_OP_MOD, x,
                           tp_build_int(g->b, type, (int64_t)divisor));
}

static tp_value integer(tp_generator *g, const tp_type *type, int depth) {
    static const tp_op unary[] = {TP_OP_NEG, TP_OP_NEG,       TP_OP_NOT, TP_OP_NOT,
                                  TP_OP_ABS, TP_OP_POP_COUNT, TP_OP_CLZ, TP_OP_CTZ};
    static const tp_op binary[] = {TP_OP_ADD, TP_OP_ADD, TP_OP_ADD, TP_OP_SUB,
                                   TP_OP_SUB, TP_OP_MUL, TP_OP_DIV, TP_OP_MOD,
                                   TP_OP_MIN, TP_OP_MAX, TP_OP_AND, TP_OP_OR,
                                   TP_OP_XOR, TP_OP_SHL, TP_OP_SHR, TP_OP_ROTATE_LEFT};
    switch (tp_gen_below(g, 12)) {
    case 0:
    case 1: return apply(g, TP_GEN_PICK(g, unary), type, 1, depth);
    case 2: return idiom(g, type, depth);
    case 3: return pair(g, type, depth);
    case 4: return divide_by_constant(g, type, depth);
    default: return apply(g, TP_GEN_PICK(g, binary), type, 2, depth);
    }
}

/* A C compiler may work out a constant's math function with other rounding, so these take inputs.
 */
static tp_value math(tp_generator *g, const tp_type *type) {
    tp_op op = TP_OP_EXP + tp_gen_below(g, TP_OP_ERFC - TP_OP_EXP + 1);
    tp_value args[2];
    for (int i = 0; i < 2; i++) {
        tp_value at =
            tp_gen_offset(g, g->pointer, g->inputs, 8 * (int64_t)tp_gen_below(g, TP_FUZZ_INPUTS));
        args[i] =
            tp_build_convert(g->b, type, tp_build_load(g->b, tp_type_basic(g->ctx, TP_INT8), at));
    }
    return tp_build(g->b, op, NULL, args, op == TP_OP_POW || op == TP_OP_ATAN2 ? 2 : 1, (tp_aux){});
}

static tp_value real(tp_generator *g, const tp_type *type, int depth) {
    static const tp_op unary[] = {TP_OP_NEG,  TP_OP_NEG,        TP_OP_ABS,  TP_OP_FLOOR,
                                  TP_OP_CEIL, TP_OP_ROUND_EVEN, TP_OP_SQRT, TP_OP_TRUNC};
    static const tp_op binary[] = {TP_OP_ADD, TP_OP_ADD, TP_OP_SUB,     TP_OP_MUL,
                                   TP_OP_MUL, TP_OP_DIV, TP_OP_DIV,     TP_OP_MOD,
                                   TP_OP_MIN, TP_OP_MAX, TP_OP_COPYSIGN};
    uint32_t choice = tp_gen_below(g, 12);
    if (choice == 0 && g->inputs.id)
        return math(g, type);
    if (choice == 1)
        return apply(g, tp_gen_below(g, 2) ? TP_OP_FMA : TP_OP_MUL_ADD, type, 3, depth);
    return choice < 5 ? apply(g, TP_GEN_PICK(g, unary), type, 1, depth)
                      : apply(g, TP_GEN_PICK(g, binary), type, 2, depth);
}

static tp_value truth(tp_generator *g, int depth) {
    static const tp_op logic[] = {TP_OP_AND, TP_OP_OR, TP_OP_XOR, TP_OP_EQ, TP_OP_NEQ};
    static const tp_op compare[] = {TP_OP_EQ, TP_OP_NEQ, TP_OP_LESS, TP_OP_LESS, TP_OP_LEQ};
    uint32_t choice = tp_gen_below(g, 16);
    if (choice < 2)
        return apply(g, TP_OP_NOT, g->boolean, 1, depth);
    if (choice < 4)
        return apply(g, TP_GEN_PICK(g, logic), g->boolean, 2, depth);
    if (choice == 4) {
        tp_value x = g->areas[tp_gen_below(g, g->area_count)];
        tp_value y = tp_gen_below(g, 3) ? g->areas[tp_gen_below(g, g->area_count)]
                                        : tp_build_zero(g->b, g->pointer);
        return tp_build_binary(g->b, TP_OP_EQ, x, y);
    }
    const tp_type *type = tp_gen_type(g);
    return apply(g, TP_GEN_PICK(g, compare), type == g->boolean ? g->types[0] : type, 2, depth);
}

static tp_value record(tp_generator *g, const tp_type *type, int depth) {
    tp_value parts[TP_GEN_MOST_PARTS];
    size_t count = tp_type_member_count(type);
    tp_value from = tp_gen_below(g, 4) ? (tp_value){} : leaf(g, type);
    for (size_t i = 0; i < count; i++)
        parts[i] = from.id ? tp_build_select(g->b, from, i)
                           : tp_gen_without_nan(g, tp_gen_value(g, tp_type_member(type, i), depth));
    return tp_build_make(g->b, type, parts, count);
}

/* A scalar that has been through some value made of parts. */
static tp_value through_parts(tp_generator *g, int depth) {
    tp_builder *b = g->b;
    tp_context *ctx = g->ctx;
    const tp_type *integer_type = tp_type_basic(ctx, TP_INT), *byte = tp_type_basic(ctx, TP_UINT8);
    const tp_type *scalar = tp_gen_type(g), *whole = g->record;
    uint32_t choice = tp_gen_below(g, 10), index = tp_gen_below(g, 2);
    if (choice > 4) {
        tp_value value = tp_gen_value(g, whole, depth);
        if (choice == 5) {
            tp_field fields[TP_GEN_MOST_PARTS];
            for (size_t i = 0; i < tp_type_member_count(whole); i++)
                fields[i] = (tp_field){.name = "_", .type = tp_type_member(whole, i)};
            value = tp_build_bitcast(b, tp_type_struct(ctx, fields, tp_type_member_count(whole)),
                                     value);
        }
        return tp_build_select(b, value, index);
    }
    if (choice == 4) {
        tp_value text = tp_build_string(b, "a \"string\"?\?/\n\xff", 16);
        tp_value at =
            tp_gen_offset(g, g->pointer, tp_build_select(b, text, 0), tp_gen_below(g, 16));
        return index ? tp_build_select(b, text, 1) : tp_build_load(b, byte, at);
    }
    scalar = choice == 0 ? tp_type_basic(ctx, TP_FLOAT32) : choice == 1 ? scalar : integer_type;
    whole = choice == 0   ? tp_type_basic(ctx, TP_COMPLEX64)
            : choice == 1 ? tp_type_tuple(ctx, scalar, scalar)
            : index       ? tp_type_slice(ctx, byte)
                          : tp_type_basic(ctx, TP_STRING);
    tp_value parts[3] = {tp_build_bitcast(b, tp_type_pointer(ctx, byte), g->areas[0])};
    size_t count = choice > 1 && index ? 3 : 2;
    for (size_t i = choice > 1; i < count; i++)
        parts[i] = tp_gen_value(g, scalar, depth);
    tp_value made = tp_build_make(b, whole, parts, count);
    if (choice != 1)
        made = tp_build_ternary(b, TP_OP_COND_SELECT, leaf(g, g->boolean), made,
                                tp_build_zero(b, whole));
    return tp_build_select(b, made, choice > 1 ? 1 + tp_gen_below(g, count - 1) : index);
}

static tp_value loaded(tp_generator *g, const tp_type *type) {
    if (tp_gen_below(g, 8))
        return tp_build_load(g->b, type, tp_gen_address(g, type));
    tp_value table =
        tp_build(g->b, TP_OP_GLOBAL_ADDR, NULL, NULL, 0, (tp_aux){.global = g->constant_global});
    return tp_build_load(g->b, type, tp_gen_offset(g, g->pointer, table, tp_gen_below(g, 9)));
}

static tp_value reinterpreted(tp_generator *g, const tp_type *type, int depth) {
    const tp_type *from = tp_gen_type(g);
    from = tp_gen_size_of(g, from) == tp_gen_size_of(g, type) ? from : unsigned_like(g, type);
    return tp_build_bitcast(g->b, type, tp_gen_without_nan(g, tp_gen_value(g, from, depth)));
}

static tp_value chosen(tp_generator *g, const tp_type *type, int depth) {
    tp_value condition = tp_gen_value(g, g->boolean, depth), x = tp_gen_value(g, type, depth);
    return tp_build_ternary(g->b, TP_OP_COND_SELECT, condition, x, leaf(g, type));
}

static tp_value scalar(tp_generator *g, const tp_type *type, int depth) {
    switch (tp_gen_below(g, 20)) {
    case 0:
    case 1: return tp_build_convert(g->b, type, tp_gen_value(g, tp_gen_type(g), depth));
    case 2: return reinterpreted(g, type, depth);
    case 3: return chosen(g, type, depth);
    case 4:
    case 5:
    case 6: return loaded(g, type);
    case 7: return tp_build_convert(g->b, type, through_parts(g, depth));
    case 8:
    case 9:
        if (g->arrays)
            return tp_gen_from_array(g, type, depth + 1);
        /* fall through */
    default:
        return tp_gen_is_float(type) ? real(g, type, depth)
               : is_integer(type)    ? integer(g, type, depth)
                                     : truth(g, depth);
    }
}

tp_value tp_gen_value(tp_generator *g, const tp_type *type, int depth) {
    if (depth <= 0 || !tp_gen_below(g, 6))
        return leaf(g, type);
    g->budget--;
    if (tp_type_rank(type))
        return tp_gen_array(g, type, depth - 1);
    if (tp_type_member_count(type))
        return tp_gen_below(g, 3) ? record(g, type, depth - 1) : chosen(g, type, depth - 1);
    tp_value value = scalar(g, type, depth - 1);
    if (!tp_gen_below(g, 3))
        tp_gen_remember(g, value);
    return value;
}
