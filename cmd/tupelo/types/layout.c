/* `tupelo layout`: the fields, padding and pointers of each type that a package defines. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

typedef struct field {
    tp_field about;
    tp_layout layout;
    int64_t offset;
} field;

typedef struct record {
    const char *name;
    const tp_type *type;
    tp_layout layout;
    field *fields;
    size_t count;
    size_t *order; /* a buffer for the advised one */
} record;

static int64_t padding_after(const record *r, size_t i) {
    return (i + 1 < r->count ? r->fields[i + 1].offset : r->layout.size) - r->fields[i].offset -
           r->fields[i].layout.size;
}

/* A character for each byte: P in a pointer, # in other data, and . in padding. */
static void draw_bytes(tp_session *s, const tp_type *type, int64_t offset, int64_t size) {
    enum { WIDTH = 32 };
    uint8_t mask[WIDTH] = {};
    int64_t lead = offset % 8, word = s->arch->word_size;
    if (type)
        tp_type_pointer_mask(s->ctx, type, mask, sizeof mask);
    for (int64_t i = -lead; i < WIDTH - lead; i++)
        putchar(i < 0 || i >= size                       ? ' '
                : i == WIDTH - lead - 1 && size > i + 1  ? '>'
                : !type                                  ? '.'
                : mask[i / word / 8] >> i / word % 8 & 1 ? 'P'
                                                         : '#');
}

static void print_for_people(tp_session *s, record *r) {
    printf("%s: size %" PRId64 ", align %" PRId64 ", pointer data %" PRId64, r->name,
           r->layout.size, r->layout.align, r->layout.ptrdata);
    if (r->count)
        printf("\n  offset   size  %-32s  field\n", "P pointer  # data  . padding");
    else
        printf(" (%s)\n", tp_shown(s->ctx, tp_type_underlying(r->type)));
    for (size_t i = 0; i < r->count; i++) {
        const field *f = &r->fields[i];
        printf("  %6" PRId64 " %6" PRId64 "  ", f->offset, f->layout.size);
        draw_bytes(s, f->about.type, f->offset, f->layout.size);
        printf("  %s %s\n", f->about.name, tp_shown(s->ctx, f->about.type));
        if (padding_after(r, i)) {
            printf("  %6" PRId64 " %6" PRId64 "  ", f->offset + f->layout.size,
                   padding_after(r, i));
            draw_bytes(s, NULL, f->offset + f->layout.size, padding_after(r, i));
            puts("  (padding)");
        }
    }
    for (size_t i = 0; i < r->count; i++)
        if (tp_is_field_misaligned(r->type, i))
            printf("  %s is misaligned on %s: 64-bit atomic operations need a multiple of 8\n",
                   r->fields[i].about.name, s->arch->name);
    tp_layout better;
    if (!tp_advise_order(s, r->type, r->order, &better))
        return;
    printf("  another order would save %" PRId64 " bytes", r->layout.size - better.size);
    if (better.ptrdata < r->layout.ptrdata)
        printf(" and %" PRId64 " of pointer data", r->layout.ptrdata - better.ptrdata);
    for (size_t i = 0; i < r->count; i++)
        printf("%s %s", i ? "," : ":", r->fields[r->order[i]].about.name);
    putchar('\n');
}

static void print_as_json(tp_session *s, record *r) {
    printf(", \"size\": %" PRId64 ", \"align\": %" PRId64 ", \"ptrdata\": %" PRId64
           ", \"fields\": [",
           r->layout.size, r->layout.align, r->layout.ptrdata);
    for (size_t i = 0; i < r->count; i++) {
        const field *f = &r->fields[i];
        printf("%s{\"offset\": %" PRId64 ", \"size\": %" PRId64 ", \"padding\": %" PRId64
               ", \"misaligned\": %s",
               i ? ", " : "", f->offset, f->layout.size, padding_after(r, i),
               tp_is_field_misaligned(r->type, i) ? "true" : "false");
        tp_print_json("name", f->about.name);
        tp_print_json("type", tp_shown(s->ctx, f->about.type));
        putchar('}');
    }
    putchar(']');
    tp_layout better;
    if (!tp_advise_order(s, r->type, r->order, &better))
        return;
    printf(", \"reordered\": {\"size\": %" PRId64 ", \"ptrdata\": %" PRId64 ", \"fields\": [",
           better.size, better.ptrdata);
    for (size_t i = 0; i < r->count; i++) {
        fputs(i ? ", " : "", stdout);
        tp_print_json(NULL, r->fields[r->order[i]].about.name);
    }
    fputs("]}", stdout);
}

static void print_as_tsv(tp_session *s, record *r) {
    (void)s;
    printf("\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t", r->layout.size, r->layout.align,
           r->layout.ptrdata);
    for (size_t i = 0; i < r->count; i++)
        printf("%s%" PRId64, i ? "," : "", r->fields[i].offset);
}

static void print_as_macros(tp_session *s, record *r) {
    tp_begin_macro(s, r->name, "", "SIZE");
    printf("%" PRId64 "\n", r->layout.size);
    tp_begin_macro(s, r->name, "", "ALIGN");
    printf("%" PRId64 "\n", r->layout.align);
    for (size_t i = 0; i < r->count; i++) {
        if (!strcmp(r->fields[i].about.name, "_"))
            continue;
        tp_begin_macro(s, r->name, r->fields[i].about.name, "OFFSET");
        printf("%" PRId64 "\n", r->fields[i].offset);
    }
}

static void print_type(tp_session *s, const char *name, const tp_type *type) {
    static void (*const printers[])(tp_session *, record *) = {print_for_people, print_as_json,
                                                               print_as_tsv, print_as_macros};
    record r = {name, type,
                .count = type && tp_type_kind(type) == TP_STRUCT ? tp_type_member_count(type) : 0};
    if (!type || tp_type_layout(s->ctx, type, &r.layout) != TP_OK ||
        !(r.fields = calloc(r.count + 1, sizeof *r.fields)) ||
        !(r.order = calloc(r.count + 1, sizeof *r.order))) {
        tp_refuse(s, name);
        free(r.fields);
        return;
    }
    for (size_t i = 0; i < r.count; i++) {
        r.fields[i] = (field){tp_type_field(type, i), .offset = tp_type_offset(type, i)};
        tp_type_layout(s->ctx, r.fields[i].about.type, &r.fields[i].layout);
    }
    tp_begin_item(s, "name", name);
    printers[s->output](s, &r);
    tp_end_item(s);
    free(r.fields);
    free(r.order);
}

static void fix_type(tp_session *s, const char *path, const char *name) {
    const tp_type *type = tp_go_package_type(s->go, path, name);
    size_t *order = calloc(type ? tp_type_member_count(type) + 1 : 1, sizeof *order);
    const char *unsupported_reason;
    tp_layout old, better;
    s->items++;
    if (tp_context_status(s->ctx) == TP_ERR_UNSUPPORTED) {
        printf("%s.%s: left alone: it depends on cgo\n", path, name);
        tp_diagnostics_clear(s->ctx);
    } else if (!order || !type || tp_type_layout(s->ctx, type, &old) != TP_OK) {
        tp_refuse(s, name);
    } else if (tp_advise_order(s, type, order, &better)) {
        if (tp_go_reorder_fields(s->go, path, name, order, &unsupported_reason) != TP_OK)
            tp_refuse(s, name);
        else if (unsupported_reason)
            printf("%s.%s: left alone: %s\n", path, name, unsupported_reason);
        else
            printf("%s.%s: reordered: size %" PRId64 " -> %" PRId64 ", pointer data %" PRId64
                   " -> %" PRId64 "\n",
                   path, name, old.size, better.size, old.ptrdata, better.ptrdata);
    }
    free(order);
}

static void print_package(tp_session *s, const char *path) {
    const char *only = tp_option_text(s->call, "--type", NULL);
    tp_go_list names;
    if (tp_go_type_names(s->go, path, &names) != TP_OK)
        tp_refuse(s, path ? path : "");
    for (size_t i = 0; i < names.count; i++) {
        char *name;
        if ((only && strcmp(only, names.at[i]) != 0) ||
            asprintf(&name, "%s.%s", path, names.at[i]) < 0)
            continue;
        if (tp_option_given(s->call, "--fix"))
            fix_type(s, path, names.at[i]);
        else
            print_type(s, name, tp_go_package_type(s->go, path, names.at[i]));
        free(name);
    }
}

static void print_packages(tp_session *s) {
    const char *local = tp_go_local_package(s->go);
    tp_go_list paths = {&local, 1};
    tp_status status = s->call->word_count
                           ? tp_go_match(s->go, s->call->words, s->call->word_count, &paths)
                           : TP_OK;
    /* Any of the packages may depend on the order of another's fields. */
    bool fixes = tp_option_given(s->call, "--fix");
    for (size_t i = 0; fixes && status == TP_OK && i < paths.count; i++)
        status = tp_go_check_bodies(s->go, paths.at[i]);
    s->exit_status = tp_report_status(s->ctx, status);
    for (size_t i = 0; i < paths.count && !(fixes && status != TP_OK); i++)
        print_package(s, paths.at[i]);
}

static void print_build_info(tp_session *s) {
    const tp_binary_info *info = tp_binary_get_info(s->binary);
    printf("%s, %s, %s%s\n", info->go_version, info->arch,
           info->has_dwarf ? "with DWARF" : "without DWARF: only types with run-time descriptors",
           info->is_position_independent ? ", position-independent" : "");
    for (size_t i = 0; i < info->module_count; i++) {
        const tp_binary_module *module = &info->modules[i];
        printf("  module %s %s%s%s\n", module->path, module->version,
               module->replacement ? " => " : "", module->replacement ? module->replacement : "");
    }
    putchar('\n');
}

static void print_binary(tp_session *s) {
    const tp_type *const *types;
    size_t count;
    s->exit_status = tp_report_status(s->ctx, tp_binary_list_types(s->binary, &types, &count));
    if (s->output == TP_FOR_PEOPLE && !s->exit_status)
        print_build_info(s);
    for (size_t i = 0; i < count; i++) {
        char *name;
        if (!tp_is_type_selected(s->call, 0, types[i]) ||
            asprintf(&name, "%s.%s", tp_package_path(tp_type_package(types[i])),
                     tp_type_name(types[i])) < 0)
            continue;
        /* Looking up an unreadable type gives the reason. */
        print_type(s, name,
                   tp_type_kind(types[i]) == TP_INVALID ? tp_find_type(s, name) : types[i]);
        free(name);
    }
    if (s->call->word_count && !s->items && !s->exit_status && !tp_option_given(s->call, "--type"))
        s->exit_status = tp_fail("the binary has no type of package %s", s->call->words[0]);
}

static void print_layouts(tp_session *s) {
    const char *only = tp_option_text(s->call, "--type", NULL);
    (s->binary ? print_binary : print_packages)(s);
    if (only && !s->items && !s->exit_status)
        s->exit_status = tp_fail("no type is named %s", only);
}

static int run_layout(const tp_invocation *call) {
    static const char *const read_only[] = {"--binary", "--diff", "--json", "--tsv", "--header"};
    for (size_t i = 0; i < sizeof read_only / sizeof *read_only; i++)
        if (tp_option_given(call, "--fix") && tp_option_given(call, read_only[i]))
            return tp_usage_error(call, "--fix and %s cannot be combined", read_only[i]);
    if (tp_option_given(call, "--diff"))
        return tp_diff_layouts(call);
    if (!call->word_count && !tp_option_given(call, "--decls") &&
        !tp_option_given(call, "--binary"))
        return tp_usage_error(call, "no package given");
    for (size_t i = 0; i < call->word_count; i++)
        if (tp_is_program_path(call->words[i]))
            return tp_usage_error(call, "%s is a file: give its directory, or --decls %s",
                                  call->words[i], call->words[i]);
    return tp_with_session(call, print_layouts);
}

static const tp_option options[] = {
    {"--type", "NAME", "only the types with this name"},
    {"--header", NULL, "print sizes and offsets as a C header"},
    {"--diff", NULL,
     "compare two binaries, the first two arguments: print the offsets that differ"},
    {"--fix", NULL, "rewrite each struct to the advised order, unless its order matters"},
    {},
};

const tp_command tp_layout_command = {
    "layout",
    "PACKAGE...",
    "Draw the fields, padding and pointers of each type in Go packages",
    "tupelo layout net/http --type Cookie\n"
    "tupelo layout --arch arm --header ./... > offsets.h\n"
    "tupelo layout --binary ./server runtime --type g\n"
    "tupelo layout --diff ./server-1.0 ./server-1.1 net/http\n",
    {options, tp_type_options, tp_target_options},
    run_layout};
