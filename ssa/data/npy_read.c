/* Reading .npy files. Elements in the usual order go straight from the file to their buffer. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ssa/data/npy.h"

enum { LONGEST_HEADER = 1 << 16 };

typedef struct reader {
    tp_context *ctx;
    const char *path;
    FILE *file; /* or NULL, and the bytes are from `cursor` to `end` */
    const char *cursor, *end;
    char descr[32];
    tp_npy_header header;
} reader;

static tp_status invalid(const reader *r, const char *fault) {
    return tp_error(r->ctx, TP_ERR_INPUT, TP_NO_POS, "%s: %s", r->path, fault);
}

static tp_status unreadable(const reader *r) {
    char buffer[128];
    return tp_error(r->ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot read %s: %s", r->path,
                    strerror_r(errno, buffer, sizeof buffer));
}

static bool try_read_bytes(reader *r, void *to, size_t size) {
    if (r->file)
        return fread(to, 1, size, r->file) == size;
    if (size > (size_t)(r->end - r->cursor))
        return false;
    memcpy(to, r->cursor, size);
    r->cursor += size;
    return true;
}

static tp_status read_bytes(reader *r, void *to, size_t size) {
    return try_read_bytes(r, to, size)  ? TP_OK
           : r->file && ferror(r->file) ? unreadable(r)
                                        : invalid(r, "the file ends too early");
}

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* Where the value of a key starts, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? at + strlen(key) : "";
    if (*at != '\'' && *at != '"')
        return "";
    at = skip_spaces(at + 1);
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static bool parse_shape(const char *at, tp_dims *shape) {
    if (*at != '(')
        return false;
    for (at = skip_spaces(at + 1); *at != ')';) {
        char *end;
        errno = 0;
        int64_t length = strtoll(at, &end, 10);
        if (end == at || errno || length < 0 || shape->rank == TP_MAX_RANK)
            return false;
        tp_dims_push(shape, length);
        at = skip_spaces(end + (*end == 'L')); /* as Python 2 wrote it */
        at = skip_spaces(at + (*at == ','));
    }
    return true;
}

static void parse_descr(reader *r, const char *at) {
    size_t length = *at == '\'' || *at == '"' ? strcspn(++at, "'\"") : 0;
    snprintf(r->descr, sizeof r->descr, "%.*s", (int)length, at);
    r->header.swapped = *r->descr == '>';
    const char *code = r->descr + strspn(r->descr, "<>|=");
    code = strcmp(code, "?") ? code : "b1";
    code = strcmp(code, "V1") != 0 && strcmp(code, "f1") != 0
               ? code
               : "u1"; /* the bits of ml_dtypes' floats */
    char *end = NULL;
    int64_t size = *code ? strtoll(code + 1, &end, 10) : 0;
    for (int kind = TP_BFLOAT16; kind >= 0 && size && !*end; kind--) {
        const tp_type *leaf = tp_basic(r->ctx, (tp_kind)kind);
        if (leaf && tp_npy_letter(leaf) == *code && tp_size_of(leaf) == size)
            r->header.leaf = leaf;
    }
}

static tp_status read_header(reader *r) {
    unsigned char start[TP_NPY_MAGIC_SIZE + 2] = {}, size[4] = {};
    if (!try_read_bytes(r, start, sizeof start) ||
        memcmp(start, TP_NPY_MAGIC, TP_NPY_MAGIC_SIZE) != 0)
        return r->file && ferror(r->file) ? unreadable(r)
               : memcmp(start, "PK", 2) != 0
                   ? invalid(r, "not a .npy file")
                   : invalid(r, "not a .npy file but an archive, whose name must end in .npz");
    int version = start[TP_NPY_MAGIC_SIZE];
    if (version < 1 || version > 3)
        return invalid(r, "not a .npy file of version 1, 2 or 3");
    TP_TRY(read_bytes(r, size, version == 1 ? 2 : 4));
    size_t length = size[0] | size[1] << 8 | size[2] << 16 | (size_t)size[3] << 24;
    if (length > LONGEST_HEADER)
        return invalid(r, "the header is too long");
    TP_SCRATCH(scratch, &r->ctx->heap);
    char *header = TP_NEW(&scratch, char, length + 1);
    TP_TRY(read_bytes(r, header, length));

    const char *descr = value_of(header, "descr"), *order = value_of(header, "fortran_order");
    r->header.fortran_order = !strncmp(order, "True", 4);
    if (!*descr || !(r->header.fortran_order || !strncmp(order, "False", 5)) ||
        !parse_shape(value_of(header, "shape"), &r->header.shape))
        return invalid(r, "the header does not give a dtype, an order and a shape");
    parse_descr(r, descr);
    if (!r->header.leaf)
        return tp_error(r->ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s: its dtype '%s' is not a bool or number type of tupelo's", r->path,
                        *r->descr ? r->descr : "[...]");
    return TP_OK;
}

static const char *numpy_name(tp_arena *arena, const tp_type *leaf) {
    char letter = tp_npy_letter(leaf);
    if (letter == 'b' || letter == 'V')
        return letter == 'b' ? "bool" : "bfloat16";
    return tp_arena_format(arena, "%s%" PRId64,
                           letter == 'i'   ? "int"
                           : letter == 'u' ? "uint"
                           : letter == 'f' ? "float"
                                           : "complex",
                           8 * tp_size_of(leaf));
}

static tp_status check_type(const reader *r, const tp_type *type, tp_npy_form form) {
    TP_SCRATCH(scratch, &r->ctx->heap);
    const tp_type *leaf = form.leaf;
    const char *wanted = tp_type_string(r->ctx, type);
    if (!leaf)
        return tp_error(r->ctx, TP_ERR_INPUT, TP_NO_POS, "%s: a .npy file cannot hold a %s",
                        r->path, wanted);
    /* NumPy saves ml_dtypes' int4 and int2 as opaque bytes. */
    bool is_narrow_integer = tp_kind_of(leaf) == TP_INT8 && strstr(r->descr, "V1");
    if (!is_narrow_integer && (tp_npy_letter(leaf) != tp_npy_letter(r->header.leaf) ||
                               tp_size_of(leaf) != tp_size_of(r->header.leaf)))
        return tp_error(r->ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s holds %s, but the parameter is %s; convert it with .astype(%s.%s)",
                        r->path, numpy_name(&scratch, r->header.leaf), wanted,
                        tp_kind_of(leaf) == TP_BFLOAT16 ? "ml_dtypes" : "numpy",
                        numpy_name(&scratch, leaf));
    if (form.is_slice)
        form.shape.at[0] = r->header.shape.at[0];
    if (tp_dims_equal(&form.shape, &r->header.shape))
        return TP_OK;
    TP_TEXT(found, &r->ctx->heap);
    tp_text_npy_shape(&found, &r->header.shape);
    return tp_error(r->ctx, TP_ERR_INPUT, TP_NO_POS, "%s has shape %s, but the parameter is %s",
                    r->path, found.at, wanted);
}

static void swap_bytes(char *bytes, size_t size, size_t width) {
    for (char *word = bytes; word < bytes + size; word += width)
        for (char *low = word, *high = word + width - 1; low < high; low++, high--) {
            char kept = *low;
            *low = *high;
            *high = kept;
        }
}

/* Fortran's order is row-major order with the dimensions reversed. */
static tp_status read_transposed(reader *r, char *to, size_t size) {
    TP_SCRATCH(scratch, &r->ctx->heap);
    char *from = tp_arena_take(&scratch, size, 1);
    TP_TRY(read_bytes(r, from, size));
    tp_dims to_strides = tp_row_major_strides(&r->header.shape),
            strides = tp_dims_filled(r->header.shape.rank, 1);
    for (uint32_t d = 1; d < strides.rank; d++)
        strides.at[d] = strides.at[d - 1] * r->header.shape.at[d - 1];
    tp_copy_strided(to, &to_strides, from, &strides, &r->header.shape,
                    (size_t)tp_size_of(r->header.leaf));
    return TP_OK;
}

static tp_status read_elements(reader *r, char *to, size_t size) {
    TP_TRY(r->header.fortran_order && size ? read_transposed(r, to, size)
                                           : read_bytes(r, to, size));
    if (r->header.swapped)
        swap_bytes(to, size,
                   (size_t)tp_size_of(r->header.leaf) >> tp_is(r->header.leaf, TP_COMPLEX_KINDS));
    if (tp_kind_of(r->header.leaf) == TP_BOOL)
        for (size_t i = 0; i < size; i++)
            to[i] = (char)(to[i] != 0);
    return TP_OK;
}

static bool can_use_in_place(const reader *r) {
    const tp_npy_header *header = &r->header;
    return !r->file && !header->swapped && !header->fortran_order &&
           tp_kind_of(header->leaf) != TP_BOOL &&
           !((uintptr_t)r->cursor % (uintptr_t)tp_size_of(header->leaf));
}

static tp_status read_value(reader *r, const tp_type *type, tp_data **out) {
    const tp_type *stored = tp_shaped(r->ctx, r->header.leaf, &r->header.shape);
    if (!stored)
        return invalid(r, "the array is too large");
    type = type ? type : stored;
    tp_npy_form form = tp_npy_form_of(type);
    TP_TRY(check_type(r, type, form));
    struct stat about;
    if (r->file && !fstat(fileno(r->file), &about) && S_ISREG(about.st_mode) &&
        about.st_size < tp_size_of(stored))
        return invalid(r, "the file ends too early");

    tp_data *data = tp_data_empty(r->ctx, type);
    bool is_in_place = can_use_in_place(r);
    char *elements = data->bytes =
        is_in_place ? (char *)r->cursor : tp_data_room(data, tp_size_of(stored), 1);
    tp_slice_header header = {elements, r->header.shape.at[0], r->header.shape.at[0]};
    if (form.is_slice)
        data->bytes = memcpy(tp_data_room(data, 1, sizeof header), &header, sizeof header);
    if (form.is_pointer)
        data->bytes = memcpy(tp_data_room(data, 1, sizeof(void *)), &data->bytes, sizeof(void *));
    return tp_data_deliver(
        data, is_in_place ? TP_OK : read_elements(r, elements, (size_t)tp_size_of(stored)), out);
}

tp_status tp_npy_parse_header(tp_context *ctx, const char *name, const char *bytes, size_t size,
                              tp_npy_header *header, size_t *header_size) {
    reader r = {ctx, name, .cursor = bytes, .end = bytes + size};
    TP_TRY(read_header(&r));
    *header = r.header;
    *header_size = (size_t)(r.cursor - bytes);
    return TP_OK;
}

tp_status tp_npy_adopt(tp_context *ctx, const char *name, const tp_npy_header *header,
                       char *elements, const tp_type *type, tp_data **out) {
    const char *end = elements + tp_dims_product(&header->shape) * tp_size_of(header->leaf);
    return read_value(&(reader){ctx, name, .cursor = elements, .end = end, .header = *header}, type,
                      out);
}

/* With no `out`, reads only the shape. */
static tp_status read_open_file(reader *r, const tp_type *type, tp_data **out) {
    TP_GUARD_HERE(r->ctx, TP_ERR_MEMORY);
    TP_TRY(read_header(r));
    return out ? read_value(r, type, out) : TP_OK;
}

static tp_status read_file(reader *r, const tp_type *type, tp_data **out) {
    r->file = fopen(r->path, "rbe");
    if (!r->file)
        return unreadable(r);
    tp_status status = read_open_file(r, type, out);
    fclose(r->file);
    return status;
}

tp_status tp_data_read_npy(tp_context *ctx, const tp_type *type, const char *path, tp_data **out) {
    *out = NULL;
    return read_file(&(reader){.ctx = ctx, .path = path}, type, out);
}

tp_status tp_npy_shape(tp_context *ctx, const char *path, tp_ints *out) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    reader r = {.ctx = ctx, .path = path};
    TP_TRY(read_file(&r, NULL, NULL));
    *out = (tp_ints){TP_COPY(&ctx->arena, r.header.shape.at, r.header.shape.rank),
                     r.header.shape.rank};
    return TP_OK;
}
