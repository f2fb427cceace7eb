/* A checker, its predeclared names, and package unsafe. */
#include "ir/go/check/check.h"

static go_object *predeclare(go_checker *c, go_package *package, go_object_kind kind,
                             const char *text, go_type *type) {
    go_object *object = TP_NEW(&c->go->arena, go_object, 1);
    *object =
        (go_object){(uint8_t)kind, .resolved = true, .name = go_name_of(c->go, text), .type = type};
    if (package)
        *tp_go_table_at(c->go, &c->members, package, object->name) = object;
    else
        object->name->predeclared = object;
    if (package)
        TP_PUSH(&c->go->arena, &package->objects, object);
    return object;
}

/* Another spelling of `twin`. */
static go_type *respell(go_checker *c, const go_type *twin, tp_builtin which) {
    go_type *type = TP_COPY(&c->go->arena, twin, 1);
    type->underlying = type;
    type->lowered = tp_type_builtin(c->go->ctx, which);
    predeclare(c, NULL, O_TYPE, tp_type_name(type->lowered), type);
    return type;
}

static go_type *name_interface(go_checker *c, const char *name, go_type *underlying,
                               const tp_type *lowered) {
    go_object *object = predeclare(c, NULL, O_TYPE, name, NULL);
    object->type = tp_go_instance(c, object, NULL);
    object->type->underlying = underlying;
    object->type->lowered = lowered;
    return object->type;
}

static void add_types(go_checker *c) {
    tp_context *ctx = c->go->ctx;
    for (unsigned kind = 0; kind < K_COUNT; kind++) {
        go_type *type = c->basic[kind] = TP_NEW(&c->go->arena, go_type, 1);
        *type = (go_type){(uint8_t)kind, .canonical = type, .underlying = type};
        if (kind <= TP_UNSAFE_POINTER && (type->lowered = tp_basic(ctx, (tp_kind)kind)))
            predeclare(c, kind == TP_UNSAFE_POINTER ? c->unsafe : NULL, O_TYPE,
                       tp_type_name(type->lowered), type);
    }
    c->invalid = c->basic[TP_INVALID];
    c->invalid->flags = G_INVALID;
    c->empty_tuple = tp_go_tuple(c, NULL, 0);
    c->byte = respell(c, c->basic[TP_UINT8], TP_BYTE);
    c->rune = respell(c, c->basic[TP_INT32], TP_RUNE);
    c->any = respell(c, tp_go_interface(c, NULL, NULL, 0, 0), TP_ANY);
    go_type *method =
        tp_go_intern(c, &(go_type){TP_FUNC, .count = 1, .parts = &c->basic[TP_STRING]});
    go_label label = {.name = go_name_of(c->go, "Error")};
    c->error = name_interface(c, "error", tp_go_interface(c, &method, &label, 1, 0),
                              tp_type_builtin(ctx, TP_ERROR));
    go_type *comparable = tp_go_intern(c, &(go_type){TP_INTERFACE, G_COMPARABLE, .labels = &label});
    c->comparable = name_interface(c, "comparable", comparable, c->any->lowered);
}

go_checker *tp_go_checker_new(tp_go *go) {
    static const char *const builtins[] = {
#define BUILTIN(name, text, least, most, statement) text,
#include "ir/go/check/builtins.def"
#undef BUILTIN
    };
    go_checker *c = TP_NEW(&go->arena, go_checker, 1);
    c->go = go;
    tp_go_arithmetic_start(&c->arithmetic, go);
    go->checker = c;

    c->unsafe = TP_NEW(&go->arena, go_package, 1);
    *c->unsafe = (go_package){"unsafe", .name = go_name_of(go, "unsafe"), .origin = GO_STANDARD};
    go_file *file = TP_NEW(&go->arena, go_file, 1);
    file->package = c->unsafe;
    TP_PUSH(&go->arena, &c->unsafe->files, file);
    tp_map_entry_for(&go->packages, &go->arena, "unsafe", 6)->pointer = c->unsafe;

    add_types(c);
    for (uint32_t id = 0; id < TP_LENGTH(builtins); id++)
        predeclare(c, id < B_ADD ? NULL : c->unsafe, O_BUILTIN, builtins[id], c->empty_tuple)
            ->index = id;
    predeclare(c, NULL, O_CONST, "true", c->basic[K_UNTYPED_BOOL])->value = tp_go_bool(true);
    predeclare(c, NULL, O_CONST, "false", c->basic[K_UNTYPED_BOOL])->value = tp_go_bool(false);
    predeclare(c, NULL, O_CONST, "iota", c->basic[K_UNTYPED_INT]);
    predeclare(c, NULL, O_NIL, "nil", c->basic[K_NIL]);
    return c;
}

void tp_go_checker_free(go_checker *c) {
    tp_go_arithmetic_end(&c->arithmetic);
    tp_go_table_free(c->go, &c->members);
    tp_go_table_free(c->go, &c->selections);
    tp_go_table_free(c->go, &c->origins);
    tp_go_table_free(c->go, &c->instances);
    tp_go_table_free(c->go, &c->order_uses);
    tp_heap_free(&c->go->ctx->heap, c->types);
}
