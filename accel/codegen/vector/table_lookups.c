/* Replaces a function of four bits by a lookup in a 16-lane vector. The table is the same function
 * of the 16 possible fields: a constant, or where a scale takes part, one vector for all the
 * lookups that share the scale. This is how 4-bit weights are decoded, whatever their encoding. */
#include "accel/codegen/vector/builder.h"

#include "ssa/array/build.h"
#include "ssa/core/cfg.h"
#include "ssa/core/eval.h"

enum { FIELD_BITS = 4, TABLE_LANES = 1 << FIELD_BITS, MIN_OP_COUNT = 3, MAX_OP_COUNT = 64 };

/* A value whose lanes depend only on a field of the first argument of `extraction`. */
typedef struct field_function {
    tp_value extraction;
    uint32_t op_count;
    tp_value table;
} field_function;

/* The position of the four bits of its first argument that a node depends on, or -1. */
static int find_field(const tp_func *fn, const tp_node *node) {
    if ((node->op != TP_OP_AND && node->op != TP_OP_SHL && node->op != TP_OP_SHR) ||
        tp_lanes_of(node->type, TP_INTEGER_KINDS) != TABLE_LANES ||
        tp_size_of(tp_leaf_of(node->type)) > 4)
        return -1;
    const tp_node *operand = tp_node_of(fn, tp_splat_of(fn, node->args[1]));
    uint64_t top = 8 * (uint64_t)tp_size_of(tp_leaf_of(node->type)) - FIELD_BITS;
    if (operand->op != TP_OP_CONST ||
        (node->op == TP_OP_AND ? operand->aux.bits >= TABLE_LANES : operand->aux.bits < top))
        return -1;
    return node->op == TP_OP_SHR ? (int)top : 0;
}

static field_function classify_node(const tp_func *fn, const field_function *functions,
                                    tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    field_function joined = {.op_count = 1};
    bool is_lanewise = tp_op_is(node->op, TP_ELEMENTWISE) || node->op == TP_OP_PERMUTE;
    for (uint32_t i = node->op == TP_OP_PERMUTE; is_lanewise && i < node->arg_count; i++) {
        field_function operand = functions[node->args[i].id];
        if (!operand.extraction.id) {
            is_lanewise = tp_splat_of(fn, node->args[i]).id;
            continue;
        }
        is_lanewise = !joined.extraction.id || joined.extraction.id == operand.extraction.id;
        joined.extraction = operand.extraction;
        joined.op_count = (uint32_t)tp_max(joined.op_count, operand.op_count + 1);
    }
    if (is_lanewise && joined.extraction.id && joined.op_count <= MAX_OP_COUNT)
        return joined;
    return (field_function){find_field(fn, node) < 0 ? TP_NO_VALUE : value, .op_count = 1};
}

/* Each table is built right before the value that it stands for, and so dominates that one's users.
 */
static tp_value build_table(tp_vector_builder *vb, field_function *functions, tp_value value) {
    field_function *function = &functions[value.id];
    if (!function->extraction.id || function->table.id)
        return function->table.id ? function->table : value;
    tp_node node = *tp_node_of(vb->fn, value);
    bool is_extraction = function->extraction.id == value.id;
    tp_value args[3];
    for (uint32_t i = 0; i < node.arg_count; i++)
        args[i] = is_extraction || (node.op == TP_OP_PERMUTE && !i)
                      ? node.args[i]
                      : build_table(vb, functions, node.args[i]);
    tp_edit_before(vb->b, value);
    if (is_extraction)
        args[0] = tp_lower_immediate(
            vb, TP_OP_SHL, tp_build_lane_indices(vb, tp_leaf_of(node.type), TABLE_LANES, 0),
            find_field(vb->fn, &node));
    return function->table = tp_build(vb->b, node.op, node.type, args, node.arg_count, node.aux);
}

static tp_value build_lookup(tp_vector_builder *vb, field_function *functions, tp_value value) {
    tp_value table = build_table(vb, functions, value);
    tp_node extraction = *tp_node_of(vb->fn, functions[value.id].extraction);
    tp_edit_before(vb->b, value);
    tp_value indices =
        tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT32), extraction.args[0]);
    indices = tp_lower_immediate(vb, TP_OP_SHR, indices, find_field(vb->fn, &extraction));
    return tp_build_binary(vb->b, TP_OP_PERMUTE, table, indices);
}

bool tp_form_table_lookups(tp_lowering *lowering, tp_func *fn) {
    if (!lowering->target->has_permute || lowering->target->vector_bytes < 4 * TABLE_LANES)
        return false;
    TP_SCRATCH(arena, &fn->ctx->heap);
    field_function *functions = TP_NEW(&arena, field_function, fn->node_count);
    TP_VEC(tp_value) roots = {};
    bool *is_root = TP_NEW(&arena, bool, fn->node_count);
    const tp_cfg *cfg = tp_cfg_new(fn, &arena);
    for (uint32_t b = 0; b < cfg->count; b++) {
        TP_EACH_VALUE(value, fn, cfg->order[b]) {
            functions[value.id] = classify_node(fn, functions, value);
            const tp_node *node = tp_node_of(fn, value);
            for (uint32_t i = 0; i < node->arg_count; i++) {
                tp_value arg = node->args[i];
                const tp_type *type = tp_type_of(fn, arg);
                if (functions[arg.id].op_count < MIN_OP_COUNT || is_root[arg.id] ||
                    functions[arg.id].extraction.id == functions[value.id].extraction.id ||
                    !tp_lanes_of(type, TP_NUMBER_KINDS) || tp_size_of(type) != 4 * TABLE_LANES)
                    continue;
                is_root[arg.id] = true;
                TP_PUSH(&arena, &roots, arg);
            }
        }
    }
    TP_EDITOR(editor, fn);
    tp_vector_builder vb = {lowering, fn->ctx, fn, &editor};
    tp_value *lookups = TP_NEW(&arena, tp_value, roots.count);
    for (uint32_t i = 0; i < roots.count; i++)
        lookups[i] = build_lookup(&vb, functions, roots.at[i]);
    for (uint32_t i = 0; i < roots.count; i++)
        tp_node_reset(fn, roots.at[i], TP_OP_COPY, &lookups[i], 1, TP_NO_AUX);
    return roots.count;
}
