/* The IR section: operations, regions and values, printed one op a line. */
#include "ir/stablehlo/bytecode/reader.h"

enum { /* the bits that say which parts an op has */
       HAS_ATTRIBUTES = 1,
       HAS_RESULTS = 2,
       HAS_OPERANDS = 4,
       HAS_SUCCESSORS = 8,
       HAS_REGIONS = 16,
       HAS_USE_LISTS = 32,
       HAS_PROPERTIES = 64,
};

typedef struct value {
    uint32_t number; /* its name in the text; zero until it is defined */
    tp_bc_entry type;
    tp_bc_span name; /* of a parameter */
} value;

typedef TP_VEC(value) value_list;

/* A region reserves an index for each of its values, after those of the regions around it. An
 * isolated region's indices start again from zero. */
typedef struct scope {
    uint32_t base, next, end;
} scope;

typedef struct printer {
    tp_bc_reader *r;
    value_list values;
    uint32_t defined_count;
} printer;

typedef struct named_attribute {
    tp_bc_span name;
    tp_bc_entry value;
} named_attribute;

typedef struct operation {
    const char *name;
    TP_VEC(named_attribute) attributes;
    value_list operands, results;
    uint64_t region_count;
    bool is_isolated;
} operation;

static value define_value(printer *p, scope *s, const tp_bc_span *span, tp_bc_entry type) {
    uint32_t index = tp_bc_check_index(p->r, span, s->next++, s->end);
    return p->values.at[index] = (value){++p->defined_count, .type = type};
}

/* The order of each value's uses, which means nothing here. */
static void skip_use_lists(const tp_bc_reader *r, tp_bc_span *span, uint32_t value_count) {
    for (uint32_t lists = value_count > 1 ? tp_bc_read_count(r, span) : 1; lists--;) {
        if (value_count > 1)
            tp_bc_read_varint(r, span);
        for (uint64_t count = tp_bc_read_varint(r, span) >> 1; count--;)
            tp_bc_read_varint(r, span);
    }
}

static void add_attribute(const tp_bc_reader *r, operation *op, tp_bc_span name,
                          tp_bc_entry attribute) {
    if (!tp_bc_is_absent(r, attribute))
        TP_PUSH(r->arena, &op->attributes, {name, attribute});
}

static void read_attributes(const tp_bc_reader *r, tp_bc_span *span, operation *op, uint8_t mask,
                            const char *names) {
    if (mask & HAS_ATTRIBUTES) {
        tp_bc_span entries = tp_bc_get_dictionary(r, tp_bc_read_attribute(r, span));
        for (uint32_t count = tp_bc_read_count(r, &entries); count--;) {
            tp_bc_span name = tp_bc_get_string(r, tp_bc_read_attribute(r, &entries));
            add_attribute(r, op, name, tp_bc_read_attribute(r, &entries));
        }
    }
    if (!(mask & HAS_PROPERTIES))
        return;
    uint32_t index = tp_bc_check_index(r, span, tp_bc_read_varint(r, span), r->properties.count);
    for (tp_bc_span stored = r->properties.at[index]; names && *names; names += *names == ' ') {
        const uint8_t *name = (const uint8_t *)names;
        names += strcspn(names, " ");
        add_attribute(r, op, (tp_bc_span){name, (const uint8_t *)names},
                      tp_bc_read_attribute(r, &stored));
    }
}

/* name; mask; location; [attributes]; [properties]; [results]; [operands]; [use lists]; [regions]
 */
static operation read_operation(printer *p, scope *s, tp_bc_span *span) {
    const tp_bc_reader *r = p->r;
    uint32_t index = tp_bc_check_index(r, span, tp_bc_read_varint(r, span), r->op_names.count);
    operation op = {.name = r->op_names.at[index].text};
    uint8_t mask = tp_bc_read_byte(r, span);
    tp_bc_read_attribute(r, span);
    read_attributes(r, span, &op, mask, r->op_names.at[index].properties);
    for (uint32_t count = mask & HAS_RESULTS ? tp_bc_read_count(r, span) : 0; count--;)
        TP_PUSH(r->arena, &op.results, define_value(p, s, span, tp_bc_read_type(r, span)));
    for (uint32_t count = mask & HAS_OPERANDS ? tp_bc_read_count(r, span) : 0; count--;) {
        index = s->base + tp_bc_check_index(r, span, tp_bc_read_varint(r, span), s->end - s->base);
        if (!p->values.at[index].number)
            tp_bc_fail(r, TP_ERR_INPUT, span->cursor, "%s uses a value before its definition",
                       op.name);
        TP_PUSH(r->arena, &op.operands, p->values.at[index]);
    }
    if (mask & HAS_SUCCESSORS)
        tp_bc_fail(r, TP_ERR_UNSUPPORTED, span->cursor, "%s branches to a block", op.name);
    if (mask & HAS_USE_LISTS)
        skip_use_lists(r, span, op.results.count);
    uint64_t regions = mask & HAS_REGIONS ? tp_bc_read_varint(r, span) : 0;
    op.region_count = regions >> 1;
    op.is_isolated = regions & 1;
    return op;
}

/* A region of at most one block, read up to its first op. */
typedef struct region {
    scope scope;
    value_list params;
    uint64_t op_count;
} region;

/* block count; [value count; op count with a flag; [parameters; use lists]] */
static region open_region(printer *p, const scope *outer, tp_bc_span *span, bool is_isolated) {
    tp_bc_reader *r = p->r;
    uint32_t first = p->values.count;
    region own = {.scope = {is_isolated ? first : outer->base, first, first}};
    uint64_t block_count = tp_bc_read_varint(r, span);
    if (block_count > 1)
        tp_bc_fail(r, TP_ERR_UNSUPPORTED, span->cursor, "a region has several blocks");
    if (!block_count)
        return own;
    own.scope.end += tp_bc_read_count(r, span);
    TP_EXTEND(r->arena, &p->values, own.scope.end);
    uint64_t header = tp_bc_read_varint(r, span);
    own.op_count = header >> 1;
    for (uint32_t count = header & 1 ? tp_bc_read_count(r, span) : 0; count--;) {
        uint64_t word = tp_bc_read_varint(r, span);
        bool has_flag = r->version >= TP_BC_OPTIONAL_LOCATIONS;
        uint32_t type = tp_bc_check_index(r, span, word >> has_flag, r->types.count);
        value param = define_value(p, &own.scope, span, r->types.at[type]);
        if (!has_flag || word & 1)
            param.name = tp_bc_get_location_name(r, tp_bc_read_attribute(r, span));
        TP_PUSH(r->arena, &own.params, param);
    }
    if (header & 1 && r->version >= TP_BC_USE_LISTS && tp_bc_read_byte(r, span))
        skip_use_lists(r, span, own.params.count);
    return own;
}

static void print_operation(printer *p, scope *s, tp_bc_span *span);

static void close_region(printer *p, region *own, tp_bc_span *span, uint32_t value_count) {
    while (own->op_count--)
        print_operation(p, &own->scope, span);
    tp_text_char(p->r->text, '}');
    p->values.count = value_count;
}

enum { NAMES = 1, TYPES = 2 };

static void print_values(tp_bc_reader *r, value_list list, int parts) {
    for (uint32_t i = 0; i < list.count; i++) {
        tp_text_add(r->text, i ? ", " : "");
        if (parts & NAMES) {
            tp_text_char(r->text, '%');
            tp_text_uint(r->text, list.at[i].number);
            tp_text_add(r->text, parts & TYPES ? ": " : "");
        }
        if (parts & TYPES)
            tp_bc_print_type(r, list.at[i].type);
    }
}

static tp_bc_span to_span(const char *text) {
    return (tp_bc_span){(const uint8_t *)text, (const uint8_t *)text + strlen(text)};
}

static bool has_text(tp_bc_span span, const char *text) {
    return tp_bc_get_size(span) == strlen(text) && !memcmp(span.cursor, text, strlen(text));
}

static tp_bc_entry get_attribute(const tp_bc_reader *r, const operation *op, const char *name,
                                 const tp_bc_span *span) {
    TP_EACH(attribute, op->attributes)
        if (has_text(attribute->name, name))
            return attribute->value;
    tp_bc_fail(r, TP_ERR_INPUT, span->cursor, "%s has no attribute %s", op->name, name);
}

/* The indices in an array attribute, after their count. */
static tp_bc_span get_items(const tp_bc_reader *r, tp_bc_entry array) {
    tp_bc_span items = tp_bc_get_array(r, array);
    tp_bc_read_count(r, &items);
    return items;
}

/* Prints the next dictionary of `list`, which is empty if no parameter or result has attributes. */
static void print_next_dictionary(tp_bc_reader *r, tp_bc_span *list) {
    if (!tp_bc_get_size(*list))
        return;
    tp_text_char(r->text, ' ');
    tp_bc_print_attribute(r, tp_bc_read_attribute(r, list));
}

static void print_location(tp_bc_reader *r, tp_bc_span name) {
    if (!tp_bc_get_size(name))
        return;
    tp_text_add(r->text, " loc(");
    tp_bc_print_quoted(r, name);
    tp_text_char(r->text, ')');
}

/* Prints the exported function's parameters from *next on that the module does not have. */
static void print_dropped_params(tp_bc_reader *r, uint32_t *next, const char **separator) {
    for (; *next < r->export_params.count && !r->export_params.at[*next].is_kept; ++*next) {
        tp_text_format(r->text, "%s%s", *separator, r->export_params.at[*next].type);
        print_location(r, to_span(r->export_params.at[*next].name));
        *separator = ", ";
    }
}

/* The main function of an export takes a platform's index if it has several, then tokens, then the
 * parameters that it uses. It is printed with the parameters of the function that was exported. */
static void print_params(tp_bc_reader *r, value_list params, tp_bc_span dictionaries,
                         bool is_export) {
    uint32_t kept_count = 0, next = is_export ? 0 : r->export_params.count;
    for (uint32_t i = next; i < r->export_params.count; i++)
        kept_count += r->export_params.at[i].is_kept;
    const char *separator = "";
    for (uint32_t i = 0; i < params.count; i++) {
        if (!i && is_export && r->platform_count > 1) {
            if (tp_bc_get_size(dictionaries))
                tp_bc_read_attribute(r, &dictionaries);
            continue;
        }
        tp_bc_span name = params.at[i].name;
        if (params.count - i <= kept_count) {
            print_dropped_params(r, &next, &separator);
            name = tp_bc_get_size(name) ? name : to_span(r->export_params.at[next].name);
            next++;
        }
        tp_text_add(r->text, separator);
        print_values(r, (value_list){&params.at[i], 1, 1},
                     params.at[i].number ? NAMES | TYPES : TYPES);
        print_next_dictionary(r, &dictionaries);
        print_location(r, name);
        separator = ", ";
    }
    print_dropped_params(r, &next, &separator);
}

/* A function is printed in the pretty form, in which its parameters' names are read. */
static void print_function(printer *p, const scope *s, const operation *op, tp_bc_span *span) {
    tp_bc_reader *r = p->r;
    uint32_t value_count = p->values.count;
    region body = open_region(p, s, span, op->is_isolated);
    tp_bc_span name = tp_bc_get_string(r, get_attribute(r, op, "sym_name", span));
    tp_bc_span visibility = tp_bc_get_string(r, get_attribute(r, op, "sym_visibility", span));
    tp_bc_span types = tp_bc_get_function_type(r, get_attribute(r, op, "function_type", span));
    for (uint32_t count = tp_bc_read_count(r, &types); count--;) {
        value declared = {.type = tp_bc_read_type(r, &types)};
        if (!body.op_count)
            TP_PUSH(r->arena, &body.params, declared);
    }
    bool is_export = r->platform_count && has_text(name, "main");
    tp_text_add(r->text, has_text(visibility, "private") || has_text(visibility, "nested")
                             ? "func.func private @"
                             : "func.func @");
    tp_bc_print_quoted(r, name);
    tp_text_char(r->text, '(');
    print_params(r, body.params, get_items(r, get_attribute(r, op, "arg_attrs", span)), is_export);
    tp_text_add(r->text, ") -> (");
    tp_bc_span dictionaries = get_items(r, get_attribute(r, op, "res_attrs", span));
    for (uint32_t i = 0, count = tp_bc_read_count(r, &types); i < count; i++) {
        tp_text_add(r->text, i ? ", " : "");
        tp_bc_print_type(r, tp_bc_read_type(r, &types));
        print_next_dictionary(r, &dictionaries);
    }
    tp_text_add(r->text, body.op_count ? ") {\n" : ")");
    if (is_export && r->platform_count > 1 && body.params.count) {
        tp_text_format(r->text, "%%%u = stablehlo.constant dense<%u> : ", body.params.at->number,
                       r->platform_index);
        tp_bc_print_type(r, body.params.at->type);
        tp_text_char(r->text, '\n');
    }
    if (body.op_count)
        close_region(p, &body, span, value_count);
    p->values.count = value_count;
}

static void print_regions(printer *p, const scope *s, const operation *op, tp_bc_span *span) {
    tp_text *text = p->r->text;
    for (uint64_t i = 0; i < op->region_count; i++) {
        uint32_t value_count = p->values.count;
        region own = open_region(p, s, span, op->is_isolated);
        tp_text_add(text, i ? ", {\n" : " ({\n");
        if (own.params.count) {
            tp_text_add(text, "^bb0(");
            print_values(p->r, own.params, NAMES | TYPES);
            tp_text_add(text, "):\n");
        }
        close_region(p, &own, span, value_count);
    }
    tp_text_add(text, op->region_count ? ")" : "");
}

static void print_generic(printer *p, const scope *s, const operation *op, tp_bc_span *span) {
    tp_bc_reader *r = p->r;
    print_values(r, op->results, NAMES);
    tp_text_add(r->text, op->results.count ? " = \"" : "\"");
    tp_text_add(r->text, op->name);
    tp_text_add(r->text, "\"(");
    print_values(r, op->operands, NAMES);
    tp_text_char(r->text, ')');
    print_regions(p, s, op, span);
    TP_EACH(attribute, op->attributes) {
        tp_text_add(r->text, attribute == op->attributes.at ? " {" : ", ");
        tp_bc_print_quoted(r, attribute->name);
        tp_text_add(r->text, " = ");
        tp_bc_print_attribute(r, attribute->value);
    }
    tp_text_add(r->text, op->attributes.count ? "} : (" : " : (");
    print_values(r, op->operands, TYPES);
    tp_text_add(r->text, ") -> (");
    print_values(r, op->results, TYPES);
    tp_text_char(r->text, ')');
}

static void print_operation(printer *p, scope *s, tp_bc_span *span) {
    tp_bc_reader *r = p->r;
    tp_bc_descend(r, span);
    operation op = read_operation(p, s, span);
    tp_bc_span nested;
    if (op.is_isolated && r->version >= TP_BC_NESTED_SECTIONS) {
        nested = tp_bc_read_section(r, span, &(int){});
        span = &nested;
    }
    if (!strcmp(op.name, "func.func") && op.region_count == 1)
        print_function(p, s, &op, span);
    else
        print_generic(p, s, &op, span);
    tp_text_char(r->text, '\n');
    r->depth--;
}

void tp_bc_print_module(tp_bc_reader *r, tp_bc_span section) {
    printer p = {.r = r};
    for (uint64_t count = tp_bc_read_varint(r, &section) >> 1; count--;)
        print_operation(&p, &(scope){}, &section);
}
