/* MLIR bytecode that holds VHLO, and the file that jax.export writes around it.
 *
 * Bytecode is disassembled to StableHLO's generic text, so it shares the parser and the importer
 * with text, and a diagnostic can quote a line. Large constants are not printed: they become
 * resources that point into the bytecode. */
#ifndef TP_HLO_BYTECODE_H
#define TP_HLO_BYTECODE_H

#include "ir/stablehlo/syntax/tree.h"

/* Whether these are the bytes of bytecode, or of a serialized export. */
bool tp_hlo_is_binary(const void *bytes, size_t size);

/* Appends the text of `binary`, and adds its resources to `program`. */
void tp_hlo_disassemble(tp_hlo_exit *exit, tp_stablehlo *program, const tp_source *binary,
                        tp_text *text);

#endif
