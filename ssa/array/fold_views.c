/* Rules for the ops that move elements. They drop what moves nothing, merge views of views, and
 * carry a Broadcast outwards, so that what lies inside it stays small. */
#include "ssa/array/eval.h"
#include "ssa/array/fold.h"

/* A node of one array, beside that array's own node. */
typedef struct view {
    tp_arrays a;
    const tp_node *node;
    tp_value x;
    tp_node inner;
    tp_dims from, to;
} view;

static tp_ints list_of(const tp_node *node, int index) {
    return node->aux.attrs->lists[index];
}

/* The dimensions that are longer than 1. */
static tp_dims long_dims(const tp_dims *shape) {
    tp_dims dims = {};
    for (uint32_t d = 0; d < shape->rank; d++)
        if (shape->at[d] != 1)
            tp_dims_push(&dims, d);
    return dims;
}

/* Broadcasts `x` with its dimension i going to dims[i]; those of length 1 may go anywhere. */
static tp_value rebroadcast(tp_arrays a, tp_value x, const tp_dims *shape, const tp_dims *dims) {
    tp_dims from = tp_value_shape(a, x), kept = long_dims(&from);
    tp_dims squeezed = tp_dims_pick(&from, tp_dims_list(&kept));
    tp_dims places = tp_dims_pick(dims, tp_dims_list(&kept));
    return tp_build_broadcast(a, tp_build_reshape(a, x, &squeezed), shape, tp_dims_list(&places));
}

/* The inner Broadcast or Iota, with each dimension d of its result moved to places[d]. */
static tp_value relabel_inner(const view *v, const tp_dims *places) {
    if (v->inner.op == TP_OP_IOTA)
        return tp_build_iota(v->a, tp_leaf_of(v->inner.type), &v->to,
                             places->at[v->inner.aux.number]);
    if (v->inner.op != TP_OP_BROADCAST)
        return TP_NO_VALUE;
    tp_dims dims = tp_dims_pick(places, list_of(&v->inner, 0));
    return rebroadcast(v->a, v->inner.args[0], &v->to, &dims);
}

/* Whether a Broadcast only inserts dimensions of length 1. */
static bool keeps_order(const tp_func *fn, const tp_node *broadcast) {
    return tp_count_of(broadcast->type) == tp_count_of(tp_type_of(fn, broadcast->args[0])) &&
           tp_ascends(list_of(broadcast, 0));
}

static tp_value fold_broadcast(const view *v) {
    if (v->inner.op == TP_OP_RESHAPE && keeps_order(v->a.fn, v->node) &&
        tp_same(tp_type_of(v->a.fn, v->inner.args[0]), v->node->type))
        return v->inner.args[0];
    tp_dims dims = tp_dims_join((tp_dims){}, list_of(v->node, 0));
    if (v->from.rank && tp_dims_product(&v->from) == 1)
        return rebroadcast(v->a, v->x, &v->to, &dims);
    if (v->from.rank != v->to.rank || tp_dims_product(&v->from) != tp_dims_product(&v->to))
        return relabel_inner(v, &dims);
    tp_dims order = dims;
    for (uint32_t d = 0; d < dims.rank; d++)
        order.at[dims.at[d]] = d;
    return tp_build_transpose(v->a, v->x, tp_dims_list(&order));
}

static tp_value fold_reshape(const view *v) {
    if (tp_dims_equal(&v->from, &v->to))
        return v->x;
    if (v->inner.op == TP_OP_RESHAPE ||
        (v->inner.op == TP_OP_BROADCAST && keeps_order(v->a.fn, &v->inner)))
        return tp_build_reshape(v->a, v->inner.args[0], &v->to);

    tp_dims from = long_dims(&v->from), to = long_dims(&v->to), places = {.rank = v->from.rank};
    for (uint32_t i = 0; i < from.rank; i++) {
        if (i >= to.rank || v->from.at[from.at[i]] != v->to.at[to.at[i]])
            return TP_NO_VALUE;
        places.at[from.at[i]] = to.at[i];
    }
    if (from.rank == v->from.rank)
        return tp_build_broadcast(v->a, v->x, &v->to, tp_dims_list(&places));
    return relabel_inner(v, &places);
}

static tp_value fold_transpose(const view *v) {
    tp_ints order = list_of(v->node, 0);
    tp_dims places = v->from, moved = {};
    for (uint32_t d = 0; d < v->to.rank; d++) {
        places.at[order.at[d]] = d;
        if (v->to.at[d] != 1)
            tp_dims_push(&moved, order.at[d]);
    }
    if (tp_ascends(tp_dims_list(&moved)))
        return tp_build_reshape(v->a, v->x, &v->to);
    if (v->inner.op != TP_OP_TRANSPOSE)
        return relabel_inner(v, &places);
    tp_dims first = tp_dims_join((tp_dims){}, list_of(&v->inner, 0));
    tp_dims both = tp_dims_pick(&first, order);
    return tp_build_transpose(v->a, v->inner.args[0], tp_dims_list(&both));
}

static tp_value fold_reverse(const view *v) {
    tp_dims longer = long_dims(&v->from);
    uint64_t given = tp_dim_set(list_of(v->node, 0)),
             set = given & tp_dim_set(tp_dims_list(&longer));
    bool twice = v->inner.op == TP_OP_REVERSE;
    if (!set)
        return v->x;
    if (!twice && set == given && tp_ascends(list_of(v->node, 0)))
        return TP_NO_VALUE;
    tp_dims dims =
        tp_dims_outside(v->to.rank, ~(twice ? set ^ tp_dim_set(list_of(&v->inner, 0)) : set));
    return tp_build_reverse(v->a, twice ? v->inner.args[0] : v->x, tp_dims_list(&dims));
}

static tp_value section_of_broadcast(const view *v, tp_dims start, tp_dims step) {
    tp_ints dims = list_of(&v->inner, 0);
    tp_dims source = tp_value_shape(v->a, v->inner.args[0]), shape = tp_dims_pick(&v->to, dims);
    start = tp_dims_pick(&start, dims);
    step = tp_dims_pick(&step, dims);
    for (uint32_t d = 0; d < source.rank; d++)
        if (source.at[d] == 1) {
            start.at[d] = 0;
            shape.at[d] = 1;
        }
    tp_value part = tp_build_section(v->a, v->inner.args[0], &shape, &start, &step);
    return tp_build_broadcast(v->a, part, &v->to, dims);
}

/* A section that lies within one piece. */
static tp_value section_of_concat(const view *v, tp_dims start, tp_dims step) {
    int64_t dim = v->inner.aux.number, span = (v->to.at[dim] - 1) * step.at[dim];
    for (uint32_t i = 0; i < v->inner.arg_count && start.at[dim] >= 0; i++) {
        int64_t length = tp_value_shape(v->a, v->inner.args[i]).at[dim];
        if (start.at[dim] + span < length)
            return tp_build_section(v->a, v->inner.args[i], &v->to, &start, &step);
        start.at[dim] -= length;
    }
    return TP_NO_VALUE;
}

static tp_value fold_section(const view *v) {
    tp_dims start = tp_dims_join((tp_dims){}, list_of(v->node, 0));
    tp_dims step = tp_dims_join((tp_dims){}, list_of(v->node, 1));
    if (tp_dims_equal(&v->from, &v->to))
        return v->x;
    if (v->inner.op == TP_OP_BROADCAST)
        return section_of_broadcast(v, start, step);
    if (v->inner.op == TP_OP_CONCAT)
        return section_of_concat(v, start, step);
    if (v->inner.op != TP_OP_SECTION)
        return TP_NO_VALUE;
    for (uint32_t d = 0; d < start.rank; d++) {
        int64_t inner_step = list_of(&v->inner, 1).at[d];
        start.at[d] = list_of(&v->inner, 0).at[d] + start.at[d] * inner_step;
        step.at[d] = v->to.at[d] == 1 ? 1 : step.at[d] * inner_step;
    }
    return tp_build_section(v->a, v->inner.args[0], &v->to, &start, &step);
}

static tp_value fold_dynamic_section(const view *v) {
    tp_dims start = tp_dims_filled(v->to.rank, 0), step = tp_dims_filled(v->to.rank, 1);
    for (uint32_t d = 0; d < start.rank; d++) {
        tp_node index = tp_source_node(v->a.fn, v->node->args[1 + d]);
        if (index.op == TP_OP_CONST)
            start.at[d] =
                tp_clamp_start(tp_start_from_bits(tp_word_kind(index.type), index.aux.bits),
                               v->to.at[d], v->from.at[d]);
        else if (v->to.at[d] != v->from.at[d])
            return TP_NO_VALUE;
    }
    return tp_build_section(v->a, v->x, &v->to, &start, &step);
}

/* A Pad that adds nothing is a Section. */
static tp_value fold_pad(const view *v) {
    if (!tp_dims_product(&v->from) ||
        tp_splat_of(v->a.fn, v->x).id == tp_skip_copies(v->a.fn, v->node->args[1]).id)
        return tp_build_splat(v->a, v->node->args[1], &v->to);
    tp_dims start = v->from, step = tp_dims_filled(v->to.rank, 1);
    for (uint32_t d = 0; d < start.rank; d++) {
        start.at[d] = -list_of(v->node, 0).at[d];
        if (start.at[d] < 0 || start.at[d] > v->from.at[d] - v->to.at[d] ||
            (list_of(v->node, 1).at[d] && v->from.at[d] > 1))
            return TP_NO_VALUE;
    }
    return tp_build_section(v->a, v->x, &v->to, &start, &step);
}

/* Whether the pieces of a Concat are consecutive sections that cover one array. */
static bool rejoins_sections(const view *v) {
    if (v->inner.op != TP_OP_SECTION)
        return false;
    tp_value whole = tp_skip_copies(v->a.fn, v->inner.args[0]);
    tp_dims start = tp_dims_filled(v->to.rank, 0);
    for (uint32_t i = 0; i < v->node->arg_count; i++) {
        tp_node piece = tp_source_node(v->a.fn, v->node->args[i]);
        if (piece.op != TP_OP_SECTION || tp_skip_copies(v->a.fn, piece.args[0]).id != whole.id)
            return false;
        for (uint32_t d = 0; d < start.rank; d++)
            if (list_of(&piece, 0).at[d] != start.at[d] || list_of(&piece, 1).at[d] != 1)
                return false;
        start.at[v->node->aux.number] += tp_shape_of(piece.type).at[v->node->aux.number];
    }
    return tp_same(tp_type_of(v->a.fn, whole), v->node->type);
}

static tp_value fold_concat(const view *v) {
    if (rejoins_sections(v))
        return v->inner.args[0];
    TP_SCRATCH(scratch, &v->a.fn->ctx->heap);
    tp_value *pieces = TP_NEW(&scratch, tp_value, v->node->arg_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < v->node->arg_count; i++)
        if (tp_count_of(tp_type_of(v->a.fn, v->node->args[i])))
            pieces[count++] = v->node->args[i];
    return count == 1                   ? pieces[0]
           : count < v->node->arg_count ? tp_build_concat(v->a, pieces, count, v->node->aux.number)
                                        : TP_NO_VALUE;
}

static tp_value fold_shuffle(const view *v) {
    tp_ints lanes = list_of(v->node, 0);
    int64_t width = v->from.at[0];
    if ((int64_t)lanes.count != width || lanes.at[0] % width)
        return TP_NO_VALUE;
    for (int64_t i = 1; i < width; i++)
        if (lanes.at[i] != lanes.at[0] + i)
            return TP_NO_VALUE;
    return v->node->args[lanes.at[0] / width];
}

/* Whether every element of the result is one of the first argument. */
static bool only_reads_first(tp_op op) {
    return op == TP_OP_RESHAPE || op == TP_OP_TRANSPOSE || op == TP_OP_REVERSE ||
           op == TP_OP_SECTION || op == TP_OP_DYNAMIC_SECTION || op == TP_OP_LANE ||
           op == TP_OP_ANY_LANE;
}

tp_value tp_fold_view(tp_arrays a, const tp_node *node) {
    view v = {.a = a, .node = node, .to = tp_shape_of(node->type)};
    if (node->op == TP_OP_IOTA)
        return v.to.at[node->aux.number] == 1 ? tp_build_int(a.b, node->type, 0) : TP_NO_VALUE;
    v.x = tp_skip_copies(a.fn, node->args[0]);
    v.inner = *tp_node_of(a.fn, v.x);
    v.from = tp_shape_of(v.inner.type);
    tp_value element = tp_splat_of(a.fn, v.x);
    if (element.id && only_reads_first(node->op))
        return tp_build_splat(a, element, &v.to);

    switch (node->op) {
    case TP_OP_BROADCAST:
        return !v.to.rank                  ? v.x
               : element.id && v.from.rank ? tp_build_splat(a, element, &v.to)
                                           : fold_broadcast(&v);
    case TP_OP_RESHAPE: return fold_reshape(&v);
    case TP_OP_TRANSPOSE: return fold_transpose(&v);
    case TP_OP_REVERSE: return fold_reverse(&v);
    case TP_OP_SECTION: return fold_section(&v);
    case TP_OP_DYNAMIC_SECTION: return fold_dynamic_section(&v);
    case TP_OP_PAD: return fold_pad(&v);
    case TP_OP_CONCAT: return fold_concat(&v);
    case TP_OP_SHUFFLE: return fold_shuffle(&v);
    case TP_OP_DYNAMIC_UPDATE: {
        int64_t count = tp_count_of(tp_type_of(a.fn, node->args[1]));
        return !count ? v.x : count == tp_count_of(node->type) ? node->args[1] : TP_NO_VALUE;
    }
    default: return TP_NO_VALUE;
    }
}
