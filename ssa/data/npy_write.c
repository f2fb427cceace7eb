/* Writing .npy files, in version 1 of the format. */
#include <inttypes.h>

#include "ssa/data/npy.h"
#include "types/base/file.h"

enum { PREAMBLE = TP_NPY_MAGIC_SIZE + 4, HEADER_ALIGN = 64 };

/* The one type of all numbers in a value, or NULL. */
static const tp_type *only_leaf(const tp_type *type, int depth) {
    type = tp_leaf_of(type);
    if (tp_kind_of(type) != TP_STRUCT)
        return tp_npy_letter(type) ? type : NULL;
    const tp_type *found = NULL;
    for (uint32_t i = 0; i < tp_arity_of(type); i++) {
        const tp_type *field = tp_member_of(type, i);
        if (i && tp_same(field, tp_member_of(type, i - 1)))
            continue;
        const tp_type *own = depth && tp_size_of(field) ? only_leaf(field, depth - 1) : NULL;
        if (!own || (found && tp_kind_of(own) != tp_kind_of(found)))
            return NULL;
        found = own;
    }
    return found;
}

tp_npy_form tp_npy_form_of(const tp_type *type) {
    enum { DEEPEST_STRUCT = 8 };
    tp_npy_form form = {.is_pointer = tp_kind_of(type) == TP_POINTER};
    type = form.is_pointer ? tp_elem_of(type) : type;
    form.is_slice = tp_kind_of(type) == TP_SLICE;
    type = form.is_slice ? tp_elem_of(type) : type;
    if (tp_rank_of(type) > TP_MAX_RANK - 2)
        return form;
    tp_dims own = tp_shape_of(type);
    form.shape = tp_dims_join(tp_dims_filled(form.is_slice, 0), tp_dims_list(&own));
    form.leaf = only_leaf(type, DEEPEST_STRUCT);
    if (form.leaf && tp_kind_of(tp_leaf_of(type)) == TP_STRUCT)
        tp_dims_push(&form.shape, tp_size_of(tp_leaf_of(type)) / tp_size_of(form.leaf));
    return form;
}

bool tp_data_fits_npy(const tp_type *type) {
    return tp_npy_form_of(type).leaf;
}

void tp_text_npy_shape(tp_text *text, const tp_dims *shape) {
    tp_text_char(text, '(');
    for (uint32_t d = 0; d < shape->rank; d++)
        tp_text_format(text, "%s%" PRId64, d ? ", " : "", shape->at[d]);
    tp_text_add(text, shape->rank == 1 ? ",)" : ")");
}

static void add_header(tp_text *text, const tp_type *leaf, const tp_dims *shape) {
    char letter = tp_npy_letter(leaf);
    tp_text_bytes(text, TP_NPY_MAGIC "\1\0\0\0", PREAMBLE);
    tp_text_format(text, "{'descr': '%c%c%" PRId64 "', 'fortran_order': False, 'shape': ",
                   tp_size_of(leaf) == 1 || letter == 'V' ? '|' : '<', letter, tp_size_of(leaf));
    tp_text_npy_shape(text, shape);
    tp_text_add(text, ", }");
    while ((text->length + 1) % HEADER_ALIGN)
        tp_text_char(text, ' ');
    tp_text_char(text, '\n');
    text->at[PREAMBLE - 2] = (char)((text->length - PREAMBLE) & 0xFF);
    text->at[PREAMBLE - 1] = (char)((text->length - PREAMBLE) >> 8);
}

tp_status tp_data_write_npy(tp_context *ctx, const tp_type *type, const void *bytes,
                            const char *path) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_npy_form form = tp_npy_form_of(type);
    if (!form.leaf)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS, "%s: a .npy file cannot hold a %s",
                        path, tp_type_string(ctx, type));
    if (form.is_pointer) {
        bytes = *(const void *const *)bytes;
        if (!bytes)
            return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "%s: the pointer is nil", path);
    }
    if (form.is_slice) {
        const tp_slice_header *slice = bytes;
        form.shape.at[0] = slice->length;
        bytes = slice->at;
    }
    TP_TEXT(header, &ctx->heap);
    add_header(&header, form.leaf, &form.shape);
    tp_file_part parts[] = {
        {header.at, header.length},
        {bytes, (size_t)(tp_dims_product(&form.shape) * tp_size_of(form.leaf))}};
    return tp_write_parts(ctx, path, parts, TP_LENGTH(parts));
}
