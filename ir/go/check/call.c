/* Calls and conversions. */
#include "ir/go/check/check.h"

bool tp_go_pass_arguments(go_checker *c, go_node *call, go_type *signature, go_nodes args) {
    bool spread = call->flags & F_SPREAD, packs = signature->flags & G_VARIADIC && !spread;
    bool generic = call->x->mode == M_GENERIC_FUNC;
    TP_EACH(arg, args) {
        if (!(*arg)->mode)
            return false;
        generic |= (*arg)->mode == M_GENERIC_FUNC;
    }
    if (spread && (!(signature->flags & G_VARIADIC) || args.at[0]->kind == N_PART))
        return tp_go_reject(c, call, "cannot use ... in this call to %E", call->x);
    if (packs ? args.count + 1 < signature->split : args.count != signature->split)
        return tp_go_reject(c, call, "%s arguments in call to %E: want %d, have %d",
                            args.count < signature->split ? "not enough" : "too many", call->x,
                            signature->split - packs, args.count);
    if (generic && call->x->mode != M_BUILTIN) {
        if (!tp_go_infer_call(c, call, args.at, args.count))
            return false;
        signature = tp_go_core(c, call->x->type);
    }
    for (uint32_t i = 0; i < args.count; i++)
        tp_go_assign(c, args.at[i],
                     packs && i + 1 >= signature->split
                         ? go_elem(signature->parts[signature->split - 1])
                         : signature->parts[i],
                     "argument");
    uint32_t results = go_result_count(signature);
    go_type **first = signature->parts + signature->split;
    return go_give(call, results ? M_VALUE : M_VOID,
                   results == 1 ? *first
                   : results    ? tp_go_tuple(c, first, results)
                                : c->empty_tuple);
}

static bool check_conversion(go_checker *c, go_node *call) {
    go_type *target = call->x->type;
    if (go_count(call->list) != 1 || call->flags & F_SPREAD)
        return tp_go_reject(c, call, "a conversion to %T takes one argument", target);
    if (go_is_interface(c, target) && go_under(c, target)->flags & (G_RESTRICTED | G_COMPARABLE))
        return tp_go_reject(c, call, "cannot convert to the constraint %T", target);
    return tp_go_value(c, call->list) && tp_go_convert(c, call, call->list, target);
}

bool tp_go_call(go_checker *c, go_node *node) {
    go_node *callee = node->x;
    tp_go_any(c, callee, NULL);
    if (callee->mode == M_TYPE)
        return check_conversion(c, node);
    if (callee->mode == M_BUILTIN) {
        bool valid = tp_go_builtin(c, node, (go_builtin)callee->object->index);
        c->place.has_call |= node->mode != M_CONST;
        return valid;
    }
    if (callee->mode != M_GENERIC_FUNC && !tp_go_require_value(c, callee)) {
        GO_EACH(arg, node->list)
            tp_go_any(c, arg, NULL);
        return false;
    }
    go_type *signature = tp_go_core(c, callee->type);
    if (signature->kind != TP_FUNC)
        return tp_go_reject(c, node, "cannot call %X, which is not a function", callee);
    go_nodes args = tp_go_operands(c, node->list, 0);
    c->place.has_call = true;
    return tp_go_pass_arguments(c, node, signature, args);
}
