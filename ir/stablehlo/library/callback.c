/* Custom calls that leave the program: targets that the user registers, and Python callbacks.
 *
 * Each is a Routine, which is pure. One with side effects also takes a value from a call before it
 * and passes one to a call after it. That orders it in the thread of `mem`, and keeps it from being
 * removed, merged or hoisted, while its arrays stay in the workspace. */
#include <unistd.h>

#include "ir/stablehlo/library/routine.h"
#include "ssa/core/routine.h"

/* The dimensions from major to minor. A layout lists them the other way. */
static tp_dims memory_order(const tp_importer *m, const char *name, uint32_t index, uint32_t rank) {
    const tp_hlo_attr *layouts = tp_hlo_attr_of(m, name);
    tp_dims order = tp_dims_range(0, rank);
    if (!layouts || index >= layouts->items.count)
        return order;
    tp_ints layout = tp_hlo_ints(m, &layouts->items.at[index]);
    TP_HLO_REQUIRE(m, layout.count == rank && tp_are_dims(layout, rank),
                   "%s does not match the types", name);
    for (uint32_t d = 0; d < rank; d++)
        order.at[d] = layout.at[rank - 1 - d];
    return order;
}

/* An operand or result that is a tensor. */
typedef struct buffer {
    const tp_type *element_type;
    tp_dims shape, order; /* `shape` is in memory order */
    uint32_t index;       /* among the op's operands or results */
} buffer;

typedef struct call {
    tp_hlo_routine routine;
    TP_VEC(buffer) operands, results;
} call;

static void add_operands(call *c) {
    const tp_importer *m = c->routine.outer;
    for (uint32_t i = 0; i < m->in_count; i++) {
        if (!m->in[i].re.id && !m->in[i].count)
            continue;
        tp_dims order = memory_order(m, "operand_layouts", i, tp_hlo_shape(m, m->in[i].re).rank);
        tp_hlo_value x = m->in[i];
        x.re = tp_hlo_encode_elements(m, x.re, tp_hlo_get_operand_type(m, i));
        x = tp_hlo_transpose(m, x, order);
        TP_PUSH(m->arena, &c->operands, {tp_hlo_leaf(m, x), tp_hlo_shape(m, x.re), order, i});
        tp_hlo_routine_takes(&c->routine, x);
    }
}

static void add_results(call *c, const tp_hlo_value *shapes) {
    const tp_importer *m = c->routine.outer;
    for (uint32_t i = 0; i < m->out_count; i++) {
        const tp_hlo_type *type = &m->func->values.at[m->op->first_result + i];
        m->out[i] = (tp_hlo_value){};
        if (!type->leaf && !type->count)
            continue;
        tp_dims shape = tp_hlo_read_result_shape(m, shapes, i);
        tp_dims order = memory_order(m, "result_layouts", i, shape.rank);
        buffer result = {tp_hlo_get_storage_type(m, type),
                         tp_dims_pick(&shape, tp_dims_list(&order)), order, i};
        TP_PUSH(m->arena, &c->results, result);
        tp_hlo_routine_gives(&c->routine, result.element_type, result.shape);
    }
}

static uint32_t find_buffer(const tp_importer *m, const buffer *buffers, uint32_t count,
                            int64_t index) {
    for (uint32_t i = 0; i < count; i++)
        if (buffers[i].index == index)
            return i;
    tp_hlo_fail(m, TP_ERR_INPUT, "output_operand_aliases names a tensor that the op does not have");
}

/* A result that aliases an operand starts as a copy of it, and the target gets that one buffer for
 * both. Updates `addresses`, those of the operands. */
static void copy_aliased_operands(const call *c, tp_value *addresses) {
    const tp_importer *m = &c->routine.m;
    const tp_hlo_attr *aliases = tp_hlo_attr_of(m, "output_operand_aliases");
    for (uint32_t i = 0; aliases && i < aliases->items.count; i++) {
        const tp_hlo_attr *alias = &aliases->items.at[i],
                          *operand = tp_hlo_find_attr(alias, "operand_index");
        tp_ints path = tp_hlo_ints(m, tp_hlo_find_attr(alias, "output_tuple_indices"));
        uint32_t from =
            find_buffer(m, c->operands.at, c->operands.count, operand ? operand->integer : -1);
        uint32_t to = find_buffer(m, c->results.at, c->results.count, path.count ? path.at[0] : 0);
        int64_t size = tp_size_of(c->routine.results.at[to]);
        TP_HLO_REQUIRE(
            m, size == tp_size_of(tp_type_of(c->routine.outer->a.fn, c->routine.args.at[from])),
            "an aliased operand and result differ in size");
        tp_value result = tp_hlo_routine_buffer(&c->routine, true, to);
        tp_build(m->a.b, TP_OP_MOVE, NULL,
                 TP_ARGS(result, addresses[from],
                         tp_build_int(m->a.b, tp_basic(m->ctx, TP_INT64), size)),
                 TP_NO_AUX);
        addresses[from] = result;
    }
}

static void store_field(const tp_importer *m, tp_value buffers, size_t offset, tp_value x) {
    const tp_type *pointer = tp_basic(m->ctx, TP_UNSAFE_POINTER);
    tp_build_store(
        m->a.b,
        tp_build(m->a.b, TP_OP_OFF_PTR, pointer, &buffers, 1, (tp_aux){.number = (int64_t)offset}),
        x);
}

/* Returns the address of a tp_custom_buffer for each operand and result. */
static tp_value build_buffer_table(const call *c) {
    const tp_importer *m = &c->routine.m;
    tp_builder *b = m->a.b;
    const tp_type *int32 = tp_basic(m->ctx, TP_INT32), *int64 = tp_basic(m->ctx, TP_INT64);
    uint32_t operand_count = c->operands.count, count = operand_count + c->results.count;
    tp_value *addresses = TP_NEW(m->arena, tp_value, count);
    for (uint32_t i = 0; i < count; i++)
        addresses[i] = tp_hlo_routine_buffer(&c->routine, i >= operand_count,
                                             i < operand_count ? i : i - operand_count);
    copy_aliased_operands(c, addresses);
    tp_value table = tp_build_local(
        b, tp_type_array(m->ctx, int64, count * sizeof(tp_custom_buffer) / sizeof(int64_t) + 1));
    for (uint32_t i = 0; i < count; i++) {
        const buffer *own =
            i < operand_count ? &c->operands.at[i] : &c->results.at[i - operand_count];
        size_t offset = i * sizeof(tp_custom_buffer);
        store_field(m, table, offset + offsetof(tp_custom_buffer, data), addresses[i]);
        store_field(m, table, offset + offsetof(tp_custom_buffer, dims),
                    tp_hlo_data_address(m, own->shape.at, (own->shape.rank + 1) * sizeof(int64_t)));
        store_field(m, table, offset + offsetof(tp_custom_buffer, rank),
                    tp_build_int(b, int32, own->shape.rank));
        store_field(m, table, offset + offsetof(tp_custom_buffer, kind),
                    tp_build_int(b, int32, tp_kind_of(own->element_type)));
    }
    return tp_build_bitcast(b, tp_basic(m->ctx, TP_UNSAFE_POINTER), table);
}

static const char *get_config_text(const tp_importer *m) {
    const tp_hlo_attr *config =
        tp_hlo_attr_of(m, "mhlo.backend_config") ?: tp_hlo_attr_of(m, "backend_config");
    return !config ? ""
           : config->text
               ? config->text
               : tp_arena_string(m->arena, config->at, (size_t)(config->end - config->at));
}

/* Panics with `message` where `condition` holds. */
static void build_failure(const tp_importer *m, tp_value condition, const char *message) {
    tp_builder *b = m->a.b;
    const tp_type *int64 = tp_basic(m->ctx, TP_INT64);
    tp_block passed = tp_hlo_branch_on(m, condition);
    tp_build_panic(b, tp_build_int(b, int64, TP_PANIC_TEXT),
                   tp_build_bitcast(b, int64, tp_hlo_data_address(m, message, strlen(message))),
                   tp_build_int(b, int64, (int64_t)strlen(message)), tp_build_int(b, int64, 0));
    tp_builder_enter(b, passed);
}

static void build_target_call(const call *c, const tp_custom_call *target) {
    const tp_importer *m = &c->routine.m;
    tp_builder *b = m->a.b;
    const tp_type *int32 = tp_basic(m->ctx, TP_INT32);
    const char *config = get_config_text(m);
    tp_value table = build_buffer_table(c);
    tp_value status = tp_hlo_call_native(
        m, tp_arena_format(m->arena, "custom.%s", target->name), (void (*)(void))target->run,
        TP_ARGS(tp_build_int(b, tp_basic(m->ctx, TP_UINTPTR), (intptr_t)target->state), table,
                tp_build_int(b, int32, c->operands.count), tp_build_int(b, int32, c->results.count),
                tp_hlo_data_address(m, config, strlen(config) + 1)),
        int32);
    build_failure(m, unequal_k(m, status, 0),
                  tp_arena_format(m->arena, "the custom call %s failed", target->name));
}

/* A write of `token` bytes, which is zero at run time. Returns zero. */
static tp_value build_sequence_point(const tp_importer *m, tp_value token) {
    tp_func *write = tp_routine(m->session->module, TP_ROUTINE_WRITE);
    tp_hlo_check(m);
    tp_value written = tp_build_call(
        m->a.b, write,
        TP_ARGS(integer(m, token, STDERR_FILENO), tp_hlo_data_address(m, "", 1), token));
    return tp_build_select(m->a.b, written, 0);
}

/* Sets the op's results, and returns the routine's. */
static const tp_value *finish_call(call *c) {
    const tp_importer *m = c->routine.outer;
    const tp_value *values = tp_hlo_routine_close(&c->routine);
    for (uint32_t i = 0; i < c->results.count; i++) {
        const buffer *result = &c->results.at[i];
        tp_hlo_value x =
            tp_hlo_transpose(m, tp_hlo_routine_result(m, values[i], result->element_type),
                             tp_hlo_inverse_order(&result->order));
        x.re = tp_hlo_decode_elements(m, x.re, tp_hlo_declared(m, result->index));
        m->out[result->index] = x;
    }
    return values;
}

void tp_hlo_call_target(const tp_importer *m, const tp_custom_call *target,
                        const tp_hlo_value *shapes) {
    const tp_hlo_attr *tilings = tp_hlo_attr_of(m, "result_tilings");
    if (tilings && tilings->items.count)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "result_tilings is not supported");
    call c = {.routine.outer = m};
    add_operands(&c);
    add_results(&c, shapes);
    bool has_side_effect = tp_hlo_int_or(m, "has_side_effect", 0);
    if (!has_side_effect && !c.results.count)
        return;
    const tp_type *token_type = tp_basic(m->ctx, TP_INT64);
    if (has_side_effect) {
        tp_hlo_routine_takes(
            &c.routine, tp_hlo_of(build_sequence_point(m, tp_build_int(m->a.b, token_type, 0))));
        tp_hlo_routine_gives(&c.routine, token_type, (tp_dims){});
    }
    tp_hlo_routine_open(&c.routine, "custom_call");
    build_target_call(&c, target);
    if (has_side_effect)
        tp_build_store(c.routine.m.a.b, tp_hlo_routine_buffer(&c.routine, true, c.results.count),
                       tp_build_int(c.routine.m.a.b, token_type, 0));
    const tp_value *values = finish_call(&c);
    if (has_side_effect)
        build_sequence_point(m, values[c.results.count]);
}

/* The routine fails, and a check of its last result keeps it if the op has side
 * effects. It calls no C code, so it also compiles ahead of time. */
void tp_hlo_call_unbound(const tp_importer *m, const char *name, const tp_hlo_value *shapes) {
    const tp_type *boolean = tp_basic(m->ctx, TP_BOOL);
    call c = {.routine.outer = m};
    add_results(&c, shapes);
    tp_hlo_routine_takes(&c.routine, tp_hlo_of(tp_build_int(m->a.b, boolean, 1)));
    tp_hlo_routine_gives(&c.routine, boolean, (tp_dims){});
    tp_hlo_routine_open(&c.routine, "unbound_callback");
    const tp_importer *inner = &c.routine.m;
    build_failure(
        inner, tp_build_load(inner->a.b, boolean, tp_hlo_routine_buffer(&c.routine, false, 0)),
        tp_arena_format(m->arena, "the program reached a Python callback (@%s), which is not bound",
                        name));
    const tp_value *values = finish_call(&c);
    if (tp_hlo_int_or(m, "has_side_effect", 0))
        tp_build(m->a.b, TP_OP_CHECK, NULL, &values[c.results.count], 1,
                 (tp_aux){.number = TP_PANIC_NIL});
}
