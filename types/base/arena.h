/* Arenas, and the vectors that grow in them. Every allocation jumps to the heap's guard when it
 * fails. */
#ifndef TP_BASE_ARENA_H
#define TP_BASE_ARENA_H

#include <string.h>

#include "types/base/heap.h"

/* Ready to use once `heap` is set. */
typedef struct tp_arena {
    tp_heap *heap;
    struct tp_arena_chunk *chunks;
    char *cursor;
    size_t left;
    size_t total;
} tp_arena;

enum { TP_ARENA_ALIGN = 8 };

/* Frees all that the arena holds and leaves it ready for use. */
void tp_arena_clear(tp_arena *arena);

void *tp_arena_refill(tp_arena *arena, size_t bytes) __attribute__((returns_nonnull));

/* Not zeroed. */
static inline void *tp_arena_take(tp_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX)
        tp_heap_fail(arena->heap);
    size_t padded = (bytes + TP_RED_ZONE + TP_ARENA_ALIGN - 1) & ~(size_t)(TP_ARENA_ALIGN - 1);
    void *block = arena->cursor;
    if (__builtin_expect(padded >= arena->left, 0)) {
        block = tp_arena_refill(arena, padded);
    } else {
        arena->cursor += padded;
        arena->left -= padded;
    }
    TP_UNPOISON(block, bytes);
    return block;
}

static inline void *tp_arena_alloc(tp_arena *arena, size_t count, size_t size) {
    return memset(tp_arena_take(arena, count, size), 0, count * size);
}

static inline void *tp_arena_copy(tp_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = tp_arena_take(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

/* A copy that ends in a zero byte. */
char *tp_arena_string(tp_arena *arena, const char *text, size_t length);
char *tp_arena_format(tp_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define TP_NEW(arena, type, count) ((type *)tp_arena_alloc(arena, count, sizeof(type)))
#define TP_COPY(arena, items, count) tp_arena_copy(arena, items, count, sizeof *(items))

/* Declares an arena that is cleared at the end of the scope. */
#define TP_SCRATCH(name, heap_) \
    __attribute__((cleanup(tp_arena_clear))) tp_arena name = {.heap = (heap_)}

/* A zeroed vector is empty. A push may move the items, but old pointers stay readable. */
#define TP_VEC(type)                                       \
    struct {                                               \
        type *at; /* NOLINT(bugprone-macro-parentheses) */ \
        uint32_t count, capacity;                          \
    }

void *tp_vec_grow(tp_arena *arena, const void *items, uint32_t *capacity, size_t wanted,
                  size_t size);

#define TP_RESERVE(arena, vec, wanted)                                                            \
    ((size_t)(wanted) > (vec)->capacity                                                           \
         ? (void)((vec)->at =                                                                     \
                      tp_vec_grow(arena, (vec)->at, &(vec)->capacity, wanted, sizeof *(vec)->at)) \
         : (void)0)

/* The item is evaluated first, so it may itself push to the vector. */
#define TP_PUSH(arena, vec, ...)                          \
    do {                                                  \
        typeof(*(vec)->at) pushed_ = __VA_ARGS__;         \
        TP_RESERVE(arena, vec, (size_t)(vec)->count + 1); \
        (vec)->at[(vec)->count++] = pushed_;              \
    } while (0)

/* Lengthens a vector to at least `wanted` items; the new ones are zero. */
#define TP_EXTEND(arena, vec, wanted)                                                          \
    do {                                                                                       \
        size_t wanted_ = (wanted);                                                             \
        if (wanted_ > (vec)->count) {                                                          \
            TP_RESERVE(arena, vec, wanted_);                                                   \
            memset((vec)->at + (vec)->count, 0, (wanted_ - (vec)->count) * sizeof *(vec)->at); \
            (vec)->count = (uint32_t)wanted_;                                                  \
        }                                                                                      \
    } while (0)

/* `item` points to each item that the vector had at the start. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH(item, vec)                                                                   \
    for (typeof(*(vec).at) *item = (vec).at, *item##_end = item ? item + (vec).count : item; \
         item != item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
