/* The comparisons: a program as it was built, against its text read back, itself built with
 * folding, itself after each pass, its compiled code, and itself with donated arguments. */
#include "trial.h"
#include "edits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tupelo/lower.h>
#include <tupelo/pass.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

enum { SECONDS_FOR_A_BATCH = 300, SECONDS_FOR_A_TEXT = 20 };

const char *tp_trial_entry_name(uint64_t seed, char room[32]) {
    snprintf(room, 32, "p%" PRIu64, seed);
    return room;
}

static bool has_arrays(uint64_t seed) {
    return seed / TP_TRIAL_BATCH % 8 == 7;
}

static bool compiles_as_is(uint64_t seed) {
    return seed / TP_TRIAL_BATCH % 4 == 2;
}

static tp_func *generate(tp_context *ctx, uint64_t seed, bool folds) {
    char name[32];
    return tp_generate(tp_module_new(ctx), tp_trial_entry_name(seed, name), seed, folds,
                       has_arrays(seed));
}

char *tp_trial_program(tp_context *ctx, uint64_t seed) {
    tp_func *entry = generate(ctx, seed, false);
    return entry ? tp_module_print(tp_func_module(entry), NULL) : NULL;
}

static void begin(tp_trial *trial, const char *stage) {
    snprintf(trial->stage, sizeof trial->stage, "%s", stage);
}

static bool fail(tp_trial *trial, const char *fault) {
    snprintf(trial->fault, sizeof trial->fault, "%s", fault);
    return false;
}

/* `which` is for an entry that chooses among several programs, and NULL for any other. */
static void observe(tp_context *ctx, tp_executable *executable, uint64_t seed,
                    const uint64_t *which, tp_behavior *seen) {
    memset(seen, 0, sizeof *seen);
    for (int run = 0; run < TP_TRIAL_RUNS; run++) {
        uint64_t inputs[TP_FUZZ_INPUTS];
        for (int i = 0; i < TP_FUZZ_INPUTS; i++)
            inputs[i] = tp_fuzz_bits(&seed);
        memcpy(seen->outputs[run], inputs, TP_GEN_AREA_BYTES);
        const void *in = inputs, *out = seen->outputs[run];
        if (tp_launch(executable, (const void *[]){&in, &out, which}, NULL) != TP_OK)
            snprintf(seen->failures[run], sizeof seen->failures[run], "%s",
                     tp_diagnostic_at(ctx, 0).message);
        tp_diagnostics_clear(ctx);
    }
}

static bool agree(tp_trial *trial, const tp_behavior *wanted, const tp_behavior *seen) {
    for (int run = 0; run < TP_TRIAL_RUNS; run++) {
        if (strcmp(wanted->failures[run], seen->failures[run]) != 0) {
            snprintf(trial->fault, sizeof trial->fault, "run %d ends with \"%s\", not \"%s\"", run,
                     seen->failures[run], wanted->failures[run]);
            return false;
        }
        for (int i = 0; i < TP_FUZZ_OUTPUTS; i++) {
            if (wanted->outputs[run][i] == seen->outputs[run][i])
                continue;
            snprintf(trial->fault, sizeof trial->fault,
                     "in run %d, out[%d] is %#" PRIx64 ", not %#" PRIx64, run, i,
                     seen->outputs[run][i], wanted->outputs[run][i]);
            return false;
        }
    }
    return true;
}

static tp_executable *compile(tp_trial *trial, tp_context *ctx, tp_func *entry,
                              tp_device_kind device) {
    tp_compile_options options = {
        .device = device,
        .threads = 1,
        .no_cache = true,
        .no_optimize = device == TP_DEVICE_INTERP || compiles_as_is(trial->seed),
        .timeout_seconds = *trial->stage || !trial->is_shrinking ? 0 : 0.2,
        .stack_limit = 1 << 20,
        .verify_code = true};
    tp_executable *executable;
    if (tp_compile(entry, &options, &executable) != TP_OK)
        fail(trial, tp_diagnostics_text(ctx));
    return executable;
}

static bool run(tp_trial *trial, tp_context *ctx, tp_func *entry, tp_device_kind device,
                tp_behavior *seen) {
    tp_executable *executable = compile(trial, ctx, entry, device);
    if (executable)
        observe(ctx, executable, trial->seed, NULL, seen);
    tp_executable_free(executable);
    return executable;
}

typedef struct comparison {
    tp_trial *trial;
    tp_context *ctx;
    tp_func *entry;
    tp_behavior wanted;
} comparison;

static bool matches(comparison *c, tp_func *entry, tp_device_kind device) {
    tp_behavior seen;
    return run(c->trial, c->ctx, entry, device, &seen) && agree(c->trial, &c->wanted, &seen);
}

static void count_ops(tp_trial *trial, const tp_module *module) {
    for (size_t i = 0; i < tp_module_func_count(module); i++) {
        const tp_func *fn = tp_module_func_at(module, i);
        for (uint32_t id = 1; id < tp_func_value_limit(fn); id++)
            trial->op_counts[tp_value_get(fn, (tp_value){id}).op]++;
    }
    for (size_t i = 0; tp_rule_at(i).name; i++)
        trial->rule_counts[i] += tp_rule_count(module, i);
}

/* Signed x / 2 => x >> 1, which rounds the wrong way for a negative odd x. */
static tp_status plant(void *state, tp_func *fn) {
    (void)state;
    for (tp_value value = {1}; value.id < tp_func_value_limit(fn); value.id++) {
        tp_value_info info = tp_value_get(fn, value);
        tp_value_info divisor = info.op == TP_OP_DIV ? tp_value_get(fn, info.args[1]) : info;
        if (info.op != TP_OP_DIV || divisor.op != TP_OP_CONST || divisor.aux.number != 2 ||
            tp_type_kind(info.type) > TP_UINTPTR)
            continue;
        tp_value one =
            tp_value_insert(fn, info.block, value, TP_OP_CONST, info.type, NULL, 0, (tp_aux){1});
        tp_value_reset(fn, value, TP_OP_SHR, (tp_value[]){info.args[0], one}, 2, (tp_aux){});
    }
    return TP_OK;
}

static tp_status after_pass(void *state, const char *pass, bool changed, double seconds) {
    (void)seconds;
    comparison *c = state;
    begin(c->trial, pass);
    bool agrees = !changed || matches(c, c->entry, TP_DEVICE_INTERP);
    if (agrees)
        begin(c->trial, "the passes");
    return agrees ? TP_OK : TP_ERR_INPUT;
}

static tp_func *parse(tp_module *module, uint64_t seed, const char *text) {
    char name[32];
    return text && tp_module_parse(module, "program.ssa", text, strlen(text)) == TP_OK
               ? tp_module_find(module, tp_trial_entry_name(seed, name))
               : NULL;
}

static bool reads_back(comparison *c, const tp_module *module) {
    begin(c->trial, "printing and parsing");
    const char *text = tp_module_print(module, NULL);
    tp_func *entry = parse(tp_module_new(c->ctx), c->trial->seed, text);
    if (!entry)
        return fail(c->trial, tp_diagnostics_text(c->ctx));
    return !strcmp(text, tp_module_print(tp_func_module(entry), NULL))
               ? matches(c, entry, TP_DEVICE_INTERP)
               : fail(c->trial, "the text has changed");
}

/* Leaves the entry optimised. */
static bool survives_passes(comparison *c) {
    tp_module *module = tp_func_module(c->entry);
    uint64_t edit_seed = c->trial->seed;
    tp_user_pass extra = c->trial->plants
                             ? (tp_user_pass){"planted", "sccp", plant, NULL}
                             : (tp_user_pass){"edits", "inline", tp_fuzz_edit, &edit_seed};
    tp_optimize_options options = {.user_passes = &extra,
                                   .user_pass_count = c->trial->plants || edit_seed % 4 == 1,
                                   .observe = after_pass,
                                   .observe_state = c};
    count_ops(c->trial, module);
    if (!reads_back(c, module))
        return false;
    begin(c->trial, "the passes");
    if (tp_optimize(module, &options) != TP_OK)
        return *c->trial->fault ? false : fail(c->trial, tp_diagnostics_text(c->ctx));
    count_ops(c->trial, module);
    return reads_back(c, module);
}

typedef uint64_t matrices[TP_FUZZ_UPDATED][TP_FUZZ_MATRIX_WORDS];

/* `donates` puts each donated argument in the buffer of its result. */
static bool update(comparison *c, tp_func *fn, tp_device_kind device, bool donates, matrices out) {
    tp_signature signature = tp_func_signature(fn);
    tp_layout layout;
    tp_type_layout(c->ctx, signature.params[0].type, &layout);
    matrices in;
    const void *args[TP_FUZZ_UPDATED];
    void *results[TP_FUZZ_UPDATED];
    uint64_t seed = c->trial->seed;
    memset(out, 0, sizeof in);
    for (size_t i = 0; i < TP_FUZZ_UPDATED; i++) {
        for (size_t k = 0; k < TP_FUZZ_MATRIX_WORDS; k++)
            in[i][k] = tp_fuzz_random(&seed);
        uint32_t to = donates ? signature.params[i].donated_to : 0;
        args[i] = to ? memcpy(out[to - 1], in[i], (size_t)layout.size) : in[i];
        results[i] = out[i];
    }
    tp_executable *executable = compile(c->trial, c->ctx, fn, device);
    return executable && (tp_launch(executable, args, results) == TP_OK ||
                          fail(c->trial, tp_diagnostics_text(c->ctx)));
}

/* Buffers are planned by lowering, so the interpreter shows a fault in that without a C compiler.
 */
static bool survives_donation(comparison *c) {
    char name[64];
    snprintf(name, sizeof name, "%s.update", tp_func_name(c->entry));
    const tp_module *module = tp_func_module(c->entry);
    tp_func *fn = tp_module_find(module, name);
    if (!fn)
        return true;
    begin(c->trial, "donating arguments");
    matrices wanted, seen;
    tp_module *copy = tp_module_new(c->ctx);
    if (!update(c, fn, TP_DEVICE_INTERP, false, wanted) ||
        !parse(copy, c->trial->seed, tp_module_print(module, NULL)))
        return false;
    fn = tp_module_find(copy, name);
    tp_lower_options options = {.vector_bytes = 16u << c->trial->seed % 3};
    if (tp_form_launches(fn, &options) != TP_OK || tp_lower(fn, &options) != TP_OK)
        return fail(c->trial, tp_diagnostics_text(c->ctx));
    bool compiles = c->trial->compiles && c->trial->seed % 8 == 0;
    return update(c, fn, compiles ? TP_DEVICE_CPU : TP_DEVICE_INTERP, true, seen) &&
           (!memcmp(wanted, seen, sizeof seen) || fail(c->trial, "the results differ"));
}

static bool start(comparison *c, tp_func *entry) {
    c->entry = entry;
    begin(c->trial, "");
    if (!entry)
        return fail(c->trial, tp_diagnostics_text(c->ctx));
    if (!run(c->trial, c->ctx, entry, TP_DEVICE_INTERP, &c->wanted))
        return false;
    for (int i = 0; i < TP_TRIAL_RUNS; i++)
        if (strstr(c->wanted.failures[i], "cancelled"))
            return fail(c->trial, "it does not end");
    return true;
}

static void free_context(tp_context **ctx) {
    tp_context_free(*ctx);
}

#define CONTEXT(name) \
    __attribute__((cleanup(free_context))) tp_context *name = tp_context_new(NULL) // NOLINT

bool tp_trial_text(tp_trial *trial, const char *text) {
    CONTEXT(ctx);
    comparison c = {.trial = trial, .ctx = ctx};
    if (!start(&c, parse(tp_module_new(ctx), trial->seed, text)))
        return false;
    begin(trial, "compiled code");
    return (!trial->compiles || matches(&c, c.entry, TP_DEVICE_CPU)) && survives_passes(&c) &&
           survives_donation(&c);
}

/* Adds the program to the batch's module, and gives what it should do. */
static bool try_seed(tp_trial *trial, tp_module *batch, tp_behavior *wanted) {
    CONTEXT(ctx);
    comparison c = {.trial = trial, .ctx = ctx};
    if (!start(&c, generate(ctx, trial->seed, false)))
        return false;
    *wanted = c.wanted;
    if (trial->compiles)
        parse(batch, trial->seed, tp_module_print(tp_func_module(c.entry), NULL));
    if (!survives_passes(&c) || !survives_donation(&c))
        return false;
    begin(trial, "building with folding");
    tp_func *folded = generate(ctx, trial->seed, true);
    if (!folded)
        return fail(trial, tp_diagnostics_text(ctx));
    count_ops(trial, tp_func_module(folded));
    return matches(&c, folded, TP_DEVICE_INTERP);
}

/* func(in, out, which) calls the program of seed `which`. */
static tp_func *add_chooser(tp_module *batch, uint64_t first, size_t count) {
    char name[32];
    const tp_func *any = tp_module_find(batch, tp_trial_entry_name(first, name));
    if (!any)
        return NULL;
    const tp_param *given = tp_func_signature(any).params;
    tp_param params[] = {
        given[0], given[1], {.type = tp_type_basic(tp_module_context(batch), TP_UINT64)}};
    tp_func *chooser = tp_func_new(batch, "choose", (tp_signature){params, 3, NULL, 0});
    tp_builder *b = tp_builder_new(chooser);
    for (uint64_t seed = first; seed < first + count; seed++) {
        tp_func *program = tp_module_find(batch, tp_trial_entry_name(seed, name));
        tp_func_set_inlining(program, TP_INLINE_NEVER);
        tp_block chosen = tp_builder_new_block(b), next = tp_builder_new_block(b);
        tp_value number = tp_build_int(b, params[2].type, (int64_t)seed);
        tp_build_branch(b, tp_build_binary(b, TP_OP_EQ, tp_build_arg(b, 2), number), chosen, next);
        tp_builder_enter(b, chosen);
        tp_build_call(b, program, (tp_value[]){tp_build_arg(b, 0), tp_build_arg(b, 1)}, 2);
        tp_build_return(b, NULL, 0);
        tp_builder_enter(b, next);
    }
    tp_build_return(b, NULL, 0);
    return tp_builder_finish(b) == TP_OK ? chooser : NULL;
}

/* Generates the programs straight into the batch's module, and interprets them together. */
static bool interpret_batch(tp_trial *trial, tp_module *batch, size_t count,
                            tp_behavior *expected) {
    tp_context *ctx = tp_module_context(batch);
    uint64_t first = trial->seed;
    char name[32];
    begin(trial, "");
    for (uint64_t seed = first; seed < first + count; seed++)
        if (!tp_generate(batch, tp_trial_entry_name(seed, name), seed, false, has_arrays(seed)))
            return fail(trial, tp_diagnostics_text(ctx));
    count_ops(trial, batch);
    tp_executable *executable =
        compile(trial, ctx, add_chooser(batch, first, count), TP_DEVICE_INTERP);
    for (; executable && trial->seed < first + count; trial->seed++)
        observe(ctx, executable, trial->seed, &trial->seed, &expected[trial->seed - first]);
    return executable;
}

bool tp_trial_seeds(tp_trial *trial, size_t count) {
    CONTEXT(ctx);
    tp_module *batch = tp_module_new(ctx);
    tp_behavior wanted[TP_TRIAL_BATCH], seen;
    uint64_t first = trial->seed;
    if (trial->only_compiles && !interpret_batch(trial, batch, count, wanted))
        return false;
    for (; trial->seed < first + count; trial->seed++)
        if (!try_seed(trial, batch, &wanted[trial->seed - first]))
            return false;
    if (!trial->compiles)
        return true;
    trial->seed = first;
    begin(trial, "compiled code");
    tp_func *chooser = tp_module_find(batch, "choose") ?: add_chooser(batch, first, count);
    tp_executable *executable = compile(trial, ctx, chooser, TP_DEVICE_CPU);
    for (; executable && trial->seed < first + count; trial->seed++) {
        observe(ctx, executable, trial->seed, &trial->seed, &seen);
        if (!agree(trial, &wanted[trial->seed - first], &seen))
            return false;
    }
    return executable;
}

bool tp_trial_apart(tp_trial *trial, const char *text, size_t count) {
    *trial->fault = '\0';
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(text ? SECONDS_FOR_A_TEXT : SECONDS_FOR_A_BATCH);
        _exit(!(text ? tp_trial_text(trial, text) : tp_trial_seeds(trial, count)));
    }
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return fail(trial, "no process could be started");
    if (status && !*trial->fault)
        fail(trial, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process failed");
    return !status;
}
