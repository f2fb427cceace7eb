/* `tupelo fuzz types`: the laws on generated types, and another program's answers about them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../fuzz.h"
#include "fuzzer.h"

/* A universe only grows, so each batch of cases gets a new one. */
enum { BATCH = 2000 };

/* How long a peer may take to shrink a finding, even past the deadline. */
enum { SHRINK_SECONDS = 10 };

typedef enum question { FACTS, COMPARE, ABI, QUESTIONS } question;

enum { MAX_COLUMNS = 7 };

static const struct {
    const char *verb;
    size_t type_count;
    const char *columns[MAX_COLUMNS + 1];
} questions[QUESTIONS] = {
    {"facts", 1, {"string", "link", "size", "align", "ptrdata", "mask", "comparable"}},
    {"compare", 2, {"order"}},
    {"abi", TP_CASE_TYPES, {"parameters", "results", "frame size", "spill size"}},
};

/* The first column in which a peer's row differs from ours. */
typedef struct difference {
    const char *column;
    char *input, *ours, *theirs;
} difference;

typedef struct fuzzer {
    const char *arch, *against;
    tp_context *ctx;
    tp_type_generator *generator;
    const tp_type_operations *operations; /* a planted bug, or NULL */
    bool plants_answers;
    const char *law;

    char *declarations, *scripts[QUESTIONS]; /* a NULL script is not asked */
    tp_peer peers[QUESTIONS];
    question asked;
    double deadline;
    size_t answered; /* of the last request */
    difference difference;

    uint64_t kinds[TP_KIND_COUNT], rules[TP_ORDER_RULE_COUNT], columns[QUESTIONS][MAX_COLUMNS];
} fuzzer;

static void print_source(const fuzzer *f, FILE *to, const char *before, const tp_type *type) {
    char *text = tp_type_generator_source(f->generator, type);
    fprintf(to, "%s%s", before, text ? text : "");
    tp_release(f->ctx, text);
}

/* Writes a line of input, and the columns that should follow it in the answer. */
static void pose(const fuzzer *f, const tp_type_group *group, FILE *input, FILE *expected) {
    const tp_type *types[TP_CASE_TYPES];
    size_t count = 0;
    for (size_t i = 0; i < TP_CASE_TYPES; i++)
        if (tp_type_kind(types[count] = group->types[i]) < TP_MEM || f->asked != ABI)
            count++;
    const tp_type *type =
        f->asked == ABI ? tp_type_func(f->ctx, types, count, types, count > 1, false) : types[0];
    print_source(f, input, "", type);
    if (f->asked == COMPARE) {
        print_source(f, input, "\t", types[1]);
        fprintf(expected, "\t%d", tp_type_compare(type, types[1]));
    } else if (f->asked == ABI) {
        tp_print_places(f->ctx, expected, type, TP_GO_LATEST_RELEASE);
    } else {
        tp_print_facts(f->ctx, expected, type);
    }
    fputc('\n', input);
    fputc('\n', expected);
}

static void free_difference(difference *d) {
    free(d->input), free(d->ours), free(d->theirs);
}

static bool record_difference(fuzzer *f, const char *column, const char *input, const char *ours,
                              const char *theirs) {
    free_difference(&f->difference);
    f->difference = (difference){column, strdup(input), strdup(ours), strdup(theirs)};
    return true;
}

/* A peer leaves out a column by printing `?`, or by ending its row. It may add columns. */
static bool rows_differ(fuzzer *f, const char *input, char *ours, char *theirs) {
    size_t length = strlen(input);
    theirs[strcspn(theirs, "\r")] = '\0';
    if (strncmp(input, theirs, length) != 0 || !strchr("\t", theirs[length]))
        return record_difference(f, "input", input, input, theirs);
    theirs = theirs[length] ? theirs + length + 1 : NULL;
    ours += *ours == '\t';
    for (size_t i = 0; ours && theirs && questions[f->asked].columns[i]; i++) {
        const char *expected = strsep(&ours, "\t"), *actual = strsep(&theirs, "\t");
        if (!strcmp(actual, "?"))
            continue;
        expected = f->plants_answers && strstr(input, "chan") ? "(planted)" : expected;
        f->columns[f->asked][i]++;
        if (strcmp(expected, actual) != 0)
            return record_difference(f, questions[f->asked].columns[i], input, expected, actual);
    }
    return false;
}

static size_t find_disagreement(void *state, const tp_type_group *groups, size_t count) {
    fuzzer *f = state;
    char *inputs = NULL, *rows = NULL;
    size_t inputs_size, rows_size;
    FILE *input = open_memstream(&inputs, &inputs_size),
         *expected = open_memstream(&rows, &rows_size);
    for (size_t i = 0; input && expected && i < count; i++)
        pose(f, &groups[i], input, expected);
    bool is_posed = input && !fclose(input);
    is_posed &= expected && !fclose(expected);
    tp_peer *peer = &f->peers[f->asked];
    f->answered = is_posed ? tp_peer_ask(peer, inputs, count, f->deadline) : 0;
    size_t found = 0;
    for (char *line = inputs, *ours = rows, *theirs = peer->answers;
         found < f->answered &&
         !rows_differ(f, strsep(&line, "\n"), strsep(&ours, "\n"), strsep(&theirs, "\n"));)
        found++;
    free(inputs), free(rows);
    return found < f->answered ? found : count;
}

static size_t find_broken_law(void *state, const tp_type_group *groups, size_t count) {
    const fuzzer *f = state;
    size_t found = 0;
    while (found < count &&
           tp_type_check_laws(f->generator, f->operations, groups[found].types) != f->law)
        found++;
    return found;
}

static int report_finding(fuzzer *f, tp_type_group group, uint64_t seed) {
    tp_progress("shrinking a finding");
    f->deadline = tp_seconds_now() + SHRINK_SECONDS;
    tp_shrink_group(f->ctx, f->generator, &group,
                    f->law ? TP_CASE_TYPES : questions[f->asked].type_count,
                    f->law ? find_broken_law : find_disagreement, f);
    tp_progress(NULL);
    const difference *d = &f->difference;
    if (f->law) {
        printf("broken law: %s\n", f->law);
        for (size_t i = 0; i < TP_CASE_TYPES; i++)
            printf("  %s\n", tp_type_format(f->ctx, group.types[i], TP_STYLE_EXACT, NULL));
    } else if (d->input && d->ours && d->theirs) {
        printf("the answers to %s differ in the column `%s`\n  input:  %s\n  ours:   %s\n  theirs: "
               "%s\n",
               questions[f->asked].verb, d->column, d->input, d->ours, d->theirs);
    }
    printf("to repeat: tupelo fuzz types --arch %s --seed %" PRIu64 " --cases 1%s%s\n", f->arch,
           seed, f->operations || f->plants_answers ? " --plant" : "",
           f->against ? " --against ..." : "");
    return TP_EXIT_FAILED;
}

static uint64_t count_compared_columns(const fuzzer *f, question asked) {
    uint64_t total = 0;
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        total += f->columns[asked][i];
    return total;
}

static int ask_peers(fuzzer *f, tp_fuzz_plan *plan, const tp_type_group *groups, size_t count) {
    uint64_t seed = plan->seed + plan->done - count;
    size_t least_answered = count;
    for (f->asked = FACTS; f->asked < QUESTIONS; f->asked++) {
        if (!f->scripts[f->asked])
            continue;
        tp_progress("asking the peer");
        size_t found = find_disagreement(f, groups, count);
        if (found < count)
            return report_finding(f, groups[found], seed + found);
        bool is_late = tp_seconds_now() >= f->deadline;
        if (!is_late && f->answered < count)
            return tp_fail("'%s' did not answer every line of %s", f->against,
                           questions[f->asked].verb);
        least_answered = f->answered < least_answered ? f->answered : least_answered;
    }
    plan->done -= count - least_answered;
    return plan->done ? TP_EXIT_DONE : tp_fail("'%s' did not answer within --seconds", f->against);
}

static int run_batch(fuzzer *f, tp_fuzz_plan *plan, tp_type_group *groups, size_t count) {
    uint64_t seed = plan->seed + plan->done - count;
    for (size_t i = 0; i < count; i++) {
        tp_type_case trial = tp_type_case_of_seed(seed + i);
        const tp_type **types = groups[i].types;
        for (size_t t = 0; t < TP_CASE_TYPES; t++) {
            if (!(types[t] = tp_type_generate(f->generator, trial.choices[t], TP_CASE_CHOICES)))
                return tp_fail("out of memory");
            f->kinds[tp_type_kind(types[t])]++;
        }
        f->rules[tp_find_deciding_rule(types[0], types[1])]++;
        if ((f->law = tp_type_check_laws(f->generator, f->operations, types)))
            return report_finding(f, groups[i], seed + i);
    }
    int status = f->against ? ask_peers(f, plan, groups, count) : TP_EXIT_DONE;
    return status ? status : tp_report_status(f->ctx, tp_context_status(f->ctx));
}

static bool names_verb(const char *command, question which) {
    const char *verb = questions[which].verb;
    size_t length = strlen(verb);
    for (const char *at = command; (at = strchr(at, ' ')); at++)
        if (!strncmp(at + 1, verb, length) && (!at[1 + length] || at[1 + length] == ' '))
            return true;
    return false;
}

/* The command is the user's own shell text; what is added to it is passed as arguments. */
static bool prepare_peers(fuzzer *f) {
    char *text = tp_type_generator_source(f->generator, NULL);
    f->declarations = text ? strdup(text) : NULL;
    tp_release(f->ctx, text);
    bool has_verb = names_verb(f->against, FACTS) || names_verb(f->against, COMPARE) ||
                    names_verb(f->against, ABI);
    for (question q = FACTS; q < QUESTIONS; q++) {
        char *script = NULL;
        if ((!has_verb || names_verb(f->against, q)) &&
            asprintf(&script, "%s %s%s -arch \"$1\" -decls /dev/fd/3", f->against,
                     has_verb ? "" : questions[q].verb, q == COMPARE ? " -canonical" : "") < 0)
            return false;
        f->peers[q] = (tp_peer){f->scripts[q] = script, f->arch, .declarations = f->declarations};
    }
    return f->declarations;
}

static void print_counts(const char *title, const char *const *names, const uint64_t *counts,
                         size_t count) {
    printf("%s:", title);
    for (size_t i = 0; i < count && names[i]; i++)
        printf("%s %s %" PRIu64, i ? "," : "", names[i], counts[i]);
    putchar('\n');
}

static int report_coverage(const fuzzer *f) {
    static const char *const kinds[TP_KIND_COUNT] = {
        "int8",    "uint8", "int16",     "uint16",  "int32",          "uint32",     "int64",
        "uint64",  "int",   "uint",      "uintptr", "complex64",      "complex128", "float32",
        "float64", "bool",  "pointer",   "func",    "slice",          "array",      "struct",
        "chan",    "map",   "interface", "string",  "unsafe.Pointer", "float16",    "bfloat16",
        "mem",     "void",  "flags",     "int128",  "invalid",        "tuple",      "results"};
    uint64_t compared = 0;
    print_counts("kinds", kinds, f->kinds, TP_KIND_COUNT);
    print_counts("comparisons decided by", tp_order_rule_names, f->rules, TP_ORDER_RULE_COUNT);
    for (question q = FACTS; q < QUESTIONS; q++) {
        if (f->scripts[q])
            print_counts(questions[q].verb, questions[q].columns, f->columns[q], MAX_COLUMNS);
        compared += count_compared_columns(f, q);
    }
    return f->against && !compared ? tp_fail("'%s' answered no column", f->against) : TP_EXIT_DONE;
}

static int run_fuzzer(fuzzer *f, const tp_invocation *call, tp_fuzz_plan *plan) {
    tp_type_group *groups = calloc(BATCH, sizeof *groups);
    int status = groups ? TP_EXIT_DONE : tp_fail("out of memory");
    f->deadline = plan->deadline;
    for (size_t count; !status && (count = tp_fuzz_next(plan, BATCH));) {
        tp_progress("checking the laws");
        tp_universe *universe = tp_open_universe(call);
        f->ctx = universe ? tp_context_new(&(tp_context_options){.universe = universe}) : NULL;
        f->generator = f->ctx ? tp_type_generator_new(f->ctx, f->against) : NULL;
        f->arch = universe ? tp_universe_arch(universe)->name : NULL;
        bool is_ready = f->generator && (!f->against || f->declarations || prepare_peers(f));
        status = is_ready   ? run_batch(f, plan, groups, count)
                 : universe ? tp_fail("out of memory")
                            : TP_EXIT_FAILED;
        tp_context_free(f->ctx);
        tp_universe_free(universe);
    }
    tp_progress(NULL);
    status = status ? status : report_coverage(f);
    for (question q = FACTS; q < QUESTIONS; q++) {
        tp_peer_close(&f->peers[q]);
        free(f->scripts[q]);
    }
    free_difference(&f->difference);
    free(f->declarations), free(groups);
    return status;
}

int tp_fuzz_types(const tp_invocation *call, tp_fuzz_plan *plan) {
    const char *against = tp_option_text(call, "--against", NULL);
    bool plants = tp_option_given(call, "--plant");
    if (plants && against)
        puts("planted: our answers are wrong for every type that has a channel");
    if (!plants || against)
        return run_fuzzer(&(fuzzer){.against = against, .plants_answers = plants}, call, plan);
    int status = TP_EXIT_DONE;
    for (const tp_planted_bug *bug = tp_planted_bugs; bug->description; bug++) {
        plan->done = 0;
        printf("%splanted: %s\n", bug == tp_planted_bugs ? "" : "\n", bug->description);
        status |= run_fuzzer(&(fuzzer){.operations = &bug->operations}, call, plan);
    }
    return status;
}
