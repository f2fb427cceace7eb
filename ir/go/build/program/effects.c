/* Which initialisers can be left out when their variable is never used. */
#include "ir/go/build/build.h"

/* Functions of GOROOT that only return a value, but need what cannot run. */
static const char *const pure_functions[] = {
    "encoding/binary.Size", "os.Getpagesize",  "os.Getpid",      "reflect.TypeFor",
    "reflect.TypeOf",       "reflect.ValueOf", "runtime.NumCPU", "runtime.Version",
};

static bool is_pure_function(const go_object *function) {
    if (!function || function->kind != O_FUNC || !function->file ||
        function->file->package->origin != GO_STANDARD)
        return false;
    const char *path = function->file->package->path;
    size_t length = strlen(path);
    for (size_t i = 0; i < TP_LENGTH(pure_functions); i++)
        if (!strncmp(pure_functions[i], path, length) && pure_functions[i][length] == '.' &&
            !strcmp(pure_functions[i] + length + 1, function->name->text))
            return true;
    return false;
}

/* `reflect.TypeOf((*T)(nil)).Elem()`, the usual way to name an interface type. */
static bool is_elem_of_pointer_type(const go_node *callee) {
    if (callee->kind != N_SELECTOR || !callee->selection ||
        strcmp(callee->y->name->text, "Elem") != 0 || callee->x->kind != N_CALL)
        return false;
    const go_node *function = callee->x->x, *argument = callee->x->list;
    return function->kind == N_SELECTOR && !function->selection &&
           !strcmp(function->y->name->text, "TypeOf") && argument &&
           argument->type->kind == TP_POINTER;
}

static bool is_pure_call(go_program *p, const go_node *call) {
    go_node *callee = tp_go_generic_name(call->x);
    bool is_make = callee->mode == M_BUILTIN && callee->object->index == B_MAKE;
    GO_EACH(argument, call->list)
        if (is_make ? argument->mode != M_TYPE && argument->mode != M_CONST
                    : !tp_goir_is_pure(p, argument))
            return false;
    if (call->x->mode == M_TYPE) /* a slice may be too short for an array */
        return go_under(p->c, call->list->type)->kind != TP_SLICE;
    if (callee->mode == M_BUILTIN)
        return is_make || callee->object->index == B_NEW;
    if (is_elem_of_pointer_type(callee))
        return tp_goir_is_pure(p, callee->x);
    return (callee->kind == N_NAME || (callee->kind == N_SELECTOR && !callee->selection)) &&
           is_pure_function(callee->object);
}

static bool is_pure_literal(go_program *p, const go_node *literal) {
    go_type *type = go_under(p->c, literal->type);
    type = type->kind == TP_POINTER ? go_under(p->c, go_elem(type)) : type;
    GO_EACH(element, literal->list) {
        /* A key that is not a constant may be unhashable. */
        if (type->kind == TP_MAP && element->x->mode != M_CONST)
            return false;
        if (!tp_goir_is_pure(p, go_element_value(element)))
            return false;
    }
    return true;
}

bool tp_goir_is_pure(go_program *p, const go_node *node) {
    go_check_depth(p->go, node->start);
    if (node->mode == M_CONST || node->mode == M_TYPE)
        return true;
    if (!node->type || node->type->flags & G_INVALID)
        return false;
    switch (node->kind) {
    case N_NAME:
    case N_FUNC_LIT: return true;
    case N_SELECTOR: return !node->selection || node->x->mode == M_TYPE;
    case N_PAREN: return tp_goir_is_pure(p, node->x);
    case N_UNARY: return node->op != T_MUL && node->op != T_ARROW && tp_goir_is_pure(p, node->x);
    case N_BINARY:
        return (node->op == T_ADD || node->op == T_SUB || node->op == T_MUL) &&
               tp_goir_is_pure(p, node->x) && tp_goir_is_pure(p, node->y);
    case N_COMPOSITE: return is_pure_literal(p, node);
    case N_CALL: return is_pure_call(p, node);
    default: return false;
    }
}
