/* Printing pieces of the IR, for the other views and for messages. docs/ssa-text.md has the
 * grammar. */
#ifndef TP_SSA_PRINT_H
#define TP_SSA_PRINT_H

#include <tupelo/text.h>

#include "ssa/core/ir.h"

typedef struct tp_printer {
    tp_context *ctx;
    tp_text *out;
    tp_print_options options;
    tp_status status;
    /* With `options.positions`: if not NULL, appends what stands for a file. */
    void (*name_file)(struct tp_printer *p, const char *file);
    /* With `options.annotations`, of the function that is being printed. */
    const char *file;
    tp_value_names names;
} tp_printer;

/* The terminal's codes. */
typedef enum tp_color {
    TP_COLOR_PLAIN = 0,
    TP_COLOR_OP = 1,
    TP_COLOR_COMMENT = 2,
    TP_COLOR_TYPE = 32,
    TP_COLOR_BLOCK = 33,
    TP_COLOR_AUX = 35,
    TP_COLOR_VALUE = 36
} tp_color;

static inline void tp_paint(tp_printer *p, tp_color color) {
    if (p->options.color)
        tp_text_format(p->out, "\033[%dm", color);
}

/* The words that follow a signature, by the bit of their flag. */
enum { TP_FUNC_FLAG_COUNT = 7 };
extern const char *const tp_func_flag_words[TP_FUNC_FLAG_COUNT];

extern const char *const tp_block_kind_words[TP_BLOCK_JUMP_TABLE + 1];

/* The aux of a check, by tp_panic_kind. */
extern const char *const tp_panic_words[TP_PANIC_TEXT];

/* Does not end its line. */
void tp_print_value(tp_printer *p, const tp_func *fn, tp_value value);

void tp_print_block(tp_printer *p, const tp_func *fn, tp_block block);
void tp_print_func(tp_printer *p, const tp_func *fn);

#endif
