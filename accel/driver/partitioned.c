/* Compiling the stages of a partitioned function, and running them. Each stage has one executable
 * for each device, and each device has one execution. */
#include "accel/driver/partitioned.h"

#include <time.h>

#include <tupelo/pass.h>

#include "accel/driver/compile.h"
#include "accel/runtime/operands.h"
#include "accel/transform/cluster/cluster.h"
#include "accel/transform/sharding/sharding.h"
#include "ssa/core/clone.h"
#include "types/base/clock.h"

enum { MAX_DEVICE_COUNT = 256 };

typedef struct stage_task {
    const tp_stage *stage;
    tp_executable *executable;
    tp_execution *execution;
    void **inputs, **outputs;
} stage_task;

struct tp_partitioned {
    tp_context *ctx;
    tp_finalizer finalizer;
    tp_arena arena;
    uint32_t device_count;
    double timeout_seconds;
    TP_VEC(stage_task) tasks; /* by stage and then by device */
    tp_signature signature;   /* of the shards */
    tp_operand_ranges operand_ranges;
    tp_execution *control; /* holds the cancellation request of tp_partitioned_cancel */
    tp_parallel_job job;   /* `ranges` is set if the devices run in parallel */
};

static void finalize_program(tp_finalizer *finalizer) {
    tp_partitioned_free(
        (tp_partitioned *)((char *)finalizer - offsetof(tp_partitioned, finalizer)));
}

static tp_status list_shards(tp_partitioned *program, const tp_param *params, size_t count,
                             const int32_t *dims, const tp_param **out) {
    tp_param *shards = TP_NEW(&program->arena, tp_param, count * program->device_count);
    *out = shards;
    for (size_t i = 0; i < count * program->device_count; i++) {
        const tp_type *whole = params[i / program->device_count].type;
        tp_placement sharding = {dims[i / program->device_count], program->device_count};
        shards[i].type = tp_piece_type(program->ctx, whole, sharding, i % program->device_count);
        if (!shards[i].type)
            return tp_context_status(program->ctx);
        if (sharding.dim != TP_REPLICATED && tp_shape_of(whole).at[sharding.dim] < sharding.devices)
            return tp_error(program->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                            "dimension %d of %s is too short to split over %u devices",
                            sharding.dim, tp_type_string(program->ctx, whole), sharding.devices);
    }
    return TP_OK;
}

static tp_status describe_shards(tp_partitioned *program, const tp_func *fn,
                                 const tp_partition_options *options) {
    tp_signature whole = fn->signature, *shards = &program->signature;
    TP_TRY(list_shards(program, whole.params, whole.param_count, options->param_dims,
                       &shards->params));
    TP_TRY(list_shards(program, whole.results, whole.result_count, options->result_dims,
                       &shards->results));
    shards->param_count = whole.param_count * program->device_count;
    shards->result_count = whole.result_count * program->device_count;
    program->operand_ranges = tp_list_operand_ranges(
        *shards, tp_arena_format(&program->arena, "the shards of %s", fn->name), &program->arena);
    return TP_OK;
}

static tp_status compile_task(stage_task *task, const tp_compile_options *options) {
    TP_GUARD_HERE(task->stage->fn->ctx, TP_ERR_MEMORY);
    return tp_compile_executable(
        &(tp_compile_request){.entry = task->stage->fn, .options = options}, &task->executable);
}

/* Device d of the partition is device d of the plugin, or wraps around if the plugin has fewer. */
static tp_status compile_on_pjrt_device(tp_partitioned *program, size_t task_index,
                                        tp_compile_options options) {
    stage_task *task = &program->tasks.at[task_index];
    tp_gpu *first = program->tasks.at->executable->pjrt_module.gpu;
    uint32_t index = task_index % program->device_count % tp_pjrt_get_state(first)->device_count;
    TP_TRY(tp_gpu_open(program->ctx, &(tp_gpu_options){TP_DEVICE_PJRT, index, .sibling = first},
                       &options.gpu));
    tp_status status = compile_task(task, &options);
    tp_gpu_close(options.gpu);
    return status;
}

/* Nothing in a stage can stop or fail, which is also why devices can share a context. */
static tp_status compile_stages(tp_partitioned *program, const tp_stage *stages, size_t task_count,
                                tp_compile_options options) {
    uint32_t device_count = program->device_count;
    options.threads = options.threads ?: (tp_count_processors() + device_count - 1) / device_count;
    options.cancellable = false;
    options.timeout_seconds = 0;
    for (size_t i = 0; i < task_count; i++) {
        TP_PUSH(&program->arena, &program->tasks,
                {&stages[i], .inputs = TP_NEW(&program->arena, void *, stages[i].inputs.count),
                 .outputs = TP_NEW(&program->arena, void *, stages[i].outputs.count)});
        stage_task *task = &program->tasks.at[i];
        if (i < device_count)
            TP_TRY(tp_execution_new(program->ctx, &task->execution));
        task->execution = program->tasks.at[i % device_count].execution;
        TP_TRY(options.device == TP_DEVICE_PJRT && i ? compile_on_pjrt_device(program, i, options)
                                                     : compile_task(task, &options));
        TP_TRY(tp_execution_reserve(task->execution, task->executable));
        options.gpu = task->executable->gpu_module.gpu;
    }
    if (options.device == TP_DEVICE_CPU && device_count > 1) {
        program->job =
            (tp_parallel_job){.scratch = (char *)program,
                              .thread_count = device_count,
                              .ranges = TP_NEW(&program->arena, tp_task_range, device_count)};
        tp_pool_retain();
    }
    return TP_OK;
}

static tp_status build_program(tp_partitioned *program, const tp_func *fn,
                               const tp_partition_options *options, tp_module *module) {
    tp_context *ctx = program->ctx;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    size_t diagnostic_count = tp_diagnostic_count(ctx);
    TP_TRY(tp_execution_new(ctx, &program->control));
    TP_TRY(describe_shards(program, fn, options));
    tp_sharding_plan split = {tp_func_clone(fn, module, false), &scratch, .options = options};
    TP_TRY(split.fn ? tp_module_verify(module) : TP_ERR_USAGE);
    TP_TRY(tp_optimize(module, NULL));
    if (!tp_runs_on_device(split.fn) || tp_module_may_fail(module) ||
        tp_block_of(split.fn, TP_ENTRY)->kind != TP_BLOCK_RET)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, fn->pos,
                        "%s cannot be partitioned: it has branches, loops, pointers or checks; "
                        "partition the body of its loop instead",
                        fn->name);
    TP_TRY(tp_propagate_sharding(&split));
    const tp_stage *stages = tp_build_stages(&split, &program->arena);
    TP_TRY(tp_status_since(ctx, diagnostic_count));
    return compile_stages(program, stages, (size_t)split.stage_count * program->device_count,
                          options->compile);
}

tp_status tp_partition(tp_func *fn, const tp_partition_options *options, tp_partitioned **out) {
    *out = NULL;
    if (!fn)
        return TP_ERR_USAGE;
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    if (!options || !options->devices || options->devices > MAX_DEVICE_COUNT ||
        (fn->signature.param_count && !options->param_dims) ||
        (fn->signature.result_count && !options->result_dims))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "a partition needs 1 to %d devices, param_dims and result_dims",
                        MAX_DEVICE_COUNT);
    tp_module *module = tp_module_new(ctx);
    tp_partitioned *program = tp_heap_alloc(&ctx->heap, 1, sizeof *program);
    *program = (tp_partitioned){.ctx = ctx,
                                .arena.heap = &ctx->heap,
                                .device_count = options->devices,
                                .timeout_seconds = options->compile.timeout_seconds};
    tp_status status = build_program(program, fn, options, module);
    tp_module_free(module);
    /* Added after those of its executables, so that it runs before them. */
    tp_finalizer_add(ctx, &program->finalizer, finalize_program);
    if (status == TP_OK)
        *out = program;
    else
        tp_partitioned_free(program);
    return status;
}

void tp_partitioned_free(tp_partitioned *program) {
    if (!program)
        return;
    tp_finalizer_remove(program->ctx, &program->finalizer);
    if (program->job.ranges)
        tp_pool_release();
    for (uint32_t i = 0; i < program->tasks.count; i++) {
        tp_executable_free(program->tasks.at[i].executable);
        if (i < program->device_count)
            tp_execution_free(program->tasks.at[i].execution);
    }
    tp_execution_free(program->control);
    tp_arena_clear(&program->arena);
    tp_heap_free(&program->ctx->heap, program);
}

tp_signature tp_partitioned_get_signature(const tp_partitioned *program) {
    return program->signature;
}

static void resolve_links(void **addresses, const tp_stage_operand *links, size_t count,
                          const void *const operands[]) {
    for (size_t i = 0; i < count; i++)
        addresses[i] = links[i].kind == TP_STAGE_BUFFER ? links[i].buffer
                       : operands                       ? (void *)operands[links[i].index]
                                                        : NULL;
}

static tp_status run_task(const stage_task *task) {
    return tp_execution_run(task->execution, task->executable, (const void *const *)task->inputs,
                            task->outputs);
}

/* With its buffers checked, compiled code without checks or polls cannot fail. */
static void run_tasks(tp_rt_call *, const void *tasks, tp_i64 first, tp_i64 end, void *) {
    for (; first < end; first++)
        run_task((const stage_task *)tasks + first);
}

tp_status tp_partitioned_run(tp_partitioned *program, tp_execution *execution,
                             const void *const args[], void *const results[]) {
    TP_TRY(tp_check_operands(program->ctx, &program->operand_ranges, args, results));
    double deadline =
        program->timeout_seconds > 0 ? tp_read_clock_seconds() + program->timeout_seconds : 0;
    for (size_t first = 0; first < program->tasks.count; first += program->device_count) {
        if (tp_execution_is_cancelled(execution) ||
            (deadline && tp_read_clock_seconds() > deadline))
            return tp_execution_report_cancellation(execution);
        const stage_task *tasks = program->tasks.at + first;
        for (const stage_task *task = tasks; task < tasks + program->device_count; task++) {
            const tp_stage *stage = task->stage;
            resolve_links(task->inputs, stage->inputs.at, stage->inputs.count, args);
            resolve_links(task->outputs, stage->outputs.at, stage->outputs.count,
                          (const void *const *)results);
            if (!program->job.ranges)
                TP_TRY(run_task(task));
        }
        if (program->job.ranges)
            tp_pool_run(&program->job, run_tasks, tasks, program->device_count);
    }
    return TP_OK;
}

tp_status tp_partitioned_launch(tp_partitioned *program, const void *const args[],
                                void *const results[]) {
    return program ? tp_partitioned_run(program, program->control, args, results) : TP_ERR_USAGE;
}

void tp_partitioned_cancel(tp_partitioned *program) {
    tp_execution_cancel(program->control);
}
