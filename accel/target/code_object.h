/* The contract between a CPU back end, which produces code, and the runtime, which calls it. */
#ifndef TP_TARGET_CODE_OBJECT_H
#define TP_TARGET_CODE_OBJECT_H

#include "ssa/core/ir.h"
#include "ssa/rt/routines.h"

typedef void tp_entry_code(tp_rt_call *call, const void *const args[], void *const results[]);

/* The machine code of a module, in executable memory. A zeroed one is none. */
typedef struct tp_code_object {
    tp_entry_code *entry;
    void *const *functions; /* by function index; set for those whose address is taken */
    void *const *table;     /* the value of tp_rt_call's `table` */

    /* From the address of a function to where code that shares its tp_rt_call may enter it. */
    size_t direct_offset;

    size_t frame_bytes; /* of the second stack, without recursion */
    size_t stack_bytes; /* an upper bound for the first stack, without recursion */
    bool checks_stack;  /* the code may recurse, and reads `stack_limit` */
    bool is_parallel;   /* the code calls `parallel` */

    void (*unload)(struct tp_code_object *code);
    void *handle; /* the back end's */
} tp_code_object;

#endif
