/* Machine IR: one function as target instructions on virtual registers, in SSA form.
 *
 *     select -> liveness -> allocate -> resolve -> layout -> emit
 *
 * Only selection and emission know what a form means. The phases between them see operands, flags
 * and edges. Instructions are never moved or copied: the allocator writes physical registers into
 * them, and records the moves, loads and stores that it adds as edits. */
#ifndef TP_NATIVE_MACHINE_H
#define TP_NATIVE_MACHINE_H

#include "types/base/context.h"

/* A virtual register. Zero is none. */
typedef uint32_t tp_vreg;

/* Physical registers of all classes are numbered together, so that a set is one word. */
typedef uint64_t tp_register_set;
enum { TP_MAX_REGISTER_COUNT = 64, TP_NO_REGISTER = 0xff };

typedef enum tp_register_class : uint8_t {
    TP_CLASS_GENERAL,
    TP_CLASS_VECTOR, /* holds scalar floats too */
    TP_CLASS_MASK,
    TP_CLASS_COUNT
} tp_register_class;

static inline tp_register_set tp_register_bit(unsigned number) {
    return (tp_register_set)1 << number;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_BIT(index, set)                                                   \
    for (uint64_t index##_rest = (set), index;                                    \
         index##_rest && (index = (uint64_t)__builtin_ctzll(index##_rest), true); \
         index##_rest &= index##_rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* What the displacement of a memory operand is relative to. */
typedef enum tp_memory_kind : uint8_t {
    TP_MEMORY_NONE,
    TP_MEMORY_BASE,     /* the operand TP_BASE */
    TP_MEMORY_CONTEXT,  /* the tp_rt_call */
    TP_MEMORY_LOCAL,    /* the frame's locals */
    TP_MEMORY_SPILL,    /* the frame's spill slots */
    TP_MEMORY_INCOMING, /* the stack arguments and results of this function */
    TP_MEMORY_OUTGOING, /* those of its callees */
    /* The rest are relative to the instruction pointer, and take no index. */
    TP_MEMORY_POOL,     /* the constant pool */
    TP_MEMORY_CODE,     /* the start of the code object */
    TP_MEMORY_FUNCTION, /* the displacement is a symbol's index */
    TP_MEMORY_POINTER,  /* likewise, for the address that FuncAddr gives */
} tp_memory_kind;

/* A constant has no defining instruction. It is rematerialized wherever it is needed. */
typedef enum tp_constant_kind : uint8_t {
    TP_CONSTANT_NONE,
    TP_CONSTANT_INTEGER, /* `value` */
    TP_CONSTANT_ZERO,    /* of the vector or mask class */
    TP_CONSTANT_ADDRESS, /* of `memory` with the displacement `value` */
    TP_CONSTANT_LOAD,    /* from that address, which does not change during the call */
} tp_constant_kind;

#define TP_NO_POSITION UINT32_MAX

typedef struct tp_vreg_info {
    int64_t value;
    tp_constant_kind constant;
    tp_memory_kind memory;
    tp_register_class class;
    uint8_t size;      /* the bytes that a spill saves */
    uint8_t lane_size; /* for selection: of a mask that is held in a vector register */
    bool has_one_use;  /* for selection */
    uint32_t def_block;
    union {
        uint32_t def_position;
        uint32_t resident_until; /* of a constant: the end of the loop that it is loaded for */
    };

    /* Liveness. Positions are indexes of instructions. */
    uint32_t next_use;     /* in instruction order; the allocator advances it */
    uint32_t previous_use; /* the last that the allocator has passed */
    uint32_t end_position; /* no later position has it live */
    uint32_t last_block;   /* likewise; 0 if it is live only in its own block */
    uint32_t live_bits;    /* the index of its first word in tp_machine's; 0: the range is all */
    tp_vreg hint;          /* it should share a register with this */
    uint8_t hint_register;
    bool crosses_call;

    /* Allocation. */
    uint8_t location;    /* its register at the allocator's position, or TP_NO_REGISTER */
    bool needs_slot;     /* something reads it from memory */
    bool starts_in_slot; /* a phi without a register, or a temporary of a parallel move */
    uint32_t mark;       /* scratch for one phase at a time */
    union {
        float eviction_cost; /* the frequency of its evictions, until slots are assigned */
        int32_t slot;        /* an offset among the spill slots */
    };
} tp_vreg_info;

typedef enum tp_operand_role {
    TP_DEF,
    TP_TIED,  /* must be in the register of TP_DEF when the instruction starts */
    TP_LEFT,  /* a register */
    TP_RIGHT, /* a register, or memory if `fold_size` allows it */
    TP_MASK,
    TP_BASE,
    TP_INDEX,
    TP_OPERAND_COUNT
} tp_operand_role;

enum {
    TP_HAS_EFFECT = 1 << 0,
    TP_SETS_FLAGS = 1 << 1,     /* for the TP_READS_FLAGS instructions that directly follow it */
    TP_READS_FLAGS = 1 << 2,    /* edits before it must preserve the flags */
    TP_IS_COMMUTATIVE = 1 << 3, /* TP_RIGHT may swap with TP_LEFT, or without one with TP_TIED */
    TP_EARLY_CLOBBER = 1 << 4,  /* TP_DEF may not share a register with any source */
    TP_HAS_FIXED = 1 << 5,      /* its operands are constraints[immediate] */
    TP_IS_CALL = 1 << 6,
    TP_IS_DEAD = 1 << 7,   /* set by liveness */
    TP_IS_FOLDED = 1 << 8, /* set by the allocator: TP_RIGHT is read from memory */
    TP_FIRST_TARGET_FLAG = 1 << 9,
};

/* The id of the SSA value that code was selected for, TP_BLOCK_ORIGIN plus that of the block whose
 * ending it is, or 0. */
typedef uint32_t tp_origin;
static constexpr tp_origin TP_BLOCK_ORIGIN = 1u << 31;

typedef struct tp_instruction {
    tp_vreg operands[TP_OPERAND_COUNT];
    uint8_t registers[TP_OPERAND_COUNT];
    uint8_t size; /* of the operation, in bytes */
    uint16_t form, flags;
    tp_memory_kind memory; /* if any, it replaces TP_RIGHT */
    uint8_t scale;         /* log2, of TP_INDEX */
    uint8_t condition;
    uint8_t fold_size; /* the bytes that it reads if TP_RIGHT is in memory; 0 if it cannot be */
    int32_t displacement;
    tp_pos pos;
    tp_origin origin;
    int64_t immediate;
} tp_instruction;

typedef struct tp_fixed_operand {
    tp_vreg vreg;
    uint8_t location;
} tp_fixed_operand;

/* The operands of an instruction that takes them in given registers, as a call does. */
typedef struct tp_constraints {
    const tp_fixed_operand *uses, *defs;
    uint32_t use_count, def_count;
    tp_register_set clobbers; /* includes the registers of `defs` */
} tp_constraints;

typedef enum tp_edit_kind : uint8_t {
    TP_EDIT_MOVE,
    TP_EDIT_LOAD, /* from the slot of `vreg`, or by rematerializing it */
    TP_EDIT_STORE,
    /* Each spilled value is stored at its definition or at all of its evictions, whichever runs
     * less often. tp_assign_slots turns one kind into TP_EDIT_STORE and removes the other. */
    TP_EDIT_DEFINITION,
    TP_EDIT_EVICTION,
} tp_edit_kind;

typedef struct tp_edit {
    uint32_t position; /* it runs before this instruction; unused on an edge */
    tp_vreg vreg;
    tp_edit_kind kind;
    uint8_t from, to;
} tp_edit;

typedef TP_VEC(tp_edit) tp_edits;

/* The contents of the registers at one end of a block. */
typedef struct tp_register_state {
    const tp_vreg *vregs; /* one for each bit of `occupied`, ascending */
    tp_register_set occupied;
} tp_register_state;

typedef struct tp_machine_edge {
    uint32_t from, to;         /* `to` is a label until tp_machine_finish */
    uint32_t first_argument;   /* in `arguments`: one for each phi of `to` */
    uint32_t next_predecessor; /* 1 + the index of another edge to the same block, or 0 */
    uint32_t first_edit, edit_count;
    bool is_unlikely;
} tp_machine_edge;

/* Blocks are in an order in which only the edges that close a cycle go back, and loops are
 * contiguous. The last instruction of each is its terminator. */
typedef struct tp_machine_block {
    uint32_t first, last;
    uint32_t first_edge, edge_count;
    uint32_t first_predecessor; /* as next_predecessor */
    tp_vreg first_phi;
    uint32_t phi_count;
    uint32_t first_edit;
    struct tp_machine_loop *loop; /* the innermost, or NULL */
    float frequency;              /* an estimate, for each call of the function */
    bool is_cold;
    tp_register_state entry, exit;
} tp_machine_block;

/* The blocks that back edges span, so an irreducible cycle is one too. */
typedef struct tp_machine_loop {
    uint32_t first_block, last_block;
    uint32_t height; /* 0 for an innermost loop */
    struct tp_machine_loop *outer;
    tp_register_set reserved; /* the registers that hold a value at the header */
} tp_machine_loop;

typedef struct tp_label_info {
    uint32_t block;
    tp_vreg first_phi;
    uint32_t phi_count;
} tp_label_info;

typedef struct tp_machine {
    tp_arena *arena;
    tp_register_set allocatable[TP_CLASS_COUNT], callee_saved;

    TP_VEC(tp_instruction) instructions;
    TP_VEC(tp_vreg_info) vregs;
    TP_VEC(tp_machine_block) blocks;
    TP_VEC(tp_machine_edge) edges;
    TP_VEC(tp_vreg) arguments;
    TP_VEC(tp_label_info) labels;
    TP_VEC(tp_constraints) constraints;

    /* From liveness. Two bits for each block of a value's range: live in, and live out. */
    TP_VEC(uint64_t) live_bits;
    /* For each use, last first, the position of the value's next use. */
    TP_VEC(uint32_t) next_uses;

    /* From allocation. */
    tp_edits edits, edge_edits;
    tp_register_set used_registers;
    int64_t spill_size;

    tp_origin *vreg_origins; /* NULL, unless there is to be a listing */
} tp_machine;

static inline tp_vreg_info *tp_vreg_get(const tp_machine *m, tp_vreg vreg) {
    return &m->vregs.at[vreg];
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_PREDECESSOR(edge, m, block)                                                      \
    for (tp_machine_edge *edge =                                                                 \
             (block)->first_predecessor ? &(m)->edges.at[(block)->first_predecessor - 1] : NULL; \
         edge; edge = edge->next_predecessor ? &(m)->edges.at[edge->next_predecessor - 1] : NULL)

#define TP_EACH_SUCCESSOR(edge, m, block)                             \
    for (tp_machine_edge *edge = (m)->edges.at + (block)->first_edge; \
         edge < (m)->edges.at + (block)->first_edge + (block)->edge_count; edge++)
// NOLINTEND(bugprone-macro-parentheses)

/* machine.c: building. Every function of the back end allocates from an arena, and needs a guard.
 */

/* Opens the entry block. `size_hint` is the expected number of instructions. */
void tp_machine_start(tp_machine *m, tp_arena *arena, uint32_t size_hint);

/* Its definition is the next instruction that is added. */
static inline tp_vreg tp_machine_add_vreg(tp_machine *m, tp_register_class class, unsigned size) {
    TP_RESERVE(m->arena, &m->vregs, (size_t)m->vregs.count + 1);
    m->vregs.at[m->vregs.count] = (tp_vreg_info){.class = class,
                                                 .size = (uint8_t)size,
                                                 .def_block = m->blocks.count - 1,
                                                 .def_position = m->instructions.count,
                                                 .next_use = TP_NO_POSITION,
                                                 .hint_register = TP_NO_REGISTER,
                                                 .location = TP_NO_REGISTER};
    return m->vregs.count++;
}

/* A label names a block that may not have been started. Its phis are consecutive vregs. */
uint32_t tp_machine_add_label(tp_machine *m, tp_vreg first_phi, uint32_t phi_count);

/* The previous block must have its terminator and its edges. */
void tp_machine_start_block(tp_machine *m, uint32_t label, bool is_cold);

/* Adds a successor to the current block. `arguments` has one for each phi of the label. */
void tp_machine_add_edge(tp_machine *m, uint32_t label, const tp_vreg *arguments, bool is_unlikely);

/* Resolves labels, and finds predecessors, loops and frequencies. */
void tp_machine_finish(tp_machine *m);

static inline bool tp_machine_loop_contains(const tp_machine_loop *loop, uint32_t block) {
    return block >= loop->first_block && block <= loop->last_block;
}

/* layout.c: gives the blocks in the order in which to emit them, and their number. Edges are
 * pointed past the blocks that would hold only a jump, which are left out. */
uint32_t *tp_lay_out_blocks(tp_machine *m, uint32_t *count);

#endif
