/* Threads move amounts between two shared resources, in both directions, while another cancels some
 * of their launches. Each launch takes effect whole or not at all, so the books balance exactly. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <tupelo/launcher.h>
#include <tupelo/stablehlo.h>

enum { THREADS = 8, ROUNDS = 2000, LENGTH = 300 };

static const char transfer[] = "!v = tensor<300xi32>\n"
                               "func.func @main(%from: !v, %to: !v) -> (!v, !v, !v) {\n"
                               "  %one = stablehlo.constant dense<1> : !v\n"
                               "  %0 = stablehlo.subtract %from, %one : !v\n"
                               "  %1 = stablehlo.add %to, %one : !v\n"
                               "  %total = stablehlo.add %from, %to : !v\n"
                               "  return %0, %1, %total : !v, !v, !v\n"
                               "}\n";

typedef struct clerk {
    tp_context *ctx;
    tp_launcher *launcher;
    const void *accounts[2];
    pthread_t thread;
    int moved, faults;
    atomic_bool done;
} clerk;

static void *work(void *state) {
    clerk *c = state;
    for (int round = 0; round < ROUNDS; round++) {
        int32_t total[LENGTH];
        tp_status status = tp_launcher_run(c->launcher, c->accounts, (void *[]){NULL, NULL, total});
        c->moved += status == TP_OK;
        c->faults += status == TP_OK ? total[0] || total[LENGTH - 1] : status != TP_ERR_CANCELLED;
        tp_diagnostics_clear(c->ctx);
    }
    c->done = true;
    return NULL;
}

/* Compiled code updates in place, and interpreted code by swapping. */
static bool hire(clerk *c, tp_device_kind device) {
    tp_operand operands[] = {{TP_OPERAND_RESOURCE, 1}, {TP_OPERAND_RESOURCE, 2}};
    tp_launcher_options options = {
        .compile.device = device, .operands = operands, .operand_count = 2};
    tp_stablehlo *program;
    tp_func *fn;
    c->ctx = tp_context_new(NULL);
    return c->ctx &&
           !tp_stablehlo_parse(c->ctx, "transfer", transfer, strlen(transfer), &program) &&
           !tp_stablehlo_import(program, tp_module_new(c->ctx), NULL, &fn) &&
           !tp_launcher_new(fn, &options, &c->launcher) &&
           !pthread_create(&c->thread, NULL, work, c);
}

int main(void) {
    tp_context *ctx = tp_context_new(NULL);
    const tp_type *type = tp_type_array(ctx, tp_type_basic(ctx, TP_INT32), LENGTH);
    tp_resource *accounts[2];
    if (tp_resource_new(ctx, type, NULL, &accounts[0]) ||
        tp_resource_new(ctx, type, NULL, &accounts[1]))
        return 1;
    static clerk clerks[THREADS];
    for (int i = 0; i < THREADS; i++) {
        clerks[i].accounts[0] = accounts[i % 2];
        clerks[i].accounts[1] = accounts[1 - i % 2];
        if (!hire(&clerks[i], i / 2 % 2 ? TP_DEVICE_INTERP : TP_DEVICE_CPU))
            return 1;
    }
    int expected = 0, faults = 0;
    for (int i = 0; i < THREADS; i++) {
        for (int victim = 0; !clerks[i].done; victim++, usleep(100))
            tp_launcher_cancel(clerks[victim % THREADS].launcher);
        pthread_join(clerks[i].thread, NULL);
        expected += i % 2 ? -clerks[i].moved : clerks[i].moved;
        faults += clerks[i].faults + !clerks[i].moved;
    }
    for (int k = 0; k < 2; k++) {
        int32_t balance[LENGTH];
        tp_resource_read(accounts[k], balance);
        for (int i = 0; i < LENGTH; i++)
            faults += balance[i] != (k ? expected : -expected);
        tp_resource_free(accounts[k]);
    }
    for (int i = 0; i < THREADS; i++)
        tp_context_free(clerks[i].ctx);
    tp_context_free(ctx);
    puts(faults ? "the books do not balance" : "the books balance");
    return faults != 0;
}
