/* Folding by the user's code: the `fold` and `evaluate` of custom ops, and rewrite rules. */
#include "ssa/fold/user.h"

#include "ssa/array/build.h"

enum { MAX_EVALUATED_BYTES = 256, MAX_FIRINGS_PER_VALUE = 1000, MAX_COMMUTED_OP_COUNT = 8 };

/* Calls the user's code, which may then build only pure values, and cannot be jumped over. */
#define CALL_USER(b, ...)                         \
    ({                                            \
        bool was_in_rule_ = (b)->is_in_user_rule; \
        (b)->is_in_user_rule = true;              \
        auto result_ = ({                         \
            TP_UNGUARDED(&(b)->fn->ctx->heap);    \
            __VA_ARGS__;                          \
        });                                       \
        (b)->is_in_user_rule = was_in_rule_;      \
        if ((b)->status == TP_ERR_MEMORY)         \
            tp_heap_fail(&(b)->fn->ctx->heap);    \
        result_;                                  \
    })

/* Points *value past copies, and reports a misuse unless it can stand for a value of `type`. */
static bool accept_replacement(tp_builder *b, const char *name, tp_value *value,
                               const tp_type *type) {
    if (b->status != TP_OK || !tp_builder_accepts(b, value))
        return false;
    const tp_type *actual = tp_type_of(b->fn, *value);
    return tp_same(actual, type) ||
           tp_builder_misuse(b, "%s gave v%u of type %s, expected %s", name, value->id,
                             tp_type_string(b->fn->ctx, actual), tp_type_string(b->fn->ctx, type))
               .id;
}

static bool is_evaluable(const tp_type *type) {
    return !tp_ptrdata_of(type) && tp_size_of(type) <= MAX_EVALUATED_BYTES;
}

static bool evaluate_constants(tp_builder *b, const tp_op_definition *definition, tp_op_instance op,
                               tp_arena *scratch, tp_value *results) {
    const void **args = TP_NEW(scratch, const void *, op.arg_count);
    void *buffers[TP_MAX_CUSTOM_RESULTS];
    for (size_t i = 0; i < op.arg_count; i++)
        if (!is_evaluable(op.arg_types[i]) ||
            !(args[i] = tp_constant_bytes(b->fn, op.args[i], scratch)))
            return false;
    for (size_t i = 0; i < definition->result_count; i++) {
        if (!is_evaluable(op.result_types[i]))
            return false;
        buffers[i] = tp_arena_alloc(scratch, (size_t)tp_size_of(op.result_types[i]), 1);
    }
    op.fn = NULL;
    op.args = NULL;
    CALL_USER(b, (definition->evaluate(&op, args, buffers), 0));
    for (size_t i = 0; i < definition->result_count; i++)
        results[i] = tp_emit_bytes(b, op.result_types[i], buffers[i]);
    return true;
}

/* A lone constant goes second, as for the built-in ops. Otherwise the older value goes first. */
static void order_arguments(const tp_func *fn, tp_value *args) {
    uint64_t bits, ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] = (uint64_t)tp_const_bits(fn, args[i], &bits) << 32 | args[i].id;
    if (ranks[0] > ranks[1]) {
        tp_value first = args[0];
        args[0] = args[1];
        args[1] = first;
    }
}

tp_value tp_fold_custom_op(tp_builder *b, tp_node *node) {
    const tp_op_definition *definition = tp_get_definition(b->fn->ctx, node);
    if (definition->flags & TP_CUSTOM_COMMUTATIVE)
        order_arguments(b->fn, node->args);
    if (node->op == TP_OP_CUSTOM_WRITE || b->status != TP_OK)
        return TP_NO_VALUE;
    TP_SCRATCH(scratch, &b->fn->ctx->heap);
    tp_op_instance op = tp_make_op_instance(b->fn, node, &scratch);
    tp_value results[TP_MAX_CUSTOM_RESULTS] = {};
    if (!(node->op == TP_OP_CUSTOM && definition->evaluate &&
          evaluate_constants(b, definition, op, &scratch, results)) &&
        !(definition->fold && CALL_USER(b, definition->fold(&op, b, results))))
        return TP_NO_VALUE;
    for (size_t i = 0; i < definition->result_count; i++)
        if (!accept_replacement(b, definition->name, &results[i], op.result_types[i]))
            return TP_NO_VALUE;
    return definition->result_count == 1 ? results[0]
                                         : tp_emit(b, TP_OP_MAKE_RESULT, node->type, results,
                                                   definition->result_count, TP_NO_AUX);
}

static bool is_commutative(const tp_context *ctx, tp_op op) {
    const tp_op_definition *definition = tp_get_op_definition(ctx, op);
    return definition ? definition->flags & TP_CUSTOM_COMMUTATIVE : tp_op_is(op, TP_COMMUTES);
}

const char *tp_prepare_pattern(const tp_context *ctx, const tp_pattern *pattern, size_t length,
                               tp_pattern prepared[static TP_MAX_PATTERN_LENGTH]) {
    if (!pattern || length < 2 || length > TP_MAX_PATTERN_LENGTH)
        return "its length is not from 2 to TP_MAX_PATTERN_LENGTH";
    uint32_t depth = 0, commuted_count = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t kind = pattern[i] & ~0xffffu, operand = pattern[i] & 0xffff;
        prepared[i] = pattern[i];
        if (!depth && (i || kind != TP_PATTERN_OP))
            return "it is not one TP_MATCH_OP";
        if (kind == TP_PATTERN_OP) {
            if (operand >= TP_OP_COUNT && !tp_get_op_definition(ctx, operand))
                return "it has an op that is not defined";
            if (++depth > TP_MAX_PATTERN_DEPTH)
                return "it is deeper than TP_MAX_PATTERN_DEPTH";
            if (operand >= TP_OP_COUNT)
                prepared[i] |= TP_PATTERN_CUSTOM;
            if (is_commutative(ctx, operand) && ++commuted_count)
                prepared[i] |= TP_PATTERN_COMMUTED;
        } else if (kind == TP_PATTERN_END) {
            depth--;
        } else if (kind != TP_PATTERN_INT && ((kind != TP_PATTERN_ANY && kind != TP_PATTERN_CONST &&
                                               kind != TP_PATTERN_BIND) ||
                                              operand >= TP_MAX_CAPTURES)) {
            return "it has an unknown element, or a capture index of TP_MAX_CAPTURES or more";
        }
    }
    return depth                                    ? "it is not one TP_MATCH_OP"
           : commuted_count > MAX_COMMUTED_OP_COUNT ? "it has more than 8 commutative ops"
                                                    : NULL;
}

/* The one copy of the matcher for patterns that are not constants. */
static __attribute__((noinline)) bool match_in_order(const tp_func *fn, const tp_node *node,
                                                     const tp_pattern *pattern, size_t length,
                                                     uint32_t swaps, tp_match *match) {
    *match = (tp_match){fn, tp_get_public_op(node), node->type, .aux = tp_get_public_aux(node)};
    return tp_match_in_order(fn, node, pattern, length, swaps, match);
}

bool tp_match_value(const tp_func *fn, tp_value value, const tp_pattern *pattern, size_t length,
                    tp_match *match) {
    if (!fn)
        return false;
    TP_GUARD(fn->ctx, false);
    tp_pattern prepared[TP_MAX_PATTERN_LENGTH];
    const char *fault = tp_prepare_pattern(fn->ctx, pattern, length, prepared);
    if (fault)
        tp_error(fn->ctx, TP_ERR_USAGE, TP_NO_POS, "the pattern is malformed: %s", fault);
    if (fault || value.id >= fn->node_count || !tp_node_of(fn, value)->block.id)
        return false;
    TP_SCRATCH(scratch, &fn->ctx->heap);
    tp_node root = *tp_node_of(fn, tp_skip_copies(fn, value));
    root.args = TP_COPY(&scratch, root.args, root.arg_count);
    for (uint32_t i = 0; i < root.arg_count; i++)
        root.args[i] = tp_skip_copies(fn, root.args[i]);
    tp_match unused;
    for (uint32_t swaps = 0; swaps < tp_count_pattern_orders(prepared, length); swaps++)
        if (match_in_order(fn, &root, prepared, length, swaps, match ?: &unused))
            return true;
    return false;
}

/* A rule that declines one order of a commutative op is offered the other. */
static tp_value apply_rule(tp_builder *b, const tp_rewrite_rule *rule, const tp_node *node) {
    uint32_t order_count = tp_count_pattern_orders(rule->pattern, rule->pattern_length);
    for (uint32_t swaps = 0; swaps < order_count && b->status == TP_OK; swaps++) {
        tp_match match;
        if (!match_in_order(b->fn, node, rule->pattern, rule->pattern_length, swaps, &match))
            continue;
        if (b->fold_depth + 1 >= TP_MAX_FOLD_DEPTH ||
            (b->fold_depth && ++b->user_rules->nested_firing_count > MAX_FIRINGS_PER_VALUE)) {
            b->status = tp_error(b->fn->ctx, TP_ERR_LIMIT, b->pos,
                                 "in %s: the rule %s does not terminate", b->fn->name, rule->name);
            break;
        }
        tp_value replacement = CALL_USER(b, rule->rewrite(rule->state, b, &match));
        if (replacement.id && accept_replacement(b, rule->name, &replacement, node->type))
            return replacement;
    }
    return TP_NO_VALUE;
}

tp_value tp_apply_user_rules(tp_builder *b, const tp_node *node) {
    if (!b->fold_depth)
        b->user_rules->nested_firing_count = 0;
    tp_op op = tp_get_public_op(node);
    TP_EACH(rule, b->user_rules->rules) {
        tp_value replacement =
            (rule->pattern[0] & 0xffff) == op ? apply_rule(b, rule, node) : TP_NO_VALUE;
        if (replacement.id)
            return replacement;
    }
    return TP_NO_VALUE;
}
