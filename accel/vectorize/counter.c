/* The counter of a loop, whose test may be of the counter plus a constant: `i+4 <= n`. */
#include "accel/vectorize/loop_plan.h"

static bool is_small(int64_t number) {
    return number > -TP_MAX_STEP && number < TP_MAX_STEP;
}

tp_loop_counter tp_find_counter(const tp_func *fn, const tp_cfg *cfg, const tp_loop_nest *nest,
                                const tp_loop *loop) {
    tp_induction_variable variable = tp_find_loop_counter(fn, cfg, nest, loop);
    const tp_block_data *header = tp_block_of(fn, loop->header);
    const tp_node *test = tp_node_of(fn, header->control);
    if (variable.step || header->kind != TP_BLOCK_IF ||
        (test->op != TP_OP_LESS && test->op != TP_OP_LEQ))
        return (tp_loop_counter){
            variable.phi,         variable.initial, variable.limit, variable.step, 0,
            variable.is_inclusive};
    /* On the false edge, the right operand is the smaller. */
    uint32_t stay = !tp_loop_holds(nest, loop, header->succs[0].block);
    for (uint32_t side = 0; side < 2; side++) {
        const tp_node *sum = tp_node_of(fn, test->args[side]);
        if (sum->op != TP_OP_ADD || tp_op_of(fn, sum->args[1]) != TP_OP_CONST ||
            tp_size_of(sum->type) != 8 || tp_loop_holds(nest, loop, header->succs[!stay].block) ||
            tp_node_of(fn, sum->args[0])->block.id != loop->header.id)
            continue;
        variable = tp_analyze_induction_variable(fn, cfg, sum->args[0]);
        int64_t offset = tp_node_of(fn, sum->args[1])->aux.number;
        if (variable.step && side == (stay ^ (variable.step < 0)) && is_small(offset))
            return (tp_loop_counter){
                variable.phi,  variable.initial, test->args[!side],
                variable.step, offset,           (test->op == TP_OP_LEQ) != stay};
    }
    return (tp_loop_counter){};
}

tp_loop_counter tp_find_rectangular_counter(const tp_loop_plan *plan, const tp_loop *loop) {
    tp_loop_counter counter = tp_find_counter(plan->fn, plan->cfg, plan->nest, loop);
    bool is_rectangular = counter.step > 0 && is_small(counter.step) &&
                          tp_is_int64(tp_type_of(plan->fn, counter.phi)) &&
                          tp_is_loop_invariant(plan, counter.initial) &&
                          tp_is_loop_invariant(plan, counter.limit);
    return is_rectangular ? counter : (tp_loop_counter){};
}
