/* Building the control flow graph of a machine function, and estimating how often blocks run. */
#include "accel/backend/native/machine.h"

static const float loop_trip_count = 8, unlikely_weight = 1.0f / 1024;
static const float min_frequency = 1e-9f, max_frequency = 1e20f;

void tp_machine_start(tp_machine *m, tp_arena *arena, uint32_t size_hint) {
    *m = (tp_machine){.arena = arena};
    TP_RESERVE(arena, &m->instructions, size_hint);
    TP_RESERVE(arena, &m->vregs, size_hint);
    TP_PUSH(arena, &m->blocks, (tp_machine_block){});
    tp_machine_add_vreg(m, TP_CLASS_GENERAL, 0);
}

uint32_t tp_machine_add_label(tp_machine *m, tp_vreg first_phi, uint32_t phi_count) {
    TP_PUSH(m->arena, &m->labels, (tp_label_info){0, first_phi, phi_count});
    return m->labels.count - 1;
}

void tp_machine_start_block(tp_machine *m, uint32_t label, bool is_cold) {
    tp_label_info *info = &m->labels.at[label];
    info->block = m->blocks.count;
    m->blocks.at[info->block - 1].last = m->instructions.count - 1;
    TP_PUSH(m->arena, &m->blocks,
            (tp_machine_block){.first = m->instructions.count,
                               .first_edge = m->edges.count,
                               .first_phi = info->first_phi,
                               .phi_count = info->phi_count,
                               .is_cold = is_cold});
    for (uint32_t i = 0; i < info->phi_count; i++) {
        tp_vreg_info *phi = tp_vreg_get(m, info->first_phi + i);
        phi->def_block = info->block;
        phi->def_position = m->instructions.count;
    }
}

void tp_machine_add_edge(tp_machine *m, uint32_t label, const tp_vreg *arguments,
                         bool is_unlikely) {
    uint32_t from = m->blocks.count - 1;
    m->blocks.at[from].edge_count++;
    TP_PUSH(m->arena, &m->edges,
            (tp_machine_edge){from, label, m->arguments.count, .is_unlikely = is_unlikely});
    for (uint32_t i = 0; i < m->labels.at[label].phi_count; i++)
        TP_PUSH(m->arena, &m->arguments, arguments[i]);
}

/* From the last block to the first. A loop swallows the later ones that start inside it, and grows
 * to their end, so loops nest even where cycles overlap. */
static void find_loops(tp_machine *m) {
    TP_VEC(tp_machine_loop *) outermost = {};
    for (uint32_t index = m->blocks.count; index--;) {
        tp_machine_block *block = &m->blocks.at[index];
        tp_machine_loop *loop = NULL;
        TP_EACH_PREDECESSOR(edge, m, block) {
            if (edge->from < index)
                continue;
            loop = loop ? loop : TP_NEW(m->arena, tp_machine_loop, 1);
            loop->last_block = edge->from > loop->last_block ? edge->from : loop->last_block;
        }
        if (!loop)
            continue;
        loop->first_block = index;
        while (outermost.count &&
               outermost.at[outermost.count - 1]->first_block <= loop->last_block) {
            tp_machine_loop *inner = outermost.at[--outermost.count];
            inner->outer = loop;
            if (inner->last_block > loop->last_block)
                loop->last_block = inner->last_block;
            if (inner->height >= loop->height)
                loop->height = inner->height + 1;
        }
        TP_PUSH(m->arena, &outermost, block->loop = loop);
    }
    tp_machine_loop *current = NULL;
    for (uint32_t index = 0; index < m->blocks.count; index++) {
        while (current && index > current->last_block)
            current = current->outer;
        tp_machine_block *block = &m->blocks.at[index];
        current = block->loop = block->loop ? block->loop : current;
    }
}

static float get_edge_weight(const tp_machine *m, const tp_machine_edge *edge) {
    const tp_machine_loop *loop = m->blocks.at[edge->from].loop;
    if (edge->is_unlikely || m->blocks.at[edge->to].is_cold)
        return unlikely_weight;
    return loop && !tp_machine_loop_contains(loop, edge->to) ? 1 / (loop_trip_count - 1) : 1;
}

static void estimate_frequencies(tp_machine *m) {
    m->blocks.at[0].frequency = 1;
    for (uint32_t index = 0; index < m->blocks.count; index++) {
        tp_machine_block *block = &m->blocks.at[index];
        bool is_reached_hot = !index;
        TP_EACH_PREDECESSOR(edge, m, block)
            is_reached_hot |=
                edge->from < index && !edge->is_unlikely && !m->blocks.at[edge->from].is_cold;
        block->is_cold |= !is_reached_hot;
        if (block->loop && block->loop->first_block == index)
            block->frequency *= loop_trip_count;
        block->frequency = block->frequency < min_frequency   ? min_frequency
                           : block->frequency > max_frequency ? max_frequency
                                                              : block->frequency;
        float total = 0;
        TP_EACH_SUCCESSOR(edge, m, block)
            total += get_edge_weight(m, edge);
        TP_EACH_SUCCESSOR(edge, m, block)
            if (edge->to > index)
                m->blocks.at[edge->to].frequency +=
                    block->frequency * get_edge_weight(m, edge) / total;
    }
}

void tp_machine_finish(tp_machine *m) {
    m->blocks.at[m->blocks.count - 1].last = m->instructions.count - 1;
    for (uint32_t i = 0; i < m->edges.count; i++) {
        tp_machine_edge *edge = &m->edges.at[i];
        edge->to = m->labels.at[edge->to].block;
        edge->next_predecessor = m->blocks.at[edge->to].first_predecessor;
        m->blocks.at[edge->to].first_predecessor = i + 1;
    }
    find_loops(m);
    estimate_frequencies(m);
}
