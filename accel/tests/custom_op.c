/* Ops of one's own, from their text to compiled code. */
#include <criterion/criterion.h>
#include <stdio.h>

#include <tupelo/aot.h>
#include <tupelo/custom_op.h>
#include <tupelo/launch.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

#include "types/tests/failing.h"

static int64_t get_argument(const void *const args[], size_t index) {
    return *(const int64_t *)args[index];
}

/* Gcd expands into a loop. */
static void expand_gcd(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    tp_variable x = tp_builder_new_variable(b, op->arg_types[0]),
                y = tp_builder_new_variable(b, op->arg_types[0]);
    tp_block header = tp_builder_new_block(b), body = tp_builder_new_block(b),
             done = tp_builder_new_block(b);
    tp_build_set(b, x, op->args[0]);
    tp_build_set(b, y, op->args[1]);
    tp_build_jump(b, header);
    tp_builder_enter(b, header);
    tp_value divisor = tp_build_get(b, y);
    tp_build_branch(b, tp_build_binary(b, TP_OP_EQ, divisor, tp_build_zero(b, op->arg_types[0])),
                    done, body);
    tp_builder_enter(b, body);
    tp_build_set(b, y, tp_build_binary(b, TP_OP_MOD, tp_build_get(b, x), divisor));
    tp_build_set(b, x, divisor);
    tp_build_jump(b, header);
    tp_builder_enter(b, done);
    results[0] = tp_build_get(b, x);
}

static void evaluate_gcd(const tp_op_instance *op, const void *const args[],
                         void *const results[]) {
    ++*(int *)op->state;
    int64_t x = get_argument(args, 0);
    for (int64_t y = get_argument(args, 1), rest; y; x = y, y = rest)
        rest = x % y;
    *(int64_t *)results[0] = x;
}

static bool fold_gcd(const tp_op_instance *op, tp_builder *, tp_value *results) {
    results[0] = op->args[0];
    return op->args[0].id == op->args[1].id;
}

/* Split [n] x gives x / n and x % n, and has no expansion. */
static void evaluate_split(const tp_op_instance *op, const void *const args[],
                           void *const results[]) {
    *(int64_t *)results[0] = get_argument(args, 0) / op->immediate;
    *(int64_t *)results[1] = get_argument(args, 0) % op->immediate;
}

/* Peek p loads, and Exchange p x stores x and gives the old value by a Peek. */
static const char *infer_pointee(const tp_op_instance *op, const tp_type **result_types) {
    if (tp_type_kind(op->arg_types[0]) != TP_POINTER)
        return "argument 0 must be a typed pointer";
    result_types[0] = tp_type_elem(op->arg_types[0]);
    return NULL;
}

static void expand_peek(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    results[0] = tp_build_load(b, NULL, op->args[0]);
}

static void expand_exchange(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    results[0] = tp_build_unary(b, tp_find_op(op->ctx, "Peek"), op->args[0]);
    tp_build_store(b, op->args[0], op->args[1]);
}

static void expand_assert(const tp_op_instance *op, tp_builder *b, tp_value *) {
    tp_build_check(b, op->args[0], TP_PANIC_OVERFLOW);
}

static void expand_square(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    results[0] = tp_build_binary(b, TP_OP_MUL, op->args[0], op->args[0]);
}

static void expand_forever(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    results[0] = tp_build_unary(b, tp_find_op(op->ctx, "Forever"), op->args[0]);
}

static int gcd_evaluation_count;

static const tp_op_definition definitions[] = {
    {"Gcd", 2, 1, TP_CUSTOM_COMMUTATIVE, NULL, fold_gcd, evaluate_gcd, expand_gcd,
     &gcd_evaluation_count},
    {"Split", 1, 2, TP_CUSTOM_IMMEDIATE, .evaluate = evaluate_split},
    {"Peek", 1, 1, TP_CUSTOM_READS, infer_pointee, .expand = expand_peek},
    {"Exchange", 2, 1, TP_CUSTOM_WRITES, infer_pointee, .expand = expand_exchange},
    {"Assert", 1, 0, TP_CUSTOM_WRITES, .expand = expand_assert},
    {"Square", 1, 1, .expand = expand_square},
    {"Forever", 1, 1, .expand = expand_forever},
};

/* With g = gcd(x, y), gives 100 * (g / 10) + g % 10 + x + y, and panics unless x < y. */
static const char mixed_body[] =
    "p = Local <*int64>\ng = Gcd x y\nparts = Split [10] g\ntens = SelectN [0] parts\n"
    "ones = SelectN [1] parts\nhundred = Const <int64> [100]\nscaled = Mul tens hundred\n"
    "is_less = Less x y\nm1 = Assert is_less m\nm2 = Store p x m1\nswap = Exchange p y m2\n"
    "old = SelectN [0] swap\nm3 = SelectN [1] swap\nnew = Peek p m3\na = Add scaled ones\n"
    "b = Add a old\nc = Add b new\nr = MakeResult c m3\n";

static tp_context *ctx;

static tp_func *parse_function(tp_context *context, const char *type, const char *body) {
    for (size_t i = 0; i < sizeof definitions / sizeof *definitions; i++)
        if (!tp_find_op(context, definitions[i].name) && !tp_define_op(context, &definitions[i]))
            return NULL;
    char text[1024];
    snprintf(
        text, sizeof text,
        "func f(x %s, y %s) (_ %s) {\nb1:\nm = InitMem\nx = Arg [0]\ny = Arg [1]\n%sRet r\n}\n",
        type, type, type, body);
    tp_module *module = tp_module_new(context);
    return tp_module_parse(module, "f.ssa", text, strlen(text)) == TP_OK
               ? tp_module_find(module, "f")
               : NULL;
}

static void start(void) {
    ctx = tp_context_new(NULL);
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(custom_op, .init = start, .fini = stop);

static void expect_diagnostic(const char *message) {
    cr_expect(strstr(tp_diagnostics_text(ctx), message), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

static size_t count_values(const tp_func *fn, const char *op_name) {
    size_t count = 0;
    for (tp_value value = {1}; value.id < tp_func_value_limit(fn); value.id++)
        count += tp_value_get(fn, value).op == tp_find_op(ctx, op_name);
    return count;
}

Test(custom_op, prints_and_parses) {
    tp_func *fn = parse_function(ctx, "int64", mixed_body);
    cr_assert(fn, "%s", tp_diagnostics_text(ctx));
    const char *text = tp_func_print(fn, NULL);
    cr_expect(strstr(text, "= Split <results(int64, int64)> [10] v5\n") &&
                  strstr(text, "= Assert <mem> v11 v1\n") &&
                  strstr(text, "= Exchange <results(int64, mem)> v4 v3 v13\n"),
              "%s", text);
    tp_module *copy = tp_module_new(ctx);
    cr_assert_eq(tp_module_parse(copy, "copy.ssa", text, strlen(text)), TP_OK);
    cr_expect_str_eq(tp_module_print(copy, NULL), text);
}

Test(custom_op, is_verified) {
    static const char *const cases[][2] = {
        {"z = Peek x m\n", "argument 0 must be a typed pointer"},
        {"z = Gcd <int64> x\n", "it has 1 arguments besides mem, expected 2"},
        {"z = Gcd <int32> x y\n", "its type is int32, expected int64"},
        {"p = Local <*int64>\nz = Peek <int64> p\n", "it must take mem last"},
        {"z = Split [140737488355328] x\n", "does not fit 48 bits"},
        {"z = Custom [160] x\n", "there is no op Custom"},
        {"t = Less x y\nz = Assert t m\n", "the current mem is that of"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char body[128];
        snprintf(body, sizeof body, "%sr = MakeResult x m\n", cases[i][0]);
        cr_expect_null(parse_function(ctx, "int64", body));
        expect_diagnostic(cases[i][1]);
    }
}

Test(custom_op, refuses_bad_definitions) {
    cr_expect_not(tp_define_op(ctx, &(tp_op_definition){"Add", 1, 1, .expand = expand_square}));
    expect_diagnostic("the name is taken");
    cr_expect_not(tp_define_op(ctx, &(tp_op_definition){"a b", 1, 1, .expand = expand_square}));
    expect_diagnostic("`name` must be");
    cr_expect_not(tp_define_op(ctx, &(tp_op_definition){"Op", 1, 0, .expand = expand_square}));
    expect_diagnostic("`result_count` must be");
    cr_expect_not(tp_define_op(ctx, &(tp_op_definition){"Op", 1, .result_count = 1}));
    expect_diagnostic("both NULL");
}

Test(custom_op, is_numbered_folded_and_removed) {
    tp_func *fn = parse_function(
        ctx, "int64",
        "a = Gcd x y\nb = Gcd y x\nsame = Gcd a b\ndead = Square x\nc = Const <int64> [84]\n"
        "d = Const <int64> [36]\ng = Gcd c d\nparts = Split [5] g\nlow = SelectN [1] parts\n"
        "sum = Add same low\nr = MakeResult sum m\n");
    tp_optimize(tp_func_module(fn), &(tp_optimize_options){.stop_after = "sccp", .verify = true});
    const char *text = tp_func_print(fn, NULL);
    cr_expect(count_values(fn, "Square") == 0 && strstr(text, "Const <int64> [2]"), "%s", text);
    tp_optimize(tp_func_module(fn), &(tp_optimize_options){.passes = "deadcode"});
    cr_expect(count_values(fn, "Gcd") == 1 && count_values(fn, "Split") == 0, "%s", text);
}

static tp_status launch_mixed(tp_context *context, const void *options) {
    tp_func *fn = parse_function(context, "int64", mixed_body);
    tp_executable *executable;
    int64_t x = 84, y = 126, result = 0;
    tp_status status = fn ? tp_compile(fn, options, &executable) : tp_context_status(context);
    status = status ?: tp_launch(executable, (const void *[]){&x, &y}, (void *[]){&result});
    cr_assert(status != TP_OK || result == 402 + x + y);
    if (status == TP_OK && context == ctx)
        cr_expect_eq(tp_launch(executable, (const void *[]){&y, &x}, (void *[]){&result}),
                     TP_ERR_PANIC);
    return status;
}

Test(custom_op, runs_expanded_and_evaluated) {
    static const tp_compile_options options[] = {{},
                                                 {.no_optimize = true},
                                                 {.backend = TP_BACKEND_C},
                                                 {.device = TP_DEVICE_INTERP},
                                                 {.device = TP_DEVICE_INTERP, .no_optimize = true}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        cr_expect_eq(gcd_evaluation_count, 0);
        cr_expect_eq(launch_mixed(ctx, &options[i]), TP_OK, "%s", tp_diagnostics_text(ctx));
        expect_diagnostic("f.ssa:14:");
    }
    cr_expect_gt(gcd_evaluation_count, 0);
}

Test(custom_op, expands_into_array_ops) {
    tp_func *fn =
        parse_function(ctx, "[100]float32", "s = Square x\nt = Add s y\nr = MakeResult t m\n");
    tp_executable *executable;
    cr_assert_eq(tp_compile(fn, NULL, &executable), TP_OK, "%s", tp_diagnostics_text(ctx));
    float x[100] = {[99] = 3}, result[100];
    cr_assert_eq(tp_launch(executable, (const void *[]){x, x}, (void *[]){result}), TP_OK);
    cr_expect_eq(result[99], 12);
}

Test(custom_op, an_endless_expansion_is_refused) {
    tp_func *fn = parse_function(ctx, "int64", "z = Forever x\nr = MakeResult z m\n");
    cr_expect_eq(tp_optimize(tp_func_module(fn), NULL), TP_ERR_LIMIT);
    expect_diagnostic("the expansion of Forever is nested more than 32 deep");
}

Test(custom_op, one_without_an_expansion_cannot_be_written_out) {
    tp_func *fn =
        parse_function(ctx, "int64", "p = Split [3] x\nz = SelectN [0] p\nr = MakeResult z m\n");
    cr_expect_null(tp_stablehlo_write(fn, NULL));
    tp_diagnostics_clear(ctx);
    char directory[] = "/tmp/tupelo-custom-op-XXXXXX";
    cr_assert(mkdtemp(directory));
    cr_expect_eq(tp_aot_write(fn, &(tp_aot_options){.name = "f"}, directory), TP_ERR_UNSUPPORTED);
    expect_diagnostic("Split has no expansion");
    cr_expect_eq(rmdir(directory), 0);
}

Test(custom_op, survives_failed_allocations) {
    tp_fail_each_allocation("custom ops", launch_mixed,
                            &(tp_compile_options){.device = TP_DEVICE_INTERP}, 150);
}
