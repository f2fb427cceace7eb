/* Calling C code on arrays, through the Routine op. */
#ifndef TP_HLO_ROUTINE_H
#define TP_HLO_ROUTINE_H

#include "ir/stablehlo/ops/math.h"

typedef struct tp_hlo_routine {
    tp_importer m; /* builds the function that the op applies */
    const tp_importer *outer;
    tp_hlo_parts args;
    TP_VEC(const tp_type *) results;
} tp_hlo_routine;

/* These add an argument or a result, and give its number among them. Complex parts alternate. */
uint32_t tp_hlo_routine_takes(tp_hlo_routine *r, tp_hlo_value x);
uint32_t tp_hlo_routine_gives(tp_hlo_routine *r, const tp_type *leaf, tp_dims shape);

/* Starts the function, in which tp_hlo_routine_buffer gives an argument's or a result's address. */
void tp_hlo_routine_open(tp_hlo_routine *r, const char *stem);
tp_value tp_hlo_routine_buffer(const tp_hlo_routine *r, bool is_result, uint32_t number);

/* Ends the function and builds the op. tp_hlo_routine_result then reads one of what this gives. */
const tp_value *tp_hlo_routine_close(tp_hlo_routine *r);
tp_hlo_value tp_hlo_routine_result(const tp_importer *m, tp_value stored, const tp_type *leaf);

/* Calls a C function, declared on first use with the types of these arguments. */
tp_value tp_hlo_call_native(const tp_importer *m, const char *name, void (*address)(void),
                            const tp_value *args, size_t count, const tp_type *result);

/* A pointer to a read-only copy of some bytes. */
tp_value tp_hlo_data_address(const tp_importer *m, const void *bytes, size_t size);

/* custom.c: the shape of a custom call's result. `shapes` are the operands that give the results'
 * shapes, or NULL if those are fixed. */
tp_dims tp_hlo_read_result_shape(const tp_importer *m, const tp_hlo_value *shapes, uint32_t index);

/* callback.c: imports a custom call as a call of `target`, or as a failure where it is reached. */
void tp_hlo_call_target(const tp_importer *m, const tp_custom_call *target,
                        const tp_hlo_value *shapes);
void tp_hlo_call_unbound(const tp_importer *m, const char *name, const tp_hlo_value *shapes);

#endif
