/* The allocation checker: a forward dataflow analysis of which value each register and slot holds.
 * It trusts neither liveness nor the states that the allocator saved, other than for where a phi
 * starts. A first phase finds the fixed point, and a second checks every use against it. */
#include "accel/backend/native/regalloc/regalloc.h"

enum { SLOT_UNIT = 8 };

typedef struct checker {
    const tp_machine *m;
    size_t location_count; /* the registers, then the slots */
    tp_vreg **entries;     /* by block; NULL until it is reached */
    bool *is_pending;
    bool reports;
    const char *error;
} checker;

static size_t get_slot_location(const checker *c, tp_vreg vreg) {
    return TP_MAX_REGISTER_COUNT + (size_t)tp_vreg_get(c->m, vreg)->slot / SLOT_UNIT;
}

static tp_vreg read_slot(const checker *c, const tp_vreg *state, tp_vreg vreg) {
    return tp_vreg_get(c->m, vreg)->constant ? vreg : state[get_slot_location(c, vreg)];
}

static void expect_value(checker *c, tp_vreg actual, tp_vreg expected, uint32_t position) {
    if (actual != expected && c->reports && !c->error)
        c->error = tp_arena_format(c->m->arena, "instruction %u reads vreg %u, expected vreg %u",
                                   position, actual, expected);
}

static void apply_edit(const checker *c, tp_vreg *state, const tp_edit *edit) {
    if (edit->kind == TP_EDIT_STORE)
        state[get_slot_location(c, edit->vreg)] = state[edit->from];
    else
        state[edit->to] =
            edit->kind == TP_EDIT_MOVE ? state[edit->from] : read_slot(c, state, edit->vreg);
}

/* In a loop, copies of a value from the previous iteration become stale. */
static void define(const checker *c, tp_vreg *state, tp_vreg vreg, size_t location) {
    for (size_t i = 0; i < TP_MAX_REGISTER_COUNT; i++)
        state[i] = state[i] == vreg ? 0 : state[i];
    if (tp_vreg_get(c->m, vreg)->needs_slot && state[get_slot_location(c, vreg)] == vreg)
        state[get_slot_location(c, vreg)] = 0;
    state[location] = vreg;
}

static void apply_instruction(checker *c, tp_vreg *state, uint32_t position) {
    const tp_instruction *instruction = &c->m->instructions.at[position];
    if (instruction->flags & TP_HAS_FIXED) {
        const tp_constraints *fixed = &c->m->constraints.at[instruction->immediate];
        for (uint32_t i = 0; i < fixed->use_count; i++)
            expect_value(c, state[fixed->uses[i].location], fixed->uses[i].vreg, position);
        TP_EACH_BIT(location, fixed->clobbers)
            state[location] = 0;
        for (uint32_t i = 0; i < fixed->def_count; i++)
            define(c, state, fixed->defs[i].vreg, fixed->defs[i].location);
        return;
    }
    if (instruction->flags & TP_EARLY_CLOBBER)
        state[instruction->registers[TP_DEF]] = 0;
    for (int i = TP_TIED; i < TP_OPERAND_COUNT; i++) {
        tp_vreg vreg = instruction->operands[i];
        if (i == TP_RIGHT && instruction->flags & TP_IS_FOLDED)
            expect_value(c, read_slot(c, state, vreg), vreg, position);
        else if (vreg)
            expect_value(c, state[instruction->registers[i == TP_TIED ? TP_DEF : i]], vreg,
                         position);
    }
    if (instruction->operands[TP_DEF])
        define(c, state, instruction->operands[TP_DEF], instruction->registers[TP_DEF]);
}

static void apply_edge(checker *c, tp_vreg *state, const tp_machine_edge *edge) {
    const tp_machine *m = c->m;
    const tp_machine_block *to = &m->blocks.at[edge->to];
    for (uint32_t i = 0; i < edge->edit_count; i++)
        apply_edit(c, state, &m->edge_edits.at[edge->first_edit + i]);
    for (int phase = 0; phase < 2; phase++) {
        for (uint32_t i = 0; i < to->phi_count; i++) {
            tp_vreg phi = to->first_phi + i, argument = m->arguments.at[edge->first_argument + i];
            if (!argument)
                continue;
            size_t location = tp_vreg_get(m, phi)->starts_in_slot
                                  ? get_slot_location(c, phi)
                                  : tp_find_register(to->entry, phi);
            if (!tp_vreg_get(m, phi)->starts_in_slot && location == TP_NO_REGISTER)
                continue;
            if (phase)
                define(c, state, phi, location);
            else
                expect_value(c, state[location], argument, m->blocks.at[edge->from].last);
        }
    }
}

static void merge_into(checker *c, uint32_t block, const tp_vreg *state) {
    tp_vreg *entry = c->entries[block];
    if (!entry) {
        c->entries[block] = TP_COPY(c->m->arena, state, c->location_count);
        c->is_pending[block] = true;
        return;
    }
    for (size_t i = 0; i < c->location_count; i++) {
        if (entry[i] && entry[i] != state[i]) {
            entry[i] = 0;
            c->is_pending[block] = true;
        }
    }
}

/* `state` has capacity for two states. */
static void apply_block(checker *c, uint32_t index, tp_vreg *state) {
    const tp_machine *m = c->m;
    const tp_machine_block *block = &m->blocks.at[index];
    const tp_edit *edit = &m->edits.at[block->first_edit];
    memcpy(state, c->entries[index], c->location_count * sizeof *state);
    for (uint32_t position = block->first; position <= block->last; position++) {
        for (; edit->position == position; edit++)
            apply_edit(c, state, edit);
        if (!(m->instructions.at[position].flags & TP_IS_DEAD))
            apply_instruction(c, state, position);
    }
    TP_EACH_SUCCESSOR(edge, m, block) {
        tp_vreg *copy = memcpy(state + c->location_count, state, c->location_count * sizeof *state);
        apply_edge(c, copy, edge);
        merge_into(c, edge->to, copy);
    }
}

const char *tp_check_allocation(const tp_machine *m) {
    checker c = {m, TP_MAX_REGISTER_COUNT + (size_t)m->spill_size / SLOT_UNIT,
                 TP_NEW(m->arena, tp_vreg *, m->blocks.count),
                 .is_pending = TP_NEW(m->arena, bool, m->blocks.count)};
    tp_vreg *state = TP_NEW(m->arena, tp_vreg, 2 * c.location_count);
    merge_into(&c, 0, state);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t index = 0; index < m->blocks.count; index++) {
            if (!c.is_pending[index])
                continue;
            c.is_pending[index] = false;
            has_changed = true;
            apply_block(&c, index, state);
        }
    }
    c.reports = true;
    for (uint32_t index = 0; index < m->blocks.count; index++)
        apply_block(&c, index, state);
    return c.error;
}
