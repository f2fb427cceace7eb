/* Allocating the instructions of each block. */
#include <assert.h>

#include "accel/backend/native/regalloc/regalloc.h"

enum { MAX_HINT_CHAIN_LENGTH = 4 };

/* Beyond any use in the current loop. */
static const uint64_t outside_loop_distance = UINT64_C(1) << 33;

static void add_edit(tp_allocator_state *a, tp_edit_kind kind, tp_vreg vreg, unsigned from,
                     unsigned to) {
    TP_PUSH(a->m->arena, &a->m->edits,
            (tp_edit){a->position, vreg, kind, (uint8_t)from, (uint8_t)to});
}

void tp_assign_register(tp_allocator_state *a, tp_vreg vreg, unsigned location) {
    a->contents[location] = vreg;
    a->occupied |= tp_register_bit(location);
    a->m->used_registers |= tp_register_bit(location);
    tp_vreg_get(a->m, vreg)->location = (uint8_t)location;
}

void tp_release_register(tp_allocator_state *a, unsigned location) {
    a->occupied &= ~tp_register_bit(location);
    tp_vreg_get(a->m, a->contents[location])->location = TP_NO_REGISTER;
}

static void evict(tp_allocator_state *a, unsigned location) {
    tp_vreg vreg = a->contents[location];
    tp_vreg_info *info = tp_vreg_get(a->m, vreg);
    if (!info->constant) {
        info->eviction_cost += a->block->frequency;
        add_edit(a, TP_EDIT_EVICTION, vreg, location, TP_NO_REGISTER);
    }
    tp_release_register(a, location);
}

/* The register that a value is expected in later, as a set. */
static tp_register_set get_hinted_register(const tp_machine *m, const tp_vreg_info *info) {
    for (int i = 0; i < MAX_HINT_CHAIN_LENGTH && info->hint_register == TP_NO_REGISTER; i++)
        info = tp_vreg_get(m, info->hint);
    return info->hint_register == TP_NO_REGISTER ? 0 : tp_register_bit(info->hint_register);
}

static tp_register_set prefer(tp_register_set candidates, tp_register_set preferred) {
    return candidates & preferred ?: candidates;
}

unsigned tp_choose_register(const tp_allocator_state *a, tp_vreg vreg, tp_register_set candidates) {
    const tp_machine *m = a->m;
    const tp_vreg_info *info = tp_vreg_get(m, vreg);
    if (info->crosses_call)
        candidates = prefer(candidates, m->callee_saved);
    candidates = prefer(candidates, get_hinted_register(m, info));
    if (a->block->loop)
        candidates = prefer(candidates, ~a->block->loop->reserved);
    candidates = prefer(candidates, ~m->callee_saved);
    return (unsigned)__builtin_ctzll(prefer(candidates, m->used_registers));
}

uint64_t tp_get_use_distance(const tp_allocator_state *a, const tp_vreg_info *info) {
    const tp_machine_loop *loop = a->block->loop;
    uint64_t distance = info->next_use - a->position;
    if (loop && info->next_use > a->m->blocks.at[loop->last_block].last) {
        uint32_t first = a->m->blocks.at[loop->first_block].first;
        bool is_invariant = info->constant || info->def_block < loop->first_block;
        if (!is_invariant || info->previous_use < first)
            return outside_loop_distance + distance;
        distance =
            a->m->blocks.at[loop->last_block].last - a->position + info->previous_use - first;
    }
    /* Evicting a constant needs no store. */
    return info->constant ? 2 * distance : distance;
}

unsigned tp_choose_victim(const tp_allocator_state *a, tp_register_set candidates) {
    assert(candidates);
    uint64_t farthest = 0, victim = 0;
    TP_EACH_BIT(location, candidates) {
        uint64_t distance = tp_get_use_distance(a, tp_vreg_get(a->m, a->contents[location]));
        if (distance >= farthest)
            farthest = distance, victim = location;
    }
    return (unsigned)victim;
}

/* Returns a free register outside `locked`, after an eviction if there is none. */
static unsigned acquire_register(tp_allocator_state *a, tp_vreg vreg, tp_register_set locked) {
    tp_register_set candidates = a->m->allocatable[tp_vreg_get(a->m, vreg)->class] & ~locked;
    if (candidates & ~a->occupied)
        return tp_choose_register(a, vreg, candidates & ~a->occupied);
    unsigned victim = tp_choose_victim(a, candidates);
    evict(a, victim);
    return victim;
}

static void add_load(tp_allocator_state *a, tp_vreg vreg, unsigned location) {
    tp_vreg_get(a->m, vreg)->needs_slot = true;
    add_edit(a, TP_EDIT_LOAD, vreg, TP_NO_REGISTER, location);
}

static inline void consume_use(tp_allocator_state *a, tp_vreg vreg) {
    tp_vreg_info *info = tp_vreg_get(a->m, vreg);
    info->previous_use = a->position;
    info->next_use = a->m->next_uses.at[--a->m->next_uses.count];
}

/* Whether nothing after the current instruction, whose uses have been consumed, needs a value. A
 * constant is kept to the end of the loop that it was loaded for. */
static inline bool is_dead(const tp_allocator_state *a, const tp_vreg_info *info) {
    if (info->next_use <= a->block->last)
        return false;
    return info->constant ? info->resident_until <= a->position
                          : !tp_vreg_is_live(a->m, info, a->block_index, true);
}

static void define(tp_allocator_state *a, tp_vreg vreg, unsigned location) {
    tp_vreg_info *info = tp_vreg_get(a->m, vreg);
    a->m->used_registers |= tp_register_bit(location);
    if (info->next_use == TP_NO_POSITION)
        return;
    tp_assign_register(a, vreg, location);
    TP_PUSH(a->m->arena, &a->m->edits,
            (tp_edit){a->position + 1, vreg, TP_EDIT_DEFINITION, (uint8_t)location, 0});
    /* The other arguments of a phi should follow this one. */
    if (info->hint && !get_hinted_register(a->m, info))
        tp_vreg_get(a->m, info->hint)->hint_register = (uint8_t)location;
}

/* Puts in TP_TIED the operand that may be overwritten, and in TP_RIGHT the one in memory. */
static void commute(const tp_allocator_state *a, tp_instruction *instruction) {
    tp_vreg *operands = instruction->operands;
    tp_operand_role first = operands[TP_LEFT] ? TP_LEFT : TP_TIED;
    const tp_vreg_info *x = tp_vreg_get(a->m, operands[first]),
                       *y = tp_vreg_get(a->m, operands[TP_RIGHT]);
    if (y->location == TP_NO_REGISTER)
        return;
    bool swaps = x->location == TP_NO_REGISTER;
    if (first == TP_TIED)
        swaps = is_dead(a, y) && (swaps || !is_dead(a, x) ||
                                  get_hinted_register(a->m, tp_vreg_get(a->m, operands[TP_DEF])) ==
                                      tp_register_bit(y->location));
    if (swaps) {
        tp_vreg other = operands[first];
        operands[first] = operands[TP_RIGHT];
        operands[TP_RIGHT] = other;
    }
}

/* A value that is used again in the block gets a free register. */
static bool should_fold(const tp_allocator_state *a, const tp_instruction *instruction,
                        const tp_vreg_info *info) {
    if (!instruction->fold_size || instruction->fold_size > info->size ||
        (info->constant && info->constant != TP_CONSTANT_LOAD))
        return false;
    return info->next_use > a->block->last ||
           __builtin_popcountll(a->m->allocatable[info->class] & ~a->occupied) < 2;
}

/* Returns the registers of the sources. A TP_TIED that has none is left to allocate_tied. */
static tp_register_set load_sources(tp_allocator_state *a, tp_instruction *instruction,
                                    unsigned present) {
    static const tp_operand_role load_order[] = {TP_BASE, TP_INDEX, TP_LEFT, TP_MASK, TP_RIGHT};
    tp_register_set locked = 0;
    unsigned missing = 0;
    TP_EACH_BIT(i, present) {
        unsigned location = tp_vreg_get(a->m, instruction->operands[i])->location;
        instruction->registers[i] = (uint8_t)location;
        if (location == TP_NO_REGISTER)
            missing |= 1u << i;
        else
            locked |= tp_register_bit(location);
    }
    for (size_t k = 0; missing && k < TP_LENGTH(load_order); k++) {
        tp_operand_role i = load_order[k];
        if (!(missing >> i & 1))
            continue;
        tp_vreg vreg = instruction->operands[i];
        tp_vreg_info *info = tp_vreg_get(a->m, vreg);
        if (info->location == TP_NO_REGISTER) {
            if (i == TP_RIGHT && should_fold(a, instruction, info)) {
                instruction->flags |= TP_IS_FOLDED;
                info->needs_slot = true;
                continue;
            }
            unsigned location = acquire_register(a, vreg, locked);
            add_load(a, vreg, location);
            tp_assign_register(a, vreg, location);
        }
        instruction->registers[i] = info->location;
        locked |= tp_register_bit(info->location);
    }
    return locked;
}

/* Returns the register of TP_DEF, with the value of TP_TIED in it. */
static unsigned allocate_tied(tp_allocator_state *a, const tp_instruction *instruction,
                              tp_register_set locked) {
    tp_vreg source = instruction->operands[TP_TIED], def = instruction->operands[TP_DEF];
    const tp_vreg_info *info = tp_vreg_get(a->m, source);
    unsigned from = info->location;
    if (from != TP_NO_REGISTER && is_dead(a, info))
        return from;
    /* Under pressure the source itself may be the best value to evict. */
    tp_register_set candidates = a->m->allocatable[info->class];
    if (from != TP_NO_REGISTER && !(candidates & ~a->occupied) &&
        tp_choose_victim(a, (candidates & ~locked) | tp_register_bit(from)) == from) {
        evict(a, from);
        return from;
    }
    unsigned location = acquire_register(a, def, locked);
    if (from == TP_NO_REGISTER)
        add_load(a, source, location);
    else
        add_edit(a, TP_EDIT_MOVE, source, from, location);
    return location;
}

static void allocate_instruction(tp_allocator_state *a, tp_instruction *instruction) {
    const tp_vreg *operands = instruction->operands;
    unsigned present = 0;
    for (int i = TP_TIED; i < TP_OPERAND_COUNT; i++)
        present |= (unsigned)(operands[i] != 0) << i;
    TP_EACH_BIT(i, present)
        consume_use(a, operands[i]);
    if (instruction->flags & TP_IS_COMMUTATIVE && operands[TP_RIGHT])
        commute(a, instruction);
    tp_register_set locked = load_sources(a, instruction, present);

    unsigned location = TP_NO_REGISTER;
    if (operands[TP_TIED])
        location = allocate_tied(a, instruction, locked);
    else if (instruction->flags & TP_EARLY_CLOBBER)
        location = acquire_register(a, operands[TP_DEF], locked);
    /* Phi arguments stay in their registers through the terminator. */
    TP_EACH_BIT(i, locked & a->occupied)
        if (is_dead(a, tp_vreg_get(a->m, a->contents[i])))
            tp_release_register(a, (unsigned)i);
    if (!operands[TP_DEF])
        return;
    if (location == TP_NO_REGISTER)
        location = acquire_register(a, operands[TP_DEF], 0);
    instruction->registers[TP_DEF] = instruction->registers[TP_TIED] = (uint8_t)location;
    define(a, operands[TP_DEF], location);
}

/* One parallel move puts the operands in place, and the surviving values out of the way. */
static void allocate_fixed(tp_allocator_state *a, const tp_instruction *instruction) {
    tp_machine *m = a->m;
    const tp_constraints *fixed = &m->constraints.at[instruction->immediate];
    tp_move moves[2 * TP_MAX_REGISTER_COUNT];
    uint32_t count = 0;
    tp_register_set overwritten = fixed->clobbers, operands = 0, sources = 0;
    for (const tp_fixed_operand *use = fixed->uses; use < fixed->uses + fixed->use_count; use++) {
        unsigned from = tp_vreg_get(m, use->vreg)->location;
        moves[count++] = (tp_move){use->vreg, (uint8_t)from, use->location};
        operands |= tp_register_bit(use->location);
        sources |= from == TP_NO_REGISTER ? 0 : tp_register_bit(from);
        overwritten |= from == use->location ? 0 : tp_register_bit(use->location);
        consume_use(a, use->vreg);
    }
    for (uint32_t i = 0; i < fixed->use_count; i++) {
        const tp_vreg_info *info = tp_vreg_get(m, fixed->uses[i].vreg);
        if (info->location != TP_NO_REGISTER && is_dead(a, info))
            tp_release_register(a, info->location);
    }
    bool is_cold_call = instruction->flags & TP_IS_CALL && a->block->is_cold;
    TP_EACH_BIT(from, a->occupied & overwritten) {
        tp_vreg vreg = a->contents[from];
        const tp_vreg_info *info = tp_vreg_get(m, vreg);
        tp_register_set safe =
            m->allocatable[info->class] & ~(a->occupied | overwritten | operands);
        if (!safe || info->constant || is_cold_call) {
            evict(a, (unsigned)from);
            continue;
        }
        /* Taking an operand's register makes a cycle of moves, which is worth avoiding in a loop.
         */
        unsigned to = tp_choose_register(a, vreg, a->block->loop ? prefer(safe, ~sources) : safe);
        moves[count++] = (tp_move){vreg, (uint8_t)from, (uint8_t)to};
        tp_release_register(a, (unsigned)from);
        tp_assign_register(a, vreg, to);
    }
    tp_sequence_moves(m, &m->edits, a->position, moves, count, a->occupied);
    for (uint32_t i = 0; i < fixed->def_count; i++)
        define(a, fixed->defs[i].vreg, fixed->defs[i].location);
}

static tp_register_state save_state(const tp_allocator_state *a) {
    tp_vreg *vregs =
        tp_arena_take(a->m->arena, (size_t)__builtin_popcountll(a->occupied), sizeof *vregs);
    tp_register_state state = {vregs, a->occupied};
    TP_EACH_BIT(location, a->occupied)
        *vregs++ = a->contents[location];
    return state;
}

static void allocate_block(tp_allocator_state *a) {
    tp_machine *m = a->m;
    tp_machine_block *block = a->block;
    a->position = block->first;
    tp_enter_block(a);
    block->entry = save_state(a);
    TP_EACH_BIT(location, block->phi_count ? a->occupied : 0)
        if (a->contents[location] - block->first_phi < block->phi_count)
            add_edit(a, TP_EDIT_DEFINITION, a->contents[location], (unsigned)location, 0);

    for (; a->position <= block->last; a->position++) {
        tp_instruction *instruction = &m->instructions.at[a->position];
        if (instruction->flags & TP_IS_DEAD)
            continue;
        if (instruction->flags & TP_HAS_FIXED)
            allocate_fixed(a, instruction);
        else
            allocate_instruction(a, instruction);
    }
    a->position = block->last;
    TP_EACH_SUCCESSOR(edge, m, block)
        for (uint32_t i = 0; i < m->blocks.at[edge->to].phi_count; i++)
            if (m->arguments.at[edge->first_argument + i])
                consume_use(a, m->arguments.at[edge->first_argument + i]);
    block->exit = save_state(a);
}

void tp_allocate_registers(tp_machine *m) {
    tp_machine_compute_liveness(m);
    TP_RESERVE(m->arena, &m->edits, m->instructions.count + (size_t)m->arguments.count);
    tp_allocator_state a = {.m = m};
    for (; a.block_index < m->blocks.count; a.block_index++) {
        a.block = &m->blocks.at[a.block_index];
        allocate_block(&a);
    }
    tp_resolve_edges(m);
    tp_assign_slots(m);
}
