/* Memory that belongs to one owner, and the way out when there is none left.
 *
 * A heap links every block that it hands out, so destroying it frees them all. That makes failure
 * simple: an allocation that fails jumps to the guard of the public function that was called,
 * which returns TP_ERR_MEMORY. The code in between neither checks nor cleans up. It must not hold
 * a lock, a file or anything else outside the heap while it allocates, unless it sets a guard of
 * its own, and it leaves long-lived objects fit to be freed. */
#ifndef TP_BASE_HEAP_H
#define TP_BASE_HEAP_H

#include <setjmp.h>
#include <stdckdint.h>

#include <tupelo/base.h>

#define TP_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Shows AddressSanitizer the parts of a block that nothing may touch. */
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define TP_POISON ASAN_POISON_MEMORY_REGION
#define TP_UNPOISON ASAN_UNPOISON_MEMORY_REGION
#define TP_RED_ZONE 16
#else
#define TP_POISON(start, size) ((void)(start), (void)(size))
#define TP_UNPOISON TP_POISON
#define TP_RED_ZONE 0
#endif

typedef struct tp_heap {
    tp_allocator allocator;
    struct tp_heap_block *blocks;
    struct tp_arena_chunk *spare_chunks;
    struct tp_guard *guard;
} tp_heap;

typedef struct tp_guard {
    tp_heap *heap;
    struct tp_guard *outer;
    jmp_buf landing;
} tp_guard;

/* `allocator` may be NULL. */
tp_heap tp_heap_make(const tp_allocator *allocator);
void tp_heap_destroy(tp_heap *heap);

/* As realloc: NULL on failure, with the block untouched. Needs no guard. */
void *tp_heap_try_resize(tp_heap *heap, void *block, size_t count, size_t size);

/* As calloc. With the default allocator, the pages of a very large block take no memory until they
 * are touched. */
void *tp_heap_try_alloc(tp_heap *heap, size_t count, size_t size);

/* These jump to the guard on failure. Only tp_heap_alloc zeroes. */
void *tp_heap_alloc(tp_heap *heap, size_t count, size_t size) __attribute__((returns_nonnull));
void *tp_heap_resize(tp_heap *heap, void *block, size_t count, size_t size)
    __attribute__((returns_nonnull));
[[noreturn]] void tp_heap_fail(tp_heap *heap);

void tp_heap_free(tp_heap *heap, const void *block);

/* Returns whether `guard` now catches failures: always if `nested`, else only if none did. */
static inline bool tp_guard_enter(tp_guard *guard, tp_heap *heap, bool nested) {
    guard->heap = heap;
    guard->outer = heap->guard;
    if (heap->guard && !nested)
        return false;
    heap->guard = guard;
    return true;
}

static inline void tp_guard_leave(tp_guard *guard) {
    guard->heap->guard = guard->outer;
}

/* Runs the statement that follows when an allocation from `heap` fails later in this scope. */
#define TP_ON_HEAP_FAILURE(heap, nested)                      \
    __attribute__((cleanup(tp_guard_leave))) tp_guard guard_; \
    if (tp_guard_enter(&guard_, heap, nested))                \
        if (_setjmp(guard_.landing))

/* Hides the guard for the rest of this scope, so that no jump crosses a user's callback. */
#define TP_UNGUARDED(heap_)                                          \
    __attribute__((cleanup(tp_guard_leave))) tp_guard hidden_guard_; \
    tp_guard_enter(&hidden_guard_, heap_, true);                     \
    (heap_)->guard = NULL

#endif
