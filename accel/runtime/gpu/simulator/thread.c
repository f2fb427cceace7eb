/* Runs one GPU thread. The meaning of each op is that of ssa/core/eval.h and ssa/array. */
#include "accel/runtime/gpu/simulator/simulator.h"

#include "ssa/array/array.h"
#include "ssa/core/eval.h"

typedef struct tp_frame_layout {
    size_t size;
    size_t offsets[]; /* by value */
} tp_frame_layout;

static size_t get_slot_size(const tp_type *type) {
    if (tp_kind_of(type) == TP_RESULTS)
        return sizeof(uint64_t) * tp_arity_of(type);
    return tp_is_mem(type) ? 0 : ((size_t)tp_size_of(type) + 15) / 16 * 16;
}

/* A phi's slot is followed by its next value, and a Local's by its memory. */
const tp_frame_layout *tp_lay_out_frame(const tp_func *fn, tp_arena *arena) {
    tp_frame_layout *layout =
        tp_arena_alloc(arena, 1, sizeof *layout + fn->node_count * sizeof(size_t));
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            layout->offsets[value.id] = layout->size;
            layout->size += get_slot_size(node->type) * (node->op == TP_OP_PHI ? 2 : 1);
            if (node->op == TP_OP_LOCAL)
                layout->size += get_slot_size(tp_elem_of(node->type));
        }
    }
    return layout;
}

tp_simulated_frame tp_allocate_frame(const tp_func *fn, const tp_frame_layout *layout,
                                     tp_arena *arena) {
    return (tp_simulated_frame){fn, layout, .slots = tp_arena_alloc(arena, 1, layout->size + 1)};
}

static void enter_block(tp_simulated_frame *frame, tp_block block) {
    frame->block = block;
    frame->next = tp_block_of(frame->fn, block)->first;
}

void tp_start_frame(tp_simulated_frame *frame, const uint64_t *args) {
    frame->args = args;
    frame->has_returned = false;
    enter_block(frame, TP_ENTRY);
}

static char *get_slot(const tp_simulated_frame *frame, tp_value value) {
    return frame->slots + frame->layout->offsets[value.id];
}

uint64_t *tp_get_word_slot(const tp_simulated_frame *frame, tp_value value) {
    return (uint64_t *)get_slot(frame, value);
}

static uint64_t get_operand_word(const tp_simulated_frame *frame, const tp_node *node,
                                 uint32_t index) {
    return index < node->arg_count ? *tp_get_word_slot(frame, node->args[index]) : 0;
}

static void extend_to_word(const tp_type *type, char *slot) {
    if (tp_is(type, TP_WORD_KINDS))
        tp_word_store(TP_UINT64, slot, tp_word_load(tp_word_kind(type), slot));
}

static int access_memory(tp_simulator *simulator, const tp_simulated_frame *frame, tp_value value,
                         const tp_node *node) {
    tp_op op = node->op;
    bool writes = tp_op_is(op, TP_WRITES);
    bool has_offsets = op == TP_OP_LOAD_LANES || op == TP_OP_STORE_LANES;
    bool has_mask = op == TP_OP_LOAD_MASKED || op == TP_OP_STORE_MASKED || op == TP_OP_STORE_LANES;
    tp_value data = writes ? node->args[1 + has_offsets] : value;
    const tp_type *type = tp_type_of(frame->fn, data);
    const tp_type *offset_type = tp_leaf_of(tp_type_of(frame->fn, node->args[has_offsets]));
    const char *mask = has_mask ? get_slot(frame, node->args[node->arg_count - 2]) : NULL;
    size_t size = (size_t)tp_size_of(tp_leaf_of(type));
    char *lane = get_slot(frame, data);
    for (int64_t i = 0; i < tp_count_of(type); i++, lane += size) {
        uint64_t index =
            has_offsets ? tp_word_load(tp_word_kind(offset_type),
                                       get_slot(frame, node->args[1]) + i * tp_size_of(offset_type))
                        : (uint64_t)i;
        uint64_t address = get_operand_word(frame, node, 0) + index * size;
        bool is_private = frame->layout->size >= size &&
                          address - (uintptr_t)frame->slots <= frame->layout->size - size;
        if (mask && !mask[i]) {
            memset(lane, 0, writes ? 0 : size);
            continue;
        }
        if (!is_private && tp_simulator_check_access(simulator, address, size, writes))
            return 1;
        char *element = (char *)(uintptr_t)address;
        memmove(writes ? element : lane, writes ? lane : element, size);
    }
    if (!writes)
        extend_to_word(type, get_slot(frame, value));
    return 0;
}

static int call_device_function(tp_simulator *simulator, const tp_simulated_frame *caller,
                                tp_value value, const tp_node *node) {
    TP_SCRATCH(arena, &simulator->ctx->heap);
    const tp_func *fn = node->aux.func;
    uint64_t *args = TP_NEW(&arena, uint64_t, node->arg_count);
    for (uint32_t i = 0; i + 1 < node->arg_count; i++)
        args[i] = get_operand_word(caller, node, i);
    tp_simulated_frame frame = tp_allocate_frame(fn, tp_lay_out_frame(fn, &arena), &arena);
    tp_start_frame(&frame, args);
    if (tp_simulator_run_thread(simulator, &frame))
        return 1;
    if (!frame.has_returned)
        return tp_simulator_fail(simulator, "%s has a barrier, but is no kernel", fn->name);
    const tp_node *results = tp_node_of(fn, tp_block_of(fn, frame.block)->control);
    for (uint32_t i = 0; i + 1 < results->arg_count; i++)
        tp_get_word_slot(caller, value)[i] = get_operand_word(&frame, results, i);
    return 0;
}

static int compute_value(tp_simulator *simulator, const tp_simulated_frame *frame, tp_value value,
                         const tp_node *node) {
    const tp_func *fn = frame->fn;
    bool is_elementwise = tp_op_is(node->op, TP_ELEMENTWISE);
    if (!node->arg_count || node->arg_count > 3 || tp_op_is(node->op, TP_READS | TP_WRITES))
        return tp_simulator_fail(simulator, "a kernel cannot have this op");
    const tp_type *first = tp_type_of(fn, node->args[0]);
    uint64_t *result = tp_get_word_slot(frame, value);
    bool is_scalar = tp_is(first, TP_WORD_KINDS) && tp_kind_of(node->type) != TP_ARRAY;
    if (is_scalar && (is_elementwise || tp_op_is(node->op, TP_PAIR))) {
        uint64_t x = get_operand_word(frame, node, 0), y = get_operand_word(frame, node, 1),
                 z = get_operand_word(frame, node, 2);
        if (tp_op_is(node->op, TP_PAIR))
            tp_eval_pair(node->op, tp_word_kind(first), x, y, z, result);
        else
            *result = tp_eval(node->op, tp_word_kind(node->type), tp_word_kind(first), x, y, z);
        return 0;
    }
    const void *args[3];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = get_slot(frame, node->args[i]);
    tp_array_eval(fn, node,
                  &(tp_array_operands){args, (void *[]){result}, .heap = &simulator->ctx->heap});
    extend_to_word(node->type, (char *)result);
    return 0;
}

static int execute_value(tp_simulator *simulator, const tp_simulated_frame *frame, tp_value value,
                         const tp_node *node) {
    uint64_t *result = tp_get_word_slot(frame, value);
    switch (node->op) {
    case TP_OP_INIT_MEM:
    case TP_OP_PHI:
    case TP_OP_MAKE_RESULT: break;
    case TP_OP_ARG: *result = frame->args[node->aux.number]; break;
    case TP_OP_CONST: *result = (uint64_t)node->aux.number; break;
    case TP_OP_CONST_DATA: memcpy(result, node->aux.blob->bytes, node->aux.blob->size); break;
    case TP_OP_ZERO: memset(result, 0, get_slot_size(node->type)); break;
    case TP_OP_LOCAL: *result = (uintptr_t)result + get_slot_size(node->type); break;
    case TP_OP_COPY:
        memcpy(result, get_slot(frame, node->args[0]), get_slot_size(node->type));
        break;
    case TP_OP_OFF_PTR:
        *result = get_operand_word(frame, node, 0) + (uint64_t)node->aux.number;
        break;
    case TP_OP_PTR_INDEX:
        *result = get_operand_word(frame, node, 0) +
                  get_operand_word(frame, node, 1) * (uint64_t)tp_size_of(tp_elem_of(node->type));
        break;
    case TP_OP_SELECT_N:
        if (!tp_is_mem(node->type))
            *result = tp_get_word_slot(frame, node->args[0])[node->aux.number];
        break;
    case TP_OP_CALL: return call_device_function(simulator, frame, value, node);
    case TP_OP_LOAD:
    case TP_OP_LOAD_MASKED:
    case TP_OP_LOAD_LANES:
    case TP_OP_STORE:
    case TP_OP_STORE_MASKED:
    case TP_OP_STORE_LANES: return access_memory(simulator, frame, value, node);
    default: return compute_value(simulator, frame, value, node);
    }
    return 0;
}

static void follow_edge(tp_simulated_frame *frame, tp_edge edge) {
    const tp_func *fn = frame->fn;
    TP_EACH_PHI(phi, fn, edge.block) {
        size_t size = get_slot_size(tp_type_of(fn, phi));
        memcpy(get_slot(frame, phi) + size, get_slot(frame, tp_arg_of(fn, phi, edge.index)), size);
    }
    TP_EACH_PHI(phi, fn, edge.block) {
        size_t size = get_slot_size(tp_type_of(fn, phi));
        memcpy(get_slot(frame, phi), get_slot(frame, phi) + size, size);
    }
    enter_block(frame, edge.block);
}

int tp_simulator_run_thread(tp_simulator *simulator, tp_simulated_frame *frame) {
    const tp_func *fn = frame->fn;
    for (;;) {
        for (; frame->next.id; frame->next = tp_node_of(fn, frame->next)->next) {
            const tp_node *node = tp_node_of(fn, frame->next);
            if (node->op == TP_OP_CALL && !tp_has_body(node->aux.func))
                return 0;
            if (execute_value(simulator, frame, frame->next, node))
                return 1;
        }
        const tp_block_data *block = tp_block_of(fn, frame->block);
        frame->has_returned = !block->succ_count;
        if (frame->has_returned)
            return 0;
        uint64_t control = block->control.id ? *tp_get_word_slot(frame, block->control) : 0;
        uint64_t index = block->kind == TP_BLOCK_IF ? !control : control;
        follow_edge(frame, block->succs[index < block->succ_count ? index : block->succ_count - 1]);
    }
}
