/* A stage of an Fft on a GPU: one launch, in which each thread does one butterfly in registers.
 * Adjacent threads load adjacent samples. */
#include "accel/codegen/fft/fft.h"
#include "accel/codegen/gpu/gpu.h"

typedef struct butterfly {
    tp_vector_builder *vb;
    const tp_fft_stage *stage;
    tp_value source, target, twiddles; /* of this thread's first point; the last may be none */
} butterfly;

static tp_complex_value load_point(void *state, int64_t index) {
    const butterfly *b = state;
    const tp_fft_stage *stage = b->stage;
    tp_complex_value point =
        tp_load_complex(b->vb, b->source, TP_NO_VALUE, index * stage->remaining * stage->inner);
    return tp_exchange_parts_if(stage->is_inverse, point);
}

static void store_point(void *state, tp_value index, tp_complex_value point) {
    const butterfly *b = state;
    const tp_fft_stage *stage = b->stage;
    tp_vector_builder *vb = b->vb;
    int64_t k = tp_node_of(vb->fn, index)->aux.number;
    if (b->twiddles.id && k)
        point = tp_multiply_complex(
            vb, point, tp_load_complex(vb, b->twiddles, TP_NO_VALUE, k * stage->remaining));
    point = tp_exchange_parts_if(stage->is_inverse, tp_scale_complex(vb, point, stage->scale));
    tp_store_complex(vb, b->target, TP_NO_VALUE, k * stage->inner, point);
}

static tp_value locate_sample(tp_vector_builder *vb, tp_value samples, tp_value index) {
    return tp_build_element_address(vb, samples, tp_scale_i64(vb, index, 2), 0);
}

/* `b` has the whole arrays and table. */
static void build_transform(butterfly b, tp_value row, tp_value column) {
    tp_vector_builder *vb = b.vb;
    const tp_fft_stage *stage = b.stage;
    tp_value i, j = tp_divide_i64(vb, column, stage->inner, &i);
    tp_value first = tp_scale_i64(vb, row, stage->length * stage->remaining * stage->inner);
    b.source = locate_sample(vb, b.source, tp_add_i64(vb, first, column));
    first = tp_add_i64(vb, first, tp_scale_i64(vb, j, stage->length * stage->inner));
    b.target = locate_sample(vb, b.target, tp_add_i64(vb, first, i));
    if (b.twiddles.id)
        b.twiddles = locate_sample(vb, b.twiddles, j);
    tp_build_butterfly(vb, stage->length, &(tp_butterfly_ports){&b, load_point, store_point});
}

static void build_conversion(butterfly b, tp_value row, tp_value k) {
    tp_vector_builder *vb = b.vb;
    int64_t half = b.stage->length / 2;
    b.source = locate_sample(vb, b.source, tp_scale_i64(vb, row, half + b.stage->is_inverse));
    b.target = locate_sample(vb, b.target, tp_scale_i64(vb, row, half + !b.stage->is_inverse));
    tp_block otherwise = tp_begin_if(vb, tp_build_i64_op(vb, TP_OP_EQ, k, 0));
    tp_convert_row_ends(vb, b.stage, b.source, b.target);
    tp_block after = tp_begin_else(vb, otherwise);
    tp_value indices[] = {k, tp_lower_binary(vb, TP_OP_SUB, tp_build_i64(vb, half), k)};
    tp_complex_value terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = tp_load_complex(vb, b.source, indices[i], 0);
    tp_convert_mirrored_terms(vb, tp_load_complex(vb, b.twiddles, k, 0), terms);
    for (int i = 0; i < 2; i++)
        tp_store_complex(vb, b.target, indices[i], 0, terms[i]);
    tp_end_if(vb, after);
}

/* Equal stages share a table in device memory. Returns none if the stage needs no table. */
static tp_value build_table_address(tp_codegen_frame *host, const tp_fft_stage *stage) {
    if (stage->remaining == 1 && !stage->only_converts)
        return TP_NO_VALUE;
    tp_lowering *lowering = host->vb->lowering;
    int64_t key[] = {-1 - (stage->only_converts && stage->is_inverse),
                     tp_size_of(stage->element_type), stage->length, stage->remaining};
    tp_map_entry *entry =
        tp_map_entry_for(&lowering->function_cache, lowering->arena, key, sizeof key);
    if (!entry->pointer) {
        const tp_blob *table =
            stage->only_converts
                ? tp_create_conversion_table(host->vb, stage)
                : tp_create_twiddle_table(host->vb, stage->element_type, stage->length,
                                          stage->remaining, stage->length * stage->remaining);
        int64_t offset = tp_add_device_constant(lowering->gpu_program, table);
        entry->pointer = TP_COPY(lowering->arena, &offset, 1);
    }
    return tp_offset_pointer(host->vb, host->device->memory, stage->element_type,
                             *(const int64_t *)entry->pointer);
}

void tp_generate_gpu_fft(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors) {
    const tp_output *output = dispatch->kernels.at[0]->outputs.at;
    const tp_fft_stage *stage = output->fft_stage;
    tp_gpu_kernel_builder g;
    if (!tp_begin_dispatch_kernel(&g, host, tensors, build_table_address(host, stage)))
        return;
    tp_vector_builder *vb = &g.vb;
    int64_t width = stage->only_converts ? stage->length / 4 + 1 : stage->remaining * stage->inner;
    int64_t thread_count = stage->outer * width;
    tp_value thread = tp_build_global_thread_id(&g), column;
    tp_block after = tp_begin_if(vb, tp_build_i64_op(vb, TP_OP_LESS, thread, thread_count));
    tp_value row = tp_divide_i64(vb, thread, width, &column);
    butterfly arrays = {vb, stage, g.frame.addresses[output->sources->tensor->id],
                        g.frame.addresses[output->targets->tensor->id], g.params[tensors.count]};
    (stage->only_converts ? build_conversion : build_transform)(arrays, row, column);
    tp_end_if(vb, after);
    tp_end_gpu_kernel(&g, 0);
    tp_build_kernel_launch(&g, tp_ceil_divide(thread_count, TP_BLOCK_THREADS));
}
