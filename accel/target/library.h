/* Binding vendor libraries at run time, so that building needs no SDK. */
#ifndef TP_TARGET_LIBRARY_H
#define TP_TARGET_LIBRARY_H

#include "types/base/context.h"

/* Opens `file_name` and stores the address of each of the space-separated `symbols` in `table`, an
 * array of function pointers. Returns NULL, or else dlerror's text. The library stays loaded. */
const char *tp_bind_library(const char *file_name, const char *symbols, void *table);

/* The major versions of CUDA's libraries that can drive a device, newest first and ending in 0.
 * `driver_version` is cuDriverGetVersion's. */
const int *tp_get_cuda_major_versions(int driver_version, uint32_t compute_capability);

#endif
