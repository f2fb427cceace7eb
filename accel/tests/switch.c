/* tp_build_switch selects what a linear search of its cases selects. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <tupelo/builder.h>
#include <tupelo/launch.h>
#include <tupelo/walk.h>

#include "ssa/core/eval.h"

enum { CASE_COUNT = 200, TARGET_COUNT = 40 };

/* func(x int64) int64, which converts x to `kind` and returns the index of its target. */
static tp_func *build_function(tp_context *ctx, tp_kind kind, const int64_t *values) {
    tp_param number = {.type = tp_type_basic(ctx, TP_INT64)};
    tp_func *fn = tp_func_new(tp_module_new(ctx), "f", (tp_signature){&number, 1, &number, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_block targets[TARGET_COUNT + 1];
    for (int i = 0; i <= TARGET_COUNT; i++)
        targets[i] = tp_builder_new_block(b);
    tp_switch_case cases[CASE_COUNT];
    for (int i = 0; i < CASE_COUNT; i++)
        cases[i] = (tp_switch_case){values[i], targets[i / 2 % TARGET_COUNT]};
    tp_build_switch(b, tp_build_convert(b, tp_type_basic(ctx, kind), tp_build_arg(b, 0)), cases,
                    CASE_COUNT, targets[TARGET_COUNT]);
    for (int i = 0; i <= TARGET_COUNT; i++) {
        tp_builder_enter(b, targets[i]);
        tp_build_return(b, (tp_value[]){tp_build_int(b, number.type, i)}, 1);
    }
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
    return fn;
}

static int count_jump_tables(const tp_func *fn) {
    int count = 0;
    for (tp_block block = {}; (block = tp_block_next(fn, block)).id;)
        count += tp_block_get(fn, block).kind == TP_BLOCK_JUMP_TABLE;
    return count;
}

static void check_switch(tp_kind kind, tp_device_kind device) {
    /* Dense runs, some of them across the ends of the type's range, and isolated values. */
    const uint64_t starts[] = {-20, tp_get_kind_maximum(kind) - 20, 1000, 1u << 31};
    unsigned seed = kind;
    int64_t values[CASE_COUNT];
    for (int i = 0; i < CASE_COUNT; i++)
        values[i] = (int64_t)(i < 160 ? starts[i / 40] + i % 40 + rand_r(&seed) % 3
                                      : (uint64_t)rand_r(&seed) << i % 40);
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = build_function(ctx, kind, values);
    cr_expect_gt(count_jump_tables(fn), 0);
    tp_executable *executable;
    cr_assert_eq(tp_compile(fn, &(tp_compile_options){.device = device}, &executable), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    for (int probe = 0; probe < 3 * CASE_COUNT; probe++) {
        uint64_t x = (uint64_t)values[probe / 3] + probe % 3 - 1;
        int64_t index = 0, actual = -1;
        while (index < CASE_COUNT && tp_wrap(kind, values[index]) != tp_wrap(kind, x))
            index++;
        tp_call(executable, &x, &actual);
        cr_assert_eq(actual, index < CASE_COUNT ? index / 2 % TARGET_COUNT : TARGET_COUNT,
                     "kind %d, value %llx", kind, (unsigned long long)x);
    }
    tp_executable_free(executable);
    tp_context_free(ctx);
}

Test(switches, every_integer_type_on_the_interpreter) {
    for (tp_kind kind = TP_INT8; kind <= TP_UINT64; kind++)
        check_switch(kind, TP_DEVICE_INTERP);
}

Test(switches, compiled) {
    check_switch(TP_INT16, TP_DEVICE_CPU);
    check_switch(TP_UINT64, TP_DEVICE_CPU);
}
