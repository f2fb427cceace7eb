/* JAX's product of a matrix in compressed rows with a dense matrix or vector. */
#include "ir/stablehlo/ops/math.h"

static tp_attrs by_rows(void) {
    static const int64_t first = 0;
    return (tp_attrs){.lists = {{&first, 1}}};
}

/* Zeros of `shape`, with each of `rows` added to the row that `places` names, if there is one. */
static tp_value summed_rows(const tp_importer *m, const tp_dims *shape, tp_value places,
                            tp_value rows) {
    tp_hlo_value zeros =
        tp_hlo_of(tp_build_splat(m->a, tp_build_int(m->a.b, tp_value_leaf(m->a, rows), 0), shape));
    tp_hlo_parts args = {};
    TP_PUSH(m->arena, &args, zeros.re);
    TP_PUSH(m->arena, &args, tp_hlo_stack(m, &places, 1));
    TP_PUSH(m->arena, &args, rows);
    tp_attrs attrs = by_rows();
    attrs.func = tp_hlo_adder(m, (tp_hlo_values){&zeros, 1}, &args);
    return *tp_hlo_build_applying(m, TP_OP_SCATTER, 1, shape, args, attrs);
}

/* The row of each element is the number of rows that end at or before it. Spare elements come after
 * the last row. */
static tp_value row_numbers(const tp_importer *m, tp_value ends, const tp_dims *elements) {
    tp_value marks = summed_rows(m, elements, ends, integer(m, tp_hlo_stack(m, &ends, 1), 1));
    tp_hlo_value counted = tp_hlo_of(marks);
    tp_hlo_parts args = {};
    TP_PUSH(m->arena, &args, marks);
    TP_PUSH(m->arena, &args, tp_build_int(m->a.b, tp_value_leaf(m->a, marks), 0));
    tp_attrs attrs = by_rows();
    attrs.func = tp_hlo_adder(m, (tp_hlo_values){&counted, 1}, &args);
    return *tp_hlo_build_applying(m, TP_OP_SCAN, 1, elements, args, attrs);
}

/* The elements, where each row starts, the elements' columns, and the dense side. */
static void import_product(const tp_importer *m) {
    tp_hlo_value data = tp_hlo_widen_half(m, tp_hlo_tensor(m, 0)),
                 dense = tp_hlo_widen_half(m, tp_hlo_tensor(m, 3));
    tp_value starts = tp_hlo_real(m, 1), columns = tp_hlo_real(m, 2);
    tp_dims elements = tp_hlo_shape(m, data.re), bounds = tp_hlo_shape(m, starts),
            shape = tp_hlo_shape(m, dense.re);
    TP_HLO_REQUIRE(m,
                   elements.rank == 1 && bounds.rank == 1 && bounds.at[0] && shape.rank &&
                       tp_hlo_leaf(m, data) == tp_hlo_leaf(m, dense),
                   "the operands do not match");
    tp_dims terms = tp_dims_join(elements, tp_dims_list(&shape));
    terms.at[1] = 1;
    shape.at[0] = bounds.at[0] - 1;
    tp_value rows = row_numbers(m, tp_build_range(m->a, starts, 0, 1, shape.at[0]), &elements);
    columns = tp_hlo_stack(m, &columns, 1);
    tp_hlo_value products = tp_hlo_mul(
        m, TP_HLO_MAP(part, data, tp_build_broadcast(m->a, part, &terms, by_rows().lists[0])),
        TP_HLO_MAP(part, dense,
                   tp_build_shaped(m->a, TP_OP_GATHER, &terms, TP_ARGS(part, columns), by_rows())));
    m->out[0] = tp_hlo_convert(m, TP_HLO_MAP(part, products, summed_rows(m, &shape, rows, part)),
                               tp_hlo_leaf(m, m->in[0]));
}

const tp_hlo_rule tp_hlo_sparse_rules[] = {
    {"@cpu_csr_sparse_dense_ffi", import_product, 4, .results = 1},
    {},
};
