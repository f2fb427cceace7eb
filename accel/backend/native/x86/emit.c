/* Emitting a function: its blocks in layout order, the allocator's edits, pseudo-instructions, and
 * after those the stubs for failed checks and for edges that have edits. */
#include "accel/backend/native/x86/emit.h"

#include "accel/backend/native/debug/debug.h"

enum { FUNCTION_ALIGN = 16, LOOP_ALIGN = 32, RET = 0xc3, CALL = 0xe8, JMP = 0xe9 };

typedef struct tp_x86_table_entry {
    uint32_t pool_offset, label;
} table_entry;

static tp_x86_form get_load_form(const tp_vreg_info *info) {
    return info->class == TP_CLASS_GENERAL ? TP_X86_MOV
           : info->class == TP_CLASS_MASK  ? TP_X86_KMOVQ
           : info->size == 8               ? TP_X86_MOVSD
                                           : TP_X86_MOVUPS;
}

static tp_x86_form get_store_form(const tp_vreg_info *info) {
    return info->class == TP_CLASS_GENERAL ? TP_X86_MOV_STORE
           : info->class == TP_CLASS_MASK  ? TP_X86_KMOVQ_STORE
           : info->size == 8               ? TP_X86_MOVSD_STORE
                                           : TP_X86_MOVUPS_STORE;
}

static void put_move(tp_x86_emitter *e, const tp_vreg_info *info, unsigned to, unsigned from) {
    if (info->class == TP_CLASS_VECTOR)
        tp_x86_put_registers(e, TP_X86_MOVAPS, info->size < 16 ? 16 : info->size, to, from, 0);
    else
        tp_x86_put_registers(e, get_load_form(info), 8, to, from, 0);
}

static void put_load(tp_x86_emitter *e, const tp_vreg_info *info, unsigned to, bool keeps_flags) {
    switch (info->constant) {
    case TP_CONSTANT_NONE:
        tp_x86_put_memory(e, get_load_form(info), info->size, to, TP_MEMORY_SPILL, info->slot, 0);
        break;
    case TP_CONSTANT_INTEGER: tp_x86_put_integer(e, to, info->value, keeps_flags); break;
    case TP_CONSTANT_ZERO:
        tp_x86_put_registers(e, info->class == TP_CLASS_MASK ? TP_X86_KXORQ : TP_X86_XORPS, 16, to,
                             to, 0);
        break;
    case TP_CONSTANT_ADDRESS:
    case TP_CONSTANT_LOAD:
        tp_x86_put_memory(e, info->constant == TP_CONSTANT_LOAD ? get_load_form(info) : TP_X86_LEA,
                          info->size, to, info->memory, (int32_t)info->value, 0);
        break;
    }
}

static void record_origin(tp_x86_emitter *e, tp_origin origin, const char *edit) {
    if (e->m->vreg_origins)
        TP_PUSH(e->unit->arena, &e->unit->origins, {e->unit->code.count, origin, edit});
}

static void put_edit(tp_x86_emitter *e, const tp_edit *edit, bool keeps_flags) {
    const tp_vreg_info *info = tp_vreg_get(e->m, edit->vreg);
    if (e->m->vreg_origins)
        record_origin(e, e->m->vreg_origins[edit->vreg], tp_describe_edit(e->m, edit));
    if (edit->kind == TP_EDIT_MOVE)
        put_move(e, info, edit->to, edit->from);
    else if (edit->kind == TP_EDIT_LOAD)
        put_load(e, info, edit->to, keeps_flags);
    else
        tp_x86_put_memory(e, get_store_form(info), info->size, edit->from, TP_MEMORY_SPILL,
                          info->slot, 0);
}

/* Emits the instruction's operands with `form`. */
static void put_as(tp_x86_emitter *e, const tp_instruction *instruction, tp_x86_form form) {
    const uint8_t *registers = instruction->registers;
    tp_x86_encoding encoding = {form,
                                instruction->size,
                                instruction->condition,
                                registers[TP_DEF],
                                registers[TP_LEFT],
                                registers[TP_RIGHT],
                                registers[TP_MASK],
                                .zeroes = instruction->flags & TP_X86_ZEROING,
                                registers[TP_BASE],
                                registers[TP_INDEX],
                                instruction->scale,
                                instruction->displacement,
                                (int32_t)instruction->immediate};
    tp_memory_kind memory = instruction->memory;
    if (instruction->flags & TP_IS_FOLDED) {
        const tp_vreg_info *info = tp_vreg_get(e->m, instruction->operands[TP_RIGHT]);
        memory = info->constant ? info->memory : TP_MEMORY_SPILL;
        encoding.displacement = info->constant ? (int32_t)info->value : info->slot;
    }
    tp_x86_put(e, &encoding, memory);
}

static void put_sum(tp_x86_emitter *e, tp_instruction sum) {
    uint8_t *registers = sum.registers;
    unsigned def = registers[TP_DEF], left = registers[TP_LEFT], right = registers[TP_RIGHT];
    registers[TP_LEFT] = TP_NO_REGISTER;
    if (def == left) {
        put_as(e, &sum, TP_X86_ADD);
    } else if (def == right || sum.flags & TP_IS_FOLDED) {
        if (def != right)
            put_as(e, &sum, TP_X86_MOV);
        tp_x86_put_registers(e, TP_X86_ADD, sum.size, def, left, 0);
    } else {
        registers[TP_BASE] = (uint8_t)left;
        registers[TP_INDEX] = (uint8_t)right;
        sum.memory = TP_MEMORY_BASE;
        put_as(e, &sum, TP_X86_LEA);
    }
}

/* Returns the offset after a short branch, whose target end_skip sets. */
static uint32_t begin_skip(tp_x86_emitter *e, tp_x86_condition condition) {
    TP_X86_PUT(e, 0x70 + condition, 0);
    return e->unit->code.count;
}

static void end_skip(tp_x86_emitter *e, uint32_t start) {
    e->unit->code.at[start - 1] = (uint8_t)(e->unit->code.count - start);
}

static void put_boolean(tp_x86_emitter *e, tp_instruction set) {
    tp_x86_condition condition = set.condition;
    unsigned def = set.registers[TP_DEF];
    if (condition >= TP_CC_E_AND_NP)
        set.condition = condition == TP_CC_E_AND_NP ? TP_CC_E : TP_CC_NE;
    /* Writing the whole register first breaks the dependence on its old value. */
    tp_x86_put_integer(e, def, 0, true);
    put_as(e, &set, TP_X86_SET);
    if (condition >= TP_CC_E_AND_NP) {
        uint32_t ordered = begin_skip(e, TP_CC_NP);
        tp_x86_put_integer(e, def, condition == TP_CC_NE_OR_P, true);
        end_skip(e, ordered);
    }
}

/* The size of a call or a return is that of its widest operand. */
static bool has_wide_operand(const tp_instruction *instruction) {
    return instruction->size > 16;
}

static void put_call(tp_x86_emitter *e, const tp_instruction *call, bool is_tail) {
    if (is_tail)
        tp_x86_begin_epilogue(e, has_wide_operand(call));
    else if (e->frame->has_wide_vectors && !has_wide_operand(call))
        TP_X86_PUT(e, 0xc5, 0xf8, 0x77); /* vzeroupper */
    if (call->memory == TP_MEMORY_FUNCTION)
        tp_x86_put_transfer(e, is_tail ? JMP : CALL, (uint32_t)call->displacement);
    else
        put_as(e, call, is_tail ? TP_X86_JMP_INDIRECT : TP_X86_CALL_INDIRECT);
    if (is_tail)
        tp_x86_end_epilogue(e);
}

static void put_return(tp_x86_emitter *e, bool keeps_vectors) {
    tp_x86_begin_epilogue(e, keeps_vectors);
    TP_X86_PUT(e, RET);
    tp_x86_end_epilogue(e);
}

static void put_instruction(tp_x86_emitter *e, const tp_instruction *instruction) {
    const uint8_t *registers = instruction->registers;
    switch (instruction->form) {
    case TP_X86_SUM: put_sum(e, *instruction); break;
    case TP_X86_BOOLEAN: put_boolean(e, *instruction); break;
    case TP_X86_MOVE_IF: {
        uint32_t skip = begin_skip(e, instruction->condition ^ 1);
        tp_x86_put_registers(e, TP_X86_MOVAPS, 16, registers[TP_DEF], registers[TP_RIGHT], 0);
        end_skip(e, skip);
        break;
    }
    case TP_X86_SFENCE: TP_X86_PUT(e, 0x0f, 0xae, 0xf8); break;
    case TP_X86_SET_CONTEXT:
        tp_x86_put_registers(e, TP_X86_MOV, 8, TP_CONTEXT_REGISTER, registers[TP_LEFT], 0);
        break;
    case TP_X86_TRAP:
        tp_x86_put_branch(e, instruction->condition, tp_x86_add_trap(e, instruction));
        break;
    case TP_X86_PROPAGATE:
        tp_x86_put_memory(e, TP_X86_CMP_IMM, 8, TP_NO_REGISTER, TP_MEMORY_CONTEXT,
                          TP_CALL_FIELD(panic), 0);
        tp_x86_put_branch(e, TP_CC_NE, e->fail_label);
        e->fails = true;
        break;
    case TP_X86_PARAMETERS: break;
    case TP_X86_CALL: put_call(e, instruction, false); break;
    case TP_X86_PGATHERDD:
    case TP_X86_PGATHERQD:
    case TP_X86_PGATHERDQ:
    case TP_X86_PGATHERQQ:
        tp_x86_put_registers(e, TP_X86_KXNORQ, 8, TP_SCRATCH_MASK, TP_K0, 0);
        tp_x86_put_registers(e, TP_X86_XORPS, 16, registers[TP_DEF], registers[TP_DEF], 0);
        [[fallthrough]];
    default: put_as(e, instruction, instruction->form); break;
    }
}

static void put_edge_edits(tp_x86_emitter *e, const tp_machine_edge *edge) {
    for (uint32_t i = 0; i < edge->edit_count; i++)
        put_edit(e, &e->m->edge_edits.at[edge->first_edit + i], false);
}

static void put_edge(tp_x86_emitter *e, const tp_machine_edge *edge, uint32_t next_block) {
    put_edge_edits(e, edge);
    record_origin(e, e->m->instructions.at[e->m->blocks.at[edge->from].last].origin, NULL);
    if (edge->to != next_block)
        tp_x86_put_jump(e, edge->to);
}

/* The label that takes an edge. */
static uint32_t get_edge_label(tp_x86_emitter *e, const tp_machine_edge *edge) {
    if (!edge->edit_count)
        return edge->to;
    uint32_t label = tp_x86_add_label(e);
    TP_PUSH(e->m->arena, &e->stubs, (tp_x86_stub){label, .edge = edge});
    return label;
}

/* How much an edge gains by coming inline after the branch, and not being its target. */
static int get_inline_benefit(const tp_x86_emitter *e, const tp_machine_edge *edge,
                              uint32_t next_block) {
    if (edge->edit_count && !edge->is_unlikely && !e->m->blocks.at[edge->to].is_cold)
        return edge->to <= edge->from ? 4 : edge->to == next_block ? 3 : 2;
    return edge->to == next_block;
}

/* Whether a block of a loop is so short that a copy of it is better than a jump to it. */
static bool should_duplicate(const tp_machine *m, const tp_machine_edge *edge) {
    enum { MAX_DUPLICATED_INSTRUCTIONS = 4 };
    const tp_machine_block *from = &m->blocks.at[edge->from], *to = &m->blocks.at[edge->to];
    unsigned form = m->instructions.at[to->last].form;
    return from->loop && from->loop == to->loop && !from->is_cold && edge->from != edge->to &&
           to->last - to->first < MAX_DUPLICATED_INSTRUCTIONS &&
           m->edits.at[to->first_edit].position > to->last &&
           (form == TP_X86_JUMP || form == TP_X86_BRANCH);
}

static void put_terminator(tp_x86_emitter *e, const tp_machine_block *block, uint32_t next_block) {
    const tp_instruction *instruction = &e->m->instructions.at[block->last];
    const tp_machine_edge *edges = e->m->edges.at + block->first_edge;
    switch (instruction->form) {
    case TP_X86_JUMP: put_edge(e, edges, next_block); break;
    case TP_X86_BRANCH: {
        bool inverts = get_inline_benefit(e, &edges[0], next_block) >
                       get_inline_benefit(e, &edges[1], next_block);
        tp_x86_put_branch(e, instruction->condition ^ inverts, get_edge_label(e, &edges[inverts]));
        put_edge(e, &edges[!inverts], next_block);
        break;
    }
    case TP_X86_JUMP_TABLE:
        put_as(e, instruction, TP_X86_JMP_INDIRECT);
        for (uint32_t i = 0; i < block->edge_count; i++)
            TP_PUSH(e->m->arena, &e->table_entries,
                    (table_entry){(uint32_t)instruction->immediate + 8 * i,
                                  get_edge_label(e, &edges[i])});
        break;
    case TP_X86_RETURN: put_return(e, has_wide_operand(instruction)); break;
    case TP_X86_TAIL_CALL: put_call(e, instruction, true); break;
    default:
        tp_x86_put_jump(e, e->fail_label);
        e->fails = true;
        break;
    }
}

static void record_line(tp_x86_emitter *e, tp_pos pos) {
    tp_native_unit *unit = e->unit;
    if (unit->options.records_lines && pos.id &&
        (!unit->lines.count || unit->lines.at[unit->lines.count - 1].pos.id != pos.id))
        TP_PUSH(unit->arena, &unit->lines, (tp_line){unit->code.count, pos});
}

/* Up to `copy_limit` blocks that it jumps through are copied after it. */
static void put_block(tp_x86_emitter *e, uint32_t index, uint32_t next_block, int copy_limit) {
    const tp_machine *m = e->m;
    const tp_machine_block *block = &m->blocks.at[index];
    const tp_edit *edit = &m->edits.at[block->first_edit];
    const tp_machine_edge *edge = m->edges.at + block->first_edge;
    for (uint32_t position = block->first; position <= block->last; position++) {
        const tp_instruction *instruction = &m->instructions.at[position];
        for (; edit->position == position; edit++)
            put_edit(e, edit, instruction->flags & TP_READS_FLAGS);
        if (instruction->flags & TP_IS_DEAD)
            continue;
        record_line(e, instruction->pos);
        record_origin(e, instruction->origin, NULL);
        if (position < block->last) {
            put_instruction(e, instruction);
        } else if (copy_limit && instruction->form == TP_X86_JUMP && edge->to != next_block &&
                   should_duplicate(m, edge)) {
            put_edge_edits(e, edge);
            put_block(e, edge->to, next_block, copy_limit - 1);
        } else {
            put_terminator(e, block, next_block);
        }
    }
}

/* Stores a trap's operand in a field of the call. Nothing else is live, so it is extended in place.
 */
static void put_payload(tp_x86_emitter *e, const tp_instruction *trap, tp_operand_role operand,
                        int32_t field) {
    unsigned location = trap->registers[operand];
    if (!trap->operands[operand]) {
        tp_x86_put_memory(e, TP_X86_MOV_IMM, 8, TP_NO_REGISTER, TP_MEMORY_CONTEXT, field,
                          trap->displacement);
        return;
    }
    if (location == TP_NO_REGISTER)
        put_load(e, tp_vreg_get(e->m, trap->operands[operand]), location = TP_RAX, false);
    if (trap->size < 8)
        tp_x86_put_registers(e, trap->scale >> (operand - TP_LEFT) & 1 ? TP_X86_MOVSXD : TP_X86_MOV,
                             4, location, location, 0);
    tp_x86_put_memory(e, TP_X86_MOV_STORE, 8, location, TP_MEMORY_CONTEXT, field, 0);
}

static void put_stubs(tp_x86_emitter *e) {
    TP_EACH(stub, e->stubs) {
        tp_x86_bind_label(e, stub->label);
        if (stub->edge) {
            put_edge(e, stub->edge, UINT32_MAX);
            continue;
        }
        record_line(e, stub->trap->pos);
        record_origin(e, stub->trap->origin, NULL);
        put_payload(e, stub->trap, TP_LEFT, TP_CALL_FIELD(x));
        put_payload(e, stub->trap, TP_RIGHT, TP_CALL_FIELD(y));
        tp_x86_put_integer(e, TP_RAX, stub->trap->immediate, false);
        tp_x86_put_integer(e, TP_RDX, stub->trap->pos.id, false);
        tp_x86_put_jump(e, e->raise_label);
        e->raises = true;
    }
    record_origin(e, 0, NULL);
    if (e->raises) {
        tp_x86_bind_label(e, e->raise_label);
        tp_x86_put_memory(e, TP_X86_MOV_STORE, 8, TP_RAX, TP_MEMORY_CONTEXT, TP_CALL_FIELD(panic),
                          0);
        tp_x86_put_memory(e, TP_X86_MOV_STORE, 8, TP_RDX, TP_MEMORY_CONTEXT,
                          TP_CALL_FIELD(position), 0);
    }
    if (e->raises || e->fails) {
        /* A caller in C gets zero. */
        tp_x86_bind_label(e, e->fail_label);
        tp_x86_put_integer(e, TP_RAX, 0, false);
        tp_x86_put_registers(e, TP_X86_XORPS, 16, TP_XMM0, TP_XMM0, 0);
        put_return(e, false);
    }
}

static void resolve_labels(tp_x86_emitter *e) {
    tp_native_unit *unit = e->unit;
    TP_EACH(fixup, e->fixups) {
        uint32_t distance = e->labels.at[fixup->label] - (fixup->offset + 4);
        memcpy(unit->code.at + fixup->offset, &distance, sizeof distance);
    }
    TP_EACH(entry, e->table_entries) {
        uint64_t offset = e->labels.at[entry->label];
        memcpy(unit->pool.at + entry->pool_offset, &offset, sizeof offset);
        TP_PUSH(unit->arena, &unit->code_addresses, entry->pool_offset);
    }
}

static void put_pointer_prefix(tp_x86_emitter *e, uint32_t c_entry) {
    tp_x86_put_padding(e, FUNCTION_ALIGN, TP_POINTER_PREFIX_SIZE);
    if (c_entry)
        tp_x86_put_transfer(e, JMP, c_entry);
    else
        tp_x86_put_nops(e, TP_POINTER_PREFIX_SIZE);
}

void tp_x86_emit_function(tp_native_unit *unit, uint32_t symbol, tp_machine *m,
                          const tp_x86_frame *frame, uint32_t c_entry) {
    tp_x86_emitter e = {unit, m, .frame = frame};
    uint32_t count, *order = tp_lay_out_blocks(m, &count);
    TP_RESERVE(m->arena, &e.labels, m->blocks.count + 8);
    while (e.labels.count < m->blocks.count)
        tp_x86_add_label(&e);
    e.raise_label = tp_x86_add_label(&e);
    e.fail_label = tp_x86_add_label(&e);

    if (unit->symbols.at[symbol].has_address)
        put_pointer_prefix(&e, c_entry);
    tp_x86_put_padding(&e, FUNCTION_ALIGN, 0);
    uint32_t start = e.cfi_offset = unit->code.count, first_cfi = unit->cfi.count;
    record_line(&e, frame->pos);
    tp_x86_put_prologue(&e);
    for (uint32_t i = 0; i < count; i++) {
        const tp_machine_block *block = &m->blocks.at[order[i]];
        if (i && block->loop && !block->loop->height && !block->is_cold &&
            m->blocks.at[order[i - 1]].loop != block->loop)
            tp_x86_put_padding(&e, LOOP_ALIGN, 0);
        tp_x86_bind_label(&e, order[i]);
        put_block(&e, order[i], i + 1 < count ? order[i + 1] : UINT32_MAX, 2);
    }
    put_stubs(&e);
    resolve_labels(&e);

    tp_symbol *emitted = &unit->symbols.at[symbol];
    emitted->offset = start;
    emitted->size = unit->code.count - start;
    emitted->first_cfi = first_cfi;
    emitted->cfi_size = unit->cfi.count - first_cfi;
}
