/* The lowering pipeline: a table of phases, each of which leaves valid SSA. */
#include "accel/driver/lower.h"

#include "accel/codegen/loop/loop.h"
#include "accel/codegen/nest.h"
#include "accel/schedule/schedule.h"
#include "accel/transform/array/rewrite.h"
#include "accel/transform/cluster/cluster.h"
#include "ssa/core/calls.h"
#include "ssa/core/clone.h"
#include "ssa/pass/pass.h"
#include "types/base/clock.h"

typedef struct pipeline {
    tp_func *entry;
    tp_lower_options options;
    tp_arena *arena;
    tp_lowering host, device;
    const bool *is_scalar_code; /* by function, for the first `input_function_count` */
    uint32_t input_function_count;
} pipeline;

/* The function that `fn` launches, if it does nothing but pass its arguments and results on. */
static tp_func *find_wrapped_function(const tp_func *fn) {
    if (!tp_has_body(fn) || tp_block_of(fn, TP_ENTRY)->kind != TP_BLOCK_RET ||
        fn->flags & TP_FUNC_KERNEL)
        return NULL;
    const tp_node *returned = tp_node_of(fn, tp_block_of(fn, TP_ENTRY)->control);
    tp_value mem = tp_mem_arg(returned);
    tp_value tuple = tp_op_of(fn, mem) == TP_OP_SELECT_N ? tp_arg_of(fn, mem, 0) : TP_NO_VALUE;
    const tp_node *launch = tp_node_of(fn, tuple);
    if (launch->op != TP_OP_LAUNCH || tp_op_of(fn, tp_mem_arg(launch)) != TP_OP_INIT_MEM ||
        launch->arg_count != fn->signature.param_count + 1 || !tp_same(launch->type, fn->call_type))
        return NULL;
    for (uint32_t i = 0; i + 1 < launch->arg_count; i++) {
        const tp_node *arg = tp_node_of(fn, launch->args[i]);
        if (arg->op != TP_OP_ARG || arg->aux.number != i ||
            launch->aux.func->signature.params[i].donated_to != fn->signature.params[i].donated_to)
            return NULL;
    }
    for (uint32_t i = 0; i < returned->arg_count; i++) {
        const tp_node *result = tp_node_of(fn, returned->args[i]);
        if (result->op != TP_OP_SELECT_N || result->args[0].id != tuple.id ||
            result->aux.number != i)
            return NULL;
    }
    return launch->aux.func;
}

static bool has_value_operands(const tp_func *fn) {
    return !(fn->flags & TP_FUNC_BUFFERS);
}

static tp_status expand_array_ops(pipeline *p) {
    tp_module *module = p->entry->module;
    const bool *is_launched = tp_find_launched(module, p->arena);
    for (uint32_t i = 0, count = module->funcs.count; i < count; i++) {
        tp_func *fn = module->funcs.at[i];
        if (!is_launched[i] || !has_value_operands(fn))
            continue;
        if (!tp_runs_on_device(fn))
            return tp_error(fn->ctx, TP_ERR_UNSUPPORTED, fn->pos,
                            "%s is launched, but has pointers or effects that no device can run",
                            fn->name);
        tp_rewrite_array_ops(fn, p->device.target);
    }
    return TP_OK;
}

/* Gives `target` the lowered body of `source`, which may be the same function. */
static tp_status generate_function(pipeline *p, const tp_func *source, tp_func *target) {
    tp_context *ctx = source->ctx;
    TP_SCRATCH(arena, &ctx->heap);
    tp_func *copy = tp_func_duplicate(source, source->name);
    tp_module *scratch = tp_module_new(ctx);
    tp_plan plan = {.ctx = ctx,
                    .arena = &arena,
                    .fn = copy,
                    .name = source->name,
                    .options = p->options,
                    .target = p->device.target};
    tp_status status = tp_build_plan(&plan, scratch);
    if (status == TP_OK) {
        tp_func_drop_body(target);
        status = tp_generate_function(&p->host, &plan, target);
    }
    tp_module_free(scratch);
    tp_func_delete(copy);
    return status;
}

static tp_status generate_launched_functions(pipeline *p) {
    tp_module *module = p->entry->module;
    uint32_t count = module->funcs.count;
    const bool *is_applied = tp_find_applied(module, p->arena);

    /* An entry that only launches becomes what it launches, and its arrays are never copied. */
    const tp_func *wrapped = find_wrapped_function(p->entry);
    tp_call_graph calls = tp_call_graph_new(module, p->arena);
    if (wrapped && has_value_operands(wrapped) && !calls.nodes[p->entry->index].call_count &&
        !calls.nodes[p->entry->index].has_address)
        TP_TRY(generate_function(p, wrapped, p->entry));

    const bool *is_launched = tp_find_launched(module, p->arena);
    bool *is_scalar_code = TP_NEW(p->arena, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        tp_func *fn = module->funcs.at[i];
        if (is_launched[i] && has_value_operands(fn))
            TP_TRY(generate_function(p, fn, fn));
        is_scalar_code[i] =
            !is_launched[i] && !is_applied[i] && fn != wrapped && !(fn->flags & TP_FUNC_KERNEL);
    }
    p->is_scalar_code = is_scalar_code;
    p->input_function_count = count;
    return TP_OK;
}

static tp_status vectorize_scalar_loops(pipeline *p) {
    for (uint32_t i = 0; i < p->input_function_count; i++)
        if (p->is_scalar_code[i])
            TP_TRY(tp_vectorize_loops(&p->host, p->entry->module->funcs.at[i], &p->options));
    return TP_OK;
}

static bool is_kernel_definition(const tp_func *fn) {
    return fn->flags & TP_FUNC_KERNEL && tp_has_body(fn);
}

static tp_status clean_up_kernels(pipeline *p) {
    static const tp_pass_id passes[] = {TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_fuse};
    static const tp_pass_id sharing_passes[] = {TP_PASS_phielim, TP_PASS_cse, TP_PASS_deadcode};
    TP_EACH(fn, p->host.module->funcs) {
        if (!is_kernel_definition(*fn))
            continue;
        tp_func_run_passes(*fn, passes, TP_LENGTH(passes));
        if (tp_form_table_lookups(&p->host, *fn))
            tp_func_run_passes(*fn, sharing_passes, TP_LENGTH(sharing_passes));
        if (tp_hoist_loop_invariants(*fn, p->host.target))
            tp_func_run_passes(*fn, passes, TP_LENGTH(passes));
    }
    for (uint32_t i = 0; p->device.module && i < p->device.module->funcs.count; i++)
        if (tp_has_body(p->device.module->funcs.at[i]))
            tp_func_run_passes(p->device.module->funcs.at[i], passes, TP_LENGTH(passes));
    return TP_OK;
}

static tp_status legalize_vectors(pipeline *p) {
    tp_module *module = p->host.module;
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (is_kernel_definition(module->funcs.at[i]))
            TP_TRY(tp_split_vectors(&p->host, module->funcs.at[i]));
    tp_remove_unused_funcs(module);
    return TP_OK;
}

static const struct {
    const char *name;
    tp_status (*run)(pipeline *p);
} phases[] = {
    {"expand", expand_array_ops},          {"codegen", generate_launched_functions},
    {"vectorize", vectorize_scalar_loops}, {"cleanup", clean_up_kernels},
    {"legalize", legalize_vectors},
};

const char *tp_lower_get_phase_name(size_t index) {
    return index < TP_LENGTH(phases) ? phases[index].name : NULL;
}

static tp_status run_phase(pipeline *p, size_t index) {
    tp_context *ctx = p->entry->ctx;
    size_t diagnostic_count = tp_diagnostic_count(ctx);
    double start_time = p->options.observe ? tp_read_clock_seconds() : 0;
    TP_TRY(phases[index].run(p));
    TP_TRY(tp_status_since(ctx, diagnostic_count));
    double seconds = p->options.observe ? tp_read_clock_seconds() - start_time : 0;
    if (p->options.verify) {
        TP_TRY(tp_module_verify(p->host.module));
        TP_TRY(p->device.module ? tp_module_verify(p->device.module) : TP_OK);
    }
    if (!p->options.observe)
        return TP_OK;
    TP_UNGUARDED(&ctx->heap);
    return p->options.observe(p->options.observe_state, phases[index].name, true, seconds);
}

tp_status tp_lower_for_target(tp_func *entry, const tp_lower_options *options,
                              const tp_target *target, tp_gpu_program *gpu) {
    tp_context *ctx = entry->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    size_t last = TP_LENGTH(phases) - 1;
    while (options->stop_after && strcmp(options->stop_after, phases[last].name) != 0)
        if (!last--)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no lowering phase %s",
                            options->stop_after);
    TP_SCRATCH(arena, &ctx->heap);
    /* The interpreter runs the host code of a GPU program, so any CPU target serves for that. */
    const tp_target *host = gpu ? tp_target_find("x86-64-v4") : target;
    pipeline p = {entry, *options, &arena,
                  .host = {entry->module, &arena, host, &p.device, .gpu_program = gpu},
                  .device = {gpu ? gpu->kernels : NULL, &arena, target, .gpu_program = gpu}};
    for (size_t i = 0; i <= last; i++)
        TP_TRY(run_phase(&p, i));
    return TP_OK;
}

tp_status tp_lower(tp_func *entry, const tp_lower_options *options) {
    tp_context *ctx = entry->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_lower_options chosen = options ? *options : (tp_lower_options){};
    const tp_target *target = chosen.target ? tp_target_find(chosen.target)
                                            : tp_target_get_for_vector_bytes(chosen.vector_bytes);
    if (!target && chosen.target)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no target %s", chosen.target);
    if (!target)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "vectors have 16, 32 or 64 bytes, not %u",
                        chosen.vector_bytes);
    if (!tp_target_is_gpu(target))
        return tp_lower_for_target(entry, &chosen, target, NULL);
    if (!chosen.kernels || chosen.kernels->ctx != ctx || chosen.kernels->funcs.count)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "the target %s needs an empty module of this context in options.kernels",
                        target->name);
    TP_SCRATCH(arena, &ctx->heap);
    return tp_lower_for_target(entry, &chosen, target,
                               &(tp_gpu_program){.arena = &arena, .kernels = chosen.kernels});
}
