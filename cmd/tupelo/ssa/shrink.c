/* Making a failing program small: one edit at a time, kept if the same stage still fails.
 *
 * The edits leave pointers, sizes, the checks that guard an index and the clearing of slots alone,
 * so the program stays one that must behave the same everywhere. */
#include "trial.h"

#include <string.h>

#include <tupelo/pass.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

typedef enum edit {
    TAKE_FIRST,
    TAKE_SECOND,
    DROP,
    USE_ZERO,
    USE_FIRST,
    USE_SECOND,
    EDIT_COUNT
} edit;

static bool is_plain_data(const tp_type *type) {
    tp_kind kind = tp_type_kind(tp_type_leaf(type));
    return kind <= TP_BOOL || kind == TP_FLOAT16 || kind == TP_BFLOAT16 || kind == TP_STRUCT;
}

/* CondSelect (x == x) x c keeps a NaN's bits from showing. */
static bool hides_nan(const tp_func *fn, tp_value_info info) {
    if (info.op == TP_OP_COND_SELECT)
        info = tp_value_get(fn, info.args[0]);
    return info.op == TP_OP_EQ && info.args[0].id == info.args[1].id;
}

static bool drop_effect(tp_func *fn, tp_value value, tp_value_info info) {
    if (!tp_op_gives_mem(info.op) || info.op == TP_OP_PANIC || info.op == TP_OP_ALLOC)
        return false;
    if (tp_type_kind(info.type) == TP_MEM)
        return tp_value_reset(fn, value, TP_OP_COPY, &info.args[info.arg_count - 1], 1,
                              (tp_aux){}) == TP_OK;
    tp_value parts[TP_GEN_MOST_PARTS + 1];
    size_t count = tp_type_member_count(info.type);
    if (count > TP_GEN_MOST_PARTS + 1)
        return false;
    parts[count - 1] = info.args[info.arg_count - 1];
    for (size_t i = 0; i + 1 < count; i++)
        parts[i] = tp_value_insert(fn, info.block, value, TP_OP_ZERO, tp_type_member(info.type, i),
                                   NULL, 0, (tp_aux){});
    return tp_value_reset(fn, value, TP_OP_MAKE_RESULT, parts, count, (tp_aux){}) == TP_OK;
}

static bool is_used_by(const tp_func *fn, tp_value value, tp_op first, tp_op second) {
    for (uint32_t id = 1; id < tp_func_value_limit(fn); id++) {
        tp_value_info user = tp_value_get(fn, (tp_value){id});
        for (size_t i = 0; (user.op == first || user.op == second) && i < user.arg_count; i++)
            if (user.args[i].id == value.id)
                return true;
    }
    return false;
}

static bool keeps_memory_safe(const tp_func *fn, tp_value_info info) {
    if (info.op == TP_OP_BOUNDS_CHECK)
        return is_used_by(fn, info.args[0], TP_OP_PTR_INDEX, TP_OP_PTR_INDEX);
    if (info.op != TP_OP_CLEAR)
        return false;
    tp_value_info area = tp_value_get(fn, info.args[0]);
    return area.op == TP_OP_LOCAL && is_used_by(fn, info.args[0], TP_OP_BITCAST, TP_OP_OFF_PTR);
}

static bool apply(tp_func *fn, uint32_t id, edit kind) {
    if (kind <= TAKE_SECOND)
        return tp_block_get(fn, (tp_block){id}).kind == TP_BLOCK_IF &&
               tp_block_keep_successor(fn, (tp_block){id}, kind) == TP_OK;
    tp_value value = {id};
    tp_value_info info = tp_value_get(fn, value);
    if (!info.arg_count || hides_nan(fn, info) || keeps_memory_safe(fn, info))
        return false;
    if (kind == DROP)
        return drop_effect(fn, value, info);
    size_t index = kind - USE_FIRST;
    if (!is_plain_data(info.type) || (kind != USE_ZERO && index >= info.arg_count))
        return false;
    return (kind == USE_ZERO
                ? tp_value_reset(fn, value, TP_OP_ZERO, NULL, 0, (tp_aux){})
                : tp_value_reset(fn, value, TP_OP_COPY, &info.args[index], 1, (tp_aux){})) == TP_OK;
}

/* Drops what the edit has left unused. Functions go with the inline pass, which may also hide the
 * fault, and is tried by itself. */
static char *tidy(tp_module *module, const char *passes) {
    tp_optimize_options options = {.passes = passes};
    return tp_module_verify(module) == TP_OK && tp_optimize(module, &options) == TP_OK
               ? tp_module_print(module, NULL)
               : NULL;
}

typedef struct shrinker {
    tp_context *ctx;
    tp_trial *trial;
    tp_trial found;
    char *text;
    tp_module *module; /* the text, parsed and not yet edited; or NULL */
} shrinker;

static tp_module *current(shrinker *s) {
    if (!s->module) {
        s->module = tp_module_new(s->ctx);
        tp_module_parse(s->module, "program.ssa", s->text, strlen(s->text));
    }
    return s->module;
}

static bool try_edited(shrinker *s, const char *passes) {
    char *candidate = tidy(current(s), passes);
    tp_module_free(s->module);
    s->module = NULL;
    tp_diagnostics_clear(s->ctx);
    if (!candidate || strlen(candidate) >= strlen(s->text) ||
        tp_trial_apart(s->trial, candidate, 1) || strcmp(s->trial->stage, s->found.stage) != 0) {
        tp_release(s->ctx, candidate);
        return false;
    }
    s->found = *s->trial;
    tp_release(s->ctx, s->text);
    s->text = candidate;
    return true;
}

char *tp_trial_shrink(tp_context *ctx, tp_trial *trial, char *text) {
    trial->is_shrinking = true;
    trial->compiles = !strcmp(trial->stage, "compiled code");
    shrinker s = {ctx, trial, *trial, text, NULL};
    for (bool smaller = true; smaller;) {
        smaller =
            try_edited(&s, "inline,phielim,deadcode,fuse") || try_edited(&s, "rewrite,deadcode");
        for (edit kind = 0; kind < EDIT_COUNT; kind++)
            for (size_t i = tp_module_func_count(current(&s)); i--;)
                for (uint32_t id = tp_func_value_limit(tp_module_func_at(current(&s), i)); id--;)
                    if (apply(tp_module_func_at(current(&s), i), id, kind))
                        smaller |= try_edited(&s, "phielim,deadcode,fuse");
    }
    tp_module_free(s.module);
    *trial = s.found;
    return s.text;
}
