/* One backward walk that removes dead instructions, and finds live ranges, next uses and hints.
 *
 * A value's blocks are found by walking up from each use to its definition. They are kept as bits
 * over the value's own range of blocks, so there are no per-block sets, whose total size would be
 * quadratic. A phi's argument is used by the terminator of the predecessor. */
#include "accel/backend/native/regalloc/regalloc.h"

/* Bounds the work for one value. */
enum { MAX_EXACT_BLOCK_COUNT = 512 };

typedef struct walk {
    tp_machine *m;
    uint32_t block, position;
    uint32_t next_call; /* the position of the next call outside cold blocks */
    uint32_t worklist[MAX_EXACT_BLOCK_COUNT];
} walk;

/* Called at the last use. A loop that does not contain the definition keeps the value live. */
static void start_range(walk *w, tp_vreg_info *info) {
    tp_machine *m = w->m;
    info->last_block = w->block;
    for (const tp_machine_loop *loop = m->blocks.at[w->block].loop;
         loop && loop->first_block > info->def_block; loop = loop->outer) {
        info->last_block = loop->last_block;
        info->end_position = m->blocks.at[loop->last_block].last;
    }
    uint32_t block_count = info->last_block - info->def_block + 1;
    if (block_count > MAX_EXACT_BLOCK_COUNT)
        return;
    info->live_bits = m->live_bits.count;
    TP_EXTEND(m->arena, &m->live_bits, m->live_bits.count + (2 * block_count + 63) / 64);
}

/* Sets a bit, and returns true if it was clear. */
static bool mark_live(uint64_t *bits, uint32_t bit) {
    uint64_t before = bits[bit / 64];
    bits[bit / 64] |= UINT64_C(1) << bit % 64;
    return bits[bit / 64] != before;
}

static void extend_to_definition(walk *w, const tp_vreg_info *info) {
    const tp_machine *m = w->m;
    uint64_t *bits = &m->live_bits.at[info->live_bits];
    uint32_t count = 0;
    if (mark_live(bits, 2 * (w->block - info->def_block)))
        w->worklist[count++] = w->block;
    while (count) {
        const tp_machine_block *block = &m->blocks.at[w->worklist[--count]];
        TP_EACH_PREDECESSOR(edge, m, block) {
            uint32_t offset = edge->from - info->def_block;
            mark_live(bits, 2 * offset + 1);
            if (offset && mark_live(bits, 2 * offset))
                w->worklist[count++] = edge->from;
        }
    }
}

static inline void add_use(walk *w, tp_vreg vreg) {
    tp_machine *m = w->m;
    tp_vreg_info *info = tp_vreg_get(m, vreg);
    TP_PUSH(m->arena, &m->next_uses, info->next_use);
    if (info->next_use == TP_NO_POSITION)
        info->end_position = w->position;
    info->next_use = w->position;
    if (info->constant || info->def_block == w->block)
        return;
    if (!info->last_block)
        start_range(w, info);
    if (info->live_bits)
        extend_to_definition(w, info);
}

static void add_definition(walk *w, tp_vreg vreg) {
    tp_vreg_info *info = tp_vreg_get(w->m, vreg);
    info->crosses_call = w->next_call < info->end_position;
}

static bool is_used(const tp_machine *m, tp_vreg vreg) {
    return tp_vreg_get(m, vreg)->next_use != TP_NO_POSITION;
}

/* The allocator consumes `next_uses` as a stack, so uses are added in reverse. */
static void add_phi_arguments(walk *w, const tp_machine_block *block) {
    tp_machine *m = w->m;
    for (uint32_t e = block->edge_count; e--;) {
        const tp_machine_edge *edge = &m->edges.at[block->first_edge + e];
        const tp_machine_block *target = &m->blocks.at[edge->to];
        for (uint32_t i = target->phi_count; i--;) {
            tp_vreg *argument = &m->arguments.at[edge->first_argument + i];
            if (edge->to > w->block && !is_used(m, target->first_phi + i)) {
                *argument = 0;
                continue;
            }
            add_use(w, *argument);
            tp_vreg_info *info = tp_vreg_get(m, *argument);
            if (!info->hint || edge->to <= w->block)
                info->hint = target->first_phi + i;
        }
    }
}

static bool add_fixed_operands(walk *w, const tp_instruction *instruction, bool is_needed) {
    tp_machine *m = w->m;
    const tp_constraints *fixed = &m->constraints.at[instruction->immediate];
    for (uint32_t i = 0; i < fixed->def_count; i++) {
        is_needed |= is_used(m, fixed->defs[i].vreg);
        add_definition(w, fixed->defs[i].vreg);
    }
    if (!is_needed)
        return false;
    if (instruction->flags & TP_IS_CALL && !m->blocks.at[w->block].is_cold)
        w->next_call = w->position;
    for (uint32_t i = fixed->use_count; i--;) {
        add_use(w, fixed->uses[i].vreg);
        tp_vreg_get(m, fixed->uses[i].vreg)->hint_register = fixed->uses[i].location;
    }
    return true;
}

static bool add_operands(walk *w, const tp_instruction *instruction, bool is_needed) {
    tp_machine *m = w->m;
    tp_vreg def = instruction->operands[TP_DEF];
    if (!is_needed && !(def && is_used(m, def)))
        return false;
    if (def) {
        add_definition(w, def);
        tp_vreg source = instruction->operands[TP_TIED] ?: instruction->operands[TP_LEFT];
        tp_vreg_info *info = tp_vreg_get(m, source);
        const tp_vreg_info *result = tp_vreg_get(m, def);
        if (source && !is_used(m, source) && info->class == result->class) {
            info->hint = result->hint;
            info->hint_register = result->hint_register;
        }
    }
    for (int i = TP_OPERAND_COUNT; --i > TP_DEF;)
        if (instruction->operands[i])
            add_use(w, instruction->operands[i]);
    return true;
}

void tp_machine_compute_liveness(tp_machine *m) {
    walk w;
    w.m = m;
    w.next_call = TP_NO_POSITION;
    TP_EXTEND(m->arena, &m->live_bits, 1);
    TP_RESERVE(m->arena, &m->next_uses, 2 * (size_t)m->instructions.count + m->arguments.count);
    for (w.block = m->blocks.count; w.block--;) {
        const tp_machine_block *block = &m->blocks.at[w.block];
        bool needs_flags = false;
        w.position = block->last;
        add_phi_arguments(&w, block);
        for (w.position = block->last + 1; w.position-- > block->first;) {
            tp_instruction *instruction = &m->instructions.at[w.position];
            unsigned flags = instruction->flags;
            bool is_needed = flags & TP_HAS_EFFECT || (flags & TP_SETS_FLAGS && needs_flags);
            if (flags & TP_HAS_FIXED ? add_fixed_operands(&w, instruction, is_needed)
                                     : add_operands(&w, instruction, is_needed))
                needs_flags = flags & TP_READS_FLAGS || (needs_flags && !(flags & TP_SETS_FLAGS));
            else
                instruction->flags |= TP_IS_DEAD;
        }
        for (uint32_t i = 0; i < block->phi_count; i++)
            add_definition(&w, block->first_phi + i);
    }
}
