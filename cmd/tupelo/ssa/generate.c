/* Random statements, control flow and functions. */
#include "generate.h"

#include <stdio.h>

#include <tupelo/walk.h>

enum { DEEPEST_NEST = 3, MOST_TANGLED = 5 };

static void statements(tp_generator *g, int depth);

static tp_value number(tp_generator *g, int64_t value) {
    return tp_build_int(g->b, g->word, value);
}

static void assign(tp_generator *g, size_t index, tp_value value) {
    const tp_type *type = g->variable_types[index];
    if (tp_builder_type_of(g->b, value) != type)
        value = tp_build_convert(g->b, type, value);
    tp_build_set(g->b, g->variables[index], value);
}

static bool is_scalar(const tp_type *type) {
    return !tp_type_rank(type) && !tp_type_member_count(type);
}

/* Lets a value matter: to a variable of its type, or if it is a scalar to any scalar one. */
static void consume(tp_generator *g, tp_value value) {
    const tp_type *type = tp_builder_type_of(g->b, value);
    size_t start = tp_gen_below(g, g->variable_count);
    for (size_t i = 0; type && i < g->variable_count; i++) {
        size_t index = (start + i) % g->variable_count;
        if (g->variable_types[index] == type ||
            (is_scalar(type) && is_scalar(g->variable_types[index]))) {
            assign(g, index, value);
            return;
        }
    }
}

/* Sealing is optional, so it is done only at times. */
static void enter(tp_generator *g, tp_block block, bool is_complete) {
    if (tp_gen_below(g, 4) && is_complete)
        tp_builder_seal(g->b, block);
    tp_builder_enter(g->b, block);
}

static void branch_on(tp_generator *g, tp_value condition, int depth) {
    tp_builder *b = g->b;
    tp_block arms[] = {tp_builder_new_block(b), tp_builder_new_block(b)},
             join = tp_builder_new_block(b);
    uint32_t count = 1 + tp_gen_below(g, 2);
    tp_build_branch(b, condition, arms[0], count == 2 ? arms[1] : join);
    for (uint32_t i = 0; i < count; i++) {
        enter(g, arms[i], true);
        statements(g, depth);
        tp_build_jump(b, join);
    }
    enter(g, join, true);
}

/* Mostly dense cases, so that it becomes a jump table. */
static void multiway_branch(tp_generator *g, int depth) {
    enum { CASE_COUNT = 14, ARM_COUNT = 3 };
    tp_builder *b = g->b;
    const tp_type *type = tp_gen_integer_type(g);
    tp_value value = tp_gen_value(g, type, 2);
    if (tp_gen_below(g, 2))
        value = tp_build_binary(b, TP_OP_AND, value, tp_build_int(b, type, 15));
    tp_block targets[ARM_COUNT + 1];
    for (int i = 0; i <= ARM_COUNT; i++)
        targets[i] = tp_builder_new_block(b);
    tp_switch_case cases[CASE_COUNT];
    for (int i = 0; i < CASE_COUNT; i++) {
        int64_t key = tp_gen_below(g, 8) ? i - 2 : (int64_t)tp_fuzz_bits(&g->random);
        cases[i] = (tp_switch_case){key, targets[(i + 1) % (ARM_COUNT + 1)]};
    }
    tp_build_switch(b, value, cases, CASE_COUNT, targets[0]);
    for (int i = 0; i < ARM_COUNT; i++) {
        enter(g, targets[i], true);
        statements(g, depth);
        tp_build_jump(b, targets[ARM_COUNT]);
    }
    enter(g, targets[ARM_COUNT], true);
}

static void branch(tp_generator *g, int depth) {
    if (!tp_gen_below(g, 6)) {
        multiway_branch(g, depth);
        return;
    }
    branch_on(g, tp_gen_value(g, g->boolean, 2), depth);
}

/* Checks an index near the counter against a limit near the loop's, as prove hopes to see. */
static void check_counter(tp_generator *g, tp_value counter, tp_value limit) {
    tp_builder *b = g->b;
    const tp_type *type = tp_builder_type_of(b, counter);
    tp_value args[] = {counter, limit};
    for (int i = 0; i < 2; i++)
        if (!tp_gen_below(g, 3))
            args[i] = tp_build_binary(b, TP_OP_ADD, args[i],
                                      tp_build_int(b, type, (int64_t)tp_gen_below(g, 3) - 1));
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, args, 2,
             (tp_aux){.number = TP_PANIC_INDEX + tp_gen_below(g, 2)});
}

/* A counter that may start anywhere and wrap. Unless the bounds are constants, fuel ends the loop.
 */
static void loop(tp_generator *g, int depth) {
    tp_builder *b = g->b;
    const tp_type *type = tp_gen_integer_type(g);
    bool is_fixed = !tp_gen_below(g, 3), rises = is_fixed || tp_gen_below(g, 3);
    tp_value low =
        is_fixed || tp_gen_below(g, 2) ? tp_build_int(b, type, 0) : tp_gen_value(g, type, 1);
    tp_value high = is_fixed ? tp_build_int(b, type, tp_gen_below(g, 5)) : tp_gen_value(g, type, 1);
    tp_value step = tp_build_int(b, type, tp_gen_below(g, 4) ? 1 : 3);
    tp_variable counter = tp_builder_new_variable(b, type),
                fuel = tp_builder_new_variable(b, g->word);
    tp_build_set(b, counter, rises ? low : tp_build_binary(b, TP_OP_SUB, high, step));
    tp_build_set(b, fuel, number(g, 5));
    tp_block header = tp_builder_new_block(b), body = tp_builder_new_block(b),
             after = tp_builder_new_block(b);
    tp_build_jump(b, header);
    enter(g, header, false);
    tp_value now = tp_build_get(b, counter);
    tp_op test = tp_gen_below(g, 3) == 0 ? TP_OP_LEQ : TP_OP_LESS;
    tp_build_branch(b, tp_build_binary(b, test, rises ? now : low, rises ? high : now), body,
                    after);

    enter(g, body, true);
    size_t known = g->recent_count;
    tp_gen_remember(g, now);
    if (!tp_gen_below(g, 3))
        check_counter(g, now, high);
    statements(g, depth);
    g->recent_count = known;
    tp_build_set(b, counter, tp_build_binary(b, rises ? TP_OP_ADD : TP_OP_SUB, now, step));
    if (is_fixed) {
        tp_build_jump(b, header);
    } else {
        tp_build_set(b, fuel, tp_build_binary(b, TP_OP_SUB, tp_build_get(b, fuel), number(g, 1)));
        tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, number(g, 0), tp_build_get(b, fuel)),
                        header, after);
    }
    enter(g, after, true);
}

/* Blocks that jump to each other at random, so most of their cycles have several entries. */
static void tangle(tp_generator *g, int depth) {
    tp_builder *b = g->b;
    tp_block blocks[MOST_TANGLED], after = tp_builder_new_block(b);
    uint32_t count = 2 + tp_gen_below(g, MOST_TANGLED - 1);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = tp_builder_new_block(b);
    tp_variable fuel = tp_builder_new_variable(b, g->word);
    tp_build_set(b, fuel, number(g, 7));
    for (uint32_t i = 0; i <= count; i++) {
        size_t known = g->recent_count;
        tp_value condition = tp_gen_value(g, g->boolean, 1);
        tp_block first = blocks[tp_gen_below(g, count)];
        tp_build_branch(b, condition, first, blocks[tp_gen_below(g, count)]);
        g->recent_count = known;
        if (i == count)
            break;
        enter(g, blocks[i], false);
        statements(g, depth);
        tp_value left = tp_build_binary(b, TP_OP_SUB, tp_build_get(b, fuel), number(g, 1));
        tp_build_set(b, fuel, left);
        tp_block goes_on = tp_builder_new_block(b);
        tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, left, number(g, 0)), after, goes_on);
        enter(g, goes_on, true);
    }
    enter(g, after, true);
}

static void call(tp_generator *g, tp_func *callee) {
    tp_builder *b = g->b;
    tp_signature signature = tp_func_signature(callee);
    tp_value args[1 + TP_GEN_MOST_PARTS], results;
    const tp_type *members[1 + TP_GEN_MOST_PARTS];
    args[1] = g->areas[tp_gen_below(g, g->area_count)];
    for (size_t i = 1; i < signature.param_count; i++)
        args[1 + i] = tp_gen_value(g, signature.params[i].type, 1);
    if (callee == g->risky) {
        results = tp_build(b, TP_OP_TRY_CALL, NULL, args + 1, signature.param_count,
                           (tp_aux){.func = callee});
        consume(g, tp_build_select(b, results, tp_gen_below(g, 3)));
        return;
    }
    if (tp_gen_below(g, 4)) {
        results = tp_build_call(b, callee, args + 1, signature.param_count);
    } else {
        tp_value table =
            tp_build(b, TP_OP_GLOBAL_ADDR, NULL, NULL, 0, (tp_aux){.global = g->constant_global});
        args[0] = callee == g->helpers[0]
                      ? tp_build_load(b, g->pointer, tp_gen_offset(g, g->pointer, table, 24))
                      : tp_build(b, TP_OP_FUNC_ADDR, NULL, NULL, 0, (tp_aux){.func = callee});
        for (size_t i = 0; i < signature.result_count; i++)
            members[i] = signature.results[i].type;
        members[signature.result_count] = tp_type_basic(g->ctx, TP_MEM);
        results = tp_build(b, TP_OP_CALL_INDIRECT,
                           tp_type_results(g->ctx, members, signature.result_count + 1), args,
                           1 + signature.param_count, (tp_aux){});
    }
    for (size_t i = 0; i < signature.result_count; i++)
        if (tp_gen_below(g, 3))
            consume(g, tp_build_select(b, results, i));
}

static void store(tp_generator *g) {
    const tp_type *type = tp_gen_type(g);
    tp_value value = tp_gen_without_nan(g, tp_gen_value(g, type, 2)), at = tp_gen_address(g, type);
    tp_build_store(g->b, at, value);
    if (!tp_gen_below(g, 6))
        consume(g, tp_build_load(g->b, type, at));
}

static void access_atomically(tp_generator *g) {
    static const tp_op ops[] = {TP_OP_ATOMIC_LOAD, TP_OP_ATOMIC_STORE, TP_OP_ATOMIC_SWAP,
                                TP_OP_ATOMIC_ADD, TP_OP_ATOMIC_COMPARE_SWAP};
    static const tp_kind kinds[] = {TP_INT32, TP_UINT32, TP_INT64, TP_UINT64};
    tp_op op = TP_GEN_PICK(g, ops);
    const tp_type *type = tp_type_basic(g->ctx, TP_GEN_PICK(g, kinds));
    tp_value args[3] = {tp_gen_address(g, type)};
    size_t count = (size_t)tp_op_get_arity(op) - 1;
    for (size_t i = 1; i < count; i++)
        args[i] =
            tp_gen_below(g, 3) ? tp_gen_value(g, type, 1) : tp_build_load(g->b, type, args[0]);
    tp_value results = tp_build(g->b, op, NULL, args, count, (tp_aux){});
    if (op != TP_OP_ATOMIC_STORE)
        consume(g, tp_build_select(g->b, results, 0));
}

static void move_bytes(tp_generator *g) {
    tp_value to = g->areas[tp_gen_below(g, g->area_count)],
             from = g->areas[tp_gen_below(g, g->area_count)];
    tp_value size = number(g, 4 * (int64_t)tp_gen_below(g, 5));
    to = tp_gen_offset(g, g->pointer, to, 4 * (int64_t)tp_gen_below(g, 3));
    if (tp_gen_below(g, 2))
        tp_build(g->b, TP_OP_MOVE, NULL, (tp_value[]){to, from, size}, 3, (tp_aux){});
    else
        tp_build(g->b, TP_OP_CLEAR, NULL, (tp_value[]){to, size}, 2, (tp_aux){});
}

/* Its padding is not specified, so a record has memory of its own. */
static void store_record(tp_generator *g) {
    tp_value at = tp_build_new(g->b, g->record);
    if (tp_gen_below(g, 4))
        tp_build_store(g->b, at, tp_gen_value(g, g->record, 2));
    tp_value field = tp_build_field_addr(g->b, at, 1);
    consume(g, tp_build_load(g->b, NULL, tp_gen_below(g, 2) ? field : at));
}

/* Mostly ones that pass, or little would run after them. */
static void check(tp_generator *g) {
    tp_builder *b = g->b;
    tp_value holds = tp_gen_value(g, g->boolean, 1);
    holds = tp_build_binary(b, TP_OP_OR, holds, tp_gen_value(g, g->boolean, 1));
    tp_value area = g->areas[tp_gen_below(g, g->area_count)];
    switch (tp_gen_below(g, 8)) {
    case 0: tp_build(b, TP_OP_CHECK, NULL, &holds, 1, (tp_aux){.number = TP_PANIC_DIVIDE}); break;
    case 1: {
        tp_block fails = tp_builder_new_block(b), goes_on = tp_builder_new_block(b);
        tp_value payload = tp_gen_value(g, g->word, 1);
        tp_build_branch(b, holds, goes_on, fails);
        enter(g, fails, true);
        tp_build_panic(b, number(g, TP_PANIC_VALUE), payload, number(g, 2), number(g, 0));
        enter(g, goes_on, true);
        break;
    }
    case 2: tp_build(b, TP_OP_POLL, NULL, NULL, 0, (tp_aux){}); break;
    case 3:
        area = tp_build_ternary(b, TP_OP_COND_SELECT, holds, area, tp_build_zero(b, g->pointer));
        /* fall through */
    default: tp_build_unary(b, TP_OP_NIL_CHECK, area); break;
    }
}

/* Orders x, whose range is narrow but holds NaN, against an unknown y, and then branches on y. A
 * compiler that forgets the NaN derives a range for y, and takes the wrong branch. */
static void unordered_comparison(tp_generator *g) {
    tp_builder *b = g->b;
    const tp_type *type = tp_type_basic(g->ctx, tp_gen_below(g, 2) ? TP_FLOAT32 : TP_FLOAT64);
    const tp_type *byte = tp_type_basic(g->ctx, TP_UINT8);
    tp_value small = tp_build_load(b, byte, tp_gen_address(g, byte));
    tp_value y = tp_build_load(b, type, tp_gen_address(g, type));
    tp_value x = tp_build_convert(b, type, small);
    x = tp_build_binary(b, TP_OP_DIV, x, tp_build_float(b, type, 0));
    if (tp_gen_below(g, 2)) {
        consume(g, tp_build_binary(b, tp_gen_below(g, 2) ? TP_OP_MIN : TP_OP_MAX, x, y));
    } else {
        tp_value below = tp_build_binary(b, TP_OP_LESS, x, y);
        branch_on(g, tp_build_binary(b, TP_OP_OR, below, tp_build_binary(b, TP_OP_LESS, y, x)),
                  DEEPEST_NEST);
    }
    branch_on(g, tp_build_binary(b, TP_OP_LESS, y, tp_build_float(b, type, 1)), DEEPEST_NEST);
}

static void statement(tp_generator *g, int depth) {
    uint32_t choice = tp_gen_below(g, depth < DEEPEST_NEST ? 32 : 23);
    size_t index = tp_gen_below(g, g->variable_count);
    if (choice == 22 && !depth && g->inputs.id)
        consume(g, tp_gen_stream(g));
    else if (choice == 21 && !tp_gen_below(g, 3))
        unordered_comparison(g);
    else if (choice == 20 && !tp_gen_below(g, 2))
        access_atomically(g);
    else if (choice < 4)
        store(g);
    else if (choice == 4)
        move_bytes(g);
    else if (choice == 5)
        store_record(g);
    else if (choice < 8)
        check(g);
    else if (choice < 11 && g->helper_count)
        call(g, g->helpers[tp_gen_below(g, g->helper_count)]);
    else if (choice == 11 && g->risky)
        call(g, g->risky);
    else if (choice < 23)
        assign(g, index, tp_gen_value(g, g->variable_types[index], 1 + (int)tp_gen_below(g, 3)));
    else
        (choice < 28 ? branch : choice < 31 ? loop : tangle)(g, depth + 1);
}

static void statements(tp_generator *g, int depth) {
    size_t known = g->recent_count;
    for (uint32_t count = depth ? tp_gen_below(g, 4) : 1000; count-- && g->budget-- > 0;)
        statement(g, depth);
    g->recent_count = known;
}

static void add_areas(tp_generator *g, tp_value given) {
    tp_builder *b = g->b;
    const tp_type *bytes = tp_type_array(g->ctx, g->word, TP_GEN_AREA_BYTES / 8);
    g->areas[0] = tp_build_bitcast(b, g->pointer, given);
    uint32_t count = 1 + tp_gen_below(g, TP_GEN_AREAS - 1);
    for (g->area_count = 1; g->area_count < count; g->area_count++) {
        uint32_t choice = tp_gen_below(g, 5);
        tp_value area = choice == 0   ? tp_build(b, TP_OP_GLOBAL_ADDR, NULL, NULL, 0,
                                                 (tp_aux){.global = g->mutable_global})
                        : choice == 1 ? tp_build_new(b, bytes)
                                      : tp_build_local(b, bytes);
        if (choice > 1)
            tp_build(b, TP_OP_CLEAR, NULL, (tp_value[]){area, number(g, TP_GEN_AREA_BYTES)}, 2,
                     (tp_aux){});
        g->areas[g->area_count] = tp_build_bitcast(b, g->pointer, area);
    }
}

static void start_body(tp_generator *g, tp_func *fn, bool folds, int budget) {
    g->b = tp_builder_new(fn);
    tp_builder_set_folding(g->b, folds);
    g->budget = budget;
    g->recent_count = 0;
    g->variable_count = 2 + tp_gen_below(g, tp_gen_below(g, 8) ? 5 : TP_GEN_VARIABLES - 1);
    for (size_t i = 0; i < g->variable_count; i++) {
        g->variable_types[i] = i == 1 && g->arrays            ? tp_gen_array_type(g)
                               : i == 2 && tp_gen_below(g, 2) ? g->record
                                                              : tp_gen_type(g);
        g->variables[i] = tp_builder_new_variable(g->b, g->variable_types[i]);
    }
}

static tp_func *helper(tp_generator *g, const char *entry, bool folds, bool has_results) {
    tp_param params[TP_GEN_MOST_PARTS] = {{.type = g->pointer}}, results[TP_GEN_MOST_PARTS] = {};
    /* At times there are more than fit in registers. */
    size_t limit = tp_gen_below(g, 6) ? 6 : TP_GEN_MOST_PARTS;
    size_t param_count = 1 + tp_gen_below(g, limit - 1);
    size_t result_count = has_results ? tp_gen_below(g, limit + 1) : 0;
    for (size_t i = 1; i < param_count + result_count; i++)
        (i < param_count ? &params[i] : &results[i - param_count])->type =
            tp_gen_below(g, 8) ? tp_gen_type(g) : g->record;
    char name[100];
    snprintf(name, sizeof name, "%s.f%zu", entry, tp_module_func_count(g->module));
    tp_func *fn =
        tp_func_new(g->module, name, (tp_signature){params, param_count, results, result_count});
    tp_func_make_private(fn);
    tp_func_set_inlining(fn, (tp_inlining)tp_gen_below(g, 3));

    start_body(g, fn, folds, 2 + (int)tp_gen_below(g, 10));
    add_areas(g, tp_build_arg(g->b, 0));
    for (size_t i = 1; i < param_count; i++)
        consume(g, tp_build_arg(g->b, i));
    statements(g, 0);
    tp_value values[TP_GEN_MOST_PARTS];
    for (size_t i = 0; i < result_count; i++)
        values[i] = tp_gen_value(g, results[i].type, 0);
    tp_build_return(g->b, values, result_count);
    return tp_builder_finish(g->b) == TP_OK ? fn : NULL;
}

static void add_adder(tp_generator *g, const char *name) {
    tp_param both[] = {{.type = g->types[0]}, {.type = g->types[0]}};
    g->adder = tp_func_new(g->module, name, (tp_signature){both, 2, both, 1});
    tp_func_make_private(g->adder);
    tp_builder *b = tp_builder_new(g->adder);
    tp_value x = tp_build_arg(b, 0), sum = tp_build_binary(b, TP_OP_ADD, x, tp_build_arg(b, 1));
    tp_build_return(b, &sum, 1);
    tp_builder_finish(b);
}

static void choose_types(tp_generator *g) {
    static const tp_kind kinds[TP_GEN_SCALARS] = {
        TP_INT8,   TP_UINT8,   TP_INT16,   TP_UINT16, TP_INT32,   TP_UINT32,  TP_INT64,
        TP_UINT64, TP_FLOAT32, TP_FLOAT64, TP_BOOL,   TP_FLOAT16, TP_BFLOAT16};
    static const char *const names[] = {"A", "B", "C"};
    tp_field fields[3];
    for (int i = 0; i < TP_GEN_KINDS; i++)
        g->types[i] = tp_type_basic(g->ctx, kinds[tp_gen_below(g, i ? TP_GEN_SCALARS : 8)]);
    for (int i = 0; i < 3; i++)
        fields[i] = (tp_field){.name = names[i], .type = tp_gen_type(g)};
    g->word = tp_type_basic(g->ctx, TP_INT64);
    g->boolean = tp_type_basic(g->ctx, TP_BOOL);
    g->pointer = tp_type_basic(g->ctx, TP_UNSAFE_POINTER);
    g->record = tp_type_struct(g->ctx, fields, 2 + tp_gen_below(g, 2));
}

static void add_shared(tp_generator *g, const char *entry) {
    char name[100];
    const tp_type *bytes = tp_type_array(g->ctx, g->word, TP_GEN_AREA_BYTES / 8);
    uint64_t data[2] = {tp_fuzz_random(&g->random)};
    snprintf(name, sizeof name, "%s.state", entry);
    g->mutable_global = tp_global_new(g->module, name, bytes, false);
    snprintf(name, sizeof name, "%s.table", entry);
    g->constant_global = tp_global_new(g->module, name, bytes, true);
    tp_global_set_data(g->mutable_global, data, 8);
    tp_global_set_data(g->constant_global, data, 11);
    snprintf(name, sizeof name, "%s.add", entry);
    if (g->arrays)
        add_adder(g, name);
}

static tp_func *declare_entry(tp_module *module, const char *name) {
    tp_context *ctx = tp_module_context(module);
    const tp_type *word = tp_type_basic(ctx, TP_UINT64);
    tp_param params[] = {
        {tp_type_pointer(ctx, tp_type_array(ctx, word, TP_FUZZ_INPUTS)), "in", 0},
        {tp_type_pointer(ctx, tp_type_array(ctx, word, TP_FUZZ_OUTPUTS)), "out", 0}};
    return tp_func_new(module, name, (tp_signature){params, 2, NULL, 0});
}

/* The first outputs are one of the program's areas; the variables go in the rest. */
static void write_outputs(tp_generator *g) {
    enum { FIRST = TP_GEN_AREA_BYTES / 8 };
    for (size_t i = 0; i < g->variable_count; i++) {
        tp_value value = tp_build_get(g->b, g->variables[i]);
        if (tp_type_rank(g->variable_types[i]))
            value = tp_gen_from_array(g, g->types[0], 0);
        else if (g->variable_types[i] == g->record)
            value = tp_build_select(g->b, value, 1);
        tp_value at = tp_gen_offset(g, g->pointer, g->areas[0],
                                    8 * (FIRST + (int64_t)i % (TP_FUZZ_OUTPUTS - FIRST)));
        tp_value earlier =
            FIRST + i < TP_FUZZ_OUTPUTS ? (tp_value){} : tp_build_load(g->b, g->word, at);
        tp_build_store(g->b, at, tp_gen_without_nan(g, value));
        if (earlier.id)
            tp_build_store(
                g->b, at,
                tp_build_binary(g->b, TP_OP_ADD, earlier, tp_build_load(g->b, g->word, at)));
    }
}

tp_func *tp_generate(tp_module *module, const char *entry, uint64_t seed, bool folds, bool arrays) {
    tp_generator g = {
        .ctx = tp_module_context(module), .module = module, .random = seed, .arrays = arrays};
    g.random = tp_fuzz_random(&g.random);
    choose_types(&g);
    add_shared(&g, entry);
    for (uint32_t count = tp_gen_below(&g, TP_GEN_HELPERS); count--; g.helper_count++) {
        if (!(g.helpers[g.helper_count] = helper(&g, entry, folds, true)))
            return NULL;
        if (!g.helper_count)
            tp_global_add_reloc(g.constant_global,
                                (tp_reloc){24, TP_OP_FUNC_ADDR, {.func = g.helpers[0]}, 0});
    }
    if (!tp_gen_below(&g, 4))
        g.risky = helper(&g, entry, folds, false);
    char name[100];
    snprintf(name, sizeof name, "%s.kernel", entry);
    tp_func *kernel = tp_gen_below(&g, 4) ? NULL : tp_gen_kernel(&g, name, folds);

    tp_func *fn = declare_entry(module, entry);
    start_body(&g, fn, folds, 4 + (int)tp_gen_below(&g, tp_gen_below(&g, 8) ? 24 : 100));
    g.inputs = tp_build_arg(g.b, 0);
    add_areas(&g, tp_build_arg(g.b, 1));
    for (size_t i = 0; i < g.variable_count; i++) {
        tp_value at = tp_gen_offset(&g, g.pointer, g.inputs, 8 * (int64_t)(i % TP_FUZZ_INPUTS));
        if (is_scalar(g.variable_types[i]) && tp_gen_below(&g, 6))
            assign(&g, i, tp_build_load(g.b, g.word, at));
    }
    statements(&g, 0);
    write_outputs(&g);
    if (kernel) {
        tp_value inputs = tp_build_bitcast(g.b, g.pointer, g.inputs);
        tp_build_store(g.b, g.areas[0],
                       tp_build_select(g.b, tp_build_call(g.b, kernel, &inputs, 1), 0));
    }
    tp_build_return(g.b, NULL, 0);
    snprintf(name, sizeof name, "%s.update", entry);
    if (tp_builder_finish(g.b) == TP_OK && arrays)
        tp_gen_updater(&g, name, folds);
    return tp_context_status(g.ctx) == TP_OK ? fn : NULL;
}
