/* Building one vector of a loop's iterations, with its branches converted to masks. The zero handle
 * is a mask that is true in every lane. */
#ifndef TP_CODEGEN_LOOP_WIDEN_H
#define TP_CODEGEN_LOOP_WIDEN_H

#include "accel/codegen/vector/builder.h"
#include "accel/vectorize/loop_plan.h"

/* Indexed by the scalar function's ids, and shared by its loops. Each kernel leaves them clear. */
typedef struct tp_widening_tables {
    tp_value *values; /* of an affine value, its first lane */
    int64_t *steps;
    tp_value *edge_masks; /* at twice a block's id plus the successor's index */
} tp_widening_tables;

/* A store that waits until no lane of the vector can exit. */
typedef struct tp_deferred_store {
    tp_value address, value, mask;
    int64_t stride;
    const tp_node *update; /* if set, its op; `address` is then a vector, and `value` the operand */
    const tp_memory_access *access;
} tp_deferred_store;

/* The register of the accesses with one `promoted_number`. */
typedef struct tp_promoted_address {
    tp_variable value, is_stored; /* in each lane */
} tp_promoted_address;

typedef struct tp_widener {
    tp_vector_builder *vb;
    const tp_loop_plan *plan;
    tp_widening_tables tables;
    tp_value mask;       /* the lanes that are iterations of the loop */
    tp_value last_lane;  /* the index of the last of those, as an int64 */
    tp_block stop_block; /* leaves this vector and the rest to the scalar loop */
    TP_VEC(tp_deferred_store) stores;
    tp_promoted_address *promoted; /* by `promoted_number` - 1 */

    /* In a loop with an early exit: the inner-loop iterations that this vector has made without its
     * first lane, and how many it may make. */
    tp_variable speculation_count, speculation_limit;
} tp_widener;

/* widen.c */

/* Before the kernel's loop, and after each vector that completes. */
void tp_init_speculation_limit(tp_widener *widener);
void tp_raise_speculation_limit(tp_widener *widener);

/* The caller has set the values of the inputs and of the header's phis. */
void tp_widen_iteration(tp_widener *widener);

/* Returns a vector, or a scalar if the value is uniform. */
tp_value tp_get_widened(tp_widener *widener, tp_value value);

/* divide.c: for an op of which tp_divides_as_floats holds. */
tp_value tp_widen_division(tp_widener *widener, tp_op op, tp_value dividend, tp_value divisor);

/* access.c */

tp_value tp_build_mask_and(tp_vector_builder *vb, tp_value a, tp_value b);
tp_value tp_build_any_lane(tp_vector_builder *vb, tp_value mask);

/* Branches to `stop_block` if the condition holds in any lane. */
void tp_build_stop_if(tp_widener *widener, tp_value condition);

/* Whether a check passes for these arguments. */
tp_value tp_build_check_condition(tp_vector_builder *vb, const tp_node *check,
                                  const tp_value *args);

/* Whether a bounds check passes for every index of an affine sequence from `first` to `last`. */
tp_value tp_build_range_check(tp_vector_builder *vb, const tp_node *check, tp_value first,
                              tp_value last, tp_value limit);

/* `is_unconditional` says that `mask` includes every lane that is an iteration. */
void tp_widen_check(tp_widener *widener, const tp_node *check, tp_value mask,
                    bool is_unconditional);
tp_value tp_widen_load(tp_widener *widener, const tp_node *load, tp_value mask,
                       bool is_unconditional);
void tp_defer_store(tp_widener *widener, const tp_node *store, tp_value mask);

/* Before and after the body: they declare the registers of promoted addresses, and defer their
 * stores. */
void tp_begin_promoted_addresses(tp_widener *widener);
void tp_end_promoted_addresses(tp_widener *widener);

void tp_build_deferred_store(tp_widener *widener, const tp_deferred_store *store);

#endif
