/* Random array values: matrices of the program's first type, which is an integer so that the order
 * of a sum does not matter. */
#include "generate.h"

static const tp_type *matrix(tp_generator *g, int64_t rows, int64_t columns) {
    return tp_type_tensor(g->ctx, g->types[0], (int64_t[]){rows, columns}, 2);
}

static int64_t any_length(tp_generator *g) {
    return TP_GEN_PICK(g, ((int64_t[]){1, 2, 3, 3, 5, 19}));
}

const tp_type *tp_gen_array_type(tp_generator *g) {
    int64_t rows = any_length(g);
    return matrix(g, rows, any_length(g));
}

#define LIST(...) {(int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)}

static tp_value with_attrs(tp_generator *g, tp_op op, const tp_type *type, const tp_value *args,
                           size_t count, tp_attrs attrs) {
    return tp_build(g->b, op, type, args, count,
                    (tp_aux){.attrs = tp_module_attrs(g->module, &attrs)});
}

/* Never a mere leaf, which for most shapes would be zeros. */
static tp_value operand(tp_generator *g, const tp_type *type, int depth) {
    for (size_t i = 0; i < g->variable_count; i++)
        if (g->variable_types[i] == type && tp_gen_below(g, 3))
            return tp_build_get(g->b, g->variables[i]);
    if (depth > 0)
        return tp_gen_array(g, type, depth - 1);
    tp_value seed = tp_gen_value(g, g->types[0], 0);
    tp_value splat = with_attrs(g, TP_OP_BROADCAST, type, &seed, 1, (tp_attrs){});
    tp_value iota =
        tp_build(g->b, TP_OP_IOTA, type, NULL, 0, (tp_aux){.number = tp_gen_below(g, 2)});
    return tp_gen_below(g, 4) ? tp_build_binary(g->b, TP_OP_ADD, splat, iota) : splat;
}

static tp_value elementwise(tp_generator *g, const tp_type *type, int depth) {
    static const tp_op ops[] = {TP_OP_ADD, TP_OP_SUB, TP_OP_MUL, TP_OP_XOR,
                                TP_OP_MAX, TP_OP_SHL, TP_OP_DIV, TP_OP_LESS};
    tp_op op = TP_GEN_PICK(g, ops);
    tp_value x = operand(g, type, depth), y = operand(g, type, depth - 1);
    tp_value result = tp_build_binary(g->b, op, x, y);
    return op == TP_OP_LESS ? tp_build_ternary(g->b, TP_OP_COND_SELECT, result, y, x) : result;
}

static tp_value windowed(tp_generator *g, const tp_type *type, int64_t rows, int64_t columns,
                         int depth) {
    bool updates = tp_gen_below(g, 2);
    tp_value args[4] = {operand(g, updates ? type : matrix(g, rows + 1, columns + 2), depth)};
    if (updates)
        args[1] = operand(g, matrix(g, rows > 0, (columns + 1) / 2), depth);
    for (int i = 1; i < 3; i++)
        args[updates + i] = tp_gen_value(g, g->types[0], 0);
    return tp_build(g->b, updates ? TP_OP_DYNAMIC_UPDATE : TP_OP_DYNAMIC_SECTION, type, args,
                    3 + updates, (tp_aux){});
}

tp_value tp_gen_array(tp_generator *g, const tp_type *type, int depth) {
    int64_t rows = tp_type_length(type), columns = tp_type_length(tp_type_elem(type));
    tp_value x[2];
    switch (tp_gen_below(g, 14)) {
    case 0:
        x[0] = operand(g, matrix(g, columns, rows), depth);
        return with_attrs(g, TP_OP_TRANSPOSE, type, x, 1, (tp_attrs){.lists = {LIST(1, 0)}});
    case 1:
        x[0] = operand(g, matrix(g, columns, rows), depth);
        return tp_build(g->b, TP_OP_RESHAPE, type, x, 1, (tp_aux){});
    case 2:
        x[0] = operand(g, type, depth);
        return with_attrs(g, TP_OP_REVERSE, type, x, 1, (tp_attrs){.lists = {LIST(1)}});
    case 3:
        x[0] = operand(g, matrix(g, rows + 1, 2 * columns), depth);
        return with_attrs(g, TP_OP_SECTION, type, x, 1,
                          (tp_attrs){.lists = {LIST(1, 0), LIST(1, 2)}});
    case 4:
        x[0] = operand(g, tp_gen_array_type(g), depth);
        x[1] = tp_gen_value(g, g->types[0], 0);
        return with_attrs(g, TP_OP_PAD, type, x, 2, (tp_attrs){.lists = {LIST(1, -1), LIST(0, 1)}});
    case 5:
        x[0] = operand(g, matrix(g, rows, columns / 2), depth);
        x[1] = operand(g, matrix(g, rows, columns - columns / 2), depth);
        return tp_build(g->b, TP_OP_CONCAT, type, x, 2, (tp_aux){.number = 1});
    case 6:
        x[0] = operand(g, matrix(g, rows, 3), depth);
        x[1] = operand(g, matrix(g, 3, columns), depth);
        return with_attrs(g, TP_OP_DOT, type, x, 2,
                          (tp_attrs){.lists = {{}, {}, LIST(1), LIST(0)}});
    case 7: return windowed(g, type, rows, columns, depth);
    case 8:
        x[0] = operand(g, type, depth);
        x[1] = tp_build_int(g->b, g->types[0], 0);
        return with_attrs(g, TP_OP_SCAN, type, x, 2, (tp_attrs){g->adder, {LIST(1)}});
    default: return elementwise(g, type, depth);
    }
}

/* A sum in which each element has its own weight, so that it shows where each is. */
tp_value tp_gen_from_array(tp_generator *g, const tp_type *type, int depth) {
    const tp_type *shape = tp_gen_array_type(g);
    for (size_t i = 0; i < g->variable_count; i++)
        if (tp_type_rank(g->variable_types[i]) && tp_gen_below(g, 2))
            shape = g->variable_types[i];
    tp_value x[2] = {operand(g, shape, depth), tp_build_int(g->b, g->types[0], 0)};
    for (int64_t dim = 0; dim < 2; dim++) {
        tp_value iota = tp_build(g->b, TP_OP_IOTA, shape, NULL, 0, (tp_aux){.number = dim});
        x[0] = tp_build_binary(g->b, dim ? TP_OP_XOR : TP_OP_ROTATE_LEFT, x[0], iota);
    }
    tp_value sum =
        with_attrs(g, TP_OP_REDUCE, g->types[0], x, 2, (tp_attrs){g->adder, {LIST(0, 1)}});
    return tp_build_convert(g->b, type, sum);
}

static void update_some(tp_generator *g) {
    for (uint32_t count = 1 + tp_gen_below(g, 3); count--;) {
        tp_variable changed = g->variables[tp_gen_below(g, TP_FUZZ_UPDATED)];
        tp_build_set(g->b, changed, operand(g, g->variable_types[0], 0));
        if (tp_gen_below(g, 4))
            tp_build_set(g->b, changed, tp_gen_array(g, g->variable_types[0], 1));
    }
}

static void update_in_loop(tp_generator *g) {
    tp_builder *b = g->b;
    tp_variable trips = tp_builder_new_variable(b, g->word);
    tp_block body = tp_builder_new_block(b), after = tp_builder_new_block(b);
    tp_build_set(b, trips, tp_build_int(b, g->word, tp_gen_below(g, 4)));
    tp_build_jump(b, body);
    tp_builder_enter(b, body);
    update_some(g);
    tp_value left = tp_build_get(b, trips), one = tp_build_int(b, g->word, 1);
    tp_build_set(b, trips, tp_build_binary(b, TP_OP_SUB, left, one));
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, left, one), after, body);
    tp_builder_enter(b, after);
}

void tp_gen_updater(tp_generator *g, const char *name, bool folds) {
    const tp_type *type = tp_gen_array_type(g);
    tp_param params[TP_FUZZ_UPDATED], results[TP_FUZZ_UPDATED];
    uint32_t turn = tp_gen_below(g, TP_FUZZ_UPDATED);
    for (uint32_t i = 0; i < TP_FUZZ_UPDATED; i++) {
        params[i] = results[i] = (tp_param){.type = type};
        params[i].donated_to = tp_gen_below(g, 4) ? 1 + (i + turn) % TP_FUZZ_UPDATED : 0;
    }
    g->b = tp_builder_new(tp_func_new(
        g->module, name, (tp_signature){params, TP_FUZZ_UPDATED, results, TP_FUZZ_UPDATED}));
    tp_builder_set_folding(g->b, folds);
    g->recent_count = 0;
    g->variable_count = TP_FUZZ_UPDATED;
    for (size_t i = 0; i < TP_FUZZ_UPDATED; i++) {
        g->variables[i] = tp_builder_new_variable(g->b, g->variable_types[i] = type);
        tp_build_set(g->b, g->variables[i], tp_build_arg(g->b, i));
    }
    for (uint32_t count = 1 + tp_gen_below(g, 2); count--;)
        (tp_gen_below(g, 3) ? update_some : update_in_loop)(g);
    tp_value values[TP_FUZZ_UPDATED];
    for (size_t i = 0; i < TP_FUZZ_UPDATED; i++)
        values[i] = tp_build_get(g->b, g->variables[i]);
    tp_build_return(g->b, values, TP_FUZZ_UPDATED);
    tp_builder_finish(g->b);
}
