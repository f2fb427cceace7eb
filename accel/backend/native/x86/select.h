/* Instruction selection for x86-64: what its files share.
 *
 * Each SSA value is translated by itself, in order. A user then looks at the instruction that
 * defines its operand, and absorbs an address computation, a load or a comparison. What is left
 * without users is removed by liveness.
 *
 * An integer of up to 32 bits fills the low half of its register, extended by its own signedness;
 * the high half is undefined. A bool is 0 or 1, and a half is its bits. A vector fills the low
 * bytes of its register, and the rest is undefined. A vector of bools is a mask register with
 * AVX-512, and otherwise a vector whose lanes, of `lane_size` bytes, have all bits set or clear. */
#ifndef TP_X86_SELECT_H
#define TP_X86_SELECT_H

#include "accel/backend/native/x86/emit.h"
#include "ssa/core/eval.h"

/* What stands for an SSA value: a vreg, or for one that is split into parts the index of their
 * handles in `parts`. A large aggregate is the vreg of the address of its bytes, which do not
 * change. One of size zero is 0. */
typedef uint32_t tp_handle;

typedef struct tp_selector {
    tp_native_unit *unit;
    tp_machine *m;
    tp_x86_frame frame;
    unsigned level;
    const tp_func *fn;
    bool has_vectors; /* arrays are vectors */
    bool can_fail, uses_context, needs_stack_bounds;
    tp_pos pos;
    tp_origin origin;

    tp_handle *handles;   /* by value */
    uint32_t *use_counts; /* by value */
    TP_VEC(tp_handle) parts;
    tp_map constants;    /* the vregs of those that are loaded, by their address */
    uint32_t last_write; /* no load before this position may move down */
    uint32_t loop_start; /* the first position of the current innermost loop, or 0 */
    int64_t scratch;     /* the local through which lanes go, or 0 */

    tp_handle *parameters;
    tp_vreg *result_addresses; /* by result, for those that are returned in memory */
    bool is_tail_call;         /* the next call is one */
    int32_t incoming_size;     /* of the stack arguments, which stack results follow */
} tp_selector;

typedef struct tp_x86_address {
    tp_memory_kind memory;
    uint8_t scale;
    tp_vreg base, index;
    int32_t displacement;
} tp_x86_address;

/* A scalar or a vector. */
typedef struct tp_x86_shape {
    tp_kind kind;
    unsigned lanes;
} tp_x86_shape;

static inline unsigned tp_kind_get_size(tp_kind kind) {
    return (unsigned)(tp_kind_bits(kind) + 7) / 8;
}

static inline bool tp_kind_is_signed(tp_kind kind) {
    return tp_kind_in(kind, TP_SIGNED_KINDS);
}

/* float32 or float64, which the hardware computes in. */
static inline bool tp_kind_is_real(tp_kind kind) {
    return kind == TP_FLOAT32 || kind == TP_FLOAT64;
}

static inline tp_kind tp_kind_get_integer(unsigned size, bool is_signed) {
    static const tp_kind kinds[2][4] = {{TP_UINT8, TP_UINT16, TP_UINT32, TP_UINT64},
                                        {TP_INT8, TP_INT16, TP_INT32, TP_INT64}};
    return kinds[is_signed][__builtin_ctz(size)];
}

/* The size of the instructions that compute on an integer. */
static inline unsigned tp_kind_get_operation_size(tp_kind kind) {
    return tp_kind_bits(kind) == 64 ? 8 : 4;
}

static inline tp_x86_shape tp_type_get_shape(const tp_type *type) {
    return (tp_x86_shape){tp_word_kind(tp_leaf_of(type)), (unsigned)tp_count_of(type)};
}

static inline unsigned tp_shape_get_size(tp_x86_shape shape) {
    return shape.lanes * tp_kind_get_size(shape.kind);
}

/* The size of the smallest vector register that holds so many bytes. */
static inline unsigned tp_x86_round_vector_size(unsigned size) {
    return size < 16 ? 16 : size;
}

static inline unsigned tp_shape_get_register_size(tp_x86_shape shape) {
    return tp_x86_round_vector_size(tp_shape_get_size(shape));
}

static inline unsigned tp_x86_get_max_vector_size(const tp_selector *s) {
    return s->level == TP_X86_AVX512 ? 64 : s->level == TP_X86_AVX2 ? 32 : 16;
}

static inline bool tp_x86_has(const tp_selector *s, tp_x86_form form) {
    return form != TP_X86_NONE && tp_x86_forms[form].level <= s->level;
}

static inline tp_vreg_info *tp_x86_info(const tp_selector *s, tp_vreg vreg) {
    return tp_vreg_get(s->m, vreg);
}

/* The instruction that was added last. The pointer lasts until the next is added. */
static inline tp_instruction *tp_x86_last(const tp_selector *s) {
    return &s->m->instructions.at[s->m->instructions.count - 1];
}

/* The instruction that defines a vreg, if it has that form. */
static inline const tp_instruction *tp_x86_match(const tp_selector *s, tp_vreg vreg,
                                                 tp_x86_form form) {
    const tp_vreg_info *info = tp_x86_info(s, vreg);
    if (info->constant || info->def_position >= s->m->instructions.count)
        return NULL;
    const tp_instruction *def = &s->m->instructions.at[info->def_position];
    return def->form == form && def->operands[TP_DEF] == vreg ? def : NULL;
}

static inline bool tp_x86_is_integer(const tp_selector *s, tp_vreg vreg, int64_t *value) {
    *value = tp_x86_info(s, vreg)->value;
    return tp_x86_info(s, vreg)->constant == TP_CONSTANT_INTEGER;
}

/* Whether a vreg is a constant that an operation of that size can have as its immediate. */
static inline bool tp_x86_is_immediate(const tp_selector *s, tp_vreg vreg, unsigned size,
                                       int32_t *immediate) {
    int64_t value;
    bool is_integer = tp_x86_is_integer(s, vreg, &value);
    *immediate = (int32_t)value;
    return is_integer && (size < 8 || value == *immediate);
}

static inline tp_x86_address tp_address_offset(tp_x86_address address, int64_t bytes) {
    address.displacement += (int32_t)bytes;
    return address;
}

/* build.c: instructions, constants, addresses and blocks. */

/* With no operands yet. */
tp_instruction *tp_x86_add_instruction(tp_selector *s, tp_x86_form form, unsigned size,
                                       unsigned flags);

/* Adds an instruction and returns its result, if it has one. The sources are those that the form
 * has among TP_TIED, TP_LEFT and TP_RIGHT, in that order. */
tp_vreg tp_x86_build(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x, tp_vreg y,
                     tp_vreg z, int64_t immediate);

static inline tp_vreg tp_x86_unary(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x) {
    return tp_x86_build(s, form, size, x, 0, 0, 0);
}

static inline tp_vreg tp_x86_binary(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x,
                                    tp_vreg y) {
    return tp_x86_build(s, form, size, x, y, 0, 0);
}

static inline tp_vreg tp_x86_with_immediate(tp_selector *s, tp_x86_form form, unsigned size,
                                            tp_vreg x, int64_t immediate) {
    return tp_x86_build(s, form, size, x, 0, 0, immediate);
}

/* An instruction whose memory operand is `address`, and whose other source, if any, is `x`. It has
 * an effect unless it has a result. */
tp_vreg tp_x86_access(tp_selector *s, tp_x86_form form, unsigned size, tp_x86_address address,
                      tp_vreg x);

/* The load that defines a vreg, if an instruction that reads `size` bytes can absorb it. */
const tp_instruction *tp_x86_match_load(const tp_selector *s, tp_vreg vreg, unsigned size);

static inline tp_x86_address tp_x86_get_operand_address(const tp_instruction *instruction) {
    return (tp_x86_address){instruction->memory, instruction->scale, instruction->operands[TP_BASE],
                            instruction->operands[TP_INDEX], instruction->displacement};
}

/* Adds an instruction that takes and returns values in given registers. The arrays are copied, and
 * the `vreg` of each of `defs` must have been made. */
tp_instruction *tp_x86_add_fixed(tp_selector *s, tp_x86_form form, unsigned size, unsigned flags,
                                 tp_constraints constraints);

static inline tp_vreg tp_x86_add_general(tp_selector *s) {
    return tp_machine_add_vreg(s->m, TP_CLASS_GENERAL, 8);
}

tp_vreg tp_x86_integer(tp_selector *s, int64_t value);
tp_vreg tp_x86_address_constant(tp_selector *s, tp_memory_kind memory, int32_t displacement);

/* The word at an address whose contents do not change during the call. */
tp_vreg tp_x86_invariant_load(tp_selector *s, tp_memory_kind memory, int32_t displacement);

/* A constant of `size` bytes in a vector or mask register. */
tp_vreg tp_x86_data(tp_selector *s, tp_register_class class, const void *bytes, unsigned size);

/* `bits` in each element of a vector of `size` bytes. */
tp_vreg tp_x86_splat(tp_selector *s, uint64_t bits, unsigned element_size, unsigned size);

/* Copies the bytes of a vector or mask constant, which are at most 64, and zeros after them. */
bool tp_x86_get_data(const tp_selector *s, tp_vreg vreg, uint8_t bytes[64]);

tp_x86_address tp_x86_get_address(tp_selector *s, tp_vreg pointer);
tp_vreg tp_x86_take_address(tp_selector *s, tp_x86_address address);

/* The address of an element. `index` has 64 bits. */
tp_x86_address tp_x86_index_address(tp_selector *s, tp_vreg base, tp_vreg index,
                                    int64_t element_size);

tp_vreg tp_x86_add_offset(tp_selector *s, tp_vreg pointer, int64_t bytes);

/* A field of the tp_rt_call. */
tp_x86_address tp_x86_context_field(tp_selector *s, int32_t offset);

/* Returns a name, never 0, for storage that lasts until the function returns. */
int64_t tp_x86_reserve_local(tp_selector *s, int64_t size);
tp_vreg tp_x86_get_local_address(tp_selector *s, int64_t local);

static inline tp_vreg tp_x86_allocate_local(tp_selector *s, int64_t size) {
    return tp_x86_get_local_address(s, tp_x86_reserve_local(s, size));
}

void tp_x86_jump(tp_selector *s, uint32_t label, const tp_vreg *arguments);

/* A value that is computed one way if an unlikely condition holds, and another way if not:
 *
 *     tp_x86_diamond d = tp_x86_begin_unlikely(s, condition, like);
 *     tp_x86_begin_likely(s, d, <the unlikely value>);
 *     result = tp_x86_end_diamond(s, d, <the likely value>);
 */
typedef struct tp_x86_diamond {
    uint32_t likely, join;
    tp_vreg result;
} tp_x86_diamond;

tp_x86_diamond tp_x86_begin_unlikely(tp_selector *s, tp_x86_condition condition,
                                     tp_register_class class);
void tp_x86_begin_likely(tp_selector *s, tp_x86_diamond diamond, tp_vreg unlikely_value);
tp_vreg tp_x86_end_diamond(tp_selector *s, tp_x86_diamond diamond, tp_vreg likely_value);

/* condition.c. A function that returns a condition has set the flags, and the instruction that
 * reads them must be added next. */

/* `op` is Eq, Neq, Less or Leq. */
tp_x86_condition tp_x86_compare(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y);

/* The condition that a bool is true. */
tp_x86_condition tp_x86_test(tp_selector *s, tp_vreg boolean);

tp_vreg tp_x86_boolean(tp_selector *s, tp_x86_condition condition);

/* `condition ? x : y`, for scalars of any class. */
tp_vreg tp_x86_choose(tp_selector *s, tp_x86_condition condition, tp_vreg x, tp_vreg y);

/* Raises a panic without a payload if the condition holds. */
void tp_x86_trap(tp_selector *s, tp_x86_condition condition, int64_t kind);
void tp_x86_check_bounds(tp_selector *s, int64_t panic_kind, tp_kind index_kind, tp_vreg index,
                         tp_kind limit_kind, tp_vreg limit);

/* integer.c */

/* ADD, OR, AND, SUB or XOR, with an immediate if either operand allows it. */
tp_vreg tp_x86_arithmetic(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x, tp_vreg y);
tp_vreg tp_x86_multiply(tp_selector *s, unsigned size, tp_vreg x, tp_vreg y);

/* Restores the extension of an 8- or 16-bit integer. */
tp_vreg tp_x86_normalize(tp_selector *s, tp_kind kind, tp_vreg x);

/* To 64 bits, by its signedness. */
tp_vreg tp_x86_extend(tp_selector *s, tp_kind kind, tp_vreg x);

/* 0 for an op that has no inline sequence. */
tp_vreg tp_x86_select_integer(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y);
void tp_x86_select_pair(tp_selector *s, tp_op op, tp_kind kind, const tp_vreg args[3],
                        tp_vreg results[2]);

/* divide.c */

tp_vreg tp_x86_select_division(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y);

/* MUL_WIDE, IMUL_WIDE, DIV or IDIV, on rdx:rax. Only a division takes `high`. Returns rax and rdx.
 */
void tp_x86_widening(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg high, tp_vreg low,
                     tp_vreg y, tp_vreg results[2]);

/* The multiplier of Granlund and Montgomery's unsigned division (1994, figure 4.1) by `divisor`,
 * which is no power of two, for integers of so many bits. */
uint64_t tp_get_division_multiplier(uint64_t divisor, int bits);

/* float.c: float32 and float64, as scalars and as vectors. 0 for an op that has no inline sequence.
 */
tp_vreg tp_x86_select_float(tp_selector *s, tp_op op, tp_x86_shape shape, const tp_vreg args[3]);

/* MINPS or MAXPS for the shape: `y` if the two are equal or unordered. */
tp_vreg tp_x86_pick(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x, tp_vreg y);

/* scalar.c */

/* Any elementwise op. `from` is the kind of the first argument. */
tp_vreg tp_x86_select_scalar(tp_selector *s, tp_op op, tp_kind to, tp_kind from,
                             const tp_vreg args[3]);
tp_vreg tp_x86_scalar_constant(tp_selector *s, tp_kind kind, uint64_t bits);

/* memory.c */

/* A scalar or a vector, as it is laid out in memory. */
tp_vreg tp_x86_load(tp_selector *s, tp_x86_shape shape, tp_x86_address address);
void tp_x86_store(tp_selector *s, tp_x86_shape shape, tp_x86_address address, tp_vreg value);

/* The ranges may overlap. `size` has 64 bits. */
void tp_x86_copy_memory(tp_selector *s, tp_vreg to, tp_vreg from, tp_vreg size);
void tp_x86_clear_memory(tp_selector *s, tp_vreg to, tp_vreg size);

/* Returns the old value. */
tp_vreg tp_x86_select_atomic(tp_selector *s, const tp_node *node);

/* `pointer_map` may be 0. */
tp_vreg tp_x86_select_alloc(tp_selector *s, tp_vreg size, tp_vreg pointer_map);

tp_vreg tp_x86_blob_address(tp_selector *s, const tp_blob *blob);

/* aggregate.c: values of any storable type. */

typedef enum tp_representation {
    TP_AS_NOTHING,
    TP_AS_REGISTER,
    TP_AS_PARTS,
    TP_AS_MEMORY,
} tp_representation;

tp_representation tp_x86_get_representation(const tp_selector *s, const tp_type *type);

static inline bool tp_x86_is_in_memory(const tp_selector *s, const tp_type *type) {
    return tp_x86_get_representation(s, type) == TP_AS_MEMORY;
}

/* The part of a value that one register holds. An aggregate in memory is its address. */
typedef struct tp_leaf {
    tp_vreg vreg;
    tp_x86_shape shape;
} tp_leaf;

typedef TP_VEC(tp_leaf) tp_leaves;

static inline void tp_x86_push_leaf(tp_selector *s, tp_leaves *leaves, tp_kind kind, tp_vreg vreg) {
    TP_PUSH(s->m->arena, leaves, (tp_leaf){vreg, {kind, 1}});
}

static inline int32_t tp_leaf_get_slot_size(const tp_leaf *leaf) {
    return (int32_t)(tp_shape_get_size(leaf->shape) + 7) & ~7;
}

/* Appends the leaves of a value, or if `handle` is 0 those of its type, without vregs. */
void tp_x86_flatten(tp_selector *s, const tp_type *type, tp_handle handle, tp_leaves *leaves);

/* The value whose leaves start at `*cursor`, which is moved past them. */
tp_handle tp_x86_unflatten(tp_selector *s, const tp_type *type, const tp_leaf **cursor);

/* Returns the index of so many new entries of `parts`. */
tp_handle tp_x86_reserve_parts(tp_selector *s, size_t count);

/* With `is_constant`, the bytes at `pointer` never change and need not be copied. */
tp_handle tp_x86_load_value(tp_selector *s, const tp_type *type, tp_vreg pointer, bool is_constant);
void tp_x86_store_value(tp_selector *s, const tp_type *type, tp_vreg pointer, tp_handle value);

tp_handle tp_x86_make_zero(tp_selector *s, const tp_type *type);
tp_handle tp_x86_make_constant(tp_selector *s, const tp_type *type, const tp_blob *blob);
tp_handle tp_x86_make_aggregate(tp_selector *s, const tp_node *node);
tp_handle tp_x86_select_part(tp_selector *s, const tp_node *node);
tp_handle tp_x86_bitcast_aggregate(tp_selector *s, const tp_type *to, const tp_type *from,
                                   tp_handle value);
tp_handle tp_x86_choose_aggregate(tp_selector *s, const tp_type *type, tp_vreg condition,
                                  tp_handle x, tp_handle y);

/* convention.c: where leaves are passed and returned. */

/* What to call: a symbol, the address in a word of memory, or a vreg. */
typedef struct tp_callee {
    tp_memory_kind memory;
    int32_t displacement;
    tp_vreg address;
} tp_callee;

tp_callee tp_x86_import(tp_selector *s, void (*address)(void), const char *name);
#define TP_X86_IMPORT(s, function) tp_x86_import(s, (void (*)(void))(function), #function)

/* Gives each of `results` its vreg. */
void tp_x86_call(tp_selector *s, tp_callee callee, tp_leaves args, tp_leaves results);

/* Calls a C function on 64-bit integers. */
tp_vreg tp_x86_call_words(tp_selector *s, tp_callee callee, const tp_vreg *args, size_t count);
#define TP_X86_CALL(s, callee, ...)                        \
    tp_x86_call_words(s, callee, (tp_vreg[]){__VA_ARGS__}, \
                      sizeof((tp_vreg[]){__VA_ARGS__}) / sizeof(tp_vreg))

/* Gives each parameter its vreg. */
void tp_x86_receive(tp_selector *s, tp_leaves parameters);
void tp_x86_return(tp_selector *s, tp_leaves results);

/* call.c */

tp_callee tp_x86_get_callee(tp_selector *s, const tp_func *fn);

/* Calls a function with the handles of its arguments, and stores those of its results. One that is
 * returned in memory goes to `result_addresses[i]`, or without that array to a new local. */
void tp_x86_call_function(tp_selector *s, const tp_func *fn, const tp_handle *args,
                          const tp_vreg *result_addresses, tp_handle *results);
void tp_x86_propagate_panic(tp_selector *s);

void tp_x86_receive_parameters(tp_selector *s, const tp_func *fn);
void tp_x86_return_results(tp_selector *s, const tp_func *fn, const tp_handle *results);
tp_handle tp_x86_select_call(tp_selector *s, tp_value value);
void tp_x86_select_parallel(tp_selector *s, tp_value value);

/* thunk.c: the bodies of symbols that are not functions with a body. */
void tp_x86_select_thunk(tp_selector *s, const tp_symbol *symbol);

/* vector.c */

/* Any elementwise op. `from` is the shape of the first argument. */
tp_vreg tp_x86_select_vector(tp_selector *s, tp_op op, tp_kind to, tp_x86_shape from,
                             const tp_vreg args[3]);

/* An op whose result has the kind of its arguments, or is a mask. */
static inline tp_vreg tp_x86_lanewise(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                      tp_vreg y) {
    return tp_x86_select_vector(s, op, tp_op_is(op, TP_COMPARES) ? TP_BOOL : shape.kind, shape,
                                (tp_vreg[]){x, y, 0});
}

static inline tp_vreg tp_x86_splat_shape(tp_selector *s, tp_x86_shape shape, uint64_t bits) {
    return tp_x86_splat(s, bits, tp_kind_get_size(shape.kind), tp_shape_get_register_size(shape));
}

/* vector_integer.c and vector_convert.c: 0 for an op that has no inline sequence. */
tp_vreg tp_x86_select_integer_vector(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x,
                                     tp_vreg y);
tp_vreg tp_x86_convert_vector(tp_selector *s, tp_kind to, tp_x86_shape from, tp_vreg x);

/* Extends or truncates integer lanes. With `is_mask` they are known to be 0 or -1. */
tp_vreg tp_x86_resize_lanes(tp_selector *s, tp_x86_shape from, unsigned size, tp_vreg x,
                            bool is_mask);

/* mask.c */

/* The `lane_size` of a mask that is the same in all bytes of the widest register. */
enum { TP_ANY_LANE_SIZE = 0xff };

/* 0 for a mask that suits any. */
static inline unsigned tp_x86_get_lane_size(const tp_selector *s, tp_vreg mask) {
    unsigned lane_size = tp_x86_info(s, mask)->lane_size;
    return lane_size == TP_ANY_LANE_SIZE ? 0 : lane_size;
}

tp_vreg tp_x86_mask_constant(tp_selector *s, uint64_t bits, unsigned lanes);
bool tp_x86_get_mask_bits(const tp_selector *s, tp_vreg mask, uint64_t *bits);

/* A vector whose lanes, of `lane_size` bytes, have all bits set where the mask is true. */
tp_vreg tp_x86_expand_mask(tp_selector *s, tp_vreg mask, unsigned lanes, unsigned lane_size);

/* The reverse. */
tp_vreg tp_x86_mask_from_lanes(tp_selector *s, tp_vreg vector, unsigned lanes, unsigned lane_size);

/* To and from one byte for each lane, as in memory. */
tp_vreg tp_x86_mask_to_bytes(tp_selector *s, tp_vreg mask, unsigned lanes);
tp_vreg tp_x86_mask_from_bytes(tp_selector *s, tp_vreg bytes, unsigned lanes);

/* A general register with `*stride` equal bits for each lane, and undefined bits above those. */
tp_vreg tp_x86_mask_to_general(tp_selector *s, tp_vreg mask, unsigned lanes, unsigned *stride);

/* 0 if the comparison has no inline sequence. */
tp_vreg tp_x86_compare_vectors(tp_selector *s, tp_op op, tp_x86_shape shape, tp_vreg x, tp_vreg y);
tp_vreg tp_x86_select_mask_op(tp_selector *s, tp_op op, unsigned lanes, tp_vreg x, tp_vreg y);
tp_vreg tp_x86_blend(tp_selector *s, tp_x86_shape shape, tp_vreg mask, tp_vreg x, tp_vreg y);
tp_vreg tp_x86_test_any_lane(tp_selector *s, tp_vreg mask, unsigned lanes);

/* lanes.c: between scalars and vectors. */

tp_vreg tp_x86_broadcast(tp_selector *s, tp_x86_shape shape, tp_vreg scalar);
tp_vreg tp_x86_extract_lane(tp_selector *s, tp_x86_shape shape, tp_vreg vector, unsigned lane);

/* Overwrites `scalars`. */
tp_vreg tp_x86_join_lanes(tp_selector *s, tp_x86_shape shape, tp_vreg *scalars);

/* Stores a vector in one of three scratch locals, from which its lanes can be loaded. */
tp_x86_address tp_x86_spill_lanes(tp_selector *s, tp_x86_shape shape, tp_vreg vector,
                                  unsigned index);
tp_vreg tp_x86_load_lane(tp_selector *s, tp_kind kind, tp_x86_address lanes, unsigned lane);

/* LoadMasked, StoreMasked, LoadLanes and StoreLanes. */
tp_vreg tp_x86_select_lane_access(tp_selector *s, const tp_node *node);

/* shuffle.c: lane i of the result is lane `picks[i]` of x and y laid end to end. */
tp_vreg tp_x86_shuffle(tp_selector *s, tp_x86_shape shape, tp_vreg x, tp_vreg y, tp_ints picks);

/* select.c */

static inline tp_handle tp_x86_arg(const tp_selector *s, const tp_node *node, size_t index) {
    return s->handles[node->args[index].id];
}

/* Records that a value cannot be compiled. Selection goes on, and its result is dropped. */
void tp_x86_reject(tp_selector *s, tp_value value, const char *reason);

/* Raises TP_PANIC_CANCELLED if the call has been cancelled. */
void tp_x86_poll(tp_selector *s);

/* Selects any value but a phi. */
void tp_x86_select_value(tp_selector *s, tp_value value);

/* blocks.c: selects the body of `fn`. */
void tp_x86_select_body(tp_selector *s);

#endif
