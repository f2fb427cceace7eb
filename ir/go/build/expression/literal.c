/* Composite literals. */
#include "ir/go/build/build.h"

int64_t tp_goir_literal_length(const go_node *node) {
    int64_t index = -1, length = 0;
    GO_EACH(element, node->list) {
        index = go_next_index(element, index);
        length = index >= length ? index + 1 : length;
    }
    return length;
}

/* A literal with more elements than this is copied from a table, if they are known. */
enum { FEW = 8 };

static go_image new_table(go_builder *g, const tp_type *type) {
    const char *name = tp_arena_format(g->arena, "%.500s.literal", g->job->fn->name);
    return (go_image){g->p, .global = tp_goir_new_global(g->p, name, type)};
}

static bool copy_from_table(go_builder *g, go_location to, go_node *node) {
    go_node whole = {N_COMPOSITE, .mode = M_VALUE, .list = node->list, .type = to.type};
    const tp_type *type = lowered(g, to.type);
    if (go_count(node->list) < FEW || !tp_goir_is_static(g, &whole, to.type, true))
        return false;
    go_image image = new_table(g, type);
    tp_goir_put_static(g, &image, 0, &whole);
    tp_goir_seal_image(&image, true);
    move_bytes(g, to.value, global_address(g, image.global, NULL),
               number(g, TP_INT64, tp_size_of(type)));
    return true;
}

/* `to` is a zeroed struct or array. */
static void fill(go_builder *g, go_location to, go_node *node) {
    go_check_depth(g->p->go, node->start);
    go_type *type = under(g, to.type);
    int64_t index = -1;
    if (copy_from_table(g, to, node))
        return;
    GO_EACH(element, node->list) {
        go_node *value = go_element_value(element);
        if (type->kind == TP_ARRAY) {
            const tp_type *elem = lowered(g, go_elem(type));
            index = go_next_index(element, index);
            tp_goir_initialise(
                g,
                at_address(go_elem(type),
                           offset_pointer(g, to.value, index * tp_size_of(elem), elem)),
                value);
            continue;
        }
        index = element->kind == N_KEYED ? element->iota : index + 1;
        if (type->labels[index].name == g->p->go->blank)
            tp_goir_value(g, value);
        else
            tp_goir_initialise(g, tp_goir_field(g, to, (uint32_t)index), value);
    }
}

void tp_goir_initialise(go_builder *g, go_location to, go_node *node) {
    node = go_unparen(node);
    if (node->kind == N_COMPOSITE && go_is(under(g, to.type), KIND(TP_STRUCT) | KIND(TP_ARRAY)))
        fill(g, to, node);
    else
        tp_goir_copy(g, to, tp_goir_locate(g, node));
}

static tp_value struct_value(go_builder *g, go_node *node, go_type *type) {
    go_type *fields = under(g, type);
    if (!node->list)
        return zero(g, lowered(g, type));
    tp_value *values = TP_NEW(g->arena, tp_value, fields->count);
    uint32_t index = 0;
    GO_EACH(element, node->list) {
        index = element->kind == N_KEYED ? element->iota : index;
        values[index] = tp_goir_value_as(g, go_element_value(element), fields->parts[index]);
        index++;
    }
    for (uint32_t i = 0; i < fields->count; i++)
        if (!values[i].id || fields->labels[i].name == g->p->go->blank)
            values[i] = zero(g, lowered(g, fields->parts[i]));
    return tp_build_make(g->b, lowered(g, type), values, fields->count);
}

static tp_value slice_value(go_builder *g, go_node *node, go_type *type) {
    go_type *elem = go_elem(under(g, type));
    int64_t length = tp_goir_literal_length(node);
    tp_value items = tp_goir_new_literal(g, node, tp_go_wrap(g->c, TP_ARRAY, elem, length)),
             count = number(g, TP_INT, length);
    return MAKE(g, lowered(g, type), offset_pointer(g, items, 0, lowered(g, elem)), count, count);
}

static bool are_static_entries(go_builder *g, go_node *node, go_type *map) {
    GO_EACH(element, node->list)
        if (!tp_goir_is_static(g, element->x, go_key(map), true) ||
            !tp_goir_is_static(g, element->y, go_elem(map), g->func))
            return false;
    return go_count(node->list) >= FEW;
}

/* The keys or the values of a map literal, as an array. */
static tp_value table_of(go_builder *g, go_node *node, go_type *type, bool values) {
    go_image image =
        new_table(g, lowered(g, tp_go_wrap(g->c, TP_ARRAY, type, go_count(node->list))));
    int64_t offset = 0;
    GO_EACH(element, node->list) {
        tp_goir_put_static(g, &image, offset, values ? element->y : element->x);
        offset += tp_size_of(lowered(g, type));
    }
    tp_goir_seal_image(&image, true);
    return global_address(g, image.global, NULL);
}

static tp_value map_value(go_builder *g, go_node *node, go_type *type) {
    go_type *map = under(g, type);
    tp_value made = tp_goir_make_map(g, map, number(g, TP_INT, go_count(node->list)));
    if (are_static_entries(g, node, map)) {
        tp_value keys = table_of(g, node, go_key(map), false),
                 values = table_of(g, node, go_elem(map), true);
        tp_goir_fill_map(g, map, made, keys, values, go_count(node->list));
        return retype(g, made, lowered(g, type));
    }
    GO_EACH(element, node->list) {
        tp_value key = tp_goir_value_as(g, element->x, go_key(map)),
                 value = tp_goir_value_as(g, element->y, go_elem(map));
        tp_build_store(g->b, tp_goir_call_map(g, "insert", map, made, key), value);
    }
    return retype(g, made, lowered(g, type));
}

tp_value tp_goir_new_literal(go_builder *g, go_node *node, go_type *type) {
    go_location to = at_address(type, new_value(g, lowered(g, type)));
    unsigned kind = under(g, type)->kind;
    if (kind == TP_STRUCT || kind == TP_ARRAY)
        fill(g, to, node);
    else
        tp_goir_store(g, to, (kind == TP_MAP ? map_value : slice_value)(g, node, type));
    return to.value;
}

go_location tp_goir_literal(go_builder *g, go_node *node) {
    go_type *type = type_of(g, node), *inner = under(g, type);
    set_pos(g, node->start);
    if (inner->kind == TP_POINTER)
        return at_value(type,
                        retype(g, tp_goir_new_literal(g, node, go_elem(inner)), lowered(g, type)));
    if (!tp_goir_lives_in_memory(lowered(g, type)))
        return at_value(type, (inner->kind == TP_MAP     ? map_value
                               : inner->kind == TP_SLICE ? slice_value
                                                         : struct_value)(g, node, type));
    go_location made = at_address(type, zeroed_local(g, lowered(g, type)));
    fill(g, made, node);
    return made;
}
