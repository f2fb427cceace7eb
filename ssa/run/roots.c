#include "ssa/run/roots.h"

/* A type's tree can be exponentially larger than its text. */
enum { MAX_VISITED_TYPE_COUNT = 4096 };

typedef struct root_walk {
    tp_root_visitor *visit;
    void *state;
    size_t argument_index;
    int remaining_type_count;
} root_walk;

static bool refers_to_pointers(const tp_type *type) {
    return (tp_kind_of(type) == TP_POINTER || tp_kind_of(type) == TP_SLICE) &&
           tp_ptrdata_of(tp_elem_of(type));
}

static bool holds_reference_to_pointers(root_walk *walk, const tp_type *type) {
    type = tp_leaf_of(type);
    if (--walk->remaining_type_count < 0)
        return true;
    for (uint32_t i = 0; tp_kind_of(type) == TP_STRUCT && i < tp_arity_of(type); i++)
        if (tp_ptrdata_of(tp_member_of(type, i)) &&
            holds_reference_to_pointers(walk, tp_member_of(type, i)))
            return true;
    return refers_to_pointers(type);
}

static void visit_references(root_walk *walk, const tp_type *type, int64_t offset) {
    if (!tp_ptrdata_of(type) || !holds_reference_to_pointers(walk, type) ||
        walk->remaining_type_count < 0)
        return;
    const tp_type *elem = tp_elem_of(type);
    if (tp_kind_of(type) == TP_STRUCT) {
        for (uint32_t i = 0; i < tp_arity_of(type); i++)
            visit_references(walk, tp_member_of(type, i), offset + tp_offset_of(type, i));
    } else if (tp_kind_of(type) == TP_ARRAY) {
        for (int64_t i = 0; i < tp_length_of(type) && walk->remaining_type_count >= 0; i++)
            visit_references(walk, elem, offset + i * tp_size_of(elem));
    } else {
        walk->visit(walk->state,
                    &(tp_root){tp_kind_of(type) == TP_SLICE ? TP_ROOT_SLICE : TP_ROOT_POINTER,
                               walk->argument_index, offset, tp_size_of(elem),
                               holds_reference_to_pointers(walk, elem)});
    }
}

void tp_visit_roots(const tp_func *entry, tp_root_visitor *visit, void *state) {
    int64_t offset = 0;
    TP_EACH(each, entry->module->globals) {
        const tp_global *global = *each;
        if (!global->read_only && tp_ptrdata_of(global->type))
            visit(state, &(tp_root){TP_ROOT_GLOBALS, .offset = offset,
                                    .size = tp_ptrdata_of(global->type)});
        offset += tp_global_get_stride(global);
    }
    root_walk walk = {visit, state, .remaining_type_count = MAX_VISITED_TYPE_COUNT};
    for (; walk.argument_index < entry->signature.param_count; walk.argument_index++) {
        const tp_type *type = entry->signature.params[walk.argument_index].type;
        if (tp_ptrdata_of(type))
            visit(state,
                  &(tp_root){TP_ROOT_ARGUMENT, walk.argument_index, .size = tp_ptrdata_of(type)});
        visit_references(&walk, type, 0);
    }
    if (walk.remaining_type_count < 0)
        visit(state, &(tp_root){.kind = TP_ROOT_UNKNOWN});
}
