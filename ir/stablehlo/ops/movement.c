/* The ops that move elements. Their dynamic forms take from operands what the others take from
 * attributes, and those operands are constants by the time they get here. */
#include "ir/stablehlo/ops/math.h"

static uint32_t operand_rank(const tp_importer *m) {
    return tp_hlo_shape(m, m->in->re).rank;
}

static tp_hlo_parts all_operands(const tp_importer *m) {
    tp_hlo_parts parts = {};
    tp_hlo_flatten(m, tp_hlo_operands(m), &parts);
    return parts;
}

/* A number for each dimension of the first operand, from operand `index` if there is one. */
static tp_dims sizes(const tp_importer *m, uint32_t index, const char *names, int64_t fallback) {
    if (index >= m->in_count)
        return tp_hlo_sizes(m, names, operand_rank(m), fallback);
    return tp_hlo_sizes_from(m, "an operand", tp_hlo_known_ints(m, m->in[index].re),
                             operand_rank(m));
}

static tp_value broadcast_in_dim(const tp_importer *m) {
    tp_dims shape = tp_hlo_result_shape(m, 1);
    tp_dims dims = tp_hlo_dims(m, "dims|broadcast_dimensions", shape.rank);
    return tp_build_broadcast(m->a, m->in->re, &shape, tp_dims_list(&dims));
}

static tp_value broadcast_outer(const tp_importer *m) {
    tp_dims own = tp_hlo_shape(m, m->in->re);
    uint32_t rank = tp_hlo_declared(m, 0)->count;
    TP_HLO_REQUIRE(m, rank >= own.rank, "the result has too few dimensions");
    tp_dims shape = tp_dims_join(tp_hlo_sizes(m, "sizes|broadcast_sizes", rank - own.rank, -1),
                                 tp_dims_list(&own));
    tp_dims dims = tp_dims_range(rank - own.rank, rank);
    return tp_build_broadcast(m->a, m->in->re, &shape, tp_dims_list(&dims));
}

static tp_value reshape(const tp_importer *m) {
    tp_dims shape = tp_hlo_result_shape(m, 1);
    return tp_build_reshape(m->a, m->in->re, &shape);
}

static tp_value transpose(const tp_importer *m) {
    tp_dims order = tp_hlo_dims(m, "dims|permutation", operand_rank(m));
    return tp_build_transpose(m->a, m->in->re, tp_dims_list(&order));
}

static tp_value reverse(const tp_importer *m) {
    tp_dims dims = tp_hlo_required_dims(m, "dims|dimensions", operand_rank(m));
    return tp_build_reverse(m->a, m->in->re, tp_dims_list(&dims));
}

static int64_t named_dim(const tp_importer *m) {
    return tp_hlo_dim(m, tp_hlo_int(m, "dim|dimension"), operand_rank(m));
}

static tp_value concatenate(const tp_importer *m) {
    return tp_build_concat(m->a, all_operands(m).at, m->in_count, named_dim(m));
}

static tp_value pad(const tp_importer *m) {
    tp_dims low = sizes(m, 2, "low|edge_padding_low", -1);
    tp_dims high = sizes(m, 3, "high|edge_padding_high", -1);
    tp_dims gap = sizes(m, 4, "interior|interior_padding", 0);
    return tp_hlo_pad(m, m->in[0].re, m->in[1].re, &low, &high, &gap);
}

static tp_value strided(const tp_importer *m, tp_value x, tp_dims start, tp_dims limit) {
    tp_dims step = sizes(m, 3, "strides", 1), shape = tp_hlo_shape(m, x);
    for (uint32_t d = 0; d < shape.rank; d++) {
        TP_HLO_REQUIRE(m,
                       start.at[d] >= 0 && start.at[d] <= limit.at[d] &&
                           limit.at[d] <= shape.at[d] && step.at[d] > 0,
                       "the range of dimension %u is not within the operand", d);
        shape.at[d] = (limit.at[d] - start.at[d] + step.at[d] - 1) / step.at[d];
    }
    return tp_build_section(m->a, x, &shape, &start, &step);
}

static tp_value slice(const tp_importer *m) {
    return strided(m, m->in->re, sizes(m, 1, "start_indices", -1),
                   sizes(m, 2, "limit_indices", -1));
}

static tp_value dynamic_slice(const tp_importer *m) {
    tp_dims shape = tp_hlo_sizes(m, "sizes|slice_sizes", operand_rank(m), -1);
    return tp_build_shaped(m->a, TP_OP_DYNAMIC_SECTION, &shape, all_operands(m).at, m->in_count,
                           (tp_attrs){});
}

static tp_value dynamic_update_slice(const tp_importer *m) {
    tp_dims shape = tp_hlo_shape(m, m->in->re);
    return tp_build_shaped(m->a, TP_OP_DYNAMIC_UPDATE, &shape, all_operands(m).at, m->in_count,
                           (tp_attrs){});
}

/* `size`, where the limit was built as start + size; or none. */
static tp_value distance(const tp_importer *m, tp_value start, tp_value limit) {
    tp_node from = *tp_node_of(m->a.fn, start), to = *tp_node_of(m->a.fn, limit);
    if (start.id == limit.id)
        return integer(m, start, 0);
    if (to.op == TP_OP_ADD && (to.args[0].id == start.id || to.args[1].id == start.id))
        return to.args[to.args[0].id == start.id];
    if (from.op == TP_OP_ADD && to.op == TP_OP_ADD && from.args[0].id == to.args[0].id)
        return sub(m, to.args[1], from.args[1]);
    if (from.op != TP_OP_BROADCAST || to.op != TP_OP_BROADCAST || from.aux.bits != to.aux.bits)
        return TP_NO_VALUE;
    tp_dims shape = tp_shape_of(to.type);
    return tp_build_broadcast(m->a, distance(m, from.args[0], to.args[0]), &shape,
                              to.aux.attrs->lists[0]);
}

/* The start may depend on data, as long as the size does not. */
static tp_value real_dynamic_slice(const tp_importer *m) {
    tp_value x = m->in[0].re, start = m->in[1].re;
    if (tp_constant_bytes(m->a.fn, start, m->arena))
        return slice(m);
    uint32_t rank = operand_rank(m);
    tp_dims starts = tp_hlo_shape(m, start), list = tp_dims_filled(1, rank);
    TP_HLO_REQUIRE(m, tp_dims_equal(&starts, &list), "it needs a start for each dimension");
    tp_dims shape = tp_hlo_sizes_from(m, "the size",
                                      tp_hlo_known_ints(m, distance(m, start, m->in[2].re)), rank);
    tp_value args[TP_MAX_RANK + 1] = {x};
    for (uint32_t d = 0; d < rank; d++)
        args[1 + d] = tp_hlo_unstack(m, start, d);
    x = tp_build_shaped(m->a, TP_OP_DYNAMIC_SECTION, &shape, args, 1 + rank, (tp_attrs){});
    return strided(m, x, tp_dims_filled(rank, 0), shape);
}

static tp_value set_dimension_size(const tp_importer *m) {
    return tp_build_range(m->a, m->in->re, named_dim(m), 0, tp_hlo_known_int(m, m->in[1].re));
}

static void import_dimension_size(const tp_importer *m) {
    int64_t length = tp_hlo_shape(m, m->in->re).at[named_dim(m)];
    TP_HLO_REQUIRE(m, length <= INT32_MAX, "the dimension does not fit in an i32");
    m->out[0] = tp_hlo_of(tp_build_int(m->a.b, tp_basic(m->ctx, TP_INT32), length));
}

#define MOVES(name, operands, how) {"stablehlo." name, tp_hlo_by_parts, operands, 1, .part = (how)}

const tp_hlo_rule tp_hlo_movement_rules[] = {
    MOVES("broadcast", 1, broadcast_outer),
    MOVES("broadcast_in_dim", 1, broadcast_in_dim),
    MOVES("dynamic_broadcast_in_dim", 2, broadcast_in_dim),
    MOVES("reshape", 1, reshape),
    MOVES("dynamic_reshape", 2, reshape),
    MOVES("transpose", 1, transpose),
    MOVES("reverse", 1, reverse),
    MOVES("concatenate", TP_HLO_ANY, concatenate),
    MOVES("pad", 2, pad),
    MOVES("dynamic_pad", 5, pad),
    MOVES("slice", 1, slice),
    MOVES("real_dynamic_slice", 4, real_dynamic_slice),
    MOVES("dynamic_slice", TP_HLO_ANY, dynamic_slice),
    MOVES("dynamic_update_slice", TP_HLO_ANY, dynamic_update_slice),
    MOVES("set_dimension_size", 2, set_dimension_size),
    {"stablehlo.get_dimension_size", import_dimension_size, 1, .results = 1},
    {},
};
