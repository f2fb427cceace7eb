/* Inlining into loops, where it enables vectorization. */
#include "accel/vectorize/loop_plan.h"
#include "accel/vectorize/prepare/prepare.h"

/* A larger body would be rejected as too long. The depth bounds the search of recursive functions.
 */
enum { MAX_INLINED_VALUE_COUNT = 1500, MAX_INLINING_DEPTH = 6, MAX_INLINED_SLOT_BYTES = 512 };

/* A write to a stack slot, which may be the caller's. It may vanish once the function is inlined.
 */
static bool may_write_slot(const tp_func *fn, const tp_node *node) {
    tp_op root = tp_is_plain_write(node->op) ? tp_op_of(fn, tp_find_root_pointer(fn, node->args[0]))
                                             : TP_OP_INVALID;
    return root == TP_OP_LOCAL || root == TP_OP_ARG;
}

/* Whether a function has no other effect but that it may panic. Its values are taken from `budget`.
 */
static bool is_pure_function(const tp_func *fn, int depth, int64_t *budget) {
    if (!tp_has_body(fn) || fn->flags & (TP_FUNC_KERNEL | TP_FUNC_NO_INLINE | TP_FUNC_TAIL_CALLS) ||
        depth > MAX_INLINING_DEPTH)
        return false;
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            bool has_effect = tp_op_is(node->op, TP_WRITES) && !tp_is_check(node->op) &&
                              node->op != TP_OP_PANIC && !may_write_slot(fn, node);
            if (--*budget < 0 ||
                (node->op == TP_OP_LOCAL &&
                 tp_size_of(tp_elem_of(node->type)) > MAX_INLINED_SLOT_BYTES) ||
                (node->op == TP_OP_CALL ? !is_pure_function(node->aux.func, depth + 1, budget)
                                        : has_effect))
                return false;
        }
    }
    return true;
}

typedef TP_VEC(tp_value) value_list;

/* Adds the loop's calls to `calls`, unless it has another effect that cannot be vectorized. */
static void collect_calls(const tp_func *fn, const tp_loop_nest *nest, const tp_loop *loop,
                          value_list *calls, tp_arena *arena) {
    uint32_t old_count = calls->count;
    int64_t budget = MAX_INLINED_VALUE_COUNT;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        TP_EACH_VALUE(value, fn, nest->blocks[loop->first + i]) {
            const tp_node *node = tp_node_of(fn, value);
            if (node->op == TP_OP_CALL && node->aux.func != fn &&
                is_pure_function(node->aux.func, 0, &budget)) {
                TP_PUSH(arena, calls, value);
            } else if (tp_op_is(node->op, TP_WRITES) && !tp_is_check(node->op) &&
                       !tp_is_plain_write(node->op)) {
                calls->count = old_count;
                return;
            }
        }
    }
}

/* A call may be listed for each loop around it. */
bool tp_inline_calls_in_loops(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!tp_has_op(fn, TP_OP_CALL) || fn->flags & TP_FUNC_TAIL_CALLS)
        return false;
    const tp_loop_nest *nest = tp_pass_loops(p);
    value_list calls = {};
    TP_EACH(loop, nest->loops)
        if ((*loop)->block_count <= MAX_INLINED_VALUE_COUNT &&
            tp_find_counter(fn, p->cfg, nest, *loop).step)
            collect_calls(fn, nest, *loop, &calls, &p->scratch);
    for (uint32_t i = calls.count; i--;)
        if (tp_op_of(fn, calls.at[i]) == TP_OP_CALL)
            tp_inline_call(fn, calls.at[i]);
    return calls.count;
}
