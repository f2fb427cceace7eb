/* Uses three generated modules at once, as C and as C++. cmd/tests/aot.c writes them. */
#include <stdio.h>
#include <stdlib.h>

#include "extrema.h"
#include "parts.h"
#include "weights.h"

static void backwards(void *pool, void (*work)(void *job, int worker), void *job, int workers) {
    *(int *)pool = workers;
    while (workers--)
        work(job, workers);
}

int main(void) {
    static char small[EXTREMA_WORKSPACE_SIZE + 1], region[PARTS_WORKSPACE_SIZE];
    const float xs[EXTREMA_ARG0_DIM0] = {3, -1, 4, 1.5f, -5, 9, 2.5f, 6};
    extrema_results found;
    if (extrema_call(xs, &found, small + 1))
        return 1;
    printf("%g %d\n", *extrema_result0(&found), *extrema_result1_data(&found));

    static weights_args in;
    static weights_results out;
    static weights_options threads;
    int workers = 0;
    threads.parallel = backwards;
    threads.pool = &workers;
    threads.threads = 3;
    void *workspace = malloc(WEIGHTS_WORKSPACE_SIZE_FOR(3));
    *weights_arg0(&in, 39, 19999) = 5;
    if (weights_invoke(&in, &out, workspace, &threads))
        return 1;
    printf("%d %d %d\n", *weights_result0(&out, 39, 19999), *weights_result0(&out, 0, 7), workers);
    free(workspace);

    parts_Point points[] = {{1, 2.5}, {-2, 4}, {3, 0.5}};
    static parts_args args;
    static parts_options options;
    parts_results results;
    static parts_failure failure;
    options.failure = &failure;
    args.points.data = points;
    args.points.len = args.points.cap = 3;
    for (args.class_ = 1; args.class_ < 4; args.class_++) {
        if (parts_invoke(&args, &results, region, &options))
            printf("%s:%d: %s\n", failure.file, failure.line, failure.message);
        else
            printf("%d %g %.*s %d\n", (int)results.kept.len, results.kept.data[1].Y,
                   (int)results.label.len, results.label.data, (int)results.calls);
    }
    return 0;
}
