/* The spelling of types, ops, regions and constants. */
#include <inttypes.h>

#include "ir/stablehlo/write/writer.h"

void tp_hlo_cannot_write(const tp_hlo_writer *w, const char *what) {
    tp_hlo_stop(&w->out->exit, TP_ERR_UNSUPPORTED, w->node ? w->node->pos : w->fn->pos,
                "%s cannot be written as StableHLO: it has %s", w->fn->name, what);
}

const char *tp_hlo_tensor_text(const tp_hlo_writer *w, const tp_type *type) {
    if (!tp_is(tp_leaf_of(type), TP_SCALAR_KINDS | TP_COMPLEX_KINDS))
        tp_hlo_cannot_write(
            w, tp_arena_format(w->arena, "a value of type %s", tp_type_string(w->ctx, type)));
    tp_dims shape = tp_shape_of(type);
    return tp_hlo_type_text(w->arena,
                            &(tp_hlo_type){tp_leaf_of(type), shape.rank, .dims = shape.at});
}

const char *tp_hlo_list_text(const tp_hlo_writer *w, tp_ints list) {
    const char *text = "";
    for (size_t i = 0; i < list.count; i++)
        text = tp_arena_format(w->arena, "%s%s%" PRId64, text, i ? ", " : "", list.at[i]);
    return text;
}

const char *tp_hlo_array_text(const tp_hlo_writer *w, tp_ints list) {
    return tp_arena_format(w->arena, "array<i64%s%s>", list.count ? ": " : "",
                           tp_hlo_list_text(w, list));
}

void tp_hlo_line(const tp_hlo_writer *w) {
    tp_text_format(&w->out->text, "\n%*s", 2 * w->out->indent, "");
}

tp_terms tp_hlo_fresh_like(const tp_hlo_writer *w, tp_terms like) {
    tp_term *terms = TP_COPY(w->arena, like.at, like.count);
    for (size_t i = 0; i < like.count; i++)
        terms[i].name = tp_arena_format(w->arena, "%%v%u", w->out->names++);
    return (tp_terms){terms, like.count};
}

static void add_terms(const tp_hlo_writer *w, tp_terms terms, bool names, bool types) {
    for (size_t i = 0; i < terms.count; i++)
        tp_text_format(&w->out->text, "%s%s%s%s", i ? ", " : "", names ? terms.at[i].name : "",
                       names && types ? ": " : "",
                       types ? tp_hlo_tensor_text(w, terms.at[i].type) : "");
}

tp_terms tp_hlo_start_op(const tp_hlo_writer *w, const char *op, tp_terms like, tp_terms operands,
                         const char *attrs) {
    tp_text *text = &w->out->text;
    tp_terms results = tp_hlo_fresh_like(w, like);
    tp_hlo_line(w);
    add_terms(w, results, true, false);
    tp_text_format(text, "%s\"%s%s\"(", results.count ? " = " : "",
                   strchr(op, '.') ? "" : "stablehlo.", op);
    add_terms(w, operands, true, false);
    tp_text_char(text, ')');
    if (attrs)
        tp_text_format(text, " <{%s}>", attrs);
    return results;
}

void tp_hlo_start_region(const tp_hlo_writer *w, bool first, tp_terms params) {
    if (w->out->indent > TP_HLO_MAX_DEPTH)
        tp_hlo_cannot_write(w, "control flow that nests too deeply");
    tp_text_add(&w->out->text, first ? " ({" : ", {");
    if (params.count) {
        tp_hlo_line(w);
        tp_text_add(&w->out->text, "^bb0(");
        add_terms(w, params, true, true);
        tp_text_add(&w->out->text, "):");
    }
    w->out->indent++;
}

void tp_hlo_end_region(const tp_hlo_writer *w, bool last, tp_terms returned) {
    tp_hlo_end_op(w, returned, tp_hlo_start_op(w, "return", (tp_terms){}, returned, NULL));
    w->out->indent--;
    tp_hlo_line(w);
    tp_text_add(&w->out->text, last ? "})" : "}");
}

void tp_hlo_end_op(const tp_hlo_writer *w, tp_terms operands, tp_terms results) {
    tp_text_add(&w->out->text, " : (");
    add_terms(w, operands, false, true);
    tp_text_add(&w->out->text, results.count == 1 ? ") -> " : ") -> (");
    add_terms(w, results, false, true);
    tp_text_add(&w->out->text, results.count == 1 ? "" : ")");
}

tp_term tp_hlo_write_op(const tp_hlo_writer *w, const char *op, const tp_type *type,
                        tp_terms operands, const char *attrs) {
    tp_terms results = tp_hlo_start_op(w, op, TP_TERMS({.type = type}), operands, attrs);
    tp_hlo_end_op(w, operands, results);
    return *results.at;
}

static tp_term start_constant(const tp_hlo_writer *w, const tp_type *type) {
    tp_term result =
        *tp_hlo_start_op(w, "constant", TP_TERMS({.type = type}), (tp_terms){}, NULL).at;
    tp_text_add(&w->out->text, " <{value = dense<");
    return result;
}

static tp_term end_constant(const tp_hlo_writer *w, tp_term result) {
    tp_text_format(&w->out->text, "> : %s}>", tp_hlo_tensor_text(w, result.type));
    tp_hlo_end_op(w, (tp_terms){}, TP_TERMS(result));
    return result;
}

/* Versions of MLIR differ on how bools are packed, so those go as bytes. */
tp_term tp_hlo_write_data(const tp_hlo_writer *w, const tp_type *type, const void *bytes,
                          size_t size) {
    if (tp_kind_of(tp_leaf_of(type)) == TP_BOOL) {
        tp_term wide = tp_hlo_write_data(w, tp_with_leaf(w->ctx, type, tp_basic(w->ctx, TP_UINT8)),
                                         bytes, size);
        return tp_hlo_write_op(w, "convert", type, TP_TERMS(wide), NULL);
    }
    tp_text *text = &w->out->text;
    tp_term result = start_constant(w, type);
    tp_text_add(text, "\"0x");
    tp_text_reserve(text, 2 * size + 1);
    for (const uint8_t *byte = bytes; size--; byte++) {
        text->at[text->length++] = "0123456789ABCDEF"[*byte >> 4];
        text->at[text->length++] = "0123456789ABCDEF"[*byte & 15];
    }
    tp_text_char(text, '"');
    return end_constant(w, result);
}

tp_term tp_hlo_write_bits(const tp_hlo_writer *w, const tp_type *type, uint64_t bits) {
    const tp_type *leaf = tp_leaf_of(type);
    tp_text *text = &w->out->text;
    tp_term result = start_constant(w, type);
    bits = tp_wrap(tp_word_kind(leaf), bits);
    if (tp_kind_of(leaf) == TP_BOOL)
        tp_text_add(text, bits ? "true" : "false");
    else if (tp_is(leaf, TP_COMPLEX_KINDS))
        tp_text_add(text, "(0.0, 0.0)");
    else if (tp_is(leaf, TP_FLOAT_KINDS))
        tp_text_format(text, "0x%0*" PRIX64, 2 * (int)tp_size_of(leaf), bits);
    else if (tp_is(leaf, TP_SIGNED_KINDS))
        tp_text_int(text, (int64_t)bits);
    else
        tp_text_uint(text, bits);
    return end_constant(w, result);
}
