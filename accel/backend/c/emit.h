/* Writing a module as C. */
#ifndef TP_ACCEL_EMIT_H
#define TP_ACCEL_EMIT_H

#include "ssa/run/instance.h"

/* The source defines
 *     void tp_entry(tp_rt_call *call, const void *const args[], void *const results[]);
 *     void *const tp_functions[];     by index, the functions whose address a global holds */
typedef struct tp_c_program {
    TP_VEC(const char *) units;
    TP_VEC(const void *) table; /* what tp_rt_call's `table` must hold */
    size_t frame_bytes;         /* of the second stack, apart from recursion */
    size_t stack_bytes;         /* a generous guess at the first, apart from recursion */
    bool checks_stack;          /* it may recurse, and reads `stack_limit` */
    bool is_parallel, can_fail;
    bool is_all_kernels;
} tp_c_program;

/* How the C of a GPU differs. */
typedef struct tp_c_dialect {
    const char *prelude;
    const char *long_suffix; /* of a 64-bit literal */
    const char *multiply[2]; /* for float and double, or NULL for the operator */
    bool declares_apart;     /* C++ lets no goto pass an initialiser */
} tp_c_dialect;

extern const tp_c_dialect tp_c_cuda, tp_c_opencl;

typedef struct tp_c_options {
    uint32_t most_units;         /* that can be compiled at once; at least 1 */
    bool polls;                  /* in every loop and recursion outside kernels */
    const tp_c_dialect *dialect; /* NULL: C for this machine */
    bool is_enclosed;            /* more C will follow in its one unit, so it exports nothing */
    const tp_instance *instance; /* as in tp_backend_request */
} tp_c_options;

/* Writes every function of the entry's valid module, in `arena`. Each has a body or is bound, and
 * no whole-array op is left. Needs a guard. */
tp_status tp_c_write(const tp_func *entry, tp_c_options options, tp_arena *arena,
                     tp_c_program *out);

/* Writes a module of GPU kernels, in which function i is `kernel<i>`. Needs a guard. */
tp_status tp_c_write_kernels(const tp_module *module, const tp_c_dialect *dialect, tp_arena *arena,
                             const char **out);

/* Adds a string literal that holds any bytes. */
void tp_c_quote(tp_text *out, const char *bytes, size_t size);

#endif
