/* Expressions: operands, indexing, slicing and assertions. */
#include "ir/go/check/check.h"

static bool use_object(go_checker *c, go_node *node, go_object *object) {
    go_type *type = object->kind == O_PACKAGE ? c->invalid : go_resolve(c, object);
    node->object = object;
    node->type_arguments = NULL;
    bool generic = object->param_count > object->implicit_count;
    switch (object->kind) {
    case O_PACKAGE:
        object->used = true;
        return tp_go_reject(c, node, "use of package %N without a selector", object->name);
    case O_CONST:
        if (!object->value && type != c->invalid && !c->place.iota)
            return tp_go_reject(c, node, "cannot use iota outside a constant declaration");
        return go_give_const(node, type, object->value ? object->value : c->place.iota);
    case O_TYPE: return go_give(node, generic ? M_GENERIC_TYPE : M_TYPE, type);
    case O_BUILTIN: return go_give(node, M_BUILTIN, type);
    case O_NIL: return go_give(node, M_VALUE, type);
    default:
        object->used = true;
        tp_go_note_use(c, object);
        return go_give(node,
                       object->kind == O_VAR ? M_VARIABLE
                       : generic             ? M_GENERIC_FUNC
                                             : M_VALUE,
                       type);
    }
}

static bool check_name(go_checker *c, go_node *node) {
    go_object *object = tp_go_find(c, node->name);
    if (!object)
        return tp_go_reject(c, node,
                            node->name == c->go->blank ? "cannot use %N as a value or type"
                                                       : "undefined: %N",
                            node->name);
    const go_file *file = c->place.file;
    if (object->name->exported && object->kind != O_PACKAGE &&
        (!object->file || object->file->package != file->package))
        TP_EACH(import, file->imports)
            if ((*import)->declaration->op == T_DOT && (*import)->imported &&
                go_member(c, (*import)->imported, node->name) == object)
                (*import)->used = true;
    return use_object(c, node, object);
}

static bool check_literal(go_checker *c, go_node *node) {
    static const uint8_t kinds[] = {[T_INT] = K_UNTYPED_INT,
                                    [T_FLOAT] = K_UNTYPED_FLOAT,
                                    [T_IMAGINARY] = K_UNTYPED_COMPLEX,
                                    [T_RUNE] = K_UNTYPED_RUNE,
                                    [T_STRING] = K_UNTYPED_STRING};
    const go_const *value = tp_go_literal(&c->arithmetic, node);
    if (!value || (node->op == T_INT && !tp_go_fits(value, 513, true)))
        return tp_go_reject(c, node, "constant too large");
    return go_give_const(node, c->basic[kinds[node->op]], value);
}

int64_t tp_go_index(go_checker *c, go_node *node, int64_t limit) {
    if (!node->mode)
        return -1;
    bool constant = node->mode == M_CONST;
    if (go_untyped(node->type) ? !tp_go_settle(c, node, c->basic[TP_INT])
                               : !tp_go_all(c, node->type, IS_INTEGER))
        tp_go_reject(c, node,
                     constant ? "%X must be an integer that fits an int" : "%X must be an integer",
                     node);
    else if (constant &&
             (tp_go_sign(node->value) < 0 || !tp_go_represent(c, node->value, c->basic[TP_INT])))
        tp_go_reject(c, node, "%X must not be negative, and must fit an int", node);
    else if (constant && limit >= 0 && node->value->small >= limit)
        tp_go_reject(c, node, "index %X is out of bounds", node);
    return node->mode == M_CONST ? node->value->small : -1;
}

/* What indexing one type gives. */
typedef struct indexing {
    go_type *key, *elem;
    int64_t length;
    go_mode mode;
} indexing;

static indexing index_into(go_checker *c, const go_node *operand, go_type *type) {
    type = go_under(c, type);
    go_mode mode = type->kind == TP_ARRAY && operand->mode != M_VARIABLE ? M_VALUE : M_VARIABLE;
    if (type->kind == TP_POINTER && tp_go_core(c, go_elem(type))->kind == TP_ARRAY)
        type = tp_go_core(c, go_elem(type));
    if (go_is(type, IS_STRING))
        return (indexing){NULL, c->byte,
                          operand->mode == M_CONST ? (int64_t)operand->value->string.length : -1,
                          M_VALUE};
    if (type->kind == TP_MAP)
        return (indexing){go_key(type), go_elem(type), -1, M_MAP_INDEX};
    if (type->kind == TP_ARRAY || type->kind == TP_SLICE)
        return (indexing){NULL, go_elem(type), type->kind == TP_ARRAY ? type->length : -1, mode};
    return (indexing){};
}

static bool check_index(go_checker *c, go_node *node) {
    go_node *x = node->x, *index = node->list;
    if (tp_go_any(c, x, NULL) && (x->mode == M_GENERIC_TYPE || x->mode == M_GENERIC_FUNC)) {
        tp_go_instantiate(c, node);
        return node->mode;
    }
    if (x->mode == M_TYPE)
        return tp_go_reject(c, node, "%T is not a generic type", x->type);
    if (!tp_go_require_value(c, x))
        return false;
    go_terms terms = tp_go_terms(c, &x->type);
    indexing all = terms.count ? index_into(c, x, terms.at[0]) : (indexing){};
    for (uint32_t i = 1; i < terms.count && all.elem; i++) {
        indexing next = index_into(c, x, terms.at[i]);
        if (!next.elem || !go_same(next.elem, all.elem) || !next.key != !all.key ||
            (next.key && !go_same(next.key, all.key)))
            all.elem = NULL;
        all.mode = next.mode > all.mode ? next.mode : all.mode;
        all.length = (uint64_t)next.length < (uint64_t)all.length ? next.length : all.length;
    }
    if (!all.elem || index->next)
        return tp_go_reject(c, node, all.elem ? "more than one index into %X" : "cannot index %X",
                            x);
    tp_go_assign(c, x, NULL, "index");
    if (tp_go_value(c, index) && all.key)
        tp_go_assign(c, index, all.key, "map index");
    else
        tp_go_index(c, index, all.length);
    return go_give(node, all.mode, all.elem);
}

/* The core type, where strings and byte slices count as one. */
static go_type *sliced_type(go_checker *c, go_type *type) {
    go_type *core = tp_go_core(c, type);
    go_terms terms = tp_go_terms(c, &type);
    for (uint32_t i = 0; core == c->invalid && i < terms.count; i++) {
        go_type *term = go_under(c, terms.at[i]);
        if (term->kind != TP_STRING && (term->kind != TP_SLICE || !go_same(go_elem(term), c->byte)))
            return core;
    }
    return core == c->invalid && terms.count ? c->basic[TP_STRING] : core;
}

static bool check_slice(go_checker *c, go_node *node) {
    go_node *x = node->x;
    if (!tp_go_value(c, x) || (go_is(x->type, IS_STRING) && !tp_go_assign(c, x, NULL, "slice")))
        return false;
    go_type *core = sliced_type(c, x->type), *result = x->type;
    go_type *array = core->kind == TP_POINTER ? tp_go_core(c, go_elem(core)) : core;
    int64_t length =
        x->mode == M_CONST && core->kind == TP_STRING ? (int64_t)x->value->string.length : -1;
    if (array->kind == TP_ARRAY) {
        if (core == array && x->mode != M_VARIABLE)
            return tp_go_reject(c, node, "cannot slice %X, which is not addressable", x);
        if (core == array)
            tp_go_note_write(c, x, true);
        length = array->length;
        result = tp_go_wrap(c, TP_SLICE, go_elem(array), 0);
    } else if (core->kind != TP_SLICE && (core->kind != TP_STRING || node->max)) {
        return tp_go_reject(
            c, node, node->max ? "cannot slice %X with three indices" : "cannot slice %X", x);
    }
    go_node *bounds[] = {node->y, node->high, node->max};
    int64_t least = 0;
    for (size_t i = 0; i < TP_LENGTH(bounds); i++) {
        int64_t value =
            bounds[i] && tp_go_value(c, bounds[i])
                ? tp_go_index(c, bounds[i], length < 0 || length == INT64_MAX ? -1 : length + 1)
                : -1;
        if (value >= 0 && value < least)
            tp_go_reject(c, bounds[i], "invalid slice indices: %E is below an earlier one",
                         bounds[i]);
        least = value > least ? value : least;
    }
    return go_give(node, M_VALUE, result);
}

static bool check_assertion(go_checker *c, go_node *node) {
    if (!node->y)
        return tp_go_reject(c, node, "use of .(type) outside a type switch");
    bool valid = tp_go_value(c, node->x);
    go_type *type = tp_go_value_type(c, node->y);
    const char *why;
    if (!valid)
        return false;
    if (!go_is_interface(c, node->x->type))
        return tp_go_reject(c, node, "%X is not an interface", node->x);
    if (go_under(c, type)->kind != TP_INTERFACE &&
        !tp_go_implements(c, type, node->x->type, false, &why))
        tp_go_error(c, node->start, "impossible type assertion: %T does not implement %T (%s)",
                    type, node->x->type, why);
    return go_give(node, M_COMMA_OK, type);
}

static bool check_function_literal(go_checker *c, go_node *node) {
    go_type *type = tp_go_type_literal(c, node->x);
    uint32_t scope = tp_go_open_scope(c);
    bool has_call = c->place.has_call;
    node->func = tp_go_check_body(c, NULL, NULL, node->x, type, node->body);
    node->func->is_literal = true;
    if (c->go->nodes == &c->go->arena)
        TP_PUSH(&c->go->arena, &c->literals, {node, c->place.declaration});
    c->place.has_call = has_call;
    tp_go_close_scope(c, scope);
    return go_give(node, M_VALUE, type);
}

bool tp_go_any(go_checker *c, go_node *node, go_type *hint) {
    go_check_depth(c->go, node->start);
    go_give(node, M_INVALID, c->invalid);
    switch (node->kind) {
    case N_NAME: return check_name(c, node);
    case N_LITERAL: return check_literal(c, node);
    case N_COMPOSITE: return tp_go_composite(c, node, hint);
    case N_FUNC_LIT: return check_function_literal(c, node);
    case N_PAREN:
        if (tp_go_any(c, node->x, NULL) && node->x->mode == M_GENERIC_FUNC)
            tp_go_require_value(c, node->x);
        if (node->x->mode == M_GENERIC_TYPE)
            return tp_go_reject(c, node, "cannot use the generic type %E without instantiation",
                                node->x);
        node->value = node->x->value;
        return go_give(node, node->x->mode, node->x->type);
    case N_SELECTOR: return tp_go_selector(c, node);
    case N_INDEX: return check_index(c, node);
    case N_SLICE: return check_slice(c, node);
    case N_ASSERT: return check_assertion(c, node);
    case N_CALL: return tp_go_call(c, node);
    case N_UNARY: return tp_go_unary(c, node);
    case N_BINARY: {
        bool left = tp_go_value(c, node->x);
        return tp_go_value(c, node->y) && left && tp_go_binary(c, node, node->x, node->y);
    }
    case N_ARRAY_TYPE ... N_FUNC_TYPE: return go_give(node, M_TYPE, tp_go_type_literal(c, node));
    case N_ELLIPSIS: return tp_go_reject(c, node, "... can only be used with the last parameter");
    default: return tp_go_reject(c, node, "%E is not an expression", node);
    }
}

bool tp_go_require_value(go_checker *c, go_node *node) {
    switch (node->mode) {
    case M_INVALID: return false;
    case M_GENERIC_FUNC: return tp_go_infer_assigned(c, node, NULL);
    case M_VOID: return tp_go_reject(c, node, "%X used as a value", node);
    case M_BUILTIN: return tp_go_reject(c, node, "%X must be called", node);
    case M_TYPE:
    case M_GENERIC_TYPE: return tp_go_reject(c, node, "%X is not an expression", node);
    default:
        return node->type->kind != TP_TUPLE ||
               tp_go_reject(c, node, "%X has several values where one is wanted", node);
    }
}

bool tp_go_operand(go_checker *c, go_node *node) {
    return tp_go_any(c, node, NULL) &&
           (node->mode == M_GENERIC_FUNC || tp_go_require_value(c, node));
}

bool tp_go_value(go_checker *c, go_node *node) {
    return tp_go_any(c, node, NULL) && tp_go_require_value(c, node);
}

static bool check_qualified(go_checker *c, go_node *node, go_object *import) {
    import->used = true;
    go_package *package = tp_go_imported(c, import);
    go_name *name = node->y->name;
    if (!package)
        return false;
    go_object *object = go_member(c, package, name);
    if (object && (name->exported || !import->declaration))
        return use_object(c, node, object);

    return tp_go_reject(c, node, object ? "%E is not exported" : "undefined: %E", node);
}

/* T.m is a function whose first parameter is the receiver. */
static bool check_method_expression(go_checker *c, go_node *node) {
    const go_selection *found = node->selection;
    if (!tp_go_method_of(c, node->x->type, found->label))
        return tp_go_reject(c, node, "invalid method expression %E: %T has no such method", node,
                            node->x->type);
    return go_give(node, M_VALUE, tp_go_with_receiver(c, node->x->type, found->type));
}

bool tp_go_selector(go_checker *c, go_node *node) {
    go_node *x = node->x;
    go_object *import = x->kind == N_NAME ? tp_go_find(c, x->name) : NULL;
    node->selection = NULL;
    if (import && import->kind == O_PACKAGE)
        return check_qualified(c, node, import);
    if (!tp_go_any(c, x, NULL) || (x->mode != M_TYPE && !tp_go_require_value(c, x)))
        return false;
    go_package *from = c->place.file->package;
    const go_selection *found = tp_go_lookup(c, x->type, go_label_in(from, node->y->name));
    if (found->kind == S_AMBIGUOUS)
        return tp_go_reject(c, node, "ambiguous selector %E", node);
    if (found->kind == S_NONE) {
        go_type *base = x->type->kind == TP_POINTER ? go_elem(x->type) : x->type;
        return !(go_under(c, base)->flags & G_INVALID) &&
               tp_go_reject(c, node, "%E undefined (%T has no field or method %N)", node, x->type,
                            node->y->name);
    }
    node->selection = found;
    if (found->method)
        tp_go_note_use(c, found->method);
    if (x->mode == M_TYPE)
        return check_method_expression(c, node);
    if (found->kind == S_FIELD)
        return go_give(node, x->mode == M_VARIABLE || found->indirect ? M_VARIABLE : M_VALUE,
                       found->type);
    if (found->method && found->method->pointer_receiver && !found->indirect) {
        if (x->mode != M_VARIABLE)
            return tp_go_reject(c, node, "cannot call the pointer method %N on %X", node->y->name,
                                x);
        tp_go_note_write(c, x, true);
    }
    return go_give(node, M_VALUE, found->type);
}
