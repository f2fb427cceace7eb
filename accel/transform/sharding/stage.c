/* Builds the function that one device runs in one stage.
 *
 * Stages are built last first. A stage that reads a value of an earlier one requests a buffer,
 * which the earlier one then fills. */
#include "accel/transform/sharding/sharding.h"

#include "ssa/core/clone.h"

typedef struct stage_builder {
    const tp_sharding_plan *plan;
    const tp_func *old;
    tp_arena *kept;
    uint32_t devices, stage, device;
    void ***buffers; /* by value, then by result and device; NULL where no later stage reads */

    tp_stage *out;
    tp_arrays a;
    TP_VEC(tp_param) params;
    tp_map loaded;     /* from a buffer to 1 + its parameter */
    tp_value **values; /* by value: each of its results, if it is available */
} stage_builder;

static const tp_value_sharding *get_sharding(const stage_builder *s, tp_value value) {
    return &s->plan->shardings[value.id];
}

static const tp_type *get_shard_type(const stage_builder *s, const tp_type *type, int32_t dim,
                                     uint32_t device) {
    return tp_piece_type(s->old->ctx, type, (tp_placement){dim, s->devices}, device);
}

/* Whether a value is rematerialized in each stage that uses it, which keeps a large Broadcast of a
 * small array out of the buffers. */
static bool is_rematerialized(const tp_node *node) {
    return tp_op_is(node->op, TP_CONSTANT) || node->op == TP_OP_ARG || node->op == TP_OP_IOTA ||
           node->op == TP_OP_BROADCAST || node->op == TP_OP_SELECT_N;
}

static const tp_type *get_stored_type(const stage_builder *s, tp_value value, uint32_t result,
                                      uint32_t device) {
    return get_shard_type(s, tp_result_type(tp_type_of(s->old, value), result),
                          get_sharding(s, value)->dim, device);
}

static void **find_buffer(const stage_builder *s, tp_value value, uint32_t result,
                          uint32_t device) {
    if (!s->buffers[value.id])
        s->buffers[value.id] =
            TP_NEW(s->plan->arena, void *, tp_result_count(tp_type_of(s->old, value)) * s->devices);
    return &s->buffers[value.id][result * s->devices + device];
}

/* Makes an earlier stage's value, as a device left it, a parameter. */
static void request_buffer(stage_builder *s, tp_value value, uint32_t device) {
    for (uint32_t k = 0; k < tp_result_count(tp_type_of(s->old, value)); k++) {
        const tp_type *type = get_stored_type(s, value, k, device);
        void **buffer = find_buffer(s, value, k, device);
        if (!*buffer) {
            char *block = tp_arena_take(s->kept, (size_t)tp_size_of(type) + TP_BUFFER_ALIGN, 1);
            *buffer = block + (-(uintptr_t)block & (TP_BUFFER_ALIGN - 1));
        }
        tp_map_entry *entry = tp_map_entry_for(&s->loaded, s->plan->arena, buffer, sizeof *buffer);
        if (!entry->number) {
            TP_PUSH(s->kept, &s->out->inputs, {TP_STAGE_BUFFER, .buffer = *buffer});
            TP_PUSH(s->plan->arena, &s->params, {.type = type});
            entry->number = s->params.count;
        }
    }
}

static tp_value get_stored_value(const stage_builder *s, tp_value value, uint32_t result,
                                 uint32_t device) {
    return tp_build_arg(
        s->a.b,
        tp_map_find(&s->loaded, find_buffer(s, value, result, device), sizeof(void *))->number - 1);
}

typedef enum source { UNUSED, COMPUTED, LOADED, COMBINED } source;

static source classify_source(const stage_builder *s, tp_value value) {
    const tp_value_sharding *sharding = get_sharding(s, value);
    return sharding->stage == s->stage || is_rematerialized(tp_node_of(s->old, value)) ? COMPUTED
           : sharding->is_partial                                                      ? COMBINED
                                                                                       : LOADED;
}

/* The arguments that combining the partial results needs: all but the sharded ones. */
static bool is_needed_to_combine(const tp_node *node, uint32_t arg) {
    return node->op == TP_OP_REDUCE ? arg >= tp_result_count(node->type)
                                    : node->op == TP_OP_SCATTER && !arg;
}

/* A result that is replicated, or sharded differently, is gathered from every device's shard. */
static bool is_gathered(const stage_builder *s, size_t result, tp_value value) {
    int32_t dim = get_sharding(s, value)->dim;
    return dim != TP_REPLICATED && dim != s->plan->options->result_dims[result];
}

static tp_value get_returned_value(const stage_builder *s, size_t result) {
    return tp_arg_of(s->old, tp_block_of(s->old, TP_ENTRY)->control, result);
}

static bool is_stored_here(const stage_builder *s, tp_value value) {
    return get_sharding(s, value)->stage == s->stage && s->buffers[value.id];
}

/* Marks the values that the stage needs, users first, and requests those of earlier stages. */
static source *find_sources(stage_builder *s) {
    source *sources = TP_NEW(s->plan->arena, source, s->old->node_count);
    for (size_t i = 0; i < s->old->signature.result_count; i++) {
        tp_value value = get_returned_value(s, i);
        if (s->plan->result_stages[i] != s->stage)
            continue;
        if (!is_gathered(s, i, value))
            sources[value.id] = classify_source(s, value);
        for (uint32_t device = 0; is_gathered(s, i, value) && device < s->devices; device++)
            request_buffer(s, value, device);
    }
    for (tp_value value = tp_block_of(s->old, TP_ENTRY)->last; value.id;
         value = tp_node_of(s->old, value)->previous) {
        const tp_node *node = tp_node_of(s->old, value);
        source how = sources[value.id] = is_stored_here(s, value) ? COMPUTED : sources[value.id];
        for (uint32_t device = 0; device < s->devices; device++)
            if (how == COMBINED || (how == LOADED && device == s->device))
                request_buffer(s, value, device);
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (how == COMPUTED || (how == COMBINED && is_needed_to_combine(node, i)))
                sources[node->args[i].id] = classify_source(s, node->args[i]);
    }
    return sources;
}

static tp_value extract_own_shard(const stage_builder *s, tp_value whole, int32_t dim) {
    if (dim == TP_REPLICATED)
        return whole;
    int64_t length = tp_value_shape(s->a, whole).at[dim],
            start = tp_get_shard_start(length, s->devices, s->device);
    return tp_build_range(s->a, whole, dim, start,
                          tp_get_shard_start(length, s->devices, s->device + 1) - start);
}

/* An available value, sharded along `dim`. */
static tp_value reshard(const stage_builder *s, tp_value value, int32_t dim) {
    return get_sharding(s, value)->dim == dim ? *s->values[value.id]
                                              : extract_own_shard(s, *s->values[value.id], dim);
}

static void take_results(const stage_builder *s, tp_value built, tp_value *results,
                         uint32_t count) {
    for (uint32_t k = 0; k < count; k++)
        results[k] = count == 1 ? built : tp_build_select(s->a.b, built, k);
}

static void build_shard_op(const stage_builder *s, tp_value value, tp_value *results) {
    const tp_node *node = tp_node_of(s->old, value);
    const tp_value_sharding *sharding = get_sharding(s, value);
    uint32_t n = tp_result_count(node->type);
    if (node->op == TP_OP_ARG || node->op == TP_OP_SELECT_N) {
        *results = node->op == TP_OP_ARG ? tp_build_arg(s->a.b, (size_t)node->aux.number)
                                         : s->values[node->args[0].id][node->aux.number];
        return;
    }
    tp_value *args = TP_NEW(s->plan->arena, tp_value, node->arg_count);
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = reshard(s, node->args[i], sharding->arg_dims[i]);
    /* The initial value must count once, so it is applied when the partial results are combined. */
    if (sharding->is_partial && node->op != TP_OP_DOT && tp_get_partial_op(node)) {
        tp_value *initial = &args[node->op == TP_OP_REDUCE];
        tp_dims shape = tp_value_shape(s->a, *initial);
        *initial = tp_build_splat(
            s->a, tp_build_identity(s->a.b, tp_get_partial_op(node), tp_value_leaf(s->a, *initial)),
            &shape);
    }
    const tp_type **types = TP_NEW(s->plan->arena, const tp_type *, n);
    for (uint32_t k = 0; k < n; k++)
        types[k] = get_stored_type(s, value, k, s->device);
    const tp_type *type = n == 1 ? *types : tp_type_results(s->old->ctx, types, n);
    take_results(s, tp_build(s->a.b, node->op, type, args, node->arg_count, node->aux), results, n);
}

/* Concatenates every device's shard along `dim`. A partial result gets a new first dimension. */
static tp_value concatenate_shards(const stage_builder *s, tp_value value, uint32_t result,
                                   int32_t dim) {
    tp_value *shards = TP_NEW(s->plan->arena, tp_value, s->devices);
    for (uint32_t device = 0; device < s->devices; device++) {
        shards[device] = get_stored_value(s, value, result, device);
        tp_dims own = tp_value_shape(s->a, shards[device]),
                shape = tp_dims_join(tp_dims_filled(1, 1), tp_dims_list(&own));
        if (dim == TP_REPLICATED)
            shards[device] = tp_build_reshape(s->a, shards[device], &shape);
    }
    return tp_build_concat(s->a, shards, s->devices, dim == TP_REPLICATED ? 0 : dim);
}

static void combine_partials(const stage_builder *s, tp_value value, tp_value *results) {
    const tp_node *node = tp_node_of(s->old, value);
    uint32_t n = tp_result_count(node->type);
    if (node->op != TP_OP_REDUCE) {
        tp_op op = node->op == TP_OP_DOT ? TP_OP_ADD : tp_combiner_op(node->aux.attrs->func);
        *results = node->op == TP_OP_DOT
                       ? tp_build_splat(s->a, tp_build_identity(s->a.b, op, tp_leaf_of(node->type)),
                                        (tp_dims[]){tp_shape_of(node->type)})
                       : *s->values[node->args[0].id];
        for (uint32_t device = 0; device < s->devices; device++)
            *results = tp_build_binary(s->a.b, op, *results, get_stored_value(s, value, 0, device));
        return;
    }
    tp_value *args = TP_NEW(s->plan->arena, tp_value, node->arg_count);
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] =
            i < n ? concatenate_shards(s, value, i, TP_REPLICATED) : *s->values[node->args[i].id];
    tp_attrs attrs = tp_make_dimension_attrs(node->aux.attrs->func, (tp_ints){(int64_t[]){0}, 1});
    tp_aux aux = {.attrs = tp_module_attrs(s->old->module, &attrs)};
    take_results(s, tp_build(s->a.b, TP_OP_REDUCE, node->type, args, node->arg_count, aux), results,
                 n);
}

static void build_values(stage_builder *s, const source *sources) {
    s->values = TP_NEW(s->plan->arena, tp_value *, s->old->node_count);
    TP_EACH_VALUE(value, s->old, TP_ENTRY) {
        if (!sources[value.id])
            continue;
        uint32_t n = tp_result_count(tp_type_of(s->old, value));
        tp_value *results = s->values[value.id] = TP_NEW(s->plan->arena, tp_value, n);
        tp_builder_set_pos(s->a.b, tp_node_of(s->old, value)->pos);
        if (sources[value.id] != LOADED)
            (sources[value.id] == COMPUTED ? build_shard_op : combine_partials)(s, value, results);
        for (uint32_t k = 0; sources[value.id] == LOADED && k < n; k++)
            results[k] = get_stored_value(s, value, k, s->device);
    }
}

static void build_return(stage_builder *s) {
    TP_VEC(tp_value) values = {};
    for (size_t i = 0; i < s->old->signature.result_count; i++) {
        tp_value value = get_returned_value(s, i);
        int32_t dim = s->plan->options->result_dims[i];
        if (s->plan->result_stages[i] != s->stage)
            continue;
        TP_PUSH(s->plan->arena, &values,
                is_gathered(s, i, value)
                    ? extract_own_shard(
                          s, concatenate_shards(s, value, 0, get_sharding(s, value)->dim), dim)
                    : reshard(s, value, dim));
        TP_PUSH(s->kept, &s->out->outputs, {TP_STAGE_RESULT, .index = i * s->devices + s->device});
    }
    TP_EACH_VALUE(value, s->old, TP_ENTRY)
        for (uint32_t k = 0;
             is_stored_here(s, value) && k < tp_result_count(tp_type_of(s->old, value)); k++) {
            TP_PUSH(s->plan->arena, &values, s->values[value.id][k]);
            TP_PUSH(s->kept, &s->out->outputs,
                    {TP_STAGE_BUFFER, .buffer = *find_buffer(s, value, k, s->device)});
        }
    tp_param *results = TP_NEW(s->plan->arena, tp_param, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        results[i].type = tp_type_of(s->a.fn, values.at[i]);
    tp_func_set_signature(s->a.fn,
                          (tp_signature){s->params.at, s->params.count, results, values.count});
    tp_build_return(s->a.b, values.at, values.count);
}

static void build_stage(stage_builder s) {
    tp_signature signature = s.old->signature;
    for (size_t i = 0; i < signature.param_count; i++) {
        TP_PUSH(s.plan->arena, &s.params,
                {.type = get_shard_type(&s, signature.params[i].type,
                                        s.plan->options->param_dims[i], s.device)});
        TP_PUSH(s.kept, &s.out->inputs, {TP_STAGE_ARGUMENT, .index = i * s.devices + s.device});
    }
    const source *sources = find_sources(&s);
    s.a.fn = s.out->fn =
        tp_func_new_private(s.old->module, s.old->name,
                            (tp_signature){.params = s.params.at, .param_count = s.params.count});
    s.a.b = tp_builder_new(s.a.fn);
    build_values(&s, sources);
    build_return(&s);
    tp_builder_finish(s.a.b);
}

tp_stage *tp_build_stages(const tp_sharding_plan *plan, tp_arena *kept) {
    stage_builder s = {plan, plan->fn, kept, plan->options->devices,
                       .buffers = TP_NEW(plan->arena, void **, plan->fn->node_count)};
    tp_stage *stages = TP_NEW(kept, tp_stage, (size_t)plan->stage_count * s.devices);
    for (s.stage = plan->stage_count; s.stage--;)
        for (s.device = 0; s.device < s.devices; s.device++) {
            s.out = &stages[s.stage * s.devices + s.device];
            build_stage(s);
        }
    return stages;
}
