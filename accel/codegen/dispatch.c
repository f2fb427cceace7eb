/* Generates a dispatch's function, a loop over its tiles with its kernels inside, and its call. */
#include "accel/codegen/gpu/gpu.h"

enum { MIN_CALLED_CYCLES = 150 }; /* of a kernel on one tile; a shorter one is inlined */

void tp_set_tile_bounds(tp_codegen_frame *frame, int var, tp_value origin, int64_t length,
                        int64_t extent) {
    tp_vector_builder *vb = frame->vb;
    frame->origins[var] = origin;
    frame->counts[var] = tp_build_i64(vb, length);
    if (extent % length)
        frame->counts[var] = tp_build_i64_op(
            vb, TP_OP_MIN, tp_lower_binary(vb, TP_OP_SUB, tp_build_i64(vb, extent), origin),
            length);
}

void tp_locate_tile(tp_codegen_frame *frame, const tp_dispatch *dispatch) {
    tp_vector_builder *vb = frame->vb;
    tp_value rest = frame->tile, within;
    frame->origins[TP_TASK_VAR] = tp_divide_i64(vb, rest, dispatch->tiles_per_task, &within);
    if (dispatch->tiles_per_task > 1 && !frame->plan->is_gpu)
        frame->is_first_tile = tp_build_i64_op(vb, TP_OP_EQ, within, 0);
    for (uint32_t a = dispatch->axis_count; a--;) {
        int var = dispatch->axes[a];
        int64_t extent = dispatch->kernels.at[0]->extents[var], tile = dispatch->tiles[var];
        within = rest;
        if (a)
            rest = tp_divide_i64(vb, rest, tp_ceil_divide(extent, tile), &within);
        tp_set_tile_bounds(frame, var, tp_scale_i64(vb, within, tile), tile, extent);
    }
}

static void add_once(tp_codegen_state *state, tp_tensors *all, tp_tensor *tensor) {
    if (state->tensor_marks[tensor->id] != state->mark)
        TP_PUSH(state->arena, all, tensor);
    state->tensor_marks[tensor->id] = state->mark;
}

static tp_tensors list_tensors(tp_codegen_state *state, const tp_kernel *const *kernels,
                               uint32_t count) {
    tp_tensors all = {};
    state->mark++;
    for (uint32_t k = 0; k < count; k++) {
        TP_EACH(prefetch, kernels[k]->schedule.prefetches)
            add_once(state, &all, prefetch->access->tensor);
        TP_EACH(read, kernels[k]->reads)
            add_once(state, &all, (*read)->tensor);
        TP_EACH(output, kernels[k]->outputs)
            for (uint32_t i = 0;
                 i < output->count && !(output->is_unread && output->kind == TP_OUTPUT_STORE); i++)
                add_once(state, &all, output->targets[i].tensor);
    }
    return all;
}

/* Outlines a kernel as a function of (tile, first tile, packed operands, operands...). Identical
 * kernels are then compiled once, and in parallel with the rest of their dispatch. */
static void call_kernel(tp_codegen_frame *outer, const tp_kernel *kernel) {
    enum { LEADING = 3 };
    const tp_plan *plan = outer->plan;
    tp_vector_builder *caller = outer->vb;
    tp_tensors tensors = list_tensors(outer->state, &kernel, 1);
    uint32_t count = LEADING + tensors.count;
    int64_t packing_base =
        kernel->schedule.packings.count ? kernel->schedule.packings.at->offset : 0;
    tp_value *args = TP_NEW(outer->state->arena, tp_value, count);
    tp_value **slots = TP_NEW(outer->state->arena, tp_value *, count);
    bool is_tiled = kernel->dispatch->axis_count;
    args[0] = is_tiled ? outer->tile : tp_build_i64(caller, 0);
    args[1] = is_tiled ? outer->first_tile : args[0];
    args[2] =
        tp_offset_pointer(caller, outer->scratch, tp_basic(plan->ctx, TP_UINT8), packing_base);
    tp_param *params = TP_NEW(outer->state->arena, tp_param, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i >= LEADING) {
            uint32_t id = tensors.at[i - LEADING]->id;
            slots[i] = &(outer->addresses[id].id ? outer->addresses : outer->registers)[id];
            args[i] = *slots[i];
        }
        params[i].type = tp_type_of(caller->fn, args[i]);
    }

    tp_vector_builder vb = tp_begin_kernel_function(caller->lowering, "kernel", params, count);
    tp_codegen_frame frame = {
        &vb, plan, outer->state, outer->addresses, outer->registers, .packing_base = packing_base};
    frame.tile = tp_build_arg(vb.b, 0);
    frame.first_tile = tp_build_arg(vb.b, 1);
    frame.scratch = tp_build_arg(vb.b, 2);
    for (uint32_t i = LEADING; i < count; i++)
        *slots[i] = tp_build_arg(vb.b, i);
    if (is_tiled)
        tp_locate_tile(&frame, kernel->dispatch);
    tp_generate_kernel(&frame, kernel);
    for (uint32_t i = LEADING; i < count; i++)
        *slots[i] = args[i];
    tp_build_call(caller->b, tp_end_kernel_function(&vb), args, count);
}

static void generate_kernels(tp_codegen_frame *frame, const tp_dispatch *dispatch) {
    uint32_t long_kernel_count = 0;
    TP_EACH(kernel, dispatch->kernels)
        long_kernel_count += (*kernel)->schedule.cycles >= MIN_CALLED_CYCLES;
    TP_EACH(kernel, dispatch->kernels) {
        bool is_called = long_kernel_count > 1 && (*kernel)->schedule.cycles >= MIN_CALLED_CYCLES;
        (is_called ? call_kernel : tp_generate_kernel)(frame, *kernel);
    }
}

static void generate_tile_loop(tp_codegen_frame *frame, const tp_dispatch *dispatch) {
    tp_vector_builder *vb = frame->vb;
    frame->first_tile = tp_scale_i64(vb, tp_build_arg(vb->b, 0), dispatch->tiles_per_task);
    tp_value end = tp_build_i64_op(
        vb, TP_OP_MIN, tp_scale_i64(vb, tp_build_arg(vb->b, 1), dispatch->tiles_per_task),
        dispatch->tile_count);
    tp_counted_loop loop = tp_begin_for(vb, frame->first_tile, end, tp_build_i64(vb, 1));
    frame->tile = loop.index;
    tp_locate_tile(frame, dispatch);
    generate_kernels(frame, dispatch);
    tp_end_loop(vb, loop);
}

static bool is_produced_in(const tp_tensor *tensor, const tp_dispatch *dispatch) {
    return tensor->producer && tensor->producer->dispatch == dispatch;
}

/* Loops access registers through stack slots. An update starts from a copy of its operand. */
static void prepare_tensor(tp_codegen_frame *frame, const tp_dispatch *dispatch,
                           const tp_tensor *tensor) {
    const tp_tensor *base = tensor;
    if (is_produced_in(tensor, dispatch)) {
        const tp_output *output;
        const tp_access *target = tp_find_writing_access(tensor, &output);
        base = output->bases ? output->bases[target - output->targets] : NULL;
    }
    bool by_value = tensor->count == 1 && base == tensor &&
                    dispatch->kernels.at[0]->outputs.at->kind != TP_OUTPUT_ROWS;
    if (tensor->storage == TP_STORAGE_REGISTER && !by_value)
        frame->addresses[tensor->id] =
            tp_spill(frame->vb, tensor, base ? frame->registers[base->id] : TP_NO_VALUE);
    if (tensor->storage != TP_STORAGE_MEMORY || tensor->is_tile_local)
        return;
    frame->addresses[tensor->id] = tp_build_tensor_address(frame, tensor);
    if (base)
        tp_copy_tensor(frame, tensor, base);
}

/* A tiled dispatch takes (first task, end, scratch, operands...), and any other the last two. */
static void call_dispatch(tp_codegen_frame *outer, const tp_dispatch *dispatch,
                          tp_tensors tensors) {
    const tp_plan *plan = outer->plan;
    tp_vector_builder *caller = outer->vb;
    const tp_type *number = tp_basic(plan->ctx, TP_INT64);
    tp_param *params = TP_NEW(outer->state->arena, tp_param, tensors.count + 3);
    tp_value *args = TP_NEW(outer->state->arena, tp_value, tensors.count + 1);
    uint32_t leading = dispatch->axis_count ? 3 : 1, count = 0;
    params[0] = (tp_param){.type = number, .name = "first"};
    params[1] = (tp_param){.type = number, .name = "end"};
    params[leading - 1] =
        (tp_param){.type = tp_basic(plan->ctx, TP_UNSAFE_POINTER), .name = "scratch"};
    args[0] = dispatch->axis_count ? tp_build_i64(caller, dispatch->tasks) : outer->scratch;
    TP_EACH(tensor, tensors) {
        if ((*tensor)->is_tile_local)
            continue;
        tp_value address = outer->addresses[(*tensor)->id];
        args[1 + count] = address.id ? address : outer->registers[(*tensor)->id];
        params[leading + count] = (tp_param){.type = tp_type_of(caller->fn, args[1 + count])};
        count++;
    }

    tp_vector_builder vb =
        tp_begin_kernel_function(caller->lowering, "dispatch", params, leading + count);
    tp_codegen_frame frame = {&vb,
                              plan,
                              outer->state,
                              outer->inner,
                              outer->inner + plan->tensors.count,
                              .scratch = tp_build_arg(vb.b, leading - 1)};
    count = 0;
    TP_EACH(tensor, tensors) {
        uint32_t id = (*tensor)->id;
        frame.addresses[id] = frame.registers[id] = TP_NO_VALUE;
        if ((*tensor)->is_tile_local)
            frame.addresses[id] = tp_build_tensor_address(&frame, *tensor);
        else
            (outer->addresses[id].id ? frame.addresses : frame.registers)[id] =
                tp_build_arg(vb.b, leading + count++);
    }
    (dispatch->axis_count ? generate_tile_loop : generate_kernels)(&frame, dispatch);
    bool needs_fence = false;
    TP_EACH(tensor, tensors)
        needs_fence |= (*tensor)->bypasses_cache;
    if (needs_fence)
        tp_build(vb.b, TP_OP_STORE_FENCE, NULL, NULL, 0, TP_NO_AUX);
    tp_aux callee = {.func = tp_end_kernel_function(&vb)};
    tp_build(caller->b, dispatch->axis_count ? TP_OP_PARALLEL : TP_OP_CALL, NULL, args, 1 + count,
             callee);
}

void tp_generate_dispatch(tp_codegen_frame *frame, const tp_dispatch *dispatch, bool is_inline) {
    tp_vector_builder *vb = frame->vb;
    tp_tensors tensors = list_tensors(frame->state, (const tp_kernel *const *)dispatch->kernels.at,
                                      dispatch->kernels.count);
    TP_EACH(tensor, tensors)
        prepare_tensor(frame, dispatch, *tensor);
    if (!frame->plan->is_gpu)
        frame->scratch = tp_build_workspace_address(vb, tp_basic(vb->ctx, TP_UNSAFE_POINTER),
                                                    dispatch->scratch.offset);
    if (frame->plan->is_gpu)
        tp_generate_gpu_dispatch(frame, dispatch, tensors);
    else if (is_inline)
        generate_kernels(frame, dispatch);
    else
        call_dispatch(frame, dispatch, tensors);
    TP_EACH(each, tensors) {
        const tp_tensor *tensor = *each;
        if (tensor->storage != TP_STORAGE_REGISTER)
            continue;
        if (is_produced_in(tensor, dispatch))
            frame->registers[tensor->id] = tp_build_load(
                vb->b,
                tp_get_vector_type(vb, tensor->element_type, tp_count_register_lanes(tensor)),
                frame->addresses[tensor->id]);
        frame->addresses[tensor->id] = TP_NO_VALUE;
    }
}
