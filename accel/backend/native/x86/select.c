/* Selecting the instructions for one value. */
#include "accel/backend/native/x86/select.h"
#include "accel/backend/idioms.h"

static const tp_x86_shape word = {TP_UINT64, 1};

void tp_x86_reject(tp_selector *s, tp_value value, const char *reason) {
    if (s->unit->status == TP_OK)
        s->unit->status = tp_reject_value(s->fn, value, reason);
}

static tp_kind get_argument_kind(const tp_selector *s, const tp_node *node, size_t index) {
    return tp_word_kind(tp_type_of(s->fn, node->args[index]));
}

static tp_vreg select_global(tp_selector *s, const tp_global *global) {
    tp_vreg globals = tp_x86_invariant_load(s, TP_MEMORY_CONTEXT, TP_CALL_FIELD(globals));
    return tp_x86_add_offset(s, globals, s->unit->global_offsets[global->index]);
}

static tp_vreg select_function_address(tp_selector *s, const tp_func *fn) {
    if (!fn->native || fn->flags & TP_FUNC_TAKES_CALL)
        return tp_x86_address_constant(s, TP_MEMORY_POINTER, (int32_t)fn->index);
    return tp_x86_invariant_load(s, TP_MEMORY_POOL,
                                 tp_x86_import(s, fn->native, fn->name).displacement);
}

static tp_handle select_leaf(tp_selector *s, const tp_node *node) {
    int64_t index = node->aux.number;
    switch (node->op) {
    case TP_OP_ARG:
        /* A result may be written over a donated argument before that has been read. */
        return s->fn->signature.params[index].donated_to && tp_x86_is_in_memory(s, node->type)
                   ? tp_x86_load_value(s, node->type, s->parameters[index], false)
                   : s->parameters[index];
    case TP_OP_CONST: return tp_x86_scalar_constant(s, tp_word_kind(node->type), node->aux.bits);
    case TP_OP_ZERO: return tp_x86_make_zero(s, node->type);
    case TP_OP_CONST_DATA: return tp_x86_make_constant(s, node->type, node->aux.blob);
    case TP_OP_DATA_ADDR: return tp_x86_blob_address(s, node->aux.blob);
    case TP_OP_GLOBAL_ADDR: return select_global(s, node->aux.global);
    case TP_OP_FUNC_ADDR: return select_function_address(s, node->aux.func);
    case TP_OP_LOCAL: return tp_x86_allocate_local(s, tp_size_of(tp_elem_of(node->type)));
    case TP_OP_ARG_ADDR:
    case TP_OP_RESULT_ADDR: {
        tp_vreg array = s->parameters[node->op == TP_OP_RESULT_ADDR];
        return tp_x86_load(s, word, tp_x86_get_address(s, tp_x86_add_offset(s, array, 8 * index)));
    }
    case TP_OP_WORKSPACE:
        return tp_x86_invariant_load(s, TP_MEMORY_CONTEXT, TP_CALL_FIELD(workspace));
    default: return 0;
    }
}

static tp_vreg select_conditional(tp_selector *s, const tp_node *node, const tp_vreg args[3]) {
    tp_value source = tp_match_truncation(s->fn, node);
    if (source.id)
        return tp_x86_unary(s, TP_X86_CVTTSD2SI, 16, s->handles[source.id]);
    tp_x86_shape shape = tp_type_get_shape(node->type);
    tp_op pick = tp_kind_is_real(shape.kind) ? tp_match_pick(s->fn, node) : TP_OP_INVALID;
    if (pick != TP_OP_INVALID)
        return tp_x86_pick(s, pick, shape, args[1], args[2]);
    return shape.lanes > 1 ? tp_x86_blend(s, shape, args[0], args[1], args[2])
                           : tp_x86_choose(s, tp_x86_test(s, args[0]), args[1], args[2]);
}

static tp_handle select_elementwise(tp_selector *s, tp_value value, const tp_node *node) {
    const tp_type *from = tp_type_of(s->fn, node->args[0]);
    tp_vreg args[3] = {};
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = tp_x86_arg(s, node, i);
    bool is_scalar = tp_is(node->type, TP_WORD_KINDS);
    if (is_scalar && node->op != TP_OP_COND_SELECT)
        return tp_x86_select_scalar(s, node->op, tp_word_kind(node->type), tp_word_kind(from),
                                    args);
    if (tp_x86_get_representation(s, node->type) == TP_AS_REGISTER &&
        tp_x86_get_representation(s, from) == TP_AS_REGISTER)
        return node->op == TP_OP_COND_SELECT
                   ? select_conditional(s, node, args)
                   : tp_x86_select_vector(s, node->op, tp_type_get_shape(node->type).kind,
                                          tp_type_get_shape(from), args);
    if (node->op == TP_OP_BITCAST)
        return tp_x86_bitcast_aggregate(s, node->type, from, args[0]);
    if (node->op == TP_OP_COND_SELECT && !tp_is_array(from))
        return tp_x86_choose_aggregate(s, node->type, args[0], args[1], args[2]);
    tp_x86_reject(s, value, "it has not been lowered");
    return 0;
}

static tp_handle make_parts(tp_selector *s, tp_handle first, tp_handle second) {
    tp_handle whole = tp_x86_reserve_parts(s, 2);
    s->parts.at[whole] = first;
    s->parts.at[whole + 1] = second;
    return whole;
}

static tp_handle select_pair(tp_selector *s, const tp_node *node) {
    tp_vreg args[3] = {}, results[2];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = tp_x86_arg(s, node, i);
    tp_x86_select_pair(s, node->op, get_argument_kind(s, node, 0), args, results);
    return make_parts(s, results[0], results[1]);
}

/* `fallback` where `value` is zero. */
static tp_vreg replace_zero(tp_selector *s, tp_vreg value, int64_t fallback) {
    int64_t constant;
    if (tp_x86_is_integer(s, value, &constant))
        return constant ? value : tp_x86_integer(s, fallback);
    tp_vreg zero = tp_x86_integer(s, 0), other = tp_x86_integer(s, fallback);
    return tp_x86_choose(s, tp_x86_compare(s, TP_OP_NEQ, TP_INT64, value, zero), value, other);
}

/* As tp_rt_raise. */
static void select_panic(tp_selector *s, const tp_node *node) {
    tp_x86_store(s, word, tp_x86_context_field(s, TP_CALL_FIELD(panic)),
                 replace_zero(s, tp_x86_arg(s, node, 0), TP_PANIC_VALUE));
    tp_x86_store(s, word, tp_x86_context_field(s, TP_CALL_FIELD(x)), tp_x86_arg(s, node, 1));
    tp_x86_store(s, word, tp_x86_context_field(s, TP_CALL_FIELD(y)), tp_x86_arg(s, node, 2));
    tp_x86_store(s, word, tp_x86_context_field(s, TP_CALL_FIELD(position)),
                 replace_zero(s, tp_x86_arg(s, node, 3), node->pos.id));
}

void tp_x86_poll(tp_selector *s) {
    tp_vreg deadline = tp_x86_load(s, word, tp_x86_context_field(s, TP_CALL_FIELD(deadline)));
    tp_x86_info(s, deadline)->has_one_use = true;
    tp_x86_trap(s, tp_x86_compare(s, TP_OP_LESS, TP_INT64, deadline, tp_x86_integer(s, 0)),
                TP_PANIC_CANCELLED);
}

/* The ops that read or write memory, other than calls and those on vectors. */
static tp_handle select_effect(tp_selector *s, const tp_node *node) {
    tp_vreg first = tp_x86_arg(s, node, 0);
    switch (node->op) {
    case TP_OP_LOAD: return tp_x86_load_value(s, node->type, first, false);
    case TP_OP_STORE:
        tp_x86_store_value(s, tp_type_of(s->fn, node->args[1]), first, tp_x86_arg(s, node, 1));
        break;
    case TP_OP_MOVE:
        tp_x86_copy_memory(s, first, tp_x86_arg(s, node, 1), tp_x86_arg(s, node, 2));
        break;
    case TP_OP_CLEAR: tp_x86_clear_memory(s, first, tp_x86_arg(s, node, 1)); break;
    case TP_OP_ALLOC:
        return make_parts(
            s, tp_x86_select_alloc(s, first, node->arg_count == 3 ? tp_x86_arg(s, node, 1) : 0), 0);
    case TP_OP_NIL_CHECK:
        tp_x86_trap(s, tp_x86_compare(s, TP_OP_EQ, TP_UINT64, first, tp_x86_integer(s, 0)),
                    TP_PANIC_NIL);
        break;
    case TP_OP_CHECK: tp_x86_trap(s, tp_x86_test(s, first) ^ 1, node->aux.number); break;
    case TP_OP_BOUNDS_CHECK:
        tp_x86_check_bounds(s, node->aux.number, get_argument_kind(s, node, 0), first,
                            get_argument_kind(s, node, 1), tp_x86_arg(s, node, 1));
        break;
    case TP_OP_POLL: tp_x86_poll(s); break;
    case TP_OP_STORE_STREAM:
        tp_x86_access(s, TP_X86_MOVNTPS, (unsigned)tp_size_of(tp_type_of(s->fn, node->args[1])),
                      tp_x86_get_address(s, first), tp_x86_arg(s, node, 1));
        break;
    case TP_OP_STORE_FENCE: tp_x86_add_instruction(s, TP_X86_SFENCE, 4, TP_HAS_EFFECT); break;
    case TP_OP_PREFETCH:
        tp_x86_access(s, TP_X86_PREFETCHT0, 4,
                      tp_x86_index_address(s, first, tp_x86_arg(s, node, 1), 1), 0);
        break;
    default: select_panic(s, node); break;
    }
    return 0;
}

static bool is_vector(const tp_selector *s, const tp_type *type) {
    return s->has_vectors && tp_lanes_of(type, TP_SCALAR_KINDS);
}

static tp_vreg select_vector_op(tp_selector *s, tp_value value, const tp_node *node) {
    const tp_type *from = tp_type_of(s->fn, node->args[0]);
    tp_x86_shape shape = tp_type_get_shape(from);
    tp_vreg x = tp_x86_arg(s, node, 0);
    if (!s->has_vectors ||
        (node->op == TP_OP_BROADCAST && (tp_is_array(from) || !is_vector(s, node->type)))) {
        tp_x86_reject(s, value, "it belongs in a kernel, on vectors");
        return 0;
    }
    switch (node->op) {
    case TP_OP_BROADCAST: return tp_x86_broadcast(s, tp_type_get_shape(node->type), x);
    case TP_OP_SHUFFLE:
        return tp_x86_shuffle(s, shape, x, tp_x86_arg(s, node, 1), node->aux.attrs->lists[0]);
    case TP_OP_PERMUTE:
        return tp_x86_binary(s, TP_X86_PERMD, tp_shape_get_size(shape), tp_x86_arg(s, node, 1), x);
    case TP_OP_LANE: return tp_x86_extract_lane(s, shape, x, (unsigned)node->aux.number);
    case TP_OP_ANY_LANE: return tp_x86_test_any_lane(s, x, shape.lanes);
    default: return tp_x86_select_lane_access(s, node);
    }
}

static tp_handle select_by_op(tp_selector *s, tp_value value, const tp_node *node) {
    switch (node->op) {
    case TP_OP_COPY: return tp_x86_arg(s, node, 0);
    case TP_OP_OFF_PTR: return tp_x86_add_offset(s, tp_x86_arg(s, node, 0), node->aux.number);
    case TP_OP_PTR_INDEX: {
        tp_vreg index = tp_x86_extend(s, get_argument_kind(s, node, 1), tp_x86_arg(s, node, 1));
        return tp_x86_take_address(s, tp_x86_index_address(s, tp_x86_arg(s, node, 0), index,
                                                           tp_size_of(tp_elem_of(node->type))));
    }
    case TP_OP_LOAD:
    case TP_OP_STORE:
    case TP_OP_MOVE:
    case TP_OP_CLEAR:
    case TP_OP_ALLOC:
    case TP_OP_NIL_CHECK:
    case TP_OP_BOUNDS_CHECK:
    case TP_OP_CHECK:
    case TP_OP_POLL:
    case TP_OP_PREFETCH:
    case TP_OP_STORE_STREAM:
    case TP_OP_STORE_FENCE:
    case TP_OP_PANIC: return select_effect(s, node);
    case TP_OP_CALL:
    case TP_OP_LAUNCH:
    case TP_OP_TRY_CALL:
    case TP_OP_CALL_INDIRECT: return tp_x86_select_call(s, value);
    case TP_OP_PARALLEL: tp_x86_select_parallel(s, value); return 0;
    case TP_OP_BROADCAST:
    case TP_OP_SHUFFLE:
    case TP_OP_PERMUTE:
    case TP_OP_LANE:
    case TP_OP_ANY_LANE:
    case TP_OP_LOAD_MASKED:
    case TP_OP_STORE_MASKED:
    case TP_OP_LOAD_LANES:
    case TP_OP_STORE_LANES: return select_vector_op(s, value, node);
    default: tp_x86_reject(s, value, "it has not been lowered"); return 0;
    }
}

void tp_x86_select_value(tp_selector *s, tp_value value) {
    const tp_node *node = tp_node_of(s->fn, value);
    uint32_t flags = tp_ops[node->op].flags, first_vreg = s->m->vregs.count;
    tp_handle handle = 0;
    s->pos = node->pos;
    s->origin = value.id;
    if (flags & (TP_MAKES | TP_SELECTS) &&
        (is_vector(s, node->type)
             ? flags & TP_MAKES
             : flags & TP_SELECTS && is_vector(s, tp_type_of(s->fn, node->args[0]))))
        tp_x86_reject(s, value, "it does not apply to vectors");
    else if (flags & TP_ELEMENTWISE)
        handle = select_elementwise(s, value, node);
    else if (flags & (TP_CONSTANT | TP_PINNED))
        handle = select_leaf(s, node);
    else if (flags & TP_MAKES)
        handle = tp_x86_make_aggregate(s, node);
    else if (flags & TP_SELECTS)
        handle = tp_x86_select_part(s, node);
    else if (flags & TP_ATOMIC)
        handle = make_parts(s, tp_x86_select_atomic(s, node), 0);
    else if (flags & TP_PAIR)
        handle = select_pair(s, node);
    else
        handle = select_by_op(s, value, node);
    s->handles[value.id] = handle;

    /* A value that only renames its operand adds its uses to that. */
    if (handle && (tp_is(node->type, TP_WORD_KINDS) || is_vector(s, node->type))) {
        tp_vreg_info *info = tp_x86_info(s, handle);
        info->has_one_use =
            s->use_counts[value.id] == 1 && (handle >= first_vreg || info->has_one_use);
    }
}
