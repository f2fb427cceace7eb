/* The inside of a universe, for the files of this folder that make types.
 *
 * One lock covers all that a universe makes. What it has made does not change, except that a type
 * which waits for a declared type is laid out, under the lock, when that type is defined. */
#ifndef TP_TYPES_STORE_H
#define TP_TYPES_STORE_H

#include <endian.h>
#include <pthread.h>

#include <tupelo/abi.h>

#include "types/type.h"

struct tp_universe {
    pthread_mutex_t lock;
    const tp_arch *arch;
    tp_heap heap;
    tp_arena arena;

    /* Open addressing. A tag is zero for a free slot, else a few bits of its type's hash. */
    const tp_type **slots;
    uint8_t *tags;
    size_t count, capacity;

    tp_map packages, labels;
    uint64_t label_visit;
    const tp_package *local;
    tp_package exported; /* stands for the local package in exported labels */
    tp_package builtin;
    const tp_type *basic[TP_KIND_COUNT], *builtins[TP_ERROR + 1];
};

/* Lies just before a type that is declared, or that was made while a part had no size. */
typedef struct tp_wait {
    tp_type *blocker; /* the unsized part that it waits for */
    tp_type *first_waiter, *next_waiter;
} tp_wait;

/* Why a type cannot be. The message is static, since none can be formatted under the lock. */
typedef struct tp_fault {
    tp_status status;
    const char *message;
} tp_fault;

static inline tp_wait *tp_wait_of(const tp_type *type) {
    return (tp_wait *)type - 1;
}

static inline uint32_t tp_hash_mix(uint32_t hash, uint64_t word) {
    uint64_t product = (word ^ (uint64_t)hash << 32 ^ hash) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(product >> 32) ^ (uint32_t)(product >> 7);
}

static inline int64_t tp_round_up(int64_t offset, int64_t align) {
    return (offset + align - 1) & -align;
}

/* How deep printing a type goes: it stops at names. */
static inline uint32_t tp_text_depth(const tp_type *type) {
    return type->flags & TP_NAMED ? tp_named_of(type)->name_depth : type->depth;
}

/* Runs `work` under the lock, where it may allocate from the universe but not from the context. If
 * memory runs out, acts as TP_GUARD and returns NULL. */
void *tp_with_universe(tp_context *ctx, void *(*work)(tp_universe *, void *), void *argument);

/* The table is searched eight tags at a time, which saves most of the branches that a processor
 * would guess wrong. A tag in use has its top bit set, and a group fills from its start. */
enum { TP_GROUP = 8 };

#define TP_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint8_t tp_tag_of(uint32_t hash) {
    return (uint8_t)(hash >> 25 | 0x80);
}

static inline uint64_t tp_group_at(const tp_universe *universe, size_t slot) {
    uint64_t tags;
    memcpy(&tags, universe->tags + slot, sizeof tags);
    return le64toh(tags);
}

/* Gives the types that may have a hash, one after another, and then NULL. */
typedef struct tp_probe {
    size_t slot;
    uint64_t wanted, tags, matches;
} tp_probe;

static inline tp_probe tp_probe_start(uint32_t hash) {
    return (tp_probe){(size_t)hash * TP_GROUP - TP_GROUP, TP_EACH_BYTE(tp_tag_of(hash)),
                      .tags = UINT64_MAX};
}

static inline const tp_type *tp_probe_next(const tp_universe *universe, tp_probe *probe) {
    while (!probe->matches) {
        if (!(probe->tags >> 63))
            return NULL;
        probe->slot = (probe->slot + TP_GROUP) & (universe->capacity - 1);
        probe->tags = tp_group_at(universe, probe->slot);
        uint64_t differences = probe->tags ^ probe->wanted;
        probe->matches = (differences - TP_EACH_BYTE(1)) & ~differences & TP_EACH_BYTE(0x80);
    }
    size_t found = probe->slot + (size_t)__builtin_ctzll(probe->matches) / 8;
    probe->matches &= probe->matches - 1;
    return universe->slots[found];
}

/* Makes room for two more types in the table, and for `bytes` in the arena, so that what follows
 * cannot fail. Returns false if memory runs out. */
bool tp_store_grow(tp_universe *universe, size_t bytes);

static inline bool tp_store_reserve(tp_universe *universe, size_t bytes) {
    return (bytes < universe->arena.left && 4 * universe->count + 8 < 3 * universe->capacity) ||
           tp_store_grow(universe, bytes);
}

static inline void tp_store_add(tp_universe *universe, const tp_type *type) {
    size_t mask = universe->capacity - 1, slot = (size_t)type->hash * TP_GROUP & mask;
    uint64_t unused;
    while (!(unused = ~tp_group_at(universe, slot) & TP_EACH_BYTE(0x80)))
        slot = (slot + TP_GROUP) & mask;
    slot += (size_t)__builtin_ctzll(unused) / 8;
    universe->tags[slot] = tp_tag_of(type->hash);
    universe->slots[slot] = type;
    universe->count++;
}

/* Gives an unnamed type the layout that its kind alone decides. */
void tp_layout_start(const tp_arch *arch, tp_type *type);

/* Finishes the layout and checks the limits. No part that tp_layout_blocker names may be left. */
const tp_fault *tp_layout_finish(const tp_arch *arch, tp_type *type);

/* The first unsized part that the type's layout or validity depends on, or NULL. */
const tp_type *tp_layout_blocker(const tp_type *type);

/* Has `type` laid out when `blocker` is. */
void tp_layout_wait(tp_type *type, const tp_type *blocker);

/* Lays out a newly defined type and all that waited for it. */
const tp_fault *tp_layout_define(const tp_arch *arch, tp_named *named, const tp_type *underlying);

const tp_package *tp_package_for(tp_context *ctx, const char *path, const char *name,
                                 uint32_t edition);

/* The order of an interface's methods. */
int tp_method_order(const tp_label *a, const tp_label *b);

extern const tp_fault tp_too_deep;

#endif
