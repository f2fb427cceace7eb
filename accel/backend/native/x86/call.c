/* Calls between functions, from both sides.
 *
 * An aggregate in memory is passed by address, and so is the storage for such a result, after the
 * arguments. A function with buffers takes two arrays of addresses. A callee that fails sets the
 * call's `panic` and returns, and its caller tests that. */
#include "accel/backend/native/x86/select.h"

static const tp_x86_shape word = {TP_UINT64, 1};

tp_callee tp_x86_get_callee(tp_selector *s, const tp_func *fn) {
    const tp_symbol *symbol = &s->unit->symbols.at[fn->index];
    s->uses_context |= symbol->uses_context;
    s->needs_stack_bounds |= symbol->needs_stack_bounds;
    return fn->native ? tp_x86_import(s, fn->native, fn->name)
                      : (tp_callee){TP_MEMORY_FUNCTION, .displacement = (int32_t)fn->index};
}

/* `type` is that of the results, which end in mem. */
static void call_with_results(tp_selector *s, tp_callee callee, tp_leaves args, const tp_type *type,
                              const tp_vreg *result_addresses, tp_handle *results) {
    uint32_t count = tp_arity_of(type) - 1;
    tp_leaves returned = {};
    for (uint32_t i = 0; i < count; i++) {
        const tp_type *member = tp_member_of(type, i);
        if (!tp_x86_is_in_memory(s, member)) {
            tp_x86_flatten(s, member, 0, &returned);
            continue;
        }
        results[i] =
            result_addresses ? result_addresses[i] : tp_x86_allocate_local(s, tp_size_of(member));
        tp_x86_push_leaf(s, &args, TP_UINT64, results[i]);
    }
    tp_x86_call(s, callee, args, returned);
    const tp_leaf *cursor = returned.at;
    for (uint32_t i = 0; i < count; i++)
        if (!tp_x86_is_in_memory(s, tp_member_of(type, i)))
            results[i] = tp_x86_unflatten(s, tp_member_of(type, i), &cursor);
}

static void call_with_buffers(tp_selector *s, const tp_func *fn, const tp_handle *args,
                              tp_handle *results) {
    tp_signature signature = fn->signature;
    size_t count = signature.param_count + signature.result_count;
    tp_vreg addresses = tp_x86_allocate_local(s, 8 * (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        bool is_result = i >= signature.param_count;
        const tp_type *type = is_result ? signature.results[i - signature.param_count].type
                                        : signature.params[i].type;
        bool needs_local = is_result || !tp_x86_is_in_memory(s, type);
        tp_vreg buffer = needs_local ? tp_x86_allocate_local(s, tp_size_of(type)) : args[i];
        if (is_result)
            results[i - signature.param_count] = buffer;
        else if (needs_local)
            tp_x86_store_value(s, type, buffer, args[i]);
        tp_x86_store(s, word,
                     tp_x86_get_address(s, tp_x86_add_offset(s, addresses, 8 * (int64_t)i)),
                     buffer);
    }
    TP_X86_CALL(s, tp_x86_get_callee(s, fn), addresses,
                tp_x86_add_offset(s, addresses, 8 * (int64_t)signature.param_count));
    for (size_t i = 0; i < signature.result_count; i++)
        results[i] = tp_x86_load_value(s, signature.results[i].type, results[i], true);
}

void tp_x86_call_function(tp_selector *s, const tp_func *fn, const tp_handle *args,
                          const tp_vreg *result_addresses, tp_handle *results) {
    if (fn->flags & TP_FUNC_BUFFERS) {
        call_with_buffers(s, fn, args, results);
        return;
    }
    tp_leaves leaves = {};
    if (fn->native && fn->flags & TP_FUNC_TAKES_CALL)
        tp_x86_push_leaf(s, &leaves, TP_UINT64, tp_x86_take_address(s, tp_x86_context_field(s, 0)));
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_x86_flatten(s, fn->signature.params[i].type, args[i], &leaves);
    call_with_results(s, tp_x86_get_callee(s, fn), leaves, fn->call_type, result_addresses,
                      results);
}

void tp_x86_propagate_panic(tp_selector *s) {
    tp_x86_add_instruction(s, TP_X86_PROPAGATE, 0, TP_HAS_EFFECT);
    s->can_fail = s->uses_context = true;
}

void tp_x86_receive_parameters(tp_selector *s, const tp_func *fn) {
    tp_signature signature = fn->signature;
    tp_leaves leaves = {};
    if (fn->flags & TP_FUNC_BUFFERS) {
        s->parameters = TP_NEW(s->m->arena, tp_handle, 2);
        tp_leaf arrays[] = {{0, word}, {0, word}};
        tp_x86_receive(s, (tp_leaves){arrays, .count = 2});
        s->parameters[0] = arrays[0].vreg;
        s->parameters[1] = arrays[1].vreg;
        return;
    }
    for (size_t i = 0; i < signature.param_count; i++)
        tp_x86_flatten(s, signature.params[i].type, 0, &leaves);
    for (size_t i = 0; i < signature.result_count; i++)
        if (tp_x86_is_in_memory(s, signature.results[i].type))
            tp_x86_push_leaf(s, &leaves, TP_UINT64, 0);
    tp_x86_receive(s, leaves);
    s->parameters = TP_NEW(s->m->arena, tp_handle, signature.param_count + signature.result_count);
    s->result_addresses = s->parameters + signature.param_count;
    const tp_leaf *cursor = leaves.at;
    for (size_t i = 0; i < signature.param_count; i++)
        s->parameters[i] = tp_x86_unflatten(s, signature.params[i].type, &cursor);
    for (size_t i = 0; i < signature.result_count; i++)
        if (tp_x86_is_in_memory(s, signature.results[i].type))
            s->result_addresses[i] = cursor++->vreg;
}

void tp_x86_return_results(tp_selector *s, const tp_func *fn, const tp_handle *results) {
    tp_leaves leaves = {};
    for (size_t i = 0; !(fn->flags & TP_FUNC_BUFFERS) && i < fn->signature.result_count; i++) {
        const tp_type *type = fn->signature.results[i].type;
        if (!tp_x86_is_in_memory(s, type))
            tp_x86_flatten(s, type, results[i], &leaves);
        else if (results[i] != s->result_addresses[i])
            tp_x86_store_value(s, type, s->result_addresses[i], results[i]);
    }
    tp_x86_return(s, leaves);
}

/* A pointer into this unit skips the prefix that sets the context register for callers in C. */
static tp_vreg skip_pointer_prefix(tp_selector *s, tp_vreg pointer) {
    tp_native_unit *unit = s->unit;
    if (!unit->code_size_offset)
        unit->code_size_offset = 1 + tp_unit_reserve_pool(unit, 8, 8);
    tp_vreg size = tp_x86_invariant_load(s, TP_MEMORY_POOL, (int32_t)unit->code_size_offset - 1);
    tp_vreg offset =
        tp_x86_arithmetic(s, TP_X86_SUB, 8, pointer, tp_x86_address_constant(s, TP_MEMORY_CODE, 0));
    tp_vreg body =
        tp_x86_arithmetic(s, TP_X86_ADD, 8, pointer, tp_x86_integer(s, TP_POINTER_PREFIX_SIZE));
    return tp_x86_choose(s, tp_x86_compare(s, TP_OP_LESS, TP_UINT64, offset, size), body, pointer);
}

static void call_indirectly(tp_selector *s, const tp_node *node, tp_handle *results) {
    tp_leaves args = {};
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        tp_x86_flatten(s, tp_type_of(s->fn, node->args[i]), tp_x86_arg(s, node, i), &args);
    tp_vreg target = tp_x86_arg(s, node, 0);
    if (s->unit->has_callbacks && tp_is_c_call(s->fn, node))
        target = skip_pointer_prefix(s, target);
    call_with_results(s, (tp_callee){.address = target}, args, node->type, NULL, results);
}

/* Returns the panic as TryCall's results, and clears it unless it is fatal. */
static void catch_panic(tp_selector *s, tp_handle results[4]) {
    static const int32_t fields[] = {TP_CALL_FIELD(panic), TP_CALL_FIELD(x), TP_CALL_FIELD(y),
                                     TP_CALL_FIELD(position)};
    tp_vreg zero = tp_x86_integer(s, 0);
    for (size_t i = 0; i < TP_LENGTH(fields); i++) {
        results[i] = tp_x86_load(s, word, tp_x86_context_field(s, fields[i]));
        if (i)
            results[i] = tp_x86_choose(s, tp_x86_compare(s, TP_OP_NEQ, TP_INT64, results[0], zero),
                                       results[i], zero);
    }
    tp_vreg kind = tp_x86_with_immediate(s, TP_X86_AND_IMM, 8, results[0], ~TP_PANIC_UNSIGNED);
    tp_x86_condition is_caught =
        tp_x86_compare(s, TP_OP_LESS, TP_INT64, kind, tp_x86_integer(s, TP_PANIC_FATAL));
    tp_x86_store(s, word, tp_x86_context_field(s, fields[0]),
                 tp_x86_choose(s, is_caught, zero, results[0]));
}

static bool has_array(const tp_selector *s, const tp_node *node) {
    bool found = false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        found |= tp_is_array(tp_type_of(s->fn, node->args[i]));
    for (uint32_t i = 0; i < tp_arity_of(node->type); i++)
        found |= tp_is_array(tp_member_of(node->type, i));
    return found;
}

static const tp_handle *get_arguments(tp_selector *s, const tp_node *node) {
    tp_handle *args = tp_arena_take(s->m->arena, node->arg_count, sizeof *args);
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = tp_x86_arg(s, node, i);
    return args;
}

tp_handle tp_x86_select_call(tp_selector *s, tp_value value) {
    const tp_node *node = tp_node_of(s->fn, value);
    const tp_func *callee = tp_callee_of(node);
    uint32_t count = tp_arity_of(node->type), flags = callee ? callee->flags : 0;
    if (!(flags & TP_FUNC_BUFFERS) && s->has_vectors != !!(flags & TP_FUNC_KERNEL) &&
        has_array(s, node))
        tp_x86_reject(s, value, "only kernels pass each other vectors");
    tp_handle *results = TP_NEW(s->m->arena, tp_handle, count);
    if (callee)
        tp_x86_call_function(s, callee, get_arguments(s, node), NULL, results);
    else
        call_indirectly(s, node, results);
    if (s->is_tail_call) {
        s->can_fail |= !callee || s->unit->symbols.at[callee->index].can_fail;
        return 0;
    }
    if (node->op == TP_OP_TRY_CALL)
        catch_panic(s, results);
    /* A C function may call back one that fails. */
    if (!callee || s->unit->symbols.at[callee->index].can_fail ||
        (callee->native && s->unit->has_callbacks && !s->has_vectors))
        tp_x86_propagate_panic(s);
    tp_handle whole = tp_x86_reserve_parts(s, count);
    memcpy(s->parts.at + whole, results, count * sizeof *results);
    return whole;
}

/* The task's arguments are passed in a local, each leaf at a multiple of 8 bytes. */
void tp_x86_select_parallel(tp_selector *s, tp_value value) {
    tp_native_unit *unit = s->unit;
    const tp_node *node = tp_node_of(s->fn, value);
    const tp_func *task = node->aux.func;
    const tp_symbol *known = &unit->symbols.at[task->index];
    if (known->can_fail || known->is_parallel || known->has_buffers)
        tp_x86_reject(s, value, "its function can fail, has buffers or is parallel itself");
    if (!known->task) {
        uint32_t symbol = tp_unit_add_symbol(unit, task, TP_SYMBOL_TASK);
        unit->symbols.at[task->index].task = symbol;
    }
    tp_leaves leaves = {};
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        tp_x86_flatten(s, tp_type_of(s->fn, node->args[i]), tp_x86_arg(s, node, i), &leaves);
    int64_t size = 0, offset = 0;
    TP_EACH(leaf, leaves)
        size += tp_leaf_get_slot_size(leaf);
    tp_vreg shared = tp_x86_allocate_local(s, size);
    TP_EACH(leaf, leaves) {
        tp_x86_store(s, leaf->shape, tp_address_offset(tp_x86_get_address(s, shared), offset),
                     leaf->vreg);
        offset += tp_leaf_get_slot_size(leaf);
    }
    tp_vreg code =
        tp_x86_address_constant(s, TP_MEMORY_FUNCTION, (int32_t)unit->symbols.at[task->index].task);
    TP_X86_CALL(s, ((tp_callee){TP_MEMORY_CONTEXT, .displacement = TP_CALL_FIELD(parallel)}),
                tp_x86_take_address(s, tp_x86_context_field(s, 0)), code, shared,
                tp_x86_arg(s, node, 0));
}
