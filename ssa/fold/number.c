#include "ssa/fold/number.h"

enum { FIRST_TABLE = 128, FIRST_USERS = 320 };

TP_RT_INLINE uint32_t hash_of(const tp_node *node) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)node->op << 32 | tp_hash_of(node->type)) + node->aux.bits * odd;
    if (node->arg_count == 2) {
        /* The same in either order, for the ops that commute. */
        uint64_t x = node->args[0].id, y = node->args[1].id;
        hash += ((x + y) << 32 | (x ^ y)) * odd;
    } else {
        for (uint32_t i = 0; i < node->arg_count; i++)
            hash = (hash + node->args[i].id) * odd;
    }
    return (hash ^ hash >> 32) * odd >> 32;
}

TP_RT_INLINE bool equal(const tp_node *a, const tp_node *b) {
    if ((a->op != b->op) | (a->aux.bits != b->aux.bits) | (a->arg_count != b->arg_count) ||
        !tp_same(a->type, b->type))
        return false;
    if (tp_op_is(a->op, TP_COMMUTES) && a->args[0].id == b->args[1].id &&
        a->args[1].id == b->args[0].id)
        return true;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (a->args[i].id != b->args[i].id)
            return false;
    return true;
}

static void grow_table(tp_builder *b) {
    uint32_t capacity = b->table ? 4 * b->table_capacity : FIRST_TABLE;
    if (capacity <= b->table_capacity)
        tp_heap_fail(b->arena.heap);
    tp_numbered *table = tp_heap_alloc(b->arena.heap, capacity, sizeof *table);
    for (uint32_t i = 0; i < b->table_capacity; i++) {
        if (!b->table[i].value.id)
            continue;
        uint32_t at = b->table[i].hash & (capacity - 1);
        while (table[at].value.id)
            at = (at + 1) & (capacity - 1);
        table[at] = b->table[i];
    }
    tp_heap_free(b->arena.heap, b->table);
    b->table = table;
    b->table_capacity = capacity;
}

static tp_value *hashed_entry(tp_builder *b, const tp_node *node) {
    if (2 * b->table_count >= b->table_capacity)
        grow_table(b);
    uint32_t hash = hash_of(node), mask = b->table_capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        tp_numbered *entry = &b->table[at];
        if (!entry->value.id) {
            entry->hash = hash;
            b->table_count++;
            return &entry->value;
        }
        if (entry->hash == hash && equal(tp_node_of(b->fn, entry->value), node))
            return &entry->value;
    }
}

static void grow_users(tp_builder *b) {
    size_t count = b->fn->node_count, capacity = count + count / 4;
    /* Unlike a pass, a builder of a new body has most of its values still to come. */
    if (!b->cfg)
        capacity = 2 * count < FIRST_USERS ? FIRST_USERS : 2 * count;
    b->users = tp_heap_resize(b->arena.heap, b->users, capacity, sizeof *b->users);
    memset(b->users + b->user_capacity, 0, (capacity - b->user_capacity) * sizeof *b->users);
    b->user_capacity = capacity;
}

tp_value *tp_find_number_entry(tp_builder *b, const tp_node *node) {
    if (!node->arg_count)
        return hashed_entry(b, node);
    uint32_t first = node->args[0].id, last = node->args[node->arg_count - 1].id;
    uint32_t newest = first > last ? first : last;
    if (newest >= b->user_capacity)
        grow_users(b);
    tp_user_row *row = &b->users[newest];
    uint32_t count = row->tags >> 24, tag = tp_compute_user_tag(node->op, node->aux, first, last);
    if (tp_is_new_user(row, tag))
        return tp_append_user(row, tag);
    for (uint32_t i = 0; i < count; i++)
        if ((uint8_t)(row->tags >> 8 * i) == tag && equal(tp_node_of(b->fn, row->users[i]), node))
            return &row->users[i];
    return count < TP_LISTED_USERS ? tp_append_user(row, tag) : hashed_entry(b, node);
}

tp_value tp_number_value(tp_builder *b, tp_value value) {
    const tp_node *node = tp_node_of(b->fn, value);
    if (!tp_is_shared_op(b, node->op))
        return TP_NO_VALUE;
    tp_value *entry = tp_find_number_entry(b, node);
    if (entry->id != value.id && tp_is_available(b, *entry))
        return *entry;
    *entry = value;
    return TP_NO_VALUE;
}
