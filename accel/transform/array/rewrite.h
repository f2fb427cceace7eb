/* Rewrites of a launched function into the forms that schedule best. They run after the generic
 * passes, since they depend on the target and on all uses of a value. */
#ifndef TP_TRANSFORM_ARRAY_REWRITE_H
#define TP_TRANSFORM_ARRAY_REWRITE_H

#include "accel/target/target.h"
#include "ssa/array/build.h"
#include "ssa/core/cfg.h"

void tp_rewrite_array_ops(tp_func *fn, const tp_target *target);

/* The single rewrites. One that returns a value returns none if it does not apply. */

void tp_form_row_loops(tp_func *fn);
void tp_extract_sort_keys(tp_func *fn, tp_value sort, tp_arena *arena);
tp_value tp_scatter_by_sorting(tp_arrays a, const tp_node *scatter);
tp_value tp_sink_into_updates(tp_arrays a, tp_value value, tp_arena *arena);
tp_value tp_absorb_transpose(tp_arrays a, const tp_node *transpose, const tp_node *dot);
tp_value tp_scan_in_chunks(tp_arrays a, const tp_node *scan);
void tp_top_k_by_sorting(tp_arrays a, const tp_node *top_k, tp_value results[2]);

/* What a rewrite of a contraction may depend on. */
typedef struct tp_rewrite_scope {
    const tp_target *target;
    const tp_loop_nest *nest;
} tp_rewrite_scope;

/* Of a Dot without a function; the last also of such a Conv. */
typedef tp_value tp_contraction_rewrite(tp_arrays a, const tp_node *node, tp_rewrite_scope scope);
tp_contraction_rewrite tp_orient_chained_dot, tp_transpose_invariant_operand, tp_factor_dot,
    tp_pack_contraction;

/* The constants that the transforms of one function share. */
typedef struct tp_fft_tables {
    tp_arena *arena;
    tp_map map;
} tp_fft_tables;

tp_value tp_expand_fft(tp_arrays a, const tp_node *fft, const tp_target *target,
                       tp_fft_tables *tables);

#endif
