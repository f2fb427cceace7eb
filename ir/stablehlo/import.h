/* Importing: running a parsed function with SSA values in place of tensors.
 *
 * Every shape is worked out from the operands and then compared with the text, so a symbolic
 * module needs no pass of its own. Calls are inlined on the way, which lets dimensions that are
 * passed as arguments fold to constants. */
#ifndef TP_HLO_IMPORT_H
#define TP_HLO_IMPORT_H

#include "ir/stablehlo/rule.h"
#include "ssa/array/build.h"

typedef TP_VEC(tp_value) tp_hlo_parts;

/* One call of the public interface. */
typedef struct tp_hlo_session {
    tp_hlo_exit exit;
    tp_module *module;
    const tp_load_options *options;
    tp_arena arena;
    const tp_stablehlo *const *programs;
    size_t program_count;
    size_t earlier_diagnostics;
    int64_t ops_left;
    tp_map shared_funcs, constants;
    TP_VEC(tp_builder *) builders; /* not finished yet */
} tp_hlo_session;

/* One op being imported. */
struct tp_importer {
    tp_hlo_session *session;
    tp_context *ctx;
    tp_arena *arena;
    tp_arrays a;
    const tp_hlo_func *func;
    tp_hlo_value *values; /* of `func`, by number */
    int depth;

    const tp_hlo_op *op;
    const tp_hlo_rule *rule;
    const tp_hlo_value *in;
    tp_hlo_value *out;
    uint32_t in_count, out_count;
};

/* import.c */

/* Stops with a message about the current op. */
[[noreturn]] void tp_hlo_fail(const tp_importer *m, tp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define TP_HLO_REQUIRE(m, condition, ...) \
    ((condition) ? (void)0 : tp_hlo_fail(m, TP_ERR_INPUT, __VA_ARGS__))

/* Stops if the builder has complained. */
void tp_hlo_check(const tp_importer *m);
tp_pos tp_hlo_pos(const tp_importer *m);

/* Checks the numbers of operands, results and regions, and imports the op by a rule. */
void tp_hlo_apply_rule(const tp_importer *m, const tp_hlo_rule *rule);

typedef struct tp_hlo_values {
    const tp_hlo_value *at;
    uint32_t count;
} tp_hlo_values;

/* Each gives what is returned. */
tp_hlo_values tp_hlo_run_region(const tp_importer *m, const tp_hlo_region *region,
                                tp_hlo_values args);
tp_hlo_values tp_hlo_run_func(const tp_importer *m, const tp_hlo_func *func, tp_hlo_values args);

/* The op's region, or for a custom call the body of the function that it names. */
const tp_hlo_region *tp_hlo_body(const tp_importer *m, uint32_t index);
tp_hlo_values tp_hlo_run_body(const tp_importer *m, uint32_t index, tp_hlo_values args);

/* The function that a symbol attribute names; one with a body if any loaded file has it. */
const tp_hlo_func *tp_hlo_callee(const tp_importer *m, const tp_hlo_attr *symbol);

void tp_hlo_set_results(const tp_importer *m, tp_hlo_values results);

/* An `import` for the rules that have a `part`. */
void tp_hlo_by_parts(const tp_importer *m);

/* control.c: `import`s for ops that return their operands, a token, or their region's results. */
void tp_hlo_import_identity(const tp_importer *m);
void tp_hlo_import_token(const tp_importer *m);
void tp_hlo_import_region(const tp_importer *m);

/* emulation.c. In memory an emulated element is an integer; a float's is its bits, as a uint8. For
 * any other `type` the first three change nothing. */
const tp_type *tp_hlo_get_storage_type(const tp_importer *m, const tp_hlo_type *type);
tp_value tp_hlo_decode_elements(const tp_importer *m, tp_value stored, const tp_hlo_type *type);
tp_value tp_hlo_encode_elements(const tp_importer *m, tp_value x, const tp_hlo_type *type);
tp_value tp_hlo_round_elements(const tp_importer *m, tp_value x, const tp_hlo_type *type);

/* operands.c: what the op is given. Each stops if that is missing or malformed. */

static inline tp_hlo_values tp_hlo_operands(const tp_importer *m) {
    return (tp_hlo_values){m->in, m->in_count};
}

static inline const tp_hlo_type *tp_hlo_get_operand_type(const tp_importer *m, uint32_t index) {
    return &m->func->values.at[m->op->operands.at[index]];
}

tp_hlo_value tp_hlo_tensor(const tp_importer *m, uint32_t index);
tp_value tp_hlo_real(const tp_importer *m, uint32_t index);
tp_dims tp_hlo_shape(const tp_importer *m, tp_value x);

/* A result as the text declares it. The shape must be fixed. */
const tp_hlo_type *tp_hlo_declared(const tp_importer *m, uint32_t index);
tp_dims tp_hlo_declared_shape(const tp_importer *m, uint32_t index);

/* The integers in an operand that must be known while importing. */
tp_ints tp_hlo_known_ints(const tp_importer *m, tp_value x);
int64_t tp_hlo_known_int(const tp_importer *m, tp_value x);

/* The shape in an operand, if the op has so many, or else the first result's. */
tp_dims tp_hlo_result_shape(const tp_importer *m, uint32_t operand);

/* An operand in the type of a result, which may be wider but must be of the same sort. */
tp_hlo_value tp_hlo_promoted(const tp_importer *m, uint32_t operand, uint32_t result);

const tp_hlo_attr *tp_hlo_attr_of(const tp_importer *m, const char *names);
int64_t tp_hlo_int(const tp_importer *m, const char *names);
int64_t tp_hlo_int_or(const tp_importer *m, const char *names, int64_t fallback);
double tp_hlo_float(const tp_importer *m, const char *names);

/* Which of the choices, which end with NULL, a keyword is. A negative `fallback` requires one. */
int tp_hlo_keyword(const tp_importer *m, const char *names, const char *const *choices,
                   int fallback);

/* The integers of a list or a constant, flattened; none if `attr` is NULL. */
tp_ints tp_hlo_ints(const tp_importer *m, const tp_hlo_attr *attr);

/* Exactly `count` numbers of moderate size; absent, they are all `fallback`. */
tp_dims tp_hlo_sizes(const tp_importer *m, const char *names, uint32_t count, int64_t fallback);
tp_dims tp_hlo_sizes_from(const tp_importer *m, const char *what, tp_ints list, uint32_t count);

/* Distinct dimensions below `rank`; absent, none. */
tp_dims tp_hlo_dims(const tp_importer *m, const char *names, uint32_t rank);
tp_dims tp_hlo_required_dims(const tp_importer *m, const char *names, uint32_t rank);

/* One dimension below `rank`, counted from the end if negative. */
int64_t tp_hlo_dim(const tp_importer *m, int64_t dim, uint32_t rank);

/* value.c: tensors that may be complex, and tuples. */

static inline tp_hlo_value tp_hlo_of(tp_value re) {
    return (tp_hlo_value){.re = re};
}

static inline tp_hlo_value tp_hlo_complex(tp_value re, tp_value im) {
    return (tp_hlo_value){.re = re, .im = im};
}

/* `value`, with each part replaced by an expression of `part`; `part_index` is 1 for the imaginary
 * one. */
#define TP_HLO_MAP(part, value, ...)                                                            \
    ({                                                                                          \
        tp_hlo_value part##_whole = (value);                                                    \
        for (int part##_index = 0; part##_index <= (part##_whole.im.id != 0); part##_index++) { \
            tp_value part = part##_index ? part##_whole.im : part##_whole.re; /* NOLINT */      \
            *(part##_index ? &part##_whole.im : &part##_whole.re) = (__VA_ARGS__);              \
        }                                                                                       \
        part##_whole;                                                                           \
    })

/* The complex type of a complex tensor, and the float type of a complex one. */
const tp_type *tp_hlo_leaf(const tp_importer *m, tp_hlo_value x);
const tp_type *tp_hlo_part_type(const tp_importer *m, const tp_type *leaf);

tp_hlo_type tp_hlo_type_of(const tp_importer *m, tp_hlo_value x);
const char *tp_hlo_describe(const tp_importer *m, tp_hlo_value x);
bool tp_hlo_same_type(const tp_importer *m, tp_hlo_value x, tp_hlo_value y);

/* The parts of values in order, and values of the same build from parts that are `step` apart. */
void tp_hlo_flatten(const tp_importer *m, tp_hlo_values values, tp_hlo_parts *parts);
tp_hlo_values tp_hlo_unflatten(const tp_importer *m, tp_hlo_values like, const tp_value *parts,
                               size_t step);

/* Between a tensor and the array that holds it in memory, where complex parts alternate. */
tp_hlo_value tp_hlo_split(const tp_importer *m, tp_value stored);
tp_value tp_hlo_join(const tp_importer *m, tp_hlo_value x);

/* Arrays of one shape as one, along a new last dimension; and one of them back. */
tp_value tp_hlo_stack(const tp_importer *m, const tp_value *arrays, size_t count);
tp_value tp_hlo_unstack(const tp_importer *m, tp_value stacked, int64_t index);

tp_hlo_value tp_hlo_convert(const tp_importer *m, tp_hlo_value x, const tp_type *leaf);
tp_hlo_value tp_hlo_reshape(const tp_importer *m, tp_hlo_value x, tp_dims shape);
tp_hlo_value tp_hlo_transpose(const tp_importer *m, tp_hlo_value x, tp_dims order);

/* The order that takes one dimension to the end, and the order that undoes another. */
tp_dims tp_hlo_order_with_last(uint32_t rank, int64_t dim);
tp_dims tp_hlo_inverse_order(const tp_dims *order);

/* Pads by `low`, `high` and `gap` in each dimension. Taking off more than there is leaves none. */
tp_value tp_hlo_pad(const tp_importer *m, tp_value x, tp_value padding, const tp_dims *low,
                    const tp_dims *high, const tp_dims *gap);

/* Moves the elements up the last dimension, and fills with zeros. */
tp_value tp_hlo_shift(const tp_importer *m, tp_value x, int64_t places);

/* The `count` results of an op that has just been built. */
const tp_value *tp_hlo_results_of(const tp_importer *m, tp_value built, size_t count);

/* An op that applies a function; it has a result of `shape` for each of the first `count` args. */
const tp_value *tp_hlo_build_applying(const tp_importer *m, tp_op op, size_t count,
                                      const tp_dims *shape, tp_hlo_parts args, tp_attrs attrs);

/* closure.c: private functions for regions. */

typedef struct tp_hlo_closure {
    tp_importer m; /* builds the function */
    const tp_importer *outer;
    const tp_value *params;
    tp_hlo_values passed;  /* as the function sees them */
    tp_hlo_parts trailing; /* what a caller passes after the parameters */
    TP_VEC(uint32_t) captured;
    const tp_hlo_value *hidden;
    bool has_returned;
} tp_hlo_closure;

/* Starts a function whose parameters have these types. It can also see `passed`, and the outer
 * values that the op's regions use: constants are built again, and the rest are passed to it. */
tp_hlo_closure *tp_hlo_open(const tp_importer *m, const char *stem, const tp_type *const *types,
                            size_t count, tp_hlo_values passed);

/* The first return decides the types of the results. */
void tp_hlo_return(tp_hlo_closure *closure, tp_hlo_values results);
tp_func *tp_hlo_close(tp_hlo_closure *closure);

/* Starts a function of two of each element of `arrays`: a0, a1, b0, b1, or if `alternate` then a0,
 * b0, a1, b1. Sets the two sets of elements. */
tp_hlo_closure *tp_hlo_open_combiner(const tp_importer *m, tp_hlo_values arrays, bool alternate,
                                     tp_hlo_values sides[2]);

/* Returns and closes. Gives the function, or an earlier one that is equal, and adds what must be
 * passed to it to `args`. */
tp_func *tp_hlo_close_combiner(tp_hlo_closure *closure, tp_hlo_values results, tp_hlo_parts *args);

/* A body of the op as the function that folds the elements of `arrays`. */
tp_func *tp_hlo_body_combiner(const tp_importer *m, uint32_t index, tp_hlo_values arrays,
                              bool swapped, tp_hlo_parts *args);

/* `a` then `b`. */
tp_hlo_values tp_hlo_concatenated(const tp_importer *m, tp_hlo_values a, tp_hlo_values b);

/* Ends the block with a branch, goes on where the condition is true, and gives the other way. */
tp_block tp_hlo_branch_on(const tp_importer *m, tp_value condition);

/* Starts and ends the body of any function. */
tp_importer tp_hlo_begin_func(const tp_importer *m, tp_func *fn);
void tp_hlo_end_func(const tp_importer *m);

#endif
