#include "accel/vectorize/polynomial.h"

/* Below this depth a value is a factor, whatever its op. Each level may double the work. */
enum { MAX_EXPANSION_DEPTH = 6 };

static void add_term(tp_polynomial *sum, tp_monomial term) {
    for (tp_monomial *like = sum->terms; like < sum->terms + sum->term_count; like++) {
        if (memcmp(like->factors, term.factors, sizeof term.factors) != 0)
            continue;
        if (!(like->coefficient += term.coefficient))
            *like = sum->terms[--sum->term_count];
        return;
    }
    if (sum->term_count == TP_MAX_MONOMIAL_COUNT)
        sum->has_overflowed = true;
    else if (term.coefficient)
        sum->terms[sum->term_count++] = term;
}

static void add_product(tp_polynomial *sum, tp_monomial x, tp_monomial y, uint64_t scale) {
    tp_monomial product = {.coefficient = x.coefficient * y.coefficient * scale};
    const tp_value *left = x.factors, *right = y.factors;
    for (int i = 0; i < TP_MAX_DEGREE; i++)
        product.factors[i] = left->id > right->id ? *left++ : *right++;
    sum->has_overflowed |= (left < x.factors + TP_MAX_DEGREE && left->id) ||
                           (right < y.factors + TP_MAX_DEGREE && right->id);
    add_term(sum, product);
}

static void expand_value(tp_polynomial *sum, const tp_func *fn, tp_value value, uint64_t scale,
                         int depth) {
    value = tp_skip_copies(fn, value);
    const tp_node *node = tp_node_of(fn, value);
    tp_op op = depth < MAX_EXPANSION_DEPTH || node->op == TP_OP_CONST ? node->op : TP_OP_INVALID;
    if (op == TP_OP_CONST) {
        add_term(sum, (tp_monomial){.coefficient = scale * node->aux.bits});
    } else if (op == TP_OP_ADD || op == TP_OP_SUB) {
        expand_value(sum, fn, node->args[0], scale, depth + 1);
        expand_value(sum, fn, node->args[1], op == TP_OP_ADD ? scale : -scale, depth + 1);
    } else if (op == TP_OP_NEG) {
        expand_value(sum, fn, node->args[0], -scale, depth + 1);
    } else if (op == TP_OP_SHL && tp_op_of(fn, node->args[1]) == TP_OP_CONST &&
               tp_node_of(fn, node->args[1])->aux.bits < 64) {
        expand_value(sum, fn, node->args[0], scale << tp_node_of(fn, node->args[1])->aux.bits,
                     depth + 1);
    } else if (op == TP_OP_MUL) {
        tp_polynomial left = {}, right = {};
        expand_value(&left, fn, node->args[0], 1, depth + 1);
        expand_value(&right, fn, node->args[1], 1, depth + 1);
        sum->has_overflowed |= left.has_overflowed || right.has_overflowed;
        for (uint32_t i = 0; i < left.term_count; i++)
            for (uint32_t j = 0; j < right.term_count; j++)
                add_product(sum, left.terms[i], right.terms[j], scale);
    } else {
        add_term(sum, (tp_monomial){scale, {value}});
    }
}

/* A narrower value wraps elsewhere, so it is a factor. */
void tp_add_to_polynomial(tp_polynomial *sum, const tp_func *fn, tp_value value, int64_t scale) {
    if (tp_size_of(tp_type_of(fn, value)) == 8)
        expand_value(sum, fn, value, (uint64_t)scale, 0);
    else
        add_term(sum, (tp_monomial){(uint64_t)scale, {value}});
}

tp_polynomial tp_expand_difference(const tp_func *fn, tp_value x, tp_value y) {
    tp_polynomial difference = {};
    tp_add_to_polynomial(&difference, fn, x, 1);
    tp_add_to_polynomial(&difference, fn, y, -1);
    return difference;
}

bool tp_get_polynomial_constant(const tp_polynomial *polynomial, int64_t *constant) {
    *constant = polynomial->term_count ? (int64_t)polynomial->terms[0].coefficient : 0;
    return !polynomial->has_overflowed &&
           (!polynomial->term_count ||
            (polynomial->term_count == 1 && !polynomial->terms[0].factors[0].id));
}

tp_value tp_emit_polynomial(tp_builder *b, const tp_type *type, const tp_polynomial *polynomial,
                            const tp_value *map) {
    tp_value sum = tp_emit_const(b, type, 0);
    for (uint32_t i = 0; i < polynomial->term_count; i++) {
        const tp_monomial *term = &polynomial->terms[i];
        tp_value product = tp_emit_const(b, type, term->coefficient);
        for (int j = 0; j < TP_MAX_DEGREE && term->factors[j].id; j++) {
            tp_value factor =
                tp_skip_copies(b->fn, map ? map[term->factors[j].id] : term->factors[j]);
            product = tp_emit(b, TP_OP_MUL, type,
                              TP_ARGS(tp_emit_bitcast(b, type, factor), product), TP_NO_AUX);
        }
        sum = tp_emit(b, TP_OP_ADD, type, TP_ARGS(product, sum), TP_NO_AUX);
    }
    return sum;
}
