/* What this machine's processors can do at best, measured in some tens of milliseconds. Each
 * function returns 0 if it cannot get its threads or memory. */
#ifndef TP_CMD_PEAK_H
#define TP_CMD_PEAK_H

#include <stddef.h>

/* The processors that this process may run on. */
size_t tp_count_allowed_processors(void);

/* float32 operations a second, in independent multiply-adds on the widest vectors. */
double tp_measure_peak_operations(size_t thread_count, int trial_count);

/* Bytes a second, of reading `size` bytes again and again. */
double tp_measure_peak_bandwidth(size_t thread_count, int trial_count, size_t size);

#endif
