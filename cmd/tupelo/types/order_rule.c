/* Which rule of the order decides between two types. */
#include <string.h>

#include "session.h"

const char *const tp_order_rule_names[TP_ORDER_RULE_COUNT] = {
    [TP_BY_IDENTITY] = "identity",
    [TP_BY_KIND] = "kinds",
    [TP_BY_NAME] = "names",
    [TP_BY_LENGTH] = "lengths",
    [TP_BY_DIRECTION] = "directions",
    [TP_BY_EMBEDDING] = "embedded fields",
    [TP_BY_TAG] = "tags",
    [TP_BY_FIELD_NAME] = "field names",
    [TP_BY_FIELD_COUNT] = "numbers of fields",
    [TP_BY_METHOD_NAME] = "method names",
    [TP_BY_METHOD_COUNT] = "numbers of methods",
    [TP_BY_PARAMETER_COUNT] = "numbers of parameters",
    [TP_BY_RESULT_COUNT] = "numbers of results",
    [TP_BY_VARIADIC] = "variadic parameters",
};

static bool is_same_text(const char *a, const char *b) {
    return !strcmp(a ? a : "", b ? b : "");
}

static tp_order_rule compare_members(const tp_type *a, const tp_type *b) {
    bool is_struct = tp_type_kind(a) == TP_STRUCT;
    for (size_t i = 0; i < tp_type_member_count(a) && i < tp_type_member_count(b); i++) {
        if (!is_struct) {
            tp_method x = tp_type_method(a, i), y = tp_type_method(b, i);
            if (!is_same_text(x.name, y.name) || !is_same_text(x.package, y.package))
                return TP_BY_METHOD_NAME;
            continue;
        }
        tp_field x = tp_type_field(a, i), y = tp_type_field(b, i);
        if (x.embedded != y.embedded)
            return TP_BY_EMBEDDING;
        if (x.tag_length != y.tag_length ||
            (x.tag_length && memcmp(x.tag, y.tag, x.tag_length) != 0))
            return TP_BY_TAG;
        if (!is_same_text(x.name, y.name) || !is_same_text(x.package, y.package))
            return TP_BY_FIELD_NAME;
    }
    return is_struct ? TP_BY_FIELD_COUNT : TP_BY_METHOD_COUNT;
}

tp_order_rule tp_find_deciding_rule(const tp_type *a, const tp_type *b) {
    tp_type_difference(&a, &b);
    if (a == b)
        return TP_BY_IDENTITY;
    if (tp_type_kind(a) != tp_type_kind(b))
        return TP_BY_KIND;
    if (tp_type_name(a) || tp_type_name(b))
        return TP_BY_NAME;
    switch (tp_type_kind(a)) {
    case TP_ARRAY: return TP_BY_LENGTH;
    case TP_CHAN: return TP_BY_DIRECTION;
    case TP_STRUCT:
    case TP_INTERFACE: return compare_members(a, b);
    default:
        return tp_type_param_count(a) != tp_type_param_count(b)     ? TP_BY_PARAMETER_COUNT
               : tp_type_member_count(a) != tp_type_member_count(b) ? TP_BY_RESULT_COUNT
                                                                    : TP_BY_VARIADIC;
    }
}
