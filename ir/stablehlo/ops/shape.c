/* The ops of MLIR's arith, shape and tensor dialects with which exporters compute shapes.
 *
 * A scalar is a tensor of rank 0, a shape a vector of indices, and a witness a token. The
 * arguments' shapes are known, so these ops fold to constants and their constraints are checked
 * here. */
#include <inttypes.h>

#include "ir/stablehlo/ops/math.h"

static void apply_named_rule(const tp_importer *m, const char *name) {
    tp_hlo_apply_rule(m, tp_hlo_find_rule(m->func->program, name));
}

/* arith's integers are signless: the op's suffix, "si" or "ui", says how to read them. */
static tp_importer with_signedness(const tp_importer *m, bool is_unsigned) {
    tp_importer own = *m;
    tp_hlo_value *in = TP_COPY(m->arena, m->in, m->in_count);
    for (uint32_t i = 0; i < m->in_count; i++)
        if (is_unsigned && leaf_is(m, tp_hlo_real(m, i), TP_INTEGER_KINDS))
            in[i].re = as_integer(m, in[i].re, false);
    own.in = in;
    return own;
}

static void import_arith(const tp_importer *m) {
    const char *name = m->rule->name;
    tp_importer own = with_signedness(m, strstr(name, "ui") != NULL);
    apply_named_rule(&own, m->rule->equivalent);
    m->out[0] = tp_hlo_convert(m, m->out[0], tp_hlo_declared(m, 0)->leaf);
}

static void import_cast(const tp_importer *m) {
    m->out[0] = m->in->re.id ? tp_hlo_convert(m, m->in[0], tp_hlo_declared(m, 0)->leaf) : m->in[0];
}

static void import_sign_extension(const tp_importer *m) {
    apply_named_rule(m, "stablehlo.convert");
    if (leaf_kind(m, m->in->re) == TP_BOOL)
        m->out->re = negated(m, m->out->re);
}

static void import_truncation(const tp_importer *m) {
    const tp_type *type = tp_hlo_declared(m, 0)->leaf;
    tp_value x = tp_hlo_real(m, 0);
    m->out[0] =
        tp_hlo_convert(m, tp_hlo_of(tp_kind_of(type) == TP_BOOL ? both_k(m, x, 1) : x), type);
}

static void import_integer_compare(const tp_importer *m) {
    enum { EQ, NE, SLT, SLE, SGT, SGE, ULT, ULE, UGT, UGE };
    static const char *const names[] = {"eq",  "ne",  "slt", "sle", "sgt", "sge",
                                        "ult", "ule", "ugt", "uge", NULL};
    const tp_hlo_attr *code = tp_hlo_attr_of(m, "predicate");
    int64_t predicate = code ? code->integer : tp_hlo_keyword(m, "0", names, -1);
    TP_HLO_REQUIRE(m, predicate >= EQ && predicate <= UGE, "predicate is out of range");
    tp_importer own = with_signedness(m, predicate >= ULT);
    int64_t relation = predicate >= ULT ? predicate - ULT + SLT : predicate;
    tp_value x = own.in[relation >= SGT].re, y = own.in[relation < SGT].re;
    m->out[0] = tp_hlo_of((relation == EQ   ? equal
                           : relation == NE ? unequal
                           : relation % 2   ? at_most
                                            : less)(m, x, y));
}

static void set_extents(const tp_importer *m, const tp_dims *extents) {
    const tp_type *type = tp_type_array(m->ctx, tp_basic(m->ctx, TP_INT64), extents->rank);
    tp_hlo_check(m);
    m->out[0] = tp_hlo_convert(m, tp_hlo_of(tp_build_data(m->a, type, extents->at)),
                               tp_hlo_declared(m, 0)->leaf);
}

static void set_index(const tp_importer *m, int64_t index) {
    m->out[0] = tp_hlo_of(tp_build_int(m->a.b, tp_hlo_declared(m, 0)->leaf, index));
}

static tp_dims read_extents(const tp_importer *m, tp_ints list) {
    TP_HLO_REQUIRE(m, list.count <= TP_HLO_MAX_RANK, "a shape has more than %d dimensions",
                   TP_HLO_MAX_RANK);
    return tp_hlo_sizes_from(m, "a shape", list, (uint32_t)list.count);
}

static tp_dims read_shape_operand(const tp_importer *m, uint32_t index) {
    return read_extents(m, tp_hlo_known_ints(m, tp_hlo_real(m, index)));
}

static void import_shape_of(const tp_importer *m) {
    tp_dims shape = tp_hlo_shape(m, m->in->re);
    set_extents(m, &shape);
}

static void import_constant_shape(const tp_importer *m) {
    tp_dims shape = read_extents(m, tp_hlo_ints(m, tp_hlo_attr_of(m, "0|shape")));
    set_extents(m, &shape);
}

static tp_dims broadcast_shape_operands(const tp_importer *m) {
    tp_dims result = {};
    for (uint32_t i = 0; i < m->in_count; i++) {
        tp_dims shorter = read_shape_operand(m, i);
        if (shorter.rank > result.rank) {
            tp_dims longer = shorter;
            shorter = result;
            result = longer;
        }
        for (uint32_t d = 0; d < shorter.rank; d++) {
            int64_t *length = &result.at[result.rank - shorter.rank + d];
            TP_HLO_REQUIRE(m, *length == 1 || shorter.at[d] == 1 || shorter.at[d] == *length,
                           "dimensions %" PRId64 " and %" PRId64 " cannot be broadcast", *length,
                           shorter.at[d]);
            *length = *length == 1 ? shorter.at[d] : *length;
        }
    }
    return result;
}

static void import_broadcast(const tp_importer *m) {
    tp_dims shape = broadcast_shape_operands(m);
    set_extents(m, &shape);
}

static void import_broadcastable(const tp_importer *m) {
    broadcast_shape_operands(m);
    m->out[0] = (tp_hlo_value){};
}

static void import_equal_shapes(const tp_importer *m) {
    for (uint32_t i = 1; i < m->in_count; i++) {
        tp_dims first = read_shape_operand(m, 0), other = read_shape_operand(m, i);
        TP_HLO_REQUIRE(m, tp_dims_equal(&first, &other), "shapes 0 and %u differ", i);
    }
    m->out[0] = (tp_hlo_value){};
}

static void import_requirement(const tp_importer *m) {
    const tp_hlo_attr *message = tp_hlo_attr_of(m, "0|msg");
    TP_HLO_REQUIRE(
        m, m->in_count ? tp_hlo_known_int(m, tp_hlo_real(m, 0)) : tp_hlo_int(m, "0|passing"), "%s",
        message && message->text ? message->text : "the constraint does not hold");
    m->out[0] = (tp_hlo_value){};
}

static void import_element_count(const tp_importer *m) {
    int64_t count = 1;
    tp_dims shape = read_shape_operand(m, 0);
    for (uint32_t d = 0; d < shape.rank; d++)
        TP_HLO_REQUIRE(m, !ckd_mul(&count, count, shape.at[d]), "the element count overflows");
    set_index(m, count);
}

static void import_rank(const tp_importer *m) {
    set_index(m, read_shape_operand(m, 0).rank);
}

static void import_dim(const tp_importer *m) {
    tp_dims shape = tp_hlo_shape(m, m->in->re);
    set_index(m, shape.at[tp_hlo_dim(m, tp_hlo_known_int(m, tp_hlo_real(m, 1)), shape.rank)]);
}

static tp_value extract_element(const tp_importer *m) {
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, tp_hlo_operands(m), &args);
    tp_dims ones = tp_dims_filled(tp_hlo_shape(m, m->in->re).rank, 1);
    tp_value element =
        tp_build_shaped(m->a, TP_OP_DYNAMIC_SECTION, &ones, args.at, args.count, (tp_attrs){});
    return tp_build_reshape(m->a, element, &(tp_dims){});
}

static tp_value join_elements(const tp_importer *m) {
    tp_hlo_parts elements = {};
    tp_hlo_flatten(m, tp_hlo_operands(m), &elements);
    tp_dims shape = tp_hlo_declared_shape(m, 0);
    return tp_build_reshape(m->a, tp_hlo_stack(m, elements.at, elements.count), &shape);
}

enum { ANY = TP_HLO_ANY };

#define RULE(name, import, operands, form_) {name, import, operands, 1, .form = TP_HLO_##form_}
#define ARITH(name, operands, equivalent_) \
    {"arith." name,                        \
     import_arith,                         \
     operands,                             \
     1,                                    \
     .form = TP_HLO_UPSTREAM,              \
     .equivalent = "stablehlo." equivalent_}

// clang-format off
const tp_hlo_rule tp_hlo_shape_rules[] = {
    ARITH("constant", 0, "constant"), ARITH("select", 3, "select"), ARITH("negf", 1, "negate"),
    ARITH("addi", 2, "add"), ARITH("subi", 2, "subtract"), ARITH("muli", 2, "multiply"),
    ARITH("addf", 2, "add"), ARITH("subf", 2, "subtract"), ARITH("mulf", 2, "multiply"),
    ARITH("divf", 2, "divide"), ARITH("divsi", 2, "divide"), ARITH("divui", 2, "divide"),
    ARITH("remf", 2, "remainder"), ARITH("remsi", 2, "remainder"), ARITH("remui", 2, "remainder"),
    ARITH("maximumf", 2, "maximum"), ARITH("maxsi", 2, "maximum"), ARITH("maxui", 2, "maximum"),
    ARITH("minimumf", 2, "minimum"), ARITH("minsi", 2, "minimum"), ARITH("minui", 2, "minimum"),
    ARITH("andi", 2, "and"), ARITH("ori", 2, "or"), ARITH("xori", 2, "xor"),
    ARITH("shli", 2, "shift_left"), ARITH("shrsi", 2, "shift_right_arithmetic"),
    ARITH("shrui", 2, "shift_right_logical"), ARITH("bitcast", 1, "bitcast_convert"),
    ARITH("index_cast", 1, "convert"), ARITH("index_castui", 1, "convert"),
    ARITH("extui", 1, "convert"), ARITH("extf", 1, "convert"), ARITH("truncf", 1, "convert"),
    ARITH("uitofp", 1, "convert"), ARITH("fptosi", 1, "convert"),
    RULE("arith.trunci",  import_truncation,      1, UPSTREAM),
    RULE("arith.extsi",   import_sign_extension,  1, UPSTREAM),
    RULE("arith.sitofp",  import_sign_extension,  1, UPSTREAM),
    RULE("arith.cmpi",    import_integer_compare, 2, UPSTREAM_BOOL),

    RULE("shape.shape_of",           import_shape_of,        1,   UPSTREAM),
    RULE("shape.const_shape",        import_constant_shape,  0,   UPSTREAM),
    RULE("shape.broadcast",          import_broadcast,       ANY, UPSTREAM),
    RULE("shape.num_elements",       import_element_count,   1,   UPSTREAM),
    RULE("shape.rank",               import_rank,            1,   UPSTREAM),
    RULE("shape.dim",                import_dim,             2,   UPSTREAM),
    RULE("shape.to_extent_tensor",   tp_hlo_import_identity, 1,   UPSTREAM),
    RULE("shape.cstr_broadcastable", import_broadcastable,   ANY, UPSTREAM_WITNESS),
    RULE("shape.cstr_eq",            import_equal_shapes,    ANY, UPSTREAM_WITNESS),
    RULE("shape.cstr_require",       import_requirement,     1,   UPSTREAM_WITNESS),
    RULE("shape.const_witness",      import_requirement,     0,   UPSTREAM_WITNESS),
    RULE("shape.assuming_all",       tp_hlo_import_token,    ANY, UPSTREAM_WITNESS),
    {"shape.assuming", tp_hlo_import_region, 1, ANY, .regions = 1, .form = TP_HLO_UPSTREAM},
    {"shape.assuming_yield", .form = TP_HLO_RETURN},
    {"shape.get_extent", tp_hlo_by_parts, 2, 1, .form = TP_HLO_UPSTREAM, .part = extract_element},

    RULE("tensor.cast", tp_hlo_import_identity, 1, UPSTREAM),
    RULE("tensor.dim",  import_dim,             2, UPSTREAM_INDEX),
    {"tensor.extract", tp_hlo_by_parts, ANY, 1, .form = TP_HLO_UPSTREAM_ELEMENT, .part = extract_element},
    {"tensor.from_elements", tp_hlo_by_parts, ANY, 1, .form = TP_HLO_UPSTREAM, .part = join_elements},
    {"tensor.reshape", import_arith, 2, 1, .equivalent = "stablehlo.dynamic_reshape"},
    {"builtin.unrealized_conversion_cast", import_cast, 1, 1, .form = TP_HLO_UPSTREAM,
     .forwards_values = true},
    {},
};
// clang-format on
