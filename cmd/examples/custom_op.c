/* An op of one's own, DivMod, with two results; a pass whose patterns introduce it; and its
 * expansion, which divides once where the program divided twice. */
#include <tupelo/custom_op.h>
#include <tupelo/pattern.h>
#include <tupelo/walk.h>

#include "run_pass.h"

static const char *infer_types(const tp_op_instance *op, const tp_type **result_types) {
    const tp_type *int64 = tp_type_basic(op->ctx, TP_INT64);
    if (op->arg_types[0] != int64 || op->arg_types[1] != int64)
        return "its arguments must be int64s";
    result_types[0] = result_types[1] = int64;
    return NULL;
}

/* DivMod x 1 => x, 0 */
static bool fold(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    tp_value_info divisor = tp_value_get(op->fn, op->args[1]);
    if (divisor.op != TP_OP_CONST || divisor.aux.number != 1)
        return false;
    results[0] = op->args[0];
    results[1] = tp_build_zero(b, divisor.type);
    return true;
}

/* Div and Mod are total, and so is this. */
static void evaluate(const tp_op_instance *, const void *const args[], void *const results[]) {
    int64_t x = *(const int64_t *)args[0], y = *(const int64_t *)args[1];
    *(int64_t *)results[0] = y == 0 ? -1 : y == -1 ? (int64_t)-(uint64_t)x : x / y;
    *(int64_t *)results[1] = y == 0 ? x : y == -1 ? 0 : x % y;
}

static void expand(const tp_op_instance *op, tp_builder *b, tp_value *results) {
    tp_value x = op->args[0], y = op->args[1];
    results[0] = tp_build_binary(b, TP_OP_DIV, x, y);
    results[1] = tp_build_binary(b, TP_OP_SUB, x, tp_build_binary(b, TP_OP_MUL, results[0], y));
}

/* Div x y => SelectN [0] (DivMod x y), and Mod likewise. Value numbering shares the DivMod. */
static tp_value select_from_div_mod(void *div_mod, tp_builder *b, const tp_match *match) {
    if (tp_type_kind(match->type) != TP_INT64)
        return (tp_value){};
    tp_value both = tp_build_binary(b, *(tp_op *)div_mod, match->values[0], match->values[1]);
    return tp_build_select(b, both, match->op == TP_OP_MOD);
}

static tp_status combine_divisions(void *, tp_func *fn) {
    static const tp_pattern div[] = {TP_MATCH_OP(TP_OP_DIV, TP_MATCH_ANY(0), TP_MATCH_ANY(1))};
    static const tp_pattern mod[] = {TP_MATCH_OP(TP_OP_MOD, TP_MATCH_ANY(0), TP_MATCH_ANY(1))};
    tp_context *ctx = tp_module_context(tp_func_module(fn));
    tp_op div_mod = tp_find_op(ctx, "DivMod");
    if (!div_mod)
        div_mod = tp_define_op(ctx, &(tp_op_definition){.name = "DivMod",
                                                        .arity = 2,
                                                        .result_count = 2,
                                                        .infer_types = infer_types,
                                                        .fold = fold,
                                                        .evaluate = evaluate,
                                                        .expand = expand});
    tp_rewrite_rule rules[] = {
        {"div", div, sizeof div / sizeof *div, select_from_div_mod, &div_mod},
        {"mod", mod, sizeof mod / sizeof *mod, select_from_div_mod, &div_mod}};
    tp_status status = tp_apply_rules(fn, rules, 2);
    char *text = tp_func_print(fn, NULL);
    fputs(text ? text : "", stdout);
    tp_release(ctx, text);
    return status;
}

int main(int argc, char **argv) {
    return run_pass(argc, argv, (tp_user_pass){"combine", "sccp", .run = combine_divisions});
}
