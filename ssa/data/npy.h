/* NumPy's .npy format, versions 1 to 3 (numpy.lib.format): a magic string, the version, the length
 * of the header, a Python dictionary, then the elements. */
#ifndef TP_SSA_NPY_H
#define TP_SSA_NPY_H

#include "ssa/core/shape.h"
#include "ssa/data/data.h"

#define TP_NPY_MAGIC "\x93NUMPY"

enum { TP_NPY_MAGIC_SIZE = 6 };

/* The letter of a leaf's dtype, or zero if it has none. */
static inline char tp_npy_letter(const tp_type *leaf) {
    return (char)(tp_kind_of(leaf) == TP_BOOL       ? 'b'
                  : tp_kind_of(leaf) == TP_BFLOAT16 ? 'V'
                  : tp_is(leaf, TP_SIGNED_KINDS)    ? 'i'
                  : tp_is(leaf, TP_UNSIGNED_KINDS)  ? 'u'
                  : tp_is(leaf, TP_FLOAT_KINDS)     ? 'f'
                  : tp_is(leaf, TP_COMPLEX_KINDS)   ? 'c'
                                                    : 0);
}

/* How a .npy file holds the values of a type. */
typedef struct tp_npy_form {
    const tp_type *leaf; /* NULL if it cannot */
    tp_dims shape;       /* a slice's length comes first, and is left zero */
    bool is_pointer, is_slice;
} tp_npy_form;

/* A struct of numbers of one type is a last dimension. */
tp_npy_form tp_npy_form_of(const tp_type *type);

/* What is known about stored elements before they are read. */
typedef struct tp_npy_header {
    const tp_type *leaf;
    bool swapped, fortran_order;
    tp_dims shape;
} tp_npy_header;

/* Reads the header of a .npy file that is in memory, and sets its size. Messages call it `name`. */
tp_status tp_npy_parse_header(tp_context *ctx, const char *name, const char *bytes, size_t size,
                              tp_npy_header *header, size_t *header_size);

/* Makes a value of `type` from elements in memory, which it uses in place if they need no change.
 */
tp_status tp_npy_adopt(tp_context *ctx, const char *name, const tp_npy_header *header,
                       char *elements, const tp_type *type, tp_data **out);

/* Adds a shape as a Python tuple. */
void tp_text_npy_shape(tp_text *text, const tp_dims *shape);

#endif
