/* Calling a LAPACK routine on each of a batch. Fortran takes everything by address, and keeps a
 * matrix by columns. */
#include "ssa/core/lapack.h"

#include "ir/stablehlo/library/linalg.h"
#include "ir/stablehlo/library/routine.h"

/* Where an argument lies among the Routine's own. */
typedef struct placement {
    uint32_t taken, given;
    int64_t bytes; /* of one of the batch */
} placement;

static bool comes_out(const tp_hlo_argument *arg) {
    return arg->role == TP_HLO_IN_OUT || arg->role == TP_HLO_OUT;
}

static placement place(tp_hlo_routine *r, const tp_hlo_matrices *a, tp_hlo_argument *arg) {
    const tp_importer *m = r->outer;
    placement p = {};
    if (arg->role == TP_HLO_NUMBER || arg->role == TP_HLO_WORK)
        if (arg->number > INT32_MAX)
            tp_hlo_fail(m, TP_ERR_LIMIT, "the matrices are too large for LAPACK's integers");
    if (arg->role == TP_HLO_WORK)
        p.given = tp_hlo_routine_gives(r, arg->leaf, tp_dims_filled(1, arg->number));
    if (arg->role == TP_HLO_IN || arg->role == TP_HLO_IN_OUT) {
        tp_dims whole = tp_hlo_shape(m, arg->x.re), own = tp_dims_range(a->batch.rank, whole.rank);
        arg->leaf = tp_hlo_leaf(m, arg->x);
        arg->shape = tp_dims_pick(&whole, tp_dims_list(&own));
        p.taken = tp_hlo_routine_takes(r, own.rank == 2 ? tp_hlo_swap_last(m, arg->x) : arg->x);
    }
    tp_dims stored =
        arg->shape.rank == 2 ? (tp_dims){2, {arg->shape.at[1], arg->shape.at[0]}} : arg->shape;
    if (comes_out(arg))
        p.given = tp_hlo_routine_gives(r, arg->leaf, tp_dims_join(a->batch, tp_dims_list(&stored)));
    tp_hlo_check(m);
    if (comes_out(arg) || arg->role == TP_HLO_IN)
        p.bytes = tp_dims_product(&stored) * tp_size_of(arg->leaf);
    return p;
}

static tp_value address_in_batch(const tp_hlo_routine *r, bool is_result, placement p,
                                 tp_value index) {
    const tp_importer *m = &r->m;
    const tp_type *bytes = tp_type_pointer(m->ctx, tp_basic(m->ctx, TP_UINT8));
    tp_value first = tp_hlo_routine_buffer(r, is_result, is_result ? p.given : p.taken);
    tp_value at = tp_build_binary(m->a.b, TP_OP_PTR_INDEX, tp_build_bitcast(m->a.b, bytes, first),
                                  mul(m, index, integer(m, index, (uint64_t)p.bytes)));
    return tp_build_bitcast(m->a.b, tp_basic(m->ctx, TP_UNSAFE_POINTER), at);
}

static tp_value pass(const tp_hlo_routine *r, const tp_hlo_matrices *a, const tp_hlo_argument *arg,
                     placement p, tp_value index) {
    const tp_importer *m = &r->m;
    if (arg->role == TP_HLO_NUMBER)
        return tp_hlo_data_address(m, &(int32_t){(int32_t)arg->number}, sizeof(int32_t));
    if (arg->role == TP_HLO_ONE)
        return tp_size_of(tp_hlo_part_type(m, a->leaf)) == sizeof(float)
                   ? tp_hlo_data_address(m, (float[]){1, 0}, 2 * sizeof(float))
                   : tp_hlo_data_address(m, (double[]){1, 0}, 2 * sizeof(double));
    tp_value address = address_in_batch(r, arg->role != TP_HLO_IN, p, index);
    tp_value size = integer(m, index, (uint64_t)p.bytes);
    if (arg->role == TP_HLO_IN_OUT)
        tp_build(m->a.b, TP_OP_MOVE, NULL,
                 TP_ARGS(address, address_in_batch(r, false, p, index), size), TP_NO_AUX);
    else if (arg->role == TP_HLO_OUT) /* some modes and failures leave it unwritten */
        tp_build(m->a.b, TP_OP_CLEAR, NULL, TP_ARGS(address, size), TP_NO_AUX);
    return address;
}

static void call_for_each(const tp_hlo_routine *r, const tp_hlo_matrices *a, const char *name,
                          const tp_hlo_argument *args, const placement *places, size_t count) {
    const tp_importer *m = &r->m;
    tp_builder *b = m->a.b;
    tp_native address = tp_lapack_routine(m->ctx, name, tp_hlo_pos(m));
    tp_variable counter = tp_builder_new_variable(b, tp_basic(m->ctx, TP_INT64));
    tp_block header = tp_builder_new_block(b);
    tp_build_jump(b, header);
    tp_builder_enter(b, header);
    tp_value index = tp_build_get(b, counter);
    tp_block done = tp_hlo_branch_on(
        m, less(m, index, integer(m, index, (uint64_t)tp_dims_product(&a->batch))));
    tp_hlo_parts passed = {};
    for (size_t i = 0; i < count; i++)
        if (args[i].role != TP_HLO_ABSENT)
            TP_PUSH(m->arena, &passed, pass(r, a, &args[i], places[i], index));
    for (int i = tp_lapack_letter_count(name); i--;)
        TP_PUSH(m->arena, &passed, integer(m, index, 1));
    tp_hlo_call_native(m, name, address, passed.at, passed.count, NULL);
    tp_build_set(b, counter, add_k(m, index, 1));
    tp_build_jump(b, header);
    tp_builder_enter(b, done);
}

void tp_hlo_lapack(const tp_importer *m, const tp_hlo_matrices *a, const char *name,
                   tp_hlo_argument *args, size_t count) {
    tp_kind kind = tp_kind_of(a->leaf);
    const char *letter = kind == TP_FLOAT32     ? "s"
                         : kind == TP_FLOAT64   ? "d"
                         : kind == TP_COMPLEX64 ? "c"
                                                : "z";
    tp_hlo_routine r = {.outer = m};
    placement *places = TP_NEW(m->arena, placement, count);
    bool is_empty = false;
    for (size_t i = 0; i < count; i++) {
        places[i] = place(&r, a, &args[i]);
        is_empty |=
            args[i].role == TP_HLO_IN_OUT && !tp_count_of(tp_type_of(m->a.fn, args[i].x.re));
    }
    const tp_value *results = NULL;
    if (!is_empty) {
        tp_hlo_routine_open(&r, name);
        call_for_each(&r, a, tp_arena_format(m->arena, "%s%s_", letter, name), args, places, count);
        results = tp_hlo_routine_close(&r);
    }
    for (tp_hlo_argument *arg = args; arg < args + count; arg++) {
        if (!comes_out(arg))
            continue;
        uint32_t given = places[arg - args].given;
        tp_value stored = results ? results[given] : tp_build_int(m->a.b, r.results.at[given], 0);
        arg->x = tp_hlo_routine_result(m, stored, arg->leaf);
        if (arg->shape.rank == 2)
            arg->x = tp_hlo_swap_last(m, arg->x);
    }
}
