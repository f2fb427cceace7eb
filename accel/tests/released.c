/* Text that the first release dumped, at each stage, gives the results of its source. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "accel/tests/compare.h"

static void check_stages(const char *name, const char *source, const char *entry) {
    static const char *const stages[] = {"built", "optimized", "launched", "lowered"};
    for (size_t i = 0; i < TP_LENGTH(stages); i++) {
        char path[128];
        snprintf(path, sizeof path, "testdata/released/ssa/%s.%s.ssa", name, stages[i]);
        tp_context *ctx = tp_context_new(NULL), *source_ctx = tp_context_new(NULL);
        tp_func *reference = tp_load_for_test(source_ctx, source, entry);
        tp_func *stored = tp_load_for_test(ctx, path, entry);
        tp_expect_same_results(reference, stored, TP_DEVICE_INTERP, i, false);
        tp_expect_same_results(reference, stored, TP_DEVICE_CPU, i, false);
        tp_context_free(ctx);
        tp_context_free(source_ctx);
    }
}

Test(released, array_programs) {
    check_stages("row_fusion", "testdata/kernels/row_fusion.mlir", "main");
    check_stages("histogram", "testdata/kernels/histogram.mlir", "main");
    check_stages("small_state", "testdata/kernels/small_state.mlir", "main");
}

Test(released, go_program) {
    check_stages("go_maps", "testdata/released/ssa/go_maps.go", "main.Run");
}
