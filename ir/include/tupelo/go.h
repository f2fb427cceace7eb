/* Go source: the types that packages declare, and their functions as SSA.
 *
 * Packages are found as `go build` finds them and read on demand. The only program that may be run
 * is `go env GOROOT`, and only if an import needs GOROOT and nothing else says where it is. */
#ifndef TUPELO_GO_H
#define TUPELO_GO_H

#include <tupelo/abi.h>
#include <tupelo/load.h>
#include <tupelo/named.h>

/* The Go packages that one context has read. They are for the architecture of its universe. */
typedef struct tp_go tp_go;

typedef struct tp_go_options {
    const char *os;     /* NULL: linux, or wasip1 for wasm */
    const char *tags;   /* build tags, separated by commas; NULL: those of GOFLAGS */
    const char *goroot; /* NULL: $GOROOT, else `go env GOROOT` */
    const char *folder; /* where modules and relative patterns are sought from; NULL: "." */
} tp_go_options;

/* `options` may be NULL. NULL on failure. Freeing the context frees this too. */
TP_API tp_go *tp_go_new(tp_context *ctx, const tp_go_options *options);
TP_API void tp_go_free(tp_go *go);

/* Reads and checks the declarations of one file, in whose scope later types are read. Its imports
 * are sought first in src/ beside it. Its package becomes the universe's local one. */
TP_API tp_status tp_go_read_declarations(tp_go *go, const char *path);

/* The path of that package; NULL if no declarations were read. */
TP_API const char *tp_go_local_package(const tp_go *go);

/* The type that a Go type expression denotes. Besides what is in scope it may name any package by
 * its path, as in `[]net/http.Header`, and may be mem, flags, void, int128, invalid, tuple(A, B) or
 * results(A, ...). NULL after a diagnostic. */
TP_API const tp_type *tp_go_type(tp_go *go, const char *text);

typedef struct tp_go_signature {
    const tp_type *type;      /* a func; a method's receiver is its first parameter */
    const char *const *names; /* of its members, "" where there is none; they last as `go` does */
    const char *symbol;       /* NULL for a func type */
    int release;              /* for tp_abi_assign_for_release; 0 for an assembly function */
} tp_go_signature;

/* Of a func type, of a function such as strconv.ParseInt or slices.Max[[]int], of a method, written
 * (*bytes.Buffer).Write or bytes.(*Buffer).Write, or of a closure such as sort.Find.func1. For an
 * instance it is that of the shaped function that calls reach, which has a parameter ".dict"; type
 * arguments may be written as shapes, go.shape.int. */
TP_API tp_status tp_go_function(tp_go *go, const char *text, tp_go_signature *out);

/* A package's functions, methods and closures, without generic ones. */
TP_API tp_status tp_go_list_functions(tp_go *go, const char *package,
                                      const tp_go_signature **functions, size_t *count);

/* Lists last as long as `go` does. */
typedef struct tp_go_list {
    const char *const *at;
    size_t count;
} tp_go_list;

/* The sorted import paths of the packages that match: `std`, paths, folders, and either with `...`.
 */
TP_API tp_status tp_go_match(tp_go *go, const char *const *patterns, size_t count, tp_go_list *out);

/* Makes a new front end find packages where `model` has, so that threads can share out a list. */
TP_API void tp_go_search_as(tp_go *go, const tp_go *model);

/* The sorted names of a package's defined types, without generic ones and aliases. */
TP_API tp_status tp_go_type_names(tp_go *go, const char *package, tp_go_list *out);

/* One of those types. If it depends on cgo, fails with TP_ERR_UNSUPPORTED. */
TP_API const tp_type *tp_go_package_type(tp_go *go, const char *package, const char *name);

/* Checks all of a package's code, and notes where it depends on the order of a struct's fields. */
TP_API tp_status tp_go_check_bodies(tp_go *go, const char *package);

/* Rewrites a struct's source file so that field order[i] comes i-th, with its comments and tag. If
 * the order may matter to its package, or to one given to tp_go_check_bodies, nothing is written
 * and *unsupported_reason says why. `go` goes on describing the old source. */
TP_API tp_status tp_go_reorder_fields(tp_go *go, const char *package, const char *name,
                                      const size_t *order, const char **unsupported_reason);

/* Gives a named type that came from `go` its declared methods, for tp_type_method. */
TP_API tp_status tp_go_attach_methods(tp_go *go, const tp_type *named);

/* Builds a program into `module`: .go files that make up one package, or else one package's path or
 * folder. Only what the entry reaches is built, and the initialisers run before its first call. The
 * entry may be a function, a method as T.M, or an instance as Sum[int]. tp_load calls this. */
TP_API tp_status tp_go_load(tp_module *module, const char *const *paths, size_t count,
                            const tp_load_options *options);

typedef struct tp_go_times {
    double front_seconds; /* reading and checking */
    double build_seconds;
} tp_go_times;

/* Checks a package and builds all its functions, for inspection. Other packages' are only declared,
 * and an instance is built by the first package that needs it. Adds to `times`, unless it is NULL.
 */
TP_API tp_status tp_go_build_package(tp_go *go, tp_module *module, const char *package,
                                     tp_go_times *times);

#endif
