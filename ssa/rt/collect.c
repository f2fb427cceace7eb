/* A collection: marking from the roots, and then freeing the spans that hold no marked object.
 *
 * Any word may be taken for a pointer, even one to a dead object, so every pointer is looked up in
 * the page table before it is followed. */
#ifndef TP_RT_HEAP_H
#include "ssa/rt/heap.h"
#endif

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define TP_RT_HAS_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(TP_RT_HAS_ASAN)
#include <sanitizer/asan_interface.h>
#define TP_RT_HAS_ASAN
#endif

/* Roots include the padding between variables. */
#define TP_RT_READS_ROOTS __attribute__((no_sanitize("address", "thread")))

typedef tp_u64 __attribute__((may_alias, aligned(1))) tp_rt_word;

enum {
    /* A longer object is scanned in parts, which bounds the growth of the mark stack. */
    TP_RT_MAX_SCAN_BYTES = 1024,
    /* Unused pages at the top are given back only in such amounts, as touching them again is slow.
     */
    TP_RT_MIN_RELEASED_PAGES = 8192,
    /* Of a large object without pointers, only its page table entries are visited. */
    TP_RT_POINTER_FREE_DISCOUNT = 8,
    TP_RT_DEAD_BYTE = 0xDB,
};

/* What to scan of the object at `object` in `span`. */
TP_RT_INLINE tp_rt_scan_range tp_rt_get_scan_range(const tp_rt_page *span, const char *object) {
    tp_u64 size =
        span->object_size ? span->object_size : (tp_u64)span->page_count * TP_RT_PAGE_BYTES;
    tp_rt_scan_range range = {object, object + size, span->pointer_map};
    if (range.pointer_map == TP_RT_MAP_IN_HEADER) {
        range.pointer_map = *(const tp_rt_word *)object;
        range.start += 8;
    }
    return range;
}

/* Marks the object that `word` points into, if any, and pushes it at `top`. Returns the new top. */
TP_RT_INLINE tp_rt_scan_range *tp_rt_mark_word(tp_rt_heap *heap, tp_rt_scan_range *top,
                                               tp_u64 word) {
    tp_u64 offset = word - (tp_u64)heap->base;
    if (offset / TP_RT_PAGE_BYTES >= heap->top_page)
        return top;
    const tp_rt_page *span = &heap->pages[offset / TP_RT_PAGE_BYTES];
    tp_u64 span_offset = (tp_u64)span->first_page * TP_RT_PAGE_BYTES;
    tp_u64 index = (offset - span_offset) * span->reciprocal >> 32;
    if (index >= span->object_count)
        return top;
    offset = span_offset + index * span->object_size;
    tp_u64 *marks = &heap->marks[offset / 512], bit = (tp_u64)1 << offset / 8 % 64;
    if (*marks & bit)
        return top;
    *marks |= bit;
    if (!span->pointer_map)
        return top;
    if (top == heap->mark_limit) {
        heap->has_overflowed = 1;
        return top;
    }
    __builtin_prefetch(heap->base + offset);
    *top = tp_rt_get_scan_range(span, heap->base + offset);
    return top + 1;
}

/* Scans a range, and everything unmarked that it leads to. */
static TP_RT_READS_ROOTS void tp_rt_scan(tp_rt_heap *heap, tp_rt_scan_range first) {
    tp_rt_scan_range *const bottom = heap->mark_stack, *top = bottom;
    for (*top++ = first; top != bottom;) {
        tp_rt_scan_range range = *--top;
        if (!range.pointer_map)
            continue;
        int is_inline = (range.pointer_map & TP_RT_INLINE_MAP) != 0;
        const tp_rt_word *map = (const tp_rt_word *)range.pointer_map;
        tp_u64 stride = 8 * (is_inline ? tp_rt_count_map_words(range.pointer_map) : map[0]);
        if ((tp_u64)(range.end - range.start) > TP_RT_MAX_SCAN_BYTES + stride) {
            range.end = range.start + (TP_RT_MAX_SCAN_BYTES / stride + 1) * stride;
            top++->start = range.end;
        }
        for (; (tp_u64)(range.end - range.start) >= stride; range.start += stride) {
            const tp_rt_word *words = (const tp_rt_word *)range.start;
            if (is_inline) {
                for (tp_u64 mask = range.pointer_map & (((tp_u64)1 << stride / 8) - 1); mask;
                     mask &= mask - 1)
                    top = tp_rt_mark_word(heap, top, words[__builtin_ctzll(mask)]);
                continue;
            }
            for (tp_u64 i = 0; i < map[1]; i++)
                if (map[2 + i / 64] >> i % 64 & 1)
                    top = tp_rt_mark_word(heap, top, words[i]);
        }
    }
}

TP_RT_ROUTINE void tp_rt_mark_range(tp_rt_heap *heap, const void *start, tp_u64 bytes) {
    tp_rt_scan_range range = {(const char *)start, (const char *)start + bytes, TP_RT_ALL_POINTERS};
    heap->root_bytes += bytes;
    tp_rt_scan(heap, range);
}

TP_RT_ROUTINE void tp_rt_mark_argument(tp_rt_heap *heap, const void *argument, tp_u64 element_size,
                                       int is_slice, int is_indirect) {
    const tp_rt_word *words = (const tp_rt_word *)argument;
    tp_u64 count = is_slice ? words[2] : 1;
    if (!words[0] || !count || (words[0] - (tp_u64)heap->base) / TP_RT_PAGE_BYTES < heap->top_page)
        return;
    heap->has_unknown_roots |= is_indirect;
    tp_rt_mark_range(heap, (const void *)words[0], count * element_size);
}

/* Optimised code may hold only the address just past an object that it still uses. */
static TP_RT_READS_ROOTS void tp_rt_mark_frames(tp_rt_heap *heap, const char *start,
                                                const char *end) {
    for (const char *slot = start; end - slot >= 8; slot += 8) {
        tp_u64 word = *(const tp_rt_word *)slot;
        if ((word - (tp_u64)heap->base) / TP_RT_PAGE_BYTES <= heap->top_page) {
            tp_u64 candidates[] = {word, word - 1};
            tp_rt_mark_range(heap, candidates, sizeof candidates);
        }
#ifdef TP_RT_HAS_ASAN
        /* AddressSanitizer moves variables to frames of its own, to which the real ones point. */
        void *fake_stack = __asan_get_current_fake_stack(), *frame, *frame_end;
        if (fake_stack &&
            __asan_addr_is_in_fake_stack(fake_stack, (void *)word, &frame, &frame_end))
            tp_rt_mark_range(heap, frame, (tp_u64)((char *)frame_end - (char *)frame));
#endif
    }
    heap->root_bytes += (tp_u64)(end - start);
}

static __attribute__((noinline)) void tp_rt_mark_stacks(tp_rt_heap *heap, tp_rt_call *call) {
    tp_rt_mark_frames(heap, (const char *)__builtin_frame_address(0), call->stack_base);
    if (call->frames_base)
        tp_rt_mark_frames(heap, call->frames_base, call->frames);
}

/* Finds the objects that were marked but not pushed, by scanning all marked ones again. */
static void tp_rt_rescan_marked(tp_rt_heap *heap) {
    for (tp_u32 page = 1; page < heap->top_page; page += heap->pages[page].page_count) {
        const tp_rt_page *span = &heap->pages[page];
        const char *object = tp_rt_get_page_address(heap, page);
        for (tp_u32 i = 0; span->pointer_map && i < span->object_count; i++) {
            if (tp_rt_is_marked(heap, object))
                tp_rt_scan(heap, tp_rt_get_scan_range(span, object));
            object += span->object_size;
        }
    }
}

static void tp_rt_overwrite_dead_objects(tp_rt_heap *heap, const tp_rt_page *span) {
    char *object = tp_rt_get_page_address(heap, span->first_page);
    for (tp_u32 i = 0; i < span->object_count; i++, object += span->object_size) {
        tp_rt_scan_range range = tp_rt_get_scan_range(span, object);
        if (!tp_rt_is_marked(heap, object))
            __builtin_memset((char *)range.start, TP_RT_DEAD_BYTE,
                             (tp_u64)(range.end - range.start));
    }
}

/* Returns the cost of marking a span's live objects, in bytes; 0 if there are none. If it has dead
 * ones too, its class gets it back. */
static tp_u64 tp_rt_sweep_span(tp_rt_heap *heap, tp_rt_page *span) {
    const tp_u64 *marks = tp_rt_get_page_marks(heap, span->first_page);
    if (heap->options.collection_interval)
        tp_rt_overwrite_dead_objects(heap, span);
    if (!span->object_size)
        return !*marks ? 0
                       : (tp_u64)span->page_count * TP_RT_PAGE_BYTES /
                             (span->pointer_map ? 1 : TP_RT_POINTER_FREE_DISCOUNT);
    tp_u64 live_count = 0;
    for (tp_u32 i = 0; i < span->page_count * TP_RT_MARK_WORDS_PER_PAGE; i++)
        live_count += marks[i] ? (tp_u64)__builtin_popcountll(marks[i]) : 0;
    if (live_count && live_count < span->object_count) {
        span->next = heap->classes[span->size_class].span;
        heap->classes[span->size_class].span = span->first_page;
    }
    return live_count * span->object_size;
}

/* Rebuilds the lists of spans and of free runs. Returns the cost of marking what is live. */
static tp_u64 tp_rt_sweep(tp_rt_heap *heap) {
    tp_u64 cost = 0;
    tp_u32 free_start = 1;
    __builtin_memset(heap->free_runs, 0, sizeof heap->free_runs);
    heap->used_bytes = 0;
    for (tp_u32 page = 1, end; page < heap->top_page; page = end) {
        tp_rt_page *span = &heap->pages[page];
        end = page + span->page_count;
        if (!span->object_count)
            continue;
        tp_u64 span_cost = tp_rt_sweep_span(heap, span);
        if (!span_cost) {
            while (page < end)
                heap->pages[page++].object_count = 0;
            continue;
        }
        if (free_start < page)
            tp_rt_heap_add_free_run(heap, free_start, page - free_start);
        free_start = end;
        cost += span_cost;
        heap->used_bytes += (tp_u64)span->page_count * TP_RT_PAGE_BYTES;
    }
    heap->top_page = free_start;
    return cost;
}

static void tp_rt_release_unused_pages(tp_rt_heap *heap) {
    tp_u64 kept = 2 * (heap->top_page + (tp_u64)heap->budget / TP_RT_PAGE_BYTES);
    if (!heap->options.release || kept + TP_RT_MIN_RELEASED_PAGES > heap->clean_page)
        return;
    heap->options.release(tp_rt_get_page_address(heap, (tp_u32)kept),
                          (heap->clean_page - kept) * TP_RT_PAGE_BYTES);
    heap->clean_page = (tp_u32)kept;
}

/* The heap may grow by three quarters of the bytes that were marked, so marking costs a constant
 * for each byte allocated. */
TP_RT_ROUTINE __attribute__((noinline)) void tp_rt_collect(tp_rt_heap *heap, tp_rt_call *call) {
    __builtin_unwind_init(); /* saves the callers' registers in this frame */
    __builtin_memset(heap->runs, 0, sizeof heap->runs);
    __builtin_memset(heap->classes, 0, sizeof heap->classes);
    __builtin_memset(heap->marks, 0, (tp_u64)heap->top_page * TP_RT_MARK_WORDS_PER_PAGE * 8);
    heap->collection_count++;
    heap->root_bytes = 0;
    heap->has_unknown_roots = 0;
    heap->options.mark_roots(heap, call);
    tp_rt_mark_stacks(heap, call);
    while (heap->has_overflowed) {
        heap->has_overflowed = 0;
        tp_rt_rescan_marked(heap);
    }
    tp_u64 budget = heap->root_bytes;
    budget += heap->has_unknown_roots ? heap->used_bytes : tp_rt_sweep(heap);
    budget -= budget / 4;
    heap->budget = budget > TP_RT_MIN_BUDGET_BYTES ? (tp_i64)budget : TP_RT_MIN_BUDGET_BYTES;
    tp_rt_release_unused_pages(heap);
}
