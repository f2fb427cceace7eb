/* The contract between GPU code generation and the GPU runtime. Lowering produces a module of
 * kernels, and host code that enqueues them by calling the runtime functions listed here. */
#ifndef TP_TARGET_GPU_PROGRAM_H
#define TP_TARGET_GPU_PROGRAM_H

#include "accel/target/gpu_abi.h"

typedef struct tp_gpu_constant {
    int64_t offset; /* in the program's device memory */
    const tp_blob *blob;
} tp_gpu_constant;

/* A kernel entry point. Its operands are `address_count` addresses, and then scalars. */
typedef struct tp_gpu_kernel_info {
    uint32_t address_count, operand_count;
    bool is_entry; /* false for a device function, which has an index but cannot be launched */
} tp_gpu_kernel_info;

typedef struct tp_gpu_program {
    tp_arena *arena;
    tp_module *kernels;   /* with their device functions; NULL once compiled to `image` */
    int64_t memory_bytes; /* workspaces and constants, in one allocation */
    TP_VEC(tp_gpu_constant) constants;
    TP_VEC(int64_t) operand_sizes; /* of each launched function's arguments and then results */
    TP_VEC(tp_gemm_call) gemm_calls;

    /* Set by the back end. The kernel with index i has the symbol `kernel<i>`. */
    tp_blob image; /* a cubin, or terminated PTX or OpenCL C */
    TP_VEC(tp_gpu_kernel_info) kernel_infos;
} tp_gpu_program;

/* The runtime functions. Each takes three int64s and returns one. Host code declares them without
 * a body, under the name "tp_gpu." followed by the second column. */
#define TP_GPU_FUNCTIONS(X)                                                                     \
    /* Returns the address of the program's device memory. */                                   \
    X(GET_MEMORY, get_memory)                                                                   \
    /* (operand index, address, is_read): returns the operand's address on the device. */       \
    X(STAGE_OPERAND, stage_operand)                                                             \
    /* (operand index, address): copies a staged result to the host. */                         \
    X(UNSTAGE_RESULT, unstage_result)                                                           \
    /* (kernel index, address of its operands, block count) */                                  \
    X(LAUNCH_KERNEL, launch_kernel)                                                             \
    /* (product index, address of its three operands) */                                        \
    X(CALL_LIBRARY, call_library)                                                               \
    /* (destination, source, size), both on the device. */                                      \
    X(COPY_ON_DEVICE, copy_on_device)                                                           \
    /* (destination, source, size), to or from the host. Synchronizes. */                       \
    X(TRANSFER, transfer)                                                                       \
    /* (address of tp_staged_ranges, count): returns the allocation that holds their copies. */ \
    X(STAGE_RANGES, stage_ranges)                                                               \
    /* The same arguments: copies the written ranges back to the host. */                       \
    X(UNSTAGE_RANGES, unstage_ranges)

typedef enum tp_gpu_function {
#define TP_GPU_FUNCTION_ID(id, name) TP_GPU_##id,
    TP_GPU_FUNCTIONS(TP_GPU_FUNCTION_ID) TP_GPU_FUNCTION_COUNT
#undef TP_GPU_FUNCTION_ID
} tp_gpu_function;

static inline const char *tp_gpu_get_function_name(tp_gpu_function id) {
#define TP_GPU_FUNCTION_NAME(id, name) "tp_gpu." #name,
    static const char *const names[] = {TP_GPU_FUNCTIONS(TP_GPU_FUNCTION_NAME)};
#undef TP_GPU_FUNCTION_NAME
    return names[id];
}

/* A host pointer, the address range that a loop accesses through it, and whether it writes there.
 * Staging replaces the first word with the device pointer and the last, unless it is 0, with the
 * device address of the range. */
enum { TP_RANGE_POINTER, TP_RANGE_LOW, TP_RANGE_HIGH, TP_RANGE_WRITES, TP_RANGE_WORD_COUNT };
typedef uint64_t tp_staged_range[TP_RANGE_WORD_COUNT];

#endif
