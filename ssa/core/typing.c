/* One function for each typing rule. The number of arguments, the aux, the kind of the first
 * argument and a trailing mem have been checked before it runs. */
#include "ssa/core/typing.h"

#include "ssa/core/custom_op.h"
#include "ssa/core/eval.h"
#include "ssa/core/shape.h"

#define RULE(name) static const char *rule_##name(const tp_func *fn, tp_node *node)
#define ARG(i) tp_type_of(fn, node->args[i])
#define BASIC(kind) tp_basic(fn->ctx, kind)
#define NEED(condition, fault) \
    if (!(condition))          \
    return fault
#define EXPECT(condition, ...) NEED(condition, tp_arena_format(&fn->module->arena, __VA_ARGS__))
#define NAME(type) tp_type_string(fn->ctx, type)
#define NEED_TYPE NEED(node->type, "its type must be given")

enum { BITCAST_DEPTH = 64 };

static const char *gives(const tp_func *fn, tp_node *node, const tp_type *type) {
    NEED(type, "its type cannot be made");
    if (!node->type)
        node->type = type;
    EXPECT(tp_same(node->type, type), "its type is %s, expected %s", NAME(node->type), NAME(type));
    return NULL;
}

static bool is_int64(const tp_type *type) {
    return tp_is(type, TP_INTEGER_KINDS) && tp_size_of(type) == 8;
}

static bool all_same(const tp_func *fn, const tp_node *node, uint32_t from) {
    for (uint32_t i = from + 1; i < node->arg_count; i++)
        if (!tp_same(ARG(from), ARG(i)))
            return false;
    return true;
}

RULE(invalid) {
    (void)fn, (void)node;
    return "there is no such op";
}

RULE(arg) {
    EXPECT(node->aux.bits < fn->signature.param_count,
           "there is no such parameter: the index is %lld, expected less than %zu",
           (long long)node->aux.number, fn->signature.param_count);
    NEED(!(fn->flags & TP_FUNC_BUFFERS), "this function reaches its arguments by address");
    return gives(fn, node, fn->signature.params[node->aux.bits].type);
}

RULE(init_mem) {
    return gives(fn, node, BASIC(TP_MEM));
}

RULE(same) {
    NEED(all_same(fn, node, 0), "its arguments must have one type");
    return gives(fn, node, ARG(0));
}

RULE(phi) {
    NEED(node->arg_count, "it has no arguments");
    NEED(tp_is_storable(ARG(0)) || tp_is_mem(ARG(0)), "it must be of mem or a storable type");
    return rule_same(fn, node);
}

RULE(constant) {
    (void)fn;
    NEED(node->type && tp_is(node->type, TP_SCALAR_KINDS), "its type must be a number or bool");
    NEED(tp_wrap(tp_word_kind(node->type), node->aux.bits) == node->aux.bits,
         "its bits do not fit its type");
    return NULL;
}

RULE(const_data) {
    (void)fn;
    NEED_TYPE;
    NEED(tp_kind_of(node->type) == TP_STRING ||
             (tp_is_storable(node->type) && !tp_ptrdata_of(node->type) &&
              node->aux.blob->size == (uint64_t)tp_size_of(node->type)),
         "its type must be string, or have no pointers and the size of its bytes");
    return NULL;
}

RULE(zero) {
    (void)fn;
    NEED(node->type && tp_is_storable(node->type), "its type must be storable");
    return NULL;
}

static const tp_type *results_of_args(const tp_func *fn, const tp_node *node) {
    TP_SCRATCH(scratch, &fn->ctx->heap);
    const tp_type **members = TP_NEW(&scratch, const tp_type *, node->arg_count);
    for (uint32_t i = 0; i < node->arg_count; i++)
        members[i] = ARG(i);
    return tp_type_results(fn->ctx, members, node->arg_count);
}

RULE(make) {
    for (uint32_t i = 0; i < node->arg_count; i++)
        NEED(tp_is_storable(ARG(i)) ||
                 (node->op == TP_OP_MAKE_RESULT && i + 1 == node->arg_count && tp_is_mem(ARG(i))),
             "its parts must be storable");
    if (!node->type && node->op == TP_OP_MAKE_TUPLE)
        node->type = tp_type_tuple(fn->ctx, ARG(0), ARG(1));
    if (!node->type && node->op == TP_OP_MAKE_RESULT)
        node->type = results_of_args(fn, node);
    NEED_TYPE;
    NEED(tp_make_op(node->type) == node->op, "it does not make values of this type");
    EXPECT(tp_part_count(node->type) == node->arg_count, "it has %u arguments, expected %lld",
           node->arg_count, (long long)tp_part_count(node->type));
    for (uint32_t i = 0; i < node->arg_count; i++)
        EXPECT(tp_same(ARG(i), tp_part_type(fn->ctx, node->type, i)),
               "argument %u has type %s, expected %s", i, NAME(ARG(i)),
               NAME(tp_part_type(fn->ctx, node->type, i)));
    return NULL;
}

RULE(select) {
    int64_t index = tp_part_read_by(node);
    NEED(tp_select_op(ARG(0), index) == node->op, "its argument has no such part");
    return gives(fn, node, tp_part_type(fn->ctx, ARG(0), index));
}

RULE(compare) {
    NEED(all_same(fn, node, 0), "its arguments must have one type");
    if (node->type && tp_kind_of(node->type) == TP_BOOL && !tp_is_array(ARG(0)))
        return NULL;
    return gives(fn, node, tp_with_leaf(fn->ctx, ARG(0), BASIC(TP_BOOL)));
}

RULE(cond_select) {
    NEED(all_same(fn, node, 1) && tp_is_storable(ARG(1)),
         "its choices must have one storable type");
    NEED(tp_same_shape(ARG(0), ARG(1)), "its condition must have the shape of its choices");
    return gives(fn, node, ARG(1));
}

RULE(convert) {
    NEED_TYPE;
    NEED(tp_is(tp_leaf_of(node->type), TP_SCALAR_KINDS) && tp_same_shape(node->type, ARG(0)),
         "it must give numbers or bools, in the shape of its argument");
    return NULL;
}

static bool same_layout(const tp_type *a, const tp_type *b, int depth) {
    if (tp_same(a, b))
        return true;
    if (!depth || tp_size_of(a) != tp_size_of(b))
        return false;
    if (tp_is(a, TP_WORD_KINDS) && tp_is(b, TP_WORD_KINDS))
        return true;
    if (tp_is(a, TP_COMPLEX_KINDS) != tp_is(b, TP_COMPLEX_KINDS)) {
        const tp_type *pair = tp_is(a, TP_COMPLEX_KINDS) ? b : a;
        return tp_is_array(pair) && tp_length_of(pair) == 2 &&
               tp_is(tp_elem_of(pair), TP_FLOAT_KINDS);
    }
    if (tp_kind_of(a) != tp_kind_of(b) || tp_part_count(a) != tp_part_count(b))
        return false;
    if (tp_is_array(a))
        return same_layout(tp_elem_of(a), tp_elem_of(b), depth - 1);
    for (uint32_t i = 0; tp_kind_of(a) == TP_STRUCT && i < tp_arity_of(a); i++)
        if (!same_layout(tp_member_of(a, i), tp_member_of(b, i), depth - 1))
            return false;
    return true;
}

RULE(bitcast) {
    NEED_TYPE;
    NEED(tp_is_storable(node->type) && tp_is_storable(ARG(0)) &&
             same_layout(node->type, ARG(0), BITCAST_DEPTH),
         "its type must be laid out as its argument's");
    return NULL;
}

RULE(pair) {
    NEED(all_same(fn, node, 0) && !tp_is_array(ARG(0)), "its arguments must have one scalar type");
    bool flags = node->op == TP_OP_ADD_OVERFLOW || node->op == TP_OP_SUB_OVERFLOW ||
                 node->op == TP_OP_MUL_OVERFLOW;
    return gives(fn, node, tp_type_tuple(fn->ctx, ARG(0), flags ? BASIC(TP_BOOL) : ARG(0)));
}

RULE(effect) {
    return gives(fn, node, BASIC(TP_MEM));
}

RULE(load) {
    if (!node->type)
        node->type = tp_elem_of(ARG(0));
    return rule_zero(fn, node);
}

RULE(store) {
    NEED(tp_is_storable(ARG(1)), "its value must be storable");
    return rule_effect(fn, node);
}

RULE(move) {
    NEED(tp_is(ARG(1), TP_POINTER_KINDS) && is_int64(ARG(2)), "it takes two pointers and an int64");
    return rule_effect(fn, node);
}

RULE(clear) {
    NEED(is_int64(ARG(1)), "its second argument must be an int64");
    return rule_effect(fn, node);
}

RULE(alloc) {
    NEED(node->arg_count == 2 || (node->arg_count == 3 && is_int64(ARG(1))),
         "expected a size, an optional uint64 pointer map, and mem");
    NEED(is_int64(ARG(0)), "its size must be an int64");
    const tp_type *members[] = {BASIC(TP_UNSAFE_POINTER), BASIC(TP_MEM)};
    if (node->type && tp_kind_of(node->type) == TP_RESULTS && tp_arity_of(node->type) &&
        tp_is(tp_member_of(node->type, 0), TP_POINTER_KINDS))
        members[0] = tp_member_of(node->type, 0);
    return gives(fn, node, tp_type_results(fn->ctx, members, 2));
}

RULE(atomic) {
    const tp_type *word = tp_elem_of(ARG(0));
    NEED(word && tp_is(word, TP_INTEGER_KINDS) && tp_size_of(word) >= 4,
         "argument 0 must point to an integer of 32 or 64 bits");
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        NEED(tp_same(ARG(i), word), "its values must have the type that argument 0 points to");
    if (node->op == TP_OP_ATOMIC_STORE)
        return rule_effect(fn, node);
    return gives(fn, node, tp_type_results(fn->ctx, (const tp_type *[]){word, BASIC(TP_MEM)}, 2));
}

RULE(local) {
    (void)fn;
    NEED(node->type && tp_kind_of(node->type) == TP_POINTER, "its type must point to the slot's");
    return NULL;
}

RULE(address) {
    if (!node->type)
        node->type = node->op == TP_OP_GLOBAL_ADDR
                         ? tp_type_pointer(fn->ctx, node->aux.global->type)
                         : BASIC(TP_UNSAFE_POINTER);
    NEED(node->type && tp_is(node->type, TP_POINTER_KINDS), "its type must be a pointer");
    NEED(node->op != TP_OP_FUNC_ADDR ||
             !(node->aux.func->flags & (TP_FUNC_KERNEL | TP_FUNC_BUFFERS)),
         "lowered functions have no address");
    return NULL;
}

RULE(off_ptr) {
    if (!node->type)
        node->type = ARG(0);
    return rule_address(fn, node);
}

RULE(ptr_index) {
    NEED(tp_kind_of(ARG(0)) == TP_POINTER && tp_is(ARG(1), TP_INTEGER_KINDS),
         "it takes a typed pointer and an integer");
    return gives(fn, node, ARG(0));
}

RULE(nil_check) {
    return rule_effect(fn, node);
}

RULE(bounds_check) {
    NEED(tp_is(ARG(1), TP_INTEGER_KINDS) && tp_size_of(ARG(0)) == tp_size_of(ARG(1)),
         "it takes two integers of one size");
    NEED(node->aux.bits >= TP_PANIC_INDEX && node->aux.bits <= TP_PANIC_SLICE_CONVERT,
         "its aux must be a kind of bounds panic");
    return rule_effect(fn, node);
}

RULE(check) {
    NEED(node->aux.bits >= TP_PANIC_NIL && node->aux.bits <= TP_PANIC_OVERFLOW,
         "its aux must be a kind of panic that has no payload");
    return rule_effect(fn, node);
}

RULE(panic) {
    for (int i = 0; i < 4; i++)
        NEED(is_int64(ARG(i)), "its arguments must be int64s");
    return rule_effect(fn, node);
}

/* Whether the arguments from `first` up to mem are the callee's parameters from `skipped` on. */
static const char *passes(const tp_func *fn, const tp_node *node, size_t first, size_t skipped) {
    tp_signature callee = node->aux.func->signature;
    EXPECT(node->arg_count - 1 - first + skipped == callee.param_count,
           "it passes %zu arguments, expected %zu", node->arg_count - 1 - first + skipped,
           callee.param_count);
    for (size_t i = skipped; i < callee.param_count; i++)
        EXPECT(tp_same(ARG(first + i - skipped), callee.params[i].type),
               "parameter %zu is passed type %s, expected %s", i, NAME(ARG(first + i - skipped)),
               NAME(callee.params[i].type));
    return NULL;
}

RULE(call) {
    const char *fault = passes(fn, node, 0, 0);
    const tp_func *callee = node->aux.func;
    NEED(!(fn->flags & TP_FUNC_KERNEL) || !tp_has_body(callee) ||
             !(callee->flags & TP_FUNC_BUFFERS),
         "a kernel cannot call a function that has buffers");
    return fault ? fault : gives(fn, node, callee->call_type);
}

RULE(call_indirect) {
    NEED(node->type && tp_kind_of(node->type) == TP_RESULTS && tp_arity_of(node->type) &&
             tp_is_mem(tp_member_of(node->type, tp_arity_of(node->type) - 1)),
         "its type must be results that end in mem");
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        NEED(tp_is_storable(ARG(i)), "its arguments must be storable");
    for (uint32_t i = 0; i + 1 < tp_arity_of(node->type); i++)
        NEED(tp_is_storable(tp_member_of(node->type, i)), "its results must be storable");
    return NULL;
}

RULE(try_call) {
    NEED(!node->aux.func->signature.result_count, "its function must have no results");
    const char *fault = passes(fn, node, 0, 0);
    const tp_type *word = BASIC(TP_INT64), *members[] = {word, word, word, word, BASIC(TP_MEM)};
    return fault ? fault : gives(fn, node, tp_type_results(fn->ctx, members, TP_LENGTH(members)));
}

RULE(parallel) {
    tp_signature task = node->aux.func->signature;
    NEED(node->arg_count >= 2 && is_int64(ARG(0)), "it needs an int64 number of tasks");
    NEED(task.param_count >= 3 && is_int64(task.params[0].type) && is_int64(task.params[1].type) &&
             tp_is(task.params[2].type, TP_POINTER_KINDS) && !task.result_count,
         "its function must take (first, end int64, scratch) and have no results");
    const char *fault = passes(fn, node, 1, 3);
    return fault ? fault : rule_effect(fn, node);
}

RULE(array) {
    NEED_TYPE;
    return tp_array_check(fn, node);
}

RULE(buffer) {
    NEED(fn->flags & TP_FUNC_BUFFERS, "only a function that has buffers may use it");
    NEED(node->op == TP_OP_WORKSPACE ||
             node->aux.bits < (node->op == TP_OP_ARG_ADDR ? fn->signature.param_count
                                                          : fn->signature.result_count),
         "there is no such parameter or result");
    return rule_address(fn, node);
}

RULE(shuffle) {
    int64_t lanes = tp_lanes_of(ARG(0), TP_SCALAR_KINDS);
    NEED(lanes && all_same(fn, node, 0), "it takes two vectors of one type");
    tp_ints picks = node->aux.attrs->lists[0];
    for (size_t i = 0; i < picks.count; i++)
        NEED(picks.at[i] >= 0 && picks.at[i] < 2 * lanes, "there is no such lane");
    const tp_type *type = tp_type_array(fn->ctx, tp_leaf_of(ARG(0)), (int64_t)picks.count);
    NEED(tp_lanes_of(type, TP_SCALAR_KINDS), "it must give a vector");
    return gives(fn, node, type);
}

RULE(stream) {
    NEED(tp_lanes_of(ARG(1), TP_NUMBER_KINDS) && tp_size_of(ARG(1)) >= 16,
         "its value must be a vector of numbers, of at least 16 bytes");
    return rule_effect(fn, node);
}

RULE(permute) {
    int64_t lanes = tp_lanes_of(ARG(0), TP_NUMBER_KINDS);
    NEED((lanes == 8 || lanes == 16) && tp_size_of(ARG(0)) == 4 * lanes,
         "its table must have 8 or 16 lanes of 4 bytes");
    NEED(tp_lanes_of(ARG(1), TP_KIND_BIT(TP_INT32)) == lanes, "it needs an int32 index a lane");
    return gives(fn, node, ARG(0));
}

RULE(vector) {
    if (node->op == TP_OP_SHUFFLE)
        return rule_shuffle(fn, node);
    if (tp_op_is(node->op, TP_PURE)) {
        NEED(node->aux.bits < (uint64_t)tp_lanes_of(ARG(0), TP_SCALAR_KINDS),
             "there is no such lane");
        return gives(fn, node, tp_leaf_of(ARG(0)));
    }
    bool stores = tp_op_is(node->op, TP_WRITES);
    bool scattered = node->op == TP_OP_LOAD_LANES || node->op == TP_OP_STORE_LANES;
    int64_t lanes = tp_lanes_of(stores ? ARG(1 + scattered) : node->type, TP_SCALAR_KINDS);
    NEED(lanes, "what it loads or stores must be a vector");
    NEED(!scattered || tp_lanes_of(ARG(1), TP_INTEGER_KINDS) == lanes, "it needs an offset a lane");
    NEED(node->op == TP_OP_LOAD_LANES ||
             tp_lanes_of(ARG(node->arg_count - 2), TP_KIND_BIT(TP_BOOL)) == lanes,
         "it needs a bool a lane");
    return stores ? rule_effect(fn, node) : NULL;
}

RULE(custom) {
    return tp_check_custom_op(fn, node);
}

static const char *(*const rules[TP_OP_COUNT])(const tp_func *, tp_node *) = {
#define TP_OP(name, text, arity, aux, typing, ...) rule_##typing,
#include <tupelo/ops.def>
#undef TP_OP
};

static const char *aux_fault(const tp_func *fn, const tp_node *node) {
    tp_aux_kind kind = tp_ops[node->op].aux;
    if (kind == TP_AUX_NONE)
        return node->aux.bits ? "it takes no aux" : NULL;
    NEED(kind == TP_AUX_NUMBER || kind == TP_AUX_BITS || node->aux.bits, "its aux is missing");
    const tp_func *callee = tp_callee_of(node);
    NEED((!callee || callee->module == fn->module) &&
             (kind != TP_AUX_GLOBAL || node->aux.global->module == fn->module),
         "it refers to another module");
    return NULL;
}

const char *tp_node_fault(const tp_func *fn, tp_node *node) {
    NEED((uint32_t)node->op < TP_OP_COUNT, "there is no such op");
    const tp_op_info *info = &tp_ops[node->op];
    EXPECT(info->arity < 0 || node->arg_count == (uint32_t)info->arity,
           "it has %u arguments, expected %d", node->arg_count, info->arity);
    const char *fault = aux_fault(fn, node);
    if (fault)
        return fault;
    if (info->flags & (TP_READS | TP_WRITES))
        NEED(node->arg_count && tp_is_mem(ARG(node->arg_count - 1)), "it must take mem last");
    if (info->kinds != UINT64_MAX) {
        bool takes_arrays = info->flags & (TP_ELEMENTWISE | TP_ARRAY_OP) ||
                            node->op == TP_OP_SHUFFLE || node->op == TP_OP_LANE ||
                            node->op == TP_OP_ANY_LANE;
        NEED(tp_is(takes_arrays ? tp_leaf_of(ARG(0)) : ARG(0), info->kinds),
             "it does not apply to the type of its first argument");
        NEED(tp_rank_of(ARG(0)) <= TP_MAX_RANK, "its argument has too many dimensions");
    }
    return rules[node->op](fn, node);
}

void tp_describe_operands(tp_text *text, const tp_func *fn, const tp_node *node) {
    enum { MOST_SHOWN = 12 };
    tp_text_add(text, (uint32_t)node->op < TP_OP_COUNT ? tp_get_op_text(fn->ctx, node) : "?");
    if ((uint32_t)node->op < TP_OP_COUNT && tp_ops[node->op].aux == TP_AUX_FUNC && node->aux.func)
        tp_text_format(text, " {%s}", node->aux.func->name);
    if (node->type)
        tp_text_format(text, " <%s>", tp_type_string(fn->ctx, node->type));
    tp_text_add(text, " of (");
    for (uint32_t i = 0; i < node->arg_count && i <= MOST_SHOWN; i++)
        tp_text_format(text, "%s%s", i ? ", " : "",
                       i == MOST_SHOWN ? "..." : tp_type_string(fn->ctx, ARG(i)));
    tp_text_char(text, ')');
}
