/* Package variables, and what runs before the entry.
 *
 * Outside GOROOT every initialiser runs, unless it is pure and its variable is never used. One of
 * GOROOT's runs only if it sets a variable that reached code uses, since most of them lead to Go's
 * own run time. */
#include "ir/go/build/build.h"

static bool is_init(const go_object *object) {
    return object->kind == O_FUNC && !object->declaration->list &&
           !strcmp(object->name->text, "init");
}

static go_node *initial_value(const go_object *variable) {
    go_node *value = variable->declaration->y;
    if (go_count(value) != go_count(variable->declaration->list))
        return NULL;
    for (uint32_t i = 0; i < variable->index; i++)
        value = value->next;
    return value;
}

static void note_package(go_program *p, go_package *package) {
    void **known = go_known(p, package, NULL);
    if (!*known)
        TP_PUSH(p->arena, &p->packages, *known = package);
}

/* The function that initialises a variable, or several at once, is known under the first's name. */
static void queue_initialiser(go_program *p, go_object *variable) {
    if (!initial_value(variable))
        variable = variable->declaration->list->object;
    if (tp_go_table_get(&p->known, variable, p))
        return;
    const char *name = tp_arena_format(p->arena, "%s.init.%s", variable->file->package->path,
                                       variable->name->text);
    tp_func *fn = tp_goir_queue(p, (go_job){JOB_INITIALISER, .object = variable}, name, NULL,
                                tp_go_intern(p->c, &(go_type){.kind = TP_FUNC}));
    fn->pos.id = variable->pos;
    fn->flags = p->alone ? 0 : fn->flags;
    *go_known(p, variable, p) = fn;
}

static bool sets(go_program *p, const go_object *user, const go_object *variable, tp_map *seen,
                 tp_arena *arena) {
    if (user->kind != O_FUNC || tp_map_entry_for(seen, arena, &user, sizeof user)->number++)
        return false;
    go_check_depth(p->go, user->pos);
    if (!user->checked)
        tp_go_check_function(p->c, (go_object *)user, &p->go->arena);
    for (uint32_t i = 0; user->uses && i < user->uses->writes.count; i++)
        if (user->uses->writes.at[i] == variable)
            return true;
    for (uint32_t i = 0; user->uses && i < user->uses->reads.count; i++)
        if (sets(p, user->uses->reads.at[i], variable, seen, arena))
            return true;
    return false;
}

static bool writes_variable(go_program *p, const go_object *function, const go_object *variable) {
    TP_SCRATCH(scratch, &p->ctx->heap);
    return sets(p, function, variable, &(tp_map){}, &scratch);
}

static void queue_setters_in(go_program *p, go_package *package, const go_object *variable) {
    TP_EACH(object, package->objects) {
        if (is_init(*object) && (*object)->file->overlay == variable->file->overlay &&
            writes_variable(p, *object, variable)) {
            note_package(p, package);
            tp_goir_function(p, *object, NULL);
        }
    }
}

/* Reads all that the program imports, which is otherwise left until it is used. */
static void find_linked_packages(go_program *p) {
    tp_map seen = {};
    TP_PUSH(p->arena, &p->linked_packages, p->root);
    for (uint32_t i = 0; i < p->linked_packages.count; i++) {
        TP_EACH(file, p->linked_packages.at[i]->files) {
            TP_EACH(import, (*file)->imports) {
                go_package *other = tp_go_imported(p->c, *import);
                if (other && !tp_map_entry_for(&seen, p->arena, &other, sizeof other)->number++)
                    TP_PUSH(p->arena, &p->linked_packages, other);
            }
        }
    }
}

static bool imports_directly(const go_package *package, const go_package *imported) {
    TP_EACH(file, package->files)
        TP_EACH(import, (*file)->imports)
            if ((*import)->imported == imported)
                return true;
    return false;
}

static void queue_setters(go_program *p, const go_object *variable) {
    go_package *package = variable->file->package;
    queue_setters_in(p, package, variable);
    bool is_registry = false;
    TP_EACH(object, package->objects)
        is_registry = is_registry ||
                      (tp_go_is_registration(*object) && writes_variable(p, *object, variable));
    if (is_registry && !p->linked_packages.count)
        find_linked_packages(p);
    for (uint32_t i = 0; is_registry && i < p->linked_packages.count; i++) {
        go_package *other = p->linked_packages.at[i];
        if (other->origin == GO_STANDARD && imports_directly(other, package))
            queue_setters_in(p, other, variable);
    }
}

/* Writes the variable's value now if that is possible, and otherwise queues code for it. */
static void initialise(go_program *p, go_object *variable, tp_global *global) {
    size_t reports = p->ctx->reports.count;
    tp_go_check_initialiser(p->c, variable);
    if (p->ctx->reports.count > reports)
        tp_go_give_up(p->go);
    TP_SCRATCH(scratch, &p->ctx->heap);
    go_builder g = {p, p->c, p->ctx, .arena = &scratch, .pos = variable->pos};
    go_node *value = initial_value(variable);
    if (value && tp_goir_is_static(&g, value, variable->type, false)) {
        go_image image = {p, .global = global};
        tp_goir_put_static(&g, &image, 0, value);
        tp_goir_seal_image(&image,
                           variable->file->package->origin == GO_USER && !variable->assigned);
    } else if (variable->declaration->y) {
        queue_initialiser(p, variable);
    } else if (variable->file->package->origin != GO_STANDARD && !p->alone) {
        tp_goir_embed(p, variable, global);
        tp_goir_refuse_linkname(p, variable);
    }
}

tp_global *tp_goir_global(go_program *p, go_object *variable) {
    tp_global *global = tp_go_table_get(&p->known, variable, NULL);
    if (global)
        return global;
    go_package *package = variable->file->package;
    go_check_depth(p->go, variable->pos);
    global = tp_goir_new_global(
        p, tp_arena_format(p->arena, "%s.%s", package->path, variable->name->text),
        tp_goir_lower(p, go_resolve(p->c, variable), variable->pos));
    *go_known(p, variable, NULL) = global;
    if (p->alone && package != p->root)
        return global;
    note_package(p, package);
    initialise(p, variable, global);
    if (package->origin == GO_STANDARD && !p->alone)
        queue_setters(p, variable);
    return global;
}

tp_global *tp_goir_nowhere(go_program *p) {
    return tp_goir_global(p, tp_goir_runtime_member(p, "nowhere"));
}

void tp_goir_initialise_package(go_program *p, go_package *package) {
    note_package(p, package);
    TP_EACH(each, package->objects) {
        go_object *object = *each;
        if (object->kind == O_VAR && object->declaration->y && !object->hidden) {
            const go_node *value = initial_value(object);
            if (p->alone || !value || !tp_goir_is_pure(p, value))
                tp_goir_global(p, object);
        } else if (object->global && is_init(object)) {
            tp_goir_function(p, object, NULL);
        }
    }
}

void tp_goir_initialiser(go_builder *g) {
    go_object *variable = g->job->object;
    go_node *value = initial_value(variable), *spec = variable->declaration;
    tp_goir_hoist(g, value ? value : spec->y);
    if (value) {
        tp_goir_copy(g, tp_goir_variable(g, variable), tp_goir_locate(g, value));
    } else {
        const go_operand *next = tp_goir_operands(g, spec->y).at;
        GO_EACH(name, spec->list)
            tp_goir_store(g, tp_goir_variable(g, name->object),
                          tp_goir_coerce(g, *next++, name->object->type));
    }
    tp_build_return(g->b, NULL, 0);
}

/* Whether `package` imports, directly or not, one that is still waiting. */
static bool must_wait(go_program *p, const go_package *package, tp_map *seen) {
    go_check_depth(p->go, 0);
    TP_EACH(file, package->files) {
        TP_EACH(import, (*file)->imports) {
            const go_package *other = (*import)->imported;
            if (other && !tp_map_entry_for(seen, p->arena, &other, sizeof other)->number++ &&
                (tp_go_table_get(&p->known, other, NULL) || must_wait(p, other, seen)))
                return true;
        }
    }
    return false;
}

/* As the specification says: the first by path of those whose imports are done. */
static go_package *take_next_package(go_program *p) {
    go_package **best = NULL;
    TP_EACH(package, p->packages)
        if ((!best || strcmp((*package)->path, (*best)->path) < 0) &&
            !must_wait(p, *package, &(tp_map){}))
            best = package;
    best = best ? best : p->packages.at;
    go_package *taken = *best;
    *best = p->packages.at[--p->packages.count];
    *go_known(p, taken, NULL) = NULL;
    return taken;
}

void tp_goir_startup(go_program *p) {
    TP_VEC(tp_func *) steps = {};
    while (p->packages.count) {
        go_package *package = take_next_package(p);
        go_objects order = tp_go_initialisation_order(p->c, package);
        TP_EACH(variable, order)
            if (tp_go_table_get(&p->known, *variable, p))
                TP_PUSH(p->arena, &steps, tp_go_table_get(&p->known, *variable, p));
        TP_EACH(object, package->objects)
            if ((*object)->global && is_init(*object) && tp_go_table_get(&p->known, *object, NULL))
                TP_PUSH(p->arena, &steps, tp_go_table_get(&p->known, *object, NULL));
    }
    go_builder g = tp_goir_open(p, &(go_job){.fn = p->startup}, p->arena);
    if (steps.count) {
        tp_value started =
            global_address(&g, tp_goir_new_global(p, "runtime.started", basic(&g, TP_BOOL)), NULL);
        tp_block done = begin_if(&g, op1(&g, TP_OP_NOT, tp_build_load(g.b, NULL, started)));
        tp_build_store(g.b, started, number(&g, TP_BOOL, true));
        TP_EACH(step, steps)
            tp_build_call(g.b, *step, NULL, 0);
        end_if(&g, done);
    }
    tp_build_return(g.b, NULL, 0);
    tp_goir_close(&g);
}
