/* A hash map from bytes to a pointer or a number, in an arena. It cannot be walked, so no output
 * can depend on hash order. */
#ifndef TP_BASE_MAP_H
#define TP_BASE_MAP_H

#include "types/base/arena.h"

typedef struct tp_map_entry {
    union {
        void *pointer;
        uint64_t number;
    };
    size_t length;
    char key[]; /* followed by a zero byte */
} tp_map_entry;

/* A zeroed map is empty. */
typedef struct tp_map {
    struct tp_map_slot *slots;
    size_t count, capacity;
} tp_map;

uint64_t tp_hash_bytes(const void *bytes, size_t length);

/* NULL if the key is absent. Padding in a struct key must be zeroed. */
tp_map_entry *tp_map_find(const tp_map *map, const void *key, size_t length);

/* The key's entry, made with a zero value and a copy of the key if absent. Entries never move. */
tp_map_entry *tp_map_entry_for(tp_map *map, tp_arena *arena, const void *key, size_t length);

static inline void *tp_map_get(const tp_map *map, const void *key, size_t length) {
    tp_map_entry *entry = tp_map_find(map, key, length);
    return entry ? entry->pointer : NULL;
}

#endif
