/* What the commands about types share: options, a Go front end, input lines and output formats. */
#ifndef TP_CMD_TYPES_SESSION_H
#define TP_CMD_TYPES_SESSION_H

#include <stdio.h>

#include <tupelo/abi.h>
#include <tupelo/binary.h>

#include "../command.h"

extern const tp_option tp_target_options[], tp_type_options[];

typedef enum tp_output {
    TP_FOR_PEOPLE,
    TP_AS_JSON,
    TP_AS_TSV,
    TP_AS_HEADER,
    TP_AS_BPFTRACE
} tp_output;

typedef struct tp_session {
    const tp_invocation *call;
    tp_universe *universe;
    tp_context *ctx;
    tp_go *go;
    tp_binary *binary; /* NULL unless the answers come from a compiled program */
    const tp_arch *arch;
    tp_output output;
    size_t items; /* printed so far */
    int exit_status;
    void *macros; /* the names that the header has defined, as a tsearch tree */
} tp_session;

/* Makes the universe for --arch; NULL after a message. */
tp_universe *tp_open_universe(const tp_invocation *call);
tp_go_options tp_go_options_of(const tp_invocation *call);

/* Opens `s`, whose `call` is set, on a binary or for NULL on source. False after a message. Close
 * it in either case, which gives the exit status. */
bool tp_open_session(tp_session *s, const char *binary_path);
int tp_close_session(tp_session *s);

/* A type expression, from the binary or from source. */
const tp_type *tp_find_type(tp_session *s, const char *text);

/* Opens a session, runs `work` in it, and gives the exit status. */
int tp_with_session(const tp_invocation *call, void (*work)(tp_session *));

/* Gives `answer` each word, and for `-` each line of standard input. It returns false, having
 * printed nothing, if the context has diagnostics. */
void tp_answer_each(tp_session *s, bool (*answer)(tp_session *, char *input));

/* Reports the context's diagnostics as the refusal of one input. */
void tp_refuse(tp_session *s, const char *input);

/* Starts an item: a JSON object with its first member, a row with its first column, or a paragraph.
 */
void tp_begin_item(tp_session *s, const char *key, const char *input);
void tp_end_item(const tp_session *s);

/* Prints `, "key": "text"`, or only the string if `key` is NULL. */
void tp_print_json(const char *key, const char *text);

/* Prints `#define`, then a name made of the parts, which is unique, and a space. */
void tp_begin_macro(tp_session *s, const char *owner, const char *member, const char *suffix);

/* The columns after the input, as `--tsv` prints them. Each prints nothing if it fails. */
bool tp_print_facts(tp_context *ctx, FILE *to, const tp_type *type);
bool tp_print_places(tp_context *ctx, FILE *to, const tp_type *func, int release);

/* order_rule.c */

typedef enum tp_order_rule {
    TP_BY_IDENTITY,
    TP_BY_KIND,
    TP_BY_NAME,
    TP_BY_LENGTH,
    TP_BY_DIRECTION,
    TP_BY_EMBEDDING,
    TP_BY_TAG,
    TP_BY_FIELD_NAME,
    TP_BY_FIELD_COUNT,
    TP_BY_METHOD_NAME,
    TP_BY_METHOD_COUNT,
    TP_BY_PARAMETER_COUNT,
    TP_BY_RESULT_COUNT,
    TP_BY_VARIADIC,
    TP_ORDER_RULE_COUNT
} tp_order_rule;

extern const char *const tp_order_rule_names[TP_ORDER_RULE_COUNT];
tp_order_rule tp_find_deciding_rule(const tp_type *a, const tp_type *b);

/* bpftrace.c */

/* The stack pointer's offset to the argument area at a function's entry; -1 if --bpftrace does not
 * know the architecture. */
int64_t tp_get_bpftrace_stack_offset(const tp_arch *arch);
void tp_print_bpftrace_string(const char *text);

/* Prints statements that read a parameter into variables. */
void tp_print_bpftrace_reads(tp_session *s, const char *name, const tp_abi_place *place);

/* field_order.c */

/* Fills `order` with the indices of a struct's fields, and says whether that order is better. */
bool tp_advise_order(tp_session *s, const tp_type *type, size_t *order, tp_layout *better);

/* Whether a field holds a 64-bit integer at an offset that atomic operations reject. */
bool tp_is_field_misaligned(const tp_type *type, size_t index);

/* layout_diff.c */

/* Whether a named type passes --type, and the package patterns in the words from `first`. */
bool tp_is_type_selected(const tp_invocation *call, size_t first, const tp_type *type);
int tp_diff_layouts(const tp_invocation *call);

/* Never NULL; the text lasts until the next call. */
const char *tp_shown(tp_context *ctx, const tp_type *type);

#endif
