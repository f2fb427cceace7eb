/* Parallel moves, and the edits that take an edge from the state at one end to that at the other.
 * No register is reserved for them: where none is free, a temporary slot stands in. */
#include "accel/backend/native/regalloc/regalloc.h"

typedef struct sequence {
    tp_machine *m;
    tp_edits *edits;
    uint32_t position;
} sequence;

static void add_edit(const sequence *s, tp_edit_kind kind, tp_vreg vreg, unsigned from,
                     unsigned to) {
    tp_vreg_get(s->m, vreg)->needs_slot |= kind == TP_EDIT_LOAD;
    TP_PUSH(s->m->arena, s->edits, (tp_edit){s->position, vreg, kind, (uint8_t)from, (uint8_t)to});
}

/* A slot for a value like `vreg`. */
static tp_vreg add_temporary(tp_machine *m, tp_vreg vreg) {
    const tp_vreg_info *info = tp_vreg_get(m, vreg);
    tp_vreg temporary = tp_machine_add_vreg(m, info->class, info->size);
    tp_vreg_get(m, temporary)->starts_in_slot = tp_vreg_get(m, temporary)->needs_slot = true;
    return temporary;
}

/* Every pending move is on a cycle. Takes the source of one out of its register. */
static void break_cycle(const sequence *s, tp_move *move, tp_register_set busy) {
    tp_machine *m = s->m;
    tp_register_set spare = m->allocatable[tp_vreg_get(m, move->vreg)->class] & ~busy &
                            (~m->callee_saved | m->used_registers);
    if (spare) {
        add_edit(s, TP_EDIT_MOVE, move->vreg, move->from, (unsigned)__builtin_ctzll(spare));
        move->from = (uint8_t)__builtin_ctzll(spare);
    } else {
        move->vreg = add_temporary(m, move->vreg);
        add_edit(s, TP_EDIT_STORE, move->vreg, move->from, TP_NO_REGISTER);
        move->from = TP_NO_REGISTER;
    }
}

void tp_sequence_moves(tp_machine *m, tp_edits *edits, uint32_t position, tp_move *moves,
                       uint32_t count, tp_register_set preserved) {
    sequence s = {m, edits, position};
    for (uint32_t i = 0; i < count; i++)
        preserved |= tp_register_bit(moves[i].to);
    while (count) {
        tp_register_set sources = 0;
        for (uint32_t i = 0; i < count; i++)
            if (moves[i].from != TP_NO_REGISTER && moves[i].from != moves[i].to)
                sources |= tp_register_bit(moves[i].from);
        uint32_t pending_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            tp_move move = moves[i];
            if (move.from == move.to)
                continue;
            if (sources >> move.to & 1)
                moves[pending_count++] = move;
            else
                add_edit(&s, move.from == TP_NO_REGISTER ? TP_EDIT_LOAD : TP_EDIT_MOVE, move.vreg,
                         move.from, move.to);
        }
        if (pending_count == count)
            break_cycle(&s, moves, preserved | sources);
        count = pending_count;
    }
}

/* Copies a value that is in no register to the slot of `destination`. */
static void copy_to_slot(const sequence *s, tp_register_state state, tp_vreg source,
                         tp_vreg destination) {
    tp_machine *m = s->m;
    tp_register_set candidates = m->allocatable[tp_vreg_get(m, source)->class] & ~m->callee_saved;
    unsigned location = (unsigned)__builtin_ctzll(candidates & ~state.occupied ?: candidates);
    tp_vreg saved = 0;
    if (state.occupied >> location & 1) {
        int index = __builtin_popcountll(state.occupied & (tp_register_bit(location) - 1));
        saved = add_temporary(m, state.vregs[index]);
        add_edit(s, TP_EDIT_STORE, saved, location, TP_NO_REGISTER);
    }
    add_edit(s, TP_EDIT_LOAD, source, TP_NO_REGISTER, location);
    add_edit(s, TP_EDIT_STORE, destination, location, TP_NO_REGISTER);
    if (saved)
        add_edit(s, TP_EDIT_LOAD, saved, TP_NO_REGISTER, location);
}

static bool is_phi_of(const tp_machine_block *block, tp_vreg vreg) {
    return vreg - block->first_phi < block->phi_count;
}

/* Assigns the phis that live in slots. Returns the sources of all phis, in which one whose own slot
 * is overwritten here has been replaced by a copy. */
static const tp_vreg *assign_slot_phis(const sequence *s, const tp_machine_edge *edge) {
    tp_machine *m = s->m;
    const tp_machine_block *to = &m->blocks.at[edge->to];
    tp_register_state state = m->blocks.at[edge->from].exit;
    tp_vreg *sources = m->arguments.at + edge->first_argument;
    bool is_copied = false;
    for (uint32_t i = 0; i < to->phi_count; i++) {
        const tp_vreg_info *info = tp_vreg_get(m, sources[i]);
        if (!is_phi_of(to, sources[i]) || sources[i] == to->first_phi + i ||
            !info->starts_in_slot || info->location != TP_NO_REGISTER)
            continue;
        if (!is_copied)
            sources = TP_COPY(m->arena, sources, to->phi_count);
        is_copied = true;
        tp_vreg copy = add_temporary(m, sources[i]);
        copy_to_slot(s, state, sources[i], copy);
        sources[i] = copy;
    }
    for (uint32_t i = 0; i < to->phi_count; i++) {
        tp_vreg phi = to->first_phi + i;
        if (!tp_vreg_get(m, phi)->starts_in_slot || sources[i] == phi)
            continue;
        unsigned from = tp_vreg_get(m, sources[i])->location;
        if (from == TP_NO_REGISTER)
            copy_to_slot(s, state, sources[i], phi);
        else
            add_edit(s, TP_EDIT_STORE, phi, from, TP_NO_REGISTER);
    }
    return sources;
}

/* Each value's `location` is that at the end of the predecessor. */
static void resolve_edge(tp_machine *m, tp_machine_edge *edge) {
    const tp_machine_block *from = &m->blocks.at[edge->from], *to = &m->blocks.at[edge->to];
    sequence s = {m, &m->edge_edits, 0};
    edge->first_edit = m->edge_edits.count;
    tp_register_set kept = 0;
    for (int i = __builtin_popcountll(to->entry.occupied); i--;) {
        unsigned location = tp_vreg_get(m, to->entry.vregs[i])->location;
        kept |= location == TP_NO_REGISTER ? 0 : tp_register_bit(location);
    }
    const tp_vreg *vreg = from->exit.vregs;
    TP_EACH_BIT(location, from->exit.occupied) {
        tp_vreg_info *info = tp_vreg_get(m, *vreg++);
        if (kept >> location & 1 || !tp_vreg_is_live(m, info, edge->to, false))
            continue;
        info->eviction_cost += from->frequency < to->frequency ? from->frequency : to->frequency;
        add_edit(&s, TP_EDIT_EVICTION, vreg[-1], (unsigned)location, TP_NO_REGISTER);
    }

    const tp_vreg *sources = to->phi_count ? assign_slot_phis(&s, edge) : NULL;
    tp_move moves[TP_MAX_REGISTER_COUNT];
    uint32_t count = 0;
    vreg = to->entry.vregs;
    TP_EACH_BIT(location, to->entry.occupied) {
        tp_vreg source = sources && is_phi_of(to, *vreg) ? sources[*vreg - to->first_phi] : *vreg;
        if (tp_vreg_get(m, source)->location != location)
            moves[count++] = (tp_move){source, tp_vreg_get(m, source)->location, (uint8_t)location};
        vreg++;
    }
    tp_sequence_moves(m, &m->edge_edits, 0, moves, count, to->entry.occupied);
    edge->edit_count = m->edge_edits.count - edge->first_edit;
}

static void set_locations(tp_machine *m, tp_register_state state, bool are_held) {
    const tp_vreg *vreg = state.vregs;
    TP_EACH_BIT(location, state.occupied)
        tp_vreg_get(m, *vreg++)->location = are_held ? (uint8_t)location : TP_NO_REGISTER;
}

void tp_resolve_edges(tp_machine *m) {
    set_locations(m, m->blocks.at[m->blocks.count - 1].exit, false);
    TP_EACH(block, m->blocks) {
        if (!block->edge_count)
            continue;
        set_locations(m, block->exit, true);
        TP_EACH_SUCCESSOR(edge, m, block)
            resolve_edge(m, edge);
        set_locations(m, block->exit, false);
    }
}
