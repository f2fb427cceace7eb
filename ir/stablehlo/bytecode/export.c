/* The flatbuffer of jax.export's Exported.serialize(), by the schema in JAX's serialization.fbs.
 *
 * Only a few fields are read, so there is no generated code. An offset that leads outside the file
 * reads as an absent field, and the caller rejects a file that lacks what it needs. */
#include "ir/stablehlo/bytecode/reader.h"

enum { /* the fields of Exported */
       IN_TREE = 2,
       IN_AVALS = 3,
       PLATFORMS = 9,
       MODULE = 13,
       KEPT_INDICES = 15,
       UNIQUE_AVALS = 19,
       IN_AVAL_INDICES = 22,
};
enum { TREE_KIND, TREE_CHILDREN, TREE_KEYS }; /* of PyTreeDef */
enum { AVAL_SHAPE = 1, AVAL_DTYPE };          /* of AbstractValue */
enum { MAX_TREE_NODES = 1 << 20, MAX_NAME_LENGTH = 1024 };

/* A position in the file. Zero is none. */
typedef uint64_t offset;

static uint32_t load(tp_bc_span file, offset position, size_t size) {
    uint32_t word = 0;
    if (position <= tp_bc_get_size(file) && size <= tp_bc_get_size(file) - position)
        memcpy(&word, file.cursor + position, size);
    return word;
}

/* A table starts with the distance back to its vtable: two sizes, then an offset for each field. */
static offset find_field(tp_bc_span file, offset table, unsigned field) {
    offset vtable = table - (offset)(int32_t)load(file, table, 4), slot = 4 + 2 * (offset)field;
    offset distance = table && slot < load(file, vtable, 2) ? load(file, vtable + slot, 2) : 0;
    return distance ? table + distance : 0;
}

static offset follow(tp_bc_span file, offset position) {
    return position ? position + load(file, position, 4) : 0;
}

static uint8_t get_byte_field(tp_bc_span file, offset table, unsigned field) {
    offset position = find_field(file, table, field);
    return position ? (uint8_t)load(file, position, 1) : 0;
}

typedef struct vector {
    offset first;
    uint32_t count;
} vector;

static vector read_vector(tp_bc_span file, offset start, size_t item_size) {
    uint32_t count = start ? load(file, start, 4) : 0;
    return (vector){start + 4, start + 4 + count * item_size <= tp_bc_get_size(file) ? count : 0};
}

static vector get_vector_field(tp_bc_span file, offset table, unsigned field, size_t item_size) {
    return read_vector(file, follow(file, find_field(file, table, field)), item_size);
}

/* An item of a vector of tables or strings. */
static offset get_item(tp_bc_span file, vector items, uint32_t index) {
    return index < items.count ? follow(file, items.first + 4 * (offset)index) : 0;
}

static const char *copy_string(const tp_bc_reader *r, tp_bc_span file, offset start) {
    vector bytes = read_vector(file, start, 1);
    return bytes.count && bytes.count <= MAX_NAME_LENGTH
               ? tp_arena_string(r->arena, (const char *)file.cursor + bytes.first, bytes.count)
               : "";
}

tp_bc_span tp_bc_find_exported_module(tp_bc_span file) {
    vector bytes = get_vector_field(file, load(file, 0, 4), MODULE, 1);
    const uint8_t *start = file.cursor + (bytes.count ? bytes.first : 0);
    return (tp_bc_span){start, start + bytes.count};
}

typedef struct tree_walk {
    tp_bc_reader *r;
    tp_bc_span file;
    int node_count;
} tree_walk;

/* Names each leaf by its path, as JAX does. The root is the pair (args, kwargs). */
static void name_leaves(tree_walk *w, offset node, const char *path, int depth) {
    tp_bc_reader *r = w->r;
    if (++w->node_count > MAX_TREE_NODES || depth > TP_HLO_MAX_DEPTH ||
        strlen(path) > MAX_NAME_LENGTH)
        tp_bc_fail(r, TP_ERR_LIMIT, w->file.cursor,
                   "the tree of arguments has more than %d nodes or %d levels, or a path of more "
                   "than %d bytes",
                   MAX_TREE_NODES, TP_HLO_MAX_DEPTH, MAX_NAME_LENGTH);
    if (node && !get_byte_field(w->file, node, TREE_KIND))
        TP_PUSH(r->arena, &r->export_params, {.name = path});
    vector children = get_vector_field(w->file, node, TREE_CHILDREN, 4);
    vector keys = get_vector_field(w->file, node, TREE_KEYS, 4);
    for (uint32_t i = 0; i < children.count; i++) {
        const char *key = copy_string(r, w->file, get_item(w->file, keys, i));
        const char *own = !depth       ? ""
                          : depth == 1 ? (keys.count ? key : tp_arena_format(r->arena, "arg%u", i))
                          : keys.count ? tp_arena_format(r->arena, "%s['%s']", path, key)
                                       : tp_arena_format(r->arena, "%s[%u]", path, i);
        name_leaves(w, get_item(w->file, children, i), own, depth + 1);
    }
}

/* A random key is stored as two or four words, and a float0 as a bool. */
static const char *format_aval_type(const tp_bc_reader *r, tp_bc_span file, offset aval) {
    static const char *const element_types[] = {
        "i1",           "i8",           "i16",      "i32",        "i64",    "ui8",
        "ui16",         "ui32",         "ui64",     "f16",        "f32",    "f64",
        "complex<f32>", "complex<f64>", "bf16",     "i4",         "ui4",    "f8E4M3B11FNUZ",
        "f8E4M3FN",     "f8E4M3FNUZ",   "f8E5M2",   "f8E5M2FNUZ", "i1",     "f8E4M3",
        "f8E3M4",       "f8E8M0FNU",    "f4E2M1FN", "2xui32",     "4xui32", "4xui32"};
    vector shape = get_vector_field(file, aval, AVAL_SHAPE, 4);
    uint8_t dtype = get_byte_field(file, aval, AVAL_DTYPE);
    if (!aval || shape.count > TP_HLO_MAX_RANK || dtype >= TP_LENGTH(element_types))
        tp_bc_fail(r, aval ? TP_ERR_UNSUPPORTED : TP_ERR_INPUT, file.cursor,
                   "the type of an unused argument cannot be read");
    const char *type = "tensor<";
    for (uint32_t d = 0; d < shape.count; d++) {
        const char *length = copy_string(r, file, get_item(file, shape, d));
        type = tp_arena_format(r->arena, "%s%.20sx", type,
                               length[strspn(length, "0123456789")] ? "?" : length);
    }
    return tp_arena_format(r->arena, "%s%s>", type, element_types[dtype]);
}

void tp_bc_read_export(tp_bc_reader *r, tp_bc_span file) {
    offset root = load(file, 0, 4);
    name_leaves(&(tree_walk){r, file, 0}, follow(file, find_field(file, root, IN_TREE)), "", 0);
    vector kept = get_vector_field(file, root, KEPT_INDICES, 2);
    for (uint32_t i = 0; i < kept.count; i++) {
        uint32_t index = tp_bc_check_index(r, &file, load(file, kept.first + 2 * (offset)i, 2),
                                           r->export_params.count);
        r->export_params.at[index].is_kept = true;
    }
    vector indices = get_vector_field(file, root, IN_AVAL_INDICES, 4);
    vector avals = get_vector_field(file, root, indices.count ? UNIQUE_AVALS : IN_AVALS, 4);
    for (uint32_t i = 0; i < r->export_params.count; i++) {
        uint32_t index = indices.count ? load(file, indices.first + 4 * (offset)i, 4) : i;
        if (!r->export_params.at[i].is_kept)
            r->export_params.at[i].type = format_aval_type(r, file, get_item(file, avals, index));
    }
    vector platforms = get_vector_field(file, root, PLATFORMS, 4);
    r->platform_count = platforms.count ?: 1;
    for (uint32_t i = 0; i < platforms.count; i++) {
        vector bytes = read_vector(file, get_item(file, platforms, i), 1);
        if (bytes.count == strlen("cpu") && !memcmp(file.cursor + bytes.first, "cpu", bytes.count))
            r->platform_index = i;
    }
}
