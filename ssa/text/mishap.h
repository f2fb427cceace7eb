/* What editors and terminals do to source files. A reader that stops at such damage names it, since
 * its own complaint would be about text that looks right. */
#ifndef TP_TEXT_MISHAP_H
#define TP_TEXT_MISHAP_H

#include <stdarg.h>

#include "types/base/source.h"

/* The message for the damage that starts here, or NULL. */
const char *tp_mishap_at(const char *at);

/* Whether carriage returns alone divide the lines. */
bool tp_has_only_returns(const tp_source *source);

/* Reports a fault in a language whose lines matter, or instead the damage that explains it. */
void tp_report_syntax(tp_context *ctx, const tp_source *source, const char *at, const char *format,
                      va_list args);

#endif
