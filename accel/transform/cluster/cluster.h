/* Which values a device can compute, and moving them into functions of their own. */
#ifndef TP_ACCEL_CLUSTER_H
#define TP_ACCEL_CLUSTER_H

#include "ssa/core/ir.h"

/* Values of one block, in their order; and for each value of a function, its cluster or NULL. */
typedef TP_VEC(tp_value) tp_cluster;
typedef tp_cluster **tp_clusters;

/* Whether the scheduler can lower a value: it has no effect, and no pointer data goes in or out. */
bool tp_value_runs_on_device(const tp_func *fn, tp_value value);

/* Whether it can lower a whole function, control flow included. */
bool tp_runs_on_device(const tp_func *fn);

/* Whether running any of its functions may end in a panic, or run out of memory or stack. */
bool tp_module_may_fail(const tp_module *module);

/* Which functions a Launch names, by index. */
bool *tp_find_launched(const tp_module *module, tp_arena *arena);

/* Which functions run inside kernels: those that array ops apply, and all that they call. */
bool *tp_find_applied(const tp_module *module, tp_arena *arena);

/* Moves the whole body into a new function, and leaves a Launch of that. */
tp_status tp_outline_body(tp_func *fn);

tp_clusters tp_make_single_cluster(const tp_func *fn, tp_cluster *members, tp_arena *arena);

/* By value: whether it is used outside its cluster. */
bool *tp_find_live_outs(const tp_func *fn, tp_clusters clusters, tp_arena *arena);

/* Replaces each cluster's last value by a Launch. The launched function returns each live-out
 * member once; constants are copied into it. */
tp_status tp_outline_clusters(tp_func *fn, tp_clusters clusters, const bool *is_live_out);

#endif
