/* Attributes. Those of other dialects are stepped over, whatever they hold. */
#include <errno.h>
#include <stdlib.h>

#include "ir/stablehlo/syntax/parser.h"

void tp_hlo_add_attr(tp_hlo_parser *p, tp_hlo_attr *parent, const char *name, tp_hlo_attr item) {
    item.name = name;
    TP_PUSH(p->arena, &parent->items, item);
}

static bool is_one_of(const char *name, const char *names) {
    size_t length = strlen(name);
    for (const char *at = names;; at++) {
        size_t span = strcspn(at, "|");
        if (span == length && !memcmp(at, name, length))
            return true;
        if (!*(at += span))
            return false;
    }
}

const tp_hlo_attr *tp_hlo_find_attr(const tp_hlo_attr *dictionary, const char *names) {
    static const char groups[] = "dimension_numbers|dim_numbers|dot_dimension_numbers|window|"
                                 "scatter_dimension_numbers|mhlo.backend_config|backend_config|"
                                 "ragged_dot_dimension_numbers|mhlo.attributes|algorithm|"
                                 "composite_attributes";
    if (dictionary->kind != TP_HLO_DICTIONARY)
        return NULL;
    TP_EACH(item, dictionary->items)
        if (is_one_of(item->name, names))
            return item;
    TP_EACH(group, dictionary->items)
        if (group->kind == TP_HLO_DICTIONARY && is_one_of(group->name, groups))
            TP_EACH(item, group->items)
                if (is_one_of(item->name, names))
                    return item;
    return NULL;
}

/* entries = (name ["=" attribute]),* */
void tp_hlo_parse_entries(tp_hlo_parser *p, tp_hlo_attr *dictionary, const char *close) {
    dictionary->kind = TP_HLO_DICTIONARY;
    TP_HLO_EACH_ITEM(p, close) {
        const char *name = tp_hlo_name(p);
        tp_hlo_attr value = {.kind = TP_HLO_INTEGER, .at = p->at, .end = p->at, .integer = 1};
        if (tp_hlo_accept(p, "="))
            value = tp_hlo_parse_attr(p, true);
        tp_hlo_add_attr(p, dictionary, name, value);
    }
}

/* "[" (letter | number),* "]" becomes the places of the first letter, of each number in turn, and
 * of the second letter. */
static tp_hlo_attr parse_conv_layout(tp_hlo_parser *p, const char *first, const char *second) {
    tp_hlo_expect(p, "[");
    tp_hlo_attr layout = {.kind = TP_HLO_LIST, .at = p->at - 1};
    tp_dims roles = {};
    TP_HLO_EACH_ITEM(p, "]") {
        if (roles.rank == TP_HLO_MAX_RANK)
            tp_hlo_expected(p, "']'");
        tp_dims_push(&roles, tp_hlo_accept(p, first)    ? -1
                             : tp_hlo_accept(p, second) ? INT64_MAX
                                                        : tp_hlo_integer(p));
    }
    for (int64_t i = 0; i < roles.rank; i++) {
        int64_t role = i == roles.rank - 1 ? INT64_MAX : i - 1, place = 0;
        while (place < roles.rank && roles.at[place] != role)
            place++;
        if (place == roles.rank)
            TP_HLO_INVALID(p, layout.at, "a dimension is missing or repeated");
        tp_hlo_add_attr(p, &layout, NULL, (tp_hlo_attr){.kind = TP_HLO_INTEGER, .integer = place});
    }
    return layout;
}

/* [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f] */
tp_hlo_attr tp_hlo_parse_conv_layouts(tp_hlo_parser *p) {
    tp_hlo_attr layouts = {.kind = TP_HLO_DICTIONARY, .at = p->at};
    tp_hlo_add_attr(p, &layouts, "input_layout", parse_conv_layout(p, "b", "f"));
    tp_hlo_expect(p, "x");
    tp_hlo_add_attr(p, &layouts, "kernel_layout", parse_conv_layout(p, "i", "o"));
    tp_hlo_expect(p, "->");
    tp_hlo_add_attr(p, &layouts, "output_layout", parse_conv_layout(p, "b", "f"));
    return layouts;
}

static void parse_items(tp_hlo_parser *p, tp_hlo_attr *list, const char *close) {
    list->kind = TP_HLO_LIST;
    TP_HLO_EACH_ITEM(p, close)
    tp_hlo_add_attr(p, list, NULL, tp_hlo_parse_attr(p, true));
}

static void skip_arguments(tp_hlo_parser *p) {
    while (*p->at == '<' || *p->at == '(')
        tp_hlo_skip_brackets(p);
}

/* The dialect attributes that are `name = value` pairs and that the importer reads. */
static bool accept_record_start(tp_hlo_parser *p) {
    static const char *const starts[] = {"#stablehlo.gather<",
                                         "#stablehlo.scatter<",
                                         "#stablehlo.dot<",
                                         "#stablehlo.dot_algorithm<",
                                         "#stablehlo.conv<raw",
                                         "#stablehlo.result_accuracy<",
                                         "#stablehlo.output_operand_alias<",
                                         "#chlo.ragged_dot<"};
    for (size_t i = 0; i < TP_LENGTH(starts); i++)
        if (tp_hlo_accept(p, starts[i]))
            return true;
    return false;
}

/* #alias, #dialect.name<...> or #dialect<kind VALUE> */
static void parse_dialect_attr(tp_hlo_parser *p, tp_hlo_attr *attr) {
    if (accept_record_start(p)) {
        tp_hlo_parse_entries(p, attr, ">");
    } else if (tp_hlo_accept(p, "#stablehlo.result_accuracy_mode<")) {
        attr->kind = TP_HLO_TEXT;
        attr->text = tp_hlo_name(p);
        tp_hlo_expect(p, ">");
    } else if (tp_hlo_accept(p, "#stablehlo.conv<")) {
        *attr = tp_hlo_parse_conv_layouts(p);
        tp_hlo_expect(p, ">");
    } else if (tp_hlo_accept(p, "#stablehlo<") || tp_hlo_accept(p, "#chlo<")) {
        attr->kind = TP_HLO_TEXT;
        tp_hlo_name(p);
        attr->text = tp_hlo_name(p);
        tp_hlo_expect(p, ">");
    } else {
        size_t length = 1 + tp_hlo_word_length(p->at + 1);
        const tp_hlo_attr *aliased = tp_map_get(&p->aliases, p->at, length);
        p->at += length;
        if (aliased)
            *attr = *aliased;
        skip_arguments(p);
    }
}

/* dense<elements> ":" type, or dense_resource<key> ":" type */
static void parse_constant(tp_hlo_parser *p, tp_hlo_attr *attr, tp_hlo_attr_kind kind) {
    const char *open = (tp_hlo_peek(p), p->at);
    tp_hlo_expect(p, "<");
    if (kind == TP_HLO_RESOURCE)
        attr->text = tp_hlo_name(p);
    const char *close = strchr(p->at, '>');
    if (!close)
        TP_HLO_INVALID(p, open, "this bracket is not closed");
    p->at = close + 1;
    tp_hlo_expect(p, ":");
    tp_hlo_type type = tp_hlo_parse_type(p);
    if (!type.leaf || tp_hlo_is_symbolic(&type))
        TP_HLO_INVALID(p, open, "a constant must be a tensor of fixed shape");
    attr->kind = kind;
    attr->at = open + 1;
    attr->end = close;
    attr->type = TP_COPY(p->arena, &type, 1);
}

static void parse_number(tp_hlo_parser *p, tp_hlo_attr *attr) {
    char *end;
    errno = 0;
    attr->integer = strtoll(p->at, &end, 10);
    attr->kind = errno || tp_hlo_word_length(end) ? TP_HLO_FLOAT : TP_HLO_INTEGER;
    if (end == p->at)
        tp_hlo_expected(p, "a number");
    p->at = end + tp_hlo_word_length(end);
    if ((*p->at == '+' || *p->at == '-') && (p->at[-1] | 0x20) == 'e')
        p->at += 1 + tp_hlo_word_length(p->at + 1);
}

static void parse_signature(tp_hlo_parser *p, tp_hlo_attr *attr) {
    tp_hlo_type *parts = TP_NEW(p->arena, tp_hlo_type, 2);
    for (int i = 0; i < 2; i++) {
        if (i)
            tp_hlo_expect(p, "->");
        tp_hlo_types types = tp_hlo_parse_type_list(p);
        parts[i] = (tp_hlo_type){.count = types.count, .members = types.at};
    }
    attr->kind = TP_HLO_SIGNATURE;
    attr->type = parts;
}

static void parse_word_attr(tp_hlo_parser *p, tp_hlo_attr *attr) {
    if (tp_hlo_accept(p, "dense")) {
        parse_constant(p, attr, TP_HLO_DENSE);
    } else if (tp_hlo_accept(p, "dense_resource")) {
        parse_constant(p, attr, TP_HLO_RESOURCE);
    } else if (tp_hlo_accept(p, "array<")) {
        tp_hlo_name(p);
        tp_hlo_accept(p, ":");
        parse_items(p, attr, ">");
    } else if ((attr->integer = tp_hlo_accept(p, "true")) || tp_hlo_accept(p, "false")) {
        attr->kind = TP_HLO_INTEGER;
    } else {
        p->at += *p->at == '@' || *p->at == '!';
        attr->kind = TP_HLO_TEXT;
        attr->text = tp_hlo_name(p);
        while (!strncmp(p->at, "::@", 3))
            p->at += 3 + tp_hlo_word_length(p->at + 3);
        if (*attr->at != '@')
            skip_arguments(p);
    }
}

tp_hlo_attr tp_hlo_parse_attr(tp_hlo_parser *p, bool typed) {
    char c = tp_hlo_peek(p);
    tp_hlo_attr attr = {.at = p->at};
    tp_hlo_descend(p);
    if (tp_hlo_accept(p, "["))
        parse_items(p, &attr, "]");
    else if (tp_hlo_accept(p, "{"))
        tp_hlo_parse_entries(p, &attr, "}");
    else if (c == '#')
        parse_dialect_attr(p, &attr);
    else if (tp_hlo_accept(p, "<lhs_precision_type")) /* a dot's algorithm, in the pretty form */
        p->at = attr.at + 1, tp_hlo_parse_entries(p, &attr, ">");
    else if (c == '<')
        tp_hlo_skip_brackets(p);
    else if (c == '(')
        parse_signature(p, &attr);
    else if (c == '-' || (c >= '0' && c <= '9'))
        parse_number(p, &attr);
    else
        parse_word_attr(p, &attr);
    if (!attr.end)
        attr.end = p->at;
    if (typed && tp_hlo_accept(p, ":"))
        tp_hlo_parse_attr(p, false);
    p->depth--;
    return attr;
}
