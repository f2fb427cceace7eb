/* Where a body's rows and lists are kept.
 *
 * A body grows in blocks of the heap. Once built, a small one is packed into a slab that it shares
 * with its neighbours, and the next body grows in the same blocks, which are still in cache. A
 * module of many functions thus takes little more memory than its values, and that in large pages.
 */
#include "ssa/core/ir.h"

enum {
    FIRST_SLAB = 16 << 10,
    HUGE_PAGE = 2 << 20,
    /* It holds two whole huge pages, and is below the 8 MiB from which jemalloc gives a freed block
     * straight back to the system, which would then have to clear it for the next module. */
    LARGEST_SLAB = (6 << 20) + 4096,
    LARGEST_PACKED = 4096 /* values */
};

/* It is freed with the last body in it, unless the module is still filling it. */
struct tp_slab {
    size_t users, used, size;
};

static bool is_packed(const tp_func *fn, const void *rows) {
    return fn->slab && (uintptr_t)rows - (uintptr_t)(fn->slab + 1) < fn->slab->size;
}

void *tp_rows_grow(tp_func *fn, void *rows, uint32_t *capacity, size_t size) {
    tp_heap *heap = &fn->ctx->heap;
    if (*capacity > UINT32_MAX / 2)
        tp_heap_fail(heap);
    uint32_t wanted = *capacity < 8 ? 16 : 2 * *capacity;
    rows = is_packed(fn, rows)
               ? memcpy(tp_heap_resize(heap, NULL, wanted, size), rows, *capacity * size)
               : tp_heap_resize(heap, rows, wanted, size);
    *capacity = wanted;
    return rows;
}

void tp_func_start_body(tp_func *fn) {
    tp_spare_rows *spare = &fn->module->spare;
    fn->nodes = spare->nodes;
    fn->blocks = spare->blocks;
    fn->node_capacity = spare->node_capacity;
    fn->block_capacity = spare->block_capacity;
    *spare = (tp_spare_rows){};
    tp_node_add(fn, TP_OP_INVALID, tp_basic(fn->ctx, TP_INVALID), NULL, 0, TP_NO_AUX, TP_NO_POS);
    tp_block blank = tp_block_add(fn);
    tp_block_of(fn, blank)->removed = true;
    tp_block_add(fn);
}

static void leave_slab(tp_heap *heap, struct tp_slab **slab) {
    if (*slab && !--(*slab)->users)
        tp_heap_free(heap, *slab);
    *slab = NULL;
}

void tp_func_drop_body(tp_func *fn) {
    tp_heap *heap = &fn->ctx->heap;
    tp_heap_free(heap, is_packed(fn, fn->nodes) ? NULL : fn->nodes);
    tp_heap_free(heap, is_packed(fn, fn->blocks) ? NULL : fn->blocks);
    leave_slab(heap, &fn->slab);
    tp_arena_clear(&fn->arena);
    fn->value_names.count = 0;
    fn->nodes = NULL;
    fn->blocks = NULL;
    fn->node_count = fn->node_capacity = fn->block_count = fn->block_capacity = 0;
}

static void free_spare_rows(tp_module *module) {
    tp_heap_free(&module->ctx->heap, module->spare.nodes);
    tp_heap_free(&module->ctx->heap, module->spare.blocks);
    module->spare = (tp_spare_rows){};
}

void tp_module_free_storage(tp_module *module) {
    free_spare_rows(module);
    leave_slab(&module->ctx->heap, &module->slab);
}

static char *take_from_slab(tp_module *module, size_t bytes) {
    struct tp_slab *slab = module->slab;
    if (!slab || slab->size - slab->used <= bytes) {
        size_t size = !slab                        ? FIRST_SLAB
                      : slab->size < HUGE_PAGE / 4 ? 6 * slab->size
                                                   : LARGEST_SLAB;
        bool is_paged = size == LARGEST_SLAB && bytes < HUGE_PAGE;
        size = size > bytes ? size : bytes + 1;
        slab = tp_heap_resize(&module->ctx->heap, NULL, 1, sizeof *slab + size);
        *slab = (struct tp_slab){.users = 1, .size = size};
        /* Only whole huge pages are used. The ends are never touched, and so take no memory. */
        if (is_paged) {
            slab->used = -(uintptr_t)(slab + 1) % HUGE_PAGE;
            slab->size -= (size - slab->used) % HUGE_PAGE;
        }
        leave_slab(&module->ctx->heap, &module->slab);
        module->slab = slab;
    }
    slab->users++;
    slab->used += bytes;
    return (char *)(slab + 1) + slab->used - bytes;
}

static uint32_t get_succ_capacity(const tp_block_data *data) {
    return data->succ_count > 2 ? data->succ_count : 2;
}

/* Leaves room for the few values and blocks that most passes add. */
void tp_func_pack_from(tp_func *fn, const tp_func *from) {
    uint32_t node_room = from->node_count + from->node_count / 8 + 2,
             block_room = from->block_count + 1;
    size_t arg_count = 0, edge_count = 0;
    for (uint32_t i = 0; i < from->block_count; i++)
        edge_count += from->blocks[i].preds.count + get_succ_capacity(&from->blocks[i]);
    for (uint32_t i = 0; i < from->node_count; i++)
        arg_count += from->nodes[i].arg_count;
    tp_node *nodes = (tp_node *)take_from_slab(
        fn->module, node_room * sizeof(tp_node) + block_room * sizeof(tp_block_data) +
                        edge_count * sizeof(tp_edge) +
                        (arg_count + arg_count % 2 + 2) * sizeof(tp_value));
    tp_block_data *blocks = (tp_block_data *)(nodes + node_room);
    tp_edge *edges = (tp_edge *)(blocks + block_room);
    tp_value *args = (tp_value *)(edges + edge_count);
    memcpy(nodes, from->nodes, from->node_count * sizeof *nodes);
    for (tp_node *node = nodes, *end = nodes + from->node_count; node < end; node++) {
        const tp_value *old_args = node->args;
        uint32_t count = node->arg_count;
        node->args = memcpy(args, old_args, 2 * sizeof *args);
        for (uint32_t k = 2; k < count; k++)
            args[k] = old_args[k];
        args += count;
    }
    for (uint32_t i = 0; i < from->block_count; i++) {
        blocks[i] = from->blocks[i];
        uint32_t succ_capacity = get_succ_capacity(&blocks[i]);
        blocks[i].succs = memcpy(edges, blocks[i].succs, succ_capacity * sizeof *edges);
        edges += succ_capacity;
        blocks[i].preds.at = edges;
        blocks[i].preds.capacity = blocks[i].preds.count;
        TP_EACH(pred, from->blocks[i].preds)
            *edges++ = *pred;
    }
    fn->slab = fn->module->slab;
    fn->nodes = nodes;
    fn->blocks = blocks;
    fn->node_count = from->node_count;
    fn->block_count = from->block_count;
    fn->node_capacity = node_room;
    fn->block_capacity = block_room;
}

void tp_func_pack(tp_func *fn) {
    if (fn->node_count > LARGEST_PACKED || fn->slab)
        return;
    tp_spare_rows old = {fn->nodes, fn->blocks, fn->node_capacity, fn->block_capacity};
    tp_func_pack_from(fn, fn);
    tp_arena_clear(&fn->arena);
    free_spare_rows(fn->module);
    fn->module->spare = old;
}

void tp_func_prefetch(const tp_func *fn) {
    if (fn->node_count < 2 || fn->node_count > LARGEST_PACKED || !is_packed(fn, fn->nodes))
        return;
    const char *lists = (const char *)fn->nodes[fn->node_count - 1].args;
    const char *end = is_packed(fn, lists) ? lists : (const char *)(fn->nodes + fn->node_count);
    for (const char *line = (const char *)fn->nodes; line < end; line += 64)
        __builtin_prefetch(line);
}
