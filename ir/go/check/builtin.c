/* Built-in functions, and those of package unsafe. */
#include "ir/go/check/check.h"

static const struct {
    const char *name;
    int least, most;
    bool statement;
} builtins[] = {
#define BUILTIN(id, text, least, most, statement) {text, least, most, statement},
#include "ir/go/check/builtins.def"
#undef BUILTIN
};

bool tp_go_builtin_is_statement(go_builtin id) {
    return builtins[id].statement;
}

static bool bad_argument(go_checker *c, go_node *call, const go_node *arg) {
    return tp_go_reject(c, call, "invalid argument %X for %E", arg, call->x);
}

/* The element type that all the slices of a type share; a string counts if `strings`. Or NULL. */
static go_type *slice_elem(go_checker *c, go_type *type, bool strings) {
    go_terms terms = tp_go_terms(c, &type);
    go_type *shared = NULL;
    for (uint32_t i = 0; i < terms.count; i++) {
        go_type *term = go_under(c, terms.at[i]);
        go_type *elem = term->kind == TP_SLICE              ? go_elem(term)
                        : strings && go_is(term, IS_STRING) ? c->byte
                                                            : NULL;
        if (!elem || (shared && !go_same(shared, elem)))
            return NULL;
        shared = elem;
    }
    return shared;
}

static bool check_append(go_checker *c, go_node *call, go_nodes args) {
    go_type *slice = args.at[0]->type, *elem = slice_elem(c, slice, false);
    if (!elem)
        return bad_argument(c, call, args.at[0]);
    go_type *rest =
        args.count == 2 && call->flags & F_SPREAD ? slice_elem(c, args.at[1]->type, true) : NULL;
    if (rest && go_same(rest, c->byte) && go_same(elem, c->byte))
        return tp_go_assign(c, args.at[1], NULL, "argument") && go_give(call, M_VALUE, slice);
    go_type *parts[] = {slice, tp_go_wrap(c, TP_SLICE, elem, 0), slice};
    return tp_go_pass_arguments(
        c, call, &(go_type){TP_FUNC, G_VARIADIC, .count = 3, .split = 2, .parts = parts}, args);
}

static bool check_length(go_checker *c, go_node *call, go_node *x, bool is_len) {
    go_type *type = x->type, *integer = c->basic[TP_INT];
    if (is_len && x->mode == M_CONST && x->value->kind == C_STRING && type->kind != K_PARAM)
        return go_give_const(call, integer,
                             tp_go_int(&c->arithmetic, (int64_t)x->value->string.length));
    go_terms terms = tp_go_terms(c, &type);
    go_type *term = NULL;
    for (uint32_t i = 0; i < terms.count; i++) {
        term = go_under(c, terms.at[i]);
        if (term->kind == TP_POINTER && go_under(c, go_elem(term))->kind == TP_ARRAY)
            term = go_under(c, go_elem(term));
        if (!go_is(term, KIND(TP_ARRAY) | KIND(TP_SLICE) | KIND(TP_CHAN) |
                             (is_len ? IS_STRING | KIND(TP_MAP) : 0)))
            return bad_argument(c, call, x);
    }
    if (term && term->kind == TP_ARRAY && type->kind != K_PARAM && !c->place.has_call)
        return go_give_const(call, integer, tp_go_int(&c->arithmetic, term->length));
    return term ? go_give(call, M_VALUE, integer) : bad_argument(c, call, x);
}

static bool is_untyped_number(const go_node *node) {
    return go_untyped(node->type) && go_is(node->type, IS_NUMBER);
}

static bool check_complex(go_checker *c, go_node *call, go_node *x, go_node *y) {
    if (is_untyped_number(x) && is_untyped_number(y)) {
        go_type *type =
            c->basic[x->mode == M_CONST && y->mode == M_CONST ? K_UNTYPED_FLOAT : TP_FLOAT64];
        if (!tp_go_settle(c, x, type) || !tp_go_settle(c, y, type))
            return tp_go_reject(c, call, "the arguments of complex must be floating-point");
    }
    if (!tp_go_match_operands(c, call, x, y))
        return false;
    const go_type *part = go_under(c, x->type);
    if (!go_same(x->type, y->type) || !go_is(part, IS_FLOAT))
        return tp_go_reject(
            c, call, "the arguments of complex must have one floating-point type, not %T and %T",
            x->type, y->type);
    go_type *type = c->basic[go_untyped(part)           ? K_UNTYPED_COMPLEX
                             : part->kind == TP_FLOAT32 ? TP_COMPLEX64
                                                        : TP_COMPLEX128];
    if (x->mode == M_CONST && y->mode == M_CONST)
        return go_give_const(call, type, tp_go_complex(&c->arithmetic, x->value, y->value));
    return go_give(call, M_VALUE, type);
}

static bool check_part(go_checker *c, go_node *call, go_node *x, bool real) {
    if (is_untyped_number(x) && x->mode == M_CONST)
        x->type = c->basic[K_UNTYPED_COMPLEX];
    const go_type *whole = go_under(c, x->type);
    if (!go_is(whole, IS_COMPLEX) || (go_untyped(whole) && x->mode != M_CONST))
        return bad_argument(c, call, x);
    go_type *type = c->basic[go_untyped(whole)             ? K_UNTYPED_FLOAT
                             : whole->kind == TP_COMPLEX64 ? TP_FLOAT32
                                                           : TP_FLOAT64];
    return x->mode == M_CONST
               ? go_give_const(call, type, (real ? tp_go_real : tp_go_imaginary)(x->value))
               : go_give(call, M_VALUE, type);
}

static bool check_make(go_checker *c, go_node *call) {
    go_type *type = tp_go_value_type(c, call->list), *core = tp_go_core(c, type);
    uint32_t sizes = go_count(call->list) - 1;
    if (!go_is(core, KIND(TP_SLICE) | KIND(TP_MAP) | KIND(TP_CHAN)))
        return tp_go_reject(c, call, "cannot make %T: it is not a slice, map or channel", type);
    if (core->kind == TP_SLICE ? !sizes : sizes > 1)
        return tp_go_reject(c, call, "wrong number of arguments to make %T", type);
    int64_t length = -1;
    GO_EACH(size, call->list->next) {
        int64_t value = tp_go_value(c, size) ? tp_go_index(c, size, -1) : -1;
        if (value >= 0 && value < length)
            tp_go_error(c, size->start, "length and capacity are swapped");
        length = value;
    }
    return go_give(call, M_VALUE, type);
}

static bool check_new(go_checker *c, go_node *call) {
    go_node *x = call->list;
    if (!tp_go_any(c, x, NULL) ||
        (x->mode != M_TYPE &&
         (!tp_go_require_value(c, x) || !tp_go_assign(c, x, NULL, "argument to new"))))
        return false;
    if (x->type->kind != K_PARAM)
        tp_go_later(c, (go_task){LATER_VALUE_TYPE, x->start, .type = x->type});
    return go_give(call, M_VALUE, tp_go_wrap(c, TP_POINTER, x->type, 0));
}

static bool check_extreme(go_checker *c, go_node *call, go_nodes args, go_token better) {
    go_node *widest = args.at[0];
    bool constant = true;
    TP_EACH(arg, args) {
        if (!tp_go_all(c, (*arg)->type, IS_ORDERED))
            return tp_go_reject(c, call, "%X cannot be ordered", *arg);
        if (go_untyped(widest->type) &&
            (!go_untyped((*arg)->type) || (*arg)->type->kind > widest->type->kind))
            widest = *arg;
        constant &= (*arg)->mode == M_CONST;
    }
    if (!constant && !tp_go_assign(c, widest, NULL, "argument"))
        return false;
    const go_node *best = args.at[0];
    TP_EACH(arg, args) {
        if (!tp_go_match_operands(c, call, widest, *arg))
            return false;
        if (!go_same(widest->type, (*arg)->type))
            return tp_go_reject(c, call, "mismatched types %T and %T", widest->type, (*arg)->type);
        if (constant && tp_go_holds(&c->arithmetic, better, (*arg)->value, best->value))
            best = *arg;
    }
    return constant ? go_give_const(call, widest->type, best->value)
                    : go_give(call, M_VALUE, widest->type);
}

static bool has_variable_size(go_checker *c, go_type *type) {
    if (!(type->flags & G_GENERIC) || type->kind == K_PARAM)
        return type->kind == K_PARAM;
    go_check_depth(c->go, 0);
    tp_go_complete(c, type);
    type = go_under(c, type);
    for (uint32_t i = 0; (type->kind == TP_STRUCT || type->kind == TP_ARRAY) && i < type->count;
         i++)
        if (has_variable_size(c, type->parts[i]))
            return true;
    return false;
}

/* Type parameters behind pointers do not matter to a layout, so any type can stand for them. */
static const tp_type *layout_of(go_checker *c, go_type *type, uint32_t pos) {
    const go_object *owner = c->place.declaration;
    if (type->flags & G_GENERIC && owner) {
        go_type **args = TP_NEW(c->go->nodes, go_type *, owner->param_count);
        for (uint32_t i = 0; i < owner->param_count; i++)
            args[i] = c->basic[TP_INT];
        type = tp_go_apply(c, owner, args, type);
    }
    return tp_go_lower(c, type, pos);
}

static bool check_layout(go_checker *c, go_node *call, go_builtin id) {
    go_node *x = go_unparen(call->list);
    bool has_call = c->place.has_call,
         valid = tp_go_value(c, x) && tp_go_assign(c, x, NULL, "argument");
    c->place.has_call = has_call;
    if (!valid)
        return false;
    const go_selection *field = id == B_OFFSETOF && x->kind == N_SELECTOR ? x->selection : NULL;
    if (id == B_OFFSETOF && (!field || field->kind != S_FIELD))
        return tp_go_reject(c, call, "%E is not a field", x);
    go_type *type = field ? x->x->type : x->type;
    if (field && go_under(c, type)->kind == TP_POINTER)
        type = go_elem(go_under(c, type));
    if (has_variable_size(c, type))
        return go_give(call, M_VALUE, c->basic[TP_UINTPTR]);
    const tp_type *layout = layout_of(c, type, call->start);
    if (!layout)
        return false;
    int64_t value = id == B_SIZEOF ? tp_size_of(layout) : id == B_ALIGNOF ? tp_align_of(layout) : 0;
    for (uint32_t i = 0; field && i < field->depth;
         layout = tp_member_of(layout, field->path[i++])) {
        if (tp_kind_of(layout) != TP_STRUCT)
            return tp_go_reject(c, call, "the field %E is embedded through a pointer", x);
        value += tp_offset_of(layout, field->path[i]);
    }
    return go_give_const(call, c->basic[TP_UINTPTR], tp_go_int(&c->arithmetic, value));
}

static bool check_delete(go_checker *c, go_node *call, go_node *map, go_node *key) {
    if (!tp_go_all(c, map->type, KIND(TP_MAP)))
        return bad_argument(c, call, map);
    go_terms terms = tp_go_terms(c, &map->type);
    go_type *type = go_key(go_under(c, terms.at[0]));
    for (uint32_t i = 1; i < terms.count; i++)
        if (!go_same(type, go_key(go_under(c, terms.at[i]))))
            return bad_argument(c, call, map);
    return tp_go_assign(c, key, type, "argument") && go_give(call, M_VOID, c->empty_tuple);
}

static bool check_unsafe(go_checker *c, go_node *call, go_builtin id, go_node *x, go_node *y) {
    go_type *core = tp_go_core(c, x->type), *bytes = tp_go_wrap(c, TP_POINTER, c->byte, 0);
    switch (id) {
    case B_ADD:
        if (go_untyped(y->type) ? !tp_go_settle(c, y, c->basic[TP_INT])
                                : !tp_go_all(c, y->type, IS_INTEGER))
            return bad_argument(c, call, y);
        return tp_go_assign(c, x, c->basic[TP_UNSAFE_POINTER], "argument") &&
               go_give(call, M_VALUE, c->basic[TP_UNSAFE_POINTER]);
    case B_SLICE:
        tp_go_index(c, y, -1);
        return core->kind == TP_POINTER
                   ? go_give(call, M_VALUE, tp_go_wrap(c, TP_SLICE, go_elem(core), 0))
                   : bad_argument(c, call, x);
    case B_SLICE_DATA:
        return core->kind == TP_SLICE
                   ? go_give(call, M_VALUE, tp_go_wrap(c, TP_POINTER, go_elem(core), 0))
                   : bad_argument(c, call, x);
    case B_STRING:
        tp_go_index(c, y, -1);
        return tp_go_assign(c, x, bytes, "argument") && go_give(call, M_VALUE, c->basic[TP_STRING]);
    default:
        return tp_go_assign(c, x, c->basic[TP_STRING], "argument") && go_give(call, M_VALUE, bytes);
    }
}

static bool check_with_values(go_checker *c, go_node *call, go_builtin id, go_nodes args) {
    go_node *x = args.count ? args.at[0] : call, *y = args.count > 1 ? args.at[1] : call;
    go_type *to, *from;
    switch (id) {
    case B_APPEND: return check_append(c, call, args);
    case B_CAP:
    case B_LEN: return check_length(c, call, x, id == B_LEN);
    case B_COMPLEX: return check_complex(c, call, x, y);
    case B_REAL:
    case B_IMAG: return check_part(c, call, x, id == B_REAL);
    case B_MAX:
    case B_MIN: return check_extreme(c, call, args, id == B_MAX ? T_GT : T_LT);
    case B_DELETE: return check_delete(c, call, x, y);
    case B_COPY:
        to = slice_elem(c, x->type, false), from = slice_elem(c, y->type, true);
        if (!to || !from || !go_same(to, from))
            return tp_go_reject(c, call, "cannot copy %X to %X", y, x);
        return tp_go_assign(c, y, NULL, "argument") && go_give(call, M_VALUE, c->basic[TP_INT]);
    case B_RECOVER:
        if (c->place.func)
            c->place.func->recovers = true;
        return go_give(call, M_VALUE, c->any);
    case B_CLEAR:
        if (!tp_go_all(c, x->type, KIND(TP_MAP) | KIND(TP_SLICE)))
            return bad_argument(c, call, x);
        break;
    case B_CLOSE:
        if (!tp_go_all(c, x->type, KIND(TP_CHAN)) || tp_go_core(c, x->type)->split == TP_RECEIVE)
            return bad_argument(c, call, x);
        break;
    case B_PANIC: tp_go_assign(c, x, c->any, "argument"); break;
    case B_PRINT:
    case B_PRINTLN:
        TP_EACH(arg, args)
            if (tp_go_assign(c, *arg, NULL, "argument") &&
                go_is(go_under(c, (*arg)->type), KIND(TP_STRUCT) | KIND(TP_ARRAY)))
                bad_argument(c, call, *arg);
        break;
    default: return check_unsafe(c, call, id, x, y);
    }
    return go_give(call, M_VOID, c->empty_tuple);
}

bool tp_go_builtin(go_checker *c, go_node *call, go_builtin id) {
    if (call->flags & F_SPREAD && id != B_APPEND)
        return tp_go_reject(c, call, "invalid use of ... with %E", call->x);
    bool special = id == B_MAKE || id == B_NEW || (id >= B_ALIGNOF && id <= B_SIZEOF);
    /* The length of an array is constant only if finding the array calls nothing. */
    bool has_call = c->place.has_call;
    c->place.has_call = false;
    go_nodes args = special ? (go_nodes){} : tp_go_operands(c, call->list, 0);
    int count = (int)(special ? go_count(call->list) : args.count);
    bool valid = true;
    TP_EACH(arg, args)
        valid &= id == B_APPEND && arg != args.at ? (*arg)->mode != M_INVALID
                                                  : tp_go_require_value(c, *arg);
    if (valid &&
        (count < builtins[id].least || (builtins[id].most >= 0 && count > builtins[id].most)))
        valid = tp_go_reject(c, call, "%s arguments for %E",
                             count < builtins[id].least ? "not enough" : "too many", call->x);
    valid = valid && (id == B_MAKE  ? check_make(c, call)
                      : id == B_NEW ? check_new(c, call)
                      : special     ? check_layout(c, call, id)
                                    : check_with_values(c, call, id, args));
    c->place.has_call |= has_call;
    return valid;
}
