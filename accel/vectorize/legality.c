/* Whether a loop's control flow and ops have a vector form. */
#include <stdlib.h>

#include "accel/vectorize/analysis.h"

/* Several analyses are quadratic in the size of the body. */
enum { MAX_VALUE_COUNT = 2000 };

/* The value that decides where a block goes, or for a Plain block its last value. */
static tp_value get_representative(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    return data->control.id ? data->control : data->last;
}

static bool check_edges(tp_loop_plan *plan, tp_block block) {
    const tp_loop *own = plan->nest->loop_of[block.id];
    const tp_block_data *data = tp_block_of(plan->fn, block);
    if (data->kind == TP_BLOCK_JUMP_TABLE)
        return TP_REJECT(plan, "%s indexes a jump table", data->control);
    if (block.id == own->header.id && data->preds.count != 2)
        return TP_REJECT(plan, "the inner loop at %s has several entries or latches",
                         get_representative(plan->fn, block));
    plan->has_inner_loops |= own != plan->loop;
    for (uint32_t s = 0; s < data->succ_count; s++) {
        tp_block to = data->succs[s].block;
        if (!tp_loop_holds(plan->nest, plan->loop, to)) {
            if (block.id != plan->loop->header.id)
                plan->early_exit = data->control;
        } else if (tp_goes_back(plan->cfg, block, to)
                       ? to.id != own->header.id
                       : !tp_loop_holds(plan->nest, own, to) &&
                             plan->nest->loop_of[to.id] != own->outer) {
            return TP_REJECT(plan, "the branch at %s crosses more than one loop level",
                             get_representative(plan->fn, block));
        }
    }
    if (own != plan->loop && plan->options->cancellable)
        return TP_REJECT(plan, "the inner loop at %s could not be cancelled in a kernel",
                         get_representative(plan->fn, block));
    return true;
}

static int compare_ranks(const void *a, const void *b, void *cfg) {
    const uint32_t *rank = ((const tp_cfg *)cfg)->rank;
    return (int)rank[((const tp_block *)a)->id] - (int)rank[((const tp_block *)b)->id];
}

static bool reject_long_body(tp_loop_plan *plan) {
    return TP_REJECT(plan, "the body of the loop over %s is too long to analyze",
                     plan->counter.phi);
}

bool tp_check_loop_shape(tp_loop_plan *plan) {
    const tp_func *fn = plan->fn;
    const tp_loop *loop = plan->loop;
    plan->counter = tp_find_counter(fn, plan->cfg, plan->nest, loop);
    tp_value test = tp_block_of(fn, loop->header)->control;
    if (!plan->counter.step)
        return test.id ? TP_REJECT(plan, "the test %s does not bound an induction variable", test)
                       : TP_REJECT(plan, "its header has no exit test");
    if (loop->block_count > MAX_VALUE_COUNT)
        return reject_long_body(plan);
    plan->blocks.count = loop->block_count;
    plan->blocks.at = TP_COPY(plan->arena, plan->nest->blocks + loop->first, loop->block_count);
    qsort_r(plan->blocks.at, loop->block_count, sizeof(tp_block), compare_ranks, (void *)plan->cfg);
    TP_EACH(block, plan->blocks)
        if (!check_edges(plan, *block))
            return false;
    uint32_t value_count = 0;
    TP_EACH_IN_LOOP(value, plan) {
        tp_op op = tp_op_of(fn, value);
        if (tp_op_is(op, TP_WRITES) && op != TP_OP_STORE && !tp_is_check(op))
            return TP_REJECT(plan, "%s has side effects", value);
        value_count++;
    }
    return value_count <= MAX_VALUE_COUNT || reject_long_body(plan);
}

bool tp_has_disallowed_use(const tp_loop_plan *plan, tp_value used, tp_use_predicate *is_allowed,
                           const void *state) {
    TP_EACH(block, plan->blocks) {
        if (tp_block_of(plan->fn, *block)->control.id == used.id)
            return true;
        TP_EACH_VALUE(user, plan->fn, *block) {
            const tp_node *node = tp_node_of(plan->fn, user);
            for (uint32_t i = 0; i < node->arg_count; i++)
                if (node->args[i].id == used.id && !is_allowed(state, user))
                    return true;
        }
    }
    return false;
}

static bool is_in_pair(const void *pair, tp_value user) {
    return user.id == ((const tp_value *)pair)[0].id || user.id == ((const tp_value *)pair)[1].id;
}

bool tp_has_use_besides(const tp_loop_plan *plan, tp_value used, tp_value first, tp_value second) {
    return tp_has_disallowed_use(plan, used, is_in_pair, (tp_value[]){first, second});
}

/* Matches `*p = *p op x` where the load and the op have no other use, and defers both. */
static bool match_indexed_update(tp_loop_plan *plan, tp_value store) {
    const tp_node *node = tp_node_of(plan->fn, store), *op = tp_node_of(plan->fn, node->args[1]);
    if (!tp_op_is(op->op, TP_ELEMENTWISE) || op->arg_count != 2 ||
        op->args[0].id == op->args[1].id || op->block.id != node->block.id)
        return false;
    for (int side = 0; side < 2; side++) {
        const tp_node *load = tp_node_of(plan->fn, op->args[side]);
        if (load->op != TP_OP_LOAD || load->args[0].id != node->args[0].id ||
            load->block.id != node->block.id || !tp_same(load->type, op->type) ||
            tp_has_use_besides(plan, op->args[side], node->args[1], TP_NO_VALUE) ||
            tp_has_use_besides(plan, node->args[1], store, TP_NO_VALUE))
            continue;
        plan->evolutions[op->args[side].id].is_deferred = true;
        plan->evolutions[node->args[1].id].is_deferred = true;
        plan->indexed_update = store;
        return true;
    }
    return false;
}

static bool check_access(tp_loop_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    bool is_store = node->op == TP_OP_STORE;
    const tp_type *type = is_store ? tp_type_of(plan->fn, node->args[1]) : node->type;
    tp_evolution address = tp_get_evolution(plan, node->args[0], node->block);
    if (is_store && plan->nest->loop_of[node->block.id] != plan->loop &&
        (!address.is_precomputable ||
         plan->nest->loop_of[tp_node_of(plan->fn, node->args[0])->block.id] != plan->loop))
        return TP_REJECT(plan, "%s is in an inner loop", value);
    if (is_store && !(address.is_varying ? match_indexed_update(plan, value)
                                         : address.is_precomputable && address.step))
        return TP_REJECT(plan, "%s may write one address in several iterations", value);
    if (!tp_is(type, tp_is_uniform(address) ? TP_WORD_KINDS : TP_SCALAR_KINDS))
        return TP_REJECT(plan, "%s accesses a pointer or an aggregate", value);
    bool is_aligned = address.step % tp_size_of(type) == 0;
    if (address.is_varying) {
        tp_indexed_address parts = tp_decompose_to_uniform_base(plan, node->args[0]);
        if (!parts.index_count || !tp_is_uniform(tp_get_evolution(plan, parts.base, node->block)))
            return TP_REJECT(plan, "the base address of %s differs between iterations", value);
        for (uint32_t i = 0; i < parts.index_count; i++)
            is_aligned &= parts.indexes[i].element_size % tp_size_of(type) == 0;
    }
    return is_aligned || TP_REJECT(plan, "the stride of %s is not a multiple of its size", value);
}

static bool check_value(tp_loop_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (!tp_is_mem(node->type) && tp_is_loop_invariant(plan, value))
        return true;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const tp_node *arg = tp_node_of(plan->fn, node->args[i]);
        if (tp_is(arg->type, TP_ADDRESS_KINDS) && !tp_is_loop_invariant(plan, node->args[i]) &&
            !tp_is_defined_in(plan, plan->nest->loop_of[arg->block.id], value))
            return TP_REJECT(plan, "the pointer %s is live out of an inner loop", node->args[i]);
    }
    if (node->op == TP_OP_LOAD || node->op == TP_OP_STORE)
        return check_access(plan, value);
    if (tp_is_check(node->op)) {
        if (!plan->early_exit.id && !tp_is_hoisted_check(plan, value))
            plan->early_exit = value;
        return node->op != TP_OP_NIL_CHECK ||
               !tp_get_evolution(plan, node->args[0], node->block).is_varying ||
               TP_REJECT(plan, "%s checks a pointer that varies", value);
    }
    if (tp_is_mem(node->type) || node->op == TP_OP_PTR_INDEX || node->op == TP_OP_OFF_PTR)
        return true;
    bool is_scalar_op = (node->op == TP_OP_PHI || tp_op_is(node->op, TP_ELEMENTWISE)) &&
                        tp_is(node->type, TP_SCALAR_KINDS);
    for (uint32_t i = 0; i < node->arg_count; i++)
        is_scalar_op &= tp_is(tp_type_of(plan->fn, node->args[i]), TP_SCALAR_KINDS);
    return is_scalar_op || TP_REJECT(plan, "%s has no vector form", value);
}

static void mark_arguments_used(tp_loop_plan *plan, const tp_node *user) {
    for (uint32_t i = 0; i < user->arg_count; i++)
        plan->evolutions[user->args[i].id].is_unused = false;
}

static void find_unused_values(tp_loop_plan *plan) {
    const tp_func *fn = plan->fn;
    TP_EACH_IN_LOOP(value, plan)
        plan->evolutions[value.id].is_unused =
            tp_op_is(tp_op_of(fn, value), TP_PURE) && tp_op_of(fn, value) != TP_OP_PHI;
    TP_EACH(block, plan->blocks) {
        plan->evolutions[tp_block_of(fn, *block)->control.id].is_unused = false;
        TP_EACH_PHI(phi, fn, *block)
            mark_arguments_used(plan, tp_node_of(fn, phi));
    }
    for (uint32_t i = plan->blocks.count; i--;)
        for (tp_value value = tp_block_of(fn, plan->blocks.at[i])->last; value.id;
             value = tp_node_of(fn, value)->previous)
            if (!plan->evolutions[value.id].is_unused)
                mark_arguments_used(plan, tp_node_of(fn, value));
}

/* Whether the limit moves towards the counter, as in `i < j; i, j = i+1, j-1`. */
static bool is_approaching_limit(const tp_loop_plan *plan) {
    tp_evolution limit = plan->evolutions[plan->counter.limit.id];
    return limit.is_precomputable && (limit.step < 0) != (plan->counter.step < 0) &&
           tp_size_of(tp_type_of(plan->fn, plan->counter.limit)) == 8;
}

bool tp_check_loop_values(tp_loop_plan *plan) {
    if (!plan->evolutions[plan->counter.phi.id].step)
        return TP_REJECT(plan, "the step of %s is too large", plan->counter.phi);
    if (!tp_is_loop_invariant(plan, plan->counter.limit) && !is_approaching_limit(plan))
        return TP_REJECT(plan, "the limit %s is not loop-invariant", plan->counter.limit);
    find_unused_values(plan);
    TP_EACH_IN_LOOP(value, plan)
        if (!plan->evolutions[value.id].is_unused && !check_value(plan, value))
            return false;
    return true;
}
