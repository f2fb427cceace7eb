/* Uses libtupelo-types alone: where are the fields of
 *
 *     type Node struct { live bool; key string; next *Node }
 *
 * and which registers does func(Node) get them in? Takes an architecture as its argument. */
#include <inttypes.h>
#include <stdio.h>

#include <tupelo/abi.h>
#include <tupelo/named.h>

static tp_status describe(tp_context *ctx) {
    const tp_type *node = tp_type_declare(ctx, tp_package_get(ctx, "main", NULL), "Node", NULL, 0);
    const tp_field fields[] = {
        {.name = "live", .type = tp_type_basic(ctx, TP_BOOL)},
        {.name = "key", .type = tp_type_basic(ctx, TP_STRING)},
        {.name = "next", .type = tp_type_pointer(ctx, node)},
    };
    tp_layout layout;
    tp_abi_place place;
    tp_abi_frame frame;
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    if (tp_type_define(ctx, node, tp_type_struct(ctx, fields, 3)) ||
        tp_type_layout(ctx, node, &layout) ||
        tp_abi_assign(ctx, tp_type_func(ctx, &node, 1, NULL, 0, false), &place, &frame) ||
        tp_abi_pieces(ctx, &place, pieces))
        return tp_context_status(ctx);

    printf("%s has %" PRId64 " bytes\n", tp_type_string(ctx, node), layout.size);
    for (size_t i = 0; i < tp_type_member_count(node); i++)
        printf("%s is at %" PRId64 "\n", tp_type_field(node, i).name, tp_type_offset(node, i));
    for (int i = 0; i < place.int_count + place.float_count; i++)
        printf("%s holds %s\n", pieces[i].register_name, pieces[i].path);
    return TP_OK;
}

int main(int argc, char **argv) {
    tp_universe *universe;
    tp_status status = tp_universe_new(argc > 1 ? argv[1] : NULL, NULL, &universe);
    tp_context *ctx = status ? NULL : tp_context_new(&(tp_context_options){.universe = universe});
    status = ctx ? describe(ctx) : status ? status : TP_ERR_MEMORY;
    if (status)
        fprintf(stderr, "%s\n%s", tp_status_text(status), ctx ? tp_diagnostics_text(ctx) : "");
    tp_context_free(ctx);
    tp_universe_free(universe);
    return status != TP_OK;
}
