/* Outlining chosen values, and tracing results to launches. */
#include <criterion/criterion.h>

#include <tupelo/lower.h>
#include <tupelo/outline.h>
#include <tupelo/pass.h>
#include <tupelo/stablehlo.h>

#include "accel/tests/chains.h"
#include "accel/tests/compare.h"
#include "ssa/array/array.h"

static tp_context *ctx;

static void start(void) {
    ctx = tp_context_new(NULL);
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(outline, .init = start, .fini = stop);

#define V "tensor<5xi32>"

static tp_func *sample(void) {
    static const char text[] =
        "func.func @main(%x: " V ", %y: " V ") -> (" V " {jax.result_info = \"low\"}, tuple<" V
        ", tuple<" V ", " V ">>) {\n"
        "  %0 = stablehlo.multiply %x, %y : " V "\n"
        "  %1 = stablehlo.popcnt %0 : " V "\n"
        "  %2 = stablehlo.xor %0, %x : " V "\n"
        "  %3 = stablehlo.minimum %1, %2 : " V "\n"
        "  %c = stablehlo.constant dense<7> : " V "\n"
        "  %inner = stablehlo.tuple %y, %c : tuple<" V ", " V ">\n"
        "  %outer = stablehlo.tuple %2, %inner : tuple<" V ", tuple<" V ", " V ">>\n"
        "  return %3, %outer : " V ", tuple<" V ", tuple<" V ", " V ">>\n"
        "}";
    tp_stablehlo *program;
    tp_func *fn = NULL;
    cr_assert(!tp_stablehlo_parse(ctx, "sample", text, sizeof text - 1, &program) &&
                  !tp_stablehlo_import(program, tp_module_new(ctx), NULL, &fn),
              "%s", tp_diagnostics_text(ctx));
    return fn;
}

static tp_value with_op(const tp_func *fn, tp_op op) {
    TP_EACH_VALUE(value, fn, TP_ENTRY)
        if (tp_op_of(fn, value) == op)
            return value;
    return TP_NO_VALUE;
}

Test(outline, results_are_found_by_name_and_traced) {
    tp_func *fn = sample();
    cr_assert_eq(tp_form_launches(fn, NULL), TP_OK);
    tp_origin low = tp_result_origin(fn, tp_result_named(fn->signature, "low"));
    tp_origin first = tp_result_origin(fn, tp_result_named(fn->signature, "result[1][0]"));
    tp_origin argument = tp_result_origin(fn, tp_result_named(fn->signature, "result[1][1][0]"));
    cr_expect(low.kind == TP_FROM_LAUNCH && tp_node_of(fn, low.launch)->aux.func == low.launched);
    cr_expect(first.launch.id == low.launch.id && low.index == 0 && first.index == 1);
    cr_expect(argument.kind == TP_FROM_ARGUMENT && argument.index == 1);
    cr_expect_eq(tp_result_origin(fn, 3).kind, TP_FROM_CONSTANT);
    cr_expect_eq(tp_result_named(fn->signature, "high"), 4);
}

Test(outline, has_two_options) {
    for (int options = 0; options < 4; options++) {
        tp_func *fn = sample(), *launched;
        tp_value passed = with_op(fn, TP_OP_ARG);
        tp_outline_options chosen = {&passed, options & 1, .first_result_only = options & 2};
        cr_assert_eq(tp_outline(fn, TP_ARGS(with_op(fn, TP_OP_XOR), with_op(fn, TP_OP_MUL)),
                                &chosen, &launched),
                     TP_OK, "%s", tp_diagnostics_text(ctx));
        cr_expect_eq(launched->signature.result_count,
                     2 - chosen.first_result_only + chosen.passed_through_count);
        cr_expect_eq(tp_result_origin(fn, 1).kind,
                     chosen.first_result_only ? TP_FROM_HOST : TP_FROM_LAUNCH);
        tp_expect_same_results(sample(), fn, TP_DEVICE_CPU, 1, false);
    }
}

Test(outline, refuses_a_cycle) {
    tp_func *fn = sample(), *launched;
    cr_expect_eq(
        tp_outline(fn, TP_ARGS(with_op(fn, TP_OP_MUL), with_op(fn, TP_OP_MIN)), NULL, &launched),
        TP_ERR_USAGE);
    cr_expect(strstr(tp_diagnostics_text(ctx), "a cycle"), "%s", tp_diagnostics_text(ctx));
    cr_expect_eq(tp_func_verify(fn), TP_OK);
}

Test(outline, any_set_keeps_the_meaning_or_is_refused) {
    int outlined = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        tp_context *own = tp_context_new(NULL);
        tp_func *fn = tp_random_chains(tp_module_new(own), seed, 2, true), *launched;
        tp_value chosen[5];
        size_t count = 0;
        TP_EACH_VALUE(value, fn, TP_ENTRY)
            if (count < TP_LENGTH(chosen) && value.id > seed % 20 && (value.id + seed) % 4 &&
                tp_op_is(tp_op_of(fn, value), TP_ARRAY_OP | TP_ELEMENTWISE))
                chosen[count++] = value;
        tp_status status = tp_outline(
            fn, chosen, count, &(tp_outline_options){.first_result_only = seed & 1}, &launched);
        cr_expect(status == TP_OK || strstr(tp_diagnostics_text(own), "cannot outline"), "%s",
                  tp_diagnostics_text(own));
        tp_diagnostics_clear(own);
        tp_expect_same_results(tp_random_chains(tp_module_new(own), seed, 2, true), fn,
                               TP_DEVICE_INTERP, seed, false);
        outlined += status == TP_OK;
        tp_context_free(own);
    }
    cr_expect_gt(outlined, 30);
}
