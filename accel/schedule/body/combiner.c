/* Classifies the combiners of reductions and scatters by how they may be reassociated.
 *
 * Lanes and tasks take elements out of order, and each starts from a start value. That is done only
 * for combiners that are known to give the same result either way, up to float rounding. */
#include "accel/schedule/body/body.h"

static tp_value build_in_body(void *builder, const tp_node *node, const tp_value *args) {
    return tp_build(builder, node->op, node->type, args, node->arg_count, node->aux);
}

void tp_body_combine(tp_plan *plan, const tp_combiner *combiner, uint32_t count,
                     tp_value *accumulators, const tp_value *inputs) {
    tp_builder *b = plan->builder;
    if (combiner->product) {
        tp_value args[] = {inputs[0], inputs[1], *accumulators};
        tp_apply_function(plan->arena, combiner->product, args, accumulators, build_in_body, b);
        return;
    }
    if (combiner->kind == TP_COMBINE_DOT) {
        *accumulators =
            tp_is(tp_type_of(plan->bodies, *accumulators), TP_FLOAT_KINDS)
                ? tp_build_ternary(b, TP_OP_MUL_ADD, inputs[0], inputs[1], *accumulators)
                : tp_build_binary(b, TP_OP_ADD, *accumulators,
                                  tp_build_binary(b, TP_OP_MUL, inputs[0], inputs[1]));
        return;
    }
    tp_value *args = TP_NEW(plan->arena, tp_value, 2 * count + combiner->captured_count);
    memcpy(args, accumulators, count * sizeof *args);
    memcpy(args + count, inputs, count * sizeof *args);
    memcpy(args + 2 * count, combiner->captured, combiner->captured_count * sizeof *args);
    tp_apply_function(plan->arena, combiner->func, args, accumulators, build_in_body, b);
}

static bool find_simple_ops(tp_plan *plan, tp_combiner *combiner) {
    const tp_func *fn = combiner->func;
    tp_op *ops = TP_NEW(plan->arena, tp_op, fn->signature.result_count);
    for (uint32_t i = 0; i < fn->signature.result_count; i++) {
        ops[i] = tp_find_reassociable_op(fn, i);
        if (ops[i] == TP_OP_INVALID)
            return false;
    }
    combiner->ops = ops;
    return true;
}

/* An initial value may start every lane only if it is idempotent. */
static void start_from_identities(tp_plan *plan, tp_output *output) {
    output->init_values = TP_NEW(plan->arena, tp_value, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        tp_op op = output->combiner.ops[i];
        if (tp_op_is_idempotent(op))
            continue;
        const tp_type *type = tp_type_of(plan->bodies, output->start_values[i]);
        tp_value identity = tp_build_int(plan->builder, type, op == TP_OP_MUL);
        if (identity.id == output->start_values[i].id)
            continue;
        output->init_values[i] = output->start_values[i];
        output->start_values[i] = tp_build_identity(plan->builder, op, type);
    }
}

static bool find_index_result(tp_plan *plan, tp_output *output, uint64_t reduced) {
    if (!tp_combiner_only_selects(output->combiner.func))
        return false;
    bool found = false;
    for (uint32_t i = 0; i < output->count; i++) {
        const tp_index *index = tp_get_body_info(plan, output->inputs[i])->index;
        if (index && index->vars == reduced && tp_index_is_var(index, __builtin_ctzll(reduced))) {
            output->combiner.index_result = i;
            found = true;
        }
    }
    return found;
}

void tp_classify_combiner(tp_plan *plan, tp_output *output, uint64_t reduced) {
    tp_combiner *combiner = &output->combiner;
    if (combiner->kind != TP_COMBINE_ORDERED || combiner->has_control_flow || !reduced)
        return;
    if (find_simple_ops(plan, combiner)) {
        combiner->kind = TP_COMBINE_SIMPLE;
        start_from_identities(plan, output);
    } else if (output->kind == TP_OUTPUT_REDUCE && find_index_result(plan, output, reduced)) {
        combiner->kind = TP_COMBINE_INDEXED;
    }
}
