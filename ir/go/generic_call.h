/* How Go calls generic code. One body serves all instances whose type arguments have the same
 * shapes, and a hidden parameter points to a dictionary that describes the instance. */
#ifndef TP_GO_GENERIC_CALL_H
#define TP_GO_GENERIC_CALL_H

#include <tupelo/go.h>

#include "types/type.h"

/* Adds the parameter ".dict". False after a diagnostic. Needs a guard. */
bool tp_go_insert_dictionary(tp_context *ctx, tp_arena *arena, tp_go_signature *signature,
                             bool is_method);

#endif
