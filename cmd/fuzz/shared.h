/* What the libFuzzer targets share. Each aborts on a finding. */
#ifndef TP_FUZZ_SHARED_H
#define TP_FUZZ_SHARED_H

#include <tupelo/ssa.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Huge shapes end in TP_ERR_MEMORY in this context, as they would on a small machine. */
tp_context *tp_fuzz_context(void);

/* Running out of memory or past a limit, and what is not supported, are no findings. Says whether
 * the status is TP_OK. */
bool tp_fuzz_expect_valid(tp_context *ctx, tp_status status);

/* The module must be valid, and stay so after each pass. False if that could not be seen. */
bool tp_fuzz_optimize(tp_module *module);

/* Imports StableHLO text, bytecode or a JAX export, and optimises it as tp_fuzz_optimize does.
 * Returns its entry, or NULL if the input is refused. */
tp_func *tp_fuzz_import_stablehlo(tp_context *ctx, const uint8_t *data, size_t size);

/* Takes a function to C and to the interpreter's code, and then lowers it in place. */
void tp_fuzz_lower(tp_func *entry);

/* Puts `text` in the place of `length` bytes if there is room, and gives the new size. */
size_t tp_fuzz_replace(uint8_t *data, size_t size, size_t room, size_t at, size_t length,
                       const char *text, size_t text_length);

/* Changed bytes seldom leave a valid program. A word or a line from elsewhere in it often does.
 * `word`, unless it is NULL, is put in the place of one that starts with a letter of its case. */
size_t tp_fuzz_mutate_text(uint8_t *data, size_t size, size_t room, unsigned seed,
                           const char *word);

#endif
