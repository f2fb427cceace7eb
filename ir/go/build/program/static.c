/* Values that are known before the program runs, written as the bytes and addresses of globals. */
#include "ir/go/build/build.h"

static int64_t word_size(const go_image *image) {
    return image->p->go->arch->word_size;
}

void tp_goir_put_bits(go_image *image, int64_t offset, uint64_t bits, int64_t size) {
    if (!bits)
        return;
    TP_EXTEND(image->p->arena, &image->bytes, (size_t)(offset + size));
    for (int64_t i = 0; i < size; i++)
        image->bytes.at[offset + (image->p->go->arch->big_endian ? size - 1 - i : i)] =
            (uint8_t)(bits >> 8 * i);
}

void tp_goir_put_address(go_image *image, int64_t offset, tp_global *target) {
    if (target)
        tp_global_add_reloc(image->global,
                            (tp_reloc){offset, TP_OP_GLOBAL_ADDR, .target.global = target});
}

void tp_goir_put_string(go_image *image, int64_t offset, tp_string text) {
    if (text.length)
        tp_global_add_reloc(image->global, (tp_reloc){offset, TP_OP_DATA_ADDR,
                                                      .target.blob = tp_module_blob(
                                                          image->p->module, text.at, text.length)});
    tp_goir_put_bits(image, offset + word_size(image), text.length, word_size(image));
}

void tp_goir_put_slice(go_image *image, int64_t offset, tp_global *items, int64_t count) {
    tp_goir_put_address(image, offset, items);
    for (int i = 1; i <= 2; i++)
        tp_goir_put_bits(image, offset + i * word_size(image), (uint64_t)count, word_size(image));
}

void tp_goir_seal_image(go_image *image, bool read_only) {
    if (image->bytes.count)
        tp_global_set_data(image->global, image->bytes.at, image->bytes.count);
    image->global->read_only = read_only;
}

static go_object *named_object(go_node *node) {
    node = tp_go_generic_name(node);
    return node->kind == N_NAME || (node->kind == N_SELECTOR && !node->selection) ? node->object
                                                                                  : NULL;
}

static bool are_static_elements(go_builder *g, go_node *literal, go_type *type, bool unshared) {
    enum { LARGEST_IMAGE = 1 << 26 };
    type = under(g, type);
    if (type->kind == TP_MAP || (unshared && type->kind == TP_SLICE))
        return false;
    int64_t size = tp_size_of(lowered(g, type->kind == TP_STRUCT ? type : go_elem(type)));
    if (size &&
        (type->kind == TP_STRUCT ? 1 : tp_goir_literal_length(literal)) > LARGEST_IMAGE / size)
        return false;
    uint32_t index = 0;
    GO_EACH(element, literal->list) {
        go_type *wanted = type->parts[type->kind != TP_STRUCT    ? 0
                                      : element->kind == N_KEYED ? element->iota
                                                                 : index++];
        if (!tp_goir_is_static(g, go_element_value(element), wanted, unshared))
            return false;
    }
    return true;
}

bool tp_goir_is_static(go_builder *g, go_node *node, go_type *type, bool unshared) {
    go_check_depth(g->p->go, node->start);
    node = go_unparen(node);
    go_type *own = type_of(g, node);
    const go_object *object = node->mode == M_CONST ? NULL : named_object(node);
    if (object && object->kind == O_NIL)
        return true;
    if (under(g, type)->kind == TP_INTERFACE)
        return false;
    if (node->mode == M_CONST || (object && object->kind == O_FUNC))
        return true;
    bool addressed = node->kind == N_UNARY && node->op == T_AND;
    node = addressed ? go_unparen(node->x) : node;
    if (node->kind != N_COMPOSITE)
        return addressed && node->kind == N_NAME && node->object->global;
    addressed |= under(g, own)->kind == TP_POINTER;
    return !(addressed && unshared) &&
           are_static_elements(g, node, addressed ? go_elem(under(g, own)) : own, unshared);
}

static void put_float(go_builder *g, go_image *image, int64_t offset, const go_const *value,
                      int64_t size) {
    double wide = tp_go_double(tp_go_round(&g->c->arithmetic, value, size == 4));
    union {
        float single;
        uint32_t bits;
    } narrow = {(float)wide};
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    tp_goir_put_bits(image, offset, size == 4 ? narrow.bits : bits, size);
}

static void put_constant(go_builder *g, go_image *image, int64_t offset, const go_const *value,
                         const tp_type *type) {
    int64_t size = tp_size_of(type);
    if (tp_kind_of(type) == TP_STRING) {
        tp_goir_put_string(image, offset, value->string);
    } else if (tp_is(type, TP_COMPLEX_KINDS)) {
        put_float(g, image, offset, tp_go_real(value), size / 2);
        put_float(g, image, offset + size / 2, tp_go_imaginary(value), size / 2);
    } else if (tp_is(type, TP_FLOAT_KINDS)) {
        put_float(g, image, offset, value, size);
    } else {
        tp_goir_put_bits(image, offset, tp_go_bits(value), size);
    }
}

static void put_elements(go_builder *g, go_image *image, int64_t offset, go_node *literal,
                         const tp_type *type) {
    int64_t index = -1;
    GO_EACH(element, literal->list) {
        if (tp_kind_of(type) == TP_STRUCT) {
            index = element->kind == N_KEYED ? element->iota : index + 1;
            if (!tp_labels_of(type)[index]->blank)
                tp_goir_put_static(g, image, offset + tp_offset_of(type, (size_t)index),
                                   go_element_value(element));
        } else {
            index = go_next_index(element, index);
            tp_goir_put_static(g, image, offset + index * tp_size_of(tp_elem_of(type)),
                               go_element_value(element));
        }
    }
}

/* A global of its own, for what a pointer or slice in `image` refers to. */
static tp_global *put_apart(go_builder *g, const go_image *image, go_node *literal, go_type *type) {
    const char *name = tp_arena_format(g->arena, "%.*s.data",
                                       (int)strcspn(image->global->name, "#"), image->global->name);
    go_image apart = {g->p, .global = tp_goir_new_global(g->p, name, lowered(g, type))};
    if (under(g, type)->kind == TP_SLICE)
        tp_goir_put_static(
            g, &apart, 0,
            &(go_node){N_COMPOSITE, .mode = M_VALUE, .list = literal->list, .type = type});
    else
        put_elements(g, &apart, 0, literal, apart.global->type);
    tp_goir_seal_image(&apart, false);
    return apart.global;
}

void tp_goir_put_static(go_builder *g, go_image *image, int64_t offset, go_node *node) {
    node = go_unparen(node);
    go_type *type = under(g, type_of(g, node));
    go_node *inner = node->kind == N_UNARY && node->mode != M_CONST ? go_unparen(node->x) : node;
    if (node->mode == M_CONST) {
        put_constant(g, image, offset, node->value, lowered(g, type));
    } else if (inner->kind != N_COMPOSITE) {
        go_object *object = named_object(inner);
        if (object->kind != O_NIL)
            tp_goir_put_address(
                image, offset,
                object->kind == O_VAR
                    ? tp_goir_global(g->p, object)
                    : tp_goir_func_value(g->p, object,
                                         tp_goir_type_arguments(g, tp_go_generic_name(inner))));
    } else if (type->kind == TP_POINTER) {
        tp_goir_put_address(image, offset, put_apart(g, image, inner, go_elem(type)));
    } else if (type->kind == TP_SLICE) {
        int64_t length = tp_goir_literal_length(node);
        tp_goir_put_slice(
            image, offset,
            put_apart(g, image, node, tp_go_wrap(g->c, TP_ARRAY, go_elem(type), length)), length);
    } else {
        put_elements(g, image, offset, node, lowered(g, type));
    }
}
