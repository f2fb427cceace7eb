/* From an allocated machine function to bytes. */
#ifndef TP_X86_EMIT_H
#define TP_X86_EMIT_H

#include "accel/backend/native/unit.h"
#include "accel/backend/native/x86/encode.h"

/* What selection knows about a function's frame. From the stack pointer up, a frame has the
 * callees' stack arguments, spill slots, locals, saved registers and the return address. */
typedef struct tp_x86_frame {
    int32_t outgoing_size, local_size;
    uint32_t align; /* above 16, rbp is a frame pointer and the stack pointer is aligned */
    /* Large objects are on the second stack. The local at `second_base` holds their address. */
    int64_t second_size;
    int32_t second_base;
    bool checks_stack, sets_context, has_calls;
    bool has_wide_vectors; /* so it needs vzeroupper before SSE code runs */
    tp_pos pos;
} tp_x86_frame;

/* Appends the function to the unit's code, and fills in its symbol. `c_entry` is the symbol that
 * its pointer prefix jumps to, or 0. */
void tp_x86_emit_function(tp_native_unit *unit, uint32_t symbol, tp_machine *m,
                          const tp_x86_frame *frame, uint32_t c_entry);

/* The state that emit.c and frame.c share. */

typedef struct tp_x86_fixup {
    uint32_t offset; /* of a 32-bit displacement that ends its instruction */
    uint32_t label;
} tp_x86_fixup;

/* Code that is emitted after the blocks: a failed check, or the edits of an edge. */
typedef struct tp_x86_stub {
    uint32_t label;
    const tp_instruction *trap;
    const tp_machine_edge *edge;
} tp_x86_stub;

typedef struct tp_x86_emitter {
    tp_native_unit *unit;
    tp_machine *m;
    const tp_x86_frame *frame;

    tp_register_set saved; /* pushed by the prologue, after any frame pointer */
    int32_t spill_start, local_start, frame_size;
    uint32_t cfi_offset; /* the offset in the code that the call frame instructions have reached */

    TP_VEC(uint32_t) labels; /* offsets; the first are the blocks' */
    TP_VEC(tp_x86_fixup) fixups;
    TP_VEC(tp_x86_stub) stubs;
    TP_VEC(struct tp_x86_table_entry) table_entries;
    uint32_t raise_label, fail_label;
    bool raises, fails;
} tp_x86_emitter;

/* assemble.c */

void tp_x86_put_bytes(tp_x86_emitter *e, const void *bytes, size_t size);
#define TP_X86_PUT(e, ...) \
    tp_x86_put_bytes(e, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* Pads with no-ops until `skew` bytes before a multiple of `align`. */
void tp_x86_put_padding(tp_x86_emitter *e, uint32_t align, uint32_t skew);
void tp_x86_put_nops(tp_x86_emitter *e, uint32_t size);

/* With no operands yet. */
static inline tp_x86_encoding tp_x86_start_encoding(tp_x86_form form, unsigned size) {
    return (tp_x86_encoding){form,
                             (uint8_t)size,
                             .def = TP_NO_REGISTER,
                             .left = TP_NO_REGISTER,
                             .right = TP_NO_REGISTER,
                             .mask = TP_NO_REGISTER,
                             .base = TP_NO_REGISTER,
                             .index = TP_NO_REGISTER};
}

/* Unless `memory` is TP_MEMORY_NONE, the encoding's displacement is relative to that. */
void tp_x86_put(tp_x86_emitter *e, tp_x86_encoding *encoding, tp_memory_kind memory);

/* `def` and `source` may be TP_NO_REGISTER. The source goes where the form has one. */
void tp_x86_put_registers(tp_x86_emitter *e, tp_x86_form form, unsigned size, unsigned def,
                          unsigned source, int32_t immediate);

/* A form with a memory operand and at most one register. */
void tp_x86_put_memory(tp_x86_emitter *e, tp_x86_form form, unsigned size, unsigned location,
                       tp_memory_kind memory, int32_t displacement, int32_t immediate);

void tp_x86_put_integer(tp_x86_emitter *e, unsigned location, int64_t value, bool keeps_flags);

uint32_t tp_x86_add_label(tp_x86_emitter *e);
void tp_x86_bind_label(tp_x86_emitter *e, uint32_t label);
void tp_x86_put_jump(tp_x86_emitter *e, uint32_t label);
void tp_x86_put_branch(tp_x86_emitter *e, tp_x86_condition condition, uint32_t label);

/* A call (e8) or a jump (e9) to a symbol. */
void tp_x86_put_transfer(tp_x86_emitter *e, uint8_t opcode, uint32_t symbol);

/* frame.c */

void tp_x86_put_prologue(tp_x86_emitter *e);

/* Between these two the frame is gone, and the caller puts the return or the tail call. */
void tp_x86_begin_epilogue(tp_x86_emitter *e, bool keeps_vectors);
void tp_x86_end_epilogue(tp_x86_emitter *e);

/* Returns the label of a stub that raises the panic of a TP_X86_TRAP. */
uint32_t tp_x86_add_trap(tp_x86_emitter *e, const tp_instruction *trap);

#define TP_CALL_FIELD(name) ((int32_t)offsetof(tp_rt_call, name))

#endif
