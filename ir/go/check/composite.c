/* Composite literals. */
#include "ir/go/check/check.h"

void tp_go_note_constant(go_checker *c, tp_map *seen, go_node *node, const char *where) {
    if (node->mode != M_CONST || node->type->kind == K_PARAM ||
        c->place.file->package->origin != GO_USER)
        return;
    TP_TEXT(key, &c->go->ctx->heap);
    tp_text_bytes(&key, &node->type->canonical, sizeof(go_type *));
    tp_go_write_const(&key, node->value, true);
    if (tp_map_entry_for(seen, c->go->nodes, key.at, key.length)->number++)
        tp_go_error(c, node->start, "duplicate %X in %s", node, where);
}

static void check_element(go_checker *c, go_node *node, go_type *type, const char *where) {
    if (tp_go_any(c, node, type) && (node->mode == M_GENERIC_FUNC || tp_go_require_value(c, node)))
        tp_go_assign(c, node, type, where);
}

/* The checker leaves in each keyed element's `iota` the field or index that it stands for. */
static bool find_field(go_checker *c, go_node *element, go_type *type, const go_type *fields) {
    go_node *key = element->x;
    if (key->kind != N_NAME)
        return tp_go_reject(c, key, "invalid field name %E in a struct literal", key);
    go_label label = go_label_in(c->place.file->package, key->name);
    for (element->iota = 0; element->iota < fields->count && key->name != c->go->blank;
         element->iota++)
        if (go_same_label(&fields->labels[element->iota], &label))
            return true;
    return tp_go_reject(c, key, "unknown field %N in a literal of %T", key->name, type);
}

void tp_go_note_order_use(go_checker *c, go_type *type, const char *use) {
    type = go_under(c, type);
    while (go_is(type, KIND(TP_POINTER) | KIND(TP_ARRAY) | KIND(TP_SLICE)) &&
           go_elem(type)->kind != K_NAMED)
        type = go_under(c, go_elem(type));
    if (go_is(type, KIND(TP_POINTER) | KIND(TP_ARRAY) | KIND(TP_SLICE)))
        type = go_under(c, go_elem(type));
    if (type->kind == TP_STRUCT)
        *tp_go_table_at(c->go, &c->order_uses, type->canonical, NULL) = (void *)use;
}

static void check_fields(go_checker *c, go_node *node, go_type *type, go_type *fields) {
    bool keyed = node->list && node->list->kind == N_KEYED,
         *seen = TP_NEW(c->go->nodes, bool, keyed ? fields->count : 0);
    uint32_t index = 0;
    if (node->list && !keyed)
        tp_go_note_order_use(c, fields, "it has an unkeyed literal");
    GO_EACH(element, node->list) {
        if (keyed != (element->kind == N_KEYED)) {
            tp_go_error(c, element->start,
                        "a struct literal mixes field: value and plain elements");
            return;
        }
        if (keyed && !find_field(c, element, type, fields))
            continue;
        index = keyed ? element->iota : index;
        if (index >= fields->count) {
            tp_go_error(c, element->start, "too many values in a literal of %T", type);
            return;
        }
        const go_label *label = &fields->labels[index];
        if (label->package && label->package != c->place.file->package)
            tp_go_error(c, element->start, "implicit assignment to the unexported field %N of %T",
                        label->name, type);
        if (keyed && seen[index])
            tp_go_error(c, element->start, "duplicate field %N in a struct literal", label->name);
        if (keyed)
            seen[index] = true;
        go_node *value = keyed ? element->y : element;
        if (tp_go_operand(c, value))
            tp_go_assign(c, value, fields->parts[index], "struct literal");
        index++;
    }
    if (!keyed && index && index < fields->count)
        tp_go_error(c, node->end - 1, "too few values in a literal of %T", type);
}

/* Returns the length that the elements need. */
static int64_t check_indexed(go_checker *c, go_node *node, go_type *elem, int64_t limit) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    tp_map seen = {};
    bool keyed = false;
    int64_t index = 0, length = 0;
    GO_EACH(element, node->list)
        keyed |= element->kind == N_KEYED && c->place.file->package->origin == GO_USER;
    GO_EACH(element, node->list) {
        go_node *key = element->kind == N_KEYED ? element->x : NULL;
        if (key && tp_go_value(c, key) && key->mode != M_CONST)
            tp_go_reject(c, key, "the index %X must be an integer constant", key);
        index = key ? tp_go_index(c, key, limit) : index;
        if (index == (limit < 0 ? INT64_MAX : limit) && index >= 0)
            tp_go_error(c, element->start, "this element is out of bounds");
        else if (keyed && index >= 0 &&
                 tp_map_entry_for(&seen, &scratch, &index, sizeof index)->number++)
            tp_go_error(c, element->start, "duplicate index in an array or slice literal");
        check_element(c, key ? element->y : element, elem, "array or slice literal");
        index += index >= 0 && index < INT64_MAX;
        length = index > length ? index : length;
    }
    return length;
}

static void check_entries(go_checker *c, go_node *node, const go_type *map) {
    tp_map seen = {};
    GO_EACH(element, node->list) {
        if (element->kind != N_KEYED) {
            tp_go_error(c, element->start, "missing key in a map literal");
            continue;
        }
        check_element(c, element->x, go_key(map), "map literal");
        tp_go_note_constant(c, &seen, element->x, "a map literal");
        check_element(c, element->y, go_elem(map), "map literal");
    }
}

bool tp_go_composite(go_checker *c, go_node *node, go_type *hint) {
    if (node->flags & F_UNREAD) {
        bool parsed;
        go_node *elements = tp_go_parse_unread(c->go, c->place.file, node, &parsed);
        if (!parsed)
            return false;
        node->flags &= (uint8_t)~F_UNREAD;
        node->list = elements;
    }
    go_node *x = node->x;
    if (x && x->kind == N_ARRAY_TYPE && x->y && x->y->kind == N_ELLIPSIS) {
        go_type *elem = tp_go_value_type(c, x->x);
        return go_give(node, M_VALUE,
                       tp_go_wrap(c, TP_ARRAY, elem, check_indexed(c, node, elem, -1)));
    }
    if (!x && !hint)
        return tp_go_reject(c, node, "missing type in a composite literal");
    go_type *type = x ? tp_go_any_type(c, x) : hint, *core = tp_go_core(c, type);
    /* Where the element type is *T, {...} stands for &T{...}. */
    if (!x && core->kind == TP_POINTER)
        core = tp_go_core(c, go_elem(core));
    if (core->kind == TP_STRUCT)
        check_fields(c, node, type, core);
    else if (core->kind == TP_ARRAY || core->kind == TP_SLICE)
        check_indexed(c, node, go_elem(core), core->kind == TP_ARRAY ? core->length : -1);
    else if (core->kind == TP_MAP)
        check_entries(c, node, core);
    else
        return tp_go_reject(c, node, "invalid composite literal type %T", type);
    return go_give(node, M_VALUE, type);
}
