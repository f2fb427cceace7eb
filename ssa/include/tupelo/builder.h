/* Building a function's body.
 *
 * The builder places phis for variables, threads `mem`, folds constants and gives an existing value
 * for a repeated one. A mistake leaves a diagnostic and gives the zero handle, which later calls
 * pass on silently, so checking the status of tp_builder_finish is enough. */
#ifndef TUPELO_BUILDER_H
#define TUPELO_BUILDER_H

#include <tupelo/ssa.h>

typedef struct tp_builder tp_builder;

typedef struct tp_variable {
    uint32_t id;
} tp_variable;

/* Starts the body of a function that has none, in its entry block. NULL on failure. */
TP_API tp_builder *tp_builder_new(tp_func *fn);

/* Seals every block, completes the body and frees the builder. */
TP_API tp_status tp_builder_finish(tp_builder *b);

/* Frees the builder and leaves the function without a body, with no diagnostic. */
TP_API void tp_builder_abandon(tp_builder *b);

/* The source position of the values that are built from now on. */
TP_API void tp_builder_set_pos(tp_builder *b, tp_pos pos);

/* With folding off, each call builds just the value that it asks for. It starts on. */
TP_API void tp_builder_set_folding(tp_builder *b, bool on);

/* A new block takes predecessors until it is sealed. Sealing early is optional, and lets the
 * builder place fewer phis and find more repeated values. */
TP_API tp_block tp_builder_new_block(tp_builder *b);
TP_API void tp_builder_seal(tp_builder *b, tp_block block);

/* Continues at the end of a block that has not been ended. */
TP_API void tp_builder_enter(tp_builder *b, tp_block block);

/* Each ends the current block. */
TP_API void tp_build_jump(tp_builder *b, tp_block target);
TP_API void tp_build_branch(tp_builder *b, tp_value condition, tp_block then, tp_block otherwise);
TP_API void tp_build_return(tp_builder *b, const tp_value *results, size_t count);
/* Raises a tp_panic_kind with two words of payload; all are int64. `position` is the id of a
 * tp_pos, as TryCall gives it, or the constant 0 for the builder's own. */
TP_API void tp_build_panic(tp_builder *b, tp_value kind, tp_value x, tp_value y, tp_value position);

enum { TP_MAX_TAIL_CALL_WORDS = 6, TP_MAX_TAIL_CALL_FLOATS = 8 };

/* Ends the current block by returning the results of `call`, the Call or CallIndirect that was just
 * built, which then reuses this function's frame. Its arguments, and also its results, may be so
 * many integers, bools and pointers, and so many floats. None may point to one of this function's
 * slots. */
TP_API void tp_build_tail_call(tp_builder *b, tp_value call);

/* A hint that a block seldom runs. Its code is moved out of line, and it is the one to spill in. */
TP_API void tp_builder_set_unlikely(tp_builder *b, tp_block block);

enum { TP_MAX_JUMP_TABLE_SIZE = 1 << 16 };

/* Ends the current block with a jump to targets[index], or to the last target if the unsigned
 * integer `index` is `count` or more. */
TP_API void tp_build_jump_table(tp_builder *b, tp_value index, const tp_block *targets,
                                size_t count);

typedef struct tp_switch_case {
    int64_t value; /* converted to the type of the switch's value */
    tp_block target;
} tp_switch_case;

/* Ends the current block with a jump to the target of the first case that equals the integer
 * `value`, or else to `otherwise`. It builds jump tables for dense cases, and a binary search. */
TP_API void tp_build_switch(tp_builder *b, tp_value value, const tp_switch_case *cases,
                            size_t case_count, tp_block otherwise);

/* The block that is being built, or none once it has been ended. */
TP_API tp_block tp_builder_block(const tp_builder *b);

/* A variable reads as zero where it has not been set. */
TP_API tp_variable tp_builder_new_variable(tp_builder *b, const tp_type *type);
TP_API void tp_build_set(tp_builder *b, tp_variable variable, tp_value value);
TP_API tp_value tp_build_get(tp_builder *b, tp_variable variable);

/* Names for dumps, which are copied. A value may have several, and what replaces it inherits them.
 * A variable's goes to its phis and to the values that it is set to from now on. Name the address
 * of a variable `x` as "&x", and the values that a pass promotes it to are named "x". */
TP_API void tp_builder_name_value(tp_builder *b, tp_value value, const char *name);
TP_API void tp_builder_name_variable(tp_builder *b, tp_variable variable, const char *name);

/* Any op of ops.def. `type` may be NULL where the arguments decide it. For an op that takes `mem`,
 * leave that argument out: the builder passes the current one and follows the new one. */
TP_API tp_value tp_build(tp_builder *b, tp_op op, const tp_type *type, const tp_value *args,
                         size_t count, tp_aux aux);

/* Short forms of tp_build. */
TP_API tp_value tp_build_unary(tp_builder *b, tp_op op, tp_value x);
TP_API tp_value tp_build_binary(tp_builder *b, tp_op op, tp_value x, tp_value y);
TP_API tp_value tp_build_ternary(tp_builder *b, tp_op op, tp_value x, tp_value y, tp_value z);
TP_API tp_value tp_build_convert(tp_builder *b, const tp_type *type, tp_value x);
TP_API tp_value tp_build_bitcast(tp_builder *b, const tp_type *type, tp_value x);
TP_API tp_value tp_build_load(tp_builder *b, const tp_type *type, tp_value pointer);
TP_API void tp_build_store(tp_builder *b, tp_value pointer, tp_value value);

TP_API tp_value tp_build_arg(tp_builder *b, size_t index);

/* A constant of a number or bool type, converted to it. An array type gives it in every element. */
TP_API tp_value tp_build_int(tp_builder *b, const tp_type *type, int64_t number);
TP_API tp_value tp_build_float(tp_builder *b, const tp_type *type, double number);
TP_API tp_value tp_build_zero(tp_builder *b, const tp_type *type);

/* Gives a results(T..., mem) value; tp_build_select reads one member of it. */
TP_API tp_value tp_build_call(tp_builder *b, tp_func *callee, const tp_value *args, size_t count);

/* Calls an address: that of FuncAddr, or of a C function whose signature tp_func_bind allows. */
TP_API tp_value tp_build_call_indirect(tp_builder *b, tp_value address, const tp_value *args,
                                       size_t count, const tp_type *const *result_types,
                                       size_t result_count);

TP_API tp_value tp_build_func_addr(tp_builder *b, tp_func *fn);
TP_API tp_value tp_build_global_addr(tp_builder *b, tp_global *global);

/* The typed pointer plus `index` of its elements. */
TP_API tp_value tp_build_ptr_index(tp_builder *b, tp_value pointer, tp_value index);

/* Each panics: unless `condition` is true, with a kind that has no payload; if the pointer is nil;
 * unless index < length, compared as unsigned. */
TP_API void tp_build_check(tp_builder *b, tp_value condition, tp_panic_kind kind);
TP_API void tp_build_nil_check(tp_builder *b, tp_value pointer);
TP_API void tp_build_bounds_check(tp_builder *b, tp_value index, tp_value length);

/* Puts together, or reads one part of: results, a tuple, a struct, an array, a slice (pointer,
 * length, capacity), a string (pointer, length), an interface (table, data) or a complex number. */
TP_API tp_value tp_build_make(tp_builder *b, const tp_type *type, const tp_value *parts,
                              size_t count);
TP_API tp_value tp_build_select(tp_builder *b, tp_value whole, size_t index);

/* A pointer to a new slot of the frame, which is not initialised, or to new zeroed memory. */
TP_API tp_value tp_build_local(tp_builder *b, const tp_type *type);
TP_API tp_value tp_build_new(tp_builder *b, const tp_type *type);

/* The uint64 that tells the garbage collector where an array of `type` holds pointers: Alloc's
 * second argument. tp_build_new passes it. */
TP_API tp_value tp_build_pointer_map(tp_builder *b, const tp_type *type);

/* A string constant; the bytes are copied. */
TP_API tp_value tp_build_string(tp_builder *b, const char *bytes, size_t length);

/* A pointer to a field of the struct, or an element of the array, that `pointer` points to. The
 * index is not checked. */
TP_API tp_value tp_build_field_addr(tp_builder *b, tp_value pointer, size_t field);
TP_API tp_value tp_build_elem_addr(tp_builder *b, tp_value pointer, tp_value index);

/* The type of a value; NULL for the zero handle. */
TP_API const tp_type *tp_builder_type_of(const tp_builder *b, tp_value value);

#endif
