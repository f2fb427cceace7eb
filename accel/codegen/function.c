/* Generates the lowered function: the original's control flow, with small values in registers, a
 * call or a loop nest for each dispatch, and the remaining copies on its edges. */
#include "accel/codegen/gpu/gpu.h"

#include "accel/codegen/profile/profile.h"
#include "ssa/array/build.h"

enum {
    /* Shorter dispatches are inlined, so their operands stay in registers, up to a count that
       bounds compile time. */
    MIN_CALLED_CYCLES = 100,
    MAX_INLINE_DISPATCHES = 40,
};

typedef struct walker {
    tp_codegen_frame frame;
    tp_block *blocks;      /* by block of the original */
    uint32_t *edge_counts; /* how many of its edges have been written */
    tp_variable *carried;  /* by tensor, for phis in registers */
    tp_block exit;
    uint32_t inline_dispatch_count;
    tp_map profile_records; /* by dispatch */
} walker;

tp_value tp_build_workspace_address(tp_vector_builder *vb, const tp_type *pointer, int64_t offset) {
    tp_value start =
        tp_build(vb->b, TP_OP_WORKSPACE, tp_basic(vb->ctx, TP_UNSAFE_POINTER), NULL, 0, TP_NO_AUX);
    return tp_build(vb->b, TP_OP_OFF_PTR, pointer, &start, 1, (tp_aux){.number = offset});
}

static tp_value build_address_op(tp_vector_builder *vb, tp_op op, const tp_type *element_type,
                                 tp_aux aux) {
    return tp_build(vb->b, op, tp_type_pointer(vb->ctx, element_type), NULL, 0, aux);
}

static tp_value build_operand_address(tp_codegen_frame *frame, tp_op op,
                                      const tp_type *element_type, int64_t index) {
    if (!frame->device)
        return build_address_op(frame->vb, op, element_type, (tp_aux){.number = index});
    int64_t first = op == TP_OP_ARG_ADDR ? 0 : (int64_t)frame->plan->fn->signature.param_count;
    return tp_offset_pointer(frame->vb, frame->device->operands[first + index], element_type, 0);
}

static tp_value build_fixed_address(tp_codegen_frame *frame, const tp_tensor *tensor) {
    tp_vector_builder *vb = frame->vb;
    const tp_allocation *allocation = tensor->allocation;
    const tp_type *pointer = tp_type_pointer(vb->ctx, tensor->element_type);
    switch (allocation->space) {
    case TP_IN_ARG:
        return build_operand_address(frame, TP_OP_ARG_ADDR, tensor->element_type,
                                     allocation->index);
    case TP_IN_RESULT:
        return build_operand_address(frame, TP_OP_RESULT_ADDR, tensor->element_type,
                                     allocation->index);
    case TP_IN_BLOB:
        return frame->device ? tp_build_constant_address(frame, tensor)
                             : build_address_op(vb, TP_OP_DATA_ADDR, tensor->element_type,
                                                (tp_aux){.blob = allocation->blob});
    case TP_IN_SCRATCH:
        return tp_offset_pointer(vb, frame->scratch, tensor->element_type, allocation->offset);
    default:
        return frame->device ? tp_offset_pointer(vb, frame->device->workspace, tensor->element_type,
                                                 allocation->offset)
                             : tp_build_workspace_address(vb, pointer, allocation->offset);
    }
}

tp_value tp_build_tensor_address(tp_codegen_frame *frame, const tp_tensor *tensor) {
    if (!tensor->allocation->swap_peer)
        return build_fixed_address(frame, tensor);
    return tp_offset_pointer(
        frame->vb,
        tp_build_get(frame->vb->b, frame->state->swapped_addresses[tensor->allocation->id]),
        tensor->element_type, 0);
}

static void init_swapped_addresses(tp_codegen_frame *frame) {
    const tp_type *byte = tp_basic(frame->vb->ctx, TP_UINT8);
    TP_EACH(tensor, frame->plan->tensors) {
        const tp_allocation *allocation = (*tensor)->allocation;
        tp_variable *addresses = frame->state->swapped_addresses;
        if (allocation && allocation->swap_peer && !addresses[allocation->id].id)
            addresses[allocation->id] = tp_declare_variable(
                frame->vb,
                tp_offset_pointer(frame->vb, build_fixed_address(frame, *tensor), byte, 0));
    }
}

static void swap_addresses(tp_codegen_frame *frame, const tp_allocation *allocation) {
    tp_builder *b = frame->vb->b;
    tp_variable own = frame->state->swapped_addresses[allocation->id],
                peer = frame->state->swapped_addresses[allocation->swap_peer->id];
    tp_value address = tp_build_get(b, own);
    tp_build_set(b, own, tp_build_get(b, peer));
    tp_build_set(b, peer, address);
}

/* After an odd number of swaps, a result is in its peer's allocation. */
static void copy_back_swapped_result(tp_codegen_frame *frame, const tp_tensor *result) {
    tp_value storage = build_fixed_address(frame, result),
             now = tp_build_tensor_address(frame, result);
    tp_block after = tp_begin_if(frame->vb, tp_lower_binary(frame->vb, TP_OP_NEQ, storage, now));
    if (frame->device)
        tp_call_gpu_runtime(frame->vb, TP_GPU_COPY_ON_DEVICE, storage, now,
                            tp_build_i64(frame->vb, tp_tensor_count_bytes(result)));
    else
        tp_build_copy(frame->vb, storage, now, tp_tensor_count_bytes(result));
    tp_end_if(frame->vb, after);
}

void tp_copy_tensor(tp_codegen_frame *frame, const tp_tensor *to, const tp_tensor *from) {
    if (to->allocation == from->allocation)
        return;
    if (frame->device) {
        tp_copy_on_device(frame, to, from);
        return;
    }
    tp_vector_builder *vb = frame->vb;
    tp_value target = tp_build_tensor_address(frame, to),
             source = tp_build_tensor_address(frame, from);
    bool may_be_one =
        from->allocation->space == TP_IN_ARG && to->allocation->space == TP_IN_RESULT &&
        vb->fn->signature.params[from->allocation->index].donated_to == to->allocation->index + 1;
    tp_block after =
        tp_begin_if(vb, may_be_one ? tp_lower_binary(vb, TP_OP_NEQ, target, source) : TP_NO_VALUE);
    tp_build_copy(vb, target, source, tp_tensor_count_bytes(from));
    tp_end_if(vb, after);
}

static void generate_copies(tp_codegen_frame *frame, tp_copies copies) {
    TP_EACH(copy, copies)
        if (copy->temporary)
            tp_copy_tensor(frame, copy->temporary, copy->from);
    TP_EACH(copy, copies) {
        if (copy->swaps)
            swap_addresses(frame, copy->to->allocation);
        else
            tp_copy_tensor(frame, copy->to, copy->temporary ? copy->temporary : copy->from);
    }
}

static const tp_type *get_register_type(const tp_vector_builder *vb, const tp_tensor *tensor) {
    return tp_get_vector_type(vb, tensor->element_type, tp_count_register_lanes(tensor));
}

static tp_value build_element_mask(tp_vector_builder *vb, const tp_tensor *tensor) {
    return tp_build_lane_mask(vb, (UINT64_C(1) << tensor->count) - 1,
                              tp_count_register_lanes(tensor));
}

static tp_value load_input_register(tp_codegen_frame *frame, const tp_tensor *tensor,
                                    const tp_node *node) {
    tp_vector_builder *vb = frame->vb;
    const tp_type *type = get_register_type(vb, tensor);
    if (node->op == TP_OP_CONST_DATA) {
        char bytes[TP_MAX_LANES] = {};
        memcpy(bytes, node->aux.blob->bytes, (size_t)tp_tensor_count_bytes(tensor));
        return tp_build_data((tp_arrays){vb->b, vb->fn}, type, bytes);
    }
    tp_value address =
        build_operand_address(frame, TP_OP_ARG_ADDR, tensor->element_type, node->aux.number);
    if (tensor->count == tp_count_of(type))
        return tp_build_load(vb->b, type, address);
    return tp_build(vb->b, TP_OP_LOAD_MASKED, type,
                    TP_ARGS(address, build_element_mask(vb, tensor)), TP_NO_AUX);
}

/* The register that holds a value, or none if it is in memory or empty. */
static tp_value find_register(const walker *walk, tp_value value) {
    const tp_plan *plan = walk->frame.plan;
    return plan->value_tensors[value.id]
               ? walk->frame.registers[tp_get_base_tensor(plan, tp_get_tensor(plan, value))->id]
               : TP_NO_VALUE;
}

static void enter_block(walker *walk, tp_block block) {
    tp_codegen_frame *frame = &walk->frame;
    const tp_plan *plan = frame->plan;
    TP_EACH_VALUE(value, plan->fn, block) {
        const tp_node *node = tp_node_of(plan->fn, value);
        const tp_tensor *tensor = plan->value_tensors[value.id] ? tp_get_tensor(plan, value) : NULL;
        bool is_input = node->op == TP_OP_ARG || node->op == TP_OP_CONST_DATA;
        if (!tensor || tensor->storage != TP_STORAGE_REGISTER)
            continue;
        if (node->op == TP_OP_PHI)
            frame->registers[tensor->id] = tp_build_get(frame->vb->b, walk->carried[tensor->id]);
        else if (is_input)
            frame->registers[tensor->id] = load_input_register(frame, tensor, node);
    }
    if (plan->blocks[block.id].polls && !plan->single_block_threads)
        tp_build(frame->vb->b, TP_OP_POLL, NULL, NULL, 0, TP_NO_AUX);
}

static void generate_dispatch(walker *walk, const tp_dispatch *dispatch) {
    tp_codegen_frame *frame = &walk->frame;
    const tp_kernel *first = dispatch->kernels.at[0];
    if (dispatch->in_registers) {
        TP_EACH(read, first->reads)
            if ((*read)->tensor->storage == TP_STORAGE_MEMORY)
                frame->addresses[(*read)->tensor->id] =
                    tp_build_tensor_address(frame, (*read)->tensor);
        frame->registers[first->outputs.at->targets->tensor->id] =
            tp_generate_register_kernel(frame, first);
        return;
    }
    double cycles = 0;
    TP_EACH(kernel, dispatch->kernels)
        cycles += (*kernel)->schedule.cycles;
    bool is_short = cycles < MIN_CALLED_CYCLES && !dispatch->axis_count &&
                    walk->inline_dispatch_count++ < MAX_INLINE_DISPATCHES;
    tp_value start = tp_build_timer_start(
        frame->vb->b, frame->plan->is_gpu ? NULL : frame->plan->options.profile);
    tp_generate_dispatch(frame, dispatch,
                         is_short ||
                             tp_op_of(frame->plan->fn, first->outputs.at->origin) == TP_OP_ROUTINE);
    if (start.id)
        tp_build_timer_stop(frame->vb->b,
                            tp_map_get(&walk->profile_records, &dispatch, sizeof dispatch), start,
                            tp_build_i64(frame->vb, 1));
}

static void generate_edge(walker *walk, tp_block from, uint32_t succ) {
    tp_codegen_frame *frame = &walk->frame;
    const tp_plan *plan = frame->plan;
    tp_builder *b = frame->vb->b;
    tp_edge edge = tp_block_of(plan->fn, from)->succs[succ];
    generate_copies(frame, plan->blocks[from.id].copies[succ]);
    TP_EACH_PHI(phi, plan->fn, edge.block) {
        tp_value value_register = find_register(walk, tp_arg_of(plan->fn, phi, edge.index));
        if (!value_register.id)
            continue;
        if (tp_get_tensor(plan, phi)->storage == TP_STORAGE_MEMORY) {
            tp_store_on_device(frame, tp_get_tensor(plan, phi), value_register);
            continue;
        }
        tp_variable *carried = &walk->carried[tp_get_tensor(plan, phi)->id];
        if (!carried->id)
            *carried = tp_builder_new_variable(b, tp_type_of(frame->vb->fn, value_register));
        tp_build_set(b, *carried, value_register);
    }
    tp_build_jump(b, walk->blocks[edge.block.id]);
    if (++walk->edge_counts[edge.block.id] == tp_block_of(plan->fn, edge.block)->preds.count)
        tp_builder_seal(b, walk->blocks[edge.block.id]);
}

static void generate_return(walker *walk, tp_block block) {
    const tp_plan *plan = walk->frame.plan;
    tp_vector_builder *vb = walk->frame.vb;
    generate_copies(&walk->frame, plan->blocks[block.id].copies[0]);
    for (size_t i = 0; i < plan->fn->signature.result_count; i++) {
        tp_value value_register =
            find_register(walk, tp_arg_of(plan->fn, tp_block_of(plan->fn, block)->control, i));
        const tp_tensor *result = plan->results[i];
        if (!value_register.id && result->count && result->allocation->swap_peer)
            copy_back_swapped_result(&walk->frame, result);
        if (!value_register.id)
            continue;
        tp_value address = tp_build_tensor_address(&walk->frame, result);
        if (plan->is_gpu && plan->single_block_threads != 1)
            tp_store_on_device(&walk->frame, result, value_register);
        else if (result->count == tp_count_lanes(vb, value_register))
            tp_build_store(vb->b, address, value_register);
        else
            tp_store_masked(vb, address, value_register, build_element_mask(vb, result));
    }
    tp_build_jump(vb->b, walk->exit);
}

static void generate_terminator(walker *walk, tp_block block) {
    tp_builder *b = walk->frame.vb->b;
    const tp_block_data *data = tp_block_of(walk->frame.plan->fn, block);
    if (data->kind == TP_BLOCK_RET) {
        generate_return(walk, block);
    } else if (data->kind == TP_BLOCK_PLAIN) {
        generate_edge(walk, block, 0);
    } else {
        tp_block successors[] = {tp_builder_new_block(b), tp_builder_new_block(b)};
        const tp_plan *plan = walk->frame.plan;
        tp_value condition = find_register(walk, data->control);
        if (!condition.id)
            condition = tp_read_from_device(
                &walk->frame, tp_get_base_tensor(plan, tp_get_tensor(plan, data->control)));
        tp_build_branch(b, condition, successors[0], successors[1]);
        for (uint32_t succ = 0; succ < 2; succ++) {
            tp_builder_seal(b, successors[succ]);
            tp_builder_enter(b, successors[succ]);
            generate_edge(walk, block, succ);
        }
    }
}

void tp_generate_blocks(tp_codegen_frame *frame) {
    const tp_plan *plan = frame->plan;
    tp_builder *b = frame->vb->b;
    size_t count = plan->tensors.count;
    walker walk = {.frame = *frame,
                   .blocks = TP_NEW(frame->state->arena, tp_block, plan->fn->block_count),
                   .edge_counts = TP_NEW(frame->state->arena, uint32_t, plan->fn->block_count),
                   .carried = TP_NEW(frame->state->arena, tp_variable, count)};
    walk.frame.addresses = TP_NEW(frame->state->arena, tp_value, 4 * count);
    walk.frame.registers = walk.frame.addresses + count;
    walk.frame.inner = walk.frame.addresses + 2 * count;
    for (uint32_t i = 1; i < plan->order.count; i++)
        walk.blocks[plan->order.at[i].id] = tp_builder_new_block(b);
    walk.exit = tp_builder_new_block(b);
    init_swapped_addresses(&walk.frame);
    if (plan->options.profile)
        walk.profile_records = tp_record_fusion_groups(plan, frame->state->arena);
    TP_EACH(block, plan->order) {
        if (block->id != TP_ENTRY.id)
            tp_builder_enter(b, walk.blocks[block->id]);
        enter_block(&walk, *block);
        TP_EACH(dispatch, plan->blocks[block->id].dispatches)
            generate_dispatch(&walk, *dispatch);
        generate_terminator(&walk, *block);
    }
    tp_builder_seal(b, walk.exit);
    tp_builder_enter(b, walk.exit);
}

tp_status tp_generate_function(tp_lowering *lowering, const tp_plan *plan, tp_func *target) {
    target->flags |= TP_FUNC_KERNEL | TP_FUNC_BUFFERS;
    target->shared_bytes = plan->is_gpu ? 0 : plan->shared_bytes;
    target->scratch_bytes = plan->scratch_bytes;
    tp_vector_builder vb = {lowering, plan->ctx, target, tp_builder_new(target)};
    TP_SCRATCH(arena, &plan->ctx->heap);
    size_t tensor_count = plan->tensors.count;
    tp_codegen_state state = {.arena = &arena,
                              .index_table.arena = &arena,
                              .value_slots = TP_NEW(&arena, uint32_t, plan->body_infos.count),
                              .tensor_marks = TP_NEW(&arena, uint32_t, tensor_count),
                              .swapped_addresses = TP_NEW(&arena, tp_variable, tensor_count),
                              .constant_ends = TP_NEW(&arena, int64_t, tensor_count)};
    tp_codegen_frame frame = {&vb, plan, .state = &state};
    (plan->is_gpu ? tp_generate_gpu_function : tp_generate_blocks)(&frame);
    tp_build_return(vb.b, NULL, 0);
    return tp_builder_finish(vb.b);
}
