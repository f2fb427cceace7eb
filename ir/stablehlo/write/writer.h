/* Writing array functions as StableHLO. It is in MLIR's generic form, which every version reads. */
#ifndef TP_HLO_WRITER_H
#define TP_HLO_WRITER_H

#include "ir/stablehlo/syntax/tree.h"
#include "ssa/array/array.h"
#include "ssa/core/cfg.h"

/* A value of the text. */
typedef struct tp_term {
    const char *name;
    const tp_type *type;
} tp_term;

typedef struct tp_terms {
    const tp_term *at;
    size_t count;
} tp_terms;

#define TP_TERMS(...) \
    ((tp_terms){(tp_term[]){__VA_ARGS__}, sizeof((tp_term[]){__VA_ARGS__}) / sizeof(tp_term)})

typedef struct tp_hlo_output {
    tp_hlo_exit exit;
    tp_arena arena;
    tp_text text;
    uint32_t names;
    int indent;
    int64_t blocks_left;
    TP_VEC(const tp_func *) funcs; /* to be written */
} tp_hlo_output;

/* One function, written by itself or as a region. */
typedef struct tp_hlo_writer {
    tp_hlo_output *out;
    tp_context *ctx;
    tp_arena *arena;
    const tp_func *fn;
    const tp_cfg *cfg;
    const tp_loop_nest *nest;
    tp_terms params;
    tp_terms *values; /* by id: what each value is called, or each of its results */
    const tp_node *node;
} tp_hlo_writer;

/* text.c */

[[noreturn]] void tp_hlo_cannot_write(const tp_hlo_writer *w, const char *what);
const char *tp_hlo_tensor_text(const tp_hlo_writer *w, const tp_type *type);

/* "1, 2, 3" and array<i64: 1, 2, 3> */
const char *tp_hlo_list_text(const tp_hlo_writer *w, tp_ints list);
const char *tp_hlo_array_text(const tp_hlo_writer *w, tp_ints list);

void tp_hlo_line(const tp_hlo_writer *w);
tp_terms tp_hlo_fresh_like(const tp_hlo_writer *w, tp_terms like);

/* An op is its start, its regions if it has any, and its end. `op` is short for a StableHLO op if
 * it has no dot, and `attrs` may be NULL. */
tp_terms tp_hlo_start_op(const tp_hlo_writer *w, const char *op, tp_terms like, tp_terms operands,
                         const char *attrs);
void tp_hlo_start_region(const tp_hlo_writer *w, bool first, tp_terms params);
void tp_hlo_end_region(const tp_hlo_writer *w, bool last, tp_terms returned);
void tp_hlo_end_op(const tp_hlo_writer *w, tp_terms operands, tp_terms results);

/* An op with one result and no regions. */
tp_term tp_hlo_write_op(const tp_hlo_writer *w, const char *op, const tp_type *type,
                        tp_terms operands, const char *attrs);
tp_term tp_hlo_write_data(const tp_hlo_writer *w, const tp_type *type, const void *bytes,
                          size_t size);

/* In every element. */
tp_term tp_hlo_write_bits(const tp_hlo_writer *w, const tp_type *type, uint64_t bits);

/* scalar.c and array.c: w->node, whose arguments are these. */
tp_term tp_hlo_write_elementwise(const tp_hlo_writer *w, tp_terms args);
tp_terms tp_hlo_write_array_op(const tp_hlo_writer *w, tp_terms args);
tp_term tp_hlo_write_slice(const tp_hlo_writer *w, tp_term x, const tp_type *type, tp_ints start,
                           tp_ints step);

/* A complex array to its pairs of floats, and back. `type` is the result's. */
tp_term tp_hlo_write_pairs(const tp_hlo_writer *w, tp_term z, const tp_type *type);
tp_term tp_hlo_write_complex(const tp_hlo_writer *w, tp_term pairs, const tp_type *type);

/* control.c */

/* The types of an op's or a call's results, without mem, as terms with no names. */
tp_terms tp_hlo_results_like(const tp_hlo_writer *w, const tp_type *type);

/* Writes a function's body where the text stands, and gives what it returns. */
tp_terms tp_hlo_write_body(tp_hlo_output *out, const tp_func *fn, tp_terms params);

/* partition.c: for each parameter and then each result, the dimension to split in `parts`, or -1.
 */
const int *tp_hlo_partition(const tp_func *fn, int64_t parts, tp_arena *arena);

#endif
