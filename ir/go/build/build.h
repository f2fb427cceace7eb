/* From checked Go to SSA.
 *
 * Functions are built from a queue: naming one queues it, so only what the roots reach is built. A
 * generic function is built once for each list of type arguments, from the one checked body. Every
 * value has its Go type. What is not an op is a call to package tupelo/rt, which is written in Go.
 */
#ifndef TP_GO_BUILD_H
#define TP_GO_BUILD_H

#include <tupelo/builder.h>
#include <tupelo/panic.h>

#include "ir/go/check/check.h"
#include "ssa/core/ir.h"
#include "ssa/core/parts.h"

/* With TP_PANIC_TEXT, marks a message as that of a runtime.Error and not a string. */
enum { GO_RUNTIME_ERROR = TP_PANIC_TEXT | TP_PANIC_UNSIGNED };

typedef TP_VEC(tp_value) go_values;

/* A call whose operands have been evaluated. One of the first three is set, or else `builtin`. */
typedef struct go_call {
    tp_func *fn;
    tp_value closure, code;
    go_object *callee; /* of `fn`, if it is a declared function */
    go_type *signature;
    go_values args; /* with the receiver or context, except for `closure` */
    go_builtin builtin;
    go_type **types; /* of a builtin's arguments */
} go_call;

typedef enum go_job_kind {
    JOB_BODY,        /* of a function, a literal or a loop */
    JOB_GUARDED,     /* the statements of a function that defers */
    JOB_INITIALISER, /* of a package's variable */
    JOB_DELAYED,     /* the call of a defer or go statement */
    /* Each of these adapts a function or method to being called through a value. */
    JOB_ENTRY, /* by name, in fact */
    JOB_FUNC_VALUE,
    JOB_METHOD_VALUE,
    JOB_METHOD_EXPRESSION,
    JOB_ITAB_METHOD,
} go_job_kind;

typedef struct go_job {
    go_job_kind kind;
    tp_func *fn;
    go_object *object; /* the declaration that it is, or is in */
    go_type **args;    /* for that declaration's type parameters */
    go_func *func;
    go_node *loop;
    const tp_type *record; /* what its context points to */
    go_call call;
    go_type *receiver;
    go_label label;
    uint32_t origin; /* the place in the user's code through which it was first reached */
} go_job;

/* How much a program may do with a type at run time; each includes those before it. */
typedef enum go_exposure {
    GO_NAMED,  /* compare it with another type */
    GO_HASHED, /* compare and hash its values */
    GO_SHOWN,  /* print its values part by part */
    GO_ASKED,  /* call their methods */
    GO_BOXED,  /* hold them in interfaces */
} go_exposure;

typedef struct go_descriptor {
    go_type *type;
    tp_global *global;
    go_exposure exposure, spread; /* how far its parts have been told */
    bool sought, required;        /* an interface that is asserted to, with and without `ok` */
    uint32_t origin;
    uint32_t index; /* 1 + its position among the program's descriptors */
} go_descriptor;

typedef struct go_itab {
    go_descriptor *type;
    go_type *interface;
    tp_global *global;
    bool *filled;
} go_itab;

/* A conversion or an assertion, to an interface type. */
typedef struct go_flow {
    go_type *from, *to;
} go_flow;

/* A statement that starts a fork-join task. */
typedef struct go_task_start {
    tp_func *code;
    uint32_t pos;
} go_task_start;

typedef struct go_program {
    tp_go *go;
    go_checker *c;
    tp_context *ctx;
    tp_module *module;
    tp_arena *arena;
    go_package *root, *runtime;
    bool alone;    /* other packages' functions are only declared */
    bool must_run; /* what cannot run is refused */
    bool names_values;
    bool cannot_run; /* then the rest of GOROOT that it reaches is only declared */
    bool reflects;   /* it looks inside values that are in interfaces */
    uint32_t origin;
    tp_func *startup;
    const char *godebug; /* the settings of go.mod and //go:debug, separated by commas */
    int godebug_release; /* whose defaults the other settings have */
    TP_VEC(go_package *) assembly_packages; /* of which it reaches a function in assembly */
    TP_VEC(go_package *) linked_packages;   /* all that it imports; empty until it is needed */
    const tp_label *blank, *sealed;         /* of the fields of records */

    go_table
        known; /* functions, globals, descriptors and so on, each under a key of its own sort */
    TP_VEC(go_job) jobs;
    TP_VEC(go_descriptor *) descriptors;
    TP_VEC(go_itab *) itabs;
    TP_VEC(go_flow) flows;
    TP_VEC(go_task_start) tasks;
    TP_VEC(go_package *) packages; /* those with something to initialise */
} go_program;

/* Where a local variable is: a value that never changes, an SSA variable, or either as its address.
 */
typedef struct go_slot {
    tp_value value;
    tp_variable variable;
    bool in_memory;
} go_slot;

typedef struct go_target {
    const go_node *node; /* a loop, switch, select or label */
    tp_block leave, again;
} go_target;

typedef struct go_builder {
    go_program *p;
    go_checker *c;
    tp_context *ctx;
    tp_builder *b;
    tp_arena *arena;
    const go_job *job;
    go_func *func;
    go_substitution types;
    go_slot *slots; /* its own variables, then those that it captures */
    TP_VEC(go_target) targets;
    tp_block next_case;
    tp_value panicking; /* what recover may stop */
    /* Room in the guard's frame for the records of defer statements that run at most once. */
    tp_value frame;
    int64_t frame_used;
    bool may_repeat;
    uint32_t pos;
} go_builder;

/* Something that can be read, and perhaps written. A check that goes with it is made only then. */
typedef struct go_location {
    enum { AT_BLANK, AT_VALUE, AT_VARIABLE, AT_ADDRESS, AT_MAP } kind;
    go_type *type;
    tp_value value; /* itself, its address, or the map */
    tp_variable variable;
    const struct go_path {
        const struct go_path *outer;
        uint32_t field;
    } *path; /* within the variable, innermost first */
    go_type *map;
    tp_value key;
    bool has_borrowed_key;   /* a string that must be copied if it is stored */
    tp_value checked, limit; /* a pointer, or an index and its limit */
    uint32_t pos;
} go_location;

typedef struct go_operand {
    tp_value value;
    go_type *type;
} go_operand;

typedef TP_VEC(go_operand) go_operands;

/* program/program.c */

void tp_goir_start(go_program *p, tp_go *go, tp_module *module, tp_arena *arena, go_package *root);
void tp_goir_drain(go_program *p);
const tp_type *tp_goir_lower(go_program *p, go_type *type, uint32_t pos);

/* Queues a new private function. `first` is the type of a parameter before those of `signature`. */
tp_func *tp_goir_queue(go_program *p, go_job job, const char *name, const tp_type *first,
                       go_type *signature);
tp_func *tp_goir_function(go_program *p, go_object *function, go_type **args);
go_object *tp_goir_runtime_member(go_program *p, const char *name);
tp_global *tp_goir_new_global(go_program *p, const char *name, const tp_type *type);
const char *tp_goir_type_name(go_program *p, go_type *type, tp_type_style style);

/* Reports, if the program must run, that it uses something that cannot. */
void tp_goir_refuse(go_program *p, uint32_t pos, const char *what, const char *name);

/* The same, if a //go:linkname directive makes a declaration outside GOROOT stand for another. */
bool tp_goir_refuse_linkname(go_program *p, const go_object *object);
[[noreturn]] void tp_goir_invalid(go_program *p, uint32_t pos);

static inline void **go_known(go_program *p, const void *first, const void *second) {
    return tp_go_table_at(p->go, &p->known, first, second);
}

/* program/startup.c */

tp_global *tp_goir_global(go_program *p, go_object *variable);
tp_global *tp_goir_nowhere(go_program *p);
void tp_goir_initialise_package(go_program *p, go_package *package);
void tp_goir_initialiser(go_builder *g);
void tp_goir_startup(go_program *p);

/* program/embed.c: gives a variable without an initialiser its embedded files, if it has any. */
void tp_goir_embed(go_program *p, const go_object *variable, tp_global *global);

/* program/effects.c: whether evaluating an initialiser can neither panic nor be observed. */
bool tp_goir_is_pure(go_program *p, const go_node *node);

/* program/static.c: the first contents of a global, which grow as they are written. */

typedef struct go_image {
    go_program *p;
    TP_VEC(uint8_t) bytes;
    tp_global *global;
} go_image;

void tp_goir_put_bits(go_image *image, int64_t offset, uint64_t bits, int64_t size);
void tp_goir_put_address(go_image *image, int64_t offset, tp_global *target);
void tp_goir_put_string(go_image *image, int64_t offset, tp_string text);
void tp_goir_put_slice(go_image *image, int64_t offset, tp_global *items, int64_t count);
void tp_goir_seal_image(go_image *image, bool read_only);

/* Whether an expression's value is known before the program runs. If `unshared`, it must also point
 * to nothing that can change. */
bool tp_goir_is_static(go_builder *g, go_node *node, go_type *type, bool unshared);
void tp_goir_put_static(go_builder *g, go_image *image, int64_t offset, go_node *node);

/* program/descriptor.c */

go_descriptor *tp_goir_descriptor(go_program *p, go_type *type, go_exposure exposure);
tp_global *tp_goir_itab(go_program *p, go_type *type, go_type *interface);

/* Whether values are equal exactly when their bytes are. It may say no of a very large type. */
bool tp_goir_is_plain(const tp_type *type);
void tp_goir_note_called(go_program *p, go_type *interface, const go_selection *method);

/* Queues the methods that may now be called through interfaces; returns whether anything was new.
 */
bool tp_goir_spread(go_program *p);
void tp_goir_fill_descriptors(go_program *p);

/* program/file_flow.c */

/* Records that a value of type `from`, or one that it holds, may be put in `to`. */
void tp_goir_add_flow(go_program *p, go_type *from, go_type *to);
bool tp_goir_is_unsupported_file_method(go_program *p, go_type *type, go_label label);
void tp_goir_check_file_methods(go_program *p);

/* program/task.c */

void tp_goir_add_task(go_program *p, tp_func *code, uint32_t pos);
void tp_goir_check_tasks(go_program *p);

/* program/function.c */

go_builder tp_goir_open(go_program *p, const go_job *job, tp_arena *arena);
void tp_goir_close(go_builder *g);
void tp_goir_body(go_builder *g);
go_location tp_goir_variable(go_builder *g, go_object *variable);

/* Makes room for a local variable. If it is in memory that is zeroed; otherwise it is given
 * `value`, or zero without one. */
void tp_goir_declare(go_builder *g, go_object *variable, tp_value value);
void tp_goir_renew(go_builder *g, go_object *variable);
tp_value tp_goir_closure(go_builder *g, go_func *func, go_node *loop, tp_func **code);
void tp_goir_return(go_builder *g);

/* A struct of values after a code pointer, on the heap unless only a deferred call needs it. */
tp_value tp_goir_record(go_builder *g, const tp_value *values, size_t count, bool deferred,
                        const tp_type **type);
void tp_goir_set_code(go_builder *g, tp_value record, tp_func *code);
tp_value tp_goir_record_field(go_builder *g, tp_value record, size_t index);

/* program/wrapper.c */

void tp_goir_wrapper(go_builder *g);
tp_global *tp_goir_static_closure(go_program *p, tp_func *code);
tp_global *tp_goir_func_value(go_program *p, go_object *function, go_type **args);
tp_func *tp_goir_method_wrapper(go_program *p, go_job_kind kind, go_type *receiver, go_label label);
void tp_goir_delay(go_builder *g, go_node *statement);

/* expression/value.c */

/* Evaluates the calls in an expression, in order. As in Go's compiler, variables are read only
 * afterwards. Everything below that takes a node needs this done first. */
void tp_goir_hoist(go_builder *g, go_node *node);
void tp_goir_set_origin(go_builder *g, const go_node *node);
tp_value tp_goir_value(go_builder *g, go_node *node);
tp_value tp_goir_value_as(go_builder *g, go_node *node, go_type *type);
tp_value tp_goir_constant(go_builder *g, const go_const *value, go_type *type);
go_type **tp_goir_type_arguments(go_builder *g, const go_node *name);

/* The values of a list, or of the one call or comma-ok form that it is. */
go_operands tp_goir_operands(go_builder *g, go_node *list);

/* Hoists by itself. */
void tp_goir_branch(go_builder *g, go_node *condition, tp_block yes, tp_block no);

/* expression/location.c */

bool tp_goir_lives_in_memory(const tp_type *type);
go_location tp_goir_locate(go_builder *g, go_node *node);
go_location tp_goir_field(go_builder *g, go_location whole, uint32_t index);
go_location tp_goir_follow(go_builder *g, go_location pointer);
go_location tp_goir_walk(go_builder *g, go_location from, const go_selection *selection);
tp_value tp_goir_address(go_builder *g, go_location at);
tp_value tp_goir_load(go_builder *g, go_location at);
void tp_goir_store(go_builder *g, go_location at, tp_value value);
void tp_goir_copy(go_builder *g, go_location to, go_location from);
tp_value tp_goir_spill(go_builder *g, tp_value value);
void tp_goir_check_bounds(go_builder *g, tp_panic_kind kind, tp_value index, tp_value limit);
tp_value tp_goir_slice(go_builder *g, go_node *node);

/* expression/map.c */

tp_value tp_goir_make_map(go_builder *g, go_type *map, tp_value hint);

/* `verb` is "find" or "insert", which give the address of the value, or "delete". */
tp_value tp_goir_call_map(go_builder *g, const char *verb, go_type *map, tp_value table,
                          tp_value key);
tp_value tp_goir_map_lookup(go_builder *g, go_location at);

/* Mixes a key into the state of a hash, so that equal keys give equal states. */
tp_value tp_goir_mix_key(go_builder *g, tp_value state, go_operand key);

/* `keys` and `values` point to arrays of `count` elements, which is not 0. */
void tp_goir_fill_map(go_builder *g, go_type *map, tp_value table, tp_value keys, tp_value values,
                      int64_t count);

/* expression/string.c */

/* Whether a node is `string(bytes)`. */
bool tp_goir_is_copying_conversion(go_builder *g, go_node *node);

/* Evaluates an operand that is read at once and not kept, so that `string(bytes)` need not copy. */
go_operand tp_goir_borrow(go_builder *g, go_node *node);
tp_value tp_goir_concatenate(go_builder *g, go_node *node);

/* expression/operator.c, convert.c, literal.c */

tp_value tp_goir_unary(go_builder *g, go_token op, tp_value x);
tp_value tp_goir_binary(go_builder *g, go_token op, go_operand x, go_operand y);
tp_value tp_goir_coerce(go_builder *g, go_operand x, go_type *to);
tp_value tp_goir_convert(go_builder *g, go_operand x, go_type *to);

/* A value as an `any` that is only compared or asserted from, and so records no flow. */
tp_value tp_goir_build_temporary_any(go_builder *g, go_operand x);

/* A short array of words or strings as a struct with the same layout and equality, whose parts are
 * values and not memory. Any other operand is returned as it is. */
go_operand tp_goir_flatten_array(go_builder *g, go_operand x);

/* The bits of a number, bool or pointer as a wider unsigned integer. */
tp_value tp_goir_zero_extend(go_builder *g, tp_value value, tp_kind kind);
tp_value tp_goir_unbox(go_builder *g, tp_value data, go_type *wanted);

/* Whether an `any` holds the type; `*table` is then its first word as that type, if an interface.
 */
tp_value tp_goir_holds(go_builder *g, tp_value any, go_type *type, tp_value *table);
tp_value tp_goir_held(go_builder *g, tp_value any, go_type *type, tp_value table);
tp_value tp_goir_assertion(go_builder *g, go_node *node);
go_location tp_goir_literal(go_builder *g, go_node *node);
tp_value tp_goir_new_literal(go_builder *g, go_node *node, go_type *type);

/* Evaluates an expression into zeroed memory that it cannot refer to. */
void tp_goir_initialise(go_builder *g, go_location to, go_node *node);

/* The index of an element of an array or slice literal, given that of the one before. */
static inline int64_t go_next_index(const go_node *element, int64_t previous) {
    return element->kind == N_KEYED ? element->x->value->small : previous + 1;
}

static inline go_node *go_element_value(go_node *element) {
    return element->kind == N_KEYED ? element->y : element;
}

int64_t tp_goir_literal_length(const go_node *node);

/* expression/call.c, builtin.c, intrinsic.c */

go_call tp_goir_prepare(go_builder *g, go_node *node);
go_call tp_goir_prepare_method(go_builder *g, go_location receiver, go_label label);
go_operand tp_goir_receiver(go_builder *g, go_location from, const go_selection *method);
tp_value tp_goir_code_of(go_builder *g, go_call *call);
tp_value tp_goir_invoke(go_builder *g, go_call call);

/* Gives the one result, or results(...) if there are several. */
tp_value tp_goir_runtime(go_builder *g, const char *name, const tp_value *args, size_t count);
#define RUNTIME(g, name, ...) tp_goir_runtime(g, name, TP_ARGS(__VA_ARGS__))

void tp_goir_fail_unless(go_builder *g, tp_value condition, const char *message);
void tp_goir_raise(go_builder *g, int64_t kind, tp_value message);
go_call tp_goir_prepare_builtin(go_builder *g, go_node *node);
tp_value tp_goir_invoke_builtin(go_builder *g, const go_call *call);
tp_value tp_goir_builtin(go_builder *g, go_node *node);

tp_value tp_goir_intrinsic(go_builder *g, const go_call *call);

/* statement/statement.c, loop.c, switch.c */

void tp_goir_statements(go_builder *g, go_node *list);
void tp_goir_leave(go_builder *g, const go_node *statement);
void tp_goir_assign(go_builder *g, go_node *targets, const go_operand *values);
void tp_goir_for(go_builder *g, go_node *node);
void tp_goir_range(go_builder *g, go_node *node);
void tp_goir_loop_body(go_builder *g);
void tp_goir_leave_loop_body(go_builder *g, int64_t state);
void tp_goir_switch(go_builder *g, go_node *node);
void tp_goir_type_switch(go_builder *g, go_node *node);
void tp_goir_select(go_builder *g, go_node *node);
void tp_goir_send(go_builder *g, go_node *node);
tp_value tp_goir_receive(go_builder *g, go_operand channel); /* a tuple */

/* statement/fork_join.c */

/* If `declaration` is that of a fork-join pattern's WaitGroup or semaphore, sets F_FORK_JOIN on the
 * statements that tp_goir_build_fork_join must build. */
void tp_goir_find_fork_join(go_builder *g, go_node *declaration);
void tp_goir_build_fork_join(go_builder *g, go_node *statement);

/* statement/dispatch.c */

/* One value or type of a switch's clause. */
typedef struct go_case {
    go_node *node;
    tp_block body;
    uint32_t clause_index;
} go_case;

/* Branches at once on the longest prefix of `cases` that is constant, and continues where none of
 * those matches. Returns their number, or 0 if they are too few. It may reorder them. The subject
 * of a type switch is an `any`. */
size_t tp_goir_dispatch(go_builder *g, go_operand subject, bool is_type_switch, go_case *cases,
                        size_t case_count);

/* What the variable of a loop over a function says. Above zero is one of the body's exits. */
enum { LOOP_READY, LOOP_RUNNING = -1, LOOP_STOPPED = -2, LOOP_OVER = -3 };

#include "ir/go/build/shorthand.h"

#endif
