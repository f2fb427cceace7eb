/* The values of expressions, and the order in which their parts are evaluated. */
#include "ir/go/build/build.h"

static bool is_logical(const go_node *node) {
    return node->kind == N_BINARY && (node->op == T_AND_AND || node->op == T_OR_OR);
}

void tp_goir_branch(go_builder *g, go_node *condition, tp_block yes, tp_block no) {
    go_check_depth(g->p->go, condition->start);
    condition = go_unparen(condition);
    if (condition->mode == M_CONST) {
        jump(g, condition->value->small ? yes : no);
    } else if (condition->kind == N_UNARY && condition->op == T_NOT) {
        tp_goir_branch(g, condition->x, no, yes);
    } else if (is_logical(condition)) {
        tp_block second = new_block(g);
        bool both = condition->op == T_AND_AND;
        tp_goir_branch(g, condition->x, both ? second : yes, both ? no : second);
        if (resume(g, second))
            tp_goir_branch(g, condition->y, yes, no);
    } else {
        tp_build_branch(g->b, evaluate(g, condition).value, yes, no);
    }
}

static tp_value logical_value(go_builder *g, go_node *node) {
    bool both = node->op == T_AND_AND;
    tp_variable result = variable_of(g, tp_build_int(g->b, lowered(g, type_of(g, node)), !both));
    tp_block second = new_block(g), done = new_block(g);
    tp_goir_branch(g, node->x, both ? second : done, both ? done : second);
    if (resume(g, second)) {
        tp_build_set(g->b, result, evaluate(g, node->y).value);
        jump(g, done);
    }
    enter(g, done);
    return tp_build_get(g->b, result);
}

static void hoist_all(go_builder *g, go_node *list) {
    GO_EACH(node, list)
        tp_goir_hoist(g, node);
}

/* Notes the user's own line, for a refusal of something that it leads to. */
void tp_goir_set_origin(go_builder *g, const go_node *node) {
    const go_object *object = g->job->object;
    if (object->file->package == g->p->root || object->file->package->origin != GO_STANDARD)
        g->p->origin = node->start;
}

static tp_value build_hoisted(go_builder *g, go_node *node) {
    set_pos(g, node->at);
    tp_goir_set_origin(g, node);
    switch (node->kind) {
    case N_SLICE: return tp_goir_slice(g, node);
    case N_ASSERT: return tp_goir_assertion(g, node);
    case N_CALL:
        return node->x->mode == M_BUILTIN ? tp_goir_builtin(g, node)
                                          : tp_goir_invoke(g, tp_goir_prepare(g, node));
    default: {
        tp_value both = tp_goir_receive(g, operand(g, node->x));
        return node->flags & F_COMMA_OK ? both : part(g, both, 0);
    }
    }
}

void tp_goir_hoist(go_builder *g, go_node *node) {
    if (!node || node->kind == N_NAME ||
        (node->mode && node->mode <= M_CONST && node->mode != M_VOID))
        return;
    go_check_depth(g->p->go, node->start);
    if (!node->mode && node->kind != N_KEYED && !is_blank(g, node))
        tp_goir_invalid(g->p, node->start);
    if (is_logical(node)) {
        node->result = logical_value(g, node);
        return;
    }
    if (node->kind == N_FUNC_LIT || (node->kind == N_SELECTOR && !node->selection))
        return;
    go_builtin builtin = node->kind == N_CALL && node->x->mode == M_BUILTIN
                             ? (go_builtin)node->x->object->index
                             : B_LEN;
    if (node->kind != N_COMPOSITE)
        tp_goir_hoist(g, node->x);
    if (node->kind == N_KEYED || node->kind == N_BINARY || node->kind == N_SLICE)
        tp_goir_hoist(g, node->y);
    if (node->kind == N_SLICE) {
        tp_goir_hoist(g, node->high);
        tp_goir_hoist(g, node->max);
    } else if (node->kind != N_SELECTOR && (builtin < B_ALIGNOF || builtin > B_SIZEOF)) {
        hoist_all(g, node->list);
    }
    if (node->kind == N_SLICE || node->kind == N_ASSERT ||
        (node->kind == N_UNARY && node->op == T_ARROW) ||
        (node->kind == N_CALL && node->x->mode != M_TYPE))
        node->result = build_hoisted(g, node);
}

static tp_value float_constant(go_builder *g, const go_const *value, const tp_type *type) {
    return tp_build_float(
        g->b, type, tp_go_double(tp_go_round(&g->c->arithmetic, value, tp_size_of(type) == 4)));
}

tp_value tp_goir_constant(go_builder *g, const go_const *value, go_type *type) {
    const tp_type *wanted = lowered(g, type);
    if (tp_kind_of(wanted) == TP_STRING && !value->string.length)
        return zero(g, wanted);
    if (tp_kind_of(wanted) == TP_STRING)
        return tp_build(
            g->b, TP_OP_CONST_DATA, wanted, NULL, 0,
            (tp_aux){.blob = tp_module_blob(g->p->module, value->string.at, value->string.length)});
    if (tp_is(wanted, TP_FLOAT_KINDS))
        return float_constant(g, value, wanted);
    if (!tp_is(wanted, TP_COMPLEX_KINDS))
        return tp_build_int(g->b, wanted, (int64_t)tp_go_bits(value));
    const tp_type *half = tp_part_type(g->ctx, wanted, 0);
    return MAKE(g, wanted, float_constant(g, tp_go_real(value), half),
                float_constant(g, tp_go_imaginary(value), half));
}

go_type **tp_goir_type_arguments(go_builder *g, const go_node *name) {
    uint32_t count = name->object->param_count;
    go_type **args = TP_NEW(g->arena, go_type *, count);
    for (uint32_t i = 0; i < count; i++)
        args[i] = concrete(g, name->type_arguments[i]);
    return args;
}

static tp_value method_value(go_builder *g, go_node *node, const tp_type *type) {
    go_label label = node->selection->label;
    if (node->x->mode == M_TYPE)
        return global_address(
            g,
            tp_goir_static_closure(g->p, tp_goir_method_wrapper(g->p, JOB_METHOD_EXPRESSION,
                                                                type_of(g, node->x), label)),
            basic(g, TP_UNSAFE_POINTER));
    go_location from = tp_goir_locate(g, node->x);
    set_pos(g, node->at);
    go_operand receiver = tp_goir_receiver(g, from, tp_go_lookup(g->c, from.type, label));
    if (under(g, receiver.type)->kind == TP_INTERFACE)
        op1(g, TP_OP_NIL_CHECK, part(g, receiver.value, 0));
    tp_value record = tp_goir_record(g, &receiver.value, 1, false, &type);
    tp_goir_set_code(g, record,
                     tp_goir_method_wrapper(g->p, JOB_METHOD_VALUE, receiver.type, label));
    return record;
}

/* A function, a method, or nil; gives none for anything that has a location. */
static tp_value named_value(go_builder *g, go_node *node, const tp_type *type) {
    go_node *name =
        node->kind == N_INDEX && node->list->mode == M_TYPE ? tp_go_generic_name(node) : node;
    if (name->kind == N_SELECTOR && name->selection)
        return name->selection->kind == S_METHOD ? retype(g, method_value(g, name, type), type)
                                                 : TP_NO_VALUE;
    if (name->kind == N_INDEX || name->object->kind == O_VAR)
        return TP_NO_VALUE;
    if (name->object->kind == O_NIL)
        return zero(g, type);
    tp_goir_set_origin(g, node);
    return retype(
        g,
        global_address(g, tp_goir_func_value(g->p, name->object, tp_goir_type_arguments(g, name)),
                       NULL),
        type);
}

static tp_value conversion(go_builder *g, go_node *node, go_type *type) {
    go_node *x = node->list;
    bool folds = x->mode == M_CONST && go_is(under(g, type), IS_NUMBER | IS_BOOL) &&
                 x->type->kind != K_PARAM;
    go_operand from =
        folds ? (go_operand){tp_goir_constant(g, x->value, type), type} : operand(g, x);
    set_pos(g, node->at);
    return tp_goir_convert(g, from, type);
}

static bool is_nil_name(go_node *node) {
    return node->mode == M_VALUE && go_unparen(node)->kind == N_NAME &&
           go_unparen(node)->object->kind == O_NIL;
}

static tp_value binary_value(go_builder *g, go_node *node) {
    if (is_nil_name(node->x) || is_nil_name(node->y)) {
        tp_value x = tp_goir_value(g, is_nil_name(node->x) ? node->y : node->x);
        tp_value absent = is_nil(g, tp_is(ssa_type(g, x), TP_ADDRESS_KINDS) ? x : part(g, x, 0));
        return node->op == T_EQ ? absent : op1(g, TP_OP_NOT, absent);
    }
    if (node->op == T_ADD && under(g, type_of(g, node))->kind == TP_STRING)
        return tp_goir_concatenate(g, node);
    go_operand x = tp_goir_borrow(g, node->x), y = tp_goir_borrow(g, node->y);
    set_pos(g, node->at);
    return tp_goir_binary(g, node->op, x, y);
}

static tp_value unary_value(go_builder *g, go_node *node, go_type *type) {
    go_node *x = go_unparen(node->x);
    if (node->op != T_AND)
        return tp_goir_unary(g, node->op, tp_goir_value(g, x));
    return x->kind == N_COMPOSITE ? tp_goir_new_literal(g, x, go_elem(type))
                                  : tp_goir_address(g, tp_goir_locate(g, x));
}

tp_value tp_goir_value(go_builder *g, go_node *node) {
    go_check_depth(g->p->go, node->start);
    go_type *type = type_of(g, node);
    if (node->mode == M_CONST)
        return tp_goir_constant(g, node->value, type);
    tp_value value;
    switch (node->kind) {
    case N_PAREN: return tp_goir_value(g, node->x);
    case N_SLICE:
    case N_ASSERT: return node->result;
    case N_CALL: return node->x->mode == M_TYPE ? conversion(g, node, type) : node->result;
    case N_BINARY:
        return is_logical(node) ? node->result : retype(g, binary_value(g, node), lowered(g, type));
    case N_FUNC_LIT:
        return retype(g, tp_goir_closure(g, node->func, NULL, &(tp_func *){}), lowered(g, type));
    case N_UNARY:
        if (node->op != T_MUL)
            return node->op == T_ARROW ? node->result
                                       : retype(g, unary_value(g, node, type), lowered(g, type));
        break;
    case N_COMPOSITE: break;
    default:
        if (node->mode == M_VALUE && (value = named_value(g, node, lowered(g, type))).id)
            return value;
    }
    go_location at = tp_goir_locate(g, node);
    return node->flags & F_COMMA_OK ? tp_goir_map_lookup(g, at) : tp_goir_load(g, at);
}

tp_value tp_goir_value_as(go_builder *g, go_node *node, go_type *type) {
    return tp_goir_coerce(g, operand(g, node), type);
}

go_operands tp_goir_operands(go_builder *g, go_node *list) {
    go_operands all = {};
    GO_EACH(node, list) {
        if (node->mode == M_TYPE)
            continue;
        go_operand whole = operand(g, node);
        if (go_unparen(node)->flags & F_COMMA_OK) {
            TP_PUSH(g->arena, &all, {part(g, whole.value, 0), whole.type});
            TP_PUSH(g->arena, &all, {part(g, whole.value, 1), g->c->basic[TP_BOOL]});
        } else if (whole.type->kind == TP_TUPLE) {
            for (uint32_t i = 0; i < whole.type->count; i++)
                TP_PUSH(g->arena, &all,
                        {retype(g, part(g, whole.value, i), lowered(g, whole.type->parts[i])),
                         whole.type->parts[i]});
        } else {
            TP_PUSH(g->arena, &all, whole);
        }
    }
    return all;
}
