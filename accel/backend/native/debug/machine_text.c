/* Machine IR as text, after register allocation: what was selected for each SSA value, where each
 * virtual register is at each use, the allocator's edits, and what is live across each call.
 *
 *     %9:rdx = sum.8 %3:rcx, %5:[spill 16]  # v12
 */
#include "accel/backend/native/debug/debug.h"
#include "accel/backend/native/regalloc/regalloc.h"
#include "accel/backend/native/x86/select.h"

static const char *const form_names[] = {
#define TP_FORM(name, ...) [TP_X86_##name] = #name,
#include "accel/backend/native/x86/forms.def"
#undef TP_FORM
    [TP_X86_SUM] = "SUM",
    [TP_X86_BOOLEAN] = "BOOLEAN",
    [TP_X86_MOVE_IF] = "MOVE_IF",
    [TP_X86_SFENCE] = "SFENCE",
    [TP_X86_SET_CONTEXT] = "SET_CONTEXT",
    [TP_X86_TRAP] = "TRAP",
    [TP_X86_PROPAGATE] = "PROPAGATE",
    [TP_X86_PARAMETERS] = "PARAMETERS",
    [TP_X86_CALL] = "CALL",
    [TP_X86_JUMP] = "JUMP",
    [TP_X86_BRANCH] = "BRANCH",
    [TP_X86_JUMP_TABLE] = "JUMP_TABLE",
    [TP_X86_RETURN] = "RETURN",
    [TP_X86_TAIL_CALL] = "TAIL_CALL",
    [TP_X86_FAIL] = "FAIL"};

typedef struct writer {
    const tp_native_unit *unit;
    const tp_machine *m;
    tp_text *out;
    const char *separator; /* that goes before the next operand */
    tp_location location;
    TP_VEC(tp_vreg) call_crossers;
} writer;

void tp_find_vreg_origins(const tp_selector *s) {
    tp_machine *m = s->m;
    m->vreg_origins = TP_NEW(m->arena, tp_origin, m->vregs.count);
    for (tp_vreg vreg = 1; vreg < m->vregs.count; vreg++) {
        const tp_vreg_info *info = tp_vreg_get(m, vreg);
        if (!info->constant && info->def_position < m->instructions.count &&
            m->instructions.at[info->def_position].operands[TP_DEF] == vreg)
            m->vreg_origins[vreg] = m->instructions.at[info->def_position].origin;
    }
    /* Of the values that share a vreg, the first defines it and the others only rename it. */
    for (tp_value value = {s->handles ? s->fn->node_count : 1}; --value.id;) {
        const tp_type *type = tp_type_of(s->fn, value);
        if (s->handles[value.id] &&
            (tp_is(type, TP_WORD_KINDS) || (s->has_vectors && tp_lanes_of(type, TP_SCALAR_KINDS))))
            m->vreg_origins[s->handles[value.id]] = value.id;
    }
}

void tp_write_origin(tp_text *out, const char *verb, tp_origin origin) {
    if (verb || origin)
        tp_text_format(out, "  #%s%s", verb ? " " : "", verb ?: "");
    if (origin)
        tp_text_format(out, " %c%u", origin & TP_BLOCK_ORIGIN ? 'b' : 'v',
                       origin & ~TP_BLOCK_ORIGIN);
}

void tp_write_location_change(tp_text *out, tp_context *ctx, tp_pos pos, tp_location *current) {
    tp_location where = tp_pos_locate(ctx, pos);
    if (!where.file || (where.file == current->file && where.line == current->line))
        return;
    *current = where;
    tp_text_format(out, "    # %s:%u\n", where.file, where.line);
}

static void write_register(tp_text *out, unsigned location) {
    static const char *const names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
    if (location < TP_LENGTH(names))
        tp_text_add(out, names[location]);
    else if (location < TP_XMM0)
        tp_text_format(out, "r%u", location);
    else if (location < TP_K0)
        tp_text_format(out, "xmm%u", location - TP_XMM0);
    else
        tp_text_format(out, "k%u", location - TP_K0);
}

static void write_memory_base(const writer *w, tp_memory_kind memory, int64_t displacement) {
    static const char *const names[] = {
        [TP_MEMORY_CONTEXT] = "context",   [TP_MEMORY_LOCAL] = "local",
        [TP_MEMORY_SPILL] = "spill",       [TP_MEMORY_INCOMING] = "incoming",
        [TP_MEMORY_OUTGOING] = "outgoing", [TP_MEMORY_POOL] = "pool",
        [TP_MEMORY_CODE] = "code"};
    if (memory < TP_LENGTH(names))
        tp_text_format(w->out, "%s%+lld", names[memory] ?: "", (long long)displacement);
    else
        tp_text_add(w->out, tp_unit_get_symbol_name(w->unit, &w->unit->symbols.at[displacement]));
}

static void write_vreg(const writer *w, tp_vreg vreg, unsigned location) {
    const tp_vreg_info *info = tp_vreg_get(w->m, vreg);
    tp_text_format(w->out, "%%%u:", vreg);
    if (location != TP_NO_REGISTER) {
        write_register(w->out, location);
    } else if (info->constant == TP_CONSTANT_INTEGER || info->constant == TP_CONSTANT_ZERO) {
        tp_text_int(w->out, info->constant == TP_CONSTANT_ZERO ? 0 : info->value);
    } else {
        tp_text_add(w->out, info->constant == TP_CONSTANT_ADDRESS ? "&[" : "[");
        write_memory_base(w, info->constant ? info->memory : TP_MEMORY_SPILL,
                          info->constant ? info->value : info->slot);
        tp_text_char(w->out, ']');
    }
}

static void separate(writer *w) {
    tp_text_add(w->out, w->separator);
    w->separator = ", ";
}

static void write_operand(writer *w, const tp_instruction *instruction, tp_operand_role role) {
    bool is_folded = role == TP_RIGHT && instruction->flags & TP_IS_FOLDED;
    if (!instruction->operands[role])
        return;
    separate(w);
    write_vreg(w, instruction->operands[role],
               is_folded ? TP_NO_REGISTER
                         : instruction->registers[role == TP_TIED ? TP_DEF : role]);
}

static void write_value_id(const writer *w, tp_vreg vreg) {
    tp_origin origin = w->m->vreg_origins[vreg];
    if (origin && !(origin & TP_BLOCK_ORIGIN))
        tp_text_format(w->out, " (v%u)", origin);
}

static void write_fixed_operands(writer *w, const tp_fixed_operand *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!operands[i].vreg)
            continue;
        separate(w);
        write_vreg(w, operands[i].vreg, operands[i].location);
        write_value_id(w, operands[i].vreg);
    }
}

static void write_address(writer *w, const tp_instruction *instruction) {
    separate(w);
    tp_text_char(w->out, '[');
    w->separator = "";
    write_operand(w, instruction, TP_BASE);
    write_memory_base(w, instruction->memory, instruction->displacement);
    w->separator = "+";
    write_operand(w, instruction, TP_INDEX);
    if (instruction->operands[TP_INDEX])
        tp_text_format(w->out, "*%d", 1 << instruction->scale);
    tp_text_char(w->out, ']');
    w->separator = ", ";
}

static void write_mnemonic(const writer *w, const tp_instruction *instruction, uint32_t flags) {
    static const char *const conditions[] = {"o",  "no", "b",  "ae", "e",    "ne",
                                             "be", "a",  "s",  "ns", "p",    "np",
                                             "l",  "ge", "le", "g",  "e&np", "ne|p"};
    tp_x86_form form = instruction->form;
    tp_text_add(w->out, form < TP_LENGTH(form_names) && form_names[form] ? form_names[form] : "?");
    if (flags & TP_FORM_CONDITIONAL || form == TP_X86_BOOLEAN || form == TP_X86_MOVE_IF ||
        form == TP_X86_TRAP || form == TP_X86_BRANCH)
        tp_text_format(w->out, ".%s", conditions[instruction->condition]);
    if (instruction->size)
        tp_text_format(w->out, ".%u", instruction->size);
}

static void write_instruction(writer *w, const tp_instruction *instruction) {
    uint32_t flags =
        instruction->form < TP_X86_ENCODED_COUNT ? tp_x86_forms[instruction->form].flags : 0;
    tp_constraints fixed = instruction->flags & TP_HAS_FIXED
                               ? w->m->constraints.at[instruction->immediate]
                               : (tp_constraints){};
    tp_text_add(w->out, "    ");
    w->separator = "";
    write_operand(w, instruction, TP_DEF);
    write_fixed_operands(w, fixed.defs, fixed.def_count);
    tp_text_add(w->out, *w->separator ? " = " : "");
    write_mnemonic(w, instruction, flags);
    w->separator = " ";
    for (tp_operand_role role = TP_TIED; role <= TP_MASK; role++)
        write_operand(w, instruction, role);
    if (instruction->memory)
        write_address(w, instruction);
    write_fixed_operands(w, fixed.uses, fixed.use_count);
    if (flags & (TP_FORM_IMM8 | TP_FORM_IMM32)) {
        separate(w);
        tp_text_int(w->out, instruction->immediate);
    }
}

static void write_edit(const writer *w, const tp_edit *edit) {
    tp_text_add(w->out, "    ");
    write_vreg(w, edit->vreg, edit->kind == TP_EDIT_STORE ? TP_NO_REGISTER : edit->to);
    tp_text_add(w->out, " <- ");
    write_vreg(w, edit->vreg, edit->kind == TP_EDIT_LOAD ? TP_NO_REGISTER : edit->from);
    tp_write_origin(w->out, tp_describe_edit(w->m, edit), w->m->vreg_origins[edit->vreg]);
    tp_text_char(w->out, '\n');
}

const char *tp_describe_edit(const tp_machine *m, const tp_edit *edit) {
    return edit->kind == TP_EDIT_MOVE             ? "move"
           : edit->kind != TP_EDIT_LOAD           ? "spill"
           : tp_vreg_get(m, edit->vreg)->constant ? "rematerialize"
                                                  : "reload";
}

static void write_live_values(const writer *w, uint32_t block, uint32_t position) {
    tp_text_add(w->out, "    # live across the call:");
    TP_EACH(vreg, w->call_crossers) {
        const tp_vreg_info *info = tp_vreg_get(w->m, *vreg);
        bool is_defined = info->def_block == block ? info->def_position < position
                                                   : tp_vreg_is_live(w->m, info, block, false);
        if (!is_defined || info->end_position <= position)
            continue;
        tp_text_format(w->out, " %%%u", *vreg);
        write_value_id(w, *vreg);
    }
    tp_text_char(w->out, '\n');
}

static void write_block_header(const writer *w, uint32_t index) {
    const tp_machine_block *block = &w->m->blocks.at[index];
    tp_text_format(w->out, "m%u: frequency=%.3g%s\n", index, (double)block->frequency,
                   block->is_cold ? " cold" : "");
    for (tp_vreg phi = block->first_phi; phi < block->first_phi + block->phi_count; phi++) {
        unsigned location = tp_find_register(block->entry, phi);
        if (location == TP_NO_REGISTER && !tp_vreg_get(w->m, phi)->starts_in_slot)
            continue; /* it is dead */
        tp_text_add(w->out, "    ");
        write_vreg(w, phi, location);
        tp_text_add(w->out, " = PHI");
        TP_EACH_PREDECESSOR(edge, w->m, block)
            tp_text_format(w->out, " m%u:%%%u", edge->from,
                           w->m->arguments.at[edge->first_argument + phi - block->first_phi]);
        tp_write_origin(w->out, NULL, w->m->vreg_origins[phi]);
        tp_text_char(w->out, '\n');
    }
}

static void write_block(writer *w, uint32_t index) {
    const tp_machine *m = w->m;
    const tp_machine_block *block = &m->blocks.at[index];
    const tp_edit *edit = &m->edits.at[block->first_edit];
    write_block_header(w, index);
    for (uint32_t position = block->first; position <= block->last; position++) {
        const tp_instruction *instruction = &m->instructions.at[position];
        for (; edit->position == position; edit++)
            write_edit(w, edit);
        if (instruction->flags & TP_IS_DEAD)
            continue;
        tp_write_location_change(w->out, w->unit->ctx, instruction->pos, &w->location);
        if (instruction->flags & TP_IS_CALL)
            write_live_values(w, index, position);
        write_instruction(w, instruction);
        for (uint32_t i = 0; position == block->last && i < block->edge_count; i++)
            tp_text_format(w->out, "%s m%u", i ? "" : " ->", m->edges.at[block->first_edge + i].to);
        tp_write_origin(w->out, NULL, instruction->origin);
        tp_text_char(w->out, '\n');
    }
    TP_EACH_SUCCESSOR(edge, m, block) {
        if (edge->edit_count)
            tp_text_format(w->out, "  on the edge to m%u:\n", edge->to);
        for (uint32_t i = 0; i < edge->edit_count; i++)
            write_edit(w, &m->edge_edits.at[edge->first_edit + i]);
    }
}

void tp_write_machine(const tp_native_unit *unit, const tp_symbol *symbol, const tp_machine *m) {
    writer w = {unit, m, .out = unit->options.machine_text};
    for (tp_vreg vreg = 1; vreg < m->vregs.count; vreg++)
        if (tp_vreg_get(m, vreg)->crosses_call && !tp_vreg_get(m, vreg)->constant)
            TP_PUSH(m->arena, &w.call_crossers, vreg);
    tp_text_format(w.out, "%s%s:\n", w.out->length ? "\n" : "",
                   tp_unit_get_symbol_name(unit, symbol));
    for (uint32_t index = 0; index < m->blocks.count; index++)
        write_block(&w, index);
}
