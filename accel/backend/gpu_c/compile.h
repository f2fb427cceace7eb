/* From a module of GPU kernels to source text, and to an image that a driver can load. */
#ifndef TP_BACKEND_GPU_C_COMPILE_H
#define TP_BACKEND_GPU_C_COMPILE_H

#include "accel/backend/precompiled.h"
#include "accel/target/gpu_program.h"
#include "accel/target/target.h"

/* The kernels in CUDA C or OpenCL C, allocated in `arena`. Needs a guard. */
tp_status tp_gpu_emit_source(const tp_gpu_program *program, const tp_target *target,
                             tp_arena *arena, const char **out);

/* Sets the program's `kernel_infos`. Needs a guard. */
void tp_gpu_describe_kernels(tp_gpu_program *program);

/* Sets the program's `image`. `driver_version` is cuDriverGetVersion's, and
 * selects NVRTC. `precompiled` may be NULL. Needs a guard. */
tp_status tp_gpu_compile(tp_gpu_program *program, const tp_target *target, int driver_version,
                         const tp_compile_options *options, tp_precompiled_code *precompiled);

/* nvrtc.c: compiles through the code cache, into `arena`. Needs a guard. */
tp_status tp_nvrtc_compile(tp_context *ctx, const char *source, uint32_t compute_capability,
                           int driver_version, const tp_compile_options *options, tp_arena *arena,
                           tp_blob *image);

#endif
