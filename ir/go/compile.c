/* Go programs and packages as modules of SSA. */
#include "ir/go/build/build.h"
#include "ir/go/load/load.h"
#include "types/base/clock.h"

typedef TP_VEC(go_package *) go_packages;

/* Lists a package after all that it imports from outside GOROOT. */
static void gather(tp_go *go, go_package *package, go_packages *all) {
    go_check_depth(go, 0);
    TP_EACH(known, *all)
        if (*known == package)
            return;
    TP_EACH(import, package->imports)
        if ((*import)->origin != GO_STANDARD)
            gather(go, *import, all);
    TP_PUSH(&go->arena, all, package);
}

static bool is_root(const go_object *object) {
    return object->kind == O_FUNC && object->global && !object->hidden && !object->param_count &&
           object->declaration->body && strcmp(object->name->text, "init") != 0 &&
           strcmp(object->name->text, "_") != 0;
}

static void add_every_function(go_program *p) {
    TP_EACH(object, p->root->objects)
        if ((*object)->kind == O_FUNC && !(go_resolve(p->c, *object)->flags & G_INVALID) &&
            is_root(*object))
            tp_goir_function(p, *object, NULL)->flags = 0;
}

/* An entry such as Sum[float64] or T.M is a function of that name which calls it. */
static void add_expression(go_program *p, const char *entry) {
    const tp_source *source;
    go_place place = tp_go_move_to(p->c, p->root->files.at[0], NULL);
    go_node *node = tp_source_add(p->ctx, "--func", entry, strlen(entry), &source)
                        ? NULL
                        : tp_go_parse_expression(p->go, source);
    if (node && tp_go_value(p->c, node) &&
        (node->mode != M_VALUE || node->type->kind != TP_FUNC || node->kind == N_FUNC_LIT ||
         node->kind == N_CALL))
        tp_go_reject(p->c, node, "%X is not a function", node);
    tp_go_move_back(p->c, place);
    tp_go_run_tasks(p->c);
    if (tp_go_status(p->go) != TP_OK)
        tp_go_give_up(p->go);
    go_node *name = tp_go_generic_name(node);
    go_job job = {JOB_ENTRY, .call.signature = node->type};
    if (name->kind == N_SELECTOR && name->selection) {
        job.receiver = name->x->type, job.label = name->selection->label;
    } else {
        job.call.callee = name->object;
        job.call.fn = tp_goir_function(p, name->object, name->type_arguments);
    }
    if (!strcmp(p->root->path, "main") && strncmp(entry, "main.", 5) != 0)
        entry = tp_arena_format(p->arena, "main.%s", entry);
    tp_func *same = tp_module_find(p->module, entry);
    (same ? same : tp_goir_queue(p, job, entry, NULL, node->type))->flags = 0;
}

static void add_entry(go_program *p, const char *entry) {
    size_t length = p->root->name->length;
    const char *bare = !strncmp(entry, p->root->name->text, length) && entry[length] == '.'
                           ? entry + length + 1
                           : entry;
    go_object *function = go_member(p->c, p->root, go_name_of(p->go, bare));
    if (function)
        go_resolve(p->c, function);
    if (function && is_root(function) && (bare == entry || !strcmp(p->root->path, "main"))) {
        tp_goir_function(p, function, NULL)->flags = 0;
    } else if (function || strpbrk(entry, ".[")) {
        add_expression(p, entry);
    } else if (!tp_module_find(p->module, entry)) {
        /* The caller will not find it, and can then say what there is. */
        p->must_run = false;
        add_every_function(p);
    }
}

/* A later setting wins, so //go:debug lines override go.mod. */
static void find_godebug(go_program *p) {
    const go_build_list *list = tp_go_get_build_list(p->go);
    go_strings settings = list->godebug;
    settings.capacity = settings.count;
    TP_EACH(file, p->root->files) {
        go_strings lines =
            tp_go_find_directives(p->go, *file, "debug", (*file)->package_name->start);
        TP_EACH(line, lines)
            TP_PUSH(p->arena, &settings, *line);
    }
    p->godebug_release = list->language ? list->language : GO_LANGUAGE;
    TP_EACH(setting, settings) {
        if (!strncmp(*setting, "default=", 8) && tp_go_parse_release(*setting + 8))
            p->godebug_release = tp_go_parse_release(*setting + 8);
        p->godebug = tp_arena_format(p->arena, "%s,%s", p->godebug, *setting);
    }
}

static void end_program(go_program *p) {
    tp_go_table_free(p->go, &p->known);
}

/* Adds the directories of the packages whose assembly it reaches to `assembly_directories`. */
static void build_program(tp_go *go, tp_module *module, go_package *root, go_packages all,
                          const tp_load_options *options, go_strings *assembly_directories) {
    TP_EACH(package, all)
        if ((*package)->origin != GO_STANDARD)
            tp_go_check_package(go->checker, *package);
    if (tp_go_status(go) != TP_OK)
        return;
    TP_SCRATCH(scratch, &go->ctx->heap);
    go_program p;
    tp_goir_start(&p, go, module, &scratch, root);
    p.must_run = !options->inspect;
    p.names_values = options->names_values;
    find_godebug(&p);
    p.startup = tp_func_new_private(module, "runtime.start", (tp_signature){});
    if (options->entry)
        add_entry(&p, options->entry);
    else
        add_every_function(&p);
    TP_EACH(package, all)
        if ((*package)->origin != GO_STANDARD)
            tp_goir_initialise_package(&p, *package);
    do
        tp_goir_drain(&p);
    while (tp_goir_spread(&p));
    tp_goir_check_file_methods(&p);
    tp_goir_check_tasks(&p);
    tp_goir_fill_descriptors(&p);
    tp_goir_startup(&p);
    tp_go_lower_pending(go->checker);
    TP_EACH(package, p.assembly_packages)
        TP_PUSH(&go->arena, assembly_directories, (*package)->directory);
    end_program(&p);
}

/* One attempt to load a program. */
typedef struct program_load {
    const char *const *paths;
    size_t path_count;
    const tp_load_options *options;
    tp_map portable_packages; /* as in tp_go; it lasts from attempt to attempt */
    tp_arena *arena;
    bool has_assembly;
} program_load;

static go_package *read_root(tp_go *go, const char *const *paths, size_t count) {
    size_t length = strlen(paths[0]);
    go_strings matched = {};
    if (length > 3 && tp_same_but_for_case(paths[0] + length - 3, ".go")) {
        go->directory = tp_go_parent(go, paths[0]);
        return tp_go_read_files(go, paths, count);
    }
    if (tp_go_expand(go, paths[0], &matched) && (matched.count > 1 || count > 1)) {
        tp_error(go->ctx, TP_ERR_USAGE, TP_NO_POS, "a program is one package, but %s is not",
                 paths[0]);
        return NULL;
    }
    return matched.count ? tp_go_import(go, NULL, matched.at[0], 0) : NULL;
}

/* If `stops_at_assembly` and a package has some, it returns before it has made any type. */
static tp_status load(tp_go *go, tp_module *module, program_load *attempt, bool stops_at_assembly,
                      go_strings *assembly_directories) {
    GO_ENTER_STATUS(go);
    go->with_overlay = true;
    go->portable_packages = attempt->portable_packages;
    go_package *root = read_root(go, attempt->paths, attempt->path_count);
    go_packages all = {};
    if (root)
        gather(go, root, &all);
    attempt->has_assembly = false;
    TP_EACH(package, all)
        attempt->has_assembly |= stops_at_assembly && (*package)->origin != GO_STANDARD &&
                                 tp_go_has_assembly(go, *package);
    if (root && !attempt->has_assembly)
        build_program(go, module, root, all, attempt->options, assembly_directories);
    return tp_go_status(go);
}

typedef struct trial_context {
    tp_universe *universe;
    tp_context *ctx;
} trial_context;

static void free_trial_context(trial_context *trial) {
    tp_context_free(trial->ctx);
    tp_universe_free(trial->universe);
}

/* A package's portable variant is taken only if the program reaches its assembly. That shows only
 * by building, so the program is built in a context of its own, whose diagnostics are dropped.
 * Returns true if it found another such package. */
static bool find_portable_packages(tp_context *ctx, program_load *attempt) {
    __attribute__((cleanup(free_trial_context))) trial_context trial = {};
    tp_context_options options = {.allocator = ctx->heap.allocator};
    if (tp_universe_new(tp_universe_arch(ctx->universe)->name, &options.allocator,
                        &trial.universe) != TP_OK)
        return false;
    options.universe = trial.universe;
    trial.ctx = tp_context_new(&options);
    tp_module *module = trial.ctx ? tp_module_new(trial.ctx) : NULL;
    tp_go *go = module ? tp_go_new(trial.ctx, attempt->options->go) : NULL;
    go_strings directories = {};
    if (go)
        load(go, module, attempt, false, &directories);
    TP_GUARD_HERE(ctx, false);
    size_t old_count = attempt->portable_packages.count;
    TP_EACH(directory, directories)
        tp_map_entry_for(&attempt->portable_packages, attempt->arena, *directory,
                         strlen(*directory));
    return attempt->portable_packages.count > old_count;
}

static tp_status load_once(tp_module *module, program_load *attempt, bool stops_at_assembly) {
    tp_go *go = tp_go_new(module->ctx, attempt->options->go);
    if (!go)
        return tp_context_status(module->ctx);
    tp_status status = load(go, module, attempt, stops_at_assembly, &(go_strings){});
    if (attempt->options->go_times)
        attempt->options->go_times->build_seconds += go->checker->build_seconds;
    tp_go_free(go);
    return status;
}

tp_status tp_go_load(tp_module *module, const char *const *paths, size_t count,
                     const tp_load_options *options) {
    if (!module || !count)
        return TP_ERR_USAGE;
    TP_SCRATCH(scratch, &module->ctx->heap);
    program_load attempt = {paths, count, options ? options : &(tp_load_options){},
                            .arena = &scratch};
    tp_status status = load_once(module, &attempt, true);
    if (status != TP_OK || !attempt.has_assembly)
        return status;
    while (find_portable_packages(module->ctx, &attempt))
        continue;
    return load_once(module, &attempt, false);
}

static void build_package(tp_go *go, tp_module *module, go_package *package) {
    go_checker *c = go->checker;
    if (package->origin == GO_STANDARD)
        tp_go_check_declarations(c, package);
    else
        tp_go_check_package(c, package);
    if (tp_go_status(go) != TP_OK)
        return;
    TP_SCRATCH(scratch, &go->ctx->heap);
    go_program p;
    tp_goir_start(&p, go, module, &scratch, package);
    p.alone = true;
    TP_EACH(object, package->objects)
        if ((*object)->kind == O_FUNC && (*object)->param_count && !(*object)->hidden)
            tp_go_check_function(c, *object, &go->arena);
    add_every_function(&p);
    tp_goir_initialise_package(&p, package);
    tp_goir_drain(&p);
    if (package->origin == GO_STANDARD)
        tp_go_check_whole(c, package);
    end_program(&p);
}

tp_status tp_go_build_package(tp_go *go, tp_module *module, const char *path, tp_go_times *times) {
    GO_ENTER_STATUS(go);
    double start = tp_read_clock_seconds();
    go->checker->build_seconds = 0;
    go_package *package = tp_go_import(go, NULL, path, 0);
    if (package)
        build_package(go, module, package);
    else if (tp_go_status(go) == TP_OK)
        tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS, "package %s has errors", path);
    if (times) {
        times->build_seconds += go->checker->build_seconds;
        times->front_seconds += tp_read_clock_seconds() - start - go->checker->build_seconds;
    }
    return tp_go_status(go);
}
