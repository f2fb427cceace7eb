/* The optimization remark that `--explain` prints for a loop. */
#include "accel/vectorize/select.h"

/* As in "v12 (Call {main.f}, line 40)". */
static void describe_value(tp_text *out, const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    tp_text_format(out, "v%u (%s", value.id, tp_ops[node->op].text);
    if (tp_callee_of(node))
        tp_text_format(out, " {%s}", tp_callee_of(node)->name);
    if (node->pos.id && !tp_pos_is_in_library(fn->ctx, node->pos))
        tp_text_format(out, ", line %u", tp_pos_locate(fn->ctx, node->pos).line);
    tp_text_char(out, ')');
}

static void describe_rejection(tp_text *out, const tp_func *fn, const tp_rejection *rejection) {
    const tp_value *value = rejection->values;
    const char *text = rejection->format;
    for (const char *hole; (hole = strstr(text, "%s")); text = hole + 2) {
        tp_text_bytes(out, text, hole - text);
        describe_value(out, fn, *value++);
    }
    tp_text_add(out, text);
}

static void describe_vectorized_loop(tp_text *out, const tp_loop_plan *plan) {
    tp_text_format(out, "loop vectorized: width=%u interleave=%u alias_checks=%u; ",
                   plan->lane_count / plan->interleave_count, plan->interleave_count,
                   plan->alias_checks.count);
    if (!tp_is_parallel_loop(plan)) {
        describe_rejection(
            out, plan->fn,
            &(tp_rejection){"serial because of %s", {tp_find_serializing_value(plan)}});
        return;
    }
    tp_text_add(out, plan->runs_on_gpu ? "on the GPU when long" : "on threads when long");
    if (plan->gpu_rejection.format) {
        tp_text_add(out, "; not on the GPU: ");
        describe_rejection(out, plan->fn, &plan->gpu_rejection);
    }
}

void tp_emit_loop_remark(const tp_loop_plan *plan) {
    const tp_func *fn = plan->fn;
    const tp_block_data *header = tp_block_of(fn, plan->loop->header);
    tp_pos pos = tp_node_of(fn, header->control)->pos;
    pos = pos.id ? pos : header->pos;
    if (tp_pos_is_in_library(fn->ctx, pos))
        return;
    TP_TEXT(remark, &fn->ctx->heap);
    tp_text_format(&remark, "%s: ", fn->name);
    if (plan->rejection.format) {
        tp_text_add(&remark, "loop not vectorized: ");
        describe_rejection(&remark, fn, &plan->rejection);
    } else {
        describe_vectorized_loop(&remark, plan);
    }
    TP_UNGUARDED(&fn->ctx->heap);
    plan->options->explain(plan->options->explain_state, pos, remark.at);
}
