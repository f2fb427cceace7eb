/* The target architectures. The figures are those of Go 1.26. */
#include <string.h>

#include "types/store.h"

static const char *const amd64_int[] = {"AX", "BX", "CX", "DI", "SI", "R8", "R9", "R10", "R11"};
static const char *const amd64_float[] = {"X0", "X1", "X2",  "X3",  "X4",  "X5",  "X6", "X7",
                                          "X8", "X9", "X10", "X11", "X12", "X13", "X14"};
static const char *const r_series[] = {"R0",  "R1",  "R2",  "R3",  "R4",  "R5",  "R6",
                                       "R7",  "R8",  "R9",  "R10", "R11", "R12", "R13",
                                       "R14", "R15", "R16", "R17", "R18", "R19"};
static const char *const f_series[] = {"F0", "F1", "F2",  "F3",  "F4",  "F5",  "F6",  "F7",
                                       "F8", "F9", "F10", "F11", "F12", "F13", "F14", "F15"};
static const char *const ppc64_int[] = {"R3", "R4",  "R5",  "R6",  "R7",  "R8",
                                        "R9", "R10", "R14", "R15", "R16", "R17"};
static const char *const riscv_int[] = {"X10", "X11", "X12", "X13", "X14", "X15", "X16", "X17",
                                        "X8",  "X9",  "X18", "X19", "X20", "X21", "X22", "X23"};
static const char *const riscv_float[] = {"F10", "F11", "F12", "F13", "F14", "F15", "F16", "F17",
                                          "F8",  "F9",  "F18", "F19", "F20", "F21", "F22", "F23"};

#define WIDE (INT64_C(1) << 50)

static const tp_arch arches[] = {
    {"amd64", 8, WIDE, 0, false, 9, 15, amd64_int, amd64_float},
    {"arm64", 8, WIDE, 8, false, 16, 16, r_series, f_series},
    {"386", 4, UINT32_MAX, 0, false, 0, 0, NULL, NULL},
    {"arm", 4, UINT32_MAX, 4, false, 0, 0, NULL, NULL},
    {"riscv64", 8, WIDE, 8, false, 16, 16, riscv_int, riscv_float},
    {"ppc64le", 8, WIDE, 32, false, 12, 12, ppc64_int, f_series + 1},
    {"s390x", 8, WIDE, 8, true, 8, 16, r_series + 2, f_series},
    {"loong64", 8, WIDE, 8, false, 16, 16, r_series + 4, f_series},
    {"wasm", 8, WIDE, 0, false, 0, 0, NULL, NULL},
    {"mips", 4, INT32_MAX, 4, true, 0, 0, NULL, NULL},
    {"mips64", 8, WIDE, 8, true, 0, 0, NULL, NULL},
    {"ppc64", 8, WIDE, 32, true, 12, 12, ppc64_int, f_series + 1},
    {"mipsle", 4, INT32_MAX, 4, false, 0, 0, NULL, NULL},
    {"mips64le", 8, WIDE, 8, false, 0, 0, NULL, NULL},
};

const tp_arch *tp_arch_at(size_t index) {
    return index < TP_LENGTH(arches) ? &arches[index] : NULL;
}

const tp_arch *tp_universe_arch(const tp_universe *universe) {
    return universe->arch;
}

tp_arch tp_arch_for_release(const tp_arch *arch, int release) {
    static const struct {
        const char *name;
        int first_register_release;
    } transitions[] = {{"amd64", 17},   {"arm64", 18},   {"ppc64", 18}, {"ppc64le", 18},
                       {"riscv64", 19}, {"loong64", 22}, {"s390x", 26}};
    tp_arch result = *arch;
    for (size_t i = 0; i < sizeof transitions / sizeof *transitions; i++)
        if (!strcmp(transitions[i].name, arch->name) &&
            release < transitions[i].first_register_release)
            result.int_register_count = result.float_register_count = 0;
    return result;
}
