/* The life of the front end's state, its tables, and the way out of deep recursion. */
#include <pthread.h>
#include <stdlib.h>

#include "ir/go/check/check.h"
#include "ir/go/load/load.h"

static struct go_table_slot *slot_for(const go_table *table, const void *first,
                                      const void *second) {
    uint64_t hash = ((uintptr_t)first * 31 + (uintptr_t)second) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = hash >> 32;; at++) {
        struct go_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->first || (slot->first == first && slot->second == second))
            return slot;
    }
}

void *tp_go_table_get(const go_table *table, const void *first, const void *second) {
    return table->count ? slot_for(table, first, second)->value : NULL;
}

void **tp_go_table_at(tp_go *go, go_table *table, const void *first, const void *second) {
    if (3 * table->count >= 2 * table->capacity) {
        go_table grown = {.count = table->count,
                          .capacity = table->capacity ? 2 * table->capacity : 64};
        grown.slots = tp_heap_alloc(&go->ctx->heap, grown.capacity, sizeof *grown.slots);
        for (size_t i = 0; i < table->capacity; i++)
            if (table->slots[i].first)
                *slot_for(&grown, table->slots[i].first, table->slots[i].second) = table->slots[i];
        tp_go_table_free(go, table);
        *table = grown;
    }
    struct go_table_slot *slot = slot_for(table, first, second);
    table->count += !slot->first;
    slot->first = first, slot->second = second;
    return &slot->value;
}

void tp_go_table_free(tp_go *go, go_table *table) {
    tp_heap_free(&go->ctx->heap, table->slots);
    *table = (go_table){};
}

/* Leaves a reserve for what does not check: the type library's recursion, and formatting. */
static void find_stack_floor(tp_go *go) {
    enum { RESERVE = 512 << 10, MOST = 64 << 20 };
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (go->stack_floor && pthread_equal(go->thread, pthread_self()))
        return;
    void *low = NULL;
    size_t size = 0;
    pthread_attr_t attributes;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t room = here - (uintptr_t)low < size ? here - (uintptr_t)low : RESERVE;
    room = room < MOST ? room : MOST;
    go->stack_floor = here - (room > 2 * RESERVE ? room - RESERVE : room / 2);
    go->thread = pthread_self();
}

void tp_go_enter(tp_go *go, jmp_buf *escape) {
    go->escape = escape;
    go->reports_before = go->ctx->reports.count;
    go->nodes = &go->arena;
    go->instances = 0;
    find_stack_floor(go);
}

tp_status tp_go_status(tp_go *go) {
    tp_go_sort_reports(go->ctx, go->reports_before);
    return tp_status_since(go->ctx, go->reports_before);
}

void tp_go_give_up(tp_go *go) {
    go_checker *c = go->checker;
    c->place = (go_place){};
    tp_go_close_scope(c, 0);
    c->tasks.count = c->unused.count = c->undefined.count = 0;
    tp_go_status(go);
    _longjmp(*go->escape, 1);
}

void tp_go_too_deep(tp_go *go, uint32_t pos) {
    tp_error(go->ctx, TP_ERR_LIMIT, (tp_pos){pos}, "nested too deeply");
    tp_go_give_up(go);
}

void tp_go_count_instance(tp_go *go, uint32_t pos) {
    constexpr uint32_t most = 100'000;
    if (++go->instances <= most)
        return;
    tp_error(go->ctx, TP_ERR_LIMIT, (tp_pos){pos},
             "generic types and functions have more than %u instances", most);
    tp_go_give_up(go);
}

static void finalize(tp_finalizer *finalizer) {
    tp_go *go = (tp_go *)((char *)finalizer - offsetof(tp_go, finalizer));
    if (go->checker)
        tp_go_checker_free(go->checker);
}

static const char *copy_or(tp_go *go, const char *text, const char *fallback) {
    return text ? tp_arena_string(&go->arena, text, strlen(text)) : fallback;
}

tp_go *tp_go_new(tp_context *ctx, const tp_go_options *options) {
    TP_GUARD(ctx, NULL);
    tp_go_options given = options ? *options : (tp_go_options){};
    if (given.os && !tp_go_known_os(given.os)) {
        tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "unknown operating system %s", given.os);
        return NULL;
    }
    tp_go *go = tp_heap_alloc(&ctx->heap, 1, sizeof *go);
    *go = (tp_go){.ctx = ctx,
                  .arena.heap = &ctx->heap,
                  .nodes = &go->arena,
                  .arch = tp_universe_arch(ctx->universe)};
    tp_finalizer_add(ctx, &go->finalizer, finalize);
    go->os = copy_or(go, given.os, strcmp(go->arch->name, "wasm") ? "linux" : "wasip1");
    go->tags = copy_or(go, given.tags, NULL);
    go->goroot = copy_or(go, given.goroot, NULL);
    go->pattern_base = go->directory = copy_or(go, given.folder, ".");
    go->blank = go_name_of(go, "_");
    tp_go_add_keywords(go);
    tp_go_checker_new(go);
    return go;
}

void tp_go_search_as(tp_go *go, const tp_go *model) {
    TP_GUARD(go->ctx);
    go->goroot = copy_or(go, model->goroot, NULL);
    go->directory = copy_or(go, model->directory, NULL);
}

void tp_go_free(tp_go *go) {
    if (!go)
        return;
    tp_finalizer_remove(go->ctx, &go->finalizer);
    finalize(&go->finalizer);
    tp_heap_free(&go->ctx->heap, go->names);
    tp_arena_clear(&go->arena);
    tp_heap_free(&go->ctx->heap, go);
}
