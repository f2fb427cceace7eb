/* The queue of functions, their names, and what a program that is to run may not use. */
#include "ir/go/build/build.h"
#include "ir/go/load/load.h"
#include "types/base/clock.h"

#define FORMAT(p, ...) tp_arena_format((p)->arena, __VA_ARGS__)

void tp_goir_start(go_program *p, tp_go *go, tp_module *module, tp_arena *arena, go_package *root) {
    *p = (go_program){go,
                      go->checker,
                      go->ctx,
                      module,
                      arena,
                      root,
                      .runtime = tp_go_import(go, NULL, "tupelo/rt", 0),
                      .godebug = "",
                      .godebug_release = GO_LANGUAGE,
                      .blank = tp_label_get(go->ctx, NULL, "_", NULL, 0, false)};
    static const char tag[] = "tupelo:sealed";
    p->sealed = tp_label_get(go->ctx, NULL, "_", tag, sizeof tag - 1, false);
    if (!p->runtime)
        tp_go_give_up(go);
}

void tp_goir_invalid(go_program *p, uint32_t pos) {
    if (tp_go_status(p->go) == TP_OK)
        tp_error(p->ctx, p->c->saw_cgo ? TP_ERR_UNSUPPORTED : TP_ERR_INPUT, (tp_pos){pos},
                 p->c->saw_cgo ? "cgo is not supported" : "this uses an invalid declaration");
    tp_go_give_up(p->go);
}

const tp_type *tp_goir_lower(go_program *p, go_type *type, uint32_t pos) {
    const tp_type *found = tp_go_lower(p->c, type, pos);
    if (!found)
        tp_goir_invalid(p, pos);
    return found;
}

void tp_goir_refuse(go_program *p, uint32_t pos, const char *what, const char *name) {
    p->cannot_run = true;
    pos = p->origin ? p->origin : pos;
    void **said = p->must_run ? go_known(p, p, (void *)(uintptr_t)pos) : NULL;
    if (!said || *said)
        return;
    *said = p;
    tp_error(p->ctx, TP_ERR_UNSUPPORTED, (tp_pos){pos}, "%s not supported%s%s", what,
             name ? ": this reaches " : "", name ? name : "");
}

static bool imports_package(const go_file *file, const char *path) {
    TP_EACH(import, file->imports)
        if ((*import)->imported && !strcmp((*import)->imported->path, path))
            return true;
    return false;
}

bool tp_goir_refuse_linkname(go_program *p, const go_object *object) {
    if (p->alone || !imports_package(object->file, "unsafe"))
        return false;
    go_strings directives = tp_go_find_directives(p->go, object->file, "linkname", 0);
    TP_EACH(directive, directives) {
        size_t length = strcspn(*directive, " \t");
        if (length == object->name->length && !memcmp(*directive, object->name->text, length) &&
            ((*directive)[length] || object->kind == O_FUNC)) {
            tp_goir_refuse(p, object->pos, "//go:linkname is", object->name->text);
            return true;
        }
    }
    return false;
}

const char *tp_goir_type_name(go_program *p, go_type *type, tp_type_style style) {
    size_t length;
    const char *text = tp_type_format(p->ctx, tp_goir_lower(p, type, p->origin), style, &length);
    if (!text)
        tp_go_give_up(p->go);
    return tp_arena_string(p->arena, text, length);
}

tp_global *tp_goir_new_global(go_program *p, const char *name, const tp_type *type) {
    tp_map_entry *entry = tp_map_find(&p->module->global_names, name, strlen(name));
    tp_global *global = tp_global_new(
        p->module, entry ? FORMAT(p, "%s#%u", name, p->module->globals.count) : name, type, false);
    if (!global)
        tp_go_give_up(p->go);
    return global;
}

static tp_signature signature_of(go_program *p, tp_arena *arena, const tp_type *first,
                                 go_type *signature, uint32_t pos) {
    size_t extra = first != NULL;
    tp_param *all = TP_NEW(arena, tp_param, signature->count + 1);
    all[0].type = first;
    for (uint32_t i = 0; i < signature->count; i++)
        all[extra + i].type = tp_goir_lower(p, signature->parts[i], pos);
    return (tp_signature){all, extra + signature->split, all + extra + signature->split,
                          go_result_count(signature)};
}

static tp_func *enqueue(go_program *p, go_job job) {
    if (!job.fn)
        tp_go_give_up(p->go);
    job.origin = p->origin;
    TP_PUSH(p->arena, &p->jobs, job);
    return job.fn;
}

tp_func *tp_goir_queue(go_program *p, go_job job, const char *name, const tp_type *first,
                       go_type *signature) {
    TP_SCRATCH(scratch, &p->ctx->heap);
    if (!job.fn)
        job.fn = tp_func_new_private(p->module, name,
                                     signature_of(p, &scratch, first, signature, p->origin));
    return enqueue(p, job);
}

static const char *name_of(go_program *p, const go_object *function, go_type **args) {
    const go_package *package = function->file->package;
    const go_node *receiver = function->declaration->list;
    TP_TEXT(name, &p->ctx->heap);
    if (package != p->root || !strcmp(package->path, "main"))
        tp_text_format(&name, "%s.", package == p->runtime ? "runtime" : package->path);
    if (receiver) {
        const go_type *base = function->pointer_receiver ? go_elem(receiver->type) : receiver->type;
        tp_text_format(&name, function->pointer_receiver ? "(*%s)." : "%s.",
                       base->object->name->text);
    }
    tp_text_add(&name, function->name->text);
    for (uint32_t i = 0; i < function->param_count; i++)
        tp_text_format(&name, "%c%s%s", i ? ',' : '[', tp_goir_type_name(p, args[i], TP_STYLE_LINK),
                       i + 1 == function->param_count ? "]" : "");
    return tp_arena_string(p->arena, name.at,
                           name.length < 500 ? name.length : strcspn(name.at, "["));
}

static tp_param *name_params(tp_param *param, const go_node *fields) {
    for (; fields; fields = fields->next, param++)
        param->name =
            fields->y && strcmp(fields->y->name->text, "_") != 0 ? fields->y->name->text : NULL;
    return param;
}

static bool is_errno_method(const go_object *function) {
    const go_node *receiver = function->declaration->list;
    return receiver && !function->pointer_receiver &&
           !strcmp(receiver->type->object->name->text, "Errno");
}

/* Why a function cannot run, as the subject of "not supported", or NULL. */
static const char *find_unsupported_reason(go_program *p, const go_object *function) {
    go_package *package = function->file->package;
    const char *path = package->path;
    if (package->origin != GO_STANDARD) {
        if (function->declaration->body || tp_goir_refuse_linkname(p, function) ||
            !tp_go_has_assembly(p->go, package))
            return NULL;
        TP_PUSH(p->arena, &p->assembly_packages, package);
        return "assembly is";
    }
    if (function->file->overlay ||
        (package == p->root && function->declaration->body && !p->must_run))
        return NULL;
    if (!strcmp(path, "reflect") || !strcmp(path, "internal/reflectlite"))
        return "reflection is";
    if (!strcmp(path, "os") || (!strcmp(path, "syscall") && !is_errno_method(function)) ||
        (!strcmp(path, "time") && !function->declaration->body))
        return "system calls are";
    if (!strcmp(path, "runtime"))
        return "Go's own run time is";
    return function->declaration->body ? NULL : "a function of Go's run time or in assembly is";
}

/* A function without a body is one that another file defines, or that is bound later. */
static tp_func *declare_external(go_program *p, const go_object *function, const char *name,
                                 tp_signature signature, bool is_bindable) {
    bool users = is_bindable && function->file->package->origin != GO_STANDARD &&
                 !function->declaration->body && !function->declaration->list;
    name = users ? function->name->text : name;
    tp_func *fn = tp_module_find(p->module, name);
    if (!fn || !users)
        fn = fn ? tp_func_new_private(p->module, name, signature)
                : tp_func_new(p->module, name, signature);
    if (!fn)
        tp_go_give_up(p->go);
    bool same = fn->signature.param_count == signature.param_count &&
                fn->signature.result_count == signature.result_count;
    for (size_t i = 0; same && i < signature.param_count + signature.result_count; i++) {
        const tp_param *theirs = i < signature.param_count
                                     ? &fn->signature.params[i]
                                     : &fn->signature.results[i - signature.param_count];
        same = tp_same(tp_underlying_of(theirs->type), tp_underlying_of(signature.params[i].type));
    }
    if (!same) {
        tp_error(p->ctx, TP_ERR_INPUT, (tp_pos){function->pos},
                 "another file defines %s with other parameters or results", name);
        tp_go_give_up(p->go);
    }
    fn->pos = fn->pos.id ? fn->pos : (tp_pos){function->pos};
    return fn;
}

/* Package tupelo/rt marks its fast paths `//go:inline always`, and slow ones `//go:inline never`.
 */
static uint32_t get_inlining_flags(go_program *p, const go_object *function) {
    if (function->file->package != p->runtime)
        return 0;
    go_strings modes =
        tp_go_find_directives(p->go, function->file, "inline", function->declaration->start);
    return !modes.count                     ? 0
           : !strcmp(modes.at[0], "always") ? TP_FUNC_ALWAYS_INLINE
                                            : TP_FUNC_NO_INLINE;
}

tp_func *tp_goir_function(go_program *p, go_object *function, go_type **args) {
    go_checker *c = p->c;
    go_type *type = go_resolve(c, function),
            *key = function->param_count ? tp_go_tuple(c, args, function->param_count)->canonical
                                         : NULL;
    tp_func *fn = tp_go_table_get(&p->known, function, key);
    if (fn)
        return fn;
    if (type->flags & G_INVALID)
        tp_goir_invalid(p, function->pos);
    if (key)
        tp_go_count_instance(p->go, function->pos);
    args = key ? key->parts : NULL;
    const go_node *node = function->declaration;
    const go_package *package = function->file->package;
    TP_SCRATCH(scratch, &p->ctx->heap);
    const tp_type *receiver =
        node->list
            ? tp_goir_lower(p, tp_go_apply(c, function, args, node->list->type), function->pos)
            : NULL;
    tp_signature signature =
        signature_of(p, &scratch, receiver, tp_go_apply(c, function, args, type), function->pos);
    name_params(name_params(name_params((tp_param *)signature.params, node->list), node->x->list),
                node->x->y);

    const char *name = name_of(p, function, args),
               *fault = p->alone ? NULL : find_unsupported_reason(p, function);
    if (fault)
        tp_goir_refuse(p, function->pos, fault, name);
    /* Packages that are built one by one share each instance, which the first to need it builds. */
    void **built = p->alone && key ? tp_go_table_at(p->go, &c->instances, function, key) : NULL;
    bool elsewhere = p->alone && (built ? *built != NULL : package != p->root);
    elsewhere |= !p->alone && !p->must_run && p->cannot_run && package->origin == GO_STANDARD &&
                 package != p->runtime;
    if (built)
        *built = function;
    if (fault || elsewhere || !node->body) {
        fn = declare_external(p, function, name, signature,
                              !fault && !(p->alone && package != p->root));
    } else {
        bool taken = tp_module_find(p->module, name);
        fn = enqueue(
            p, (go_job){JOB_BODY,
                        (taken ? tp_func_new_private : tp_func_new)(p->module, name, signature),
                        function, .args = args});
        fn->flags = p->alone ? 0 : TP_FUNC_PRIVATE | get_inlining_flags(p, function);
        fn->pos.id = function->pos;
    }
    *go_known(p, fn, p) = function->file->package;
    return *go_known(p, function, key) = fn;
}

go_object *tp_goir_runtime_member(go_program *p, const char *name) {
    go_object *member = go_member(p->c, p->runtime, go_name_of(p->go, name));
    go_resolve(p->c, member);
    return member;
}

static void run_job(go_program *p, go_job job, tp_arena *syntax) {
    TP_SCRATCH(scratch, &p->ctx->heap);
    if (job.kind == JOB_BODY && !job.func) {
        size_t reports = p->ctx->reports.count;
        job.func = tp_go_check_function(p->c, job.object, syntax);
        if (!job.func || p->ctx->reports.count > reports)
            tp_goir_invalid(p, job.object->pos);
    }
    double start = tp_read_clock_seconds();
    p->origin = job.origin;
    p->go->nodes = &scratch;
    go_builder g = tp_goir_open(p, &job, &scratch);
    (job.kind <= JOB_GUARDED       ? tp_goir_body
     : job.kind == JOB_INITIALISER ? tp_goir_initialiser
                                   : tp_goir_wrapper)(&g);
    tp_goir_close(&g);
    p->go->nodes = &p->go->arena;
    p->c->build_seconds += tp_read_clock_seconds() - start;
}

/* A function's literals are built before its syntax is freed. */
void tp_goir_drain(go_program *p) {
    while (p->jobs.count) {
        TP_SCRATCH(syntax, &p->ctx->heap);
        go_job job = p->jobs.at[--p->jobs.count];
        uint32_t first = p->jobs.count;
        run_job(p, job, &syntax);
        for (uint32_t i = first; i < p->jobs.count;) {
            job = p->jobs.at[i];
            if (job.func)
                p->jobs.at[i] = p->jobs.at[--p->jobs.count], run_job(p, job, &syntax);
            else
                i++;
        }
    }
}
