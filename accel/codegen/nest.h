/* Generating one kernel's loops, and widening its scalar body inside them. */
#ifndef TP_ACCEL_NEST_H
#define TP_ACCEL_NEST_H

#include "accel/codegen/vector/builder.h"
#include "accel/schedule/plan.h"

/* The tables that code generation keeps for one plan, which it only reads. */
typedef struct tp_codegen_state {
    tp_arena *arena;
    tp_index_table index_table;
    uint32_t *value_slots;  /* by body value: its index among the current kernel's values */
    uint32_t *tensor_marks; /* by tensor: the `mark` of the traversal that last saw it */
    uint32_t mark;
    tp_variable *swapped_addresses; /* by allocation, if it has a `swap_peer` */
    int64_t *constant_ends;         /* by allocation: where a constant ends in GPU memory, or 0 */
} tp_codegen_state;

/* Where a dispatch finds its tensors, and its current tile. */
typedef struct tp_codegen_frame {
    tp_vector_builder *vb;
    const tp_plan *plan;
    tp_codegen_state *state;
    tp_value *addresses, *registers; /* by tensor; a register is read only without an address */
    tp_value *inner; /* storage for the same two tables in a dispatch's own function */
    tp_value scratch;
    int64_t packing_base; /* the offset in the scratch that `scratch` points to */
    tp_value origins[TP_MAX_VARS], counts[TP_MAX_VARS]; /* of the variables that are tiled */
    tp_value tile, first_tile;       /* the tile's index, and that of this call's first tile */
    tp_value is_first_tile;          /* none if every tile is the first of its task */
    struct tp_gpu_addresses *device; /* for a GPU: where the function's buffers are */
    /* In a GPU thread group: the thread's index in it, whether the group has a tile, and whether
     * this thread runs the code that is not distributed. */
    tp_value thread_rank, in_bounds, is_leader;
} tp_codegen_frame;

/* One of the jam x unroll copies of the body. */
typedef struct tp_unroll_index {
    uint32_t row, vector;
} tp_unroll_index;

/* The iterations that the innermost body covers at this point of the code. */
typedef struct tp_register_tile {
    int vector_var, jam_var;
    uint64_t vector_vars; /* all of them in a kernel that computes a register */
    uint32_t lanes, unroll, jam;
    uint32_t active; /* lanes of the last vector */
    tp_value mask;   /* of the last vector, where `active` is only known at run time */
} tp_register_tile;

/* One result of a reduction, for one unroll index. */
typedef struct tp_accumulator {
    tp_variable value;
    tp_variable total; /* of the earlier blocks, if this is a blocked sum */
} tp_accumulator;

/* The strip-mined loop of a blocked sum. */
typedef struct tp_sum_blocks {
    int var;
    int64_t step_count; /* in a block; 0 if no loop is strip-mined */
    bool is_compensated;
} tp_sum_blocks;

typedef struct tp_prefetch_cursor {
    tp_value start;
    tp_variable offset;
} tp_prefetch_cursor;

typedef struct tp_nest {
    tp_codegen_frame *frame;
    tp_vector_builder *vb;
    const tp_kernel *kernel;
    tp_register_tile register_tile;
    tp_value counters[TP_MAX_VARS]; /* from the tile's origin */
    tp_value *widened;              /* by slot and unroll index */
    tp_accumulator **accumulators;  /* by output, then by unroll index and result */
    tp_value is_first_chunk;        /* if the sum is chunked: whether this is its first chunk */
    tp_sum_blocks sum_blocks;
    tp_prefetch_cursor *prefetch_cursors; /* by the schedule's prefetch */
    bool reads_packings;
} tp_nest;

/* An index in each lane: base + constant + lanes[i] + varying[i]. Handles may be none. */
typedef struct tp_vector_index {
    const tp_type *type; /* of `varying`, which may wrap: it is only sure to hold the whole sum */
    tp_value base, varying;
    int64_t constant, lanes[TP_MAX_LANES];
} tp_vector_index;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_UNROLL_INDEX(unroll_index, jam, unroll)               \
    for (tp_unroll_index unroll_index = {}; unroll_index.row < (jam); \
         unroll_index.vector = (unroll_index.vector + 1) % (unroll),  \
                         unroll_index.row += !unroll_index.vector)
// NOLINTEND(bugprone-macro-parentheses)

/* nest.c */

/* For code that generates its own loops: it sets the counters, and then widens values. */
tp_nest tp_begin_scalar_nest(tp_codegen_frame *frame, const tp_kernel *kernel);

void tp_generate_kernel(tp_codegen_frame *frame, const tp_kernel *kernel);
tp_value tp_generate_register_kernel(tp_codegen_frame *frame, const tp_kernel *kernel);

/* The iterations of a variable's loop in this tile. */
tp_value tp_build_trip_count(tp_nest *nest, int var);

/* widen.c */

/* A value of the body: a vector, or a scalar if all lanes agree. */
tp_value tp_widen(tp_nest *nest, tp_value value, tp_unroll_index unroll_index);

/* Widens, for every unroll index, the values that depend on no variable of `unbound`. */
void tp_widen_all(tp_nest *nest, uint64_t unbound);

/* Invalidates the widened values that depend on `vars`. */
void tp_invalidate_widened(tp_nest *nest, uint64_t vars);

void tp_vector_index_add(tp_nest *nest, tp_vector_index *sum, const tp_index *index, int64_t scale,
                         tp_unroll_index unroll_index);

/* The index in every lane. */
tp_value tp_build_index_value(tp_nest *nest, const tp_vector_index *sum);

/* memory.c */

/* The active lanes of one vector, or none if all are active. */
tp_value tp_build_active_mask(tp_nest *nest, tp_unroll_index unroll_index);

tp_value tp_load_access(tp_nest *nest, const tp_access *access, tp_unroll_index unroll_index);
void tp_store_access(tp_nest *nest, const tp_access *access, tp_unroll_index unroll_index,
                     tp_value value);

/* Stores a vector for each jammed row, where the rows' elements alternate in memory. */
void tp_store_interleaved(tp_nest *nest, const tp_access *access, const tp_value *rows);

/* Of the first lane of the first vector. */
tp_value tp_build_access_address(tp_nest *nest, const tp_access *access);
tp_value tp_build_packing_address(tp_nest *nest, const tp_packing *packing);

/* A stack slot for a register tensor, holding `contents` if any. */
tp_value tp_spill(tp_vector_builder *vb, const tp_tensor *tensor, tp_value contents);

static inline uint32_t tp_count_register_lanes(const tp_tensor *tensor) {
    return (uint32_t)tp_round_up_to_power_of_two(tensor->count);
}

/* outputs.c */

/* `product` is a combiner's. */
tp_value tp_build_multiply_add(tp_vector_builder *vb, const tp_func *product, tp_value total,
                               const tp_value *factors);

void tp_init_accumulators(tp_nest *nest);
void tp_generate_outputs(tp_nest *nest);
void tp_flush_accumulators(tp_nest *nest);
void tp_finish_accumulators(tp_nest *nest);

/* blocked_sum.c */

void tp_plan_sum_blocks(tp_nest *nest);
void tp_flush_accumulator(tp_nest *nest, tp_accumulator accumulator);
tp_value tp_add_flushed_total(tp_nest *nest, tp_accumulator accumulator, tp_value partial);

/* masks.c */

/* Whether any result of the register tile is needed; none if all are. */
tp_value tp_build_tile_demand(tp_nest *nest);

/* Narrows the range of `var` past the terms, at both ends, that are zero in the whole tile. */
void tp_trim_zero_terms(tp_nest *nest, int var, tp_value *first, tp_value *end);

/* prefetch.c */

void tp_init_prefetches(tp_nest *nest);
void tp_generate_prefetches(tp_nest *nest);

/* packing.c, sort.c and top_k.c */

/* Applies a Sort's comparator to two elements of each operand. */
tp_value tp_build_comparator(tp_nest *nest, const tp_output *output, const tp_value *a,
                             const tp_value *b);

void tp_generate_packing(tp_nest *nest, const tp_packing *packing);

/* `rows` are the addresses of a row of each source, and then of each target. */
void tp_generate_sort(tp_nest *nest, const tp_output *output, const tp_value *rows, int64_t length);
void tp_generate_top_k(tp_vector_builder *vb, const tp_value *rows, int64_t length, int64_t k);

/* dispatch.c */
void tp_generate_dispatch(tp_codegen_frame *frame, const tp_dispatch *dispatch, bool is_inline);

void tp_set_tile_bounds(tp_codegen_frame *frame, int var, tp_value origin, int64_t length,
                        int64_t extent);
void tp_locate_tile(tp_codegen_frame *frame, const tp_dispatch *dispatch);

/* function.c */

tp_value tp_build_workspace_address(tp_vector_builder *vb, const tp_type *pointer, int64_t offset);
tp_value tp_build_tensor_address(tp_codegen_frame *frame, const tp_tensor *tensor);
void tp_copy_tensor(tp_codegen_frame *frame, const tp_tensor *to, const tp_tensor *from);

/* Generates the plan's control flow and dispatches, up to the function's exit block. */
void tp_generate_blocks(tp_codegen_frame *frame);

/* Gives `target`, which has no body, that of the plan. */
tp_status tp_generate_function(tp_lowering *lowering, const tp_plan *plan, tp_func *target);

#endif
