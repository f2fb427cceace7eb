/* A comparator key(a) < key(b), such as JAX's for floats, recomputes each key in every comparison.
 * This computes the keys once, vectorized, and sorts them with the operands. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/array.h"
#include "ssa/array/build.h"
#include "ssa/core/builder.h"

enum { MAX_KEY_OP_COUNT = 400 }; /* ops, counting shared ones each time */

/* Whether `x` does with the elements of one side just what `y` does with those of the other. */
static bool is_same_key_function(const tp_func *fn, tp_value x, tp_value y, int side, int *budget) {
    const tp_node *a = tp_node_of(fn, x), *b = tp_node_of(fn, y);
    if (--*budget < 0 || a->op != b->op || a->type != b->type)
        return false;
    if (a->op == TP_OP_ARG)
        return a->aux.number % 2 == side && b->aux.number == (a->aux.number ^ 1);
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (!is_same_key_function(fn, a->args[i], b->args[i], side, budget))
            return false;
    return a->aux.bits == b->aux.bits;
}

typedef struct key_builder {
    tp_arrays a;
    tp_dims shape;
    const tp_func *comparator;
    const tp_value *operands;
    tp_value *array_values; /* by value of the comparator */
} key_builder;

static tp_value build_on_arrays(key_builder *k, tp_value value) {
    const tp_node *node = tp_node_of(k->comparator, value);
    if (node->op == TP_OP_ARG)
        return k->operands[node->aux.number / 2];
    if (k->array_values[value.id].id)
        return k->array_values[value.id];
    if (node->op == TP_OP_CONST)
        return tp_build_splat(k->a, tp_build(k->a.b, node->op, node->type, NULL, 0, node->aux),
                              &k->shape);
    tp_value args[3];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = build_on_arrays(k, node->args[i]);
    const tp_type *type = tp_shaped(k->a.fn->ctx, node->type, &k->shape);
    return k->array_values[value.id] =
               tp_build(k->a.b, node->op, type, args, node->arg_count, node->aux);
}

/* Compares the first of `count` operands, whose element of `side` goes on the left. */
static tp_func *build_key_comparator(tp_arrays a, const tp_value *operands, uint32_t count,
                                     tp_op op, int side, tp_arena *arena) {
    tp_param *params = TP_NEW(arena, tp_param, 2 * count),
             result = {.type = tp_basic(a.fn->ctx, TP_BOOL)};
    for (uint32_t i = 0; i < 2 * count; i++)
        params[i].type = tp_value_leaf(a, operands[i / 2]);
    tp_func *fn =
        tp_func_new_private(a.fn->module, "compare", (tp_signature){params, 2 * count, &result, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value left = tp_build_arg(b, side), right = tp_build_arg(b, !side);
    tp_build_return(b, TP_ARGS(tp_build_binary(b, op, left, right)));
    tp_builder_finish(b);
    return fn;
}

/* The comparison of two nontrivial keys, or NULL. */
static const tp_node *find_key_comparison(const tp_func *comparator, int *side) {
    if (tp_function_has_control_flow(comparator))
        return NULL;
    tp_value returned = tp_arg_of(comparator, tp_block_of(comparator, TP_ENTRY)->control, 0);
    const tp_node *test = tp_node_of(comparator, returned);
    if (test->op != TP_OP_LESS || tp_op_of(comparator, test->args[0]) == TP_OP_ARG)
        return NULL;
    for (*side = 0; *side < 2; ++*side)
        if (is_same_key_function(comparator, test->args[0], test->args[1], *side,
                                 &(int){MAX_KEY_OP_COUNT}))
            return test;
    return NULL;
}

static bool is_result_of(const tp_func *fn, tp_value value, tp_value tuple) {
    const tp_node *node = tp_node_of(fn, value);
    return node->op == TP_OP_SELECT_N && node->block.id && node->args[0].id == tuple.id;
}

void tp_extract_sort_keys(tp_func *fn, tp_value sort, tp_arena *arena) {
    tp_node node = *tp_node_of(fn, sort);
    const tp_func *comparator = node.aux.attrs->func;
    uint32_t count = tp_result_count(node.type), known = fn->node_count, kept = 1;
    int side;
    const tp_node *test = node.arg_count == count ? find_key_comparison(comparator, &side) : NULL;
    if (!test)
        return;
    TP_EDITOR(editor, fn);
    tp_edit_before(&editor, sort);
    key_builder k = {{&editor, fn},
                     tp_shape_of(tp_result_type(node.type, 0)),
                     comparator,
                     TP_COPY(arena, node.args, count),
                     TP_NEW(arena, tp_value, comparator->node_count)};
    tp_value *operands = TP_NEW(arena, tp_value, count + 1);
    operands[0] = build_on_arrays(&k, test->args[0]);

    /* An operand that only supplied the key is dropped. */
    bool is_tuple = tp_kind_of(node.type) == TP_RESULTS;
    int64_t *new_indices = TP_NEW(arena, int64_t, count);
    new_indices[0] = !is_tuple;
    for (tp_value user = {1}; user.id < known; user.id++)
        if (is_result_of(fn, user, sort))
            new_indices[tp_node_of(fn, user)->aux.number] = 1;
    const tp_type **types = TP_NEW(arena, const tp_type *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if (new_indices[i])
            operands[new_indices[i] = kept++] = k.operands[i];
    for (uint32_t i = 0; i < kept; i++)
        types[i] = tp_type_of(fn, operands[i]);
    tp_attrs attrs = {.func = build_key_comparator(k.a, operands, kept, test->op, side, arena)};
    tp_value sorted = tp_build(k.a.b, TP_OP_SORT, tp_type_results(fn->ctx, types, kept), operands,
                               kept, (tp_aux){.attrs = tp_module_attrs(fn->module, &attrs)});
    if (!is_tuple)
        tp_node_reset(fn, sort, TP_OP_SELECT_N, TP_ARGS(sorted), (tp_aux){.number = 1});
    for (tp_value user = {1}; user.id < known; user.id++)
        if (is_result_of(fn, user, sort))
            tp_node_reset(fn, user, TP_OP_SELECT_N, TP_ARGS(sorted),
                          (tp_aux){.number = new_indices[tp_node_of(fn, user)->aux.number]});
}
