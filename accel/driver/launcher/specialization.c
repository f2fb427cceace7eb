/* A launcher's specializations: one for each set of shapes and constants, most recently used
 * first. */
#include <tupelo/pass.h>

#include "accel/driver/compile.h"
#include "accel/driver/launcher/launcher.h"
#include "accel/transform/cluster/cluster.h"
#include "ssa/array/build.h"
#include "ssa/core/clone.h"

/* Of a constant, which every device has whole. */
static const void *get_constant(const tp_launcher *launcher, const void *const operands[],
                                size_t param_index) {
    return operands ? operands[param_index * tp_launcher_count_shards(launcher)] : NULL;
}

static const char *find_operand_error(const tp_launcher *launcher, tp_signature signature,
                                      size_t index, const void *const operands[]) {
    tp_operand operand = tp_launcher_get_param(launcher, index);
    if (index >= signature.param_count)
        return "is not a parameter";
    const tp_type *type = signature.params[index].type;
    if (operand.kind == TP_OPERAND_CONSTANT &&
        (tp_ptrdata_of(type) || !get_constant(launcher, operands, index)))
        return "is a constant, but is missing or holds pointers";
    if (!operand.updated_by)
        return NULL;
    if (operand.kind != TP_OPERAND_RESOURCE)
        return "is updated, but is not a resource";
    if (operand.updated_by > signature.result_count ||
        !tp_same(type, signature.results[operand.updated_by - 1].type))
        return "is updated by no result of its type";
    for (size_t i = 0; i < index; i++)
        if (tp_launcher_get_param(launcher, i).updated_by == operand.updated_by)
            return "is updated by a result that updates another";
    return NULL;
}

static tp_value build_constant(tp_arrays a, const tp_type *type, const void *bytes) {
    if (tp_is(tp_leaf_of(type), TP_SCALAR_KINDS))
        return tp_build_data(a, type, bytes);
    tp_aux aux = {.blob = tp_module_blob(a.fn->module, bytes, (size_t)tp_size_of(type))};
    return tp_build(a.b, TP_OP_CONST_DATA, type, NULL, 0, aux);
}

/* Each updated resource is donated to its result; arguments keep the donations that are left. */
static tp_signature make_launch_signature(const tp_launcher *launcher, tp_signature signature,
                                          tp_arena *arena) {
    tp_param *params = TP_COPY(arena, signature.params, signature.param_count);
    bool *updates = TP_NEW(arena, bool, signature.result_count + 1);
    for (size_t i = 0; i < signature.param_count; i++)
        updates[tp_launcher_get_param(launcher, i).updated_by] = true;
    for (size_t i = 0; i < signature.param_count; i++) {
        tp_operand operand = tp_launcher_get_param(launcher, i);
        if (operand.kind != TP_OPERAND_ARGUMENT || updates[params[i].donated_to])
            params[i].donated_to = operand.updated_by;
    }
    signature.params = params;
    return signature;
}

/* A function with the same parameters that calls `fn` with the constants substituted. */
static tp_status build_specialized_entry(const tp_launcher *launcher, tp_func *fn,
                                         const void *const operands[], tp_arena *arena,
                                         tp_func **out) {
    tp_signature signature = make_launch_signature(launcher, fn->signature, arena);
    tp_func *entry = *out =
        tp_func_new_private(fn->module, tp_arena_format(arena, "%s.launch", fn->name), signature);
    entry->flags &= ~TP_FUNC_PRIVATE;
    entry->pos = fn->pos;
    fn->flags |= TP_FUNC_PRIVATE | TP_FUNC_ALWAYS_INLINE;
    tp_arrays a = {tp_builder_new(entry), entry};
    tp_value *values = TP_NEW(arena, tp_value, signature.param_count + signature.result_count);
    for (size_t i = 0; i < signature.param_count; i++)
        values[i] =
            tp_launcher_get_param(launcher, i).kind == TP_OPERAND_CONSTANT
                ? build_constant(a, signature.params[i].type, get_constant(launcher, operands, i))
                : tp_build_arg(a.b, i);
    tp_value call = tp_build_call(a.b, fn, values, signature.param_count);
    for (size_t i = 0; i < signature.result_count; i++)
        values[i] = tp_build_select(a.b, call, i);
    tp_build_return(a.b, values, signature.result_count);
    TP_TRY(tp_builder_finish(a.b));
    TP_TRY(tp_module_verify(fn->module));
    const tp_compile_options *compile = &launcher->options.compile;
    tp_optimize_options options = {.user_passes = compile->user_passes,
                                   .user_pass_count = compile->user_pass_count};
    return compile->no_optimize ? TP_OK : tp_optimize(fn->module, &options);
}

static bool has_loop(const tp_func *fn, tp_arena *arena) {
    const tp_cfg *cfg = tp_cfg_new(fn, arena);
    for (uint32_t i = 0; i < cfg->count; i++)
        TP_EACH(pred, tp_block_of(fn, cfg->order[i])->preds)
            if (tp_goes_back(cfg, pred->block, cfg->order[i]))
                return true;
    return false;
}

static tp_status instantiate_function(tp_launcher *launcher, tp_module *module, tp_arena *arena,
                                      tp_func **out) {
    if (launcher->fn) {
        *out = tp_func_clone(launcher->fn, module, false);
        return *out ? TP_OK : TP_ERR_USAGE;
    }
    TP_VEC(tp_ints) shapes = {};
    for (size_t i = 0; i < launcher->shapes.count; i += 1 + (size_t)launcher->shapes.at[i])
        TP_PUSH(arena, &shapes, {launcher->shapes.at + i + 1, (size_t)launcher->shapes.at[i]});
    TP_UNGUARDED(&launcher->ctx->heap);
    return launcher->instantiate(launcher->state, module, shapes.at, shapes.count, out);
}

/* The executables share one GPU, so that resources need not move between them. */
static tp_status open_gpu(tp_context *ctx, tp_compile_options *options) {
    bool is_gpu = options->device != TP_DEVICE_CPU && options->device != TP_DEVICE_INTERP;
    return is_gpu && !options->gpu
               ? tp_gpu_open(ctx,
                             &(tp_gpu_options){options->device, options->device_index,
                                               .plugin = options->plugin,
                                               .simulate = options->simulate},
                             &options->gpu)
               : TP_OK;
}

static tp_status compile_partitioned(const tp_launcher *launcher, tp_func *entry,
                                     tp_compile_options options, tp_specialization *code) {
    tp_partition_options partition = launcher->partition;
    tp_signature signature = entry->signature;
    if (signature.param_count != launcher->partitioned_param_count ||
        signature.result_count != launcher->partitioned_result_count)
        return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "%s has %zu parameters and %zu results, but the partition has %zu and %zu",
                        code->name, signature.param_count, signature.result_count,
                        launcher->partitioned_param_count, launcher->partitioned_result_count);
    for (size_t i = 0; i < signature.param_count; i++) {
        tp_operand operand = tp_launcher_get_param(launcher, i);
        int32_t expected = operand.kind == TP_OPERAND_CONSTANT ? TP_REPLICATED
                           : operand.updated_by ? partition.result_dims[operand.updated_by - 1]
                                                : partition.param_dims[i];
        if (partition.param_dims[i] != expected)
            return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS,
                            "param_dims[%zu] is %d, expected %d: a constant is replicated, and a "
                            "resource is split as the result that updates it",
                            i, partition.param_dims[i], expected);
    }
    partition.compile = options;
    TP_TRY(tp_partition(entry, &partition, &code->partitioned));
    code->signature = tp_partitioned_get_signature(code->partitioned);
    code->may_stop = true; /* between stages */
    return TP_OK;
}

static tp_status compile_whole(const tp_launcher *launcher, tp_func *entry,
                               tp_compile_options options, tp_specialization *code) {
    bool is_interruptible = options.cancellable || options.timeout_seconds > 0;
    /* The interpreter allocates as it goes. */
    code->may_stop = options.device == TP_DEVICE_INTERP || tp_module_may_fail(entry->module) ||
                     (is_interruptible && has_loop(entry, &code->arena));
    if (!code->may_stop) {
        options.cancellable = false;
        options.timeout_seconds = 0;
    }
    TP_TRY(tp_compile_executable(&(tp_compile_request){.entry = entry, .options = &options},
                                 &code->executable));
    code->signature = tp_executable_signature(code->executable);
    code->gpu = tp_executable_gpu(code->executable);
    return tp_execution_reserve(launcher->execution, code->executable);
}

static void allocate_launch_storage(const tp_launcher *launcher, tp_specialization *code) {
    size_t count = code->signature.param_count;
    code->args = TP_NEW(&code->arena, const void *, count);
    code->results = TP_NEW(&code->arena, void *, code->signature.result_count);
    code->locks = TP_NEW(&code->arena, tp_resource_lock, count);
    code->is_resident = TP_NEW(&code->arena, bool, count + code->signature.result_count);
    for (size_t i = 0; code->gpu && i < count; i++) {
        tp_operand operand = tp_launcher_get_param(launcher, i);
        code->is_resident[i] = operand.kind == TP_OPERAND_RESOURCE;
        if (operand.updated_by)
            code->is_resident[count + operand.updated_by - 1] = true;
    }
}

static tp_status compile_specialization(tp_launcher *launcher, tp_module *module,
                                        const void *const operands[], tp_specialization *code) {
    TP_GUARD_HERE(launcher->ctx, TP_ERR_MEMORY);
    tp_func *fn, *entry;
    TP_TRY(instantiate_function(launcher, module, &code->arena, &fn));
    code->name = tp_arena_format(&code->arena, "%s", fn->name);
    for (size_t i = 0; i < launcher->options.operand_count; i++) {
        const char *error = find_operand_error(launcher, fn->signature, i, operands);
        if (error)
            return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS, "operand %zu of %s %s", i,
                            fn->name, error);
    }
    code->shapes = (tp_ints){TP_COPY(&code->arena, launcher->shapes.at, launcher->shapes.count),
                             launcher->shapes.count};
    code->constants = TP_NEW(&code->arena, tp_blob, fn->signature.param_count);
    for (size_t i = 0; i < fn->signature.param_count; i++) {
        size_t size = (size_t)tp_size_of(fn->signature.params[i].type);
        if (tp_launcher_get_param(launcher, i).kind == TP_OPERAND_CONSTANT)
            code->constants[i] = (tp_blob){
                tp_arena_copy(&code->arena, get_constant(launcher, operands, i), size, 1), size};
    }
    TP_TRY(build_specialized_entry(launcher, fn, operands, &code->arena, &entry));
    TP_TRY(open_gpu(launcher->ctx, &launcher->options.compile));
    tp_compile_options options = launcher->options.compile;
    options.no_optimize = true;
    TP_TRY((launcher->partition.devices ? compile_partitioned : compile_whole)(launcher, entry,
                                                                               options, code));
    allocate_launch_storage(launcher, code);
    return TP_OK;
}

void tp_specialization_free(tp_specialization *specialization) {
    tp_heap *heap = specialization->arena.heap;
    tp_executable_free(specialization->executable);
    tp_partitioned_free(specialization->partitioned);
    tp_arena_clear(&specialization->arena);
    tp_heap_free(heap, specialization);
}

static __attribute__((noinline)) tp_status add_specialization(tp_launcher *launcher,
                                                              const void *const operands[]) {
    tp_context *ctx = launcher->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_specialization *specialization = tp_heap_alloc(&ctx->heap, 1, sizeof *specialization);
    specialization->arena.heap = &ctx->heap;
    tp_module *module = tp_module_new(ctx);
    tp_status status = compile_specialization(launcher, module, operands, specialization);
    tp_module_free(module);
    if (status != TP_OK) {
        tp_specialization_free(specialization);
        return status;
    }
    /* The launcher frees its executables, so its finalizer must run first. */
    tp_launcher_renew_finalizer(launcher);
    launcher->counts.compiled++;
    specialization->older = launcher->newest;
    launcher->newest = specialization;
    for (size_t kept = 1; specialization->older && kept < launcher->options.most_executables;
         kept++)
        specialization = specialization->older;
    if (specialization->older)
        tp_specialization_free(specialization->older);
    specialization->older = NULL;
    return TP_OK;
}

static bool matches_operands(const tp_launcher *launcher, const tp_specialization *code,
                             const void *const operands[]) {
    if (code->shapes.count != launcher->shapes.count ||
        (code->shapes.count && memcmp(code->shapes.at, launcher->shapes.at,
                                      code->shapes.count * sizeof *code->shapes.at) != 0))
        return false;
    for (size_t i = 0; i < launcher->options.operand_count; i++) {
        tp_blob expected = code->constants[i];
        const void *actual = expected.bytes ? get_constant(launcher, operands, i) : NULL;
        if (expected.bytes && (!actual || memcmp(expected.bytes, actual, expected.size) != 0))
            return false;
    }
    return true;
}

tp_status tp_select_specialization(tp_launcher *launcher, const void *const operands[]) {
    for (tp_specialization **link = &launcher->newest, *code; (code = *link); link = &code->older)
        if (matches_operands(launcher, code, operands)) {
            *link = code->older;
            code->older = launcher->newest;
            launcher->newest = code;
            return TP_OK;
        }
    return add_specialization(launcher, operands);
}
