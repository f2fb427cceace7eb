/* Folding and numbering a finished body, in one walk down the dominator tree. */
#include "ssa/fold/number.h"
#include "ssa/fold/user.h"
#include "ssa/pass/pass.h"

enum { MOST_PHIS_COMPARED = 16 };

/* The one value that a phi merges, or an equal phi just before it; otherwise none. */
static tp_value simplify_phi(const tp_func *fn, tp_value phi) {
    const tp_node *node = tp_node_of(fn, phi);
    tp_value only = TP_NO_VALUE;
    uint32_t i = 0;
    for (; i < node->arg_count; i++) {
        if (node->args[i].id == phi.id || node->args[i].id == only.id)
            continue;
        if (only.id)
            break;
        only = node->args[i];
    }
    if (i == node->arg_count)
        return only;
    tp_value other = node->previous;
    for (int n = 0; other.id && n < MOST_PHIS_COMPARED; n++) {
        const tp_node *earlier = tp_node_of(fn, other);
        if (earlier->args[0].id == node->args[0].id &&
            !memcmp(earlier->args, node->args, node->arg_count * sizeof *node->args))
            return other;
        other = earlier->previous;
    }
    return TP_NO_VALUE;
}

/* Numbers a value if it is arithmetic on two words, which no rule matches and no value equals. */
static inline bool keep_plain_binary(tp_builder *b, tp_value value) {
    const tp_func *fn = b->fn;
    const tp_node *node = tp_node_of(fn, value);
    if (!tp_op_is(node->op, TP_ELEMENTWISE) || node->arg_count != 2 || tp_is_array(node->type) ||
        b->user_rules)
        return false;
    tp_value x = tp_shorten(fn, &node->args[0]), y = tp_shorten(fn, &node->args[1]);
    tp_value *entry = tp_may_fold_binary(fn, node->op, x, y)
                          ? NULL
                          : tp_try_add_number_entry(b, node->op, node->aux, x.id, y.id);
    if (entry)
        *entry = value;
    return entry;
}

static tp_value simplify(tp_builder *b, tp_value value) {
    tp_node node = *tp_node_of(b->fn, value);
    for (uint32_t i = 0; i < node.arg_count; i++)
        tp_shorten(b->fn, &node.args[i]);
    if (node.op == TP_OP_PHI)
        return simplify_phi(b->fn, value);
    if (node.op == TP_OP_COPY)
        return node.args[0];
    b->before = value;
    b->pos = node.pos;
    tp_value simpler = b->folds && node.op != TP_OP_CONST ? tp_fold(b, &node) : TP_NO_VALUE;
    return simpler.id ? simpler : tp_number_value(b, value);
}

/* If Not c -> x y  becomes  If c -> y x. */
static void unnegate_branch(tp_pass *p, tp_block block) {
    tp_func *fn = p->fn;
    tp_block_data *data = tp_block_of(fn, block);
    data->control = tp_skip_copies(fn, data->control);
    if (data->kind != TP_BLOCK_IF || tp_op_of(fn, data->control) != TP_OP_NOT)
        return;
    data->control = tp_operand(fn, data->control, 0);
    tp_edge first = data->succs[0];
    data->succs[0] = data->succs[1];
    data->succs[1] = first;
    for (uint32_t i = 0; i < 2; i++)
        tp_block_of(fn, data->succs[i].block)->preds.at[data->succs[i].index].index = i;
    p->changed = true;
}

/* Whether folded branches have left no way into a block, as far as a glance can tell. */
static bool is_cut_off(const tp_func *fn, const tp_cfg *cfg, tp_block block) {
    TP_EACH(pred, tp_block_of(fn, block)->preds)
        if (!tp_dominates(cfg, block, pred->block))
            return tp_block_of(fn, cfg->idom[block.id])->removed;
    return block.id != TP_ENTRY.id;
}

static void walk(tp_pass *p, bool folds, tp_user_rules *user_rules) {
    tp_func *fn = p->fn;
    const tp_cfg *cfg = tp_pass_cfg(p);
    TP_EDITOR(b, fn);
    b.cfg = cfg;
    b.numbers = true;
    b.folds = folds;
    b.user_rules = user_rules;
    for (uint32_t i = 0; i < cfg->count; i++) {
        tp_block block = b.current = cfg->tree[i];
        if (!p->cfg && is_cut_off(fn, cfg, block)) {
            tp_block_remove(fn, block);
            continue;
        }
        TP_EACH_VALUE(value, fn, block) {
            tp_value simpler = keep_plain_binary(&b, value) ? value : simplify(&b, value);
            if (simpler.id && simpler.id != value.id)
                tp_pass_replace(p, value, simpler);
        }
        if (folds) {
            unnegate_branch(p, block);
            tp_pass_fold_branch(p, block);
        }
    }
    bool is_reshaped = tp_pass_cfg(p) != cfg;
    if (!p->changed || tp_remove_trivial_phis(fn))
        return;
    if (is_reshaped) {
        tp_pass_settle(p);
        return;
    }
    /* The walk has met every other use after the value that it uses. */
    TP_EACH_BLOCK(block, fn) {
        tp_shorten(fn, &tp_block_of(fn, block)->control);
        TP_EACH_PHI(phi, fn, block)
            for (uint32_t i = 0; i < tp_node_of(fn, phi)->arg_count; i++)
                tp_shorten(fn, &tp_node_of(fn, phi)->args[i]);
    }
}

void tp_pass_rewrite(tp_pass *p) {
    walk(p, true, NULL);
}

void tp_pass_cse(tp_pass *p) {
    walk(p, false, NULL);
}

tp_status tp_apply_rules(tp_func *fn, const tp_rewrite_rule *rules, size_t rule_count) {
    if (!fn)
        return TP_ERR_USAGE;
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    if (fn->editor || !tp_has_body(fn))
        return tp_error(ctx, TP_ERR_USAGE, fn->pos, "cannot rewrite %s: %s", fn->name,
                        fn->editor ? "it is being edited" : "it has no body");
    TP_PASS_STATE(p, fn);
    tp_user_rules prepared = {};
    for (size_t i = 0; i < rule_count; i++) {
        tp_rewrite_rule rule = rules[i];
        tp_pattern *pattern = TP_NEW(&p.scratch, tp_pattern, TP_MAX_PATTERN_LENGTH);
        const char *fault = tp_prepare_pattern(ctx, rule.pattern, rule.pattern_length, pattern);
        if (!rule.name || !rule.rewrite)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "rule %zu lacks `name` or `rewrite`", i);
        if (fault)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                            "the pattern of the rule %s is malformed: %s", rule.name, fault);
        rule.pattern = pattern;
        TP_PUSH(&p.scratch, &prepared.rules, rule);
    }
    size_t diagnostic_count = tp_diagnostic_count(ctx);
    walk(&p, true, &prepared);
    return tp_status_since(ctx, diagnostic_count) ?: p.changed ? tp_func_verify(fn) : TP_OK;
}
