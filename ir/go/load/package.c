/* Reading the files of a package. */
#include <dirent.h>
#include <stdlib.h>

#include "ir/go/check/check.h"
#include "ir/go/load/load.h"

static int order_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void tp_go_sort_strings(go_strings *strings) {
    if (strings->count)
        qsort(strings->at, strings->count, sizeof *strings->at, order_strings);
}

static bool read_entries(tp_go *go, DIR *open, const char *directory, go_listing listing,
                         go_strings *names) {
    TP_ON_HEAP_FAILURE(&go->ctx->heap, true) return false;
    for (const struct dirent *entry; (entry = readdir(open));) {
        const char *name = entry->d_name;
        bool is_directory =
            entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN &&
             tp_go_is_directory(tp_arena_format(&go->arena, "%s/%s", directory, name)));
        if (listing == GO_LIST_ALL ? strcmp(name, ".") != 0 && strcmp(name, "..") != 0
            : listing == GO_LIST_DIRECTORIES
                ? is_directory && *name != '.' && *name != '_'
                : !is_directory &&
                      tp_go_name_matches(go, name, listing == GO_LIST_SOURCES ? ".go" : ".s"))
            TP_PUSH(&go->arena, names, tp_arena_string(&go->arena, name, strlen(name)));
    }
    return true;
}

go_strings tp_go_list_directory(tp_go *go, const char *directory, go_listing listing) {
    go_strings names = {};
    DIR *open = opendir(directory);
    if (!open)
        return names;
    bool read = read_entries(go, open, directory, listing, &names);
    closedir(open);
    if (!read)
        tp_heap_fail(&go->ctx->heap);
    tp_go_sort_strings(&names);
    return names;
}

bool tp_go_has_assembly(tp_go *go, const go_package *package) {
    return package->directory &&
           tp_go_list_directory(go, package->directory, GO_LIST_ASSEMBLY).count;
}

static bool imports_c(const go_file *file) {
    for (const go_node *node = file->declarations; node && node->kind == N_IMPORT;
         node = node->next)
        if (!strncmp(node->x->text, "\"C\"", 3))
            return true;
    return false;
}

static void add_file(tp_go *go, go_package *package, const tp_source *source, bool constrained) {
    tp_go_get_tags(go);
    ((tp_source *)source)->is_library = package->origin != GO_USER;
    go_file *file = TP_NEW(&go->arena, go_file, 1);
    *file = (go_file){package, source,
                      .language = package->module ? package->module->language : GO_LANGUAGE};
    if (!tp_go_header_matches(go, package, source->text, &file->language) && constrained)
        return;
    if (!tp_go_parse_file(go, file, package->origin != GO_USER)) {
        package->failed = true;
        return;
    }
    go_name *name = file->package_name->name;
    bool lacks_cgo = constrained && imports_c(file) &&
                     (package->origin == GO_STANDARD || !tp_go_is_cgo_enabled(go));
    if (lacks_cgo || (constrained && !strcmp(name->text, "documentation")))
        return;
    if (name == go->blank || (package->name && package->name != name)) {
        tp_error(go->ctx, TP_ERR_INPUT, (tp_pos){file->package_name->start},
                 name == go->blank ? "invalid package name %s%s"
                                   : "package %s; expected package %s",
                 name->text, name == go->blank ? "" : package->name->text);
        package->failed = true;
        return;
    }
    package->name = name;
    TP_PUSH(&go->arena, &package->files, file);
}

static void read_file(tp_go *go, go_package *package, const char *path, bool constrained) {
    const tp_source *source;
    if (tp_source_read(go->ctx, path, &source) != TP_OK) {
        package->failed = true;
        return;
    }
    add_file(go, package, source, constrained);
    /* The bodies of most imported files are never needed. */
    if (package->origin != GO_USER)
        tp_source_shelve(go->ctx, source);
}

static void add_text(tp_go *go, go_package *package, const char *name, const char *text) {
    const tp_source *source;
    if (tp_source_add(go->ctx, name, text, strlen(text), &source) != TP_OK)
        tp_go_give_up(go);
    add_file(go, package, source, false);
}

static go_package *new_package(tp_go *go, const char *path, go_origin origin) {
    go_package *package = TP_NEW(&go->arena, go_package, 1);
    *package = (go_package){.path = path, .origin = origin, .loading = true};
    return package;
}

static go_package *collect(tp_go *go, go_package *package) {
    if (!package->failed && package->files.count)
        tp_go_collect(go->checker, package);
    tp_goir_mark_intrinsics(go->checker, package);
    package->loading = false;
    return package;
}

static const char *standard_directory(tp_go *go, const char *path) {
    const char *root = tp_go_root(go);
    const char *directory = root ? tp_arena_format(&go->arena, "%s/src/%s", root, path) : NULL;
    return directory && tp_go_is_directory(directory) ? directory : NULL;
}

static bool looks_standard(const char *path) {
    return !memchr(path, '.', strcspn(path, "/"));
}

static void locate(tp_go *go, go_package *package) {
    const char *path = package->path;
    const char *beside =
        go->source_root ? tp_arena_format(&go->arena, "%s/%s", go->source_root, path) : NULL;
    if (beside && tp_go_list_directory(go, beside, GO_LIST_SOURCES).count) {
        package->directory = beside;
    } else if (!strncmp(path, "_/", 2)) {
        package->directory = path + 1;
    } else if ((package->directory = tp_go_find_in_modules(go, path, &package->module))) {
        package->origin = package->module->version ? GO_DEPENDENCY : GO_USER;
    } else if (looks_standard(path) && (package->directory = standard_directory(go, path))) {
        package->origin = GO_STANDARD;
    }
}

static void read_package(tp_go *go, go_package *package) {
    bool always = !strcmp(package->path, "tupelo/rt");
    const go_overlay *overlay =
        go->with_overlay || always ? tp_go_overlay(package->path, NULL) : NULL;
    if (always)
        package->origin = GO_STANDARD;
    else
        locate(go, package);
    /* The overlay comes first, and its declarations hide those of the same name. */
    for (; overlay && package->origin == GO_STANDARD;
         overlay = tp_go_overlay(package->path, overlay))
        add_text(go, package, overlay->name, overlay->text);
    TP_EACH(file, package->files)
        (*file)->overlay = true;
    go_strings names = package->directory
                           ? tp_go_list_directory(go, package->directory, GO_LIST_SOURCES)
                           : (go_strings){};
    TP_EACH(name, names)
        read_file(go, package, tp_arena_format(&go->arena, "%s/%s", package->directory, *name),
                  true);
}

static bool is_valid_path(const char *path) {
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("!\"#$%&'()*,:;<=>?[\\]^`{|}\x7F", *at))
            return false;
    return *path && *path != '_' && *path != '/' && *path != '.' && !strstr(path, "/../");
}

/* A package under internal/ is for the tree that holds that directory. */
static bool may_import(const go_package *from, const go_package *package) {
    const char *path = package->path, *mark = strstr(path, "/internal");
    if (package->origin == GO_STANDARD && !strcmp(from->module->path, "cmd"))
        return true;
    if (package->origin == GO_STANDARD)
        return !mark && strncmp(path, "internal/", 9) != 0 && strcmp(path, "tupelo/rt") != 0;
    if (!mark || (mark[9] && mark[9] != '/') || !package->module || !from->module)
        return true;
    size_t length = (size_t)(mark - path);
    return !strncmp(from->path, path, length) && (!from->path[length] || from->path[length] == '/');
}

go_package *tp_go_import(tp_go *go, const go_package *from, const char *path, uint32_t pos) {
    go_check_depth(go, 0);
    if (from && from->origin == GO_STANDARD && !looks_standard(path))
        path = tp_arena_format(&go->arena, "%svendor/%s",
                               strncmp(from->path, "cmd/", 4) ? "" : "cmd/", path);
    tp_map_entry *entry = tp_map_entry_for(&go->packages, &go->arena, path, strlen(path));
    go_package *package = entry->pointer;
    bool cycle = package && package->loading;
    if (!package) {
        tp_arena *nodes = go->nodes;
        go->nodes = &go->arena;
        entry->pointer = package = new_package(go, entry->key, GO_USER);
        if (is_valid_path(path) || !from)
            read_package(go, package);
        collect(go, package);
        go->nodes = nodes;
    }
    const char *fault =
        cycle                   ? "import cycle through %s"
        : package->failed       ? NULL
        : !package->files.count ? package->directory ? "no Go files for this target in package %s"
                                  : !is_valid_path(path) ? "invalid import path \"%s\""
                                  : looks_standard(path) && !tp_go_root(go)
                                      ? "cannot find package %s: set GOROOT, or put go on PATH"
                                      : "cannot find package %s"
        : from && from->origin == GO_USER && from->module && !may_import(from, package)
            ? "use of internal package %s not allowed"
            : NULL;
    if (fault && pos != GO_QUIETLY)
        tp_error(go->ctx, TP_ERR_INPUT, (tp_pos){pos}, fault, path);
    return fault || package->failed ? NULL : package;
}

go_package *tp_go_read_files(tp_go *go, const char *const *paths, size_t count) {
    go_package *package = new_package(go, NULL, GO_USER);
    const char *directory = tp_go_real_path(go, go->directory);
    const go_build_list *list = tp_go_get_build_list(go);
    for (size_t i = 0; directory && i < list->modules.count; i++) {
        const go_module *module = list->modules.at[i];
        if (!module->version && !strncmp(directory, module->directory, strlen(module->directory)) &&
            strchr("/", directory[strlen(module->directory)]) &&
            (!package->module || strlen(module->directory) > strlen(package->module->directory)))
            package->module = module;
    }
    for (size_t i = 0; i < count; i++)
        read_file(go, package, paths[i], false);
    if (package->failed)
        return NULL;
    package->path = package->name->text;
    /* Its place in the module is not its path, so internal/ is not enforced. */
    package->module = NULL;
    return collect(go, package);
}

go_package *tp_go_package_of_text(tp_go *go, const char *name, const char *text) {
    go_package *package = new_package(go, name, GO_USER);
    add_text(go, package, name, text);
    return collect(go, package);
}
