/* Walking and editing a finished body, as a pass of one's own does.
 *
 * A handle that names nothing reads as all zeros. An edit checks the value that it touches, and if
 * that would be ill typed gives TP_ERR_USAGE and changes nothing; tp_func_verify checks the rest.
 */
#ifndef TUPELO_WALK_H
#define TUPELO_WALK_H

#include <tupelo/ssa.h>

/* As it is printed; NULL if there is no such built-in op. These four functions know no custom op:
 * see tp_get_op_definition. */
TP_API const char *tp_op_name(tp_op op);

/* The number of an op's arguments, mem included, or -1 if it takes any number. */
TP_API int tp_op_get_arity(tp_op op);

/* Whether an op takes mem as its last argument, and whether it also gives one. */
TP_API bool tp_op_takes_mem(tp_op op);
TP_API bool tp_op_gives_mem(tp_op op);

/* Every handle's id is below these, which suits them for the sizes of side tables. */
TP_API size_t tp_func_value_limit(const tp_func *fn);
TP_API size_t tp_func_block_limit(const tp_func *fn);

/* The entry if `block` is none, and none after the last. */
TP_API tp_block tp_block_next(const tp_func *fn, tp_block block);

typedef struct tp_block_info {
    tp_block_kind kind;
    tp_value control;
    tp_value first, last;
    tp_block successors[2]; /* the first two; tp_block_get_successor gives any */
    size_t successor_count, predecessor_count;
    tp_pos pos;
} tp_block_info;

TP_API tp_block_info tp_block_get(const tp_func *fn, tp_block block);

TP_API tp_block tp_block_get_successor(const tp_func *fn, tp_block block, size_t index);

/* A phi's arguments are in this order too. */
TP_API tp_block tp_block_predecessor(const tp_func *fn, tp_block block, size_t index);

typedef struct tp_value_info {
    tp_op op;
    const tp_type *type;
    tp_aux aux;
    const tp_value *args; /* lasts until the value is edited */
    size_t arg_count;
    tp_block block;
    tp_value previous, next;
    tp_pos pos;
} tp_value_info;

TP_API tp_value_info tp_value_get(const tp_func *fn, tp_value value);

/* Adds a value to a block, before another of it or else last. Unlike the builder it folds nothing,
 * and takes mem as any other argument. `type` may be NULL where the arguments decide it. None on
 * failure. */
TP_API tp_value tp_value_insert(tp_func *fn, tp_block block, tp_value before, tp_op op,
                                const tp_type *type, const tp_value *args, size_t count,
                                tp_aux aux);

/* Turns a value into another of the same type, which its users then use. To replace it with one
 * that exists, make it a Copy; the phielim pass removes those. */
TP_API tp_status tp_value_reset(tp_func *fn, tp_value value, tp_op op, const tp_value *args,
                                size_t count, tp_aux aux);

/* Refuses a value that is still used. It scans the function, unless tp_builder_edit has it open. */
TP_API tp_status tp_value_remove(tp_func *fn, tp_value value);

TP_API tp_status tp_block_set_control(tp_func *fn, tp_block block, tp_value control);

/* Turns a branch or a jump table into a jump to one of its successors. */
TP_API tp_status tp_block_keep_successor(tp_func *fn, tp_block block, size_t index);

/* Puts an empty block on the edge to a successor. None on failure. */
TP_API tp_block tp_block_split_edge(tp_func *fn, tp_block block, size_t index);

#endif
