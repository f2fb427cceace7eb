/* Prologues and epilogues, with the call frame instructions that describe them (DWARF 5, 6.4.2). */
#include "accel/backend/native/x86/emit.h"

enum {
    WORD = 8,
    CFA_ADVANCE = 0x40, /* plus a distance below 64 */
    CFA_ADVANCE4 = 0x04,
    CFA_OFFSET = 0x80, /* plus a register */
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_OFFSET = 0x0e,
};

/* The psABI's numbers for the registers. */
static const uint8_t dwarf_registers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

static void put_cfi_byte(tp_x86_emitter *e, unsigned byte) {
    TP_PUSH(e->unit->arena, &e->unit->cfi, (uint8_t)byte);
}

static void put_cfi_number(tp_x86_emitter *e, uint32_t number) {
    for (; number >= 0x80; number >>= 7)
        put_cfi_byte(e, number | 0x80);
    put_cfi_byte(e, number);
}

/* Starts an instruction that applies from the current end of the code. */
static void put_cfi_opcode(tp_x86_emitter *e, unsigned opcode) {
    uint32_t distance = e->unit->code.count - e->cfi_offset;
    e->cfi_offset += distance;
    if (distance >= CFA_ADVANCE) {
        put_cfi_byte(e, CFA_ADVANCE4);
        for (int i = 0; i < 4; i++)
            put_cfi_byte(e, distance >> 8 * i);
    } else if (distance) {
        put_cfi_byte(e, CFA_ADVANCE + distance);
    }
    put_cfi_byte(e, opcode);
}

static void describe_cfa(tp_x86_emitter *e, unsigned base, uint32_t offset) {
    put_cfi_opcode(e, CFA_DEF_CFA);
    put_cfi_byte(e, dwarf_registers[base]);
    put_cfi_number(e, offset);
}

static bool has_frame_pointer(const tp_x86_emitter *e) {
    return e->frame->align > 16;
}

static void describe_depth(tp_x86_emitter *e, uint32_t depth) {
    if (has_frame_pointer(e))
        return;
    put_cfi_opcode(e, CFA_DEF_CFA_OFFSET);
    put_cfi_number(e, depth);
}

static void put_stack_operation(tp_x86_emitter *e, uint8_t opcode, unsigned location) {
    if (location >= TP_R8)
        TP_X86_PUT(e, 0x41);
    TP_X86_PUT(e, (uint8_t)(opcode + (location & 7)));
}

/* `depth` is the distance from the canonical frame address to the stack pointer afterwards. */
static void put_push(tp_x86_emitter *e, unsigned location, uint32_t depth) {
    put_stack_operation(e, 0x50, location);
    describe_depth(e, depth);
    put_cfi_opcode(e, CFA_OFFSET + dwarf_registers[location]);
    put_cfi_number(e, depth / WORD);
}

static int32_t round_up(int64_t size, uint32_t align) {
    return (int32_t)((size + align - 1) & -(int64_t)align);
}

static void lay_out_frame(tp_x86_emitter *e) {
    const tp_x86_frame *frame = e->frame;
    e->saved = e->m->used_registers & e->m->callee_saved;
    e->saved |= frame->sets_context ? tp_register_bit(TP_CONTEXT_REGISTER) : 0;
    e->spill_start = round_up(frame->outgoing_size, frame->align);
    e->local_start = round_up(e->spill_start + e->m->spill_size, frame->align);
    e->frame_size = round_up(e->local_start + frame->local_size, 16);
    if ((e->frame_size || frame->has_calls) && __builtin_popcountll(e->saved) % 2 == 0)
        e->frame_size += WORD;
}

uint32_t tp_x86_add_trap(tp_x86_emitter *e, const tp_instruction *trap) {
    uint32_t label = tp_x86_add_label(e);
    TP_PUSH(e->m->arena, &e->stubs, (tp_x86_stub){label, .trap = trap});
    return label;
}

/* The second stack grows up. rax and r11 hold no parameter and no result. */
static void adjust_second_stack(tp_x86_emitter *e, int64_t size) {
    tp_x86_put_integer(e, TP_R11, size, false);
    tp_x86_put_memory(e, TP_X86_ADD, 8, TP_R11, TP_MEMORY_CONTEXT, TP_CALL_FIELD(frames), 0);
    tp_x86_put_memory(e, TP_X86_MOV_STORE, 8, TP_R11, TP_MEMORY_CONTEXT, TP_CALL_FIELD(frames), 0);
}

static void put_stack_checks(tp_x86_emitter *e) {
    const tp_x86_frame *frame = e->frame;
    if (!frame->second_size && !frame->checks_stack)
        return;
    tp_instruction *trap = TP_NEW(e->m->arena, tp_instruction, 1);
    *trap = (tp_instruction){.immediate = TP_PANIC_STACK, .pos = frame->pos};
    uint32_t overflow = tp_x86_add_trap(e, trap);
    if (frame->second_size) {
        tp_x86_put_memory(e, TP_X86_MOV, 8, TP_RAX, TP_MEMORY_CONTEXT, TP_CALL_FIELD(frames), 0);
        tp_x86_put_memory(e, TP_X86_MOV_STORE, 8, TP_RAX, TP_MEMORY_LOCAL, frame->second_base, 0);
        adjust_second_stack(e, frame->second_size);
        tp_x86_put_memory(e, TP_X86_CMP, 8, TP_R11, TP_MEMORY_CONTEXT, TP_CALL_FIELD(frames_end),
                          0);
        tp_x86_put_branch(e, TP_CC_A, overflow);
    }
    if (frame->checks_stack) {
        tp_x86_put_memory(e, TP_X86_CMP, 8, TP_RSP, TP_MEMORY_CONTEXT, TP_CALL_FIELD(stack_limit),
                          0);
        tp_x86_put_branch(e, TP_CC_B, overflow);
    }
}

void tp_x86_put_prologue(tp_x86_emitter *e) {
    lay_out_frame(e);
    uint32_t depth = WORD;
    if (has_frame_pointer(e)) {
        put_push(e, TP_RBP, depth += WORD);
        describe_cfa(e, TP_RSP, depth);
        tp_x86_put_registers(e, TP_X86_MOV, 8, TP_RBP, TP_RSP, 0);
        describe_cfa(e, TP_RBP, depth);
    }
    TP_EACH_BIT(location, e->saved)
        put_push(e, (unsigned)location, depth += WORD);
    if (e->frame_size) {
        tp_x86_put_registers(e, TP_X86_SUB_IMM, 8, TP_RSP, TP_NO_REGISTER, e->frame_size);
        describe_depth(e, depth + (uint32_t)e->frame_size);
    }
    if (has_frame_pointer(e))
        tp_x86_put_registers(e, TP_X86_AND_IMM, 8, TP_RSP, TP_NO_REGISTER,
                             -(int32_t)e->frame->align);
    e->unit->stack_bytes += depth + (size_t)e->frame_size + e->frame->align;
    e->unit->frame_bytes += (size_t)e->frame->second_size;
    put_stack_checks(e);
}

void tp_x86_begin_epilogue(tp_x86_emitter *e, bool keeps_vectors) {
    int count = __builtin_popcountll(e->saved);
    if (e->frame->second_size)
        adjust_second_stack(e, -e->frame->second_size);
    if (e->frame->has_wide_vectors && !keeps_vectors)
        TP_X86_PUT(e, 0xc5, 0xf8, 0x77); /* vzeroupper */
    put_cfi_opcode(e, CFA_REMEMBER_STATE);
    if (has_frame_pointer(e)) {
        tp_x86_put_memory(e, TP_X86_LEA, 8, TP_RSP, TP_MEMORY_INCOMING, -WORD * (count + 2), 0);
    } else if (e->frame_size) {
        tp_x86_put_registers(e, TP_X86_ADD_IMM, 8, TP_RSP, TP_NO_REGISTER, e->frame_size);
        describe_depth(e, WORD * (uint32_t)(count + 1));
    }
    for (unsigned location = TP_R15 + 1; location--;) {
        if (e->saved >> location & 1) {
            put_stack_operation(e, 0x58, location);
            describe_depth(e, WORD * (uint32_t)count--);
        }
    }
    if (has_frame_pointer(e)) {
        put_stack_operation(e, 0x58, TP_RBP);
        describe_cfa(e, TP_RSP, WORD);
    }
}

void tp_x86_end_epilogue(tp_x86_emitter *e) {
    put_cfi_opcode(e, CFA_RESTORE_STATE);
}
