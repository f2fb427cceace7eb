/* A pass that peels the first iteration off each outermost loop. */
#include <tupelo/analysis.h>
#include <tupelo/edit.h>

#include "run_pass.h"

/* `clones` is zeroed storage, by block id. tp_builder_finish places the phis that merge the values
 * of the two copies. */
static void peel_loop(tp_builder *b, tp_func *fn, tp_loop_info loop, tp_block *clones) {
    for (size_t i = 0; i < loop.blocks.count; i++)
        clones[loop.blocks.at[i].id] = tp_builder_clone_block(b, loop.blocks.at[i]);

    /* The edges into the loop lead to the copy. Retargeting one moves the last into its index. */
    for (size_t i = tp_block_get(fn, loop.header).predecessor_count; i--;) {
        tp_block from = tp_block_predecessor(fn, loop.header, i);
        if (from.id >= clones[loop.header.id].id || clones[from.id].id)
            continue;
        size_t edge = 0;
        while (tp_block_get_successor(fn, from, edge).id != loop.header.id)
            edge++;
        tp_builder_retarget(b, from, edge, clones[loop.header.id], NULL, 0);
    }

    /* The copy's edges stay within it, except those that start the second iteration. */
    for (size_t i = 0; i < loop.blocks.count; i++) {
        tp_block clone = clones[loop.blocks.at[i].id];
        for (size_t edge = 0; edge < tp_block_get(fn, clone).successor_count; edge++) {
            tp_block to = tp_block_get_successor(fn, clone, edge);
            if (to.id != loop.header.id && clones[to.id].id)
                tp_builder_retarget(b, clone, edge, clones[to.id], NULL, 0);
        }
    }
}

/* Peeling changes the analysis, so each loop has its own. */
static tp_status peel_loops(void *, tp_func *fn) {
    size_t block_limit = tp_func_block_limit(fn);
    tp_status status = TP_OK;
    for (tp_block block = {1}; block.id < block_limit && status == TP_OK; block.id++) {
        tp_analysis *analysis = tp_analysis_new(fn, false);
        tp_block *clones = calloc(tp_func_block_limit(fn), sizeof *clones);
        tp_loop_info loop = analysis ? tp_analysis_loop(analysis, block) : (tp_loop_info){};
        if (!analysis || !clones) {
            status = TP_ERR_MEMORY;
        } else if (loop.header.id == block.id && loop.depth == 1) {
            printf("peeling %zu blocks of %s\n", loop.blocks.count, tp_func_name(fn));
            tp_builder *b = tp_builder_edit(fn);
            peel_loop(b, fn, loop, clones);
            status = tp_builder_finish(b);
        }
        free(clones);
        tp_analysis_free(analysis);
    }
    return status;
}

int main(int argc, char **argv) {
    return run_pass(argc, argv, (tp_user_pass){"peel", "sccp", .run = peel_loops});
}
