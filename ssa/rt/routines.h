/* The C functions that programs may call. Ahead-of-time C embeds this file and routines.c, having
 * defined TP_RT_ROUTINE as their linkage. */
#ifndef TP_RT_ROUTINES_H
#define TP_RT_ROUTINES_H

#ifndef TP_RT_ROUTINE
#define TP_RT_ROUTINE
#include <tupelo/panic.h>

#include "ssa/rt/scalar.h"

#include "ssa/rt/call.h"
#endif

enum { TP_RT_TEXT_CAPACITY = 128 };

/* Gives the text that Go has for a panic, which it may write in `room`, and stores its length. */
TP_RT_ROUTINE const char *tp_rt_describe(tp_i64 kind, tp_i64 x, tp_i64 y,
                                         char room[TP_RT_TEXT_CAPACITY], tp_i64 *length);

/* The same, with the text on the heap. */
TP_RT_ROUTINE const char *tp_rt_panic_text(tp_rt_call *call, tp_i64 kind, tp_i64 x, tp_i64 y,
                                           tp_i64 *length);

/* To standard output (1) or standard error (2). Returns how many bytes were written. */
TP_RT_ROUTINE tp_i64 tp_rt_write(tp_i64 stream, const char *bytes, tp_i64 length);

/* -1, 0 or 1. */
TP_RT_ROUTINE tp_i64 tp_rt_compare(const void *a, const void *b, tp_i64 size);

/* The value of an environment variable, or 0, and its length. */
TP_RT_ROUTINE const char *tp_rt_get_env(const char *name, tp_i64 *length);

/* Returns the number of bytes read, or a negated errno. A negative offset is from the end. */
TP_RT_ROUTINE tp_i64 tp_rt_read_file(const char *path, tp_i64 offset, char *buffer, tp_i64 size);

/* In nanoseconds. */
TP_RT_ROUTINE tp_i64 tp_rt_read_clock(tp_i64 is_monotonic);

#endif
