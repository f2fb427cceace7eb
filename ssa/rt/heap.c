/* Allocation: size classes, spans and free pages. */
#ifndef TP_RT_HEAP_H
#include "ssa/rt/heap.h"
#endif

enum {
    TP_RT_MIN_SPAN_PAGES = 2,
    TP_RT_MIN_SPAN_OBJECTS = 8,
    TP_RT_MIN_RELEASED_BIN = 8, /* runs of 1 MiB and more */
    TP_RT_REGION_BYTES_PER_MARK_ENTRY = 4096,
};

TP_RT_INLINE unsigned tp_rt_floor_log2(tp_u64 number) {
    return 63 - (unsigned)__builtin_clzll(number);
}

TP_RT_INLINE tp_u64 tp_rt_count_pages(tp_u64 bytes) {
    return (bytes + TP_RT_PAGE_BYTES - 1) / TP_RT_PAGE_BYTES;
}

TP_RT_ROUTINE void tp_rt_disable_inline_allocation(tp_rt_call *call) {
    static const tp_rt_run empty_runs[TP_RT_TINY_CLASS_COUNT] = {{0, 0}};
    call->runs = (tp_rt_run *)empty_runs;
}

TP_RT_ROUTINE tp_rt_heap *tp_rt_heap_create(tp_rt_call *call, const tp_rt_heap_options *options) {
    tp_rt_heap *heap = (tp_rt_heap *)options->region;
    __builtin_memset(heap, 0, sizeof *heap);
    heap->options = *options;
    heap->mark_stack = (tp_rt_scan_range *)(heap + 1);
    heap->mark_limit = heap->mark_stack + options->region_bytes / TP_RT_REGION_BYTES_PER_MARK_ENTRY;
    heap->pages = (tp_rt_page *)heap->mark_limit;

    /* One page is set aside for aligning the others. */
    tp_u64 bytes = (tp_u64)(options->region + options->region_bytes - (char *)heap->pages);
    tp_u64 page_count = (bytes - TP_RT_PAGE_BYTES) /
                        (TP_RT_PAGE_BYTES + sizeof(tp_rt_page) + 8 * TP_RT_MARK_WORDS_PER_PAGE);
    heap->page_limit = page_count >> 31 ? 1u << 31 : (tp_u32)page_count;
    heap->marks = (tp_u64 *)(heap->pages + heap->page_limit);
    heap->base = (char *)tp_rt_get_page_marks(heap, heap->page_limit);
    heap->base += -(tp_u64)heap->base % TP_RT_PAGE_BYTES;
    __builtin_memset(heap->pages, 0, sizeof *heap->pages);
    heap->top_page = 1;
    heap->clean_page = options->release ? 1 : heap->page_limit;
    heap->budget = TP_RT_MIN_BUDGET_BYTES;
    if (!options->collection_interval)
        call->runs = heap->runs;
    return heap;
}

TP_RT_ROUTINE void tp_rt_heap_add_free_run(tp_rt_heap *heap, tp_u32 first, tp_u32 count) {
    tp_u32 *bin = &heap->free_runs[tp_rt_floor_log2(count)];
    heap->pages[first].page_count = count;
    heap->pages[first].next = *bin;
    *bin = first;
}

/* Gives back the memory of the long free runs, which were too short for a request. A run is zeroed
 * again when it is used, so nothing records this. */
static void tp_rt_release_free_runs(tp_rt_heap *heap) {
    for (unsigned bin = TP_RT_MIN_RELEASED_BIN; bin < TP_RT_FREE_BIN_COUNT; bin++)
        for (tp_u32 run = heap->free_runs[bin]; run; run = heap->pages[run].next)
            heap->options.release(tp_rt_get_page_address(heap, run),
                                  (tp_u64)heap->pages[run].page_count * TP_RT_PAGE_BYTES);
}

/* Returns the first of `count` free pages, or 0. Only in the first bin can a run be too short. */
static tp_u32 tp_rt_take_pages(tp_rt_heap *heap, tp_u32 count) {
    for (unsigned bin = tp_rt_floor_log2(count); bin < TP_RT_FREE_BIN_COUNT; bin++) {
        tp_u32 *link = &heap->free_runs[bin];
        for (tp_u32 tried = 0; *link && tried < count; tried++) {
            tp_u32 first = *link, length = heap->pages[first].page_count;
            if (length < count) {
                link = &heap->pages[first].next;
                continue;
            }
            *link = heap->pages[first].next;
            if (length > count)
                tp_rt_heap_add_free_run(heap, first + count, length - count);
            return first;
        }
    }
    if (count > heap->page_limit - heap->top_page)
        return 0;
    heap->top_page += count;
    if (heap->top_page > heap->clean_page && count >> TP_RT_MIN_RELEASED_BIN)
        tp_rt_release_free_runs(heap);
    return heap->top_page - count;
}

/* Returns a zeroed span as `span` describes it, or 0. */
static char *tp_rt_add_span(tp_rt_heap *heap, tp_rt_page span) {
    tp_u64 bytes = (tp_u64)span.page_count * TP_RT_PAGE_BYTES;
    if (bytes > heap->options.max_bytes - heap->used_bytes ||
        !(span.first_page = tp_rt_take_pages(heap, span.page_count)))
        return 0;
    tp_u32 first = span.first_page, end = first + span.page_count;
    for (tp_u32 page = first; page < end; page++)
        heap->pages[page] = span;
    heap->used_bytes += bytes;
    char *start = tp_rt_get_page_address(heap, first);
    if (first < heap->clean_page)
        __builtin_memset(
            start, 0,
            end < heap->clean_page ? bytes : (tp_u64)(heap->clean_page - first) * TP_RT_PAGE_BYTES);
    if (end > heap->clean_page)
        heap->clean_page = end;
    return start;
}

/* Finds the next run of dead objects in a class's spans, and zeroes it. */
static int tp_rt_sweep_next_run(tp_rt_heap *heap, unsigned size_class) {
    tp_rt_size_class *state = &heap->classes[size_class];
    for (; state->span; state->span = heap->pages[state->span].next, state->next_object = 0) {
        const tp_rt_page *span = &heap->pages[state->span];
        char *objects = tp_rt_get_page_address(heap, state->span);
        tp_u64 size = span->object_size, first = state->next_object;
        while (first < span->object_count && tp_rt_is_marked(heap, objects + first * size))
            first++;
        tp_u64 end = first;
        while (end < span->object_count && !tp_rt_is_marked(heap, objects + end * size))
            end++;
        if (first == end)
            continue;
        state->next_object = (tp_u32)end;
        heap->runs[size_class].cursor = objects + first * size;
        heap->runs[size_class].limit = objects + end * size;
        __builtin_memset(objects + first * size, 0, (end - first) * size);
        return 1;
    }
    return 0;
}

static int tp_rt_refill_run(tp_rt_heap *heap, unsigned size_class, tp_u32 size) {
    tp_rt_run *run = &heap->runs[size_class];
    if (!tp_rt_sweep_next_run(heap, size_class)) {
        tp_rt_page span = {0, 0, 0, size, 0xFFFFFFFFu / size + 1, 0, 0, (tp_u16)size_class};
        if (size_class >= TP_RT_TINY_CLASS_COUNT)
            span.pointer_map = size_class % 2 ? TP_RT_MAP_IN_HEADER : 0;
        else if (size_class & (size_class - 1))
            span.pointer_map = TP_RT_INLINE_MAP | size_class;
        span.page_count = (tp_u32)tp_rt_count_pages((tp_u64)TP_RT_MIN_SPAN_OBJECTS * size);
        if (span.page_count < TP_RT_MIN_SPAN_PAGES)
            span.page_count = TP_RT_MIN_SPAN_PAGES;
        span.object_count = (tp_u16)(span.page_count * TP_RT_PAGE_BYTES / size);
        char *objects = tp_rt_add_span(heap, span);
        if (!objects)
            return 0;
        run->cursor = objects;
        run->limit = objects + (tp_u64)span.object_count * size;
    }
    heap->budget -= run->limit - run->cursor;
    return 1;
}

static void *tp_rt_allocate_large(tp_rt_heap *heap, tp_u64 size, tp_u64 pointer_map) {
    tp_rt_page span = {pointer_map, 0, (tp_u32)tp_rt_count_pages(size), 0, 0, 0, 1, 0};
    char *object = tp_rt_add_span(heap, span);
    if (object)
        heap->budget -= (tp_i64)size;
    return object;
}

/* Collects if the budget is spent, or if there are no pages left. */
static __attribute__((noinline)) void *tp_rt_allocate_from_spans(tp_rt_heap *heap, tp_rt_call *call,
                                                                 unsigned size_class, tp_u64 size,
                                                                 tp_u64 pointer_map) {
    for (int must_collect = heap->budget < (tp_i64)size;; must_collect = 1) {
        if (must_collect)
            tp_rt_collect(heap, call);
        void *object = 0;
        if (!size_class)
            object = tp_rt_allocate_large(heap, size, pointer_map);
        else if (tp_rt_refill_run(heap, size_class, (tp_u32)size))
            object = heap->runs[size_class].cursor;
        if (object || must_collect)
            return object;
    }
}

TP_RT_ROUTINE void *tp_rt_heap_allocate(tp_rt_heap *heap, tp_rt_call *call, tp_u64 size,
                                        tp_u64 pointer_map) {
    if (!size)
        return heap->base;
    if (size / TP_RT_PAGE_BYTES >= heap->page_limit)
        return 0;
    if (heap->options.collection_interval &&
        ++heap->allocation_count % heap->options.collection_interval == 0)
        tp_rt_collect(heap, call);

    unsigned size_class = tp_rt_get_tiny_class(size, pointer_map);
    tp_u64 header_bytes = !size_class && pointer_map ? 8 : 0;
    if (size_class) {
        size = (size + 7) & ~(tp_u64)7;
    } else if (size + header_bytes > TP_RT_MAX_MEDIUM_BYTES) {
        return tp_rt_allocate_from_spans(heap, call, 0, size, pointer_map);
    } else {
        tp_u64 last_byte = size > TP_RT_MAX_TINY_BYTES ? size + header_bytes - 1 : 71;
        unsigned shift = tp_rt_floor_log2(last_byte) - 3, eighths = (unsigned)(last_byte >> shift);
        size_class = TP_RT_TINY_CLASS_COUNT + 2 * (8 * (shift - 4) + eighths) + (pointer_map != 0);
        size = (tp_u64)(eighths + 1) << shift;
    }
    tp_rt_run *run = &heap->runs[size_class];
    if (run->cursor == run->limit && !tp_rt_allocate_from_spans(heap, call, size_class, size, 0))
        return 0;
    char *object = run->cursor;
    run->cursor += size;
    if (header_bytes)
        __builtin_memcpy(object, &pointer_map, sizeof pointer_map);
    return object + header_bytes;
}
