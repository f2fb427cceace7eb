/* Giving the parameters of an entry their shapes.
 *
 * The types say only `?`. jax.export records the dimensions' names in the messages of its shape
 * assertions, as in "args[0].shape = (b, 4),args[2].shape = (2*b + 1,)". */
#include "ir/stablehlo/symbolic.h"

#include <inttypes.h>
#include <stdlib.h>

#include <tupelo/archive.h>

#include "ir/stablehlo/syntax/parser.h"

static const char *find_specification(const tp_hlo_func *func) {
    TP_EACH(op, func->body.ops) {
        const tp_hlo_attr *message = tp_hlo_find_attr(&(*op)->attrs, "error_message");
        const char *found =
            message && message->text ? strstr(message->text, "specifications: ") : NULL;
        if (found)
            return found;
    }
    return "";
}

static int64_t read_factor(tp_hlo_binder *binder) {
    const tp_load_options *options = binder->m->session->options;
    const char *word = binder->specification + strspn(binder->specification, " ");
    size_t length = tp_hlo_word_length(word);
    binder->specification = word + length;
    if (*word >= '0' && *word <= '9')
        return strtoll(word, NULL, 10);
    for (size_t i = 0; i < options->dimension_count; i++)
        if (!strncmp(options->dimensions[i].name, word, length) &&
            !options->dimensions[i].name[length])
            return options->dimensions[i].length;
    tp_hlo_fail(
        binder->m, TP_ERR_INPUT,
        "the dimension '%.*s' is symbolic; give arguments, or its length as in --shape %.*s=8",
        (int)length, word, (int)length, word);
}

static bool accept(tp_hlo_binder *binder, char c) {
    binder->specification += strspn(binder->specification, " ");
    bool found = *binder->specification == c;
    binder->specification += found;
    return found;
}

/* sum = product (("+" | "-") product)*;  product = factor ("*" factor)* */
static int64_t read_sum(tp_hlo_binder *binder) {
    int64_t sum = 0;
    bool overflow = false;
    for (bool negative = accept(binder, '-');;) {
        int64_t product = negative ? -1 : 1;
        do
            overflow |= ckd_mul(&product, product, read_factor(binder));
        while (accept(binder, '*'));
        overflow |= ckd_add(&sum, sum, product);
        if (!(negative = accept(binder, '-')) && !accept(binder, '+'))
            break;
    }
    TP_HLO_REQUIRE(binder->m, !overflow && sum >= 0 && (accept(binder, ',') || accept(binder, ')')),
                   "a dimension cannot be worked out from the lengths given; give arguments");
    return sum;
}

/* Without a specification, one length serves for every `?`. */
static tp_dims shape_by_names(tp_hlo_binder *binder, const tp_hlo_type *type) {
    static const char start[] = ".shape = (";
    const tp_load_options *options = binder->m->session->options;
    if (!binder->specification)
        binder->specification = find_specification(binder->m->func);
    const char *next = strstr(binder->specification, start);
    TP_HLO_REQUIRE(binder->m, next || options->dimension_count == 1,
                   "its parameters have symbolic dimensions; give arguments, or --shape b=8");
    if (next)
        binder->specification = next + strlen(start);
    tp_dims shape = {};
    for (uint32_t d = 0; d < type->count; d++)
        tp_dims_push(&shape, next                 ? read_sum(binder)
                             : type->dims[d] >= 0 ? type->dims[d]
                                                  : options->dimensions->length);
    return shape;
}

tp_dims tp_hlo_bind_shape(tp_hlo_binder *binder, const tp_hlo_type *type, const char *name) {
    const tp_importer *m = binder->m;
    const tp_load_options *options = m->session->options;
    tp_ints given;
    bool is_named = tp_archive_find(options->archive, name, &given);
    size_t index = binder->positional_count;
    binder->positional_count += !is_named;
    if (!tp_hlo_is_symbolic(type))
        return tp_dims_join((tp_dims){}, (tp_ints){type->dims, type->count});
    if (!is_named && !options->arg_shape_count)
        return shape_by_names(binder, type);
    TP_HLO_REQUIRE(m, is_named || index < options->arg_shape_count, "too few arguments are given");
    given = is_named ? given : options->arg_shapes[index];
    tp_hlo_type own = {type->leaf, (uint32_t)given.count, .dims = given.at,
                       .emulation = type->emulation};
    TP_HLO_REQUIRE(m, tp_hlo_types_agree(&own, type), "%s has the shape of %s, not of %s",
                   is_named ? tp_arena_format(m->arena, "the entry for %s", name)
                            : tp_arena_format(m->arena, "argument %zu", index),
                   tp_hlo_type_text(m->arena, &own), tp_hlo_type_text(m->arena, type));
    return tp_dims_join((tp_dims){}, given);
}
