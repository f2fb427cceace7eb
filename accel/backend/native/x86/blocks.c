/* Selecting a function's control flow: the order of its blocks, their phis and their terminators.
 *
 * A phi of an aggregate in memory has two locals. Each edge writes the first, and the block copies
 * that to the second, so no edge overwrites bytes that another of its arguments still refers to. */
#include "accel/backend/idioms.h"
#include "accel/backend/native/x86/select.h"
#include "ssa/core/calls.h"
#include "ssa/core/cfg.h"

typedef struct block_info {
    uint32_t label; /* 1 + its label, once an edge or the block has been selected */
    uint32_t start; /* the position of its first instruction */
    bool has_memory_phis;
} block_info;

typedef struct walker {
    tp_selector *s;
    const tp_func *fn;
    const tp_loop_nest *nest; /* NULL if there is one block */
    block_info *blocks;
    tp_map incoming; /* by value: the first local of a phi in memory */
} walker;

static bool is_too_wide(const tp_selector *s, const tp_type *type) {
    return tp_lanes_of(type, TP_SCALAR_KINDS) && tp_size_of(type) > tp_x86_get_max_vector_size(s);
}

static void count_uses(const walker *w, const tp_block *order, uint32_t block_count) {
    tp_selector *s = w->s;
    const tp_func *fn = w->fn;
    for (uint32_t i = 0; i < block_count; i++) {
        s->use_counts[tp_block_of(fn, order[i])->control.id]++;
        TP_EACH_VALUE(value, fn, order[i]) {
            const tp_node *node = tp_node_of(fn, value);
            if (s->has_vectors && is_too_wide(s, node->type))
                tp_x86_reject(s, value, "the vector is wider than the target's registers");
            tp_value source =
                node->op == TP_OP_COND_SELECT ? tp_match_truncation(fn, node) : TP_NO_VALUE;
            /* An idiom uses only its source, twice so that no load of it is absorbed earlier. */
            s->use_counts[source.id] += 2;
            for (uint32_t k = 0; k < node->arg_count && !source.id; k++)
                s->use_counts[node->args[k].id]++;
        }
    }
}

/* The lane size for a mask phi: that of its first argument, unless that has none of its own. */
static uint8_t choose_lane_size(const tp_selector *s, tp_vreg argument, unsigned lanes) {
    unsigned widest = tp_x86_get_max_vector_size(s) / lanes;
    return (uint8_t)(tp_x86_get_lane_size(s, argument) ?: widest < 8 ? widest : 8);
}

static tp_vreg add_phi(tp_selector *s, const tp_leaf *argument) {
    tp_x86_shape shape = argument->shape;
    if (shape.lanes == 1)
        return tp_machine_add_vreg(
            s->m, tp_kind_is_real(shape.kind) ? TP_CLASS_VECTOR : TP_CLASS_GENERAL, 8);
    if (shape.kind != TP_BOOL)
        return tp_machine_add_vreg(s->m, TP_CLASS_VECTOR, tp_shape_get_register_size(shape));
    if (s->level == TP_X86_AVX512)
        return tp_machine_add_vreg(s->m, TP_CLASS_MASK, 8);
    uint8_t lane_size = choose_lane_size(s, argument->vreg, shape.lanes);
    tp_vreg phi = tp_machine_add_vreg(s->m, TP_CLASS_VECTOR,
                                      tp_x86_round_vector_size(lane_size * shape.lanes));
    tp_x86_info(s, phi)->lane_size = lane_size;
    return phi;
}

static bool is_in_registers(const walker *w, tp_value phi) {
    const tp_type *type = tp_type_of(w->fn, phi);
    return tp_size_of(type) && w->s->use_counts[phi.id] && !tp_x86_is_in_memory(w->s, type);
}

/* Makes the label of a block and the vregs of its phis, given the arguments of one edge. */
static void declare_block(walker *w, tp_block block, tp_leaves arguments) {
    tp_selector *s = w->s;
    tp_leaves phis = {TP_COPY(s->m->arena, arguments.at, arguments.count),
                      .count = arguments.count};
    tp_vreg first = s->m->vregs.count;
    TP_EACH(phi, phis)
        phi->vreg = add_phi(s, phi);
    w->blocks[block.id].label = 1 + tp_machine_add_label(s->m, first, phis.count);
    const tp_leaf *cursor = phis.at;
    TP_EACH_PHI(phi, w->fn, block) {
        if (is_in_registers(w, phi)) {
            const tp_leaf *leaf = cursor;
            s->handles[phi.id] = tp_x86_unflatten(s, tp_type_of(w->fn, phi), &cursor);
            /* Its other use is usually after the loop, where it does not keep the register. */
            tp_x86_info(s, leaf->vreg)->has_one_use = true;
        } else if (tp_size_of(tp_type_of(w->fn, phi)) && s->use_counts[phi.id]) {
            w->blocks[block.id].has_memory_phis = true;
        }
    }
}

/* Returns the arguments for the phis in registers. It may add instructions. */
static const tp_vreg *prepare_edge(walker *w, tp_edge edge) {
    tp_selector *s = w->s;
    tp_leaves leaves = {};
    TP_EACH_PHI(phi, w->fn, edge.block)
        if (is_in_registers(w, phi))
            tp_x86_flatten(s, tp_type_of(w->fn, phi),
                           s->handles[tp_arg_of(w->fn, phi, edge.index).id], &leaves);
    if (!w->blocks[edge.block.id].label)
        declare_block(w, edge.block, leaves);
    tp_vreg first_phi = s->m->labels.at[w->blocks[edge.block.id].label - 1].first_phi;
    tp_vreg *arguments = tp_arena_take(s->m->arena, leaves.count, sizeof *arguments);
    for (uint32_t i = 0; i < leaves.count; i++) {
        unsigned lane_size = tp_x86_info(s, first_phi + i)->lane_size;
        arguments[i] = lane_size ? tp_x86_expand_mask(s, leaves.at[i].vreg,
                                                      leaves.at[i].shape.lanes, lane_size)
                                 : leaves.at[i].vreg;
    }
    return arguments;
}

static bool is_memory_phi(const walker *w, tp_value phi) {
    return w->s->use_counts[phi.id] && tp_x86_is_in_memory(w->s, tp_type_of(w->fn, phi));
}

static tp_vreg get_incoming_local(walker *w, tp_value phi) {
    tp_map_entry *entry = tp_map_entry_for(&w->incoming, w->s->m->arena, &phi, sizeof phi);
    if (!entry->number)
        entry->number = (uint64_t)tp_x86_reserve_local(w->s, tp_size_of(tp_type_of(w->fn, phi)));
    return tp_x86_get_local_address(w->s, (int64_t)entry->number);
}

static void select_jump(walker *w, tp_edge edge) {
    tp_selector *s = w->s;
    const tp_vreg *arguments = prepare_edge(w, edge);
    if (w->blocks[edge.block.id].has_memory_phis) {
        TP_EACH_PHI(phi, w->fn, edge.block)
            if (is_memory_phi(w, phi))
                tp_x86_store_value(s, tp_type_of(w->fn, phi), get_incoming_local(w, phi),
                                   s->handles[tp_arg_of(w->fn, phi, edge.index).id]);
    }
    tp_x86_jump(s, w->blocks[edge.block.id].label - 1, arguments);
}

static void add_jump_table(tp_selector *s, tp_kind kind, tp_vreg index, uint32_t count) {
    index = tp_x86_select_integer(s, TP_OP_MIN, TP_UINT64, tp_x86_extend(s, kind, index),
                                  tp_x86_integer(s, count - 1));
    uint32_t table = tp_unit_reserve_pool(s->unit, 8 * (size_t)count, 8);
    tp_vreg base = tp_x86_address_constant(s, TP_MEMORY_POOL, (int32_t)table);
    tp_x86_access(s, TP_X86_JMP_INDIRECT, 8,
                  (tp_x86_address){TP_MEMORY_BASE, 3, base, .index = index}, 0);
    tp_x86_last(s)->form = TP_X86_JUMP_TABLE;
    tp_x86_last(s)->immediate = table;
}

/* An edge that copies aggregates gets a block of its own. */
static void select_branch(walker *w, const tp_block_data *data) {
    tp_selector *s = w->s;
    const tp_vreg **arguments = tp_arena_take(s->m->arena, data->succ_count, sizeof *arguments);
    for (uint32_t i = 0; i < data->succ_count; i++)
        arguments[i] = prepare_edge(w, data->succs[i]);
    tp_vreg control = s->handles[data->control.id];
    if (data->kind == TP_BLOCK_IF) {
        tp_x86_condition condition = tp_x86_test(s, control);
        tp_x86_add_instruction(s, TP_X86_BRANCH, 0, TP_HAS_EFFECT | TP_READS_FLAGS)->condition =
            condition;
    } else {
        add_jump_table(s, tp_word_kind(tp_type_of(w->fn, data->control)), control,
                       data->succ_count);
    }
    uint32_t next_label = s->m->labels.count;
    for (uint32_t i = 0; i < data->succ_count; i++) {
        const block_info *target = &w->blocks[data->succs[i].block.id];
        tp_machine_add_edge(
            s->m, target->has_memory_phis ? tp_machine_add_label(s->m, 0, 0) : target->label - 1,
            arguments[i], false);
    }
    for (uint32_t i = 0; i < data->succ_count; i++) {
        if (w->blocks[data->succs[i].block.id].has_memory_phis) {
            tp_machine_start_block(s->m, next_label++, false);
            select_jump(w, data->succs[i]);
        }
    }
}

static void select_terminator(walker *w, const tp_block_data *data) {
    tp_selector *s = w->s;
    s->pos = data->pos.id ? data->pos : s->pos;
    if (tp_block_is_branch(data)) {
        select_branch(w, data);
    } else if (data->kind == TP_BLOCK_PLAIN) {
        select_jump(w, data->succs[0]);
    } else if (data->kind == TP_BLOCK_RET) {
        const tp_handle *results = s->parts.at + s->handles[data->control.id];
        tp_x86_return_results(
            s, w->fn, TP_COPY(s->m->arena, results, tp_arity_of(tp_type_of(w->fn, data->control))));
    } else {
        tp_x86_add_instruction(s, TP_X86_FAIL, 0, TP_HAS_EFFECT);
        s->can_fail = s->uses_context = true;
    }
}

static void start_block(walker *w, tp_block block) {
    tp_selector *s = w->s;
    const tp_block_data *data = tp_block_of(w->fn, block);
    s->is_tail_call = false;
    tp_machine_start_block(s->m, w->blocks[block.id].label - 1,
                           data->kind == TP_BLOCK_EXIT || data->is_unlikely);
    w->blocks[block.id].start = s->m->instructions.count;
    const tp_loop *loop = w->nest->loop_of[block.id];
    s->loop_start = loop ? w->blocks[loop->header.id].start : 0;
    TP_EACH_PHI(phi, w->fn, block)
        if (w->blocks[block.id].has_memory_phis && is_memory_phi(w, phi))
            s->handles[phi.id] =
                tp_x86_load_value(s, tp_type_of(w->fn, phi), get_incoming_local(w, phi), false);
    if (!s->unit->options.polls || s->has_vectors)
        return;
    TP_EACH(pred, data->preds) {
        if (pred->block.id == block.id ||
            w->nest->place[pred->block.id] > w->nest->place[block.id]) {
            s->pos = tp_block_of(w->fn, pred->block)->pos;
            tp_x86_poll(s);
            return;
        }
    }
}

/* Only pure values follow a tail call, and they are dead. */
static void select_block(walker *w, tp_block block) {
    tp_selector *s = w->s;
    tp_value tail_call = tp_find_tail_call(w->fn, block);
    TP_EACH_VALUE(value, w->fn, block) {
        tp_op op = tp_op_of(w->fn, value);
        s->is_tail_call = value.id == tail_call.id;
        if (op != TP_OP_PHI && (s->use_counts[value.id] || tp_op_is(op, TP_WRITES)))
            tp_x86_select_value(s, value);
        if (s->unit->status != TP_OK || s->is_tail_call)
            return;
    }
    s->origin = TP_BLOCK_ORIGIN | block.id;
    select_terminator(w, tp_block_of(w->fn, block));
}

void tp_x86_select_body(tp_selector *s) {
    const tp_func *fn = s->fn;
    tp_arena *arena = s->m->arena;
    walker w = {s, fn, NULL, .blocks = TP_NEW(arena, block_info, fn->block_count)};
    s->handles = TP_NEW(arena, tp_handle, 2 * (size_t)fn->node_count);
    s->use_counts = s->handles + fn->node_count;
    const tp_block entry = TP_ENTRY, *order = &entry;
    uint32_t block_count = 1;
    if (tp_block_of(fn, entry)->succ_count) {
        const tp_cfg *cfg = tp_cfg_new(fn, arena);
        w.nest = tp_loop_nest_new(fn, cfg, arena);
        order = w.nest->blocks;
        block_count = cfg->count;
    }
    count_uses(&w, order, block_count);
    if (s->unit->status != TP_OK)
        return;

    tp_x86_receive_parameters(s, fn);
    if (s->frame.checks_stack && s->unit->options.polls)
        tp_x86_poll(s);
    for (uint32_t i = 0; i < block_count && s->unit->status == TP_OK; i++) {
        if (i)
            start_block(&w, order[i]);
        select_block(&w, order[i]);
    }
}
