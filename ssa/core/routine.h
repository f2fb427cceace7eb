/* The routines of ssa/rt, as functions of a module. */
#ifndef TP_SSA_ROUTINE_H
#define TP_SSA_ROUTINE_H

#include <tupelo/ssa.h>

/* Every pointer is an unsafe.Pointer, and every integer an int64. */
typedef enum tp_routine_id {
    TP_ROUTINE_PANIC_TEXT, /* (kind, x, y, pointer to an int64 for the length) pointer */
    TP_ROUTINE_WRITE,      /* (1 or 2, pointer, length) written */
    TP_ROUTINE_COMPARE,    /* (pointer, pointer, size) -1, 0 or 1 */
    TP_ROUTINE_GET_ENV,    /* (name, pointer to an int64 for the length) pointer */
    TP_ROUTINE_READ_FILE,  /* (path, offset, buffer, size) count */
    TP_ROUTINE_READ_CLOCK, /* (whether monotonic) nanoseconds */
    TP_ROUTINE_COUNT
} tp_routine_id;

/* Declares and binds the function the first time. NULL on failure. */
tp_func *tp_routine(tp_module *module, tp_routine_id id);

/* The routine whose function has this name, or TP_ROUTINE_COUNT. */
tp_routine_id tp_routine_named(const char *name);

#endif
