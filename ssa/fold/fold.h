/* What the files of the folder share. A rule changes nothing until it has matched in full. */
#ifndef TP_SSA_FOLD_H
#define TP_SSA_FOLD_H

#include "ssa/core/builder.h"
#include "ssa/core/eval.h"

/* Counts a rule, and gives the value that follows. Needs the builder as `b`. */
#define TP_FIRE(rule, ...) (b->fn->module->rule_counts[TP_RULE_##rule]++, (__VA_ARGS__))

/* An argument of a value, past copies. */
static inline tp_value tp_operand(const tp_func *fn, tp_value value, size_t index) {
    return tp_skip_copies(fn, tp_arg_of(fn, value, index));
}

/* Whether a value is a Const, or an array with one Const in every element. */
static inline bool tp_const_bits(const tp_func *fn, tp_value value, uint64_t *bits) {
    const tp_node *node = tp_node_of(fn, value);
    if (node->op == TP_OP_BROADCAST)
        node = tp_node_of(fn, tp_operand(fn, value, 0));
    *bits = node->aux.bits;
    return node->op == TP_OP_CONST;
}

/* A pointer as so many bytes past another. */
typedef struct tp_address {
    tp_value base;
    int64_t offset;
} tp_address;

/* Looks through OffPtr, and Bitcast of a pointer. */
tp_address tp_address_of(const tp_func *fn, tp_value pointer);

/* Whether a value is the address of a slot, a global, data, code or an allocation. */
bool tp_is_object(const tp_func *fn, tp_value pointer);

/* The value of a type that these bytes are, or none if it is too large to be worth making. */
tp_value tp_emit_bytes(tp_builder *b, const tp_type *type, const void *bytes);

/* Whether a value of one type, stored, may be loaded as the other by a Bitcast. */
static inline bool tp_reads_back_as(const tp_type *stored, const tp_type *loaded) {
    return tp_same(stored, loaded) ||
           (tp_is(stored, TP_WORD_KINDS) && tp_is(loaded, TP_WORD_KINDS) &&
            tp_size_of(stored) == tp_size_of(loaded));
}

/* False for most elementwise ops on two values that no rule of arithmetic.c matches, and never for
 * one that a rule does; ssa/tests/pattern.c checks that. It has no branches, since which ops a
 * program has in what order cannot be predicted. */
static inline bool tp_may_fold_binary(const tp_func *fn, tp_op op, tp_value x, tp_value y) {
    /* The ops of one family cancel or absorb each other where they share an argument. */
    enum { ADDITIVE = 1, LATTICE = 2, XOR = 4, FAMILIES = 7, MONOID = 8, CONST = 16, INVITES = 32 };
    static const uint8_t traits[TP_OP_COUNT] = {
        [TP_OP_ADD] = ADDITIVE | MONOID, [TP_OP_SUB] = ADDITIVE,        [TP_OP_MUL] = MONOID,
        [TP_OP_AND] = LATTICE | MONOID,  [TP_OP_OR] = LATTICE | MONOID, [TP_OP_XOR] = XOR | MONOID,
        [TP_OP_CONST] = CONST,           [TP_OP_BROADCAST] = INVITES,   [TP_OP_NEG] = INVITES,
        [TP_OP_NOT] = INVITES,           [TP_OP_SHL] = INVITES};
    const tp_node *left = tp_node_of(fn, x), *right = tp_node_of(fn, y);
    unsigned own = traits[op], left_traits = traits[left->op], right_traits = traits[right->op];
    /* The op of a family has two arguments, and for any other these are ignored. */
    bool left_uses_y = (left->args[0].id == y.id) | (left->args[1].id == y.id);
    bool right_uses_x = (right->args[0].id == x.id) | (right->args[1].id == x.id);
    uint64_t bits = right->aux.bits;
    bool const_matters = !(own & MONOID) | (left->op == op) | (bits <= 1) |
                         ((uint8_t)bits == 0xff) | tp_is(left->type, TP_FLOAT_KINDS);
    return (x.id == y.id) | tp_is(left->type, TP_ADDRESS_KINDS) |
           (((left_traits & -left_uses_y) | (right_traits & -right_uses_x)) & own & FAMILIES) |
           ((left_traits | right_traits) & INVITES) |
           ((left_traits | (right_traits & -const_matters)) & CONST);
}

tp_value tp_fold_arithmetic(tp_builder *b, tp_node *node);
tp_value tp_fold_memory(tp_builder *b, const tp_node *node);

#endif
