/* Variables, and the phis that merge them.
 *
 * After Braun and others, "Simple and Efficient Construction of Static Single Assignment Form": a
 * read searches back through the predecessors. Here the search keeps its own stack, and makes a phi
 * only where values differ or where it comes back to a block that it is still searching from. */
#include "ssa/core/builder.h"
#include "ssa/core/names.h"

struct tp_far_variable {
    uint64_t key;
    tp_value value;
};

/* A phi of a block that is not sealed. */
struct tp_waiting_phi {
    tp_variable variable;
    tp_value phi;
    uint32_t next;
};

/* A block whose predecessors are being searched; their values are in `found` from `first` on. */
struct tp_lookup {
    tp_block block;
    uint32_t first;
    uint32_t filled_phi_count; /* the builder's, when the search started */
};

#define SEARCHING UINT32_MAX

static struct tp_far_variable *probe(struct tp_far_variable *table, size_t capacity, uint64_t key) {
    size_t at = key * 0x9e3779b97f4a7c15 >> 32;
    while (table[at &= capacity - 1].key && table[at].key != key)
        at++;
    return &table[at];
}

static tp_value *far_slot(tp_builder *b, tp_block block, tp_variable variable) {
    if (2 * b->far_count >= b->far_capacity) {
        size_t capacity = b->far ? 4 * b->far_capacity : 256;
        struct tp_far_variable *table = tp_heap_alloc(b->arena.heap, capacity, sizeof *table);
        for (size_t i = 0; i < b->far_capacity; i++)
            if (b->far[i].key)
                *probe(table, capacity, b->far[i].key) = b->far[i];
        tp_heap_free(b->arena.heap, b->far);
        b->far = table;
        b->far_capacity = capacity;
    }
    uint64_t key = (uint64_t)variable.id << 32 | block.id;
    struct tp_far_variable *entry = probe(b->far, b->far_capacity, key);
    b->far_count += !entry->key;
    entry->key = key;
    return &entry->value;
}

/* Valid until the next call. */
static inline tp_value *slot_of(tp_builder *b, tp_block block, tp_variable variable) {
    return variable.id < TP_NEAR_VARIABLES ? &b->blocks.at[block.id].variables[variable.id]
                                           : far_slot(b, block, variable);
}

void tp_variable_set_name(tp_builder *b, tp_variable variable, const char *name) {
    TP_EXTEND(&b->arena, &b->variable_names, variable.id + 1);
    b->variable_names.at[variable.id] = name;
}

static inline void name_after_variable(tp_builder *b, tp_variable variable, tp_value value) {
    if (variable.id < b->variable_names.count && b->variable_names.at[variable.id])
        tp_add_value_name(b->fn, value, b->variable_names.at[variable.id]);
}

void tp_variable_write(tp_builder *b, tp_variable variable, tp_value value) {
    name_after_variable(b, variable, value);
    *slot_of(b, b->current, variable) = value;
}

static tp_value new_phi(tp_builder *b, tp_block block, tp_variable variable, const tp_value *args,
                        size_t count) {
    tp_value phi =
        tp_node_add(b->fn, TP_OP_PHI, b->variables.at[variable.id], args, count, TP_NO_AUX, b->pos);
    tp_node_link(b->fn, phi, block, TP_NO_VALUE);
    name_after_variable(b, variable, phi);
    b->filled_phi_count += count != 0;
    return phi;
}

static tp_value unset_value(tp_builder *b, tp_variable variable) {
    return variable.id ? tp_emit_zero(b, b->variables.at[variable.id]) : b->init_mem;
}

/* The value at the end of a block if that needs no search; otherwise none, and a search starts. */
static inline tp_value visit(tp_builder *b, tp_block block, tp_variable variable) {
    tp_value *slot = slot_of(b, block, variable);
    if (slot->id == SEARCHING)
        return *slot = new_phi(b, block, variable, NULL, 0);
    if (slot->id)
        return tp_shorten(b->fn, slot);
    tp_block_state *state = &b->blocks.at[block.id];
    if (!state->sealed) {
        *slot = new_phi(b, block, variable, NULL, 0);
        TP_PUSH(&b->arena, &b->waiting, {variable, *slot, state->waiting_phis});
        state->waiting_phis = b->waiting.count;
        return *slot;
    }
    /* A join whose arms both have the variable at hand needs no search. */
    const tp_block_data *data = tp_block_of(b->fn, block);
    if (data->preds.count == 2 && variable.id < TP_NEAR_VARIABLES) {
        tp_value args[] = {*slot_of(b, data->preds.at[0].block, variable),
                           *slot_of(b, data->preds.at[1].block, variable)};
        if (args[0].id && args[1].id && args[0].id != SEARCHING && args[1].id != SEARCHING)
            return *slot = tp_shorten(b->fn, &args[0]).id == tp_shorten(b->fn, &args[1]).id
                               ? args[0]
                               : new_phi(b, block, variable, args, 2);
    }
    slot->id = SEARCHING;
    TP_PUSH(&b->arena, &b->lookups, {block, b->found.count, b->filled_phi_count});
    return TP_NO_VALUE;
}

/* What the predecessors' values come to. `phi` is the one already made for them, or none. */
static inline tp_value merge(tp_builder *b, tp_block block, tp_variable variable, tp_value phi,
                             const tp_value *args, size_t count) {
    tp_value only = TP_NO_VALUE;
    for (size_t i = 0; i < count; i++) {
        if (args[i].id == phi.id || args[i].id == only.id)
            continue;
        if (!only.id) {
            only = args[i];
            continue;
        }
        if (!phi.id)
            return new_phi(b, block, variable, args, count);
        tp_node_reset(b->fn, phi, TP_OP_PHI, args, count, TP_NO_AUX);
        b->filled_phi_count++;
        return phi;
    }
    only = only.id ? tp_skip_copies(b->fn, only) : unset_value(b, variable);
    if (phi.id) {
        tp_node_forward(b->fn, phi, only.id == phi.id ? unset_value(b, variable) : only);
        b->has_copies = true;
    }
    return only;
}

static tp_value read_in(tp_builder *b, tp_block block, tp_variable variable) {
    tp_value value = visit(b, block, variable);
    while (b->lookups.count) {
        if (value.id)
            TP_PUSH(&b->arena, &b->found, value);
        struct tp_lookup top = b->lookups.at[b->lookups.count - 1];
        const tp_block_data *data = tp_block_of(b->fn, top.block);
        uint32_t done = b->found.count - top.first;
        if (done < data->preds.count) {
            value = visit(b, data->preds.at[done].block, variable);
            continue;
        }
        tp_value *slot = slot_of(b, top.block, variable);
        /* Only the phis that this search filled can use one that it made. */
        bool may_have_copies = b->has_copies || b->filled_phi_count != top.filled_phi_count;
        value = *slot = merge(b, top.block, variable, slot->id == SEARCHING ? TP_NO_VALUE : *slot,
                              done ? b->found.at + top.first : NULL, done);
        b->has_copies &= may_have_copies;
        b->found.count = top.first;
        b->lookups.count--;
    }
    return value;
}

tp_value tp_variable_read(tp_builder *b, tp_variable variable) {
    tp_value *slot = slot_of(b, b->current, variable);
    return slot->id ? tp_shorten(b->fn, slot) : read_in(b, b->current, variable);
}

/* Takes over what a sealed block's predecessors agree on, which saves most searches. */
void tp_variables_enter(tp_builder *b, tp_block block) {
    tp_block_state *state = &b->blocks.at[block.id];
    const tp_block_data *data = tp_block_of(b->fn, block);
    if (!state->sealed || !data->preds.count || data->preds.count > 2)
        return;
    const tp_value *first = b->blocks.at[data->preds.at[0].block.id].variables;
    const tp_value *last = b->blocks.at[data->preds.at[data->preds.count - 1].block.id].variables;
    tp_value agreed[TP_NEAR_VARIABLES];
    for (int i = 0; i < TP_NEAR_VARIABLES; i++)
        agreed[i].id = first[i].id == last[i].id ? first[i].id : 0;
    for (int i = 0; i < TP_NEAR_VARIABLES; i++)
        state->variables[i].id = state->variables[i].id ? state->variables[i].id : agreed[i].id;
}

void tp_variables_seal(tp_builder *b, tp_block block) {
    if (b->blocks.at[block.id].sealed)
        return;
    b->blocks.at[block.id].sealed = true;
    const tp_block_data *data = tp_block_of(b->fn, block);
    for (uint32_t next = b->blocks.at[block.id].waiting_phis; next;) {
        struct tp_waiting_phi waiting = b->waiting.at[next - 1];
        next = waiting.next;
        uint32_t first = b->found.count;
        TP_EACH(pred, data->preds)
            TP_PUSH(&b->arena, &b->found, read_in(b, pred->block, waiting.variable));
        merge(b, block, waiting.variable, waiting.phi,
              data->preds.count ? b->found.at + first : NULL, data->preds.count);
        b->found.count = first;
    }
}

tp_variable tp_builder_new_variable(tp_builder *b, const tp_type *type) {
    TP_BUILDER_GUARD(b, (tp_variable){});
    if (!type)
        return (tp_variable){tp_builder_missing(b).id};
    if (!tp_builder_is_outside_rule(b))
        return (tp_variable){};
    if (b->edit)
        return (tp_variable){
            tp_builder_misuse(b, "an editing builder has no variables; use tp_builder_redefine")
                .id};
    if (!tp_is_storable(type))
        return (tp_variable){tp_builder_misuse(b, "a variable's type must be storable").id};
    TP_PUSH(&b->arena, &b->variables, type);
    return (tp_variable){b->variables.count - 1};
}

static bool accepts_variable(tp_builder *b, tp_variable variable) {
    if (!variable.id)
        tp_builder_missing(b);
    else if (variable.id >= b->variables.count)
        tp_builder_misuse(b, "there is no variable %u", variable.id);
    else if (!b->current.id)
        tp_builder_misuse(b, "a variable is used after the end of a block");
    else
        return true;
    return false;
}

void tp_builder_name_variable(tp_builder *b, tp_variable variable, const char *name) {
    TP_BUILDER_GUARD(b);
    if (!variable.id || !name)
        tp_builder_missing(b);
    else if (variable.id >= b->variables.count)
        tp_builder_misuse(b, "there is no variable %u", variable.id);
    else if (*name)
        tp_variable_set_name(b, variable, tp_intern_name(b->fn->module, name));
}

void tp_builder_name_value(tp_builder *b, tp_value value, const char *name) {
    TP_BUILDER_GUARD(b);
    if (!value.id || !name)
        tp_builder_missing(b);
    else if (value.id >= b->fn->node_count)
        tp_builder_misuse(b, "there is no value v%u", value.id);
    else if (*name)
        tp_add_value_name(b->fn, value, tp_intern_name(b->fn->module, name));
}

/* Whether a variable can be reached with nothing to allocate or report, and so with no guard. */
static inline bool is_at_hand(const tp_builder *b, tp_variable variable) {
    return b && b->status == TP_OK && variable.id && variable.id < TP_NEAR_VARIABLES &&
           variable.id < b->variables.count && b->current.id;
}

static __attribute__((noinline)) void set_guarded(tp_builder *b, tp_variable variable,
                                                  tp_value value) {
    TP_BUILDER_GUARD(b);
    if (!accepts_variable(b, variable) || !tp_builder_accepts(b, &value))
        return;
    const tp_type *wanted = b->variables.at[variable.id], *given = tp_type_of(b->fn, value);
    if (tp_same(wanted, given))
        tp_variable_write(b, variable, value);
    else
        tp_builder_misuse(b, "a variable of type %s cannot be set to a value of type %s",
                          tp_type_string(b->fn->ctx, wanted), tp_type_string(b->fn->ctx, given));
}

void tp_build_set(tp_builder *b, tp_variable variable, tp_value value) {
    if (is_at_hand(b, variable) && value.id < b->fn->node_count && tp_is_available(b, value) &&
        tp_same(tp_type_of(b->fn, value), b->variables.at[variable.id]) && !b->variable_names.count)
        *slot_of(b, b->current, variable) = value;
    else
        set_guarded(b, variable, value);
}

static __attribute__((noinline)) tp_value get_guarded(tp_builder *b, tp_variable variable) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    return accepts_variable(b, variable) ? tp_variable_read(b, variable) : TP_NO_VALUE;
}

tp_value tp_build_get(tp_builder *b, tp_variable variable) {
    if (is_at_hand(b, variable) && slot_of(b, b->current, variable)->id)
        return tp_shorten(b->fn, slot_of(b, b->current, variable));
    return get_guarded(b, variable);
}
