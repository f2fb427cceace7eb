/* The order of blocks in the code: hot ones first, and each loop's test at its bottom, so that an
 * iteration takes one branch. */
#include "accel/backend/native/machine.h"

static bool is_only_jump(const tp_machine *m, uint32_t index) {
    const tp_machine_block *block = &m->blocks.at[index];
    if (!index || block->edge_count != 1 || m->edges.at[block->first_edge].edit_count ||
        m->edits.at[block->first_edit].position <= block->last)
        return false;
    for (uint32_t position = block->first; position < block->last; position++)
        if (!(m->instructions.at[position].flags & TP_IS_DEAD))
            return false;
    return true;
}

/* Gives each block the one that a jump to it should go to. */
static uint32_t *thread_jumps(tp_machine *m) {
    uint32_t *targets = tp_arena_take(m->arena, m->blocks.count, sizeof *targets);
    for (uint32_t index = m->blocks.count; index--;) {
        targets[index] = index;
        if (!is_only_jump(m, index))
            continue;
        uint32_t to = m->edges.at[m->blocks.at[index].first_edge].to;
        /* An empty header stays, so that an empty cycle keeps a block. */
        if (to > index)
            targets[index] = targets[to];
        else if (!is_only_jump(m, to))
            targets[index] = to;
    }
    TP_EACH(edge, m->edges)
        edge->to = targets[edge->to];
    return targets;
}

/* Whether a header tests for the exit, and the loop's last block only jumps back to it. */
static bool should_rotate(const tp_machine *m, const tp_machine_loop *loop,
                          const uint32_t *targets) {
    const tp_machine_block *header = &m->blocks.at[loop->first_block];
    uint32_t last = loop->last_block;
    while (last > loop->first_block && (targets[last] != last || m->blocks.at[last].is_cold))
        last--;
    const tp_machine_block *latch = &m->blocks.at[last];
    if (header->edge_count != 2 || latch->edge_count != 1 ||
        m->edges.at[latch->first_edge].to != loop->first_block)
        return false;
    const tp_machine_edge *edges = &m->edges.at[header->first_edge];
    bool stays = tp_machine_loop_contains(loop, edges[0].to);
    return stays != tp_machine_loop_contains(loop, edges[1].to) && !edges[!stays].edit_count;
}

uint32_t *tp_lay_out_blocks(tp_machine *m, uint32_t *count) {
    const uint32_t *targets = thread_jumps(m);
    uint32_t *order = tp_arena_take(m->arena, m->blocks.count, sizeof *order);
    TP_VEC(const tp_machine_loop *) rotated = {};
    *count = 0;
    for (uint32_t index = 0; index < m->blocks.count; index++) {
        const tp_machine_loop *loop = m->blocks.at[index].loop;
        if (targets[index] == index && !m->blocks.at[index].is_cold) {
            if (loop && loop->first_block == index && should_rotate(m, loop, targets))
                TP_PUSH(m->arena, &rotated, loop);
            else
                order[(*count)++] = index;
        }
        while (rotated.count && rotated.at[rotated.count - 1]->last_block == index)
            order[(*count)++] = rotated.at[--rotated.count]->first_block;
    }
    for (uint32_t index = 0; index < m->blocks.count; index++)
        if (targets[index] == index && m->blocks.at[index].is_cold)
            order[(*count)++] = index;
    return order;
}
