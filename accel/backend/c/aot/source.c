/* NAME.c: the emitter's C, then what the host would otherwise supply: its table of constants and C
 * functions, the start of its globals, and the state of a call. */
#include "accel/backend/c/aot/aot.h"
#include "ssa/core/routine.h"
#include "ssa/run/instance.h"
#include "ssa/run/roots.h"

static const char tp_aot_routines[] = {
#embed "ssa/rt/routines.h" suffix(, )
#embed "ssa/rt/routines.c" suffix(, )
    0};
static const char tp_aot_heap[] = {
#embed "ssa/rt/heap.h" suffix(, )
#embed "ssa/rt/heap.c" suffix(, )
#embed "ssa/rt/collect.c" suffix(, )
    0};
static const char tp_aot_runtime[] = {
#embed "accel/backend/c/aot/runtime.inc" suffix(, )
    0};

enum { MAX_BYTES_AS_TEXT = 64 << 10, BYTES_A_LINE = 32 };

typedef struct source {
    tp_aot *a;
    tp_text *out, *data;
    tp_map spellings; /* the C for an address in the table */
} source;

/* Gives the C for a blob's bytes, and puts them in the data the first time. */
static const char *blob_address(source *s, const tp_blob *blob) {
    static const char padding[TP_BUFFER_ALIGN];
    tp_map_entry *entry =
        tp_map_entry_for(&s->spellings, s->a->arena, &blob->bytes, sizeof blob->bytes);
    if (!entry->pointer) {
        tp_text_bytes(s->data, padding,
                      -s->data->length & (blob->size < TP_BUFFER_ALIGN ? 7 : TP_BUFFER_ALIGN - 1));
        entry->pointer = tp_arena_format(s->a->arena, "(tp_constants + %zu)", s->data->length);
        tp_text_bytes(s->data, blob->bytes, blob->size);
    }
    return entry->pointer;
}

static tp_status spell_native(source *s, const tp_func *fn) {
    tp_map_entry *entry =
        tp_map_entry_for(&s->spellings, s->a->arena, &fn->native, sizeof fn->native);
    if (tp_routine_named(fn->name) < TP_ROUTINE_COUNT) {
        entry->pointer = (void *)fn->name;
        return TP_OK;
    }
    if (!tp_aot_is_identifier(fn->name))
        return tp_error(fn->ctx, TP_ERR_UNSUPPORTED, fn->pos,
                        "%s has no body, and no C function can have its name", fn->name);
    tp_text_format(s->out, "extern void tp_outside%u(void) __asm__(\"%s\");\n", fn->index,
                   fn->name);
    entry->pointer = tp_arena_format(s->a->arena, "tp_outside%u", fn->index);
    return TP_OK;
}

static tp_status write_table(source *s, tp_text *out) {
    tp_map listed = {};
    TP_EACH(address, s->a->program.table)
        tp_map_entry_for(&listed, s->a->arena, address, sizeof *address);
    TP_EACH(fn, s->a->entry->module->funcs) {
        if ((*fn)->native)
            TP_TRY(spell_native(s, *fn));
        TP_EACH_NODE(value, *fn) {
            const tp_node *node = tp_node_of(*fn, value);
            if (tp_ops[node->op].aux == TP_AUX_BLOB &&
                tp_map_find(&listed, &node->aux.blob->bytes, sizeof(void *)))
                blob_address(s, node->aux.blob);
        }
    }
    tp_text_add(out, "\nstatic void *const tp_table[] = {\n");
    TP_EACH(address, s->a->program.table)
        tp_text_format(out, "    (void *)%s,\n",
                       (char *)tp_map_get(&s->spellings, address, sizeof *address));
    tp_text_add(out, "    0};\n");
    return TP_OK;
}

static void write_globals(source *s, tp_text *out) {
    const tp_module *module = s->a->entry->module;
    const int64_t *offsets = tp_global_offsets(module, s->a->arena);
    tp_text_add(out, "\nstatic void tp_start_globals(char *globals) {\n");
    if (module->globals.count)
        tp_text_add(out, "    __builtin_memset(globals, 0, TP_GLOBAL_BYTES);\n");
    TP_EACH(each, module->globals) {
        const tp_global *global = *each;
        long long start = offsets[global->index];
        if (global->data && global->data->size)
            tp_text_format(out, "    __builtin_memcpy(globals + %lld, tp_constant_at(%s), %zu);\n",
                           start, blob_address(s, global->data), global->data->size);
        TP_EACH(reloc, global->relocs) {
            tp_text_format(out, "    *(tp_at_u64 *)(globals + %lld) = %lluu + (tp_u64)",
                           start + reloc->offset, (unsigned long long)reloc->addend);
            if (reloc->op == TP_OP_FUNC_ADDR)
                tp_text_format(out, "tp_functions[%u];\n", reloc->target.func->index);
            else if (reloc->op == TP_OP_GLOBAL_ADDR)
                tp_text_format(out, "(globals + %lld);\n",
                               (long long)offsets[reloc->target.global->index]);
            else
                tp_text_format(out, "%s;\n", blob_address(s, reloc->target.blob));
        }
    }
    tp_text_add(out, "}\n");
}

static void write_root(void *out, const tp_root *root) {
    long long offset = root->offset, size = root->size;
    if (root->kind == TP_ROOT_GLOBALS)
        tp_text_format(out, "    tp_rt_mark_range(heap, call->globals + %lld, %lld);\n", offset,
                       size);
    else if (root->kind == TP_ROOT_ARGUMENT)
        tp_text_format(out, "    tp_rt_mark_range(heap, call->args[%zu], %lld);\n",
                       root->argument_index, size);
    else if (root->kind == TP_ROOT_UNKNOWN)
        tp_text_add(out, "    heap->has_unknown_roots = 1;\n");
    else
        tp_text_format(
            out,
            "    tp_rt_mark_argument(heap, (const char *)call->args[%zu] + %lld, %lld, %d, %d);\n",
            root->argument_index, offset, size, root->kind == TP_ROOT_SLICE, root->is_indirect);
}

static void write_heap(source *s) {
    tp_text_format(s->out, "%s\nstatic void tp_mark_roots(tp_rt_heap *heap, tp_rt_call *call) {\n",
                   tp_aot_heap);
    tp_visit_roots(s->a->entry, write_root, s->out);
    tp_text_add(s->out, "}\n");
}

static void add_place(source *s, tp_map *seen, tp_pos pos) {
    tp_location where = tp_pos_locate(s->a->ctx, pos);
    if (!where.file || tp_map_entry_for(seen, s->a->arena, &pos, sizeof pos)->number++)
        return;
    const char *file = strrchr(where.file, '/') ? strrchr(where.file, '/') + 1 : where.file;
    tp_text_format(s->out, "    {%u, %u, ", pos.id, where.line);
    tp_c_quote(s->out, file, strlen(file));
    tp_text_add(s->out, "},\n");
}

static void write_places(source *s) {
    tp_map seen = {};
    tp_text_add(s->out, "\nstatic const struct tp_place {\n    tp_u32 position;\n    int line;\n"
                        "    const char *file;\n} tp_places[] = {\n");
    TP_EACH(fn, s->a->entry->module->funcs) {
        add_place(s, &seen, (*fn)->pos);
        TP_EACH_NODE(value, *fn) {
            const tp_node *node = tp_node_of(*fn, value);
            if (tp_op_is(node->op, TP_CHECKS) || node->op == TP_OP_PANIC || node->op == TP_OP_ALLOC)
                add_place(s, &seen, node->pos);
        }
    }
    tp_text_add(s->out, "    {0, 0, 0}};\n");
}

/* Empties `data` if it goes into the C as text. */
static void write_constants(source *s) {
    if (s->data->length > MAX_BYTES_AS_TEXT) {
        tp_aot_add(s->a, s->out,
                   "\n#ifndef `_WEIGHTS\n#define `_WEIGHTS __FILE__ \".bin\"\n#endif\n"
                   "__asm__(\".pushsection .rodata\\n.balign 64\\n@_weights:\\n.incbin \\\"\" "
                   "`_WEIGHTS \"\\\"\\n\"\n"
                   "        \".if . - @_weights - %zu\\n.error \\\"the weights are of another "
                   "program\\\"\\n"
                   ".endif\\n.popsection\");\n"
                   "extern TP_HIDDEN const char tp_constants[] __asm__(\"@_weights\");\n",
                   s->data->length);
        return;
    }
    tp_text_add(s->out,
                "\nstatic const char tp_constants[] __attribute__((aligned(64), unused)) = \"\"");
    for (size_t at = 0; at < s->data->length; at += BYTES_A_LINE) {
        tp_text_add(s->out, "\n    ");
        tp_c_quote(s->out, s->data->at + at,
                   s->data->length - at < BYTES_A_LINE ? s->data->length - at : BYTES_A_LINE);
    }
    tp_text_add(s->out, ";\n");
    s->data->length = 0;
}

tp_status tp_aot_write_source(tp_aot *a, tp_text *out, tp_text *weights) {
    source s = {.a = a, .out = out, .data = weights};
    tp_aot_add(a, out, "/* Generated by tupelo %s. */\n#include \"@.h\"\n\n", tp_version());
    tp_text_add(out, a->program.units.at[0]);
    tp_text_format(
        out,
        "\n#define TP_CAN_FAIL %d\n#define TP_GLOBAL_BYTES %lld\n#define TP_SHARED_BYTES %lld\n"
        "#define TP_SCRATCH_BYTES %lld\n#define TP_FRAME_BYTES %lld\n#define TP_HEAP_BYTES %lld\n",
        a->can_fail, (long long)a->global_bytes, (long long)a->shared_bytes,
        (long long)a->scratch_bytes, (long long)a->frame_bytes, (long long)a->heap_bytes);
    if (a->can_fail) {
        tp_text_format(out, "\n#define TP_RT_ROUTINE static __attribute__((unused))\n%s",
                       tp_aot_routines);
        write_places(&s);
    }
    if (a->heap_bytes)
        write_heap(&s);
    TP_TEXT(users, out->heap);
    TP_TRY(write_table(&s, &users));
    write_globals(&s, &users);
    write_constants(&s);
    tp_text_add(out, users.at);
    tp_aot_add(a, out, "%s", tp_aot_runtime);
    return TP_OK;
}
