/* Every transpose of a product with two batch dimensions and two free ones on each side, some of
 * length 1, gives the interpreter's results. */
#include <criterion/criterion.h>

#include <tupelo/text.h>

#include "accel/tests/compare.h"
#include "types/base/context.h"

enum { RANK = 6, PERMUTATION_COUNT = 720 };

static void decode_permutation(int number, int order[RANK]) {
    for (int i = 0; i < RANK; i++) {
        int j = number % (i + 1);
        number /= i + 1;
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

static tp_func *build_transposed_dot(tp_context *ctx, const int d[RANK], const int order[RANK]) {
    tp_text text = {.heap = &ctx->heap}, result = {.heap = &ctx->heap};
    for (int i = 0; i < RANK; i++)
        tp_text_format(&result, "[%d]", d[order[i]]);
    const char *left =
        tp_arena_format(&ctx->arena, "[%d][%d][2][%d][%d]int32", d[2], d[1], d[0], d[3]);
    const char *right =
        tp_arena_format(&ctx->arena, "[%d][%d][%d][%d][2]int32", d[0], d[4], d[5], d[1]);
    tp_text_format(&text,
                   "func f(x %s, y %s) (_ %sint32) {\nb1:\nm = InitMem\nx = Arg <%s> [0]\n"
                   "y = Arg <%s> [1]\np = Dot <[%d][%d][%d][%d][%d][%d]int32> {left_batch=[3 1] "
                   "right_batch=[0 3] left_sum=[2] right_sum=[4]} x y\n"
                   "t = Transpose <%sint32> {order=[%d %d %d %d %d %d]} p\n"
                   "r = MakeResult t m\nRet r\n}\n",
                   left, right, result.at, left, right, d[0], d[1], d[2], d[3], d[4], d[5],
                   result.at, order[0], order[1], order[2], order[3], order[4], order[5]);
    tp_module *module = tp_module_new(ctx);
    cr_assert_eq(tp_module_parse(module, "dot", text.at, text.length), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    return tp_module_find(module, "f");
}

Test(transposed_dots, every_order) {
    static const int shapes[][RANK] = {{2, 2, 2, 2, 2, 2}, {1, 2, 3, 2, 1, 4}, {2, 1, 1, 3, 2, 3}};
    for (size_t s = 0; s < TP_LENGTH(shapes); s++) {
        for (int number = 0; number < PERMUTATION_COUNT; number++) {
            int order[RANK];
            decode_permutation(number, order);
            tp_context *ctx = tp_context_new(NULL);
            tp_func *fn = build_transposed_dot(ctx, shapes[s], order);
            tp_lower_for_test(fn, 16, NULL);
            tp_expect_same_results(build_transposed_dot(ctx, shapes[s], order), fn,
                                   TP_DEVICE_INTERP, (uint64_t)number, false);
            tp_context_free(ctx);
        }
    }
}
