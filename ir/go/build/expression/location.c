/* Variables, fields, elements and map entries: finding, reading and writing them. */
#include "ir/go/build/build.h"

/* Counts down the words that a type has, and gives up at an array, which may be indexed. */
static bool fits_in(const tp_type *type, int *room) {
    if (tp_kind_of(type) != TP_STRUCT)
        return --*room >= 0 && !tp_is_array(type);
    for (uint32_t i = 0; i < tp_arity_of(type); i++)
        if (!fits_in(tp_member_of(type, i), room))
            return false;
    return tp_arity_of(type) || --*room >= 0;
}

bool tp_goir_lives_in_memory(const tp_type *type) {
    return tp_is(type, KIND(TP_STRUCT) | KIND(TP_ARRAY)) && !fits_in(type, &(int){8});
}

void tp_goir_check_bounds(go_builder *g, tp_panic_kind kind, tp_value index, tp_value limit) {
    if (index.id && limit.id && tp_size_of(ssa_type(g, index)) != tp_size_of(ssa_type(g, limit))) {
        tp_value *narrow = tp_size_of(ssa_type(g, index)) < 8 ? &index : &limit;
        *narrow = resize(g, *narrow, basic(g, TP_INT64));
    }
    tp_build(g->b, TP_OP_BOUNDS_CHECK, NULL, TP_ARGS(index, limit), (tp_aux){.number = kind});
}

/* An int, unless that could change the value that a panic shows. */
static tp_value as_index(go_builder *g, tp_value index) {
    const tp_type *type = ssa_type(g, index), *integer = basic(g, TP_INT);
    bool fits =
        index.id && tp_size_of(type) + tp_is(type, TP_UNSIGNED_KINDS) <= tp_size_of(integer);
    return fits ? resize(g, index, integer) : index;
}

/* Package tupelo/rt dereferences no nil pointer, so it needs no nil checks. */
static bool is_in_runtime(const go_builder *g) {
    return g->job->object && g->job->object->file->package == g->p->runtime;
}

static go_location checked(go_builder *g, go_location at) {
    if (at.checked.id) {
        set_pos(g, at.pos);
        if (at.limit.id)
            tp_goir_check_bounds(g, TP_PANIC_INDEX, at.checked, at.limit);
        else if (!is_in_runtime(g))
            op1(g, TP_OP_NIL_CHECK, at.checked);
    }
    at.checked = at.limit = TP_NO_VALUE;
    return at;
}

tp_value tp_goir_spill(go_builder *g, tp_value value) {
    tp_value address = value.id ? tp_build_local(g->b, ssa_type(g, value)) : value;
    tp_build_store(g->b, address, value);
    return address;
}

static tp_value read_path(go_builder *g, tp_value whole, const struct go_path *path) {
    return path ? part(g, read_path(g, whole, path->outer), path->field) : whole;
}

static tp_value write_path(go_builder *g, tp_value whole, const struct go_path *path,
                           tp_value value) {
    if (!path || !value.id)
        return value;
    tp_value record = read_path(g, whole, path->outer);
    const tp_type *type = ssa_type(g, record);
    tp_value *fields = TP_NEW(g->arena, tp_value, tp_arity_of(type));
    for (uint32_t i = 0; i < tp_arity_of(type); i++)
        fields[i] = i == path->field ? value : part(g, record, i);
    return write_path(g, whole, path->outer, tp_build_make(g->b, type, fields, tp_arity_of(type)));
}

tp_value tp_goir_load(go_builder *g, go_location at) {
    switch (at.kind) {
    case AT_VARIABLE: return read_path(g, tp_build_get(g->b, at.variable), at.path);
    case AT_ADDRESS: return tp_build_load(g->b, lowered(g, at.type), checked(g, at).value);
    case AT_MAP: return part(g, tp_goir_map_lookup(g, at), 0);
    default: return at.value;
    }
}

tp_value tp_goir_address(go_builder *g, go_location at) {
    if (at.kind != AT_MAP)
        return at.kind == AT_ADDRESS ? checked(g, at).value : tp_goir_spill(g, tp_goir_load(g, at));
    set_pos(g, at.pos);
    tp_goir_fail_unless(g, op1(g, TP_OP_NOT, is_nil(g, at.value)),
                        "assignment to entry in nil map");
    return at.has_borrowed_key ? RUNTIME(g, "insertBorrowedString", at.value, at.key)
                               : tp_goir_call_map(g, "insert", at.map, at.value, at.key);
}

void tp_goir_store(go_builder *g, go_location at, tp_value value) {
    if (at.kind == AT_VARIABLE)
        tp_build_set(g->b, at.variable,
                     at.path ? write_path(g, tp_build_get(g->b, at.variable), at.path, value)
                             : value);
    else if (at.kind != AT_BLANK)
        tp_build_store(g->b, tp_goir_address(g, at), value);
}

void tp_goir_copy(go_builder *g, go_location to, go_location from) {
    const tp_type *type = lowered(g, from.type);
    if (to.kind == AT_BLANK) {
        tp_goir_load(g, from);
    } else if (to.kind == AT_ADDRESS && from.kind == AT_ADDRESS && tp_goir_lives_in_memory(type) &&
               under(g, to.type)->kind != TP_INTERFACE) {
        tp_value source = tp_goir_address(g, from);
        move_bytes(g, tp_goir_address(g, to), source, number(g, TP_INT64, tp_size_of(type)));
    } else {
        tp_goir_store(g, to,
                      tp_goir_coerce(g, (go_operand){tp_goir_load(g, from), from.type}, to.type));
    }
}

/* A map's entry has no address, so its parts are those of a copy. */
static go_location readable(go_builder *g, go_location at) {
    return at.kind == AT_MAP ? at_value(at.type, tp_goir_load(g, at)) : at;
}

go_location tp_goir_field(go_builder *g, go_location whole, uint32_t index) {
    go_location at = readable(g, whole);
    at.type = under(g, whole.type)->parts[index];
    if (at.kind == AT_ADDRESS) {
        at.value = offset_pointer(g, at.value, tp_offset_of(lowered(g, whole.type), index),
                                  lowered(g, at.type));
    } else if (at.kind == AT_VARIABLE) {
        struct go_path path = {at.path, index};
        at.path = TP_COPY(g->arena, &path, 1);
    } else {
        at.value = part(g, at.value, index);
    }
    return at;
}

go_location tp_goir_follow(go_builder *g, go_location pointer) {
    uint32_t pos = g->pos;
    go_location at = at_address(go_elem(under(g, pointer.type)), tp_goir_load(g, pointer));
    at.checked = at.value;
    at.pos = pos;
    return at;
}

go_location tp_goir_walk(go_builder *g, go_location from, const go_selection *selection) {
    for (uint32_t i = 0; i < selection->depth; i++)
        from = tp_goir_field(
            g, under(g, from.type)->kind == TP_POINTER ? tp_goir_follow(g, from) : from,
            selection->path[i]);
    return from;
}

/* An array, slice or string as where its elements start, and how many there are. */
typedef struct sequence {
    go_type *elem;
    tp_value start, length, capacity;
} sequence;

static sequence sequence_at(go_builder *g, go_location at) {
    if (under(g, at.type)->kind == TP_POINTER)
        at = tp_goir_follow(g, at);
    go_type *type = under(g, at.type), *elem = type->kind == TP_STRING ? g->c->byte : go_elem(type);
    const tp_type *element = lowered(g, elem);
    if (type->kind == TP_ARRAY)
        return (sequence){elem, offset_pointer(g, tp_goir_address(g, readable(g, at)), 0, element),
                          .length = number(g, TP_INT, type->length)};
    tp_value whole = tp_goir_load(g, at);
    return (sequence){elem, part(g, whole, 0), part(g, whole, 1),
                      .capacity = type->kind == TP_SLICE ? whole : TP_NO_VALUE};
}

static go_location locate_element(go_builder *g, go_node *node) {
    go_location whole = tp_goir_locate(g, node->x);
    go_type *type = under(g, whole.type);
    set_pos(g, node->at);
    if (type->kind == TP_MAP) {
        tp_value map = tp_goir_load(g, whole);
        bool borrows = under(g, go_key(type))->kind == TP_STRING &&
                       tp_goir_is_copying_conversion(g, node->list);
        go_operand key = borrows ? tp_goir_borrow(g, node->list) : operand(g, node->list);
        return (go_location){AT_MAP,
                             go_elem(type),
                             map,
                             .map = type,
                             .key = tp_goir_coerce(g, key, go_key(type)),
                             .has_borrowed_key = borrows,
                             .pos = node->at};
    }
    sequence items = sequence_at(g, whole);
    tp_value index = as_index(g, tp_goir_value(g, node->list));
    set_pos(g, node->at);
    return (go_location){AT_ADDRESS,
                         items.elem,
                         op2(g, TP_OP_PTR_INDEX, items.start, index),
                         .checked = index,
                         .limit = items.length,
                         .pos = node->at};
}

go_location tp_goir_locate(go_builder *g, go_node *node) {
    go_check_depth(g->p->go, node->start);
    if (is_blank(g, node))
        return (go_location){.kind = AT_BLANK};
    go_location at;
    switch (node->mode == M_CONST ? N_LITERAL : node->kind) {
    case N_PAREN: return tp_goir_locate(g, node->x);
    case N_COMPOSITE: return tp_goir_literal(g, node);
    case N_INDEX:
        if (node->list->mode != M_TYPE)
            return locate_element(g, node);
        break;
    case N_UNARY:
        if (node->op != T_MUL)
            break;
        at = tp_goir_locate(g, node->x);
        set_pos(g, node->at);
        return tp_goir_follow(g, at);
    case N_SELECTOR:
        if (node->selection && node->selection->kind == S_FIELD) {
            at = tp_goir_locate(g, node->x);
            set_pos(g, node->at);
            return tp_goir_walk(g, at, node->selection);
        }
        [[fallthrough]];
    case N_NAME:
        if (node->mode == M_VARIABLE)
            return tp_goir_variable(g, node->object);
        break;
    default: break;
    }
    return at_value(type_of(g, node), tp_goir_value(g, node));
}

tp_value tp_goir_slice(go_builder *g, go_node *node) {
    go_location whole = tp_goir_locate(g, node->x);
    set_pos(g, node->at);
    sequence items = sequence_at(g, whole);
    tp_value low = node->y ? as_index(g, tp_goir_value(g, node->y)) : number(g, TP_INT, 0);
    tp_value high = node->high ? as_index(g, tp_goir_value(g, node->high)) : items.length;
    bool of_slice = items.capacity.id;
    tp_value capacity = of_slice ? part(g, items.capacity, 2) : items.length;
    tp_value most = node->max ? as_index(g, tp_goir_value(g, node->max)) : capacity;
    set_pos(g, node->at);
    if (node->max) {
        tp_goir_check_bounds(g, of_slice ? TP_PANIC_SLICE3_CAP : TP_PANIC_SLICE3_LENGTH, most,
                             capacity);
        tp_goir_check_bounds(g, TP_PANIC_SLICE3_HIGH, high, most);
    } else if (node->high) {
        tp_goir_check_bounds(g, of_slice ? TP_PANIC_SLICE_CAP : TP_PANIC_SLICE_LENGTH, high,
                             capacity);
    }
    tp_goir_check_bounds(g, node->max ? TP_PANIC_SLICE3_LOW : TP_PANIC_SLICE_ORDER, low, high);
    const tp_type *type = lowered(g, type_of(g, node)), *integer = basic(g, TP_INT);
    low = resize(g, low, integer);
    tp_value length = op2(g, TP_OP_SUB, resize(g, high, integer), low);
    tp_value room =
        tp_kind_of(type) == TP_STRING ? length : op2(g, TP_OP_SUB, resize(g, most, integer), low);
    /* A result without capacity must not point at whatever follows the elements. Its length is then
     * 0 too; testing that as well lets a bounds check show that the selection is `low`. */
    tp_value start =
        node->y
            ? op2(g, TP_OP_PTR_INDEX, items.start,
                  choose(g, is_nil(g, op2(g, TP_OP_OR, length, room)), number(g, TP_INT, 0), low))
            : items.start;
    return tp_build_make(g->b, type, (tp_value[]){start, length, room},
                         (size_t)tp_part_count(type));
}
