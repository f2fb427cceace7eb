/* How a custom op is held: as one of three rows of ops.def, by its effect, with its own tp_op and
 * its immediate in the aux. The passes therefore treat it by that row's flags. */
#ifndef TP_SSA_CUSTOM_OP_H
#define TP_SSA_CUSTOM_OP_H

#include <tupelo/custom_op.h>

#include "ssa/core/ir.h"

enum { TP_CUSTOM_OP_BITS = 16 };

static inline bool tp_is_custom_row(tp_op op) {
    return op >= TP_OP_CUSTOM && op <= TP_OP_CUSTOM_WRITE;
}

/* The op and the aux of a node, as the public headers know them. */
static inline tp_op tp_get_public_op(const tp_node *node) {
    return tp_is_custom_row(node->op) ? (tp_op)(uint16_t)node->aux.bits : node->op;
}

static inline tp_aux tp_get_public_aux(const tp_node *node) {
    return tp_is_custom_row(node->op) ? (tp_aux){.number = node->aux.number >> TP_CUSTOM_OP_BITS}
                                      : node->aux;
}

/* NULL if the node is of a built-in op, or names no definition. */
static inline const tp_op_definition *tp_get_definition(const tp_context *ctx,
                                                        const tp_node *node) {
    return tp_is_custom_row(node->op) ? tp_get_op_definition(ctx, tp_get_public_op(node)) : NULL;
}

/* The name in text of the node's op, which is below TP_OP_COUNT. */
const char *tp_get_op_text(const tp_context *ctx, const tp_node *node);

/* Turns the public op and aux of a node into its own. Returns why that cannot be done, or NULL. */
const char *tp_encode_op(tp_context *ctx, tp_node *node);

/* The typing rule of the three rows. */
const char *tp_check_custom_op(const tp_func *fn, tp_node *node);

/* Describes a well-typed node. The lists are in `arena`. */
tp_op_instance tp_make_op_instance(const tp_func *fn, const tp_node *node, tp_arena *arena);

#endif
