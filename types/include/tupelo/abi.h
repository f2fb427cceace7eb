/* Architectures, and where Go's internal calling convention puts arguments and results. */
#ifndef TUPELO_ABI_H
#define TUPELO_ABI_H

#include <tupelo/types.h>

typedef struct tp_arch {
    const char *name;
    int64_t word_size;   /* of a pointer, and of a register */
    int64_t max_size;    /* an array must be smaller */
    int64_t frame_start; /* the bytes between the stack pointer and the argument area */
    bool big_endian;
    size_t int_register_count, float_register_count;
    const char *const *int_registers; /* in the order in which arguments take them */
    const char *const *float_registers;
} tp_arch;

/* The known architectures, and NULL past the last. They are static. */
TP_API const tp_arch *tp_arch_at(size_t index);
TP_API const tp_arch *tp_universe_arch(const tp_universe *universe);

/* The N of the newest Go 1.N whose rules are known. */
enum { TP_GO_LATEST_RELEASE = 26 };

/* The architecture as Go 1.`release` uses it: without registers, if that release passes everything
 * on the stack. Release 0 stands for the stack-only ABI0 of assembly functions. */
TP_API tp_arch tp_arch_for_release(const tp_arch *arch, int release);

/* A parameter or result is wholly in registers or wholly on the stack. Its registers are a run of
 * the architecture's integer registers and a run of its floating-point ones. */
typedef struct tp_abi_place {
    const tp_type *type;
    /* From the start of the argument area: the value if it is on the stack, or the spill slot of a
     * parameter in registers. -1 for a result in registers. */
    int64_t offset;
    uint8_t first_int, int_count;
    uint8_t first_float, float_count;
} tp_abi_place;

typedef struct tp_abi_frame {
    int64_t size; /* stack parameters, stack results and the spill area */
    int64_t spill_size;
} tp_abi_frame;

/* Fills a place for each of the func's members. A method's receiver is its first parameter. */
TP_API tp_status tp_abi_assign(tp_context *ctx, const tp_type *func, tp_abi_place *places,
                               tp_abi_frame *frame);

/* As tp_abi_assign, by the convention that tp_arch_for_release gives. */
TP_API tp_status tp_abi_assign_for_release(tp_context *ctx, int release, const tp_type *func,
                                           tp_abi_place *places, tp_abi_frame *frame);

/* What one register holds. */
typedef struct tp_abi_piece {
    const char *register_name; /* static */
    const char *path;          /* within the value: "", ".name.len", "[0].imag" */
    int64_t offset, size;      /* within the value */
    bool is_float, is_pointer;
} tp_abi_piece;

enum { TP_ABI_MAX_PIECES = 32 };

/* Fills int_count + float_count pieces, in the order of their offsets. The paths last as long as
 * the context. */
TP_API tp_status tp_abi_pieces(tp_context *ctx, const tp_abi_place *place, tp_abi_piece *pieces);

#endif
