/* The typing rules of ops.def, for the builder and the verifier alike. */
#ifndef TP_SSA_TYPING_H
#define TP_SSA_TYPING_H

#include "ssa/core/ir.h"

/* Why a node is ill typed, as static text, or NULL. Fills in a NULL type where the arguments decide
 * it. The node need not be in `fn`, but its arguments are; mem is among them. */
const char *tp_node_fault(const tp_func *fn, tp_node *node);

/* Appends `Add(int, float64)`, for a message. */
void tp_describe_operands(tp_text *text, const tp_func *fn, const tp_node *node);

/* Why a node of an ARRAY op is ill typed, as static text, or NULL. The node need not be in `fn`
 * yet; its type, arguments and aux are not NULL or none, and it has as many arguments as its row
 * says. */
const char *tp_array_check(const tp_func *fn, const tp_node *node);

#endif
