/* The initial value of a variable with a //go:embed directive. */
#include <stdlib.h>

#include "ir/go/build/build.h"
#include "ir/go/load/load.h"

/* The fields of embed.file. */
enum { FILE_NAME, FILE_DATA };

static tp_string read_embedded_file(go_program *p, const go_object *variable, const char *name) {
    const char *directory = tp_go_parent(p->go, variable->file->source->name);
    char *bytes;
    size_t length;
    if (tp_read_file(p->ctx, GO_FORMAT(p->go, "%s/%s", directory, name), INT32_MAX, &bytes,
                     &length) != TP_OK)
        tp_go_give_up(p->go);
    const tp_blob *blob = tp_module_blob(p->module, bytes, length);
    tp_heap_free(&p->ctx->heap, bytes);
    if (!blob)
        tp_go_give_up(p->go);
    return (tp_string){blob->bytes, length};
}

/* An embed.FS is sorted by directory and then by base name. A directory's name ends in a slash. */
static int compare_entries(const void *left, const void *right) {
    const char *names[] = {*(const char *const *)left, *(const char *const *)right};
    tp_string directories[2], bases[2];
    for (int i = 0; i < 2; i++) {
        size_t length = strlen(names[i]);
        length -= names[i][length - 1] == '/';
        const char *slash = memrchr(names[i], '/', length), *base = slash ? slash + 1 : names[i];
        directories[i] = slash ? (tp_string){names[i], slash - names[i]} : (tp_string){".", 1};
        bases[i] = (tp_string){base, names[i] + length - base};
    }
    for (const tp_string *pair = directories;; pair = bases) {
        bool is_shorter = pair[0].length < pair[1].length;
        int order = memcmp(pair[0].at, pair[1].at, pair[!is_shorter].length);
        order = order ? order : (pair[0].length > pair[1].length) - is_shorter;
        if (order || pair == bases)
            return order;
    }
}

/* The files and the directories above them, each once. */
static go_strings list_entries(go_program *p, go_strings names) {
    go_strings entries = {};
    tp_map seen = {};
    TP_EACH(name, names) {
        for (const char *end = *name; *end;) {
            end = strchrnul(end, '/');
            end += *end == '/';
            tp_map_entry *entry = tp_map_entry_for(&seen, p->arena, *name, end - *name);
            if (!entry->number++)
                TP_PUSH(p->arena, &entries, tp_arena_string(p->arena, *name, end - *name));
        }
    }
    qsort(entries.at, entries.count, sizeof *entries.at, compare_entries);
    return entries;
}

static go_image new_image(go_program *p, const go_image *owner, const char *suffix,
                          const tp_type *type) {
    const char *name = tp_arena_format(p->arena, "%s.%s", owner->global->name, suffix);
    return (go_image){p, .global = tp_goir_new_global(p, name, type)};
}

static void put_file_system(go_program *p, go_image *image, const go_object *variable,
                            go_strings entries) {
    go_type *slice = go_elem(go_under(p->c, variable->type)->parts[0]);
    const tp_type *file = tp_goir_lower(p, go_elem(slice), variable->pos);
    go_image files = new_image(p, image, "files", tp_type_array(p->ctx, file, entries.count));
    for (uint32_t i = 0; i < entries.count; i++) {
        tp_string name = {entries.at[i], strlen(entries.at[i])};
        int64_t offset = i * tp_size_of(file);
        tp_goir_put_string(&files, offset + tp_offset_of(file, FILE_NAME), name);
        if (name.at[name.length - 1] != '/')
            tp_goir_put_string(&files, offset + tp_offset_of(file, FILE_DATA),
                               read_embedded_file(p, variable, name.at));
    }
    tp_goir_seal_image(&files, true);
    go_image header = new_image(p, image, "slice", tp_goir_lower(p, slice, variable->pos));
    tp_goir_put_slice(&header, 0, files.global, entries.count);
    tp_goir_seal_image(&header, true);
    tp_goir_put_address(image, 0, header.global);
}

static void put_bytes(go_program *p, go_image *image, tp_string contents) {
    const tp_type *array =
        tp_type_array(p->ctx, tp_basic(p->ctx, TP_UINT8), (int64_t)contents.length);
    go_image bytes = new_image(p, image, "data", array);
    tp_global_set_data(bytes.global, contents.at, contents.length);
    tp_goir_put_slice(image, 0, bytes.global, (int64_t)contents.length);
}

void tp_goir_embed(go_program *p, const go_object *variable, tp_global *global) {
    go_strings directives = tp_go_find_directives(p->go, variable->file, "embed", variable->pos);
    if (!directives.count)
        return;
    go_strings names = tp_go_match_embeds(p->go, variable->file, directives, variable->pos);
    go_strings entries = list_entries(p, names);
    go_type *type = go_under(p->c, variable->type);
    const go_object *named = variable->type->kind == K_NAMED ? variable->type->object : NULL;
    bool is_one_file = true;
    TP_EACH(name, names)
        is_one_file &= !strcmp(*name, names.at[0]);
    go_image image = {p, .global = global};
    if (named && named->file && !strcmp(named->file->package->path, "embed")) {
        put_file_system(p, &image, variable, entries);
    } else if (is_one_file && type->kind == TP_STRING) {
        tp_goir_put_string(&image, 0, read_embedded_file(p, variable, names.at[0]));
    } else if (is_one_file && type->kind == TP_SLICE &&
               go_under(p->c, go_elem(type))->kind == TP_UINT8) {
        put_bytes(p, &image, read_embedded_file(p, variable, names.at[0]));
    } else {
        tp_error(p->ctx, TP_ERR_INPUT, (tp_pos){variable->pos},
                 "go:embed needs an embed.FS, or for one file a string or []byte");
        tp_go_give_up(p->go);
    }
    tp_goir_seal_image(&image, false);
}
