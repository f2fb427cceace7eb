/* Random chains of array ops give the same results compiled as interpreted, and after a trip
 * through StableHLO. The reference is built without folding, so folding is checked too.
 *
 * TUPELO_CHAINS=FIRST:COUNT runs other seeds; each seed has CHAINS chains. */
#include <criterion/criterion.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <tupelo/launch.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "accel/tests/chains.h"
#include "accel/tests/compare.h"

enum { CHAINS = 5 };

static tp_func *through_stablehlo(tp_func *fn) {
    tp_context *ctx = tp_module_context(tp_func_module(fn));
    const char *text = tp_stablehlo_write(fn, NULL);
    tp_stablehlo *program;
    if (!text || tp_stablehlo_parse(ctx, "written", text, strlen(text), &program) != TP_OK)
        return NULL;
    tp_stablehlo_import(program, tp_module_new(ctx), NULL, &fn);
    return fn;
}

static void check_seed(uint64_t seed, tp_device_kind device, bool show) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *reference = tp_random_chains(tp_module_new(ctx), seed, CHAINS, false);
    tp_func *fn = tp_random_chains(tp_module_new(ctx), seed, CHAINS, true);
    if (fn && show)
        fputs(tp_module_print(tp_func_module(fn), NULL), stderr);
    if (fn && device == TP_DEVICE_INTERP)
        fn = through_stablehlo(fn);
    cr_assert(reference && fn, "seed %" PRIu64 ": %s", seed, tp_diagnostics_text(ctx));
    if (device == TP_DEVICE_CPU)
        tp_lower_for_test(fn, 16u << seed % 3, NULL);
    tp_expect_same_results(reference, fn, device, seed, true);
    tp_context_free(ctx);
}

/* One seed by itself is also printed. */
static void check_seeds(tp_device_kind device, uint64_t first, uint64_t count) {
    char *range = getenv("TUPELO_CHAINS");
    if (range) {
        first = strtoull(range, &range, 10);
        count = *range ? strtoull(range + 1, NULL, 10) : 1;
    }
    for (uint64_t seed = first; seed < first + count; seed++)
        check_seed(seed, device, count == 1);
}

Test(differential, compiled) {
    check_seeds(TP_DEVICE_CPU, 0, 24);
}

/* Generated programs that have each exposed a miscompilation. */
Test(differential, regressions) {
    glob_t found;
    cr_assert_eq(glob("testdata/regressions/*.ssa", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        for (uint32_t vector_bytes = 16; vector_bytes <= 64; vector_bytes *= 2) {
            tp_context *ctx = tp_context_new(NULL);
            tp_func *fn = tp_load_for_test(ctx, found.gl_pathv[i], "main");
            tp_lower_for_test(fn, vector_bytes, NULL);
            tp_expect_same_results(tp_load_for_test(ctx, found.gl_pathv[i], "main"), fn,
                                   TP_DEVICE_CPU, i, true);
            tp_context_free(ctx);
        }
    }
    globfree(&found);
}

Test(differential, on_a_gpu) {
    check_seeds(tp_gpu_for_test(), 100, 3);
}

Test(differential, written_as_stablehlo) {
    check_seeds(TP_DEVICE_INTERP, 1000, 60);
}
