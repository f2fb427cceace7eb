/* What a context needs from its universe. */
#ifndef TP_TYPES_UNIVERSE_H
#define TP_TYPES_UNIVERSE_H

#include <tupelo/types.h>

/* Indexed by kind; NULL for the kinds that have parts. */
const tp_type *const *tp_universe_basic_types(const tp_universe *universe);

#endif
