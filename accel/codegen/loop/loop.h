/* Vectorizing the counted loops of scalar code, as accel/vectorize plans it. */
#ifndef TP_CODEGEN_LOOP_H
#define TP_CODEGEN_LOOP_H

#include <tupelo/lower.h>

#include "accel/codegen/vector/builder.h"

tp_status tp_vectorize_loops(tp_lowering *lowering, tp_func *fn, const tp_lower_options *options);

#endif
