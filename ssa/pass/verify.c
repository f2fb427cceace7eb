/* The verifier. It stops at the first fault of a function, since later ones may only follow from
 * it. Blocks that cannot be reached need to be well typed, and no more. */
#include <tupelo/pass.h>

#include "ssa/core/cfg.h"
#include "ssa/core/typing.h"
#include "ssa/pass/pass.h"
#include "ssa/text/print.h"

typedef struct verifier {
    const tp_func *fn;
    const tp_cfg *cfg;
    bool *seen;         /* by value: it has been passed in its block */
    tp_value *last_mem; /* by block; none where paths with different ones meet without a phi */
} verifier;

static __attribute__((cold, format(printf, 3, 4))) tp_status value_fault(const tp_func *fn,
                                                                         tp_value value,
                                                                         const char *format, ...) {
    TP_TEXT(text, &fn->ctx->heap);
    tp_printer printer = {fn->ctx, &text, {.brief = true}, .status = TP_OK};
    tp_print_value(&printer, fn, value);
    tp_text_add(&text, ": ");
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    return tp_error(fn->ctx, TP_ERR_INPUT, tp_node_of(fn, value)->pos, "in %s: %s", fn->name,
                    text.at);
}

static tp_status block_fault(const tp_func *fn, tp_block block, const char *fault) {
    return tp_error(fn->ctx, TP_ERR_INPUT, tp_block_of(fn, block)->pos, "in %s: b%u %s", fn->name,
                    block.id, fault);
}

static bool is_live(const tp_func *fn, tp_value value) {
    return value.id < fn->node_count && tp_node_of(fn, value)->block.id;
}

static const char *edge_fault(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    for (uint32_t i = 0; i < data->succ_count; i++) {
        tp_edge edge = data->succs[i];
        const tp_block_data *to = tp_block_of(fn, edge.block);
        if (to->removed || edge.index >= to->preds.count ||
            to->preds.at[edge.index].block.id != block.id || to->preds.at[edge.index].index != i)
            return "has a successor that does not list it as a predecessor";
    }
    for (uint32_t i = 0; i < data->preds.count; i++) {
        tp_edge edge = data->preds.at[i];
        const tp_block_data *from = tp_block_of(fn, edge.block);
        if (from->removed || edge.index >= from->succ_count ||
            from->succs[edge.index].block.id != block.id || from->succs[edge.index].index != i)
            return "lists a predecessor that does not lead to it";
    }
    return block.id == TP_ENTRY.id && data->preds.count ? "is the entry, but has a predecessor"
                                                        : NULL;
}

static const char *describe_control(const tp_func *fn, const tp_node *control,
                                    const char *expected) {
    return tp_arena_format(&fn->module->arena, "has a control %s <%s>, expected %s",
                           tp_ops[control->op].text, tp_type_string(fn->ctx, control->type),
                           expected);
}

static const char *ending_fault(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    if (data->kind == TP_BLOCK_OPEN)
        return "has no end";
    bool is_table = data->kind == TP_BLOCK_JUMP_TABLE;
    uint32_t expected = data->kind == TP_BLOCK_IF ? 2 : is_table || data->kind == TP_BLOCK_PLAIN;
    if (is_table ? !data->succ_count : data->succ_count != expected)
        return tp_arena_format(&fn->module->arena, "has %u successors, expected %u%s",
                               data->succ_count, expected, is_table ? " or more" : "");
    if (data->kind == TP_BLOCK_PLAIN)
        return data->control.id ? "is Plain, but has a control" : NULL;
    if (!is_live(fn, data->control))
        return "has no control, or one that was removed";
    const tp_node *control = tp_node_of(fn, data->control);
    if (data->kind == TP_BLOCK_IF)
        return tp_kind_of(control->type) == TP_BOOL ? NULL
                                                    : describe_control(fn, control, "a bool");
    if (data->kind == TP_BLOCK_JUMP_TABLE)
        return tp_is(control->type, TP_UNSIGNED_KINDS)
                   ? NULL
                   : describe_control(fn, control, "an unsigned integer");
    if (data->kind == TP_BLOCK_EXIT)
        return control->op == TP_OP_PANIC && control->block.id == block.id
                   ? NULL
                   : describe_control(fn, control, "a Panic in the same block");
    return control->op == TP_OP_MAKE_RESULT && tp_same(control->type, tp_return_type(fn))
               ? NULL
               : describe_control(fn, control,
                                  tp_arena_format(&fn->module->arena, "MakeResult <%s>",
                                                  tp_type_string(fn->ctx, tp_return_type(fn))));
}

static const char *kernel_fault(const tp_func *fn, const tp_node *node) {
    if (tp_is_array(node->type) && !tp_lanes_of(node->type, TP_SCALAR_KINDS))
        return "an array in a kernel must be a vector";
    if (tp_op_is(node->op, TP_ARRAY_OP) &&
        (node->op != TP_OP_BROADCAST || tp_is_array(tp_type_of(fn, node->args[0]))))
        return "a kernel cannot hold this array op";
    return NULL;
}

static const char *placement_fault(const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    const tp_block_data *data = tp_block_of(fn, node->block);
    switch (node->op) {
    case TP_OP_PHI:
        if (node->previous.id && tp_op_of(fn, node->previous) != TP_OP_PHI)
            return "phis must come first in their block";
        return node->arg_count == data->preds.count
                   ? NULL
                   : tp_arena_format(
                         &fn->module->arena,
                         "it has %u arguments, expected %u: one argument for each predecessor",
                         node->arg_count, (uint32_t)data->preds.count);
    case TP_OP_ARG:
    case TP_OP_INIT_MEM:
    case TP_OP_LOCAL: return node->block.id == TP_ENTRY.id ? NULL : "it must be in the entry block";
    case TP_OP_PANIC:
        return data->kind == TP_BLOCK_EXIT && data->control.id == value.id
                   ? NULL
                   : "it must be the control of an Exit block";
    default: return NULL;
    }
}

static tp_status check_value(const tp_func *fn, tp_value value) {
    tp_node node = *tp_node_of(fn, value);
    for (uint32_t i = 0; i < node.arg_count; i++)
        if (!is_live(fn, node.args[i]))
            return value_fault(fn, value, "v%u is in no block", node.args[i].id);
    const char *fault = tp_node_fault(fn, &node);
    if (fault) {
        TP_TEXT(operands, &fn->ctx->heap);
        node.type = NULL;
        tp_describe_operands(&operands, fn, &node);
        return value_fault(fn, value, "%s; it is %s", fault, operands.at);
    }
    fault = placement_fault(fn, value);
    if (!fault && fn->flags & TP_FUNC_KERNEL)
        fault = kernel_fault(fn, &node);
    if (!fault && fn->flags & TP_FUNC_BUFFERS && tp_is_array_work(fn, &node))
        fault = "a function that has buffers computes on arrays only as a kernel's vectors";
    return fault ? value_fault(fn, value, "%s", fault) : TP_OK;
}

static bool reaches(const verifier *v, tp_value value, tp_block block) {
    tp_block home = tp_node_of(v->fn, value)->block;
    return home.id == block.id ? v->seen[value.id] : tp_dominates(v->cfg, home, block);
}

/* What made a mem: a call, for the SelectN of its mem. Arguments must dominate, or it may not end.
 */
static tp_value mem_source(const tp_func *fn, tp_value mem) {
    for (;;) {
        const tp_node *node = tp_node_of(fn, mem);
        if (node->op != TP_OP_COPY && node->op != TP_OP_SELECT_N && node->op != TP_OP_MAKE_RESULT)
            return mem;
        mem = tp_mem_arg(node);
    }
}

static tp_status stale_mem(const tp_func *fn, tp_value user, tp_value used, tp_value current) {
    if (!current.id)
        return value_fault(fn, user, "it uses v%u where no one mem is current", used.id);
    return value_fault(fn, user, "it uses v%u, but the current mem is that of v%u", used.id,
                       current.id);
}

static tp_value mem_on_entry(const verifier *v, tp_block block) {
    tp_value mem = TP_NO_VALUE;
    bool is_first = true;
    TP_EACH(pred, tp_block_of(v->fn, block)->preds) {
        if (!tp_is_reachable(v->cfg, pred->block) || tp_goes_back(v->cfg, pred->block, block))
            continue;
        if (!is_first && mem.id != v->last_mem[pred->block.id].id)
            return TP_NO_VALUE;
        mem = v->last_mem[pred->block.id];
        is_first = false;
    }
    return mem;
}

static tp_status check_flow(verifier *v, tp_block block) {
    const tp_func *fn = v->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    tp_value mem = mem_on_entry(v, block);
    bool has_own_mem = false;
    TP_EACH_VALUE(value, fn, block) {
        const tp_node *node = tp_node_of(fn, value);
        for (uint32_t i = 0; node->op != TP_OP_PHI && i < node->arg_count; i++)
            if (!reaches(v, node->args[i], block))
                return value_fault(fn, value, "v%u does not dominate it", node->args[i].id);
        v->seen[value.id] = true;
        if (node->op == TP_OP_INIT_MEM || (node->op == TP_OP_PHI && tp_is_mem(node->type))) {
            if (has_own_mem)
                return value_fault(fn, value, "its block already starts with a mem");
            has_own_mem = true;
            mem = value;
        }
        if (tp_op_is(node->op, TP_READS | TP_WRITES) &&
            mem_source(fn, tp_mem_arg(node)).id != mem.id)
            return stale_mem(fn, value, tp_mem_arg(node), mem);
        if (tp_op_is(node->op, TP_WRITES))
            mem = value;
    }
    v->last_mem[block.id] = mem;
    if (data->control.id && !reaches(v, data->control, block))
        return block_fault(fn, block, "has a control that does not dominate it");
    if (data->control.id && !tp_block_is_branch(data) && mem_source(fn, data->control).id != mem.id)
        return stale_mem(fn, data->control, tp_mem_arg(tp_node_of(fn, data->control)), mem);
    return TP_OK;
}

static tp_status check_incoming(verifier *v, tp_block block) {
    const tp_func *fn = v->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    bool merges_mem = false;
    TP_EACH_PHI(phi, fn, block) {
        merges_mem |= tp_is_mem(tp_type_of(fn, phi));
        for (uint32_t i = 0; i < data->preds.count; i++) {
            tp_block pred = data->preds.at[i].block;
            tp_value arg = tp_arg_of(fn, phi, i);
            if (!tp_is_reachable(v->cfg, pred))
                continue;
            if (!reaches(v, arg, pred))
                return value_fault(fn, phi, "v%u does not dominate b%u", arg.id, pred.id);
            if (tp_is_mem(tp_type_of(fn, phi)) && mem_source(fn, arg).id != v->last_mem[pred.id].id)
                return stale_mem(fn, phi, arg, v->last_mem[pred.id]);
        }
    }
    tp_value assumed = merges_mem ? TP_NO_VALUE : mem_on_entry(v, block);
    TP_EACH(pred, data->preds)
        if (assumed.id && v->last_mem[pred->block.id].id &&
            v->last_mem[pred->block.id].id != assumed.id)
            return block_fault(fn, block, "heads a loop that changes mem, but has no phi for it");
    return TP_OK;
}

tp_status tp_func_verify(const tp_func *fn) {
    if (!fn)
        return TP_ERR_USAGE;
    if (!tp_has_body(fn))
        return TP_OK;
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    tp_func_prefetch(fn);
    TP_EACH_BLOCK(block, fn) {
        const char *fault = edge_fault(fn, block);
        if (fault)
            return block_fault(fn, block, fault);
        TP_EACH_VALUE(value, fn, block)
            TP_TRY(check_value(fn, value));
        fault = ending_fault(fn, block);
        if (fault)
            return block_fault(fn, block, fault);
    }
    TP_SCRATCH(scratch, &fn->ctx->heap);
    verifier v = {fn, tp_cfg_new(fn, &scratch), TP_NEW(&scratch, bool, fn->node_count),
                  TP_NEW(&scratch, tp_value, fn->block_count)};
    for (uint32_t i = 0; i < v.cfg->count; i++)
        TP_TRY(check_flow(&v, v.cfg->order[i]));
    for (uint32_t i = 0; i < v.cfg->count; i++)
        TP_TRY(check_incoming(&v, v.cfg->order[i]));
    return TP_OK;
}

tp_status tp_module_verify(const tp_module *module) {
    if (!module)
        return TP_ERR_USAGE;
    tp_status first = TP_OK;
    TP_EACH(fn, module->funcs) {
        tp_status status = tp_func_verify(*fn);
        first = first == TP_OK ? status : first;
    }
    return first;
}
