/* The state of one call of a program, which compiled code and the interpreter share with the
 * run-time routines. Emitted C embeds this file after <tupelo/panic.h> and scalar.h. */
#ifndef TP_RT_CALL_H
#define TP_RT_CALL_H

typedef struct tp_rt_call tp_rt_call;

/* Does the tasks in [first, end). */
typedef void tp_rt_task(tp_rt_call *call, const void *shared, tp_i64 first, tp_i64 end,
                        void *scratch);

/* Zeroed free objects of one size class, end to end. */
typedef struct tp_rt_run {
    char *cursor, *limit;
} tp_rt_run;

struct tp_rt_call {
    /* A tp_panic_kind. A function that sets it returns at once, and so does each of its callers. */
    tp_i64 panic;
    tp_i64 x, y, position;
    tp_i64 deadline; /* another thread makes it negative to cancel the call */

    char *stack_limit;
    char *frames, *frames_end; /* a second stack, for slots that are too large for the first */
    tp_rt_run *runs;           /* TP_RT_TINY_CLASS_COUNT of them; `allocate` may change it */
    char *globals;
    char *workspace, *scratch; /* the calling thread's scratch is in the workspace */
    void *const *table;        /* large constants and C functions */

    /* The slow path of tp_rt_alloc, which takes any size. It may collect garbage. */
    void *(*allocate)(tp_rt_call *call, tp_u64 size, tp_u64 pointer_map);
    /* Covers [0, tasks), giving each thread scratch of its own. */
    void (*parallel)(tp_rt_call *call, tp_rt_task *task, const void *shared, tp_i64 tasks);

    /* The collector scans conservatively: the callee-saved registers, the machine stack up to
     * `stack_base`, and [frames_base, frames). So across any call, a back end must keep each live
     * pointer in one of those, 8-byte aligned, and pointing into its object or just past it. */
    char *stack_base, *frames_base;
    const void *const *args; /* of the entry function; roots too */
};

TP_RT_INLINE void tp_rt_raise(tp_rt_call *call, tp_i64 kind, tp_i64 x, tp_i64 y, tp_i64 position) {
    call->panic = kind ? kind : TP_PANIC_VALUE;
    call->x = x;
    call->y = y;
    call->position = position;
}

TP_RT_INLINE int tp_rt_can_catch(tp_i64 kind) {
    return (kind & ~(tp_i64)TP_PANIC_UNSIGNED) < TP_PANIC_FATAL;
}

TP_RT_INLINE int tp_rt_is_cancelled(const tp_rt_call *call) {
    return __atomic_load_n(&call->deadline, __ATOMIC_RELAXED) < 0;
}

/* A pointer map says which words of each element of an array hold pointers. It is one of:
 *
 * - 0, if none does;
 * - TP_RT_INLINE_MAP | 1 << n | mask, for elements of n words, up to TP_RT_MAX_INLINE_MAP_WORDS;
 * - the address of two tp_u64s, the element's size and its pointer data in words, and then its
 * mask.
 */
#define TP_RT_INLINE_MAP ((tp_u64)1 << 63)
#define TP_RT_ALL_POINTERS (TP_RT_INLINE_MAP | 3)
enum { TP_RT_MAX_INLINE_MAP_WORDS = 62 };

TP_RT_INLINE unsigned tp_rt_count_map_words(tp_u64 inline_map) {
    return 63 - (unsigned)__builtin_clzll(inline_map ^ TP_RT_INLINE_MAP);
}

/* Objects of up to 8 words have a class for each size and mask, and so need no header. */
enum { TP_RT_MAX_TINY_BYTES = 64, TP_RT_TINY_CLASS_COUNT = 512 };

/* Returns 1 << words | mask, or 0 if the object is not tiny. The run of class 0 is always empty. */
TP_RT_INLINE unsigned tp_rt_get_tiny_class(tp_u64 size, tp_u64 pointer_map) {
    if (size - 1 >= TP_RT_MAX_TINY_BYTES)
        return 0;
    unsigned sentinel = 1u << (size + 7) / 8;
    if (!pointer_map)
        return sentinel;
    if ((pointer_map ^ TP_RT_INLINE_MAP) >= TP_RT_TINY_CLASS_COUNT)
        return 0;
    unsigned words = tp_rt_count_map_words(pointer_map);
    tp_u64 mask = pointer_map & ((1u << words) - 1);
    mask |= mask << words;
    mask |= mask << 2 * words;
    mask |= mask << 4 * words;
    return sentinel | ((unsigned)mask & (sentinel - 1));
}

/* Returns zeroed memory aligned to 8 bytes, or 0 if the heap is exhausted. */
TP_RT_INLINE void *tp_rt_alloc(tp_rt_call *call, tp_u64 size, tp_u64 pointer_map) {
    tp_rt_run *run = &call->runs[tp_rt_get_tiny_class(size, pointer_map)];
    char *object = run->cursor;
    if (__builtin_expect(object == run->limit, 0))
        return call->allocate(call, size, pointer_map);
    run->cursor = object + ((size + 7) & ~(tp_u64)7);
    return object;
}

#endif
