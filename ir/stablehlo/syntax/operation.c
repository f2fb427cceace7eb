/* Operations and their regions, in the generic and the pretty form.
 *
 * Nearly all pretty forms are operands, `key = value` pairs and a dictionary in some order, then
 * types. One rule reads them all, and the importer asks for an attribute by both of its names. */
#include "ir/stablehlo/rule.h"
#include "ir/stablehlo/syntax/parser.h"

/* A name such as %0:3 stands for several values. */
static uint64_t pack_values(uint32_t first, uint32_t count) {
    return (uint64_t)first << 32 | count;
}

static size_t value_name_length(tp_hlo_parser *p) {
    size_t length = 1;
    if (tp_hlo_peek(p) == '%')
        while (tp_hlo_word_length(p->at + length) || p->at[length] == '-')
            length += p->at[length] == '-' ? 1 : tp_hlo_word_length(p->at + length);
    if (length == 1)
        tp_hlo_expected(p, "a value such as %0");
    return length;
}

static tp_map_entry *parse_value_name(tp_hlo_parser *p) {
    size_t length = value_name_length(p);
    p->at += length;
    return tp_map_entry_for(&p->names, p->arena, p->at - length, length);
}

/* Names the next `count` values, whose types the caller adds. */
static void bind(tp_hlo_parser *p, const char *at, tp_map_entry *name, uint32_t first,
                 uint32_t count) {
    if (name->number && name->number >> 32 >= p->scope_start)
        TP_HLO_INVALID(p, at, "%s is already defined", name->key);
    TP_PUSH(p->arena, &p->bindings, {name, name->number});
    name->number = pack_values(first, count);
}

/* use = %name ["#" number] */
static void parse_operand(tp_hlo_parser *p, tp_hlo_op *op) {
    const char *at = (tp_hlo_peek(p), p->at);
    tp_map_entry *name = parse_value_name(p);
    int64_t index = *p->at == '#' ? (p->at++, tp_hlo_integer(p)) : 0;
    if (index < 0 || index >= (uint32_t)name->number)
        TP_HLO_INVALID(p, at, "%.*s is not defined", (int)(p->at - at), at);
    TP_PUSH(p->arena, &op->operands, (uint32_t)(name->number >> 32) + (uint32_t)index);
}

tp_hlo_scope tp_hlo_open_scope(tp_hlo_parser *p) {
    tp_hlo_descend(p);
    tp_hlo_scope scope = {
        {.first_param = p->func->values.count}, p->bindings.count, p->scope_start};
    p->scope_start = p->func->values.count;
    return scope;
}

void tp_hlo_close_scope(tp_hlo_parser *p, const tp_hlo_scope *scope) {
    while (p->bindings.count > scope->binding_count) {
        tp_hlo_binding binding = p->bindings.at[--p->bindings.count];
        binding.entry->number = binding.hidden;
    }
    p->scope_start = scope->outer_start;
    p->depth--;
}

static void add_param(tp_hlo_parser *p, tp_hlo_scope *scope, tp_map_entry *name, tp_hlo_type type) {
    if (name)
        bind(p, p->at, name, p->func->values.count, 1);
    TP_PUSH(p->arena, &p->func->values, type);
    scope->region.param_count++;
}

void tp_hlo_parse_param(tp_hlo_parser *p, tp_hlo_scope *scope) {
    tp_map_entry *name = tp_hlo_peek(p) == '%' ? parse_value_name(p) : NULL;
    if (name)
        tp_hlo_expect(p, ":");
    add_param(p, scope, name, tp_hlo_parse_type(p));
}

static void parse_params(tp_hlo_parser *p, tp_hlo_scope *scope) {
    TP_HLO_EACH_ITEM(p, ")") {
        tp_hlo_parse_param(p, scope);
        tp_hlo_skip_location(p);
    }
}

static tp_hlo_op *parse_operation(tp_hlo_parser *p);

static bool has_returned(const tp_hlo_region *region) {
    return region->ops.count && region->ops.at[region->ops.count - 1]->rule->form == TP_HLO_RETURN;
}

tp_hlo_region tp_hlo_parse_body(tp_hlo_parser *p, tp_hlo_scope *scope) {
    tp_hlo_expect(p, "{");
    if (tp_hlo_accept(p, "^")) {
        tp_hlo_name(p);
        if (tp_hlo_accept(p, "("))
            parse_params(p, scope);
        tp_hlo_expect(p, ":");
    }
    while (!has_returned(&scope->region)) {
        if (tp_hlo_peek(p) == '}')
            tp_hlo_expected(p, "a return");
        TP_PUSH(p->arena, &scope->region.ops, parse_operation(p));
    }
    tp_hlo_expect(p, "}");
    tp_hlo_close_scope(p, scope);
    return scope->region;
}

static void add_region(tp_hlo_parser *p, tp_hlo_op *op, tp_hlo_scope *scope) {
    TP_PUSH(p->arena, &op->regions, tp_hlo_parse_body(p, scope));
}

static void parse_regions(tp_hlo_parser *p, tp_hlo_op *op) {
    TP_HLO_EACH_ITEM(p, ")") {
        tp_hlo_scope scope = tp_hlo_open_scope(p);
        add_region(p, op, &scope);
    }
}

static void parse_dictionary(tp_hlo_parser *p, tp_hlo_op *op) {
    if (tp_hlo_accept(p, "{"))
        tp_hlo_parse_entries(p, &op->attrs, "}");
}

static void check_operand_types(tp_hlo_parser *p, const tp_hlo_op *op, const char *at,
                                tp_hlo_types types) {
    if (types.count != op->operands.count)
        TP_HLO_INVALID(p, at, "%u types are given for %u operands", types.count,
                       op->operands.count);
    for (uint32_t i = 0; i < types.count; i++) {
        const tp_hlo_type *own = &p->func->values.at[op->operands.at[i]];
        if (!tp_hlo_types_agree(own, &types.at[i]))
            TP_HLO_INVALID(p, at, "operand %u is a %s, not a %s", i,
                           tp_hlo_type_text(p->arena, own),
                           tp_hlo_type_text(p->arena, &types.at[i]));
    }
}

static tp_hlo_types parse_bare_types(tp_hlo_parser *p) {
    tp_hlo_types types = {};
    do
        TP_PUSH(p->arena, &types, tp_hlo_parse_type(p));
    while (tp_hlo_accept(p, ","));
    return types;
}

/* ":" operand types "->" result types; or ":" types, of which the results' come last. */
static tp_hlo_types parse_result_types(tp_hlo_parser *p, const tp_hlo_op *op) {
    tp_hlo_expect(p, ":");
    const char *at = (tp_hlo_peek(p), p->at);
    tp_hlo_types types = *at == '(' ? tp_hlo_parse_type_list(p) : parse_bare_types(p);
    if (*at == '(' || tp_hlo_peek(p) == '-') {
        tp_hlo_expect(p, "->");
        check_operand_types(p, op, at, types);
        return tp_hlo_parse_type_list(p);
    }
    if (op->rule->form == TP_HLO_RETURN) {
        check_operand_types(p, op, at, types);
        return (tp_hlo_types){};
    }
    uint32_t kept = op->rule->results == TP_HLO_ANY ? types.count : (uint32_t)op->rule->results;
    kept = kept < types.count ? kept : types.count;
    return (tp_hlo_types){types.at + types.count - kept, kept, kept};
}

/* "(" operands ")" ["<{" entries "}>"] ["(" regions ")"] ["{" entries "}"] types */
static tp_hlo_types parse_generic(tp_hlo_parser *p, tp_hlo_op *op) {
    tp_hlo_expect(p, "(");
    TP_HLO_EACH_ITEM(p, ")")
    parse_operand(p, op);
    if (tp_hlo_accept(p, "<")) {
        parse_dictionary(p, op);
        tp_hlo_expect(p, ">");
    }
    if (tp_hlo_accept(p, "("))
        parse_regions(p, op);
    parse_dictionary(p, op);
    return parse_result_types(p, op);
}

/* "[" (start ":" limit [":" stride]),* "]" */
static void parse_ranges(tp_hlo_parser *p, tp_hlo_op *op) {
    static const char *const names[] = {"start_indices", "limit_indices", "strides"};
    tp_hlo_attr list = {.kind = TP_HLO_LIST, .at = p->at}, lists[] = {list, list, list};
    TP_HLO_EACH_ITEM(p, "]")
    for (int i = 0; i < 3; i++) {
        if (i == 1)
            tp_hlo_expect(p, ":");
        int64_t number = i < 2 || tp_hlo_accept(p, ":") ? tp_hlo_integer(p) : 1;
        tp_hlo_add_attr(p, &lists[i], NULL,
                        (tp_hlo_attr){.kind = TP_HLO_INTEGER, .integer = number});
    }
    for (int i = 0; i < 3; i++)
        tp_hlo_add_attr(p, &op->attrs, names[i], lists[i]);
}

/* key "=" value, where a value `a x b` gives lhs_key and rhs_key. */
static void parse_keyed(tp_hlo_parser *p, tp_hlo_op *op, const char *key) {
    tp_hlo_attr value =
        strcmp(key, "dim_numbers") ? tp_hlo_parse_attr(p, false) : tp_hlo_parse_conv_layouts(p);
    if (tp_hlo_accept(p, "x")) {
        tp_hlo_add_attr(p, &op->attrs, tp_arena_format(p->arena, "rhs_%s", key),
                        tp_hlo_parse_attr(p, false));
        key = tp_arena_format(p->arena, "lhs_%s", key);
    }
    tp_hlo_add_attr(p, &op->attrs, key, value);
}

/* An attribute that starts with a word, a symbol or a string. One without a key is named by its
 * place: "0", "1". */
static void parse_pretty_attr(tp_hlo_parser *p, tp_hlo_op *op, int *positional) {
    const char *start = p->at;
    if (tp_hlo_word_length(start)) {
        const char *key = tp_hlo_name(p);
        if (tp_hlo_accept(p, "=")) {
            parse_keyed(p, op, key);
            return;
        }
        p->at = start;
    }
    bool is_keyword = *start >= 'A' && *start <= 'Z', is_dense = !strncmp(start, "dense", 5);
    if (*positional > 1 || !(is_keyword || is_dense || *start == '@' || *start == '"'))
        tp_hlo_expected(p, "':' and the types");
    tp_hlo_add_attr(p, &op->attrs, (*positional)++ ? "1" : "0", tp_hlo_parse_attr(p, false));
}

static tp_hlo_types parse_pretty(tp_hlo_parser *p, tp_hlo_op *op) {
    int positional = 0, brackets = 0;
    for (bool separated = true; tp_hlo_peek(p) != ':';) {
        char c = *p->at;
        if (c == '%' && (separated || !op->operands.count)) {
            parse_operand(p, op);
        } else if (c == '(' && brackets++ && op->rule->regions == 1) {
            tp_hlo_scope scope = (p->at++, tp_hlo_open_scope(p));
            parse_params(p, &scope);
            add_region(p, op, &scope);
        } else if (op->rule->regions == TP_HLO_ANY && tp_hlo_accept(p, "({")) {
            p->at--;
            parse_regions(p, op);
        } else if (tp_hlo_accept(p, "[%")) { /* the extra operands of a dot */
            p->at--;
            TP_HLO_EACH_ITEM(p, "]")
            parse_operand(p, op);
        } else if (c == ',' || c == '(' || c == ')') {
            p->at++;
        } else if (c == '{') {
            parse_dictionary(p, op);
        } else if (c == '<') {
            tp_hlo_skip_brackets(p);
        } else if (op->rule->form == TP_HLO_ELEMENT && tp_hlo_accept(p, "[")) {
            tp_hlo_add_attr(p, &op->attrs, "index", tp_hlo_parse_attr(p, false));
            tp_hlo_expect(p, "]");
        } else if (tp_hlo_accept(p, "[")) {
            parse_ranges(p, op);
        } else {
            parse_pretty_attr(p, op, &positional);
            const tp_hlo_attr *last = &op->attrs.items.at[op->attrs.items.count - 1];
            if (*last->name == '0' && last->type && last->kind != TP_HLO_SIGNATURE)
                return (tp_hlo_types){(tp_hlo_type *)last->type, 1, 1};
        }
        if (c == ')' && !op->operands.count && op->rule->form == TP_HLO_BARRIER)
            return (tp_hlo_types){};
        separated = c == ',' || c == '(';
    }
    return parse_result_types(p, op);
}

static tp_hlo_types parse_return(tp_hlo_parser *p, tp_hlo_op *op) {
    parse_dictionary(p, op);
    return tp_hlo_peek(p) == '%' ? parse_pretty(p, op) : (tp_hlo_types){};
}

/* "(" (%name "=" use),* ")" [":" types] ["attributes" dictionary] "cond" body "do" body */
static tp_hlo_types parse_while(tp_hlo_parser *p, tp_hlo_op *op) {
    TP_VEC(tp_map_entry *) names = {};
    tp_hlo_expect(p, "(");
    TP_HLO_EACH_ITEM(p, ")") {
        TP_PUSH(p->arena, &names, parse_value_name(p));
        tp_hlo_expect(p, "=");
        parse_operand(p, op);
    }
    tp_hlo_types types = tp_hlo_accept(p, ":") ? parse_bare_types(p) : (tp_hlo_types){};
    check_operand_types(p, op, op->at, types);
    if (tp_hlo_accept(p, "attributes"))
        parse_dictionary(p, op);
    for (int i = 0; i < 2; i++) {
        tp_hlo_expect(p, i ? "do" : "cond");
        tp_hlo_scope scope = tp_hlo_open_scope(p);
        for (uint32_t k = 0; k < names.count; k++)
            add_param(p, &scope, names.at[k], types.at[k]);
        add_region(p, op, &scope);
    }
    return types;
}

static tp_hlo_op *new_op(tp_hlo_parser *p) {
    const char *at = (tp_hlo_peek(p), p->at);
    tp_hlo_op op = {
        .at = at, .first_inner = p->func->values.count, .attrs.kind = TP_HLO_DICTIONARY};
    if (*at != '"' && !tp_hlo_word_length(at))
        tp_hlo_expected(p, "an operation");
    op.rule = tp_hlo_rule_named(&p->exit, p->program, at, tp_hlo_name(p));
    return TP_COPY(p->arena, &op, 1);
}

/* The region that `applies` stands for:  ^(a, b): c = op a, b; return c */
static void add_applying_region(tp_hlo_parser *p, tp_hlo_op *reduce, tp_hlo_op *applied) {
    uint32_t first = p->func->values.count;
    tp_hlo_type element = p->func->values.at[reduce->operands.at[reduce->operands.count - 1]];
    for (int i = 0; i < 3; i++)
        TP_PUSH(p->arena, &p->func->values, element);
    tp_hlo_op *last = TP_COPY(p->arena, applied, 1);
    last->rule = tp_hlo_rule_named(&p->exit, p->program, applied->at, "stablehlo.return");
    TP_PUSH(p->arena, &last->operands, first + 2);
    TP_PUSH(p->arena, &applied->operands, first);
    TP_PUSH(p->arena, &applied->operands, first + 1);
    applied->first_result = first + 2;
    applied->result_count = 1;
    tp_hlo_region region = {.first_param = first, .param_count = 2};
    TP_PUSH(p->arena, &region.ops, applied);
    TP_PUSH(p->arena, &region.ops, last);
    TP_PUSH(p->arena, &reduce->regions, region);
}

/* Puts the items at even places before those at odd ones. */
static void unzip(tp_hlo_parser *p, void *items, uint32_t count, size_t size) {
    const char *zipped = tp_arena_copy(p->arena, items, count, size);
    for (uint32_t i = 0; i < count; i++)
        memcpy((char *)items + (i / 2 + i % 2 * (count / 2)) * size, zipped + i * size, size);
}

/* "reducer" ("(" so far "," element ")")+ body */
static void parse_reducer(tp_hlo_parser *p, tp_hlo_op *op) {
    tp_hlo_expect(p, "reducer");
    tp_hlo_scope scope = tp_hlo_open_scope(p);
    while (tp_hlo_accept(p, "("))
        parse_params(p, &scope);
    uint32_t count = scope.region.param_count, first = scope.region.first_param;
    if (count != op->operands.count || p->bindings.count - scope.binding_count != count)
        TP_HLO_INVALID(p, op->at, "the reducer needs two parameters for each operand");
    unzip(p, p->func->values.at + first, count, sizeof(tp_hlo_type));
    unzip(p, p->bindings.at + scope.binding_count, count, sizeof(tp_hlo_binding));
    for (uint32_t i = 0; i < count; i++)
        p->bindings.at[scope.binding_count + i].entry->number = pack_values(first + i, 1);
    add_region(p, op, &scope);
}

/* ("(" use "init:" use ")"),+ ["applies" name] "across" "dimensions" "=" list types [reducer] */
static tp_hlo_types parse_reduce(tp_hlo_parser *p, tp_hlo_op *op) {
    do {
        tp_hlo_expect(p, "(");
        parse_operand(p, op);
        tp_hlo_expect(p, "init");
        tp_hlo_expect(p, ":");
        parse_operand(p, op);
        tp_hlo_expect(p, ")");
    } while (tp_hlo_accept(p, ","));
    unzip(p, op->operands.at, op->operands.count, sizeof *op->operands.at);
    tp_hlo_op *applied = tp_hlo_accept(p, "applies") ? new_op(p) : NULL;
    tp_hlo_expect(p, "across");
    tp_hlo_expect(p, "dimensions");
    tp_hlo_expect(p, "=");
    parse_keyed(p, op, "dimensions");
    parse_dictionary(p, op);
    tp_hlo_types types = parse_result_types(p, op);
    if (applied)
        add_applying_region(p, op, applied);
    else
        parse_reducer(p, op);
    return types;
}

/* A number or bool before its type is a constant of rank 0. */
static void set_constant_type(tp_hlo_parser *p, tp_hlo_op *op, tp_hlo_type type) {
    tp_hlo_attr *value = (tp_hlo_attr *)tp_hlo_find_attr(&op->attrs, "0|value");
    if (value && type.leaf && !type.count &&
        (value->kind == TP_HLO_INTEGER || value->kind == TP_HLO_FLOAT)) {
        value->kind = TP_HLO_DENSE;
        value->type = TP_COPY(p->arena, &type, 1);
    }
}

/* (use ["[" uses "]"] | attribute),* [dictionary] [":" types] [("to" | "->") types] [body] */
static tp_hlo_types parse_upstream(tp_hlo_parser *p, tp_hlo_op *op) {
    tp_hlo_type type = {.leaf = tp_basic(p->exit.ctx, TP_BOOL)};
    for (bool more = tp_hlo_peek(p) != ':'; more; more = tp_hlo_accept(p, ",")) {
        if (tp_hlo_peek(p) != '%') {
            tp_hlo_add_attr(p, &op->attrs, "0", tp_hlo_parse_attr(p, false));
            continue;
        }
        parse_operand(p, op);
        if (tp_hlo_accept(p, "["))
            TP_HLO_EACH_ITEM(p, "]")
        parse_operand(p, op);
    }
    if (!op->rule->regions)
        parse_dictionary(p, op);
    const tp_hlo_attr *constant = tp_hlo_find_attr(&op->attrs, "0");
    tp_hlo_types types = tp_hlo_accept(p, ":") ? parse_bare_types(p) : (tp_hlo_types){};
    if (tp_hlo_accept(p, "to") || tp_hlo_accept(p, "->"))
        types = tp_hlo_parse_type_list(p);
    if (op->rule->regions) {
        tp_hlo_scope scope = tp_hlo_open_scope(p);
        add_region(p, op, &scope);
        return types;
    }
    type = types.count ? types.at[types.count - 1]
           : constant && constant->type && constant->kind != TP_HLO_SIGNATURE ? *constant->type
                                                                              : type;
    switch (op->rule->form) {
    case TP_HLO_UPSTREAM_BOOL:
        type = (tp_hlo_type){tp_basic(p->exit.ctx, TP_BOOL), type.leaf ? type.count : 0,
                             .dims = type.dims};
        break;
    case TP_HLO_UPSTREAM_INDEX:
        type = (tp_hlo_type){.leaf = tp_basic(p->exit.ctx, TP_INT64)};
        break;
    case TP_HLO_UPSTREAM_ELEMENT: type = (tp_hlo_type){.leaf = type.leaf}; break;
    case TP_HLO_UPSTREAM_WITNESS: type = (tp_hlo_type){}; break;
    default: break;
    }
    return (tp_hlo_types){TP_COPY(p->arena, &type, 1), 1, 1};
}

typedef struct result_name {
    tp_map_entry *name;
    const char *at;
    int64_t count;
} result_name;

/* operation = [(%name [":" count]),+ "="] name form [location] */
static tp_hlo_op *parse_operation(tp_hlo_parser *p) {
    TP_VEC(result_name) names = {};
    int64_t named = 0;
    for (bool more = tp_hlo_peek(p) == '%'; more; more = tp_hlo_next_item(p, "=", false)) {
        result_name result = {.at = (tp_hlo_peek(p), p->at)};
        result.name = parse_value_name(p);
        result.count = tp_hlo_accept(p, ":") ? tp_hlo_integer(p) : 1;
        if (result.count < 1 || result.count > INT32_MAX)
            TP_HLO_INVALID(p, result.at, "the number of results is out of range");
        named += result.count;
        TP_PUSH(p->arena, &names, result);
    }
    tp_hlo_op *op = new_op(p);
    tp_hlo_form form = op->rule->form;
    tp_hlo_types types = *op->at == '"'            ? parse_generic(p, op)
                         : form == TP_HLO_RETURN   ? parse_return(p, op)
                         : form == TP_HLO_WHILE    ? parse_while(p, op)
                         : form == TP_HLO_REDUCE   ? parse_reduce(p, op)
                         : form >= TP_HLO_UPSTREAM ? parse_upstream(p, op)
                                                   : parse_pretty(p, op);
    if (types.count == 1 && !strcmp(op->rule->name, "arith.constant"))
        set_constant_type(p, op, *types.at);
    tp_hlo_skip_location(p);
    if (named && named != types.count)
        TP_HLO_INVALID(p, op->at, "%s has %u results, but %lld are named", op->rule->name,
                       types.count, (long long)named);
    uint32_t next = op->first_result = p->func->values.count;
    op->result_count = types.count;
    TP_EACH(result, names) {
        bind(p, result->at, result->name, next, (uint32_t)result->count);
        next += (uint32_t)result->count;
    }
    TP_EACH(type, types)
        TP_PUSH(p->arena, &p->func->values, *type);
    return op;
}
