/* The native back end: x86-64 machine code, in process. docs/native.md describes it. */
#ifndef TP_NATIVE_NATIVE_H
#define TP_NATIVE_NATIVE_H

#include "accel/backend/backend.h"

typedef struct tp_native_unit tp_native_unit;

typedef struct tp_native_options {
    const tp_target *target;
    bool polls;         /* in every loop and recursion outside kernels */
    bool records_lines; /* for a listing or a debugger */
    bool checks_allocation;
    tp_instance *instance; /* as in tp_backend_request */
    bool records_origins;  /* for a listing */
    tp_text *machine_text; /* if not NULL, with `records_origins`: receives the machine IR */
} tp_native_options;

bool tp_native_supports(const tp_target *target);

/* Compiles every function of the entry's valid module, in `arena`. Each has a body or is bound, and
 * no whole-array op is left. Needs a guard, as all that follows does. */
tp_status tp_native_compile(const tp_func *entry, tp_native_options options, tp_arena *arena,
                            tp_native_unit **out);

/* The unit as assembly text. */
tp_status tp_native_write_listing(const tp_native_unit *unit, tp_text *out);

/* The unit as a relocatable ELF object, in its arena. */
tp_blob tp_native_write_object(const tp_native_unit *unit);

#endif
