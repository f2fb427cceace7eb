/* Defining custom ops, and typing their values. */
#include "ssa/core/custom_op.h"

enum { MAX_NAME_LENGTH = 64 };

struct tp_custom_ops {
    TP_VEC(tp_op_definition *) definitions; /* from TP_OP_COUNT on */
    tp_map ops;                             /* by name */
};

const tp_op_definition *tp_get_op_definition(const tp_context *ctx, tp_op op) {
    uint32_t index = (uint32_t)op - TP_OP_COUNT;
    return ctx && ctx->custom_ops && index < ctx->custom_ops->definitions.count
               ? ctx->custom_ops->definitions.at[index]
               : NULL;
}

tp_op tp_find_op(const tp_context *ctx, const char *name) {
    if (!ctx || !name)
        return TP_OP_INVALID;
    for (tp_op op = 1; op < TP_OP_COUNT; op++)
        if (tp_ops[op].text[0] == *name && !strcmp(tp_ops[op].text, name) && !tp_is_custom_row(op))
            return op;
    const tp_map_entry *entry =
        ctx->custom_ops ? tp_map_find(&ctx->custom_ops->ops, name, strlen(name)) : NULL;
    return entry ? (tp_op)entry->number : TP_OP_INVALID;
}

static const char *find_definition_fault(const tp_context *ctx, const tp_op_definition *op) {
    constexpr uint32_t all_flags =
        TP_CUSTOM_READS | TP_CUSTOM_WRITES | TP_CUSTOM_COMMUTATIVE | TP_CUSTOM_IMMEDIATE;
    size_t length = tp_bare_name_length(op->name);
    if (!length || op->name[length] || length > MAX_NAME_LENGTH)
        return "`name` must be 1 to 64 letters, digits, '_', '.' and '$'";
    if (tp_find_op(ctx, op->name))
        return "the name is taken";
    if (op->flags & ~all_flags)
        return "`flags` has an unknown bit";
    if (op->arity < -1 || (op->flags & TP_CUSTOM_COMMUTATIVE && op->arity < 2))
        return "`arity` must be at least -1, and at least 2 for a commutative op";
    if (op->result_count > TP_MAX_CUSTOM_RESULTS ||
        (!op->result_count && !(op->flags & TP_CUSTOM_WRITES)))
        return "`result_count` must be at most 16, and at least 1 unless the op writes";
    if (!op->evaluate && !op->expand)
        return "`evaluate` and `expand` are both NULL";
    if (ctx->custom_ops && TP_OP_COUNT + ctx->custom_ops->definitions.count == TP_OP_LIMIT)
        return "the context already has TP_OP_LIMIT ops";
    return NULL;
}

tp_op tp_define_op(tp_context *ctx, const tp_op_definition *definition) {
    if (!ctx)
        return TP_OP_INVALID;
    TP_GUARD(ctx, TP_OP_INVALID);
    bool has_name = definition && definition->name;
    const char *fault = has_name ? find_definition_fault(ctx, definition) : "it has no name";
    if (fault) {
        tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "cannot define the op \"%s\": %s",
                 has_name ? definition->name : "", fault);
        return TP_OP_INVALID;
    }
    struct tp_custom_ops *table = ctx->custom_ops ?: TP_NEW(&ctx->arena, struct tp_custom_ops, 1);
    ctx->custom_ops = table;
    tp_op_definition *copy = TP_COPY(&ctx->arena, definition, 1);
    tp_map_entry *entry =
        tp_map_entry_for(&table->ops, &ctx->arena, copy->name, strlen(copy->name));
    copy->name = entry->key;
    TP_PUSH(&ctx->arena, &table->definitions, copy);
    entry->number = TP_OP_COUNT + table->definitions.count - 1;
    return (tp_op)entry->number;
}

const char *tp_get_op_text(const tp_context *ctx, const tp_node *node) {
    const tp_op_definition *definition = tp_get_definition(ctx, node);
    return definition ? definition->name : tp_ops[node->op].text;
}

static tp_op choose_row(const tp_op_definition *definition) {
    return definition->flags & TP_CUSTOM_WRITES  ? TP_OP_CUSTOM_WRITE
           : definition->flags & TP_CUSTOM_READS ? TP_OP_CUSTOM_READ
                                                 : TP_OP_CUSTOM;
}

const char *tp_encode_op(tp_context *ctx, tp_node *node) {
    if ((uint32_t)node->op < TP_OP_COUNT)
        return NULL;
    const tp_op_definition *definition = tp_get_op_definition(ctx, node->op);
    if (!definition)
        return tp_arena_format(&ctx->report_arena, "%d is not a tp_op", (int)node->op);
    tp_aux aux = {.bits = node->aux.bits << TP_CUSTOM_OP_BITS | node->op};
    if (aux.number >> TP_CUSTOM_OP_BITS != node->aux.number)
        return tp_arena_format(&ctx->report_arena, "the immediate %lld of %s does not fit 48 bits",
                               (long long)node->aux.number, definition->name);
    node->op = choose_row(definition);
    node->aux = aux;
    return NULL;
}

/* Whether the value is of a results type, and not of its one result's or of mem. */
static bool has_results_type(const tp_op_definition *definition) {
    return definition->result_count + (definition->flags & TP_CUSTOM_WRITES ? 1 : 0) > 1;
}

tp_op_instance tp_make_op_instance(const tp_func *fn, const tp_node *node, tp_arena *arena) {
    const tp_op_definition *definition = tp_get_definition(fn->ctx, node);
    size_t arg_count = node->arg_count - (node->op != TP_OP_CUSTOM);
    const tp_type **types = TP_NEW(arena, const tp_type *, arg_count + definition->result_count);
    for (size_t i = 0; i < arg_count; i++)
        types[i] = tp_type_of(fn, node->args[i]);
    for (uint32_t i = 0; node->type && i < definition->result_count; i++) {
        if (!has_results_type(definition))
            types[arg_count] = node->type;
        else if (tp_kind_of(node->type) == TP_RESULTS && i < tp_arity_of(node->type))
            types[arg_count + i] = tp_member_of(node->type, i);
    }
    return (tp_op_instance){definition->state,
                            fn->ctx,
                            fn,
                            tp_get_public_aux(node).number,
                            TP_COPY(arena, node->args, arg_count),
                            types,
                            arg_count,
                            types + arg_count};
}

static const char *infer_types(const tp_op_definition *definition, const tp_op_instance *op,
                               const tp_type **result_types) {
    if (definition->infer_types) {
        TP_UNGUARDED(&op->ctx->heap);
        return definition->infer_types(op, result_types);
    }
    for (size_t i = 1; i < op->arg_count; i++)
        if (!tp_same(op->arg_types[i], op->arg_types[0]))
            return "its arguments must have one type";
    for (size_t i = 0; op->arg_count && i < definition->result_count; i++)
        result_types[i] = op->arg_types[0];
    return NULL;
}

static const char *check_operands(const tp_func *fn, const tp_op_definition *definition,
                                  const tp_op_instance *op) {
    if (definition->arity >= 0 && op->arg_count != (size_t)definition->arity)
        return tp_arena_format(&fn->module->arena, "it has %zu arguments besides mem, expected %d",
                               op->arg_count, definition->arity);
    if (op->immediate && !(definition->flags & TP_CUSTOM_IMMEDIATE))
        return "it takes no aux";
    for (size_t i = 0; i < op->arg_count; i++)
        if (!tp_is_storable(op->arg_types[i]))
            return "its arguments must be storable";
    if (definition->flags & TP_CUSTOM_COMMUTATIVE && !tp_same(op->arg_types[0], op->arg_types[1]))
        return "its first two arguments must have one type";
    return NULL;
}

const char *tp_check_custom_op(const tp_func *fn, tp_node *node) {
    tp_context *ctx = fn->ctx;
    const tp_op_definition *definition = tp_get_definition(ctx, node);
    if (!definition || choose_row(definition) != node->op)
        return "its aux names no op from tp_define_op";
    TP_SCRATCH(scratch, &ctx->heap);
    tp_op_instance op = tp_make_op_instance(fn, node, &scratch);
    size_t count = definition->result_count;
    const tp_type *members[TP_MAX_CUSTOM_RESULTS + 1];
    memcpy(members, op.result_types, count * sizeof *members);
    const char *fault =
        check_operands(fn, definition, &op) ?: infer_types(definition, &op, members);
    if (ctx->out_of_memory)
        tp_heap_fail(&ctx->heap);
    if (fault)
        return fault;
    for (size_t i = 0; i < count; i++)
        if (!members[i] || !tp_is_storable(members[i]))
            return tp_arena_format(&fn->module->arena, "result %zu has no storable type", i);
    if (node->op == TP_OP_CUSTOM_WRITE)
        members[count++] = tp_basic(ctx, TP_MEM);
    const tp_type *type = count > 1 ? tp_type_results(ctx, members, count) : members[0];
    node->type = node->type ?: type;
    return tp_same(node->type, type)
               ? NULL
               : tp_arena_format(&fn->module->arena, "its type is %s, expected %s",
                                 tp_type_string(ctx, node->type), tp_type_string(ctx, type));
}
