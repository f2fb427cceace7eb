/* The garbage-collected heap of a running program: non-moving mark and sweep, on the allocating
 * thread. Objects are scanned by their pointer maps, and roots conservatively.
 *
 * A heap lives in one region: this struct, the mark stack, the page table, the mark bits and then
 * the pages. A span is a run of pages that holds objects of one size class, or one large object.
 * Ahead-of-time C embeds this file, heap.c and collect.c, after routines.h. */
#ifndef TP_RT_HEAP_H
#define TP_RT_HEAP_H

#ifndef TP_RT_ROUTINES_H
#include "ssa/rt/routines.h"
#endif

enum {
    TP_RT_PAGE_BYTES = 4096,
    TP_RT_MARK_WORDS_PER_PAGE = TP_RT_PAGE_BYTES / 8 / 64,
    /* Above the tiny classes, 8 sizes for each power of two, each with and without pointers. */
    TP_RT_MAX_MEDIUM_BYTES = 8192,
    TP_RT_CLASS_COUNT = TP_RT_TINY_CLASS_COUNT + 2 * 8 * 7,
    TP_RT_FREE_BIN_COUNT = 32,
    TP_RT_MIN_REGION_BYTES = 256 << 10,
    /* The least that is allocated between two collections. */
    TP_RT_MIN_BUDGET_BYTES = 4 << 20,
};

/* As a span's pointer map: the first word of each object holds its own. */
#define TP_RT_MAP_IN_HEADER ((tp_u64)1)

/* Every page of a span has the same entry, except that `next` is valid only in the first. In a run
 * of free pages, `object_count` is 0 throughout and the first has `page_count` and `next`. */
typedef struct tp_rt_page {
    tp_u64 pointer_map;
    tp_u32 first_page, page_count;
    tp_u32 object_size, reciprocal; /* 2^32 / object_size, rounded up; both 0 for a large object */
    tp_u32 next;                    /* in a list of spans or of free runs; 0 ends it */
    tp_u16 object_count, size_class;
} tp_rt_page;

/* Spans are swept lazily: allocation looks for runs of objects that the last collection left
 * unmarked. */
typedef struct tp_rt_size_class {
    tp_u32 span, next_object; /* where that search goes on */
} tp_rt_size_class;

typedef struct tp_rt_scan_range {
    const char *start, *end;
    tp_u64 pointer_map;
} tp_rt_scan_range;

typedef struct tp_rt_heap tp_rt_heap;

typedef struct tp_rt_heap_options {
    char *region; /* aligned to 8 bytes; at least TP_RT_MIN_REGION_BYTES */
    tp_u64 region_bytes;
    tp_u64 max_bytes; /* of the pages in use */
    /* Calls tp_rt_mark_range and tp_rt_mark_argument for the roots other than the stacks. */
    void (*mark_roots)(tp_rt_heap *heap, tp_rt_call *call);
    /* Makes pages read as zero and gives back their memory. If set, the region starts as zeros. */
    void (*release)(void *pages, tp_u64 bytes);
    /* For testing: if not 0, collects at every so many allocations, and overwrites dead objects. */
    tp_u64 collection_interval;
} tp_rt_heap_options;

struct tp_rt_heap {
    tp_rt_run runs[TP_RT_CLASS_COUNT];
    tp_rt_size_class classes[TP_RT_CLASS_COUNT];
    tp_u32 free_runs[TP_RT_FREE_BIN_COUNT]; /* by the logarithm of their length */
    tp_rt_heap_options options;

    char *base; /* of page 0, which is never used */
    tp_rt_page *pages;
    tp_u64 *marks; /* a bit for each word; an object's is that of its first */
    tp_u32 page_limit;
    tp_u32 top_page;   /* no page from here on is in use */
    tp_u32 clean_page; /* pages from here on hold zeros */
    tp_u64 used_bytes; /* of the pages in use */
    tp_i64 budget;     /* the bytes that may be allocated before the next collection */
    tp_u64 allocation_count, collection_count;

    tp_rt_scan_range *mark_stack, *mark_limit;
    tp_u64 root_bytes;
    int has_overflowed;    /* a marked object did not fit on the mark stack */
    int has_unknown_roots; /* so the last collection freed nothing */
};

/* heap.c */

/* Sends every allocation to call->allocate, which can then create the heap on first use. */
TP_RT_ROUTINE void tp_rt_disable_inline_allocation(tp_rt_call *call);

/* Makes a heap at the start of the region, and points call->runs into it. */
TP_RT_ROUTINE tp_rt_heap *tp_rt_heap_create(tp_rt_call *call, const tp_rt_heap_options *options);

/* As tp_rt_alloc. */
TP_RT_ROUTINE void *tp_rt_heap_allocate(tp_rt_heap *heap, tp_rt_call *call, tp_u64 size,
                                        tp_u64 pointer_map);

/* Makes `count` pages from `first` on available for allocation. */
TP_RT_ROUTINE void tp_rt_heap_add_free_run(tp_rt_heap *heap, tp_u32 first, tp_u32 count);

/* collect.c */

TP_RT_ROUTINE void tp_rt_collect(tp_rt_heap *heap, tp_rt_call *call);

/* Marks what the aligned words of a range may point to. */
TP_RT_ROUTINE void tp_rt_mark_range(tp_rt_heap *heap, const void *start, tp_u64 bytes);

/* The same for the elements behind a pointer, or a slice if `is_slice`, that the host passed at
 * `argument`. If they are the host's and `is_indirect`, they may lead to more of the host's memory
 * that holds pointers; it cannot be enumerated, so the collection frees nothing. */
TP_RT_ROUTINE void tp_rt_mark_argument(tp_rt_heap *heap, const void *argument, tp_u64 element_size,
                                       int is_slice, int is_indirect);

TP_RT_INLINE char *tp_rt_get_page_address(const tp_rt_heap *heap, tp_u32 page) {
    return heap->base + (tp_u64)page * TP_RT_PAGE_BYTES;
}

TP_RT_INLINE tp_u64 *tp_rt_get_page_marks(const tp_rt_heap *heap, tp_u32 page) {
    return heap->marks + (tp_u64)page * TP_RT_MARK_WORDS_PER_PAGE;
}

TP_RT_INLINE int tp_rt_is_marked(const tp_rt_heap *heap, const char *object) {
    tp_u64 word = (tp_u64)(object - heap->base) / 8;
    return heap->marks[word / 64] >> word % 64 & 1;
}

#endif
