/* In a loop with an early exit, the lanes past that exit make loads that the program never would.
 * Such a load is safe if its index is bounds-checked, or if it is from an array, slice or string,
 * which a program indexes without a check only below a length. A bare pointer may instead end at a
 * sentinel, as a C string does.
 *
 * Those lanes may also run inner loops that never end. accel/codegen/loop/widen.c bounds that work.
 */
#include "accel/vectorize/analysis.h"
#include "ssa/fold/fold.h"

/* How many definitions of one pointer are examined. */
enum { MAX_VISITED_COUNT = 64 };

/* Whether the function also loads the word after this loaded pointer, as it does for a slice. */
static bool is_loaded_with_length(const tp_func *fn, const tp_node *load) {
    tp_address header = tp_address_of(fn, load->args[0]);
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op != TP_OP_LOAD || tp_kind_of(node->type) != TP_INT)
            continue;
        tp_address address = tp_address_of(fn, node->args[0]);
        uint64_t distance = (uint64_t)address.offset - (uint64_t)header.offset;
        if (address.base.id == header.base.id && (distance == 8 || distance == 16))
            return true;
    }
    return false;
}

static bool points_into_sized_object(const tp_loop_plan *plan, tp_value pointer, tp_map *visited) {
    const tp_func *fn = plan->fn;
    const tp_node *node = tp_node_of(fn, pointer);
    if (tp_map_entry_for(visited, plan->arena, &pointer, sizeof pointer)->number++ ||
        tp_is_object(fn, pointer) || node->op == TP_OP_ZERO ||
        (tp_kind_of(node->type) == TP_POINTER && tp_is_array(tp_elem_of(node->type))))
        return true;
    if (visited->count > MAX_VISITED_COUNT)
        return false;
    switch (node->op) {
    case TP_OP_SLICE_PTR:
    case TP_OP_STRING_PTR: return true;
    case TP_OP_LOAD: return is_loaded_with_length(fn, node);
    case TP_OP_SELECT_N: /* a pointer and a length, as from growing a slice */
        return tp_kind_of(tp_member_of(tp_type_of(fn, node->args[0]), node->aux.number + 1)) ==
               TP_INT;
    case TP_OP_BITCAST:
    case TP_OP_OFF_PTR:
    case TP_OP_PTR_INDEX:
        return tp_is(tp_type_of(fn, node->args[0]), TP_ADDRESS_KINDS) &&
               points_into_sized_object(plan, node->args[0], visited);
    case TP_OP_PHI:
    case TP_OP_COND_SELECT:
        for (uint32_t i = node->op == TP_OP_COND_SELECT; i < node->arg_count; i++)
            if (!points_into_sized_object(plan, node->args[i], visited))
                return false;
        return true;
    default: return false;
    }
}

static bool is_bounds_checked(const tp_loop_plan *plan, tp_value index, tp_value load) {
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(plan->fn, value);
        if (value.id == load.id)
            break;
        if (node->op == TP_OP_BOUNDS_CHECK && node->args[0].id == index.id &&
            tp_dominates(plan->cfg, node->block, tp_node_of(plan->fn, load)->block))
            return true;
    }
    return false;
}

bool tp_check_speculation(tp_loop_plan *plan) {
    if (!plan->early_exit.id)
        return true;
    TP_EACH(access, plan->accesses) {
        if (access->is_store || tp_is_loop_invariant(plan, access->address))
            continue;
        tp_indexed_address parts = tp_decompose_address(plan->fn, access->address);
        if (!is_bounds_checked(plan, parts.indexes[0].value, access->value) &&
            !points_into_sized_object(plan, parts.base, &(tp_map){}))
            return TP_REJECT(plan, "%s may fault in iterations after the early exit %s",
                             access->value, plan->early_exit);
    }
    return true;
}
