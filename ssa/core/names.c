#include "ssa/core/names.h"

#include <stdlib.h>

enum { MAX_PART_DEPTH = 4, MAX_NAMED_PART_COUNT = 16 };

const char *tp_intern_name(tp_module *module, const char *name) {
    return tp_map_entry_for(&module->value_names, &module->arena, name, strlen(name))->key;
}

static const char *name_part(tp_module *module, const char *name, const tp_type *whole,
                             int64_t index) {
    static const char *const slice_parts[] = {"ptr", "len", "cap"};
    tp_kind kind = tp_kind_of(whole);
    const char *part = kind == TP_STRUCT                       ? tp_type_field(whole, index).name
                       : kind == TP_SLICE || kind == TP_STRING ? slice_parts[index]
                       : kind == TP_INTERFACE                  ? (index ? "data" : "itab")
                       : tp_is(whole, TP_COMPLEX_KINDS)        ? (index ? "imag" : "real")
                                                               : NULL;
    TP_TEXT(text, &module->ctx->heap);
    if (part)
        tp_text_format(&text, "%s.%s", name, part);
    else
        tp_text_format(&text, "%s[%lld]", name, (long long)index);
    return tp_intern_name(module, text.at);
}

const char *tp_name_part_at(tp_module *module, const char *name, const tp_type *whole,
                            int64_t offset, const tp_type *part) {
    for (int depth = 0; depth < MAX_PART_DEPTH && !tp_same(whole, part); depth++) {
        int64_t index = tp_part_count(whole) - 1;
        if (index < 0 || index >= MAX_NAMED_PART_COUNT)
            break;
        while (index && tp_part_offset(whole, index) > offset)
            index--;
        name = name_part(module, name, whole, index);
        offset -= tp_part_offset(whole, index);
        whole = tp_part_type(module->ctx, whole, index);
    }
    return name;
}

/* A removed value still has its op and arguments, so a dead aggregate still names its parts. */
static void resolve_name(const tp_func *fn, tp_value_name named, int depth, tp_arena *arena,
                         tp_value_names *names) {
    for (uint32_t step = 0; step < fn->node_count && tp_op_of(fn, named.value) == TP_OP_COPY &&
                            !tp_node_of(fn, named.value)->block.id;
         step++)
        named.value = tp_arg_of(fn, named.value, 0);
    const tp_node *node = tp_node_of(fn, named.value);
    if (node->block.id)
        TP_PUSH(arena, names, named);
    if (node->block.id || !tp_op_is(node->op, TP_MAKES) || depth == MAX_PART_DEPTH ||
        node->arg_count > MAX_NAMED_PART_COUNT)
        return;
    for (uint32_t i = 0; i < node->arg_count; i++)
        resolve_name(
            fn, (tp_value_name){node->args[i], name_part(fn->module, named.name, node->type, i)},
            depth + 1, arena, names);
}

static int compare_names(const void *left, const void *right) {
    const tp_value_name *x = left, *y = right;
    return x->value.id != y->value.id ? (x->value.id > y->value.id) - (x->value.id < y->value.id)
                                      : strcmp(x->name, y->name);
}

tp_value_names tp_resolve_value_names(const tp_func *fn, tp_arena *arena) {
    tp_value_names names = {};
    TP_EACH(named, fn->value_names)
        resolve_name(fn, *named, 0, arena, &names);
    if (!names.count)
        return names;
    qsort(names.at, names.count, sizeof *names.at, compare_names);
    uint32_t kept_count = 1;
    for (uint32_t i = 1; i < names.count; i++)
        if (compare_names(&names.at[i], &names.at[kept_count - 1]))
            names.at[kept_count++] = names.at[i];
    names.count = kept_count;
    return names;
}

const tp_value_name *tp_find_value_name(tp_value_names names, tp_value value) {
    uint32_t low = 0;
    for (uint32_t high = names.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (names.at[middle].value.id < value.id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < names.count && names.at[low].value.id == value.id ? &names.at[low] : NULL;
}

void tp_copy_value_names(tp_func *to, const tp_func *from, const tp_value *map) {
    if (!from->value_names.count)
        return;
    TP_SCRATCH(scratch, &from->ctx->heap);
    tp_value_names names = tp_resolve_value_names(from, &scratch);
    TP_EACH(named, names)
        if (!map || map[named->value.id].id)
            tp_add_value_name(to, map ? map[named->value.id] : named->value,
                              tp_intern_name(to->module, named->name));
}
