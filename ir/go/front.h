/* The state of the Go front end: names, packages and where they are found. */
#ifndef TP_GO_FRONT_H
#define TP_GO_FRONT_H

#include <pthread.h>

#include <tupelo/abi.h>

#include "ir/go/syntax/syntax.h"

/* A hash table from a pair of pointers to a pointer. A zeroed one is empty. */
typedef struct go_table {
    struct go_table_slot {
        const void *first, *second;
        void *value;
    } *slots;
    size_t count, capacity;
} go_table;

void *tp_go_table_get(const go_table *table, const void *first, const void *second);

/* Where the value is, NULL if it is new. Valid until the next call. `first` must not be NULL. */
void **tp_go_table_at(tp_go *go, go_table *table, const void *first, const void *second);
void tp_go_table_free(tp_go *go, go_table *table);

struct go_file {
    go_package *package;
    const tp_source *source;
    go_node *package_name, *declarations;
    bool overlay;
    int language; /* the N of go1.N that it is written in */
    TP_VEC(go_object *) imports;
};

typedef struct go_module go_module;
typedef struct go_build_list go_build_list;

typedef enum go_origin {
    GO_USER,       /* checked in full */
    GO_DEPENDENCY, /* a module's; trusted, and checked only as far as it is used */
    GO_STANDARD,   /* likewise, from GOROOT or the overlay */
} go_origin;

struct go_package {
    const char *path, *directory;
    go_name *name;
    go_origin origin;
    const go_module *module;
    bool loading, failed, uses_cgo, checked;
    TP_VEC(go_file *) files;
    TP_VEC(go_object *) objects;  /* in source order, with methods and blanks */
    TP_VEC(go_package *) imports; /* only of packages outside GOROOT */
    const tp_package *lowered;
};

typedef struct go_name_slot {
    go_name *name;
    uint32_t hash;
} go_name_slot;

struct tp_go {
    tp_context *ctx;
    tp_finalizer finalizer;
    tp_arena arena;
    tp_arena *nodes; /* where syntax and what belongs to it go now */
    const tp_arch *arch;

    go_name_slot *names;
    size_t name_count, name_capacity;
    go_name *blank;

    const char *os, *tags, *goroot, *directory, *source_root;
    const char *pattern_base;  /* `directory` as it was given, before a pattern moved it */
    const char *user_settings; /* the text that `go env -w` has written */
    int release;               /* 0 until it is needed */
    bool sought_goroot, has_read_flags, with_overlay;
    const char *cgo_enabled; /* "0" or "1"; NULL until it is needed */
    const go_build_list *build_list;
    tp_map portable_packages; /* by directory: those read with the tags purego and noasm */
    tp_map packages;          /* by import path */

    go_package *scope_package;

    struct go_checker *checker;

    jmp_buf *escape;
    size_t reports_before;
    uint32_t instances; /* of generic types and functions, made by this call */
    uintptr_t stack_floor;
    pthread_t thread; /* whose stack that is */
};

/* Opens every public function. Memory that runs out, or tp_go_give_up, returns the given value. */
#define GO_ENTER(go, ...)             \
    TP_GUARD((go)->ctx, __VA_ARGS__); \
    jmp_buf escape_;                  \
    tp_go_enter(go, &escape_);        \
    if (_setjmp(escape_))             \
        return __VA_ARGS__;           \
    (void)0

/* As GO_ENTER, for a function that returns a status. */
#define GO_ENTER_STATUS(go) GO_ENTER(go, tp_go_status(go))

/* Puts the diagnostics of this call in order, and gives the status of the first. */
tp_status tp_go_status(tp_go *go);
void tp_go_enter(tp_go *go, jmp_buf *escape);

/* Leaves the public function, after a diagnostic. */
[[noreturn]] void tp_go_give_up(tp_go *go);
[[noreturn]] void tp_go_too_deep(tp_go *go, uint32_t pos);

/* A few lines of generic code can ask for exponentially many instances. */
void tp_go_count_instance(tp_go *go, uint32_t pos);

/* Every recursion over input calls this. The limit is on the stack that is used. */
static inline void go_check_depth(tp_go *go, uint32_t pos) {
    if (__builtin_expect((uintptr_t)__builtin_frame_address(0) < go->stack_floor, 0))
        tp_go_too_deep(go, pos);
}

static inline go_name *go_name_of(tp_go *go, const char *text) {
    return tp_go_name(go, text, strlen(text));
}

#endif
