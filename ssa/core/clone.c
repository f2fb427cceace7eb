#include "ssa/core/clone.h"

#include "ssa/core/names.h"

static void copy_body(tp_func *to, const tp_func *from) {
    to->flags |= from->flags;
    to->pos = from->pos;
    to->native = from->native;
    to->shared_bytes = from->shared_bytes;
    to->scratch_bytes = from->scratch_bytes;
    if (!tp_has_body(from))
        return;
    tp_func_pack_from(to, from);
    tp_copy_value_names(to, from, NULL);
    for (tp_node *node = to->nodes; node < to->nodes + to->node_count; node++)
        if (!node->block.id)
            *node = to->nodes[0];
}

tp_func *tp_func_duplicate(const tp_func *fn, const char *stem) {
    tp_func *copy = tp_func_new_private(fn->module, stem, fn->signature);
    if (copy)
        copy_body(copy, fn);
    return copy;
}

typedef struct cloner {
    tp_module *into;
    bool own_bytes, failed;
    tp_clone_boundary boundary;
    tp_arena *scratch;
    tp_func **funcs; /* the copies, by the originals' indexes */
    tp_global **globals;
    tp_map blobs;
    TP_VEC(tp_func *) new_funcs;
    TP_VEC(tp_global *) new_globals;
} cloner;

/* With `needs_body`, it is copied even if it lies beyond the boundary. */
static tp_func *func_for(cloner *c, const tp_func *fn, bool needs_body) {
    tp_func **copy = &c->funcs[fn->index];
    bool is_new = !*copy && !c->failed;
    if (is_new) {
        *copy = tp_func_new(c->into, fn->name, fn->signature);
        c->failed = !*copy;
    }
    if (!*copy || !(is_new || (needs_body && tp_has_body(fn) && !tp_has_body(*copy))))
        return *copy;
    (*copy)->flags |= TP_FUNC_PRIVATE;
    if (needs_body || !c->boundary.has_function ||
        !c->boundary.has_function(c->boundary.state, fn)) {
        copy_body(*copy, fn);
        TP_PUSH(c->scratch, &c->new_funcs, *copy);
    }
    return *copy;
}

static const tp_blob *blob_for(cloner *c, const tp_blob *blob) {
    if (!blob || !c->own_bytes)
        return blob;
    tp_map_entry *entry = tp_map_entry_for(&c->blobs, c->scratch, &blob, sizeof blob);
    if (!entry->pointer)
        entry->pointer = (void *)tp_module_blob(c->into, blob->bytes, blob->size);
    return entry->pointer;
}

static tp_global *global_for(cloner *c, const tp_global *global) {
    tp_global **copy = &c->globals[global->index];
    if (!*copy && !c->failed) {
        bool is_external =
            c->boundary.has_global && c->boundary.has_global(c->boundary.state, global);
        *copy =
            tp_global_new(c->into, global->name, global->type, global->read_only && !is_external);
        c->failed = !*copy;
        if (*copy && !is_external) {
            (*copy)->data = blob_for(c, global->data);
            TP_EACH(reloc, global->relocs)
                TP_PUSH(&c->into->arena, &(*copy)->relocs, *reloc);
            TP_PUSH(c->scratch, &c->new_globals, *copy);
        }
    }
    return *copy;
}

static void move_aux(cloner *c, tp_op op, tp_aux *aux) {
    switch (tp_ops[op].aux) {
    case TP_AUX_FUNC:
        aux->func = func_for(c, aux->func,
                             op != TP_OP_CALL && op != TP_OP_TRY_CALL && op != TP_OP_FUNC_ADDR);
        break;
    case TP_AUX_GLOBAL: aux->global = global_for(c, aux->global); break;
    case TP_AUX_BLOB: aux->blob = blob_for(c, aux->blob); break;
    case TP_AUX_ATTRS: {
        tp_attrs attrs = *aux->attrs;
        if (attrs.func)
            attrs.func = func_for(c, attrs.func, true);
        aux->attrs = tp_module_attrs(c->into, &attrs);
        break;
    }
    default: break;
    }
}

static tp_func *clone_reachable(const tp_func *fn, tp_module *into, bool own_bytes,
                                tp_clone_boundary boundary) {
    TP_SCRATCH(scratch, &fn->ctx->heap);
    cloner c = {.into = into,
                .own_bytes = own_bytes,
                .boundary = boundary,
                .scratch = &scratch,
                .funcs = TP_NEW(&scratch, tp_func *, fn->module->funcs.count),
                .globals = TP_NEW(&scratch, tp_global *, fn->module->globals.count)};
    tp_func *root = func_for(&c, fn, false);
    for (uint32_t funcs = 0, globals = 0; !c.failed;) {
        if (funcs < c.new_funcs.count) {
            tp_func *copy = c.new_funcs.at[funcs++];
            for (uint32_t i = 1; i < copy->node_count; i++)
                move_aux(&c, copy->nodes[i].op, &copy->nodes[i].aux);
        } else if (globals < c.new_globals.count) {
            tp_global *copy = c.new_globals.at[globals++];
            TP_EACH(reloc, copy->relocs)
                move_aux(&c, reloc->op, &reloc->target);
        } else {
            root->flags &= ~TP_FUNC_PRIVATE;
            return root;
        }
    }
    return NULL;
}

tp_func *tp_func_clone(const tp_func *fn, tp_module *into, bool own_bytes) {
    return clone_reachable(fn, into, own_bytes, (tp_clone_boundary){});
}

tp_func *tp_func_clone_within(const tp_func *fn, tp_module *into, tp_clone_boundary boundary) {
    return clone_reachable(fn, into, true, boundary);
}

tp_value tp_rebuild(tp_builder *b, const tp_func *from, tp_value value, const tp_value *map) {
    tp_node node = *tp_node_of(from, value);
    uint32_t count = node.arg_count - tp_op_is(node.op, TP_READS | TP_WRITES);
    tp_value few[8], *args = count <= TP_LENGTH(few) ? few : TP_NEW(&b->arena, tp_value, count);
    for (uint32_t i = 0; i < count; i++)
        args[i] = map[tp_skip_copies(from, node.args[i]).id];
    tp_pos pos = b->pos;
    if (node.pos.id)
        b->pos = node.pos;
    tp_value built = tp_build(b, node.op, node.type, args, count, node.aux);
    b->pos = pos;
    return built;
}
