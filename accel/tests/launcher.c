/* Constants, resources and the commit point. */
#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/launcher.h>
#include <tupelo/stablehlo.h>

#include "accel/tests/compare.h"

enum { LENGTH = 999, ACCOUNTS = 3 };

/* A context with one launcher of a function of state.mlir. */
typedef struct client {
    tp_context *ctx;
    tp_launcher *launcher;
    int allocations_left, host_calls_left; /* each fails when it reaches zero */
    bool host_cancels;
} client;

static tp_resource *accounts[ACCOUNTS];

static const tp_operand both_updated[] = {{TP_OPERAND_RESOURCE, 1}, {TP_OPERAND_RESOURCE, 2}};

static void *resize(void *state, void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    if (new_size)
        return --((client *)state)->allocations_left == 0 ? NULL : realloc(block, new_size);
    free(block);
    return NULL;
}

static int32_t host(void *state, const tp_custom_buffer *buffers, int32_t operands, int32_t results,
                    const char *config) {
    (void)results, (void)config;
    client *c = state;
    *(int32_t *)buffers[operands].data = 1;
    bool fails = --c->host_calls_left == 0;
    if (fails && c->host_cancels)
        tp_launcher_cancel(c->launcher);
    return fails && !c->host_cancels;
}

static void open_client(client *c, const char *name, tp_launcher_options options) {
    *c = (client){};
    c->ctx = tp_context_new(&(tp_context_options){.allocator = {resize, c}});
    tp_module *module = tp_module_new(c->ctx);
    tp_load_options loading = {.custom_calls = &(tp_custom_call){"host", host, c},
                               .custom_call_count = 1};
    if (!options.operands) {
        options.operands = both_updated;
        options.operand_count = 2;
    }
    cr_assert(tp_load(module, &(const char *){"testdata/launch/state.mlir"}, 1, &loading) ==
                      TP_OK &&
                  tp_launcher_new(tp_module_find(module, name), &options, &c->launcher) == TP_OK,
              "%s", tp_diagnostics_text(c->ctx));
    tp_module_free(module);
}

static tp_resource *new_account(tp_context *ctx) {
    int32_t initial[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        initial[i] = i;
    tp_resource *account;
    cr_assert_eq(tp_resource_new(ctx, tp_type_array(ctx, tp_type_basic(ctx, TP_INT32), LENGTH),
                                 initial, &account),
                 TP_OK);
    return account;
}

static void start(void) {
    tp_context *owner = tp_context_new(NULL);
    for (int i = 0; i < ACCOUNTS; i++)
        accounts[i] = new_account(owner);
    tp_context_free(owner);
}

static void stop(void) {
    for (int i = 0; i < ACCOUNTS; i++)
        tp_resource_free(accounts[i]);
}

TestSuite(launcher, .init = start, .fini = stop, .timeout = 120);

static tp_status run(const client *c, tp_resource *from, tp_resource *to, int32_t number,
                     int32_t *sum) {
    int32_t unused[LENGTH];
    return tp_launcher_run(c->launcher, (const void *[]){from, to, &number},
                           (void *[]){NULL, unused, sum ? sum : &(int32_t){}});
}

/* Whether it holds 0, 1, 2, ... plus `change`, in that order or reversed. */
static bool holds(tp_resource *account, int32_t change, bool reversed) {
    int32_t value[LENGTH];
    tp_resource_read(account, value);
    for (int i = 0; i < LENGTH; i++)
        if (value[reversed ? LENGTH - 1 - i : i] != i + change)
            return false;
    return true;
}

Test(launcher, resources_follow_their_launches_between_devices) {
    client near, far, failing;
    tp_launcher_options on_gpu = {.compile.device = tp_gpu_for_test()};
    open_client(&near, "move", (tp_launcher_options){});
    open_client(&far, "move", on_gpu);
    open_client(&failing, "checked", on_gpu);
    int32_t sum;
    for (int i = 0; i < 2; i++)
        cr_assert_eq(run(&far, accounts[0], accounts[1], 5, &sum), TP_OK, "%s",
                     tp_diagnostics_text(far.ctx));
    cr_expect_eq(sum, LENGTH * (LENGTH - 1));
    cr_expect_eq(tp_launcher_count(far.launcher).in_place, 4);
    failing.host_calls_left = 2;
    cr_expect_eq(run(&failing, accounts[0], accounts[1], 0, NULL), TP_ERR_PANIC, "%s",
                 tp_diagnostics_text(failing.ctx));
    tp_context_free(far.ctx);
    tp_context_free(failing.ctx);
    cr_expect(holds(accounts[0], -10, false) && holds(accounts[1], 10, false));
    cr_assert_eq(run(&near, accounts[0], accounts[1], 1, NULL), TP_OK);
    cr_expect(holds(accounts[0], -11, true) && holds(accounts[1], 11, false));
    tp_context_free(near.ctx);
}

Test(launcher, a_timeout_stops_an_endless_loop_on_a_gpu) {
    client c;
    open_client(&c, "repeat",
                (tp_launcher_options){.compile = {tp_gpu_for_test(), .timeout_seconds = 0.05}});
    cr_expect_eq(run(&c, accounts[0], accounts[1], -1, NULL), TP_ERR_CANCELLED);
    cr_expect(holds(accounts[0], 0, false) && holds(accounts[1], 0, false));
    tp_context_free(c.ctx);
}

Test(launcher, updates_in_place_what_cannot_fail) {
    client c;
    open_client(&c, "move", (tp_launcher_options){.compile.timeout_seconds = 100});
    cr_assert_eq(run(&c, accounts[0], accounts[1], 5, NULL), TP_OK, "%s",
                 tp_diagnostics_text(c.ctx));
    c.allocations_left = 1;
    cr_assert_eq(run(&c, accounts[1], accounts[2], 2, NULL), TP_OK);
    cr_expect(holds(accounts[0], -5, true) && holds(accounts[1], 3, true) &&
              holds(accounts[2], 2, false));
    tp_launcher_counts counts = tp_launcher_count(c.launcher);
    cr_expect(counts.compiled == 1 && counts.in_place == 4 && !counts.swapped);
    tp_context_free(c.ctx);
}

Test(launcher, keeps_the_latest_constants_compiled) {
    client c;
    tp_operand operands[] = {both_updated[0], both_updated[1], {TP_OPERAND_CONSTANT, 0}};
    open_client(
        &c, "move",
        (tp_launcher_options){.operands = operands, .operand_count = 3, .most_executables = 2});
    const int32_t amounts[] = {1, 20, 1, 300, 1, 20}, compiled[] = {1, 2, 2, 3, 3, 4};
    for (int i = 0; i < 6; i++) {
        cr_assert_eq(run(&c, accounts[0], accounts[1], amounts[i], NULL), TP_OK, "%s",
                     tp_diagnostics_text(c.ctx));
        cr_expect_eq(tp_launcher_count(c.launcher).compiled, (uint64_t)compiled[i]);
    }
    cr_expect(holds(accounts[0], -343, false) && holds(accounts[1], 343, false));
    tp_context_free(c.ctx);
}

Test(launcher, takes_a_resource_twice_only_if_that_has_one_meaning) {
    client c;
    int32_t sum;
    open_client(
        &c, "move",
        (tp_launcher_options){.operands = (tp_operand[]){both_updated[0], {TP_OPERAND_RESOURCE, 0}},
                              .operand_count = 2});
    cr_assert_eq(run(&c, accounts[0], accounts[0], 7, &sum), TP_OK, "%s",
                 tp_diagnostics_text(c.ctx));
    cr_expect(sum == LENGTH * (LENGTH - 1) && holds(accounts[0], -7, true));
    tp_context_free(c.ctx);

    open_client(&c, "move", (tp_launcher_options){});
    tp_resource *scalar;
    cr_assert_eq(tp_resource_new(c.ctx, tp_type_basic(c.ctx, TP_INT32), NULL, &scalar), TP_OK);
    cr_expect_eq(run(&c, accounts[1], accounts[1], 7, NULL), TP_ERR_USAGE);
    cr_expect_eq(run(&c, accounts[1], scalar, 7, NULL), TP_ERR_USAGE);
    cr_expect_eq(tp_launcher_run(c.launcher, (const void *[]){accounts[1], accounts[2], &sum},
                                 (void *[]){NULL, NULL, &sum}),
                 TP_ERR_USAGE);
    cr_expect(holds(accounts[1], 0, false) && holds(accounts[2], 0, false));
    tp_resource_free(scalar);
    tp_context_free(c.ctx);
}

/* Each allocation fails in turn, from compiling to the second buffers; then each call of the host
 * fails, or cancels the launch. */
Test(launcher, a_failure_at_any_step_changes_nothing) {
    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        client c;
        open_client(&c, "checked", (tp_launcher_options){.compile.device = device});
        tp_resource *from = new_account(c.ctx), *to = new_account(c.ctx);
        int failing = 0;
        for (tp_status status = TP_ERR_MEMORY; status != TP_OK;) {
            cr_assert(status == TP_ERR_MEMORY && holds(from, 0, false) && holds(to, 0, false),
                      "allocation %d: %s", failing, tp_diagnostics_text(c.ctx));
            tp_diagnostics_clear(c.ctx);
            c.allocations_left =
                tp_launcher_count(c.launcher).compiled ? 1 + failing++ % 64 : ++failing;
            status = run(&c, from, to, 0, NULL);
            c.allocations_left = 0;
        }
        cr_expect_gt(failing, 10);
        for (int step = 0; step < 4; step++) {
            c.host_calls_left = 1 + step % 2;
            c.host_cancels = step / 2;
            cr_expect_eq(run(&c, from, to, 0, NULL),
                         c.host_cancels ? TP_ERR_CANCELLED : TP_ERR_PANIC);
            cr_expect(holds(from, -2, false) && holds(to, 2, false), "step %d", step);
        }
        cr_expect_eq(run(&c, from, to, 0, NULL), TP_OK);
        cr_expect(holds(from, -4, false) && holds(to, 4, false));
        tp_resource_free(from);
        tp_resource_free(to);
        tp_context_free(c.ctx);
    }
}

static void *run_for_ever(void *c) {
    return (void *)(intptr_t)run(c, accounts[0], accounts[1], -1, NULL);
}

/* The second launcher times out while it runs, or while it waits for the first one's resources. */
Test(launcher, an_endless_loop_is_stopped_and_leaves_no_trace) {
    client endless, limited;
    open_client(&endless, "repeat", (tp_launcher_options){.compile.cancellable = true});
    open_client(&limited, "repeat", (tp_launcher_options){.compile.timeout_seconds = 0.05});
    cr_assert_eq(tp_launcher_prepare(endless.launcher, NULL, NULL), TP_OK);
    cr_expect_eq(run(&limited, accounts[0], accounts[1], -1, NULL), TP_ERR_CANCELLED);
    pthread_t thread;
    void *status;
    pthread_create(&thread, NULL, run_for_ever, &endless);
    for (int i = 0; i < 2; i++)
        cr_expect_eq(run(&limited, accounts[1], accounts[2], -1, NULL), TP_ERR_CANCELLED);
    tp_launcher_cancel(endless.launcher);
    pthread_join(thread, &status);
    cr_expect_eq((intptr_t)status, TP_ERR_CANCELLED);
    cr_expect(holds(accounts[0], 0, false) && holds(accounts[1], 0, false) &&
              holds(accounts[2], 0, false));
    cr_expect_eq(run(&endless, accounts[0], accounts[1], 4, NULL), TP_OK);
    cr_expect(holds(accounts[0], -4, false) && holds(accounts[1], 4, false));
    tp_context_free(endless.ctx);
    tp_context_free(limited.ctx);
}

enum { THREADS = 6, ROUNDS = 400 };

/* Threads name the two resources in both orders, and some update in place and some by swapping. A
 * launch that saw half of another's updates would find the wrong sum. */
static void *move_often(void *number) {
    intptr_t own = (intptr_t)number, wrong = 0;
    client c;
    open_client(&c, own % 3 ? "move" : "repeat",
                (tp_launcher_options){.compile.cancellable = true});
    for (int round = 0; round < ROUNDS; round++) {
        int32_t sum;
        tp_resource *from = accounts[own % 2], *to = accounts[1 - own % 2];
        wrong += run(&c, from, to, own % 3 ? (int32_t)own : 1, &sum) != TP_OK ||
                 sum != LENGTH * (LENGTH - 1);
    }
    tp_context_free(c.ctx);
    return (void *)wrong;
}

Test(launcher, threads_that_share_resources_take_turns) {
    pthread_t threads[THREADS];
    int32_t moved = 0;
    for (intptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, move_often, (void *)i);
        moved += ROUNDS * (i % 3 ? (int32_t)i : 1) * (i % 2 ? -1 : 1);
    }
    for (int i = 0; i < THREADS; i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        cr_expect_null(wrong);
    }
    cr_expect(holds(accounts[0], -moved, false) && holds(accounts[1], moved, false));
}
