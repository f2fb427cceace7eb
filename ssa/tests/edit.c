/* Editing a finished body. `tupelo fuzz ssa` checks that edited programs compute the same. */
#include <criterion/criterion.h>

#include <tupelo/edit.h>
#include <tupelo/text.h>

#include "ssa/core/ir.h"
#include "types/tests/failing.h"

static tp_context *ctx;
static tp_func *fn;
static tp_builder *b;
static tp_value x, square, sum;

/* f(x) = x * x + x */
static void start(void) {
    ctx = tp_context_new(NULL);
    tp_param word = {.type = tp_type_basic(ctx, TP_INT64)};
    fn = tp_func_new(tp_module_new(ctx), "f", (tp_signature){&word, 1, &word, 1});
    b = tp_builder_new(fn);
    x = tp_build_arg(b, 0);
    square = tp_build_binary(b, TP_OP_MUL, x, x);
    sum = tp_build_binary(b, TP_OP_ADD, square, x);
    tp_build_return(b, &sum, 1);
    cr_assert_eq(tp_builder_finish(b), TP_OK);
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(edit, .init = start, .fini = stop);

static void expect_misuse(tp_status status, const char *message) {
    cr_expect_eq(status, TP_ERR_USAGE);
    cr_expect(strstr(tp_diagnostics_text(ctx), message), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

Test(edit, removes_only_unused_values) {
    expect_misuse(tp_value_remove(fn, square), "is still used by");
    b = tp_builder_edit(fn);
    expect_misuse(tp_value_remove(fn, square), "is still used by");
    cr_expect_eq(tp_builder_get_uses(b, x).count, 3);
    tp_builder_replace_uses(b, square, x);
    cr_expect_eq(tp_value_remove(fn, square), TP_OK);
    cr_expect_eq(tp_builder_get_uses(b, x).count, 2);
    cr_expect_eq(tp_builder_finish(b), TP_OK);
}

Test(edit, places_phis_for_new_definitions_and_effects) {
    b = tp_builder_edit(fn);
    tp_builder_insert_before(b, sum);
    tp_block tail = tp_builder_split_block(b), then = tp_builder_new_block(b);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, x, square), then, tail);
    tp_builder_enter(b, then);
    tp_build_bounds_check(b, x, square);
    tp_builder_redefine(b, square, x);
    tp_build_jump(b, tail);
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
    size_t phi_count = 0;
    TP_EACH_PHI(phi, fn, tail)
        phi_count++;
    cr_expect_eq(phi_count, 2, "%s", tp_func_print(fn, NULL));
}

Test(edit, reports_misuse) {
    b = tp_builder_edit(fn);
    cr_expect_null(tp_builder_edit(fn));
    tp_builder_replace_uses(b, x, tp_build_binary(b, TP_OP_LESS, x, x));
    expect_misuse(tp_builder_finish(b), "has type bool, expected int64");
    b = tp_builder_edit(fn);
    tp_builder_new_variable(b, tp_type_of(fn, x));
    expect_misuse(tp_builder_finish(b), "no variables");
    b = tp_builder_edit(fn);
    tp_builder_split_block(b);
    expect_misuse(tp_builder_finish(b), "b1 was never ended");
}

/* Uses every editing function, often enough that the function's rows and lists must grow. */
static tp_status edit_repeatedly(tp_context *context, const void *) {
    tp_module *module = tp_module_new(context);
    if (tp_module_read(module, "testdata/ssa/digits.ssa") != TP_OK)
        return tp_context_status(context);
    tp_func *function = tp_module_find(module, "sum_digits");
    const tp_value digit = {9}, next_sum = {10};
    for (int round = 0; round < 3; round++) {
        tp_builder *editor = tp_builder_edit(function);
        for (int i = 0; editor && i < 20; i++) {
            tp_builder_insert_before(editor, next_sum);
            tp_block head = tp_builder_block(editor), tail = tp_builder_split_block(editor);
            tp_block then = tp_builder_new_block(editor);
            tp_value negated = tp_build_unary(editor, TP_OP_NEG, digit);
            tp_build_branch(editor, tp_build_binary(editor, TP_OP_LESS, digit, negated), then,
                            tail);
            tp_builder_enter(editor, then);
            tp_build_bounds_check(editor, negated, digit);
            tp_builder_redefine(editor, digit, negated);
            tp_builder_name_value(editor, negated, "negated");
            tp_build_jump(editor, tail);
            tp_builder_retarget(editor, head, 0, tp_builder_clone_block(editor, then), NULL, 0);
            tp_block middle = tp_block_split_edge(function, head, 1);
            tp_value unused = tp_value_insert(function, middle, TP_NO_VALUE, TP_OP_NOT, NULL,
                                              &digit, 1, TP_NO_AUX);
            tp_value_reset(function, unused, TP_OP_ADD, TP_ARGS(digit, digit), TP_NO_AUX);
            tp_builder_get_uses(editor, digit);
            tp_builder_replace_uses(editor, unused, digit);
            tp_value_remove(function, unused);
            if (context->out_of_memory)
                break;
        }
        tp_status status = tp_builder_finish(editor);
        if (status != TP_OK || context->out_of_memory)
            return context->out_of_memory ? TP_ERR_MEMORY : status;
    }
    return TP_OK;
}

Test(edit, survives_failed_allocations) {
    tp_fail_each_allocation("editing", edit_repeatedly, NULL, 400);
}
