/* `tupelo fuzz`: picks a fuzzer, and decides how long it runs. */
#include "fuzz.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *name;
    int (*run)(const tp_invocation *call, tp_fuzz_plan *plan);
} fuzzers[] = {
    {"types", tp_fuzz_types},
    {"ssa", tp_fuzz_ssa},
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

size_t tp_fuzz_next(tp_fuzz_plan *plan, size_t wanted) {
    size_t count = plan->done && now() >= plan->deadline ? 0
                   : plan->most - plan->done < wanted    ? plan->most - plan->done
                                                         : wanted;
    plan->done += count;
    return count;
}

static int run_fuzz(const tp_invocation *call) {
    int64_t seed = (int64_t)time(NULL) << 20, most = INT64_MAX;
    double seconds = tp_option_given(call, "--cases") ? INFINITY : 10;
    if (!tp_option_integer(call, "--seed", 0, INT64_MAX, &seed) ||
        !tp_option_integer(call, "--cases", 1, INT64_MAX, &most) ||
        !tp_option_seconds(call, "--seconds", &seconds))
        return TP_EXIT_FAILED;
    for (size_t i = 0; call->word_count == 1 && i < sizeof fuzzers / sizeof *fuzzers; i++) {
        if (strcmp(fuzzers[i].name, call->words[0]) != 0)
            continue;
        tp_fuzz_plan plan = {(uint64_t)seed, 0, (uint64_t)most, now() + seconds};
        int status = fuzzers[i].run(call, &plan);
        if (status == TP_EXIT_DONE)
            printf("%" PRIu64 " cases from seed %" PRId64 ", and no finding\n", plan.done, seed);
        return status;
    }
    return tp_usage_error(call, "say what to fuzz");
}

static const tp_option options[] = {
    {"--seed", "N", "the first case (default: from the clock)"},
    {"--seconds", "S", "how long to run (default: 10)"},
    {"--cases", "N", "stop after so many cases"},
    {"--arch", "NAME", "types: the target, as in GOARCH"},
    {"--against", "COMMAND",
     "types: also compare with a program that answers as bench/go-oracle does"},
    {"--device", "NAME", "ssa: cpu (default), or interp to leave the back end out"},
    {"--compiled-only", NULL, "ssa: compare only compiled code with the interpreter"},
    {"--plant", NULL, "add known bugs, to see them caught and shrunk"},
    {"-o", "FILE", "ssa: where a finding goes (default: finding.ssa)"},
    {},
};

const tp_command tp_fuzz_command = {"fuzz",
                                    "types | ssa",
                                    "Look for generated inputs that break a law, and shrink them",
                                    "tupelo fuzz types --seed 1 --seconds 5\n"
                                    "tupelo fuzz types --arch 386 --against build/go-oracle\n"
                                    "tupelo fuzz ssa --seconds 60\n",
                                    {options},
                                    run_fuzz};
