/* The meaning of the ops that only move elements. Each is one or more strided copies. */
#include "ssa/array/eval.h"

/* Fills the result from the first argument, read from `offset` with `strides`. */
static void read_view(const tp_evaluation *e, int64_t offset, const tp_dims *strides) {
    const tp_array_view *out = e->results;
    tp_copy_strided(out->bytes, &out->strides, tp_element_at(e->args, offset), strides, &out->shape,
                    out->size);
}

static void write_piece(const tp_array_view *out, int64_t offset, const tp_array_view *piece) {
    tp_copy_strided(tp_element_at(out, offset), &out->strides, piece->bytes, &piece->strides,
                    &piece->shape, out->size);
}

static void eval_view(const tp_evaluation *e) {
    const tp_array_view *in = e->args;
    tp_ints list = e->lists[0];
    tp_dims strides = in->strides;
    int64_t offset = 0;
    if (e->node->op == TP_OP_BROADCAST)
        strides = tp_dims_filled(e->results->shape.rank, 0);
    for (size_t i = 0; i < list.count; i++) {
        int64_t item = list.at[i];
        switch (e->node->op) {
        case TP_OP_BROADCAST:
            strides.at[item] = in->shape.at[i] == 1 ? 0 : in->strides.at[i];
            break;
        case TP_OP_TRANSPOSE: strides.at[i] = in->strides.at[item]; break;
        case TP_OP_REVERSE:
            offset += (in->shape.at[item] - 1) * strides.at[item];
            strides.at[item] *= -1;
            break;
        default:
            offset += item * strides.at[i];
            strides.at[i] *= e->results->shape.at[i] > 1 ? e->lists[1].at[i] : 0;
        }
    }
    read_view(e, offset, &strides);
}

static void eval_concat(const tp_evaluation *e) {
    int64_t dim = e->node->aux.number, done = 0;
    for (uint32_t i = 0; i < e->node->arg_count; i++) {
        write_piece(e->results, done * e->results->strides.at[dim], &e->args[i]);
        done += e->args[i].shape.at[dim];
    }
}

static void eval_pad(const tp_evaluation *e) {
    const tp_array_view *in = e->args, *out = e->results;
    tp_dims still = tp_dims_filled(out->shape.rank, 0), kept = in->shape, strides = out->strides;
    tp_copy_strided(out->bytes, &out->strides, e->args[1].bytes, &still, &out->shape, out->size);
    int64_t from = 0, to = 0;
    for (uint32_t d = 0; d < kept.rank; d++) {
        int64_t low = e->lists[0].at[d], step = e->lists[1].at[d] + 1;
        int64_t first = low < 0 ? (step - 1 - low) / step : 0;
        int64_t end = low < out->shape.at[d] ? (out->shape.at[d] - low + step - 1) / step : 0;
        kept.at[d] = (end < kept.at[d] ? end : kept.at[d]) - first;
        if (kept.at[d] <= 0 || !in->count)
            return;
        from += first * in->strides.at[d];
        to += (low + first * step) * strides.at[d];
        strides.at[d] *= kept.at[d] > 1 ? step : 0;
    }
    tp_copy_strided(tp_element_at(out, to), &strides, tp_element_at(in, from), &in->strides, &kept,
                    out->size);
}

static int64_t dynamic_offset(const tp_array_view *array, const tp_array_view *window,
                              const tp_array_view *starts) {
    int64_t offset = 0;
    for (uint32_t d = 0; d < array->shape.rank; d++) {
        int64_t start = tp_start_from_bits(starts[d].kind, tp_element_get(&starts[d], 0));
        offset +=
            tp_clamp_start(start, window->shape.at[d], array->shape.at[d]) * array->strides.at[d];
    }
    return offset;
}

tp_windows tp_windows_of(const tp_array_view *indices, const tp_array_view *windows) {
    tp_windows all = {.outer = indices->shape};
    for (uint32_t d = --all.outer.rank; d < windows->shape.rank; d++)
        tp_dims_push(&all.shape, windows->shape.at[d]);
    return all;
}

bool tp_window_start(const tp_evaluation *e, const tp_array_view *indices,
                     const tp_windows *windows, int64_t *offset) {
    const tp_array_view *array = e->args;
    tp_ints indexed = e->lists[0], batch = e->lists[1], paired = e->lists[2];
    bool fits = true;
    *offset = 0;
    for (size_t k = 0; k < indexed.count; k++) {
        int64_t d = indexed.at[k];
        uint64_t bits = tp_element_get(indices, windows->number * (int64_t)indexed.count + k);
        int64_t start = tp_start_from_bits(indices->kind, bits);
        int64_t clamped = tp_clamp_start(start, windows->shape.at[d], array->shape.at[d]);
        fits &= start == clamped;
        *offset += clamped * array->strides.at[d];
    }
    for (size_t k = 0; k < batch.count; k++)
        *offset += windows->index.at[paired.at[k]] * array->strides.at[batch.at[k]];
    return fits;
}

static void eval_gather(const tp_evaluation *e) {
    const tp_array_view *out = e->results;
    tp_windows windows = tp_windows_of(&e->args[1], out);
    tp_dims strides = tp_row_major_strides(&windows.shape);
    int64_t count = tp_dims_product(&windows.shape), offset;
    do {
        tp_window_start(e, &e->args[1], &windows, &offset);
        tp_copy_strided(tp_element_at(out, windows.number++ * count), &strides,
                        tp_element_at(e->args, offset), &e->args->strides, &windows.shape,
                        out->size);
    } while (tp_index_next(&windows.index, &windows.outer));
}

void tp_eval_move(const tp_evaluation *e) {
    const tp_array_view *in = e->args, *out = e->results;
    switch (e->node->op) {
    case TP_OP_CONCAT: eval_concat(e); break;
    case TP_OP_PAD: eval_pad(e); break;
    case TP_OP_GATHER: eval_gather(e); break;
    case TP_OP_DYNAMIC_SECTION: read_view(e, dynamic_offset(in, out, in + 1), &in->strides); break;
    case TP_OP_DYNAMIC_UPDATE:
        write_piece(out, 0, in);
        write_piece(out, dynamic_offset(in, in + 1, in + 2), in + 1);
        break;
    default: eval_view(e);
    }
}
