/* The values and reads of each kernel, and the readers of each tensor. */
#include "accel/schedule/uses.h"
#include "accel/schedule/body/body.h"

static void visit_value(tp_plan *plan, tp_kernel *kernel, tp_value value);

static void visit_index(tp_plan *plan, tp_kernel *kernel, const tp_index *index) {
    for (size_t i = 0; i < index->count; i++) {
        const tp_atom *atom = index->terms[i].atom;
        if (atom->kind == TP_ATOM_QUOTIENT)
            visit_index(plan, kernel, atom->dividend);
        else if (atom->kind == TP_ATOM_SYMBOL)
            visit_value(plan, kernel, atom->symbol);
    }
}

static void visit_access(tp_plan *plan, tp_kernel *kernel, const tp_access *access) {
    visit_index(plan, kernel, access->flat);
    visit_value(plan, kernel, access->predicate);
}

static void visit_value(tp_plan *plan, tp_kernel *kernel, tp_value value) {
    tp_body_info *info = tp_get_body_info(plan, value);
    if (!value.id || info->visit == plan->visit_epoch)
        return;
    info->visit = plan->visit_epoch;
    const tp_node *node = tp_node_of(plan->bodies, value);
    for (uint32_t i = 0; i < node->arg_count; i++)
        visit_value(plan, kernel, node->args[i]);
    if (info->index)
        visit_index(plan, kernel, info->index);
    if (info->access && info->access->tensor->producer == kernel) {
        visit_value(plan, kernel, tp_find_forwarded_value(kernel, info->access));
    } else if (info->access) {
        visit_access(plan, kernel, info->access);
        TP_PUSH(plan->arena, &kernel->reads, info->access);
    }
    TP_PUSH(plan->arena, &kernel->values, value);
}

void tp_collect_kernel_uses(tp_plan *plan, tp_kernel *kernel) {
    plan->visit_epoch++;
    kernel->values.count = kernel->reads.count = 0;
    TP_EACH(output, kernel->outputs) {
        for (uint32_t i = 0; i < output->input_count; i++) {
            if (output->sources)
                TP_PUSH(plan->arena, &kernel->reads, &output->sources[i]);
            else
                visit_value(plan, kernel, output->inputs[i]);
        }
        for (uint32_t i = 0; i < output->count; i++) {
            visit_access(plan, kernel, &output->targets[i]);
            visit_value(plan, kernel, output->start_values ? output->start_values[i] : TP_NO_VALUE);
            visit_value(plan, kernel, output->init_values ? output->init_values[i] : TP_NO_VALUE);
        }
        visit_value(plan, kernel, output->is_needed);
        visit_value(plan, kernel, output->can_skip_zeros);
        for (uint32_t i = 0; i < output->combiner.captured_count; i++)
            visit_value(plan, kernel, output->combiner.captured[i]);
    }
}

static void mark_escape(tp_plan *plan, tp_value value) {
    if (plan->value_tensors[value.id])
        tp_get_base_tensor(plan, tp_get_tensor(plan, value))->escapes = true;
}

static void mark_escapes(tp_plan *plan, tp_block block) {
    const tp_func *fn = plan->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    TP_EACH_PHI(phi, fn, block)
        for (uint32_t i = 0; i < data->preds.count; i++)
            mark_escape(plan, tp_arg_of(fn, phi, i));
    if (data->kind == TP_BLOCK_IF)
        mark_escape(plan, data->control);
    for (size_t i = 0; data->kind == TP_BLOCK_RET && i < fn->signature.result_count; i++)
        mark_escape(plan, tp_arg_of(fn, data->control, i));
}

/* Returns whether the kernel is live. Its readers have been visited. */
static bool record_reads(tp_plan *plan, tp_kernel *kernel) {
    bool needed = false;
    TP_EACH(output, kernel->outputs) {
        output->is_unread = true;
        for (uint32_t i = 0; i < output->count; i++)
            output->is_unread &=
                !output->targets[i].tensor->escapes && !output->targets[i].tensor->readers.count;
        needed |= !output->is_unread;
    }
    if (!needed)
        return false;
    TP_EACH(read, kernel->reads) {
        tp_tensor *tensor = (*read)->tensor;
        if (!tensor->readers.count || tensor->readers.at[tensor->readers.count - 1] != kernel)
            TP_PUSH(plan->arena, &tensor->readers, kernel);
    }
    const tp_output *output = kernel->outputs.at;
    for (uint32_t i = 0; output->bases && i < output->count; i++) {
        if (output->bases[i]) {
            output->bases[i]->escapes = true;
            TP_PUSH(plan->arena, &output->bases[i]->updaters, kernel);
        }
    }
    return true;
}

void tp_collect_readers(tp_plan *plan) {
    TP_EACH(tensor, plan->tensors)
        (*tensor)->readers.count = (*tensor)->updaters.count = 0;
    TP_EACH(block, plan->order)
        mark_escapes(plan, *block);
    for (uint32_t i = plan->order.count; i--;) {
        tp_block_plan *block = &plan->blocks[plan->order.at[i].id];
        uint32_t first_kept = block->dispatches.count;
        for (uint32_t j = block->dispatches.count; j--;)
            if (record_reads(plan, block->dispatches.at[j]->kernels.at[0]))
                block->dispatches.at[--first_kept] = block->dispatches.at[j];
        if (first_kept) {
            block->dispatches.count -= first_kept;
            memmove(block->dispatches.at, block->dispatches.at + first_kept,
                    block->dispatches.count * sizeof(tp_dispatch *));
        }
    }
}

/* Whether `outer` and the next variable form one contiguous index. */
static bool is_linear_across(const tp_kernel *kernel, const tp_index *index, int outer) {
    return !(index->non_affine_vars >> outer & 3) &&
           tp_index_get_coefficient(index, outer) ==
               tp_index_get_coefficient(index, outer + 1) * kernel->extents[outer + 1];
}

bool tp_can_collapse(tp_plan *plan, const tp_kernel *kernel, int outer) {
    uint64_t pair = UINT64_C(3) << outer;
    if (tp_get_tile_size(kernel, outer + 1) || __builtin_popcountll(kernel->reduced & pair) == 1 ||
        __builtin_popcountll(kernel->serial & pair) == 1 || kernel->unrolled & pair)
        return false;
    TP_EACH(value, kernel->values) {
        const tp_index *index = tp_get_body_info(plan, *value)->index;
        if (index && !is_linear_across(kernel, index, outer))
            return false;
    }
    TP_EACH(read, kernel->reads)
        if (!is_linear_across(kernel, (*read)->flat, outer))
            return false;
    TP_EACH(output, kernel->outputs)
        if (!is_linear_across(kernel, output->targets[0].flat, outer))
            return false;
    return true;
}
