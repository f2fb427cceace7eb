/* Random kernels: every op of lowered code, on vectors of every kind and width. Many values stay
 * live to the end, so registers run out, and a loop carries some of them. */
#include "generate.h"

#include <stdio.h>
#include <string.h>

#include <tupelo/text.h>
#include <tupelo/walk.h>

enum { MAX_VECTOR_BYTES = 64, MAX_LANES = 64, MAX_POOL_SIZE = 48, MEMORY_BYTES = 256 };

typedef struct kernel {
    tp_generator *g;
    tp_builder *b;
    tp_value memory; /* MEMORY_BYTES that loads and stores use, and then a vector of scratch */
    uint32_t lane_counts[2];
    tp_value pool[MAX_POOL_SIZE];
    uint32_t pool_size;
} kernel;

static const tp_type *get_vector_type(const kernel *k, const tp_type *element, uint32_t lanes) {
    return tp_type_array(k->g->ctx, element, lanes);
}

static uint32_t get_lane_count(const kernel *k, const tp_type *type) {
    return (uint32_t)(tp_gen_size_of(k->g, type) / tp_gen_size_of(k->g, tp_type_leaf(type)));
}

static const tp_type *choose_element(kernel *k, uint32_t lanes) {
    for (int attempt = 0; attempt < 8; attempt++) {
        const tp_type *element = tp_gen_below(k->g, 5) ? tp_gen_type(k->g) : k->g->boolean;
        if (tp_gen_size_of(k->g, element) * lanes <= MAX_VECTOR_BYTES)
            return element;
    }
    return tp_type_basic(k->g->ctx, tp_gen_below(k->g, 2) ? TP_INT8 : TP_UINT8);
}

static const tp_type *choose_type(kernel *k) {
    uint32_t lanes = TP_GEN_PICK(k->g, k->lane_counts);
    return get_vector_type(k, choose_element(k, lanes), lanes);
}

static tp_value get_address(kernel *k, int64_t offset) {
    return tp_gen_offset(k->g, k->g->pointer, k->memory, offset);
}

static tp_value choose_address(kernel *k) {
    return get_address(k, 8 * (int64_t)tp_gen_below(k->g, (MEMORY_BYTES - MAX_VECTOR_BYTES) / 8));
}

static tp_value broadcast(kernel *k, const tp_type *type, tp_value scalar) {
    return tp_build(k->b, TP_OP_BROADCAST, type, &scalar, 1,
                    (tp_aux){.attrs = tp_module_attrs(k->g->module, &(tp_attrs){})});
}

/* An address from which a vector of this type, or 8 of its elements, may be read. The lanes of a
 * vector of bools must be 0 or 1. */
static tp_value prepare_address(kernel *k, const tp_type *type) {
    tp_value address = choose_address(k);
    uint32_t lanes = get_lane_count(k, type) < 8 ? 8 : get_lane_count(k, type);
    const tp_type *bytes = get_vector_type(k, tp_type_basic(k->g->ctx, TP_INT8), lanes);
    if (tp_type_leaf(type) == k->g->boolean) {
        tp_value any = tp_build_load(k->b, bytes, choose_address(k));
        tp_build_store(k->b, address,
                       tp_build_binary(k->b, TP_OP_LESS, any, tp_build_zero(k->b, bytes)));
    }
    return address;
}

static tp_value make_data(kernel *k, const tp_type *type) {
    uint8_t bytes[MAX_VECTOR_BYTES];
    size_t size = (size_t)tp_gen_size_of(k->g, tp_type_leaf(type));
    for (uint32_t lane = 0; lane < get_lane_count(k, type); lane++) {
        uint64_t bits = tp_fuzz_bits(&k->g->random);
        bits &= tp_type_leaf(type) == k->g->boolean ? 1 : UINT64_MAX;
        memcpy(bytes + lane * size, &bits, size);
    }
    const tp_blob *blob = tp_module_blob(k->g->module, bytes, (size_t)tp_gen_size_of(k->g, type));
    return tp_build(k->b, TP_OP_CONST_DATA, type, NULL, 0, (tp_aux){.blob = blob});
}

static tp_value choose_value(kernel *k, const tp_type *type) {
    uint32_t start = tp_gen_below(k->g, MAX_POOL_SIZE), choice = tp_gen_below(k->g, 12);
    for (uint32_t i = 0; choice < 8 && i < k->pool_size; i++)
        if (tp_builder_type_of(k->b, k->pool[(start + i) % k->pool_size]) == type)
            return k->pool[(start + i) % k->pool_size];
    switch (choice % 6) {
    case 2: return make_data(k, type);
    case 3: return broadcast(k, type, tp_gen_constant(k->g, tp_type_leaf(type)));
    case 4: return broadcast(k, type, tp_build_load(k->b, tp_type_leaf(type), choose_address(k)));
    default: return tp_build_load(k->b, type, prepare_address(k, type));
    }
}

static tp_value choose_mask(kernel *k, const tp_type *like) {
    return choose_value(k, get_vector_type(k, k->g->boolean, get_lane_count(k, like)));
}

static tp_value remove_nans(kernel *k, tp_value value) {
    const tp_type *type = tp_builder_type_of(k->b, value);
    if (!type || !tp_gen_is_float(tp_type_leaf(type)))
        return value;
    tp_value is_number = tp_build_binary(k->b, TP_OP_EQ, value, value);
    return tp_build_ternary(k->b, TP_OP_COND_SELECT, is_number, value, tp_build_zero(k->b, type));
}

static tp_value make_arithmetic(kernel *k, const tp_type *type) {
    static const tp_op for_integers[] = {
        TP_OP_ADD, TP_OP_SUB,  TP_OP_MUL,       TP_OP_DIV, TP_OP_MOD,        TP_OP_NEG,
        TP_OP_ABS, TP_OP_MIN,  TP_OP_MAX,       TP_OP_AND, TP_OP_OR,         TP_OP_XOR,
        TP_OP_NOT, TP_OP_SHL,  TP_OP_SHR,       TP_OP_CLZ, TP_OP_CTZ,        TP_OP_EQ,
        TP_OP_NEQ, TP_OP_LESS, TP_OP_POP_COUNT, TP_OP_LEQ, TP_OP_ROTATE_LEFT};
    static const tp_op for_floats[] = {
        TP_OP_ADD,  TP_OP_SUB, TP_OP_MUL, TP_OP_DIV,  TP_OP_MOD,        TP_OP_NEG,     TP_OP_ABS,
        TP_OP_MIN,  TP_OP_MAX, TP_OP_FMA, TP_OP_SQRT, TP_OP_CEIL,       TP_OP_FLOOR,   TP_OP_TRUNC,
        TP_OP_LESS, TP_OP_LEQ, TP_OP_EQ,  TP_OP_NEQ,  TP_OP_ROUND_EVEN, TP_OP_COPYSIGN};
    static const tp_op for_bools[] = {TP_OP_AND, TP_OP_OR, TP_OP_XOR,
                                      TP_OP_NOT, TP_OP_EQ, TP_OP_NEQ};
    const tp_type *element = tp_type_leaf(type);
    tp_op op = element == k->g->boolean   ? TP_GEN_PICK(k->g, for_bools)
               : tp_gen_is_float(element) ? TP_GEN_PICK(k->g, for_floats)
                                          : TP_GEN_PICK(k->g, for_integers);
    tp_value args[3];
    size_t count = (size_t)tp_op_get_arity(op);
    for (size_t i = 0; i < count; i++)
        args[i] = i && !tp_gen_below(k->g, 3) ? broadcast(k, type, tp_gen_constant(k->g, element))
                                              : choose_value(k, type);
    if (op == TP_OP_COPYSIGN)
        args[1] = remove_nans(k, args[1]);
    return tp_build(k->b, op, NULL, args, count, (tp_aux){});
}

/* Mostly the regular patterns that have instructions of their own. */
static tp_value make_shuffle(kernel *k, const tp_type *type) {
    uint32_t lanes = get_lane_count(k, type), count = TP_GEN_PICK(k->g, k->lane_counts);
    if (tp_gen_size_of(k->g, tp_type_leaf(type)) * count > MAX_VECTOR_BYTES)
        count = lanes;
    uint32_t style = tp_gen_below(k->g, 6), run = 1u << tp_gen_below(k->g, 4);
    uint32_t start = tp_gen_below(k->g, 2) ? 0 : tp_gen_below(k->g, 2 * lanes), jump = 0;
    uint32_t block = 16 / (uint32_t)tp_gen_size_of(k->g, tp_type_leaf(type));
    int64_t picks[MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        jump = i % run ? jump : tp_gen_below(k->g, 2 * lanes);
        uint32_t styles[] = {start + i * (run / 2),
                             jump / run * run + i % run,
                             i + jump % 2 * lanes,
                             i / block * block + start % 2 * block / 2 + i % block / run / 2 * run +
                                 i % run + i / run % 2 * lanes,
                             (i ^ run) + (start & lanes),
                             i < block ? jump : (uint32_t)picks[i - block] + block};
        picks[i] = styles[style] % (2 * lanes);
    }
    tp_value x = choose_value(k, type), y = choose_value(k, type);
    tp_attrs attrs = {.lists = {{picks, count}}};
    return tp_build(k->b, TP_OP_SHUFFLE, NULL, (tp_value[]){x, y}, 2,
                    (tp_aux){.attrs = tp_module_attrs(k->g->module, &attrs)});
}

/* Offsets of 0 to 7 elements. */
static tp_value make_offsets(kernel *k, const tp_type *like) {
    uint32_t lanes = get_lane_count(k, like);
    const tp_type *element = choose_element(k, lanes);
    if (tp_type_kind(element) > TP_UINTPTR)
        element = tp_type_basic(k->g->ctx, lanes <= 16 ? TP_INT32 : TP_UINT8);
    const tp_type *type = get_vector_type(k, element, lanes);
    tp_value any = choose_value(k, type);
    return tp_build_binary(k->b, TP_OP_AND, any,
                           broadcast(k, type, tp_build_int(k->b, element, 7)));
}

static tp_value make_access(kernel *k, const tp_type *type) {
    bool is_indexed = tp_gen_below(k->g, 2), stores = tp_gen_below(k->g, 2);
    tp_value args[4];
    size_t count = 1;
    if (is_indexed)
        args[count++] = make_offsets(k, type);
    if (stores)
        args[count++] = remove_nans(k, choose_value(k, type));
    if (stores || !is_indexed)
        args[count++] = choose_mask(k, type);
    args[0] = prepare_address(k, type);
    if (!stores)
        return tp_build(k->b, is_indexed ? TP_OP_LOAD_LANES : TP_OP_LOAD_MASKED, type, args, count,
                        (tp_aux){});
    tp_build(k->b, is_indexed ? TP_OP_STORE_LANES : TP_OP_STORE_MASKED, NULL, args, count,
             (tp_aux){});
    return tp_build_load(k->b, type, args[0]);
}

static tp_value make_value(kernel *k, const tp_type *type) {
    uint32_t lanes = get_lane_count(k, type), choice = tp_gen_below(k->g, 16);
    if (choice < 7)
        return make_arithmetic(k, type);
    if (choice < 9)
        return make_shuffle(k, type);
    if (choice == 9)
        return make_access(k, type);
    tp_value x = choose_value(k, type);
    const tp_type *other = get_vector_type(k, choose_element(k, lanes), lanes);
    if (choice == 10 && tp_type_leaf(other) != k->g->boolean &&
        tp_gen_size_of(k->g, other) == tp_gen_size_of(k->g, type))
        return tp_build_bitcast(k->b, other, remove_nans(k, x));
    if (choice < 13)
        return tp_build_convert(k->b, other, x);
    tp_value mask = choose_mask(k, type);
    if (choice == 13)
        return tp_build_ternary(k->b, TP_OP_COND_SELECT, mask, x, choose_value(k, type));
    if (choice == 14)
        return broadcast(k, tp_builder_type_of(k->b, mask),
                         tp_build_unary(k->b, TP_OP_ANY_LANE, mask));
    tp_aux lane = {.number = tp_gen_below(k->g, lanes)};
    return broadcast(k, type, tp_build(k->b, TP_OP_LANE, NULL, &x, 1, lane));
}

/* Once the pool is full, a new value replaces an old one. */
static void add_values(kernel *k, uint32_t count) {
    while (count--) {
        tp_value value = make_value(k, choose_type(k));
        k->pool[k->pool_size < MAX_POOL_SIZE ? k->pool_size++ : tp_gen_below(k->g, MAX_POOL_SIZE)] =
            value;
    }
}

/* Three iterations, each of which replaces the pool's values by others of their types. */
static void add_loop(kernel *k) {
    tp_builder *b = k->b;
    const tp_type *word = k->g->word;
    uint32_t count = k->pool_size;
    tp_variable variables[MAX_POOL_SIZE], counter = tp_builder_new_variable(b, word);
    const tp_type *types[MAX_POOL_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        variables[i] = tp_builder_new_variable(b, types[i] = tp_builder_type_of(b, k->pool[i]));
        tp_build_set(b, variables[i], k->pool[i]);
    }
    tp_block body = tp_builder_new_block(b), after = tp_builder_new_block(b);
    tp_build_jump(b, body);
    tp_builder_enter(b, body);
    for (uint32_t i = 0; i < count; i++)
        k->pool[i] = tp_build_get(b, variables[i]);
    add_values(k, 1 + tp_gen_below(k->g, 12));
    for (uint32_t i = 0; i < count; i++)
        if (tp_gen_below(k->g, 4))
            tp_build_set(b, variables[i], choose_value(k, types[i]));
    tp_value done = tp_build_get(b, counter);
    tp_build_set(b, counter, tp_build_binary(b, TP_OP_ADD, done, tp_build_int(b, word, 1)));
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, done, tp_build_int(b, word, 2)), body, after);
    tp_builder_enter(b, after);
}

static tp_value hash_memory(kernel *k, tp_value hash, int64_t offset, int64_t size) {
    const tp_type *word = k->g->word;
    for (int64_t end = offset + size; offset < end; offset += 8) {
        hash = tp_build_binary(k->b, TP_OP_MUL, hash, tp_build_int(k->b, word, 1000003));
        hash = tp_build_binary(k->b, TP_OP_ADD, hash,
                               tp_build_load(k->b, word, get_address(k, offset)));
    }
    return hash;
}

/* The inputs, which are often small or special, and then bits that are not. */
static void fill_memory(kernel *k, tp_value inputs) {
    const tp_type *word = k->g->word;
    for (int64_t i = 0; i < (MEMORY_BYTES + MAX_VECTOR_BYTES) / 8; i++) {
        tp_value value = tp_build_load(
            k->b, word, tp_gen_offset(k->g, k->g->pointer, inputs, 8 * (i % TP_FUZZ_INPUTS)));
        if (i >= TP_FUZZ_INPUTS)
            value =
                tp_build_binary(k->b, TP_OP_XOR, value,
                                tp_build_int(k->b, word, (int64_t)tp_fuzz_random(&k->g->random)));
        tp_build_store(k->b, get_address(k, 8 * i), value);
    }
}

tp_func *tp_gen_kernel(tp_generator *g, const char *name, bool folds) {
    char text[200];
    int length =
        snprintf(text, sizeof text, "func %s(in unsafe.Pointer) (hash int64) kernel\n", name);
    if (tp_module_parse(g->module, "kernel.ssa", text, (size_t)length) != TP_OK)
        return NULL;
    tp_func *fn = tp_module_find(g->module, name);
    kernel k = {g, .b = g->b = tp_builder_new(fn)};
    tp_builder_set_folding(k.b, folds);
    for (int i = 0; i < 2; i++)
        k.lane_counts[i] = 2u << tp_gen_below(g, tp_gen_below(g, 4) ? 4 : 6);
    k.memory =
        tp_build_local(k.b, tp_type_array(g->ctx, g->word, (MEMORY_BYTES + MAX_VECTOR_BYTES) / 8));
    fill_memory(&k, tp_build_arg(k.b, 0));
    add_values(&k, 1 + tp_gen_below(g, tp_gen_below(g, 4) ? 8 : MAX_POOL_SIZE));
    if (tp_gen_below(g, 2))
        add_loop(&k);
    tp_value hash = hash_memory(&k, tp_build_int(k.b, g->word, 0), 0, MEMORY_BYTES);
    for (uint32_t i = 0; i < k.pool_size; i++) {
        tp_value scratch = get_address(&k, MEMORY_BYTES);
        tp_build_store(k.b, scratch, remove_nans(&k, k.pool[i]));
        hash = hash_memory(&k, hash, MEMORY_BYTES,
                           tp_gen_size_of(g, tp_builder_type_of(k.b, k.pool[i])));
    }
    tp_build_return(k.b, &hash, 1);
    return tp_builder_finish(k.b) == TP_OK ? fn : NULL;
}
