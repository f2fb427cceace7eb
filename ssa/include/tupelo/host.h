/* Host functions: C that a program calls with values of any type. For a C function that takes and
 * returns only numbers and pointers, tp_func_bind is simpler and quicker. */
#ifndef TUPELO_HOST_H
#define TUPELO_HOST_H

#include <tupelo/ssa.h>

/* The call of the program that is in progress. It is valid until the host function returns. */
typedef struct tp_host_call tp_host_call;

/* args[i] points to argument i, and results[i] to zeroed storage for result i, laid out as their
 * types say. It may launch, or call into a tp_jit, again. It must not longjmp or throw past this
 * call. */
typedef void tp_host_function(tp_host_call *call, void *user_data, const void *const args[],
                              void *const results[]);

/* Makes a function without a body call `function`. The module then holds the address `user_data`,
 * so it is of no use in another process. */
TP_API tp_status tp_func_bind_host(tp_func *fn, tp_host_function *function, void *user_data);

/* Zeroed memory in the program's garbage-collected heap, as for the bytes of a string result. If
 * there is none it returns NULL, and the program stops when the host function returns. */
TP_API void *tp_host_allocate(tp_host_call *call, size_t size);

/* Makes the program panic when the host function returns. The message is copied. */
TP_API void tp_host_panic(tp_host_call *call, const char *message);

#endif
