/* Vectors in C's vector extensions: their variables, constants, lanes, loads and stores. */
#include "accel/backend/c/vector_value.h"

enum { WIDEST_VECTOR = 64, LANE_COUNTS = 7 };

tp_c_shape tp_c_stored_shape(const tp_type *type) {
    const tp_type *leaf = tp_leaf_of(type);
    char letter = tp_is(leaf, TP_FLOAT_KINDS & ~TP_HALF_KINDS) ? 'f' : 'u';
    return (tp_c_shape){letter, (int)tp_size_of(leaf), (int)tp_count_of(type)};
}

tp_c_shape tp_c_held_shape(const tp_c_writer *w, tp_value value) {
    const tp_type *type = tp_type_of(w->fn, value);
    if (!tp_c_is_mask(type))
        return tp_c_stored_shape(type);
    return (tp_c_shape){'i', ((const uint8_t *)w->vector_state)[value.id], (int)tp_count_of(type)};
}

static bool is_spelled_at_use(const tp_func *fn, const tp_node *node) {
    return node->op == TP_OP_CONST_DATA || node->op == TP_OP_ZERO ||
           (node->op == TP_OP_BROADCAST &&
            (tp_c_is_mask(node->type) || tp_op_of(fn, node->args[0]) == TP_OP_CONST));
}

/* The size of what it compares or the widest mask that it combines; otherwise 0. */
static int natural_mask_size(const tp_c_writer *w, const tp_node *node) {
    int size = 0;
    for (uint32_t i = 0; i < node->arg_count && tp_op_is(node->op, TP_PURE); i++) {
        bool counts = tp_is_array(tp_type_of(w->fn, node->args[i])) &&
                      !is_spelled_at_use(w->fn, tp_node_of(w->fn, node->args[i]));
        int own = counts ? tp_c_held_shape(w, node->args[i]).size : 0;
        size = own > size ? own : size;
    }
    return size;
}

void tp_c_vector_prepare(tp_c_writer *w) {
    const tp_func *fn = w->fn;
    uint8_t *sizes = w->vector_state = TP_NEW(w->scratch, uint8_t, fn->node_count);
    /* A mask from elsewhere is likely to meet the widest lanes that there are as many of. */
    uint8_t usual[LANE_COUNTS] = {1, 1, 1, 1, 1, 1, 1};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < w->cfg->count; i++) {
            TP_EACH_VALUE(value, fn, w->cfg->order[i]) {
                const tp_node *node = tp_node_of(fn, value);
                if (!tp_is_array(node->type))
                    continue;
                tp_c_shape shape = tp_c_stored_shape(node->type);
                uint8_t *fallback = &usual[__builtin_ctz((unsigned)shape.lanes)];
                if (!pass && shape.size > *fallback && shape.size * shape.lanes <= WIDEST_VECTOR)
                    *fallback = (uint8_t)shape.size;
                if (pass && tp_c_is_mask(node->type))
                    sizes[value.id] = (uint8_t)(natural_mask_size(w, node) ?: *fallback);
            }
        }
    }
}

bool tp_c_constant_lane(const tp_func *fn, tp_value value, int lane, uint64_t *bits) {
    const tp_node *node = tp_node_of(fn, value);
    size_t size = (size_t)tp_size_of(tp_leaf_of(node->type));
    *bits = 0;
    if (node->op == TP_OP_CONST_DATA)
        memcpy(bits, (const char *)node->aux.blob->bytes + lane * size, size);
    else if (node->op == TP_OP_BROADCAST && tp_op_of(fn, node->args[0]) == TP_OP_CONST)
        *bits = tp_node_of(fn, node->args[0])->aux.bits & UINT64_MAX >> (64 - 8 * size);
    else
        return node->op == TP_OP_ZERO;
    return true;
}

static const char *lane_literal(tp_c_writer *w, tp_c_shape shape, uint64_t bits) {
    if (shape.letter == 'f')
        return tp_c_literal(w, shape.size == 4 ? TP_FLOAT32 : TP_FLOAT64, bits);
    return shape.letter == 'i' ? (bits ? "-1" : "0") : TP_C(w, "%lluu", (unsigned long long)bits);
}

/* Subtracting zero repeats a scalar and, unlike adding it, keeps the sign of -0. */
static const char *repeated(tp_c_writer *w, tp_c_shape shape, const char *scalar) {
    const char *cast = shape.letter == 'f' ? "" : TP_C(w, "(%s)", tp_c_lane_type(w, shape));
    return TP_C(w, "(%s%s - (%s){0})", cast, scalar, tp_c_shape_type(w, shape));
}

static const char *spelled(tp_c_writer *w, tp_value value, tp_c_shape shape) {
    const tp_node *node = tp_node_of(w->fn, value);
    uint64_t bits;
    if (!tp_c_constant_lane(w->fn, value, 0, &bits))
        return repeated(w, shape, TP_C(w, "-%s", tp_c_arg(w, node, 0)));
    /* Arithmetic on a NaN could change its bits. */
    bool is_nan = shape.letter == 'f' &&
                  __builtin_isnan(tp_float_value(tp_kind_of(tp_leaf_of(node->type)), bits));
    if (node->op != TP_OP_CONST_DATA && !is_nan)
        return repeated(w, shape, lane_literal(w, shape, bits));
    const char *list = lane_literal(w, shape, bits);
    for (int lane = 1; lane < shape.lanes && tp_c_constant_lane(w->fn, value, lane, &bits); lane++)
        list = TP_C(w, "%s, %s", list, lane_literal(w, shape, bits));
    return TP_C(w, "((%s){%s})", tp_c_shape_type(w, shape), list);
}

const char *tp_c_convert_lanes(tp_c_writer *w, const char *x, tp_c_shape from, tp_c_shape to) {
    if (from.letter == to.letter && from.size == to.size)
        return x;
    bool has_float = from.letter == 'f' || to.letter == 'f';
    int narrow = from.size < to.size ? from.size : to.size;
    if (narrow < 4 && has_float) {
        tp_c_shape middle = {'i', 4, from.lanes};
        return tp_c_convert_lanes(w, tp_c_convert_lanes(w, x, from, middle), middle, to);
    }
    if (!has_float && from.size == to.size)
        return TP_C(w, "((%s)%s)", tp_c_shape_type(w, to), x);
    if (!has_float)
        return TP_C(w, "%s(%s)", tp_c_resize_helper(w, from, to), x);
    return TP_C(w, "__builtin_convertvector(%s, %s)", x, tp_c_shape_type(w, to));
}

const char *tp_c_vector(tp_c_writer *w, tp_value value, int mask_size) {
    const tp_node *node = tp_node_of(w->fn, value);
    tp_c_shape held = tp_c_held_shape(w, value), requested = held;
    requested.size = tp_c_is_mask(node->type) ? mask_size : held.size;
    return is_spelled_at_use(w->fn, node)
               ? spelled(w, value, requested)
               : tp_c_convert_lanes(w, TP_C(w, "v%u", value.id), held, requested);
}

/* From the stored shape to the held one, and back. */
static const char *from_stored(tp_c_writer *w, tp_value value, const char *x) {
    tp_c_shape stored = tp_c_stored_shape(tp_type_of(w->fn, value)),
               held = tp_c_held_shape(w, value);
    if (held.letter != 'i')
        return TP_C(w, "(%s)%s", tp_c_shape_type(w, held), x);
    return TP_C(w, "%s != 0", tp_c_convert_lanes(w, x, stored, held));
}

const char *tp_c_vector_passed(tp_c_writer *w, tp_value value) {
    const tp_type *type = tp_type_of(w->fn, value);
    const char *x = tp_c_vector(w, value, 1);
    return tp_c_is_mask(type) ? TP_C(w, "((%s)-%s)", tp_c_vector_type(w, type), x) : x;
}

const char *tp_c_vector_type(tp_c_writer *w, const tp_type *type) {
    return tp_c_shape_type(w, tp_c_stored_shape(type));
}

static const char *mask_arguments(tp_c_writer *w, tp_value mask, tp_c_shape shape) {
    uint64_t known = 0, bit;
    for (int lane = 0; lane < shape.lanes && tp_c_constant_lane(w->fn, mask, lane, &bit); lane++)
        known |= bit << lane;
    return TP_C(w, "%s, 0x%llxu", tp_c_vector(w, mask, shape.size), (unsigned long long)known);
}

static tp_c_shape offsets_shape(const tp_c_writer *w, tp_value offsets) {
    const tp_type *type = tp_type_of(w->fn, offsets);
    return tp_c_shape_as(tp_c_stored_shape(type),
                         tp_is(tp_leaf_of(type), TP_SIGNED_KINDS) ? 'i' : 'u');
}

static const char *offsets_of(tp_c_writer *w, tp_value offsets) {
    return TP_C(w, "((%s)%s)", tp_c_shape_type(w, offsets_shape(w, offsets)),
                tp_c_vector(w, offsets, 0));
}

static const char *loaded(tp_c_writer *w, const tp_node *node) {
    tp_c_shape shape = tp_c_stored_shape(node->type), bits = tp_c_shape_as(shape, 'u');
    const char *address = tp_c_arg(w, node, 0);
    if (node->op == TP_OP_LOAD)
        return TP_C(w, "*(%s_at *)%s", tp_c_shape_type(w, shape), address);
    if (node->op == TP_OP_LOAD_MASKED)
        return TP_C(w, "%s(%s, %s)", tp_c_masked_helper(w, false, bits), address,
                    mask_arguments(w, node->args[1], shape));
    return TP_C(w, "%s(%s, %s)", tp_c_gather_helper(w, bits, offsets_shape(w, node->args[1])),
                address, offsets_of(w, node->args[1]));
}

static void write_store(tp_c_writer *w, const tp_node *node) {
    tp_value value = node->args[node->op == TP_OP_STORE_LANES ? 2 : 1];
    tp_c_shape shape = tp_c_stored_shape(tp_type_of(w->fn, value)),
               bits = tp_c_shape_as(shape, 'u');
    const char *address = tp_c_arg(w, node, 0), *x = tp_c_vector_passed(w, value);
    if (node->op == TP_OP_STORE) {
        tp_c_line(w, "*(%s_at *)%s = %s;", tp_c_shape_type(w, shape), address, x);
        return;
    }
    if (node->op == TP_OP_STORE_STREAM) {
        tp_c_shape floats = {'f', 4, shape.size * shape.lanes / 4};
        tp_c_line(w, "%s(%s, (%s)%s);", tp_c_stream_helper(w, floats), address,
                  tp_c_shape_type(w, floats), x);
        return;
    }
    x = TP_C(w, "((%s)%s)", tp_c_shape_type(w, bits), x);
    if (node->op == TP_OP_STORE_MASKED) {
        tp_c_line(w, "%s(%s, %s, %s);", tp_c_masked_helper(w, true, bits), address, x,
                  mask_arguments(w, node->args[2], shape));
        return;
    }
    tp_c_line(w, "_Pragma(\"GCC unroll 8\") for (int i = 0; i < %d; i++)", shape.lanes);
    tp_c_line(w, "    if (%s[i])",
              tp_c_vector(w, node->args[3], tp_c_held_shape(w, node->args[3]).size));
    tp_c_line(w, "        *(tp_at_u%d *)TP_ELEMENT(%s, %s[i], %d) = %s[i];", 8 * shape.size,
              address, offsets_of(w, node->args[1]), shape.size, x);
}

/* Eight doubles are shuffled as integers: gcc 12 takes lanes 0, 1, 5, 5 of them with vpermilpd,
 * which cannot move a lane that far. */
static const char *shuffled(tp_c_writer *w, const tp_node *node, tp_c_shape held) {
    tp_ints lanes = node->aux.attrs->lists[0];
    tp_c_shape from = tp_c_held_shape(w, node->args[0]);
    const char *x = tp_c_vector(w, node->args[0], held.size),
               *y = tp_c_vector(w, node->args[1], held.size);
    /* gcc widens a vector of up to 8 bytes through memory, but repeats a number in registers. */
    int64_t gap = 0;
    if (held.lanes > from.lanes && held.size * from.lanes <= 8) {
        tp_c_shape words = {'u', held.size * from.lanes, held.lanes / from.lanes};
        const char *type = tp_c_shape_type(w, held);
        x = TP_C(w, "(%s)%s", type, repeated(w, words, x));
        y = TP_C(w, "(%s)%s", type, repeated(w, words, y));
        gap = held.lanes - from.lanes;
    }
    bool as_bits = held.letter == 'f' && held.size == 8 && (from.lanes >= 8 || held.lanes >= 8);
    const char *bits = as_bits ? TP_C(w, "(%s)", tp_c_shape_type(w, tp_c_shape_as(from, 'u'))) : "";
    const char *list = TP_C(w, "%s%s, %s%s", bits, x, bits, y);
    for (size_t i = 0; i < lanes.count; i++)
        list = TP_C(w, "%s, %d", list, (int)(lanes.at[i] + (lanes.at[i] >= from.lanes ? gap : 0)));
    const char *moved = TP_C(w, "__builtin_shufflevector(%s)", list);
    return as_bits ? TP_C(w, "(%s)%s", tp_c_shape_type(w, held), moved) : moved;
}

static const char *vector_expression(tp_c_writer *w, tp_value value, const tp_node *node) {
    tp_c_shape held = tp_c_held_shape(w, value);
    switch (node->op) {
    case TP_OP_ARG: return from_stored(w, value, TP_C(w, "a%d", (int)node->aux.number));
    case TP_OP_SELECT_N:
        return from_stored(w, value, TP_C(w, "%s_%d", tp_c_arg(w, node, 0), (int)node->aux.number));
    case TP_OP_COPY: return tp_c_vector(w, node->args[0], held.size);
    case TP_OP_BROADCAST: return repeated(w, held, tp_c_arg(w, node, 0));
    case TP_OP_SHUFFLE: return shuffled(w, node, held);
    case TP_OP_PERMUTE:
        return TP_C(w, "%s(%s, %s)", tp_c_permute_helper(w, held), tp_c_vector(w, node->args[0], 4),
                    tp_c_vector(w, node->args[1], 4));
    case TP_OP_LOAD:
    case TP_OP_LOAD_MASKED:
    case TP_OP_LOAD_LANES: return from_stored(w, value, loaded(w, node));
    default: return tp_op_is(node->op, TP_ELEMENTWISE) ? tp_c_vector_arithmetic(w, value) : NULL;
    }
}

static const char *scalar_expression(tp_c_writer *w, const tp_node *node) {
    if (node->op != TP_OP_LANE && node->op != TP_OP_ANY_LANE)
        return NULL;
    tp_c_shape shape = tp_c_held_shape(w, node->args[0]);
    const char *x = tp_c_vector(w, node->args[0], shape.size);
    return node->op == TP_OP_LANE ? TP_C(w, "%s[%d]", x, (int)node->aux.number)
                                  : TP_C(w, "%s(%s)", tp_c_any_helper(w, shape), x);
}

void tp_c_vector_op(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    if (node->op == TP_OP_STORE || node->op == TP_OP_STORE_MASKED ||
        node->op == TP_OP_STORE_LANES || node->op == TP_OP_STORE_STREAM) {
        write_store(w, node);
        return;
    }
    bool is_vector = tp_is_array(node->type);
    if (is_vector && is_spelled_at_use(w->fn, node))
        return;
    const char *expression =
        is_vector ? vector_expression(w, value, node) : scalar_expression(w, node);
    if (!expression)
        tp_c_refuse(w, value, "it does not apply to vectors");
    else
        tp_c_line(w, "%s v%u = %s;",
                  is_vector ? tp_c_shape_type(w, tp_c_held_shape(w, value))
                            : tp_c_word_type(node->type),
                  value.id, expression);
}

void tp_c_vector_declare(tp_c_writer *w, tp_value phi, const char *name) {
    tp_c_line(w, "%s %s;", tp_c_shape_type(w, tp_c_held_shape(w, phi)), name);
}

void tp_c_vector_assign(tp_c_writer *w, tp_value phi, const char *name, tp_value from) {
    tp_c_vector_move(w, phi, name, tp_c_vector(w, from, tp_c_held_shape(w, phi).size));
}

void tp_c_vector_move(tp_c_writer *w, tp_value phi, const char *name, const char *from) {
    (void)phi;
    tp_c_line(w, "%s = %s;", name, from);
}
