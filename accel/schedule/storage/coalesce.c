/* Coalesces tensors into shared allocations, and lists the remaining copies.
 *
 * Candidates are tried in order of benefit: an update and its operand, a phi and its arguments, a
 * value and the result that returns it, and last an elementwise result and an operand that dies
 * there. Arguments and constants are read-only. A donated argument may alias its result, so it
 * counts as a member of that allocation. */
#include "accel/schedule/storage/storage.h"

/* Coalescing compares all pairs of members; only long chains of updates may exceed this. */
enum { MAX_OPTIONAL_MEMBERS = 8 };

/* A smaller tensor is copied, which keeps addresses constant. */
enum { MIN_SWAP_BYTES = 512 };

static bool needs_allocation(const tp_tensor *tensor) {
    const tp_output *output = NULL;
    if (tensor->storage != TP_STORAGE_MEMORY ||
        (tensor->producer && !tensor->producer->dispatch->program_point))
        return false;
    if (tensor->producer)
        tp_find_writing_access(tensor, &output);
    return !output || output->kind != TP_OUTPUT_STORE || !output->is_unread;
}

static tp_allocation *create_allocation(tp_plan *plan, tp_tensor *tensor) {
    tp_allocation *allocation = tensor->allocation = TP_NEW(plan->arena, tp_allocation, 1);
    const tp_node *node = tp_node_of(plan->fn, tensor->value);
    allocation->id = tensor->id;
    allocation->size = tp_tensor_count_bytes(tensor);
    if (node->op == TP_OP_ARG) {
        allocation->space = TP_IN_ARG;
        allocation->index = (uint32_t)node->aux.number;
    } else if (node->op == TP_OP_CONST_DATA) {
        allocation->space = TP_IN_BLOB;
        allocation->blob = node->aux.blob;
    } else if (tensor->is_tile_local) {
        allocation->space = TP_IN_SCRATCH;
    }
    if (tensor->block.id)
        TP_PUSH(plan->arena, &allocation->members, tensor);
    return allocation;
}

/* The allocation that a tensor may alias. */
static tp_allocation *get_aliased_allocation(const tp_plan *plan, const tp_tensor *tensor) {
    tp_allocation *allocation = tensor->allocation;
    uint32_t result = allocation->space == TP_IN_ARG
                          ? plan->fn->signature.params[allocation->index].donated_to
                          : 0;
    return result ? plan->results[result - 1]->allocation : allocation;
}

static void create_allocations(tp_plan *plan) {
    TP_EACH(tensor, plan->tensors)
        if (needs_allocation(*tensor))
            create_allocation(plan, *tensor);
    for (uint32_t i = 0; i < plan->fn->signature.result_count; i++) {
        plan->results[i]->allocation->space = TP_IN_RESULT;
        plan->results[i]->allocation->index = i;
    }
    TP_EACH(tensor, plan->tensors)
        if ((*tensor)->allocation && get_aliased_allocation(plan, *tensor) != (*tensor)->allocation)
            TP_PUSH(plan->arena, &get_aliased_allocation(plan, *tensor)->members, *tensor);
}

static bool allocations_interfere(const tp_plan *plan, const tp_allocation *a,
                                  const tp_allocation *b) {
    TP_EACH(x, a->members)
        TP_EACH(y, b->members)
            if (tp_tensors_interfere(plan, *x, *y))
                return true;
    return false;
}

/* `is_last` says that all other members of a's allocation end before `a` does, and that `b` is
 * alone. */
static void try_to_coalesce(tp_plan *plan, const tp_tensor *a, const tp_tensor *b, bool is_last) {
    if (!a || !a->allocation || !b->allocation || a->allocation == b->allocation)
        return;
    bool keep_a = a->allocation->space == b->allocation->space
                      ? a->allocation->members.count > b->allocation->members.count
                      : a->allocation->space == TP_IN_RESULT;
    tp_allocation *kept = (keep_a ? a : b)->allocation, *merged = (keep_a ? b : a)->allocation;
    if (merged->space != TP_IN_WORKSPACE || kept->size != merged->size ||
        (kept->space != TP_IN_WORKSPACE && kept->space != TP_IN_RESULT))
        return;
    if (is_last ? tp_tensors_interfere(plan, a, b) : allocations_interfere(plan, kept, merged))
        return;
    TP_EACH(moved, merged->members) {
        (*moved)->allocation = kept;
        TP_PUSH(plan->arena, &kept->members, *moved);
    }
}

static void coalesce_updates(tp_plan *plan) {
    TP_EACH_DISPATCH(dispatch, plan) {
        const tp_output *output = (*dispatch)->kernels.at[0]->outputs.at;
        for (uint32_t i = 0; output->bases && i < output->count; i++)
            try_to_coalesce(plan, output->bases[i], output->targets[i].tensor, true);
    }
}

static void coalesce_maps(tp_plan *plan, const tp_kernel *kernel) {
    TP_EACH(output, kernel->outputs) {
        const tp_tensor *target = output->targets[0].tensor;
        for (uint32_t i = 0; output->kind == TP_OUTPUT_STORE && i < kernel->reads.count; i++) {
            const tp_tensor *source = kernel->reads.at[i]->tensor;
            if (source->allocation && target->allocation &&
                source->element_type == target->element_type &&
                source->allocation->members.count + target->allocation->members.count <=
                    MAX_OPTIONAL_MEMBERS)
                try_to_coalesce(plan, source, target, false);
        }
    }
}

static void add_copy(tp_plan *plan, tp_copies *copies, tp_tensor *to, tp_value value) {
    tp_tensor *from =
        plan->value_tensors[value.id] ? tp_get_base_tensor(plan, tp_get_tensor(plan, value)) : NULL;
    if (from && from->storage == TP_STORAGE_MEMORY)
        TP_PUSH(plan->arena, copies, {to, from, NULL, false});
}

/* Every copy that would be needed if nothing were shared. */
static void list_copies(tp_plan *plan, tp_block block) {
    const tp_func *fn = plan->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    tp_copies *copies = plan->blocks[block.id].copies;
    for (uint32_t s = 0; s < data->succ_count; s++)
        TP_EACH_PHI(phi, fn, data->succs[s].block)
            if (plan->value_tensors[phi.id])
                add_copy(plan, &copies[s], tp_get_tensor(plan, phi),
                         tp_arg_of(fn, phi, data->succs[s].index));
    for (size_t i = 0; data->kind == TP_BLOCK_RET && i < fn->signature.result_count; i++)
        add_copy(plan, copies, plan->results[i], tp_arg_of(fn, data->control, i));
}

typedef enum edge_kind { BACKWARD, FORWARD, RETURN } edge_kind;

static edge_kind classify_copy(const tp_plan *plan, const tp_block_plan *block,
                               const tp_copy *copy) {
    uint32_t arrival = plan->blocks[copy->to->block.id].first_point;
    return !copy->to->block.id ? RETURN : arrival < block->last_point ? BACKWARD : FORWARD;
}

static void coalesce_copies(tp_plan *plan, edge_kind requested) {
    TP_EACH(id, plan->order) {
        const tp_block_plan *block = &plan->blocks[id->id];
        for (int s = 0; s < 2; s++)
            TP_EACH(copy, block->copies[s])
                if (classify_copy(plan, block, copy) == requested)
                    try_to_coalesce(plan, copy->from, copy->to, false);
    }
}

static void remove_identity_copies(tp_copies *copies) {
    uint32_t kept = 0;
    TP_EACH(copy, *copies)
        if (copy->to && copy->to->allocation != copy->from->allocation)
            copies->at[kept++] = *copy;
    copies->count = kept;
}

/* The copies of one edge are a parallel copy. A source that another overwrites is saved first. */
static void save_sources(tp_plan *plan, const tp_block_plan *block, tp_copies *copies) {
    TP_EACH(copy, *copies) {
        for (const tp_copy *earlier = copies->at; earlier != copy && !copy->temporary; earlier++) {
            if (earlier->to->allocation != get_aliased_allocation(plan, copy->from))
                continue;
            copy->temporary =
                tp_tensor_new(plan, copy->from->element_type, copy->from->dims, copy->from->rank);
            copy->temporary->storage = TP_STORAGE_MEMORY;
            tp_allocation *saved = create_allocation(plan, copy->temporary);
            saved->first = saved->last = block->last_point;
        }
    }
}

/* Whether a copy's two allocations are otherwise dead past its edge. A copy in the opposite
 * direction does not count, and is returned in *mirror. */
static bool can_swap(const tp_plan *plan, tp_copies copies, const tp_copy *copy,
                     tp_copy **reverse) {
    const tp_allocation *a = copy->to->allocation, *b = copy->from->allocation;
    TP_EACH(other, copies) {
        if (other == copy || !other->to)
            continue;
        const tp_allocation *source = get_aliased_allocation(plan, other->from);
        if (other->to->allocation == b && other->from->allocation == a)
            *reverse = other;
        else if (other->to->allocation == b || source == a || source == b)
            return false;
    }
    tp_block target = copy->to->block;
    TP_EACH(member, b->members)
        if (tp_set_has(plan->blocks[target.id].live_in, *member) ||
            (!(*member)->producer && (*member)->block.id == target.id && !*reverse))
            return false;
    return true;
}

/* Double-buffers what a loop cannot update in place. */
static void find_swaps(tp_plan *plan, const tp_block_plan *block, tp_copies copies) {
    TP_EACH(copy, copies) {
        if (!copy->to || classify_copy(plan, block, copy) != BACKWARD)
            continue;
        tp_allocation *a = copy->to->allocation, *b = copy->from->allocation;
        tp_copy *reverse = NULL;
        bool may_move = b->space == TP_IN_WORKSPACE ||
                        (b->space == TP_IN_RESULT && a->space == TP_IN_WORKSPACE);
        if (!may_move || a->size < MIN_SWAP_BYTES || a->swap_peer || b->swap_peer ||
            !can_swap(plan, copies, copy, &reverse))
            continue;
        a->swap_peer = b;
        b->swap_peer = a;
        copy->swaps = true;
        if (reverse)
            reverse->to = NULL;
    }
}

void tp_coalesce_allocations(tp_plan *plan) {
    create_allocations(plan);
    TP_EACH(block, plan->order)
        list_copies(plan, *block);
    coalesce_updates(plan);
    coalesce_copies(plan, BACKWARD);
    coalesce_copies(plan, FORWARD);
    coalesce_copies(plan, RETURN);
    TP_EACH_DISPATCH(dispatch, plan)
        TP_EACH(kernel, (*dispatch)->kernels)
            coalesce_maps(plan, *kernel);
    TP_EACH(id, plan->order) {
        tp_block_plan *block = &plan->blocks[id->id];
        for (int s = 0; s < 2; s++) {
            remove_identity_copies(&block->copies[s]);
            if (!plan->single_block_threads)
                find_swaps(plan, block, block->copies[s]);
            remove_identity_copies(&block->copies[s]);
            save_sources(plan, block, &block->copies[s]);
        }
    }
}
