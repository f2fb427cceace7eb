/* Which interface types may hold an *os.File, whose methods mostly need a system call.
 *
 * Any program that prints puts one in an interface, so an assertion of some other value, as to
 * io.Reader, gives it a table with such methods. A program is refused only if it also calls one
 * through an interface type to which conversions and assertions can carry the file. */
#include "ir/go/build/build.h"

static go_type *get_flow_node(go_program *p, go_type *type) {
    return (go_is_interface(p->c, type) ? go_under(p->c, type) : type)->canonical;
}

void tp_goir_add_flow(go_program *p, go_type *from, go_type *to) {
    if (p->must_run && go_is_interface(p->c, to))
        TP_PUSH(p->arena, &p->flows, {get_flow_node(p, from), get_flow_node(p, to)});
}

bool tp_goir_is_unsupported_file_method(go_program *p, go_type *type, go_label label) {
    const go_object *method = tp_go_method_of(p->c, type, label)->method;
    return method && !method->file->overlay && method->file->package->origin == GO_STANDARD &&
           !strcmp(method->file->package->path, "os") && method->pointer_receiver &&
           !strcmp(go_elem(method->declaration->list->type)->object->name->text, "File");
}

/* The set of `type` and the interface types that may hold a value of it. */
static tp_map find_holders(go_program *p, go_type *type, tp_arena *arena) {
    tp_map holders = {};
    tp_map_entry_for(&holders, arena, &type, sizeof type);
    for (size_t old_count = 0; old_count != holders.count;) {
        old_count = holders.count;
        TP_EACH(flow, p->flows)
            if (tp_map_find(&holders, &flow->from, sizeof flow->from) &&
                tp_go_implements(p->c, type, flow->to, false, NULL))
                tp_map_entry_for(&holders, arena, &flow->to, sizeof flow->to);
    }
    return holders;
}

void tp_goir_check_file_methods(go_program *p) {
    TP_EACH(each, p->itabs) {
        go_type *type = (*each)->type->type, *interface = (*each)->interface;
        for (uint32_t i = 0; i < interface->split; i++) {
            go_label label = interface->labels[i];
            const uint32_t *origin = tp_go_table_get(&p->known, interface, label.name);
            if (!origin || !tp_goir_is_unsupported_file_method(p, type, label))
                continue;
            TP_SCRATCH(scratch, &p->ctx->heap);
            tp_map holders = find_holders(p, type, &scratch);
            p->origin = *origin;
            if (tp_map_find(&holders, &interface, sizeof interface))
                tp_goir_refuse(p, *origin, "system calls are",
                               tp_arena_format(&scratch, "os.(*File).%s", label.name->text));
        }
    }
}
