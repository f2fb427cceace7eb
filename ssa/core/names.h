/* The names of source variables, for dumps. A function lists them beside its values, and they are
 * followed through replacements only when they are read, so a pass does nothing to keep them. */
#ifndef TP_SSA_NAMES_H
#define TP_SSA_NAMES_H

#include "ssa/core/ir.h"

/* `name` must last as long as the function's module. */
static inline void tp_add_value_name(tp_func *fn, tp_value value, const char *name) {
    TP_PUSH(&fn->module->arena, &fn->value_names, {value, name});
}

/* The module's own copy of a name. */
const char *tp_intern_name(tp_module *module, const char *name);

/* The names of the values that are now in a block, without duplicates, by value and then
 * alphabetically. The parts of an aggregate `s` are named `s.len` and so on. */
tp_value_names tp_resolve_value_names(const tp_func *fn, tp_arena *arena);

/* The first of the resolved names of a value, which the others follow; or NULL. */
const tp_value_name *tp_find_value_name(tp_value_names names, tp_value value);

/* Gives `to` the names of `from`. `map` has the new value for each id; NULL keeps the ids. */
void tp_copy_value_names(tp_func *to, const tp_func *from, const tp_value *map);

/* The name of what lies `offset` bytes into a variable of type `whole` and has the type `part`. */
const char *tp_name_part_at(tp_module *module, const char *name, const tp_type *whole,
                            int64_t offset, const tp_type *part);

#endif
