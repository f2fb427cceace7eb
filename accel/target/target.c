/* The table of targets, and host detection. */
#include "accel/target/target.h"

#include <string.h>

#include <tupelo/lower.h>

#include "types/base/heap.h"

/* Each x86 target has the instructions of those before it. */
enum {
    X86_64,
    X86_64_V3,
    X86_64_V4,
    CASCADE_LAKE,
    ZEN_4,
    ARM64,
    OPENCL,
    SM_70,
    SM_80,
    SM_90,
    DEFAULT_CUDA = SM_90
};

/* The smallest caches among current cores with vectors, so that tiles fit on all of them. */
#define CACHES .cache_line_bytes = 64, .l1_bytes = 32 << 10, .l2_bytes = 512 << 10
/* A thread holds up to 64 bytes of one value in registers, and predicates each lane by itself. */
#define GPU_THREAD                                                            \
    .vector_bytes = 64, .vector_register_count = 16, .has_predication = true, \
    .has_masked_moves = true, .has_int64_conversion = true, .cache_line_bytes = 128

#define AVX2_FEATURES                                                              \
    .has_masked_moves = true, .has_float16_conversion = true, .has_permute = true, \
    .has_int16_dot = true
#define AVX512                                                                                   \
    TP_DEVICE_CPU, 64, 32, .has_predication = true, .has_int64_conversion = true, AVX2_FEATURES, \
        .x86_level = 4, CACHES

static const tp_target targets[] = {
    [X86_64] = {"x86-64", TP_DEVICE_CPU, 16, 16, .has_int16_dot = true, .x86_level = 1, CACHES},
    [X86_64_V3] = {"x86-64-v3", TP_DEVICE_CPU, 32, 16, AVX2_FEATURES, .x86_level = 3, CACHES},
    [X86_64_V4] = {"x86-64-v4", AVX512},
    [CASCADE_LAKE] = {"cascadelake", AVX512, .has_int8_dot = true},
    [ZEN_4] = {"znver4", AVX512, .has_int8_dot = true, .has_bfloat16_dot = true},
    [ARM64] = {"arm64", TP_DEVICE_CPU, 16, 32, .has_int64_conversion = true, CACHES},
    [OPENCL] = {"opencl", TP_DEVICE_OPENCL, GPU_THREAD, .multiprocessor_count = 64},
    [SM_70] = {"sm_70", TP_DEVICE_CUDA, GPU_THREAD, .compute_capability = 70,
               .multiprocessor_count = 80, .has_blas = true},
    [SM_80] = {"sm_80", TP_DEVICE_CUDA, GPU_THREAD, .compute_capability = 80,
               .multiprocessor_count = 108, .has_blas = true},
    [SM_90] = {"sm_90", TP_DEVICE_CUDA, GPU_THREAD, .compute_capability = 90,
               .multiprocessor_count = 132, .has_blas = true},
};

const char *tp_target_get_name(size_t index) {
    return index < TP_LENGTH(targets) ? targets[index].name : NULL;
}

const tp_target *tp_target_find(const char *name) {
    for (size_t i = 0; i < TP_LENGTH(targets); i++)
        if (!strcmp(targets[i].name, name))
            return &targets[i];
    return NULL;
}

const tp_target *tp_target_get_host(void) {
#ifdef __x86_64__
    bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                  __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                  __builtin_cpu_supports("f16c");
    bool has_v4 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    if (!has_v3 || !has_v4)
        return &targets[has_v3 ? X86_64_V3 : X86_64];
    if (!__builtin_cpu_supports("avx512vnni"))
        return &targets[X86_64_V4];
    /* Intel's cores have fewer ports for vdpbf16ps than for the multiply-adds that it replaces. */
    return &targets[__builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd") ? ZEN_4
                                                                                    : CASCADE_LAKE];
#else
    return &targets[ARM64];
#endif
}

const tp_target *tp_target_get_for_vector_bytes(uint32_t vector_bytes) {
    const tp_target *host = tp_target_get_host();
    if (!vector_bytes || (!host->x86_level && vector_bytes == host->vector_bytes))
        return host;
    for (size_t i = X86_64; i <= X86_64_V4; i++)
        if (targets[i].vector_bytes == vector_bytes)
            return &targets[i];
    return NULL;
}

const tp_target *tp_target_get_for_gpu(tp_device_kind device, uint32_t compute_capability) {
    if (device == TP_DEVICE_OPENCL)
        return &targets[OPENCL];
    size_t index = compute_capability ? TP_LENGTH(targets) - 1 : DEFAULT_CUDA;
    while (compute_capability && index > SM_70 &&
           targets[index].compute_capability > compute_capability)
        index--;
    return &targets[index];
}

bool tp_target_runs_on_host(const tp_target *target) {
    const tp_target *host = tp_target_get_host();
    return target == host || (host != &targets[ARM64] && target < host);
}
