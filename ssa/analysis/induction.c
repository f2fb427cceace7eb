#include "ssa/analysis/induction.h"

#include "ssa/core/eval.h"
#include "ssa/fold/fold.h"

enum { MAX_EVALUATION_DEPTH = 4 };

/* Whether every path from the header to the latch's back edge takes the header's edge `succ`. */
static bool is_taken_every_iteration(const tp_func *fn, const tp_cfg *cfg, tp_block header,
                                     uint32_t succ, tp_block latch) {
    tp_edge edge = tp_block_of(fn, header)->succs[succ];
    if (edge.block.id == header.id)
        return true;
    const tp_block_data *body = tp_block_of(fn, edge.block);
    for (uint32_t i = 0; i < body->preds.count; i++)
        if (i != edge.index && !tp_dominates(cfg, edge.block, body->preds.at[i].block))
            return false;
    return tp_dominates(cfg, edge.block, latch) && tp_dominates(cfg, header, edge.block);
}

static void find_limit(const tp_func *fn, const tp_cfg *cfg, tp_induction_variable *variable,
                       tp_block latch) {
    tp_block header = tp_node_of(fn, variable->phi)->block;
    const tp_block_data *data = tp_block_of(fn, header);
    tp_value test = tp_skip_copies(fn, data->control);
    tp_op op = tp_op_of(fn, test);
    if (data->kind != TP_BLOCK_IF || (op != TP_OP_LESS && op != TP_OP_LEQ))
        return;
    for (uint32_t succ = 0; succ < 2; succ++) {
        /* On the false edge, the right operand is the smaller. */
        uint32_t side = succ ^ (variable->step < 0);
        if (tp_operand(fn, test, side).id != variable->phi.id ||
            !is_taken_every_iteration(fn, cfg, header, succ, latch))
            continue;
        variable->limit = tp_operand(fn, test, !side);
        variable->is_inclusive = (op == TP_OP_LEQ) != succ;
        variable->body_succ = succ;
    }
}

tp_induction_variable tp_analyze_induction_variable(const tp_func *fn, const tp_cfg *cfg,
                                                    tp_value phi) {
    tp_induction_variable variable = {.phi = phi};
    const tp_node *node = tp_node_of(fn, phi);
    if (node->op != TP_OP_PHI || node->arg_count != 2 || !tp_is(node->type, TP_INTEGER_KINDS))
        return variable;
    const tp_edge *preds = tp_block_of(fn, node->block)->preds.at;
    uint32_t back = tp_dominates(cfg, node->block, preds[1].block);
    tp_value next = tp_operand(fn, phi, back);
    uint64_t bits;
    if (tp_dominates(cfg, node->block, preds[0].block) == back || tp_op_of(fn, next) != TP_OP_ADD ||
        tp_operand(fn, next, 0).id != phi.id || !tp_const_bits(fn, tp_operand(fn, next, 1), &bits))
        return variable;
    int unused_bits = 64 - 8 * (int)tp_size_of(node->type);
    variable.initial = tp_operand(fn, phi, !back);
    variable.step = (int64_t)(bits << unused_bits) >> unused_bits;
    if (variable.step)
        find_limit(fn, cfg, &variable, preds[back].block);
    return variable;
}

tp_induction_variable tp_find_loop_counter(const tp_func *fn, const tp_cfg *cfg,
                                           const tp_loop_nest *nest, const tp_loop *loop) {
    const tp_edge *succs = tp_block_of(fn, loop->header)->succs;
    TP_EACH_PHI(phi, fn, loop->header) {
        tp_induction_variable variable = tp_analyze_induction_variable(fn, cfg, phi);
        if (variable.limit.id && !tp_loop_holds(nest, loop, succs[!variable.body_succ].block))
            return variable;
    }
    return (tp_induction_variable){};
}

/* Evaluates `value` with `*phi` as `phi_bits`. If `*phi` is none, it becomes the first phi met. */
static bool evaluate(const tp_func *fn, tp_value value, tp_value *phi, uint64_t phi_bits, int depth,
                     uint64_t *bits) {
    const tp_node *node = tp_node_of(fn, value);
    if (node->op == TP_OP_PHI && (!phi->id || phi->id == value.id)) {
        *phi = value;
        *bits = phi_bits;
        return tp_is(node->type, TP_SCALAR_KINDS);
    }
    *bits = node->aux.bits;
    if (!depth || !tp_op_is(node->op, TP_ELEMENTWISE) || !tp_is(node->type, TP_SCALAR_KINDS))
        return node->op == TP_OP_CONST;
    uint64_t args[3] = {};
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!evaluate(fn, node->args[i], phi, phi_bits, depth - 1, &args[i]))
            return false;
    *bits = tp_eval(node->op, tp_word_kind(node->type), tp_word_kind(tp_type_of(fn, node->args[0])),
                    args[0], args[1], args[2]);
    return true;
}

uint32_t tp_evaluate_trip_count(const tp_func *fn, const tp_loop_nest *nest, const tp_loop *loop,
                                uint32_t max_count) {
    const tp_block_data *header = tp_block_of(fn, loop->header);
    int64_t entry = tp_loop_entry(fn, nest, loop);
    tp_value phi = TP_NO_VALUE;
    uint64_t bits, condition;
    if (header->kind != TP_BLOCK_IF || header->preds.count != 2 || entry < 0 ||
        !evaluate(fn, header->control, &phi, 0, MAX_EVALUATION_DEPTH, &condition) ||
        tp_node_of(fn, phi)->block.id != loop->header.id ||
        !tp_const_bits(fn, tp_arg_of(fn, phi, entry), &bits))
        return UINT32_MAX;
    for (uint32_t count = 0; count <= max_count; count++) {
        evaluate(fn, header->control, &phi, bits, MAX_EVALUATION_DEPTH, &condition);
        if (!tp_loop_holds(nest, loop, header->succs[!condition].block))
            return count;
        if (!evaluate(fn, tp_arg_of(fn, phi, !entry), &phi, bits, MAX_EVALUATION_DEPTH, &bits))
            break;
    }
    return UINT32_MAX;
}
