/* Dominators, loops and liveness. An analysis describes a valid body as it was when the analysis
 * was made. A block that cannot be reached has no dominator, loop or live values. */
#ifndef TUPELO_ANALYSIS_H
#define TUPELO_ANALYSIS_H

#include <tupelo/ssa.h>

typedef struct tp_analysis tp_analysis;

/* Lists belong to the analysis. */
typedef struct tp_blocks {
    const tp_block *at;
    size_t count;
} tp_blocks;

typedef struct tp_values {
    const tp_value *at;
    size_t count;
} tp_values;

/* Liveness takes time and memory in proportion to its lists, and so has to be asked for. NULL on
 * failure. Freeing the context frees its analyses too. */
TP_API tp_analysis *tp_analysis_new(const tp_func *fn, bool with_liveness);
TP_API void tp_analysis_free(tp_analysis *analysis);

/* The blocks that can be reached, in reverse postorder. */
TP_API tp_blocks tp_analysis_order(const tp_analysis *analysis);

/* The nearest other block that every path to this one passes; none for the entry. */
TP_API tp_block tp_analysis_dominator(const tp_analysis *analysis, tp_block block);

/* A block dominates itself. */
TP_API bool tp_analysis_dominates(const tp_analysis *analysis, tp_block above, tp_block below);

/* A natural loop. A cycle with several entries is none, and belongs to the loop around it. */
typedef struct tp_loop_info {
    tp_block header;
    tp_block outer_header; /* of the loop around it, or none */
    size_t depth;          /* 1 for an outermost loop */
    tp_blocks blocks;      /* with those of inner loops, the header first */
} tp_loop_info;

/* The innermost loop that holds a block, or all zeros. */
TP_API tp_loop_info tp_analysis_loop(const tp_analysis *analysis, tp_block block);

/* The values that may still be used after a block's start and after its end, by id. A phi's
 * argument is used at the end of its predecessor; the phi itself is defined in its block. */
TP_API tp_values tp_analysis_live_in(const tp_analysis *analysis, tp_block block);
TP_API tp_values tp_analysis_live_out(const tp_analysis *analysis, tp_block block);

#endif
