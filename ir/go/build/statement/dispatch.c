/* Multiway branches for runs of constant cases: on integers, on strings by their length and bytes,
 * and on concrete types by their descriptors' indexes. The first of equal cases wins. */
#include <stdlib.h>

#include "ir/go/build/build.h"

/* Fewer cases are tested one after another. */
enum { MIN_INTEGER_CASE_COUNT = 4, MIN_STRING_CASE_COUNT = 3, MIN_TYPE_CASE_COUNT = 6 };

static void dispatch_integer(go_builder *g, tp_value value, const go_case *cases, size_t count,
                             tp_block otherwise) {
    tp_switch_case *keyed = TP_NEW(g->arena, tp_switch_case, count);
    for (size_t i = 0; i < count; i++)
        keyed[i] = (tp_switch_case){(int64_t)tp_go_bits(cases[i].node->value), cases[i].body};
    tp_build_switch(g->b, value, keyed, count, otherwise);
}

static void dispatch_type(go_builder *g, tp_value any, const go_case *cases, size_t count,
                          tp_block otherwise) {
    tp_switch_case *keyed = TP_NEW(g->arena, tp_switch_case, count);
    for (size_t i = 0; i < count; i++)
        keyed[i] = (tp_switch_case){
            tp_goir_descriptor(g->p, type_of(g, cases[i].node), GO_NAMED)->index, cases[i].body};
    tp_build_switch(g->b, RUNTIME(g, "getTypeIndex", part(g, any, 0)), keyed, count, otherwise);
}

/* The byte of a string case at `*position`, or its length if that is negative. */
static int64_t get_string_key(const go_case *c, const int64_t *position) {
    tp_string text = c->node->value->string;
    return *position < 0 ? (int64_t)text.length : (uint8_t)text.at[*position];
}

static int compare_string_keys(const void *left, const void *right, void *position) {
    const go_case *a = left, *b = right;
    int64_t difference = get_string_key(a, position) - get_string_key(b, position);
    return difference                        ? (difference > 0) - (difference < 0)
           : a->node->start < b->node->start ? -1
                                             : 1;
}

/* The position at which strings of one length have the most distinct bytes; -1 if they are equal.
 */
static int64_t find_discriminating_position(const go_case *cases, size_t count) {
    int64_t best = -1;
    int best_distinct_count = 1;
    for (int64_t position = 0; (size_t)position < cases->node->value->string.length; position++) {
        bool seen[256] = {};
        int distinct_count = 0;
        for (size_t i = 0; i < count; i++) {
            distinct_count += !seen[get_string_key(&cases[i], &position)];
            seen[get_string_key(&cases[i], &position)] = true;
        }
        if (distinct_count > best_distinct_count)
            best = position, best_distinct_count = distinct_count;
    }
    return best;
}

/* Branches on the key at `position`, and then on bytes until one candidate is left to compare. */
static void dispatch_string(go_builder *g, go_operand subject, go_case *cases, size_t count,
                            int64_t position, tp_block otherwise) {
    go_check_depth(g->p->go, cases->node->start);
    qsort_r(cases, count, sizeof *cases, compare_string_keys, &position);
    TP_VEC(tp_switch_case) groups = {};
    for (size_t i = 0; i < count; i++)
        if (!i || groups.at[groups.count - 1].value != get_string_key(&cases[i], &position))
            TP_PUSH(g->arena, &groups, {get_string_key(&cases[i], &position), new_block(g)});
    tp_value key = position < 0 ? part(g, subject.value, 1)
                                : tp_build_load(g->b, NULL,
                                                offset_pointer(g, part(g, subject.value, 0),
                                                               position, basic(g, TP_UINT8)));
    tp_build_switch(g->b, key, groups.at, groups.count, otherwise);
    TP_EACH(group, groups) {
        size_t length = 1;
        while (length < count && get_string_key(&cases[length], &position) == group->value)
            length++;
        enter(g, group->target);
        int64_t next_position = length > 1 ? find_discriminating_position(cases, length) : -1;
        if (next_position < 0)
            tp_build_branch(g->b, tp_goir_binary(g, T_EQ, subject, operand(g, cases->node)),
                            cases->body, otherwise);
        else
            dispatch_string(g, subject, cases, length, next_position, otherwise);
        cases += length;
        count -= length;
    }
}

static bool is_keyed_case(go_builder *g, go_operand subject, bool is_type_switch,
                          const go_node *node) {
    if (is_type_switch)
        return node->mode == M_TYPE && under(g, type_of(g, node))->kind != TP_INTERFACE;
    return node->mode == M_CONST && go_same(type_of(g, node), subject.type) &&
           go_is(under(g, subject.type), IS_INTEGER | KIND(TP_STRING));
}

size_t tp_goir_dispatch(go_builder *g, go_operand subject, bool is_type_switch, go_case *cases,
                        size_t case_count) {
    size_t count = 0;
    while (count < case_count && is_keyed_case(g, subject, is_type_switch, cases[count].node))
        count++;
    bool is_string = !is_type_switch && under(g, subject.type)->kind == TP_STRING;
    if (count < (is_type_switch ? MIN_TYPE_CASE_COUNT
                 : is_string    ? MIN_STRING_CASE_COUNT
                                : MIN_INTEGER_CASE_COUNT))
        return 0;
    set_pos(g, cases->node->start);
    tp_block next = new_block(g);
    if (is_string)
        dispatch_string(g, subject, cases, count, -1, next);
    else
        (is_type_switch ? dispatch_type : dispatch_integer)(g, subject.value, cases, count, next);
    resume(g, next);
    return count;
}
