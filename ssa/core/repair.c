/* Restoring SSA form after edits. The definitions of one value are a variable, as are all the
 * values of mem. Uses are resolved within each block first, and then across blocks one variable at
 * a time, with a phi at each join that is reached. The caller removes the trivial phis. */
#include "ssa/core/edit.h"

typedef struct variable {
    TP_VEC(tp_value) definitions; /* in order within each block */
    TP_VEC(tp_use) exposed_uses;  /* `block` is where the variable is read, before any definition */
} variable;

/* The values of one variable at the start and end of a block, where they are known. */
typedef struct block_values {
    uint32_t variable_id;
    tp_value at_start, at_end;
} block_values;

typedef struct repair {
    tp_builder *b;
    tp_func *fn;
    uint32_t *variable_ids; /* by value, or 0 */
    variable *variables;    /* by the id of the original value */
    block_values *blocks;
    uint32_t variable_id; /* that is being resolved */
} repair;

static tp_value *get_operand(const repair *r, tp_use use, tp_block control_block) {
    return use.user.id ? &tp_node_of(r->fn, use.user)->args[use.index]
                       : &tp_block_of(r->fn, control_block)->control;
}

static void resolve_in_block(repair *r, tp_use use) {
    tp_value *operand = get_operand(r, use, use.block);
    if (!r->variable_ids[operand->id])
        return;
    variable *v = &r->variables[r->variable_ids[operand->id]];
    tp_value last =
        v->definitions.count ? v->definitions.at[v->definitions.count - 1] : TP_NO_VALUE;
    if (tp_node_of(r->fn, last)->block.id == use.block.id)
        *operand = last;
    else
        TP_PUSH(&r->b->arena, &v->exposed_uses, use);
}

static void scan_block(repair *r, tp_block block) {
    const tp_func *fn = r->fn;
    TP_EACH_VALUE(value, fn, block) {
        const tp_node *node = tp_node_of(fn, value);
        for (uint32_t i = 0; node->op != TP_OP_PHI && i < node->arg_count; i++)
            resolve_in_block(r, (tp_use){block, value, i});
        if (r->variable_ids[value.id])
            TP_PUSH(&r->b->arena, &r->variables[r->variable_ids[value.id]].definitions, value);
    }
    resolve_in_block(r, (tp_use){.block = block});
    for (uint32_t i = 0; i < tp_block_of(fn, block)->succ_count; i++) {
        tp_edge edge = tp_block_of(fn, block)->succs[i];
        TP_EACH_PHI(phi, fn, edge.block)
            resolve_in_block(r, (tp_use){block, phi, edge.index});
    }
}

static block_values *get_block_values(const repair *r, tp_block block) {
    block_values *values = &r->blocks[block.id];
    if (values->variable_id != r->variable_id)
        *values = (block_values){.variable_id = r->variable_id};
    return values;
}

/* Its arguments are added to the uses that are still to be resolved. */
static tp_value add_phi(repair *r, tp_block block, const tp_type *type) {
    const tp_block_data *data = tp_block_of(r->fn, block);
    tp_value phi =
        tp_node_add(r->fn, TP_OP_PHI, type, NULL, data->preds.count, TP_NO_AUX, TP_NO_POS);
    tp_node_link(r->fn, phi, block, TP_NO_VALUE);
    for (uint32_t i = 0; i < data->preds.count; i++)
        TP_PUSH(&r->b->arena, &r->variables[r->variable_id].exposed_uses,
                {data->preds.at[i].block, phi, i});
    return phi;
}

static tp_value read_at_start(repair *r, tp_block start) {
    const tp_type *type = tp_type_of(r->fn, (tp_value){r->variable_id});
    tp_block top = start;
    tp_value value;
    while (!(value = get_block_values(r, top)->at_start).id) {
        const tp_block_data *data = tp_block_of(r->fn, top);
        if (data->preds.count != 1) {
            tp_edit_at_end(r->b, TP_ENTRY);
            value = data->preds.count ? add_phi(r, top, type) : tp_edit_get_zero(r->b, type);
            break;
        }
        if ((value = get_block_values(r, data->preds.at[0].block)->at_end).id)
            break;
        top = data->preds.at[0].block;
    }
    for (; start.id != top.id; start = tp_block_of(r->fn, start)->preds.at[0].block)
        get_block_values(r, start)->at_start = value;
    return get_block_values(r, top)->at_start = value;
}

static void resolve_variable(repair *r) {
    const variable *v = &r->variables[r->variable_id];
    TP_EACH(definition, v->definitions)
        get_block_values(r, tp_node_of(r->fn, *definition)->block)->at_end = *definition;
    for (size_t i = 0; i < v->exposed_uses.count; i++) {
        tp_use use = v->exposed_uses.at[i];
        tp_value value = tp_op_of(r->fn, use.user) == TP_OP_PHI
                             ? get_block_values(r, use.block)->at_end
                             : TP_NO_VALUE;
        value = value.id ? value : read_at_start(r, use.block);
        *get_operand(r, use, use.block) = value;
    }
}

void tp_repair_ssa(tp_builder *b) {
    tp_func *fn = b->fn;
    uint32_t value_count = fn->node_count;
    TP_EXTEND(&b->arena, &b->edit->value_origins, value_count);
    repair r = {b, fn, b->edit->value_origins.at, TP_NEW(&b->arena, variable, value_count),
                .blocks = TP_NEW(&b->arena, block_values, fn->block_count)};
    for (tp_value value = {1}; value.id < value_count; value.id++)
        if (tp_type_of(fn, value) && tp_is_mem(tp_type_of(fn, value)))
            r.variable_ids[value.id] = b->init_mem.id;
    TP_EACH_BLOCK(block, fn)
        scan_block(&r, block);
    for (r.variable_id = 1; r.variable_id < value_count; r.variable_id++)
        resolve_variable(&r);
}
