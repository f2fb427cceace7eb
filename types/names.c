/* Packages and labels. */
#include "types/base/unicode.h"
#include "types/store.h"

static tp_string keep(tp_universe *universe, tp_string text) {
    return (tp_string){tp_arena_string(&universe->arena, text.at, text.length), text.length};
}

static tp_string string_of(const char *text) {
    return (tp_string){text, strlen(text)};
}

static bool is_identifier(tp_string name) {
    return name.length && tp_identifier_length(name.at, name.at + name.length) == name.length;
}

typedef struct package_request {
    tp_string key, path, name, prefix;
    uint32_t edition;
    bool claim, make_local;
} package_request;

static void *find_package(tp_universe *universe, void *argument) {
    package_request *request = argument;
    tp_map_entry *entry = tp_map_entry_for(&universe->packages, &universe->arena, request->key.at,
                                           request->key.length);
    if (!entry->pointer) {
        const tp_package *local = universe->local;
        tp_package made = {keep(universe, request->path),
                           keep(universe, request->name),
                           keep(universe, request->prefix),
                           (uint32_t)tp_hash_bytes(request->key.at, request->key.length),
                           request->edition,
                           .local = local && !strcmp(local->path.at, request->path.at),
                           .is_shape = !strcmp(request->path.at, TP_SHAPE_PACKAGE)};
        entry->pointer = TP_COPY(&universe->arena, &made, 1);
    }
    tp_package *package = entry->pointer;
    if (request->claim)
        request->edition = package->claims++;
    if (request->make_local) {
        if (universe->local)
            ((tp_package *)universe->local)->local = false;
        package->local = true;
        universe->local = package;
        universe->exported.prefix = package->prefix;
    }
    return package;
}

/* Symbol names escape what the linker cannot take, and the dots of the path's last element. */
static void add_prefix(tp_text *out, const char *path, const char *last_element) {
    for (const char *at = path; *at; at++) {
        unsigned char c = (unsigned char)*at;
        if (c <= ' ' || c == '%' || c == '"' || c >= 0x7F || (c == '.' && at >= last_element))
            tp_text_format(out, "%%%02x", c);
        else
            tp_text_char(out, *at);
    }
}

static const tp_package *request_package(tp_context *ctx, const char *path, const char *name,
                                         package_request *request) {
    TP_GUARD(ctx, NULL);
    if (!path || !*path || (name && !is_identifier(string_of(name)))) {
        tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                 "a package needs a path, and an identifier as its name");
        return NULL;
    }
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    TP_TEXT(key, &ctx->heap);
    TP_TEXT(prefix, &ctx->heap);
    tp_text_bytes(&key, &request->edition, sizeof request->edition);
    tp_text_add(&key, path);
    add_prefix(&prefix, path, strcmp(path, TP_SHAPE_PACKAGE) ? last : strchr(path, '\0'));
    request->key = (tp_string){key.at, key.length};
    request->path = string_of(path);
    request->prefix = (tp_string){prefix.at, prefix.length};
    request->name =
        name ? string_of(name) : (tp_string){last, tp_identifier_length(last, strchr(last, 0))};
    if (!request->name.length)
        request->name = string_of("_");
    return tp_with_universe(ctx, find_package, request);
}

const tp_package *tp_package_for(tp_context *ctx, const char *path, const char *name,
                                 uint32_t edition) {
    return request_package(ctx, path, name, &(package_request){.edition = edition});
}

const tp_package *tp_package_get(tp_context *ctx, const char *path, const char *name) {
    return tp_package_for(ctx, path, name, 0);
}

const tp_package *tp_package_new(tp_context *ctx, const char *path, const char *name) {
    package_request request = {.claim = true};
    const tp_package *first = request_package(ctx, path, name, &request);
    return first && request.edition ? tp_package_for(ctx, path, name, request.edition) : first;
}

tp_status tp_set_local_package(tp_context *ctx, const char *path, const char *name) {
    size_t before = ctx->reports.count;
    request_package(ctx, path, name, &(package_request){.make_local = true});
    return tp_status_since(ctx, before);
}

const char *tp_package_path(const tp_package *package) {
    return package->path.at;
}

const char *tp_package_name(const tp_package *package) {
    return package->name.at;
}

/* A label's key is this, then its name, then a zero byte and its tag. */
typedef struct label_key {
    const tp_package *package;
    uint64_t embedded;
} label_key;

typedef struct label_request {
    tp_string key;
    tp_label label;
} label_request;

static void *find_label(tp_universe *universe, void *argument) {
    label_request *request = argument;
    tp_map_entry *entry =
        tp_map_entry_for(&universe->labels, &universe->arena, request->key.at, request->key.length);
    if (!entry->pointer) {
        tp_label made = request->label;
        made.name.at = entry->key + sizeof(label_key);
        made.tag.at = made.name.at + made.name.length + 1;
        made.hash = tp_hash_mix(made.package->hash + made.embedded,
                                tp_hash_bytes(made.name.at, entry->length - sizeof(label_key)));
        if (made.tag.length)
            made.quoted_tag = keep(universe, made.quoted_tag);
        tp_label *label = entry->pointer = TP_COPY(&universe->arena, &made, 1);
        label->bare = label->bare ? label->bare : label;
    }
    return entry->pointer;
}

const tp_label *tp_label_for(tp_context *ctx, const tp_package *package, tp_string name,
                             tp_string tag, bool embedded) {
    tp_label label = {name, tag, .exported = tp_is_exported(name.at, name.length),
                      .embedded = embedded, .blank = name.length == 1 && *name.at == '_'};
    label.package = label.exported ? &ctx->universe->exported
                    : package      ? package
                                   : ctx->universe->local;
    if (embedded || tag.length)
        label.bare = (tp_label *)tp_label_for(ctx, package, name, (tp_string){}, false);
    TP_TEXT(key, &ctx->heap);
    TP_TEXT(quoted, &ctx->heap);
    tp_text_bytes(&key, &(label_key){label.package, embedded}, sizeof(label_key));
    tp_text_bytes(&key, name.at, name.length);
    tp_text_char(&key, '\0');
    tp_text_bytes(&key, tag.at, tag.length);
    if (tag.length)
        tp_text_quoted(&quoted, tag.at, tag.length);
    label.quoted_tag = (tp_string){quoted.at, quoted.length};
    return tp_with_universe(ctx, find_label, &(label_request){{key.at, key.length}, label});
}

const tp_label *tp_label_get(tp_context *ctx, const tp_package *package, const char *name,
                             const char *tag, size_t tag_length, bool embedded) {
    TP_GUARD(ctx, NULL);
    if (!name || !is_identifier(string_of(name))) {
        tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                 "the name of a field or method must be an identifier");
        return NULL;
    }
    return tp_label_for(ctx, package, string_of(name), (tp_string){tag, tag ? tag_length : 0},
                        embedded);
}

int tp_method_order(const tp_label *a, const tp_label *b) {
    if (a->exported != b->exported)
        return b->exported - a->exported;
    int order = *a->name.at != *b->name.at ? (uint8_t)*a->name.at - (uint8_t)*b->name.at
                                           : strcmp(a->name.at, b->name.at);
    if (order || a->package == b->package)
        return order;
    order = strcmp(a->package->path.at, b->package->path.at);
    return order ? order : a->package->edition < b->package->edition ? -1 : 1;
}
