/* What the files of the emitter share.
 *
 * In the C, an integer of either signedness has an unsigned type, a half is its bits in a tp_u16, a
 * bool is a _Bool and an address a `char *`. Outside kernels, a value that is no word is bytes that
 * are known by their address. Each member of a tuple or results is a variable of its own. Every
 * function takes `call` first. */
#ifndef TP_ACCEL_WRITER_H
#define TP_ACCEL_WRITER_H

#include "accel/backend/c/emit.h"
#include "accel/backend/idioms.h"
#include "ssa/core/calls.h"
#include "ssa/core/cfg.h"
#include "ssa/core/eval.h"

/* What is known of each function, by index. */
typedef struct tp_c_func {
    const char *name;
    const char *prototype;
    const char *support; /* definitions that only its body needs, to go before it */
    const char *body;
    size_t length;
    const char *c_entry; /* the name that FuncAddr gives if C can call it, else NULL */
    bool can_fail, checks_stack, is_parallel, has_buffers;
    TP_VEC(const tp_func *) uses;
} tp_c_func;

typedef struct tp_c_writer {
    tp_context *ctx;
    tp_arena *arena; /* lasts until all is written */
    tp_c_options options;
    tp_c_program *program;
    tp_status status;
    tp_call_graph graph;
    tp_c_func *funcs;
    const int64_t *global_offsets;
    bool has_callbacks; /* C may call one of the functions */
    tp_text helpers;
    tp_map helper_names, table_places;

    /* The function that is being written. */
    const tp_func *fn;
    const tp_cfg *cfg;
    tp_arena *scratch; /* lasts until it is written */
    tp_text out, support;
    int indent;
    const char **names;      /* the expression for each value; NULL until it is asked for or set */
    bool *is_masked_address; /* by value: a masked access uses it, so it may be out of bounds */
    int64_t local_bytes, frame_bytes; /* taken from the first stack and from the second */
    bool has_frame;                   /* on the second */
    bool fails, uses_globals;         /* so far */
    void *vector_state;               /* for vector.c or gpu/; NULL at the start of each function */
} tp_c_writer;

#define TP_PRINTF(first) __attribute__((format(printf, first, (first) + 1)))

/* writer.c */

/* One line of the function's body. tp_c_open adds " {" and indents until tp_c_close. */
TP_PRINTF(2) void tp_c_line(tp_c_writer *w, const char *format, ...);
TP_PRINTF(2) void tp_c_open(tp_c_writer *w, const char *format, ...);
void tp_c_close(tp_c_writer *w);

/* Declares a variable and gives it its one value. */
void tp_c_define(tp_c_writer *w, const char *type, const char *name, const char *expression);

/* Text that lasts as long as the function is being written. */
#define TP_C(w, ...) tp_arena_format((w)->scratch, __VA_ARGS__)

/* True the first time for a name; the caller then adds its definition to `helpers`, which come
 * before all functions in each unit. It should be static, and marked unused or TP_RT_INLINE. */
bool tp_c_needs_helper(tp_c_writer *w, const char *name);

/* Records that the emitter cannot write a value. */
void tp_c_refuse(tp_c_writer *w, tp_value value, const char *reason);

/* The expression for a value: `v7`, a literal, or the address of bytes. */
const char *tp_c_value(tp_c_writer *w, tp_value value);

static inline const char *tp_c_arg(tp_c_writer *w, const tp_node *node, size_t index) {
    return tp_c_value(w, node->args[index]);
}

/* The address of a blob's bytes, as a `char *`. */
const char *tp_c_data(tp_c_writer *w, const tp_blob *blob);

/* The expression for an address of this process. */
const char *tp_c_host_address(tp_c_writer *w, const void *address);

/* A function's name; notes that this one uses it. */
const char *tp_c_func_name(tp_c_writer *w, const tp_func *fn);

/* Declares storage for so many bytes, which lasts until the function returns, as `name`. */
void tp_c_declare_storage(tp_c_writer *w, const char *name, int64_t size);

/* Leaves the function with a panic if the condition holds. */
void tp_c_fail_if(tp_c_writer *w, const char *condition, int64_t kind, const char *x, const char *y,
                  tp_pos pos);

/* scalar.c */

const char *tp_c_kind_type(tp_kind kind);
const char *tp_c_word_type(const tp_type *type);
const char *tp_c_literal(tp_c_writer *w, tp_kind kind, uint64_t bits);

/* An integer of a kind as the C type with its signedness. */
const char *tp_c_signed(tp_c_writer *w, tp_kind kind, const char *x);

/* The function of C's math library for an op on doubles, or NULL. */
const char *tp_c_math_function(tp_op op);

/* Any elementwise op on scalars. `from` is the first argument's type. The arguments have the C
 * types of their words, bind tightly and may be evaluated twice; the result suits an assignment. */
const char *tp_c_scalar_op(tp_c_writer *w, tp_op op, const tp_type *to, const tp_type *from,
                           const char *const args[]);

/* Declares `name`_0 and `name`_1 as the results of a TP_PAIR op. */
void tp_c_pair_op(tp_c_writer *w, const char *name, const tp_node *node);

/* A word at an address that needs no alignment: as an expression, and a statement that stores it.
 */
const char *tp_c_load(tp_c_writer *w, const tp_type *type, const char *address);
void tp_c_store(tp_c_writer *w, const tp_type *type, const char *address, const char *value);

/* value.c */

static inline bool tp_c_is_word(const tp_type *type) {
    return tp_is(type, TP_WORD_KINDS);
}

static inline bool tp_c_is_vector(const tp_func *fn, const tp_type *type) {
    return fn->flags & TP_FUNC_KERNEL && tp_is_array(type);
}

/* Writes the statements for any value but a phi. */
void tp_c_write_value(tp_c_writer *w, tp_value value);

/* The expression for an OffPtr, a PtrIndex or a copy of a pointer. */
const char *tp_c_address(tp_c_writer *w, const tp_node *node);

/* Copies a value that is no vector to an address. */
void tp_c_put(tp_c_writer *w, const tp_type *type, const char *address, const char *value);

/* call.c */

const char *tp_c_prototype(tp_c_writer *w, const tp_func *fn);
void tp_c_write_call(tp_c_writer *w, tp_value value);
void tp_c_write_parallel(tp_c_writer *w, tp_value value);

/* Returns the results of a MakeResult, or anything at all if it is none. */
void tp_c_write_return(tp_c_writer *w, tp_value results);

/* The prototype of a function's C entry, and its body. */
const char *tp_c_entry_prototype(tp_c_writer *w, const tp_func *fn);
void tp_c_write_c_entry_body(tp_c_writer *w, const tp_func *fn);

void tp_c_write_native_body(tp_c_writer *w);
void tp_c_write_entry_body(tp_c_writer *w, const tp_func *entry);

/* function.c */

/* Writes the statements of the function in `fn`. */
void tp_c_write_body(tp_c_writer *w);

#endif
