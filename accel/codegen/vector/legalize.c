/* Splits vectors that are wider than the target's into legal pieces.
 *
 * A kernel uses wide vectors to interleave several dependency chains: the pieces of one op are
 * adjacent, so the processor sees all chains early. It also lets bytes fill a register in a loop
 * that has wider types too. */
#include <assert.h>

#include "accel/codegen/vector/builder.h"
#include "accel/transform/cluster/rebuild.h"
#include "ssa/pass/pass.h"

typedef struct splitter {
    tp_vector_builder vb;
    tp_rebuilder *r;
    uint32_t *widths;   /* by old value: the lanes of each piece, or 0 for a scalar */
    tp_value **parts;   /* by old value, if it has several */
    tp_variable **phis; /* likewise */
} splitter;

static bool is_vector(const tp_type *type) {
    return tp_is_array(type) && tp_rank_of(type) == 1 && tp_is(tp_leaf_of(type), TP_SCALAR_KINDS);
}

static uint32_t count_lanes(const tp_func *fn, tp_value value) {
    return (uint32_t)tp_count_of(tp_type_of(fn, value));
}

/* These are rematerialized, at any width, for each use. */
static bool is_rematerialized(tp_op op) {
    return op == TP_OP_ZERO || op == TP_OP_CONST_DATA || op == TP_OP_BROADCAST;
}

static bool is_contiguous(tp_op op) {
    return op == TP_OP_LOAD || op == TP_OP_STORE || op == TP_OP_LOAD_MASKED ||
           op == TP_OP_STORE_MASKED || op == TP_OP_STORE_STREAM;
}

static bool is_lanewise(tp_op op) {
    return tp_op_is(op, TP_ELEMENTWISE) || is_contiguous(op) || op == TP_OP_LOAD_LANES ||
           op == TP_OP_STORE_LANES;
}

/* Pieces are taken apart where an op needs narrower ones, and never put together. */
static uint32_t choose_width(const splitter *s, const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    uint32_t width = s->widths[value.id];
    for (uint32_t i = 0; i < node->arg_count; i++) {
        uint32_t operand_width = s->widths[node->args[i].id];
        bool binds = node->op != TP_OP_SHUFFLE || operand_width < count_lanes(fn, node->args[i]) ||
                     width < count_lanes(fn, value);
        if (operand_width && binds && (!width || operand_width < width))
            width = operand_width;
    }
    return width;
}

/* False if no vector is too wide. */
static bool find_widths(splitter *s, const tp_func *fn) {
    bool changed = false;
    for (uint32_t id = 1; id < fn->node_count; id++) {
        const tp_type *type = fn->nodes[id].type;
        if (!fn->nodes[id].block.id || !is_vector(type))
            continue;
        int64_t max_lanes = s->vb.lowering->target->vector_bytes / tp_size_of(tp_leaf_of(type));
        s->widths[id] = (uint32_t)tp_min(tp_count_of(type), max_lanes);
        changed |= tp_count_of(type) > max_lanes;
    }
    bool splits = changed;
    while (changed) {
        changed = false;
        for (tp_value value = {1}; value.id < fn->node_count; value.id++) {
            uint32_t width = s->widths[value.id] ? choose_width(s, fn, value) : 0;
            changed |= width != s->widths[value.id];
            s->widths[value.id] = width;
            /* Loading narrow pieces costs less than taking a vector apart. */
            const tp_node *node = tp_node_of(fn, value);
            if (width && node->op == TP_OP_CONVERT && tp_op_of(fn, node->args[0]) == TP_OP_LOAD) {
                changed |= width != s->widths[node->args[0].id];
                s->widths[node->args[0].id] = width;
            }
        }
    }
    return splits;
}

static const tp_type *get_part_type(splitter *s, tp_value value, uint32_t lanes) {
    return tp_get_vector_type(&s->vb, tp_leaf_of(tp_type_of(s->r->old, value)), lanes);
}

/* `count` lanes of an old value, from a multiple of `count` on. */
static tp_value extract_lanes(splitter *s, tp_value value, uint32_t first, uint32_t count) {
    tp_vector_builder *vb = &s->vb;
    const tp_node *node = tp_node_of(s->r->old, value);
    const tp_type *type = get_part_type(s, value, count);
    if (node->op == TP_OP_ZERO)
        return tp_build_zero(vb->b, type);
    if (node->op == TP_OP_BROADCAST)
        return tp_splat_lanes(vb, s->r->made[node->args[0].id], count);
    if (node->op == TP_OP_CONST_DATA)
        return tp_build_vector_data(
            vb, type, (const char *)node->aux.blob->bytes + first * tp_size_of(tp_leaf_of(type)));
    uint32_t width = s->parts[value.id] ? s->widths[value.id] : count_lanes(s->r->old, value);
    if (count > width)
        return tp_build_strided_shuffle(vb, extract_lanes(s, value, first, count / 2),
                                        extract_lanes(s, value, first + count / 2, count / 2), 0, 1,
                                        count);
    tp_value part_value =
        s->parts[value.id] ? s->parts[value.id][first / width] : s->r->made[value.id];
    return tp_build_strided_shuffle(vb, part_value, part_value, first % width, 1, count);
}

static tp_value build_op_part(splitter *s, const tp_node *node, uint32_t first, uint32_t width) {
    tp_vector_builder *vb = &s->vb;
    const tp_func *old = s->r->old;
    tp_value args[4] = {};
    uint32_t count = node->arg_count - tp_op_is(node->op, TP_READS | TP_WRITES);
    for (uint32_t i = 0; i < count; i++)
        args[i] = s->widths[node->args[i].id] ? extract_lanes(s, node->args[i], first, width)
                                              : s->r->made[node->args[i].id];
    bool stores = tp_is_mem(node->type);
    const tp_type *element_type = tp_leaf_of(stores ? tp_type_of(old, node->args[1]) : node->type);
    const tp_type *type = stores ? NULL : tp_get_vector_type(vb, element_type, width);
    if (!is_contiguous(node->op))
        return tp_build(vb->b, node->op, type, args, count, node->aux);
    tp_value address = tp_build(vb->b, TP_OP_OFF_PTR, tp_type_pointer(vb->ctx, element_type), args,
                                1, (tp_aux){.number = first * tp_size_of(element_type)});
    tp_value mask = args[1 + stores];
    uint64_t live = tp_get_all_lanes_mask(width);
    if (mask.id && tp_get_constant_mask(vb, mask, &live) && !live)
        return stores ? TP_NO_VALUE : tp_build_zero(vb->b, type);
    if (mask.id &&
        !(tp_get_constant_mask(vb, mask, &live) && live == tp_get_all_lanes_mask(width))) {
        args[0] = address;
        return tp_build(vb->b, node->op, type, args, count, node->aux);
    }
    if (!stores)
        return tp_build_load(vb->b, type, address);
    bool streams = node->op == TP_OP_STORE_STREAM && width * tp_size_of(element_type) >= 16;
    tp_build(vb->b, streams ? node->op : TP_OP_STORE, NULL, TP_ARGS(address, args[1]), TP_NO_AUX);
    return TP_NO_VALUE;
}

/* Shuffles in one piece of the sources after another, each lane going straight to its final index.
 */
static tp_value build_shuffle_part(splitter *s, const tp_node *node, uint32_t first,
                                   uint32_t width) {
    const int64_t *sources = tp_get_dimensions(node).at + first;
    uint32_t operand_width = count_lanes(s->r->old, node->args[0]);
    uint32_t span = (uint32_t)tp_min(s->widths[node->args[0].id], s->widths[node->args[1].id]);
    int64_t lane_indices[TP_MAX_LANES] = {};
    tp_value merged = TP_NO_VALUE;
    uint32_t joined = 0;
    for (uint64_t left = tp_get_all_lanes_mask(width); left; joined++) {
        int64_t start = sources[__builtin_ctzll(left)] / span * span;
        tp_value source = extract_lanes(s, node->args[start >= operand_width],
                                        (uint32_t)start % operand_width, span);
        for (uint32_t lane = 0; lane < width; lane++) {
            if (sources[lane] / span * span == start) {
                lane_indices[lane] = sources[lane] - start + (joined ? span : 0);
                left &= ~(UINT64_C(1) << lane);
            } else if (joined > 1) {
                lane_indices[lane] = lane;
            }
        }
        if (left && !joined)
            merged = source;
        else
            merged = tp_build_shuffle(&s->vb, joined ? merged : source, source, lane_indices,
                                      left ? span : width);
    }
    return merged;
}

static tp_value build_any_lane(splitter *s, tp_value mask) {
    uint32_t width = s->widths[mask.id];
    tp_value any = extract_lanes(s, mask, 0, width);
    for (uint32_t first = width; first < count_lanes(s->r->old, mask); first += width)
        any = tp_lower_binary(&s->vb, TP_OP_OR, any, extract_lanes(s, mask, first, width));
    return tp_build_unary(s->vb.b, TP_OP_ANY_LANE, any);
}

/* A table that is wider than the target's vectors is read from the stack. */
static tp_value build_permute_part(splitter *s, const tp_node *node, uint32_t first,
                                   uint32_t width) {
    tp_vector_builder *vb = &s->vb;
    uint32_t lanes = (uint32_t)tp_count_of(node->type);
    const tp_type *element_type = tp_leaf_of(node->type);
    tp_value slot =
        tp_build(vb->b, TP_OP_LOCAL, tp_type_pointer(vb->ctx, node->type), NULL, 0, TP_NO_AUX);
    tp_value table = tp_offset_pointer(vb, slot, element_type, 0);
    for (uint32_t lane = 0; lane < lanes; lane += width)
        tp_build_store(vb->b, tp_build_element_address(vb, table, TP_NO_VALUE, lane),
                       extract_lanes(s, node->args[0], lane, width));
    tp_value indices =
        tp_lower_immediate(vb, TP_OP_AND, extract_lanes(s, node->args[1], first, width), lanes - 1);
    return tp_build(vb->b, TP_OP_LOAD_LANES, tp_get_vector_type(vb, element_type, width),
                    TP_ARGS(table, indices), TP_NO_AUX);
}

static bool is_split(const splitter *s, tp_value value) {
    return s->widths[value.id] && s->widths[value.id] < count_lanes(s->r->old, value);
}

static void split_op(splitter *s, tp_value value) {
    const tp_func *old = s->r->old;
    const tp_node *node = tp_node_of(old, value);
    uint32_t width = choose_width(s, old, value);
    uint32_t lanes = count_lanes(old, tp_is_mem(node->type) ? node->args[1] : value);
    tp_value *parts = s->parts[value.id] = TP_NEW(s->r->arena, tp_value, lanes / width);
    for (uint32_t i = 0; i < lanes / width; i++)
        parts[i] = node->op == TP_OP_PHI       ? tp_build_get(s->vb.b, s->phis[value.id][i])
                   : node->op == TP_OP_SHUFFLE ? build_shuffle_part(s, node, i * width, width)
                   : node->op == TP_OP_PERMUTE ? build_permute_part(s, node, i * width, width)
                                               : build_op_part(s, node, i * width, width);
    s->r->made[value.id] = lanes == width ? *parts : TP_NO_VALUE;
}

static bool take_value(tp_rebuilder *r, tp_value value) {
    splitter *s = r->state;
    const tp_node *node = tp_node_of(r->old, value);
    bool is_touched = is_split(s, value);
    for (uint32_t i = 0; i < node->arg_count && node->op != TP_OP_PHI; i++)
        is_touched |= is_split(s, node->args[i]);
    s->vb.b = r->b;
    if (!is_touched || is_rematerialized(node->op))
        return is_touched;
    tp_builder_set_pos(r->b, node->pos);
    if (node->op == TP_OP_LANE) {
        r->made[value.id] = extract_lanes(s, node->args[0], (uint32_t)node->aux.number, 1);
    } else if (node->op == TP_OP_ANY_LANE) {
        r->made[value.id] = build_any_lane(s, node->args[0]);
    } else {
        assert(node->op == TP_OP_PHI || node->op == TP_OP_SHUFFLE || node->op == TP_OP_PERMUTE ||
               is_lanewise(node->op));
        split_op(s, value);
    }
    return true;
}

static void take_edge(tp_rebuilder *r, tp_block from, tp_edge to, tp_value *passed) {
    (void)from;
    splitter *s = r->state;
    s->vb.b = r->b;
    TP_EACH_PHI(phi, r->old, to.block) {
        if (!is_split(s, phi))
            continue;
        uint32_t width = s->widths[phi.id], count = count_lanes(r->old, phi) / width;
        if (!s->phis[phi.id]) {
            s->phis[phi.id] = TP_NEW(r->arena, tp_variable, count);
            for (uint32_t i = 0; i < count; i++)
                s->phis[phi.id][i] = tp_builder_new_variable(r->b, get_part_type(s, phi, width));
        }
        for (uint32_t i = 0; i < count; i++)
            tp_build_set(r->b, s->phis[phi.id][i],
                         extract_lanes(s, tp_arg_of(r->old, phi, to.index), i * width, width));
        /* The whole phi is never read. */
        passed[phi.id] = tp_build_zero(r->b, tp_type_of(r->old, phi));
    }
}

tp_status tp_split_vectors(tp_lowering *lowering, tp_func *fn) {
    TP_SCRATCH(arena, &fn->ctx->heap);
    tp_rebuilder r = {.fn = fn, .take_value = take_value, .take_edge = take_edge};
    splitter s = {{lowering, fn->ctx, fn, NULL},
                  &r,
                  TP_NEW(&arena, uint32_t, fn->node_count),
                  TP_NEW(&arena, tp_value *, fn->node_count),
                  TP_NEW(&arena, tp_variable *, fn->node_count)};
    r.state = &s;
    if (!find_widths(&s, fn))
        return TP_OK;
    TP_TRY(tp_rebuild_function(&r));
    static const tp_pass_id cleanup_passes[] = {TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_fuse};
    fn->settled_passes = 0;
    tp_func_run_passes(fn, cleanup_passes, TP_LENGTH(cleanup_passes));
    return TP_OK;
}
