/* Random valid programs. One seed gives one program, whether or not the builder folds.
 *
 * Every program ends, stays inside its memory, and lets no NaN's bits reach a result, so any two
 * ways of running it must agree exactly. */
#ifndef TP_CMD_GENERATE_H
#define TP_CMD_GENERATE_H

#include <tupelo/builder.h>

/* An entry is `func(in *[INPUTS]uint64, out *[OUTPUTS]uint64)`. */
enum { TP_FUZZ_INPUTS = 16, TP_FUZZ_OUTPUTS = 16 };

/* A program with arrays also has `ENTRY.update`, from so many matrices to as many, of which some
 * are donated. They have at most so many words. */
enum { TP_FUZZ_UPDATED = 3, TP_FUZZ_MATRIX_WORDS = 19 * 19 };

/* Every name in the program starts with the entry's. NULL after a diagnostic. */
tp_func *tp_generate(tp_module *module, const char *entry, uint64_t seed, bool folds, bool arrays);

/* SplitMix64. */
uint64_t tp_fuzz_random(uint64_t *state);

/* Often small, or at the edge of some width, or a float that is special. */
uint64_t tp_fuzz_bits(uint64_t *state);

/* The rest is what the generator's two files share. */

enum { TP_GEN_SCALARS = 13, TP_GEN_KINDS = 4, TP_GEN_VARIABLES = 40, TP_GEN_RECENT = 24 };
enum { TP_GEN_HELPERS = 3, TP_GEN_AREAS = 5, TP_GEN_AREA_BYTES = 32, TP_GEN_MOST_PARTS = 24 };

typedef struct tp_generator {
    tp_context *ctx;
    tp_module *module;
    uint64_t random;
    bool arrays;
    const tp_type *types[TP_GEN_KINDS]; /* the scalars that it mostly uses */
    const tp_type *word, *boolean, *pointer, *record;
    tp_global *mutable_global, *constant_global;
    tp_func *helpers[TP_GEN_HELPERS], *risky, *adder;
    size_t helper_count;

    /* The function that is being built. */
    tp_builder *b;
    tp_variable variables[TP_GEN_VARIABLES];
    const tp_type *variable_types[TP_GEN_VARIABLES];
    size_t variable_count;
    tp_value recent[TP_GEN_RECENT]; /* scalars that dominate the current place */
    size_t recent_count;
    tp_value areas[TP_GEN_AREAS]; /* unsafe.Pointers, each to TP_GEN_AREA_BYTES */
    size_t area_count;
    tp_value inputs; /* of the entry only */
    int budget;
} tp_generator;

static inline uint32_t tp_gen_below(tp_generator *g, size_t count) {
    return (uint32_t)(tp_fuzz_random(&g->random) % count);
}

#define TP_GEN_PICK(g, list) ((list)[tp_gen_below(g, sizeof(list) / sizeof *(list))])

/* expression.c. Calls that draw numbers are never arguments of one call, whose order C leaves open.
 */
bool tp_gen_is_float(const tp_type *type);
int64_t tp_gen_size_of(tp_generator *g, const tp_type *type);
tp_value tp_gen_constant(tp_generator *g, const tp_type *type);
const tp_type *tp_gen_type(tp_generator *g);
const tp_type *tp_gen_integer_type(tp_generator *g);
tp_value tp_gen_value(tp_generator *g, const tp_type *type, int depth);
tp_value tp_gen_address(tp_generator *g, const tp_type *type);
tp_value tp_gen_offset(tp_generator *g, const tp_type *type, tp_value pointer, int64_t bytes);
tp_value tp_gen_without_nan(tp_generator *g, tp_value value);
void tp_gen_remember(tp_generator *g, tp_value value);

/* stream.c: a counted loop over memory, of the sort that becomes a vector kernel. Gives an int64.
 */
tp_value tp_gen_stream(tp_generator *g);

/* vectors.c: a kernel from a pointer to the inputs to an int64. NULL after a diagnostic. */
tp_func *tp_gen_kernel(tp_generator *g, const char *name, bool folds);

/* arrays.c */
tp_value tp_gen_array(tp_generator *g, const tp_type *type, int depth);
tp_value tp_gen_from_array(tp_generator *g, const tp_type *type, int depth);
const tp_type *tp_gen_array_type(tp_generator *g);
void tp_gen_updater(tp_generator *g, const char *name, bool folds);

#endif
