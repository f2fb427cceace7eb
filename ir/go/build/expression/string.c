/* String operations that avoid copies: conversions whose result is only read at once, and the
 * concatenation of many operands. */
#include "ir/go/build/build.h"

static bool is_bytes(go_builder *g, go_type *type) {
    type = under(g, type);
    return type->kind == TP_SLICE && under(g, go_elem(type))->kind == TP_UINT8;
}

static bool is_string(go_builder *g, const go_node *node) {
    return under(g, type_of(g, node))->kind == TP_STRING;
}

bool tp_goir_is_copying_conversion(go_builder *g, go_node *node) {
    node = go_unparen(node);
    return node->kind == N_CALL && node->mode != M_CONST && node->x->mode == M_TYPE &&
           is_string(g, node) && is_bytes(g, type_of(g, node->list));
}

go_operand tp_goir_borrow(go_builder *g, go_node *node) {
    if (!tp_goir_is_copying_conversion(g, node))
        return operand(g, node);
    go_node *call = go_unparen(node);
    tp_value bytes = tp_goir_value(g, call->list);
    tp_value start = retype(g, part(g, bytes, 0), tp_type_pointer(g->ctx, basic(g, TP_UINT8)));
    return (go_operand){MAKE(g, lowered(g, type_of(g, call)), start, part(g, bytes, 1)),
                        type_of(g, call)};
}

static void collect_operands(go_builder *g, go_node *node, go_values *operands) {
    go_check_depth(g->p->go, node->start);
    go_node *inner = go_unparen(node);
    if (inner->kind == N_BINARY && inner->mode != M_CONST) {
        collect_operands(g, inner->x, operands);
        collect_operands(g, inner->y, operands);
    } else {
        TP_PUSH(g->arena, operands, tp_goir_borrow(g, node).value);
    }
}

/* The allocation is built here and not in the run time, so that escape analysis sees it. */
tp_value tp_goir_concatenate(go_builder *g, go_node *node) {
    go_values operands = {};
    collect_operands(g, node, &operands);
    set_pos(g, node->at);
    tp_value length = number(g, TP_INT, 0);
    TP_EACH(text, operands)
        length = op2(g, TP_OP_ADD, length, part(g, *text, 1));
    const tp_type *byte = basic(g, TP_UINT8);
    tp_value start = allocate(g, tp_type_pointer(g->ctx, byte), bytes_of(g, byte, length),
                              number(g, TP_UINT64, 0));
    tp_value cursor = start;
    TP_EACH(text, operands) {
        move_bytes(g, cursor, part(g, *text, 0), bytes_of(g, byte, part(g, *text, 1)));
        cursor = op2(g, TP_OP_PTR_INDEX, cursor, part(g, *text, 1));
    }
    return MAKE(g, lowered(g, type_of(g, node)), start, length);
}
