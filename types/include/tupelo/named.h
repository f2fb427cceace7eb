/* Packages, named types and labels.
 *
 * A named type is declared first, so that other types can refer to it, and then defined once. Until
 * then it has the kind TP_INVALID, and no type that holds it by value has a layout. */
#ifndef TUPELO_NAMED_H
#define TUPELO_NAMED_H

#include <tupelo/types.h>

/* Interned in the universe, like types. */
typedef struct tp_package tp_package;
typedef struct tp_label tp_label;

/* Names the package being compiled, which is "main" unless set. As in Go's compiler, its types
 * print unqualified, and exported names sort as its own. Call it before making any type. */
TP_API tp_status tp_set_local_package(tp_context *ctx, const char *path, const char *name);

/* The package with an import path. `name` may be NULL for the path's last element. */
TP_API const tp_package *tp_package_get(tp_context *ctx, const char *path, const char *name);

/* As tp_package_get, but each call gives another package, so that two programs in one universe can
 * each have a main.T. The first call gives the one that tp_package_get gives. */
TP_API const tp_package *tp_package_new(tp_context *ctx, const char *path, const char *name);

TP_API const char *tp_package_path(const tp_package *package);
TP_API const char *tp_package_name(const tp_package *package);

/* The same package, name and identical type arguments give the same type. A type declared inside a
 * function is told apart by a suffix, as in "T·1". */
TP_API const tp_type *tp_type_declare(tp_context *ctx, const tp_package *package, const char *name,
                                      const tp_type *const *arguments, size_t argument_count);

/* Fails if a type comes to contain itself or to be too large, or if `named` is already defined as
 * something else. */
TP_API tp_status tp_type_define(tp_context *ctx, const tp_type *named, const tp_type *underlying);

/* Only the first call for a type has an effect. No other thread may be reading its methods. */
TP_API tp_status tp_type_set_methods(tp_context *ctx, const tp_type *named,
                                     const tp_method *methods, size_t count);

/* NULL for a type without a name. An instance's name includes its arguments. */
TP_API const char *tp_type_name(const tp_type *type);

/* NULL unless the type was declared. */
TP_API const tp_package *tp_type_package(const tp_type *type);

TP_API const tp_type *tp_type_underlying(const tp_type *type);
TP_API size_t tp_type_argument_count(const tp_type *type);
TP_API const tp_type *tp_type_argument(const tp_type *type, size_t index);

/* A label is all of a field or method but its type. A program that makes many types looks each up
 * once. `package` may be NULL for the local one, and `tag` NULL for none. */
TP_API const tp_label *tp_label_get(tp_context *ctx, const tp_package *package, const char *name,
                                    const char *tag, size_t tag_length, bool embedded);

TP_API const tp_type *tp_type_struct_of(tp_context *ctx, const tp_label *const *labels,
                                        const tp_type *const *types, size_t count);

/* A type with a NULL label is an embedded interface. */
TP_API const tp_type *tp_type_interface_of(tp_context *ctx, const tp_label *const *labels,
                                           const tp_type *const *types, size_t count);

#endif
