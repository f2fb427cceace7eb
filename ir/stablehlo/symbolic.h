/* Giving the parameters of an entry their shapes. */
#ifndef TP_HLO_SYMBOLIC_H
#define TP_HLO_SYMBOLIC_H

#include "ir/stablehlo/import.h"

/* Ready to use once `m` is set. */
typedef struct tp_hlo_binder {
    const tp_importer *m;
    const char *specification; /* what is left of it */
    size_t positional_count;   /* of the parameters so far that have no entry in the archive */
} tp_hlo_binder;

/* The shape of the next parameter, from the options if it is symbolic. `name` may be NULL. */
tp_dims tp_hlo_bind_shape(tp_hlo_binder *binder, const tp_hlo_type *type, const char *name);

#endif
