/* Appending instructions to a unit's code: frame addresses, relocations, labels and padding. */
#include "accel/backend/native/x86/emit.h"

static const uint32_t unbound = UINT32_MAX;

static inline uint8_t *reserve_code(tp_x86_emitter *e, size_t size) {
    tp_bytes *code = &e->unit->code;
    if (code->count + size > code->capacity) {
        if (code->count > INT32_MAX / 2)
            tp_heap_fail(e->unit->arena->heap);
        TP_RESERVE(e->unit->arena, code, code->count + size);
    }
    return code->at + code->count;
}

void tp_x86_put_bytes(tp_x86_emitter *e, const void *bytes, size_t size) {
    memcpy(reserve_code(e, size), bytes, size);
    e->unit->code.count += (uint32_t)size;
}

void tp_x86_put_nops(tp_x86_emitter *e, uint32_t size) {
    /* The sequences that Intel's manual recommends under NOP. */
    static const char *const nops[] = {"",
                                       "\x90",
                                       "\x66\x90",
                                       "\x0f\x1f\x00",
                                       "\x0f\x1f\x40\x00",
                                       "\x0f\x1f\x44\x00\x00",
                                       "\x66\x0f\x1f\x44\x00\x00",
                                       "\x0f\x1f\x80\x00\x00\x00\x00",
                                       "\x0f\x1f\x84\x00\x00\x00\x00\x00"};
    for (uint32_t length; size; size -= length) {
        length = size < TP_LENGTH(nops) ? size : TP_LENGTH(nops) - 1;
        tp_x86_put_bytes(e, nops[length], length);
    }
}

void tp_x86_put_padding(tp_x86_emitter *e, uint32_t align, uint32_t skew) {
    tp_x86_put_nops(e, -(e->unit->code.count + skew) & (align - 1));
}

static void resolve_frame_address(const tp_x86_emitter *e, tp_x86_encoding *encoding,
                                  tp_memory_kind memory) {
    enum { WORD = 8 };
    encoding->base = memory == TP_MEMORY_CONTEXT ? TP_CONTEXT_REGISTER : TP_RSP;
    if (memory == TP_MEMORY_LOCAL) {
        encoding->displacement += e->local_start;
    } else if (memory == TP_MEMORY_SPILL) {
        encoding->displacement += e->spill_start;
    } else if (memory == TP_MEMORY_INCOMING && e->frame->align > 16) {
        encoding->base = TP_RBP;
        encoding->displacement += 2 * WORD;
    } else if (memory == TP_MEMORY_INCOMING) {
        encoding->displacement += e->frame_size + WORD * (__builtin_popcountll(e->saved) + 1);
    }
}

void tp_x86_put(tp_x86_emitter *e, tp_x86_encoding *encoding, tp_memory_kind memory) {
    tp_native_unit *unit = e->unit;
    encoding->has_memory = memory != TP_MEMORY_NONE;
    if (memory > TP_MEMORY_BASE && memory < TP_MEMORY_POOL)
        resolve_frame_address(e, encoding, memory);
    uint8_t *field = NULL;
    uint8_t *end =
        tp_x86_encode(reserve_code(e, TP_X86_MAX_INSTRUCTION_SIZE), encoding, unit->level, &field);
    unit->code.count = (uint32_t)(end - unit->code.at);
    if (memory >= TP_MEMORY_POOL)
        TP_PUSH(unit->arena, &unit->relocations,
                (tp_relocation){(uint32_t)(field - unit->code.at), unit->code.count,
                                encoding->displacement, memory});
}

void tp_x86_put_registers(tp_x86_emitter *e, tp_x86_form form, unsigned size, unsigned def,
                          unsigned source, int32_t immediate) {
    tp_x86_encoding encoding = tp_x86_start_encoding(form, size);
    encoding.def = (uint8_t)def;
    encoding.right = (uint8_t)source;
    encoding.left = tp_x86_forms[form].operands[1] == '-' ? TP_NO_REGISTER : (uint8_t)source;
    encoding.immediate = immediate;
    tp_x86_put(e, &encoding, TP_MEMORY_NONE);
}

void tp_x86_put_memory(tp_x86_emitter *e, tp_x86_form form, unsigned size, unsigned location,
                       tp_memory_kind memory, int32_t displacement, int32_t immediate) {
    tp_x86_encoding encoding = tp_x86_start_encoding(form, size);
    *(tp_x86_forms[form].operands[0] == '-' ? &encoding.left : &encoding.def) = (uint8_t)location;
    encoding.displacement = displacement;
    encoding.immediate = immediate;
    tp_x86_put(e, &encoding, memory);
}

/* `mov reg, imm` has its register in the opcode, so it is no row of the table. */
void tp_x86_put_integer(tp_x86_emitter *e, unsigned location, int64_t value, bool keeps_flags) {
    if (!value && !keeps_flags) {
        tp_x86_put_registers(e, TP_X86_XOR, 4, location, location, 0);
        return;
    }
    if (value < 0 && value >= INT32_MIN) {
        tp_x86_put_registers(e, TP_X86_MOV_IMM, 8, location, TP_NO_REGISTER, (int32_t)value);
        return;
    }
    bool is_wide = (uint64_t)value > UINT32_MAX;
    if (is_wide || location >= TP_R8)
        TP_X86_PUT(e, (uint8_t)(0x40 | (unsigned)is_wide << 3 | location >> 3));
    TP_X86_PUT(e, (uint8_t)(0xb8 + (location & 7)));
    tp_x86_put_bytes(e, &value, is_wide ? 8 : 4);
}

uint32_t tp_x86_add_label(tp_x86_emitter *e) {
    TP_PUSH(e->m->arena, &e->labels, unbound);
    return e->labels.count - 1;
}

void tp_x86_bind_label(tp_x86_emitter *e, uint32_t label) {
    e->labels.at[label] = e->unit->code.count;
}

/* Uses the two-byte form for a label that is bound and near. */
static bool put_short_jump(tp_x86_emitter *e, uint8_t opcode, uint32_t label) {
    int64_t distance = (int64_t)e->labels.at[label] - (e->unit->code.count + 2);
    if (e->labels.at[label] == unbound || distance < INT8_MIN)
        return false;
    TP_X86_PUT(e, opcode, (uint8_t)distance);
    return true;
}

static void add_fixup(tp_x86_emitter *e, uint32_t label) {
    TP_PUSH(e->m->arena, &e->fixups, (tp_x86_fixup){e->unit->code.count - 4, label});
}

void tp_x86_put_jump(tp_x86_emitter *e, uint32_t label) {
    if (put_short_jump(e, 0xeb, label))
        return;
    TP_X86_PUT(e, 0xe9, 0, 0, 0, 0);
    add_fixup(e, label);
}

void tp_x86_put_branch(tp_x86_emitter *e, tp_x86_condition condition, uint32_t label) {
    if (condition == TP_CC_NE_OR_P) {
        tp_x86_put_branch(e, TP_CC_NE, label);
        tp_x86_put_branch(e, TP_CC_P, label);
    } else if (condition == TP_CC_E_AND_NP) {
        /* jp over a long je */
        TP_X86_PUT(e, 0x70 + TP_CC_P, 6, 0x0f, 0x80 + TP_CC_E, 0, 0, 0, 0);
        add_fixup(e, label);
    } else if (!put_short_jump(e, 0x70 + condition, label)) {
        TP_X86_PUT(e, 0x0f, 0x80 + condition, 0, 0, 0, 0);
        add_fixup(e, label);
    }
}

void tp_x86_put_transfer(tp_x86_emitter *e, uint8_t opcode, uint32_t symbol) {
    tp_native_unit *unit = e->unit;
    TP_X86_PUT(e, opcode, 0, 0, 0, 0);
    TP_PUSH(unit->arena, &unit->relocations,
            (tp_relocation){unit->code.count - 4, unit->code.count, (int32_t)symbol,
                            TP_MEMORY_FUNCTION});
}
