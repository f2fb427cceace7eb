/* Structured loops and branches over the builder's blocks. */
#include "accel/codegen/vector/builder.h"

tp_variable tp_declare_variable(tp_vector_builder *vb, tp_value initial) {
    tp_variable variable = tp_builder_new_variable(vb->b, tp_type_of(vb->fn, initial));
    tp_build_set(vb->b, variable, initial);
    return variable;
}

tp_block tp_begin_if(tp_vector_builder *vb, tp_value condition) {
    const tp_node *node = tp_node_of(vb->fn, condition);
    if (!condition.id || (node->op == TP_OP_CONST && node->aux.bits))
        return TP_NO_BLOCK;
    tp_block then = tp_builder_new_block(vb->b), after = tp_builder_new_block(vb->b);
    tp_build_branch(vb->b, condition, then, after);
    tp_builder_seal(vb->b, then);
    tp_builder_enter(vb->b, then);
    return after;
}

static void continue_in(tp_vector_builder *vb, tp_block block) {
    tp_builder_seal(vb->b, block);
    tp_builder_enter(vb->b, block);
}

tp_block tp_begin_else(tp_vector_builder *vb, tp_block otherwise) {
    tp_block after = tp_builder_new_block(vb->b);
    if (otherwise.id) {
        tp_build_jump(vb->b, after);
    } else { /* the condition always holds, so what follows is dead */
        otherwise = tp_builder_new_block(vb->b);
        tp_build_branch(vb->b, tp_build_int(vb->b, tp_basic(vb->ctx, TP_BOOL), 1), after,
                        otherwise);
    }
    continue_in(vb, otherwise);
    return after;
}

void tp_end_if(tp_vector_builder *vb, tp_block after) {
    if (!after.id)
        return;
    tp_build_jump(vb->b, after);
    continue_in(vb, after);
}

tp_counted_loop tp_begin_while(tp_vector_builder *vb) {
    tp_counted_loop loop = {.head = tp_builder_new_block(vb->b)};
    tp_build_jump(vb->b, loop.head);
    tp_builder_enter(vb->b, loop.head);
    return loop;
}

void tp_build_loop_test(tp_vector_builder *vb, tp_counted_loop *loop, tp_value condition) {
    loop->exit = tp_begin_if(vb, condition);
}

/* end - first, or 0 if that is not constant. */
static int64_t get_constant_range(const tp_func *fn, tp_value first, tp_value end) {
    const tp_node *from = tp_node_of(fn, first), *to = tp_node_of(fn, end);
    return from->op == TP_OP_CONST && to->op == TP_OP_CONST ? to->aux.number - from->aux.number : 0;
}

tp_counted_loop tp_begin_for(tp_vector_builder *vb, tp_value first, tp_value end, tp_value step) {
    int64_t range = get_constant_range(vb->fn, first, end);
    const tp_node *by = tp_node_of(vb->fn, step);
    if (range > 0 && by->op == TP_OP_CONST && range <= by->aux.number)
        return (tp_counted_loop){.index = first};
    tp_variable counter = tp_declare_variable(vb, first);
    tp_counted_loop loop = tp_begin_while(vb);
    loop.counter = counter;
    loop.step = step;
    loop.index = tp_build_get(vb->b, counter);
    if (range > 0)
        loop.end = end;
    else
        tp_build_loop_test(vb, &loop, tp_lower_binary(vb, TP_OP_LESS, loop.index, end));
    return loop;
}

tp_counted_loop tp_begin_for_range(tp_vector_builder *vb, tp_value end, int64_t step) {
    return tp_begin_for(vb, tp_build_i64(vb, 0), end, tp_build_i64(vb, step));
}

void tp_end_loop(tp_vector_builder *vb, tp_counted_loop loop) {
    if (!loop.head.id)
        return;
    if (loop.step.id)
        tp_build_set(vb->b, loop.counter, tp_add_i64(vb, loop.index, loop.step));
    if (loop.end.id) {
        loop.exit = tp_builder_new_block(vb->b);
        tp_value next = tp_build_get(vb->b, loop.counter);
        tp_build_branch(vb->b, tp_lower_binary(vb, TP_OP_LESS, next, loop.end), loop.head,
                        loop.exit);
    } else {
        tp_build_jump(vb->b, loop.head);
    }
    tp_builder_seal(vb->b, loop.head);
    continue_in(vb, loop.exit);
}
