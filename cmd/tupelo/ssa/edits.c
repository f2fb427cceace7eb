/* Random edits through <tupelo/edit.h> that do not change what a function computes. */
#include <tupelo/edit.h>

#include "edits.h"
#include "generate.h"

enum { EDIT_COUNT = 12 };

/* Gives one predecessor a copy of the block. */
static void duplicate_block(tp_builder *b, tp_func *fn, tp_block block, uint64_t random) {
    size_t count = tp_block_get(fn, block).predecessor_count, edge = 0;
    if (!count)
        return;
    tp_block from = tp_block_predecessor(fn, block, random % count);
    while (tp_block_get_successor(fn, from, edge).id != block.id)
        edge++;
    tp_builder_retarget(b, from, edge, tp_builder_clone_block(b, block), NULL, 0);
}

/* Inserts `if x < limit { slot = x; x = slot }` after x. */
static void insert_branch(tp_builder *b, tp_value x, tp_value_info info, uint64_t random) {
    tp_builder_insert_before(b, info.next);
    tp_block tail = tp_builder_split_block(b), then = tp_builder_new_block(b);
    tp_value limit = tp_build_int(b, info.type, (int64_t)(random % 8));
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, x, limit), then, tail);
    tp_builder_enter(b, then);
    tp_value slot = tp_build_local(b, info.type);
    tp_build_store(b, slot, x);
    tp_builder_redefine(b, x, tp_build_load(b, info.type, slot));
    tp_build_jump(b, tail);
}

/* Routes the uses of x through x ^ 0 and back, and removes that again. */
static bool replace_and_restore(tp_builder *b, tp_func *fn, tp_value x, tp_value_info info) {
    /* A phi that uses itself would keep its use of x ^ 0, as the replacement of that. */
    for (size_t i = 0; i < info.arg_count; i++)
        if (info.args[i].id == x.id)
            return true;
    size_t use_count = tp_builder_get_uses(b, x).count;
    tp_builder_insert_before(b, info.next);
    tp_value same = tp_build_binary(b, TP_OP_XOR, x, tp_build_int(b, info.type, 0));
    tp_builder_replace_uses(b, x, same);
    bool moved =
        tp_builder_get_uses(b, x).count == 1 && tp_builder_get_uses(b, same).count == use_count;
    tp_builder_replace_uses(b, same, x);
    return moved && tp_value_remove(fn, same) == TP_OK;
}

tp_status tp_fuzz_edit(void *seed, tp_func *fn) {
    tp_builder *b = tp_builder_edit(fn);
    bool is_consistent = true;
    for (int i = 0; i < EDIT_COUNT; i++) {
        tp_value x = {tp_fuzz_random(seed) % tp_func_value_limit(fn)};
        tp_value_info info = tp_value_get(fn, x);
        uint64_t kind = tp_fuzz_random(seed) % 3, random = tp_fuzz_random(seed);
        if (!info.next.id || info.op == TP_OP_CONST || info.op == TP_OP_ZERO)
            continue;
        bool is_integer =
            tp_type_kind(info.type) >= TP_INT8 && tp_type_kind(info.type) <= TP_UINTPTR;
        if (!kind || !is_integer)
            duplicate_block(b, fn, info.block, random);
        else if (kind == 1)
            insert_branch(b, x, info, random);
        else
            is_consistent &= replace_and_restore(b, fn, x, info);
    }
    return tp_builder_finish(b) ?: is_consistent ? TP_OK : TP_ERR_INPUT;
}
