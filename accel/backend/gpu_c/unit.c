/* CUDA and OpenCL. The statements are those of C; a dialect is a prelude and a few spellings. */
#include "accel/backend/gpu_c/gpu.h"

#include "accel/target/gpu_abi.h"

static const char cuda_prelude[] = {
#embed "accel/backend/gpu_c/cuda.inc" suffix(, )
#embed "accel/backend/gpu_c/common.inc" suffix(, )
    0};
static const char opencl_prelude[] = {
#embed "accel/backend/gpu_c/opencl.inc" suffix(, )
#embed "accel/backend/gpu_c/common.inc" suffix(, )
    0};
static const char scalar_routines[] = {
#embed "ssa/rt/scalar.h" suffix(, )
    0};

/* nvcc fuses a product with a sum unless told not to, but never the result of these. */
const tp_c_dialect tp_c_cuda = {cuda_prelude, "ull", {"__fmul_rn", "__dmul_rn"}, true};
const tp_c_dialect tp_c_opencl = {opencl_prelude, "ul", {NULL, NULL}, false};

static void write_kernel_entry(tp_text *text, const tp_func *fn, const char *body) {
    tp_text_format(text, "\nTP_KERNEL void kernel%u(", fn->index);
    for (size_t i = TP_KERNEL_FIXED_PARAM_COUNT; i < fn->signature.param_count; i++)
        tp_text_format(text, "%s%s a%zu", i > TP_KERNEL_FIXED_PARAM_COUNT ? ", " : "",
                       tp_c_word_type(fn->signature.params[i].type), i);
    tp_text_format(text,
                   ") {\n    tp_u32 a%d = TP_BLOCK_ID, a%d = TP_THREAD_ID;\n"
                   "    TP_SHARED char a%d[%lld] TP_ALIGNED;\n"
                   "    TP_SHARED tp_u32 call[TP_BLOCK_THREADS];\n%s}\n",
                   TP_BLOCK_ID_PARAM, TP_THREAD_ID_PARAM, TP_SHARED_PARAM,
                   (long long)(fn->shared_bytes ? fn->shared_bytes : 1), body);
}

const char *tp_c_gpu_unit(tp_c_writer *w) {
    TP_TEXT(text, &w->ctx->heap);
    tp_text_format(&text, "#define TP_BLOCK_THREADS %d\n%s", TP_BLOCK_THREADS,
                   w->options.dialect->prelude);
    for (tp_op op = 0; op < TP_OP_COUNT; op++) {
        const char *name = tp_c_math_function(op);
        if (name)
            tp_text_format(&text,
                           "#define __builtin_%s %s\n#define __builtin_%sf TP_MATH(%s, %sf)\n",
                           name, name, name, name, name);
    }
    tp_text_format(&text, "%s%s", scalar_routines, w->helpers.at);
    for (uint32_t i = 0; i < w->graph.count; i++) {
        const tp_func *fn = w->graph.order[i];
        const tp_c_func *known = &w->funcs[fn->index];
        if (tp_is_kernel_entry(fn))
            write_kernel_entry(&text, fn, known->body);
        else if (tp_has_body(fn))
            tp_text_format(&text, "\nTP_RT_INLINE %s {\n%s}\n", known->prototype, known->body);
    }
    return tp_arena_string(w->arena, text.at, text.length);
}
