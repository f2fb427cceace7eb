/* The syntax of go.mod and go.work files, and the order of module versions. */
#ifndef TP_GO_MODFILE_H
#define TP_GO_MODFILE_H

#include "ir/go/load/load.h"

/* One line, with the verb of its block first. */
typedef struct go_directive {
    const char *words[6];
    size_t count;
    const char *directory; /* of its file */
} go_directive;

typedef TP_VEC(go_directive) go_directives;

/* A missing file has none. */
go_directives tp_go_read_directives(tp_go *go, const char *path);

static inline bool tp_go_directive_is(const go_directive *line, const char *verb,
                                      size_t min_count) {
    return line->count >= min_count && !strcmp(line->words[0], verb);
}

/* The N of the `go 1.N` line, or `fallback`. */
int tp_go_find_language(go_directives lines, int fallback);

/* Negative, zero or positive, as in semantic versioning. The empty version is the lowest. */
int tp_go_compare_versions(const char *a, const char *b);

#endif
