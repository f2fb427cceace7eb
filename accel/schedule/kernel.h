/* Kernels: an iteration space, a scalar body and outputs; their loop schedules; and dispatches,
 * which run one or more kernels together. */
#ifndef TP_SCHEDULE_KERNEL_H
#define TP_SCHEDULE_KERNEL_H

#include "accel/schedule/fft.h"
#include "accel/schedule/index.h"
#include "accel/schedule/tensor.h"

/* A narrower tile is transposed element by element. */
enum { TP_MIN_TRANSPOSE_SIDE = 4 };

typedef struct tp_dispatch tp_dispatch;

/* The element that an iteration reads or writes. */
typedef struct tp_access {
    tp_tensor *tensor;
    const tp_index **indices;
    const tp_index *flat;
    tp_value predicate; /* none, or a bool of the body: where it is false, there is no access */
    uint64_t vars;
} tp_access;

/* How a reduction or a scatter combines elements. */
typedef struct tp_combiner {
    enum {
        TP_COMBINE_ORDERED, /* any function, applied strictly in order */
        TP_COMBINE_SIMPLE,  /* one reassociable op for each result */
        TP_COMBINE_INDEXED, /* selects elements, one of which is their index: argmax */
        TP_COMBINE_DOT,     /* adds the products of two inputs */
    } kind;
    const tp_func *func;
    const tp_func *product; /* if DOT: NULL, or the op's multiply-add function */
    const tp_op *ops;       /* if SIMPLE or DOT */
    uint32_t index_result;  /* if INDEXED: the result that is the index */
    tp_value *captured;     /* the function's trailing arguments */
    uint32_t captured_count;
    bool has_control_flow; /* the function cannot be vectorized */
} tp_combiner;

typedef enum tp_output_kind {
    TP_OUTPUT_STORE,
    TP_OUTPUT_REDUCE,
    TP_OUTPUT_SCAN,
    TP_OUTPUT_UPDATE, /* changes some elements of a copy of `bases` */
    TP_OUTPUT_ROWS,   /* a sort, top-k, FFT or custom call maps rows of `sources` to targets */
} tp_output_kind;

/* A root of a kernel: one op of the function, with `count` results. */
typedef struct tp_output {
    tp_output_kind kind;
    tp_value origin;
    uint32_t count, input_count;
    tp_access *targets;
    tp_value *inputs;
    tp_access *sources; /* for rows, instead of inputs: the first element of each */
    tp_combiner combiner;
    tp_value *start_values; /* of every accumulator, in each lane and task */
    tp_value *init_values; /* NULL, or the op's initial values that are combined once, at the end */
    tp_tensor **bases;     /* a NULL entry: every element is written */
    /* Of a contraction; each is none, or a bool of the body. */
    tp_value is_needed;      /* where it is false, the result may be anything */
    tp_value can_skip_zeros; /* every right factor is finite, so a left factor of 0 adds nothing */
    bool is_partial;         /* each task reduces into a row of its own, and a later kernel those */
    bool is_unread;          /* nothing outside the kernel uses the result */
    /* For an Fft: the stage, and which of its tiles an iteration transforms. */
    const tp_fft_stage *fft_stage;
    const tp_index *fft_tile;
} tp_output;

/* A copy of each tile of an operand, in which one variable has unit stride. */
typedef struct tp_packing {
    const tp_access *access;
    int packed_var;     /* the vector variable, or the jammed one */
    int contiguous_var; /* the variable with unit stride in the source, if any */
    int64_t strides[TP_MAX_VARS];
    int64_t offset, size; /* in the scratch */
} tp_packing;

/* An access whose tile is prefetched `distance` bytes ahead. */
typedef struct tp_prefetch {
    const tp_access *access;
    int64_t distance;
    bool follows_access; /* in the order of the loops; otherwise in address order */
} tp_prefetch;

/* A kernel's loop nest. The innermost body covers a register tile of `jam` x `unroll` vectors. */
typedef struct tp_schedule {
    int vector_var, jam_var;
    uint32_t lanes, unroll, jam;
    uint32_t interleave_count; /* the machine vectors that `lanes` fills */
    bool is_predicated;        /* one masked loop, where an epilogue would double a long body */
    bool stores_interleaved;   /* the jammed variable is the innermost of the stored tensor */
    uint64_t collapsed;        /* variables whose loops are merged into the next variable's */
    int thread_var;            /* on a GPU: the loop that is distributed over a tile's threads */
    bool transposes;           /* on a GPU: an operand is contiguous along the jammed variable */
    int chunk_var;             /* K blocking: this loop is split, and its outer part is outermost */
    int64_t chunk;             /* the block length, or 0 */
    uint32_t depth;
    int order[TP_MAX_VARS]; /* outermost first; reduced variables come last */
    double cycles;          /* an estimate, for the whole kernel or for one tile */
    TP_VEC(tp_packing) packings;
    TP_VEC(tp_prefetch) prefetches;
} tp_schedule;

struct tp_kernel {
    uint32_t var_count;
    int64_t extents[TP_MAX_VARS]; /* each at least 2 */
    uint64_t reduced;             /* the reduction variables */
    uint64_t serial;              /* variables whose iterations must run in order */
    uint64_t unrolled;            /* short reduction variables that get no loop, and no tile */
    TP_VEC(tp_output) outputs;
    TP_VEC(tp_value) values; /* of its body, in topological order */
    TP_VEC(const tp_access *) reads;
    tp_dispatch *dispatch;
    uint32_t index_in_dispatch;
    int64_t max_chunk_length; /* of a GEMM whose K is blocked to fit the cache, or 0 */
    int64_t buffer_offset;    /* of an Fft's buffer, in the scratch */
    tp_schedule schedule;
};

/* One kernel that computes a register inline, or a fusion group: kernels whose first `depth`
 * variables are the same loops, and which run one after another on each tile of those. */
struct tp_dispatch {
    bool in_registers;
    tp_block block;
    TP_VEC(tp_kernel *) kernels;
    uint32_t depth;
    uint32_t min_depth;  /* the loops that a GEMM with a large rhs must be able to tile */
    bool streams_panels; /* only rows are tiled, and each tile reads its GEMMs' whole rhs */

    uint32_t axis_count;
    int axes[TP_MAX_VARS];      /* the tiled variables, outermost first */
    int64_t tiles[TP_MAX_VARS]; /* the tile size by variable; 0 if it is not tiled */
    int64_t tile_count, tiles_per_task, tasks;
    tp_allocation scratch; /* if there is one task; on a GPU, the shared memory of a tile */

    enum {
        TP_GPU_LOOP_NEST,
        TP_GPU_GEMM,
        TP_GPU_LIBRARY_CALL,
        TP_GPU_SORT,
        TP_GPU_FFT,
        TP_GPU_HOST_CALL
    } gpu_strategy;
    uint32_t threads_per_tile;
    /* If true, the threads of one tile are TP_BLOCK_THREADS / threads_per_tile apart, so adjacent
     * threads access adjacent tiles (coalesced). */
    bool is_strided;
    const struct tp_gemm *gemm;

    uint32_t mark; /* the plan's `visit_epoch` when a traversal last marked it */
    uint32_t program_point;
};

static inline tp_schedule tp_make_scalar_schedule(void) {
    return (tp_schedule){TP_NO_VAR,
                         TP_NO_VAR,
                         .lanes = 1,
                         .unroll = 1,
                         .jam = 1,
                         .interleave_count = 1,
                         .thread_var = TP_NO_VAR};
}

static inline bool tp_is_row_op(tp_op op) {
    return op == TP_OP_SORT || op == TP_OP_TOP_K || op == TP_OP_FFT || op == TP_OP_ROUTINE;
}

static inline bool tp_is_contraction(const tp_kernel *kernel) {
    return kernel->outputs.at[0].combiner.kind == TP_COMBINE_DOT;
}

/* Whether result `index` of an output is a sum of floats. */
static inline bool tp_is_float_sum(const tp_output *output, uint32_t index) {
    return output->start_values && output->combiner.ops &&
           output->combiner.ops[index] == TP_OP_ADD &&
           tp_is(output->targets[index].tensor->element_type, TP_FLOAT_KINDS);
}

bool tp_has_float_sum(const tp_kernel *kernel);

/* The iterations of a variable that one copy of its loop's body covers. */
static inline int64_t tp_get_loop_step(const tp_schedule *schedule, int var) {
    return var == schedule->jam_var      ? schedule->jam
           : var == schedule->vector_var ? schedule->unroll * schedule->lanes
                                         : 1;
}

/* Whether a variable's loop is distributed over the GPU threads of a tile. */
static inline bool tp_is_distributed(const tp_kernel *kernel, int var) {
    return kernel->dispatch->threads_per_tile > 1 && var == kernel->schedule.thread_var;
}

static inline uint64_t tp_get_leading_vars(uint32_t count) {
    return (UINT64_C(1) << count) - 1;
}

/* The product of the extents of `vars`. */
static inline double tp_count_iterations(const tp_kernel *kernel, uint64_t vars) {
    double span = 1;
    for (uint32_t var = 0; var < kernel->var_count; var++)
        span *= vars >> var & 1 ? (double)kernel->extents[var] : 1;
    return span;
}

/* The size of a variable's tile or K block, or 0 if its loop is not split. */
static inline int64_t tp_get_tile_size(const tp_kernel *kernel, int var) {
    bool is_chunked = kernel->schedule.chunk && var == kernel->schedule.chunk_var;
    return is_chunked ? kernel->schedule.chunk : kernel->dispatch->tiles[var];
}

/* The trip count of a variable's loop in a full tile, or in the last. */
int64_t tp_get_trip_count(const tp_kernel *kernel, int var, bool last_tile);

/* The variables that have a loop of more than one iteration in a full tile. */
uint64_t tp_get_loop_vars(const tp_kernel *kernel);

/* The iterations of `vars`, and the bytes that an access touches, in a full tile. */
double tp_count_tile_iterations(const tp_kernel *kernel, uint64_t vars);
double tp_count_tile_bytes(const tp_kernel *kernel, const tp_access *access);

/* A vector read in the reduction loops that does not depend on `var`, or NULL. */
const tp_access *tp_find_shared_read(const tp_kernel *kernel, int var);

/* The read that a register tile shares between its rows, such as a GEMM's rhs; or NULL. */
const tp_access *tp_find_panel_access(const tp_kernel *kernel);

/* Sets the schedule's `order` and `depth`. */
void tp_order_loops(tp_kernel *kernel);

/* Whether tasks had better share a contraction's reduction loop than its results. */
bool tp_prefers_split_k(const tp_kernel *kernel);

int64_t tp_get_tiled_extent(const tp_dispatch *dispatch, int var);
int64_t tp_count_tiles_along(const tp_dispatch *dispatch, int var);

/* The tiles along the axes from `first_axis` on. */
int64_t tp_count_tiles(const tp_dispatch *dispatch, uint32_t first_axis);

/* How many consecutive tiles can use one packed copy. */
int64_t tp_count_reusing_tiles(const tp_kernel *kernel, const tp_packing *packing);

/* Sets `is_tile_local` for the results that only their own dispatch reads. */
void tp_find_tile_locals(const tp_dispatch *dispatch);

/* Whether `read` touches only elements that `written` writes in the same iteration of the first
 * `depth` variables. */
bool tp_stays_in_tile(const tp_access *read, const tp_access *written, uint32_t depth);

/* The access that writes a tensor with a producer. *output is the output that it belongs to. */
const tp_access *tp_find_writing_access(const tp_tensor *tensor, const tp_output **output);

/* If `access` reads the kernel's own result, the value that is stored there; otherwise none. */
tp_value tp_find_forwarded_value(const tp_kernel *kernel, const tp_access *access);

/* The dimensions of what is stored of a tensor: all of it, or one tile. */
void tp_get_stored_dims(const tp_tensor *tensor, int64_t *dims);

#endif
