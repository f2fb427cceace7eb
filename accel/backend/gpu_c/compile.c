#include "accel/backend/gpu_c/compile.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "accel/backend/c/emit.h"

tp_status tp_gpu_emit_source(const tp_gpu_program *program, const tp_target *target,
                             tp_arena *arena, const char **out) {
    return tp_c_write_kernels(
        program->kernels, target->device == TP_DEVICE_CUDA ? &tp_c_cuda : &tp_c_opencl, arena, out);
}

static tp_gpu_kernel_info describe_kernel(const tp_func *fn) {
    tp_gpu_kernel_info info = {.is_entry = tp_is_kernel_entry(fn)};
    for (size_t i = TP_KERNEL_FIXED_PARAM_COUNT; info.is_entry && i < fn->signature.param_count;
         i++) {
        info.operand_count++;
        info.address_count += tp_is(fn->signature.params[i].type, TP_POINTER_KINDS);
    }
    return info;
}

void tp_gpu_describe_kernels(tp_gpu_program *program) {
    TP_EACH(fn, program->kernels->funcs)
        TP_PUSH(program->arena, &program->kernel_infos, describe_kernel(*fn));
}

tp_status tp_gpu_compile(tp_gpu_program *program, const tp_target *target, int driver_version,
                         const tp_compile_options *options, tp_precompiled_code *precompiled) {
    tp_context *ctx = program->kernels->ctx;
    TP_SCRATCH(scratch, &ctx->heap);
    const char *source;
    TP_TRY(tp_gpu_emit_source(program, target, &scratch, &source));
    /* OpenCL drivers compile source text, and cache the result themselves. */
    tp_blob image = {source, strlen(source) + 1};
    XXH128_hash_t hash = XXH3_128bits_withSeed(source, image.size, target->compute_capability);
    tp_code_key key = {hash.low64, hash.high64};
    if (tp_precompiled_matches(precompiled, key)) {
        image = precompiled->bytes;
    } else if (target->device == TP_DEVICE_CUDA) {
        TP_TRY(tp_nvrtc_compile(ctx, source, target->compute_capability, driver_version, options,
                                &scratch, &image));
        tp_precompiled_store(precompiled, key, image);
    }
    program->image =
        (tp_blob){tp_arena_copy(program->arena, image.bytes, image.size, 1), image.size};
    return TP_OK;
}
