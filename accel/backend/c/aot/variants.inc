/* The function at one shape. The members are its header's functions and macros. */
typedef struct @_variant {
    size_t arg_count, result_count;
    const @_parameter *(*describe_args)(void), *(*describe_results)(void);
    size_t workspace_size, workspace_size_per_extra_thread;
    int (*run_with)(const void *const args[], void *const results[], void *workspace,
        const @_options *options);
} @_variant;

/* NULL if index is not below the number of variants. */
static inline const @_variant *@_get_variant(size_t index) {
#define `_ROW(name, NAME) \
    {NAME##_ARG_COUNT, NAME##_RESULT_COUNT, name##_describe_args, name##_describe_results, \
        NAME##_WORKSPACE_SIZE, NAME##_WORKSPACE_SIZE_FOR(2) - NAME##_WORKSPACE_SIZE, name##_run_with},
    static const @_variant table[] = {`_VARIANTS(`_ROW)};
#undef `_ROW
    return index < `_VARIANT_COUNT ? &table[index] : NULL;
}

/* The first variant in which each argument i has the dimensions at dims[i], or NULL. A dims[i] that is
 * NULL matches any. */
static inline const @_variant *@_find_variant(const int64_t *const dims[]) {
    for (size_t index = 0; index < `_VARIANT_COUNT; index++) {
        const @_variant *variant = @_get_variant(index);
        const @_parameter *args = variant->describe_args();
        bool matches = true;
        for (size_t i = 0; i < variant->arg_count; i++)
            for (size_t d = 0; dims[i] && d < args[i].rank; d++)
                matches = matches && dims[i][d] == args[i].dims[d];
        if (matches)
            return variant;
    }
    return NULL;
}
