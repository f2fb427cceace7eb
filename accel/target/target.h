/* What a machine can do, as data. Scheduling and code generation read a target and never the host,
 * so the output for a named target is the same on every machine. */
#ifndef TP_TARGET_TARGET_H
#define TP_TARGET_TARGET_H

#include <tupelo/launch.h>

typedef struct tp_target {
    const char *name;
    tp_device_kind device; /* TP_DEVICE_CPU, TP_DEVICE_CUDA or TP_DEVICE_OPENCL */

    /* Vectors. On a GPU a vector is the registers of one thread. */
    uint32_t vector_bytes;
    uint32_t vector_register_count;
    bool has_predication;        /* any load or store takes a lane mask at no extra cost */
    bool has_masked_moves;       /* 4- and 8-byte lanes have masked loads and stores */
    bool has_int64_conversion;   /* vectors convert between 64-bit integers and floats */
    bool has_float16_conversion; /* and between float16 and float32 */
    bool has_permute;            /* Permute of a whole vector is one instruction */
    /* Which of Dot2I16, Dot4U8I8 and Dot2BF16 are faster than multiplying wider numbers. */
    bool has_int16_dot, has_int8_dot, has_bfloat16_dot;
    uint32_t x86_level; /* the microarchitecture level of the x86-64 psABI, or 0 */

    /* Data caches of one core, in bytes. */
    int64_t cache_line_bytes, l1_bytes, l2_bytes;

    /* GPUs. */
    uint32_t compute_capability; /* CUDA: 10 * major + minor */
    uint32_t multiprocessor_count;
    bool has_blas; /* large matrix products may be library calls */
} tp_target;

/* Returns NULL if no target has that name. */
const tp_target *tp_target_find(const char *name);

/* The most capable CPU target that this processor supports. */
const tp_target *tp_target_get_host(void);

/* The host's target for 0, else the most portable CPU target with vectors of that size, or NULL if
 * none has. */
const tp_target *tp_target_get_for_vector_bytes(uint32_t vector_bytes);

/* The newest CUDA target that `compute_capability` supports, or the OpenCL target. A
 * `compute_capability` of 0 selects the default for dumps. */
const tp_target *tp_target_get_for_gpu(tp_device_kind device, uint32_t compute_capability);

/* Whether this processor can execute code generated for a CPU target. */
bool tp_target_runs_on_host(const tp_target *target);

static inline bool tp_target_has_fma(const tp_target *target) {
    return target->x86_level != 1;
}

static inline bool tp_target_is_gpu(const tp_target *target) {
    return target->device != TP_DEVICE_CPU;
}

#endif
