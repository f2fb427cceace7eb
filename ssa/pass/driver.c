/* Running passes: choosing them, keeping analyses between them, timing and verifying. */
#include "ssa/pass/pass.h"
#include "types/base/clock.h"

static const struct {
    tp_named_item item;
    void (*over_FUNC)(tp_pass *);
    void (*over_MODULE)(tp_module_pass *);
} passes[TP_PASS_COUNT] = {
#define TP_PASS(name, over, summary) {{#name, summary}, .over_##over = tp_pass_##name},
#include "ssa/pass/passes.def"
#undef TP_PASS
};

static_assert(TP_PASS_COUNT <= 32, "settled_passes has a bit for each");

tp_named_item tp_pass_at(size_t index) {
    return index < TP_PASS_COUNT ? passes[index].item : (tp_named_item){};
}

tp_named_item tp_rule_at(size_t index) {
    static const tp_named_item rules[] = {
#define TP_RULE(name, sketch) {#name, sketch},
#include "ssa/core/rules.def"
#undef TP_RULE
    };
    return index < TP_RULE_COUNT ? rules[index] : (tp_named_item){};
}

uint64_t tp_rule_count(const tp_module *module, size_t index) {
    return index < TP_RULE_COUNT ? module->rule_counts[index] : 0;
}

size_t tp_module_value_count(const tp_module *module) {
    size_t count = 0;
    TP_EACH(fn, module->funcs)
        TP_EACH_NODE(value, *fn)
            count++;
    return count;
}

void tp_pass_release(tp_pass *p) {
    tp_arena_clear(&p->scratch);
    tp_arena_clear(&p->analyses);
}

const tp_cfg *tp_pass_cfg(tp_pass *p) {
    if (!p->cfg) {
        p->cfg = tp_cfg_new(p->fn, &p->analyses);
        p->changed |= tp_remove_unreachable(p->fn, p->cfg);
    }
    return p->cfg;
}

const tp_loop_nest *tp_pass_loops(tp_pass *p) {
    if (!p->nest)
        p->nest = tp_loop_nest_new(p->fn, tp_pass_cfg(p), &p->analyses);
    return p->nest;
}

static bool run_on_func(tp_func *fn, const tp_pass_id *ids, size_t count) {
    TP_PASS_STATE(p, fn);
    bool changed = false;
    for (size_t i = 0; i < count && tp_has_body(fn); i++) {
        if (fn->settled_passes >> ids[i] & 1)
            continue;
        p.changed = false;
        passes[ids[i]].over_FUNC(&p);
        fn->settled_passes = p.changed ? 0 : fn->settled_passes | 1u << ids[i];
        changed |= p.changed;
        tp_arena_clear(&p.scratch);
        if (!p.cfg)
            tp_arena_clear(&p.analyses);
    }
    return changed;
}

void tp_func_run_passes(tp_func *fn, const tp_pass_id *ids, size_t count) {
    fn->settled_passes = 0;
    run_on_func(fn, ids, count);
}

/* The passes to run. Those of the user's follow the built-in ones in number. */
typedef struct plan {
    tp_module *module;
    tp_optimize_options options;
    tp_arena *arena;
    TP_VEC(tp_pass_id) steps;
} plan;

static const char *name_of(const plan *run, size_t id) {
    return id < TP_PASS_COUNT ? passes[id].item.name
                              : run->options.user_passes[id - TP_PASS_COUNT].name;
}

static tp_status find_pass(const plan *run, const char *name, size_t length, tp_pass_id *id) {
    TP_TEXT(known, run->arena->heap);
    for (size_t i = 0; i < TP_PASS_COUNT + run->options.user_pass_count; i++) {
        *id = (tp_pass_id)i;
        if (strlen(name_of(run, i)) == length && !memcmp(name_of(run, i), name, length))
            return TP_OK;
    }
    for (size_t i = 0; i < TP_PASS_COUNT + run->options.user_pass_count; i++)
        tp_text_format(&known, "%s%s", i ? ", " : "", name_of(run, i));
    return tp_error(run->module->ctx, TP_ERR_USAGE, TP_NO_POS,
                    "there is no pass named \"%.*s\"; the passes are %s", (int)length, name,
                    known.at);
}

/* How many steps there are up to and with the last run of a pass; NULL names the last of all. */
static tp_status steps_through(const plan *run, const char *name, uint32_t *count) {
    *count = run->steps.count;
    if (!name)
        return TP_OK;
    tp_pass_id id;
    TP_TRY(find_pass(run, name, strlen(name), &id));
    while (*count && run->steps.at[*count - 1] != id)
        --*count;
    return *count ? TP_OK
                  : tp_error(run->module->ctx, TP_ERR_USAGE, TP_NO_POS,
                             "pass %s is not among those that run", name);
}

static tp_status make_plan(plan *run) {
    const char *list = run->options.passes;
    for (const char *at = list; at && *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        tp_pass_id id;
        TP_TRY(find_pass(run, at, length, &id));
        TP_PUSH(run->arena, &run->steps, id);
        at += length;
    }
    for (size_t i = 0; !list && i < tp_pipeline_length; i++)
        TP_PUSH(run->arena, &run->steps, tp_pipeline[i]);
    uint32_t place;
    for (size_t i = 0; !list && i < run->options.user_pass_count; i++) {
        TP_TRY(steps_through(run, run->options.user_passes[i].after, &place));
        TP_EXTEND(run->arena, &run->steps, (size_t)run->steps.count + 1);
        memmove(run->steps.at + place + 1, run->steps.at + place,
                (run->steps.count - 1 - place) * sizeof *run->steps.at);
        run->steps.at[place] = (tp_pass_id)(TP_PASS_COUNT + i);
    }
    TP_TRY(steps_through(run, run->options.stop_after, &place));
    run->steps.count = place;
    return TP_OK;
}

static bool is_over_func(tp_pass_id id) {
    return id < TP_PASS_COUNT && passes[id].over_FUNC;
}

static tp_status call_user_pass(const tp_user_pass *pass, tp_func *fn) {
    TP_UNGUARDED(&fn->ctx->heap);
    return pass->run(pass->state, fn);
}

/* Runs one pass, or several function passes, which each function then has while it is in cache. */
static tp_status run_steps(const plan *run, const tp_pass_id *ids, size_t count, bool *changed) {
    tp_module *module = run->module;
    if (is_over_func(*ids)) {
        TP_EACH(fn, module->funcs) {
            tp_func_prefetch(*fn);
            *changed |= run_on_func(*fn, ids, count);
        }
        return TP_OK;
    }
    if (*ids < TP_PASS_COUNT) {
        tp_module_pass state = {
            .module = module, .scratch.heap = &module->ctx->heap, .options = &run->options};
        passes[*ids].over_MODULE(&state);
        tp_arena_clear(&state.scratch);
        *changed = state.changed;
        return state.status;
    }
    *changed = true;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        tp_func *fn = module->funcs.at[i];
        if (!tp_has_body(fn))
            continue;
        TP_TRY(call_user_pass(&run->options.user_passes[*ids - TP_PASS_COUNT], fn));
        fn->settled_passes = 0;
        TP_TRY(tp_func_verify(fn));
    }
    return TP_OK;
}

static tp_status run_watched(const plan *run, tp_pass_id id) {
    bool changed = false;
    double start = tp_read_clock_seconds();
    TP_TRY(run_steps(run, &id, 1, &changed));
    double seconds = tp_read_clock_seconds() - start;
    if (run->options.verify && changed && tp_module_verify(run->module) != TP_OK)
        return tp_error(run->module->ctx, TP_ERR_INPUT, TP_NO_POS,
                        "the program is invalid after pass %s", name_of(run, id));
    TP_UNGUARDED(&run->module->ctx->heap);
    return run->options.observe ? run->options.observe(run->options.observe_state, name_of(run, id),
                                                       changed, seconds)
                                : TP_OK;
}

void tp_remark(const tp_module_pass *m, tp_pos pos, const char *format, ...) {
    if (!m->options || !m->options->remark)
        return;
    TP_TEXT(text, &m->module->ctx->heap);
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    TP_UNGUARDED(&m->module->ctx->heap);
    m->options->remark(m->options->remark_state, pos, text.at);
}

static void remark_on_remaining_costs(const plan *run) {
    tp_module_pass m = {run->module, .scratch.heap = run->arena->heap, .options = &run->options};
    tp_remark_on_allocations(&m);
    tp_arena_clear(&m.scratch);
    TP_EACH(fn, run->module->funcs)
        TP_EACH_NODE(value, *fn)
            if (tp_op_of(*fn, value) == TP_OP_BOUNDS_CHECK)
                tp_remark(&m, tp_node_of(*fn, value)->pos, "a bounds check remains in %s",
                          (*fn)->name);
}

tp_status tp_optimize(tp_module *module, const tp_optimize_options *options) {
    if (!module)
        return TP_ERR_USAGE;
    TP_GUARD(module->ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &module->ctx->heap);
    plan run = {.module = module, .arena = &scratch};
    if (options)
        run.options = *options;
    TP_TRY(make_plan(&run));
    size_t diagnostic_count = tp_diagnostic_count(module->ctx);
    TP_EACH(fn, module->funcs)
        (*fn)->settled_passes = 0;
    for (uint32_t first = 0, end; first < run.steps.count; first = end) {
        const tp_pass_id *ids = run.steps.at;
        end = first + 1;
        if (run.options.verify || run.options.observe) {
            TP_TRY(run_watched(&run, ids[first]));
            continue;
        }
        while (is_over_func(ids[first]) && end < run.steps.count && is_over_func(ids[end]))
            end++;
        bool changed = false;
        TP_TRY(run_steps(&run, ids + first, end - first, &changed));
    }
    if (run.options.remark)
        remark_on_remaining_costs(&run);
    /* A function pass has no status, but the `fold` of a custom op may have misused its builder. */
    return module->ctx->custom_ops ? tp_status_since(module->ctx, diagnostic_count) : TP_OK;
}
