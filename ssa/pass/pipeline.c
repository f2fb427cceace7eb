/* The usual order of the passes. One that has seen a function as it now is does not run again. */
#include "ssa/pass/pass.h"

// clang-format off
const tp_pass_id tp_pipeline[] = {
    TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_inline, TP_PASS_decompose,
    /* Memory becomes values, which shows what closures and interfaces call. */
    TP_PASS_escape, TP_PASS_promote, TP_PASS_forward, TP_PASS_rewrite, TP_PASS_sccp,
    TP_PASS_deadcode, TP_PASS_fuse, TP_PASS_expandops,
    TP_PASS_inline, TP_PASS_escape, TP_PASS_results, TP_PASS_promote, TP_PASS_unroll,
    TP_PASS_nilcheck, TP_PASS_prove, TP_PASS_dse, TP_PASS_phiopt, TP_PASS_licm,
    TP_PASS_rewrite, TP_PASS_deadcode, TP_PASS_fuse, TP_PASS_deadcode,
};
// clang-format on

const tp_pass_order tp_pass_orders[] = {
    {TP_PASS_deadcode, TP_PASS_inline, "dead values would count against a callee"},
    {TP_PASS_inline, TP_PASS_escape, "an allocation escapes from the function that returns it"},
    {TP_PASS_decompose, TP_PASS_promote, "a slot must be read in the pieces that it is written in"},
    {TP_PASS_escape, TP_PASS_promote, "only slots are promoted"},
    {TP_PASS_forward, TP_PASS_inline, "forwarding makes indirect calls direct"},
    {TP_PASS_rewrite, TP_PASS_expandops, "custom ops are folded and shared while they are whole"},
    {TP_PASS_expandops, TP_PASS_inline, "an expansion may hold calls and array ops"},
    {TP_PASS_forward, TP_PASS_prove, "a length that is loaded twice is two values"},
    {TP_PASS_fuse, TP_PASS_unroll, "only a loop of one or two blocks is unrolled"},
    {TP_PASS_prove, TP_PASS_phiopt, "branches teach more than selections"},
    {TP_PASS_licm, TP_PASS_rewrite, "what has left two loops may be equal"},
};

const size_t tp_pipeline_length = TP_LENGTH(tp_pipeline);
const size_t tp_pass_order_count = TP_LENGTH(tp_pass_orders);
