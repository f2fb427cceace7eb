/* The inside of a host value. */
#ifndef TP_SSA_DATA_H
#define TP_SSA_DATA_H

#include <tupelo/data.h>

#include "ssa/core/ir.h"

struct tp_data {
    tp_context *ctx;
    const tp_type *type;
    void *bytes;
    tp_arena arena;
    TP_VEC(void *) blocks;
};

/* Go's headers. A string's is the first two fields. */
typedef struct tp_slice_header {
    char *at;
    intptr_t length, capacity;
} tp_slice_header;

enum { TP_DEEPEST_VALUE = 200 };

/* A value that has no bytes yet. */
tp_data *tp_data_empty(tp_context *ctx, const tp_type *type);

/* Aligned, zeroed room that lasts as long as the value. */
void *tp_data_room(tp_data *data, int64_t count, int64_t size);

/* Ends a call that makes a value: hands it over on TP_OK, and frees it otherwise. */
tp_status tp_data_deliver(tp_data *data, tp_status status, tp_data **out);

/* Reads a float of any kind, rounded to it, as the bits of a Const. *end is `text` if none is
 * there. */
uint64_t tp_parse_float_bits(tp_kind kind, const char *text, const char **end);

/* Whether a sign and a magnitude are a value of an integer type. */
bool tp_integer_fits(const tp_type *type, bool negative, uint64_t magnitude);

#endif
