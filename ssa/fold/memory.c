/* The rules for addresses, loads, checks and calls. */
#include <tupelo/abi.h>

#include "ssa/fold/rule.h"

enum { LONGEST_WALK = 16, MOST_RELOCS_SEARCHED = 1024 };

tp_address tp_address_of(const tp_func *fn, tp_value pointer) {
    uint64_t offset = 0;
    for (int step = 0; step < LONGEST_WALK; step++) {
        const tp_node *node = tp_node_of(fn, pointer);
        if (node->op != TP_OP_OFF_PTR &&
            (node->op != TP_OP_BITCAST || !tp_is(tp_type_of(fn, node->args[0]), TP_ADDRESS_KINDS)))
            break;
        offset += node->aux.bits;
        pointer = tp_operand(fn, pointer, 0);
    }
    return (tp_address){pointer, (int64_t)offset};
}

bool tp_is_object(const tp_func *fn, tp_value pointer) {
    switch (tp_op_of(fn, pointer)) {
    case TP_OP_LOCAL:
    case TP_OP_GLOBAL_ADDR:
    case TP_OP_FUNC_ADDR:
    case TP_OP_DATA_ADDR: return true;
    case TP_OP_SELECT_N: return tp_op_of(fn, tp_operand(fn, pointer, 0)) == TP_OP_ALLOC;
    default: return false;
    }
}

static tp_value fold_offset(tp_builder *b, const tp_node *node) {
    tp_node from = *tp_node_of(b->fn, node->args[0]);
    RULE_IF(OFFSET, SAME(X), !node->aux.number && tp_same(node->type, from.type), x);
    RULE_IF(OFFSET, SAME(X), !node->aux.number && tp_op_is(from.op, TP_CONSTANT),
            tp_emit(b, from.op, node->type, NULL, 0, from.aux));
    RULE(OFFSET, SAME(SAME(X)),
         tp_emit_offset(b, node->type, x, (int64_t)(from.aux.bits + node->aux.bits)));
    return TP_NO_VALUE;
}

static bool holds(uint64_t size, int64_t offset, const tp_type *type) {
    return (uint64_t)offset <= size && (uint64_t)tp_size_of(type) <= size - offset;
}

/* Memory has the target's byte order, and a ConstData has the host's. */
static tp_value load_bytes(tp_builder *b, const tp_type *type, const uint8_t *bytes) {
    if (!tp_universe_arch(b->fn->ctx->universe)->big_endian)
        return tp_emit_bytes(b, type, bytes);
    if (!tp_is(type, TP_SCALAR_KINDS))
        return TP_NO_VALUE;
    uint8_t swapped[8] = {};
    for (int64_t i = 0; i < tp_size_of(type); i++)
        swapped[i] = bytes[tp_size_of(type) - 1 - i];
    return tp_emit_bytes(b, type, swapped);
}

static tp_value load_global(tp_builder *b, const tp_type *type, const tp_global *global,
                            int64_t offset) {
    const tp_type *address = tp_basic(b->fn->ctx, TP_UNSAFE_POINTER);
    if (!global->read_only || !tp_is(type, TP_WORD_KINDS) ||
        !holds(tp_size_of(global->type), offset, type) ||
        global->relocs.count > MOST_RELOCS_SEARCHED)
        return TP_NO_VALUE;
    for (uint32_t i = global->relocs.count; i--;) {
        tp_reloc reloc = global->relocs.at[i];
        if (reloc.offset >= offset + tp_size_of(type) ||
            reloc.offset + tp_size_of(address) <= offset)
            continue;
        if (reloc.offset != offset || tp_size_of(type) != tp_size_of(address))
            return TP_NO_VALUE;
        tp_value target = tp_emit(b, reloc.op, address, NULL, 0, reloc.target);
        return tp_emit_bitcast(b, type, tp_emit_offset(b, address, target, reloc.addend));
    }
    uint8_t bytes[8] = {};
    for (int64_t i = 0; global->data && i < tp_size_of(type); i++)
        if ((uint64_t)(offset + i) < global->data->size)
            bytes[i] = ((const uint8_t *)global->data->bytes)[offset + i];
    return tp_word_load(TP_UINT64, bytes) ? load_bytes(b, type, bytes) : tp_emit_zero(b, type);
}

static tp_value fold_load(tp_builder *b, const tp_node *node) {
    const tp_func *fn = b->fn;
    RULE_IF(LOAD_STORED, LOAD(X, STORE(X, Y)), tp_same(tp_type_of(fn, y), node->type), y);
    tp_address address = tp_address_of(fn, node->args[0]);
    tp_node base = *tp_node_of(fn, address.base);
    tp_value constant = TP_NO_VALUE;
    if (base.op == TP_OP_GLOBAL_ADDR)
        constant = load_global(b, node->type, base.aux.global, address.offset);
    if (base.op == TP_OP_DATA_ADDR && holds(base.aux.blob->size, address.offset, node->type))
        constant =
            load_bytes(b, node->type, (const uint8_t *)base.aux.blob->bytes + address.offset);
    return constant.id ? TP_FIRE(LOAD_CONSTANT, constant) : TP_NO_VALUE;
}

static tp_value fold_bounds_check(tp_builder *b, const tp_node *node) {
    uint64_t mask = UINT64_MAX >> (64 - 8 * tp_size_of(tp_type_of(b->fn, node->args[0])));
    bool may_equal = node->aux.number != TP_PANIC_INDEX;
    RULE_IF(CHECK_PASSES, SAME(X, X, Z), may_equal, z);
    RULE_IF(CHECK_PASSES, SAME(INT(0), X, Z), may_equal, z);
    RULE_IF(CHECK_PASSES, SAME(C, D, Z),
            may_equal ? (c & mask) <= (d & mask) : (c & mask) < (d & mask), z);
    return TP_NO_VALUE;
}

static bool is_in_object(const tp_func *fn, tp_value pointer) {
    tp_address address = tp_address_of(fn, pointer);
    return tp_is_object(fn, address.base) && address.offset >= 0;
}

static tp_value fold_indirect_call(tp_builder *b, const tp_node *node) {
    const tp_func *fn = b->fn;
    tp_address code = tp_address_of(fn, node->args[0]);
    if (code.offset || tp_op_of(fn, code.base) != TP_OP_FUNC_ADDR)
        return TP_NO_VALUE;
    tp_aux callee = tp_node_of(fn, code.base)->aux;
    tp_signature signature = callee.func->signature;
    if (signature.param_count + 2 != node->arg_count ||
        !tp_same(callee.func->call_type, node->type))
        return TP_NO_VALUE;
    for (size_t i = 0; i < signature.param_count; i++)
        if (!tp_reads_back_as(tp_type_of(fn, node->args[i + 1]), signature.params[i].type))
            return TP_NO_VALUE;
    tp_value *args = tp_arena_copy(&b->arena, node->args + 1, node->arg_count - 1, sizeof *args);
    for (size_t i = 0; i < signature.param_count; i++)
        args[i] = tp_emit_bitcast(b, signature.params[i].type, args[i]);
    return TP_FIRE(DIRECT_CALL,
                   tp_emit(b, TP_OP_CALL, node->type, args, node->arg_count - 1, callee));
}

/* Z is mem. */
tp_value tp_fold_memory(tp_builder *b, const tp_node *node) {
    switch (node->op) {
    case TP_OP_OFF_PTR: return fold_offset(b, node);
    case TP_OP_LOAD: return fold_load(b, node);
    case TP_OP_CALL_INDIRECT: return fold_indirect_call(b, node);
    case TP_OP_BOUNDS_CHECK: return fold_bounds_check(b, node);
    case TP_OP_PTR_INDEX:
        RULE(OFFSET, SAME(X, C),
             tp_emit_offset(b, node->type, x, (int64_t)(c * tp_size_of(tp_elem_of(node->type)))));
        break;
    case TP_OP_STORE: RULE_IF(NO_BYTES, SAME(X, Y, Z), !tp_size_of(tp_type_of(b->fn, y)), z); break;
    case TP_OP_MOVE: RULE(NO_BYTES, SAME(X, Y, INT(0), Z), z); break;
    case TP_OP_CLEAR: RULE(NO_BYTES, SAME(X, INT(0), Z), z); break;
    case TP_OP_NIL_CHECK: RULE_IF(ADDRESS_NOT_NIL, SAME(X, Z), is_in_object(b->fn, x), z); break;
    case TP_OP_CHECK: RULE(CHECK_PASSES, SAME(INT(1), Z), z); break;
    default: break;
    }
    return TP_NO_VALUE;
}
