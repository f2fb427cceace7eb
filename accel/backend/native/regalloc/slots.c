/* Placing spill stores, and sharing slots between values whose ranges do not overlap. */
#include "accel/backend/native/regalloc/regalloc.h"

enum { SIZE_CLASS_COUNT = 4 /* 8 to 64 bytes */, MAX_REUSE_ATTEMPTS = 8 };

typedef struct slot {
    int32_t offset;
    uint32_t end_position; /* of its last value */
} slot;

typedef struct slot_pool {
    TP_VEC(slot) slots;
    uint32_t cursor;
} slot_pool;

/* `mark` of a value: where it is stored. */
enum { STORED_NOWHERE, STORED_AT_DEFINITION, STORED_AT_EVICTIONS };

static int32_t add_slot(tp_machine *m, unsigned size) {
    int64_t offset = (m->spill_size + size - 1) & -(int64_t)size;
    if (offset > INT32_MAX / 2)
        tp_heap_fail(m->arena->heap);
    m->spill_size = offset + size;
    return (int32_t)offset;
}

/* Values arrive in the order of their definitions. */
static int32_t reuse_slot(tp_machine *m, slot_pool *pool, const tp_vreg_info *info) {
    for (uint32_t i = 0; i < MAX_REUSE_ATTEMPTS && i < pool->slots.count; i++) {
        pool->cursor = pool->cursor + 1 < pool->slots.count ? pool->cursor + 1 : 0;
        slot *candidate = &pool->slots.at[pool->cursor];
        if (candidate->end_position < info->def_position) {
            candidate->end_position = info->end_position;
            return candidate->offset;
        }
    }
    int32_t offset = add_slot(m, info->size);
    TP_PUSH(m->arena, &pool->slots, (slot){offset, info->end_position});
    return offset;
}

/* Returns false if the edit is to be removed. */
static bool finalize_edit(const tp_machine *m, tp_edit *edit) {
    if (edit->kind != TP_EDIT_DEFINITION && edit->kind != TP_EDIT_EVICTION)
        return true;
    uint32_t placement =
        edit->kind == TP_EDIT_DEFINITION ? STORED_AT_DEFINITION : STORED_AT_EVICTIONS;
    edit->kind = TP_EDIT_STORE;
    return tp_vreg_get(m, edit->vreg)->mark == placement;
}

static void assign_instruction_edits(tp_machine *m) {
    slot_pool pools[SIZE_CLASS_COUNT] = {};
    uint32_t count = 0, block = 0;
    TP_EACH(edit, m->edits) {
        tp_vreg_info *info = tp_vreg_get(m, edit->vreg);
        if (edit->kind == TP_EDIT_DEFINITION) {
            if (!info->needs_slot)
                continue;
            info->mark = info->eviction_cost < m->blocks.at[info->def_block].frequency
                             ? STORED_AT_EVICTIONS
                             : STORED_AT_DEFINITION;
            info->slot = reuse_slot(m, &pools[__builtin_ctz(info->size / 8)], info);
        }
        if (!finalize_edit(m, edit))
            continue;
        for (; block < m->blocks.count && m->blocks.at[block].first <= edit->position; block++)
            m->blocks.at[block].first_edit = count;
        m->edits.at[count++] = *edit;
    }
    for (; block < m->blocks.count; block++)
        m->blocks.at[block].first_edit = count;
    m->edits.count = count;
    /* A sentinel, so that a walk over the edits needs no other bound. */
    TP_PUSH(m->arena, &m->edits, (tp_edit){.position = TP_NO_POSITION});
}

void tp_assign_slots(tp_machine *m) {
    assign_instruction_edits(m);
    TP_EACH(edge, m->edges) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < edge->edit_count; i++) {
            tp_edit edit = m->edge_edits.at[edge->first_edit + i];
            if (finalize_edit(m, &edit))
                m->edge_edits.at[edge->first_edit + count++] = edit;
        }
        edge->edit_count = count;
    }
    TP_EACH(info, m->vregs)
        if (info->starts_in_slot)
            info->slot = add_slot(m, info->size);
}
