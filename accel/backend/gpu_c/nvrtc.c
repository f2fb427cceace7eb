/* From CUDA C to a cubin, through the code cache. A device that is newer than the installed NVRTC
 * gets PTX, which its driver compiles. */
#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

#include "accel/backend/cache.h"
#include "accel/backend/gpu_c/compile.h"
#include "accel/target/library.h"

enum { MAX_LOG_LENGTH = 2000, MAX_ARCHITECTURE_COUNT = 64, FLAG_COUNT = 5 };

typedef struct output_api {
    int (*get_size)(void *program, size_t *size);
    int (*get_bytes)(void *program, char *bytes);
} output_api;

typedef struct nvrtc_api {
    int (*get_version)(int *major, int *minor);
    int (*count_architectures)(int *count);
    int (*list_architectures)(int *architectures);
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*destroy)(void **program);
    output_api log, cubin, ptx;
} nvrtc_api;

static const char symbols[] =
    "nvrtcVersion nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs nvrtcCreateProgram "
    "nvrtcCompileProgram nvrtcDestroyProgram nvrtcGetProgramLogSize nvrtcGetProgramLog "
    "nvrtcGetCUBINSize nvrtcGetCUBIN nvrtcGetPTXSize nvrtcGetPTX";

static tp_status bind_nvrtc(tp_context *ctx, int driver_version, uint32_t compute_capability,
                            nvrtc_api *nvrtc) {
    const int *versions = tp_get_cuda_major_versions(driver_version, compute_capability);
    const char *error = NULL;
    for (const int *version = versions; *version; version++) {
        char file_name[32];
        snprintf(file_name, sizeof file_name, "libnvrtc.so.%d", *version);
        error = tp_bind_library(file_name, symbols, nvrtc);
        if (!error)
            return TP_OK;
    }
    return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                    "sm_%u with a CUDA %d.%d driver needs NVRTC %s, which is not installed: %s",
                    compute_capability, driver_version / 1000, driver_version % 1000 / 10,
                    versions[1] ? "12 or 13" : "12", error);
}

/* The newest architecture that NVRTC knows and the device supports, or 0. */
static uint32_t choose_architecture(const nvrtc_api *nvrtc, uint32_t compute_capability) {
    int count = 0, architectures[MAX_ARCHITECTURE_COUNT];
    if (nvrtc->count_architectures(&count) || count > MAX_ARCHITECTURE_COUNT ||
        nvrtc->list_architectures(architectures))
        return compute_capability;
    uint32_t best = 0;
    for (int i = 0; i < count; i++)
        if ((uint32_t)architectures[i] <= compute_capability && (uint32_t)architectures[i] > best)
            best = (uint32_t)architectures[i];
    return best;
}

static tp_code_key compute_key(const nvrtc_api *nvrtc, const char *source,
                               const char *const *flags) {
    int version[2] = {};
    nvrtc->get_version(&version[0], &version[1]);
    uint64_t seed = XXH3_64bits(version, sizeof version);
    for (int i = 0; i < FLAG_COUNT; i++)
        seed = XXH3_64bits_withSeed(flags[i], strlen(flags[i]), seed);
    XXH128_hash_t hash = XXH3_128bits_withSeed(source, strlen(source), seed);
    return (tp_code_key){hash.low64, hash.high64};
}

static tp_status compile_program(tp_context *ctx, const nvrtc_api *nvrtc, void *program,
                                 const char *const *flags, const output_api *output,
                                 tp_arena *arena, tp_blob *image) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    bool failed = nvrtc->compile(program, FLAG_COUNT, flags);
    output = failed ? &nvrtc->log : output;
    output->get_size(program, &image->size);
    char *bytes = TP_NEW(arena, char, image->size + 1);
    image->bytes = bytes;
    failed |= output->get_bytes(program, bytes);
    return failed ? tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                             "NVRTC could not compile the program: %.*s", MAX_LOG_LENGTH, bytes)
                  : TP_OK;
}

tp_status tp_nvrtc_compile(tp_context *ctx, const char *source, uint32_t compute_capability,
                           int driver_version, const tp_compile_options *options, tp_arena *arena,
                           tp_blob *image) {
    nvrtc_api nvrtc;
    TP_TRY(bind_nvrtc(ctx, driver_version, compute_capability, &nvrtc));
    uint32_t architecture = choose_architecture(&nvrtc, compute_capability);
    if (!architecture)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "the installed NVRTC does not support sm_%u",
                        compute_capability);
    /* A cubin runs on later minor versions of its architecture only. */
    bool is_cubin = architecture / 10 == compute_capability / 10;
    char architecture_flag[48], directory[PATH_MAX], path[PATH_MAX];
    snprintf(architecture_flag, sizeof architecture_flag, "--gpu-architecture=%s_%u",
             is_cubin ? "sm" : "compute", architecture);
    const char *flags[FLAG_COUNT] = {architecture_flag, "--fmad=false", "--ftz=false",
                                     "--prec-div=true", "--prec-sqrt=true"};
    bool uses_cache = !options->no_cache && tp_cache_open(options->cache_dir, directory);
    tp_code_key key = compute_key(&nvrtc, source, flags);
    if (uses_cache && tp_cache_read(directory, key, arena, image))
        return TP_OK;

    void *program;
    if (nvrtc.create(&program, source, "tupelo.cu", 0, NULL, NULL))
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "nvrtcCreateProgram failed");
    tp_status status = compile_program(ctx, &nvrtc, program, flags,
                                       is_cubin ? &nvrtc.cubin : &nvrtc.ptx, arena, image);
    nvrtc.destroy(&program);
    if (status == TP_OK && uses_cache)
        tp_cache_write(directory, key, image->bytes, image->size, path);
    return status;
}
