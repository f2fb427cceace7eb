/* The inside of a generator. */
#ifndef TP_TYPES_GENERATOR_H
#define TP_TYPES_GENERATOR_H

#include <tupelo/generate.h>

#include "types/type.h"

struct tp_type_generator {
    tp_context *ctx;
    bool only_go;
    const tp_package *home, *other;
    const tp_type *named; /* results(...) of them all; those of `home` come first */
    const uint8_t *choice, *end;
};

#endif
