/* Random bits, from the generators of Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3"
 * (2011). Counters go to elements as in XLA, so that a seed gives the numbers that it gives there.
 */
#include "ir/stablehlo/ops/math.h"

/* uint64 scalars. Threefry has no `high`. */
typedef struct generator {
    tp_value key, counter, high;
} generator;

static void split(const tp_importer *m, tp_value wide, tp_value words[2]) {
    words[0] = converted(m, wide, TP_UINT32);
    words[1] = converted(m, shift_right_k(m, wide, 32), TP_UINT32);
}

static tp_value merged(const tp_importer *m, const tp_value words[2]) {
    return either(m, converted(m, words[0], TP_UINT64),
                  shift_left_k(m, converted(m, words[1], TP_UINT64), 32));
}

/* Takes a counter for each element of `shape`, as four words, and splits the key. */
static void take_counters(const tp_importer *m, generator *g, const tp_dims *shape, tp_value x[4],
                          tp_value key[2]) {
    tp_dims flat = tp_dims_filled(1, tp_dims_product(shape));
    tp_value places = tp_build_iota(m->a, tp_basic(m->ctx, TP_UINT64), &flat, 0);
    tp_value first = tp_build_splat(m->a, g->counter, shape);
    tp_value low = add(m, first, tp_build_reshape(m->a, places, shape));
    tp_value next = add(m, g->counter, integer(m, g->counter, (uint64_t)flat.at[0]));
    split(m, low, x);
    split(m, tp_build_splat(m->a, g->key, shape), key);
    if (g->high.id) {
        split(m,
              add(m, tp_build_splat(m->a, g->high, shape),
                  converted(m, less(m, low, first), TP_UINT64)),
              x + 2);
        g->high = add(m, g->high, converted(m, less(m, next, g->counter), TP_UINT64));
    }
    g->counter = next;
}

/* Threefry-2x32 with 20 rounds. */
static void threefry(const tp_importer *m, generator *g, const tp_dims *shape, tp_value x[4]) {
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    tp_value keys[3];
    take_counters(m, g, shape, x, keys);
    keys[2] = differing_k(m, differing(m, keys[0], keys[1]), 0x1BD11BDA);
    for (int group = 0; group <= 5; group++) {
        x[0] = add(m, x[0], keys[group % 3]);
        x[1] = add(m, x[1], add_k(m, keys[(group + 1) % 3], group));
        for (int round = 0; round < 4 && group < 5; round++) {
            x[0] = add(m, x[0], x[1]);
            x[1] = differing(m, rotate_left_k(m, x[1], rotations[group % 2 * 4 + round]), x[0]);
        }
    }
}

/* Philox-4x32 with 10 rounds. */
static void philox(const tp_importer *m, generator *g, const tp_dims *shape, tp_value x[4]) {
    static const double multipliers[] = {0xD2511F53, 0xCD9E8D57},
                        key_steps[] = {0x9E3779B9, 0xBB67AE85};
    tp_value key[2], products[2][2];
    take_counters(m, g, shape, x, key);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 2; i++)
            split(m, mul_k(m, converted(m, x[2 * i], TP_UINT64), multipliers[i]), products[i]);
        for (int i = 0; i < 2; i++) {
            x[2 * i] = differing(m, differing(m, products[!i][1], x[2 * i + 1]), key[i]);
            x[2 * i + 1] = products[!i][0];
            key[i] = add_k(m, key[i], key_steps[i]);
        }
    }
}

static tp_value philox_bits(const tp_importer *m, generator *g, const tp_dims *shape, bool wide) {
    int64_t count = tp_dims_product(shape), each = wide ? 2 : 4;
    tp_dims blocks = tp_dims_filled(1, (count + each - 1) / each);
    tp_value x[4];
    philox(m, g, &blocks, x);
    for (int i = 0; wide && i < 2; i++)
        x[i] = merged(m, x + 2 * i);
    blocks.at[0] *= each;
    tp_value all = tp_build_reshape(m->a, tp_hlo_stack(m, x, (size_t)each), &blocks);
    return tp_build_reshape(m->a, tp_build_range(m->a, all, 0, 0, count), shape);
}

/* A block's two words are neighbours along the first even dimension, or else the longest. */
static tp_value threefry_bits(const tp_importer *m, generator *g, const tp_dims *shape, bool wide) {
    tp_value x[4];
    if (wide || !shape->rank) {
        threefry(m, g, shape, x);
        return wide ? merged(m, x) : x[0];
    }
    uint32_t dim = 0;
    for (uint32_t d = 1; d < shape->rank && shape->at[dim] % 2; d++)
        dim = shape->at[d] % 2 == 0 || shape->at[d] > shape->at[dim] ? d : dim;
    tp_dims rounded = *shape, half = *shape;
    rounded.at[dim] += shape->at[dim] % 2;
    memmove(half.at + dim + 1, half.at + dim, (half.rank++ - dim) * sizeof *half.at);
    half.at[dim] = rounded.at[dim] / 2;
    half.at[dim + 1] = 1;
    threefry(m, g, &half, x);
    tp_value all = tp_build_reshape(m->a, tp_build_concat(m->a, x, 2, dim + 1), &rounded);
    return tp_build_range(m->a, all, dim, 0, shape->at[dim]);
}

static tp_dims checked_shape(const tp_importer *m, const tp_type *leaf, tp_ints lengths,
                             uint32_t rank) {
    tp_dims shape = tp_hlo_sizes_from(m, "the shape", lengths, rank);
    tp_shaped(m->ctx, leaf, &shape);
    tp_hlo_check(m);
    return shape;
}

/* The state is the key and one or two words of counter; Philox takes the key for a missing one. */
static void import_bits(const tp_importer *m) {
    static const char *const algorithms[] = {"THREE_FRY", "PHILOX", "DEFAULT", NULL};
    bool is_philox = tp_hlo_keyword(m, "algorithm|rng_algorithm", algorithms, -1);
    const tp_hlo_type *type = tp_hlo_declared(m, 1);
    tp_value given = tp_hlo_real(m, 0);
    tp_dims own = tp_hlo_shape(m, given),
            shape = checked_shape(m, type->leaf,
                                  m->in_count == 2 ? tp_hlo_known_ints(m, m->in[1].re)
                                                   : (tp_ints){type->dims, type->count},
                                  type->count);
    int ratio = 64 / leaf_bits(m, given);
    tp_dims words = {.rank = 1 + (ratio > 1), .at = {own.at[0] / ratio, ratio}};
    TP_HLO_REQUIRE(m,
                   own.rank == 1 && words.at[0] >= 2 && words.at[0] <= 3 &&
                       tp_is(type->leaf, TP_NUMBER_KINDS),
                   "it needs a state of 128 or 192 bits, and gives integers or floats");
    tp_value state =
        tp_hlo_bitcast(m, tp_hlo_reshape(m, m->in[0], words), tp_basic(m->ctx, TP_UINT64)).re;
    tp_value parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = tp_hlo_unstack(m, state, i % words.at[0]);

    generator g = {parts[0], parts[1], is_philox ? parts[2] : TP_NO_VALUE};
    int bits = tp_kind_bits(tp_kind_of(type->leaf));
    tp_value x = (is_philox ? philox_bits : threefry_bits)(m, &g, &shape, bits == 64);
    m->out[1] =
        tp_hlo_of(bits_as(m, converted(m, x, integer_kind(bits, false)), tp_kind_of(type->leaf)));
    state = tp_hlo_stack(m, (tp_value[]){g.key, g.counter, is_philox ? g.high : parts[2]},
                         (size_t)words.at[0]);
    m->out[0] =
        tp_hlo_reshape(m, tp_hlo_bitcast(m, tp_hlo_of(state), tp_value_leaf(m->a, given)), own);
}

/* The state of `rng` is a counter in each executable, which every draw moves on. */
static tp_value draw(const tp_importer *m, const tp_dims *shape) {
    static const char name[] = "stablehlo.rng.counter";
    tp_module *module = m->session->module;
    const tp_type *word = tp_basic(m->ctx, TP_UINT64);
    tp_global *counter = tp_map_get(&module->global_names, name, strlen(name));
    tp_aux aux = {.global = counter ? counter : tp_global_new(module, name, word, false)};
    tp_value address =
        tp_build(m->a.b, TP_OP_GLOBAL_ADDR, tp_type_pointer(m->ctx, word), NULL, 0, aux);
    generator g = {.key = tp_build_int(m->a.b, word, 0),
                   .counter = tp_build_load(m->a.b, word, address)};
    tp_value bits = threefry_bits(m, &g, shape, true);
    tp_build_store(m->a.b, address, g.counter);
    return bits;
}

/* A float64 in [0, 1). */
static tp_value draw_fraction(const tp_importer *m, const tp_dims *shape) {
    return mul_k(m, converted(m, shift_right_k(m, draw(m, shape), 11), TP_FLOAT64), 0x1p-53);
}

/* Uniform in [a, b), or normal with mean a and deviation b. */
static void import_rng(const tp_importer *m) {
    static const char *const distributions[] = {"UNIFORM", "NORMAL", NULL};
    bool is_normal = tp_hlo_keyword(m, "distribution|rng_distribution", distributions, -1);
    tp_kind kind = leaf_kind(m, tp_hlo_real(m, 0));
    tp_dims shape =
        checked_shape(m, tp_basic(m->ctx, TP_UINT64), tp_hlo_known_ints(m, tp_hlo_real(m, 2)),
                      tp_hlo_declared(m, 0)->count);
    tp_value a = tp_build_splat(m->a, m->in[0].re, &shape),
             b = tp_build_splat(m->a, tp_hlo_real(m, 1), &shape);
    if (!tp_kind_in(kind, TP_FLOAT_KINDS)) {
        TP_HLO_REQUIRE(m, !is_normal, "a normal distribution is of floats");
        tp_value low = converted(m, a, TP_UINT64), span = sub(m, converted(m, b, TP_UINT64), low);
        m->out[0] = tp_hlo_of(converted(
            m,
            add(m, low, tp_build_binary(m->a.b, TP_OP_MOD, draw(m, &shape), maximum_k(m, span, 1))),
            kind));
        return;
    }
    tp_value x = draw_fraction(m, &shape), start = converted(m, a, TP_FLOAT64),
             scale = converted(m, b, TP_FLOAT64);
    if (is_normal) { /* Box and Muller's transform */
        tp_value radius = root(m, mul_k(m, log1p_of(m, negated(m, x)), -2));
        x = mul(m, radius, cos_of(m, mul_k(m, draw_fraction(m, &shape), 2 * M_PI)));
    }
    x = converted(m, mul_add(m, x, is_normal ? scale : sub(m, scale, start), start), kind);
    m->out[0] = tp_hlo_of(is_normal ? x : choose(m, less(m, x, b), x, a));
}

const tp_hlo_rule tp_hlo_random_rules[] = {
    {"stablehlo.rng_bit_generator", import_bits, 1, .results = 2},
    {"@stablehlo.dynamic_rng_bit_generator", import_bits, 2, .results = 2},
    {"stablehlo.rng", import_rng, 3, .results = 1},
    {},
};
