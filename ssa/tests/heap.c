/* The collector by itself, in a region so small that it collects often and its mark stack
 * overflows. */
#include <criterion/criterion.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "ssa/rt/heap.h"

enum { REGION_BYTES = 2 << 20, ROOT_COUNT = 16 };

static tp_rt_call call;
static tp_rt_heap *heap;
static tp_u64 *roots[ROOT_COUNT];

static void mark_roots(tp_rt_heap *marked, tp_rt_call *) {
    tp_rt_mark_range(marked, roots, sizeof roots);
}

static void *allocate(tp_rt_call *, tp_u64 size, tp_u64 pointer_map) {
    return tp_rt_heap_allocate(heap, &call, size, pointer_map);
}

/* The machine stack is left out, so that exactly what `roots` leads to survives. */
static void create_heap(void) {
    call.allocate = allocate;
    char *region = memset(malloc(REGION_BYTES), 0xA5, REGION_BYTES);
    heap = tp_rt_heap_create(
        &call, &(tp_rt_heap_options){region, REGION_BYTES, REGION_BYTES, .mark_roots = mark_roots});
}

static void free_heap(void) {
    free(heap);
}

TestSuite(heap, .init = create_heap, .fini = free_heap);

static bool survives(const void *object) {
    tp_rt_collect(heap, &call);
    return tp_rt_is_marked(heap, object);
}

Test(heap, only_words_in_the_pointer_map_keep_objects_alive) {
    static const tp_u64 wide_map[] = {100, 66, 0, 2};
    const struct {
        tp_u64 pointer_map, words, pointer_index, number_index;
    } cases[] = {
        {TP_RT_INLINE_MAP | 0b110, 2, 1, 0},    {TP_RT_INLINE_MAP | 0b1010, 6, 4, 5},
        {TP_RT_INLINE_MAP | 0b110, 40, 39, 38}, {TP_RT_INLINE_MAP | 0b1001, 3000, 2997, 2998},
        {(uintptr_t)wide_map, 200, 165, 166},   {(uintptr_t)wide_map, 5000, 4965, 4964},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tp_u64 *holder = roots[0] = tp_rt_alloc(&call, 8 * cases[i].words, cases[i].pointer_map);
        char *kept = tp_rt_alloc(&call, 24, 0), *dropped = tp_rt_alloc(&call, 24, 0);
        holder[cases[i].pointer_index] = (uintptr_t)(kept + 23);
        holder[cases[i].number_index] = (uintptr_t)dropped;
        cr_expect(survives(kept), "case %zu", i);
        cr_expect(!survives(dropped), "case %zu", i);
    }
}

Test(heap, a_pointer_free_object_is_never_scanned) {
    for (tp_u64 size = 8; size < 100000; size *= 5) {
        roots[0] = tp_rt_alloc(&call, size, 0);
        void *dropped = tp_rt_alloc(&call, 8, 0);
        *roots[0] = (uintptr_t)dropped;
        cr_expect(!survives(dropped), "size %llu", (unsigned long long)size);
    }
}

/* Each link's siblings stay on the mark stack while the list is followed. */
Test(heap, marking_recovers_from_a_full_mark_stack) {
    enum { LENGTH = 5000 };
    static void *leaves[LENGTH];
    cr_assert_lt(heap->mark_limit - heap->mark_stack, LENGTH);
    for (int i = 0; i < LENGTH; i++) {
        tp_u64 *link = tp_rt_alloc(&call, 16, TP_RT_ALL_POINTERS),
               *sibling = tp_rt_alloc(&call, 8, TP_RT_ALL_POINTERS);
        *sibling = (uintptr_t)(leaves[i] = tp_rt_alloc(&call, 8, 0));
        link[0] = (uintptr_t)sibling;
        link[1] = (uintptr_t)roots[0];
        roots[0] = link;
    }
    tp_rt_collect(heap, &call);
    for (int i = 0; i < LENGTH; i++)
        cr_assert(tp_rt_is_marked(heap, leaves[i]), "leaf %d", i);
}

Test(heap, objects_are_zeroed_and_disjoint_as_memory_is_reused) {
    tp_u64 sizes[ROOT_COUNT] = {};
    unsigned seed = 1;
    for (int step = 0; step < 20000; step++) {
        int slot = rand_r(&seed) % ROOT_COUNT;
        for (tp_u64 i = 0; i < sizes[slot]; i++)
            if (((char *)roots[slot])[i] != slot + 1)
                cr_assert_fail("step %d: byte %llu was overwritten", step, (unsigned long long)i);
        sizes[slot] = 1 + (tp_u64)rand_r(&seed) % (8u << rand_r(&seed) % 13);
        char *object = tp_rt_alloc(&call, sizes[slot], step % 2 ? TP_RT_ALL_POINTERS : 0);
        if (!object || object[0] || memcmp(object, object + 1, sizes[slot] - 1) != 0)
            cr_assert_fail("step %d: no zeroed object", step);
        roots[slot] = memset(object, slot + 1, sizes[slot]);
    }
    cr_expect_gt(heap->collection_count, 10);
}

Test(heap, exhaustion_is_not_final) {
    cr_expect_null(tp_rt_alloc(&call, UINT64_MAX, 0));
    cr_assert_not_null(roots[0] = tp_rt_alloc(&call, REGION_BYTES / 2, 0));
    cr_expect_null(tp_rt_alloc(&call, REGION_BYTES / 2, 0));
    roots[0] = NULL;
    cr_expect_not_null(tp_rt_alloc(&call, REGION_BYTES / 2, 0));
}
