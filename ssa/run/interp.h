/* The interpreter, which says what each op means. */
#ifndef TP_SSA_INTERP_H
#define TP_SSA_INTERP_H

#include "ssa/run/instance.h"

typedef struct tp_interp tp_interp;

/* Prepares every function of a started instance's valid module, in `arena`. Each has a body or is
 * bound. With `polls`, every loop and call can be cancelled. Needs a guard. */
tp_status tp_interp_new(tp_instance *instance, tp_arena *arena, size_t stack_limit, bool polls,
                        tp_interp **out);

/* The first part of that, for an instance that runs several modules. `*addresses` gets what
 * FuncAddr gives for each function. */
tp_status tp_interp_load(tp_instance *instance, const tp_module *module, tp_arena *arena,
                         bool polls, tp_interp **out, void *const **addresses);

/* Arguments and results are as for tp_launch. A failure is left in the instance's call. Needs a
 * guard. */
void tp_interp_run(tp_interp *interp, const tp_func *entry, const void *const args[],
                   void *const results[]);

/* The same for a caller in C, at the top of the frames that are in use. It needs no guard. */
void tp_interp_call_back(tp_interp *interp, const tp_func *fn, const void *const args[],
                         void *const results[]);

#endif
