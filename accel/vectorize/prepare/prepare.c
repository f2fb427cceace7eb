#include "accel/vectorize/prepare/prepare.h"

enum {
    MAX_ROUND_COUNT = 16,            /* each inlines one level of calls, or unrolls one of loops */
    MAX_UNROLLED_VALUE_COUNT = 6000, /* in one function */
};

static void clean_up(tp_func *fn) {
    static const tp_pass_id passes[] = {
        TP_PASS_phielim, TP_PASS_rewrite,  TP_PASS_deadcode, TP_PASS_fuse,     TP_PASS_decompose,
        TP_PASS_promote, TP_PASS_forward,  TP_PASS_rewrite,  TP_PASS_nilcheck, TP_PASS_prove,
        TP_PASS_dse,     TP_PASS_deadcode, TP_PASS_fuse,     TP_PASS_phiopt,   TP_PASS_licm,
        TP_PASS_rewrite, TP_PASS_deadcode, TP_PASS_fuse};
    tp_func_skip_copies(fn);
    fn->settled_passes = 0;
    tp_func_run_passes(fn, passes, TP_LENGTH(passes));
}

tp_status tp_prepare_loops(tp_func *fn) {
    int64_t budget = MAX_UNROLLED_VALUE_COUNT;
    tp_status status = TP_OK;
    for (int round = 0; round < MAX_ROUND_COUNT; round++) {
        TP_PASS_STATE(p, fn);
        if (!round && !tp_pass_loops(&p)->loops.count)
            break;
        if (!tp_inline_calls_in_loops(&p) && !tp_unroll_short_loops(&p, &budget) &&
            !tp_split_aggregate_accesses(&p, &status) && !tp_simplify_subslices(&p))
            break;
        TP_TRY(status);
        clean_up(fn);
    }
    return TP_OK;
}
