/* Memory dependences between iterations. A kernel makes all of a vector's loads before its stores,
 * and tasks run in any order. So each store must be disjoint from every other access, or write the
 * very element that its own iteration has already read, or be at a safe distance from a load with
 * its stride. What cannot be decided here becomes a
 * run-time alias check. */
#include <stdlib.h>

#include <tupelo/panic.h>

#include "accel/vectorize/analysis.h"
#include "ssa/analysis/facts.h"

/* Each takes about 8 instructions whenever the loop is entered. */
enum { MAX_ALIAS_CHECK_COUNT = 96 };

enum { MAX_INTERLEAVED_STORE_COUNT = 8 }; /* their shuffles grow with its square */

/* No object is larger, and an address plus this does not wrap. */
static const int64_t MAX_OBJECT_BYTES = INT64_C(1) << 60;

/* By load or store: 1 + the greatest value of its index, at most INT64_MAX, if range analysis shows
 * that the index is not negative; otherwise 0. It is computed for the function on first use. */
struct tp_index_facts {
    int64_t *limits;
};

struct tp_index_facts *tp_index_facts_new(tp_arena *arena) {
    return TP_NEW(arena, struct tp_index_facts, 1);
}

static int64_t get_static_index_limit(const tp_loop_plan *plan, tp_value access) {
    const tp_func *fn = plan->fn;
    if (plan->index_facts->limits)
        return plan->index_facts->limits[access.id];
    int64_t *limits = plan->index_facts->limits = TP_NEW(plan->arena, int64_t, fn->node_count);
    tp_facts facts = tp_facts_new(fn, plan->cfg, plan->arena);
    for (uint32_t i = 0; i < plan->cfg->count; i++) {
        tp_facts_enter(&facts, plan->cfg->tree[i]);
        TP_EACH_VALUE(value, fn, plan->cfg->tree[i]) {
            tp_facts_pass(&facts, value);
            if (tp_op_of(fn, value) != TP_OP_LOAD && tp_op_of(fn, value) != TP_OP_STORE)
                continue;
            tp_value index = tp_decompose_address(fn, tp_arg_of(fn, value, 0)).indexes[0].value;
            tp_range range = index.id ? tp_facts_get_range(&facts, index) : (tp_range){-1, -1};
            if (range.low >= 0 && range.high <= INT64_MAX)
                limits[value.id] = range.high < INT64_MAX ? (int64_t)range.high + 1 : INT64_MAX;
        }
    }
    return limits[access.id];
}

/* Adds the invariant lengths against which `block` checks `index`. Returns true if there is one. */
static bool add_checked_limits(tp_loop_plan *plan, tp_memory_access *access, tp_value index,
                               tp_block block) {
    uint32_t old_count = access->limits.count;
    TP_EACH_VALUE(value, plan->fn, block) {
        const tp_node *node = tp_node_of(plan->fn, value);
        if (node->op == TP_OP_BOUNDS_CHECK && node->args[0].id == index.id &&
            tp_is_loop_invariant(plan, node->args[1]) &&
            (node->aux.number & ~TP_PANIC_UNSIGNED) == TP_PANIC_INDEX)
            TP_PUSH(plan->arena, &access->limits, node->args[1]);
    }
    return access->limits.count > old_count;
}

/* The invariant x, if `block` branches on `index < x` and only the true edge leads to `user`. */
static tp_value find_tested_limit(const tp_loop_plan *plan, tp_value index, tp_block block,
                                  tp_block user) {
    const tp_block_data *data = tp_block_of(plan->fn, block);
    const tp_node *test = tp_node_of(plan->fn, data->control);
    if (data->kind != TP_BLOCK_IF || test->op != TP_OP_LESS || test->args[0].id != index.id)
        return TP_NO_VALUE;
    tp_block then = data->succs[0].block;
    bool is_bound = tp_is_loop_invariant(plan, test->args[1]) &&
                    tp_block_of(plan->fn, then)->preds.count == 1 &&
                    tp_dominates(plan->cfg, then, user);
    return is_bound ? test->args[1] : TP_NO_VALUE;
}

static bool is_length_of(const tp_func *fn, tp_value length, tp_value base) {
    return tp_op_is(tp_op_of(fn, length), TP_SELECTS) && tp_op_is(tp_op_of(fn, base), TP_SELECTS) &&
           tp_op_of(fn, length) != TP_OP_SELECT_N && tp_op_of(fn, length) != TP_OP_STRUCT_SELECT &&
           tp_arg_of(fn, length, 0).id == tp_arg_of(fn, base, 0).id;
}

/* Whether the index takes every value up to its limit: it is the counter of the access's loop,
 * which has no other exit. */
static bool covers_counter_range(const tp_loop_plan *plan, tp_value index, tp_block block) {
    const tp_loop *loop = plan->nest->loop_of[block.id];
    tp_loop_counter counter = tp_find_rectangular_counter(plan, loop);
    if (counter.phi.id != index.id || counter.step != 1 || counter.offset ||
        !tp_runs_every_iteration(plan, loop, block) ||
        !tp_runs_every_iteration(plan, plan->loop, plan->cfg->idom[loop->header.id]))
        return false;
    for (uint32_t i = 1; i < loop->block_count; i++) {
        const tp_block_data *data = tp_block_of(plan->fn, plan->nest->blocks[loop->first + i]);
        for (uint32_t s = 0; s < data->succ_count; s++)
            if (!tp_loop_holds(plan->nest, loop, data->succs[s].block))
                return false;
    }
    return true;
}

/* A bounds check bounds an index on both sides. A test `index < x` bounds it only above, and x need
 * not be a length. */
static void find_bounds(tp_loop_plan *plan, tp_memory_access *access) {
    tp_block user = tp_node_of(plan->fn, access->value)->block;
    tp_indexed_address parts = tp_decompose_address(plan->fn, access->address);
    tp_value index = parts.indexes[0].value;
    int64_t element_size = parts.indexes[0].element_size;
    if (!index.id || !tp_is_loop_invariant(plan, parts.base) || parts.offset < 0 ||
        parts.offset > element_size - access->size)
        return;
    bool is_checked = false;
    TP_EACH(block, plan->blocks) {
        if (!tp_dominates(plan->cfg, *block, user))
            continue;
        is_checked |= add_checked_limits(plan, access, index, *block);
        tp_value limit = find_tested_limit(plan, index, *block, user);
        if (limit.id)
            TP_PUSH(plan->arena, &access->limits, limit);
        access->is_extent_readable |= limit.id && is_length_of(plan->fn, limit, parts.base);
    }
    int64_t static_limit = get_static_index_limit(plan, access->value);
    int64_t max_limit = MAX_OBJECT_BYTES / element_size;
    access->base = parts.base;
    access->constant_limit = static_limit && static_limit < max_limit ? static_limit : max_limit;
    access->is_bounded =
        is_checked || (static_limit && access->limits.count) || access->constant_limit < max_limit;
    access->is_extent_readable =
        access->is_bounded && (access->is_extent_readable || is_checked ||
                               (access->limits.count && covers_counter_range(plan, index, user)));
}

static bool has_index_ranges(const tp_loop_plan *plan, const tp_memory_access *access) {
    tp_indexed_address parts = tp_decompose_to_invariant_base(plan, access->address);
    for (uint32_t i = 0; i < parts.index_count; i++)
        if (parts.indexes[i].element_size >= TP_MAX_STEP ||
            !tp_has_computable_range(plan, parts.indexes[i].value,
                                     tp_node_of(plan->fn, access->value)->block, true))
            return false;
    return tp_is_loop_invariant(plan, parts.base);
}

static void add_access(tp_loop_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    bool is_store = node->op == TP_OP_STORE;
    tp_memory_access access = {
        value, node->args[0],
        tp_size_of(is_store ? tp_type_of(plan->fn, node->args[1]) : node->type),
        .is_store = is_store};
    if (!tp_get_evolution(plan, access.address, node->block).is_precomputable) {
        find_bounds(plan, &access);
        access.has_index_ranges = !access.is_bounded && has_index_ranges(plan, &access);
    }
    TP_PUSH(plan->arena, &plan->accesses, access);
}

/* Whether two accesses are to different fields of the elements of one array. */
static bool are_disjoint_fields(const tp_loop_plan *plan, const tp_memory_access *a,
                                const tp_memory_access *b) {
    tp_indexed_address x = tp_decompose_address(plan->fn, a->address),
                       y = tp_decompose_address(plan->fn, b->address);
    if (!x.index_count || !y.index_count || x.base.id != y.base.id ||
        !tp_is_loop_invariant(plan, x.base))
        return false;
    if (x.offset < 0 || y.offset < 0 || x.offset > x.indexes[0].element_size - a->size ||
        y.offset > y.indexes[0].element_size - b->size)
        return false;
    return x.offset + a->size <= y.offset || y.offset + b->size <= x.offset;
}

/* Whether an iteration can execute `second` after `first`. */
static bool may_precede(const tp_loop_plan *plan, tp_value first, tp_value second) {
    tp_block from = tp_node_of(plan->fn, first)->block, to = tp_node_of(plan->fn, second)->block;
    if (from.id == to.id) {
        while (first.id && first.id != second.id)
            first = tp_node_of(plan->fn, first)->next;
        return first.id;
    }
    bool *is_reached = TP_NEW(plan->arena, bool, plan->blocks.count);
    const uint32_t *indexes = plan->nest->place, start = plan->loop->first;
    is_reached[indexes[from.id] - start] = true;
    TP_EACH(block, plan->blocks)
        TP_EACH(pred, tp_block_of(plan->fn, *block)->preds)
            if (block->id != plan->loop->header.id &&
                tp_loop_holds(plan->nest, plan->loop, pred->block))
                is_reached[indexes[block->id] - start] |=
                    is_reached[indexes[pred->block.id] - start];
    return is_reached[indexes[to.id] - start];
}

/* Gives a register to the accesses at a store's address, if they need one. */
static bool promote_address(tp_loop_plan *plan, const tp_memory_access *store) {
    bool is_needed = false, has_load = false;
    TP_EACH(access, plan->accesses) {
        if (access->address.id != store->address.id)
            continue;
        has_load |= !access->is_store;
        is_needed |=
            access->is_store
                ? plan->nest->loop_of[tp_node_of(plan->fn, access->value)->block.id] != plan->loop
                : may_precede(plan, store->value, access->value);
    }
    if (!is_needed)
        return true;
    /* What depends on a recurrence is not traced through memory. */
    TP_EACH(recurrence, plan->recurrences)
        if (has_load && tp_needs_two_passes(recurrence))
            return TP_REJECT(plan, "%s is loaded again, and may depend on %s", store->value,
                             recurrence->phi);
    if (plan->nest->loop_of[tp_node_of(plan->fn, store->address)->block.id] != plan->loop)
        return TP_REJECT(plan, "the address of %s is computed in an inner loop", store->value);
    plan->promoted_count++;
    TP_EACH(access, plan->accesses)
        if (access->address.id == store->address.id)
            access->promoted_number = plan->promoted_count;
    return true;
}

static bool can_be_interleaved(const tp_loop_plan *plan, const tp_memory_access *access) {
    return access->is_store && !access->promoted_number && !access->interleaved_leader &&
           plan->evolutions[access->address.id].is_precomputable &&
           tp_runs_every_iteration(plan, plan->loop, tp_node_of(plan->fn, access->value)->block);
}

/* Groups `leader` with the stores that fill the gap up to its address in the next iteration. */
static void group_interleaved_stores(tp_loop_plan *plan, tp_memory_access *leader) {
    int64_t step = plan->evolutions[leader->address.id].step, count = step / leader->size, distance;
    if (count < 2 || count > MAX_INTERLEAVED_STORE_COUNT)
        return;
    tp_memory_access *members[MAX_INTERLEAVED_STORE_COUNT] = {};
    TP_EACH(other, plan->accesses) {
        if (!other->is_store ||
            !tp_find_address_distance(plan, leader->address, other->address, &distance) ||
            distance < 0 || distance >= step)
            continue;
        if (!can_be_interleaved(plan, other) || other->size != leader->size ||
            distance % leader->size || members[distance / leader->size])
            return;
        members[distance / leader->size] = other;
    }
    for (int64_t i = 0; i < count; i++)
        if (!members[i])
            return;
    for (uint32_t i = 0; i < count; i++) {
        members[i]->interleaved_leader = leader;
        members[i]->interleaved_index = i;
    }
}

static bool has_known_range(const tp_loop_plan *plan, const tp_memory_access *access) {
    return access->is_bounded || access->has_index_ranges ||
           tp_get_evolution(plan, access->address, tp_node_of(plan->fn, access->value)->block)
               .is_precomputable;
}

/* A promoted or interleaved store is made out of order, and a load in an inner loop repeats. */
static bool keeps_order(const tp_loop_plan *plan, const tp_memory_access *store,
                        const tp_memory_access *other) {
    if (store->promoted_number || other->promoted_number)
        return false;
    return other->is_store ? !store->interleaved_leader && !other->interleaved_leader
                           : !may_precede(plan, store->value, other->value);
}

static bool check_pair(tp_loop_plan *plan, const tp_memory_access *store,
                       const tp_memory_access *other) {
    if (are_disjoint_fields(plan, store, other) ||
        (store->promoted_number && store->promoted_number == other->promoted_number))
        return true;
    tp_evolution stored = plan->evolutions[store->address.id];
    tp_evolution address =
        tp_get_evolution(plan, other->address, tp_node_of(plan->fn, other->value)->block);
    bool has_same_stride = !stored.is_varying && address.is_precomputable &&
                           address.step == stored.step && other->size == store->size;
    bool may_coincide = has_same_stride && keeps_order(plan, store, other);
    bool may_depend = has_same_stride && !other->is_store;
    int64_t distance = 0;
    if (store->address.id == other->address.id ||
        (has_same_stride &&
         tp_find_address_distance(plan, store->address, other->address, &distance))) {
        int64_t stride = llabs(stored.step),
                gap = stride ? (distance % stride + stride) % stride : 0;
        if (gap >= store->size && gap <= stride - store->size)
            return true;
        /* A load of what the previous iteration stored would fail the run-time check. */
        if (!distance || distance == -stored.step)
            return (!distance && may_coincide) ||
                   TP_REJECT(plan, "%s depends on %s", other->value, store->value);
    }
    if (!has_known_range(plan, store) || !has_known_range(plan, other))
        return TP_REJECT(plan, "%s may alias %s, and an address range is unknown", store->value,
                         other->value);
    TP_PUSH(plan->arena, &plan->alias_checks, {store, other, may_coincide, may_depend});
    return plan->alias_checks.count <= MAX_ALIAS_CHECK_COUNT ||
           TP_REJECT(plan, "with %s it needs too many alias checks", store->value);
}

bool tp_analyze_dependences(tp_loop_plan *plan) {
    TP_EACH_IN_LOOP(value, plan)
        if ((tp_op_of(plan->fn, value) == TP_OP_LOAD && !plan->evolutions[value.id].is_deferred) ||
            tp_op_of(plan->fn, value) == TP_OP_STORE)
            add_access(plan, value);
    TP_EACH(store, plan->accesses)
        if (store->is_store && !store->promoted_number &&
            !plan->evolutions[store->address.id].is_varying && !promote_address(plan, store))
            return false;
    /* With inner loops the last vector is masked, and the stores are a small part of the cost. */
    TP_EACH(store, plan->accesses)
        if (!plan->has_inner_loops && can_be_interleaved(plan, store))
            group_interleaved_stores(plan, store);
    TP_EACH(store, plan->accesses)
        TP_EACH(other, plan->accesses)
            if (store->is_store && (!other->is_store || other > store) &&
                !check_pair(plan, store, other))
                return false;
    return true;
}
