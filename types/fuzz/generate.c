/* Making a valid type from any string of bytes. */
#include "types/base/unicode.h"
#include "types/fuzz/generator.h"

/* Names of several lengths around byte, rune and any, where Go's own order goes wrong. */
#define DECLARATIONS                                          \
    "type p.Octet uint8\ntype p.U8 byte\ntype p.Glyph rune\n" \
    "type p.E interface {}\ntype p.Empty interface {}\n"      \
    "type p.Point struct { X int32; Y int32 }\n"              \
    "type p.List struct { next *p.List; v int64 }\n"          \
    "type p.Tail struct { p *int8; z [0]int64 }\n"            \
    "type p.Tree map[string][]p.Tree\ntype p.small int16\n"   \
    "type p.Reader interface { Read([]byte) (int, error); m() }\n"

enum { HOME_TYPES = 11, ALL_TYPES = 13, MOST_MEMBERS = 5 };

tp_type_generator *tp_type_generator_new(tp_context *ctx, bool only_go) {
    static const char text[] = DECLARATIONS
        "type q@\"lib/q.v2\".Point [2]float32\ntype q@\"lib/q.v2\".E interface {}\n"
        "results(p.Octet, p.U8, p.Glyph, p.E, p.Empty, p.Point, p.List, p.Tail, p.Tree, p.small, "
        "p.Reader, q@\"lib/q.v2\".Point, q@\"lib/q.v2\".E)";
    TP_GUARD(ctx, NULL);
    tp_set_local_package(ctx, "p", NULL);
    tp_type_generator made = {ctx, only_go, tp_package_get(ctx, "p", NULL),
                              tp_package_get(ctx, "lib/q.v2", "q"),
                              .named = tp_type_parse(ctx, text, sizeof text - 1)};
    return made.named ? TP_COPY(&ctx->arena, &made, 1) : NULL;
}

static unsigned choose(tp_type_generator *g, size_t ways) {
    return g->choice < g->end ? *g->choice++ % (unsigned)ways : 0;
}

static const tp_type *any_type(tp_type_generator *g, int depth);

static const tp_type *leaf(tp_type_generator *g) {
    unsigned which = choose(g, 32);
    if (which <= TP_BOOL)
        return tp_basic(g->ctx, (tp_kind)which);
    if (which < 24)
        return tp_type_builtin(g->ctx, (tp_builtin)(which % 4));
    if (which < 28)
        return tp_basic(g->ctx, (tp_kind)(TP_STRING + which % (g->only_go ? 2 : 4)));
    return which % 2 ? tp_type_interface(g->ctx, NULL, 0, NULL, 0)
                     : tp_basic(g->ctx, which == 28 ? TP_UINT8 : TP_INT32);
}

static const tp_type *func_type(tp_type_generator *g, int depth) {
    const tp_type *members[MOST_MEMBERS + 2];
    unsigned params = choose(g, MOST_MEMBERS + 1), results = choose(g, 3);
    bool variadic = choose(g, 4) == 3 && params;
    for (unsigned i = 0; i < params + results; i++)
        members[i] = variadic && i == params - 1 ? tp_type_slice(g->ctx, any_type(g, depth))
                                                 : any_type(g, depth);
    return tp_type_func(g->ctx, members, params, members + params, results, variadic);
}

static const tp_type *labelled_type(tp_type_generator *g, int depth, bool is_struct) {
    static const char *const names[] = {"a", "A", "b", "ab", "Ab", "Z", "é", "Ä", "_"};
    static const char *const tags[] = {"", "", "", "", "a", "b", "json:\"é\"\n", "\xff\xc2\xa0"};
    const tp_label *labels[MOST_MEMBERS];
    const tp_type *types[MOST_MEMBERS];
    size_t count = 0;
    for (unsigned left = choose(g, MOST_MEMBERS + 1); left; left--) {
        bool embedded = is_struct && choose(g, 8) == 7;
        const char *name = names[choose(g, TP_LENGTH(names) - !is_struct)],
                   *tag = is_struct ? tags[choose(g, TP_LENGTH(tags))] : "";
        const tp_package *package =
            !embedded && !g->only_go && choose(g, 4) == 3 ? g->other : g->home;
        types[count] = embedded    ? tp_member_of(g->named, choose(g, HOME_TYPES))
                       : is_struct ? any_type(g, depth)
                                   : func_type(g, depth);
        labels[count] = tp_label_get(g->ctx, package, embedded ? tp_type_name(types[count]) : name,
                                     tag, strlen(tag), embedded);
        bool repeated = false;
        for (size_t i = 0; i < count; i++)
            repeated |= labels[i]->bare == labels[count]->bare && !labels[i]->blank;
        count += !repeated;
    }
    return (is_struct ? tp_type_struct_of : tp_type_interface_of)(g->ctx, labels, types, count);
}

static const tp_type *box_of(tp_type_generator *g, const tp_type *argument) {
    const tp_type *box = tp_type_declare(g->ctx, g->home, "Box", &argument, 1);
    tp_type_define(g->ctx, box,
                   tp_type_struct(g->ctx, &(tp_field){.name = "v", .type = argument}, 1));
    return box;
}

static const tp_type *any_type(tp_type_generator *g, int depth) {
    static const int64_t lengths[] = {0, 1, 1, 2, 3, 17};
    tp_context *ctx = g->ctx;
    const tp_type *part;
    switch (choose(g, depth-- ? 14 : 4)) {
    case 3: return tp_member_of(g->named, choose(g, g->only_go ? HOME_TYPES : ALL_TYPES));
    case 4: return tp_type_pointer(ctx, any_type(g, depth));
    case 5: return tp_type_slice(ctx, any_type(g, depth));
    case 6:
        part = any_type(g, depth);
        return tp_type_array(ctx, part, lengths[choose(g, TP_LENGTH(lengths))]);
    case 7:
        part = any_type(g, depth);
        return tp_type_map(ctx, tp_type_comparable(part) ? part : tp_type_pointer(ctx, part),
                           any_type(g, depth));
    case 8:
        part = any_type(g, depth);
        return tp_type_chan(ctx, tp_size_of(part) < 1 << 16 ? part : tp_type_pointer(ctx, part),
                            TP_SEND_RECEIVE - choose(g, 3));
    case 9: return func_type(g, depth);
    case 10:
    case 11: return labelled_type(g, depth, true);
    case 12: return labelled_type(g, depth, false);
    case 13: return box_of(g, any_type(g, depth));
    default: return leaf(g);
    }
}

static const tp_type *ssa_type(tp_type_generator *g, int depth) {
    const tp_type *members[3];
    unsigned which = choose(g, depth ? 16 : 14);
    if (which < 13)
        return any_type(g, 3);
    if (which == 13)
        return tp_basic(g->ctx, (tp_kind)(TP_MEM + choose(g, TP_INVALID - TP_MEM + 1)));
    unsigned count = which == 14 ? 2 : choose(g, TP_LENGTH(members) + 1);
    for (unsigned i = 0; i < count; i++)
        members[i] = ssa_type(g, depth - 1);
    return which == 14 ? tp_type_tuple(g->ctx, members[0], members[1])
                       : tp_type_results(g->ctx, members, count);
}

const tp_type *tp_type_generate(tp_type_generator *g, const uint8_t *choices, size_t count) {
    TP_GUARD(g->ctx, NULL);
    g->choice = choices;
    g->end = count ? choices + count : choices;
    return ssa_type(g, 2);
}

/* The exact style is Go's syntax, but for the package's own name and those of embedded fields. */
char *tp_type_generator_source(tp_type_generator *g, const tp_type *type) {
    TP_GUARD(g->ctx, NULL);
    TP_TEXT(out, &g->ctx->heap);
    const char *at = type ? tp_type_format(g->ctx, type, TP_STYLE_EXACT, NULL) : DECLARATIONS;
    if (!at)
        return NULL;
    tp_text_add(&out, type ? "" : "package p\n\ntype Box[T any] struct { v T }\n");
    for (const char *end = strchr(at, '\0'); at < end;) {
        size_t length = tp_identifier_length(at, end);
        size_t dropped = !strncmp(at, "p.", 2)                       ? 2
                         : length && !strncmp(at + length, " = ", 3) ? length + 3
                                                                     : 0;
        length = dropped ? dropped : length ? length : 1;
        tp_text_bytes(&out, at, dropped ? 0 : length);
        at += length;
    }
    return tp_text_take(&out);
}
