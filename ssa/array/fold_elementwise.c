/* Rules for elementwise ops on arrays. The folder's own rules see through a splat; these make the
 * arrays that an op works on smaller. */
#include "ssa/array/fold.h"

/*   Op(Broadcast(x), Broadcast(y), splat) -> Broadcast(Op(x, y, splat)) */
static tp_value before_broadcast(tp_arrays a, const tp_node *node) {
    tp_dims small = {}, shape = tp_shape_of(node->type);
    tp_ints dims = {};
    tp_value args[3];
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_node arg = tp_source_node(a.fn, node->args[i]);
        if (arg.op != TP_OP_BROADCAST)
            return TP_NO_VALUE;
        args[i] = arg.args[0];
        tp_dims own = tp_value_shape(a, args[i]);
        if (!own.rank)
            continue;
        if (small.rank && (!tp_dims_equal(&own, &small) || dims.at != arg.aux.attrs->lists[0].at))
            return TP_NO_VALUE;
        small = own;
        dims = arg.aux.attrs->lists[0];
    }
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!tp_rank_of(tp_type_of(a.fn, args[i])))
            args[i] = tp_build_splat(a, args[i], &small);
    const tp_type *type = tp_shaped(a.fn->ctx, tp_leaf_of(node->type), &small);
    tp_value inner = tp_build(a.b, node->op, type, args, node->arg_count, node->aux);
    return tp_build_broadcast(a, inner, &shape, dims);
}

tp_value tp_fold_elementwise(tp_arrays a, const tp_node *node) {
    const tp_type *first = tp_type_of(a.fn, node->args[0]);
    if (!tp_is(tp_leaf_of(node->type), TP_SCALAR_KINDS) ||
        tp_rank_of(first) != tp_rank_of(node->type))
        return TP_NO_VALUE;
    return before_broadcast(a, node);
}
