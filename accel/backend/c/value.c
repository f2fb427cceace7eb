/* The statements for one value. */
#include "accel/backend/c/vector.h"
#include "accel/backend/c/vector_helpers.h"
#include "accel/backend/gpu_c/gpu.h"
#include "ssa/fold/fold.h"

/* A value that is no word is declared as the address of bytes that it shares. */
static void define(tp_c_writer *w, tp_value value, const char *expression) {
    const tp_type *type = tp_type_of(w->fn, value);
    tp_c_define(w, tp_c_is_word(type) ? tp_c_word_type(type) : "tp_ptr", tp_c_value(w, value),
                expression);
}

void tp_c_put(tp_c_writer *w, const tp_type *type, const char *address, const char *value) {
    if (tp_c_is_word(type))
        tp_c_store(w, type, address, value);
    else if (tp_size_of(type))
        tp_c_line(w, "__builtin_memcpy(%s, %s, %lld);", address, value,
                  (long long)tp_size_of(type));
}

static const char *declare_own_storage(tp_c_writer *w, tp_value value) {
    tp_c_declare_storage(w, tp_c_value(w, value), tp_size_of(tp_type_of(w->fn, value)));
    return tp_c_value(w, value);
}

static void copy_from(tp_c_writer *w, tp_value value, const char *address) {
    const tp_type *type = tp_type_of(w->fn, value);
    if (tp_c_is_word(type))
        define(w, value, tp_c_load(w, type, address));
    else
        tp_c_put(w, type, declare_own_storage(w, value), address);
}

static const char *zeroed_storage(tp_c_writer *w, tp_value value) {
    const char *storage = declare_own_storage(w, value);
    tp_c_line(w, "__builtin_memset(%s, 0, %lld);", storage,
              (long long)tp_size_of(tp_type_of(w->fn, value)));
    return storage;
}

static const char *part_address(tp_c_writer *w, const char *whole, const tp_type *type,
                                int64_t index) {
    return TP_C(w, "(%s + %lld)", whole, (long long)tp_part_offset(type, index));
}

static void write_make(tp_c_writer *w, tp_value value, const tp_node *node) {
    if (tp_is(node->type, TP_MULTIPLE_KINDS))
        return;
    const char *storage = tp_kind_of(node->type) == TP_STRUCT ? zeroed_storage(w, value)
                                                              : declare_own_storage(w, value);
    for (uint32_t i = 0; i < node->arg_count; i++)
        tp_c_put(w, tp_type_of(w->fn, node->args[i]), part_address(w, storage, node->type, i),
                 tp_c_arg(w, node, i));
}

static void write_select(tp_c_writer *w, tp_value value, const tp_node *node) {
    tp_value whole = tp_skip_copies(w->fn, node->args[0]);
    const tp_node *from = tp_node_of(w->fn, whole);
    int64_t index = tp_part_read_by(node);
    if (!tp_is(from->type, TP_MULTIPLE_KINDS)) {
        const char *address = part_address(w, tp_c_arg(w, node, 0), from->type, index);
        define(w, value, tp_c_is_word(node->type) ? tp_c_load(w, node->type, address) : address);
    } else if (tp_op_is(from->op, TP_MAKES)) {
        define(w, value, tp_c_arg(w, from, index));
    } else {
        w->names[value.id] = TP_C(w, "%s_%d", tp_c_value(w, whole), (int)index);
    }
}

static void write_const_data(tp_c_writer *w, tp_value value, const tp_node *node) {
    const char *data = tp_c_data(w, node->aux.blob);
    if (tp_kind_of(node->type) != TP_STRING) {
        define(w, value, tp_c_is_word(node->type) ? tp_c_load(w, node->type, data) : data);
        return;
    }
    const char *storage = declare_own_storage(w, value);
    tp_c_store(w, tp_basic(w->ctx, TP_UNSAFE_POINTER), storage, data);
    tp_c_store(w, tp_basic(w->ctx, TP_INT), part_address(w, storage, node->type, 1),
               TP_C(w, "%zu", node->aux.blob->size));
}

/* A constant count or divisor needs none of the guards that the op has in general. */
static const char *by_constant(tp_c_writer *w, const tp_node *node, const char *x) {
    tp_kind kind = tp_word_kind(node->type);
    uint64_t c;
    if ((node->op != TP_OP_SHL && node->op != TP_OP_SHR) || tp_kind_bits(kind) < 32 ||
        !tp_const_bits(w->fn, node->args[1], &c) || c >= (uint64_t)tp_kind_bits(kind))
        return NULL;
    return node->op == TP_OP_SHL ? TP_C(w, "%s << %d", x, (int)c)
                                 : TP_C(w, "%s >> %d", tp_c_signed(w, kind, x), (int)c);
}

static const char *as_truncation(tp_c_writer *w, const tp_node *node) {
    tp_value x = tp_match_truncation(w->fn, node);
    return x.id ? TP_C(w, "(tp_u64)tp_truncate(%s)", tp_c_value(w, x)) : NULL;
}

static void write_elementwise(tp_c_writer *w, tp_value value, const tp_node *node) {
    const tp_type *from = tp_type_of(w->fn, node->args[0]);
    const char *args[3] = {"", "", ""};
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = tp_c_arg(w, node, i);
    if (tp_c_is_word(node->type)) {
        const char *simple =
            node->op == TP_OP_COND_SELECT ? as_truncation(w, node) : by_constant(w, node, args[0]);
        define(w, value, simple ? simple : tp_c_scalar_op(w, node->op, node->type, from, args));
    } else if (node->op == TP_OP_BITCAST) {
        define(w, value, args[0]);
    } else if (node->op == TP_OP_COND_SELECT && !tp_is_array(from)) {
        define(w, value, TP_C(w, "%s ? %s : %s", args[0], args[1], args[2]));
    } else {
        tp_c_refuse(w, value, "it has not been lowered");
    }
}

/* An integer as a tp_u64 with the same value. */
static const char *extended(tp_c_writer *w, tp_value value) {
    const tp_type *type = tp_type_of(w->fn, value);
    const char *x = tp_c_value(w, value);
    return tp_size_of(type) == 8 ? x : TP_C(w, "(tp_u64)%s", tp_c_signed(w, tp_word_kind(type), x));
}

static void write_bounds_check(tp_c_writer *w, const tp_node *node) {
    bool is_unsigned = tp_is(tp_type_of(w->fn, node->args[0]), TP_UNSIGNED_KINDS);
    tp_c_fail_if(w,
                 TP_C(w, "%s %s %s", tp_c_arg(w, node, 0),
                      node->aux.number == TP_PANIC_INDEX ? ">=" : ">", tp_c_arg(w, node, 1)),
                 node->aux.number | (is_unsigned ? TP_PANIC_UNSIGNED : 0),
                 extended(w, node->args[0]), extended(w, node->args[1]), node->pos);
}

static void write_atomic(tp_c_writer *w, tp_value value, const tp_node *node) {
    const char *type = tp_c_word_type(tp_elem_of(tp_type_of(w->fn, node->args[0])));
    const char *operands = TP_C(w, "(%s *)%s", type, tp_c_arg(w, node, 0));
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        operands = TP_C(w, "%s, %s", operands, tp_c_arg(w, node, i));
    if (node->op == TP_OP_ATOMIC_STORE)
        tp_c_line(w, "__atomic_store_n(%s, __ATOMIC_SEQ_CST);", operands);
    else if (node->op == TP_OP_ATOMIC_COMPARE_SWAP)
        tp_c_line(w, "%s v%u_0 = __sync_val_compare_and_swap(%s);", type, value.id, operands);
    else
        tp_c_line(w, "%s v%u_0 = __atomic_%s(%s, __ATOMIC_SEQ_CST);", type, value.id,
                  node->op == TP_OP_ATOMIC_LOAD  ? "load_n"
                  : node->op == TP_OP_ATOMIC_ADD ? "fetch_add"
                                                 : "exchange_n",
                  operands);
}

static void write_effect(tp_c_writer *w, tp_value value, const tp_node *node) {
    const char *first = tp_c_arg(w, node, 0);
    switch (node->op) {
    case TP_OP_STORE:
        tp_c_put(w, tp_type_of(w->fn, node->args[1]), first, tp_c_arg(w, node, 1));
        break;
    case TP_OP_MOVE:
        tp_c_line(w, "if (%s) __builtin_memmove(%s, %s, %s);", tp_c_arg(w, node, 2), first,
                  tp_c_arg(w, node, 1), tp_c_arg(w, node, 2));
        break;
    case TP_OP_CLEAR:
        tp_c_line(w, "if (%s) __builtin_memset(%s, 0, %s);", tp_c_arg(w, node, 1), first,
                  tp_c_arg(w, node, 1));
        break;
    case TP_OP_ALLOC:
        tp_c_line(w, "tp_ptr v%u_0 = (tp_ptr)tp_rt_alloc(call, %s, %s);", value.id, first,
                  node->arg_count == 3 ? tp_c_arg(w, node, 1) : "TP_RT_ALL_POINTERS");
        tp_c_fail_if(w, TP_C(w, "!v%u_0", value.id), TP_PANIC_MEMORY, "0", "0", node->pos);
        break;
    case TP_OP_NIL_CHECK:
    case TP_OP_CHECK:
        tp_c_fail_if(w, TP_C(w, "!%s", first),
                     node->op == TP_OP_CHECK ? node->aux.number : TP_PANIC_NIL, "0", "0",
                     node->pos);
        break;
    case TP_OP_BOUNDS_CHECK: write_bounds_check(w, node); break;
    case TP_OP_STORE_FENCE: tp_c_line(w, "%s();", tp_c_fence_helper(w)); break;
    case TP_OP_PREFETCH:
        tp_c_line(w, "__builtin_prefetch((const void *)((__UINTPTR_TYPE__)%s + %s));", first,
                  tp_c_arg(w, node, 1));
        break;
    case TP_OP_POLL:
        tp_c_fail_if(w, "tp_rt_is_cancelled(call)", TP_PANIC_CANCELLED, "0", "0", node->pos);
        break;
    case TP_OP_PANIC:
        tp_c_line(w, "tp_raise(call, %s, %s, %s, %s ? %s : %u);", first, tp_c_arg(w, node, 1),
                  tp_c_arg(w, node, 2), tp_c_arg(w, node, 3), tp_c_arg(w, node, 3), node->pos.id);
        break;
    default: tp_c_refuse(w, value, "it belongs in a kernel"); break;
    }
}

static void write_leaf(tp_c_writer *w, tp_value value, const tp_node *node) {
    unsigned index = (unsigned)node->aux.bits;
    switch (node->op) {
    case TP_OP_ARG:
        /* A result may be written over a donated argument before that has been read. */
        if (!tp_c_is_word(node->type) && w->fn->signature.params[index].donated_to)
            copy_from(w, value, TP_C(w, "a%u", index));
        else
            w->names[value.id] = TP_C(w, "a%u", index);
        break;
    case TP_OP_ZERO:
        if (!tp_c_is_word(node->type))
            zeroed_storage(w, value);
        break;
    case TP_OP_CONST_DATA: write_const_data(w, value, node); break;
    case TP_OP_DATA_ADDR: define(w, value, tp_c_data(w, node->aux.blob)); break;
    case TP_OP_LOCAL:
        tp_c_declare_storage(w, TP_C(w, "v%u_storage", value.id),
                             tp_size_of(tp_elem_of(node->type)));
        define(w, value, TP_C(w, "v%u_storage", value.id));
        break;
    case TP_OP_ARG_ADDR: define(w, value, TP_C(w, "(tp_ptr)args[%u]", index)); break;
    case TP_OP_RESULT_ADDR: define(w, value, TP_C(w, "(tp_ptr)results[%u]", index)); break;
    case TP_OP_WORKSPACE: define(w, value, "call->workspace"); break;
    default: break;
    }
}

static bool touches_vector(const tp_func *fn, const tp_node *node) {
    bool touches = tp_c_is_vector(fn, node->type);
    for (uint32_t i = 0; i < node->arg_count && fn->flags & TP_FUNC_KERNEL; i++)
        touches |= tp_is_array(tp_type_of(fn, node->args[i]));
    return touches && !tp_is(node->type, TP_MULTIPLE_KINDS);
}

const char *tp_c_address(tp_c_writer *w, const tp_node *node) {
    const char *base = tp_c_arg(w, node, 0);
    if (node->op == TP_OP_PTR_INDEX)
        return TP_C(w, "%s + (tp_i64)(%s * %lld)", base, extended(w, node->args[1]),
                    (long long)tp_size_of(tp_elem_of(node->type)));
    return node->op == TP_OP_OFF_PTR && node->aux.bits
               ? TP_C(w, "%s + (tp_i64)%s", base, tp_c_literal(w, TP_INT64, node->aux.bits))
               : base;
}

/* C forbids even forming a pointer outside its array, so such an address is computed on integers.
 */
static const char *spell_masked_address(tp_c_writer *w, const tp_node *node) {
    return TP_C(w, "(tp_ptr)((tp_u64)%s)", tp_c_address(w, node));
}

void tp_c_write_value(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    tp_op op = node->op;
    if (op == TP_OP_CALL || op == TP_OP_LAUNCH || op == TP_OP_TRY_CALL || op == TP_OP_CALL_INDIRECT)
        tp_c_write_call(w, value);
    else if (op == TP_OP_PARALLEL)
        tp_c_write_parallel(w, value);
    else if (w->options.dialect && (touches_vector(w->fn, node) || tp_c_takes_space(node)))
        tp_c_gpu_value(w, value);
    else if (touches_vector(w->fn, node))
        tp_c_vector_op(w, value);
    else if (tp_op_is(op, TP_ATOMIC) && !w->options.dialect)
        write_atomic(w, value, node);
    else if (tp_op_is(op, TP_WRITES))
        write_effect(w, value, node);
    else if (tp_is_mem(node->type) || (op == TP_OP_COPY && !tp_is_storable(node->type)))
        return;
    else if (tp_op_is(op, TP_CONSTANT | TP_PINNED))
        write_leaf(w, value, node);
    else if (tp_op_is(op, TP_ELEMENTWISE))
        write_elementwise(w, value, node);
    else if (tp_op_is(op, TP_MAKES))
        write_make(w, value, node);
    else if (tp_op_is(op, TP_SELECTS))
        write_select(w, value, node);
    else if (tp_op_is(op, TP_PAIR))
        tp_c_pair_op(w, tp_c_value(w, value), node);
    else if (op == TP_OP_LOAD)
        copy_from(w, value, tp_c_arg(w, node, 0));
    else if (op == TP_OP_COPY || op == TP_OP_OFF_PTR || op == TP_OP_PTR_INDEX)
        define(w, value,
               w->is_masked_address[value.id] && !w->options.dialect ? spell_masked_address(w, node)
                                                                     : tp_c_address(w, node));
    else
        tp_c_refuse(w, value, "it has not been lowered");
}
