/* The calling convention: that of the System V psABI, extended to any number of results.
 *
 * Arguments and results are lists of leaves. Each takes the next register of its class, or else the
 * next stack slot; results on the stack follow the arguments there. A function on integers,
 * pointers and floats with at most one result is therefore a C function, in both directions. */
#include "accel/backend/native/x86/select.h"

enum { VECTOR_REGISTER_COUNT = 8, MAX_STACK_BYTES = 1 << 28 };

/* r11 is in neither list: it holds the target of an indirect call, and is the epilogue's. */
static const uint8_t argument_registers[] = {TP_RDI, TP_RSI, TP_RDX, TP_RCX, TP_R8, TP_R9};
static const uint8_t result_registers[] = {TP_RAX, TP_RDX, TP_RCX, TP_RSI,
                                           TP_RDI, TP_R8,  TP_R9,  TP_R10};

typedef struct assignment {
    const uint8_t *general;
    unsigned general_left, vector_count;
    int32_t stack_size;
    tp_fixed_operand operands[TP_LENGTH(result_registers) + VECTOR_REGISTER_COUNT + 1];
    uint32_t operand_count;
    unsigned widest; /* of the vectors in registers */
} assignment;

static assignment start_arguments(void) {
    return (assignment){argument_registers, .general_left = TP_LENGTH(argument_registers)};
}

static assignment start_results(int32_t argument_size) {
    return (assignment){result_registers, TP_LENGTH(result_registers), .stack_size = argument_size};
}

static bool is_general(tp_x86_shape shape) {
    return shape.lanes == 1 && !tp_kind_is_real(shape.kind);
}

/* Returns the operand for a leaf that goes in a register. Otherwise sets `*offset`. */
static tp_fixed_operand *assign_leaf(tp_selector *s, assignment *a, tp_x86_shape shape,
                                     int32_t *offset) {
    if (is_general(shape) ? !a->general_left : a->vector_count == VECTOR_REGISTER_COUNT) {
        if (a->stack_size > MAX_STACK_BYTES)
            tp_heap_fail(s->m->arena->heap);
        *offset = a->stack_size;
        a->stack_size += (int32_t)(tp_shape_get_size(shape) + 7) & ~7;
        return NULL;
    }
    tp_fixed_operand *operand = &a->operands[a->operand_count++];
    operand->location = is_general(shape) ? (a->general_left--, *a->general++)
                                          : (uint8_t)(TP_XMM0 + a->vector_count++);
    a->widest = tp_shape_get_size(shape) > a->widest ? tp_shape_get_size(shape) : a->widest;
    return operand;
}

static void send_leaves(tp_selector *s, assignment *a, tp_leaves leaves, tp_memory_kind stack) {
    TP_EACH(leaf, leaves) {
        int32_t offset;
        tp_fixed_operand *operand = assign_leaf(s, a, leaf->shape, &offset);
        bool is_mask = leaf->shape.kind == TP_BOOL && leaf->shape.lanes > 1;
        if (operand)
            operand->vreg =
                is_mask ? tp_x86_mask_to_bytes(s, leaf->vreg, leaf->shape.lanes) : leaf->vreg;
        else
            tp_x86_store(s, is_general(leaf->shape) ? (tp_x86_shape){TP_UINT64, 1} : leaf->shape,
                         (tp_x86_address){stack, .displacement = offset}, leaf->vreg);
    }
}

/* Makes the vregs of the leaves that arrive in registers, for the next instruction to define. */
static void declare_leaves(tp_selector *s, assignment *a, tp_leaves leaves) {
    TP_EACH(leaf, leaves) {
        int32_t offset;
        tp_fixed_operand *operand = assign_leaf(s, a, leaf->shape, &offset);
        leaf->vreg = 0;
        if (operand)
            leaf->vreg = operand->vreg =
                is_general(leaf->shape)
                    ? tp_x86_add_general(s)
                    : tp_machine_add_vreg(
                          s->m, TP_CLASS_VECTOR,
                          leaf->shape.lanes == 1 ? 8 : tp_shape_get_register_size(leaf->shape));
    }
}

/* Loads the leaves that arrive on the stack. C leaves the high bits of a narrow value undefined. */
static void finish_leaves(tp_selector *s, assignment *a, tp_leaves leaves, tp_memory_kind stack) {
    TP_EACH(leaf, leaves) {
        int32_t offset;
        if (!assign_leaf(s, a, leaf->shape, &offset))
            leaf->vreg =
                tp_x86_load(s, leaf->shape, (tp_x86_address){stack, .displacement = offset});
        else if (is_general(leaf->shape))
            leaf->vreg = tp_x86_normalize(s, leaf->shape.kind, leaf->vreg);
        else if (leaf->shape.kind == TP_BOOL)
            leaf->vreg = tp_x86_mask_from_bytes(s, leaf->vreg, leaf->shape.lanes);
    }
}

tp_callee tp_x86_import(tp_selector *s, void (*address)(void), const char *name) {
    return (tp_callee){TP_MEMORY_POOL, .displacement = (int32_t)tp_unit_add_import(
                                           s->unit, (const void *)address, name, NULL)};
}

/* The epilogue before a tail call may overwrite r11. */
static void add_call(tp_selector *s, tp_x86_form form, tp_callee callee, assignment *in,
                     const assignment *out) {
    uint8_t target = form == TP_X86_TAIL_CALL ? TP_RAX : TP_R11;
    if (callee.address)
        in->operands[in->operand_count++] = (tp_fixed_operand){callee.address, target};
    tp_instruction *call = tp_x86_add_fixed(
        s, form, in->widest, TP_HAS_EFFECT | (form == TP_X86_CALL ? TP_IS_CALL : 0),
        (tp_constraints){in->operands, out->operands, in->operand_count, out->operand_count,
                         ~s->m->callee_saved});
    call->memory = callee.memory;
    call->displacement = callee.displacement;
    call->registers[TP_RIGHT] = callee.address ? target : TP_NO_REGISTER;
}

void tp_x86_call(tp_selector *s, tp_callee callee, tp_leaves args, tp_leaves results) {
    assignment in = start_arguments();
    send_leaves(s, &in, args, TP_MEMORY_OUTGOING);
    assignment out = start_results(in.stack_size);
    if (s->is_tail_call) {
        add_call(s, TP_X86_TAIL_CALL, callee, &in, &out);
        return;
    }
    declare_leaves(s, &out, results);
    add_call(s, TP_X86_CALL, callee, &in, &out);
    s->last_write = s->m->instructions.count;
    s->frame.has_calls = true;
    if (out.stack_size > s->frame.outgoing_size)
        s->frame.outgoing_size = out.stack_size;
    out = start_results(in.stack_size);
    finish_leaves(s, &out, results, TP_MEMORY_OUTGOING);
}

tp_vreg tp_x86_call_words(tp_selector *s, tp_callee callee, const tp_vreg *args, size_t count) {
    tp_leaf words[TP_LENGTH(argument_registers)], result = {0, {TP_UINT64, 1}};
    for (size_t i = 0; i < count; i++)
        words[i] = (tp_leaf){args[i], result.shape};
    tp_x86_call(s, callee, (tp_leaves){words, .count = (uint32_t)count},
                (tp_leaves){&result, .count = 1});
    return result.vreg;
}

void tp_x86_receive(tp_selector *s, tp_leaves parameters) {
    assignment in = start_arguments();
    declare_leaves(s, &in, parameters);
    tp_x86_add_fixed(s, TP_X86_PARAMETERS, 0, TP_HAS_EFFECT,
                     (tp_constraints){.defs = in.operands, .def_count = in.operand_count});
    s->incoming_size = in.stack_size;
    in = start_arguments();
    finish_leaves(s, &in, parameters, TP_MEMORY_INCOMING);
}

void tp_x86_return(tp_selector *s, tp_leaves results) {
    assignment out = start_results(s->incoming_size);
    send_leaves(s, &out, results, TP_MEMORY_INCOMING);
    tp_x86_add_fixed(s, TP_X86_RETURN, out.widest, TP_HAS_EFFECT,
                     (tp_constraints){out.operands, .use_count = out.operand_count});
}
