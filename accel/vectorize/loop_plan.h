/* The plan for vectorizing one counted loop of scalar code: what the analyses in this directory
 * produce, and what accel/codegen/loop reads.
 *
 * A kernel runs a prefix of the loop's iterations, a vector of them at a time, and the original
 * loop remains as the scalar epilogue:
 *
 *     if run-time checks pass { i, sum = kernel(i, sum) }
 *     for ; i < n; i++ { ...unchanged... }
 *
 * The kernel stops before any vector in which a lane would exit or panic, and stores only once it
 * knows that none will. So early exits, panics and the stores before them are the scalar loop's. */
#ifndef TP_VECTORIZE_LOOP_PLAN_H
#define TP_VECTORIZE_LOOP_PLAN_H

#include <tupelo/lower.h>

#include "accel/target/target.h"
#include "accel/vectorize/polynomial.h"
#include "ssa/analysis/induction.h"

/* With fewer than 2^31 iterations, no step times an iteration count overflows an int64. */
enum { TP_MAX_STEP = 1 << 20 };

/* The loop continues while `phi + offset` is below `limit`, or above it if the step is negative. */
typedef struct tp_loop_counter {
    tp_value phi, initial, limit;
    int64_t step;      /* 0 if the loop has no counter */
    int64_t offset;    /* not 0 only for a counter of 64 bits */
    bool is_inclusive; /* the comparison is <= or >= */
} tp_loop_counter;

/* The scalar evolution of a value: how it differs between consecutive iterations. It is uniform,
 * affine with a constant `step`, or varying. */
typedef struct tp_evolution {
    bool is_known;
    bool is_varying;
    bool is_precomputable; /* its value in any iteration can be computed before the loop */
    bool is_narrow_count;  /* part of a reduction that adds -1, 0 or 1, and so fits narrow lanes */
    bool is_deferred;      /* the load or op of an indexed update, emitted with its store */
    bool is_unused;        /* in the loop; the scalar epilogue computes it for the code after it */
    int64_t step;          /* in bytes for a pointer */
} tp_evolution;

/* A phi of the loop's header. */
typedef struct tp_recurrence {
    enum {
        TP_RECURRENCE_INDUCTION,
        TP_RECURRENCE_REDUCTION,         /* by `op`, in any order */
        TP_RECURRENCE_SCAN,              /* an integer sum whose partial results are used */
        TP_RECURRENCE_ORDERED_REDUCTION, /* of floats; lanes are combined one after another */
        TP_RECURRENCE_FIRST_ORDER,       /* a value that the previous iteration computed */
        TP_RECURRENCE_SELECT,            /* the last candidate for which a condition held */
    } kind;
    tp_value phi, next;
    tp_op op;
    uint32_t select_group;
} tp_recurrence;

/* Select recurrences with one condition, such as a minimum and its index. */
typedef struct tp_select_group {
    tp_value condition;
    int key;          /* the recurrence that the condition compares with, or -1 for find-last */
    bool is_minimum;  /* the smaller key wins */
    bool keeps_first; /* of equal keys, the earlier wins */
} tp_select_group;

/* A load or a store. If its address is not precomputable but `is_bounded`, it is to an element of
 * `base` whose index is at least 0, below `constant_limit` and below each of `limits`. */
typedef struct tp_memory_access {
    tp_value value, address;
    int64_t size;
    bool is_store;
    bool is_bounded;
    bool has_index_ranges; /* or else its base is invariant, and its indexes have computable ranges
                            */
    bool is_extent_readable; /* all elements within those bounds exist */
    tp_value base;
    int64_t constant_limit;
    TP_VEC(tp_value) limits;

    /* The accesses to one affine address, if a store to it is in an inner loop or is followed by a
     * load, share a register that is stored at the end of the iteration. 1 + its number, or 0. */
    uint32_t promoted_number;

    /* Strided stores that together fill their range are one contiguous store. They have the same
     * `interleaved_leader`, the one at the lowest address, and are `interleaved_index` after it. */
    const struct tp_memory_access *interleaved_leader;
    uint32_t interleaved_index;
} tp_memory_access;

/* Two accesses that a run-time check must find disjoint or, if `may_coincide`, at one address. With
 * `may_depend`, a load with the store's stride may also overlap it at a distance that keeps the
 * dependences between vectors; the vectors must then run in order. */
typedef struct tp_alias_check {
    const tp_memory_access *store, *other;
    bool may_coincide, may_depend;
} tp_alias_check;

/* Why something was not done. `format` has a %s for each value. */
typedef struct tp_rejection {
    const char *format;
    tp_value values[2];
} tp_rejection;

typedef struct tp_loop_plan {
    /* Shared by the loops of a function. */
    const tp_func *fn;
    const tp_cfg *cfg;
    const tp_loop_nest *nest;
    const tp_lower_options *options;
    const tp_target *target;
    tp_arena *arena;
    bool has_gpu;
    tp_evolution *evolutions;           /* by value; valid for the loop analyzed last */
    struct tp_index_facts *index_facts; /* see dependence.c */

    const tp_loop *loop;
    tp_rejection rejection, gpu_rejection;
    TP_VEC(tp_block) blocks; /* in reverse postorder */
    tp_loop_counter counter;
    bool has_inner_loops;
    tp_value indexed_update; /* a store of `a[k] op= x` with a varying k, or none */
    tp_value early_exit;     /* a condition or check that can end the loop early, or none */

    TP_VEC(tp_recurrence) recurrences;
    TP_VEC(tp_select_group) select_groups;
    TP_VEC(tp_memory_access) accesses;
    TP_VEC(tp_alias_check) alias_checks;
    uint32_t promoted_count;
    TP_VEC(tp_value) inputs; /* the loop-invariant values that the kernel takes */

    uint32_t lane_count;       /* in all interleaved vectors together */
    uint32_t interleave_count; /* the target's vectors for each value */
    const tp_type *count_type; /* of a lane of a narrow count */
    double vector_cost;        /* of `lane_count` iterations, in instructions */
    double speedup;
    bool runs_on_gpu;
} tp_loop_plan;

/* The kernel's parameters before the inputs and the recurrences' initial values. */
enum { TP_LOOP_KERNEL_FIXED_PARAM_COUNT = 6 };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_IN_LOOP(value, plan)       \
    TP_EACH(value##_block, (plan)->blocks) \
        TP_EACH_VALUE(value, (plan)->fn, *value##_block)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool tp_is_defined_in(const tp_loop_plan *plan, const tp_loop *loop, tp_value value) {
    return tp_loop_holds(plan->nest, loop, tp_node_of(plan->fn, value)->block);
}

static inline bool tp_is_loop_invariant(const tp_loop_plan *plan, tp_value value) {
    return !tp_is_defined_in(plan, plan->loop, value) ||
           (plan->evolutions[value.id].is_precomputable && !plan->evolutions[value.id].step);
}

static inline bool tp_is_int64(const tp_type *type) {
    return tp_is(type, TP_SIGNED_KINDS) && tp_size_of(type) == 8;
}

static inline bool tp_is_check(tp_op op) {
    return op == TP_OP_NIL_CHECK || op == TP_OP_BOUNDS_CHECK || op == TP_OP_CHECK;
}

/* The index of the back edge among the two predecessors of a loop's header. */
static inline uint32_t tp_get_back_edge(const tp_loop_plan *plan, const tp_loop *loop) {
    return tp_loop_holds(plan->nest, loop, tp_block_of(plan->fn, loop->header)->preds.at[1].block);
}

static inline tp_block tp_get_latch(const tp_loop_plan *plan, const tp_loop *loop) {
    return tp_block_of(plan->fn, loop->header)->preds.at[tp_get_back_edge(plan, loop)].block;
}

/* Whether `block` is directly in `loop`, and runs in each of its complete iterations. */
static inline bool tp_runs_every_iteration(const tp_loop_plan *plan, const tp_loop *loop,
                                           tp_block block) {
    return plan->nest->loop_of[block.id] == loop &&
           tp_dominates(plan->cfg, block, tp_get_latch(plan, loop));
}

/* Scans and first-order recurrences are computed by a first pass over each vector. */
static inline bool tp_needs_two_passes(const tp_recurrence *recurrence) {
    return recurrence->kind == TP_RECURRENCE_SCAN || recurrence->kind == TP_RECURRENCE_FIRST_ORDER;
}

enum { TP_MAX_INDEX_COUNT = 4 };

/* An address as `base` + `offset` bytes + so many elements for each index, the innermost first. */
typedef struct tp_indexed_address {
    tp_value base;
    int64_t offset;
    uint32_t index_count;
    struct tp_scaled_index {
        tp_value value;
        int64_t element_size;
    } indexes[TP_MAX_INDEX_COUNT];
} tp_indexed_address;

/* counter.c */

tp_loop_counter tp_find_counter(const tp_func *fn, const tp_cfg *cfg, const tp_loop_nest *nest,
                                const tp_loop *loop);

/* The counter of an inner loop that counts an int64 up between invariant bounds; otherwise its step
 * is 0. */
tp_loop_counter tp_find_rectangular_counter(const tp_loop_plan *plan, const tp_loop *loop);

/* address.c */

/* Takes at most one index. */
tp_indexed_address tp_decompose_address(const tp_func *fn, tp_value address);

/* Each takes indexes until the base is uniform, or invariant, if it can. */
tp_indexed_address tp_decompose_to_uniform_base(const tp_loop_plan *plan, tp_value address);
tp_indexed_address tp_decompose_to_invariant_base(const tp_loop_plan *plan, tp_value address);

/* Whether `to - from` is the same constant in every iteration. */
bool tp_find_address_distance(const tp_loop_plan *plan, tp_value from, tp_value to, int64_t *bytes);

/* Whether a load at a varying address is of consecutive elements in most vectors, as it is if the
 * counter is clamped or wrapped at the ends of an array. */
bool tp_is_likely_consecutive(const tp_loop_plan *plan, const tp_node *load);

/* evolution.c */

static inline bool tp_is_uniform(tp_evolution evolution) {
    return !evolution.is_varying && !evolution.step;
}

/* The evolution of `value` as the block `user` sees it. */
tp_evolution tp_get_evolution(const tp_loop_plan *plan, tp_value value, tp_block user);

/* Whether lanes may leave an inner loop in different iterations. */
bool tp_is_divergent_loop(const tp_loop_plan *plan, const tp_loop *loop);

/* hoisting.c */

/* Whether a check is made for all iterations at once, before the loop. */
bool tp_is_hoisted_check(const tp_loop_plan *plan, tp_value check);

/* Whether `value`, as the block `user` sees it, is made of precomputable values and the counters of
 * inner loops by sums, products, minima and maxima. With `may_be_loose` it may also select, and its
 * range then includes what the condition rules out. */
bool tp_has_computable_range(const tp_loop_plan *plan, tp_value value, tp_block user,
                             bool may_be_loose);

/* parallel.c */

/* A value that keeps tasks from running parts of the loop concurrently, or none. */
tp_value tp_find_serializing_value(const tp_loop_plan *plan);

static inline bool tp_is_parallel_loop(const tp_loop_plan *plan) {
    return !tp_find_serializing_value(plan).id;
}

/* The index among the kernel's inputs of the pointer from which an access starts, or -1. */
int tp_find_base_input(const tp_loop_plan *plan, const tp_memory_access *access);

static inline const tp_memory_access *tp_find_access(const tp_loop_plan *plan,
                                                     const tp_node *node) {
    TP_EACH(access, plan->accesses)
        if (tp_node_of(plan->fn, access->value) == node)
            return access;
    return NULL;
}

/* An invariant load is made before the loop. */
static inline bool tp_is_kernel_access(const tp_loop_plan *plan, const tp_memory_access *access) {
    return access->is_store || !tp_is_loop_invariant(plan, access->value);
}

/* cost_model.c */

/* The trip count that is assumed of an inner loop. */
enum { TP_ASSUMED_TRIP_COUNT = 32 };

/* Whether a node is an integer division that shifts and vector multiplications cannot do. */
bool tp_divides_as_floats(const tp_loop_plan *plan, const tp_node *node);

/* Of the run-time checks, the call and the final reductions, in instructions. */
double tp_estimate_call_cost(const tp_loop_plan *plan);

#endif
