#include "types/base/arena.h"

#include "types/base/text.h"

typedef struct tp_arena_chunk {
    struct tp_arena_chunk *next;
    size_t size;
} chunk;

/* Most arenas stay small and short-lived, so the heap keeps their first chunks for the next. */
enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 1 << 20 };

void tp_arena_clear(tp_arena *arena) {
    tp_heap *heap = arena->heap;
    for (chunk *next, *freed = arena->chunks; freed; freed = next) {
        next = freed->next;
        if (!next && freed->size == FIRST_CHUNK) {
            freed->next = heap->spare_chunks;
            heap->spare_chunks = freed;
            TP_POISON(freed + 1, freed->size);
        } else {
            tp_heap_free(heap, freed);
        }
    }
    *arena = (tp_arena){.heap = heap};
}

static chunk *add_chunk(tp_arena *arena, size_t size) {
    tp_heap *heap = arena->heap;
    chunk *added = size == FIRST_CHUNK ? heap->spare_chunks : NULL;
    if (added)
        heap->spare_chunks = added->next;
    else
        added = tp_heap_resize(heap, NULL, 1, sizeof(chunk) + size);
    *added = (chunk){arena->chunks, size};
    TP_POISON(added + 1, size);
    arena->total += size;
    return arena->chunks = added;
}

void *tp_arena_refill(tp_arena *arena, size_t bytes) {
    size_t size = arena->total < FIRST_CHUNK     ? FIRST_CHUNK
                  : arena->total < LARGEST_CHUNK ? arena->total
                                                 : LARGEST_CHUNK;
    if (bytes > size / 2)
        return add_chunk(arena, bytes) + 1;
    char *block = (char *)(add_chunk(arena, size) + 1);
    arena->cursor = block + bytes;
    arena->left = size - bytes;
    return block;
}

char *tp_arena_string(tp_arena *arena, const char *text, size_t length) {
    char *copy = tp_arena_take(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *tp_arena_format(tp_arena *arena, const char *format, ...) {
    TP_TEXT(text, arena->heap);
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    return tp_arena_string(arena, text.at, text.length);
}

void *tp_vec_grow(tp_arena *arena, const void *items, uint32_t *capacity, size_t wanted,
                  size_t size) {
    size_t grown = *capacity ? 2 * (size_t)*capacity : 4;
    if (grown < wanted)
        grown = wanted;
    if (grown > UINT32_MAX)
        tp_heap_fail(arena->heap);
    void *moved = tp_arena_take(arena, grown, size);
    if (*capacity)
        memcpy(moved, items, *capacity * size);
    *capacity = (uint32_t)grown;
    return moved;
}
