/* Checking a whole package, and the checks that wait until every type is resolved. */
#include "ir/go/check/check.h"

void tp_go_later(go_checker *c, go_task task) {
    task.file = c->place.file;
    if (task.file->package->origin == GO_USER || task.file->package->checked)
        TP_PUSH(&c->go->arena, &c->tasks, task);
}

static void check_method(go_checker *c, const go_task *task) {
    go_type *inner = go_under(c, task->type);
    const go_object *method = task->generic;
    if (go_is(inner, KIND(TP_POINTER) | KIND(TP_INTERFACE) | KIND(TP_UNSAFE_POINTER)))
        tp_go_error(c, task->pos, "invalid receiver type %T (a pointer or an interface)",
                    task->type);
    go_label label = go_label_in(method->file->package, method->name);
    for (uint32_t i = 0;
         inner->kind == TP_STRUCT && method->name != c->go->blank && i < inner->count; i++)
        if (go_same_label(&inner->labels[i], &label))
            tp_go_error(c, method->pos, "a field and a method are both named %N", method->name);
}

static void check_embedded(go_checker *c, const go_task *task) {
    bool pointer = task->type->kind == TP_POINTER;
    go_type *base = pointer ? go_elem(task->type) : task->type;
    if (base->kind == K_PARAM ||
        go_is(go_under(c, base), KIND(TP_POINTER) | KIND(TP_UNSAFE_POINTER)) ||
        (pointer && go_is_interface(c, base)))
        tp_go_error(c, task->pos,
                    "cannot embed %T: it is a pointer, a type parameter, or points to an interface",
                    task->type);
}

static void check_arguments(go_checker *c, const go_task *task) {
    const go_object *generic = task->generic;
    for (uint32_t i = generic->implicit_count; i < generic->param_count; i++) {
        go_type *param = generic->params[i];
        go_type *constraint = tp_go_apply(c, generic, task->args, go_under(c, param));
        const char *why;
        if (!tp_go_implements(c, task->args[i], constraint, true, &why))
            tp_go_error(c, task->pos, "%T does not satisfy %T (%s)", task->args[i], param->bound,
                        why);
    }
}

static void run_task(go_checker *c, const go_task *task) {
    go_type *type = task->type;
    switch (task->kind) {
    case LATER_VALID:
        tp_go_complete(c, type);
        if (task->generic)
            check_method(c, task);
        break;
    case LATER_VALUE_TYPE:
        if (go_under(c, type)->flags & (G_RESTRICTED | G_COMPARABLE))
            tp_go_error(c, task->pos, "cannot use %T outside a type constraint", type);
        break;
    case LATER_KEY:
        if (tp_go_complete(c, type) & G_INCOMPARABLE)
            tp_go_error(c, task->pos, "invalid map key type %T", type);
        break;
    case LATER_EMBEDDED: check_embedded(c, task); break;
    case LATER_SATISFIES: check_arguments(c, task); break;
    case LATER_SIZE:
        if (!(type->flags & G_GENERIC))
            tp_go_lower(c, type, task->pos);
    }
}

void tp_go_run_tasks(go_checker *c) {
    for (uint32_t i = 0; i < c->tasks.count; i++) {
        go_task task = c->tasks.at[i];
        go_place place = tp_go_move_to(c, task.file, NULL);
        run_task(c, &task);
        tp_go_move_back(c, place);
    }
    c->tasks.count = 0;
}

void tp_go_check_declarations(go_checker *c, go_package *package) {
    package->checked = true;
    TP_EACH(each, package->objects) {
        go_object *object = *each;
        if (object->hidden || !object->global)
            continue;
        go_resolve(c, object);
        if (object->kind == O_TYPE)
            go_under(c, object->type);
        if (object->kind == O_VAR)
            tp_go_check_initialiser(c, object);
        else if (object->param_count && (object->kind == O_TYPE || !object->declaration->list))
            tp_go_resolve_bounds(c, object);
    }
    tp_go_run_tasks(c);
}

static bool is_used(const go_object *import) {
    const go_package *package = import->imported;
    return import->used || !package ||
           (import->declaration->y && import->name->length == 1 && *import->name->text == '_');
}

static void check_imports(go_checker *c, const go_file *file, bool report_unused) {
    TP_EACH(each, file->imports) {
        const go_object *import = *each;
        if (report_unused && !is_used(import))
            tp_go_error(c, import->pos, "%E imported and not used", import->declaration->x);
    }
    TP_EACH(object, file->package->objects)
        if ((*object)->global && go_member(c, file, (*object)->name) &&
            go_member(c, file->package, (*object)->name) == *object)
            tp_go_error(c, (*object)->pos, "%N is already declared by an import", (*object)->name);
}

void tp_go_check_whole(go_checker *c, go_package *package) {
    bool clean = c->go->ctx->reports.count == c->go->reports_before;
    if (package->origin != GO_STANDARD)
        TP_EACH(file, package->files)
            check_imports(c, *file, clean);
    if (clean)
        tp_go_initialisation_order(c, package);
    tp_go_check_expansion(c);
}

void tp_go_check_package(go_checker *c, go_package *package) {
    tp_go_check_declarations(c, package);
    TP_EACH(object, package->objects)
        if ((*object)->kind == O_FUNC && !(*object)->hidden)
            tp_go_check_function(c, *object, &c->go->arena);
    tp_go_check_whole(c, package);
}

static bool is_variable(const go_object *object) {
    return object->kind == O_VAR && !object->hidden;
}

/* Finds the variables that `user` needs, directly or through functions. */
static void gather(go_checker *c, const go_object *user, go_object *visitor, go_objects *needed,
                   tp_arena *arena) {
    go_check_depth(c->go, user->pos);
    for (uint32_t i = 0; user->uses && i < user->uses->reads.count; i++) {
        go_object *used = user->uses->reads.at[i];
        if (used->last_user == visitor)
            continue;
        used->last_user = visitor;
        if (used->kind == O_FUNC)
            gather(c, used, visitor, needed, arena);
        else if (is_variable(used))
            TP_PUSH(arena, needed, used);
    }
}

typedef struct pending {
    go_object *variable;
    go_objects needs;
} pending;

/* A variable's `slot` is 1 while it waits. */
static bool is_ready(pending *waiting) {
    while (waiting->needs.count && !waiting->needs.at[waiting->needs.count - 1]->slot)
        waiting->needs.count--;
    return !waiting->needs.count;
}

go_objects tp_go_initialisation_order(go_checker *c, go_package *package) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    TP_VEC(pending) all = {};
    TP_EACH(object, package->objects) {
        if (!is_variable(*object) || !(*object)->checked)
            continue;
        pending next = {.variable = *object};
        gather(c, *object, TP_NEW(&c->go->arena, go_object, 1), &next.needs, &scratch);
        (*object)->slot = 1;
        TP_PUSH(&scratch, &all, next);
    }
    /* Each step takes the earliest variable in the source that is ready. */
    go_objects order = {};
    for (uint32_t first = 0; first < all.count; first += !all.at[first].variable->slot) {
        pending *next = all.at + first;
        if (!next->variable->slot)
            continue;
        while (next < all.at + all.count && (!next->variable->slot || !is_ready(next)))
            next++;
        if (next == all.at + all.count) {
            go_object *stuck = all.at[first].needs.at[all.at[first].needs.count - 1];
            tp_go_error(c, stuck->pos, "initialization cycle through %N", stuck->name);
            break;
        }
        next->variable->slot = 0;
        TP_PUSH(&c->go->arena, &order, next->variable);
    }
    return order;
}
