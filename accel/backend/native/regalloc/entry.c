/* Choosing what the registers hold at the start of a block.
 *
 * A block continues the state of its most frequent predecessor, so that edge needs few moves. At a
 * loop header, the registers that the loop's own values leave free go to the invariants that it
 * uses most. They are loaded on the entry edge, and all others leave the registers there. */
#include "accel/backend/native/regalloc/regalloc.h"

/* Only loops this close to the innermost are scanned, which keeps the total work linear. */
enum { MAX_SCANNED_LOOP_HEIGHT = 3 };

/* Of the header's frequency: calls that run less often do not affect a loop's registers. */
static const float min_call_share = 0.3f;

typedef struct invariant {
    tp_vreg vreg;
    float weight;
} invariant;

typedef struct loop_summary {
    TP_VEC(invariant) invariants;
    int live[TP_CLASS_COUNT], pressure[TP_CLASS_COUNT]; /* of the values defined in the loop */
    float call_frequency;
} loop_summary;

/* `mark` is 1 + an index in `invariants`, or 1 for a live value of the loop itself. */
static void count_use(tp_machine *m, const tp_machine_loop *loop, loop_summary *summary,
                      tp_vreg vreg, float weight) {
    tp_vreg_info *info = tp_vreg_get(m, vreg);
    if (!vreg)
        return;
    if (info->constant || info->def_block < loop->first_block) {
        if (!info->mark) {
            TP_PUSH(m->arena, &summary->invariants, (invariant){vreg, 0});
            info->mark = summary->invariants.count;
        }
        summary->invariants.at[info->mark - 1].weight += weight;
    } else if (!info->mark) {
        info->mark = 1;
        if (++summary->live[info->class] > summary->pressure[info->class])
            summary->pressure[info->class]++;
    }
}

static void count_definition(tp_machine *m, loop_summary *summary, tp_vreg vreg) {
    tp_vreg_info *info = tp_vreg_get(m, vreg);
    summary->live[info->class] -= (int)info->mark;
    info->mark = 0;
}

static void count_instruction(tp_machine *m, const tp_machine_loop *loop, loop_summary *summary,
                              const tp_instruction *instruction, float weight) {
    if (instruction->flags & TP_HAS_FIXED) {
        const tp_constraints *fixed = &m->constraints.at[instruction->immediate];
        for (uint32_t i = 0; i < fixed->def_count; i++)
            count_definition(m, summary, fixed->defs[i].vreg);
        for (uint32_t i = 0; i < fixed->use_count; i++)
            if (!tp_vreg_get(m, fixed->uses[i].vreg)->constant)
                count_use(m, loop, summary, fixed->uses[i].vreg, weight / 2);
        summary->call_frequency += instruction->flags & TP_IS_CALL ? weight : 0;
        return;
    }
    count_definition(m, summary, instruction->operands[TP_DEF]);
    /* A register saves less where the operand could be read from memory, or is copied anyway. */
    for (int i = TP_TIED; i < TP_OPERAND_COUNT; i++)
        count_use(m, loop, summary, instruction->operands[i],
                  i == TP_TIED || (i == TP_RIGHT && instruction->fold_size) ? weight / 2 : weight);
}

static void summarize_loop(tp_machine *m, const tp_machine_loop *loop, loop_summary *summary) {
    for (uint32_t index = loop->last_block + 1; index-- > loop->first_block;) {
        const tp_machine_block *block = &m->blocks.at[index];
        TP_EACH_SUCCESSOR(edge, m, block) {
            for (uint32_t i = 0; i < m->blocks.at[edge->to].phi_count; i++) {
                tp_vreg argument = m->arguments.at[edge->first_argument + i];
                if (tp_machine_loop_contains(loop, edge->to) && !tp_vreg_get(m, argument)->constant)
                    count_use(m, loop, summary, argument, block->frequency / 4);
            }
        }
        for (uint32_t position = block->last + 1; position-- > block->first;)
            if (!(m->instructions.at[position].flags & TP_IS_DEAD))
                count_instruction(m, loop, summary, &m->instructions.at[position],
                                  block->frequency);
        for (uint32_t i = 0; i < block->phi_count; i++)
            count_definition(m, summary, block->first_phi + i);
    }
    TP_EACH(each, summary->invariants)
        tp_vreg_get(m, each->vreg)->mark = 0;
}

/* Moves the heaviest invariants to the front, as many as there are registers, in order. */
static void sort_invariants(loop_summary *summary) {
    invariant *all = summary->invariants.at;
    uint32_t count = 0;
    for (uint32_t i = 0; i < summary->invariants.count; i++) {
        invariant next = all[i];
        uint32_t index = count;
        count += count < TP_MAX_REGISTER_COUNT;
        for (; index && all[index - 1].weight < next.weight; index--)
            all[index] = all[index - 1];
        all[index] = next;
    }
    summary->invariants.count = count;
}

static bool is_live_in(const tp_allocator_state *a, const tp_vreg_info *info) {
    if (info->constant)
        return info->resident_until > a->position || info->next_use <= a->block->last;
    return tp_vreg_is_live(a->m, info, a->block_index, false);
}

static void inherit_state(tp_allocator_state *a, tp_register_state state) {
    TP_EACH_BIT(location, a->occupied)
        tp_release_register(a, (unsigned)location);
    const tp_vreg *vreg = state.vregs;
    TP_EACH_BIT(location, state.occupied) {
        if (is_live_in(a, tp_vreg_get(a->m, *vreg)))
            tp_assign_register(a, *vreg, (unsigned)location);
        vreg++;
    }
}

/* A value that a frequent predecessor would have to load stays only if it is used soon. */
static void release_unshared(tp_allocator_state *a, const tp_machine_edge *primary) {
    tp_machine *m = a->m;
    tp_register_set shared = a->occupied;
    float threshold = m->blocks.at[primary->from].frequency / 4;
    TP_EACH_PREDECESSOR(edge, m, a->block) {
        const tp_machine_block *from = &m->blocks.at[edge->from];
        if (edge == primary || edge->from >= a->block_index || from->frequency < threshold)
            continue;
        tp_register_set present = 0;
        for (int i = __builtin_popcountll(from->exit.occupied); i--;) {
            unsigned location = tp_vreg_get(m, from->exit.vregs[i])->location;
            present |= location == TP_NO_REGISTER ? 0 : tp_register_bit(location);
        }
        shared &= present;
    }
    if (a->block->loop)
        shared |= a->block->loop->reserved;
    TP_EACH_BIT(location, a->occupied & ~shared)
        if (tp_vreg_get(m, a->contents[location])->next_use > a->block->last)
            tp_release_register(a, (unsigned)location);
}

static tp_register_set get_free_registers(const tp_allocator_state *a, const tp_vreg_info *info) {
    return a->m->allocatable[info->class] & ~a->occupied;
}

/* `preserved` is where a value that crosses a call should be. */
static void assign_phis(tp_allocator_state *a, const tp_machine_edge *primary,
                        tp_register_set preserved) {
    tp_machine *m = a->m;
    const tp_machine_block *block = a->block;
    for (uint32_t i = 0; i < block->phi_count; i++) {
        const tp_vreg_info *phi = tp_vreg_get(m, block->first_phi + i);
        tp_vreg argument = m->arguments.at[primary->first_argument + i];
        unsigned location = tp_find_register(m->blocks.at[primary->from].exit, argument);
        tp_register_set usable = get_free_registers(a, phi);
        if (phi->crosses_call && usable & preserved)
            usable &= preserved;
        if (location != TP_NO_REGISTER && usable & tp_register_bit(location))
            tp_assign_register(a, block->first_phi + i, location);
    }
    for (uint32_t i = 0; i < block->phi_count; i++) {
        tp_vreg vreg = block->first_phi + i;
        tp_vreg_info *phi = tp_vreg_get(m, vreg);
        if (phi->location != TP_NO_REGISTER || !m->arguments.at[primary->first_argument + i])
            continue;
        if (!get_free_registers(a, phi)) {
            unsigned victim = tp_choose_victim(a, m->allocatable[phi->class]);
            if (tp_get_use_distance(a, tp_vreg_get(m, a->contents[victim])) <=
                tp_get_use_distance(a, phi))
                continue;
            tp_release_register(a, victim);
        }
        tp_assign_register(a, vreg, tp_choose_register(a, vreg, get_free_registers(a, phi)));
    }
    for (uint32_t i = 0; i < block->phi_count; i++) {
        tp_vreg_info *phi = tp_vreg_get(m, block->first_phi + i);
        if (phi->location == TP_NO_REGISTER && m->arguments.at[primary->first_argument + i])
            phi->starts_in_slot = phi->needs_slot = true;
    }
}

/* Sets how many registers of each class may hold invariants. */
static void compute_budgets(const tp_allocator_state *a, const loop_summary *summary,
                            tp_register_set usable, int budgets[TP_CLASS_COUNT]) {
    const tp_machine *m = a->m;
    int demand[TP_CLASS_COUNT] = {}, crossing[TP_CLASS_COUNT] = {};
    TP_EACH(each, summary->invariants)
        demand[tp_vreg_get(m, each->vreg)->class]++;
    for (uint32_t i = 0; i < a->block->phi_count; i++) {
        const tp_vreg_info *phi = tp_vreg_get(m, a->block->first_phi + i);
        crossing[phi->class] += phi->crosses_call;
    }
    for (int class = 0; class < TP_CLASS_COUNT; class++) {
        int spare = __builtin_popcountll(m->allocatable[class]) - summary->pressure[class];
        int safe = __builtin_popcountll(m->allocatable[class] & usable) - crossing[class];
        /* The invariants that get no register need one to be loaded into. */
        spare -= demand[class] > spare;
        budgets[class] = spare < safe ? spare : safe;
    }
}

static void enter_loop(tp_allocator_state *a, const tp_machine_edge *primary) {
    tp_machine *m = a->m;
    tp_machine_loop *loop = a->block->loop;
    loop_summary summary = {};
    summarize_loop(m, loop, &summary);
    sort_invariants(&summary);
    bool has_call = summary.call_frequency >= min_call_share * a->block->frequency;
    tp_register_set usable = has_call ? m->callee_saved : ~(tp_register_set)0, kept = 0;
    int budgets[TP_CLASS_COUNT];
    compute_budgets(a, &summary, usable, budgets);

    uint32_t chosen_count = 0;
    TP_EACH(each, summary.invariants) {
        const tp_vreg_info *info = tp_vreg_get(m, each->vreg);
        if (budgets[info->class]-- <= 0)
            continue;
        summary.invariants.at[chosen_count++] = *each;
        kept |= info->location == TP_NO_REGISTER ? 0 : tp_register_bit(info->location) & usable;
    }
    summary.invariants.count = chosen_count;
    TP_EACH_BIT(location, a->occupied & ~kept) {
        const tp_vreg_info *info = tp_vreg_get(m, a->contents[location]);
        if (info->constant || !(usable >> location & 1) || budgets[info->class]-- <= 0)
            tp_release_register(a, (unsigned)location);
    }
    assign_phis(a, primary, has_call ? m->callee_saved : 0);
    TP_EACH(each, summary.invariants) {
        const tp_vreg_info *info = tp_vreg_get(m, each->vreg);
        tp_register_set candidates = get_free_registers(a, info) & usable;
        if (info->location == TP_NO_REGISTER && candidates)
            tp_assign_register(a, each->vreg, tp_choose_register(a, each->vreg, candidates));
    }
}

/* The back edges must restore this state, so its values are drawn back to their registers. */
static void reserve_header_registers(tp_allocator_state *a) {
    tp_machine_loop *loop = a->block->loop;
    uint32_t end = a->m->blocks.at[loop->last_block].last + 1;
    loop->reserved = a->occupied;
    TP_EACH_BIT(location, a->occupied) {
        tp_vreg_info *info = tp_vreg_get(a->m, a->contents[location]);
        info->hint_register = (uint8_t)location;
        if (info->constant && info->resident_until < end)
            info->resident_until = end;
    }
}

void tp_enter_block(tp_allocator_state *a) {
    tp_machine *m = a->m;
    const tp_machine_edge *primary = NULL;
    uint32_t forward_count = 0;
    TP_EACH_PREDECESSOR(edge, m, a->block) {
        if (edge->from >= a->block_index)
            continue;
        forward_count++;
        if (!primary || m->blocks.at[edge->from].frequency > m->blocks.at[primary->from].frequency)
            primary = edge;
    }
    if (!primary)
        return;
    inherit_state(a, m->blocks.at[primary->from].exit);
    if (forward_count > 1)
        release_unshared(a, primary);
    const tp_machine_loop *loop = a->block->loop;
    bool is_header = loop && loop->first_block == a->block_index;
    if (is_header && loop->height <= MAX_SCANNED_LOOP_HEIGHT)
        enter_loop(a, primary);
    else
        assign_phis(a, primary, 0);
    if (is_header)
        reserve_header_registers(a);
}
