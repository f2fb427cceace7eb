/* Patterns: the public matcher, rules of one's own, and the built-in rules against the evaluator.
 */
#include <criterion/criterion.h>

#include <tupelo/pattern.h>
#include <tupelo/text.h>

#include "ssa/pass/pass.h"
#include "types/tests/failing.h"

#define PATTERN(...) (const tp_pattern[]){__VA_ARGS__}, TP_LENGTH(((tp_pattern[]){__VA_ARGS__}))

static const char program[] = "func f(x int64, y int64) (_ int64) {\nb1:\n"
                              "v1 = InitMem\nv2 = Arg [0]\nv3 = Arg [1]\nv4 = Const <int64> [-3]\n"
                              "v5 = Mul v2 v4\nv6 = Copy v5\nv7 = Add v3 v6\nv8 = Sub v7 v2\n"
                              "v9 = MakeResult v8 v1\nRet v9\n}\n";

static tp_context *ctx;
static tp_func *fn;

static tp_func *parse_program(tp_context *context) {
    tp_module *module = tp_module_new(context);
    return tp_module_parse(module, "f.ssa", program, strlen(program)) == TP_OK
               ? tp_module_find(module, "f")
               : NULL;
}

static void start(void) {
    fn = parse_program(ctx = tp_context_new(NULL));
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(pattern, .init = start, .fini = stop);

static void expect_error(tp_status actual, tp_status expected, const char *message) {
    cr_expect_eq(actual, expected);
    cr_expect(strstr(tp_diagnostics_text(ctx), message), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

#define PRODUCT TP_MATCH_OP(TP_OP_MUL, TP_MATCH_CONST(1), TP_MATCH_ANY(0))

Test(pattern, matches_through_copies_and_in_either_order) {
    tp_match match;
    cr_assert(tp_match_value(
        fn, (tp_value){7},
        PATTERN(TP_MATCH_OP(TP_OP_ADD, TP_MATCH_BIND(3, PRODUCT), TP_MATCH_ANY(2))), &match));
    cr_expect(match.values[0].id == 2 && match.values[1].id == 4 && match.values[2].id == 3 &&
              match.values[3].id == 5 && match.bits[1] == (uint64_t)-3 && match.op == TP_OP_ADD);
    cr_expect(
        tp_match_value(fn, (tp_value){5}, PATTERN(TP_MATCH_OP(TP_OP_MUL, TP_MATCH_INT(-3))), NULL));
    cr_expect_not(
        tp_match_value(fn, (tp_value){5}, PATTERN(TP_MATCH_OP(TP_OP_MUL, TP_MATCH_INT(3))), NULL));
}

Test(pattern, keeps_the_order_of_other_ops_and_compares_repeated_captures) {
    tp_value difference = {8};
#define SUM TP_MATCH_OP(TP_OP_ADD, PRODUCT, TP_MATCH_ANY(2))
    cr_expect(tp_match_value(fn, difference, PATTERN(TP_MATCH_OP(TP_OP_SUB, SUM, TP_MATCH_ANY(0))),
                             NULL));
    cr_expect_not(tp_match_value(fn, difference,
                                 PATTERN(TP_MATCH_OP(TP_OP_SUB, SUM, TP_MATCH_ANY(2))), NULL));
    cr_expect_not(tp_match_value(fn, difference,
                                 PATTERN(TP_MATCH_OP(TP_OP_SUB, TP_MATCH_ANY(0), SUM)), NULL));
    cr_expect_eq(tp_diagnostic_count(ctx), 0);
}

Test(pattern, refuses_malformed_patterns) {
    tp_value value = {5};
    cr_expect_not(tp_match_value(fn, value, PATTERN(TP_MATCH_ANY(0), TP_MATCH_ANY(1)), NULL));
    expect_error(tp_context_status(ctx), TP_ERR_USAGE, "not one TP_MATCH_OP");
    cr_expect_not(
        tp_match_value(fn, value, PATTERN(TP_MATCH_OP(TP_OP_MUL, TP_MATCH_ANY(8))), NULL));
    expect_error(tp_context_status(ctx), TP_ERR_USAGE, "capture index");
    cr_expect_not(tp_match_value(fn, value, PATTERN(TP_MATCH_OP(TP_OP_COUNT)), NULL));
    expect_error(tp_context_status(ctx), TP_ERR_USAGE, "not defined");
}

/* y + x * c => y - x * -c, if c is negative */
static tp_value subtract_product(void *, tp_builder *b, const tp_match *match) {
    if ((int64_t)match->bits[1] >= 0)
        return TP_NO_VALUE;
    tp_value factor = tp_build_unary(b, TP_OP_NEG, match->values[1]);
    return tp_build_binary(b, TP_OP_SUB, match->values[2],
                           tp_build_binary(b, TP_OP_MUL, match->values[0], factor));
}

static tp_status apply_subtraction(tp_func *function) {
    return tp_apply_rules(function,
                          &(tp_rewrite_rule){"subtract", PATTERN(SUM), subtract_product, NULL}, 1);
}

Test(pattern, a_rule_replaces_what_it_matches) {
    cr_assert_eq(apply_subtraction(fn), TP_OK, "%s", tp_diagnostics_text(ctx));
    cr_expect(tp_match_value(
        fn, (tp_value){8},
        PATTERN(TP_MATCH_OP(TP_OP_SUB, TP_MATCH_OP(TP_OP_SUB, TP_MATCH_ANY(0),
                                                   TP_MATCH_OP(TP_OP_MUL, TP_MATCH_INT(3))))),
        NULL));
}

static tp_value rebuild_twice(void *, tp_builder *b, const tp_match *match) {
    tp_build_binary(b, TP_OP_MUL, match->values[0], match->values[1]);
    return tp_build_binary(b, TP_OP_MUL, match->values[0], match->values[1]);
}

static tp_value build_bool(void *, tp_builder *b, const tp_match *match) {
    return tp_build_binary(b, TP_OP_LESS, match->values[0], match->values[1]);
}

static tp_value build_effect(void *, tp_builder *b, const tp_match *match) {
    tp_build_bounds_check(b, match->values[0], match->values[1]);
    tp_build_jump(b, tp_builder_new_block(b));
    return match->values[0];
}

static tp_status apply_to_products(tp_value (*rewrite)(void *, tp_builder *, const tp_match *)) {
    return tp_apply_rules(fn, &(tp_rewrite_rule){"bad", PATTERN(PRODUCT), rewrite, NULL}, 1);
}

Test(pattern, reports_bad_rules_and_leaves_the_function_valid) {
    expect_error(apply_to_products(rebuild_twice), TP_ERR_LIMIT, "the rule bad does not terminate");
    expect_error(apply_to_products(build_bool), TP_ERR_USAGE, "of type bool, expected int64");
    expect_error(apply_to_products(build_effect), TP_ERR_USAGE, "only pure values");
    cr_expect_eq(tp_func_verify(fn), TP_OK, "%s", tp_diagnostics_text(ctx));
}

static tp_status parse_and_rewrite(tp_context *context, const void *) {
    tp_func *function = parse_program(context);
    return function ? apply_subtraction(function) : tp_context_status(context);
}

Test(pattern, survives_failed_allocations) {
    tp_fail_each_allocation("rules", parse_and_rewrite, NULL, 200);
}

static uint64_t evaluate_value(const tp_func *function, tp_value value, const uint64_t *args) {
    const tp_node *node = tp_node_of(function, value);
    if (!node->arg_count)
        return node->op == TP_OP_ARG ? args[node->aux.bits] : node->aux.bits;
    uint64_t operands[2] = {};
    for (uint32_t i = 0; i < node->arg_count; i++)
        operands[i] = evaluate_value(function, node->args[i], args);
    return tp_eval_integer(node->op, tp_word_kind(tp_type_of(function, node->args[0])), operands[0],
                           operands[1]);
}

static tp_value build_op(tp_builder *b, tp_op op, tp_value x, tp_value y) {
    return tp_ops[op].arity == 1 ? tp_build_unary(b, op, x) : tp_build_binary(b, op, x, y);
}

/* `shape` selects three leaves, and the side of the outer op that the inner one is on. */
static tp_value build_tree(tp_builder *b, const tp_value leaves[8], tp_op outer, tp_op inner,
                           unsigned shape) {
    tp_value subtree = build_op(b, inner, leaves[shape & 7], leaves[shape >> 3 & 7]);
    tp_value leaf = leaves[shape >> 6 & 7];
    return shape >> 9 ? build_op(b, outer, leaf, subtree) : build_op(b, outer, subtree, leaf);
}

/* Whether tp_may_fold_binary hides a rule that matches the value. */
static bool is_rule_filtered_out(tp_builder *b, tp_value value) {
    tp_node node = *tp_node_of(b->fn, value);
    return node.arg_count == 2 && !tp_may_fold_binary(b->fn, node.op, node.args[0], node.args[1]) &&
           tp_fold_arithmetic(b, &node).id;
}

static void check_trees(tp_kind kind, tp_op outer, tp_op inner) {
    static const int64_t constants[] = {0, 1, -1, 4, 7, -128}, inputs[] = {0, 3, -1, -128, 90};
    tp_param params[] = {{.type = tp_basic(ctx, kind)}, {.type = tp_basic(ctx, kind)}};
    tp_func *function = tp_func_new(tp_module_new(ctx), "g", (tp_signature){params, 2, NULL, 0});
    tp_builder *b = tp_builder_new(function);
    tp_value leaves[8] = {tp_build_arg(b, 0), tp_build_arg(b, 1)};
    for (size_t i = 0; i < TP_LENGTH(constants); i++)
        leaves[2 + i] = tp_build_int(b, params->type, constants[i]);
    for (unsigned shape = 0; shape < 1 << 10; shape++) {
        tp_builder_set_folding(b, false);
        tp_value plain = build_tree(b, leaves, outer, inner, shape);
        tp_builder_set_folding(b, true);
        tp_value folded = build_tree(b, leaves, outer, inner, shape);
        if (is_rule_filtered_out(b, plain))
            cr_assert_fail("%s of %s, shape %#x, is filtered out", tp_ops[outer].text,
                           tp_ops[inner].text, shape);
        for (size_t i = 0; i < TP_LENGTH(inputs); i++) {
            uint64_t args[] = {tp_wrap(kind, inputs[i]),
                               tp_wrap(kind, inputs[(i + 1) % TP_LENGTH(inputs)])};
            if (evaluate_value(function, plain, args) != evaluate_value(function, folded, args))
                cr_assert_fail("%s of %s, shape %#x", tp_ops[outer].text, tp_ops[inner].text,
                               shape);
        }
    }
    tp_builder_abandon(b);
    tp_module_free(function->module);
}

Test(pattern, the_integer_rules_keep_the_value_of_every_tree_of_two_ops) {
    for (tp_op outer = TP_OP_ADD; outer <= TP_OP_LEQ; outer++) {
        for (tp_op inner = TP_OP_ADD; inner <= TP_OP_ROTATE_LEFT; inner++) {
            check_trees(TP_INT8, outer, inner);
            check_trees(TP_UINT8, outer, inner);
        }
    }
    cr_expect_eq(tp_diagnostic_count(ctx), 0, "%s", tp_diagnostics_text(ctx));
}
