/* Modules: their functions, and the attributes and bytes that those share. */
#include "ssa/core/ir.h"

/* Larger blobs are weights. Hashing and keying them would cost more than sharing could save. */
enum { LARGEST_SHARED_BLOB = 4096 };

tp_module *tp_module_new(tp_context *ctx) {
    TP_GUARD(ctx, NULL);
    tp_module *module = tp_heap_alloc(&ctx->heap, 1, sizeof *module);
    module->ctx = ctx;
    module->arena.heap = &ctx->heap;
    return module;
}

void tp_module_free(tp_module *module) {
    if (!module)
        return;
    TP_EACH(fn, module->funcs)
        tp_func_drop_body(*fn);
    TP_EACH(bytes, module->adopted)
        tp_heap_free(&module->ctx->heap, *bytes);
    tp_module_free_storage(module);
    tp_arena_clear(&module->arena);
    tp_heap_free(&module->ctx->heap, module);
}

tp_context *tp_module_context(const tp_module *module) {
    return module->ctx;
}

const tp_attrs *tp_module_attrs(tp_module *module, const tp_attrs *attrs) {
    TP_GUARD(module->ctx, NULL);
    TP_TEXT(key, &module->ctx->heap);
    tp_text_bytes(&key, &attrs->func, sizeof attrs->func);
    for (int i = 0; i < TP_MAX_LISTS; i++) {
        tp_text_bytes(&key, &attrs->lists[i].count, sizeof attrs->lists[i].count);
        tp_text_bytes(&key, attrs->lists[i].at, attrs->lists[i].count * sizeof(int64_t));
    }
    tp_map_entry *entry = tp_map_entry_for(&module->attrs, &module->arena, key.at, key.length);
    if (!entry->pointer) {
        tp_attrs *kept = TP_COPY(&module->arena, attrs, 1);
        for (int i = 0; i < TP_MAX_LISTS; i++)
            kept->lists[i].at = TP_COPY(&module->arena, attrs->lists[i].at, attrs->lists[i].count);
        entry->pointer = kept;
    }
    return entry->pointer;
}

static tp_blob *new_blob(tp_module *module, const void *bytes, size_t size) {
    tp_blob blob = {bytes, size};
    return TP_COPY(&module->arena, &blob, 1);
}

const tp_blob *tp_module_blob(tp_module *module, const void *bytes, size_t size) {
    TP_GUARD(module->ctx, NULL);
    if (size > LARGEST_SHARED_BLOB)
        return new_blob(module, tp_arena_copy(&module->arena, bytes, size, 1), size);
    tp_map_entry *entry = tp_map_entry_for(&module->blobs, &module->arena, bytes, size);
    if (!entry->pointer)
        entry->pointer = new_blob(module, entry->key, size);
    return entry->pointer;
}

const tp_blob *tp_module_adopt_blob(tp_module *module, void *bytes, size_t size) {
    if (size <= LARGEST_SHARED_BLOB) {
        const tp_blob *shared = tp_module_blob(module, bytes, size);
        tp_heap_free(&module->ctx->heap, bytes);
        return shared;
    }
    TP_PUSH(&module->arena, &module->adopted, bytes);
    return new_blob(module, bytes, size);
}

size_t tp_module_func_count(const tp_module *module) {
    return module->funcs.count;
}

tp_func *tp_module_func_at(const tp_module *module, size_t index) {
    return index < module->funcs.count ? module->funcs.at[index] : NULL;
}

tp_func *tp_module_find(const tp_module *module, const char *name) {
    return tp_map_get(&module->names, name, strlen(name));
}

static const tp_param *copy_params(tp_module *module, const tp_param *params, size_t count) {
    tp_param *copy = TP_COPY(&module->arena, params, count);
    for (size_t i = 0; i < count; i++)
        if (copy[i].name)
            copy[i].name = tp_arena_string(&module->arena, copy[i].name, strlen(copy[i].name));
    return copy;
}

static bool all_storable(const tp_param *params, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!params[i].type || tp_kind_of(params[i].type) >= TP_MEM)
            return false;
    return true;
}

static const char *signature_fault(tp_signature signature) {
    if (!all_storable(signature.params, signature.param_count) ||
        !all_storable(signature.results, signature.result_count))
        return "a parameter or result has no type that can be stored";
    for (size_t i = 0; i < signature.param_count; i++) {
        uint32_t result = signature.params[i].donated_to;
        if (!result)
            continue;
        if (result > signature.result_count ||
            !tp_same(signature.params[i].type, signature.results[result - 1].type))
            return "a parameter is donated to no result of its type";
        for (size_t j = 0; j < i; j++)
            if (signature.params[j].donated_to == result)
                return "two parameters are donated to one result";
    }
    return NULL;
}

static const tp_type *call_type_of(tp_context *ctx, tp_signature signature) {
    TP_SCRATCH(scratch, &ctx->heap);
    const tp_type **members = TP_NEW(&scratch, const tp_type *, signature.result_count + 1);
    for (size_t i = 0; i < signature.result_count; i++)
        members[i] = signature.results[i].type;
    members[signature.result_count] = tp_basic(ctx, TP_MEM);
    return tp_type_results(ctx, members, signature.result_count + 1);
}

static void keep_signature(tp_func *fn, tp_signature signature) {
    signature.params = copy_params(fn->module, signature.params, signature.param_count);
    signature.results = copy_params(fn->module, signature.results, signature.result_count);
    fn->call_type = call_type_of(fn->ctx, signature);
    fn->signature = signature;
}

void tp_func_set_signature(tp_func *fn, tp_signature signature) {
    const char *fault = signature_fault(signature);
    if (fault)
        tp_error(fn->ctx, TP_ERR_USAGE, fn->pos, "cannot change function %s: %s", fn->name, fault);
    else
        keep_signature(fn, signature);
}

tp_func *tp_func_new(tp_module *module, const char *name, tp_signature signature) {
    if (!module)
        return NULL;
    tp_context *ctx = module->ctx;
    TP_GUARD(ctx, NULL);
    tp_map_entry *entry = tp_map_entry_for(&module->names, &module->arena, name, strlen(name));
    const char *fault = entry->pointer ? "the name is taken" : signature_fault(signature);
    if (fault) {
        tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "cannot add function %s: %s", name, fault);
        return NULL;
    }
    tp_func *fn = TP_NEW(&module->arena, tp_func, 1);
    *fn = (tp_func){.ctx = ctx,
                    .module = module,
                    .name = entry->key,
                    .index = module->funcs.count,
                    .arena.heap = &ctx->heap};
    keep_signature(fn, signature);
    TP_PUSH(&module->arena, &module->funcs, fn);
    return entry->pointer = fn;
}

tp_func *tp_func_new_private(tp_module *module, const char *stem, tp_signature signature) {
    TP_TEXT(name, &module->ctx->heap);
    tp_text_add(&name, stem);
    for (uint32_t n = module->funcs.count; tp_module_find(module, name.at); n++) {
        name.length = 0;
        tp_text_format(&name, "%s.%u", stem, n);
    }
    tp_func *fn = tp_func_new(module, name.at, signature);
    if (fn)
        fn->flags |= TP_FUNC_PRIVATE;
    return fn;
}

void tp_func_delete(tp_func *fn) {
    tp_module *module = fn->module;
    tp_map_find(&module->names, fn->name, strlen(fn->name))->pointer = NULL;
    module->funcs.count--;
    for (uint32_t i = fn->index; i < module->funcs.count; i++) {
        module->funcs.at[i] = module->funcs.at[i + 1];
        module->funcs.at[i]->index = i;
    }
    tp_func_drop_body(fn);
}

void tp_module_keep_funcs(tp_module *module, const bool *keep) {
    uint32_t kept = 0;
    TP_EACH(each, module->funcs) {
        tp_func *fn = *each;
        if (keep[fn->index]) {
            fn->index = kept;
            module->funcs.at[kept++] = fn;
        } else {
            tp_map_find(&module->names, fn->name, strlen(fn->name))->pointer = NULL;
            tp_func_drop_body(fn);
        }
    }
    module->funcs.count = kept;
}

tp_module *tp_func_module(const tp_func *fn) {
    return fn->module;
}

const char *tp_func_name(const tp_func *fn) {
    return fn->name;
}

tp_signature tp_func_signature(const tp_func *fn) {
    return fn->signature;
}

void tp_func_set_results(tp_func *fn, const tp_param *results, size_t count) {
    fn->signature.results = copy_params(fn->module, results, count);
    fn->signature.result_count = count;
    fn->call_type = call_type_of(fn->ctx, fn->signature);
}

const tp_type *tp_return_type(const tp_func *fn) {
    return fn->flags & TP_FUNC_BUFFERS ? call_type_of(fn->ctx, (tp_signature){}) : fn->call_type;
}

void tp_func_set_inlining(tp_func *fn, tp_inlining inlining) {
    if (!fn)
        return;
    fn->flags &= ~(TP_FUNC_NO_INLINE | TP_FUNC_ALWAYS_INLINE);
    if (inlining != TP_INLINE_AUTO)
        fn->flags |= inlining == TP_INLINE_NEVER ? TP_FUNC_NO_INLINE : TP_FUNC_ALWAYS_INLINE;
}

void tp_func_make_private(tp_func *fn) {
    if (fn)
        fn->flags |= TP_FUNC_PRIVATE;
}
