/* Choosing the dimension along which a function is split over devices.
 *
 * Dimensions that ops tie together form a class, and the class that runs through the most elements
 * is split. Any choice gives right answers: XLA adds whatever communication it needs. */
#include "ir/stablehlo/write/writer.h"

/* A dimension of a value is a slot. The results of one array op share theirs. */
typedef struct classes {
    const tp_func *fn;
    uint32_t *first_slot, *parent;
} classes;

static const tp_type *array_type(const tp_func *fn, tp_value value) {
    const tp_type *type = tp_type_of(fn, value);
    return tp_op_is(tp_op_of(fn, value), TP_ARRAY_OP) ? tp_result_type(type, 0) : type;
}

static uint32_t class_of(const classes *c, tp_value value, int64_t dim) {
    uint32_t slot = c->first_slot[value.id] + (uint32_t)dim;
    while (c->parent[slot] != slot)
        slot = c->parent[slot] = c->parent[c->parent[slot]];
    return slot;
}

/* Only dimensions that exist and are equally long are tied. */
static void tie(const classes *c, tp_value x, int64_t x_dim, tp_value y, int64_t y_dim) {
    tp_dims a = tp_shape_of(array_type(c->fn, x)), b = tp_shape_of(array_type(c->fn, y));
    if (x_dim < a.rank && y_dim < b.rank && a.at[x_dim] == b.at[y_dim])
        c->parent[class_of(c, x, x_dim)] = class_of(c, y, y_dim);
}

/* Ties the dimensions of `x` that are outside a set to those of `result` from `next` on. */
static int64_t tie_rest(const classes *c, tp_value x, uint64_t set, tp_value result, int64_t next) {
    tp_dims rest = tp_dims_outside(tp_rank_of(array_type(c->fn, x)), set);
    for (uint32_t k = 0; k < rest.rank; k++)
        tie(c, x, rest.at[k], result, next++);
    return next;
}

static void tie_dot(const classes *c, tp_value value, const tp_node *node) {
    const tp_ints *lists = node->aux.attrs->lists;
    int64_t next = (int64_t)lists[0].count;
    for (int side = 0; side < 2; side++) {
        for (size_t k = 0; k < lists[side].count; k++)
            tie(c, node->args[side], lists[side].at[k], value, (int64_t)k);
        next = tie_rest(c, node->args[side], tp_dim_set(lists[side]) | tp_dim_set(lists[2 + side]),
                        value, next);
    }
}

static void tie_arguments(const classes *c, tp_value value) {
    const tp_node *node = tp_node_of(c->fn, value);
    tp_ints list = tp_ops[node->op].aux == TP_AUX_ATTRS ? node->aux.attrs->lists[0] : (tp_ints){};
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_value arg = node->args[i];
        switch (node->op) {
        case TP_OP_BROADCAST:
        case TP_OP_TRANSPOSE:
            for (size_t d = 0; d < list.count; d++)
                tie(c, node->op == TP_OP_BROADCAST ? arg : value, (int64_t)d,
                    node->op == TP_OP_BROADCAST ? value : arg, list.at[d]);
            break;
        case TP_OP_DOT: tie_dot(c, value, node); return;
        case TP_OP_REDUCE: tie_rest(c, arg, tp_dim_set(list), value, 0); break;
        case TP_OP_RESHAPE:
        case TP_OP_CONV: tie(c, arg, 0, value, 0); return;
        case TP_OP_GATHER: tie_rest(c, node->args[1], 0, value, 0); return;
        default: tie_rest(c, arg, 0, value, 0);
        }
    }
}

static int dim_in_class(const classes *c, tp_value value, uint32_t chosen) {
    for (uint32_t d = 0; d < tp_rank_of(tp_type_of(c->fn, value)); d++)
        if (class_of(c, value, d) == chosen)
            return (int)d;
    return -1;
}

static uint32_t heaviest_class(const classes *c, uint32_t slots, int64_t parts, tp_arena *arena) {
    double *weights = TP_NEW(arena, double, slots + 1);
    uint32_t best = slots;
    TP_EACH_BLOCK(block, c->fn)
        TP_EACH_VALUE(value, c->fn, block) {
            tp_dims shape = tp_shape_of(tp_type_of(c->fn, value));
            for (uint32_t d = 0; d < shape.rank; d++) {
                uint32_t own = class_of(c, value, d);
                weights[own] +=
                    shape.at[d] % parts ? 0 : (double)tp_dims_product(&shape) * (1 - 0.01 * d);
                best = weights[own] > weights[best] ? own : best;
            }
        }
    return best;
}

const int *tp_hlo_partition(const tp_func *fn, int64_t parts, tp_arena *arena) {
    classes c = {fn, TP_NEW(arena, uint32_t, fn->node_count), NULL};
    uint32_t slots = 0;
    for (tp_value value = {}; value.id < fn->node_count; value.id++) {
        c.first_slot[value.id] = slots;
        slots += tp_rank_of(array_type(fn, value));
    }
    c.parent = TP_NEW(arena, uint32_t, slots);
    for (uint32_t slot = 0; slot < slots; slot++)
        c.parent[slot] = slot;
    TP_EACH_BLOCK(block, fn)
        TP_EACH_VALUE(value, fn, block)
            tie_arguments(&c, value);

    uint32_t chosen = heaviest_class(&c, slots, parts, arena);
    size_t params = fn->signature.param_count, count = params + fn->signature.result_count;
    int *dims = memset(TP_NEW(arena, int, count), -1, count * sizeof *dims);
    TP_EACH_BLOCK(block, fn) {
        const tp_block_data *data = tp_block_of(fn, block);
        TP_EACH_VALUE(value, fn, block)
            if (tp_op_of(fn, value) == TP_OP_ARG)
                dims[tp_node_of(fn, value)->aux.number] = dim_in_class(&c, value, chosen);
        for (size_t i = params; data->kind == TP_BLOCK_RET && i < count; i++)
            dims[i] = dim_in_class(&c, tp_arg_of(fn, data->control, i - params), chosen);
    }
    return dims;
}
