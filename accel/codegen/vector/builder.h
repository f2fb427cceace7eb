/* A builder for lowered code: vectors, loops, branches and deduplicated helper functions. */
#ifndef TP_CODEGEN_WRITER_H
#define TP_CODEGEN_WRITER_H

#include "accel/target/arithmetic.h"
#include "accel/target/cost_model.h"
#include "accel/target/gpu_program.h"
#include "accel/target/target.h"
#include "ssa/array/array.h"
#include "ssa/array/attributes.h"
#include "ssa/array/combiner.h"
#include "ssa/core/builder.h"

/* What the functions of one lowering have in common. */
typedef struct tp_lowering {
    tp_module *module;
    tp_arena *arena;
    const tp_target *target;
    struct tp_lowering *device; /* of the GPU kernels; its `module` is NULL for a CPU target */
    tp_gpu_program *gpu_program;
    tp_map function_cache; /* finished functions, by their contents */
} tp_lowering;

/* A kernel function under construction. */
typedef struct tp_vector_builder {
    tp_lowering *lowering;
    tp_context *ctx;
    tp_func *fn;
    tp_builder *b;
} tp_vector_builder;

tp_vector_builder tp_begin_kernel_function(tp_lowering *lowering, const char *stem,
                                           const tp_param *params, size_t param_count);

/* Finishes the function. Returns it, or an earlier identical one, so that the layers of a network
 * share their code. */
tp_func *tp_end_kernel_function(tp_vector_builder *vb);

static inline const tp_type *tp_get_element_type(const tp_vector_builder *vb, tp_value value) {
    return tp_leaf_of(tp_type_of(vb->fn, value));
}

static inline uint32_t tp_count_lanes(const tp_vector_builder *vb, tp_value value) {
    return (uint32_t)tp_count_of(tp_type_of(vb->fn, value));
}

/* One lane is the scalar. */
const tp_type *tp_get_vector_type(const tp_vector_builder *vb, const tp_type *element_type,
                                  uint32_t lanes);
const tp_type *tp_get_integer_type(const tp_vector_builder *vb, int64_t size, bool is_signed);

/* Arithmetic on int64, in which the zero handle counts as 0. */
tp_value tp_build_i64(tp_vector_builder *vb, int64_t number);
tp_value tp_add_i64(tp_vector_builder *vb, tp_value x, tp_value y);
tp_value tp_scale_i64(tp_vector_builder *vb, tp_value x, int64_t scale);
tp_value tp_build_i64_op(tp_vector_builder *vb, tp_op op, tp_value x, int64_t number);

/* Of a value that is not negative. */
tp_value tp_divide_i64(tp_vector_builder *vb, tp_value x, int64_t divisor, tp_value *remainder);

tp_value tp_build_element_address(tp_vector_builder *vb, tp_value base, tp_value index,
                                  int64_t constant_index);

/* `base` plus `bytes`, as a pointer to `element_type`. */
tp_value tp_offset_pointer(tp_vector_builder *vb, tp_value base, const tp_type *element_type,
                           int64_t bytes);

/* A vector stays as it is. */
tp_value tp_splat_lanes(tp_vector_builder *vb, tp_value value, uint32_t lanes);
tp_value tp_build_vector_data(tp_vector_builder *vb, const tp_type *type, const void *bytes);
tp_value tp_build_vector_constant(tp_vector_builder *vb, const tp_type *element_type,
                                  const int64_t *numbers, uint32_t lanes);
tp_value tp_build_lane_indices(tp_vector_builder *vb, const tp_type *element_type, uint32_t lanes,
                               int64_t first);
tp_value tp_build_lane_mask(tp_vector_builder *vb, uint64_t set, uint32_t lanes);

static inline uint64_t tp_get_all_lanes_mask(uint32_t lanes) {
    return UINT64_MAX >> (64 - lanes);
}

/* True in the first `count` lanes; `count` is a positive int64. It is made to suit numbers of which
 * that many lanes fill `interleave_count` of the machine's vectors. */
tp_value tp_build_prefix_mask(tp_vector_builder *vb, tp_value count, uint32_t lanes,
                              uint32_t interleave_count);

/* Picking one lane gives a scalar. */
tp_value tp_build_shuffle(tp_vector_builder *vb, tp_value a, tp_value b,
                          const int64_t *lane_indices, uint32_t lanes);

/* Lane i is lane first + i*step of the two laid end to end. */
tp_value tp_build_strided_shuffle(tp_vector_builder *vb, tp_value a, tp_value b, int64_t first,
                                  int64_t step, uint32_t lanes);

/* An inclusive scan across the lanes, for a reassociable `op` with that `identity`. */
tp_value tp_scan_lanes(tp_vector_builder *vb, tp_op op, tp_value x, tp_value identity);

/* masked.c. `address` points to an element. An inactive lane is not accessed, and loads an
 * unspecified value. */
bool tp_has_masked_load(const tp_vector_builder *vb, const tp_type *type);
tp_value tp_load_masked(tp_vector_builder *vb, const tp_type *type, tp_value address,
                        tp_value mask);
void tp_store_masked(tp_vector_builder *vb, tp_value address, tp_value value, tp_value mask);

/* Whether a mask is a constant, and then its lanes as bits. */
bool tp_get_constant_mask(const tp_vector_builder *vb, tp_value mask, uint64_t *live);

/* hoist.c: for a finished function. Returns whether it left copies and dead code. */
bool tp_hoist_loop_invariants(tp_func *fn, const tp_target *target);

/* table_lookups.c: likewise. */
bool tp_form_table_lookups(tp_lowering *lowering, tp_func *fn);

/* legalize.c: for a finished function without dead code. */
tp_status tp_split_vectors(tp_lowering *lowering, tp_func *fn);

/* The vector of so many scalars. */
tp_value tp_build_vector(tp_vector_builder *vb, const tp_value *scalars, uint32_t lanes);

/* ops.c: elementwise ops. Scalars among vectors are splatted, 16-bit floats compute in float32, and
 * common math functions are expanded. `element_type` may be NULL if the arguments determine it. */
tp_value tp_lower_elementwise(tp_vector_builder *vb, tp_op op, const tp_type *element_type,
                              const tp_value *args, size_t count);
tp_value tp_lower_unary(tp_vector_builder *vb, tp_op op, tp_value x);
tp_value tp_lower_binary(tp_vector_builder *vb, tp_op op, tp_value x, tp_value y);
tp_value tp_lower_ternary(tp_vector_builder *vb, tp_op op, tp_value x, tp_value y, tp_value z);
tp_value tp_lower_cast(tp_vector_builder *vb, tp_op op, const tp_type *element_type, tp_value x);

/* `x op number`, with the number in x's type. */
tp_value tp_lower_immediate(tp_vector_builder *vb, tp_op op, tp_value x, int64_t number);
tp_value tp_build_float_like(tp_vector_builder *vb, tp_value x, double number);

static inline tp_value tp_lower_select(tp_vector_builder *vb, tp_value condition, tp_value yes,
                                       tp_value no) {
    return tp_lower_ternary(vb, TP_OP_COND_SELECT, condition, yes, no);
}

/* Applies a function of scalars to each lane. */
void tp_lower_function(tp_vector_builder *vb, const tp_func *fn, const tp_value *args,
                       tp_value *results);

/* half.c */
tp_value tp_extend_half(tp_vector_builder *vb, tp_value half);

/* `is_from_halves`: `x` is the result of basic arithmetic on values of the type `half`. */
tp_value tp_round_to_half(tp_vector_builder *vb, const tp_type *half, tp_value x,
                          bool is_from_halves);

/* math.c: a math function, or the Mod of floats. */
tp_value tp_expand_math(tp_vector_builder *vb, tp_op op, const tp_value *args);

/* control.c */

typedef struct tp_counted_loop {
    tp_value index;
    tp_variable counter;
    tp_value step;
    tp_block head, exit; /* none if it runs exactly once */
    tp_value end;        /* if it is sure to be entered, and so is tested at its bottom */
} tp_counted_loop;

/* for (index = first; index < end; index += step) */
tp_counted_loop tp_begin_for(tp_vector_builder *vb, tp_value first, tp_value end, tp_value step);
tp_counted_loop tp_begin_for_range(tp_vector_builder *vb, tp_value end, int64_t step);
void tp_end_loop(tp_vector_builder *vb, tp_counted_loop loop);

/* A loop that ends where tp_build_loop_test finds its condition false. Close it with tp_end_loop.
 */
tp_counted_loop tp_begin_while(tp_vector_builder *vb);
void tp_build_loop_test(tp_vector_builder *vb, tp_counted_loop *loop, tp_value condition);

/* Returns the join block. A `condition` of none always holds. */
tp_block tp_begin_if(tp_vector_builder *vb, tp_value condition);

/* Ends the then-branch, starts the else-branch, and returns the join block. */
tp_block tp_begin_else(tp_vector_builder *vb, tp_block otherwise);
void tp_end_if(tp_vector_builder *vb, tp_block after);

tp_variable tp_declare_variable(tp_vector_builder *vb, tp_value initial);

/* ../memory.c: lane i is `i*step` elements from `first`. `mask` may be none. Unless the step is 1,
 * a load may read `first` itself even where the mask is false. */
tp_value tp_load_strided(tp_vector_builder *vb, tp_value first, int64_t step, uint32_t lanes,
                         tp_value mask);
void tp_store_strided(tp_vector_builder *vb, tp_value first, int64_t step, tp_value value,
                      tp_value mask);

/* copy.c */

void tp_build_copy(tp_vector_builder *vb, tp_value to, tp_value from, int64_t bytes);

/* Transposes `side` vectors of as many lanes, at most 16. */
void tp_transpose_vectors(tp_vector_builder *vb, tp_value *rows, uint32_t side);

/* to[c*to_stride + r] = from[r*from_stride + c], for `rows` and `columns` of which `min_side` is
 * the smaller in a whole tile. */
void tp_build_transposed_copy(tp_vector_builder *vb, tp_value to, int64_t to_stride, tp_value from,
                              int64_t from_stride, tp_value rows, tp_value columns,
                              int64_t min_side);

#endif
