/* Operations on maps, as calls of overlay/rt/map.go, which is generic in the key type. */
#include "ir/go/build/build.h"

tp_value tp_goir_make_map(go_builder *g, go_type *map, tp_value hint) {
    const tp_type *fields[] = {lowered(g, go_key(map)), lowered(g, go_elem(map))};
    const tp_label *labels[] = {g->p->blank, g->p->blank};
    /* Go would pad a struct that ends in an empty field. */
    bool has_value = tp_size_of(fields[1]) > 0;
    const tp_type *entry = tp_type_struct_of(g->ctx, labels, fields, 1 + has_value);
    if (!entry)
        tp_goir_invalid(g->p, g->pos);
    return RUNTIME(g, "makeMap", resize(g, hint, basic(g, TP_INT)),
                   number(g, TP_INT, tp_size_of(entry)),
                   number(g, TP_INT, has_value ? tp_offset_of(entry, 1) : 0),
                   tp_build_pointer_map(g->b, entry));
}

/* Key types with one representation share an instance of the map functions. */
static go_type *get_instance_type(go_builder *g, go_type *key) {
    const tp_type *type = lowered(g, key);
    if (tp_is(type, TP_POINTER_KINDS))
        return g->c->basic[TP_UNSAFE_POINTER];
    return tp_is(type, TP_SCALAR_KINDS | KIND(TP_STRING)) ? under(g, key) : key;
}

tp_value tp_goir_call_map(go_builder *g, const char *verb, go_type *map, tp_value table,
                          tp_value key) {
    go_object *function = tp_goir_runtime_member(g->p, tp_arena_format(g->arena, "%sKey", verb));
    go_operand flat = tp_goir_flatten_array(g, (go_operand){key, go_key(map)});
    go_type *key_type = get_instance_type(g, flat.type);
    go_call call = {tp_goir_function(g->p, function, &key_type),
                    .signature = tp_go_apply(g->c, function, &key_type, function->type)};
    TP_PUSH(g->arena, &call.args, table);
    TP_PUSH(g->arena, &call.args, flat.value);
    return tp_goir_invoke(g, call);
}

tp_value tp_goir_mix_key(go_builder *g, tp_value state, go_operand key) {
    const tp_type *type = lowered(g, key.type);
    if (!tp_goir_lives_in_memory(type)) {
        const go_type *inner = under(g, key.type);
        if (tp_is(type, TP_FLOAT_KINDS))
            return RUNTIME(g, "mixFloat", state, resize(g, key.value, basic(g, TP_FLOAT64)));
        if (tp_is(type, TP_WORD_KINDS))
            return RUNTIME(g, "mixWord", state, tp_goir_zero_extend(g, key.value, TP_UINT64));
        if (inner->kind == TP_STRING)
            return RUNTIME(g, "mixString", state, key.value);
        if (inner->kind == TP_STRUCT) {
            for (uint32_t i = 0; i < inner->count; i++)
                if (inner->labels[i].name != g->p->go->blank)
                    state = tp_goir_mix_key(g, state,
                                            (go_operand){part(g, key.value, i), inner->parts[i]});
            return state;
        }
    }
    tp_value address = tp_goir_spill(g, key.value);
    if (tp_goir_is_plain(type))
        return RUNTIME(g, "mixBytes", state, address, number(g, TP_INT, tp_size_of(type)));
    return RUNTIME(g, "mixTyped", state, descriptor(g, key.type, GO_HASHED), address);
}

tp_value tp_goir_map_lookup(go_builder *g, go_location at) {
    const tp_type *type = lowered(g, at.type);
    set_pos(g, at.pos);
    tp_value entry = tp_goir_call_map(g, "find", at.map, at.value, at.key);
    tp_value found = op1(g, TP_OP_NOT, is_nil(g, entry));
    if (tp_goir_lives_in_memory(type)) {
        tp_value source = choose(g, found, entry, untyped_pointer(g, zeroed_local(g, type)));
        return pair(g, tp_build_load(g->b, type, source), found);
    }
    tp_variable value = variable_of(g, zero(g, type));
    tp_block done = begin_if(g, found);
    tp_build_set(g->b, value, tp_build_load(g->b, type, entry));
    end_if(g, done);
    return pair(g, tp_build_get(g->b, value), found);
}

void tp_goir_fill_map(go_builder *g, go_type *map, tp_value table, tp_value keys, tp_value values,
                      int64_t count) {
    const tp_type *key_type = lowered(g, go_key(map)), *value_type = lowered(g, go_elem(map));
    tp_variable counter = variable_of(g, number(g, TP_INT, 0));
    tp_block body = new_block(g), done = new_block(g);
    jump(g, body);
    tp_builder_enter(g->b, body);
    tp_value index = tp_build_get(g->b, counter);
    tp_value key = op2(g, TP_OP_PTR_INDEX, offset_pointer(g, keys, 0, key_type), index);
    move_bytes(g, tp_goir_call_map(g, "insert", map, table, tp_build_load(g->b, NULL, key)),
               op2(g, TP_OP_PTR_INDEX, offset_pointer(g, values, 0, value_type), index),
               number(g, TP_INT64, tp_size_of(value_type)));
    tp_value next = op2(g, TP_OP_ADD, index, number(g, TP_INT, 1));
    tp_build_set(g->b, counter, next);
    tp_build_branch(g->b, op2(g, TP_OP_LESS, next, number(g, TP_INT, count)), body, done);
    tp_builder_seal(g->b, body);
    enter(g, done);
}
