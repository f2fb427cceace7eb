/* The interpreter's form of a function: instructions over the slots of a frame.
 *
 * A word has a slot of 8 bytes, in the form of a Const. Any other storable value is laid out as in
 * memory, and a tuple or results is its members' slots, one after another. A frame is a header, the
 * parameters, the constants and the rest; a callee's frame starts where its caller's ends. The
 * parameters of a function with buffers are the addresses of its arguments, then of its results. */
#ifndef TP_SSA_CODE_H
#define TP_SSA_CODE_H

#include "ssa/core/eval.h"
#include "ssa/run/interp.h"

#define TP_FOR_INTEGERS(X, op) \
    X(op, INT8)                \
    X(op, UINT8) X(op, INT16) X(op, UINT16) X(op, INT32) X(op, UINT32) X(op, INT64) X(op, UINT64)
#define TP_FOR_FLOATS(X, op) X(op, FLOAT32) X(op, FLOAT64)
#define TP_FOR_NUMBERS(X, op) TP_FOR_INTEGERS(X, op) TP_FOR_FLOATS(X, op)

/* The arithmetic that has instructions of its own. Bitwise ops and comparisons of integers need
 * only the 64-bit ones. */
// clang-format off
#define TP_QUICK_OPS(X)                                                                   \
    TP_FOR_NUMBERS(X, ADD) TP_FOR_NUMBERS(X, SUB) TP_FOR_NUMBERS(X, MUL)                  \
    TP_FOR_NUMBERS(X, DIV) TP_FOR_INTEGERS(X, MOD) TP_FOR_INTEGERS(X, SHL)                \
    TP_FOR_INTEGERS(X, SHR) TP_FOR_NUMBERS(X, NEG) X(ROTATE_LEFT, UINT32)                 \
    X(ROTATE_LEFT, UINT64) X(AND, UINT64) X(OR, UINT64) X(XOR, UINT64) X(NOT, BOOL)       \
    X(EQ, UINT64) X(NEQ, UINT64) X(LESS, UINT64) X(LEQ, UINT64) X(LESS, INT64)            \
    X(LEQ, INT64) TP_FOR_FLOATS(X, EQ) TP_FOR_FLOATS(X, NEQ) TP_FOR_FLOATS(X, LESS)       \
    TP_FOR_FLOATS(X, LEQ)

/* d is the slot that is written, and a, b and c those that are read, unless a line says otherwise. */
#define TP_STEPS(X)                                                                       \
    X(MOVE) X(COPY) /* n bytes */ X(ZERO) /* n bytes */ X(ADDRESS) /* of slot a */        \
    X(EVAL) X(PAIR) X(CHOOSE) X(CHOOSE_BYTES) /* n bytes */                               \
    X(OFFSET) /* a + n */ X(INDEX) /* a + b*n */                                          \
    X(GET) X(PUT) /* a word of some kind, from or to its bytes inside the frame */        \
    X(LOAD_BOOL) X(LOAD_BYTES) X(STORE_BYTES) /* n bytes, at address a */                 \
    X(WORKSPACE)                                                                          \
    X(MOVE_MEMORY) X(CLEAR) X(ALLOC) /* c: b is a pointer map; n is the frame's size */   \
    X(JUMP_TABLE) /* to 1 + min(a, the number b) steps ahead */                           \
    X(JUMP) X(IF) X(IF_EQUAL) X(IF_LESS) X(IF_BELOW) /* to d, else c, steps ahead */      \
    X(NIL_CHECK) X(BOUNDS_CHECK) /* c is the kind, n a mask */ X(CHECK) X(POLL) X(PANIC)  \
    X(CALL) X(TRY_CALL) X(CALL_INDIRECT) /* c is the size of the caller's frame */        \
    X(CALL_POINTER) /* which may be C's: b is the value, and callee the caller's code */  \
    X(ATOMIC)                                                                             \
    X(RETURN) /* n bytes */ X(RETURN_WORD) X(SLOW) /* whatever slow.c does */
#define TP_KIND_STEPS(X) TP_FOR_INTEGERS(X, WRAP) TP_FOR_INTEGERS(X, LOAD) TP_FOR_INTEGERS(X, STORE)
// clang-format on

typedef enum tp_step_code {
#define TP_PLAIN_CODE(name) TP_STEP_##name,
#define TP_KIND_CODE(name, kind) TP_STEP_##name##_##kind,
    TP_STEPS(TP_PLAIN_CODE) TP_KIND_STEPS(TP_KIND_CODE) TP_QUICK_OPS(TP_KIND_CODE) TP_STEP_COUNT
} tp_step_code;

typedef struct tp_step {
    uint8_t code, op, kind;
    uint8_t to; /* a kind; of a tail call, 1 + the number of its arguments */
    uint32_t d, a, b, c;
    tp_pos pos;
    union {
        int64_t n;
        const struct tp_code *callee; /* of SLOW, the code that it is in; c is then the value */
    };
} tp_step;

static_assert(TP_STEP_COUNT <= 256 && TP_OP_COUNT <= 256, "a code and an op each fit a byte");

typedef struct tp_frame_header {
    const tp_step *call; /* NULL if C made the call */
} tp_frame_header;

typedef struct tp_code {
    tp_interp *interp;
    const tp_func *fn;
    const tp_step *steps;
    const uint32_t *slots; /* by value */
    const char *constants;
    uint32_t constants_at, constants_size;
    uint32_t frame_size;
    size_t reach; /* the frame, and the arguments that it writes for a callee */
} tp_code;

struct tp_interp {
    tp_instance *instance;
    tp_code *codes; /* by function */
    const int64_t *global_offsets;
    void **addresses;        /* by function: what FuncAddr gives */
    tp_map codes_by_address; /* of the functions that C can call */
    bool polls, may_recurse;
    uint32_t depth; /* of calls that C has made */
};

/* The room that a value takes in a frame. */
int64_t tp_slot_size(const tp_type *type);

/* translate.c */
tp_status tp_translate(const tp_interp *interp, tp_code *code, tp_arena *arena);

/* execute.c: runs a function whose arguments are in a frame. Its results go to the frame's start.
 */
void tp_execute(tp_interp *interp, const tp_code *code, char *frame);

/* slow.c: array and vector ops, Parallel, and the body of a bound function. */
void tp_execute_slow(const tp_step *step, char *frame);

/* Calls C for a CALL_POINTER. */
void tp_execute_foreign_call(const tp_step *step, char *frame);

/* foreign.c */

/* A call of a C function, whose arguments are in consecutive slots. */
typedef struct tp_foreign_call {
    void (*address)(void);
    bool takes_call;
    const tp_type *params[TP_NATIVE_WORDS + TP_NATIVE_FLOATS];
    size_t param_count;
    const tp_type *result_type; /* mem if there is none */
    char *args, *result;
    char *free_stack; /* where the frame of a callback would start */
} tp_foreign_call;

void tp_call_foreign(const tp_code *caller, const tp_foreign_call *call);

/* What FuncAddr gives. `arena` must last until the instance is released. */
void *tp_make_function_address(tp_code *code, tp_arena *arena);

#endif
