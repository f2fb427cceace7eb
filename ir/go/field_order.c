/* Reordering the fields of a struct in its source file, where that changes no program's meaning. */
#include "ir/go/query.h"
#include "types/base/unicode.h"

/* A field declaration with its comments. It declares `count` fields, from index `first`. */
typedef struct chunk {
    const char *start, *end;
    size_t first, count;
} chunk;

typedef TP_VEC(chunk) chunks;

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t\r\n");
}

static bool imports(const go_package *package, const char *path) {
    TP_EACH(file, package->files)
        TP_EACH(import, (*file)->imports)
            if ((*import)->imported && !strcmp((*import)->imported->path, path))
                return true;
    return false;
}

/* Errs towards yes: `T{` followed by anything but `}` or `field:`, and any list of T. */
static bool may_have_unkeyed_literal(const char *text, const char *name) {
    const char *end = strchr(text, '\0');
    for (const char *at = text; at < end;) {
        size_t length = tp_identifier_length(at, end);
        bool is_element = at - text >= 2 && at[-1 - (at[-1] == '*')] == ']';
        if (length == strlen(name) && !memcmp(at, name, length) && at[length] == '{') {
            const char *first = skip_spaces(at + length + 1);
            size_t key = tp_identifier_length(first, end);
            if (*first != '}' && (is_element || !key || *skip_spaces(first + key) != ':'))
                return true;
        }
        at += length ? length : 1;
    }
    return false;
}

/* Tests, and files for other targets, are not type-checked. */
static const char *search_excluded_files(tp_go *go, const go_package *package, const char *name) {
    go_strings files = tp_go_list_directory(go, package->directory, GO_LIST_ALL);
    TP_EACH(file, files) {
        const char *path = tp_arena_format(&go->arena, "%s/%s", package->directory, *file);
        const char *extension = strrchr(*file, '.');
        bool is_excluded = extension && !strcmp(extension, ".go");
        TP_EACH(loaded, package->files) {
            const char *slash = strrchr((*loaded)->source->name, '/');
            is_excluded &= strcmp(slash ? slash + 1 : (*loaded)->source->name, *file) != 0;
        }
        char *text = NULL;
        if (is_excluded && tp_read_file(go->ctx, path, INT32_MAX, &text, &(size_t){}) != TP_OK)
            tp_go_give_up(go);
        bool is_found = text && may_have_unkeyed_literal(text, name);
        tp_heap_free(&go->ctx->heap, text);
        if (is_found)
            return tp_arena_format(&go->arena, "%s may have an unkeyed literal of it", *file);
    }
    return NULL;
}

static const char *find_dependence(tp_go *go, go_object *object, const tp_type *type) {
    go_checker *c = go->checker;
    const go_package *package = object->file->package;
    const char *text = object->file->source->text;
    const char *use = tp_go_table_get(&c->order_uses, go_under(c, object->type)->canonical, NULL);
    if (package->origin != GO_USER)
        return "it is outside the main module";
    if (object->declaration->x->kind != N_STRUCT_TYPE)
        return "its fields are declared by another type";
    if (package->uses_cgo || tp_go_has_assembly(go, package))
        return "its package uses cgo or assembly";
    if (strstr(text, "// Code generated ") && strstr(text, " DO NOT EDIT."))
        return "its file is generated";
    for (size_t i = 0; i < tp_arity_of(type); i++)
        if (tp_labels_of(type)[i]->blank && tp_size_of(tp_member_of(type, i)))
            return "it has explicit padding";
    if (tp_arity_of(type) && imports(package, "sync/atomic") &&
        tp_is(tp_member_of(type, 0), TP_KIND_BIT(TP_INT64) | TP_KIND_BIT(TP_UINT64)))
        return "its first field may be aligned for atomic operations on 32-bit targets";
    if (imports(package, "encoding/binary") && !tp_ptrdata_of(type))
        return "encoding/binary may serialize it in field order";
    return use || !package->directory ? use
                                      : search_excluded_files(go, package, object->name->text);
}

/* Moves past the comments that start on this line. */
static const char *skip_trailing_comments(const char *end) {
    for (;;) {
        const char *next = end + strspn(end, " \t");
        if (!strncmp(next, "//", 2))
            return next + strcspn(next, "\r\n");
        if (strncmp(next, "/*", 2) != 0)
            return end;
        end = strstr(next + 2, "*/") + 2;
    }
}

static chunks split_fields(tp_go *go, const tp_source *source, const go_node *type) {
    const char *text = source->text;
    const char *cursor =
        skip_trailing_comments(strchr(text + (type->start - source->first_pos), '{') + 1);
    chunks all = {};
    size_t index = 0;
    const go_node *previous_type = NULL;
    GO_EACH(field, type->list) {
        if (field->x != previous_type) {
            const char *start = cursor + strspn(cursor, " \t\r\n;");
            uint32_t end = (field->tag ? field->tag : field->x)->end;
            cursor = skip_trailing_comments(text + (end - source->first_pos));
            TP_PUSH(&go->arena, &all, {start, cursor, index, 0});
        }
        previous_type = field->x;
        all.at[all.count - 1].count++;
        index++;
    }
    return all;
}

/* Permutes the chunks and keeps what separates them, so the text keeps its length. False if that
 * would split a declaration, or leave code after a line comment. */
static bool permute_chunks(const chunks *all, const size_t *order, tp_text *out) {
    size_t next = 0;
    TP_EACH(slot, *all) {
        const chunk *moved = NULL;
        TP_EACH(candidate, *all)
            moved = candidate->first == order[next] ? candidate : moved;
        if (!moved)
            return false;
        for (size_t i = 0; i < moved->count; i++)
            if (order[next++] != moved->first + i)
                return false;
        size_t length = (size_t)(moved->end - moved->start);
        if (memmem(moved->start, length, "//", 2) &&
            !strchr("\r\n", slot->end[strspn(slot->end, " \t")]))
            return false;
        tp_text_bytes(out, moved->start, length);
        if (slot + 1 != all->at + all->count)
            tp_text_bytes(out, slot->end, (size_t)(slot[1].start - slot->end));
    }
    return true;
}

/* Other structs of the file may have been rewritten already, and have kept their positions. */
static void replace_in_file(tp_go *go, const tp_source *source, const char *old,
                            const tp_text *replacement) {
    char *bytes;
    size_t size;
    if (tp_read_file(go->ctx, source->name, INT32_MAX, &bytes, &size) != TP_OK)
        return;
    size_t offset =
        (size_t)(tp_after_byte_order_mark(bytes) - bytes) + (size_t)(old - source->text);
    if (offset + replacement->length > size ||
        memcmp(bytes + offset, old, replacement->length) != 0) {
        tp_error(go->ctx, TP_ERR_SYSTEM, TP_NO_POS, "%s has changed since it was read",
                 source->name);
    } else {
        memcpy(bytes + offset, replacement->at, replacement->length);
        tp_write_file(go->ctx, source->name, bytes, size);
    }
    tp_heap_free(&go->ctx->heap, bytes);
}

static bool is_permutation(tp_go *go, const size_t *order, size_t count) {
    bool *seen = TP_NEW(&go->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        if (order[i] >= count || seen[order[i]])
            return false;
        seen[order[i]] = true;
    }
    return count;
}

tp_status tp_go_check_bodies(tp_go *go, const char *path) {
    GO_ENTER_STATUS(go);
    go_package *package = tp_go_require_package(go, path);
    if (package)
        tp_go_check_package(go->checker, package);
    return tp_go_status(go);
}

tp_status tp_go_reorder_fields(tp_go *go, const char *package, const char *name,
                               const size_t *order, const char **unsupported_reason) {
    *unsupported_reason = NULL;
    TP_TRY(tp_go_check_bodies(go, package));
    GO_ENTER_STATUS(go);
    go_object *object = tp_go_require_type(go, package, name);
    const tp_type *type = object ? tp_go_lower_fully(go, object->type, object->pos) : NULL;
    if (!type)
        return tp_go_status(go);
    if (tp_kind_of(type) != TP_STRUCT || !is_permutation(go, order, tp_arity_of(type)))
        return tp_error(go->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "`order` is not a permutation of the fields of %s", name);
    if ((*unsupported_reason = find_dependence(go, object, type)))
        return TP_OK;
    TP_TEXT(replacement, &go->ctx->heap);
    chunks all = split_fields(go, object->file->source, object->declaration->x);
    if (permute_chunks(&all, order, &replacement))
        replace_in_file(go, object->file->source, all.at[0].start, &replacement);
    else
        *unsupported_reason = "its fields share lines";
    return tp_go_status(go);
}
