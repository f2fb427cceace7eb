/* The memory of a program that can be run: its globals, heap and stacks. */
#ifndef TP_SSA_INSTANCE_H
#define TP_SSA_INSTANCE_H

#include "ssa/core/ir.h"
#include "ssa/rt/heap.h"

/* A call that a bound function has interrupted by calling the program again. */
typedef struct tp_outer_call {
    const tp_func *entry;
    const void *const *args;
    char *frames;
    const struct tp_outer_call *outer;
} tp_outer_call;

typedef struct tp_instance {
    tp_rt_call call;
    tp_module *module;
    void *globals_block;

    tp_rt_heap *heap; /* NULL until the first allocation */
    size_t heap_limit;
    const tp_func *entry; /* of the call in progress */
    const tp_outer_call *outer_call;
    bool is_between_calls;

    /* Of an instance that C enters through function pointers, and not by a launch. The first marks
     * its globals in the place of `entry`'s roots; the second sets the bounds of the caller's
     * stack. */
    void (*mark_globals)(struct tp_instance *instance);
    void (*attach_stack)(tp_rt_call *call);
    struct tp_closure *closures; /* through which C calls the interpreter */
    uint32_t callback_depth;     /* of the interpreter's calls from C */

    char *stack;
    size_t stack_bytes;
} tp_instance;

/* The offset of each global, and after the last the size of all. */
int64_t *tp_global_offsets(const tp_module *module, tp_arena *arena);

/* The globals, and the slots of any one function, may each take as much as the heap may. */
tp_status tp_check_variables_fit(const tp_module *module, size_t limit);

/* Gives a zeroed instance its globals. The caller of a program provides its workspace. Needs a
 * guard. */
void tp_instance_start(tp_instance *instance, tp_module *module, size_t heap_limit);

/* Writes the addresses that globals start with; `code` has those of functions, by index. */
void tp_instance_relocate(tp_instance *instance, void *const *code);

/* Reserves address space for `stack`; only the pages that are touched take memory. */
tp_status tp_instance_map_stack(tp_instance *instance, size_t bytes);

/* The same, as the stack that `frames` points into. */
tp_status tp_instance_map_frames(tp_instance *instance, size_t bytes);

/* Frees what earlier calls allocated and their arguments kept from being collected. */
void tp_instance_collect_between_calls(tp_instance *instance);

/* Tells the collector of a call's roots. It must be inlined into a function that stays on the stack
 * during the call. `stack_base` is the top of the stack that the code will switch to, or NULL. */
TP_RT_INLINE void tp_instance_begin_call(tp_instance *instance, const tp_func *entry,
                                         const void *const args[], char *stack_base) {
    tp_rt_call *call = &instance->call;
    instance->entry = entry;
    call->args = args;
    if (instance->heap && instance->heap->has_unknown_roots)
        tp_instance_collect_between_calls(instance);
    call->stack_base = stack_base ? stack_base : __builtin_frame_address(0);
    call->frames_base = call->frames;
}

/* The same for a re-entrant call, which goes on using the stacks of the call in progress. */
static inline void tp_instance_begin_nested_call(tp_instance *instance, const tp_func *entry,
                                                 const void *const args[], tp_outer_call *saved) {
    *saved = (tp_outer_call){instance->entry, instance->call.args, instance->call.frames,
                             instance->outer_call};
    instance->outer_call = saved;
    instance->entry = entry;
    instance->call.args = args;
}

static inline void tp_instance_end_nested_call(tp_instance *instance) {
    const tp_outer_call *saved = instance->outer_call;
    instance->entry = saved->entry;
    instance->call.args = saved->args;
    instance->call.frames = saved->frames;
    instance->outer_call = saved->outer;
}

/* Turns the panic of a call that has ended into a diagnostic, and clears it. */
tp_status tp_instance_report(tp_instance *instance);

/* foreign.c; tp_instance_release calls it. */
void tp_instance_free_closures(tp_instance *instance);

void tp_instance_release(tp_instance *instance);

#endif
