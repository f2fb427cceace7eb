/* The builder, the analyses and a pass of one's own, through the public headers. */
#include <criterion/criterion.h>

#include <tupelo/analysis.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

#include "ssa/pass/pass.h"

static tp_context *ctx;
static tp_func *fn;
static tp_builder *b;
static const tp_type *number;
static tp_value x, y, flag;

/* func f(x, y int, flag bool) int */
static void start(void) {
    ctx = tp_context_new(NULL);
    number = tp_type_basic(ctx, TP_INT);
    tp_param params[] = {{.type = number}, {.type = number}, {.type = tp_type_basic(ctx, TP_BOOL)}};
    fn = tp_func_new(tp_module_new(ctx), "f", (tp_signature){params, 3, params, 1});
    b = tp_builder_new(fn);
    x = tp_build_arg(b, 0);
    y = tp_build_arg(b, 1);
    flag = tp_build_arg(b, 2);
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(builder, .init = start, .fini = stop);

static void finish(tp_value result) {
    tp_build_return(b, &result, 1);
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
    cr_assert_eq(tp_func_verify(fn), TP_OK, "%s", tp_diagnostics_text(ctx));
}

static void expect_mistake(const char *piece) {
    cr_expect_eq(tp_builder_finish(b), TP_ERR_USAGE);
    cr_expect_eq(tp_diagnostic_count(ctx), 1, "%s", tp_diagnostics_text(ctx));
    cr_expect(strstr(tp_diagnostics_text(ctx), piece), "%s", tp_diagnostics_text(ctx));
    cr_expect_eq(tp_func_block_limit(fn), 0);
}

static tp_block go_on(void) {
    tp_block next = tp_builder_new_block(b);
    tp_build_jump(b, next);
    tp_builder_enter(b, next);
    return next;
}

Test(builder, shares_values_into_an_unsealed_loop) {
    go_on();
    tp_value sum = tp_build_binary(b, TP_OP_ADD, x, y);
    tp_block header = go_on(), after = tp_builder_new_block(b);
    cr_expect_eq(tp_build_binary(b, TP_OP_ADD, y, x).id, sum.id);
    cr_expect_eq(tp_build_binary(b, TP_OP_SUB, sum, y).id, x.id);
    tp_build_branch(b, flag, header, after);
    tp_builder_enter(b, after);
    finish(sum);
}

Test(builder, repairs_sharing_when_a_late_edge_goes_round_it) {
    tp_block left = tp_builder_new_block(b), right = tp_builder_new_block(b);
    tp_build_branch(b, flag, left, right);
    tp_builder_enter(b, left);
    tp_value product = tp_build_unary(b, TP_OP_NOT, tp_build_binary(b, TP_OP_MUL, x, y));
    tp_block join = go_on();
    tp_value again = tp_build_unary(b, TP_OP_NOT, tp_build_binary(b, TP_OP_MUL, x, y));
    tp_builder_enter(b, right);
    tp_build_jump(b, join);
    tp_builder_enter(b, join);
    finish(again);
    cr_expect_eq(tp_value_get(fn, product).block.id, 1);
}

Test(builder, one_mistake_gives_one_message) {
    tp_builder_set_pos(b, tp_pos_new(ctx, "prog", 3, 9));
    tp_value bad = tp_build_unary(b, TP_OP_NEG, tp_build_binary(b, TP_OP_ADD, x, flag));
    tp_build_return(b, &bad, 1);
    expect_mistake("prog:3:9: in f: Add of (int, bool): its arguments must have one type");
}

Test(builder, refuses_a_value_from_another_arm) {
    tp_block left = tp_builder_new_block(b), right = tp_builder_new_block(b);
    tp_build_branch(b, flag, left, right);
    tp_builder_enter(b, left);
    tp_value sum = tp_build_binary(b, TP_OP_ADD, x, y);
    tp_build_return(b, &sum, 1);
    tp_builder_enter(b, right);
    tp_build_return(b, &sum, 1);
    expect_mistake("is not defined on every path");
}

Test(builder, refuses_an_edge_to_a_sealed_block) {
    tp_block block = go_on();
    tp_builder_seal(b, block);
    tp_build_jump(b, block);
    expect_mistake("is sealed");
}

Test(builder, refuses_an_open_block) {
    go_on();
    expect_mistake("b2 was never ended");
}

Test(builder, refuses_values_after_the_end) {
    tp_build_return(b, &x, 1);
    tp_build_binary(b, TP_OP_ADD, x, y);
    expect_mistake("b1 has been ended");
}

Test(builder, refuses_a_handle_from_nowhere) {
    tp_build_set(b, tp_builder_new_variable(b, number), (tp_value){999});
    expect_mistake("there is no value v999");
}

Test(builder, reads_a_variable_through_many_blocks_without_recursion) {
    tp_variable variable = tp_builder_new_variable(b, number);
    tp_build_set(b, variable, y);
    for (int i = 0; i < 100000; i++)
        go_on();
    finish(tp_build_get(b, variable));
    cr_assert_eq(tp_optimize(tp_func_module(fn), NULL), TP_OK);
    cr_expect_eq(tp_value_get(fn, tp_block_get(fn, (tp_block){1}).control).args[0].id, y.id);
}

static bool holds(tp_values list, tp_value value) {
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i].id == value.id)
            return true;
    return false;
}

Test(builder, analyses_nested_loops) {
    tp_variable total = tp_builder_new_variable(b, number);
    tp_build_set(b, total, x);
    tp_block outer = go_on(), inner = go_on(), latch = tp_builder_new_block(b),
             after = tp_builder_new_block(b);
    tp_value sum = tp_build_binary(b, TP_OP_ADD, tp_build_get(b, total), y);
    tp_build_set(b, total, sum);
    tp_build_branch(b, flag, inner, latch);
    tp_builder_enter(b, latch);
    tp_build_branch(b, flag, outer, after);
    tp_builder_enter(b, after);
    finish(sum);

    tp_analysis *a = tp_analysis_new(fn, true);
    cr_expect_eq(tp_analysis_order(a).count, 5);
    cr_expect_eq(tp_analysis_dominator(a, after).id, latch.id);
    cr_expect(tp_analysis_dominates(a, outer, after) && !tp_analysis_dominates(a, latch, inner));
    tp_loop_info loop = tp_analysis_loop(a, inner);
    cr_expect(loop.depth == 2 && loop.outer_header.id == outer.id && loop.blocks.count == 1);
    cr_expect_eq(tp_analysis_loop(a, latch).blocks.count, 3);
    cr_expect_eq(tp_analysis_loop(a, after).depth, 0);
    cr_expect(holds(tp_analysis_live_out(a, (tp_block){1}), x) &&
              !holds(tp_analysis_live_in(a, outer), x));
    cr_expect(holds(tp_analysis_live_out(a, latch), y) && !holds(tp_analysis_live_in(a, after), y));
    cr_expect(holds(tp_analysis_live_in(a, latch), sum) &&
              !holds(tp_analysis_live_in(a, inner), sum));
    tp_analysis_free(a);
}

/* x * 2 => x + x */
static tp_status double_by_adding(void *state, tp_func *each) {
    for (tp_block block = {}; (block = tp_block_next(each, block)).id;) {
        for (tp_value at = tp_block_get(each, block).first; at.id;
             at = tp_value_get(each, at).next) {
            tp_value_info info = tp_value_get(each, at);
            if (info.op == TP_OP_MUL && tp_value_get(each, info.args[1]).aux.number == 2)
                return *(bool *)state
                           ? (tp_node_unlink(each, at), TP_OK)
                           : tp_value_reset(each, at, TP_OP_ADD,
                                            TP_ARGS(info.args[0], info.args[0]), TP_NO_AUX);
        }
    }
    return TP_OK;
}

Test(builder, runs_and_verifies_a_users_pass) {
    finish(tp_build_binary(b, TP_OP_MUL, x, tp_build_int(b, number, 2)));
    tp_module *broken = tp_module_new(ctx);
    const char *text = tp_func_print(fn, NULL);
    cr_assert_eq(tp_module_parse(broken, "copy", text, strlen(text)), TP_OK);
    bool breaks = false;
    tp_optimize_options options = {.user_passes =
                                       &(tp_user_pass){"double", "sccp", double_by_adding, &breaks},
                                   .user_pass_count = 1};
    cr_assert_eq(tp_optimize(tp_func_module(fn), &options), TP_OK);
    text = tp_func_print(fn, NULL);
    cr_expect(strstr(text, "Add <int> v2 v2") && !strstr(text, "Const"), "%s", text);
    breaks = true;
    cr_expect_eq(tp_optimize(broken, &options), TP_ERR_INPUT);
    cr_expect(strstr(tp_diagnostics_text(ctx), "is in no block"));
    cr_expect_eq(tp_optimize(broken, &(tp_optimize_options){.passes = "cse,nope"}), TP_ERR_USAGE);
}

Test(builder, edits_are_checked) {
    tp_value sum = tp_build_binary(b, TP_OP_ADD, x, y);
    finish(sum);
    tp_block entry = tp_block_next(fn, TP_NO_BLOCK);
    cr_expect_eq(tp_value_reset(fn, sum, TP_OP_LESS, TP_ARGS(x, y), TP_NO_AUX), TP_ERR_USAGE);
    cr_expect_eq(tp_value_insert(fn, entry, sum, TP_OP_NEG, NULL, &flag, 1, TP_NO_AUX).id, 0);
    cr_expect_eq(tp_block_set_control(fn, entry, x), TP_ERR_USAGE);
    cr_expect_eq(tp_block_keep_successor(fn, entry, 0), TP_ERR_USAGE);
    cr_expect_eq(tp_block_split_edge(fn, entry, 0).id, 0);
    cr_expect_eq(tp_func_verify(fn), TP_OK);
}

Test(builder, the_pipeline_keeps_its_order) {
    for (const tp_pass_order *order = tp_pass_orders; order < tp_pass_orders + tp_pass_order_count;
         order++) {
        size_t at = 0;
        while (at < tp_pipeline_length && tp_pipeline[at] != order->first)
            at++;
        while (at < tp_pipeline_length && tp_pipeline[at] != order->then)
            at++;
        cr_expect_lt(at, tp_pipeline_length, "%s", order->reason);
    }
}
