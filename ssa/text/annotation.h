/* The comments that give a value's source line and variables:
 *
 *     func f(n int) (_ int) { // in sum.go
 *         v7 = Add <int> v5 v6 // 12 (n, total)
 *         v8 = Load <int> v3 v1 // list.go:40
 *
 * The parser keeps them for the printer. A value's position stays that of its own line of text. */
#ifndef TP_SSA_ANNOTATION_H
#define TP_SSA_ANNOTATION_H

#include "ssa/text/print.h"

/* The file of a function's own source, or NULL. */
const char *tp_find_annotated_file(const tp_func *fn);

/* Each appends a comment, if there is anything to say. `value` is none for the end of a block. */
void tp_print_file_annotation(tp_printer *p);
void tp_print_annotation(tp_printer *p, const tp_func *fn, tp_value value, tp_pos pos);

/* Each takes the text after a line's `//`, and ignores it unless it is an annotation. The first
 * returns the file, or NULL. `pos` is that of the line, and `file` that of its function. */
const char *tp_read_file_annotation(tp_func *fn, const char *comment);
void tp_read_annotation(tp_func *fn, tp_value value, tp_pos pos, const char *file,
                        const char *comment);

#endif
