/* The safetensors format: the size of a JSON header in 8 bytes, the header, then the tensors. The
 * header maps each name to {"dtype": "F32", "shape": [2, 3], "data_offsets": [begin, end]}. */
#include <jansson.h>

#include "ssa/data/archive.h"

enum { MAX_HEADER_SIZE = 100'000'000 }; /* the format's own limit */

/* An 8-bit float is passed as its bits. */
static const tp_type *find_element_type(tp_context *ctx, const char *dtype) {
    static const struct {
        const char *name;
        tp_kind kind;
    } types[] = {{"F32", TP_FLOAT32}, {"BF16", TP_BFLOAT16}, {"F16", TP_FLOAT16},
                 {"F64", TP_FLOAT64}, {"I8", TP_INT8},       {"I16", TP_INT16},
                 {"I32", TP_INT32},   {"I64", TP_INT64},     {"U8", TP_UINT8},
                 {"U16", TP_UINT16},  {"U32", TP_UINT32},    {"U64", TP_UINT64},
                 {"BOOL", TP_BOOL},   {"C64", TP_COMPLEX64}};
    for (size_t i = 0; i < TP_LENGTH(types); i++)
        if (!strcmp(dtype, types[i].name))
            return tp_basic(ctx, types[i].kind);
    return strncmp(dtype, "F8_", strlen("F8_")) ? NULL : tp_basic(ctx, TP_UINT8);
}

static bool read_shape(const json_t *list, tp_dims *shape) {
    for (size_t d = 0; d < json_array_size(list); d++) {
        const json_t *length = json_array_get(list, d);
        if (d == TP_MAX_RANK || !json_is_integer(length) || json_integer_value(length) < 0)
            return false;
        tp_dims_push(shape, json_integer_value(length));
    }
    return json_is_array(list);
}

static tp_status add_entries(tp_archive *archive, const char *path, json_t *header,
                             tp_mapping data) {
    tp_context *ctx = archive->ctx;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    const char *name;
    json_t *description;
    json_object_foreach(header, name, description) {
        if (!strcmp(name, "__metadata__"))
            continue;
        tp_archive_entry entry = {path, .name = name};
        const char *dtype;
        json_t *shape;
        json_int_t begin, end;
        if (json_unpack(description, "{s:s, s:o, s:[II!]}", "dtype", &dtype, "shape", &shape,
                        "data_offsets", &begin, &end) ||
            !read_shape(shape, &entry.header.shape))
            return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                            "%s: entry '%s' needs a dtype, a shape and data_offsets", path, name);
        if (begin < 0 || begin > end || (size_t)end > data.size)
            return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                            "%s: entry '%s' lies outside the file, which may be truncated", path,
                            name);
        if (!(entry.header.leaf = find_element_type(ctx, dtype)))
            return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                            "%s: entry '%s' has the unsupported dtype %s", path, name, dtype);
        entry.elements = data.bytes + begin;
        entry.size = (size_t)(end - begin);
        TP_TRY(tp_archive_add(archive, entry));
    }
    return TP_OK;
}

tp_status tp_read_safetensors(tp_archive *archive, const char *path, tp_mapping file) {
    tp_context *ctx = archive->ctx;
    uint64_t size = UINT64_MAX;
    if (file.size >= sizeof size)
        memcpy(&size, file.bytes, sizeof size);
    if (size == UINT64_MAX || size > file.size - sizeof size)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s: not a safetensors file, or a truncated one", path);
    if (size > MAX_HEADER_SIZE)
        return tp_error(ctx, TP_ERR_LIMIT, TP_NO_POS, "%s: its header is larger than %d bytes",
                        path, MAX_HEADER_SIZE);
    json_error_t error;
    json_t *header = json_loadb(file.bytes + sizeof size, size, JSON_REJECT_DUPLICATES, &error);
    size_t start = sizeof size + size;
    tp_status status =
        json_is_object(header)
            ? add_entries(archive, path, header,
                          (tp_mapping){file.bytes + start, file.size - start})
            : tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "%s: its header is not a JSON object%s%s",
                       path, header ? "" : ": ", header ? "" : error.text);
    json_decref(header);
    return status;
}
