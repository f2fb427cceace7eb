/* `tupelo layout --diff`: the sizes and offsets that differ between two binaries. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

enum { ABSENT = -1 };

typedef struct differ {
    tp_session old, new; /* the architectures may differ; `new` does the printing */
    const char *name;    /* of the type being compared */
    bool has_heading;
} differ;

static bool matches_pattern(const char *pattern, const char *path) {
    size_t length = strlen(pattern);
    if (length < 4 || strcmp(pattern + length - 4, "/...") != 0)
        return !strcmp(pattern, path);
    return !strncmp(pattern, path, length - 4) && strchr("/", path[length - 4]);
}

bool tp_is_type_selected(const tp_invocation *call, size_t first, const tp_type *type) {
    const char *only = tp_option_text(call, "--type", NULL);
    bool matches = first >= call->word_count;
    for (size_t i = first; i < call->word_count; i++)
        matches |= matches_pattern(call->words[i], tp_package_path(tp_type_package(type)));
    return matches && (!only || !strcmp(only, tp_type_name(type)));
}

static void print_number(const char *prefix, int64_t number, const char *if_absent) {
    if (number == ABSENT)
        printf("%s%s", prefix, if_absent);
    else
        printf("%s%" PRId64, prefix, number);
}

/* `field` is "" for the type's own size. */
static void print_change(differ *d, const char *field, const char *property, int64_t old,
                         int64_t new) {
    tp_session *s = &d->new;
    if (old == new)
        return;
    if (s->output != TP_FOR_PEOPLE || !d->has_heading)
        tp_begin_item(s, "name", d->name);
    if (s->output == TP_AS_JSON) {
        tp_print_json("field", field);
        tp_print_json("property", property);
        print_number(", \"old\": ", old, "null");
        print_number(", \"new\": ", new, "null");
    } else if (s->output == TP_AS_TSV) {
        printf("\t%s\t%s", *field ? field : "-", property);
        print_number("\t", old, "-");
        print_number("\t", new, "-");
    } else {
        if (!d->has_heading)
            puts(d->name);
        printf("  %s%s%s", field, *field ? ": " : "", property);
        print_number(" ", old, "(added)");
        print_number(" -> ", new, "(removed)");
        putchar('\n');
    }
    d->has_heading = true;
    tp_end_item(s);
}

static size_t count_fields(const tp_type *type) {
    return tp_type_kind(type) == TP_STRUCT ? tp_type_member_count(type) : 0;
}

/* Starts at `hint`, since most fields keep their index. Gives the field count if there is none. */
static size_t find_field(const tp_type *type, const char *name, size_t hint) {
    size_t count = count_fields(type);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(tp_type_field(type, (hint + i) % count).name, name))
            return (hint + i) % count;
    return count;
}

static int64_t get_size(tp_session *s, const tp_type *type) {
    tp_layout layout;
    if (tp_type_layout(s->ctx, type, &layout) == TP_OK)
        return layout.size;
    s->exit_status = tp_report_status(s->ctx, tp_context_status(s->ctx));
    return ABSENT;
}

static void compare_types(differ *d, const tp_type *old, const tp_type *new) {
    int64_t old_size = get_size(&d->old, old), new_size = get_size(&d->new, new);
    if (old_size == ABSENT || new_size == ABSENT)
        return;
    print_change(d, "", "size", old_size, new_size);
    for (size_t i = 0; i < count_fields(new); i++) {
        const char *name = tp_type_field(new, i).name;
        size_t j = find_field(old, name, i);
        bool is_added = j == count_fields(old);
        if (!strcmp(name, "_"))
            continue;
        print_change(d, name, "offset", is_added ? ABSENT : tp_type_offset(old, j),
                     tp_type_offset(new, i));
        if (!is_added)
            print_change(d, name, "size", get_size(&d->old, tp_type_member(old, j)),
                         get_size(&d->new, tp_type_member(new, i)));
    }
    for (size_t i = 0; i < count_fields(old); i++) {
        const char *name = tp_type_field(old, i).name;
        if (strcmp(name, "_") != 0 && find_field(new, name, i) == count_fields(new))
            print_change(d, name, "offset", tp_type_offset(old, i), ABSENT);
    }
}

static const char *get_path(const tp_type *type) {
    return tp_package_path(tp_type_package(type));
}

/* Merges the two sorted lists. A type that only one binary has may just be unused in the other. */
static void compare_binaries(differ *d) {
    const tp_type *const *old, *const *new;
    size_t old_count, new_count, shared = 0;
    d->old.exit_status =
        tp_report_status(d->old.ctx, tp_binary_list_types(d->old.binary, &old, &old_count));
    d->new.exit_status =
        tp_report_status(d->new.ctx, tp_binary_list_types(d->new.binary, &new, &new_count));
    for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
        int order = strcmp(get_path(old[i]), get_path(new[j]));
        order = order ? order : strcmp(tp_type_name(old[i]), tp_type_name(new[j]));
        char *name;
        /* The numbers of local types do not correspond. */
        if (!order && tp_is_type_selected(d->new.call, 2, new[j]) &&
            !strstr(tp_type_name(new[j]), "·") &&
            asprintf(&name, "%s.%s", get_path(new[j]), tp_type_name(new[j])) >= 0) {
            d->name = name, d->has_heading = false;
            compare_types(d, old[i], new[j]);
            free(name);
            shared++;
        }
        i += order <= 0, j += order >= 0;
    }
    if (!shared && !d->old.exit_status && !d->new.exit_status)
        d->new.exit_status = tp_fail("the two binaries have no selected type in common");
    else if (d->new.output == TP_AS_JSON)
        puts(d->new.items ? "\n]" : "[]");
    else if (d->new.output == TP_FOR_PEOPLE)
        printf("%s%zu of the %zu types in both binaries differ\n", d->new.items ? "\n" : "",
               d->new.items, shared);
}

int tp_diff_layouts(const tp_invocation *call) {
    if (call->word_count < 2 || tp_option_given(call, "--header") ||
        tp_option_given(call, "--binary"))
        return tp_usage_error(call, "--diff takes two binaries, and neither --header nor --binary");
    differ d = {.old.call = call, .new.call = call};
    if (tp_open_session(&d.old, call->words[0]) && tp_open_session(&d.new, call->words[1]))
        compare_binaries(&d);
    int old_status = tp_close_session(&d.old), new_status = tp_close_session(&d.new);
    return old_status ? old_status : new_status;
}
