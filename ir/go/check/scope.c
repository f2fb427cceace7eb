/* Scopes, and the record of who uses what. Local names are a stack, and each name points at its
 * innermost binding, so looking one up reads no table. */
#include "ir/go/check/check.h"
#include "ir/go/load/load.h"

go_object *tp_go_new_object(go_checker *c, go_object_kind kind, const go_node *name,
                            tp_arena *arena) {
    go_object *object = tp_arena_take(arena, 1, sizeof *object);
    *object = (go_object){(uint8_t)kind, .pos = name ? name->start : 0,
                          .name = name ? name->name : c->go->blank, .file = c->place.file};
    return object;
}

go_object *tp_go_new_local(go_checker *c, const go_node *name, go_type *type) {
    go_object *object = tp_go_new_object(c, O_VAR, name, c->go->nodes);
    object->resolved = true;
    object->type = type;
    object->owner = c->place.func;
    object->index = c->place.func->local_count++;
    return object;
}

void tp_go_declare(go_checker *c, go_object *object) {
    go_name *name = object->name;
    if (name == c->go->blank)
        return;
    if (name->local && name->local->slot >= c->place.scope) {
        tp_go_error(c, object->pos, "%N redeclared in this block", name);
        return;
    }
    object->slot = c->locals.count;
    TP_PUSH(&c->go->arena, &c->locals, object);
    object->link = name->local;
    name->local = object;
}

uint32_t tp_go_open_scope(go_checker *c) {
    uint32_t outer = c->place.scope;
    c->place.scope = c->locals.count;
    return outer;
}

void tp_go_close_scope(go_checker *c, uint32_t outer) {
    while (c->locals.count > c->place.scope) {
        go_object *object = c->locals.at[--c->locals.count];
        object->name->local = object->link;
        if (object->kind == O_VAR && !object->used)
            TP_PUSH(&c->go->arena, &c->unused, object);
    }
    c->place.scope = outer;
}

go_place tp_go_move_to(go_checker *c, go_file *file, go_object *declaration) {
    go_place left = c->place;
    left.nodes = c->go->nodes;
    c->place = (go_place){file, declaration, .floor = c->locals.count, .scope = c->locals.count};
    c->go->nodes = &c->go->arena;
    return left;
}

void tp_go_move_back(go_checker *c, go_place place) {
    tp_go_close_scope(c, 0);
    c->place = place;
    c->go->nodes = place.nodes;
}

go_object *tp_go_find(go_checker *c, go_name *name) {
    if (name->local && name->local->slot >= c->place.floor)
        return name->local;
    go_object *found = go_member(c, c->place.file->package, name);
    found = found ? found : go_member(c, c->place.file, name);
    return found ? found : name->predeclared;
}

go_package *tp_go_imported(go_checker *c, go_object *import) {
    if (!import->resolved) {
        import->resolved = true;
        const go_const *path = tp_go_literal(&c->arithmetic, import->declaration->x);
        const char *text = tp_arena_string(&c->go->arena, path->string.at, path->string.length);
        bool is_c = !strcmp(text, "C");
        c->saw_cgo |= is_c;
        import->file->package->uses_cgo |= is_c;
        if (!is_c)
            import->imported = tp_go_import(c->go, import->file->package,
                                            strlen(text) == path->string.length ? text : "",
                                            import->declaration->x->start);
    }
    return import->imported;
}

void tp_go_capture(go_checker *c, go_func *user, go_object *variable) {
    for (; user && user != variable->owner; user = user->outer) {
        variable->escapes |= !user->is_deferred;
        TP_EACH(known, user->captures)
            if (*known == variable)
                return;
        variable->captured = true;
        TP_PUSH(c->go->nodes, &user->captures, variable);
    }
}

static struct go_uses *current_uses(go_checker *c) {
    go_object *user = c->place.declaration;
    if (user && !user->uses)
        user->uses = TP_NEW(&c->go->arena, struct go_uses, 1);
    return user ? user->uses : NULL;
}

bool tp_go_is_registration(const go_object *object) {
    return object->kind == O_FUNC && object->file && object->file->package->origin == GO_STANDARD &&
           !object->declaration->list &&
           !strncmp(object->name->text, "Register", strlen("Register"));
}

void tp_go_note_use(go_checker *c, go_object *object) {
    if (!object->global) {
        if (object->kind == O_VAR)
            tp_go_capture(c, c->place.func, object);
    } else if (object->last_user != c->place.declaration && current_uses(c) &&
               (object->file->package == c->place.file->package || tp_go_is_registration(object))) {
        object->last_user = c->place.declaration;
        TP_PUSH(&c->go->arena, &current_uses(c)->reads, object);
    }
}

void tp_go_note_write(go_checker *c, go_node *node, bool addressed) {
    /* Past a pointer, slice or map, the variable itself is only read. */
    bool direct = true;
    for (; node->kind == N_PAREN || node->kind == N_INDEX ||
           (node->kind == N_SELECTOR && node->selection);
         node = node->x)
        direct &=
            node->kind == N_PAREN ||
            (node->kind == N_SELECTOR
                 ? !node->selection->indirect
                 : !tp_go_all(c, node->x->type, KIND(TP_SLICE) | KIND(TP_POINTER) | KIND(TP_MAP)));
    if ((node->kind != N_NAME && node->kind != N_SELECTOR) || node->mode != M_VARIABLE)
        return;
    go_object *variable = node->object;
    variable->assigned |= direct;
    variable->addressed |= direct && addressed;
    go_objects *writes = variable->global && current_uses(c) ? &current_uses(c)->writes : NULL;
    if (writes && (!writes->count || writes->at[writes->count - 1] != variable))
        TP_PUSH(&c->go->arena, writes, variable);
}
