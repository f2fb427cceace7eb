/* Rewrites whose profitability depends on a value's users, applied just before scheduling. */
#include "accel/transform/array/rewrite.h"
#include "accel/transform/array/helpers.h"

#include "ssa/core/cfg.h"
#include "ssa/core/eval.h"
#include "ssa/pass/pass.h"

enum { MIN_UPDATES_PER_ELEMENT = 4 };

/* A table is filled by one CPU thread, or by one GPU thread for each element of a window. */
typedef struct privatization_limits {
    int64_t max_copy_count, min_update_count, min_scalar_updates_per_element;
    int64_t max_updates_per_copy,
        saturating_copy_count; /* fewer tables with longer pieces lose to a sort */
} privatization_limits;

static const privatization_limits cpu_limits = {16, 16384, .min_scalar_updates_per_element = 1},
                                  gpu_limits = {1 << 16, 32, MIN_UPDATES_PER_ELEMENT, 512, 1 << 14};

static uint32_t *count_uses(const tp_func *fn, tp_arena *arena) {
    uint32_t *uses = TP_NEW(arena, uint32_t, fn->node_count);
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            for (uint32_t i = 0; i < node->arg_count; i++)
                uses[node->args[i].id]++;
        }
    }
    return uses;
}

static tp_dims prepend_dimension(int64_t length, tp_dims shape) {
    memmove(shape.at + 1, shape.at, shape.rank++ * sizeof *shape.at);
    shape.at[0] = length;
    return shape;
}

/* The longest prefix of [n, ...] that can be [parts, n / parts, ...], in that shape. */
static tp_value split_leading_dimension(tp_arrays a, tp_value x, int64_t parts) {
    tp_dims shape = tp_value_shape(a, x);
    shape.at[0] /= parts;
    x = tp_build_range(a, x, 0, 0, shape.at[0] * parts);
    shape = prepend_dimension(parts, shape);
    return tp_build_reshape(a, x, &shape);
}

/* Privatization. A scatter is serial because its windows may overlap. If the order does not matter
 * and the target is small, slices of the updates go to private tables, in parallel, which are then
 * reduced. */
static void privatize_scatter(tp_func *fn, tp_value scatter, const privatization_limits *limits) {
    tp_node node = *tp_node_of(fn, scatter);
    tp_indexing_dimensions dims = tp_get_indexing_dimensions(&node);
    tp_op op = node.arg_count == 3 ? tp_combiner_op(node.aux.attrs->func) : TP_OP_INVALID;
    bool idempotent = op == TP_OP_MIN || op == TP_OP_MAX;
    const tp_type *element_type = tp_leaf_of(node.type), *indices = tp_type_of(fn, node.args[1]);
    const tp_type *updates = tp_type_of(fn, node.args[2]);
    if ((op != TP_OP_ADD && !idempotent) || dims.operand_batching.count ||
        !dims.start_index_map.count || tp_rank_of(indices) < 2 ||
        tp_rank_of(updates) + 2 > TP_MAX_RANK || tp_is(element_type, TP_HALF_KINDS))
        return;
    /* Tables are cleared and reduced a vector at a time, and updated a window at a time. */
    int64_t window_count = tp_count_of(indices) / (int64_t)dims.start_index_map.count;
    int64_t updates_per_element = tp_count_of(updates) > window_count
                                      ? MIN_UPDATES_PER_ELEMENT
                                      : limits->min_scalar_updates_per_element;
    int64_t max_copy_count =
        tp_min(tp_count_of(updates) /
                   tp_max(limits->min_update_count, updates_per_element * tp_count_of(node.type)),
               tp_min(tp_length_of(indices), limits->max_copy_count));
    if (max_copy_count < 2 || (max_copy_count < limits->saturating_copy_count &&
                               window_count / max_copy_count > limits->max_updates_per_copy))
        return;
    int64_t copy_count = tp_round_up_to_power_of_two(max_copy_count + 1) / 2, first = 0,
            shifted[TP_MAX_RANK];

    TP_EDITOR(editor, fn);
    tp_edit_before(&editor, scatter);
    tp_arrays a = {&editor, fn};
    tp_value identity = tp_build_identity(a.b, op, element_type);
    tp_dims shape = tp_shape_of(node.type), stacked = prepend_dimension(copy_count, shape);
    tp_value parts = split_leading_dimension(a, node.args[2], copy_count);
    tp_dims windows = tp_value_shape(a, parts);
    int64_t *window = windows.at + windows.rank++ - shape.rank;
    memmove(window + 1, window, shape.rank * sizeof *window);
    *window = 1;
    for (size_t k = 0; k < dims.start_index_map.count; k++)
        shifted[k] = dims.start_index_map.at[k] + 1;
    tp_value args[] = {tp_build_splat(a, identity, &stacked),
                       split_leading_dimension(a, node.args[1], copy_count),
                       tp_build_reshape(a, parts, &windows)};
    tp_attrs by_copy = tp_make_indexing_attrs(
        node.aux.attrs->func,
        (tp_indexing_dimensions){
            {shifted, dims.start_index_map.count}, {&first, 1}, {&first, 1}, false});
    tp_value filled = tp_build_shaped(a, TP_OP_SCATTER, &stacked, args, TP_LENGTH(args), by_copy);
    tp_value total = tp_build_shaped(a, TP_OP_REDUCE, &shape, TP_ARGS(filled, identity),
                                     tp_make_dimension_attrs(by_copy.func, (tp_ints){&first, 1}));
    total = tp_build_binary(a.b, op, node.args[0], total);
    int64_t rest = tp_length_of(indices) % copy_count, done = tp_length_of(indices) - rest;
    if (rest)
        tp_node_reset(fn, scatter, TP_OP_SCATTER,
                      TP_ARGS(total, tp_build_range(a, node.args[1], 0, done, rest),
                              tp_build_range(a, node.args[2], 0, done, rest)),
                      node.aux);
    else
        tp_node_reset(fn, scatter, TP_OP_COPY, &total, 1, TP_NO_AUX);
}

static void replace_value(tp_func *fn, tp_value value, tp_value other) {
    if (other.id)
        tp_node_reset(fn, value, TP_OP_COPY, &other, 1, TP_NO_AUX);
}

/* `selected` holds both results of each TopK so far, by value. */
static void expand_for_gpu(tp_func *fn, tp_value value, tp_value (*selected)[2]) {
    tp_node node = *tp_node_of(fn, value);
    TP_EDITOR(editor, fn);
    tp_edit_before(&editor, value);
    tp_arrays a = {&editor, fn};
    if (node.op == TP_OP_SCATTER)
        replace_value(fn, value, tp_scatter_by_sorting(a, &node));
    else if (node.op == TP_OP_SCAN)
        replace_value(fn, value, tp_scan_in_chunks(a, &node));
    else if (node.op == TP_OP_TOP_K && tp_count_of(tp_member_of(node.type, 0)))
        tp_top_k_by_sorting(a, &node, selected[value.id]);
    else if (node.op == TP_OP_SELECT_N)
        replace_value(fn, value, selected[node.args[0].id][node.aux.number & 1]);
}

/* In an order in which a value comes before its users. */
static void expand_all_for_gpu(tp_func *fn, tp_arena *scratch) {
    const tp_cfg *cfg = tp_cfg_new(fn, scratch);
    tp_value(*selected)[2] = tp_arena_alloc(scratch, fn->node_count, sizeof *selected);
    for (uint32_t i = 0; i < cfg->count; i++)
        TP_EACH_VALUE(value, fn, cfg->order[i])
            expand_for_gpu(fn, value, selected);
}

static void sink_into_updates_in_loops(tp_func *fn, tp_arena *scratch) {
    const tp_cfg *cfg = tp_cfg_new(fn, scratch);
    const tp_loop_nest *nest = tp_loop_nest_new(fn, cfg, scratch);
    for (uint32_t i = 0; i < cfg->count; i++) {
        if (!nest->loop_of[cfg->order[i].id])
            continue;
        TP_EACH_VALUE(value, fn, cfg->order[i]) {
            TP_EDITOR(editor, fn);
            tp_edit_before(&editor, value);
            replace_value(fn, value,
                          tp_sink_into_updates((tp_arrays){&editor, fn}, value, scratch));
        }
    }
}

/* The Dot of 16-bit floats has conversions after it. */
static void absorb_transpose(tp_func *fn, tp_value value, const uint32_t *uses) {
    tp_node transpose = *tp_node_of(fn, value);
    tp_value source = transpose.args[0];
    bool is_converted = tp_op_of(fn, source) == TP_OP_CONVERT && uses[source.id] == 1 &&
                        tp_op_of(fn, tp_arg_of(fn, source, 0)) == TP_OP_DOT;
    source = is_converted ? tp_arg_of(fn, source, 0) : source;
    tp_node dot = *tp_node_of(fn, source);
    if (dot.op != TP_OP_DOT || tp_callee_of(&dot) || uses[source.id] != 1 ||
        dot.block.id != transpose.block.id)
        return;
    TP_EDITOR(editor, fn);
    tp_edit_before(&editor, value);
    tp_arrays a = {&editor, fn};
    tp_value absorbed = tp_absorb_transpose(a, &transpose, &dot);
    if (absorbed.id)
        replace_value(fn, value,
                      tp_build_array_cast(a, TP_OP_CONVERT, tp_leaf_of(transpose.type), absorbed));
}

static void rewrite_all(tp_func *fn, tp_op op, tp_contraction_rewrite *rewrite,
                        tp_rewrite_scope scope) {
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            tp_node node = *tp_node_of(fn, value);
            if (node.op != op || tp_callee_of(&node))
                continue;
            TP_EDITOR(editor, fn);
            tp_edit_before(&editor, value);
            replace_value(fn, value, rewrite((tp_arrays){&editor, fn}, &node, scope));
        }
    }
}

/* Afterwards a contraction without a function has operands of its result's type. */
static tp_value expand_narrow_contraction(tp_arrays a, const tp_node *node,
                                          tp_rewrite_scope scope) {
    const tp_type *element_type = tp_leaf_of(node->type);
    tp_value packed = tp_pack_contraction(a, node, scope), operands[2];
    if (packed.id || tp_same(tp_value_leaf(a, node->args[0]), element_type))
        return packed;
    for (int side = 0; side < 2; side++)
        operands[side] = tp_build_array_cast(a, TP_OP_CONVERT, element_type, node->args[side]);
    return tp_build(a.b, node->op, node->type, operands, 2, node->aux);
}

static void expand_ffts(tp_func *fn, const tp_target *target, tp_arena *scratch) {
    tp_fft_tables tables = {.arena = scratch};
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            tp_node node = *tp_node_of(fn, value);
            if (node.op != TP_OP_FFT || !tp_count_of(node.type))
                continue;
            TP_EDITOR(editor, fn);
            tp_edit_before(&editor, value);
            replace_value(fn, value,
                          tp_expand_fft((tp_arrays){&editor, fn}, &node, target, &tables));
        }
    }
}

void tp_rewrite_array_ops(tp_func *fn, const tp_target *target) {
    bool for_gpu = tp_target_is_gpu(target);
    static const tp_pass_id cleanup_passes[] = {TP_PASS_phielim, TP_PASS_deadcode};
    TP_SCRATCH(scratch, &fn->ctx->heap);
    tp_func_run_passes(fn, cleanup_passes, TP_LENGTH(cleanup_passes));
    expand_ffts(fn, target, &scratch);
    sink_into_updates_in_loops(fn, &scratch);
    tp_func_run_passes(fn, cleanup_passes, TP_LENGTH(cleanup_passes));
    const uint32_t *uses = count_uses(fn, &scratch);
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            if (tp_op_of(fn, value) == TP_OP_SCATTER)
                privatize_scatter(fn, value, for_gpu ? &gpu_limits : &cpu_limits);
            if (tp_op_of(fn, value) == TP_OP_SORT && !for_gpu)
                tp_extract_sort_keys(fn, value, &scratch);
            if (tp_op_of(fn, value) == TP_OP_TRANSPOSE)
                absorb_transpose(fn, value, uses);
        }
    }
    tp_func_run_passes(fn, cleanup_passes, TP_LENGTH(cleanup_passes));
    if (!for_gpu)
        tp_form_row_loops(fn);
    tp_rewrite_scope scope = {target, tp_loop_nest_new(fn, tp_cfg_new(fn, &scratch), &scratch)};
    if (for_gpu) {
        expand_all_for_gpu(fn, &scratch);
    } else {
        rewrite_all(fn, TP_OP_DOT, tp_orient_chained_dot, scope);
        rewrite_all(fn, TP_OP_DOT, tp_transpose_invariant_operand, scope);
    }
    rewrite_all(fn, TP_OP_DOT, expand_narrow_contraction, scope);
    rewrite_all(fn, TP_OP_CONV, expand_narrow_contraction, scope);
    if (!for_gpu)
        rewrite_all(fn, TP_OP_DOT, tp_factor_dot, scope);
    static const tp_pass_id final_passes[] = {TP_PASS_phielim, TP_PASS_cse, TP_PASS_deadcode};
    tp_func_run_passes(fn, final_passes, TP_LENGTH(final_passes));
}
