/* Removing the phis that merge only one value.
 *
 * Each phi that stays watches two arguments that differ, and is looked at again only when one of
 * them is forwarded, so a cascade through nested loops costs no extra sweeps. */
#include "ssa/core/builder.h"

typedef struct watch {
    tp_value phi;
    uint32_t next;
} watch;

/* Finds up to two different arguments other than the phi itself. */
static inline int distinct_args(const tp_func *fn, tp_value phi, tp_value found[2]) {
    const tp_node *node = tp_node_of(fn, phi);
    tp_arg_pair pair = tp_get_arg_pair(node);
    found[0] = (tp_value){pair.first};
    found[1] = (tp_value){pair.second};
    tp_op first_op = tp_op_of(fn, found[0]), second_op = tp_op_of(fn, found[1]);
    if ((pair.second != 0) & (pair.first != pair.second) & (pair.first != phi.id) &
        (pair.second != phi.id) & (first_op != TP_OP_COPY) & (second_op != TP_OP_COPY))
        return 2;
    int count = 0;
    for (uint32_t i = 0; i < node->arg_count && count < 2; i++) {
        tp_value arg = tp_shorten(fn, &node->args[i]);
        if (arg.id != phi.id && (!count || arg.id != found[0].id))
            found[count++] = arg;
    }
    return count;
}

bool tp_remove_trivial_phis(tp_func *fn) {
    TP_SCRATCH(scratch, &fn->ctx->heap);
    TP_VEC(tp_value) work = {};
    tp_value found[2];
    bool any = false;
    TP_EACH_BLOCK(block, fn)
        TP_EACH_PHI(phi, fn, block)
            any = any || distinct_args(fn, phi, found) == 1;
    if (!any)
        return false;

    TP_VEC(watch) watches = {};
    uint32_t *watchers = TP_NEW(&scratch, uint32_t, fn->node_count);
    TP_EACH_BLOCK(block, fn)
        TP_EACH_PHI(phi, fn, block)
            TP_PUSH(&scratch, &work, phi);
    for (uint32_t done = 0; done < work.count; done++) {
        tp_value phi = work.at[done];
        int count = tp_op_of(fn, phi) == TP_OP_PHI ? distinct_args(fn, phi, found) : 0;
        if (count == 1) {
            tp_node_forward(fn, phi, found[0]);
            for (uint32_t at = watchers[phi.id]; at; at = watches.at[at - 1].next)
                TP_PUSH(&scratch, &work, watches.at[at - 1].phi);
        }
        for (int i = 0; count == 2 && i < 2; i++) {
            if (tp_op_of(fn, found[i]) != TP_OP_PHI)
                continue;
            TP_PUSH(&scratch, &watches, {phi, watchers[found[i].id]});
            watchers[found[i].id] = watches.count;
        }
    }
    tp_func_skip_copies(fn);
    return true;
}
