/* Random contractions of narrow operands, on every target and against the interpreter. The numbers
 * are small enough for float sums to be exact in any order. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include <tupelo/pass.h>

#include "accel/tests/chains.h"
#include "accel/tests/compare.h"
#include "accel/transform/array/helpers.h"

TestSuite(narrow_contractions, .timeout = 120);

typedef struct generator {
    unsigned state;
    tp_context *ctx;
    tp_arrays a;
} generator;

#define CHOOSE(g, type, ...) \
    ((type[]){__VA_ARGS__})[(size_t)rand_r(&(g)->state) % TP_LENGTH(((type[]){__VA_ARGS__}))]

static tp_value convert(const generator *g, tp_kind kind, tp_value x) {
    return tp_build_array_cast(g->a, TP_OP_CONVERT, tp_basic(g->ctx, kind), x);
}

static tp_value apply(const generator *g, tp_op op, tp_value x, int64_t number) {
    return tp_build_with_immediate(g->a, op, x, number);
}

static void begin_function(generator *g, const tp_kind kinds[2], const tp_dims shapes[2]) {
    tp_param params[2] = {};
    for (int i = 0; i < 2; i++)
        params[i].type = tp_shaped(g->ctx, tp_basic(g->ctx, kinds[i]), &shapes[i]);
    g->a.fn = tp_func_new(tp_module_new(g->ctx), "main", (tp_signature){params, 2, NULL, 0});
    g->a.b = tp_builder_new(g->a.fn);
}

/* Also checks the function. */
static void end_function(const generator *g, tp_value result, unsigned seed) {
    tp_signature signature = g->a.fn->signature;
    signature.results = &(tp_param){.type = tp_type_of(g->a.fn, result)};
    signature.result_count = 1;
    tp_func_set_signature(g->a.fn, signature);
    tp_build_return(g->a.b, &result, 1);
    cr_assert_eq(tp_builder_finish(g->a.b), TP_OK, "seed %u: %s", seed,
                 tp_diagnostics_text(g->ctx));
    tp_expect_same_results(g->a.fn, g->a.fn, TP_DEVICE_CPU, seed, false);
}

/* Integers cover their type's range. Floats are whole numbers from -4 to 3. */
static tp_value build_factor(generator *g, tp_value x, tp_kind sum_kind, unsigned seed) {
    const tp_type *type = tp_type_of(g->a.fn, x);
    if (CHOOSE(g, bool, false, false, true)) {
        void *bytes = TP_NEW(&g->ctx->arena, int64_t, (size_t)tp_count_of(type));
        tp_random_elements(type, bytes, seed);
        x = tp_build_data(g->a, type, bytes);
        if (sum_kind != TP_FLOAT32)
            return convert(g, sum_kind, x);
    }
    if (sum_kind == TP_FLOAT32)
        return convert(g, tp_kind_of(tp_leaf_of(type)),
                       apply(g, TP_OP_SUB, apply(g, TP_OP_AND, convert(g, TP_INT8, x), 7), 4));
    x = convert(g, sum_kind, apply(g, TP_OP_MUL, x, 0x2b67));
    return apply(g, TP_OP_SUB, x, CHOOSE(g, int64_t, 0, 0, 0, 0, 3, 128));
}

static tp_value transpose_matrices(const generator *g, tp_value x) {
    return tp_build_transpose(g->a, x, (tp_ints){(int64_t[]){0, 2, 1}, 3});
}

static void check_contraction(generator *g, unsigned seed) {
    tp_kind kinds[2], sum_kind = CHOOSE(g, tp_kind, TP_FLOAT32, TP_FLOAT32, TP_INT32, TP_INT32,
                                        TP_INT32, TP_UINT32, TP_INT64, TP_INT8);
    for (int i = 0; i < 2; i++)
        kinds[i] = CHOOSE(g, tp_kind, TP_INT8, TP_INT8, TP_INT8, TP_UINT8, TP_UINT8, TP_INT16);
    if (sum_kind == TP_FLOAT32)
        kinds[0] = kinds[1] = CHOOSE(g, tp_kind, TP_BFLOAT16, TP_BFLOAT16, TP_FLOAT16);
    int64_t batch = CHOOSE(g, int64_t, 1, 1, 2), rows = CHOOSE(g, int64_t, 23, 48, 61),
            depth = CHOOSE(g, int64_t, 3, 5, 32, 70, 129), columns = CHOOSE(g, int64_t, 19, 64, 83);
    int64_t taps = CHOOSE(g, int64_t, 0, 0, 3), stride = CHOOSE(g, int64_t, 1, 2),
            dilation = CHOOSE(g, int64_t, 1, 2);
    bool is_transposed[] = {CHOOSE(g, bool, false, true), CHOOSE(g, bool, false, true)};
    tp_dims shapes[] = {
        {3, {batch, is_transposed[0] ? depth : rows, is_transposed[0] ? rows : depth}},
        {3, {batch, is_transposed[1] ? columns : depth, is_transposed[1] ? depth : columns}}};
    tp_dims shape = {3, {batch, rows, columns}};
    tp_attrs attrs = tp_make_dot_attrs((tp_dot_dimensions){
        {{(int64_t[]){0}, 1}, {(int64_t[]){0}, 1}}, {{(int64_t[]){2}, 1}, {(int64_t[]){1}, 1}}});
    if (taps) {
        shapes[0] = (tp_dims){4, {2, rows, batch, depth}};
        shapes[1] = (tp_dims){4, {taps, depth, batch, columns}};
        shape =
            (tp_dims){4, {2, tp_window_count(rows + 2, taps, stride, dilation), batch, columns}};
        attrs = (tp_attrs){.lists = {{&stride, 1}, {&dilation, 1}}};
    }
    begin_function(g, kinds, shapes);
    tp_value args[2];
    for (int i = 0; i < 2; i++) {
        args[i] = build_factor(g, tp_build_arg(g->a.b, (size_t)i), sum_kind, seed);
        args[i] = !taps && is_transposed[i] ? transpose_matrices(g, args[i]) : args[i];
    }
    if (taps)
        args[0] = tp_pad_dimension(g->a, args[0], 1, 1, rows + 2,
                                   tp_build_int(g->a.b, tp_value_leaf(g->a, args[0]), 0));
    end_function(g,
                 tp_build(g->a.b, taps ? TP_OP_CONV : TP_OP_DOT,
                          tp_shaped(g->ctx, tp_basic(g->ctx, sum_kind), &shape), args, 2,
                          (tp_aux){.attrs = tp_module_attrs(g->a.fn->module, &attrs)}),
                 seed);
}

/* The two fields of each byte, side by side along `dim` or in its two halves. */
static tp_value unpack_fields(generator *g, tp_value packed, int64_t dim) {
    tp_value fields[] = {apply(g, TP_OP_AND, packed, 15), apply(g, TP_OP_SHR, packed, 4)};
    if (tp_kind_of(tp_value_leaf(g->a, packed)) == TP_INT8)
        fields[0] = apply(g, TP_OP_SHR, apply(g, TP_OP_SHL, packed, 4), 4);
    tp_dims shape = tp_value_shape(g->a, packed);
    bool interleaves = CHOOSE(g, bool, true, true, false);
    for (int i = 0; i < 2 && interleaves; i++)
        fields[i] = tp_split_into_chunks(g->a, fields[i], dim, 1,
                                         tp_build_int(g->a.b, tp_value_leaf(g->a, packed), 0));
    shape.at[dim] *= 2;
    return tp_build_reshape(g->a, tp_build_concat(g->a, fields, 2, dim + interleaves), &shape);
}

static tp_value look_up_codes(const generator *g, tp_value codes) {
    static const float codebook[] = {-9, -6, -4, -3, -2, -1, 0, 1, 2, 3, 5, 7, 11};
    tp_dims shape = tp_value_shape(g->a, codes), vectors = shape;
    tp_dims_push(&vectors, 1);
    tp_value table = tp_build_data(
        g->a, tp_type_array(g->ctx, tp_basic(g->ctx, TP_FLOAT32), TP_LENGTH(codebook)), codebook);
    tp_value indices = tp_build_reshape(g->a, convert(g, TP_INT32, codes), &vectors);
    return tp_build_reshape(g->a,
                            tp_build_shaped(g->a, TP_OP_GATHER, &vectors, TP_ARGS(table, indices),
                                            (tp_attrs){.lists = {{(int64_t[]){0}, 1}}}),
                            &shape);
}

/* A scale from 1 to 4 for each run of `group_length` elements along `dim`. */
static tp_value scale_groups(const generator *g, tp_value weights, int64_t dim,
                             int64_t group_length) {
    tp_dims shape = tp_value_shape(g->a, weights), groups = shape;
    groups.at[dim] /= group_length;
    const tp_type *int32 = tp_basic(g->ctx, TP_INT32);
    tp_value sum = tp_build_binary(g->a.b, TP_OP_ADD, tp_build_iota(g->a, int32, &groups, 0),
                                   tp_build_iota(g->a, int32, &groups, 1));
    tp_value scales = convert(g, TP_BFLOAT16, apply(g, TP_OP_ADD, apply(g, TP_OP_AND, sum, 3), 1));
    tp_dims repeated = {
        3, {groups.at[0], dim ? groups.at[1] : group_length, dim ? group_length : groups.at[1]}};
    scales = tp_build_broadcast(g->a, scales, &repeated, (tp_ints){(int64_t[]){0, dim ? 1 : 2}, 2});
    return tp_build_binary(g->a.b, TP_OP_MUL, weights, tp_build_reshape(g->a, scales, &shape));
}

static void check_packed_weights(generator *g, unsigned seed, int64_t min_bytes) {
    int64_t rows = CHOOSE(g, int64_t, 1, 1, 2, 5), depth = CHOOSE(g, int64_t, 192, 320, 1088);
    int64_t columns = 2 * (min_bytes / depth + CHOOSE(g, int64_t, 1, 8, 37));
    int64_t depth_dim = CHOOSE(g, int64_t, 0, 1), packed_dim = CHOOSE(g, int64_t, 0, 1);
    tp_dims shapes[] = {{2, {rows, depth}},
                        {2, {depth_dim ? columns : depth, depth_dim ? depth : columns}}};
    shapes[1].at[packed_dim] /= 2;
    begin_function(g, (tp_kind[]){TP_BFLOAT16, CHOOSE(g, tp_kind, TP_UINT8, TP_INT8)}, shapes);
    tp_value x = build_factor(g, tp_build_arg(g->a.b, 0), TP_FLOAT32, seed);
    tp_value weights =
        unpack_fields(g, apply(g, TP_OP_MUL, tp_build_arg(g->a.b, 1), 77), packed_dim);
    weights = CHOOSE(g, bool, false, false, true)
                  ? look_up_codes(g, weights)
                  : apply(g, TP_OP_SUB, convert(g, TP_INT8, weights), 8);
    weights = convert(g, TP_BFLOAT16, weights);
    if (CHOOSE(g, bool, false, true))
        weights = scale_groups(g, weights, depth_dim, CHOOSE(g, int64_t, 32, 64));
    tp_attrs attrs = tp_make_dot_attrs(
        (tp_dot_dimensions){.contracting = {{(int64_t[]){1}, 1}, {&depth_dim, 1}}});
    end_function(
        g,
        tp_build_shaped(g->a, TP_OP_DOT, &(tp_dims){2, {rows, columns}},
                        TP_ARGS(convert(g, TP_FLOAT32, x), convert(g, TP_FLOAT32, weights)), attrs),
        seed);
}

static void check_cached_weights(generator *g, unsigned seed) {
    check_packed_weights(g, seed, 20 << 10);
}

static void check_streamed_weights(generator *g, unsigned seed) {
    check_packed_weights(g, seed, 2 << 20);
}

/* TUPELO_ROUNDS overrides `count`. */
static void check_seeds(void (*check)(generator *, unsigned), unsigned count) {
    count = getenv("TUPELO_ROUNDS") ? (unsigned)strtoul(getenv("TUPELO_ROUNDS"), NULL, 10) : count;
    for (unsigned seed = 1; seed <= count; seed++) {
        generator g = {seed * 2654435761u, tp_context_new(NULL), {}};
        check(&g, seed);
        tp_context_free(g.ctx);
    }
}

Test(narrow_contractions, products_and_convolutions) {
    check_seeds(check_contraction, 24);
}

Test(narrow_contractions, packed_weights) {
    check_seeds(check_cached_weights, 16);
}

Test(narrow_contractions, streamed_weights) {
    check_seeds(check_streamed_weights, 2);
}

/* Subnormals, infinities and overflow included. A NaN's bits are left open. */
Test(narrow_contractions, instructions_equal_the_evaluator) {
    const tp_op ops[] = {TP_OP_DOT2_I16, TP_OP_DOT4_U8I8, TP_OP_DOT2_BF16};
    for (unsigned i = 0; i < TP_LENGTH(ops); i++) {
        generator g = {.ctx = tp_context_new(NULL)};
        tp_dims shape = {1, {50021}};
        begin_function(&g, (tp_kind[]){TP_UINT32, TP_UINT32}, (tp_dims[]){shape, shape});
        tp_value bits[3], hash = tp_build_iota(g.a, tp_basic(g.ctx, TP_UINT32), &shape, 0);
        hash = tp_build_binary(g.a.b, TP_OP_ADD, hash, tp_build_arg(g.a.b, 0));
        for (int k = 0; k < 3; k++) {
            hash = apply(&g, TP_OP_MUL, hash, 0x9e3779b1);
            bits[k] = hash =
                tp_build_binary(g.a.b, TP_OP_XOR, hash, apply(&g, TP_OP_SHR, hash, 15));
        }
        tp_value sums = tp_build_ternary(g.a.b, ops[i], bits[0], bits[1], bits[2]);
        end_function(&g,
                     tp_build_array_cast(
                         g.a, TP_OP_BITCAST,
                         tp_basic(g.ctx, ops[i] == TP_OP_DOT2_BF16 ? TP_FLOAT32 : TP_UINT32), sums),
                     i);
        tp_context_free(g.ctx);
    }
}
