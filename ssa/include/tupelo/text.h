/* The IR as text, as a graph and as a web page. Give the text that these return to tp_release; it
 * is NULL on failure. */
#ifndef TUPELO_TEXT_H
#define TUPELO_TEXT_H

#include <tupelo/ssa.h>

typedef struct tp_print_options {
    bool color;       /* with a terminal's escape sequences */
    bool positions;   /* a comment after each value says where it came from */
    bool brief;       /* long constants are cut short, so the text may not parse */
    bool annotations; /* a comment gives each value's source line, without a path, and its names */
} tp_print_options;

/* A whole module, which parses back; or one function, without the types and globals that it uses.
 * `options` may be NULL. */
TP_API char *tp_module_print(const tp_module *module, const tp_print_options *options);
TP_API char *tp_func_print(const tp_func *fn, const tp_print_options *options);

/* The control flow of one function, or if that is NULL of all, for Graphviz. */
TP_API char *tp_module_dot(const tp_module *module, const tp_func *only);

/* A web page that needs nothing else, with a module's source and its stages side by side. It lasts
 * until tp_page_finish, which frees it. A NULL page is passed on as a failure. */
typedef struct tp_page tp_page;

/* The page opens on the function named `title`, if there is one. */
TP_API tp_page *tp_page_new(const tp_module *module, const char *title);

/* Adds the module as it is now. `seconds` is how long the stage took, or 0. */
TP_API tp_status tp_page_add_stage(tp_page *page, const char *name, double seconds);

/* Adds a column of other text, such as emitted code. */
TP_API tp_status tp_page_add_text(tp_page *page, const char *name, const char *text);

typedef struct tp_page_node {
    const char *text;     /* lines, of which the first is the title */
    const size_t *inputs; /* the indexes of the nodes that have an edge to this one */
    size_t input_count;
    const tp_pos *positions; /* the source lines that a click on it highlights */
    size_t position_count;
    double weight; /* from 0 to 1, which is drawn as a bar */
} tp_page_node;

/* Adds a column with a graph, if it has nodes. An edge from a later node is drawn as going back. */
TP_API tp_status tp_page_add_graph(tp_page *page, const char *name, const tp_page_node *nodes,
                                   size_t node_count);

TP_API char *tp_page_finish(tp_page *page);

/* Add the types, globals and functions of a text or a file to a module, and verify them. A function
 * without a body links by name to one that the module has or gets later. Diagnostics call the text
 * `name`. After a failure the module is fit only to be freed. */
TP_API tp_status tp_module_parse(tp_module *module, const char *name, const char *text,
                                 size_t length);
TP_API tp_status tp_module_read(tp_module *module, const char *path);

#endif
