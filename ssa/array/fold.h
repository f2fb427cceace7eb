/* What the files of the array folder share. */
#ifndef TP_SSA_ARRAY_FOLD_H
#define TP_SSA_ARRAY_FOLD_H

#include "ssa/array/build.h"

/* A copy of a value's node, with its arguments past any Copy; building moves the rows. */
static inline tp_node tp_source_node(const tp_func *fn, tp_value value) {
    return *tp_node_of(fn, tp_skip_copies(fn, value));
}

/* fold_views.c: rules for the ops that move elements. */
tp_value tp_fold_view(tp_arrays a, const tp_node *node);

/* fold_elementwise.c */
tp_value tp_fold_elementwise(tp_arrays a, const tp_node *node);

#endif
