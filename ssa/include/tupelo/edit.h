/* Editing a finished body with a builder.
 *
 * While the builder is open, <tupelo/builder.h> and <tupelo/walk.h> may both be used on the
 * function, and nothing else may change it. The builder has no variables, and starts with folding
 * off. `mem` arguments may be stale until tp_builder_finish, which removes unreachable blocks,
 * threads `mem` again, places phis and verifies the function. A failure does not undo the edits. */
#ifndef TUPELO_EDIT_H
#define TUPELO_EDIT_H

#include <tupelo/builder.h>
#include <tupelo/walk.h>

/* Opens a builder on a valid body. NULL on failure. */
TP_API tp_builder *tp_builder_edit(tp_func *fn);

/* Each sets where values are built. That is never among a block's phis, between a value and the
 * selections of its results, or after the value that returns or panics. */
TP_API void tp_builder_insert_before(tp_builder *b, tp_value value);
TP_API void tp_builder_insert_at_end(tp_builder *b, tp_block block);

/* Moves what follows the insertion point, and the block's ending, to a new block, which it returns.
 * The current block is then open, to be ended as a new one is. A new edge gives zero to each phi of
 * its target. */
TP_API tp_block tp_builder_split_block(tp_builder *b);

/* Returns a copy of a block other than the entry, with the same successors and no predecessors.
 * Each copied value redefines its original. */
TP_API tp_block tp_builder_clone_block(tp_builder *b, tp_block block);

/* Makes an edge lead to `target`. `phi_args` has a value for each phi of `target` that is not of
 * mem. If it is NULL and the old and new targets are copies of one block, the edge keeps its own.
 */
TP_API void tp_builder_retarget(tp_builder *b, tp_block block, size_t successor_index,
                                tp_block target, const tp_value *phi_args, size_t phi_arg_count);

/* Assigns to `value` as to a variable: its uses that run after the insertion point read
 * `definition`. tp_builder_finish places the phis. */
TP_API void tp_builder_redefine(tp_builder *b, tp_value value, tp_value definition);

/* Argument `index` of `user`, or the control of `block` if `user` is none. */
typedef struct tp_use {
    tp_block block;
    tp_value user;
    size_t index;
} tp_use;

typedef struct tp_use_list {
    const tp_use *at; /* valid until uses are next listed, replaced or removed */
    size_t count;
} tp_use_list;

/* The first call indexes the function. After that, each takes time in proportion to the arguments
 * of the value's users, as tp_value_remove then does. */
TP_API tp_use_list tp_builder_get_uses(tp_builder *b, tp_value value);

/* Replaces every use of `value`, other than by `replacement` itself. */
TP_API void tp_builder_replace_uses(tp_builder *b, tp_value value, tp_value replacement);

#endif
