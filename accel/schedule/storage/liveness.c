/* Live ranges of materialized tensors, and their interference.
 *
 * The program points are the dispatches and the ends of blocks, numbered in reverse postorder. */
#include "accel/schedule/storage/storage.h"

static bool add_to_set(uint64_t *set, const tp_tensor *tensor) {
    bool added = !tp_set_has(set, tensor);
    set[tensor->id / 64] |= UINT64_C(1) << tensor->id % 64;
    return added;
}

typedef struct walker {
    tp_plan *plan;
    TP_VEC(tp_block) pending;
} walker;

/* Walks back from a use to the definition. */
static void mark_live(walker *w, const tp_tensor *tensor, tp_block block, bool at_end) {
    tp_plan *plan = w->plan;
    if (tensor->storage != TP_STORAGE_MEMORY)
        return;
    if (at_end)
        add_to_set(plan->blocks[block.id].live_out, tensor);
    TP_PUSH(plan->arena, &w->pending, block);
    while (w->pending.count) {
        block = w->pending.at[--w->pending.count];
        if (block.id == tensor->block.id || !add_to_set(plan->blocks[block.id].live_in, tensor))
            continue;
        TP_EACH(pred, tp_block_of(plan->fn, block)->preds) {
            add_to_set(plan->blocks[pred->block.id].live_out, tensor);
            TP_PUSH(plan->arena, &w->pending, pred->block);
        }
    }
}

static void mark_live_out(walker *w, tp_value value, tp_block block) {
    if (w->plan->value_tensors[value.id])
        mark_live(w, tp_get_base_tensor(w->plan, tp_get_tensor(w->plan, value)), block, true);
}

void tp_compute_liveness(tp_plan *plan) {
    const tp_func *fn = plan->fn;
    uint32_t program_point = 0, words = plan->tensors.count / 64 + 1;
    TP_EACH(id, plan->order) {
        tp_block_plan *block = &plan->blocks[id->id];
        block->live_in = TP_NEW(plan->arena, uint64_t, words);
        block->live_out = TP_NEW(plan->arena, uint64_t, words);
        block->first_point = ++program_point;
        TP_EACH(dispatch, block->dispatches)
            (*dispatch)->program_point = ++program_point;
        block->last_point = ++program_point;
    }
    walker w = {.plan = plan};
    TP_EACH(tensor, plan->tensors) {
        TP_EACH(reader, (*tensor)->readers)
            mark_live(&w, *tensor, (*reader)->dispatch->block, false);
        TP_EACH(updater, (*tensor)->updaters)
            mark_live(&w, *tensor, (*updater)->dispatch->block, false);
    }
    TP_EACH(block, plan->order) {
        const tp_block_data *data = tp_block_of(fn, *block);
        TP_EACH_PHI(phi, fn, *block)
            for (uint32_t i = 0; i < data->preds.count; i++)
                mark_live_out(&w, tp_arg_of(fn, phi, i), data->preds.at[i].block);
        for (size_t i = 0; data->kind == TP_BLOCK_RET && i < fn->signature.result_count; i++)
            mark_live_out(&w, tp_arg_of(fn, data->control, i), *block);
    }
}

static uint32_t get_definition_point(const tp_plan *plan, const tp_tensor *tensor) {
    return tensor->producer ? tensor->producer->dispatch->program_point
                            : plan->blocks[tensor->block.id].first_point;
}

/* Whether a kernel has read each element of `old` before its dispatch writes `new` there. */
static bool reads_before_write(const tp_kernel *reader, const tp_tensor *old,
                               const tp_tensor *new) {
    const tp_output *output;
    const tp_access *written = tp_find_writing_access(new, &output);
    const tp_dispatch *dispatch = reader->dispatch;
    if (reader->index_in_dispatch > new->producer->index_in_dispatch ||
        tp_size_of(old->element_type) != tp_size_of(new->element_type))
        return false;
    TP_EACH(read, reader->reads) {
        if ((*read)->tensor != old)
            continue;
        bool is_read_first =
            reader == new->producer
                ? output->kind == TP_OUTPUT_STORE && (*read)->flat == written->flat
                : !dispatch->axis_count || tp_stays_in_tile(*read, written, dispatch->depth);
        if (!is_read_first)
            return false;
    }
    return true;
}

static bool is_base_of(const tp_tensor *old, const tp_tensor *new) {
    const tp_output *output;
    const tp_access *written = tp_find_writing_access(new, &output);
    for (uint32_t i = 0; i < output->count; i++)
        if ((output->bases[i] == old) != (&output->targets[i] == written))
            return false;
    return true;
}

static bool is_live_at_definition(const tp_plan *plan, const tp_tensor *old, const tp_tensor *new) {
    uint32_t definition = get_definition_point(plan, new);
    const tp_block_plan *block = &plan->blocks[new->block.id];
    if (old->block.id == new->block.id && get_definition_point(plan, old) >= definition)
        return get_definition_point(plan, old) == definition;
    if (tp_set_has(block->live_out, old))
        return true;
    TP_EACH(reader, old->readers) {
        uint32_t use = (*reader)->dispatch->program_point;
        if (use == definition ? !reads_before_write(*reader, old, new)
                              : use > definition && use < block->last_point)
            return true;
    }
    TP_EACH(updater, old->updaters) {
        uint32_t use = (*updater)->dispatch->program_point;
        if (use == definition ? !is_base_of(old, new) : use > definition && use < block->last_point)
            return true;
    }
    return false;
}

bool tp_tensors_interfere(const tp_plan *plan, const tp_tensor *a, const tp_tensor *b) {
    return is_live_at_definition(plan, a, b) || is_live_at_definition(plan, b, a);
}
