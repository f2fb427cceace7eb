#ifndef TP_FUZZ_EDITS_H
#define TP_FUZZ_EDITS_H

#include <tupelo/ssa.h>

/* The `run` of a tp_user_pass that edits at random. `seed` points to a uint64_t. */
tp_status tp_fuzz_edit(void *seed, tp_func *fn);

#endif
