/* Finding a field or method, breadth first through embedded fields. */
#include "ir/go/check/check.h"

typedef struct candidate {
    go_type *type;
    const struct candidate *outer;
    uint32_t field, depth;
    bool indirect;
    bool repeated; /* it is reached by two paths of this length */
} candidate;

typedef struct search {
    go_checker *c;
    go_selection found;
    tp_arena *scratch;
    tp_map seen;
    TP_VEC(candidate *) queue;
} search;

static void record(search *s, const candidate *at, go_selection found, uint32_t field) {
    if (s->found.kind != S_NONE || at->repeated) {
        s->found.kind = S_AMBIGUOUS;
        return;
    }
    found.label = s->found.label;
    found.indirect = at->indirect;
    found.depth = at->depth + (found.kind == S_FIELD);
    uint32_t *path = TP_NEW(&s->c->go->arena, uint32_t, at->depth + 1);
    for (path[at->depth] = field; at->outer; at = at->outer)
        path[at->depth - 1] = at->field;
    found.path = path;
    s->found = found;
}

static void enqueue(search *s, const candidate *outer, uint32_t field, go_type *type) {
    bool pointer = type->kind == TP_POINTER;
    type = (pointer ? go_elem(type) : type)->canonical;
    tp_map_entry *entry = tp_map_entry_for(&s->seen, s->scratch, &type, sizeof type);
    candidate *met = entry->pointer;
    /* A generic type may embed ever larger instances of itself. */
    if (met || outer->depth > 200) {
        if (met && met->depth == outer->depth + 1)
            met->repeated = true;
        return;
    }
    candidate next = {type,           outer, field, outer->depth + 1, outer->indirect || pointer,
                      outer->repeated};
    entry->pointer = TP_COPY(s->scratch, &next, 1);
    TP_PUSH(s->scratch, &s->queue, entry->pointer);
}

/* Where a scan of so many members can start, so that using each of them is not quadratic. */
static uint32_t likely_place(go_checker *c, go_type *type, uint32_t count, const go_label *label) {
    if (count < 64)
        return 0;
    const go_label *labels = type->labels;
    if (!tp_go_table_get(&c->members, type, labels[0].name))
        for (uint32_t i = 0; i < count; i++)
            *tp_go_table_at(c->go, &c->members, type, labels[i].name) = (void *)&labels[i];
    const go_label *found = tp_go_table_get(&c->members, type, label->name);
    return found && go_same_label(found, label) ? (uint32_t)(found - labels) : 0;
}

static void visit(search *s, const candidate *at) {
    go_checker *c = s->c;
    go_type *type = at->type;
    const go_label *label = &s->found.label;
    go_object *method = type->kind == K_NAMED ? go_member(c, type->object, label->name) : NULL;
    if (method && (!label->package || label->package == method->file->package)) {
        go_type *signature = tp_go_apply(c, type->object, type->parts, go_resolve(c, method));
        record(s, at, (go_selection){S_METHOD, .type = signature, .holder = type, .method = method},
               0);
        return;
    }
    go_type *inner = go_under(c, type);
    bool is_struct = inner->kind == TP_STRUCT;
    uint32_t count = is_struct ? inner->count : inner->kind == TP_INTERFACE ? inner->split : 0;
    for (uint32_t i = likely_place(c, inner, count, label); i < count; i++) {
        if (go_same_label(&inner->labels[i], label)) {
            record(s, at,
                   (go_selection){is_struct ? S_FIELD : S_METHOD, .type = inner->parts[i],
                                  .holder = type},
                   i);
            return;
        }
        if (inner->labels[i].marked && s->found.kind == S_NONE)
            enqueue(s, at, i, inner->parts[i]);
    }
}

static go_selection find(go_checker *c, go_type *type, go_label label) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    search s = {c, {.label = label}, .scratch = &scratch};
    go_type *inner = type->kind == K_PARAM ? type : go_under(c, type);
    candidate start = {inner->kind == TP_POINTER ? go_elem(inner) : type,
                       .indirect = inner->kind == TP_POINTER};
    if (label.name == c->go->blank ||
        (start.indirect && go_under(c, start.type)->kind == TP_INTERFACE))
        return s.found;
    visit(&s, &start);
    for (uint32_t i = 0, depth = 0; i < s.queue.count; i++) {
        if (s.queue.at[i]->depth > depth && s.found.kind != S_NONE)
            break;
        depth = s.queue.at[i]->depth;
        visit(&s, s.queue.at[i]);
    }
    /* A named pointer has its element's fields, but not its methods. */
    if (start.indirect && type->kind == K_NAMED && s.found.kind == S_METHOD)
        s.found.kind = S_NONE;
    return s.found;
}

const go_selection *tp_go_lookup(go_checker *c, go_type *type, go_label label) {
    const go_selection *known = tp_go_table_get(&c->selections, type, label.name);
    if (known && known->label.package == label.package)
        return known;
    go_selection found = find(c, type, label);
    go_selection *kept = TP_COPY(&c->go->arena, &found, 1);
    return *tp_go_table_at(c->go, &c->selections, type, label.name) = kept;
}

const go_selection *tp_go_method_of(go_checker *c, go_type *type, go_label label) {
    const go_selection *found = tp_go_lookup(c, type, label);
    bool callable = found->kind == S_METHOD &&
                    (!found->method || !found->method->pointer_receiver || found->indirect);
    return callable ? found : NULL;
}
