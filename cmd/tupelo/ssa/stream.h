/* What the generators of loops over slices share. */
#ifndef TP_CMD_STREAM_H
#define TP_CMD_STREAM_H

#include <tupelo/panic.h>

#include "generate.h"

/* The elements that each slice has at least. */
enum { TP_STREAM_NEST_LENGTH = 330 };

typedef struct tp_gen_loop {
    tp_variable counter;
    tp_block header, after;
    tp_value index;
} tp_gen_loop;

/* stream.c */

/* for (index = 0; index + offset < limit; index += step) */
tp_gen_loop tp_gen_open_loop(tp_generator *g, tp_value limit, int64_t offset);
void tp_gen_close_loop(tp_generator *g, tp_gen_loop loop, int64_t step);

/* `x op number`, with the number in x's type. */
tp_value tp_gen_immediate(tp_generator *g, tp_op op, tp_value x, int64_t number);

/* The address of `slice[index]`, after a bounds check. */
tp_value tp_gen_element(tp_generator *g, tp_value slice, tp_value index, tp_value length);
tp_value tp_gen_input(tp_generator *g);

/* nest.c: a loop over two slices of the type of `total`, which it updates. */
void tp_gen_nest(tp_generator *g, const tp_value slices[2], tp_variable total);

#endif
