/* Optimization remarks for `dump --explain`. Values have their names in the launched function. */
#include "accel/schedule/explain.h"
#include "accel/schedule/gpu/gemm.h"

static void emit_remark(const tp_plan *plan, tp_value about, tp_text *line) {
    TP_UNGUARDED(&plan->ctx->heap);
    plan->options.explain(plan->options.explain_state, tp_node_of(plan->fn, about)->pos, line->at);
    line->length = 0;
}

static void append_tensor_name(const tp_plan *plan, tp_text *line, const tp_tensor *tensor) {
    const tp_node *node = tp_node_of(plan->fn, tensor->value);
    if (!tensor->value.id && tensor->allocation && tensor->allocation->space == TP_IN_RESULT)
        tp_text_format(line, "result %u", tensor->allocation->index);
    else if (!tensor->value.id)
        tp_text_add(line, "a temporary");
    else if (tp_kind_of(node->type) == TP_RESULTS)
        tp_text_format(line, "v%u[%u] (%s)", tensor->value.id, tensor->member,
                       tp_ops[node->op].text);
    else
        tp_text_format(line, "v%u (%s)", tensor->value.id, tp_ops[node->op].text);
}

static void explain_loops(const tp_kernel *kernel, tp_text *line) {
    const tp_schedule *schedule = &kernel->schedule;
    tp_text_add(line, "  kernel loops=[");
    for (uint32_t var = 0; var < kernel->var_count; var++)
        tp_text_format(line, "%s%s%lld", var ? ", " : "",
                       kernel->reduced >> var & 1 ? "reduce " : "",
                       (long long)kernel->extents[var]);
    tp_text_format(line, "] values=%u", kernel->values.count);
    const tp_fft_stage *stage = kernel->outputs.at->fft_stage;
    if (stage) {
        tp_text_format(line, " fft(length %lld, lanes %u", (long long)stage->length, stage->lanes);
        for (uint32_t i = 0; i < stage->radix_count; i++)
            tp_text_format(line, i ? " x %lld" : ", radices %lld", (long long)stage->radices[i]);
        tp_text_add(line, ")");
    } else if (schedule->vector_var == TP_NO_VAR)
        tp_text_add(line, " scalar");
    else
        tp_text_format(line, " vectorize(loop %d, %u x %u)", schedule->vector_var, schedule->unroll,
                       schedule->lanes);
    if (schedule->jam_var != TP_NO_VAR)
        tp_text_format(line, " unroll_and_jam(loop %d, %u)", schedule->jam_var, schedule->jam);
    if (kernel->dispatch->threads_per_tile > 1 && schedule->thread_var != TP_NO_VAR)
        tp_text_format(line, " distribute(loop %d)", schedule->thread_var);
    for (uint64_t vars = kernel->unrolled; vars; vars &= vars - 1)
        tp_text_format(line, " unroll(loop %d)", __builtin_ctzll(vars));
    if (kernel->outputs.at[0].is_needed.id)
        tp_text_add(line, " skips_masked_tiles");
    if (kernel->outputs.at[0].can_skip_zeros.id)
        tp_text_add(line, " skips_zero_terms");
    if (schedule->chunk)
        tp_text_format(line, " split(loop %d, %lld)", schedule->chunk_var,
                       (long long)schedule->chunk);
}

static void explain_reads(tp_plan *plan, const tp_kernel *kernel, tp_text *line) {
    plan->visit_epoch++;
    TP_EACH(read, kernel->reads) {
        tp_tensor *tensor = (*read)->tensor;
        if (tensor->storage != TP_STORAGE_MEMORY || tensor->visit == plan->visit_epoch)
            continue;
        tensor->visit = plan->visit_epoch;
        uint32_t access_count = 0;
        TP_EACH(other, kernel->reads)
            access_count += (*other)->tensor == tensor;
        tp_text_add(line, "    reads ");
        append_tensor_name(plan, line, tensor);
        tp_text_format(line, access_count == 1 ? " once" : " with %u accesses", access_count);
        TP_EACH(packing, kernel->schedule.packings)
            if (packing->access == *read)
                tp_text_add(line, ", packed for each tile");
        TP_EACH(prefetch, kernel->schedule.prefetches)
            if (prefetch->access == *read)
                tp_text_format(line, ", prefetched %lld bytes ahead",
                               (long long)prefetch->distance);
        if (tensor->unfused_reason && tensor->producer->dispatch != kernel->dispatch)
            tp_text_format(line, "; not fused with its producer: %s", tensor->unfused_reason);
        emit_remark(plan, tensor->value, line);
    }
}

static void explain_copy(const tp_plan *plan, const tp_tensor *to, const tp_tensor *from,
                         tp_text *line) {
    const tp_allocation *source = from->allocation;
    if (!source || source == to->allocation)
        return;
    bool donated =
        source->space == TP_IN_ARG && to->allocation->space == TP_IN_RESULT &&
        plan->fn->signature.params[source->index].donated_to == to->allocation->index + 1;
    tp_text_format(line, "copy of %lld bytes from ", (long long)tp_tensor_count_bytes(from));
    append_tensor_name(plan, line, from);
    tp_text_add(line, " to ");
    append_tensor_name(plan, line, to);
    tp_text_add(line, donated                       ? ", unless the caller donates the argument"
                      : source->space == TP_IN_ARG  ? ": the argument is read-only"
                      : source->space == TP_IN_BLOB ? ": a constant is read-only"
                                                    : ": their live ranges overlap");
    emit_remark(plan, to->value.id ? to->value : from->value, line);
}

static void explain_swap(const tp_plan *plan, const tp_tensor *to, const tp_tensor *from,
                         tp_text *line) {
    append_tensor_name(plan, line, from);
    tp_text_add(line, " and ");
    append_tensor_name(plan, line, to);
    tp_text_add(line, " swap their buffers");
    emit_remark(plan, to->value, line);
}

static void explain_output(const tp_plan *plan, const tp_output *output, tp_text *line) {
    static const char *const verbs[] = {"stores", "reduces to", "scans to", "updates",
                                        "writes rows of"};
    for (uint32_t i = 0; i < output->count; i++) {
        const tp_tensor *tensor = output->targets[i].tensor;
        bool is_stored = !output->is_unread || output->kind != TP_OUTPUT_STORE;
        tp_text_format(line, "    %s ", is_stored ? verbs[output->kind] : "forwards in registers");
        append_tensor_name(plan, line, tensor);
        if (is_stored && tensor->is_tile_local)
            tp_text_add(line, ", tile-local");
        if (tensor->bypasses_cache)
            tp_text_add(line, ", past the cache");
        if (is_stored && output->kind == TP_OUTPUT_STORE)
            tp_text_format(line, "; not inlined: %s", tensor->reason);
        emit_remark(plan, output->origin, line);
        if (output->bases && output->bases[i])
            explain_copy(plan, tensor, output->bases[i], line);
    }
}

static void explain_cpu_dispatch(const tp_plan *, const tp_dispatch *dispatch, tp_text *line) {
    tp_text_format(line, "fusion group kernels=%u", dispatch->kernels.count);
    for (uint32_t a = 0; a < dispatch->axis_count; a++)
        tp_text_format(line, " tile(loop %d, %lld)", dispatch->axes[a],
                       (long long)dispatch->tiles[dispatch->axes[a]]);
    tp_text_format(line, dispatch->tasks > 1 ? " tasks=%lld" : " serial",
                   (long long)dispatch->tasks);
}

static void explain_gpu_dispatch(const tp_plan *plan, const tp_dispatch *dispatch, tp_text *line) {
    switch (dispatch->gpu_strategy) {
    case TP_GPU_HOST_CALL:
        tp_text_add(line, "host call, with its operands copied both ways");
        break;
    case TP_GPU_SORT: tp_text_add(line, "bitonic sort"); break;
    case TP_GPU_FFT: tp_text_add(line, "FFT stage, a butterfly for each thread"); break;
    case TP_GPU_LIBRARY_CALL: tp_text_add(line, "cuBLAS GEMM"); break;
    case TP_GPU_GEMM:
        tp_text_format(line, "GEMM tiles=%lld tile=%lldx%lld", (long long)dispatch->tile_count,
                       (long long)dispatch->gemm->tile[0], (long long)dispatch->gemm->tile[1]);
        break;
    case TP_GPU_LOOP_NEST:
        if (plan->single_block_threads)
            tp_text_add(line, "loop nest in the single-block kernel");
        else
            tp_text_format(line, "loop nest tiles=%lld", (long long)dispatch->tile_count);
        tp_text_format(line, " threads_per_tile=%u", dispatch->threads_per_tile);
        break;
    }
    if (dispatch->tasks > 1)
        tp_text_format(line, " split_reduction=%lld", (long long)dispatch->tasks);
}

static void explain_dispatch(tp_plan *plan, const tp_dispatch *dispatch, tp_text *line) {
    (plan->is_gpu ? explain_gpu_dispatch : explain_cpu_dispatch)(plan, dispatch, line);
    emit_remark(plan, dispatch->kernels.at[0]->outputs.at[0].origin, line);
    TP_EACH(kernel, dispatch->kernels) {
        explain_loops(*kernel, line);
        emit_remark(plan, (*kernel)->outputs.at[0].origin, line);
        explain_reads(plan, *kernel, line);
        TP_EACH(output, (*kernel)->outputs)
            explain_output(plan, output, line);
    }
}

void tp_explain_plan(tp_plan *plan) {
    if (!plan->options.explain)
        return;
    TP_TEXT(line, &plan->ctx->heap);
    uint32_t in_registers = 0;
    TP_EACH(id, plan->order) {
        const tp_block_plan *block = &plan->blocks[id->id];
        TP_EACH(dispatch, block->dispatches) {
            in_registers += (*dispatch)->in_registers;
            if (!(*dispatch)->in_registers)
                explain_dispatch(plan, *dispatch, &line);
        }
        for (int s = 0; s < 2; s++)
            TP_EACH(copy, block->copies[s])
                (copy->swaps ? explain_swap : explain_copy)(plan, copy->to, copy->from, &line);
    }
    tp_text_format(
        &line, "%s: %u values in registers; workspace=%lld bytes, per-thread scratch=%lld bytes",
        plan->name, in_registers, (long long)plan->shared_bytes, (long long)plan->scratch_bytes);
    emit_remark(plan, TP_NO_VALUE, &line);
}
