/* What an op is given: operands, declared results and attributes, each checked as it is read. */
#include <inttypes.h>

#include "ir/stablehlo/import.h"
#include "ssa/array/eval.h"
#include "ssa/data/data.h"

/* Sums of a few sizes, and of a size and a length, cannot overflow. */
#define LARGEST_SIZE (INT64_C(1) << 52)

tp_hlo_value tp_hlo_tensor(const tp_importer *m, uint32_t index) {
    TP_HLO_REQUIRE(m, index < m->in_count, "it has too few operands");
    TP_HLO_REQUIRE(m, m->in[index].re.id, "operand %u is not a tensor", index);
    return m->in[index];
}

tp_value tp_hlo_real(const tp_importer *m, uint32_t index) {
    TP_HLO_REQUIRE(m, !tp_hlo_tensor(m, index).im.id, "operand %u cannot be complex", index);
    return m->in[index].re;
}

tp_dims tp_hlo_shape(const tp_importer *m, tp_value x) {
    TP_HLO_REQUIRE(m, x.id, "a tuple stands where a tensor must");
    return tp_value_shape(m->a, x);
}

const tp_hlo_type *tp_hlo_declared(const tp_importer *m, uint32_t index) {
    TP_HLO_REQUIRE(m, index < m->out_count, "it has too few results");
    const tp_hlo_type *type = &m->func->values.at[m->op->first_result + index];
    TP_HLO_REQUIRE(m, type->leaf, "result %u is not a tensor", index);
    return type;
}

tp_dims tp_hlo_declared_shape(const tp_importer *m, uint32_t index) {
    const tp_hlo_type *type = tp_hlo_declared(m, index);
    TP_HLO_REQUIRE(m, !tp_hlo_is_symbolic(type), "the shape of result %u must be fixed", index);
    return tp_dims_join((tp_dims){}, (tp_ints){type->dims, type->count});
}

static tp_ints widen_ints(const tp_importer *m, const tp_type *leaf, const char *bytes,
                          int64_t count, bool all_alike) {
    TP_HLO_REQUIRE(m, tp_is(leaf, TP_INTEGER_KINDS) || tp_kind_of(leaf) == TP_BOOL,
                   "it is given floats where it needs integers");
    TP_HLO_REQUIRE(m, count <= 2 * TP_MAX_RANK, "it is given too many integers");
    int64_t *numbers = TP_NEW(m->arena, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++, bytes += all_alike ? 0 : tp_size_of(leaf))
        numbers[i] = tp_start_from_bits(tp_kind_of(leaf), tp_word_load(tp_kind_of(leaf), bytes));
    return (tp_ints){numbers, (size_t)count};
}

tp_ints tp_hlo_known_ints(const tp_importer *m, tp_value x) {
    const void *bytes = tp_constant_bytes(m->a.fn, x, m->arena);
    if (!bytes)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED,
                    "its sizes must follow from the arguments' shapes, not from their elements");
    return widen_ints(m, tp_value_leaf(m->a, x), bytes, tp_count_of(tp_type_of(m->a.fn, x)), false);
}

int64_t tp_hlo_known_int(const tp_importer *m, tp_value x) {
    return tp_hlo_sizes_from(m, "an operand", tp_hlo_known_ints(m, x), 1).at[0];
}

tp_dims tp_hlo_result_shape(const tp_importer *m, uint32_t operand) {
    if (operand >= m->in_count)
        return tp_hlo_declared_shape(m, 0);
    tp_dims shape = tp_hlo_sizes_from(m, "the shape", tp_hlo_known_ints(m, tp_hlo_real(m, operand)),
                                      tp_hlo_declared(m, 0)->count);
    for (uint32_t d = 0; d < shape.rank; d++)
        TP_HLO_REQUIRE(m, shape.at[d] >= 0, "dimension %u would be %" PRId64, d, shape.at[d]);
    return shape;
}

tp_hlo_value tp_hlo_promoted(const tp_importer *m, uint32_t operand, uint32_t result) {
    static const uint64_t sorts[] = {TP_INTEGER_KINDS, TP_FLOAT_KINDS, TP_COMPLEX_KINDS};
    const tp_type *from = tp_hlo_leaf(m, tp_hlo_tensor(m, operand)),
                  *to = tp_hlo_declared(m, result)->leaf;
    bool promotes = tp_size_of(from) <= tp_size_of(to);
    for (size_t i = 0; i < TP_LENGTH(sorts); i++)
        promotes &= tp_is(from, sorts[i]) == tp_is(to, sorts[i]);
    TP_HLO_REQUIRE(m, promotes, "operand %u cannot be promoted from %s to %s", operand,
                   tp_hlo_element_name(from), tp_hlo_element_name(to));
    return tp_hlo_convert(m, m->in[operand], to);
}

const tp_hlo_attr *tp_hlo_attr_of(const tp_importer *m, const char *names) {
    return tp_hlo_find_attr(&m->op->attrs, names);
}

/* The last of several names is the specification's. */
static const char *formal_name(const char *names) {
    const char *bar = strrchr(names, '|');
    return bar ? bar + 1 : names;
}

int64_t tp_hlo_int(const tp_importer *m, const char *names) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, names);
    TP_HLO_REQUIRE(m, attr && attr->kind == TP_HLO_INTEGER, "it needs the integer attribute %s",
                   formal_name(names));
    return attr->integer;
}

int64_t tp_hlo_int_or(const tp_importer *m, const char *names, int64_t fallback) {
    return tp_hlo_attr_of(m, names) ? tp_hlo_int(m, names) : fallback;
}

double tp_hlo_float(const tp_importer *m, const char *names) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, names);
    TP_HLO_REQUIRE(m, attr && attr->kind == TP_HLO_FLOAT, "it needs the float attribute %s", names);
    const char *end;
    double number = tp_parse_double(attr->at, &end);
    return attr->at[1] == 'x' && number <= UINT32_MAX ? tp_f32_from_bits((uint32_t)number) : number;
}

int tp_hlo_keyword(const tp_importer *m, const char *names, const char *const *choices,
                   int fallback) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, names);
    if (!attr && fallback >= 0)
        return fallback;
    for (int i = 0; attr && attr->kind == TP_HLO_TEXT && choices[i]; i++)
        if (!strcmp(attr->text, choices[i]))
            return i;
    tp_hlo_fail(m, TP_ERR_INPUT, "%s must be a word such as %s", formal_name(names), choices[0]);
}

tp_ints tp_hlo_ints(const tp_importer *m, const tp_hlo_attr *attr) {
    if (!attr)
        return (tp_ints){};
    if (attr->kind == TP_HLO_DENSE || attr->kind == TP_HLO_RESOURCE) {
        int64_t stored;
        void *bytes = tp_hlo_decode(&m->session->exit, m->func->program, attr, &stored);
        const tp_hlo_type *type = attr->type;
        void *kept = tp_arena_copy(m->arena, bytes, (size_t)stored, (size_t)tp_size_of(type->leaf));
        tp_heap_free(&m->ctx->heap, bytes);
        tp_dims shape = tp_dims_join((tp_dims){}, (tp_ints){type->dims, type->count});
        return widen_ints(m, type->leaf, kept, tp_dims_product(&shape), stored == 1);
    }
    TP_VEC(int64_t) numbers = {};
    bool valid = attr->kind == TP_HLO_LIST;
    TP_EACH(item, attr->items) {
        bool is_row = item->kind == TP_HLO_LIST;
        for (uint32_t i = 0; i < (is_row ? item->items.count : 1) && valid; i++) {
            const tp_hlo_attr *number = is_row ? &item->items.at[i] : item;
            valid = number->kind == TP_HLO_INTEGER && numbers.count < 1 << 16;
            TP_PUSH(m->arena, &numbers, number->integer);
        }
    }
    TP_HLO_REQUIRE(m, valid, "%s must be a list of integers", attr->name ? attr->name : "a layout");
    return (tp_ints){numbers.at, numbers.count};
}

tp_dims tp_hlo_sizes_from(const tp_importer *m, const char *what, tp_ints list, uint32_t count) {
    TP_HLO_REQUIRE(m, list.count == count, "%s has %zu numbers, but needs %u", what, list.count,
                   count);
    for (size_t i = 0; i < count; i++)
        TP_HLO_REQUIRE(m, list.at[i] > -LARGEST_SIZE && list.at[i] < LARGEST_SIZE,
                       "%s has a number that is out of range", what);
    return tp_dims_join((tp_dims){}, list);
}

tp_dims tp_hlo_sizes(const tp_importer *m, const char *names, uint32_t count, int64_t fallback) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, names);
    if (!attr && fallback >= 0)
        return tp_dims_filled(count, fallback);
    return tp_hlo_sizes_from(m, formal_name(names), tp_hlo_ints(m, attr), count);
}

tp_dims tp_hlo_dims(const tp_importer *m, const char *names, uint32_t rank) {
    tp_ints list = tp_hlo_ints(m, tp_hlo_attr_of(m, names));
    TP_HLO_REQUIRE(m, tp_are_dims(list, rank), "%s must be distinct dimensions below %u",
                   formal_name(names), rank);
    return tp_dims_join((tp_dims){}, list);
}

tp_dims tp_hlo_required_dims(const tp_importer *m, const char *names, uint32_t rank) {
    TP_HLO_REQUIRE(m, tp_hlo_attr_of(m, names), "it needs the attribute %s", formal_name(names));
    return tp_hlo_dims(m, names, rank);
}

int64_t tp_hlo_dim(const tp_importer *m, int64_t dim, uint32_t rank) {
    TP_HLO_REQUIRE(m, dim >= -(int64_t)rank && dim < rank,
                   "a tensor of rank %u has no dimension %" PRId64, rank, dim);
    return dim < 0 ? dim + rank : dim;
}
