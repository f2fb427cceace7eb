/* Turning a function into the interpreter's instructions. */
#include "ssa/core/calls.h"
#include "ssa/core/cfg.h"
#include "ssa/run/code.h"

enum { LONGEST_LOOK_AHEAD = 64 };

typedef struct translator {
    const tp_interp *interp;
    const tp_func *fn;
    tp_code *code;
    const tp_cfg *cfg;
    tp_arena *scratch;
    uint32_t *slots;
    tp_value *owners;  /* of a value that lies in another's slot: that one */
    uint32_t *spares;  /* the bytes of a Local; for a phi, where its next value can wait */
    uint32_t *uses;    /* how many each value has */
    bool *is_borrowed; /* another value lies in its slot */
    uint64_t size, reach;
    TP_VEC(tp_step) steps;
    uint32_t *starts;            /* of each block, and then of each edge's moves */
    uint32_t *first_edge_labels; /* by block */
    tp_map member_offsets;       /* by results type */
    tp_pos pos;
} translator;

int64_t tp_slot_size(const tp_type *type) {
    if (!tp_is(type, TP_MULTIPLE_KINDS))
        return (tp_size_of(type) + 7) & -8;
    int64_t size = 0;
    for (uint32_t i = 0; i < tp_arity_of(type) && size <= UINT32_MAX; i++)
        size += tp_slot_size(tp_member_of(type, i));
    return size;
}

static uint32_t take(translator *t, int64_t bytes) {
    uint32_t slot = (uint32_t)t->size;
    if (t->size <= UINT32_MAX)
        t->size += (bytes + 7) & -8;
    return slot;
}

static bool is_word(const tp_type *type) {
    return tp_is(type, TP_WORD_KINDS);
}

/* The offsets of a long results type are summed once, and not for each of its selections. */
static uint32_t member_offset(translator *t, const tp_type *type, int64_t index) {
    if (!tp_is(type, TP_MULTIPLE_KINDS))
        return (uint32_t)tp_part_offset(type, index);
    if (index < 2)
        return index ? (uint32_t)tp_slot_size(tp_member_of(type, 0)) : 0;
    tp_map_entry *entry = tp_map_entry_for(&t->member_offsets, t->scratch, &type, sizeof type);
    uint32_t *offsets = entry->pointer;
    if (!offsets) {
        offsets = entry->pointer = TP_NEW(t->scratch, uint32_t, tp_arity_of(type));
        for (uint32_t i = 1; i < tp_arity_of(type); i++)
            offsets[i] = offsets[i - 1] + (uint32_t)tp_slot_size(tp_member_of(type, i - 1));
    }
    return offsets[index];
}

/* Whether a cast leaves the bits of the slot as they are. */
static bool keeps_bits(tp_op op, const tp_type *to, const tp_type *from) {
    if (!is_word(to))
        return op == TP_OP_BITCAST && tp_kind_of(tp_leaf_of(to)) != TP_BOOL;
    tp_kind a = tp_word_kind(from), b = tp_word_kind(to);
    if (a == b)
        return true;
    bool is_numeric =
        op == TP_OP_CONVERT && (tp_is(from, TP_FLOAT_KINDS) || tp_is(to, TP_FLOAT_KINDS));
    return !is_numeric && (tp_kind_bits(b) == 64 || a == TP_BOOL);
}

/* Where a value lies inside its first argument's slot, or -1 if it needs one of its own. */
static int64_t offset_in_arg(translator *t, const tp_node *node) {
    const tp_func *fn = t->fn;
    const tp_type *from = node->arg_count ? tp_type_of(fn, node->args[0]) : NULL;
    if (tp_op_is(node->op, TP_SELECTS) &&
        (tp_is(from, TP_MULTIPLE_KINDS) || tp_size_of(node->type) == 8 || !is_word(node->type))) {
        uint32_t offset = member_offset(t, from, tp_part_read_by(node));
        return offset % 8 ? -1 : (int64_t)offset;
    }
    bool is_cast = node->op == TP_OP_BITCAST || node->op == TP_OP_CONVERT;
    bool is_same = node->op == TP_OP_COPY || (node->op == TP_OP_OFF_PTR && !node->aux.bits);
    return is_same || (is_cast && keeps_bits(node->op, node->type, from)) ? 0 : -1;
}

static uint32_t *lay_out_params(translator *t) {
    tp_signature signature = t->fn->signature;
    bool by_address = t->fn->flags & TP_FUNC_BUFFERS;
    size_t count = signature.param_count + (by_address ? signature.result_count : 0);
    uint32_t *params = TP_NEW(t->scratch, uint32_t, count);
    t->size = sizeof(tp_frame_header);
    for (size_t i = 0; i < count; i++)
        params[i] = take(t, by_address ? 8 : tp_slot_size(signature.params[i].type));
    return params;
}

static bool is_preset(tp_op op) {
    return tp_op_is(op, TP_CONSTANT) && op != TP_OP_ARG_ADDR && op != TP_OP_RESULT_ADDR &&
           op != TP_OP_WORKSPACE;
}

static void write_constant(const translator *t, const tp_node *node, char *slot) {
    const tp_rt_call *call = &t->interp->instance->call;
    uint64_t words[2] = {node->aux.bits, 0};
    switch (node->op) {
    case TP_OP_ZERO: return;
    case TP_OP_CONST_DATA:
        if (tp_kind_of(node->type) == TP_STRING) {
            words[0] = (uintptr_t)node->aux.blob->bytes;
            words[1] = node->aux.blob->size;
        } else if (is_word(node->type)) {
            words[0] = tp_word_load(tp_word_kind(node->type), node->aux.blob->bytes);
        } else {
            memcpy(slot, node->aux.blob->bytes, node->aux.blob->size);
            return;
        }
        break;
    case TP_OP_DATA_ADDR: words[0] = (uintptr_t)node->aux.blob->bytes; break;
    case TP_OP_FUNC_ADDR: words[0] = (uintptr_t)t->interp->addresses[node->aux.func->index]; break;
    case TP_OP_GLOBAL_ADDR:
        words[0] = (uintptr_t)(call->globals + t->interp->global_offsets[node->aux.global->index]);
        break;
    default: break;
    }
    memcpy(slot, words, tp_slot_size(node->type));
}

static void place_value(translator *t, tp_value value, const uint32_t *params) {
    const tp_node *node = tp_node_of(t->fn, value);
    int64_t offset = offset_in_arg(t, node);
    for (uint32_t i = 0; i < node->arg_count; i++)
        t->uses[node->args[i].id]++;
    if (offset >= 0) {
        tp_value arg = node->args[0], owner = t->owners[arg.id].id ? t->owners[arg.id] : arg;
        t->slots[value.id] = t->slots[arg.id] + (uint32_t)offset;
        t->owners[value.id] = owner;
        t->is_borrowed[owner.id] = true;
    } else if (node->op == TP_OP_ARG || node->op == TP_OP_ARG_ADDR) {
        t->slots[value.id] = params[node->aux.bits];
    } else if (node->op == TP_OP_RESULT_ADDR) {
        t->slots[value.id] = params[t->fn->signature.param_count + node->aux.bits];
    } else if (!is_preset(node->op)) {
        t->slots[value.id] = take(t, tp_slot_size(node->type));
    }
    if (node->op == TP_OP_LOCAL) {
        int64_t size = tp_size_of(tp_elem_of(node->type));
        t->spares[value.id] = take(t, size ? size : 1);
    }
}

/* Whether a phi's next value can be computed straight into its slot, which saves a move a round. */
static bool can_share(const translator *t, tp_value phi, tp_edge edge, tp_block from) {
    const tp_func *fn = t->fn;
    tp_value next = tp_arg_of(fn, phi, edge.index);
    const tp_node *node = tp_node_of(fn, next);
    if (node->block.id != from.id || t->uses[next.id] != 1 || t->owners[next.id].id ||
        t->is_borrowed[phi.id] || !is_word(node->type) ||
        !(tp_op_is(node->op, TP_ELEMENTWISE) || node->op == TP_OP_LOAD))
        return false;
    int steps = 0;
    TP_EACH_PHI(other, fn, edge.block)
        if (tp_arg_of(fn, other, edge.index).id == phi.id || ++steps > LONGEST_LOOK_AHEAD)
            return false;
    for (tp_value later = node->next; later.id; later = node->next) {
        node = tp_node_of(fn, later);
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (node->args[i].id == phi.id || ++steps > 4 * LONGEST_LOOK_AHEAD)
                return false;
    }
    return true;
}

/* Whether a phi's argument lies in a slot that another move of the same edge writes. */
static bool must_wait(const translator *t, tp_value phi, uint32_t index) {
    tp_value arg = tp_arg_of(t->fn, phi, index);
    const tp_node *owner = tp_node_of(t->fn, t->owners[arg.id].id ? t->owners[arg.id] : arg);
    return owner->op == TP_OP_PHI && owner->block.id == tp_node_of(t->fn, phi)->block.id &&
           t->slots[arg.id] != t->slots[phi.id];
}

static void place_values(translator *t) {
    const tp_func *fn = t->fn;
    const uint32_t *params = lay_out_params(t);
    t->code->constants_at = (uint32_t)t->size;
    TP_EACH_NODE(value, fn)
        if (is_preset(tp_op_of(fn, value)))
            t->slots[value.id] = take(t, tp_slot_size(tp_type_of(fn, value)));
    t->code->constants_size = (uint32_t)t->size - t->code->constants_at;
    for (uint32_t i = 0; i < t->cfg->count; i++) {
        TP_EACH_VALUE(value, fn, t->cfg->order[i])
            place_value(t, value, params);
        t->uses[tp_block_of(fn, t->cfg->order[i])->control.id]++;
    }
    for (uint32_t i = 0; i < t->cfg->count; i++) {
        const tp_block_data *data = tp_block_of(fn, t->cfg->order[i]);
        for (const tp_edge *edge = data->succs; edge < data->succs + data->succ_count; edge++) {
            TP_EACH_PHI(phi, fn, edge->block) {
                if (data->kind == TP_BLOCK_PLAIN && can_share(t, phi, *edge, t->cfg->order[i]))
                    t->slots[tp_arg_of(fn, phi, edge->index).id] = t->slots[phi.id];
                else if (!t->spares[phi.id] && must_wait(t, phi, edge->index))
                    t->spares[phi.id] = take(t, tp_slot_size(tp_type_of(fn, phi)));
            }
        }
    }
}

static void add(translator *t, tp_step_code code, tp_step step) {
    step.code = code;
    step.pos = t->pos;
    TP_PUSH(t->scratch, &t->steps, step);
}

static void add_move(translator *t, uint32_t to, uint32_t from, const tp_type *type) {
    int64_t size = tp_slot_size(type);
    if (size && to != from)
        add(t, size == 8 ? TP_STEP_MOVE : TP_STEP_COPY, (tp_step){.d = to, .a = from, .n = size});
}

/* The step of a family that has one for each integer kind. */
static tp_step_code by_width(tp_step_code first, const tp_type *type) {
    tp_kind kind = tp_word_kind(type);
    if (tp_kind_in(kind, TP_INTEGER_KINDS))
        return first + (kind - TP_INT8);
    return first + 2 * __builtin_ctzll(tp_size_of(type)) + 1;
}

static void add_arithmetic(translator *t, const tp_node *node, tp_step step) {
    static const uint8_t quick[TP_OP_COUNT][TP_BFLOAT16 + 1] = {
#define ROW(op, kind) [TP_OP_##op][TP_##kind] = TP_STEP_##op##_##kind,
        TP_QUICK_OPS(ROW)
#undef ROW
    };
    const tp_type *from = tp_type_of(t->fn, node->args[0]);
    tp_kind kind = step.kind = tp_word_kind(from);
    step.to = tp_word_kind(node->type);
    tp_op op = step.op = node->op;
    bool is_float = tp_is(from, TP_FLOAT_KINDS), orders = op == TP_OP_LESS || op == TP_OP_LEQ;
    if (!is_float && (orders || op == TP_OP_EQ || op == TP_OP_NEQ || op == TP_OP_AND ||
                      op == TP_OP_OR || op == TP_OP_XOR))
        kind = orders && tp_is(from, TP_SIGNED_KINDS) ? TP_INT64 : TP_UINT64;
    if (op == TP_OP_COND_SELECT)
        add(t, TP_STEP_CHOOSE, step);
    else if (step.to != TP_BOOL && (op == TP_OP_BITCAST || (op == TP_OP_CONVERT && !is_float &&
                                                            tp_is(node->type, TP_INTEGER_KINDS))))
        add(t, by_width(TP_STEP_WRAP_INT8, node->type), step);
    else
        add(t, quick[op][kind] ? quick[op][kind] : TP_STEP_EVAL, step);
}

static void add_part(translator *t, tp_step_code code, uint32_t to, uint32_t from,
                     const tp_type *type) {
    if (is_word(type))
        add(t, tp_size_of(type) == 8 && !((to | from) % 8) ? TP_STEP_MOVE : code,
            (tp_step){.kind = tp_word_kind(type), .d = to, .a = from});
    else
        add(t, TP_STEP_COPY, (tp_step){.d = to, .a = from, .n = tp_size_of(type)});
}

static void add_make(translator *t, const tp_node *node, uint32_t slot) {
    bool is_multiple = tp_is(node->type, TP_MULTIPLE_KINDS);
    if (tp_kind_of(node->type) == TP_STRUCT)
        add(t, TP_STEP_ZERO, (tp_step){.d = slot, .n = tp_size_of(node->type)});
    for (uint32_t i = 0, at = slot; i < node->arg_count; i++) {
        const tp_type *type = tp_type_of(t->fn, node->args[i]);
        if (is_multiple)
            add_move(t, at, t->slots[node->args[i].id], type);
        else
            add_part(t, TP_STEP_PUT, slot + member_offset(t, node->type, i),
                     t->slots[node->args[i].id], type);
        at += tp_slot_size(type);
    }
}

static void add_call(translator *t, tp_value value, tp_step step) {
    const tp_node *node = tp_node_of(t->fn, value);
    bool is_indirect = node->op == TP_OP_CALL_INDIRECT;
    bool by_address = !is_indirect && node->aux.func->flags & TP_FUNC_BUFFERS;
    uint64_t at = t->size + sizeof(tp_frame_header);
    for (uint32_t i = is_indirect; i + 1 < node->arg_count; i++) {
        const tp_type *type = tp_type_of(t->fn, node->args[i]);
        if (by_address)
            add(t, TP_STEP_ADDRESS, (tp_step){.d = at, .a = t->slots[node->args[i].id]});
        else
            add_move(t, at, t->slots[node->args[i].id], type);
        at += by_address ? 8 : tp_slot_size(type);
    }
    size_t addressed = by_address ? node->aux.func->signature.result_count : 0;
    for (size_t i = 0; i < addressed; i++, at += 8)
        add(t, TP_STEP_ADDRESS, (tp_step){.d = at, .a = step.d + member_offset(t, node->type, i)});
    t->reach = at > t->reach ? at : t->reach;

    step.c = (uint32_t)t->size;
    step.callee = is_indirect ? t->code : &t->interp->codes[node->aux.func->index];
    step.b = value.id;
    if (tp_find_tail_call(t->fn, node->block).id == value.id)
        step.to = (uint8_t)(node->arg_count - is_indirect);
    if (node->op == TP_OP_TRY_CALL)
        add(t, TP_STEP_ZERO, (tp_step){.d = step.d, .n = tp_slot_size(node->type)});
    if (t->interp->polls)
        add(t, TP_STEP_POLL, step);
    add(t,
        is_indirect ? (tp_is_c_call(t->fn, node) ? TP_STEP_CALL_POINTER : TP_STEP_CALL_INDIRECT)
        : node->op == TP_OP_TRY_CALL ? TP_STEP_TRY_CALL
                                     : TP_STEP_CALL,
        step);
    for (size_t i = 0; i < addressed; i++) {
        uint32_t slot = step.d + member_offset(t, node->type, i);
        if (is_word(tp_member_of(node->type, i)))
            add_part(t, TP_STEP_GET, slot, slot, tp_member_of(node->type, i));
    }
}

static void add_access(translator *t, const tp_node *node, tp_step step) {
    bool loads = node->op == TP_OP_LOAD;
    const tp_type *type = loads ? node->type : tp_type_of(t->fn, node->args[1]);
    step.n = tp_size_of(type);
    if (!is_word(type))
        add(t, loads ? TP_STEP_LOAD_BYTES : TP_STEP_STORE_BYTES, step);
    else if (loads && tp_kind_of(type) == TP_BOOL)
        add(t, TP_STEP_LOAD_BOOL, step);
    else
        add(t, by_width(loads ? TP_STEP_LOAD_INT8 : TP_STEP_STORE_INT8, type), step);
}

/* The op of a comparison of integers that only the branch of its block uses, or TP_OP_INVALID. */
static tp_op branch_test(const translator *t, tp_value value) {
    const tp_node *node = tp_node_of(t->fn, value);
    return tp_op_is(node->op, TP_COMPARES) && t->uses[value.id] == 1 &&
                   tp_block_of(t->fn, node->block)->control.id == value.id &&
                   !tp_is(tp_type_of(t->fn, node->args[0]), TP_FLOAT_KINDS)
               ? node->op
               : TP_OP_INVALID;
}

/* The step for an op that needs no more than its slots and a number, or TP_STEP_SLOW. */
static tp_step_code plain_step(const translator *t, tp_value value, tp_step *step) {
    const tp_node *node = tp_node_of(t->fn, value);
    const tp_type *first = node->arg_count ? tp_type_of(t->fn, node->args[0]) : node->type;
    step->n = node->aux.number;
    if (tp_op_is(node->op, TP_PAIR)) {
        step->op = node->op;
        step->kind = tp_word_kind(first);
        return TP_STEP_PAIR;
    }
    if (tp_op_is(node->op, TP_ATOMIC)) {
        step->op = node->op;
        step->kind = tp_word_kind(tp_elem_of(first));
        step->n = tp_size_of(tp_elem_of(first));
        /* An operand that is absent or mem has no slot to read. */
        step->b = node->arg_count > 2 ? step->b : step->a;
        step->c = node->arg_count > 3 ? step->c : step->a;
        return TP_STEP_ATOMIC;
    }
    switch (node->op) {
    case TP_OP_LOCAL: step->a = t->spares[value.id]; return TP_STEP_ADDRESS;
    case TP_OP_OFF_PTR: return TP_STEP_OFFSET;
    case TP_OP_PTR_INDEX: step->n = tp_size_of(tp_elem_of(first)); return TP_STEP_INDEX;
    case TP_OP_MOVE: return TP_STEP_MOVE_MEMORY;
    case TP_OP_CLEAR: return TP_STEP_CLEAR;
    case TP_OP_ALLOC:
        step->c = node->arg_count == 3;
        step->n = (int64_t)t->size;
        return TP_STEP_ALLOC;
    case TP_OP_NIL_CHECK: return TP_STEP_NIL_CHECK;
    case TP_OP_CHECK: return TP_STEP_CHECK;
    case TP_OP_POLL: return TP_STEP_POLL;
    case TP_OP_WORKSPACE: return TP_STEP_WORKSPACE;
    case TP_OP_PANIC: step->d = t->slots[node->args[3].id]; return TP_STEP_PANIC;
    case TP_OP_BOUNDS_CHECK:
        step->c = node->aux.bits | (tp_is(first, TP_UNSIGNED_KINDS) ? TP_PANIC_UNSIGNED : 0);
        step->d = node->aux.bits != TP_PANIC_INDEX;
        step->n = (int64_t)(UINT64_MAX >> (64 - 8 * tp_size_of(first)));
        return TP_STEP_BOUNDS_CHECK;
    default: break;
    }
    if (node->op == TP_OP_COND_SELECT && !tp_is_array(first)) {
        step->n = tp_size_of(node->type);
        return TP_STEP_CHOOSE_BYTES;
    }
    step->c = value.id;
    step->callee = t->code;
    return TP_STEP_SLOW;
}

static void add_value(translator *t, tp_value value) {
    const tp_node *node = tp_node_of(t->fn, value);
    tp_op op = node->op;
    if (t->owners[value.id].id || (tp_op_is(op, TP_CONSTANT) && op != TP_OP_WORKSPACE) ||
        branch_test(t, value) || (tp_op_is(op, TP_PINNED) && op != TP_OP_LOCAL))
        return;
    uint32_t args[3] = {};
    for (uint32_t i = 0; i < node->arg_count && i < 3; i++)
        args[i] = t->slots[node->args[i].id];
    tp_step step = {.d = t->slots[value.id], .a = args[0], .b = args[1], .c = args[2]};
    t->pos = node->pos;
    if (tp_op_is(op, TP_ELEMENTWISE) && is_word(node->type)) {
        add_arithmetic(t, node, step);
    } else if (tp_op_is(op, TP_MAKES)) {
        add_make(t, node, step.d);
    } else if (tp_op_is(op, TP_SELECTS)) {
        uint32_t offset = member_offset(t, tp_type_of(t->fn, node->args[0]), tp_part_read_by(node));
        add_part(t, TP_STEP_GET, step.d, step.a + offset, node->type);
    } else if (op == TP_OP_LOAD || op == TP_OP_STORE) {
        add_access(t, node, step);
    } else if (op == TP_OP_CALL || op == TP_OP_LAUNCH || op == TP_OP_TRY_CALL ||
               op == TP_OP_CALL_INDIRECT) {
        add_call(t, value, step);
    } else {
        tp_step_code code = plain_step(t, value, &step);
        add(t, code, step);
    }
}

/* Jumps name labels at first: a block's id, or past those a number for each edge. */
static uint32_t edge_label(const translator *t, tp_block from, uint32_t index) {
    return t->first_edge_labels[from.id] + index;
}

static void add_edge(translator *t, tp_block from, uint32_t index, tp_block next) {
    const tp_func *fn = t->fn;
    tp_edge edge = tp_block_of(fn, from)->succs[index];
    t->starts[edge_label(t, from, index)] = t->steps.count;
    TP_EACH_PHI(phi, fn, edge.block)
        if (must_wait(t, phi, edge.index))
            add_move(t, t->spares[phi.id], t->slots[tp_arg_of(fn, phi, edge.index).id],
                     tp_type_of(fn, phi));
    TP_EACH_PHI(phi, fn, edge.block)
        add_move(t, t->slots[phi.id],
                 must_wait(t, phi, edge.index) ? t->spares[phi.id]
                                               : t->slots[tp_arg_of(fn, phi, edge.index).id],
                 tp_type_of(fn, phi));
    if (t->interp->polls && tp_goes_back(t->cfg, from, edge.block))
        add(t, TP_STEP_POLL, (tp_step){});
    if (edge.block.id != next.id)
        add(t, TP_STEP_JUMP, (tp_step){.d = edge.block.id, .c = edge.block.id});
}

static void add_branch(translator *t, tp_block block) {
    tp_value control = tp_block_of(t->fn, block)->control;
    tp_op test = branch_test(t, control);
    bool inverts = test == TP_OP_NEQ || test == TP_OP_LEQ;
    tp_step step = {.d = edge_label(t, block, inverts), .c = edge_label(t, block, !inverts)};
    if (!test) {
        step.a = t->slots[control.id];
        add(t, TP_STEP_IF, step);
        return;
    }
    step.a = t->slots[tp_arg_of(t->fn, control, inverts).id];
    step.b = t->slots[tp_arg_of(t->fn, control, !inverts).id];
    bool is_signed = tp_is(tp_type_of(t->fn, tp_arg_of(t->fn, control, 0)), TP_SIGNED_KINDS);
    add(t,
        test == TP_OP_EQ || test == TP_OP_NEQ ? TP_STEP_IF_EQUAL
        : is_signed                           ? TP_STEP_IF_LESS
                                              : TP_STEP_IF_BELOW,
        step);
}

static void add_jump_table(translator *t, tp_block block) {
    const tp_block_data *data = tp_block_of(t->fn, block);
    add(t, TP_STEP_JUMP_TABLE,
        (tp_step){.a = t->slots[data->control.id], .b = data->succ_count - 1});
    for (uint32_t i = 0; i < data->succ_count; i++)
        add(t, TP_STEP_JUMP, (tp_step){.d = edge_label(t, block, i), .c = edge_label(t, block, i)});
}

static void add_return(translator *t, uint32_t slot, const tp_type *type) {
    int64_t size = tp_slot_size(type);
    add(t, size == 8 ? TP_STEP_RETURN_WORD : TP_STEP_RETURN, (tp_step){.a = slot, .n = size});
}

static void add_block(translator *t, tp_block block, tp_block next) {
    const tp_block_data *data = tp_block_of(t->fn, block);
    const tp_node *control = tp_node_of(t->fn, data->control);
    bool returns_one = data->kind == TP_BLOCK_RET && control->arg_count == 2;
    t->starts[block.id] = t->steps.count;
    TP_EACH_VALUE(value, t->fn, block)
        if (!returns_one || value.id != data->control.id || t->uses[value.id] > 1)
            add_value(t, value);
    t->pos = data->pos;
    if (data->kind == TP_BLOCK_RET)
        add_return(t, t->slots[(returns_one ? control->args[0] : data->control).id], control->type);
    if (data->kind == TP_BLOCK_IF)
        add_branch(t, block);
    if (data->kind == TP_BLOCK_JUMP_TABLE)
        add_jump_table(t, block);
    for (uint32_t i = data->succ_count; i--;)
        add_edge(t, block, i, i ? TP_NO_BLOCK : next);
}

static bool jumps(const tp_step *step) {
    return step->code >= TP_STEP_JUMP && step->code <= TP_STEP_IF_BELOW;
}

static uint32_t past_jumps(const translator *t, uint32_t label) {
    uint32_t at = t->starts[label];
    for (int hops = 0; hops < 8 && t->steps.at[at].code == TP_STEP_JUMP; hops++)
        at = t->starts[t->steps.at[at].d];
    return at;
}

/* A jump to a branch becomes that branch, which saves a step in each round of a loop. */
static tp_step *link_steps(const translator *t, tp_arena *arena) {
    tp_step *steps = TP_COPY(arena, t->steps.at, t->steps.count);
    for (uint32_t i = 0; i < t->steps.count; i++) {
        tp_step *step = &steps[i];
        if (step->code == TP_STEP_JUMP && jumps(&t->steps.at[past_jumps(t, step->d)]))
            *step = t->steps.at[past_jumps(t, step->d)];
        if (jumps(step)) {
            step->d = past_jumps(t, step->d) - i;
            step->c = past_jumps(t, step->c) - i;
        }
    }
    return steps;
}

static void translate_body(translator *t, tp_arena *arena) {
    const tp_func *fn = t->fn;
    t->cfg = tp_cfg_new(fn, t->scratch);
    t->code->slots = t->slots = TP_NEW(arena, uint32_t, fn->node_count);
    t->owners = TP_NEW(t->scratch, tp_value, fn->node_count);
    t->spares = TP_NEW(t->scratch, uint32_t, fn->node_count);
    t->uses = TP_NEW(t->scratch, uint32_t, fn->node_count);
    t->is_borrowed = TP_NEW(t->scratch, bool, fn->node_count);
    t->first_edge_labels = TP_NEW(t->scratch, uint32_t, fn->block_count);
    uint32_t label_count = fn->block_count;
    TP_EACH_BLOCK(block, fn) {
        t->first_edge_labels[block.id] = label_count;
        label_count += tp_block_of(fn, block)->succ_count;
    }
    t->starts = TP_NEW(t->scratch, uint32_t, label_count);
    place_values(t);
    if (t->size > UINT32_MAX)
        return;
    char *constants = TP_NEW(arena, char, t->code->constants_size);
    TP_EACH_NODE(value, fn)
        if (is_preset(tp_op_of(fn, value)))
            write_constant(t, tp_node_of(fn, value),
                           constants + (t->slots[value.id] - t->code->constants_at));
    t->code->constants = constants;
    for (uint32_t i = 0; i < t->cfg->count; i++)
        add_block(t, t->cfg->order[i], i + 1 < t->cfg->count ? t->cfg->order[i + 1] : TP_NO_BLOCK);
}

tp_status tp_translate(const tp_interp *interp, tp_code *code, tp_arena *arena) {
    TP_SCRATCH(scratch, arena->heap);
    const tp_func *fn = code->fn;
    translator t = {.interp = interp, .fn = fn, .code = code, .scratch = &scratch, .pos = fn->pos};
    if (tp_has_body(fn)) {
        translate_body(&t, arena);
    } else {
        lay_out_params(&t);
        tp_step step = {.d = take(&t, 8), .callee = code};
        add(&t, TP_STEP_SLOW, step);
        add_return(&t, step.d, fn->call_type);
    }
    code->frame_size = (uint32_t)t.size;
    code->reach = t.reach > t.size ? t.reach : t.size;
    if (code->reach > UINT32_MAX)
        return tp_error(interp->instance->module->ctx, TP_ERR_LIMIT, fn->pos,
                        "the values of %s take more than the 4 GiB that the interpreter gives them",
                        fn->name);
    code->steps = link_steps(&t, arena);
    return TP_OK;
}
