/* The plan for one launched function: its tensors, and the dispatches and copies of each block.
 * Scheduling builds it in one arena, without changing the function. Code generation only reads it.
 */
#ifndef TP_SCHEDULE_PLAN_H
#define TP_SCHEDULE_PLAN_H

#include <tupelo/builder.h>
#include <tupelo/lower.h>

#include "accel/schedule/kernel.h"
#include "accel/target/cost_model.h"
#include "accel/target/target.h"
#include "ssa/array/array.h"
#include "ssa/array/attributes.h"
#include "ssa/array/combiner.h"

/* What is known of a value of the bodies. An Arg there stands for an index or a loaded element. */
typedef struct tp_body_info {
    uint64_t vars; /* the loop variables that it depends on */
    const tp_index *index;
    const tp_access *access;
    double chain_length; /* of the instructions that lead to it, in the kernel scheduled last */
    uint32_t visit;      /* the plan's `visit_epoch` when a traversal last saw it */
} tp_body_info;

/* A copy between two tensors that could not be coalesced. `temporary` breaks a cycle of copies. */
typedef struct tp_copy {
    tp_tensor *to, *from, *temporary;
    bool swaps; /* nothing is copied: the two allocations swap their addresses */
} tp_copy;

typedef TP_VEC(tp_copy) tp_copies;

typedef struct tp_block_plan {
    TP_VEC(tp_dispatch *) dispatches;
    bool polls;
    tp_copies copies[2]; /* on each outgoing edge, or into the results */
    uint32_t first_point, last_point;
    uint64_t *live_in, *live_out; /* bit sets of tensors */
} tp_block_plan;

typedef struct tp_plan {
    tp_context *ctx;
    tp_arena *arena;
    const tp_func *fn;
    const char *name; /* for messages */
    tp_lower_options options;
    const tp_target *target;
    bool is_gpu;
    uint32_t single_block_threads; /* if the whole function is one GPU kernel, its active threads */
    int64_t register_lanes;        /* a tensor with more elements is not kept in a register */
    TP_VEC(tp_block) order;        /* reverse postorder */
    tp_block_plan *blocks;

    tp_tensors tensors;
    tp_tensor ***value_tensors; /* by value, then by result */
    const tp_value *sole_users; /* see tp_find_sole_users */
    tp_tensor **results;        /* the function's result buffers */

    tp_index_table index_table;
    tp_func *bodies; /* one block that holds every kernel's scalar body */
    tp_builder *builder;
    TP_VEC(tp_body_info) body_infos;
    tp_map inputs, elements; /* value numbering of the bodies' Args, and of inlined elements */
    uint32_t visit_epoch;

    int64_t shared_bytes, scratch_bytes;
} tp_plan;

static inline tp_tensor *tp_get_tensor(const tp_plan *plan, tp_value value) {
    return plan->value_tensors[value.id][0];
}

static inline tp_tensor *tp_get_operand_tensor(const tp_plan *plan, const tp_node *node,
                                               size_t index) {
    return tp_get_tensor(plan, node->args[index]);
}

static inline void tp_append_dispatch(tp_plan *plan, tp_dispatch *dispatch) {
    TP_PUSH(plan->arena, &plan->blocks[dispatch->block.id].dispatches, dispatch);
}

/* Of a finished plan. */
static inline const tp_body_info *tp_read_body_info(const tp_plan *plan, tp_value value) {
    return &plan->body_infos.at[value.id];
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_DISPATCH(dispatch, plan)     \
    TP_EACH(dispatch##_block, (plan)->order) \
        TP_EACH(dispatch, (plan)->blocks[dispatch##_block->id].dispatches)
// NOLINTEND(bugprone-macro-parentheses)

/* tensor.c */

/* Creates a tensor for each result of each value, and for each result of the function. */
void tp_create_tensors(tp_plan *plan);
tp_tensor *tp_tensor_new(tp_plan *plan, const tp_type *element_type, const int64_t *dims,
                         uint32_t rank);
bool tp_fits_register(const tp_plan *plan, const tp_tensor *tensor);

/* The operand that has the same bytes in the same order as a view, or NULL. */
tp_tensor *tp_get_reshape_source(const tp_plan *plan, const tp_tensor *tensor);

/* The materialized tensor that holds the bytes of one that is used whole. */
tp_tensor *tp_get_base_tensor(const tp_plan *plan, tp_tensor *tensor);

#endif
