/* The checker's types and objects.
 *
 * These types have what the library's do not: parameters, constraints, untyped constants, and names
 * whose meaning is worked out only when it is needed. They are interned too, and are lowered to the
 * library's once no parameter is left in them. */
#ifndef TP_GO_TYPES_H
#define TP_GO_TYPES_H

#include "ir/go/types/constant.h"

typedef struct go_checker go_checker;
typedef struct go_func go_func;

/* Kinds go on from tp_kind. TP_TUPLE is the type of a call that does not have one result. */
enum {
    K_NAMED = TP_KIND_COUNT,
    K_PARAM,
    K_NIL,
    K_UNTYPED_BOOL,
    K_UNTYPED_STRING,
    K_UNTYPED_INT,
    K_UNTYPED_RUNE,
    K_UNTYPED_FLOAT,
    K_UNTYPED_COMPLEX,
    K_COUNT
};

#define KIND TP_KIND_BIT
#define IS_BOOL (KIND(TP_BOOL) | KIND(K_UNTYPED_BOOL))
#define IS_STRING (KIND(TP_STRING) | KIND(K_UNTYPED_STRING))
#define IS_INTEGER (TP_INTEGER_KINDS | KIND(K_UNTYPED_INT) | KIND(K_UNTYPED_RUNE))
#define IS_FLOAT (TP_FLOAT_KINDS | KIND(K_UNTYPED_FLOAT))
#define IS_COMPLEX (TP_COMPLEX_KINDS | KIND(K_UNTYPED_COMPLEX))
#define IS_NUMBER (IS_INTEGER | IS_FLOAT | IS_COMPLEX)
#define IS_ORDERED (IS_INTEGER | IS_FLOAT | IS_STRING)
#define IS_CONSTANT (IS_NUMBER | IS_BOOL | IS_STRING)
#define HAS_NIL                                                                         \
    (KIND(TP_POINTER) | KIND(TP_SLICE) | KIND(TP_MAP) | KIND(TP_CHAN) | KIND(TP_FUNC) | \
     KIND(TP_INTERFACE) | KIND(TP_UNSAFE_POINTER))

/* Of a field or a method. */
typedef struct go_label {
    go_name *name;
    go_package *package; /* NULL if the name is exported */
    go_name *tag;
    uintptr_t marked; /* an embedded field, or a term with ~ */
} go_label;

enum {
    /* These belong to a type's identity. */
    G_VARIADIC = 1 << 0,
    G_RESTRICTED = 1 << 1, /* an interface that only its terms satisfy */
    G_COMPARABLE = 1 << 2, /* an interface that embeds comparable */
    /* These come from its parts. */
    G_GENERIC = 1 << 3,
    G_INVALID = 1 << 4,
    /* These are found by tp_go_complete. */
    G_COMPLETING = 1 << 5,
    G_COMPLETE = 1 << 6,
    G_INCOMPARABLE = 1 << 7,
    G_MAY_PANIC = 1 << 8, /* comparing it compares interfaces */
    G_RESOLVING = 1 << 9,
    G_DEFINED = 1 << 10, /* its lowered type has been */
};

/* The parts are an element and then a map's key; fields; parameters and then results; methods and
 * then terms; or the arguments of a named type, which for a generic declaration itself are its own
 * parameters. */
struct go_type {
    uint8_t kind;
    uint16_t flags;
    uint32_t hash, count;
    uint32_t split; /* how many parameters or methods; a channel's direction */
    int64_t length;
    go_type **parts;
    const go_label *labels;
    go_object *object; /* of a named type or a parameter */
    go_type *canonical;
    go_type *underlying; /* NULL until needed; a parameter's is its constraint's interface */
    go_type *bound;      /* a parameter's constraint, as it was written */
    const tp_type *lowered;
    uint64_t stamp; /* the substitution that gave `substituted` */
    go_type *substituted;
};

typedef enum go_object_kind {
    O_VAR,
    O_CONST,
    O_TYPE,
    O_FUNC,
    O_PACKAGE,
    O_BUILTIN,
    O_NIL
} go_object_kind;

typedef TP_VEC(go_object *) go_objects;

struct go_object {
    uint8_t kind;
    uint8_t intrinsic; /* nonzero for a function that is built as ops */
    bool resolving : 1, resolved : 1;
    bool checked : 1; /* its body or initialiser */
    bool global : 1, used : 1, hidden : 1;
    bool pointer_receiver : 1;
    bool assigned : 1, addressed : 1, captured : 1;
    bool escapes : 1; /* captured by a closure that may outlive the call */
    bool bounds_known : 1;
    uint32_t pos;
    uint32_t index; /* among the names of its declaration; a builtin's number; a local's in its
                       function */
    uint32_t slot;  /* in the stack of local names */
    uint16_t param_count;
    uint16_t implicit_count; /* of a local type: the first parameters are its function's */
    go_name *name;
    go_file *file;
    go_node *declaration;
    go_type *type;
    go_type **params;
    go_object *link; /* the local that it hides; the next method; a type parameter's declaration */
    union {
        const go_const *value;
        go_package *imported;
        go_object *methods;
        go_func *func;  /* of a function, once its body is checked */
        go_func *owner; /* of a local variable */
    };
    struct go_uses {
        go_objects reads, writes; /* of package-level functions and variables */
    } *uses;
    go_object *last_user;
};

typedef struct go_substitution {
    go_type *const *params, *const *args;
    uint32_t count;
    uint64_t stamp;
} go_substitution;

/* What `x.name` means. */
typedef struct go_selection {
    enum { S_NONE, S_AMBIGUOUS, S_FIELD, S_METHOD } kind;
    bool indirect; /* a pointer is followed on the way */
    uint32_t depth;
    const uint32_t *path; /* fields; for a method, the embedded ones that lead to it */
    go_type *type;        /* of the field or method */
    go_type *holder;      /* the named type or interface that has the method */
    go_object *method;    /* NULL if it is an interface's */
    go_label label;
} go_selection;

static inline bool go_same(const go_type *a, const go_type *b) {
    return a->canonical == b->canonical;
}

static inline bool go_is(const go_type *type, uint64_t kinds) {
    return kinds >> type->kind & 1;
}

static inline bool go_untyped(const go_type *type) {
    return type->kind >= K_NIL;
}

static inline go_type *go_elem(const go_type *type) {
    return type->parts[0];
}

static inline go_type *go_key(const go_type *map) {
    return map->parts[1];
}

static inline uint32_t go_result_count(const go_type *func) {
    return func->count - func->split;
}

static inline bool go_same_label(const go_label *a, const go_label *b) {
    return a->name == b->name && a->package == b->package;
}

static inline go_label go_label_in(go_package *package, go_name *name) {
    return (go_label){.name = name, .package = name->exported ? NULL : package};
}

/* intern.c */

/* Reads the kind, flags, count, split, length, parts, labels and object. */
go_type *tp_go_intern(go_checker *c, const go_type *like);
go_type *tp_go_wrap(go_checker *c, unsigned kind, go_type *elem, int64_t length);
go_type *tp_go_tuple(go_checker *c, go_type **parts, uint32_t count);
go_type *tp_go_with_receiver(go_checker *c, go_type *receiver, go_type *method);
go_type *tp_go_instance(go_checker *c, go_object *generic, go_type **args);
go_type *tp_go_new_param(go_checker *c, go_object *object);
go_substitution tp_go_substitution(go_checker *c, go_type *const *params, go_type *const *args,
                                   uint32_t count);
go_type *tp_go_substitute(go_checker *c, const go_substitution *s, go_type *type);
go_type *tp_go_apply(go_checker *c, const go_object *generic, go_type *const *args, go_type *type);

/* interface.c */

/* The interface with these methods that also embeds the other types, whose labels have no name. */
go_type *tp_go_interface(go_checker *c, go_type *const *parts, const go_label *labels,
                         uint32_t count, uint32_t pos);

/* The interface that is the union of types and interfaces; `marked` means ~. */
go_type *tp_go_union(go_checker *c, go_type *const *parts, const go_label *labels, uint32_t count);

/* Whether `type` implements an interface, or satisfies it as a constraint. If not, and `why` is not
 * NULL, it is set to a reason. */
bool tp_go_implements(go_checker *c, go_type *type, go_type *interface, bool satisfy,
                      const char **why);

/* lookup.c */

const go_selection *tp_go_lookup(go_checker *c, go_type *type, go_label label);

/* The method if it is in the method set of `type`, or NULL. */
const go_selection *tp_go_method_of(go_checker *c, go_type *type, go_label label);

/* relation.c */

go_type *tp_go_resolve_underlying(go_checker *c, go_type *type);

/* Of a parameter, its constraint's interface. */
static inline go_type *go_under(go_checker *c, go_type *type) {
    return type->underlying ? type->underlying : tp_go_resolve_underlying(c, type);
}

static inline bool go_is_interface(go_checker *c, go_type *type) {
    return type->kind != K_PARAM && go_under(c, type)->kind == TP_INTERFACE;
}

/* The terms of a parameter, which has none if any type will do; or else the type itself. */
typedef struct go_terms {
    go_type *const *at;
    uint32_t count;
} go_terms;

go_terms tp_go_terms(go_checker *c, go_type *const *type);

/* Whether there are terms, and each has an underlying type of these kinds. */
bool tp_go_all(go_checker *c, go_type *type, uint64_t kinds);

/* The underlying type that all terms share, or the invalid type. */
go_type *tp_go_core(go_checker *c, go_type *type);

/* Finds G_INCOMPARABLE and G_MAY_PANIC, and reports a type that contains itself. */
unsigned tp_go_complete(go_checker *c, go_type *type);
go_type *tp_go_default(go_checker *c, go_type *type);
bool tp_go_assignable(go_checker *c, go_type *from, go_type *to, const char **why);
bool tp_go_convertible(go_checker *c, go_type *from, go_type *to);

/* infer.c */

/* One equation: a parameter's type, and that of its argument. */
typedef struct go_equation {
    go_type *param, *arg;
    const go_node *source;
} go_equation;

/* Fills in the NULL `args`. Returns false after a diagnostic. */
bool tp_go_infer(go_checker *c, go_type **params, go_type **args, uint32_t count,
                 const go_equation *equations, uint32_t equation_count, const go_node *at);

/* lower.c */

/* The library's type, with its layout; NULL after a diagnostic at `pos`. The named types behind its
 * pointers are only declared, until tp_go_lower_pending. */
const tp_type *tp_go_lower(go_checker *c, go_type *type, uint32_t pos);
bool tp_go_lower_pending(go_checker *c);

/* describe.c */

void tp_go_write_type(tp_text *out, const go_package *home, const go_type *type);

#endif
