/* The build list: the main modules, and the version and directory of each module that they need, by
 * minimal version selection or from vendor/modules.txt. See https://go.dev/ref/mod. */
#include "ir/go/load/modfile.h"

enum {
    DEFAULT_MODULE_LANGUAGE = 16, /* of a go.mod without a go line */
    DEFAULT_WORKSPACE_LANGUAGE = 18,
    FIRST_VENDORING_LANGUAGE = 14, /* from which vendor/ is used if it exists */
    /* From this one on a go.mod lists every module that its packages need, so the requirements of
     * its dependencies' dependencies are pruned. */
    FIRST_PRUNED_LANGUAGE = 17,
};

typedef struct requirement {
    const char *path, *version;
    bool is_unpruned; /* it was reached through a go.mod that is not pruned */
} requirement;

typedef struct resolver {
    tp_go *go;
    go_build_list *list;
    go_directives main_lines; /* of go.work and then of each main go.mod */
    uint32_t workspace_line_count;
    TP_VEC(requirement) queue;
    tp_map visited;
} resolver;

static go_module *intern_module(resolver *r, const char *path) {
    tp_arena *arena = &r->go->arena;
    tp_map_entry *entry = tp_map_entry_for(&r->list->by_path, arena, path, strlen(path));
    if (!entry->pointer) {
        entry->pointer = TP_COPY(arena, (&(go_module){.path = path, .version = ""}), 1);
        TP_PUSH(arena, &r->list->modules, entry->pointer);
    }
    return entry->pointer;
}

/* A capital is written as ! and the small letter, for file systems that ignore case. */
static const char *escape_case(tp_go *go, const char *text) {
    TP_TEXT(escaped, &go->ctx->heap);
    tp_text_add(&escaped, "");
    for (; *text; text++) {
        if (*text >= 'A' && *text <= 'Z')
            tp_text_format(&escaped, "!%c", *text | 0x20);
        else
            tp_text_char(&escaped, *text);
    }
    return tp_arena_string(&go->arena, escaped.at, escaped.length);
}

/* replace PATH [VERSION] => DIRECTORY | PATH VERSION. One in go.work wins, and then one that names
 * the version. */
static const go_directive *find_replacement(const resolver *r, const char *path,
                                            const char *version) {
    const go_directive *best = NULL;
    int best_rank = 0;
    TP_EACH(line, r->main_lines) {
        if (!tp_go_directive_is(line, "replace", 4) || strcmp(line->words[1], path) != 0)
            continue;
        bool has_version = strcmp(line->words[2], "=>") != 0;
        int rank = 1 + has_version + 2 * (line < r->main_lines.at + r->workspace_line_count);
        if (rank > best_rank &&
            (!has_version || (line->count > 4 && !strcmp(line->words[2], version))))
            best = line, best_rank = rank;
    }
    return best;
}

typedef struct module_location {
    const char *directory, *modfile;
} module_location;

/* The cache may have the go.mod of a version without its source. */
static module_location locate_module(const resolver *r, const char *path, const char *version) {
    tp_go *go = r->go;
    const go_directive *replacement = find_replacement(r, path, version);
    if (replacement) {
        size_t target = strcmp(replacement->words[2], "=>") ? 4 : 3;
        path = replacement->words[target];
        version = target + 1 < replacement->count ? replacement->words[target + 1] : NULL;
    }
    if (!version) {
        const char *directory = tp_go_resolve_path(go, replacement->directory, path);
        return (module_location){directory, GO_FORMAT(go, "%s/go.mod", directory)};
    }
    const char *cache = tp_go_get_module_cache(go);
    path = escape_case(go, path);
    version = escape_case(go, version);
    const char *directory = GO_FORMAT(go, "%s/%s@%s", cache, path, version),
               *modfile = GO_FORMAT(go, "%s/cache/download/%s/@v/%s.mod", cache, path, version);
    return (module_location){
        directory, tp_go_is_file(modfile) ? modfile : GO_FORMAT(go, "%s/go.mod", directory)};
}

static bool is_excluded(const resolver *r, const char *path, const char *version) {
    TP_EACH(line, r->main_lines)
        if (tp_go_directive_is(line, "exclude", 3) && !strcmp(line->words[1], path) &&
            !strcmp(line->words[2], version))
            return true;
    return false;
}

/* Raises the selected versions. If `follows`, the required modules' own go.mod files are queued. */
static void add_requirements(resolver *r, go_directives lines, bool follows, bool is_unpruned) {
    TP_EACH(line, lines) {
        if (!tp_go_directive_is(line, "require", 3) ||
            is_excluded(r, line->words[1], line->words[2]))
            continue;
        go_module *module = intern_module(r, line->words[1]);
        if (module->version && tp_go_compare_versions(line->words[2], module->version) > 0)
            module->version = line->words[2];
        if (follows)
            TP_PUSH(&r->go->arena, &r->queue, {line->words[1], line->words[2], is_unpruned});
    }
}

static void load_queued_requirements(resolver *r) {
    tp_go *go = r->go;
    while (r->queue.count) {
        requirement next = r->queue.at[--r->queue.count];
        const char *key = GO_FORMAT(go, "%s@%s %d", next.path, next.version, next.is_unpruned);
        if (tp_map_entry_for(&r->visited, &go->arena, key, strlen(key))->number++)
            continue;
        module_location location = locate_module(r, next.path, next.version);
        /* A workspace's modules often require unpublished versions of each other. */
        if (!tp_go_is_file(location.modfile) && !tp_go_is_directory(location.directory) &&
            intern_module(r, next.path)->version)
            r->list->missing_module = GO_FORMAT(go, "%s@%s", next.path, next.version);
        go_directives lines = tp_go_read_directives(go, location.modfile);
        bool is_unpruned = next.is_unpruned || tp_go_find_language(lines, DEFAULT_MODULE_LANGUAGE) <
                                                   FIRST_PRUNED_LANGUAGE;
        add_requirements(r, lines, is_unpruned, is_unpruned);
    }
}

/* In a workspace, one module may raise the version that another lists, and the requirements of that
 * version then count too. */
static void load_raised_versions(resolver *r) {
    for (size_t old_count = 0; old_count != r->visited.count;) {
        old_count = r->visited.count;
        TP_EACH(line, r->main_lines) {
            if (!tp_go_directive_is(line, "require", 3))
                continue;
            const go_module *module = intern_module(r, line->words[1]);
            if (module->version && *module->version)
                TP_PUSH(&r->go->arena, &r->queue, {module->path, module->version, false});
        }
        load_queued_requirements(r);
    }
}

static void locate_selected_modules(resolver *r) {
    TP_EACH(each, r->list->modules) {
        go_module *module = *each;
        if (!module->version)
            continue;
        module_location location = locate_module(r, module->path, module->version);
        module->directory = location.directory;
        module->modfile = location.modfile;
    }
}

/* "# PATH VERSION [=> ...]", and then "## explicit; go 1.N". */
static void read_vendor_list(resolver *r, const char *root) {
    tp_go *go = r->go;
    go_module *module = NULL;
    for (const char *line = tp_go_read_text(go, GO_FORMAT(go, "%s/vendor/modules.txt", root));
         line && *line; line = tp_go_next_line(line)) {
        const char *text = tp_arena_string(&go->arena, line, strcspn(line, "\r\n"));
        if (module && !strncmp(text, "## ", 3) && strstr(text, "go 1."))
            module->language = tp_go_parse_release(strstr(text, "go 1.") + 3);
        if (strncmp(text, "# ", 2) != 0)
            continue;
        const char *version = strchrnul(text += 2, ' ');
        module = intern_module(r, tp_arena_string(&go->arena, text, version - text));
        if (!module->version || strncmp(version, " v", 2) != 0) {
            module = NULL;
            continue;
        }
        module->version = tp_arena_string(&go->arena, version + 1, strcspn(version + 1, " "));
        module->directory = GO_FORMAT(go, "%s/vendor/%s", root, module->path);
        module->language = DEFAULT_MODULE_LANGUAGE;
    }
}

static bool uses_vendor(tp_go *go, const char *root, int language, bool is_workspace) {
    const char *mode = tp_go_get_flag(go, "mod");
    if (mode && *mode)
        return !strcmp(mode, "vendor");
    const char *list = tp_go_read_text(go, GO_FORMAT(go, "%s/vendor/modules.txt", root));
    return list && language >= FIRST_VENDORING_LANGUAGE &&
           !strncmp(list, "## workspace", strlen("## workspace")) == is_workspace;
}

static void add_main_module(resolver *r, const char *directory) {
    const char *modfile = GO_FORMAT(r->go, "%s/go.mod", directory);
    go_directives lines = tp_go_read_directives(r->go, modfile);
    TP_EACH(line, lines) {
        TP_PUSH(&r->go->arena, &r->main_lines, *line);
        if (tp_go_directive_is(line, "module", 2))
            *intern_module(r, line->words[1]) =
                (go_module){line->words[1], NULL, directory, modfile,
                            tp_go_find_language(lines, DEFAULT_MODULE_LANGUAGE)};
    }
}

/* The go command insists that a single pruned go.mod list the selected versions, so it needs no
 * other. */
static void select_versions(resolver *r, bool is_workspace) {
    for (uint32_t i = 0, main_count = r->list->modules.count; i < main_count; i++) {
        const go_module *module = r->list->modules.at[i];
        bool is_unpruned = module->language < FIRST_PRUNED_LANGUAGE;
        add_requirements(r, tp_go_read_directives(r->go, module->modfile),
                         is_workspace || is_unpruned, is_unpruned);
    }
    load_queued_requirements(r);
    if (is_workspace)
        load_raised_versions(r);
    locate_selected_modules(r);
}

static const char *find_enclosing_file(tp_go *go, const char *name) {
    for (const char *directory = tp_go_real_path(go, go->directory); directory;
         directory = directory[1] ? tp_go_parent(go, directory) : NULL)
        if (tp_go_is_file(GO_FORMAT(go, "%s/%s", directory, name)))
            return GO_FORMAT(go, "%s/%s", directory, name);
    return NULL;
}

static const char *find_workspace_file(tp_go *go) {
    const char *setting = tp_go_get_setting(go, "GOWORK");
    if (!setting || !strcmp(setting, "auto"))
        return find_enclosing_file(go, "go.work");
    if (!strcmp(setting, "off"))
        return NULL;
    if (*setting != '/' || !tp_go_is_file(setting)) {
        tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS,
                 "GOWORK is %s, expected off or the absolute path of a go.work file", setting);
        tp_go_give_up(go);
    }
    return setting;
}

const go_build_list *tp_go_get_build_list(tp_go *go) {
    if (go->build_list)
        return go->build_list;
    resolver r = {go, .list = TP_NEW(&go->arena, go_build_list, 1)};
    const char *workspace = find_workspace_file(go),
               *path = workspace ? workspace : find_enclosing_file(go, "go.mod");
    if (!path)
        return go->build_list = r.list;
    const char *root = tp_go_resolve_path(go, ".", tp_go_parent(go, path));
    go_directives lines = tp_go_read_directives(go, path);
    r.list->language = tp_go_find_language(lines, workspace ? DEFAULT_WORKSPACE_LANGUAGE
                                                            : DEFAULT_MODULE_LANGUAGE);
    TP_EACH(line, lines) {
        if (workspace)
            TP_PUSH(&go->arena, &r.main_lines, *line);
        if (tp_go_directive_is(line, "godebug", 2))
            TP_PUSH(&go->arena, &r.list->godebug, line->words[1]);
    }
    r.workspace_line_count = r.main_lines.count;
    TP_EACH(line, lines)
        if (workspace && tp_go_directive_is(line, "use", 2))
            add_main_module(&r, tp_go_resolve_path(go, root, line->words[1]));
    if (!workspace)
        add_main_module(&r, root);
    if (uses_vendor(go, root, r.list->language, workspace))
        read_vendor_list(&r, root);
    else
        select_versions(&r, workspace);
    return go->build_list = r.list;
}

/* The longest module path wins. A directory provides a package only if it has Go files. */
const char *tp_go_find_in_modules(tp_go *go, const char *path, const go_module **found) {
    const go_build_list *list = tp_go_get_build_list(go);
    const char *fallback = NULL;
    *found = NULL;
    for (const char *end = path + strlen(path); end; end = memrchr(path, '/', end - path)) {
        go_module *module = tp_map_get(&list->by_path, path, end - path);
        const char *directory =
            module && module->directory ? GO_FORMAT(go, "%s%s", module->directory, end) : NULL;
        if (!directory || !tp_go_is_directory(directory))
            continue;
        if (module->version && list->missing_module) {
            tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS,
                     "cannot select a version of %s: the go.mod of %s is not in the module cache; "
                     "run `go mod download`",
                     module->path, list->missing_module);
            tp_go_give_up(go);
        }
        if (!module->language)
            module->language = tp_go_find_language(tp_go_read_directives(go, module->modfile),
                                                   DEFAULT_MODULE_LANGUAGE);
        bool has_files = tp_go_list_directory(go, directory, GO_LIST_SOURCES).count;
        if (has_files || !fallback)
            *found = module, fallback = directory;
        if (has_files)
            break;
    }
    return fallback;
}
