/* Questions about the types that Go source declares. */
#include "ir/go/query.h"

#include "types/base/unicode.h"
#include "types/text.h"

tp_status tp_go_read_declarations(tp_go *go, const char *path) {
    GO_ENTER_STATUS(go);
    const char *directory = tp_go_parent(go, path);
    go->source_root = tp_arena_format(&go->arena, "%s/src", directory);
    if (!go->build_list)
        go->directory = directory;
    go_package *package = tp_go_read_files(go, &path, 1);
    if (!package)
        return tp_go_status(go);
    tp_set_local_package(go->ctx, package->path, package->name->text);
    tp_go_check_declarations(go->checker, package);
    go->scope_package = package;
    return tp_go_status(go);
}

const char *tp_go_local_package(const tp_go *go) {
    return go->source_root && go->scope_package ? go->scope_package->path : NULL;
}

/* Without declarations, types are read in an empty package p. */
go_file *tp_go_get_scope_file(tp_go *go) {
    if (!go->scope_package) {
        tp_set_local_package(go->ctx, "p", NULL);
        go->scope_package = tp_go_package_of_text(go, "p", "package p");
    }
    return go->scope_package->files.at[0];
}

static void bind_package(tp_go *go, go_name *name, go_package *package) {
    go_object *import = tp_go_new_object(go->checker, O_PACKAGE, NULL, go->nodes);
    import->name = name;
    import->resolved = true;
    import->imported = package;
    tp_go_declare(go->checker, import);
}

/* A function has no members, so `main.F` means the package even beside func main. */
static bool hides_package(tp_go *go, const char *word, size_t length) {
    const go_object *object = tp_go_find(go->checker, tp_go_name(go, word, length));
    return object && object->kind != O_FUNC;
}

/* The longest such prefix wins. */
go_package *tp_go_find_package_prefix(tp_go *go, const char *word, size_t *length) {
    bool has_slash = memchr(word, '/', *length);
    while (*length && --*length) {
        if (word[*length] != '.' || (has_slash && !memchr(word, '/', *length)) ||
            (!has_slash && (memchr(word, '.', *length) || hides_package(go, word, *length))))
            continue;
        const char *path = tp_unescape_path(go->nodes, word, *length).at;
        go_package *package = go->source_root && !strcmp(path, go->scope_package->path)
                                  ? go->scope_package
                                  : tp_go_import(go, NULL, path, GO_QUIETLY);
        if (package)
            return package;
    }
    return NULL;
}

/* Imports the packages that `text` names by their paths, and makes each path an identifier of the
 * same length. `pkg.(*T).M` becomes `(*pkg.T).M`. */
static void import_paths(tp_go *go, char *text) {
    const char *end = strchr(text, '\0');
    for (char *at = text; at < end;) {
        size_t length = tp_identifier_length(at, end);
        if (*at == '"' || *at == '`') {
            for (char quote = *at++; at < end && *at != quote; at++)
                at += quote == '"' && *at == '\\' && at[1];
        }
        if (!length) {
            at++;
            continue;
        }
        size_t path =
            length + strspn(at + length,
                            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-~%");
        bool is_selected = at - text > 1 && at[-1] == '.' && at[-2] != '.';
        go_package *package = is_selected ? NULL : tp_go_find_package_prefix(go, at, &path);
        for (size_t i = 0; package && i < path; i++)
            at[i] = strchr("./-~%", at[i]) ? '_' : at[i];
        go_name *name = package ? tp_go_name(go, at, path) : NULL;
        if (package && !name->local)
            bind_package(go, name, package);
        if (package && !strncmp(at + path, ".(*", 3)) {
            memmove(at + 2, at, path + 1);
            at[0] = '(', at[1] = '*';
        }
        at += package ? path + 1 : length;
    }
}

/* Blanks out what a shape has beyond Go's syntax: "go.shape.", and the packages of unexported field
 * and method names, which do not affect a layout. */
static void erase_shape_syntax(char *text) {
    char *first = strstr(text, TP_SHAPE_PACKAGE ".");
    for (char *at = first; at && (at = strstr(at, TP_SHAPE_PACKAGE "."));)
        memset(at, ' ', sizeof TP_SHAPE_PACKAGE);
    for (char *at = first; at && (at = strpbrk(at, "{;"));) {
        at += 1 + strspn(at + 1, " ");
        size_t length = strcspn(at, " ;([}");
        char *dot = memrchr(at, '.', length);
        if (dot && (at[length] == '(' || (at[length] == ' ' && !strchr("}\"", at[length + 1]))))
            memset(at, ' ', (size_t)(dot + 1 - at));
    }
}

go_node *tp_go_parse_query(tp_go *go, const char *text) {
    const tp_source *source;
    size_t length = strlen(text);
    if (tp_source_add(go->ctx, "<input>", text, length, &source) != TP_OK)
        return NULL;
    /* The parser reads a changed copy, at the positions of the original. */
    tp_source *changed = TP_COPY(go->nodes, source, 1);
    char *copy = tp_arena_string(go->nodes, source->text, source->length);
    changed->text = copy;
    erase_shape_syntax(copy);
    import_paths(go, copy);
    return tp_go_parse_expression(go, changed);
}

const tp_type *tp_go_lower_fully(tp_go *go, go_type *type, uint32_t pos) {
    go_checker *c = go->checker;
    tp_go_complete(c, type);
    tp_go_run_tasks(c);
    const tp_type *lowered = tp_go_status(go) == TP_OK ? tp_go_lower(c, type, pos) : NULL;
    tp_go_lower_pending(c);
    tp_go_run_tasks(c);
    if (tp_go_status(go) != TP_OK)
        return NULL;
    if (!lowered && c->saw_cgo)
        tp_error(go->ctx, TP_ERR_UNSUPPORTED, (tp_pos){pos}, "%s depends on cgo",
                 tp_go_format(c, "%T", type));
    else if (!lowered)
        tp_error(go->ctx, TP_ERR_INPUT, (tp_pos){pos}, "%s depends on an invalid declaration",
                 tp_go_format(c, "%T", type));
    return lowered;
}

static bool is_word(const go_node *node, const char *word) {
    return node->kind == N_NAME && !strcmp(node->name->text, word);
}

static const tp_type *read_type(tp_go *go, go_node *node) {
    go_check_depth(go, node->start);
    tp_context *ctx = go->ctx;
    for (tp_kind kind = TP_FLOAT16; kind <= TP_INVALID; kind++)
        if (is_word(node, tp_type_name(tp_basic(ctx, kind))) &&
            !tp_go_find(go->checker, node->name))
            return tp_basic(ctx, kind);
    if (node->kind != N_CALL)
        return tp_go_lower_fully(go, tp_go_value_type(go->checker, node), node->start);
    uint32_t count = 0;
    const tp_type **members = TP_NEW(go->nodes, const tp_type *, go_count(node->list));
    GO_EACH(member, node->list)
        if (!(members[count++] = read_type(go, member)))
            return NULL;
    if (is_word(node->x, "results"))
        return tp_type_results(ctx, members, count);
    if (is_word(node->x, "tuple") && count == 2)
        return tp_type_tuple(ctx, members[0], members[1]);
    tp_go_error(go->checker, node->start, "expected a type, tuple(A, B) or results(...)");
    return NULL;
}

const tp_type *tp_go_type(tp_go *go, const char *text) {
    GO_ENTER(go, NULL);
    TP_SCRATCH(scratch, &go->ctx->heap);
    go_place place = tp_go_move_to(go->checker, tp_go_get_scope_file(go), NULL);
    go->nodes = &scratch;
    go_node *node = tp_go_parse_query(go, text);
    const tp_type *type = node ? read_type(go, node) : NULL;
    tp_go_move_back(go->checker, place);
    return tp_go_status(go) == TP_OK ? type : NULL;
}

static tp_go_list sorted_list(go_strings strings) {
    tp_go_sort_strings(&strings);
    size_t kept = 0;
    TP_EACH(string, strings)
        if (!kept || strcmp(*string, strings.at[kept - 1]) != 0)
            strings.at[kept++] = *string;
    return (tp_go_list){strings.at, kept};
}

tp_status tp_go_match(tp_go *go, const char *const *patterns, size_t count, tp_go_list *out) {
    *out = (tp_go_list){};
    GO_ENTER_STATUS(go);
    go_strings paths = {};
    for (size_t i = 0; i < count; i++)
        tp_go_expand(go, patterns[i], &paths);
    *out = sorted_list(paths);
    return tp_go_status(go);
}

go_package *tp_go_require_package(tp_go *go, const char *path) {
    if (go->scope_package && !strcmp(go->scope_package->path, path))
        return go->scope_package;
    go_package *package = tp_go_import(go, NULL, path, 0);
    if (!package && tp_go_status(go) == TP_OK)
        tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS, "package %s has errors", path);
    return package;
}

static bool is_plain_type(const go_checker *c, const go_object *object) {
    return object && object->kind == O_TYPE && object->global && object->name != c->go->blank &&
           !object->declaration->list && !(object->declaration->flags & F_ALIAS);
}

tp_status tp_go_type_names(tp_go *go, const char *path, tp_go_list *out) {
    *out = (tp_go_list){};
    GO_ENTER_STATUS(go);
    const go_package *package = tp_go_require_package(go, path);
    go_strings names = {};
    for (uint32_t i = 0; package && i < package->objects.count; i++)
        if (is_plain_type(go->checker, package->objects.at[i]))
            TP_PUSH(&go->arena, &names, package->objects.at[i]->name->text);
    *out = sorted_list(names);
    return tp_go_status(go);
}

go_object *tp_go_require_type(tp_go *go, const char *path, const char *name) {
    const go_package *package = tp_go_require_package(go, path);
    go_object *object = package ? go_member(go->checker, package, go_name_of(go, name)) : NULL;
    if (is_plain_type(go->checker, object))
        return object;
    if (package)
        tp_error(go->ctx, TP_ERR_INPUT, TP_NO_POS, "package %s defines no type %s", path, name);
    return NULL;
}

const tp_type *tp_go_package_type(tp_go *go, const char *path, const char *name) {
    GO_ENTER(go, NULL);
    go_object *object = tp_go_require_type(go, path, name);
    return object ? tp_go_lower_fully(go, go_resolve(go->checker, object), object->pos) : NULL;
}

tp_status tp_go_attach_methods(tp_go *go, const tp_type *named) {
    GO_ENTER_STATUS(go);
    go_checker *c = go->checker;
    go_type *type = named ? tp_go_table_get(&c->origins, named, NULL) : NULL;
    if (!type)
        return tp_error(go->ctx, TP_ERR_USAGE, TP_NO_POS, "not a named type from these packages");
    TP_SCRATCH(scratch, &go->ctx->heap);
    TP_VEC(tp_method) methods = {};
    for (go_object *method = type->object->methods; method; method = method->link) {
        const tp_type *func = tp_go_lower_fully(
            go, tp_go_apply(c, type->object, type->parts, go_resolve(c, method)), method->pos);
        if (!func)
            return tp_go_status(go);
        TP_PUSH(&scratch, &methods, {method->name->text, func, NULL, method->pointer_receiver});
    }
    return methods.count ? tp_type_set_methods(go->ctx, named, methods.at, methods.count) : TP_OK;
}
