/* A pass that counts how often each edge of a branch is taken. */
#include <tupelo/edit.h>

#include "run_pass.h"

enum { MAX_EDGES = 1024 };

typedef struct profile {
    struct edge {
        tp_block from, to;
        int64_t count;
    } edges[MAX_EDGES];
    size_t edge_count;
} profile;

static tp_status add_counters(void *state, tp_func *fn) {
    profile *p = state;
    tp_context *ctx = tp_module_context(tp_func_module(fn));
    const tp_type *word = tp_type_basic(ctx, TP_INT64);
    size_t block_limit = tp_func_block_limit(fn);
    tp_builder *b = tp_builder_edit(fn);
    for (tp_block block = {1}; block.id < block_limit; block.id++) {
        size_t count = tp_block_get(fn, block).successor_count;
        for (size_t i = 0; count > 1 && i < count && p->edge_count < MAX_EDGES; i++) {
            struct edge *edge = &p->edges[p->edge_count++];
            *edge = (struct edge){block, tp_block_get_successor(fn, block, i), 0};
            tp_builder_insert_at_end(b, tp_block_split_edge(fn, block, i));
            tp_value address = tp_build_int(b, word, (intptr_t)&edge->count);
            tp_value counter = tp_build_bitcast(b, tp_type_pointer(ctx, word), address);
            tp_value old = tp_build_load(b, word, counter);
            tp_build_store(b, counter,
                           tp_build_binary(b, TP_OP_ADD, old, tp_build_int(b, word, 1)));
        }
    }
    return tp_builder_finish(b);
}

int main(int argc, char **argv) {
    static profile p;
    int status = run_pass(argc, argv, (tp_user_pass){"profile", "sccp", add_counters, &p});
    for (const struct edge *edge = p.edges; edge < p.edges + p.edge_count; edge++)
        printf("b%u -> b%u: %lld\n", edge->from.id, edge->to.id, (long long)edge->count);
    return status;
}
