/* The output of an external compiler, as a saved executable carries it. */
#ifndef TP_BACKEND_PRECOMPILED_H
#define TP_BACKEND_PRECOMPILED_H

#include "accel/backend/cache.h"
#include "ssa/core/ir.h"

/* While an executable is loaded, a back end uses `bytes` instead of running its compiler if `key`
 * equals the hash of its source text and target. While one is saved, `arena` is set, and the back
 * end stores that key and the compiler's output. A back end with no external compiler ignores it.
 */
typedef struct tp_precompiled_code {
    tp_code_key key;
    tp_blob bytes;
    tp_arena *arena;
} tp_precompiled_code;

/* `precompiled` may be NULL. */
static inline bool tp_precompiled_matches(const tp_precompiled_code *precompiled, tp_code_key key) {
    return precompiled && precompiled->bytes.size && precompiled->key.low == key.low &&
           precompiled->key.high == key.high;
}

/* Does nothing unless an executable is being saved. Needs a guard. */
static inline void tp_precompiled_store(tp_precompiled_code *precompiled, tp_code_key key,
                                        tp_blob bytes) {
    if (!precompiled || !precompiled->arena)
        return;
    precompiled->key = key;
    precompiled->bytes =
        (tp_blob){tp_arena_copy(precompiled->arena, bytes.bytes, bytes.size, 1), bytes.size};
}

#endif
