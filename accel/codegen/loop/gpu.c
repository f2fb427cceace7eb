/* Vectorized loops on a GPU. The address ranges that a loop accesses are copied to the device, each
 * thread runs one of the kernel's tasks, and the written ranges are copied back. */
#include "accel/codegen/gpu/gpu.h"
#include "accel/codegen/loop/preheader.h"

/* Threads provide the parallelism, so the kernel has the smallest vectors that there are. */
enum { GPU_LANE_COUNT = 2 };

static tp_value load_word(tp_vector_builder *vb, tp_value words, int64_t index) {
    return tp_build_load(vb->b, tp_basic(vb->ctx, TP_UINT64),
                         tp_build_element_address(vb, words, TP_NO_VALUE, index));
}

static void extend_staged_range(tp_vector_builder *vb, tp_value *staged, tp_value pointer,
                                tp_access_range range, bool is_written) {
    bool is_new = !staged[TP_RANGE_POINTER].id;
    staged[TP_RANGE_POINTER] = pointer;
    staged[TP_RANGE_LOW] =
        is_new ? range.low : tp_lower_binary(vb, TP_OP_MIN, staged[TP_RANGE_LOW], range.low);
    staged[TP_RANGE_HIGH] =
        is_new ? range.high : tp_lower_binary(vb, TP_OP_MAX, staged[TP_RANGE_HIGH], range.high);
    if (is_new || is_written)
        staged[TP_RANGE_WRITES] = tp_build_i64(vb, is_written);
}

/* A base pointer may lie outside its range on the device, so pointers are passed as integers. */
static void launch_tasks(tp_preheader *preheader, tp_value *operands, uint32_t count) {
    tp_vector_builder *vb = preheader->vb;
    tp_loop_plan narrow = *preheader->plan;
    narrow.lane_count = GPU_LANE_COUNT;
    narrow.interleave_count = 1;
    tp_func *kernel = tp_build_loop_kernel(vb->lowering->device, &narrow, preheader->tables);
    kernel->flags &= ~TP_FUNC_NO_INLINE;
    tp_gpu_kernel_builder g;
    tp_begin_gpu_kernel(&g, &(tp_codegen_frame){.vb = vb}, operands, count);
    tp_vector_builder *inner = &g.vb;
    tp_value thread_index = tp_build_global_thread_id(&g);
    g.params[TP_LOOP_PARAM_FIRST_TASK] = thread_index;
    g.params[TP_LOOP_PARAM_END_TASK] =
        tp_lower_binary(inner, TP_OP_MIN, g.params[TP_LOOP_PARAM_END_TASK],
                        tp_build_i64_op(inner, TP_OP_ADD, thread_index, 1));
    for (uint32_t i = 0; i < count; i++)
        if (tp_is(kernel->signature.params[i].type, TP_ADDRESS_KINDS))
            g.params[i] = tp_build_bitcast(inner->b, kernel->signature.params[i].type, g.params[i]);
    tp_build_call(inner->b, kernel, g.params, count);
    tp_end_gpu_kernel(&g, 0);
    tp_build_kernel_launch(&g, TP_GPU_LOOP_TASK_COUNT / TP_BLOCK_THREADS);
}

void tp_build_gpu_loop_launch(tp_preheader *preheader, const tp_value *args, uint32_t count,
                              tp_value task_count) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    tp_value(*staged_ranges)[TP_RANGE_WORD_COUNT] =
        tp_arena_alloc(plan->arena, count, sizeof *staged_ranges);
    tp_value slots = tp_convert_to_word(vb, args[TP_LOOP_PARAM_SLOTS]);
    tp_value slot_bytes = tp_convert_to_word(
        vb, tp_scale_i64(vb, task_count, TP_SLOT_BYTES * tp_get_slot_count(plan)));
    extend_staged_range(
        vb, staged_ranges[TP_LOOP_PARAM_SLOTS], slots,
        (tp_access_range){slots, slots, tp_lower_binary(vb, TP_OP_ADD, slots, slot_bytes)}, true);
    TP_EACH(access, plan->accesses) {
        int arg = TP_LOOP_KERNEL_FIXED_PARAM_COUNT + tp_find_base_input(plan, access);
        if (tp_is_kernel_access(plan, access))
            extend_staged_range(vb, staged_ranges[arg], args[arg],
                                tp_build_access_range(preheader, access), access->is_store);
    }
    TP_VEC(tp_value) words = {};
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; k < TP_RANGE_WORD_COUNT && staged_ranges[i][0].id; k++)
            TP_PUSH(plan->arena, &words, staged_ranges[i][k]);
    tp_value list = tp_build_word_array(vb, words.at, words.count),
             range_count = tp_build_i64(vb, words.count / TP_RANGE_WORD_COUNT);
    tp_value allocation =
        tp_call_gpu_runtime(vb, TP_GPU_STAGE_RANGES, list, range_count, TP_NO_VALUE);

    tp_value *operands = TP_COPY(plan->arena, args, count);
    for (uint32_t i = 0, seen = 0; i < count; i++) {
        if (staged_ranges[i][0].id)
            operands[i] = load_word(vb, list, TP_RANGE_WORD_COUNT * seen++ + TP_RANGE_POINTER);
        else if (tp_is(tp_type_of(vb->fn, args[i]), TP_ADDRESS_KINDS))
            operands[i] = tp_convert_to_word(vb, args[i]);
    }
    operands[TP_LOOP_PARAM_END_TASK] = task_count;
    /* An OpenCL kernel can access only the buffers that it is passed; it has no use for scratch. */
    operands[TP_LOOP_PARAM_SCRATCH] = allocation;
    launch_tasks(preheader, operands, count);
    tp_call_gpu_runtime(vb, TP_GPU_UNSTAGE_RANGES, list, range_count, TP_NO_VALUE);
}
