/* Making an object for each package-level declaration and import, without looking inside any. */
#include "ir/go/check/check.h"

static void add_member(go_checker *c, const void *owner, go_object *object, uint32_t pos) {
    if (object->name == c->go->blank)
        return;
    go_object **slot = (go_object **)tp_go_table_at(c->go, &c->members, owner, object->name);
    if (!*slot)
        *slot = object;
    else if (object->file && object->file->package->origin == GO_STANDARD)
        object->hidden = true; /* by the overlay */
    else
        tp_go_error(c, pos, "%N redeclared in this block", object->name);
}

static go_object *add_object(go_checker *c, go_object_kind kind, go_node *declaration,
                             go_node *name) {
    go_package *package = c->place.file->package;
    go_object *object = name->object = tp_go_new_object(c, kind, name, &c->go->arena);
    object->global = true;
    object->declaration = declaration;
    TP_PUSH(&c->go->arena, &package->objects, object);
    if (kind == O_FUNC && declaration->list)
        return object;
    bool is_init = !strcmp(object->name->text, "init");
    if (kind != O_FUNC &&
        (is_init || (!strcmp(object->name->text, "main") && object->name == package->name)))
        tp_go_error(c, object->pos, "cannot declare %N: it must be a func", object->name);
    if (!is_init)
        add_member(c, package, object, object->pos);
    return object;
}

/* The last element of a path, or the one before a major version. */
static go_name *guess_name(go_checker *c, const go_node *path) {
    const char *start = path->text + 1, *end = path->text + (path->end - path->start) - 1;
    if (end - start > 3 && !strncmp(end - 3, "/v", 2))
        end -= 3;
    const char *slash = memrchr(start, '/', (size_t)(end - start));
    start = slash ? slash + 1 : start;
    return tp_go_name(c->go, start, (size_t)(end - start));
}

/* In GOROOT a package is named for its path, so it need not be read until it is used. */
static void add_import(go_checker *c, go_node *node) {
    go_file *file = c->place.file;
    go_object *import = tp_go_new_object(c, O_PACKAGE, node->y, &c->go->arena);
    import->declaration = node;
    import->pos = node->start;
    TP_PUSH(&c->go->arena, &file->imports, import);
    go_package *package = file->package->origin != GO_STANDARD || node->op == T_DOT
                              ? tp_go_imported(c, import)
                              : NULL;
    if (package)
        TP_PUSH(&c->go->arena, &file->package->imports, package);
    if (package && !strcmp(package->name->text, "main"))
        tp_go_error(c, import->pos, "package %s is a program, and cannot be imported",
                    package->path);
    if (node->op != T_DOT) {
        import->name = node->y ? node->y->name : package ? package->name : guess_name(c, node->x);
        if (!strcmp(import->name->text, "init"))
            tp_go_error(c, import->pos, "cannot import a package as init");
        add_member(c, file, import, import->pos);
        return;
    }
    for (uint32_t i = 0; package && i < package->objects.count; i++) {
        go_object *object = package->objects.at[i];
        if (object->name->exported && go_member(c, package, object->name) == object) {
            if (go_member(c, file, object->name))
                tp_go_error(c, import->pos, "%N redeclared in this block", object->name);
            *tp_go_table_at(c->go, &c->members, file, object->name) = object;
        }
    }
}

/* The defined type that a method belongs to, seen through aliases. Its name is checked later. */
static go_object *receiver_base(go_checker *c, go_object *method) {
    go_package *package = method->file->package;
    go_node *node = method->declaration->list->x;
    for (uint32_t steps = 0; steps <= package->objects.count; steps++) {
        for (; node->kind == N_PAREN || node->kind == N_INDEX ||
               (node->kind == N_UNARY && !method->pointer_receiver);
             node = node->x)
            method->pointer_receiver |= node->kind == N_UNARY;
        go_object *base = node->kind == N_NAME ? go_member(c, package, node->name) : NULL;
        if (!base || base->kind != O_TYPE)
            return NULL;
        if (!(base->declaration->flags & F_ALIAS))
            return base;
        node = base->declaration->x;
    }
    return NULL;
}

static void add_declarations(go_checker *c, go_file *file) {
    c->place.file = file;
    GO_EACH(node, file->declarations) {
        uint32_t index = 0;
        if (node->kind == N_IMPORT)
            add_import(c, node);
        else if (node->kind == N_TYPE_DECL || node->kind == N_FUNC_DECL)
            add_object(c, node->kind == N_TYPE_DECL ? O_TYPE : O_FUNC, node, node->y);
        else
            GO_EACH(name, node->list)
                add_object(c, node->kind == N_CONST_DECL ? O_CONST : O_VAR, node, name)->index =
                    index++;
    }
}

void tp_go_collect(go_checker *c, go_package *package) {
    go_place place = tp_go_move_to(c, NULL, NULL);
    TP_EACH(file, package->files)
        add_declarations(c, *file);
    TP_EACH(each, package->objects) {
        go_object *method = *each;
        go_object *base =
            method->kind == O_FUNC && method->declaration->list ? receiver_base(c, method) : NULL;
        if (base)
            add_member(c, base, method, method->pos);
        if (base && go_member(c, base, method->name) == method)
            method->link = base->methods, base->methods = method;
    }
    tp_go_move_back(c, place);
}
