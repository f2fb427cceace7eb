/* LAPACK, which is loaded only once a program needs it. */
#ifndef TP_SSA_LAPACK_H
#define TP_SSA_LAPACK_H

#include <tupelo/context.h>

typedef void (*tp_native)(void);

/* Whether this is the symbol of a routine that tupelo calls, such as dpotrf_. */
bool tp_is_lapack_routine(const char *name);

/* The address of such a routine, or NULL and a diagnostic. */
tp_native tp_lapack_routine(tp_context *ctx, const char *name, tp_pos pos);

/* How many of a routine's arguments are letters. Fortran passes the length of each after the rest.
 */
int tp_lapack_letter_count(const char *name);

#endif
