/* Reading the pieces of a line of .ssa text. Each function first skips blanks. Those that can fail
 * give false, NULL or zero after a diagnostic. */
#ifndef TP_SSA_SCAN_H
#define TP_SSA_SCAN_H

#include "ssa/text/print.h"

typedef struct tp_scanner {
    tp_context *ctx;
    tp_module *module;
    const tp_source *source;
    const char *at;
    tp_text name;        /* the last one read */
    const char *comment; /* the text of the last one skipped, after its slashes; or NULL */
} tp_scanner;

bool tp_scan_fail(tp_scanner *s, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Moves past blanks and a comment, and gives the next byte. */
char tp_scan_peek(tp_scanner *s);

/* These take the text if it is next, and never fail. */
bool tp_scan_take(tp_scanner *s, const char *punctuation);
bool tp_scan_word(tp_scanner *s, const char *word);

bool tp_scan_expect(tp_scanner *s, const char *punctuation);
bool tp_scan_at_line_end(tp_scanner *s);

/* Both move to the start of the next line; the first fails unless this one is used up. */
bool tp_scan_end_line(tp_scanner *s);
void tp_scan_skip_line(tp_scanner *s);

static inline bool tp_scan_is_done(const tp_scanner *s) {
    return s->at == s->source->text + s->source->length;
}

/* Into `name`. `what` completes "expected ...". */
bool tp_scan_name(tp_scanner *s, const char *what);
bool tp_scan_integer(tp_scanner *s, int64_t *number);
const tp_type *tp_scan_type(tp_scanner *s);
tp_op tp_scan_op(tp_scanner *s);

/* `type` may be NULL, unless the op needs it to read its aux. */
bool tp_scan_aux(tp_scanner *s, tp_op op, const tp_type *type, tp_aux *aux);

/* body.c: from the line after the opening brace to that after the closing one. `spare_ids` is how
 * many unused numbers the text may still ask for. */
bool tp_scan_body(tp_scanner *s, tp_func *fn, const char *annotated_file, uint64_t *spare_ids);

#endif
