/* How vectors are spelled: what the emitter asks of vector.c. The vectors of a kernel function are
 * its values of array type. tp_c_value gives `v7` for one, unless a hook has set its entry in
 * `names`. */
#ifndef TP_ACCEL_VECTOR_H
#define TP_ACCEL_VECTOR_H

#include "accel/backend/c/writer.h"

/* Called before the body of each kernel function is written. */
void tp_c_vector_prepare(tp_c_writer *w);

/* Declares and computes a value that is a vector or has one among its arguments. Not called for
 * phis, calls and MakeResult. For an Arg the parameter is `a<index>`; for a SelectN the member is
 * `<tp_c_value of the call>_<index>`; both have the type that tp_c_vector_type gives. */
void tp_c_vector_op(tp_c_writer *w, tp_value value);

/* Declares `name` as a variable that can hold what `phi` holds. It is the phi's own, at the top of
 * the function, or one in which its next value waits while the other phis of its block are
 * assigned. */
void tp_c_vector_declare(tp_c_writer *w, tp_value phi, const char *name);

/* Assigns to a variable declared for `phi`: a value, or another such variable. */
void tp_c_vector_assign(tp_c_writer *w, tp_value phi, const char *name, tp_value from);
void tp_c_vector_move(tp_c_writer *w, tp_value phi, const char *name, const char *from);

/* The C type of a vector that is a parameter or a result, and a value as that type. */
const char *tp_c_vector_type(tp_c_writer *w, const tp_type *type);
const char *tp_c_vector_passed(tp_c_writer *w, tp_value value);

#endif
