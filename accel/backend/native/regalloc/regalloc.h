/* Register allocation, for any target, in time linear in the function's size.
 *
 * The allocator walks the blocks once, in order, and evicts the value whose next use is farthest
 * away. Each block records which values it has in which registers at its ends, and edges are then
 * resolved with parallel moves. A value can therefore change its location at any instruction, and
 * what a loop does not use leaves the registers before the loop starts. */
#ifndef TP_NATIVE_REGALLOC_H
#define TP_NATIVE_REGALLOC_H

#include "accel/backend/native/machine.h"

/* Runs all phases below, but for the checker. */
void tp_allocate_registers(tp_machine *m);

/* checker.c: follows values through registers and slots, along every path. Returns NULL if each
 * instruction reads the values that it names, and otherwise a description of one that does not. */
const char *tp_check_allocation(const tp_machine *m);

/* liveness.c */

/* Also marks dead instructions, and finds hints. */
void tp_machine_compute_liveness(tp_machine *m);

/* Exact, except for a value with a very long range, which counts as live throughout it. */
static inline bool tp_vreg_is_live(const tp_machine *m, const tp_vreg_info *info, uint32_t block,
                                   bool at_exit) {
    if (!info->last_block || block > info->last_block || block < info->def_block + !at_exit)
        return false;
    uint32_t bit = 2 * (block - info->def_block) + at_exit;
    return !info->live_bits || m->live_bits.at[info->live_bits + bit / 64] >> bit % 64 & 1;
}

/* The allocator's state at one position. */
typedef struct tp_allocator_state {
    tp_machine *m;
    tp_vreg contents[TP_MAX_REGISTER_COUNT]; /* valid for the occupied registers */
    tp_register_set occupied;
    uint32_t block_index, position;
    tp_machine_block *block;
} tp_allocator_state;

/* allocate.c */

void tp_assign_register(tp_allocator_state *a, tp_vreg vreg, unsigned location);
void tp_release_register(tp_allocator_state *a, unsigned location);

/* The best register for a value among `candidates`, of which there is at least one. */
unsigned tp_choose_register(const tp_allocator_state *a, tp_vreg vreg, tp_register_set candidates);

/* The estimated number of instructions until a value is used. */
uint64_t tp_get_use_distance(const tp_allocator_state *a, const tp_vreg_info *info);

/* The register among `candidates`, all occupied, whose value is used last. */
unsigned tp_choose_victim(const tp_allocator_state *a, tp_register_set candidates);

/* entry.c: decides what the registers hold at the start of the current block. */
void tp_enter_block(tp_allocator_state *a);

/* resolve.c */

/* One assignment of a parallel move. */
typedef struct tp_move {
    tp_vreg vreg;
    uint8_t from; /* TP_NO_REGISTER: from its slot, or rematerialized */
    uint8_t to;
} tp_move;

/* Adds edits with the effect of simultaneous moves to distinct registers. The registers in
 * `preserved` keep their contents unless they are a destination. */
void tp_sequence_moves(tp_machine *m, tp_edits *edits, uint32_t position, tp_move *moves,
                       uint32_t count, tp_register_set preserved);

void tp_resolve_edges(tp_machine *m);

/* slots.c: decides where values are stored, and gives each that is stored a spill slot. */
void tp_assign_slots(tp_machine *m);

/* The register that holds a value, or TP_NO_REGISTER. */
static inline unsigned tp_find_register(tp_register_state state, tp_vreg vreg) {
    const tp_vreg *held = state.vregs;
    TP_EACH_BIT(location, state.occupied)
        if (*held++ == vreg)
            return (unsigned)location;
    return TP_NO_REGISTER;
}

#endif
