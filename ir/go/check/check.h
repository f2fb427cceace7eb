/* The type checker.
 *
 * A package-level object is resolved when something first needs it, so only what is used of an
 * imported package is ever checked. After an error a node has the mode M_INVALID or a type has
 * G_INVALID, and nothing that meets either says more. */
#ifndef TP_GO_CHECK_H
#define TP_GO_CHECK_H

#include "ir/go/types/types.h"

typedef enum go_mode {
    M_INVALID,
    M_VOID,
    M_BUILTIN,
    M_TYPE,
    M_GENERIC_TYPE, /* not yet instantiated */
    M_GENERIC_FUNC, /* likewise; its type_arguments may have been begun */
    M_CONST,
    M_VARIABLE,
    M_MAP_INDEX,
    M_COMMA_OK,
    M_VALUE,
} go_mode;

typedef enum go_builtin {
#define BUILTIN(name, text, least, most, statement) B_##name,
#include "ir/go/check/builtins.def"
#undef BUILTIN
} go_builtin;

typedef TP_VEC(go_node *) go_nodes;

/* A function, a function literal, or the body of a loop over a function. */
struct go_func {
    go_func *outer;
    go_func *home; /* itself, unless it is the body of a loop */
    go_node *body;
    go_type *type;
    go_object *receiver;
    go_object **variables; /* the parameters, then the results */
    go_objects captures;
    go_object *defers;     /* the list of deferred calls, if there may be any */
    go_object *loop_state; /* of a loop's body; a variable of `outer` */
    go_nodes exits;        /* the statements that leave a loop's body for somewhere else */
    uint32_t local_count;
    bool is_deferred; /* the literal in `defer func() {...}()` */
    bool is_literal, named_results, recovers;
};

/* Where the checker is. It is set aside while another package-level object is resolved. */
typedef struct go_place {
    go_file *file;
    go_object *declaration;
    go_func *func;
    const go_const *iota;
    uint32_t floor,
        scope;     /* in the stack of local names: the first visible, and the block's first */
    bool has_call; /* since this was cleared; or a receive */
    tp_arena *nodes;
} go_place;

/* A check that must wait until no type is half resolved. */
typedef struct go_task {
    enum {
        LATER_VALID,
        LATER_VALUE_TYPE,
        LATER_KEY,
        LATER_EMBEDDED,
        LATER_SATISFIES,
        LATER_SIZE
    } kind;
    uint32_t pos;
    go_type *type;
    const go_object *generic;
    go_type **args;
    go_file *file;
} go_task;

/* A function literal, and the package-level object in whose declaration it is. */
typedef struct go_literal {
    const go_node *node;
    const go_object *owner;
} go_literal;

struct go_checker {
    tp_go *go;
    go_arithmetic arithmetic;
    go_type *basic[K_COUNT], *invalid, *byte, *rune, *any, *error, *comparable, *empty_tuple;
    go_package *unsafe;

    go_type **types;
    size_t type_count, type_capacity;
    uint64_t stamps;
    go_table members;    /* (package or file or type's object, name) to object;
                            (wide struct or interface, name) to label */
    go_table selections; /* (type, name) */
    go_table origins;    /* lowered named type to the checker's */

    go_place place;
    go_objects locals, unused;
    TP_VEC(go_task) tasks;
    TP_VEC(go_type *) undefined;  /* lowered, but only declared */
    TP_VEC(struct go_flow) flows; /* how type parameters flow into type arguments */
    go_table instances;           /* those that some package has built */
    go_table order_uses;          /* struct to how some code depends on the order of its fields */
    TP_VEC(go_literal) literals;  /* those whose syntax lasts */
    bool accepts_shapes;          /* a query's type arguments need not satisfy their constraints */
    double build_seconds;
    uint32_t local_type_count;
    bool saw_cgo;
};

/* universe.c */

go_checker *tp_go_checker_new(tp_go *go);
void tp_go_checker_free(go_checker *c);

/* report.c. A format takes %s, %d, %N for a name, %T for a type, %E for an expression's text and %X
 * for that with its mode and type. Nothing is reported about an invalid type or expression. */

void tp_go_error(go_checker *c, uint32_t pos, const char *format, ...);
const char *tp_go_format(go_checker *c, const char *format, ...);

/* Reports at the node, makes it invalid and returns false. */
bool tp_go_reject(go_checker *c, go_node *node, const char *format, ...);

/* Sorts the diagnostics after the first `count` by position, and drops repeats. */
void tp_go_sort_reports(tp_context *ctx, size_t count);

/* scope.c */

go_object *tp_go_new_object(go_checker *c, go_object_kind kind, const go_node *name,
                            tp_arena *arena);
go_object *tp_go_new_local(go_checker *c, const go_node *name, go_type *type);
void tp_go_declare(go_checker *c, go_object *object);
uint32_t tp_go_open_scope(go_checker *c);
void tp_go_close_scope(go_checker *c, uint32_t outer);
go_place tp_go_move_to(go_checker *c, go_file *file, go_object *declaration);
void tp_go_move_back(go_checker *c, go_place place);
go_object *tp_go_find(go_checker *c, go_name *name);
go_package *tp_go_imported(go_checker *c, go_object *import);
void tp_go_capture(go_checker *c, go_func *user, go_object *variable);

/* GOROOT's packages set each other's variables through functions such as crypto.RegisterHash. Their
 * uses are recorded even from other packages. */
bool tp_go_is_registration(const go_object *object);
void tp_go_note_use(go_checker *c, go_object *object);

/* Notes that the variable at the root of an expression is assigned to, or has its address taken. */
void tp_go_note_write(go_checker *c, go_node *node, bool addressed);

static inline go_object *go_member(const go_checker *c, const void *owner, const go_name *name) {
    return tp_go_table_get(&c->members, owner, name);
}

/* collect.c */

void tp_go_collect(go_checker *c, go_package *package);

/* In build/expression/intrinsic.c. */
void tp_goir_mark_intrinsics(go_checker *c, const go_package *package);

/* declaration.c */

void tp_go_resolve_slowly(go_checker *c, go_object *object);

static inline go_type *go_resolve(go_checker *c, go_object *object) {
    if (!object->resolved)
        tp_go_resolve_slowly(c, object);
    return object->type ? object->type : c->invalid;
}

void tp_go_resolve_bounds(go_checker *c, go_object *generic);
go_type *tp_go_declared_underlying(go_checker *c, go_object *named);
void tp_go_local_declaration(go_checker *c, go_node *node);
void tp_go_check_initialiser(go_checker *c, go_object *variable);

/* Parses and checks a function's body into `arena`. NULL if it has none. */
go_func *tp_go_check_function(go_checker *c, go_object *function, tp_arena *arena);

/* package.c */

void tp_go_later(go_checker *c, go_task task);
void tp_go_run_tasks(go_checker *c);

/* The second checks declarations, then bodies, then as the third does: what needs all of those. */
void tp_go_check_declarations(go_checker *c, go_package *package);
void tp_go_check_package(go_checker *c, go_package *package);
void tp_go_check_whole(go_checker *c, go_package *package);

/* The package's variables, in the order in which they are initialised. */
go_objects tp_go_initialisation_order(go_checker *c, go_package *package);

/* instance.c */

void tp_go_check_expansion(go_checker *c);
void tp_go_instantiate(go_checker *c, go_node *index);

/* Infers what is missing from a call's function and arguments, or from a function and its target.
 */
bool tp_go_infer_call(go_checker *c, go_node *call, go_node **args, uint32_t count);
bool tp_go_infer_assigned(go_checker *c, go_node *function, go_type *target);

/* The name or selector inside a generic function's parentheses and brackets. */
go_node *tp_go_generic_name(go_node *node);

/* type.c */

go_type *tp_go_any_type(go_checker *c, go_node *node);
go_type *tp_go_value_type(go_checker *c, go_node *node); /* not a constraint */
go_type *tp_go_constraint(go_checker *c, go_node *node);
go_type *tp_go_type_literal(go_checker *c, go_node *node);

/* expression.c. Each sets the node's mode, type and value, and returns whether it is valid. */

bool tp_go_any(go_checker *c, go_node *node, go_type *hint);
bool tp_go_require_value(go_checker *c, go_node *node);
bool tp_go_operand(go_checker *c, go_node *node); /* a single value or a generic function */
bool tp_go_value(go_checker *c, go_node *node);

/* Checks that a checked operand is a valid index or size; returns it if constant, else -1. */
int64_t tp_go_index(go_checker *c, go_node *node, int64_t limit);

static inline bool go_give(go_node *node, go_mode mode, go_type *type) {
    node->mode = (uint8_t)(type->kind == TP_INVALID ? M_INVALID : mode);
    node->type = type;
    return node->mode;
}

static inline bool go_give_const(go_node *node, go_type *type, const go_const *value) {
    node->value = value;
    return go_give(node, M_CONST, type);
}

/* expression.c, operator.c, composite.c, call.c, builtin.c */

bool tp_go_selector(go_checker *c, go_node *node);
bool tp_go_unary(go_checker *c, go_node *node);
bool tp_go_binary(go_checker *c, go_node *node, go_node *x, go_node *y);
bool tp_go_match_operands(go_checker *c, go_node *node, go_node *x, go_node *y);
bool tp_go_composite(go_checker *c, go_node *node, go_type *hint);
bool tp_go_call(go_checker *c, go_node *node);
bool tp_go_builtin(go_checker *c, go_node *call, go_builtin id);
bool tp_go_builtin_is_statement(go_builtin id);
bool tp_go_pass_arguments(go_checker *c, go_node *call, go_type *signature, go_nodes args);

/* Records that code depends on the field order of a struct, or of the one that `type` points to. */
void tp_go_note_order_use(go_checker *c, go_type *type, const char *use);

/* Reports a constant that is already in `seen`. */
void tp_go_note_constant(go_checker *c, tp_map *seen, go_node *node, const char *where);

/* assign.c */

/* Gives an untyped operand the type that it takes next to `target`; false, silently, if none. */
bool tp_go_settle(go_checker *c, go_node *node, go_type *target);

/* The constant as a value of a basic type, or NULL if it is not one. */
const go_const *tp_go_represent(go_checker *c, const go_const *value, const go_type *basic);

/* Checks that a checked operand can be assigned. With a NULL target it takes its default type. */
bool tp_go_assign(go_checker *c, go_node *node, go_type *target, const char *where);
bool tp_go_convert(go_checker *c, go_node *call, go_node *operand, go_type *target);

/* Checks a list, and gives its operands; those of one call with several results, or of a comma-ok
 * form if two are wanted, are N_PART nodes. */
go_nodes tp_go_operands(go_checker *c, go_node *list, uint32_t wanted);

/* Checks `values` against `count` targets, and gives each NULL type that of its value. */
void tp_go_initialise(go_checker *c, go_type **types, uint32_t count, go_node *values,
                      const go_node *at, const char *where);

/* statement.c, flow.c */

go_func *tp_go_check_body(go_checker *c, go_node *receiver, go_type *receiver_type,
                          go_node *signature, go_type *type, go_node *body);
void tp_go_check_flow(go_checker *c, go_func *func);

#endif
