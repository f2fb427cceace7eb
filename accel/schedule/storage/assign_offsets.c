/* Assigns offsets: to allocations in the workspace, and to a dispatch's tiles and packed operands
 * in a thread's scratch. Both use first fit over live ranges, so memory that was just freed, and is
 * still cached, is reused next. */
#include "accel/schedule/storage/storage.h"
#include "accel/target/gpu_abi.h"

#include <stdlib.h>

typedef TP_VEC(tp_allocation *) allocation_list;

/* No machine has this much, and sums of such sizes cannot overflow. */
#define MAX_WORKSPACE_BYTES (INT64_C(1) << 46)

static int compare_first_use(const void *left, const void *right) {
    const tp_allocation *a = *(tp_allocation *const *)left, *b = *(tp_allocation *const *)right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

/* Returns the size in bytes, or some size past the limit. */
static int64_t assign_first_fit(tp_plan *plan, allocation_list all, int64_t alignment) {
    for (uint32_t i = 0; i < all.count; i++)
        all.at[i]->index = i;
    if (all.count)
        qsort(all.at, all.count, sizeof(tp_allocation *), compare_first_use);
    tp_allocation **active = TP_NEW(plan->arena, tp_allocation *, all.count); /* by offset */
    uint32_t count = 0;
    int64_t total = 0;
    for (uint32_t n = 0; n < all.count && total <= MAX_WORKSPACE_BYTES; n++) {
        tp_allocation *allocation = all.at[n];
        uint32_t kept = 0, position = 0;
        for (uint32_t i = 0; i < count; i++)
            if (active[i]->last >= allocation->first)
                active[kept++] = active[i];
        allocation->size = tp_round_up(allocation->size, alignment);
        for (; position < kept && active[position]->offset < allocation->offset + allocation->size;
             position++)
            allocation->offset = active[position]->offset + active[position]->size;
        memmove(active + position + 1, active + position,
                (kept - position) * sizeof(tp_allocation *));
        active[position] = allocation;
        count = kept + 1;
        total = tp_max(total, allocation->offset + allocation->size);
    }
    return total;
}

static void extend_live_range(tp_allocation *allocation, uint32_t program_point) {
    allocation->first =
        !allocation->first || program_point < allocation->first ? program_point : allocation->first;
    allocation->last = program_point > allocation->last ? program_point : allocation->last;
}

static void cover_live_range(const tp_plan *plan, const tp_tensor *tensor) {
    tp_allocation *allocation = tensor->allocation;
    TP_EACH(reader, tensor->readers)
        extend_live_range(allocation, (*reader)->dispatch->program_point);
    TP_EACH(updater, tensor->updaters)
        extend_live_range(allocation, (*updater)->dispatch->program_point);
    if (tensor->producer) {
        extend_live_range(allocation, tensor->producer->dispatch->program_point);
    } else {
        extend_live_range(allocation, plan->blocks[tensor->block.id].first_point);
        TP_EACH(pred, tp_block_of(plan->fn, tensor->block)->preds)
            extend_live_range(allocation, plan->blocks[pred->block.id].last_point);
    }
    TP_EACH(id, plan->order) {
        const tp_block_plan *block = &plan->blocks[id->id];
        if (tp_set_has(block->live_in, tensor))
            extend_live_range(allocation, block->first_point);
        if (tp_set_has(block->live_out, tensor))
            extend_live_range(allocation, block->last_point);
    }
}

static void add_tile(tp_plan *plan, allocation_list *tiles, const tp_tensor *tensor) {
    int64_t dims[TP_MAX_DIMS];
    tp_get_stored_dims(tensor, dims);
    tp_allocation *allocation = tensor->allocation;
    allocation->size = tp_size_of(tensor->element_type);
    for (uint32_t d = 0; d < tensor->rank; d++)
        allocation->size *= dims[d];
    extend_live_range(allocation, tensor->producer->index_in_dispatch + 1);
    TP_EACH(reader, tensor->readers)
        extend_live_range(allocation, (*reader)->index_in_dispatch + 1);
    TP_PUSH(plan->arena, tiles, allocation);
}

/* Packed operands persist across tiles, so they share memory with nothing. */
static int64_t lay_out_scratch(tp_plan *plan, const tp_dispatch *dispatch) {
    allocation_list tiles = {};
    TP_EACH(kernel, dispatch->kernels)
        TP_EACH(output, (*kernel)->outputs)
            for (uint32_t i = 0; i < output->count; i++)
                if (output->targets[i].tensor->is_tile_local &&
                    output->targets[i].tensor->allocation)
                    add_tile(plan, &tiles, output->targets[i].tensor);
    int64_t bytes =
        assign_first_fit(plan, tiles, plan->is_gpu ? TP_GPU_VECTOR_BYTES : TP_BUFFER_ALIGN);
    int64_t buffer_bytes = 0;
    TP_EACH(kernel, dispatch->kernels) {
        (*kernel)->buffer_offset = bytes;
        if ((*kernel)->outputs.at->fft_stage && !plan->is_gpu)
            buffer_bytes =
                tp_max(buffer_bytes, tp_count_fft_buffer_bytes((*kernel)->outputs.at->fft_stage));
    }
    bytes += tp_round_up(buffer_bytes, TP_BUFFER_ALIGN);
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(packing, (*kernel)->schedule.packings) {
            packing->offset = bytes;
            bytes += tp_round_up(packing->size, TP_BUFFER_ALIGN);
        }
    }
    return bytes;
}

tp_status tp_assign_offsets(tp_plan *plan) {
    allocation_list shared = {};
    TP_EACH(each, plan->tensors) {
        const tp_tensor *tensor = *each;
        tp_allocation *allocation = tensor->allocation;
        if (!allocation || allocation->space != TP_IN_WORKSPACE)
            continue;
        if (tensor->block.id)
            cover_live_range(plan, tensor);
        if (!allocation->members.count || allocation->members.at[0] == tensor)
            TP_PUSH(plan->arena, &shared, allocation);
    }
    /* Swapped allocations may hold either tensor, and a result is live to the end. */
    TP_EACH(each, shared) {
        const tp_allocation *swap_peer = (*each)->swap_peer;
        if (!swap_peer)
            continue;
        extend_live_range(*each, swap_peer->space == TP_IN_RESULT ? 1 : swap_peer->first);
        extend_live_range(*each, swap_peer->space == TP_IN_RESULT ? UINT32_MAX : swap_peer->last);
    }
    TP_EACH_DISPATCH(each, plan) {
        tp_dispatch *dispatch = *each;
        int64_t bytes = lay_out_scratch(plan, dispatch);
        if (plan->is_gpu) {
            dispatch->scratch.size += bytes;
        } else if (dispatch->tasks > 1) {
            plan->scratch_bytes = tp_max(plan->scratch_bytes, bytes);
        } else if (bytes) {
            dispatch->scratch = (tp_allocation){
                .size = bytes, .first = dispatch->program_point, .last = dispatch->program_point};
            TP_PUSH(plan->arena, &shared, &dispatch->scratch);
        }
    }
    int64_t on_gpu = plan->single_block_threads ? TP_GPU_VECTOR_BYTES : TP_GPU_BUFFER_ALIGN;
    plan->shared_bytes = assign_first_fit(plan, shared, plan->is_gpu ? on_gpu : TP_BUFFER_ALIGN);
    if (tp_max(plan->shared_bytes, plan->scratch_bytes) > MAX_WORKSPACE_BYTES)
        return tp_error(plan->ctx, TP_ERR_LIMIT, plan->fn->pos,
                        "%s needs a workspace of more than 2^46 bytes", plan->name);
    return TP_OK;
}
