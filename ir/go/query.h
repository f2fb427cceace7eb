/* What the queries about Go source share: query.c (types), functions.c and field_order.c. */
#ifndef TP_GO_QUERY_H
#define TP_GO_QUERY_H

#include "ir/go/check/check.h"
#include "ir/go/load/load.h"

/* The file in whose scope a query's text is read. */
go_file *tp_go_get_scope_file(tp_go *go);

/* Parses an expression in which packages may be named by their paths. NULL after a diagnostic. */
go_node *tp_go_parse_query(tp_go *go, const char *text);

/* The package whose path, as it is or as symbols escape it, starts `word` and is followed by a dot.
 * Shortens *length to that path's. */
go_package *tp_go_find_package_prefix(tp_go *go, const char *word, size_t *length);

/* These return NULL after a diagnostic. */
go_package *tp_go_require_package(tp_go *go, const char *path);
go_object *tp_go_require_type(tp_go *go, const char *path, const char *name);
const tp_type *tp_go_lower_fully(tp_go *go, go_type *type, uint32_t pos);

#endif
