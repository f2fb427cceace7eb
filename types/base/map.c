#include "types/base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct tp_map_slot {
    uint64_t hash;
    tp_map_entry *entry;
} slot;

uint64_t tp_hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

static slot *probe(const tp_map *map, uint64_t hash, const void *key, size_t length) {
    for (size_t i = hash;; i++) {
        slot *at = &map->slots[i & (map->capacity - 1)];
        if (!at->entry || (at->hash == hash && at->entry->length == length &&
                           (!length || !memcmp(at->entry->key, key, length))))
            return at;
    }
}

tp_map_entry *tp_map_find(const tp_map *map, const void *key, size_t length) {
    return map->count ? probe(map, tp_hash_bytes(key, length), key, length)->entry : NULL;
}

static void grow(tp_map *map, tp_arena *arena) {
    tp_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.slots = TP_NEW(arena, slot, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        slot old = map->slots[i];
        if (old.entry)
            *probe(&grown, old.hash, old.entry->key, old.entry->length) = old;
    }
    *map = grown;
}

tp_map_entry *tp_map_entry_for(tp_map *map, tp_arena *arena, const void *key, size_t length) {
    if (2 * map->count >= map->capacity)
        grow(map, arena);
    uint64_t hash = tp_hash_bytes(key, length);
    slot *at = probe(map, hash, key, length);
    if (!at->entry) {
        tp_map_entry *entry = tp_arena_alloc(arena, sizeof *entry + length + 1, 1);
        entry->length = length;
        if (length)
            memcpy(entry->key, key, length);
        *at = (slot){hash, entry};
        map->count++;
    }
    return at->entry;
}
