/* Calling C code on arrays, through the Routine op. */
#include "ir/stablehlo/library/routine.h"

uint32_t tp_hlo_routine_takes(tp_hlo_routine *r, tp_hlo_value x) {
    const tp_importer *m = r->outer;
    TP_PUSH(m->arena, &r->args, x.im.id ? tp_hlo_stack(m, TP_ARGS(x.re, x.im)) : x.re);
    return r->args.count - 1;
}

uint32_t tp_hlo_routine_gives(tp_hlo_routine *r, const tp_type *leaf, tp_dims shape) {
    const tp_importer *m = r->outer;
    if (tp_is(leaf, TP_COMPLEX_KINDS))
        tp_dims_push(&shape, 2);
    TP_PUSH(m->arena, &r->results, tp_shaped(m->ctx, tp_hlo_part_type(m, leaf), &shape));
    return r->results.count - 1;
}

void tp_hlo_routine_open(tp_hlo_routine *r, const char *stem) {
    const tp_importer *m = r->outer;
    size_t count = r->args.count + r->results.count;
    tp_param *params = TP_NEW(m->arena, tp_param, count);
    for (size_t i = 0; i < count; i++)
        params[i].type =
            tp_type_pointer(m->ctx, i < r->args.count ? tp_type_of(m->a.fn, r->args.at[i])
                                                      : r->results.at[i - r->args.count]);
    tp_hlo_check(m);
    tp_signature signature = {.params = params, .param_count = count};
    r->m = tp_hlo_begin_func(m, tp_func_new_private(m->session->module, stem, signature));
}

tp_value tp_hlo_routine_buffer(const tp_hlo_routine *r, bool is_result, uint32_t number) {
    return tp_build_arg(r->m.a.b, number + (is_result ? r->args.count : 0));
}

const tp_value *tp_hlo_routine_close(tp_hlo_routine *r) {
    const tp_importer *m = r->outer;
    tp_build_return(r->m.a.b, NULL, 0);
    tp_hlo_end_func(&r->m);
    const tp_type *type = r->results.count == 1
                              ? *r->results.at
                              : tp_type_results(m->ctx, r->results.at, r->results.count);
    tp_value built = tp_build(m->a.b, TP_OP_ROUTINE, type, r->args.at, r->args.count,
                              (tp_aux){.func = r->m.a.fn});
    return tp_hlo_results_of(m, built, r->results.count);
}

tp_hlo_value tp_hlo_routine_result(const tp_importer *m, tp_value stored, const tp_type *leaf) {
    if (!tp_is(leaf, TP_COMPLEX_KINDS))
        return tp_hlo_of(stored);
    return tp_hlo_complex(tp_hlo_unstack(m, stored, 0), tp_hlo_unstack(m, stored, 1));
}

tp_value tp_hlo_call_native(const tp_importer *m, const char *name, void (*address)(void),
                            const tp_value *args, size_t count, const tp_type *result) {
    tp_hlo_check(m);
    tp_func *fn = tp_module_find(m->session->module, name);
    if (!fn) {
        tp_param *params = TP_NEW(m->arena, tp_param, count);
        for (size_t i = 0; i < count; i++)
            params[i].type = tp_type_of(m->a.fn, args[i]);
        fn =
            tp_func_new(m->session->module, name,
                        (tp_signature){params, count, &(tp_param){.type = result}, result != NULL});
        tp_hlo_check(m);
        tp_func_bind(fn, address);
    }
    TP_HLO_REQUIRE(m, fn->native == address, "the program has another function named %s", name);
    tp_value call = tp_build_call(m->a.b, fn, args, count);
    return result ? tp_build_select(m->a.b, call, 0) : TP_NO_VALUE;
}

tp_value tp_hlo_data_address(const tp_importer *m, const void *bytes, size_t size) {
    tp_aux aux = {.blob = tp_module_blob(m->session->module, bytes, size)};
    return tp_build(m->a.b, TP_OP_DATA_ADDR, tp_basic(m->ctx, TP_UNSAFE_POINTER), NULL, 0, aux);
}
