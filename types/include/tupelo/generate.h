/* Generated types, and the laws that any implementation of them must obey.
 *
 * A type is a function of a string of choices: equal strings give equal types, one changed byte
 * gives a near miss, and smaller bytes give simpler types. So a fuzzer's bytes, a seed and a
 * shrinker can all drive the same generator. */
#ifndef TUPELO_GENERATE_H
#define TUPELO_GENERATE_H

#include <tupelo/types.h>

typedef struct tp_type_generator tp_type_generator;

/* Makes `p` the local package and declares named types in it, so the universe should be new. With
 * `only_go`, every type can be written in Go in that one package. The context owns the generator.
 * NULL on failure. */
TP_API tp_type_generator *tp_type_generator_new(tp_context *ctx, bool only_go);

/* Choices past the end are zero. NULL only when memory runs out. */
TP_API const tp_type *tp_type_generate(tp_type_generator *generator, const uint8_t *choices,
                                       size_t count);

/* A generated type as a Go expression, or for NULL the Go file that declares the named types. Give
 * the text to tp_release. */
TP_API char *tp_type_generator_source(tp_type_generator *generator, const tp_type *type);

enum { TP_CASE_TYPES = 3, TP_CASE_CHOICES = 48 };

typedef struct tp_type_case {
    uint8_t choices[TP_CASE_TYPES][TP_CASE_CHOICES];
} tp_type_case;

/* A type and two others, which are most often near misses of it. */
TP_API tp_type_case tp_type_case_of_seed(uint64_t seed);

/* What is on trial. A NULL member is the library's own. */
typedef struct tp_type_operations {
    int (*compare)(const tp_type *a, const tp_type *b);
    bool (*identical)(const tp_type *a, const tp_type *b);
    uint32_t (*hash)(const tp_type *type);
    const tp_type *(*parse)(tp_context *ctx, const char *text, size_t length);
    tp_status (*layout)(tp_context *ctx, const tp_type *type, tp_layout *out);
} tp_type_operations;

/* The name of the first law that the case breaks, or NULL. `operations` may be NULL. */
TP_API const char *tp_type_case_check(tp_type_generator *generator,
                                      const tp_type_operations *operations,
                                      const tp_type_case *trial);

/* The same, for TP_CASE_TYPES types of the generator's universe. */
TP_API const char *tp_type_check_laws(tp_type_generator *generator,
                                      const tp_type_operations *operations,
                                      const tp_type *const *types);

/* The types that differ from a generated one by one simplification: a part in place of the whole, a
 * member dropped, a leaf in place of a part. The context owns the list. */
TP_API const tp_type *const *tp_type_list_reductions(tp_type_generator *generator,
                                                     const tp_type *type, size_t *count);

/* Grows with the number of a generated type's parts and tags. */
TP_API uint64_t tp_type_get_complexity(const tp_type *type);

/* Simplifies a case for as long as `fails` says that it still fails. */
TP_API void tp_type_case_shrink(tp_type_case *trial,
                                bool (*fails)(void *state, const tp_type_case *), void *state);

#endif
