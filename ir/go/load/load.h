/* Finding and reading packages. */
#ifndef TP_GO_LOAD_H
#define TP_GO_LOAD_H

#include "ir/go/front.h"

/* A release or language version is the N of go1.N. */
enum { GO_OLDEST_RELEASE = 16, GO_LANGUAGE = TP_GO_LATEST_RELEASE };

#define GO_FORMAT(go, ...) tp_arena_format(&(go)->arena, __VA_ARGS__)

typedef TP_VEC(const char *) go_strings;

static inline const char *tp_go_next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* path.c */

bool tp_go_is_directory(const char *path);
bool tp_go_is_file(const char *path);

/* An absolute path without links, or NULL if nothing is there. */
const char *tp_go_real_path(tp_go *go, const char *path);
const char *tp_go_parent(tp_go *go, const char *path);
const char *tp_go_resolve_path(tp_go *go, const char *directory, const char *path);

/* environment.c. Each string is NULL if there is none. */

const char *tp_go_read_text(tp_go *go, const char *path);

/* As `go env NAME` gives it, without defaults. */
const char *tp_go_get_setting(tp_go *go, const char *name);

/* The value of -NAME in GOFLAGS. */
const char *tp_go_get_flag(tp_go *go, const char *name);
const char *tp_go_root(tp_go *go);
const char *tp_go_get_module_cache(tp_go *go);

/* As `go env CGO_ENABLED` says. */
bool tp_go_is_cgo_enabled(tp_go *go);

/* Those of the options, or else of GOFLAGS. */
const char *tp_go_get_tags(tp_go *go);

/* Of "1.N..." or "go1.N...", else 0. */
int tp_go_parse_release(const char *version);

/* That of GOROOT, or GO_LANGUAGE if there is none. */
int tp_go_get_release(tp_go *go);

/* constraint.c */

bool tp_go_known_os(const char *name);

/* Whether a file's name, and then its //go:build line, admit it. The second may set `language`. */
bool tp_go_name_matches(tp_go *go, const char *name, const char *extension);
bool tp_go_header_matches(tp_go *go, const go_package *package, const char *text, int *language);

/* module.c */

struct go_module {
    const char *path;
    const char *version; /* NULL for a main module */
    const char *directory, *modfile;
    int language; /* 0 until a package of a dependency is sought */
};

struct go_build_list {
    TP_VEC(go_module *) modules; /* the main ones first; none outside a module */
    tp_map by_path;
    int language;               /* of go.work, or else of go.mod */
    go_strings godebug;         /* its key=value settings */
    const char *missing_module; /* one whose go.mod could raise the selected versions */
};

const go_build_list *tp_go_get_build_list(tp_go *go);

/* Where a package outside GOROOT is, or NULL. */
const char *tp_go_find_in_modules(tp_go *go, const char *path, const go_module **found);

/* embed.c */

/* The arguments of the //go:NAME lines of a file, or if `pos` is not 0 of those directly above it.
 */
go_strings tp_go_find_directives(tp_go *go, const go_file *file, const char *name, uint32_t pos);

/* The files that //go:embed directives name, relative to the package's directory. */
go_strings tp_go_match_embeds(tp_go *go, const go_file *file, go_strings directives, uint32_t pos);

/* package.c */

void tp_go_sort_strings(go_strings *strings);

/* The sorted names in a directory. Sources and assembly are those whose names suit the target. */
typedef enum go_listing {
    GO_LIST_SOURCES,
    GO_LIST_ASSEMBLY,
    GO_LIST_DIRECTORIES,
    GO_LIST_ALL
} go_listing;
go_strings tp_go_list_directory(tp_go *go, const char *directory, go_listing listing);

bool tp_go_has_assembly(tp_go *go, const go_package *package);

/* Reads a package and collects its declarations. Without a package it reports at `pos`, unless that
 * is GO_QUIETLY, and gives NULL. `from` may be NULL. */
go_package *tp_go_import(tp_go *go, const go_package *from, const char *path, uint32_t pos);

#define GO_QUIETLY UINT32_MAX

/* The package that some files make up, whatever their build constraints. */
go_package *tp_go_read_files(tp_go *go, const char *const *paths, size_t count);
go_package *tp_go_package_of_text(tp_go *go, const char *name, const char *text);

/* pattern.c */

bool tp_go_expand(tp_go *go, const char *pattern, go_strings *paths);

/* overlay.c */

typedef struct go_overlay {
    const char *package, *name, *text;
} go_overlay;

/* What stands in for GOROOT's source when a program is run, or NULL. */
const go_overlay *tp_go_overlay(const char *package, const go_overlay *after);

#endif
