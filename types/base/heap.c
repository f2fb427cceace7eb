#include "types/base/heap.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

typedef struct tp_heap_block {
    alignas(max_align_t) struct tp_heap_block *previous;
    struct tp_heap_block *next;
    size_t size;
} header;

/* Below this the C library reuses memory, which is quicker to clear than to fault in again. */
static constexpr size_t very_large = 32 << 20;

/* An allocator that overcommits would grant it, and the system would end the process later. */
static bool exceeds_machine(size_t bytes) {
    struct sysinfo machine;
    return bytes >= very_large && !sysinfo(&machine) &&
           bytes / machine.mem_unit > machine.totalram + machine.totalswap;
}

static void *libc_resize(void *state, void *block, size_t old_size, size_t new_size) {
    (void)state, (void)old_size;
    if (new_size)
        return exceeds_machine(new_size) ? NULL : realloc(block, new_size);
    free(block);
    return NULL;
}

tp_heap tp_heap_make(const tp_allocator *allocator) {
    bool given = allocator && allocator->resize;
    return (tp_heap){.allocator = given ? *allocator : (tp_allocator){.resize = libc_resize}};
}

void tp_heap_destroy(tp_heap *heap) {
    while (heap->blocks)
        tp_heap_free(heap, heap->blocks + 1);
    heap->spare_chunks = NULL;
}

/* Large blocks are weights, arguments and workspaces. In huge pages they take far fewer faults to
 * fill, and kernels that stream through them miss the TLB far less. */
static void ask_for_huge_pages(char *block, size_t bytes) {
    const size_t huge_page = 2 << 20;
    size_t skipped = -(uintptr_t)block & (huge_page - 1);
    if (bytes >= skipped + huge_page)
        madvise(block + skipped, (bytes - skipped) & -huge_page, MADV_HUGEPAGE);
}

static void *obtain(tp_heap *heap, void *block, size_t count, size_t size, bool zeroed) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX - sizeof(header))
        return NULL;
    bytes += sizeof(header);
    header *old = block ? (header *)block - 1 : NULL;
    bool is_lazy = zeroed && bytes >= very_large && heap->allocator.resize == libc_resize &&
                   !exceeds_machine(bytes);
    header *moved =
        is_lazy ? calloc(1, bytes)
                : heap->allocator.resize(heap->allocator.state, old, old ? old->size : 0, bytes);
    if (!moved)
        return NULL;
    ask_for_huge_pages((char *)moved, bytes);
    if (zeroed && !is_lazy)
        memset(moved, 0, bytes);
    if (!block)
        *moved = (header){.next = heap->blocks};
    moved->size = bytes;
    *(moved->previous ? &moved->previous->next : &heap->blocks) = moved;
    if (moved->next)
        moved->next->previous = moved;
    return moved + 1;
}

void *tp_heap_try_resize(tp_heap *heap, void *block, size_t count, size_t size) {
    return obtain(heap, block, count, size, false);
}

void *tp_heap_try_alloc(tp_heap *heap, size_t count, size_t size) {
    return obtain(heap, NULL, count, size, true);
}

void tp_heap_fail(tp_heap *heap) {
    assert(heap->guard && "every public function that allocates sets a guard");
    _longjmp(heap->guard->landing, 1);
}

void *tp_heap_resize(tp_heap *heap, void *block, size_t count, size_t size) {
    void *moved = tp_heap_try_resize(heap, block, count, size);
    if (!moved)
        tp_heap_fail(heap);
    return moved;
}

void *tp_heap_alloc(tp_heap *heap, size_t count, size_t size) {
    void *block = tp_heap_try_alloc(heap, count, size);
    if (!block)
        tp_heap_fail(heap);
    return block;
}

void tp_heap_free(tp_heap *heap, const void *block) {
    if (!block)
        return;
    header *freed = (header *)block - 1;
    *(freed->previous ? &freed->previous->next : &heap->blocks) = freed->next;
    if (freed->next)
        freed->next->previous = freed->previous;
    TP_UNPOISON(freed, freed->size);
    heap->allocator.resize(heap->allocator.state, freed, freed->size, 0);
}
