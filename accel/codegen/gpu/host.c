/* The control code around GPU dispatches: on the host, or in a single-block kernel. */
#include "accel/codegen/gpu/gpu.h"

#include "accel/transform/cluster/cluster.h"

enum { MAX_PRIVATE_WORKSPACE_BYTES = 8 << 10 };

/* The driver binds it to the runtime's function of that name. */
static tp_func *declare_runtime_function(tp_module *module, tp_gpu_function id) {
    tp_param word = {.type = tp_basic(module->ctx, TP_INT64)}, params[] = {word, word, word};
    const char *name = tp_gpu_get_function_name(id);
    tp_func *fn = tp_module_find(module, name);
    if (fn && !(fn->flags & TP_FUNC_TAKES_CALL))
        tp_error(module->ctx, TP_ERR_UNSUPPORTED, fn->pos, "the function name %s is reserved",
                 name);
    if (fn)
        return fn;
    fn = tp_func_new_private(module, name, (tp_signature){params, TP_LENGTH(params), &word, 1});
    fn->flags |= TP_FUNC_TAKES_CALL;
    return fn;
}

tp_value tp_call_gpu_runtime(tp_vector_builder *vb, tp_gpu_function id, tp_value x, tp_value y,
                             tp_value z) {
    tp_value args[] = {x, y, z};
    for (size_t i = 0; i < TP_LENGTH(args); i++)
        args[i] = args[i].id ? tp_convert_to_i64(vb, tp_convert_to_word(vb, args[i]))
                             : tp_build_i64(vb, 0);
    tp_value call =
        tp_build_call(vb->b, declare_runtime_function(vb->fn->module, id), args, TP_LENGTH(args));
    return tp_build_bitcast(vb->b, tp_type_pointer(vb->ctx, tp_basic(vb->ctx, TP_UINT8)),
                            tp_build_select(vb->b, call, 0));
}

static tp_value allocate_local_array(tp_vector_builder *vb, const tp_type *element_type,
                                     int64_t count) {
    const tp_type *array_pointer =
        tp_type_pointer(vb->ctx, tp_type_array(vb->ctx, element_type, tp_max(count, 1)));
    return tp_offset_pointer(vb, tp_build(vb->b, TP_OP_LOCAL, array_pointer, NULL, 0, TP_NO_AUX),
                             element_type, 0);
}

tp_value tp_build_word_array(tp_vector_builder *vb, const tp_value *values, size_t count) {
    tp_value words = allocate_local_array(vb, tp_basic(vb->ctx, TP_UINT64), (int64_t)count);
    for (size_t i = 0; i < count; i++)
        tp_build_store(vb->b, tp_build_element_address(vb, words, TP_NO_VALUE, (int64_t)i),
                       tp_convert_to_word(vb, values[i]));
    return words;
}

static int64_t reserve_device_memory(tp_gpu_program *program, int64_t size) {
    int64_t offset = program->memory_bytes;
    program->memory_bytes += tp_round_up(size, TP_GPU_BUFFER_ALIGN);
    return offset;
}

int64_t tp_add_device_constant(tp_gpu_program *program, const tp_blob *blob) {
    int64_t offset = reserve_device_memory(program, (int64_t)blob->size);
    TP_PUSH(program->arena, &program->constants, {offset, blob});
    return offset;
}

tp_value tp_build_constant_address(tp_codegen_frame *frame, const tp_tensor *tensor) {
    tp_gpu_program *program = frame->vb->lowering->gpu_program;
    const tp_blob *blob = tensor->allocation->blob;
    int64_t size = (int64_t)blob->size, *end = &frame->state->constant_ends[tensor->allocation->id];
    if (!*end)
        *end = tp_add_device_constant(program, blob) + size;
    return tp_offset_pointer(frame->vb, frame->device->memory, tensor->element_type, *end - size);
}

static void store_if(tp_vector_builder *vb, tp_value condition, tp_value address, tp_value value) {
    tp_block after = tp_begin_if(vb, condition);
    tp_build_store(vb->b, address, value);
    tp_end_if(vb, after);
}

void tp_store_on_device(tp_codegen_frame *frame, const tp_tensor *to, tp_value value) {
    tp_value operands[] = {tp_build_tensor_address(frame, to), value};
    tp_gpu_kernel_builder g;
    if (frame->plan->single_block_threads) {
        store_if(frame->vb, frame->is_leader, operands[0], value);
        tp_build_barrier(frame->vb, frame->plan->single_block_threads);
    } else if (tp_begin_gpu_kernel(&g, frame, operands, TP_LENGTH(operands))) {
        store_if(&g.vb, tp_lower_immediate(&g.vb, TP_OP_EQ, g.thread_id, 0), g.params[0],
                 g.params[1]);
        tp_end_gpu_kernel(&g, 0);
        tp_build_kernel_launch(&g, 1);
    }
}

tp_value tp_read_from_device(tp_codegen_frame *frame, const tp_tensor *from) {
    tp_vector_builder *vb = frame->vb;
    tp_value address = tp_build_tensor_address(frame, from);
    if (!frame->plan->single_block_threads) {
        tp_value slot = allocate_local_array(vb, from->element_type, 1);
        tp_call_gpu_runtime(vb, TP_GPU_TRANSFER, slot, address,
                            tp_build_i64(vb, tp_tensor_count_bytes(from)));
        address = slot;
    }
    tp_value value = tp_build_load(vb->b, from->element_type, address);
    tp_build_barrier(vb, frame->plan->single_block_threads);
    return value;
}

void tp_copy_on_device(tp_codegen_frame *frame, const tp_tensor *to, const tp_tensor *from) {
    tp_vector_builder *vb = frame->vb;
    uint32_t thread_count = frame->plan->single_block_threads;
    if (from->storage == TP_STORAGE_REGISTER) {
        tp_store_on_device(frame, to, frame->registers[from->id]);
        return;
    }
    tp_value target = tp_build_tensor_address(frame, to),
             source = tp_build_tensor_address(frame, from);
    if (!thread_count) {
        tp_call_gpu_runtime(vb, TP_GPU_COPY_ON_DEVICE, target, source,
                            tp_build_i64(vb, tp_tensor_count_bytes(from)));
        return;
    }
    tp_counted_loop each =
        tp_begin_for(vb, thread_count > 1 ? frame->thread_rank : tp_build_i64(vb, 0),
                     tp_build_i64(vb, from->count), tp_build_i64(vb, thread_count));
    tp_build_store(vb->b, tp_build_element_address(vb, target, each.index, 0),
                   tp_build_load(vb->b, from->element_type,
                                 tp_build_element_address(vb, source, each.index, 0)));
    tp_end_loop(vb, each);
    tp_build_barrier(vb, thread_count);
}

/* The host's own workspace holds the copies. */
static void run_on_host(tp_codegen_frame *frame, const tp_dispatch *dispatch, tp_tensors tensors) {
    tp_vector_builder *vb = frame->vb;
    const tp_kernel *kernel = dispatch->kernels.at[0];
    int64_t bytes = 0;
    TP_EACH(tensor, tensors) {
        frame->addresses[(*tensor)->id] = tp_build_workspace_address(
            vb, tp_type_pointer(vb->ctx, (*tensor)->element_type), bytes);
        bytes += tp_round_up(tp_tensor_count_bytes(*tensor), TP_BUFFER_ALIGN);
    }
    vb->fn->shared_bytes = tp_max(vb->fn->shared_bytes, bytes);
    for (int after = 0; after < 2; after++) {
        if (after)
            tp_generate_kernel(frame, kernel);
        TP_EACH(tensor, tensors) {
            if (!(*tensor)->allocation || ((*tensor)->producer == kernel) != after)
                continue;
            tp_value addresses[] = {frame->addresses[(*tensor)->id],
                                    tp_build_tensor_address(frame, *tensor)};
            tp_call_gpu_runtime(vb, TP_GPU_TRANSFER, addresses[after], addresses[!after],
                                tp_build_i64(vb, tp_tensor_count_bytes(*tensor)));
        }
    }
}

static void call_library(tp_codegen_frame *frame, const tp_dispatch *dispatch) {
    tp_vector_builder *vb = frame->vb;
    tp_gpu_program *program = vb->lowering->gpu_program;
    const tp_access *accesses[] = {dispatch->gemm->operands[0], dispatch->gemm->operands[1],
                                   dispatch->kernels.at[0]->outputs.at->targets};
    tp_value addresses[TP_LENGTH(accesses)];
    for (size_t i = 0; i < TP_LENGTH(accesses); i++)
        addresses[i] = tp_build_element_address(vb, frame->addresses[accesses[i]->tensor->id],
                                                TP_NO_VALUE, accesses[i]->flat->constant);
    tp_call_gpu_runtime(vb, TP_GPU_CALL_LIBRARY, tp_build_i64(vb, program->gemm_calls.count),
                        tp_build_word_array(vb, addresses, TP_LENGTH(addresses)), TP_NO_VALUE);
    TP_PUSH(program->arena, &program->gemm_calls, dispatch->gemm->call);
}

void tp_generate_gpu_dispatch(tp_codegen_frame *frame, const tp_dispatch *dispatch,
                              tp_tensors tensors) {
    const tp_output *output = dispatch->kernels.at[0]->outputs.at;
    tp_pos pos = tp_node_of(frame->plan->fn, output->origin)->pos;
    tp_builder_set_pos(frame->vb->b, pos);
    if (output->combiner.has_control_flow && !tp_runs_on_device(output->combiner.func)) {
        tp_error(frame->vb->ctx, TP_ERR_UNSUPPORTED, pos,
                 "a GPU cannot apply a function that has calls, checks or pointers");
        return;
    }
    switch (dispatch->gpu_strategy) {
    case TP_GPU_HOST_CALL: run_on_host(frame, dispatch, tensors); break;
    case TP_GPU_LIBRARY_CALL: call_library(frame, dispatch); break;
    case TP_GPU_GEMM: tp_generate_gpu_gemm(frame, dispatch, tensors); break;
    case TP_GPU_FFT: tp_generate_gpu_fft(frame, dispatch, tensors); break;
    case TP_GPU_SORT: tp_generate_gpu_sort(frame, dispatch, tensors); break;
    case TP_GPU_LOOP_NEST:
        if (frame->plan->single_block_threads)
            tp_generate_thread_group_kernel(frame, dispatch->kernels.at[0]);
        else
            tp_generate_gpu_loop_nest(frame, dispatch, tensors);
        tp_build_barrier(frame->vb, frame->plan->single_block_threads);
        break;
    }
}

/* A small workspace is in private or shared memory. `operands` end with the device memory's
 * address. */
static void generate_single_block_kernel(tp_codegen_frame *host, const tp_value *operands,
                                         uint32_t count) {
    const tp_plan *plan = host->plan;
    tp_gpu_kernel_builder g;
    if (!tp_begin_gpu_kernel(&g, host, operands, count))
        return;
    tp_vector_builder *vb = &g.vb;
    const tp_type *byte = tp_basic(vb->ctx, TP_UINT8);
    bool is_single_thread = plan->single_block_threads == 1,
         is_on_chip = plan->shared_bytes <=
                      (is_single_thread ? MAX_PRIVATE_WORKSPACE_BYTES : TP_SHARED_BYTES);
    tp_gpu_addresses device = {g.params[count - 1], g.shared, g.params};
    if (!is_on_chip)
        device.workspace =
            tp_offset_pointer(vb, device.memory, byte,
                              reserve_device_memory(vb->lowering->gpu_program, plan->shared_bytes));
    else if (is_single_thread)
        device.workspace = allocate_local_array(vb, byte, plan->shared_bytes);
    g.frame.device = &device;
    tp_value is_first = tp_lower_immediate(vb, TP_OP_EQ, g.thread_id, 0);
    g.frame.thread_rank = tp_convert_to_i64(vb, g.thread_id);
    g.frame.is_leader = is_single_thread ? TP_NO_VALUE : is_first;
    tp_block after = tp_begin_if(vb, is_single_thread ? is_first : TP_NO_VALUE);
    tp_generate_blocks(&g.frame);
    tp_end_if(vb, after);
    tp_end_gpu_kernel(&g, is_on_chip && !is_single_thread ? plan->shared_bytes : 0);
    tp_build_kernel_launch(&g, 1);
}

static tp_value build_host_operand(tp_vector_builder *vb, uint32_t index) {
    uint32_t params = (uint32_t)vb->fn->signature.param_count;
    return tp_build(vb->b, index < params ? TP_OP_ARG_ADDR : TP_OP_RESULT_ADDR,
                    tp_type_pointer(vb->ctx, tp_basic(vb->ctx, TP_UINT8)), NULL, 0,
                    (tp_aux){.number = index < params ? index : index - params});
}

/* All operands are staged first, so that an allocation failure precedes any write. */
void tp_generate_gpu_function(tp_codegen_frame *frame) {
    tp_vector_builder *vb = frame->vb;
    const tp_plan *plan = frame->plan;
    tp_gpu_program *program = vb->lowering->gpu_program;
    tp_signature signature = vb->fn->signature;
    uint32_t params = (uint32_t)signature.param_count, first = program->operand_sizes.count,
             count = params + (uint32_t)signature.result_count;
    tp_gpu_addresses device = {
        tp_call_gpu_runtime(vb, TP_GPU_GET_MEMORY, TP_NO_VALUE, TP_NO_VALUE, TP_NO_VALUE),
        .operands = TP_NEW(frame->state->arena, tp_value, count + 1)};
    for (uint32_t i = 0; i < count; i++) {
        int64_t size =
            tp_size_of((i < params ? signature.params[i] : signature.results[i - params]).type);
        TP_PUSH(program->arena, &program->operand_sizes, size);
        if (size)
            device.operands[i] =
                tp_call_gpu_runtime(vb, TP_GPU_STAGE_OPERAND, tp_build_i64(vb, first + i),
                                    build_host_operand(vb, i), tp_build_i64(vb, i < params));
    }
    frame->device = &device;
    if (plan->single_block_threads) {
        device.operands[count] = device.memory;
        generate_single_block_kernel(frame, device.operands, count + 1);
    } else {
        device.workspace = tp_offset_pointer(vb, device.memory, tp_basic(vb->ctx, TP_UINT8),
                                             reserve_device_memory(program, plan->shared_bytes));
        tp_generate_blocks(frame);
    }
    frame->device = NULL;
    for (uint32_t i = params; i < count; i++)
        if (device.operands[i].id)
            tp_call_gpu_runtime(vb, TP_GPU_UNSTAGE_RESULT, tp_build_i64(vb, first + i),
                                build_host_operand(vb, i), TP_NO_VALUE);
}
