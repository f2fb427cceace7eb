/* Batch normalization, as the specification decomposes it. Halves are computed as float32. */
#include "ir/stablehlo/ops/math.h"

typedef struct batch {
    const tp_importer *m;
    tp_value x;
    tp_dims shape, others;
    int64_t feature;
} batch;

static tp_value operand(const tp_importer *m, uint32_t index) {
    tp_kind kind = leaf_kind(m, tp_hlo_real(m, index));
    TP_HLO_REQUIRE(m, tp_kind_in(kind, TP_FLOAT_KINDS) && kind == leaf_kind(m, m->in->re),
                   "the operands must be floats of one type");
    return tp_hlo_widen_half(m, m->in[index]).re;
}

static void set_result(const tp_importer *m, uint32_t index, tp_value x) {
    m->out[index] = tp_hlo_of(converted(m, x, leaf_kind(m, m->in->re)));
}

static batch batch_of(const tp_importer *m) {
    batch b = {.m = m, .x = operand(m, 0), .shape = tp_hlo_shape(m, m->in->re)};
    b.feature = tp_hlo_dim(m, tp_hlo_int(m, "feature_index"), b.shape.rank);
    b.others = tp_dims_outside(b.shape.rank, UINT64_C(1) << b.feature);
    return b;
}

static tp_value spread(const batch *b, tp_value per_feature) {
    tp_dims own = tp_hlo_shape(b->m, per_feature);
    TP_HLO_REQUIRE(b->m, own.rank == 1 && own.at[0] == b->shape.at[b->feature],
                   "an operand does not have one element for each feature");
    return tp_build_broadcast(b->m->a, per_feature, &b->shape, (tp_ints){&b->feature, 1});
}

static tp_value mean_from(const batch *b, tp_value sum) {
    tp_dims lengths = tp_dims_pick(&b->shape, tp_dims_list(&b->others));
    return divide_k(b->m, sum, (double)tp_dims_product(&lengths));
}

static tp_value deviation(const tp_importer *m, tp_value variance) {
    return root(m, add_k(m, variance, tp_hlo_float(m, "epsilon")));
}

static tp_value standardized(const batch *b, tp_value mean, tp_value variance) {
    const tp_importer *m = b->m;
    return divide(m, sub(m, b->x, spread(b, mean)), spread(b, deviation(m, variance)));
}

static void normalize(const batch *b, tp_value mean, tp_value variance) {
    const tp_importer *m = b->m;
    tp_value scaled = mul(m, spread(b, operand(m, 1)), standardized(b, mean, variance));
    set_result(m, 0, add(m, scaled, spread(b, operand(m, 2))));
}

static void import_inference(const tp_importer *m) {
    batch b = batch_of(m);
    normalize(&b, operand(m, 3), operand(m, 4));
}

static void import_training(const tp_importer *m) {
    batch b = batch_of(m);
    tp_value mean = mean_from(&b, tp_hlo_sum(m, b.x, &b.others));
    tp_value variance =
        mean_from(&b, tp_hlo_sum(m, squared(m, sub(m, b.x, spread(&b, mean))), &b.others));
    normalize(&b, mean, variance);
    set_result(m, 1, mean);
    set_result(m, 2, variance);
}

static void import_gradient(const tp_importer *m) {
    batch b = batch_of(m);
    tp_value variance = operand(m, 3), dy = operand(m, 4),
             z = standardized(&b, operand(m, 2), variance);
    tp_value d_scale = tp_hlo_sum(m, mul(m, dy, z), &b.others),
             d_offset = tp_hlo_sum(m, dy, &b.others);
    tp_value centred = sub(m, sub(m, dy, spread(&b, mean_from(&b, d_offset))),
                           mul(m, z, spread(&b, mean_from(&b, d_scale))));
    set_result(m, 0, mul(m, spread(&b, divide(m, operand(m, 1), deviation(m, variance))), centred));
    set_result(m, 1, d_scale);
    set_result(m, 2, d_offset);
}

const tp_hlo_rule tp_hlo_norm_rules[] = {
    {"stablehlo.batch_norm_inference", import_inference, 5, .results = 1},
    {"stablehlo.batch_norm_training", import_training, 3, .results = 3},
    {"stablehlo.batch_norm_grad", import_gradient, 5, .results = 3},
    {},
};
