/* Verifying and optimising. */
#ifndef TUPELO_PASS_H
#define TUPELO_PASS_H

#include <tupelo/ssa.h>

/* Checks types, dominance, phis, the one chain of mem and the ops that lowered code may hold. Gives
 * TP_ERR_INPUT, with a diagnostic that names the value at fault. */
TP_API tp_status tp_func_verify(const tp_func *fn);
TP_API tp_status tp_module_verify(const tp_module *module);

/* A pass of the caller's. `run` is called for each function that has a body, and may edit it. */
typedef struct tp_user_pass {
    const char *name;
    const char *after; /* it follows the last run of this pass; NULL: all of them */
    tp_status (*run)(void *state, tp_func *fn);
    void *state;
} tp_user_pass;

typedef struct tp_optimize_options {
    /* Names separated by commas, which run in that order instead of the usual pipeline. */
    const char *passes;
    const char *stop_after; /* ends the pipeline with the last run of this pass */
    bool verify;            /* after each pass */
    const tp_user_pass *user_passes;
    size_t user_pass_count;
    /* If not NULL, called when each pass has been over the whole module. Any status but TP_OK ends
     * the run with that status. */
    tp_status (*observe)(void *state, const char *pass, bool changed, double seconds);
    void *observe_state;
    /* If not NULL, told of each inlined call and allocation, and each bounds check that remains. */
    void (*remark)(void *state, tp_pos pos, const char *text);
    void *remark_state;
} tp_optimize_options;

/* Optimises every function of a valid module, and frees the private ones that nothing uses.
 * `options` may be NULL. An unknown name is TP_ERR_USAGE, and nothing has run. */
TP_API tp_status tp_optimize(tp_module *module, const tp_optimize_options *options);

typedef struct tp_named_item {
    const char *name; /* NULL past the last */
    const char *summary;
} tp_named_item;

/* The built-in passes, and the rewrite rules. The text is static. */
TP_API tp_named_item tp_pass_at(size_t index);
TP_API tp_named_item tp_rule_at(size_t index);

/* How often a rule has fired in a module, while building or in a pass. */
TP_API uint64_t tp_rule_count(const tp_module *module, size_t index);

/* How many values the bodies of a module's functions hold. */
TP_API size_t tp_module_value_count(const tp_module *module);

#endif
