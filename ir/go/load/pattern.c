/* Package patterns: std, import paths and directories, the last two with `...` as a wildcard. */
#include <fnmatch.h>

#include "ir/go/load/load.h"

typedef struct walk {
    tp_go *go;
    const char *glob;
    bool whole_goroot;
    go_strings *paths;
} walk;

/* `x/...` also matches x. */
static bool matches(const walk *w, const char *path) {
    size_t length = strlen(w->glob);
    return !fnmatch(w->glob, path, 0) ||
           (length > 2 && !strcmp(w->glob + length - 2, "/*") && strlen(path) == length - 2 &&
            !strncmp(w->glob, path, length - 2));
}

static const char *join(tp_go *go, const char *a, const char *b) {
    return tp_arena_format(&go->arena, "%s%s%s", a, *a ? "/" : "", b);
}

static void visit(const walk *w, const char *directory, const char *path) {
    tp_go *go = w->go;
    go_check_depth(go, 0);
    size_t fixed = strcspn(w->glob, "*"), length = strlen(path);
    if (strncmp(w->glob, path, length < fixed ? length : fixed) != 0)
        return;
    if (*path && matches(w, path) && tp_go_list_directory(go, directory, GO_LIST_SOURCES).count) {

        size_t reports = go->ctx->reports.count;
        if (tp_go_import(go, NULL, path, GO_QUIETLY) || go->ctx->reports.count > reports)
            TP_PUSH(&go->arena, w->paths, path);
    }
    go_strings names = tp_go_list_directory(go, directory, GO_LIST_DIRECTORIES);
    TP_EACH(name, names) {
        const char *inner = join(go, directory, *name), *inner_path = join(go, path, *name);
        /* builtin is documentation, and runtime/cgo is nothing without cgo. */
        bool skipped = !strcmp(*name, "testdata") ||
                       (!w->whole_goroot && !strcmp(*name, "vendor")) ||
                       !strcmp(inner_path, "builtin") || !strcmp(inner_path, "runtime/cgo");
        if (!skipped && !tp_go_is_file(join(go, inner, "go.mod")))
            visit(w, inner, inner_path);
    }
}

static const char *glob_of(tp_go *go, const char *pattern) {
    TP_TEXT(glob, &go->ctx->heap);
    tp_text_add(&glob, "");
    for (const char *at = pattern; *at; at++) {
        bool wildcard = !strncmp(at, "...", 3);
        if (strchr("*?[\\", *at))
            tp_text_char(&glob, '\\');
        tp_text_char(&glob, wildcard ? '*' : *at);
        at += wildcard ? 2 : 0;
    }
    return tp_arena_string(&go->arena, glob.at, glob.length);
}

static const char *inside(const char *directory, const char *root) {
    size_t length = root ? strlen(root) : 0;
    return root && !strncmp(directory, root, length) &&
                   (!directory[length] || directory[length] == '/')
               ? directory + length
               : NULL;
}

/* The import path of a directory in GOROOT or the workspace, or NULL. */
static const char *path_of(tp_go *go, const char *directory) {
    const go_build_list *list = tp_go_get_build_list(go);
    const go_module *best = NULL;
    for (size_t i = 0; i < list->modules.count; i++) {
        const go_module *module = list->modules.at[i];
        if (!module->version && inside(directory, module->directory) &&
            (!best || inside(module->directory, best->directory)))
            best = module;
    }
    if (!best)
        return NULL;
    const char *rest = inside(directory, best->directory);
    return !strcmp(best->path, "std") ? rest + (*rest == '/')
                                      : tp_arena_format(&go->arena, "%s%s", best->path, rest);
}

static bool expand_directory(tp_go *go, const char *pattern, go_strings *paths) {
    const char *wildcard = strstr(pattern, "...");
    const char *slash = wildcard ? memrchr(pattern, '/', (size_t)(wildcard - pattern)) : NULL;
    const char *given =
        slash ? tp_arena_string(&go->arena, pattern, (size_t)(slash - pattern)) : pattern;
    const char *directory =
        tp_go_real_path(go, *pattern == '/' ? given : join(go, go->pattern_base, given));
    if (!directory)
        return false;
    /* A directory in another module is read in that module, if none has been used yet. */
    if (!go->build_list)
        go->directory = directory;
    const char *path = path_of(go, directory);

    path = path ? path : tp_arena_format(&go->arena, "_%s", directory);
    walk w = {go, glob_of(go, slash ? join(go, path, slash + 1) : path), false, paths};
    visit(&w, directory, path);
    return true;
}

bool tp_go_expand(tp_go *go, const char *pattern, go_strings *paths) {
    size_t before = paths->count;
    bool standard = !strcmp(pattern, "std");
    if (*pattern == '/' || (*pattern == '.' && strncmp(pattern, "...", 3) != 0)) {
        expand_directory(go, pattern, paths);
    } else if (standard || strstr(pattern, "...")) {
        walk w = {go, standard ? "*" : glob_of(go, pattern), standard, paths};
        const go_build_list *list = standard ? NULL : tp_go_get_build_list(go);
        for (size_t i = 0; list && i < list->modules.count; i++) {
            const go_module *module = list->modules.at[i];
            const char *path = module->path;
            size_t fixed = strcspn(w.glob, "*"), length = strlen(path);
            const char *directory = strncmp(w.glob, path, length < fixed ? length : fixed)
                                        ? NULL
                                        : tp_go_find_in_modules(go, path, &module);
            if (directory)
                visit(&w, directory, path);
        }
        if (paths->count == before && tp_go_root(go))
            visit(&w, join(go, tp_go_root(go), "src"), "");
    } else {
        const go_package *package = tp_go_import(go, NULL, pattern, 0);
        if (package)
            TP_PUSH(&go->arena, paths, package->path);
        return package;
    }
    if (paths->count == before)
        tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS, "no packages match %s%s", pattern,
                 standard ? ": set GOROOT, or put go on PATH" : "");
    return paths->count > before;
}
