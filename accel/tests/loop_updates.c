/* Random loops of small updates to a large array. Each gives the interpreter's results, and its
 * plan touches the whole array only once, outside the loop. */
#include <criterion/criterion.h>
#include <ctype.h>

#include <tupelo/text.h>

#include "accel/tests/compare.h"
#include "types/base/context.h"

enum { STEP_KIND_COUNT = 8, STEP_COUNT = 4 };

/* In a step, `x` is the array before it, `y` the one after, and `@` makes a name unique. */
static const char *const steps[STEP_KIND_COUNT] = {
    "y = DynamicUpdate <A> x w i\n",
    "y = Scatter <A> {add indexed=[0]} x js ws\n",
    "s@ = DynamicUpdate <A> zeros w j\ny = Add <A> x s@\n",
    "s@ = Scatter <A> {add indexed=[0]} zeros js ws\ny = Add <A> s@ x\n",
    "u@ = DynamicUpdate <A> x w j\ny = CondSelect <A> cs u@ x\n",
    "u@ = Scatter <A> {add indexed=[0]} x js ws\nt@ = DynamicUpdate <A> x w i\n"
    "y = CondSelect <A> cs t@ u@\n",
    "r@ = Reshape <[64][64]T> x\nb@ = Reshape <[2][1]T> w\n"
    "u@ = DynamicUpdate <[64][64]T> r@ b@ i j\nt@ = Reshape <A> u@\ny = CondSelect <A> cs x t@\n",
    "a@ = DynamicSection <[2]T> x i\nb@ = DynamicSection <[2]T> x j\n"
    "u@ = DynamicUpdate <A> x a@ j\ny = DynamicUpdate <A> u@ b@ i\n",
};

static const char prologue[] =
    "func add(p T, q T) (_ T) {\nb1:\nm = InitMem\np = Arg <T> [0]\nq = Arg <T> [1]\n"
    "s = Add <T> p q\nr = MakeResult s m\nRet r\n}\n"
    "func main(w [2]T, ws [3][1]T, js [3][1]int32) (_ A) {\nb1:\nm = InitMem\n"
    "w = Arg <[2]T> [0]\nws = Arg <[3][1]T> [1]\njs = Arg <[3][1]int32> [2]\n"
    "first = Const <int32> [0]\none = Const <int32> [1]\nthree = Const <int32> [3]\n"
    "end = Const <int32> [20]\nzero = Const <T> [0]\nzeros = Broadcast <A> {} zero\nPlain -> b2\n"
    "b2: <- b1 b3\nv0 = Phi <A> zeros v4\ni = Phi <int32> first next\n"
    "more = Less <bool> i end\nIf more -> b3 b4\n"
    "b3: <- b2\nj = Xor <int32> i three\nnext = Add <int32> i one\nc = Less <bool> i j\n"
    "cs = Broadcast <[4096]bool> {} c\n";
static const char epilogue[] = "Plain -> b2\nb4: <- b2\nr = MakeResult v0 m\nRet r\n}\n";

static void expand_template(tp_text *out, const char *text, int step) {
    for (const char *c = text; *c; c++) {
        bool is_word = c[0] != c[1] && !isalnum((unsigned char)c[1]) &&
                       (c == text || !isalnum((unsigned char)c[-1]));
        if (is_word && (*c == 'x' || *c == 'y'))
            tp_text_format(out, "v%d", step + (*c == 'y'));
        else if (is_word && (*c == 'A' || *c == 'T'))
            tp_text_add(out, *c == 'A' ? "[4096]int32" : "int32");
        else if (*c == '@')
            tp_text_format(out, "_%d", step);
        else
            tp_text_bytes(out, c, 1);
    }
}

static tp_func *parse_loop(tp_context *ctx, const char *text) {
    tp_module *module = tp_module_new(ctx);
    cr_assert_eq(tp_module_parse(module, "loop", text, strlen(text)), TP_OK, "%s\n%s",
                 tp_diagnostics_text(ctx), text);
    return tp_module_find(module, "main");
}

static int count_occurrences(const char *text, const char *piece) {
    int count = 0;
    for (; (text = strstr(text, piece)); text++)
        count++;
    return count;
}

Test(loop_updates, cost_what_they_touch) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_text source = {.heap = &ctx->heap}, remarks = {.heap = &ctx->heap};
        expand_template(&source, prologue, 0);
        uint64_t choices = tp_hash_bytes(&seed, sizeof seed);
        for (int step = 0; step < STEP_COUNT; step++, choices /= STEP_KIND_COUNT)
            expand_template(&source, steps[choices % STEP_KIND_COUNT], step);
        expand_template(&source, epilogue, 0);
        tp_func *fn = parse_loop(ctx, source.at);
        tp_lower_for_test(fn, 16, &remarks);
        tp_expect_same_results(parse_loop(ctx, source.at), fn, TP_DEVICE_CPU, seed, false);
        /* The zeros are stored before the loop. */
        int whole_array_count = count_occurrences(remarks.at, "loops=[4096]") +
                                count_occurrences(remarks.at, "loops=[64, 64]") +
                                count_occurrences(remarks.at, "copy of 16384 bytes");
        cr_expect_eq(whole_array_count, 1, "%s%s", source.at, remarks.at);
        tp_context_free(ctx);
    }
}
