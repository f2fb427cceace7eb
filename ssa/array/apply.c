/* The meaning of the ops that apply a function: reductions, Scatter and Sort. TopK is a sort too.
 */
#include "ssa/array/combiner.h"
#include "ssa/array/eval.h"

/* A function with its arguments: 2n elements, then the op's trailing scalars. */
typedef struct applier {
    const tp_evaluation *e;
    const tp_func *fn;
    tp_op shortcut; /* the function's one op, which spares a call */
    uint32_t n;
    uint64_t *args, *results;
    tp_status status; /* once a call has failed, the rest are skipped */

    /* For each result of a long reduction: whether it is a blocked sum, and its flushed total. */
    bool *is_blocked_sum;
    tp_sum_total *totals;
    int64_t term_count;
} applier;

static applier applier_of(const tp_evaluation *e) {
    applier a = {.e = e, .fn = tp_callee_of(e->node), .n = e->result_count};
    if (!a.fn)
        return a;
    size_t params = a.fn->signature.param_count;
    a.shortcut = tp_combiner_op(a.fn);
    a.args = TP_NEW(e->scratch, uint64_t, params + 1);
    a.results = TP_NEW(e->scratch, uint64_t, a.n);
    for (size_t i = 2 * a.n; i < params; i++)
        a.args[i] = tp_element_get(&e->args[e->node->arg_count - params + i], 0);
    return a;
}

static void call(applier *a) {
    const tp_array_operands *operands = a->e->operands;
    if (a->shortcut == TP_OP_COPY)
        a->results[0] = a->args[1];
    else if (a->shortcut)
        a->results[0] = tp_eval(a->shortcut, tp_word_kind(a->fn->signature.results->type),
                                a->e->args->kind, a->args[0], a->args[1], 0);
    else if (a->status == TP_OK)
        a->status = operands->apply(operands->apply_state, a->fn, a->args, a->results);
}

/* The first n of a->args are the values so far. */
static void start_from(applier *a, const tp_array_view *arrays, int64_t index) {
    for (uint32_t i = 0; i < a->n; i++)
        a->args[i] = tp_element_get(&arrays[i], index);
}

static void take_in(applier *a, const tp_array_view *arrays, int64_t index) {
    for (uint32_t i = 0; i < a->n; i++)
        a->args[a->n + i] = tp_element_get(&arrays[i], index);
    call(a);
    memcpy(a->args, a->results, a->n * sizeof *a->args);
}

static void plan_sum_blocks(applier *a, int64_t length) {
    if (length <= 2 * TP_SUM_BLOCK_LENGTH || tp_function_has_control_flow(a->fn))
        return;
    a->is_blocked_sum = TP_NEW(a->e->scratch, bool, a->n);
    a->totals = TP_NEW(a->e->scratch, tp_sum_total, a->n);
    for (uint32_t i = 0; i < a->n; i++)
        a->is_blocked_sum[i] = TP_KIND_BIT(a->e->results[i].kind) & TP_FLOAT_KINDS &&
                               tp_find_reassociable_op(a->fn, i) == TP_OP_ADD;
}

static void start_reduction(applier *a) {
    start_from(a, a->e->args + a->n, 0);
    a->term_count = 0;
    for (uint32_t i = 0; a->totals && i < a->n; i++)
        a->totals[i] = -0.0;
}

static void reduce_element(applier *a, int64_t index) {
    take_in(a, a->e->args, index);
    if (!a->totals || ++a->term_count % TP_SUM_BLOCK_LENGTH)
        return;
    for (uint32_t i = 0; i < a->n; i++) {
        if (a->is_blocked_sum[i]) {
            a->totals[i] += tp_float_value(a->e->results[i].kind, a->args[i]);
            a->args[i] = tp_float_bits(a->e->results[i].kind, -0.0);
        }
    }
}

static void put_result(const applier *a, int64_t index) {
    for (uint32_t i = 0; i < a->n; i++) {
        tp_kind kind = a->e->results[i].kind;
        uint64_t bits = a->args[i];
        if (a->totals && a->is_blocked_sum[i])
            bits = tp_float_bits(kind, (double)(a->totals[i] + tp_float_value(kind, bits)));
        tp_element_set(&a->e->results[i], index, bits);
    }
}

/* Result r folds the window that starts at r times `steps` and is read with `strides`. */
static void fold_windows(applier *a, const tp_dims *steps, const tp_dims *window,
                         const tp_dims *strides) {
    const tp_evaluation *e = a->e;
    tp_dims place = {}, index = {};
    int64_t done = 0;
    plan_sum_blocks(a, tp_dims_product(window));
    do {
        int64_t first = tp_index_offset(&place, steps);
        start_reduction(a);
        for (bool more = e->args->count; more; more = tp_index_next(&index, window))
            reduce_element(a, first + tp_index_offset(&index, strides));
        put_result(a, done++);
    } while (a->status == TP_OK && tp_index_next(&place, &e->results->shape));
}

static void eval_reduce(applier *a) {
    const tp_array_view *in = a->e->args;
    tp_ints dims = a->e->lists[0];
    tp_dims kept = tp_dims_outside(in->shape.rank, tp_dim_set(dims));
    tp_dims steps = tp_dims_pick(&in->strides, tp_dims_list(&kept));
    tp_dims window = tp_dims_pick(&in->shape, dims), strides = tp_dims_pick(&in->strides, dims);
    fold_windows(a, &steps, &window, &strides);
}

static void eval_reduce_window(applier *a) {
    const tp_evaluation *e = a->e;
    tp_dims window = tp_dims_join((tp_dims){}, e->lists[0]);
    tp_dims steps = e->args->strides, strides = steps;
    for (uint32_t d = 0; d < window.rank; d++) {
        steps.at[d] *= e->results->shape.at[d] > 1 ? e->lists[1].at[d] : 0;
        strides.at[d] *= window.at[d] > 1 ? e->lists[2].at[d] : 0;
    }
    fold_windows(a, &steps, &window, &strides);
}

static void eval_scan(applier *a) {
    const tp_array_view *in = a->e->args;
    int64_t dim = a->e->lists[0].at[0], length = in->shape.at[dim], stride = in->strides.at[dim];
    plan_sum_blocks(a, length);
    for (int64_t line = 0; line < in->count / length && a->status == TP_OK; line++) {
        int64_t at = line / stride * stride * length + line % stride;
        start_reduction(a);
        for (int64_t i = 0; i < length; i++, at += stride) {
            reduce_element(a, at);
            put_result(a, at);
        }
    }
}

static void eval_scatter(applier *a) {
    const tp_evaluation *e = a->e;
    const tp_array_view *indices = &e->args[a->n], *updates = indices + 1;
    for (uint32_t i = 0; i < a->n; i++)
        memcpy(e->results[i].bytes, e->args[i].bytes, e->args[i].count * e->args[i].size);
    if (!updates->count)
        return;
    tp_windows windows = tp_windows_of(indices, updates);
    tp_dims index = {};
    int64_t count = tp_dims_product(&windows.shape), first;
    do {
        int64_t update = windows.number * count;
        for (bool more = tp_window_start(e, indices, &windows, &first); more;
             more = tp_index_next(&index, &windows.shape)) {
            int64_t at = first + tp_index_offset(&index, &e->args->strides);
            start_from(a, e->results, at);
            take_in(a, updates, update++);
            put_result(a, at);
        }
        windows.number++;
    } while (a->status == TP_OK && tp_index_next(&windows.index, &windows.outer));
}

/* Bits whose unsigned order is that of the numbers, with floats in IEEE total order. */
static uint64_t order_key(const tp_array_view *buffer, int64_t index) {
    uint64_t bits = tp_element_get(buffer, index) << (64 - 8 * buffer->size);
    uint64_t kind = TP_KIND_BIT(buffer->kind), sign = UINT64_C(1) << 63;
    return kind & TP_UNSIGNED_KINDS               ? bits
           : kind & TP_FLOAT_KINDS && bits & sign ? ~bits
                                                  : bits ^ sign;
}

static bool comes_before(applier *a, int64_t x, int64_t y) {
    const tp_array_view *arrays = a->e->args;
    if (!a->fn)
        return order_key(arrays, x) > order_key(arrays, y);
    for (uint32_t i = 0; i < a->n; i++) {
        a->args[2 * i] = tp_element_get(&arrays[i], x);
        a->args[2 * i + 1] = tp_element_get(&arrays[i], y);
    }
    call(a);
    return a->results[0];
}

/* A merge sort is stable, and stays in bounds whatever the function answers. */
static void sort_places(applier *a, int64_t *places, int64_t *spare, int64_t count) {
    if (count < 2)
        return;
    int64_t half = count / 2;
    sort_places(a, places, spare, half);
    sort_places(a, places + half, spare, count - half);
    memcpy(spare, places, (size_t)half * sizeof *spare);
    for (int64_t left = 0, right = half; left < half;) {
        int64_t *next = &places[left + right - half];
        bool from_right = right < count && comes_before(a, places[right], spare[left]);
        *next = from_right ? places[right++] : spare[left++];
    }
}

static void eval_sort(applier *a) {
    const tp_array_view *in = a->e->args, *out = a->e->results;
    int64_t length = in->shape.at[in->shape.rank - 1], kept = out->shape.at[out->shape.rank - 1];
    int64_t *places = tp_arena_take(a->e->scratch, (size_t)length, 2 * sizeof *places);
    for (int64_t row = 0; row < in->count / length && a->status == TP_OK; row++) {
        for (int64_t i = 0; i < length; i++)
            places[i] = row * length + i;
        sort_places(a, places, places + length, length);
        for (uint32_t k = 0; k < a->n; k++)
            for (int64_t i = 0; i < kept; i++)
                tp_element_set(&out[k], row * kept + i,
                               !a->fn && k ? (uint64_t)(places[i] - row * length)
                                           : tp_element_get(&in[k], places[i]));
    }
}

tp_status tp_eval_apply(const tp_evaluation *e) {
    applier a = applier_of(e);
    switch (e->node->op) {
    case TP_OP_REDUCE: eval_reduce(&a); break;
    case TP_OP_REDUCE_WINDOW: eval_reduce_window(&a); break;
    case TP_OP_SCAN: eval_scan(&a); break;
    case TP_OP_SCATTER: eval_scatter(&a); break;
    default: eval_sort(&a);
    }
    return a.status;
}
