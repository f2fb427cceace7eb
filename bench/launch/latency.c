/* The time of launching a trivial kernel: y = x + 1 on four floats. */
#include <stdio.h>
#include <time.h>

#include <tupelo/builder.h>
#include <tupelo/launcher.h>

enum { BATCHES = 200, CALLS = 20000 };

typedef struct subject {
    tp_executable *executable;
    tp_launcher *launcher;
    const void *operand;
} subject;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static bool report(const char *name, subject s) {
    float result[4];
    void *results[] = {result};
    double best = 1e18;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int i = 0; i < CALLS; i++)
            if (s.launcher ? tp_launcher_run(s.launcher, &s.operand, results)
                           : tp_launch(s.executable, &s.operand, results))
                return false;
        double each = (now() - start) / CALLS;
        best = each < best ? each : best;
    }
    return printf("%-42s%6.1f ns\n", name, best) > 0;
}

int main(void) {
    tp_context *ctx = tp_context_new(NULL);
    tp_param param = {.type = tp_type_array(ctx, tp_type_basic(ctx, TP_FLOAT32), 4)};
    tp_func *fn =
        tp_func_new(tp_module_new(ctx), "increment", (tp_signature){&param, 1, &param, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value sum =
        tp_build_binary(b, TP_OP_ADD, tp_build_arg(b, 0), tp_build_float(b, param.type, 1));
    tp_build_return(b, &sum, 1);

    float x[4] = {};
    tp_executable *executable;
    tp_launcher *plain, *updating;
    tp_resource *resource = NULL;
    tp_launcher_options options = {.operands = &(tp_operand){TP_OPERAND_RESOURCE, 1},
                                   .operand_count = 1};
    bool done = !tp_builder_finish(b) && !tp_compile(fn, NULL, &executable) &&
                !tp_launcher_new(fn, NULL, &plain) && !tp_launcher_new(fn, &options, &updating) &&
                !tp_resource_new(ctx, param.type, x, &resource) &&
                report("tp_launch", (subject){executable, NULL, x}) &&
                report("tp_launcher_run", (subject){NULL, plain, x}) &&
                report("tp_launcher_run, updating a resource", (subject){NULL, updating, resource});
    fputs(tp_diagnostics_text(ctx), stderr);
    tp_resource_free(resource);
    tp_context_free(ctx);
    return !done;
}
