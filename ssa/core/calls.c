/* The call graph, ordered by Tarjan's search for strongly connected components. */
#include "ssa/core/calls.h"

typedef struct visit {
    uint32_t number, low; /* the number is UINT32_MAX once its component is done */
    uint32_t next_callee;
    tp_func *parent;
} visit;

static void find_uses(const tp_module *module, tp_call_node *nodes, tp_arena *arena) {
    TP_EACH(global, module->globals)
        TP_EACH(reloc, (*global)->relocs)
            if (reloc->op == TP_OP_FUNC_ADDR)
                nodes[reloc->target.func->index].has_address = true;
    TP_EACH(fn, module->funcs) {
        TP_EACH_NODE(value, *fn) {
            const tp_node *node = tp_node_of(*fn, value);
            tp_func *callee = tp_callee_of(node);
            if (!callee)
                continue;
            tp_call_node *used = &nodes[callee->index];
            if (node->op == TP_OP_FUNC_ADDR) {
                used->has_address = true;
                continue;
            }
            used->call_count += node->op == TP_OP_CALL;
            used->is_applied |= node->op != TP_OP_CALL;
            used->is_recursive |= callee == *fn;
            TP_PUSH(arena, &nodes[(*fn)->index].callees, callee);
        }
    }
}

tp_call_graph tp_call_graph_new(const tp_module *module, tp_arena *arena) {
    uint32_t count = module->funcs.count, numbered = 0, depth = 0;
    tp_call_graph graph = {TP_NEW(arena, tp_call_node, count), TP_NEW(arena, tp_func *, count), 0};
    find_uses(module, graph.nodes, arena);
    visit *visits = TP_NEW(arena, visit, count);
    tp_func **stack = TP_NEW(arena, tp_func *, count);
    TP_EACH(root, module->funcs) {
        for (tp_func *fn = visits[(*root)->index].number ? NULL : *root; fn;) {
            visit *at = &visits[fn->index];
            if (!at->number) {
                at->number = at->low = ++numbered;
                stack[depth++] = fn;
            }
            if (at->next_callee < graph.nodes[fn->index].callees.count) {
                tp_func *callee = graph.nodes[fn->index].callees.at[at->next_callee++];
                visit *below = &visits[callee->index];
                if (!below->number) {
                    below->parent = fn;
                    fn = callee;
                } else if (below->number < at->low) {
                    at->low = below->number;
                }
                continue;
            }
            bool is_cycle = stack[depth - 1] != fn;
            if (at->low == at->number) {
                while (at->number != UINT32_MAX) {
                    tp_func *member = graph.order[graph.count++] = stack[--depth];
                    visits[member->index].number = UINT32_MAX;
                    graph.nodes[member->index].is_recursive |= is_cycle;
                }
            } else if (at->low < visits[at->parent->index].low) {
                visits[at->parent->index].low = at->low;
            }
            fn = at->parent;
        }
    }
    return graph;
}

bool tp_remove_unused_funcs(tp_module *module) {
    TP_SCRATCH(scratch, &module->ctx->heap);
    bool *keep = TP_NEW(&scratch, bool, module->funcs.count);
    TP_VEC(tp_func *) work = {};
    TP_EACH(fn, module->funcs)
        if (!((*fn)->flags & TP_FUNC_PRIVATE))
            TP_PUSH(&scratch, &work, *fn);
    if (work.count == module->funcs.count)
        return false;
    TP_EACH(global, module->globals)
        TP_EACH(reloc, (*global)->relocs)
            if (reloc->op == TP_OP_FUNC_ADDR)
                TP_PUSH(&scratch, &work, reloc->target.func);
    uint32_t dropped = module->funcs.count;
    while (work.count) {
        const tp_func *fn = work.at[--work.count];
        if (keep[fn->index])
            continue;
        keep[fn->index] = true;
        dropped--;
        TP_EACH_NODE(value, fn) {
            tp_func *callee = tp_callee_of(tp_node_of(fn, value));
            if (callee && !keep[callee->index])
                TP_PUSH(&scratch, &work, callee);
        }
    }
    tp_module_keep_funcs(module, keep);
    return dropped;
}
