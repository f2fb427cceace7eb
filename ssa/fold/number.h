/* Value numbering, which is inlined where values are built and rewritten.
 *
 * A value is listed under its newest argument, which is nearly always in cache and has few users.
 * Only those that find that list full, and those without arguments, go in a hash table. */
#ifndef TP_SSA_NUMBER_H
#define TP_SSA_NUMBER_H

#include "ssa/fold/fold.h"

/* MakeResult stays where it is, since it may hold mem. */
TP_RT_INLINE bool tp_is_shared_op(const tp_builder *b, tp_op op) {
    return tp_op_is(op, b->numbers ? TP_PURE | TP_READS
                        : b->folds ? TP_CONSTANT
                                   : 0) &&
           op != TP_OP_MAKE_RESULT;
}

/* A byte of a node's hash, from its first and last arguments in either order. It is never 0. */
TP_RT_INLINE uint32_t tp_compute_user_tag(tp_op op, tp_aux aux, uint32_t first, uint32_t last) {
    return ((first ^ last) * 37 + op + (uint32_t)aux.bits * 11) % 128 + 128;
}

/* Whether the row is not full, and none of its users has the tag, so that a node with it is new. */
TP_RT_INLINE bool tp_is_new_user(const tp_user_row *row, uint32_t tag) {
    uint32_t differences = row->tags ^ (tag * 0x010101 | TP_LISTED_USERS << 24);
    return ((differences - 0x01010101) & ~differences & 0x80808080) == 0;
}

/* Returns the entry for the new user. */
TP_RT_INLINE tp_value *tp_append_user(tp_user_row *row, uint32_t tag) {
    uint32_t count = row->tags >> 24;
    row->tags += (1u << 24) + (tag << 8 * count);
    return &row->users[count];
}

/* The entry of the last value that was equal to the node, or a new entry with none. */
tp_value *tp_find_number_entry(tp_builder *b, const tp_node *node);

/* The same, if the node is plainly new and nothing need be allocated; otherwise NULL. */
TP_RT_INLINE tp_value *tp_try_add_number_entry(tp_builder *b, tp_op op, tp_aux aux, uint32_t first,
                                               uint32_t last) {
    uint32_t newest = first > last ? first : last, tag = tp_compute_user_tag(op, aux, first, last);
    return newest < b->user_capacity && tp_is_new_user(&b->users[newest], tag)
               ? tp_append_user(&b->users[newest], tag)
               : NULL;
}

#endif
