/* Removing the checks, comparisons and branches whose outcome is known where they stand. */
#include "ssa/analysis/facts.h"
#include "ssa/pass/pass.h"

static bool is_worth_trying(const tp_func *fn) {
    uint32_t decisions = 0;
    TP_EACH_BLOCK(block, fn)
        decisions += tp_block_of(fn, block)->kind == TP_BLOCK_IF;
    return decisions > 1 || tp_has_op(fn, TP_OP_BOUNDS_CHECK) || tp_has_op(fn, TP_OP_CHECK);
}

static tp_value decided(tp_facts *facts, tp_builder *b, tp_value condition) {
    int outcome =
        tp_op_of(b->fn, condition) == TP_OP_CONST ? -1 : tp_facts_decide(facts, condition);
    return outcome < 0 ? TP_NO_VALUE : tp_emit_const(b, tp_type_of(b->fn, condition), outcome);
}

static tp_value simplify(tp_facts *facts, tp_builder *b, tp_value value) {
    const tp_node *node = tp_node_of(b->fn, value);
    if (node->op == TP_OP_BOUNDS_CHECK)
        return tp_facts_prove_bounds(facts, node) ? tp_mem_arg(node) : TP_NO_VALUE;
    if (node->op == TP_OP_CHECK)
        return tp_facts_decide(facts, tp_operand(b->fn, value, 0)) == 1 ? tp_mem_arg(node)
                                                                        : TP_NO_VALUE;
    return tp_kind_of(node->type) == TP_BOOL ? decided(facts, b, value) : TP_NO_VALUE;
}

void tp_pass_prove(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!is_worth_trying(fn))
        return;
    const tp_cfg *cfg = tp_pass_cfg(p);
    tp_facts facts = tp_facts_new(fn, cfg, &p->scratch);
    TP_EDITOR(b, fn);
    for (uint32_t i = 0; i < cfg->count; i++) {
        tp_block block = cfg->tree[i];
        tp_facts_enter(&facts, block);
        TP_EACH_VALUE(value, fn, block) {
            tp_value simpler = simplify(&facts, &b, value);
            tp_facts_pass(&facts, value);
            if (simpler.id)
                tp_pass_replace(p, value, simpler);
        }
        tp_block_data *data = tp_block_of(fn, block);
        tp_value outcome = data->kind == TP_BLOCK_IF
                               ? decided(&facts, &b, tp_skip_copies(fn, data->control))
                               : TP_NO_VALUE;
        if (outcome.id) {
            data->control = outcome;
            p->changed = true;
        }
    }
    tp_pass_settle(p);
    if (p->changed)
        tp_pass_deadcode(p);
}
