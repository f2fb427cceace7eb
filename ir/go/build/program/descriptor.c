/* What a running program knows about types: descriptors, which are rt.Type, and interface tables.
 *
 * An empty interface starts with its type's descriptor, and any other with a table: the descriptor,
 * then the code of each method. The whole program is at hand, so every table that an assertion can
 * need is made here, and a method is compiled only if its type is put in an interface and a method
 * of that name and type is called through one. */
#include "ir/go/build/build.h"

/* The fields of rt.Type, rt.Field and rt.conformance, and the flags of the first. */
enum { SELF, SIZE, KIND_BYTE, FLAGS, INDEX, NAME, ELEM, KEY, LENGTH, FIELDS, CONFORMS };
enum { FIELD_NAME, FIELD_TYPE, FIELD_OFFSET, FIELD_EXPORTED, FIELD_EMBEDDED };
enum { CONFORMS_TO, CONFORMS_TABLE, CONFORMS_MISSING };
enum { IS_PLAIN = 1, IS_COMPARABLE = 2, IS_NAMED = 4 };

static const tp_type *runtime_type(go_program *p, const char *name) {
    return tp_goir_lower(p, tp_goir_runtime_member(p, name)->type, 0);
}

go_descriptor *tp_goir_descriptor(go_program *p, go_type *type, go_exposure exposure) {
    go_descriptor *found = tp_go_table_get(&p->known, type = type->canonical, NULL);
    if (!found) {
        found = TP_NEW(p->arena, go_descriptor, 1);
        const char *name =
            tp_arena_format(p->arena, "type:%.200s", tp_goir_type_name(p, type, TP_STYLE_LINK));
        *found = (go_descriptor){type, tp_goir_new_global(p, name, runtime_type(p, "Type")),
                                 .origin = p->origin, .index = p->descriptors.count + 1};
        TP_PUSH(p->arena, &p->descriptors, *go_known(p, type, NULL) = found);
    }
    found->exposure = exposure > found->exposure ? exposure : found->exposure;
    return found;
}

static go_itab *itab_for(go_program *p, go_descriptor *type, go_type *interface) {
    interface = go_under(p->c, interface)->canonical;
    go_itab *itab = tp_go_table_get(&p->known, type, interface);
    if (itab)
        return itab;
    const tp_type *words =
        tp_type_array(p->ctx, tp_basic(p->ctx, TP_UNSAFE_POINTER), interface->split + 1);
    const char *name = tp_arena_format(p->arena, "itab:%s,%s", type->global->name + strlen("type:"),
                                       interface->labels[0].name->text);
    itab = TP_NEW(p->arena, go_itab, 1);
    *itab = (go_itab){type, interface, tp_goir_new_global(p, name, words),
                      TP_NEW(p->arena, bool, interface->split)};
    tp_goir_put_address(&(go_image){p, .global = itab->global}, 0, type->global);
    TP_PUSH(p->arena, &p->itabs, *go_known(p, type, interface) = itab);
    return itab;
}

tp_global *tp_goir_itab(go_program *p, go_type *type, go_type *interface) {
    go_descriptor *boxed = tp_goir_descriptor(p, type, GO_BOXED);
    tp_goir_add_flow(p, type, interface);
    return go_under(p->c, interface)->split ? itab_for(p, boxed, interface)->global : boxed->global;
}

/* Also keeps the origin of the first call through each interface type. */
void tp_goir_note_called(go_program *p, go_type *interface, const go_selection *method) {
    void **origin = go_known(p, go_under(p->c, interface)->canonical, method->label.name);
    *origin = *origin ? *origin : TP_COPY(p->arena, &p->origin, 1);
    *go_known(p, method->label.name, method->type->canonical) = p;
}

/* How far a part of a type is exposed, or -1. Printing follows a pointer only at the top, and asks
 * nothing of what it finds under an unexported field. */
static int exposure_of_part(go_program *p, const go_descriptor *whole, uint32_t index) {
    const go_type *type = go_under(p->c, whole->type);
    go_exposure exposure = p->reflects || whole->exposure < GO_HASHED ? whole->exposure : GO_HASHED;
    go_exposure passed = exposure < GO_ASKED ? exposure : GO_ASKED;
    switch (exposure == GO_NAMED ? TP_INVALID : type->kind) {
    case TP_STRUCT:
        return (int)(passed == GO_ASKED && !type->labels[index].name->exported &&
                             !type->labels[index].marked
                         ? GO_SHOWN
                         : passed);
    case TP_ARRAY:
    case TP_MAP: return (int)passed;
    case TP_SLICE: return passed >= GO_SHOWN ? (int)passed : -1;
    case TP_POINTER: return exposure == GO_BOXED ? GO_ASKED : -1;
    default: return -1;
    }
}

static tp_global *part_descriptor(go_program *p, const go_descriptor *whole, uint32_t index) {
    int exposure = exposure_of_part(p, whole, index);
    return exposure < 0 ? NULL
                        : tp_goir_descriptor(p, go_under(p->c, whole->type)->parts[index],
                                             (go_exposure)exposure)
                              ->global;
}

static bool can_be_asked(go_program *p, const go_descriptor *type) {
    return type->exposure >= GO_ASKED && !go_is_interface(p->c, type->type);
}

static void fill_methods(go_program *p, go_itab *itab) {
    const go_type *interface = itab->interface;
    for (uint32_t i = 0; i < interface->split; i++) {
        if (itab->filled[i] ||
            !tp_go_table_get(&p->known, interface->labels[i].name, interface->parts[i]))
            continue;
        itab->filled[i] = true;
        p->origin = itab->type->origin;
        if (tp_goir_is_unsupported_file_method(p, itab->type->type, interface->labels[i]))
            continue; /* tp_goir_check_file_methods refuses the program if it can be called */
        tp_func *code =
            tp_goir_method_wrapper(p, JOB_ITAB_METHOD, itab->type->type, interface->labels[i]);
        tp_global_add_reloc(itab->global, (tp_reloc){(i + 1) * p->go->arch->word_size,
                                                     TP_OP_FUNC_ADDR, .target.func = code});
    }
}

bool tp_goir_spread(go_program *p) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < p->descriptors.count; i++) {
            go_descriptor *type = p->descriptors.at[i];
            go_exposure reach =
                p->reflects || type->exposure < GO_HASHED ? type->exposure : GO_HASHED;
            p->origin = type->origin;
            for (uint32_t j = 0; type->spread < reach && j < go_under(p->c, type->type)->count; j++)
                changed |= part_descriptor(p, type, j) != NULL;
            type->spread = reach;
            /* errors.As may be given a pointer to an interface. */
            go_type *elem =
                reach == GO_BOXED && type->type->kind == TP_POINTER ? go_elem(type->type) : NULL;
            if (elem && go_is_interface(p->c, elem) && go_under(p->c, elem)->split)
                tp_goir_descriptor(p, elem, GO_NAMED)->sought = true;
        }
    }
    TP_EACH(sought, p->descriptors)
        if ((*sought)->sought)
            TP_EACH(type, p->descriptors)
                if (can_be_asked(p, *type) &&
                    tp_go_implements(p->c, (*type)->type, (*sought)->type, false, NULL))
                    itab_for(p, *type, (*sought)->type);
    TP_EACH(itab, p->itabs)
        fill_methods(p, *itab);
    return p->jobs.count;
}

/* Whether values are equal exactly when their bytes are. To say no is safe, so the search of a type
 * with very many shared parts is cut short. */
static bool is_plain(const tp_type *type, int *budget) {
    if (!tp_size_of(type) || --*budget < 0)
        return !tp_size_of(type);
    if (tp_is_array(type))
        return is_plain(tp_leaf_of(type), budget);
    int64_t covered = 0;
    for (uint32_t i = 0; tp_kind_of(type) == TP_STRUCT && i < tp_arity_of(type); i++) {
        const tp_type *field = tp_member_of(type, i);

        if (tp_labels_of(type)[i]->blank ? tp_size_of(field) > 0 : !is_plain(field, budget))
            return false;
        covered += tp_size_of(field);
    }
    return covered == tp_size_of(type) ||
           tp_is(type, TP_INTEGER_KINDS | TP_POINTER_KINDS | KIND(TP_BOOL) | KIND(TP_CHAN));
}

bool tp_goir_is_plain(const tp_type *type) {
    return is_plain(type, &(int){1000});
}

static tp_string string_of(const char *text) {
    return (tp_string){text, strlen(text)};
}

static go_image new_list(go_program *p, const go_descriptor *owner, const char *suffix,
                         const tp_type *item, int64_t count) {
    const char *name = tp_arena_format(p->arena, "%s.%s", owner->global->name, suffix);
    return (go_image){p, .global =
                             count ? tp_goir_new_global(p, name, tp_type_array(p->ctx, item, count))
                                   : NULL};
}

static void put_list(go_image *image, int64_t offset, go_image *list) {
    if (!list->global)
        return;
    tp_goir_seal_image(list, true);
    tp_goir_put_slice(image, offset, list->global, tp_length_of(list->global->type));
}

static void put_fields(go_program *p, go_image *image, int64_t offset, const go_descriptor *owner,
                       const tp_type *type) {
    const tp_type *item = runtime_type(p, "Field");
    go_image list = new_list(p, owner, "fields", item, tp_arity_of(type));
    for (uint32_t i = 0; i < tp_arity_of(type); i++) {
        const tp_label *label = tp_labels_of(type)[i];
        int64_t at = i * tp_size_of(item);
        tp_goir_put_string(&list, at + tp_offset_of(item, FIELD_NAME), label->name);
        tp_goir_put_address(&list, at + tp_offset_of(item, FIELD_TYPE),
                            part_descriptor(p, owner, i));
        tp_goir_put_bits(&list, at + tp_offset_of(item, FIELD_OFFSET),
                         (uint64_t)tp_offset_of(type, i), p->go->arch->word_size);
        tp_goir_put_bits(&list, at + tp_offset_of(item, FIELD_EXPORTED), label->exported, 1);
        tp_goir_put_bits(&list, at + tp_offset_of(item, FIELD_EMBEDDED), label->embedded, 1);
    }
    put_list(image, offset, &list);
}

static const char *first_missing(go_program *p, go_type *type, go_type *interface) {
    interface = go_under(p->c, interface);
    for (uint32_t i = 0; i < interface->split; i++) {
        const go_selection *method = tp_go_method_of(p->c, type, interface->labels[i]);
        if (!method || !go_same(method->type, interface->parts[i]))
            return interface->labels[i].name->text;
    }
    return NULL;
}

static void put_conformances(go_program *p, go_image *image, int64_t offset, go_descriptor *owner) {
    TP_VEC(go_descriptor *) listed = {};
    TP_EACH(sought, p->descriptors)
        if ((*sought)->sought &&
            ((*sought)->required || !first_missing(p, owner->type, (*sought)->type)))
            TP_PUSH(p->arena, &listed, *sought);
    const tp_type *item = runtime_type(p, "conformance");
    go_image list = new_list(p, owner, "conforms", item, listed.count);
    for (uint32_t i = 0; i < listed.count; i++) {
        const char *missing = first_missing(p, owner->type, listed.at[i]->type);
        int64_t at = i * tp_size_of(item);
        tp_goir_put_address(&list, at + tp_offset_of(item, CONFORMS_TO), listed.at[i]->global);
        if (missing)
            tp_goir_put_string(&list, at + tp_offset_of(item, CONFORMS_MISSING),
                               string_of(missing));
        else
            tp_goir_put_address(&list, at + tp_offset_of(item, CONFORMS_TABLE),
                                itab_for(p, owner, listed.at[i]->type)->global);
    }
    put_list(image, offset, &list);
}

static void fill_descriptor(go_program *p, go_descriptor *owner) {
    const tp_type *type = tp_goir_lower(p, owner->type, owner->origin),
                  *layout = owner->global->type;
    go_image image = {p, .global = owner->global};
    int64_t word = p->go->arch->word_size;
    bool comparable = tp_type_comparable(type);
    tp_goir_put_address(&image, tp_offset_of(layout, SELF), owner->global);
    tp_goir_put_bits(&image, tp_offset_of(layout, SIZE), (uint64_t)tp_size_of(type), word);
    tp_goir_put_bits(&image, tp_offset_of(layout, KIND_BYTE), tp_kind_of(type), 1);
    tp_goir_put_bits(&image, tp_offset_of(layout, FLAGS),
                     (comparable && tp_goir_is_plain(type) ? IS_PLAIN : 0) |
                         (comparable ? IS_COMPARABLE : 0) | (tp_type_package(type) ? IS_NAMED : 0),
                     1);
    tp_goir_put_bits(&image, tp_offset_of(layout, INDEX), owner->index, sizeof owner->index);
    tp_goir_put_string(&image, tp_offset_of(layout, NAME),
                       string_of(tp_goir_type_name(p, owner->type, TP_STYLE_REFLECT)));
    tp_goir_put_bits(
        &image, tp_offset_of(layout, LENGTH),
        tp_kind_of(type) == TP_INTERFACE ? tp_arity_of(type) : (uint64_t)tp_length_of(type), word);
    if (tp_elem_of(type))
        tp_goir_put_address(&image, tp_offset_of(layout, ELEM), part_descriptor(p, owner, 0));
    if (tp_kind_of(type) == TP_MAP)
        tp_goir_put_address(&image, tp_offset_of(layout, KEY), part_descriptor(p, owner, 1));
    if (tp_kind_of(type) == TP_STRUCT && owner->exposure > GO_NAMED)
        put_fields(p, &image, tp_offset_of(layout, FIELDS), owner, type);
    if (can_be_asked(p, owner))
        put_conformances(p, &image, tp_offset_of(layout, CONFORMS), owner);
    tp_goir_seal_image(&image, true);
}

/* Loads from a read-only global are folded, so none is that until it is complete. */
void tp_goir_fill_descriptors(go_program *p) {
    TP_EACH(type, p->descriptors)
        fill_descriptor(p, *type);
    TP_EACH(itab, p->itabs)
        (*itab)->global->read_only = true;
}
