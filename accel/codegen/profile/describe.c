/* What a kernel reads, writes and computes, from its plan. */
#include <stdlib.h>

#include "accel/codegen/profile/profile.h"

/* One kernel, while it is being described. */
typedef struct description {
    tp_profile *profile;
    tp_kernel_profile kernel;
    tp_text ops, results;
    bool has_op[TP_OP_COUNT];
    TP_VEC(tp_pos) positions;
    TP_VEC(size_t) producers;
} description;

static description start_description(tp_profile *profile, const char *function) {
    return (description){profile,
                         {.function = tp_arena_format(&profile->arena, "%s", function)},
                         .ops.heap = profile->arena.heap,
                         .results.heap = profile->arena.heap};
}

static void add_source_op(description *d, const tp_node *node) {
    if (tp_op_is(node->op, TP_CONSTANT | TP_PINNED | TP_SELECTS | TP_MAKES))
        return;
    if (!d->has_op[node->op] && tp_op_is(node->op, TP_ELEMENTWISE | TP_ARRAY_OP))
        tp_text_format(&d->ops, "%s%s", d->ops.length ? " " : "", tp_ops[node->op].text);
    d->has_op[node->op] = true;
    if (node->pos.id)
        TP_PUSH(&d->profile->arena, &d->positions, node->pos);
}

static void add_operations(description *d, const tp_type *type, double count) {
    d->kernel.operation_count += count;
    if ((size_t)tp_size_of(type) > d->kernel.operand_size)
        d->kernel.operand_size = (size_t)tp_size_of(type);
}

static void add_arithmetic(description *d, const tp_func *fn, const tp_node *node, double count) {
    if (tp_op_is(node->op, TP_ELEMENTWISE) && node->op != TP_OP_BITCAST)
        add_operations(d, tp_type_of(fn, node->args[node->arg_count - 1]),
                       node->op == TP_OP_FMA || node->op == TP_OP_MUL_ADD ? 2 * count : count);
}

static int compare_lines(const void *left, const void *right, void *ctx) {
    tp_location x = tp_pos_locate(ctx, *(const tp_pos *)left),
                y = tp_pos_locate(ctx, *(const tp_pos *)right);
    return strcmp(x.file ?: "", y.file ?: "") ?: (x.line > y.line) - (x.line < y.line);
}

static void finish_description(description *d, tp_kernel_record *record) {
    tp_arena *arena = &d->profile->arena;
    tp_pos *positions = d->positions.at;
    size_t count = 0;
    /* Locating may allocate, which must not fail inside qsort_r. */
    TP_EACH(pos, d->positions)
        tp_pos_locate(d->profile->ctx, *pos);
    if (positions)
        qsort_r(positions, d->positions.count, sizeof *positions, compare_lines, d->profile->ctx);
    TP_EACH(pos, d->positions)
        if (!count || compare_lines(pos, &positions[count - 1], d->profile->ctx))
            positions[count++] = *pos;
    record->kernel = d->kernel;
    record->kernel.positions = positions;
    record->kernel.position_count = count;
    record->kernel.producers = d->producers.at;
    record->kernel.producer_count = d->producers.count;
    record->kernel.ops = tp_arena_string(arena, d->ops.at, d->ops.length);
    record->kernel.results = tp_arena_string(arena, d->results.at, d->results.length);
    tp_text_free(&d->ops);
    tp_text_free(&d->results);
}

static tp_kernel_record *add_record(tp_profile *profile) {
    tp_kernel_record *record = TP_NEW(&profile->arena, tp_kernel_record, 1);
    record->index = profile->records.count;
    TP_PUSH(&profile->arena, &profile->records, record);
    return record;
}

/* The walks over one fusion group. A value or tensor is marked with `stamp` once it is visited. */
typedef struct group_walk {
    const tp_plan *plan;
    tp_arena *scratch;
    tp_map records;
    const tp_dispatch *dispatch;
    description d;
    uint32_t stamp, *value_stamps, *read_stamps, *producer_stamps;
    double *bytes_read; /* by tensor */
    TP_VEC(tp_value) values;
    tp_tensors tensors;
} group_walk;

/* The op that an output comes from, after those that were inlined into it. */
static void add_source_ops(group_walk *w, tp_value origin) {
    const tp_func *fn = w->plan->fn;
    w->values.count = 0;
    TP_PUSH(w->scratch, &w->values, origin);
    for (uint32_t next = 0; next < w->values.count; next++) {
        const tp_node *node = tp_node_of(fn, w->values.at[next]);
        for (uint32_t i = 0; i < node->arg_count; i++) {
            tp_value arg = node->args[i];
            if (w->value_stamps[arg.id] != w->stamp && w->plan->value_tensors[arg.id] &&
                tp_get_tensor(w->plan, arg)->storage == TP_STORAGE_INLINE)
                TP_PUSH(w->scratch, &w->values, arg);
            w->value_stamps[arg.id] = w->stamp;
        }
    }
    while (w->values.count)
        add_source_op(&w->d, tp_node_of(fn, w->values.at[--w->values.count]));
}

static void add_producer(description *d, size_t index) {
    TP_EACH(known, d->producers)
        if (*known == index)
            return;
    TP_PUSH(&d->profile->arena, &d->producers, index);
}

/* Looks through views, phis and what is computed in registers. */
static void add_producers(group_walk *w, tp_tensor *read) {
    const tp_plan *plan = w->plan;
    TP_PUSH(w->scratch, &w->tensors, read);
    while (w->tensors.count) {
        tp_tensor *tensor = w->tensors.at[--w->tensors.count];
        if (w->producer_stamps[tensor->id] == w->stamp)
            continue;
        w->producer_stamps[tensor->id] = w->stamp;
        const tp_dispatch *dispatch = tensor->producer ? tensor->producer->dispatch : NULL;
        const tp_kernel_record *record = tp_map_get(&w->records, &dispatch, sizeof dispatch);
        const tp_node *node = tp_node_of(plan->fn, tensor->value);
        if (record && dispatch != w->dispatch)
            add_producer(&w->d, record->index);
        for (uint32_t i = 0; !record && i < node->arg_count; i++)
            if (plan->value_tensors[node->args[i].id])
                TP_PUSH(w->scratch, &w->tensors, tp_get_tensor(plan, node->args[i]));
    }
}

static double count_access_bytes(const tp_kernel *kernel, const tp_access *access, bool is_whole) {
    double size = (double)tp_tensor_count_bytes(access->tensor),
           touched = tp_count_iterations(kernel, access->vars) *
                     (double)tp_size_of(access->tensor->element_type);
    return is_whole || touched > size ? size : touched;
}

static void add_read(group_walk *w, const tp_kernel *kernel, const tp_access *access,
                     bool is_whole) {
    const tp_tensor *tensor = access->tensor;
    add_producers(w, access->tensor);
    if (tensor->storage != TP_STORAGE_MEMORY ||
        (tensor->producer && tensor->producer->dispatch == w->dispatch))
        return;
    double *total = &w->bytes_read[tensor->id];
    if (w->read_stamps[tensor->id] != w->stamp)
        *total = 0;
    w->read_stamps[tensor->id] = w->stamp;
    double bytes = count_access_bytes(kernel, access, is_whole),
           remaining = (double)tp_tensor_count_bytes(tensor) - *total;
    bytes = bytes < remaining ? bytes : remaining;
    *total += bytes;
    w->d.kernel.bytes_read += bytes;
}

static void add_result_type(description *d, const tp_tensor *tensor) {
    tp_text_add(&d->results, d->results.length ? ", " : "");
    for (uint32_t dim = 0; dim < tensor->rank; dim++)
        tp_text_format(&d->results, "[%lld]", (long long)tensor->dims[dim]);
    tp_text_add(&d->results, tp_type_string(d->profile->ctx, tensor->element_type));
}

static void add_output(group_walk *w, const tp_kernel *kernel, const tp_output *output) {
    bool is_rows = output->kind == TP_OUTPUT_ROWS;
    add_source_ops(w, output->origin);
    for (uint32_t i = 0; is_rows && i < output->input_count; i++)
        add_read(w, kernel, &output->sources[i], true);
    for (uint32_t i = 0; i < output->count; i++) {
        const tp_tensor *tensor = output->targets[i].tensor;
        if (output->bases && output->bases[i])
            add_producers(w, output->bases[i]);
        if (!is_rows && (output->combiner.func || output->combiner.ops))
            add_operations(&w->d, tensor->element_type,
                           tp_count_iterations(kernel, UINT64_MAX) *
                               (output->combiner.kind == TP_COMBINE_DOT ? 2 : 1));
        if (tensor->is_tile_local || (output->is_unread && output->kind == TP_OUTPUT_STORE))
            continue;
        add_result_type(&w->d, tensor);
        w->d.kernel.bytes_written += count_access_bytes(kernel, &output->targets[i], is_rows);
    }
}

static void describe_group(group_walk *w, tp_kernel_record *record) {
    const tp_plan *plan = w->plan;
    w->stamp++;
    w->d = start_description(plan->options.profile, plan->name);
    w->d.kernel.loop_nest_count = w->dispatch->kernels.count;
    TP_EACH(kernel, w->dispatch->kernels) {
        TP_EACH(read, (*kernel)->reads)
            add_read(w, *kernel, *read, false);
        TP_EACH(value, (*kernel)->values)
            add_arithmetic(&w->d, plan->bodies, tp_node_of(plan->bodies, *value),
                           tp_count_iterations(*kernel, tp_read_body_info(plan, *value)->vars));
        TP_EACH(output, (*kernel)->outputs)
            add_output(w, *kernel, output);
    }
    finish_description(&w->d, record);
}

tp_map tp_record_fusion_groups(const tp_plan *plan, tp_arena *arena) {
    size_t tensor_count = plan->tensors.count;
    group_walk w = {plan,
                    arena,
                    .value_stamps = TP_NEW(arena, uint32_t, plan->fn->node_count),
                    .read_stamps = TP_NEW(arena, uint32_t, tensor_count),
                    .producer_stamps = TP_NEW(arena, uint32_t, tensor_count),
                    .bytes_read = TP_NEW(arena, double, tensor_count)};
    TP_EACH_DISPATCH(dispatch, plan)
        if (!(*dispatch)->in_registers)
            tp_map_entry_for(&w.records, arena, dispatch, sizeof *dispatch)->pointer =
                add_record(plan->options.profile);
    TP_EACH_DISPATCH(dispatch, plan)
        if (!(w.dispatch = *dispatch)->in_registers)
            describe_group(&w, tp_map_get(&w.records, dispatch, sizeof *dispatch));
    return w.records;
}

tp_kernel_record *tp_record_loop(const tp_loop_plan *plan) {
    if (!plan->options->profile)
        return NULL;
    const tp_func *fn = plan->fn;
    description d = start_description(plan->options->profile, fn->name);
    d.kernel.is_scalar_loop = true;
    d.kernel.loop_nest_count = 1;
    tp_value exit_test = tp_block_of(fn, plan->loop->header)->control;
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(fn, value);
        if (plan->evolutions[value.id].is_precomputable || value.id == exit_test.id)
            continue;
        add_source_op(&d, node);
        if (plan->has_inner_loops)
            continue;
        add_arithmetic(&d, fn, node, 1);
        if (node->op == TP_OP_LOAD)
            d.kernel.bytes_read += (double)tp_size_of(node->type);
        else if (node->op == TP_OP_STORE)
            d.kernel.bytes_written += (double)tp_size_of(tp_type_of(fn, node->args[1]));
    }
    tp_kernel_record *record = add_record(d.profile);
    finish_description(&d, record);
    return record;
}
