/* The module around the functions: signatures, donation and sharding. */
#include "ir/stablehlo/write/writer.h"

/* How often blocks may be repeated, beyond being written once. */
enum { SPARE_BLOCKS = 100000 };

/* In the notation of Shardy, XLA's partitioner. `dim` may be -1. */
static const char *sharding(const tp_hlo_writer *w, const tp_type *type, int dim) {
    const char *axes = "";
    for (int d = 0; d < (int)tp_rank_of(type); d++)
        axes =
            tp_arena_format(w->arena, "%s%s{%s}", axes, d ? ", " : "", d == dim ? "\"parts\"" : "");
    return tp_arena_format(w->arena, "sdy.sharding = #sdy.sharding<@mesh, [%s]>", axes);
}

/* The first function is the entry. */
static void write_func(tp_hlo_output *out, uint32_t index, uint32_t parts) {
    const tp_func *fn = out->funcs.at[index];
    tp_hlo_writer w = {.out = out, .ctx = fn->ctx, .arena = &out->arena, .fn = fn};
    tp_signature signature = fn->signature;
    const int *dims =
        !index && parts > 1 && tp_has_body(fn) ? tp_hlo_partition(fn, parts, w.arena) : NULL;
    tp_term *params = TP_NEW(w.arena, tp_term, signature.param_count);
    tp_hlo_line(&w);
    tp_text_format(&out->text, "func.func %s(",
                   index ? tp_arena_format(w.arena, "private @f%u", index) : "public @main");
    for (size_t i = 0; i < signature.param_count; i++) {
        const tp_param *param = &signature.params[i];
        bool donated = !index && param->donated_to &&
                       (!dims || dims[i] == dims[signature.param_count + param->donated_to - 1]);
        params[i] = (tp_term){tp_arena_format(w.arena, "%%arg%zu", i), param->type};
        tp_text_format(&out->text, "%s%s: %s", i ? ", " : "", params[i].name,
                       tp_hlo_tensor_text(&w, param->type));
        if (dims || donated)
            tp_text_format(&out->text, " {%s%s%s}", dims ? sharding(&w, param->type, dims[i]) : "",
                           dims && donated ? ", " : "",
                           donated ? tp_arena_format(w.arena, "tf.aliasing_output = %u : i32",
                                                     param->donated_to - 1)
                                   : "");
    }
    tp_text_add(&out->text, ") -> (");
    for (size_t i = 0; i < signature.result_count; i++) {
        const tp_type *type = signature.results[i].type;
        tp_text_format(&out->text, "%s%s", i ? ", " : "", tp_hlo_tensor_text(&w, type));
        if (dims)
            tp_text_format(&out->text, " {%s}",
                           sharding(&w, type, dims[signature.param_count + i]));
    }
    tp_text_add(&out->text, ") {");
    out->indent++;
    tp_terms results = tp_hlo_write_body(out, fn, (tp_terms){params, signature.param_count});
    tp_hlo_end_op(&w, results, tp_hlo_start_op(&w, "func.return", (tp_terms){}, results, NULL));
    out->indent--;
    tp_hlo_line(&w);
    tp_text_char(&out->text, '}');
}

static bool write_module(tp_hlo_output *out, const tp_func *fn, uint32_t parts) {
    if (_setjmp(out->exit.landing))
        return false;
    tp_text_format(
        &out->text,
        "module @tupelo attributes {mhlo.num_partitions = %u : i32, mhlo.num_replicas = 1 : i32} {",
        parts);
    if (parts > 1)
        tp_text_format(&out->text, "\n  sdy.mesh @mesh = <[\"parts\"=%u]>", parts);
    TP_PUSH(&out->arena, &out->funcs, fn);
    for (uint32_t i = 0; i < out->funcs.count; i++)
        write_func(out, i, parts);
    tp_text_add(&out->text, "\n}\n");
    return true;
}

char *tp_stablehlo_write(const tp_func *fn, const tp_stablehlo_write_options *options) {
    if (!fn)
        return NULL;
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, NULL);
    tp_hlo_output out = {.exit.ctx = ctx,
                         .arena.heap = &ctx->heap,
                         .text.heap = &ctx->heap,
                         .indent = 1,
                         .blocks_left = SPARE_BLOCKS};
    char *text = write_module(&out, fn, options && options->partitions ? options->partitions : 1)
                     ? tp_text_take(&out.text)
                     : NULL;
    tp_text_free(&out.text);
    tp_arena_clear(&out.arena);
    return text;
}
