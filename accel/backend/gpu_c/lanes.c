/* The vectors, pointers, loads and stores of a GPU's kernel. */
#include "accel/backend/gpu_c/gpu.h"

#include "accel/backend/c/vector_value.h"
#include "accel/target/gpu_abi.h"

enum { MOST_MEMBERS = 4 }; /* of the vector types that both dialects have */

static int lanes_of(const tp_c_writer *w, tp_value value) {
    return (int)tp_count_of(tp_type_of(w->fn, value));
}

static const tp_type *leaf_of(const tp_c_writer *w, tp_value value) {
    return tp_leaf_of(tp_type_of(w->fn, value));
}

static const char *lane_of(tp_c_writer *w, tp_value value, int lane) {
    const tp_node *node = tp_node_of(w->fn, value);
    tp_kind kind = tp_word_kind(tp_leaf_of(node->type));
    uint64_t bits;
    if (!tp_is_array(node->type))
        return tp_c_value(w, value);
    if (tp_c_constant_lane(w->fn, value, lane, &bits))
        return tp_c_literal(w, kind, tp_wrap(kind, bits));
    return node->op == TP_OP_BROADCAST ? tp_c_arg(w, node, 0) : TP_C(w, "v%ul%d", value.id, lane);
}

static void define_lane(tp_c_writer *w, tp_value value, int lane, const char *expression) {
    tp_c_define(w, tp_c_word_type(leaf_of(w, value)), lane_of(w, value, lane), expression);
}

void tp_c_gpu_declare(tp_c_writer *w, tp_value phi, const char *name) {
    for (int lane = 0; lane < lanes_of(w, phi); lane++)
        tp_c_line(w, "%s %sl%d;", tp_c_word_type(leaf_of(w, phi)), name, lane);
}

void tp_c_gpu_assign(tp_c_writer *w, tp_value phi, const char *name, tp_value from) {
    for (int lane = 0; lane < lanes_of(w, phi); lane++)
        tp_c_line(w, "%sl%d = %s;", name, lane,
                  from.id ? lane_of(w, from, lane) : TP_C(w, "v%u_nextl%d", phi.id, lane));
}

static bool derives(tp_op op) {
    return op == TP_OP_OFF_PTR || op == TP_OP_PTR_INDEX || op == TP_OP_COPY;
}

/* Only pointers to global memory pass through phis, calls and numbers. */
static const char *space_of(const tp_c_writer *w, tp_value pointer) {
    const tp_node *node = tp_node_of(w->fn, pointer);
    while (derives(node->op))
        node = tp_node_of(w->fn, node->args[0]);
    bool is_shared =
        tp_is_kernel_entry(w->fn) && node->op == TP_OP_ARG && node->aux.number == TP_SHARED_PARAM;
    return node->op == TP_OP_LOCAL ? "TP_PRIVATE" : is_shared ? "TP_LOCAL" : "TP_GLOBAL";
}

static const char *type_in_memory(const tp_type *leaf) {
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"};
    int64_t size = tp_size_of(leaf);
    if (tp_is(leaf, TP_FLOAT_KINDS & ~TP_HALF_KINDS))
        return size == 4 ? "float" : "double";
    return integers[__builtin_ctzll((uint64_t)size)];
}

typedef struct access {
    const tp_node *node;
    tp_value value, offsets, mask; /* the last two may be none */
    const tp_type *leaf;
    const char *space;
} access;

static const char *element_at(tp_c_writer *w, const access *a, int lane) {
    const char *index = TP_C(w, "%d", lane);
    if (a->offsets.id)
        index = tp_c_signed(w, tp_word_kind(leaf_of(w, a->offsets)), lane_of(w, a->offsets, lane));
    return TP_C(w, "((%s tp_%s *)%s)[%s]", a->space, type_in_memory(a->leaf),
                tp_c_arg(w, a->node, 0), index);
}

/* The condition for some lanes, "" if it always holds; NULL if they differ. */
static const char *condition_of(tp_c_writer *w, const access *a, int first, int count) {
    const char *condition = a->mask.id ? lane_of(w, a->mask, first) : "1";
    for (int lane = first + 1; a->mask.id && lane < first + count; lane++)
        if (strcmp(condition, lane_of(w, a->mask, lane)) != 0)
            return NULL;
    return strcmp(condition, "1") ? TP_C(w, "if (%s) ", condition) : "";
}

static int width_at(tp_c_writer *w, const access *a, int first) {
    int aligned = 1 << ((const uint8_t *)w->vector_state)[a->node->args[0].id];
    int width = a->offsets.id ? 1 : aligned / (int)tp_size_of(a->leaf);
    while (width > 1 &&
           (width > MOST_MEMBERS || first % width || first + width > lanes_of(w, a->value) ||
            !condition_of(w, a, first, width)))
        width /= 2;
    return width ? width : 1;
}

static void write_wide(tp_c_writer *w, const access *a, bool stores, int first, int width) {
    const char *type = TP_C(w, "%s%d", type_in_memory(a->leaf), width),
               *place = TP_C(w, "((%s %s *)%s)[%d]", a->space, type, tp_c_arg(w, a->node, 0),
                             first / width);
    TP_TEXT(moves, &w->ctx->heap);
    for (int i = 0; i < width; i++) {
        const char *lane = lane_of(w, a->value, first + i), *member = TP_C(w, "t.%c", "xyzw"[i]);
        tp_text_format(&moves, " %s = %s;", stores ? member : lane, stores ? lane : member);
    }
    const char *condition = condition_of(w, a, first, width);
    if (stores)
        tp_c_line(w, "%s{ %s t;%s %s = t; }", condition, type, moves.at, place);
    else
        tp_c_line(w, "%s{ %s t = %s;%s }", condition, type, place, moves.at);
}

static void write_access(tp_c_writer *w, tp_value value, const tp_node *node) {
    bool stores = tp_op_is(node->op, TP_WRITES),
         scatters = node->op == TP_OP_LOAD_LANES || node->op == TP_OP_STORE_LANES,
         masks = node->op == TP_OP_LOAD_MASKED || (stores && node->op != TP_OP_STORE);
    access a = {
        node, stores ? node->args[1 + scatters] : value, scatters ? node->args[1] : TP_NO_VALUE,
        masks ? node->args[node->arg_count - 2] : TP_NO_VALUE, .space = space_of(w, node->args[0])};
    a.leaf = leaf_of(w, a.value);
    for (int lane = 0; !stores && lane < lanes_of(w, value); lane++)
        define_lane(w, value, lane, "0");
    for (int lane = 0, width; lane < lanes_of(w, a.value); lane += width) {
        const char *held = lane_of(w, a.value, lane), *element = element_at(w, &a, lane);
        width = width_at(w, &a, lane);
        if (width > 1)
            write_wide(w, &a, stores, lane, width);
        else
            tp_c_line(w, "%s%s = %s;", condition_of(w, &a, lane, 1), stores ? element : held,
                      stores ? held : element);
    }
}

static void write_pointer(tp_c_writer *w, tp_value value, const tp_node *node) {
    const char *address = NULL;
    if (node->op == TP_OP_LOCAL) {
        address = TP_C(w, "v%u_storage", value.id);
        tp_c_line(w, "char %s[%lld] TP_ALIGNED;", address,
                  (long long)tp_size_of(tp_elem_of(node->type)));
    } else {
        address = tp_c_address(w, node);
    }
    tp_c_define(w, TP_C(w, "%s char *", space_of(w, value)), tp_c_value(w, value), address);
}

static const char *lane_expression(tp_c_writer *w, const tp_node *node, int lane) {
    int given = lanes_of(w, node->args[0]);
    const char *args[3] = {"", "", ""};
    switch (node->op) {
    case TP_OP_COPY: return lane_of(w, node->args[0], lane);
    case TP_OP_LANE: return lane_of(w, node->args[0], (int)node->aux.number);
    case TP_OP_SHUFFLE:
        lane = (int)node->aux.attrs->lists[0].at[lane];
        return lane_of(w, node->args[lane / given], lane % given);
    case TP_OP_ANY_LANE:
        for (int each = 0; each < given; each++)
            args[0] =
                TP_C(w, "%s%s%s", args[0], each ? " | " : "", lane_of(w, node->args[0], each));
        return args[0];
    default:
        for (uint32_t i = 0; i < node->arg_count; i++)
            args[i] = lane_of(w, node->args[i], lane);
        return tp_c_scalar_op(w, node->op, tp_leaf_of(node->type), leaf_of(w, node->args[0]), args);
    }
}

bool tp_c_takes_space(const tp_node *node) {
    return node->op == TP_OP_LOAD || node->op == TP_OP_STORE || node->op == TP_OP_LOCAL ||
           (derives(node->op) && tp_is(node->type, TP_POINTER_KINDS));
}

void tp_c_gpu_value(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    if (tp_op_is(node->op, TP_READS | TP_WRITES))
        write_access(w, value, node);
    else if (tp_is(node->type, TP_POINTER_KINDS))
        write_pointer(w, value, node);
    else if (node->arg_count && node->op != TP_OP_BROADCAST)
        for (int lane = 0; lane < lanes_of(w, value); lane++)
            define_lane(w, value, lane, lane_expression(w, node, lane));
}
