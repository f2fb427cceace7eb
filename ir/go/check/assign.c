/* Giving operands their types: untyped constants, assignment and conversion. */
#include "ir/go/check/check.h"
#include "types/base/unicode.h"

const go_const *tp_go_represent(go_checker *c, const go_const *value, const go_type *basic) {
    if (value->kind == C_BOOL || value->kind == C_STRING)
        return go_is(basic, value->kind == C_BOOL ? IS_BOOL : IS_STRING) ? value : NULL;
    if (!go_is(basic, value->kind == C_COMPLEX ? IS_COMPLEX : IS_NUMBER))
        return NULL;
    if (go_untyped(basic))
        return !go_is(basic, IS_INTEGER) || tp_go_is_integer(value) ? value : NULL;
    if (go_is(basic, IS_INTEGER))
        return tp_go_fits(value, 8 * (unsigned)tp_size_of(basic->lowered),
                          go_is(basic, TP_SIGNED_KINDS))
                   ? value
                   : NULL;
    return tp_go_round(&c->arithmetic, value,
                       basic->kind == TP_FLOAT32 || basic->kind == TP_COMPLEX64);
}

static bool settle_constant(go_checker *c, go_node *node, go_type *target) {
    go_terms terms = tp_go_terms(c, &target);
    const go_const *value = NULL;
    for (uint32_t i = 0; i < terms.count; i++)
        if (!(value = tp_go_represent(c, node->value, go_under(c, terms.at[i]))))
            return false;
    /* For a type parameter it stays exact, and each instance rounds it. */
    value = value && target->kind == K_PARAM ? node->value : value;
    for (; value && node; node = node->kind == N_PAREN ? node->x : NULL)
        go_give_const(node, target, value);
    return value;
}

/* The operands of an untyped operation take its type, but not those of a comparison, nor the count
 * of a shift. */
static bool settle_operation(go_checker *c, go_node *node, go_type *target) {
    go_check_depth(c->go, node->start);
    if (!go_untyped(node->type))
        return true;
    if (node->mode == M_CONST)
        return settle_constant(c, node, target);
    bool settled = true;
    if (node->kind == N_PAREN || node->kind == N_UNARY)
        settled = settle_operation(c, node->x, target);
    else if (node->kind == N_BINARY && (node->op == T_SHL || node->op == T_SHR))
        settled = (go_untyped(target) || tp_go_all(c, target, IS_INTEGER)) &&
                  settle_operation(c, node->x, target);
    else if (node->kind == N_BINARY && (node->op < T_EQ || node->op > T_GE))
        settled = settle_operation(c, node->x, target) && settle_operation(c, node->y, target);
    else if (node->kind == N_CALL)
        GO_EACH(arg, node->list)
            settled &= settle_operation(c, arg, target);
    node->type = settled ? target : node->type;
    return settled;
}

bool tp_go_settle(go_checker *c, go_node *node, go_type *target) {
    go_type *type = node->type;
    if (go_under(c, target) == c->invalid)
        return !go_give(node, M_INVALID, c->invalid);
    if (type->kind == K_NIL)
        return tp_go_all(c, target, HAS_NIL) && settle_operation(c, node, target);
    if (go_is_interface(c, target))
        return !go_under(c, target)->split && settle_operation(c, node, tp_go_default(c, type));
    return tp_go_all(c, target,
                     go_is(type, IS_NUMBER) ? IS_NUMBER
                     : go_is(type, IS_BOOL) ? IS_BOOL
                                            : IS_STRING) &&
           settle_operation(c, node, target);
}

bool tp_go_assign(go_checker *c, go_node *node, go_type *target, const char *where) {
    if (!node->mode || (node->mode == M_GENERIC_FUNC && !tp_go_infer_assigned(c, node, target)))
        return false;
    if (go_untyped(node->type)) {
        if (!target && node->type->kind == K_NIL)
            return tp_go_reject(c, node, "use of untyped nil in %s", where);
        target = target ? target : tp_go_default(c, node->type);
        if (tp_go_settle(c, node, target))
            return node->mode;
        bool numbers = node->mode == M_CONST && go_is(node->type, IS_NUMBER) &&
                       tp_go_all(c, target, IS_NUMBER);
        return tp_go_reject(c, node, "cannot use %X as %T in %s%s", node, target, where,
                            numbers ? " (truncated, or overflows)" : "");
    }
    const char *why = NULL;
    return !target || tp_go_assignable(c, node->type, target, &why) ||
           tp_go_reject(c, node, "cannot use %X as %T in %s%s%s", node, target, where,
                        why ? ": " : "", why ? why : "");
}

static const go_const *convert_constant(go_checker *c, const go_node *operand,
                                        const go_type *basic) {
    if (!go_is(basic, IS_STRING) || !go_is(go_under(c, operand->type), IS_INTEGER))
        return tp_go_represent(c, operand->value, basic);
    TP_TEXT(text, &c->go->ctx->heap);
    tp_text_character(&text,
                      tp_go_fits(operand->value, 32, true) ? (int32_t)operand->value->small : -1);
    return tp_go_string(&c->arithmetic, text.at, text.length);
}

/* A constant converts to a type parameter if it converts to each of its terms. */
static bool converts_to_terms(go_checker *c, const go_node *operand, go_type *target) {
    go_terms terms = tp_go_terms(c, &target);
    for (uint32_t i = 0; i < terms.count; i++) {
        go_type *term = go_under(c, terms.at[i]);
        if (go_is(term, IS_CONSTANT) ? !convert_constant(c, operand, term)
                                     : !tp_go_convertible(c, tp_go_default(c, operand->type), term))
            return false;
    }
    return terms.count;
}

bool tp_go_convert(go_checker *c, go_node *call, go_node *operand, go_type *target) {
    go_type *inner = go_under(c, target), *type = operand->type;
    const go_const *value;
    bool valid;
    if (operand->mode == M_CONST && type->kind != K_PARAM && go_is(inner, IS_CONSTANT)) {
        if ((valid = (value = convert_constant(c, operand, inner))))
            return go_give_const(call, target, value);
    } else if (operand->mode == M_CONST && type->kind != K_PARAM && target->kind == K_PARAM) {
        /* The operand is left as it is: the conversion is folded for each instance. */
        valid = converts_to_terms(c, operand, target);
    } else if (go_untyped(type)) {
        valid = go_is(type, IS_STRING) ? tp_go_settle(c, operand, tp_go_default(c, type)) &&
                                             tp_go_convertible(c, operand->type, target)
                                       : tp_go_settle(c, operand, target);
    } else {
        valid = tp_go_convertible(c, type, target);
        if (!go_same(type, target) && !go_is_interface(c, target)) {
            tp_go_note_order_use(c, type, "it is converted to another type");
            tp_go_note_order_use(c, target, "it is converted from another type");
        }
    }
    return valid ? go_give(call, M_VALUE, target)
                 : tp_go_reject(c, call, "cannot convert %X to %T", operand, target);
}

static go_node *part_of(go_checker *c, go_node *whole, go_type *type) {
    go_node *part = TP_NEW(c->go->nodes, go_node, 1);
    *part = (go_node){N_PART, .start = whole->start, .end = whole->end, .x = whole};
    go_give(part, M_VALUE, type);
    return part;
}

go_nodes tp_go_operands(go_checker *c, go_node *list, uint32_t wanted) {
    go_nodes all = {};
    tp_arena *arena = c->go->nodes;
    if (list && !list->next && tp_go_any(c, list, NULL) && list->mode == M_VALUE &&
        list->type->kind == TP_TUPLE) {
        for (uint32_t i = 0; i < list->type->count; i++)
            TP_PUSH(arena, &all, part_of(c, list, list->type->parts[i]));
    } else if (list && !list->next && wanted == 2 &&
               (list->mode == M_MAP_INDEX || list->mode == M_COMMA_OK)) {
        go_unparen(list)->flags |= F_COMMA_OK;
        TP_PUSH(arena, &all, list);
        TP_PUSH(arena, &all, part_of(c, list, c->basic[K_UNTYPED_BOOL]));
    } else {
        GO_EACH(node, list) {
            if (list->next)
                tp_go_operand(c, node);
            else if (node->mode != M_GENERIC_FUNC)
                tp_go_require_value(c, node);
            TP_PUSH(arena, &all, node);
        }
    }
    return all;
}

void tp_go_initialise(go_checker *c, go_type **types, uint32_t count, go_node *values,
                      const go_node *at, const char *where) {
    go_nodes operands = tp_go_operands(c, values, at->kind == N_RETURN ? 0 : count);
    bool valid = true;
    TP_EACH(operand, operands)
        valid &= (*operand)->mode != M_INVALID;
    if (operands.count != count && valid)
        tp_go_error(c, at->start,
                    at->kind == N_RETURN ? "wrong number of return values: want %d, have %d"
                                         : "assignment mismatch: %d variables but %d values",
                    count, operands.count);
    for (uint32_t i = 0; i < count; i++) {
        valid = operands.count == count && tp_go_assign(c, operands.at[i], types[i], where);
        types[i] = types[i] ? types[i] : valid ? operands.at[i]->type : c->invalid;
    }
}
