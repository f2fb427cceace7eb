/* `tupelo type` and `tupelo compare`. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

typedef enum fact {
    STRING,
    LINK,
    EXACT,
    SIZE,
    ALIGN,
    PTRDATA,
    MASK,
    COMPARABLE,
    NOT_IN_HEAP,
    FACT_COUNT
} fact;

static const char *const fact_names[FACT_COUNT] = {
    "string", "link", "exact", "size", "align", "ptrdata", "mask", "comparable", "notinheap"};
static const fact columns[] = {STRING, LINK, SIZE, ALIGN, PTRDATA, MASK, COMPARABLE};

enum { LONGEST_MASK = 4096 };

typedef struct sheet {
    tp_context *ctx;
    const tp_type *type;
    char buffer[LONGEST_MASK + 1];
} sheet;

/* The text of one fact, "-" if the type has none, or NULL after a diagnostic. */
static const char *fact_text(sheet *s, fact which) {
    tp_kind kind = tp_type_kind(s->type);
    tp_layout layout;
    if (which <= EXACT)
        return tp_type_format(s->ctx, s->type, (tp_type_style)which, NULL);
    if (kind >= TP_MEM && (kind != TP_INT128 || which > ALIGN))
        return "-";
    if (tp_type_layout(s->ctx, s->type, &layout) != TP_OK)
        return NULL;
    if (which != MASK) {
        int64_t numbers[] = {layout.size,
                             layout.align,
                             layout.ptrdata,
                             0,
                             tp_type_comparable(s->type),
                             tp_type_not_in_heap(s->type)};
        snprintf(s->buffer, sizeof s->buffer, "%" PRId64, numbers[which - SIZE]);
        return s->buffer;
    }
    int64_t words = layout.ptrdata / tp_universe_arch(tp_context_universe(s->ctx))->word_size;
    uint8_t mask[LONGEST_MASK / 8];
    if (words > LONGEST_MASK)
        return "-";
    tp_type_pointer_mask(s->ctx, s->type, mask, (size_t)(words + 7) / 8);
    for (int64_t i = 0; i < words; i++)
        s->buffer[i] = (char)('0' + (mask[i / 8] >> i % 8 & 1));
    s->buffer[words] = '\0';
    return s->buffer;
}

static bool are_known(sheet *s, const fact *facts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (facts[i] <= SIZE && !fact_text(s, facts[i]))
            return false;
    return true;
}

static void print_columns(sheet *s, FILE *to, const fact *facts, size_t count, const char *first) {
    for (size_t i = 0; i < count; i++)
        fprintf(to, "%s%s", i ? "\t" : first, fact_text(s, facts[i]));
}

bool tp_print_facts(tp_context *ctx, FILE *to, const tp_type *type) {
    sheet s;
    s.ctx = ctx, s.type = type;
    bool known = are_known(&s, columns, sizeof columns / sizeof *columns);
    if (known)
        print_columns(&s, to, columns, sizeof columns / sizeof *columns, "\t");
    return known;
}

/* The facts that --fields lists, or all. Returns zero after a message. */
static size_t chosen_facts(const tp_invocation *call, fact *facts, size_t room) {
    const char *list = tp_option_text(call, "--fields",
                                      "string,link,size,align,ptrdata,mask,comparable,notinheap");
    size_t count = 0;
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",");
        fact which = STRING;
        while (which < FACT_COUNT && (strlen(fact_names[which]) != length ||
                                      strncmp(fact_names[which], list, length) != 0))
            which++;
        if (which == FACT_COUNT || count == room)
            return !tp_fail("--fields takes a list of string, link, exact, size, align, ptrdata, "
                            "mask, comparable and notinheap, not '%.*s'",
                            (int)length, list);
        facts[count++] = which;
        if (!list[length])
            return count;
    }
}

static void print_fact(const tp_session *s, fact which, const char *text) {
    static const char *const titles[FACT_COUNT] = {"type",         "link name",  "exact",
                                                   "size",         "alignment",  "pointer data",
                                                   "pointer mask", "comparable", "not in heap"};
    bool absent = which > EXACT && !strcmp(text, "-"), yes = *text == '1';
    if (s->output == TP_FOR_PEOPLE && !absent && *text && (which != NOT_IN_HEAP || yes))
        printf("%-13s %s\n", titles[which], which < COMPARABLE ? text : yes ? "yes" : "no");
    else if (s->output == TP_AS_JSON && !absent && (which <= EXACT || which == MASK))
        tp_print_json(fact_names[which], text);
    else if (s->output == TP_AS_JSON)
        printf(", \"%s\": %s", fact_names[which],
               absent               ? "null"
               : which < COMPARABLE ? text
               : yes                ? "true"
                                    : "false");
}

static bool answer_type(tp_session *s, char *input) {
    fact facts[2 * FACT_COUNT];
    size_t count = chosen_facts(s->call, facts, sizeof facts / sizeof *facts);
    sheet about;
    about.ctx = s->ctx;
    if (!(about.type = tp_find_type(s, input)) || !are_known(&about, facts, count))
        return false;
    if (s->output != TP_AS_JSON && tp_option_given(s->call, "--fields")) {
        print_columns(&about, stdout, facts, count, "");
        return putchar('\n');
    }
    tp_begin_item(s, "input", input);
    if (s->output == TP_AS_TSV)
        print_columns(&about, stdout, columns, sizeof columns / sizeof *columns, "\t");
    for (size_t i = 0; i < count && s->output != TP_AS_TSV; i++)
        print_fact(s, facts[i], fact_text(&about, facts[i]));
    tp_end_item(s);
    return true;
}

static void answer_types(tp_session *s) {
    tp_answer_each(s, answer_type);
}

static int run_type(const tp_invocation *call) {
    fact facts[2 * FACT_COUNT];
    if (!call->word_count)
        return tp_usage_error(call, "no type given");
    return chosen_facts(call, facts, sizeof facts / sizeof *facts)
               ? tp_with_session(call, answer_types)
               : TP_EXIT_FAILED;
}

static const tp_option type_options[] = {
    {"--fields", "A,B",
     "print only these: string link exact size align ptrdata mask comparable notinheap"},
    {},
};

const tp_command tp_type_command = {
    "type",
    "TYPE...",
    "Print a Go type's names, size, alignment and pointer mask",
    "tupelo type 'struct{ ok bool; next *int }'\n"
    "tupelo type --arch 386 --fields size,align time.Time net/http.Request\n",
    {type_options, tp_type_options, tp_target_options},
    run_type};

static void explain_order(tp_session *s, const tp_type *a, const tp_type *b) {
    const tp_type *left = a, *right = b;
    tp_type_difference(&left, &right);
    int order = tp_type_compare(a, b);
    if (s->output == TP_AS_JSON) {
        printf(", \"order\": %d, \"identical\": %s", order, order ? "false" : "true");
        if (order) {
            tp_print_json("a_part", tp_shown(s->ctx, left));
            tp_print_json("b_part", tp_shown(s->ctx, right));
        }
        return;
    }
    printf("%s %s ", tp_shown(s->ctx, a), order < 0 ? "<" : order ? ">" : "=");
    puts(tp_shown(s->ctx, b));
    if (!order) {
        puts("they are identical");
        return;
    }
    printf("they first differ at %s and ", tp_shown(s->ctx, left));
    printf("%s, by their %s\n", tp_shown(s->ctx, right),
           tp_order_rule_names[tp_find_deciding_rule(a, b)]);
}

static bool answer_pair(tp_session *s, char *input) {
    char *tab = strchr(input, '\t');
    if (tab)
        *tab = '\0';
    const tp_type *a = tp_find_type(s, input), *b = a ? tp_find_type(s, tab ? tab + 1 : "") : NULL;
    if (tab && (!b || s->output == TP_AS_TSV))
        *tab = '\t';
    if (!b)
        return false;
    tp_begin_item(s, "a", input);
    if (s->output == TP_AS_JSON)
        tp_print_json("b", tab + 1);
    if (s->output == TP_AS_TSV)
        printf("\t%d", tp_type_compare(a, b));
    else
        explain_order(s, a, b);
    tp_end_item(s);
    return true;
}

static void answer_pairs(tp_session *s) {
    char *pair;
    if (s->call->word_count == 1) {
        tp_answer_each(s, answer_pair);
    } else if (asprintf(&pair, "%s\t%s", s->call->words[0], s->call->words[1]) < 0) {
        s->exit_status = tp_fail("out of memory");
    } else {
        for (size_t i = 0; s->call->words[0][i]; i++)
            pair[i] = pair[i] == '\t' ? ' ' : pair[i];
        if (!answer_pair(s, pair))
            tp_refuse(s, pair);
        free(pair);
    }
}

static int run_compare(const tp_invocation *call) {
    if (call->word_count != 2 && (call->word_count != 1 || strcmp(call->words[0], "-") != 0))
        return tp_usage_error(call, "give two types, or - for lines of A<TAB>B");
    return tp_with_session(call, answer_pairs);
}

const tp_command tp_compare_command = {"compare",
                                       "A B",
                                       "Order two types, and show where they first differ",
                                       "tupelo compare 'map[string][]byte' 'map[string][]rune'\n"
                                       "tupelo compare --tsv - < pairs.tsv\n",
                                       {tp_type_options, tp_target_options},
                                       run_compare};
