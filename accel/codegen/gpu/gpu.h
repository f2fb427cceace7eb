/* Generating GPU kernels, and the host code that enqueues them. */
#ifndef TP_CODEGEN_GPU_H
#define TP_CODEGEN_GPU_H

#include "accel/codegen/nest.h"
#include "accel/schedule/gpu/gemm.h"
#include "accel/target/gpu_program.h"

/* Addresses on the device, as values of the function that has the control flow. */
typedef struct tp_gpu_addresses {
    tp_value memory, workspace;
    tp_value *operands; /* the arguments, then the results; none for an empty one */
} tp_gpu_addresses;

/* host.c */

/* The whole of a lowered function but its return. */
void tp_generate_gpu_function(tp_codegen_frame *frame);

/* A dispatch, whose tensors have their addresses or registers in the frame. */
void tp_generate_gpu_dispatch(tp_codegen_frame *frame, const tp_dispatch *dispatch,
                              tp_tensors tensors);

/* Returns its offset in the program's device memory. */
int64_t tp_add_device_constant(tp_gpu_program *program, const tp_blob *blob);

tp_value tp_build_constant_address(tp_codegen_frame *frame, const tp_tensor *tensor);
void tp_copy_on_device(tp_codegen_frame *frame, const tp_tensor *to, const tp_tensor *from);

/* Between a register and a scalar in memory. */
void tp_store_on_device(tp_codegen_frame *frame, const tp_tensor *to, tp_value value);
tp_value tp_read_from_device(tp_codegen_frame *frame, const tp_tensor *from);

/* Calls a runtime function. Address arguments are converted to integers. */
tp_value tp_call_gpu_runtime(tp_vector_builder *vb, tp_gpu_function id, tp_value x, tp_value y,
                             tp_value z);

/* The address of an array of words that hold the values. */
tp_value tp_build_word_array(tp_vector_builder *vb, const tp_value *values, size_t count);

/* kernel.c */

/* A kernel under construction. It must not be moved, since `frame` points to `vb`. */
typedef struct tp_gpu_kernel_builder {
    tp_vector_builder vb;
    tp_codegen_frame frame;
    tp_value block_id, thread_id, shared; /* the first two are uint32s */
    tp_value *params;                     /* its operands, as values of the kernel */
    tp_vector_builder *host;
    tp_value *operands; /* as values of the host, which may change them between launches */
    uint32_t count;
} tp_gpu_kernel_builder;

/* The operands are addresses and scalars; none stands for one that is not needed. False, with a
 * diagnostic, if they are too many. */
bool tp_begin_gpu_kernel(tp_gpu_kernel_builder *g, tp_codegen_frame *host, const tp_value *operands,
                         uint32_t count);

/* Likewise for a dispatch's tensors, which are entered in its frame, and one `extra` operand. */
bool tp_begin_dispatch_kernel(tp_gpu_kernel_builder *g, tp_codegen_frame *host, tp_tensors tensors,
                              tp_value extra);

void tp_end_gpu_kernel(tp_gpu_kernel_builder *g, int64_t shared_bytes);
void tp_build_kernel_launch(const tp_gpu_kernel_builder *g, int64_t block_count);

/* The thread's index in the grid, as an int64. */
tp_value tp_build_global_thread_id(tp_gpu_kernel_builder *g);

tp_value tp_convert_to_word(tp_vector_builder *vb, tp_value x);

/* Returns *number % `divisor`, and divides *number, which is a uint32. */
tp_value tp_delinearize_index(tp_vector_builder *vb, tp_value *number, int64_t divisor);
tp_value tp_convert_to_i64(tp_vector_builder *vb, tp_value x);

/* The `x` of the thread whose index differs in the one bit `distance`. */
tp_value tp_build_shuffle_xor(tp_vector_builder *vb, tp_value x, tp_value distance);

/* After this, the threads of each group see each other's writes. */
void tp_build_barrier(tp_vector_builder *vb, uint32_t threads_per_tile);

/* loop_nest.c */

void tp_generate_gpu_loop_nest(tp_codegen_frame *host, const tp_dispatch *dispatch,
                               tp_tensors tensors);

/* One kernel, run by the frame's thread group. */
void tp_generate_thread_group_kernel(tp_codegen_frame *frame, const tp_kernel *kernel);

/* fft.c, gemm.c and sort.c */

void tp_generate_gpu_fft(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors);
void tp_generate_gpu_gemm(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors);
void tp_generate_gpu_sort(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors);

#endif
