/* A JIT: the running instance of a module, into which functions are compiled when they are first
 * asked for. All of them share one set of globals and one heap. The module may grow between calls,
 * and what has been compiled is not compiled again; later changes to it have no effect.
 *
 * One thread at a time may use a JIT and run its code, which runs on that thread's stack. A host
 * function may call any of this again, except tp_jit_free. */
#ifndef TUPELO_JIT_H
#define TUPELO_JIT_H

#include <tupelo/launch.h>

typedef struct tp_jit tp_jit;

/* `options` may be NULL. Its device is TP_DEVICE_CPU or TP_DEVICE_INTERP, and it has no timeout. On
 * TP_OK *out belongs to the caller and the module's context; the module must outlive it. */
TP_API tp_status tp_jit_new(tp_module *module, const tp_compile_options *options, tp_jit **out);

/* Frees the code, the globals and the heap. NULL is ignored. */
TP_API void tp_jit_free(tp_jit *jit);

/* Gives a C function pointer, to be cast to the function's own signature, which must be one that
 * tp_func_bind allows. It equals the function's FuncAddr. If the function panics it returns zero,
 * as each that could panic then does until tp_jit_check has been called. */
TP_API tp_status tp_jit_get_function(tp_jit *jit, tp_func *fn, void (**out)(void));

/* Returns TP_OK, or reports and clears the panic that a call through a function pointer has left.
 */
TP_API tp_status tp_jit_check(tp_jit *jit);

/* Calls a function of any signature. Arguments and results are as for tp_launch, but their overlap
 * is not checked. An object in the heap lasts while a global or the calling thread's stack points
 * to it. */
TP_API tp_status tp_jit_call(tp_jit *jit, tp_func *fn, const void *const args[],
                             void *const results[]);

/* Gives the address of a global, which does not change. */
TP_API tp_status tp_jit_get_global(tp_jit *jit, tp_global *global, void **out);

/* As tp_executable_cancel. */
TP_API void tp_jit_cancel(tp_jit *jit);

#endif
