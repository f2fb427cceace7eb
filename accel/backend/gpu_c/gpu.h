/* How the statements of a GPU differ from those of C. A vector is a variable for each lane, `v7l0`,
 * so it only shows in the width of loads and stores. A pointer has an address space. */
#ifndef TP_ACCEL_EMIT_GPU_H
#define TP_ACCEL_EMIT_GPU_H

#include "accel/backend/c/writer.h"

/* unit.c: the text of a module whose functions have been written. */
const char *tp_c_gpu_unit(tp_c_writer *w);

/* alignment.c: for each integer and pointer, how many of its low bits are sure to be zero. */
uint8_t *tp_c_compute_trailing_zeros(const tp_c_writer *w);

/* lanes.c */

/* Whether a scalar op is spelled by the address space of a pointer. */
bool tp_c_takes_space(const tp_node *node);

/* Writes such an op, or one that has a vector as its result or among its arguments. */
void tp_c_gpu_value(tp_c_writer *w, tp_value value);

/* As tp_c_vector_declare and tp_c_vector_assign; without `from`, from the phi's next value. */
void tp_c_gpu_declare(tp_c_writer *w, tp_value phi, const char *name);
void tp_c_gpu_assign(tp_c_writer *w, tp_value phi, const char *name, tp_value from);

#endif
