/* Running one generated program in every way, and making one that goes wrong small. */
#ifndef TP_CMD_TRIAL_H
#define TP_CMD_TRIAL_H

#include <tupelo/launch.h>

#include "generate.h"

enum { TP_TRIAL_RUNS = 3, TP_TRIAL_TEXT = 600 };

/* What a program did on each of its inputs. */
typedef struct tp_behavior {
    uint64_t outputs[TP_TRIAL_RUNS][TP_FUZZ_OUTPUTS];
    char failures[TP_TRIAL_RUNS][96];
} tp_behavior;

/* It is shared with the parent process, which reads it even after a crash. */
typedef struct tp_trial {
    uint64_t seed;
    bool plants, compiles;
    bool only_compiles;        /* no pass, text or folding is checked by itself */
    bool is_shrinking;         /* so the program may never end */
    char stage[40];            /* what is being tried; empty for the reference run */
    char fault[TP_TRIAL_TEXT]; /* empty if the stage did not get to say */
    uint64_t op_counts[TP_OP_COUNT], rule_counts[128];
} tp_trial;

const char *tp_trial_entry_name(uint64_t seed, char room[32]);

/* Each seed is built with or without arrays, and compiled with or without the passes. */
enum { TP_TRIAL_BATCH = 64 };

/* The program's text, built with no folding. Give it to tp_release. */
char *tp_trial_program(tp_context *ctx, uint64_t seed);

/* Tries a text with the inputs of the trial's seed. False if something disagrees with the
 * interpreter's run of the text as it is. */
bool tp_trial_text(tp_trial *trial, const char *text);

/* Tries the programs of so many seeds from the trial's, and leaves the seed at one that fails. They
 * are in one batch, which is compiled as a whole. */
bool tp_trial_seeds(tp_trial *trial, size_t count);

/* Runs one of the two above in a process of its own: `text` if it is not NULL. */
bool tp_trial_apart(tp_trial *trial, const char *text, size_t count);

/* The smallest text found that fails at the same stage. Takes over `text`, which is the context's.
 */
char *tp_trial_shrink(tp_context *ctx, tp_trial *trial, char *text);

#endif
