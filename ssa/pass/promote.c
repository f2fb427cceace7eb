/* Turning slots into values. A slot whose address goes only to loads, stores and clears at fixed
 * offsets becomes one variable for each piece that they reach, if no two pieces partly overlap. A
 * slot that nothing reads just loses its stores. */
#include "ssa/core/names.h"
#include "ssa/pass/pass.h"

enum { MOST_PIECES = 64 };

typedef struct piece {
    int64_t offset;
    const tp_type *type;
    tp_variable variable;
} piece;

typedef struct slot {
    tp_value address;
    const char *name; /* of its source variable, or NULL */
    bool escapes, is_read;
    bool stays; /* it has a use that no variable can stand for */
    TP_VEC(piece) pieces;
    TP_VEC(tp_value) clears;
} slot;

/* Where a pointer is known to point. */
typedef struct place {
    slot *slot;
    int64_t offset;
} place;

typedef struct promoter {
    tp_pass *p;
    tp_func *fn;
    place *places;
    TP_VEC(slot *) slots;
} promoter;

static bool is_small(int64_t offset) {
    return offset >= 0 && offset <= INT32_MAX;
}

static bool overlaps(const piece *part, int64_t offset, int64_t size) {
    return part->offset < offset + size && offset < part->offset + tp_size_of(part->type);
}

/* A bool holds less than the byte that it is stored in. */
static bool can_stand_for(const tp_type *a, const tp_type *b) {
    return tp_reads_back_as(a, b) && (tp_kind_of(a) == TP_BOOL) == (tp_kind_of(b) == TP_BOOL);
}

static void note_piece(promoter *m, place at, const tp_type *type) {
    slot *s = at.slot;
    s->stays |= !is_small(at.offset) || !tp_size_of(type) ||
                (tp_is_array(type) && !(m->fn->flags & TP_FUNC_KERNEL));
    TP_EACH(part, s->pieces) {
        if (s->stays || !overlaps(part, at.offset, tp_size_of(type)))
            continue;
        s->stays = part->offset != at.offset || !can_stand_for(part->type, type);
        return;
    }
    s->stays |= s->pieces.count == MOST_PIECES;
    if (!s->stays)
        TP_PUSH(&m->p->scratch, &s->pieces, {at.offset, type, {}});
}

static void note_use(promoter *m, tp_value value, const tp_node *node, uint32_t index) {
    place at = m->places[node->args[index].id];
    slot *s = at.slot;
    if (node->op == TP_OP_OFF_PTR || node->op == TP_OP_PTR_INDEX) {
        m->places[value.id] = (place){s, (int64_t)((uint64_t)at.offset + node->aux.bits)};
        s->stays |= node->op == TP_OP_PTR_INDEX;
    } else if (node->op == TP_OP_LOAD) {
        s->is_read = true;
        note_piece(m, at, node->type);
    } else if (node->op == TP_OP_STORE && !index) {
        note_piece(m, at, tp_type_of(m->fn, node->args[1]));
    } else if (node->op == TP_OP_CLEAR) {
        TP_PUSH(&m->p->scratch, &s->clears, value);
    } else if (node->op == TP_OP_MOVE && !index) {
        s->stays = true;
    } else {
        s->escapes = true;
    }
}

static void find_uses(promoter *m, const tp_cfg *cfg) {
    tp_func *fn = m->fn;
    for (uint32_t i = 0; i < cfg->count; i++) {
        TP_EACH_VALUE(value, fn, cfg->order[i]) {
            const tp_node *node = tp_node_of(fn, value);
            if (node->op == TP_OP_LOCAL)
                TP_PUSH(&m->p->scratch, &m->slots,
                        m->places[value.id].slot =
                            TP_COPY(&m->p->scratch, &(slot){.address = value}, 1));
            for (uint32_t k = 0; k < node->arg_count; k++)
                if (m->places[node->args[k].id].slot)
                    note_use(m, value, node, k);
        }
    }
    /* A phi may use what comes later. */
    for (uint32_t i = 0; i < cfg->count; i++)
        TP_EACH_PHI(phi, fn, cfg->order[i])
            for (uint32_t k = 0; k < tp_node_of(fn, phi)->arg_count; k++)
                if (m->places[tp_arg_of(fn, phi, k).id].slot)
                    m->places[tp_arg_of(fn, phi, k).id].slot->escapes = true;
}

static bool clears_whole_pieces(const promoter *m, const slot *s) {
    TP_EACH(clear, s->clears) {
        int64_t offset = m->places[tp_arg_of(m->fn, *clear, 0).id].offset;
        uint64_t size;
        if (!tp_const_bits(m->fn, tp_arg_of(m->fn, *clear, 1), &size) || !is_small((int64_t)size) ||
            !is_small(offset))
            return false;
        TP_EACH(part, s->pieces)
            if (overlaps(part, offset, (int64_t)size) &&
                (part->offset < offset ||
                 part->offset + tp_size_of(part->type) > offset + (int64_t)size))
                return false;
    }
    return true;
}

static bool goes(const slot *s) {
    return s && !s->escapes && (!s->stays || !s->is_read);
}

static const char *name_piece(const promoter *m, const slot *s, int64_t offset,
                              const tp_type *type) {
    return tp_name_part_at(m->fn->module, s->name, tp_elem_of(tp_type_of(m->fn, s->address)),
                           offset, type);
}

static void rewrite_access(promoter *m, tp_builder *b, tp_value value, place at) {
    tp_node node = *tp_node_of(m->fn, value);
    tp_value result = tp_mem_arg(&node);
    uint64_t size = 1;
    if (node.op == TP_OP_CLEAR)
        tp_const_bits(m->fn, tp_skip_copies(m->fn, node.args[1]), &size);
    if (node.op == TP_OP_STORE && at.slot->name && !at.slot->is_read && !at.slot->stays)
        tp_add_value_name(m->fn, node.args[1],
                          name_piece(m, at.slot, at.offset, tp_type_of(m->fn, node.args[1])));
    tp_edit_before(b, value);
    TP_EACH(part, at.slot->pieces) {
        if (!at.slot->is_read || !overlaps(part, at.offset, (int64_t)size))
            continue;
        if (node.op == TP_OP_LOAD)
            result = tp_emit_bitcast(b, node.type, tp_variable_read(b, part->variable));
        else
            tp_variable_write(b, part->variable,
                              node.op == TP_OP_STORE ? tp_emit_bitcast(b, part->type, node.args[1])
                                                     : tp_emit_zero(b, part->type));
    }
    tp_pass_replace(m->p, value, result);
}

static void rewrite_accesses(promoter *m, const tp_cfg *cfg, uint32_t old_count) {
    tp_func *fn = m->fn;
    TP_EDITOR(b, fn);
    TP_EXTEND(&b.arena, &b.blocks, fn->block_count);
    TP_EXTEND(&b.arena, &b.variables, 1);
    tp_value_names names = tp_resolve_value_names(fn, &b.arena);
    TP_EACH(s, m->slots) {
        const tp_value_name *named = tp_find_value_name(names, (*s)->address);
        (*s)->name = named && named->name[0] == '&' && named->name[1] ? named->name + 1 : NULL;
        TP_EACH(part, (*s)->pieces) {
            if (!goes(*s) || !(*s)->is_read)
                break;
            part->variable.id = b.variables.count;
            TP_PUSH(&b.arena, &b.variables, part->type);
            if ((*s)->name)
                tp_variable_set_name(&b, part->variable,
                                     name_piece(m, *s, part->offset, part->type));
        }
    }
    uint32_t *preds_done = TP_NEW(&b.arena, uint32_t, fn->block_count);
    tp_variables_seal(&b, TP_ENTRY);
    for (uint32_t i = 0; i < cfg->count; i++) {
        TP_EACH_VALUE(value, fn, cfg->order[i]) {
            const tp_node *node = tp_node_of(fn, value);
            if (tp_op_is(node->op, TP_READS | TP_WRITES) && node->args[0].id < old_count &&
                goes(m->places[node->args[0].id].slot))
                rewrite_access(m, &b, value, m->places[node->args[0].id]);
        }
        const tp_block_data *data = tp_block_of(fn, cfg->order[i]);
        for (const tp_edge *edge = data->succs; edge < data->succs + data->succ_count; edge++)
            if (++preds_done[edge->block.id] == tp_block_of(fn, edge->block)->preds.count)
                tp_variables_seal(&b, edge->block);
    }
}

static bool promote_once(tp_pass *p) {
    tp_func *fn = p->fn;
    const tp_cfg *cfg = tp_pass_cfg(p);
    promoter m = {.p = p, .fn = fn, .places = TP_NEW(&p->scratch, place, fn->node_count)};
    find_uses(&m, cfg);
    bool any = false, any_escapes = false;
    TP_EACH(s, m.slots) {
        (*s)->stays = (*s)->stays || !clears_whole_pieces(&m, *s);
        any |= goes(*s) && ((*s)->pieces.count || (*s)->clears.count || (*s)->stays);
        any_escapes |= (*s)->escapes;
    }
    if (!any)
        return false;
    rewrite_accesses(&m, cfg, fn->node_count);
    if (!tp_remove_trivial_phis(fn))
        tp_pass_settle(p);
    return any_escapes;
}

void tp_pass_promote(tp_pass *p) {
    /* A slot's address may have been kept only in another that has now gone. */
    enum { MOST_ROUNDS = 4 };
    for (int round = 0; round < MOST_ROUNDS && tp_has_op(p->fn, TP_OP_LOCAL) && promote_once(p);
         round++)
        tp_pass_rewrite(p);
}
