/* The signatures and symbols of the functions that Go source declares, as calls really use them. */
#include <stdlib.h>

#include "ir/go/generic_call.h"
#include "ir/go/query.h"
#include "types/text.h"

/* A function, with what its declaration says if it has one. */
typedef struct callee {
    go_type *type;          /* with the receiver */
    const go_node *literal; /* the syntax of a function that has no object */
    const go_object *object;
    go_type *receiver;
    go_type *const *type_arguments;
    bool is_wrapper; /* a promoted method, or a value's method called through a pointer */
} callee;

/* A query that imports nothing does not look for GOROOT. */
static int get_call_release(tp_go *go) {
    return go->goroot || getenv("GOROOT") ? tp_go_get_release(go) : TP_GO_LATEST_RELEASE;
}

static bool defines_abi0_symbol(const char *assembly, const char *symbol) {
    for (const char *at = assembly; (at = strstr(at, symbol)); at++) {
        const char *line = memrchr(assembly, '\n', (size_t)(at - assembly));
        line = line ? line + 1 : assembly;
        if (!strncmp(line + strspn(line, " \t"), "TEXT", strlen("TEXT")))
            return true;
    }
    return false;
}

/* A declaration without a body may instead be linked to Go code, or to assembly that is marked
 * <ABIInternal>. */
static bool is_abi0(tp_go *go, const go_object *function) {
    if (function->declaration->body || function->file->overlay)
        return false;
    const char *directory = tp_go_parent(go, function->file->source->name);
    const char *symbol = tp_arena_format(go->nodes, "·%s(SB)", function->name->text);
    go_strings files = tp_go_list_directory(go, directory, GO_LIST_ASSEMBLY);
    TP_EACH(file, files) {
        char *text;
        if (tp_read_file(go->ctx, tp_arena_format(go->nodes, "%s/%s", directory, *file), INT32_MAX,
                         &text, &(size_t){}) != TP_OK)
            tp_go_give_up(go);
        bool is_defined = defines_abi0_symbol(text, symbol);
        tp_heap_free(&go->ctx->heap, text);
        if (is_defined)
            return true;
    }
    return false;
}

/* A shape is the underlying type. All pointers share one, if the constraint has only methods. */
static void write_type_arguments(tp_go *go, tp_text *out, const go_object *generic,
                                 go_type *const *arguments, bool as_shapes) {
    go_checker *c = go->checker;
    for (uint32_t i = 0; arguments && i < generic->param_count; i++) {
        const tp_type *type = tp_go_lower_fully(go, arguments[i], generic->pos);
        if (!type)
            tp_go_give_up(go);
        tp_text_add(out, i ? "," : "[");
        tp_text_add(out, as_shapes ? TP_SHAPE_PACKAGE "." : "");
        if (as_shapes && tp_kind_of(type) == TP_POINTER &&
            !(go_under(c, generic->params[i])->flags & (G_RESTRICTED | G_COMPARABLE)))
            tp_text_add(out, "*uint8");
        else
            tp_type_write(go->ctx, out, as_shapes ? tp_underlying_of(type) : type, TP_STYLE_LINK);
        if (as_shapes && get_call_release(go) < 20)
            tp_text_format(out, "_%u", i);
        tp_text_add(out, i + 1 == generic->param_count ? "]" : "");
    }
}

static const char *get_symbol_prefix(tp_go *go, const go_package *package) {
    const char *name = package->name->text;
    return tp_package_get(go->ctx, strcmp(name, "main") ? package->path : name, name)->prefix.at;
}

static go_type *get_base_type(go_type *type) {
    return type->kind == TP_POINTER ? go_elem(type) : type;
}

static const char *format_symbol(tp_go *go, const callee *f) {
    const go_type *base = f->receiver ? get_base_type(f->receiver) : NULL;
    const go_object *owner = !base ? f->object : base->kind == K_NAMED ? base->object : NULL;
    if (!f->object || !owner || !owner->file)
        return NULL;
    TP_TEXT(out, &go->ctx->heap);
    bool is_pointer = base != f->receiver;
    tp_text_format(&out, "%s.%s%s", get_symbol_prefix(go, owner->file->package),
                   is_pointer ? "(*" : "", owner->name->text);
    write_type_arguments(go, &out, owner, f->type_arguments, !f->is_wrapper);
    if (base)
        tp_text_format(&out, "%s.%s", is_pointer ? ")" : "", f->object->name->text);
    return tp_arena_string(&go->arena, out.at, out.length);
}

static const char **add_names(const char **names, const go_node *fields) {
    for (; fields; fields = fields->next)
        *names++ = fields->y ? fields->y->name->text : "";
    return names;
}

static bool describe_callee(tp_go *go, const callee *f, uint32_t pos, tp_go_signature *out) {
    const tp_type *type = tp_go_lower_fully(go, f->type, pos);
    if (!type)
        return false;
    const char **names = TP_NEW(&go->arena, const char *, tp_arity_of(type));
    for (size_t i = 0; i < tp_arity_of(type); i++)
        names[i] = "";
    const go_node *declaration = f->object ? f->object->declaration : NULL;
    const go_node *syntax = declaration ? declaration->x : f->literal;
    if (syntax)
        add_names(add_names(add_names(names, declaration ? declaration->list : NULL), syntax->list),
                  syntax->y);
    *out = (tp_go_signature){type, names, format_symbol(go, f),
                             f->object && is_abi0(go, f->object) ? 0 : get_call_release(go)};
    return !f->type_arguments || f->is_wrapper ||
           tp_go_insert_dictionary(go->ctx, &go->arena, out, f->receiver);
}

/* T.M is understood as (*T).M if only that exists, and unexported methods can be named. */
static callee read_method(go_checker *c, go_node *node) {
    go_type *type = tp_go_any_type(c, node->x), *base = get_base_type(type);
    bool is_declared = base->kind == K_NAMED && base->object->file;
    go_label label =
        go_label_in((is_declared ? base->object->file : c->place.file)->package, node->y->name);
    if (!tp_go_method_of(c, type, label) && base == type)
        type = tp_go_wrap(c, TP_POINTER, type, 0);
    const go_selection *found = tp_go_method_of(c, type, label);
    if (!found) {
        tp_go_error(c, node->start, "%T has no method %N", base, label.name);
        return (callee){.type = c->invalid};
    }
    return (callee){tp_go_with_receiver(c, type, found->type), .object = found->method,
                    .receiver = type,
                    .type_arguments = is_declared && base->count ? base->parts : NULL,
                    .is_wrapper = !found->method || !go_same(found->holder, base) ||
                                  found->method->pointer_receiver != (type != base)};
}

static callee read_callee(go_checker *c, go_node *node) {
    const go_object *qualifier =
        node->kind == N_SELECTOR && node->x->kind == N_NAME ? tp_go_find(c, node->x->name) : NULL;
    if (node->kind == N_SELECTOR && (!qualifier || qualifier->kind != O_PACKAGE))
        return read_method(c, node);
    if (tp_go_any(c, node, NULL) && node->mode != M_TYPE)
        tp_go_require_value(c, node);
    if (node->mode && go_under(c, node->type)->kind != TP_FUNC)
        tp_go_reject(c, node, "%X is not a function", node);
    const go_node *name = tp_go_generic_name(node);
    if (node->mode == M_VALUE && (name->kind == N_NAME || name->kind == N_SELECTOR) &&
        name->object && name->object->kind == O_FUNC)
        return (callee){node->type, .object = name->object,
                        .type_arguments = name->object->param_count ? name->type_arguments : NULL};
    return (callee){node->type, .literal = node->kind == N_FUNC_TYPE ? node : NULL};
}

typedef struct lister {
    tp_go *go;
    TP_VEC(tp_go_signature) functions;
} lister;

/* A function whose signature depends on cgo is left out. */
static const char *add_function(lister *l, const callee *f, uint32_t pos, const char *symbol) {
    tp_context *ctx = l->go->ctx;
    uint32_t reports = ctx->reports.count;
    tp_go_signature signature;
    if (describe_callee(l->go, f, pos, &signature)) {
        signature.symbol = symbol = symbol ? symbol : signature.symbol;
        TP_PUSH(&l->go->arena, &l->functions, signature);
    } else if (tp_status_since(ctx, reports) == TP_ERR_UNSUPPORTED) {
        ctx->reports.count = reports;
    }
    return symbol;
}

/* The compiler may pass a literal that is called on the spot its captured variables as parameters.
 * Since Go 1.17 it does not for `go func() {...}()` and `defer func() {...}()`. */
static bool may_take_captures(tp_go *go, const go_literal *literal) {
    const go_node *node = literal->node;
    const tp_source *source = literal->owner->file->source;
    const char *start = source->text + (node->start - source->first_pos);
    const char *end = start + (node->end - node->start);
    bool is_statement = !memcmp(start - 3, "go ", 3) || !memcmp(start - 6, "defer ", 6);
    return node->func->captures.count && end[strspn(end, ")")] == '(' &&
           (!is_statement || node->func->type->count || get_call_release(go) < 17);
}

/* The compiler numbers the literals directly inside a function from one: F.func1, F.func1.1. */
static void add_closures(lister *l, const go_object *owner, const go_func *outer,
                         const char *prefix, unsigned *number) {
    tp_go *go = l->go;
    go_check_depth(go, owner->pos);
    TP_EACH(literal, go->checker->literals) {
        const go_func *parent = literal->node->func->outer;
        if (literal->owner != owner || (parent ? parent->home : NULL) != outer)
            continue;
        const char *symbol = tp_arena_format(&go->arena, "%s%u", prefix, ++*number);
        if (!may_take_captures(go, literal))
            add_function(l, &(callee){literal->node->func->type, .literal = literal->node->x},
                         literal->node->start, symbol);
        add_closures(l, owner, literal->node->func, tp_arena_format(go->nodes, "%s.", symbol),
                     &(unsigned){});
    }
}

static int compare_positions(const void *a, const void *b) {
    uint32_t x = ((const go_literal *)a)->node->start, y = ((const go_literal *)b)->node->start;
    return (x > y) - (x < y);
}

static void list_functions(lister *l, go_package *package) {
    tp_go *go = l->go;
    go_checker *c = go->checker;
    const char *prefix = get_symbol_prefix(go, package);
    unsigned init_count = 0, global_count = 0;
    if (c->literals.count)
        qsort(c->literals.at, c->literals.count, sizeof *c->literals.at, compare_positions);
    TP_EACH(each, package->objects) {
        go_object *object = *each;
        if (object->kind != O_FUNC || object->name == go->blank ||
            object->type->flags & G_GENERIC || object->param_count)
            continue;
        go_type *receiver = object->declaration->list ? object->declaration->list->type : NULL;
        callee f = {receiver ? tp_go_with_receiver(c, receiver, object->type) : object->type,
                    .object = object, .receiver = receiver};
        if (f.type->flags & G_GENERIC)
            continue;
        const char *symbol =
            add_function(l, &f, object->pos,
                         receiver || strcmp(object->name->text, "init") != 0
                             ? NULL
                             : tp_arena_format(&go->arena, "%s.init.%u", prefix, init_count++));
        if (symbol && object->func)
            add_closures(l, object, object->func, tp_arena_format(go->nodes, "%s.func", symbol),
                         &(unsigned){});
    }
    go_objects variables = tp_go_initialisation_order(c, package);
    prefix = tp_arena_format(go->nodes,
                             get_call_release(go) >= 21 ? "%s.init.func" : "%s.glob..func", prefix);
    TP_EACH(variable, variables)
        add_closures(l, *variable, NULL, prefix, &global_count);
}

static lister list_package(tp_go *go, go_package *package) {
    lister l = {.go = go};
    if (package)
        tp_go_check_package(go->checker, package);
    if (package && tp_go_status(go) == TP_OK)
        list_functions(&l, package);
    return l;
}

tp_status tp_go_list_functions(tp_go *go, const char *package, const tp_go_signature **functions,
                               size_t *count) {
    *functions = NULL, *count = 0;
    GO_ENTER_STATUS(go);
    lister l = list_package(go, tp_go_require_package(go, package));
    *functions = l.functions.at, *count = l.functions.count;
    return tp_go_status(go);
}

/* Closures and `init` functions have symbols, but no expression denotes them. */
static bool find_by_symbol(tp_go *go, const char *text, tp_go_signature *out) {
    const char *last = strrchr(text, '.');
    size_t length = strcspn(text, "([");
    last = last ? last + 1 + (strncmp(last + 1, "func", 4) ? 0 : 4) : "";
    if (!*last || last[strspn(last, "0123456789")])
        return false;
    go_package *package = tp_go_find_package_prefix(go, text, &length);
    const char *name = package ? text + length + 1 : text;
    package = package ? package : go->scope_package;
    size_t prefix_length = strlen(get_symbol_prefix(go, package)) + 1;
    lister l = list_package(go, package);
    TP_EACH(function, l.functions)
        if (!strcmp(function->symbol + prefix_length, name))
            return *out = *function, true;
    return false;
}

tp_status tp_go_function(tp_go *go, const char *text, tp_go_signature *out) {
    *out = (tp_go_signature){};
    GO_ENTER_STATUS(go);
    TP_SCRATCH(scratch, &go->ctx->heap);
    go_checker *c = go->checker;
    go_place place = tp_go_move_to(c, tp_go_get_scope_file(go), NULL);
    if (!find_by_symbol(go, text, out) && tp_go_status(go) == TP_OK) {
        go->nodes = &scratch;
        go_node *node = tp_go_parse_query(go, text);
        c->accepts_shapes = strstr(text, TP_SHAPE_PACKAGE ".");
        callee f = node ? read_callee(c, node) : (callee){};
        c->accepts_shapes = false;
        if (node)
            describe_callee(go, &f, node->start, out);
    }
    tp_go_move_back(c, place);
    return tp_go_status(go);
}
