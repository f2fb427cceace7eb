/* `tupelo fuzz ssa`: batches of generated programs, a report of what they reached, and findings. */
#include "../fuzz.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include <tupelo/pass.h>
#include <tupelo/walk.h>

#include "trial.h"

static void report_reach(const char *what, const uint64_t *counts, const char *const *names,
                         size_t count) {
    size_t reached = 0;
    for (size_t i = 0; i < count; i++)
        reached += counts[i] != 0;
    printf("reached %zu of %zu %s%s", reached, count, what, reached < count ? "; not" : "");
    for (size_t i = 0; i < count; i++)
        if (!counts[i])
            printf(" %s", names[i]);
    printf("\n");
}

static void report_coverage(const tp_trial *trial) {
    const char *names[TP_OP_COUNT];
    size_t count = 0;
    for (tp_op op = TP_OP_INVALID + 1; op < TP_OP_CUSTOM; op++)
        names[count++] = tp_op_name(op);
    report_reach("ops", trial->op_counts + 1, names, count);
    if (trial->only_compiles)
        return;
    for (count = 0; count < TP_OP_COUNT && tp_rule_at(count).name; count++)
        names[count] = tp_rule_at(count).name;
    report_reach("rewrite rules", trial->rule_counts, names, count);
}

static const char *stage_of(const tp_trial *trial) {
    return *trial->stage ? trial->stage : "the program as built";
}

static int report_finding(tp_trial *trial, const char *path) {
    printf("seed %" PRIu64 " fails in %s: %s\n", trial->seed, stage_of(trial), trial->fault);
    tp_context *ctx = tp_context_new(NULL);
    tp_trial first = *trial;
    char *text = ctx && *trial->stage ? tp_trial_program(ctx, trial->seed) : NULL;
    if (text && !tp_trial_apart(trial, text, 1))
        text = tp_trial_shrink(ctx, trial, text);
    else
        *trial = first; /* it takes folding, or the rest of its batch */
    FILE *file = text ? fopen(path, "w") : NULL;
    if (file)
        fprintf(file, "// Fails in %s: %.*s\n%s", stage_of(trial), (int)strcspn(trial->fault, "\n"),
                trial->fault, text);
    if (file && !fclose(file))
        printf("the program is in %s\n", path);
    else if (text)
        tp_fail("cannot write %s", path);
    tp_context_free(ctx);
    return TP_EXIT_FAILED;
}

int tp_fuzz_ssa(const tp_invocation *call, tp_fuzz_plan *plan) {
    static const char *const devices[] = {"cpu", "interp", NULL};
    int device = 0;
    if (!tp_option_choice(call, "--device", devices, &device))
        return TP_EXIT_FAILED;
    bool only_compiles = tp_option_given(call, "--compiled-only");
    if (only_compiles && (device || tp_option_given(call, "--plant")))
        return tp_usage_error(call, "--compiled-only excludes --device interp and --plant");
    tp_trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        return tp_fail("out of memory");
    trial->compiles = !device;
    trial->only_compiles = only_compiles;
    trial->plants = tp_option_given(call, "--plant");
    bool agrees = true;
    for (size_t count = 1; agrees && count;) {
        trial->seed = plan->seed + plan->done;
        count = tp_fuzz_next(plan, TP_TRIAL_BATCH - trial->seed % TP_TRIAL_BATCH);
        agrees = !count || tp_trial_apart(trial, NULL, count);
    }
    if (agrees)
        report_coverage(trial);
    int status =
        agrees ? TP_EXIT_DONE : report_finding(trial, tp_option_text(call, "-o", "finding.ssa"));
    munmap(trial, sizeof *trial);
    return status;
}
